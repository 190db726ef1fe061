/* Finding files on disk and in memory: the rules, the repairs and confinement. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "asset/fold.h"
#include "base/parallel.h"
#include "support/files.h"

typedef struct finder {
    scrim_context *context;
    sc_assets *assets;
    sc_token root;
} finder;

static finder start(scrim_context *context, const char *root, scrim_asset_options options)
{
    finder f = {.context = context};
    scrim_error error;
    options.struct_size = sizeof options;
    if (sc_assets_create(context, &options, root, &f.assets, &f.root, &error) != SCRIM_OK)
        fail_msg("%s", error.message);
    return f;
}

/* `wanted` is "" for a missing file; `warning` is part of the one warning or of the refusal, or NULL for
 * none. */
static void check_from(finder f, const char *anchor, const char *authored, const char *wanted,
                       const char *warning)
{
    sc_diagnostics list = SC_DIAGNOSTICS(f.context);
    sc_token from = anchor ? sc_token_from(f.context, sc_str_from(anchor)) : f.root;
    for (int again = 0; again < 2; again++)
        assert_string_equal(
            sc_token_text(f.context, sc_assets_resolve(f.assets, from, sc_str_from(authored), &list)),
            wanted);
    assert_int_equal(list.items.count, *wanted && warning);
    sc_absence why = sc_assets_absence(f.assets, from, sc_str_from(authored));
    assert_int_equal(why.refused, !*wanted && warning);
    if (warning)
        assert_contains(*wanted ? list.items.data[0].message : why.words, warning);
    sc_diagnostics_release(&list);
}

static void check(finder f, const char *authored, const char *wanted, const char *warning)
{
    check_from(f, NULL, authored, wanted, warning);
}

static const char *absolute(scrim_context *context, const char *prefix, const char *name)
{
    char folder[4096], path[8192];
    assert_non_null(getcwd(folder, sizeof folder));
    snprintf(path, sizeof path, "%s%s/%s", prefix, folder, name);
    return sc_token_text(context, sc_token_from(context, sc_str_from(path)));
}

static void save_project(void)
{
    static const char *const names[] = {"p/root.usda",   "p/Maps/Wood.png", "p/Maps/caf\u00E9.png",
                                        "p/sub/a.usda",  "p/sub/twin.png",  "p/twin.png",
                                        "p/my file.png", "p/both.png",      "p/BOTH.png",
                                        "lib/far.usda",  "lib/twin.png",    "secret.png"};
    for (size_t i = 0; i < SC_COUNT(names); i++)
        test_save(names[i], "x");
}

static void one_file_has_one_identifier(void **state)
{
    save_project();
    finder f = start(*state, "./p//sub/../root.usda", (scrim_asset_options){0});
    assert_string_equal(sc_token_text(*state, f.root), "p/root.usda");
    check(f, "./sub/./a.usda", "p/sub/a.usda", NULL);
    check(f, "../p/sub/a.usda:SDF_FORMAT_ARGS:target=x", "p/sub/a.usda", NULL);
    check(f, absolute(*state, "", "p/sub/a.usda"), "p/sub/a.usda", NULL);
    check(f, absolute(*state, "file://", "p/my%20file.png"), "p/my file.png", NULL);
    check(f, absolute(*state, "file://localhost", "p/twin.png"), "p/twin.png", NULL);
    check(f, "sub", "", NULL);
    assert_string_equal(sc_token_text(*state, sc_assets_absolute(f.assets, f.root)),
                        absolute(*state, "", "p/root.usda"));
    assert_string_equal(
        sc_token_text(*state, sc_assets_anchor(f.assets, f.root, SC_STR("x/../no.usdz[./b]"))),
        "p/no.usdz[b]");
    sc_assets_release(f.assets);

    f = start(*state, absolute(*state, "", "p/root.usda"), (scrim_asset_options){0});
    check(f, "sub/a.usda", absolute(*state, "", "p/sub/a.usda"), NULL);
    sc_assets_release(f.assets);
}

static void only_undotted_paths_are_searched_for(void **state)
{
    save_project();
    finder f =
        start(*state, "p/root.usda",
              (scrim_asset_options){.search_paths = (const char *[]){"none", "lib"}, .search_path_count = 2});
    check(f, "far.usda", "lib/far.usda", NULL);
    check(f, "./far.usda", "", NULL);
    check_from(f, "p/sub/a.usda", "twin.png", "p/sub/twin.png", NULL);
    check_from(f, "p/Maps/m.usda", "twin.png", "p/twin.png", NULL);
    sc_assets_release(f.assets);
}

static void a_scheme_stays_in_its_folder(void **state)
{
    save_project();
    finder f = start(*state, "p/root.usda",
                     (scrim_asset_options){.schemes = &(scrim_scheme){"lunco", "lib"}, .scheme_count = 1});
    check(f, "lunco://far.usda", "lib/far.usda", NULL);
    check(f, "lunco:///x/../far.usda", "lib/far.usda", NULL);
    check(f, "lunco://../secret.png", "", "climbs out");
    check(f, "lunco://..\\secret.png", "", "climbs out");
    check(f, absolute(*state, "lunco://", "secret.png"), "", NULL);
    check(f, "other://Maps/Wood.png", "", NULL);
    sc_assets_release(f.assets);
}

static void spelling_is_repaired_with_one_warning(void **state)
{
    save_project();
    finder f = start(*state, "p/root.usda", (scrim_asset_options){0});
    check(f, ".\\Maps\\Wood.png", "p/Maps/Wood.png", "backslashes");
    check(f, "maps\\WOOD.PNG", "p/Maps/Wood.png", "letter case");
    check(f, "Maps/cafe\u0301.png", "p/Maps/caf\u00E9.png", "Unicode form");
    check(f, "../P/maps/CAF\u00C9.png", "p/Maps/caf\u00E9.png", "using p/Maps/");
    check(f, "Maps/cafe.png", "", NULL);
    check(f, "both.png", "p/both.png", NULL);
    check(f, "Both.png", "", NULL);
    sc_assets_release(f.assets);
}

static void folding_joins_cases_and_normal_forms_and_no_more(void **state)
{
    static const char *const same[][2] = {{"\u1EC6", "e\u0323\u0302"},
                                          {"\u0141\u00D3D\u0179", "\u0142o\u0301dz\u0301"},
                                          {"\u0386\u03A3", "\u03B1\u0301\u03C2"},
                                          {"\u0401\u0419", "\u0435\u0308\u0438\u0306"},
                                          {"\u30D1\u304C", "\u30CF\u309A\u304B\u3099"},
                                          {"\uD55C\uAC00", "\u1112\u1161\u11AB\u1100\u1161"}};
    static const char *const different[][2] = {
        {"\u00E9", "\u00E8"}, {"\u00D7", "\u00F7"}, {"\u30D1", "\u30D0"}, {"[", "{"}, {"\xE9", "\u00E9"}};
    for (size_t i = 0; i < SC_COUNT(same); i++)
        assert_int_equal(sc_fold_hash(sc_str_from(same[i][0])), sc_fold_hash(sc_str_from(same[i][1])));
    for (size_t i = 0; i < SC_COUNT(different); i++)
        assert_int_not_equal(sc_fold_hash(sc_str_from(different[i][0])),
                             sc_fold_hash(sc_str_from(different[i][1])));
}

static void on_disk_only_foreign_absolute_paths_fall_back_to_a_unique_name(void **state)
{
    save_project();
    finder f = start(*state, "p/root.usda", (scrim_asset_options){0});
    check(f, "C:\\Users\\me\\wood.png", "p/Maps/Wood.png", "one other file has its name");
    check(f, "\\\\server\\share\\a.usda", "p/sub/a.usda", "one other file has its name");
    check(f, "file:///D:/art/Wood.png", "p/Maps/Wood.png", "one other file has its name");
    check(f, absolute(*state, "", "gone/Wood.png"), "p/Maps/Wood.png", "one other file has its name");
    check(f, "./elsewhere/Wood.png", "", NULL);
    check(f, "C:/twin.png", "", NULL);
    check(f, "C:/root.usda", "", NULL);
    check(f, "C:/secret.png", "", NULL);
    check_from(f, "p/sub/a.usda", "C:/a.usda", "", NULL);
    sc_assets_release(f.assets);

    f = start(*state, "p/root.usda", (scrim_asset_options){.no_name_fallback = true});
    check(f, "C:/Wood.png", "", NULL);
    sc_assets_release(f.assets);
}

static void a_root_folder_confines_even_through_links(void **state)
{
    save_project();
    test_save("p2/near.png", "x");
    assert_int_equal(symlink("../secret.png", "p/link.png") | symlink("../lib", "p/door") |
                         symlink("twin.png", "p/alias.png") | symlink("../absent.png", "p/dangling.png"),
                     0);
    scrim_asset_options options = SCRIM_ASSET_OPTIONS(.root_folder = "p");
    finder f = start(*state, "p/root.usda", options);
    check(f, "alias.png", "p/alias.png", NULL);
    check(f, "Maps/WOOD.png", "p/Maps/Wood.png", "letter case");
    check(f, "absent.png", "", NULL);
    check(f, "no/absent.png", "", NULL);
    const char *outside[] = {"../secret.png",
                             "../absent.png",
                             "../p2/near.png",
                             "link.png",
                             "LINK.png",
                             "C:/link.png",
                             "door/far.usda",
                             "door/absent.usda",
                             "door/no/absent.usda",
                             "dangling.png",
                             absolute(*state, "file://", "secret.png")};
    for (size_t i = 0; i < SC_COUNT(outside); i++)
        check(f, outside[i], "", "outside the root folder");

    sc_blob *blob;
    scrim_error error;
    assert_int_equal(sc_assets_open(f.assets, sc_token_from(*state, SC_STR("p/link.png")), &blob, NULL),
                     SCRIM_ERROR_NOT_FOUND);
    sc_assets_release(f.assets);
    assert_int_equal(sc_assets_create(*state, &options, "secret.png", &f.assets, &f.root, &error),
                     SCRIM_ERROR_NOT_FOUND);
    assert_string_equal(error.message, "secret.png: lies outside the root folder");
}

static void a_bad_root_is_explained(void **state)
{
    save_project();
    finder f;
    scrim_error error;
    assert_int_equal(sc_assets_create(*state, NULL, "p/no.usda", &f.assets, &f.root, &error),
                     SCRIM_ERROR_NOT_FOUND);
    assert_string_equal(error.message, "p/no.usda: no such file");
    assert_int_equal(sc_assets_create(*state, NULL, "p", &f.assets, &f.root, &error), SCRIM_ERROR_IO);
    assert_contains(error.message, "is a folder");
    assert_int_equal(sc_assets_create(*state, NULL, "secret.png[a]", &f.assets, &f.root, &error),
                     SCRIM_ERROR_FORMAT);
    assert_string_equal(error.message, "secret.png: is not a package");
}

static void a_tree_in_memory_is_the_only_world(void **state)
{
    test_save("disk.png", "x");
    const scrim_file files[] = {TEXT_FILE("./s/scene.usda", "r"), TEXT_FILE("maps\\Wood.png", "wood"),
                                TEXT_FILE("a/twin.png", ""), TEXT_FILE("b/TWIN.png", ""),
                                TEXT_FILE("old/scene.usda", "")};
    finder f =
        start(*state, "s\\scene.usda", (scrim_asset_options){.files = files, .file_count = SC_COUNT(files)});
    check(f, "../maps/Wood.png", "maps/Wood.png", NULL);
    check(f, "../MAPS/wood.png", "maps/Wood.png", "letter case");
    check(f, "../../../textures/wood.png", "maps/Wood.png", "one other file");
    check(f, "/x/scene.usda", "old/scene.usda", "one other file");
    check(f, "twin.png", "", NULL);
    check(f, absolute(*state, "", "disk.png"), "", NULL);

    sc_blob *blob;
    assert_int_equal(sc_assets_open(f.assets, sc_token_from(*state, SC_STR("maps/Wood.png")), &blob, NULL),
                     SCRIM_OK);
    sc_assets_release(f.assets);
    assert_ptr_equal(sc_blob_bytes(blob).data, files[1].bytes.data);
    sc_blob_release(blob);
}

static void a_tree_refuses_bad_names(void **state)
{
    static const char *const cases[][2] = {{".\\a", "is given twice"},
                                           {"x/../../b", "outside the tree"},
                                           {"/b", "outside the tree"},
                                           {"", "has no name"}};
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        const scrim_file files[] = {TEXT_FILE("a", ""), TEXT_FILE(cases[i][0], "")};
        finder f;
        scrim_error error;
        assert_int_equal(sc_assets_create(*state, &SCRIM_ASSET_OPTIONS(.files = files, .file_count = 2), "a",
                                          &f.assets, &f.root, &error),
                         SCRIM_ERROR_ARGUMENT);
        assert_contains(error.message, cases[i][1]);
    }
}

typedef struct race {
    finder f;
    sc_token found[400];
} race;

static void resolve_one(void *data, size_t index)
{
    race *r = data;
    char path[64];
    snprintf(path, sizeof path, "C:/%zu/wood.png", index / 4);
    r->found[index] = sc_assets_resolve(r->f.assets, r->f.root, sc_str_from(path), NULL);
}

static void many_threads_resolve_at_once(void **state)
{
    save_project();
    race r = {start(*state, "p/root.usda", (scrim_asset_options){0})};
    sc_parallel_for(*state, SC_COUNT(r.found), resolve_one, &r);
    for (size_t i = 0; i < SC_COUNT(r.found); i++)
        assert_string_equal(sc_token_text(*state, r.found[i]), "p/Maps/Wood.png");
    sc_assets_release(r.f.assets);
}

static scrim_status resolve_hard(scrim_context *context, const void *input)
{
    finder f;
    scrim_asset_options options =
        SCRIM_ASSET_OPTIONS(.root_folder = "p", .search_paths = (const char *[]){"lib"},
                            .search_path_count = 1);
    SC_TRY(sc_assets_create(context, &options, "p/root.usda", &f.assets, &f.root, NULL));
    sc_diagnostics list = SC_DIAGNOSTICS(context);
    sc_assets_resolve(f.assets, f.root, SC_STR("maps\\wood.png"), &list);
    sc_assets_resolve(f.assets, f.root, SC_STR("C:/a.usda"), &list);
    assert_int_equal(sc_assets_resolve(f.assets, f.root, SC_STR("../secret.png"), &list), 0);
    sc_diagnostics_release(&list);
    sc_assets_release(f.assets);
    return sc_check(context, 0, SCRIM_OK, NULL);
}

static void resolving_survives_every_failed_allocation(void **state)
{
    save_project();
    test_every_allocation(resolve_hard, NULL);
}

static void a_link_through_a_name_too_long_to_spell_does_not_escape(void **state)
{
    enum { LEVELS = 20 };
    char folder[250] = "", outside[4096];
    memset(folder, 'd', sizeof folder - 1);
    save_project();
    assert_non_null(realpath("secret.png", outside));
    assert_int_equal(chdir("p"), 0);
    for (int i = 0; i < LEVELS; i++)
        assert_int_equal(mkdir(folder, 0700) || symlink(folder, "s") || chdir("s"), 0);
    assert_int_equal(symlink(outside, "out.png"), 0);
    for (int i = 0; i <= LEVELS; i++)
        assert_int_equal(chdir(".."), 0);

    finder f = start(*state, "p/root.usda", SCRIM_ASSET_OPTIONS(.root_folder = "p"));
    check(f, "./s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/out.png", "", "outside the root folder");
    sc_assets_release(f.assets);
    assert_int_equal(unlink("p/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/out.png"), 0);
    for (int i = LEVELS; i--;) { /* the teardown cannot spell these names either */
        char name[512];
        snprintf(name, sizeof name, "p/%.*s%s", 2 * i, "s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/", folder);
        assert_int_equal(rmdir(name), 0);
        snprintf(name, sizeof name, "p/%.*ss", 2 * i, "s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/s/");
        assert_int_equal(unlink(name), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(one_file_has_one_identifier),
        FOLDER_TEST(only_undotted_paths_are_searched_for),
        FOLDER_TEST(a_scheme_stays_in_its_folder),
        FOLDER_TEST(spelling_is_repaired_with_one_warning),
        cmocka_unit_test(folding_joins_cases_and_normal_forms_and_no_more),
        FOLDER_TEST(on_disk_only_foreign_absolute_paths_fall_back_to_a_unique_name),
        FOLDER_TEST(a_root_folder_confines_even_through_links),
        FOLDER_TEST(a_bad_root_is_explained),
        FOLDER_TEST(a_tree_in_memory_is_the_only_world),
        CONTEXT_TEST(a_tree_refuses_bad_names),
        FOLDER_TEST(many_threads_resolve_at_once),
        FOLDER_TEST(resolving_survives_every_failed_allocation),
        FOLDER_TEST(a_link_through_a_name_too_long_to_spell_does_not_escape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

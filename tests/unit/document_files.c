/* Documents and their files: opening, saving, changes by other programs, Twins and the library. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "document/manifest.h"
#include "support/documents.h"

#define ROOT SCRIM_LAYER_ROOT
#define RUNTIME SCRIM_LAYER_RUNTIME
#define ADD(name) "{'op':'AddPrim','parent_path':'/','name':'" name "'}"
#define ASSET(child) "#usda 1.0\n(\ndefaultPrim = \"P\"\n)\ndef \"P\" { def \"" child "\" {} }\n"

static const scrim_document_info *info(const test_editor *t)
{
    return scrim_document_describe(t->document);
}

static scrim_status save(test_editor *t, const char *address, unsigned flags)
{
    return scrim_document_save(t->document, address, flags, &t->error);
}

static scrim_status open_as(test_editor *t, const char *address, unsigned flags)
{
    return scrim_document_open(t->registry, address, flags, &t->document, &t->error);
}

static size_t count_files(void)
{
    size_t count = 0;
    DIR *folder = opendir(".");
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count - 2;
}

static void saving_writes_the_base_alone_with_its_arcs(void **state)
{
    static const char text[] = "#usda 1.0\n# mine\ndef \"A\" (references = @./p.usda@) {}\n";
    test_editor t;
    test_save("p.usda", ASSET("Inner"));
    test_editor_start(&t, *state, NULL, false);
    test_save("real.usda", text);
    assert_true(chmod("real.usda", 0640) == 0 && symlink("real.usda", "a.usda") == 0);
    scrim_document *first = test_editor_open(&t, "a.usda", NULL);
    assert_ptr_equal(test_editor_open(&t, "./real.usda", NULL), first);
    assert_ptr_equal(scrim_registry_find(t.registry, info(&t)->id), first);
    test_apply(&t, RUNTIME, ADD("Spawned"));
    test_apply(&t, SCRIM_LAYER_VIEW, ADD("Ribbon"));
    assert_ok(&t, save(&t, NULL, 0));
    assert_string_equal(test_file_text(&t, "a.usda"), text);

    test_apply(&t, ROOT, ADD("B"));
    assert_ok(&t, save(&t, NULL, 0));
    assert_string_equal(
        test_file_text(&t, "real.usda"),
        "#usda 1.0\n\ndef \"A\" (\n    references = @./p.usda@\n)\n{\n}\n\ndef \"B\"\n{\n}\n\n");
    struct stat about;
    assert_true(stat("a.usda", &about) == 0 && (about.st_mode & 0777) == 0640 && count_files() == 3);
    assert_false(info(&t)->dirty);
    assert_ok(&t, scrim_document_undo(t.document, NULL, &t.error));
    assert_true(info(&t)->dirty);
    test_editor_stop(&t);
}

static void saving_loses_nothing_that_it_cannot_write(void **state)
{
    static const char look[] = "<materialx version=\"1.38\"/>";
    test_editor t;
    test_editor_start(&t, *state, NULL, false);
    test_editor_open(&t, "a.mtlx", look);
    test_apply(&t, ROOT, ADD("B"));
    assert_int_equal(save(&t, NULL, SCRIM_DOCUMENT_OVERWRITE), SCRIM_ERROR_ARGUMENT);
    assert_string_equal(test_file_text(&t, "a.mtlx"), look);
    assert_ok(&t, save(&t, "a.usda", 0));

    const scrim_file root = {"root.usda", {"#usda 1.0\n", 10}}, spare = {"spare.usda", root.bytes};
    for (int has_spare = 0; has_spare < 2; has_spare++) {
        const char *name = has_spare ? "b.usdz" : "c.usdz";
        scrim_bytes zip = has_spare ? ZIP(0, root, spare) : ZIP(0, root);
        FILE *file = fopen(name, "wb");
        assert_true(file && fwrite(zip.data, zip.size, 1, file) == 1 && fclose(file) == 0);
        free((void *)zip.data);
        test_editor_open(&t, name, NULL);
        test_apply(&t, ROOT, ADD("B"));
        assert_int_equal(save(&t, NULL, 0), has_spare ? SCRIM_ERROR_CONFLICT : SCRIM_OK);
    }
    assert_non_null(strstr(t.error.message, "would drop spare.usda"));
    assert_ok(&t, save(&t, NULL, SCRIM_DOCUMENT_OVERWRITE));
    test_editor_stop(&t);
}

static void every_format_opens_and_is_saved_as_its_name_asks(void **state)
{
    static const char *const cases[][2] = {{"b.usdc", "PXR-USDC"},
                                           {"c.usd", "PXR-USDC"},
                                           {"d.usda", "#usda"},
                                           {"e.usd", "#usda"},
                                           {"f.usdz", "PK"}};
    test_editor t;
    test_editor_start(&t, *state, NULL, false);
    test_save("p.usda", ASSET("Inner"));
    test_editor_open(&t, "a.usda", "#usda 1.0\ndef \"A\" (references = @./p.usda@) {}\n");
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        assert_ok(&t, save(&t, cases[i][0], 0));
        assert_string_equal(info(&t)->name, cases[i][0]);
        assert_ok(&t, scrim_document_close(t.document, 0, &t.error));
        test_editor_open(&t, cases[i][0], NULL);
        test_apply(&t, ROOT, ADD("B"));
        assert_ok(&t, save(&t, NULL, 0));
        assert_memory_equal(test_file_text(&t, cases[i][0]), cases[i][1], strlen(cases[i][1]));
        assert_ok(&t, scrim_document_reload(t.document, 0, &t.error));
        assert_true(test_has_prim(&t, "/A/Inner") && test_has_prim(&t, "/B"));
    }
    test_save("junk.usdc", "PXR-USDC and then nothing");
    assert_int_equal(open_as(&t, "junk.usdc", 0), SCRIM_ERROR_FORMAT);
    assert_int_equal(open_as(&t, "absent.usda", 0), SCRIM_ERROR_NOT_FOUND);
    assert_null(t.document);
    test_editor_stop(&t);
}

static void unparsable_and_read_only_documents_refuse_ops(void **state)
{
    static const char broken[] = "#usda 1.0\ndef \"A\" {\n";
    test_editor t;
    test_editor_start(&t, *state, NULL, false);
    test_editor_open(&t, "a.usda", broken);
    assert_contains(info(&t)->source_error, "a.usda:3:1: ");
    test_refused(&t, ROOT, ADD("B"), "only ReplaceSource");
    test_apply(&t, ROOT, "{'op':'ReplaceSource','text':'#usda 1.0'}," ADD("B"));
    assert_null(info(&t)->source_error);
    assert_ok(&t, save(&t, NULL, 0));
    assert_ok(&t, scrim_document_undo(t.document, NULL, &t.error));
    assert_ok(&t, save(&t, NULL, 0));
    assert_string_equal(test_file_text(&t, "a.usda"), broken);

    test_save("b.usda", METRES);
    assert_ok(&t, open_as(&t, "b.usda", SCRIM_DOCUMENT_READ_ONLY));
    test_refused(&t, SCRIM_LAYER_VIEW, ADD("B"), "read-only");
    assert_int_equal(save(&t, NULL, 0), SCRIM_ERROR_ARGUMENT);
    assert_ok(&t, save(&t, "copy.usda", 0));
    test_apply(&t, ROOT, ADD("B"));
    test_editor_stop(&t);
}

static void imports_are_new_documents_until_they_are_saved(void **state)
{
    static const char text[] = "#usda 1.0\ndef \"A\" (references = @./p.usda@) {}\n";
    test_editor t;
    test_save("p.usda", ASSET("Wrong"));
    test_save("moon/p.usda", ASSET("Inner"));
    test_editor_start(&t, *state, NULL, false);
    assert_ok(&t, scrim_twin_open(t.registry, "moon", NULL, &t.error));
    scrim_document *first;
    scrim_bytes bytes = {text, sizeof text - 1};
    assert_ok(&t, scrim_document_create(t.registry, "up.usda", bytes, &first, &t.error));
    assert_ok(&t, scrim_document_create(t.registry, "up.usda", bytes, &t.document, &t.error));
    assert_true(first != t.document && info(&t)->dirty && !info(&t)->file && !test_has_prim(&t, "/A/Wrong"));
    assert_int_equal(save(&t, NULL, 0), SCRIM_ERROR_ARGUMENT);
    assert_int_equal(save(&t, "nowhere/a.usda", 0), SCRIM_ERROR_NOT_FOUND);
    assert_int_equal(save(&t, "p.usda", 0), SCRIM_ERROR_CONFLICT);
    assert_int_equal(save(&t, "twin://moon/../a.usda", 0), SCRIM_ERROR_ARGUMENT);
    assert_true(info(&t)->dirty && !info(&t)->file && !info(&t)->twin);

    assert_ok(&t, save(&t, "twin://moon/a.usda", 0));
    assert_string_equal(info(&t)->twin, "moon");
    assert_true(!info(&t)->dirty && test_has_prim(&t, "/A/Inner"));
    assert_int_equal(save(&t, "moon/p.usda", SCRIM_DOCUMENT_OVERWRITE), SCRIM_ERROR_CONFLICT);
    assert_int_equal(scrim_document_save(first, "moon/a.usda", SCRIM_DOCUMENT_OVERWRITE, NULL),
                     SCRIM_ERROR_CONFLICT);
    test_apply(&t, ROOT, ADD("B"));
    assert_true(test_has_prim(&t, "/B"));
    test_editor_stop(&t);
}

static void assert_holds_all(const char *text, const char *const *parts)
{
    for (; *parts; parts++)
        assert_contains(text, *parts);
}

static void saving_into_another_folder_keeps_each_path_on_its_file(void **state)
{
    static const char text[] =
        "#usda 1.0\n(\nsubLayers = [@sub.usda@]\n)\n"
        "def \"Ref\" (references = @./p.usda@) {}\n"
        "def \"Load\" (payload = @../lib/q.usda@) {}\n"
        "def \"Found\" (references = @far.usda@) {}\n"
        "def \"Clip\" (clips = {dictionary default = {string templateAssetPath = \"c/f.#.usda\"}}) {}\n"
        "def \"Look\" (variantSets = \"v\") {\n"
        "asset[] files = [@t/a.png@, @./gone.png@, @gone.mdl@, @t/u.<UDIM>.png@, @/no/b.png@, @x://y.png@]\n"
        "asset moving.timeSamples = {1: @./t/a.png@}\n"
        "asset chosen = @`\"./t/${N}.png\"`@\n"
        "variantSet \"v\" = {\n\"unused\" (references = @./p.usda@</P>) {}\n}\n}\n";
    static const char *const restated[] = {
        "@../../a/sub.usda@",
        "references = @../../a/p.usda@\n",
        "payload = @../../lib/q.usda@",
        "references = @far.usda@",
        "\"../../a/c/f.#.usda\"",
        ("[@../../a/t/a.png@, @../../a/gone.png@, @gone.mdl@, @../../a/t/u.<UDIM>.png@, @/no/b.png@, "
         "@x://y.png@]"),
        "1: @../../a/t/a.png@",
        "@`\"../../a/t/${N}.png\"`@",
        "@../../a/p.usda@</P>",
        NULL};
    static const char *const search[] = {"search"};
    test_save("a/sub.usda", "#usda 1.0\ndef \"Sub\" {}\n");
    test_save("a/p.usda", ASSET("Inner"));
    test_save("a/t/a.png", "");
    test_save("lib/q.usda", ASSET("Loaded"));
    test_save("search/far.usda", ASSET("Far"));
    test_save("b/c/p.usda", ASSET("Wrong"));
    test_editor t;
    scrim_asset_options assets = SCRIM_ASSET_OPTIONS(.search_paths = search, .search_path_count = 1);
    test_editor_start(&t, *state, &SCRIM_REGISTRY_OPTIONS(.assets = &assets), false);
    test_editor_open(&t, "a/s.usda", text);
    assert_ok(&t, save(&t, "a/s.usdc", 0));
    assert_int_equal(info(&t)->generation, 0);
    assert_ok(&t, scrim_document_reload(t.document, 0, &t.error));
    assert_ok(&t, save(&t, "b/c/s.usda", 0));
    assert_true(info(&t)->generation == 2 && !info(&t)->dirty && !info(&t)->warning);
    assert_holds_all(test_file_text(&t, "b/c/s.usda"), restated);
    assert_string_equal(test_file_text(&t, "b/c/s.usda"), test_text(&t, ROOT));
    for (int reopened = 0; reopened < 2; reopened++) {
        assert_true(test_has_prim(&t, "/Sub") && test_has_prim(&t, "/Ref/Inner") &&
                    test_has_prim(&t, "/Load/Loaded") && test_has_prim(&t, "/Found/Far"));
        assert_ok(&t, scrim_document_close(t.document, 0, &t.error));
        test_editor_open(&t, "b/c/s.usda", NULL);
    }
    assert_string_equal(test_file_text(&t, "a/s.usda"), text);
    test_editor_stop(&t);
}

static void saving_elsewhere_merges_spellings_and_keeps_foreign_paths(void **state)
{
    test_save("a/p.usda", ASSET("Inner"));
    test_save("a/t.png", "");
    test_save("b/other.txt", "");
    test_editor t;
    test_editor_start(&t, *state, NULL, false);
    test_editor_open(
        &t, "a/s.usda",
        "#usda 1.0\ndef \"Ref\" (references = [@p.usda@, @./p.usda@ (offset = 2), @./p.usda@]) {\n"
        "asset file = @/no/show/t.png@\n}\n");
    assert_ok(&t, save(&t, "b/s.usda", 0));
    assert_contains(info(&t)->warning, "@/no/show/t.png@ may not reach");
    assert_ok(&t, scrim_document_close(t.document, 0, &t.error));
    test_editor_open(&t, "b/s.usda", NULL);
    assert_true(test_has_prim(&t, "/Ref/Inner"));
    assert_holds_all(
        test_text(&t, ROOT),
        (const char *const[]){"@../a/p.usda@,", "@../a/p.usda@ (offset = 2)", "@/no/show/t.png@", NULL});
    test_editor_stop(&t);
}

#define REFER(name, asset) "{'op':'AddPrim','parent_path':'/','name':'" name "','reference':'" asset "'}"

static void undo_and_the_other_layers_follow_into_another_folder(void **state)
{
    test_save("a/p.usda", ASSET("Inner"));
    test_save("b/p.usda", ASSET("Wrong"));
    for (int journaled = 0; journaled < 2; journaled++) {
        test_editor t;
        test_editor_start(&t, *state, NULL, journaled);
        test_editor_open(&t, "a/s.usda", "#usda 1.0\ndef \"Old\" (references = @./p.usda@) {}\n");
        test_apply(&t, ROOT, "{'op':'RemovePrim','path':'/Old'}");
        test_apply(&t, RUNTIME, REFER("Spawned", "./p.usda"));
        test_apply(&t, ROOT, REFER("Later", "./p.usda"));
        test_apply(&t, SCRIM_LAYER_VIEW, REFER("Shown", "./p.usda"));
        assert_ok(&t, scrim_document_undo(t.document, NULL, &t.error));
        assert_ok(&t, scrim_document_undo(t.document, NULL, &t.error));
        assert_ok(&t, save(&t, "b/s.usda", SCRIM_DOCUMENT_OVERWRITE));
        assert_true(test_has_prim(&t, "/Spawned/Inner") && !info(&t)->dirty);
        assert_ok(&t, scrim_document_redo(t.document, NULL, &t.error));
        assert_ok(&t, scrim_document_redo(t.document, NULL, &t.error));
        assert_true(test_has_prim(&t, "/Later/Inner") && test_has_prim(&t, "/Shown/Inner"));
        if (journaled) {
            test_editor_stop(&t);
            test_editor_start(&t, *state, NULL, true);
            test_editor_open(&t, "b/s.usda", NULL);
            assert_true(test_has_prim(&t, "/Later/Inner") && test_has_prim(&t, "/Spawned/Inner"));
            assert_ok(&t, save(&t, "s.usda", 0));
        }
        while (info(&t)->undo_count)
            assert_ok(&t, scrim_document_undo(t.document, NULL, &t.error));
        assert_true(test_has_prim(&t, "/Old/Inner") && !test_has_prim(&t, "/Spawned"));
        assert_contains(test_text(&t, ROOT), journaled ? "@./a/p.usda@" : "@../a/p.usda@");
        test_editor_stop(&t);
    }
}

static void paths_leave_packages_and_twins_or_are_warned_of(void **state)
{
    static const char text[] = "#usda 1.0\ndef \"A\" (references = @./p.usda@) {}\n";
    test_save("moon/twin.toml", "");
    test_save("mars/twin.toml", "");
    test_save("moon/p.usda", ASSET("Inner"));
    test_save("p.usda", ASSET("Outer"));
    test_editor t;
    test_editor_start(&t, *state, NULL, false);
    test_editor_open(&t, "moon/s.usda", text);
    assert_ok(&t, save(&t, "mars/s.usda", 0));
    assert_contains(test_file_text(&t, "mars/s.usda"), "@twin://moon/p.usda@");
    assert_true(test_has_prim(&t, "/A/Inner") && !info(&t)->warning);

    test_editor_open(&t, "s.usda", text);
    assert_ok(&t, save(&t, "s.usdz", 0));
    assert_ok(&t, scrim_document_close(t.document, 0, &t.error));
    test_editor_open(&t, "s.usdz", NULL);
    assert_ok(&t, save(&t, "unpacked.usda", 0));
    assert_contains(test_file_text(&t, "unpacked.usda"), "@./s.usdz[p.usda]@");
    assert_true(test_has_prim(&t, "/A/Outer"));

    assert_ok(&t, save(&t, "moon/cut.usda", 0));
    assert_contains(test_file_text(&t, "moon/cut.usda"), "@../s.usdz[p.usda]@");
    assert_contains(info(&t)->warning, "cut.usda: @./s.usdz[p.usda]@ may not reach its file");
    test_editor_stop(&t);
}

static void a_package_member_opens_and_is_saved_only_elsewhere(void **state)
{
    test_editor t;
    test_editor_start(&t, *state, NULL, true);
    test_save("in/q.usda", ASSET("Inner"));
    test_save("in/p.usda", "#usda 1.0\ndef \"P\" (references = @./q.usda@) {}\n");
    test_editor_open(&t, "a.usda", "#usda 1.0\ndef \"A\" (references = @./in/p.usda@</P>) {}\n");
    assert_ok(&t, save(&t, "a.usdz", 0));
    assert_int_equal(save(&t, "a.usdz[b.usda]", 0), SCRIM_ERROR_ARGUMENT);
    scrim_document *member = test_editor_open(&t, "a.usdz[in/p.usda]", NULL);
    assert_ptr_equal(test_editor_open(&t, "./a.usdz[in/p.usda]", NULL), member);
    assert_string_equal(info(&t)->name, "a.usdz[in/p.usda]");
    test_apply(&t, ROOT, ADD("B"));
    assert_int_equal(save(&t, NULL, SCRIM_DOCUMENT_OVERWRITE), SCRIM_ERROR_ARGUMENT);
    assert_contains(t.error.message, "save it elsewhere");
    assert_int_equal(scrim_document_close(member, 0, NULL), SCRIM_ERROR_CONFLICT);
    assert_int_equal(count_files(), 3);
    assert_ok(&t, save(&t, "b.usda", 0));
    assert_contains(test_file_text(&t, "b.usda"), "@./a.usdz[in/q.usda]@");
    assert_true(test_has_prim(&t, "/P/Inner") && test_has_prim(&t, "/B"));
    test_editor_stop(&t);
}

static void a_failed_save_into_another_folder_changes_nothing(void **state)
{
    test_save("a/p.usda", ASSET("Inner"));
    test_save("b/p.usda", ASSET("Wrong"));
    test_editor t;
    test_editor_start(&t, *state, NULL, false);
    test_editor_open(&t, "a/s.usda", METRES);
    test_apply(&t, ROOT, REFER("A", "./p.usda"));
    test_limit_file_size(16);
    scrim_status status = save(&t, "b/s.usda", 0);
    test_limit_file_size(0);
    assert_int_equal(status, SCRIM_ERROR_IO);
    assert_contains(test_text(&t, ROOT), "@./p.usda@");
    assert_true(test_has_prim(&t, "/A/Inner") && info(&t)->dirty && info(&t)->generation == 1);
    assert_ok(&t, scrim_document_undo(t.document, NULL, &t.error));
    assert_ok(&t, scrim_document_redo(t.document, NULL, &t.error));
    assert_true(test_has_prim(&t, "/A/Inner"));
    test_editor_stop(&t);
}

static void a_failed_write_leaves_the_old_file(void **state)
{
    test_editor t;
    test_editor_start(&t, *state, NULL, false);
    test_editor_open(&t, "a.usda", METRES);
    test_apply(&t, ROOT, ADD("B"));
    test_limit_file_size(16);
    scrim_status status = save(&t, NULL, 0);
    test_limit_file_size(0);
    assert_int_equal(status, SCRIM_ERROR_IO);
    assert_contains(t.error.message, "a.usda: cannot be written");
    assert_string_equal(test_file_text(&t, "a.usda"), METRES);
    assert_true(info(&t)->dirty && count_files() == 1);
    assert_ok(&t, save(&t, NULL, 0));
    test_editor_stop(&t);
}

static void another_programs_changes_are_followed_and_never_overwritten(void **state)
{
    test_editor t;
    test_editor_start(&t, *state, NULL, false);
    test_save("p.usda", ASSET("Old"));
    test_editor_open(&t, "a.usda", METRES);
    test_apply(&t, RUNTIME, "{'op':'AddPrim','parent_path':'/','name':'R','reference':'./p.usda'}");
    test_save("a.usda", METRES "def \"Theirs\" {}");
    assert_ok(&t, scrim_registry_poll(t.registry, &t.error));
    assert_true(test_has_prim(&t, "/Theirs") && test_has_prim(&t, "/R/Old") && info(&t)->generation == 2);
    test_save("p.usda", ASSET("Newer"));
    assert_ok(&t, scrim_registry_poll(t.registry, &t.error));
    assert_true(test_has_prim(&t, "/R/Newer") && !test_has_prim(&t, "/R/Old") && info(&t)->generation == 2);

    test_save("a.usda", METRES "def \"Half");
    assert_int_equal(scrim_registry_poll(t.registry, &t.error), SCRIM_ERROR_FORMAT);
    assert_ok(&t, scrim_registry_poll(t.registry, &t.error));
    assert_true(test_has_prim(&t, "/Theirs") && info(&t)->changed_on_disk);

    test_apply(&t, ROOT, ADD("Mine"));
    test_save("a.usda", METRES "def \"Again\" {}");
    assert_ok(&t, scrim_registry_poll(t.registry, &t.error));
    assert_true(test_has_prim(&t, "/Mine") && info(&t)->changed_on_disk);
    assert_int_equal(scrim_document_reload(t.document, 0, &t.error), SCRIM_ERROR_CONFLICT);
    assert_int_equal(save(&t, NULL, 0), SCRIM_ERROR_CONFLICT);
    assert_contains(test_file_text(&t, "a.usda"), "Again");
    assert_ok(&t, save(&t, NULL, SCRIM_DOCUMENT_OVERWRITE));
    assert_ok(&t, scrim_registry_poll(t.registry, &t.error));
    assert_true(!info(&t)->changed_on_disk && info(&t)->undo_count == 1);
    test_editor_stop(&t);
}

/* The child that an arc from the current document brings in, or "" if it brings none. */
static const char *reached(test_editor *t, const char *asset)
{
    scrim_op op = SCRIM_OP(.kind = SCRIM_OP_ADD_PRIM, .path = "/", .name = "R", .text = asset);
    assert_ok(t, scrim_document_apply(t->document, &SCRIM_BATCH(.layer = ROOT, .ops = &op, .op_count = 1),
                                      &t->error));
    const char *name =
        scrim_prim_name(scrim_prim_first_child(scrim_stage_prim(scrim_document_stage(t->document), "/R")));
    assert_ok(t, scrim_document_undo(t->document, NULL, &t->error));
    return name;
}

static void addresses_stay_within_their_roots(void **state)
{
    static const char *const cases[][2] = {{"lunco://a.usda", "Shipped"},
                                           {"lunco://b.usda", "Cached"},
                                           {"lunco://c.usda", "Machine"},
                                           {"/b.usda", "Cached"},
                                           {"twin://moon/p.usda", "Own"},
                                           {"../p.usda", "Own"},
                                           {"twin://mars/50% #1.usda", "Mars"},
                                           {"../../secret.usda", ""},
                                           {"../link.usda", ""},
                                           {"twin://moon/link.usda", ""},
                                           {"twin://moon/../secret.usda", ""},
                                           {"twin://moon/scenes/../p.usda", ""},
                                           {"twin://moon//p.usda", ""},
                                           {"twin://moon/./p.usda", ""},
                                           {"twin://venus/p.usda", ""},
                                           {"lunco://../../secret.usda", ""},
                                           {"lunco://C:/a.usda", ""}};
    test_save("lib/assets/a.usda", ASSET("Shipped"));
    test_save("lib/assets/.cache/a.usda", ASSET("Hidden"));
    test_save("lib/assets/.cache/b.usda", ASSET("Cached"));
    test_save("cache/c.usda", ASSET("Machine"));
    test_save("secret.usda", ASSET("Secret"));
    test_save("mars/50% #1.usda", ASSET("Mars"));
    test_save("project/p.usda", ASSET("Own"));
    test_save("project/scenes/main.usda", "#usda 1.0\ndef \"M\" (references = @twin://mars/50% #1.usda@) {}");
    test_save("project/twin.toml", "name = \"moon\"\n[usd]\ndefault_scene = \"scenes/main.usda\"\n");
    assert_int_equal(symlink("../secret.usda", "project/link.usda"), 0);
    test_editor t;
    const scrim_twin *twin;
    test_editor_start(&t, *state, &SCRIM_REGISTRY_OPTIONS(.library = "lib", .library_cache = "cache"), false);
    assert_ok(&t, scrim_twin_open(t.registry, "project", &twin, &t.error));
    assert_string_equal(twin->default_scene, "twin://moon/scenes/main.usda");
    test_editor_open(&t, twin->default_scene, NULL);
    assert_ok(&t, scrim_twin_open(t.registry, "mars", NULL, &t.error));
    assert_true(test_has_prim(&t, "/M/Mars"));
    for (size_t i = 0; i < SC_COUNT(cases); i++)
        if (strcmp(reached(&t, cases[i][0]), cases[i][1]) != 0)
            fail_msg("%s does not lead to \"%s\"", cases[i][0], cases[i][1]);
    char uri[4200] = "file://";
    assert_non_null(realpath("secret.usda", uri + strlen(uri)));
    assert_string_equal(reached(&t, uri), "");
    assert_int_equal(open_as(&t, "twin://moon/link.usda", 0), SCRIM_ERROR_NOT_FOUND);
    assert_int_equal(open_as(&t, "twin://moon/scenes\\main.usda", 0), SCRIM_ERROR_ARGUMENT);
    assert_ok(&t, open_as(&t, "lunco://c.usda", 0));
    test_editor_stop(&t);
}

static void a_twin_retires_only_its_own(void **state)
{
    static const char *const files[] = {"moon/a.usda", "moon/b.usda", "moon/c.usda", "moon/d.usda",
                                        "mars/a.usda"};
    test_editor t;
    test_editor_start(&t, *state, NULL, false);
    for (size_t i = 0; i < SC_COUNT(files); i++)
        test_save(files[i], METRES);
    test_save("moon/twin.toml", "");
    test_editor_open(&t, "moon/a.usda", NULL); /* which finds its Twin */
    assert_ok(&t, scrim_twin_open(t.registry, "mars", NULL, &t.error));
    test_editor_open(&t, "twin://moon/b.usda", NULL);
    assert_ok(&t, save(&t, "twin://mars/b.usda", 0));
    test_editor_open(&t, "twin://moon/c.usda", NULL);
    test_apply(&t, ROOT, ADD("Unsaved"));
    assert_ok(&t, scrim_registry_request(t.registry, "twin://moon/d.usda", &t.error));
    assert_ok(&t, scrim_registry_request(t.registry, "twin://mars/a.usda", &t.error));
    assert_null(scrim_registry_document(t.registry, 3));

    assert_ok(&t, scrim_twin_close(t.registry, "moon", &t.error));
    assert_ok(&t, scrim_registry_poll(t.registry, &t.error));
    static const char *const left[] = {"/mars/b.usda", "/moon/c.usda", "/mars/a.usda"};
    for (size_t i = 0; i < SC_COUNT(left); i++)
        assert_contains(scrim_document_describe(scrim_registry_document(t.registry, i))->file, left[i]);
    assert_true(!scrim_registry_document(t.registry, 3) && !info(&t)->twin && info(&t)->dirty);
    assert_int_equal(open_as(&t, "twin://moon/d.usda", 0), SCRIM_ERROR_NOT_FOUND);
    test_editor_stop(&t);
}

static void the_runtime_file_has_two_settings(void **state)
{
    static const char file[] = "moon/.lunco/runtime/s/a.usda";
    test_editor t;
    test_save("moon/twin.toml", "");
    for (int round = 0; round < 5; round++) {
        test_editor_start(
            &t, *state, &SCRIM_REGISTRY_OPTIONS(.no_runtime_write = round == 0, .restore_runtime = round > 2),
            false);
        test_editor_open(&t, "moon/s/a.usda", METRES);
        assert_int_equal(test_has_prim(&t, "/Spawned"), round == 3);
        assert_int_equal(info(&t)->generation, round == 3);
        assert_int_equal(info(&t)->warning != NULL, round == 4);
        if (round < 2)
            test_apply(&t, RUNTIME, ADD("Spawned"));
        assert_ok(&t, save(&t, NULL, 0));
        assert_int_equal(access(file, F_OK) == 0, round > 0);
        test_editor_stop(&t);
        if (round == 3)
            test_save(file, "#usda 1.0\ndef {{");
    }
}

static void a_manifest_of_a_later_format_is_refused(void **state)
{
    test_editor t;
    test_editor_start(&t, *state, NULL, false);
    test_save("moon/twin.toml", "[scrim]\nformat = 12\n");
    assert_int_equal(scrim_twin_open(t.registry, "moon", NULL, &t.error), SCRIM_ERROR_FORMAT);
    assert_contains(t.error.message, "twin.toml:2:10: this scrim reads only format 1");
    test_save("moon/twin.toml", "version = \"2.0\"\n[scrim]\nformat = 1 # the first");
    assert_ok(&t, scrim_twin_open(t.registry, "moon", NULL, &t.error));
    test_editor_stop(&t);
}

static void manifests_are_read_however_they_are_written(void **state)
{
    static const char *const texts[] = {
        "\xEF\xBB\xBFname='m\xC3\xB6n'\r\ndefault_scene = \"a.usda\" # note\r\n",
        "about = \"\"\"\nname = \"no\"\n\"\"\"\"\nlist = [\n \"]\", # ]\n]\n\"name\" = \"m\\u00F6n\"\nusd . "
        "default_scene='a.usda'",
        "[twin]\nname = \"m\xC3\xB6n\"\n[[people]]\nname = 3\n[ usd ]\ndefault_scene = \"a.usda\""};
    sc_manifest manifest;
    for (size_t i = 0; i < SC_COUNT(texts); i++) {
        assert_int_equal(sc_manifest_read(*state, "t", sc_str_from(texts[i]), &manifest, NULL), SCRIM_OK);
        assert_string_equal(sc_token_text(*state, manifest.name), "m\xC3\xB6n");
        assert_string_equal(sc_token_text(*state, manifest.default_scene), "a.usda");
    }
    scrim_error error;
    assert_int_equal(sc_manifest_read(*state, "t", SC_STR("\nname = \"a\n"), &manifest, &error),
                     SCRIM_ERROR_FORMAT);
    assert_string_equal(error.message, "t:2:8: this string does not end");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(saving_writes_the_base_alone_with_its_arcs),
        FOLDER_TEST(a_manifest_of_a_later_format_is_refused),
        FOLDER_TEST(every_format_opens_and_is_saved_as_its_name_asks),
        FOLDER_TEST(saving_loses_nothing_that_it_cannot_write),
        FOLDER_TEST(unparsable_and_read_only_documents_refuse_ops),
        FOLDER_TEST(imports_are_new_documents_until_they_are_saved),
        FOLDER_TEST(saving_into_another_folder_keeps_each_path_on_its_file),
        FOLDER_TEST(saving_elsewhere_merges_spellings_and_keeps_foreign_paths),
        FOLDER_TEST(undo_and_the_other_layers_follow_into_another_folder),
        FOLDER_TEST(paths_leave_packages_and_twins_or_are_warned_of),
        FOLDER_TEST(a_package_member_opens_and_is_saved_only_elsewhere),
        FOLDER_TEST(a_failed_save_into_another_folder_changes_nothing),
        FOLDER_TEST(a_failed_write_leaves_the_old_file),
        FOLDER_TEST(another_programs_changes_are_followed_and_never_overwritten),
        FOLDER_TEST(addresses_stay_within_their_roots),
        FOLDER_TEST(a_twin_retires_only_its_own),
        FOLDER_TEST(the_runtime_file_has_two_settings),
        CONTEXT_TEST(manifests_are_read_however_they_are_written)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

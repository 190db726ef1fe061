/* Reading and writing packages. */
#include <stdlib.h>

#include "scrim/flatten.h"
#include "scrim/layer.h"
#include "support/files.h"
#include "support/text_layer.h"

#define LAYER(name, text) TEXT_FILE(name, "#usda 1.0\n" text "\n")

typedef struct opened {
    scrim_context *context;
    sc_assets *assets;
    sc_layer *layer;
} opened;

/* Opens `zip` as "p.usdz", beside one other file. */
static opened open_package(scrim_context *context, scrim_bytes zip, const char *root_folder)
{
    const scrim_file files[] = {{"p.usdz", zip}, TEXT_FILE("beside.png", "beside")};
    scrim_asset_options options =
        SCRIM_ASSET_OPTIONS(.files = files, .file_count = 2, .root_folder = root_folder);
    opened o = {.context = context};
    sc_token root;
    scrim_error error;
    if (sc_assets_create(context, &options, "p.usdz", &o.assets, &root, &error) != SCRIM_OK ||
        sc_layer_open(context, o.assets, root, &o.layer, &error) != SCRIM_OK)
        fail_msg("%s", error.message);
    assert_int_equal(o.layer->identifier, root);
    return o;
}

static void close_package(opened o, scrim_bytes zip)
{
    sc_assets_release(o.assets);
    sc_layer_release(o.layer);
    free((void *)zip.data);
}

static const char *resolve(opened o, const char *anchor, const char *path)
{
    sc_token from = anchor ? sc_token_from(o.context, sc_str_from(anchor)) : o.layer->location;
    return sc_token_text(o.context, sc_assets_resolve(o.assets, from, sc_str_from(path), NULL));
}

/* Returns where the bytes lay. */
static uintptr_t assert_holds(opened o, const char *identifier, const char *content)
{
    sc_blob *blob;
    assert_int_equal(sc_assets_open(o.assets, sc_token_from(o.context, sc_str_from(identifier)), &blob, NULL),
                     SCRIM_OK);
    assert_int_equal(sc_blob_bytes(blob).size, strlen(content));
    assert_memory_equal(sc_blob_bytes(blob).data, content, strlen(content));
    uintptr_t place = (uintptr_t)sc_blob_bytes(blob).data;
    sc_blob_release(blob);
    return place;
}

static scrim_bytes nested_zip(unsigned style)
{
    scrim_bytes inner = ZIP(style, LAYER("in.usda", "def \"Inner\" {}"), TEXT_FILE("c[1].png", "deep"));
    scrim_bytes zip =
        ZIP(style, LAYER("s/root.usda", "def \"Root\" {}"), TEXT_FILE("s/maps/a.png", "aaaaaaaaaaaaaaaaaaaa"),
            TEXT_FILE("s/empty.png", ""), {"s/sub/b.usdz", inner});
    free((void *)inner.data);
    return zip;
}

static void every_style_of_zip_reads_the_same(void **state)
{
    for (unsigned style = 0; style < ZIP_STYLES; style++) {
        scrim_bytes zip = nested_zip(style);
        opened o = open_package(*state, zip, NULL);
        assert_string_equal(sc_token_text(*state, o.layer->location), "p.usdz[s/root.usda]");
        uintptr_t place = assert_holds(o, resolve(o, NULL, "./maps/a.png"), "aaaaaaaaaaaaaaaaaaaa");
        assert_int_equal(place - (uintptr_t)zip.data < zip.size, !(style & ZIP_DEFLATE));
        assert_holds(o, resolve(o, NULL, "empty.png"), "");
        assert_holds(o, resolve(o, NULL, "sub/b.usdz[c[1].png]"), "deep");

        sc_layer *inner;
        assert_int_equal(sc_layer_open(*state, o.assets,
                                       sc_token_from(*state, SC_STR("p.usdz[s/sub/b.usdz]")), &inner, NULL),
                         SCRIM_OK);
        assert_string_equal(sc_token_text(*state, inner->location), "p.usdz[s/sub/b.usdz[in.usda]]");
        assert_non_null(test_field(inner, "/Inner", "specifier"));
        sc_layer_release(inner);
        close_package(o, zip);
    }
}

static void paths_look_beside_the_member_then_the_root_then_outside(void **state)
{
    scrim_bytes zip = ZIP(0, LAYER("r.usda", ""), TEXT_FILE("t.png", ""), TEXT_FILE("d/t.png", ""),
                          TEXT_FILE("e/only.png", ""));
    opened o = open_package(*state, zip, NULL);
    assert_string_equal(resolve(o, "p.usdz[d/x.usda]", "t.png"), "p.usdz[d/t.png]");
    assert_string_equal(resolve(o, "p.usdz[d/x.usda]", "../t.png"), "p.usdz[t.png]");
    assert_string_equal(resolve(o, "p.usdz[e/x.usda]", "t.png"), "p.usdz[t.png]");
    assert_string_equal(resolve(o, "p.usdz[e/x.usda]", "./t.png"), "");
    assert_string_equal(resolve(o, NULL, "D\\T.PNG"), "p.usdz[d/t.png]");
    assert_string_equal(resolve(o, NULL, "/Users/me/Only.png"), "p.usdz[e/only.png]");
    assert_string_equal(resolve(o, NULL, "beside.png"), "beside.png");
    close_package(o, (scrim_bytes){0});

    o = open_package(*state, zip, ".");
    assert_string_equal(resolve(o, NULL, "beside.png"), "");
    assert_contains(sc_assets_absence(o.assets, o.layer->location, SC_STR("beside.png")).words,
                    "reads only itself");
    assert_string_equal(resolve(o, NULL, "../beside.png"), "");
    close_package(o, zip);
}

static void a_file_managers_zip_finds_its_root(void **state)
{
    scrim_bytes zip = ZIP(
        ZIP_DEFLATE | ZIP_DESCRIPTORS, TEXT_FILE("Chair/", ""), TEXT_FILE("__MACOSX/._x.usda", "junk"),
        TEXT_FILE("Chair/.DS_Store", "junk"), LAYER("Chair/parts/leg.usda", ""),
        LAYER("Chair/chair.usda", ""), LAYER("Chair/look.usda", ""), TEXT_FILE("Chair\\caf\x82.png", "dos"),
        TEXT_FILE("../evil.usda", ""),
        LAYER("Chair/scene.USDA", "(subLayers = [@look.usda@])\ndef \"A\" (payload = @./chair.usda@) {}"));
    opened o = open_package(*state, zip, NULL);
    assert_string_equal(sc_token_text(*state, o.layer->location), "p.usdz[Chair/scene.USDA]");
    assert_holds(o, resolve(o, NULL, "caf\u00E9.png"), "dos");
    assert_string_equal(resolve(o, NULL, "../../evil.usda"), "");
    close_package(o, zip);

    zip = ZIP(0, TEXT_FILE("a.png", ""), LAYER("a.usda", ""), LAYER("P.usda", ""));
    o = open_package(*state, zip, NULL);
    assert_string_equal(sc_token_text(*state, o.layer->location), "p.usdz[P.usda]");
    close_package(o, zip);
}

static void assert_root(scrim_context *context, scrim_bytes zip, const char *root, const char *rival)
{
    opened o = open_package(context, zip, NULL);
    assert_string_equal(sc_token_text(context, o.layer->location), root);
    assert_string_equal(sc_token_text(context, o.layer->rival), rival);
    sc_diagnostics list = SC_DIAGNOSTICS(context);
    sc_layer_warn_of_rival(o.layer, &list);
    assert_int_equal(list.items.count, *rival != '\0');
    if (*rival)
        assert_contains(list.items.data[0].message, rival);
    sc_diagnostics_release(&list);
    close_package(o, zip);
}

static void assert_refused(scrim_context *context, scrim_bytes zip, scrim_status status, const char *why)
{
    sc_layer *layer;
    scrim_error error;
    assert_int_equal(test_open_bytes(context, zip, &layer, &error), status);
    assert_contains(error.message, why);
    free((void *)zip.data);
}

static scrim_bytes with_byte(size_t at, uint8_t byte)
{
    scrim_bytes zip = ZIP(ZIP_DEFLATE | ZIP_NO_DIRECTORY, LAYER("r.usda", "def \"A\" {}"));
    ((uint8_t *)zip.data)[at] = byte;
    return zip;
}

static void what_cannot_be_read_is_named(void **state)
{
    assert_refused(*state, with_byte(6, 1), SCRIM_ERROR_FORMAT, "f[r.usda]: is encrypted");
    assert_refused(*state, with_byte(8, 14), SCRIM_ERROR_FORMAT, "f[r.usda]: is compressed with LZMA");
    assert_refused(*state, with_byte(14, 0), SCRIM_ERROR_FORMAT, "damaged");    /* the checksum */
    assert_refused(*state, with_byte(25, 0x7F), SCRIM_ERROR_FORMAT, "damaged"); /* an impossible size */
    assert_refused(*state, ZIP(0, TEXT_FILE("a.png", "")), SCRIM_ERROR_FORMAT, "no USD layer in it");
    scrim_context_set_limit(*state, SCRIM_LIMIT_EXPANDED_BYTES, 8);
    assert_refused(*state, with_byte(6, 0), SCRIM_ERROR_LIMIT, "expanded-bytes");

    scrim_bytes zip = ZIP(0, LAYER("r.usda", ""));
    for (int depth = 0; depth < 4; depth++) {
        scrim_bytes inner = zip;
        zip = ZIP(0, {"z.usdz", inner});
        free((void *)inner.data);
    }
    scrim_context_set_limit(*state, SCRIM_LIMIT_NESTING, 4);
    assert_refused(*state, zip, SCRIM_ERROR_LIMIT, "f: packages nest too deeply");
}

static scrim_status open_deepest(scrim_context *context, const void *zip)
{
    scrim_file file = {"p", *(const scrim_bytes *)zip};
    sc_layer *layer;
    SC_TRY(scrim_layer_open(context, "p[s/sub/b.usdz]", &SCRIM_ASSET_OPTIONS(.files = &file, .file_count = 1),
                            &layer, NULL));
    sc_layer_release(layer);
    return SCRIM_OK;
}

static void cut_or_damaged_zips_read_or_are_refused(void **state)
{
    for (unsigned style = 0; style < ZIP_NO_DIRECTORY; style++) {
        scrim_bytes zip = nested_zip(style), bare = nested_zip(style | ZIP_NO_DIRECTORY);
        for (size_t at = 1; at < zip.size; at++) {
            scrim_bytes cut = {0};
            test_append(&cut, bare.data, SC_MIN(at, bare.size - 9));
            assert_int_not_equal(open_deepest(*state, &cut), SCRIM_OK);
            free((void *)cut.data);
            ((uint8_t *)zip.data)[at] ^= 0xFF;
            scrim_status status = open_deepest(*state, &zip);
            assert_true(status == SCRIM_OK || status == SCRIM_ERROR_FORMAT ||
                        status == SCRIM_ERROR_NOT_FOUND);
            ((uint8_t *)zip.data)[at] ^= 0xFF;
        }
        free((void *)zip.data), free((void *)bare.data);
    }
}

static void reading_survives_every_failed_allocation(void **state)
{
    scrim_bytes zip = nested_zip(ZIP_DEFLATE);
    test_every_allocation(open_deepest, &zip);
    free((void *)zip.data);
}

typedef struct packaging {
    scrim_bytes zip, warnings;
} packaging;

static void collect(void *warnings, const scrim_diagnostic *diagnostic)
{
    if (strcmp(diagnostic->code, "bad-image") == 0) /* words stand in for the project's images */
        return;
    test_append(warnings, diagnostic->message, strlen(diagnostic->message));
    test_append(warnings, "\n", 1);
}

static scrim_status package_project(scrim_context *context, packaging *out)
{
    scrim_bytes inner =
        ZIP(ZIP_DEFLATE, LAYER("in.usda", "def \"I\" {\nasset t = @t.png@\n}"), TEXT_FILE("t.png", "inner"));
    const scrim_file files[] = {
        LAYER("p/root.usda",
              "(subLayers = [@sub\\a.usda@]\nexpressionVariables = {string N = \"t\"})\n"
              "def \"A\" (references = @b.usdz@\nassetInfo = {asset identifier = @../lib/unused.usda@}\n"
              "clips = {dictionary c = {string templateAssetPath = \"../lib/c.##.#.usd\"\n"
              "double templateStartTime = 1\ndouble templateEndTime = 2\ndouble templateStride = 0.5}}) {\n"
              "asset tiles = @../lib/u.<UDIM>.png@\nasset[] some = [@gone.png@, @@, @`\"./${N}.png\"`@]\n"
              "asset moving.timeSamples = {1: @../lib/t.png@}\n"
              "variantSet \"v\" = {\"x\" (payload = @../lib/v.usda@) {}}\n}"),
        LAYER("p/sub/a.usda", "def \"S\" (references = @../root.usda@</A>) {\nasset t = @t.png@\n}"),
        LAYER("lib/v.usda", ""),
        LAYER("lib/unused.usda", ""),
        LAYER("lib/c.01.0.usd", ""),
        LAYER("lib/c.01.5.usd", ""),
        LAYER("lib/c.02.0.usd", ""),
        TEXT_FILE("lib/u.1001.png", "first"),
        TEXT_FILE("lib/u.1012.png", "second"),
        TEXT_FILE("lib/t.png", "far"),
        TEXT_FILE("p/t.png", "near"),
        {"p/b.usdz", inner}};
    scrim_asset_options assets = SCRIM_ASSET_OPTIONS(.files = files, .file_count = SC_COUNT(files));
    scrim_package_options options =
        SCRIM_PACKAGE_OPTIONS(.assets = &assets, .report = collect, .user = &out->warnings);
    sc_layer *layer;
    *out = (packaging){0};
    scrim_status status = scrim_layer_open(context, "p/root.usda", &assets, &layer, NULL);
    if (status == SCRIM_OK)
        status = scrim_layer_write_package(layer, &options, (scrim_writer){test_append, &out->zip}, NULL);
    test_append(&out->warnings, "", 1);
    sc_layer_release(layer);
    free((void *)inner.data);
    return status;
}

static void assert_layer_says(opened o, const char *path, const char *const *parts)
{
    sc_layer *layer;
    sc_text text;
    sc_text_init(&text, o.context);
    assert_int_equal(
        sc_layer_open(o.context, o.assets, sc_token_from(o.context, sc_str_from(path)), &layer, NULL),
        SCRIM_OK);
    assert_int_equal(test_write_text(layer, &text), SCRIM_OK);
    for (; *parts; parts++)
        assert_contains(sc_text_str(&text).data, *parts);
    sc_text_release(&text);
    sc_layer_release(layer);
}

static void a_package_gathers_every_dependency_aligned(void **state)
{
    packaging made;
    assert_int_equal(package_project(*state, &made), SCRIM_OK);
    opened o = open_package(*state, made.zip, ".");
    assert_layer_says(o, "p.usdz",
                      (const char *[]){"@./sub/a.usda@", "@./external/b/in.usda@",
                                       "\"./external/lib/c.##.#.usd\"", "@./external/lib/u.<UDIM>.png@",
                                       "[@gone.png@, @@, @`\"./${N}.png\"`@]", "1: @./external/lib/t.png@",
                                       "@./external/lib/v.usda@", NULL});
    assert_layer_says(o, "p.usdz[sub/a.usda]", (const char *[]){"@../root.usd", "@../t.png@", NULL});
    assert_layer_says(o, "p.usdz[external/b/in.usda]", (const char *[]){"@./t.png@", NULL});
    assert_layer_says(o, "p.usdz[external/lib/c.01.5.usd]", (const char *[]){"#usda", NULL});
    assert_string_equal(resolve(o, NULL, "unused.usda"), "");

    static const char *const images[][2] = {{"p.usdz[t.png]", "near"},
                                            {"p.usdz[external/lib/t.png]", "far"},
                                            {"p.usdz[external/b/t.png]", "inner"},
                                            {"p.usdz[external/lib/u.1001.png]", "first"},
                                            {"p.usdz[external/lib/u.1012.png]", "second"}};
    for (size_t i = 0; i < SC_COUNT(images); i++)
        assert_int_equal((assert_holds(o, images[i][0], images[i][1]) - (uintptr_t)made.zip.data) % 64, 0);
    assert_string_equal(made.warnings.data, "@sub\\a.usda@ has backslashes for slashes; using p/sub/a.usda\n"
                                            "@gone.png@ was not found, so it is not in the package\n");

    packaging again;
    assert_int_equal(package_project(*state, &again), SCRIM_OK);
    assert_int_equal(again.zip.size, made.zip.size);
    assert_memory_equal(again.zip.data, made.zip.data, made.zip.size);
    free((void *)again.zip.data), free((void *)again.warnings.data), free((void *)made.warnings.data);
    close_package(o, made.zip);
}

static scrim_status package_and_discard(scrim_context *context, const void *input)
{
    packaging made;
    scrim_status status = package_project(context, &made);
    free((void *)made.zip.data), free((void *)made.warnings.data);
    return status;
}

static void writing_survives_every_failed_allocation(void **state)
{
    test_every_allocation(package_and_discard, NULL);
}

/* Releases the layer. */
static bool package_holds(scrim_layer *layer, const char *text)
{
    scrim_bytes zip = {0};
    assert_int_equal(scrim_layer_write(layer, SCRIM_FORMAT_USDZ, (scrim_writer){test_append, &zip}, NULL),
                     SCRIM_OK);
    bool found = memmem(zip.data, zip.size, text, strlen(text));
    free((void *)zip.data);
    scrim_layer_release(layer);
    return found;
}

static void packaging_reads_only_what_opening_could(void **state)
{
    const scrim_file files[] = {LAYER("p/root.usda", "def \"A\" {\nasset t = @../t.png@\n}"),
                                TEXT_FILE("t.png", "in memory")};
    test_save("p/root.usda", files[0].bytes.data);
    test_save("t.png", "on disk");
    const scrim_asset_options in_memory = SCRIM_ASSET_OPTIONS(.files = files, .file_count = 2),
                              confined = SCRIM_ASSET_OPTIONS(.root_folder = "p");
    const struct {
        const scrim_asset_options *assets;
        const char *text;
        bool held;
    } cases[] = {{NULL, "on disk", true}, {&confined, "on disk", false}, {&in_memory, "in memory", true}};
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        scrim_layer *layer;
        assert_int_equal(scrim_layer_open(*state, "p/root.usda", cases[i].assets, &layer, NULL), SCRIM_OK);
        assert_int_equal(package_holds(layer, cases[i].text), cases[i].held);

        scrim_stage *stage;
        scrim_stage_options options = SCRIM_STAGE_OPTIONS(.assets = cases[i].assets);
        assert_int_equal(scrim_stage_open(*state, "p/root.usda", &options, &stage, NULL), SCRIM_OK);
        assert_int_equal(scrim_stage_flatten(stage, NULL, &layer, NULL), SCRIM_OK);
        scrim_stage_release(stage);
        assert_int_equal(package_holds(layer, cases[i].text), cases[i].held);
    }
}

static void a_stored_first_entry_is_the_root_unless_another_brings_it_in(void **state)
{
    const scrim_file scene = LAYER("s.usda", "(subLayers = [@d/a.usda@])"), part = LAYER("d/a.usda", "");
    assert_root(*state, ZIP(0, part, scene), "p.usdz[s.usda]", "");
    assert_root(*state, ZIP(0, LAYER("d/b.usda", ""), LAYER("d/a.usda", "(subLayers = [@b.usda@])"), scene),
                "p.usdz[s.usda]", "");
    assert_root(
        *state,
        ZIP(0, part,
            LAYER("s.usda", "def \"A\" (clips = {dictionary c = {asset[] assetPaths = [@d/a.usda@]}}) {}")),
        "p.usdz[s.usda]", "");
    assert_root(*state, ZIP(0, LAYER("x.usda", ""), part, scene), "p.usdz[x.usda]", "p.usdz[s.usda]");
    assert_root(
        *state,
        ZIP(0, LAYER("a.usda", "(subLayers = [@b.usda@])"), LAYER("b.usda", "(subLayers = [@a.usda@])")),
        "p.usdz[a.usda]", "");

    scrim_bytes inner = ZIP(0, LAYER("in.usda", ""));
    assert_root(*state, ZIP(0, {"a.usdz", inner}, LAYER("s.usda", "(subLayers = [@a.usdz@])")),
                "p.usdz[s.usda]", "");
    free((void *)inner.data);
}

static void a_strict_package_needs_no_election(void **state)
{
    /* These names and sizes happen to align both members. */
    assert_root(*state,
                ZIP(0, LAYER("a_name_of_thirty_four_letters.usda", "#23456789_123456"),
                    LAYER("s2.usda", "(subLayers = [@a_name_of_thirty_four_letters.usda@])")),
                "p.usdz[a_name_of_thirty_four_letters.usda]", "");
}

static void among_several_roots_the_fullest_wins_with_a_warning(void **state)
{
    const scrim_file backup = LAYER("backup.usda", ""), named = LAYER("n.usda", "(defaultPrim = \"A\")");
    assert_root(*state, ZIP(ZIP_DEFLATE, backup, named), "p.usdz[n.usda]", "p.usdz[backup.usda]");
    assert_root(
        *state,
        ZIP(ZIP_DEFLATE, backup, named, LAYER("s.usda", "(subLayers = [@d/a.usda@])"), LAYER("d/a.usda", "")),
        "p.usdz[s.usda]", "p.usdz[n.usda]");
}

static void a_member_missing_from_a_zip_with_no_directory_blames_the_cut(void **state)
{
    for (unsigned i = 0; i < 4; i++) {
        scrim_bytes zip = ZIP(i & 1 ? ZIP_NO_DIRECTORY : 0, LAYER("r.usda", ""));
        opened o = open_package(*state, zip, i & 2 ? "." : NULL);
        const char *words = sc_assets_absence(o.assets, o.layer->location, SC_STR("t.png")).words;
        assert_int_equal(strstr(words, "looks cut short") != NULL, i & 1);
        close_package(o, zip);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(every_style_of_zip_reads_the_same),
        CONTEXT_TEST(paths_look_beside_the_member_then_the_root_then_outside),
        CONTEXT_TEST(a_file_managers_zip_finds_its_root),
        CONTEXT_TEST(what_cannot_be_read_is_named),
        CONTEXT_TEST(cut_or_damaged_zips_read_or_are_refused),
        cmocka_unit_test(reading_survives_every_failed_allocation),
        CONTEXT_TEST(a_package_gathers_every_dependency_aligned),
        cmocka_unit_test(writing_survives_every_failed_allocation),
        FOLDER_TEST(packaging_reads_only_what_opening_could),
        CONTEXT_TEST(a_stored_first_entry_is_the_root_unless_another_brings_it_in),
        CONTEXT_TEST(a_strict_package_needs_no_election),
        CONTEXT_TEST(among_several_roots_the_fullest_wins_with_a_warning),
        CONTEXT_TEST(a_member_missing_from_a_zip_with_no_directory_blames_the_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

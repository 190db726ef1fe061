/* Flattening. */
#include <stdlib.h>

#include "support/files.h"
#include "support/values.h"

/* The flattened stage as text from malloc(). It is written after the stage is gone. */
static char *flattened(scrim_stage *stage, const char *output)
{
    scrim_layer *layer;
    scrim_bytes bytes = {0};
    assert_int_equal(scrim_stage_flatten(stage, &SCRIM_FLATTEN_OPTIONS(.output = output), &layer, NULL),
                     SCRIM_OK);
    scrim_stage_release(stage);
    assert_int_equal(scrim_layer_write(layer, SCRIM_FORMAT_USDA, (scrim_writer){test_append, &bytes}, NULL),
                     SCRIM_OK);
    scrim_layer_release(layer);
    test_append(&bytes, "", 1);
    return (char *)bytes.data;
}

static scrim_stage *reopen(scrim_context *context, const char *text)
{
    return VALUES_STAGE(context, {"flat.usda", {text, strlen(text)}});
}

static const scrim_file files[] = {
    USDA("shot/root.usda",
         "(upAxis = \"Z\"\nsubLayers = [@./weak.usda@ (offset = 10; scale = 2)])\n"
         "def Sphere \"P\" (variants = {string v = \"a\"}\nprepend variantSets = \"v\"\n"
         "  clips = {dictionary default = {\nasset[] assetPaths = [@./clip.usda@]\nstring primPath = "
         "\"/C\"\ndouble2[] active = [(0, 0)]\n}}) {\n"
         "  double hidden = 1\ndouble blocked = None\nstring retyped\n"
         "  variantSet \"v\" = {\n\"a\" {\nint chosen = 1\n}\n}\n"
         "}\n"
         "def \"Off\" (active = false) {\n}\n"
         "def \"Flattened_Prototype_1\" {\n}\n"
         "def \"I\" (instanceable = true\nreferences = @../props/chair.usda@</Chair>) {\n}\n"
         "def \"J\" (instanceable = true\nreferences = @../props/chair.usda@</Chair>) {\n}\n"),
    USDA("shot/weak.usda", "(upAxis = \"Y\")\nover \"P\" {\ndouble hidden.timeSamples = {0: 2}\ndouble "
                           "blocked = 2\nint retyped = 3\n"
                           "timecode when.timeSamples = {1: 1}\ndouble curve.spline = {post: sloped(2), 0: "
                           "0; post curve (1, 2), 4: 8; pre (1, 0)}\n}"),
    USDA("shot/clip.usda", "def \"C\" {\ndouble radius.timeSamples = {0: 2, 4: 6}\n}"),
    USDA("props/chair.usda",
         "def \"Chair\" (customData = {asset icon = @wood.png@}) {\ndef \"Leg\" (instanceable = "
         "true\nreferences = </Leg>) {\n}\n"
         "def \"Seat\" {\nrel look = </Chair/Look>\npathExpression lit = \"/Chair/Seat//\"\n"
         "asset[] maps = [@./wood.png@, @./gone.png@, @OmniPBR.mdl@, @tile.<UDIM>.png@, @@, "
         "@https://example.com/a.png@]\n}\n}\n"
         "def \"Leg\" {\ndef \"Foot\" {\nrel look = </Chair/Look>\n}\n}\n"),
    USDA("props/wood.png", ""),
    USDA("props/tile.1002.png", ""),
    {0}};

static void the_layer_gives_the_stages_answers(void **state)
{
    char *text = flattened(test_values_stage(*state, files), NULL);
    scrim_stage *stage = reopen(*state, text);
    assert_metadata(stage, "/", "upAxis", "Z");
    assert_value(stage, "/P.chosen", 0, "1");
    assert_value(stage, "/P.hidden", 10, "1");
    assert_value(stage, "/P.blocked", 10, "none");
    assert_value(stage, "/P.retyped", 0, "3");
    assert_times(stage, "/P.when", "12");
    assert_value(stage, "/P.when", 12, "12");
    assert_value(stage, "/P.curve", 14, "4.75");
    assert_value(stage, "/P.curve", 20, "10");
    assert_value(stage, "/P.radius", 1, "3");
    assert_false(scrim_prim_exists(scrim_stage_prim(stage, "/Off")));
    assert_null(strstr(text, "variant"));
    assert_null(strstr(text, ".usda"));
    scrim_stage_release(stage);
    free(text);
}

static void assert_target(const scrim_stage *stage, const char *prim, const char *wanted)
{
    scrim_value *targets;
    assert_int_equal(scrim_prim_targets(scrim_stage_prim(stage, prim), "look", &targets, NULL), SCRIM_OK);
    assert_int_equal(targets->count, 1);
    assert_string_equal(*(const char *const *)targets->data, wanted);
    scrim_value_release(targets);
}

static void instances_stay_instances(void **state)
{
    char *text = flattened(test_values_stage(*state, files), NULL);
    assert_contains(text, "over \"Flattened_Prototype_2\"");
    assert_contains(text, "over \"Flattened_Prototype_3\"");
    assert_null(strstr(text, "Flattened_Prototype_4"));
    scrim_stage *stage = reopen(*state, text);
    assert_true(scrim_prim_flags(scrim_stage_prim(stage, "/J/Leg")) & SCRIM_PRIM_INSTANCE);
    assert_target(stage, "/J/Seat", "/J/Look");
    assert_target(stage, "/J/Leg/Foot", "/J/Look");
    assert_value(stage, "/J/Seat.lit", 0, "/J/Seat//");
    scrim_stage_release(stage);
    free(text);
}

static void asset_paths_start_from_the_output(void **state)
{
    char *text = flattened(test_values_stage(*state, files), "out/deep/flat.usda");
    assert_contains(text, "[@../../props/wood.png@, @../../props/gone.png@, @OmniPBR.mdl@, "
                          "@../../props/tile.<UDIM>.png@, @@, @https://example.com/a.png@]");
    assert_contains(text, "icon = @../../props/wood.png@");
    free(text);
    text = flattened(test_values_stage(*state, files), "props/flat.usda");
    assert_contains(text, "icon = @./wood.png@");
    free(text);
    text = flattened(test_values_stage(*state, files), NULL);
    assert_contains(text, "icon = @../props/wood.png@");
    free(text);
}

static void paths_on_disk_are_absolute_unless_a_folder_is_shared(void **state)
{
    test_save("a/root.usda", "#usda 1.0\ndef \"P\" {\nasset map = @t.png@\n}\n");
    test_save("a/t.png", "");
    const char *const cases[][2] = {
        {"b/flat.usda", "@../a/t.png@"}, {NULL, "map = @/"}, {"/flat.usda", "map = @/"}};
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        scrim_stage *stage;
        assert_int_equal(scrim_stage_open(*state, "a/root.usda", NULL, &stage, NULL), SCRIM_OK);
        char *text = flattened(stage, cases[i][0]);
        assert_contains(text, cases[i][1]);
        free(text);
    }
}

static void paths_reach_into_packages(void **state)
{
    scrim_bytes zip =
        ZIP(0, USDA("m.usda", "def \"P\" {\nasset map = @maps/t.png@\n}"), USDA("maps/t.png", ""));
    char *text = flattened(VALUES_STAGE(*state, {"in/p.usdz", zip}), "flat.usda");
    assert_contains(text, "@./in/p.usdz[maps/t.png]@");
    free(text);
    free((void *)zip.data);
}

static void crate_arrays_stay_in_their_file_until_written(void **state)
{
    scrim_layer *layer;
    scrim_bytes crate = {0};
    scrim_file source = USDA("", "def \"P\" {\nfloat[] a = [1.5, 2.5]\nfloat[] b.timeSamples = {1: [3.5], 2: "
                                 "edit [append 4]}\nfloat[] c.timeSamples = {1: [5.5]}\n}");
    assert_int_equal(test_open_bytes(*state, source.bytes, &layer, NULL), SCRIM_OK);
    assert_int_equal(scrim_layer_write(layer, SCRIM_FORMAT_USDC, (scrim_writer){test_append, &crate}, NULL),
                     SCRIM_OK);
    scrim_layer_release(layer);

    scrim_stage *stage = VALUES_STAGE(*state, {"root.usdc", crate});
    assert_int_equal(scrim_stage_flatten(stage, NULL, &layer, NULL), SCRIM_OK);
    const sc_spec *spec = sc_layer_find(layer, sc_path_parse(*state, SC_STR("/P.a")));
    assert_true(sc_spec_field(spec, SC_T_default)->flags & SC_VALUE_STORED);
    scrim_layer_release(layer);
    char *text = flattened(stage, NULL);
    assert_contains(text, "a = [1.5, 2.5]");
    assert_contains(text, "2: [4]");
    assert_contains(text, "1: [5.5]");
    free(text);
    free((void *)crate.data);
}

static void count_report(void *count, const scrim_diagnostic *diagnostic)
{
    assert_string_equal(diagnostic->code, "bad-layer");
    assert_contains(diagnostic->message, "shot/clip.usda");
    ++*(int *)count;
}

static void an_unreadable_clip_is_reported_once(void **state)
{
    scrim_stage *stage =
        VALUES_STAGE(*state, files[0], files[1], USDA("shot/clip.usda", "def {"), files[3], files[4]);
    scrim_layer *layer;
    int count = 0;
    assert_int_equal(scrim_stage_flatten(
                         stage, &SCRIM_FLATTEN_OPTIONS(.report = count_report, .user = &count), &layer, NULL),
                     SCRIM_OK);
    assert_int_equal(count, 1);
    scrim_layer_release(layer);
    scrim_stage_release(stage);
}

static void flattening_fails_cleanly_at_every_allocation(void **state)
{
    (void)state;
    test_every_allocation(test_read_everything, files);
}

static void a_value_past_a_limit_fails_as_that_after_any_number_of_other_problems(void **state)
{
    sc_text text;
    sc_text_init(&text, *state);
    sc_text_add(&text, SC_STR("#usda 1.2\ndef \"A\" {\nasset[] a = ["));
    for (int i = 0; i < 10100; i++)
        sc_text_format(&text, "@`bad%d`@, ", i);
    sc_text_add(&text, SC_STR("]\nint[] z = edit [resize 4000000000]\n}"));
    scrim_stage *stage = VALUES_STAGE(*state, {"root", {text.data, text.size}});
    scrim_layer *layer;
    scrim_value *value;
    scrim_error error;
    assert_int_equal(scrim_stage_flatten(stage, NULL, &layer, &error), SCRIM_ERROR_LIMIT);
    assert_contains(error.message, "/A.z: ");
    assert_int_equal(scrim_prim_get(scrim_stage_prim(stage, "/A"), "z", 0, &value, NULL), SCRIM_ERROR_LIMIT);
    scrim_stage_release(stage);
    sc_text_release(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(the_layer_gives_the_stages_answers),
        CONTEXT_TEST(instances_stay_instances),
        CONTEXT_TEST(asset_paths_start_from_the_output),
        FOLDER_TEST(paths_on_disk_are_absolute_unless_a_folder_is_shared),
        CONTEXT_TEST(paths_reach_into_packages),
        CONTEXT_TEST(crate_arrays_stay_in_their_file_until_written),
        CONTEXT_TEST(an_unreadable_clip_is_reported_once),
        cmocka_unit_test(flattening_fails_cleanly_at_every_allocation),
        CONTEXT_TEST(a_value_past_a_limit_fails_as_that_after_any_number_of_other_problems),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Opening a stage with options, reading it through the public API, and its limits. */
#include "support/composed.h"

#include "base/text.h"

static const char lamp[] =
    "def 'Lamp' (variantSets = 'look'; variants = {string look = 'off'}) {\n"
    "  variantSet 'look' = { 'on' { double power = 60 }\n 'off' { double power = 0 } }\n}";

static void a_session_layer_beats_the_root_and_a_choice_beats_both(void **state)
{
    const char *const *layers =
        LAYERS("root", lamp, "session", "(upAxis = 'Z')\nover 'Lamp' (variants = {string look = 'on'}) {}");
    scrim_stage_options options = SCRIM_STAGE_OPTIONS(.session_layer = "session");
    test_stage t;
    scrim_value *value;
    assert_int_equal(test_stage_try(&t, *state, layers, &options), SCRIM_OK);
    assert_true(test_double(&t, "/Lamp", "power", 0) == 60);
    assert_int_equal(scrim_prim_metadata(scrim_stage_prim(t.stage, "/"), NULL, "upAxis", &value, NULL),
                     SCRIM_OK);
    assert_string_equal(test_strings(&t, value), "Z");
    assert_string_equal(scrim_stage_layer(t.stage, 0), "root");
    test_stage_close(&t);

    options.variants = &(scrim_variant_choice){"/Lamp", "look", "off"};
    options.variant_count = 1;
    assert_int_equal(test_stage_try(&t, *state, layers, &options), SCRIM_OK);
    assert_true(test_double(&t, "/Lamp", "power", 0) == 0);
    assert_int_equal(scrim_prim_variant_sets(scrim_stage_prim(t.stage, "/Lamp"), &value, NULL), SCRIM_OK);
    assert_string_equal(test_strings(&t, value), "look off");
    assert_int_equal(scrim_prim_variants(scrim_stage_prim(t.stage, "/Lamp"), "look", &value, NULL), SCRIM_OK);
    assert_string_equal(test_strings(&t, value), "off on");
    test_stage_close(&t);
}

static void a_mistyped_choice_says_what_there_is(void **state)
{
    static const struct {
        scrim_variant_choice choice;
        const char *message;
    } cases[] = {
        {{"/Lamp", "look", "dim"}, "no such variant; it has off, on"},
        {{"/Lamp", "colour", "on"}, "no such set; it has look"},
        {{"/Lamb", "look", "on"}, "no such prim"},
    };
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        test_stage t;
        scrim_stage_options options = SCRIM_STAGE_OPTIONS(.variants = &cases[i].choice, .variant_count = 1);
        assert_int_equal(test_stage_try(&t, *state, LAYERS("root", lamp), &options), SCRIM_ERROR_NOT_FOUND);
        assert_contains(t.error.message, cases[i].message);
        assert_null(t.stage);
        test_stage_close(&t);
    }
}

static void payloads_load_by_subtree_and_handles_survive(void **state)
{
    test_stage t;
    const char *const *layers =
        LAYERS("root",
               "def 'A' (payload = @p@</P>; instanceable = true) {}\ndef 'B' (payload = @p@</P>; "
               "instanceable = true) {}",
               "p", "def 'P' { def 'In' (payload = </Q>) {} }\ndef 'Q' { def 'Leaf' {} }");
    assert_int_equal(test_stage_try(&t, *state, layers, &SCRIM_STAGE_OPTIONS(.no_payloads = true)), SCRIM_OK);
    scrim_prim a = scrim_stage_prim(t.stage, "/A"), leaf = scrim_stage_prim(t.stage, "/A/In/Leaf");
    assert_true(scrim_prim_flags(a) & SCRIM_PRIM_UNLOADED);
    assert_false(scrim_prim_exists(leaf));
    assert_null(scrim_stage_layer(t.stage, 1));

    assert_int_equal(scrim_stage_set_loaded(t.stage, "/Nope", false, NULL), SCRIM_ERROR_NOT_FOUND);
    assert_int_equal(scrim_stage_set_loaded(t.stage, "/A/Nope", true, NULL), SCRIM_ERROR_NOT_FOUND);
    assert_string_equal(test_children(&t, "/A"), "");
    assert_int_equal(scrim_stage_set_loaded(t.stage, "/A/In", true, NULL), SCRIM_OK);
    assert_true(scrim_prim_exists(leaf));
    assert_string_equal(test_children(&t, "/B"), "");

    assert_int_equal(scrim_stage_set_loaded(t.stage, "/", true, NULL), SCRIM_OK);
    assert_int_equal(scrim_stage_set_loaded(t.stage, "/A/In", false, NULL), SCRIM_OK);
    assert_false(scrim_prim_exists(leaf));
    assert_string_equal(test_children(&t, "/B/In"), "Leaf");
    assert_int_equal(scrim_prim_flags(a) & (SCRIM_PRIM_UNLOADED | SCRIM_PRIM_HAS_PAYLOAD),
                     SCRIM_PRIM_HAS_PAYLOAD);
    test_stage_close(&t);
}

static void a_payload_above_a_referenced_prim_always_loads(void **state)
{
    test_stage t;
    const char *const *layers =
        LAYERS("root", "def 'A' (references = @m@</M/In>) {}", "m",
               "def 'M' (payload = </P>) {}\ndef 'P' { def 'In' (payload = </Q>) {} }\ndef 'Q' {}");
    assert_int_equal(test_stage_try(&t, *state, layers, &SCRIM_STAGE_OPTIONS(.no_payloads = true)), SCRIM_OK);
    assert_string_equal(test_opinions(&t, "/A"), "root/A m/P/In");
    test_stage_close(&t);
}

static void a_muted_layer_is_empty_until_it_is_unmuted(void **state)
{
    test_stage t;
    const char *const *layers = LAYERS("root", "(subLayers = [@a@])\ndef 'A' (references = @b@</B>) {}", "a",
                                       "over 'A' {}", "b", "def 'B' {}");
    assert_int_equal(
        test_stage_try(&t, *state, layers,
                       &SCRIM_STAGE_OPTIONS(.muted_layers = (const char *[]){"b"}, .muted_layer_count = 1)),
        SCRIM_OK);
    assert_string_equal(test_opinions(&t, "/A"), "root/A a/A");
    assert_int_equal(scrim_stage_set_muted(t.stage, "b", false, NULL), SCRIM_OK);
    assert_int_equal(scrim_stage_set_muted(t.stage, "a", true, NULL), SCRIM_OK);
    assert_string_equal(test_opinions(&t, "/A"), "root/A b/B");
    assert_int_equal(scrim_stage_set_muted(t.stage, "root", true, NULL), SCRIM_ERROR_ARGUMENT);
    test_stage_close(&t);
}

static void a_mask_keeps_ancestors_and_descendants_even_inside_instances(void **state)
{
    test_stage t;
    const char *const *layers = LAYERS("root", "def 'A' (references = </R>; instanceable = true) {}\n"
                                               "def 'B' (references = </R>; instanceable = true) {}\n"
                                               "def 'R' { def 'x' { def 'deep' {} }\n def 'y' {} }");
    scrim_stage_options options =
        SCRIM_STAGE_OPTIONS(.mask = (const char *[]){"/A/x", "/B"}, .mask_count = 2);
    assert_int_equal(test_stage_try(&t, *state, layers, &options), SCRIM_OK);
    assert_string_equal(test_children(&t, "/"), "A B");
    assert_string_equal(test_children(&t, "/A"), "x");
    assert_string_equal(test_children(&t, "/A/x"), "deep");
    assert_string_equal(test_children(&t, "/B"), "x y");
    test_stage_close(&t);
}

static void the_usual_walk_leaves_out_overs_classes_and_inactive_prims(void **state)
{
    test_stage t;
    test_stage_open(
        &t, *state,
        LAYERS("root", "def 'A' (references = </C>; instanceable = true) {}\nover 'O' { def 'x' {} }\n"
                       "class 'C' { def 'y' {} }\ndef 'Off' (active = false) { def 'z' {} }\ndef 'Z' {}"));
    const char *expected[] = {"/A", "/A/y", "/Z"};
    scrim_prim prim = scrim_stage_prim(t.stage, "/");
    for (size_t i = 0; i < SC_COUNT(expected); i++)
        assert_string_equal(scrim_prim_path(prim = scrim_prim_next(prim)), expected[i]);
    assert_false(scrim_prim_exists(scrim_prim_next(prim)));
    assert_string_equal(test_children(&t, "/Off"), "");
    assert_string_equal(scrim_prim_path(scrim_prim_parent(scrim_stage_prim(t.stage, "/A/y"))), "/A");
    test_stage_close(&t);
}

static void a_handle_to_nothing_finds_nothing(void **state)
{
    test_stage t;
    test_stage_open(&t, *state, LAYERS("root", lamp));
    scrim_prim none[] = {{0},
                         scrim_stage_prim(t.stage, "/Nope"),
                         scrim_stage_prim(t.stage, "not a path"),
                         scrim_stage_prim(t.stage, "Lamp"),
                         scrim_stage_prim(t.stage, "/Lamp.power")};
    for (size_t i = 0; i < SC_COUNT(none); i++) {
        scrim_value *value;
        assert_false(scrim_prim_exists(none[i]) || scrim_prim_exists(scrim_prim_next(none[i])));
        assert_string_equal(scrim_prim_type(none[i]), "");
        assert_int_equal(scrim_prim_get(none[i], "power", 0, &value, NULL), SCRIM_ERROR_NOT_FOUND);
        assert_null(value);
    }
    scrim_value *value;
    scrim_error error;
    assert_int_equal(scrim_prim_get(none[1], "power", 0, &value, &error), SCRIM_ERROR_NOT_FOUND);
    assert_string_equal(error.message, "there is no prim at /Nope");
    test_stage_close(&t);
}

static void schemas_give_types_and_fallbacks(void **state)
{
    test_stage t;
    test_stage_open(&t, *state,
                    LAYERS("root", "(fallbackPrimTypes = {token[] Orb = ['Unknown', 'Sphere']})\n"
                                   "def Orb 'A' (apiSchemas = ['PhysicsDriveAPI:angular', 'NoSuchAPI']) {}\n"
                                   "def Cube 'B' { double size = None }\ndef DistantLight 'Sun' {}"));
    scrim_prim a = scrim_stage_prim(t.stage, "/A");
    assert_true(scrim_prim_is_a(a, "Gprim") && scrim_prim_is_a(a, "PhysicsDriveAPI:angular"));
    assert_false(scrim_prim_is_a(a, "Mesh") || scrim_prim_is_a(a, "NoSuchAPI"));
    assert_true(test_double(&t, "/A", "radius", 0) == 1);
    assert_true(test_double(&t, "/B", "size", 0) == 2);

    scrim_value *value;
    assert_int_equal(scrim_prim_get(a, "drive:angular:physics:type", 0, &value, NULL), SCRIM_OK);
    assert_string_equal(test_strings(&t, value), "force");
    scrim_prim sun = scrim_stage_prim(t.stage, "/Sun");
    assert_true(scrim_prim_is_a(sun, "LightAPI"));
    assert_int_equal(scrim_prim_get(sun, "inputs:intensity", 0, &value, NULL), SCRIM_OK);
    assert_true(*(const float *)value->data == 50000);
    scrim_value_release(value);
    test_stage_close(&t);
}

/* Prims L1 to L`levels`, each of which names the one before it twice. */
static void write_levels(sc_text *text, int levels, const char *before, const char *between,
                         const char *after)
{
    sc_text_add(text, SC_STR("def 'L0' {}\n"));
    for (int i = 1; i <= levels; i++)
        sc_text_format(text, "def 'L%d' %s</L%d>%s</L%d>%s\n", i, before, i - 1, between, i - 1, after);
}

static void assert_refused(scrim_context *context, sc_text *text, const char *limit)
{
    test_stage t;
    assert_int_equal(test_stage_try(&t, context, LAYERS("root", sc_text_str(text).data), NULL),
                     SCRIM_ERROR_LIMIT);
    assert_contains(t.error.message, limit);
    test_stage_close(&t);
    sc_text_release(text);
}

/* Under this much memory, composing all the way to the limit on prims would be refused for another reason. */
static void references_that_multiply_are_refused_before_they_are_composed(void **state)
{
    scrim_context_set_limit(*state, SCRIM_LIMIT_MEMORY, 128 << 20);
    sc_text text;
    sc_text_init(&text, *state);
    write_levels(&text, 40, "{ def 'a' (references = ", ") {}\n def 'b' (references = ", ") {} }");
    assert_refused(*state, &text, "the prims limit");
}

static void arcs_that_multiply_are_refused(void **state)
{
    sc_text text;
    sc_text_init(&text, *state);
    write_levels(&text, 40, "(references = ", "; payload = ", ") {}");
    assert_refused(*state, &text, "the arcs limit");
}

static void a_long_chain_of_arcs_is_refused(void **state)
{
    sc_text text;
    sc_text_init(&text, *state);
    write_levels(&text, 300, "(references = ", "; delete payload = ", ") {}");
    assert_refused(*state, &text, "the arc-depth limit");
}

static void instances_nested_too_deeply_are_refused(void **state)
{
    scrim_context_set_limit(*state, SCRIM_LIMIT_NESTING, 20);
    sc_text text;
    sc_text_init(&text, *state);
    write_levels(&text, 30, "{ def 'a' (instanceable = true; references = ", "; delete payload = ", ") {} }");
    assert_refused(*state, &text, "the nesting limit");
}

static void cancel_on_reading(void *context, const char *activity, uint64_t done, uint64_t total)
{
    (void)done;
    (void)total;
    if (strcmp(activity, "reading layers") == 0)
        scrim_context_cancel(context, true);
}

static void a_cancelled_load_changes_nothing_and_can_be_repeated(void **state)
{
    test_stage t;
    const char *const *layers =
        LAYERS("root", "def 'A' (references = @M@</M>) {}\ndef 'B' (payload = [@p@</P>, @gone@]) {}", "m",
               "def 'M' {}", "p", "def 'P' {}");
    assert_int_equal(test_stage_try(&t, *state, layers, &SCRIM_STAGE_OPTIONS(.no_payloads = true)), SCRIM_OK);
    scrim_context *context = *state;
    context->options.progress = (scrim_progress){cancel_on_reading, context};
    assert_int_equal(scrim_stage_set_loaded(t.stage, "/B", true, NULL), SCRIM_ERROR_CANCELLED);
    assert_null(scrim_stage_missing_layer(t.stage, 0));
    assert_string_equal(test_opinions(&t, "/B"), "root/B");

    context->options.progress = (scrim_progress){0};
    scrim_context_cancel(context, false);
    assert_int_equal(scrim_stage_set_loaded(t.stage, "/B", true, NULL), SCRIM_OK);
    assert_string_equal(test_opinions(&t, "/B"), "root/B p/P");
    assert_string_equal(test_codes(&t), "repaired-asset-path missing-asset");

    assert_int_equal(scrim_stage_set_loaded(t.stage, "/B", false, NULL), SCRIM_OK);
    assert_null(scrim_stage_missing_layer(t.stage, 0));
    assert_null(scrim_stage_layer(t.stage, 2));
    test_stage_close(&t);
}

static void cancel_on_progress(void *user, const char *activity, uint64_t done, uint64_t total)
{
    (void)done;
    (void)total;
    if (strcmp(activity, "composing") == 0)
        scrim_context_cancel(*(scrim_context **)user, true);
}

static void composing_can_be_cancelled_and_the_context_used_again(void **state)
{
    (void)state;
    scrim_context *context = NULL;
    context = scrim_context_create(&SCRIM_CONTEXT_OPTIONS(.progress = {cancel_on_progress, &context}));
    sc_text text;
    sc_text_init(&text, context);
    write_levels(&text, 15, "{ def 'a' (references = ", ") {}\n def 'b' (references = ", ") {} }");
    test_stage t;
    assert_int_equal(test_stage_try(&t, context, LAYERS("root", sc_text_str(&text).data), NULL),
                     SCRIM_ERROR_CANCELLED);
    test_stage_close(&t);
    scrim_context_cancel(context, false);
    test_stage_open(&t, context, LAYERS("root", lamp));
    test_stage_close(&t);
    sc_text_release(&text);
    scrim_context_release(context);
}

static void options_that_cannot_be_meant_are_refused(void **state)
{
    const scrim_asset_options unsized = {.root_folder = "."};
    const scrim_stage_options wrong[] = {{.no_payloads = true},
                                         SCRIM_STAGE_OPTIONS(.assets = &unsized),
                                         SCRIM_STAGE_OPTIONS(.variant_count = 1),
                                         SCRIM_STAGE_OPTIONS(.mask_count = 1)};
    scrim_stage *stage;
    for (size_t i = 0; i < SC_COUNT(wrong); i++)
        assert_int_equal(scrim_stage_open(*state, "absent.usda", &wrong[i], &stage, NULL),
                         SCRIM_ERROR_ARGUMENT);
    scrim_error error;
    assert_int_equal(scrim_stage_open(*state, "absent.usda", &wrong[1], &stage, &error),
                     SCRIM_ERROR_ARGUMENT);
    assert_contains(error.message, "the struct_size of a scrim_asset_options");
    assert_int_equal(scrim_stage_set_loaded(stage, "/", true, NULL), SCRIM_ERROR_ARGUMENT);
    assert_int_equal(scrim_stage_set_muted(stage, "a.usda", true, NULL), SCRIM_ERROR_ARGUMENT);
    assert_null(scrim_context_create(&(scrim_context_options){.threads = 1}));
}

static void muting_the_session_layer_is_refused(void **state)
{
    test_stage t;
    scrim_stage_options options = SCRIM_STAGE_OPTIONS(.session_layer = "session");
    assert_int_equal(test_stage_try(&t, *state, LAYERS("root", "", "session", ""), &options), SCRIM_OK);
    assert_int_equal(scrim_stage_set_muted(t.stage, "session", true, NULL), SCRIM_ERROR_ARGUMENT);
    test_stage_close(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(a_session_layer_beats_the_root_and_a_choice_beats_both),
        CONTEXT_TEST(a_mistyped_choice_says_what_there_is),
        CONTEXT_TEST(payloads_load_by_subtree_and_handles_survive),
        CONTEXT_TEST(a_payload_above_a_referenced_prim_always_loads),
        CONTEXT_TEST(a_muted_layer_is_empty_until_it_is_unmuted),
        CONTEXT_TEST(a_mask_keeps_ancestors_and_descendants_even_inside_instances),
        CONTEXT_TEST(the_usual_walk_leaves_out_overs_classes_and_inactive_prims),
        CONTEXT_TEST(a_handle_to_nothing_finds_nothing),
        CONTEXT_TEST(schemas_give_types_and_fallbacks),
        CONTEXT_TEST(references_that_multiply_are_refused_before_they_are_composed),
        CONTEXT_TEST(arcs_that_multiply_are_refused),
        CONTEXT_TEST(a_long_chain_of_arcs_is_refused),
        CONTEXT_TEST(instances_nested_too_deeply_are_refused),
        CONTEXT_TEST(a_cancelled_load_changes_nothing_and_can_be_repeated),
        cmocka_unit_test(composing_can_be_cancelled_and_the_context_used_again),
        CONTEXT_TEST(options_that_cannot_be_meant_are_refused),
        CONTEXT_TEST(muting_the_session_layer_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

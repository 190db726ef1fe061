/* Composition, one rule to a small stage. */
#include "support/composed.h"

#define assert_opinions(path, expected) assert_string_equal(test_opinions(&t, path), expected)
#define assert_children(path, expected) assert_string_equal(test_children(&t, path), expected)
#define assert_codes(expected) assert_string_equal(test_codes(&t), expected)

static void arcs_are_ordered_by_kind(void **state)
{
    test_stage t;
    test_stage_open(&t, *state,
                    LAYERS("root",
                           "(subLayers = [@sub@])\n"
                           "def 'A' (references = [@m@</M>, @m@</N>]; payload = @m@</P>; variantSets = 'v';"
                           "         variants = {string v = 'x'}) { variantSet 'v' = { 'x' {} } }\n"
                           "class 'C' {}\nclass 'S' {}",
                           "sub", "over 'A' {}", "m",
                           "def 'M' (inherits = </C>; specializes = </S>) {}\ndef 'N' {}\ndef 'P' {}\n"
                           "class 'C' {}\nclass 'S' {}"));
    assert_opinions("/A", "root/A sub/A root/C root/A{v=x} m/M m/C m/N m/P root/S m/S");
    assert_codes("");
    test_stage_close(&t);
}

static void a_direct_arc_beats_an_ancestral_one_of_its_kind(void **state)
{
    test_stage t;
    test_stage_open(&t, *state,
                    LAYERS("root",
                           "def 'A' (references = </R>; inherits = </C>) { def 'B' (references = </D>) {} }\n"
                           "def 'R' { def 'B' {} }\nclass 'C' { def 'B' {} }\ndef 'D' {}"));
    assert_opinions("/A/B", "root/A/B root/C/B root/D root/R/B");
    test_stage_close(&t);
}

static void arc_lists_are_edited_by_file_not_by_spelling(void **state)
{
    test_stage t;
    test_stage_open(&t, *state,
                    LAYERS("root",
                           "(subLayers = [@d/sub@])\n"
                           "def 'A' (delete references = @./d/x@</X>; prepend references = @./d/x@</Z>) {}",
                           "d/sub", "def 'A' (references = [@./x@</X>, @./x@</Y>, @./x@</Z>]) {}", "d/x",
                           "def 'X' {}\ndef 'Y' {}\ndef 'Z' {}"));
    assert_opinions("/A", "root/A d/sub/A d/x/Z d/x/Y");
    test_stage_close(&t);
}

static void a_reference_below_the_root_brings_its_ancestors_arcs_and_variants(void **state)
{
    test_stage t;
    test_stage_open(&t, *state,
                    LAYERS("root", "def 'A' (references = @m@</M/B>) {}", "m",
                           "def 'M' (references = </R>; variantSets = 'v'; variants = {string v = 'y'}) {\n"
                           "  variantSet 'v' = { 'x' { def 'B' {} }\n 'y' { def 'B' {} } }\n}\n"
                           "def 'R' { def 'B' {} }"));
    assert_opinions("/A", "root/A m/M{v=y}B m/R/B");
    assert_codes("");
    test_stage_close(&t);
}

static void a_class_inside_an_asset_can_be_overridden_where_it_is_used(void **state)
{
    test_stage t;
    test_stage_open(&t, *state,
                    LAYERS("root", "def 'A' (references = @m@</M>) { over 'Arm' {} }", "m",
                           "def 'M' { class 'Arm' {}\n def 'Left' (inherits = </M/Arm>) {} }"));
    assert_opinions("/A/Left", "root/A/Arm m/M/Left m/M/Arm");
    test_stage_close(&t);
}

static void what_a_specialized_prim_specializes_stays_weaker(void **state)
{
    test_stage t;
    test_stage_open(&t, *state,
                    LAYERS("root", "def 'A' (references = @m@</M>) {}", "m",
                           "def 'M' (specializes = </S>) {}\ndef 'S' { def 'B' (specializes = </T>) {} }\n"
                           "def 'T' {}"));
    assert_opinions("/A/B", "m/S/B m/T");
    test_stage_close(&t);
}

static void a_selection_may_come_from_a_weaker_node_or_a_later_set(void **state)
{
    test_stage t;
    test_stage_open(&t, *state,
                    LAYERS("root", "def 'A' (variantSets = ['u', 'v', 'w']; references = </R>) {\n"
                                   "  variantSet 'u' = { 'x' {} }\n"
                                   "  variantSet 'v' = { 'y' (variants = {string u = 'x'}) {} }\n"
                                   "  variantSet 'w' = { 'z' {} }\n}\n"
                                   "def 'R' (variants = {string v = 'y'}) {}"));
    assert_opinions("/A", "root/A root/A{u=x} root/A{v=y} root/R");
    test_stage_close(&t);
}

static void an_empty_selection_masks_weaker_ones_but_takes_the_fallback(void **state)
{
    const char *const *layers = LAYERS("root", "def 'A' (references = </R>; variants = {string v = ''}) {}\n"
                                               "def 'R' (variantSets = 'v'; variants = {string v = 'x'}) {\n"
                                               "  variantSet 'v' = { 'x' {}\n 'y' {} }\n}");
    test_stage t;
    test_stage_open(&t, *state, layers);
    assert_opinions("/A", "root/A root/R");
    test_stage_close(&t);

    scrim_variant_fallback fallbacks[] = {{"v", "absent"}, {"v", "y"}, {"v", "x"}};
    assert_int_equal(
        test_stage_try(&t, *state, layers, &SCRIM_STAGE_OPTIONS(.fallbacks = fallbacks, .fallback_count = 3)),
        SCRIM_OK);
    assert_opinions("/A", "root/A root/R root/R{v=y}");
    test_stage_close(&t);
}

static void only_the_layers_of_chosen_variants_are_read(void **state)
{
    test_stage t;
    test_stage_open(&t, *state,
                    LAYERS("root",
                           "def 'A' (variantSets = 'v'; references = [@late@</L>, </R>]) {\n"
                           "  variantSet 'v' = { 'x' (references = @absent@) {}\n 'y' {} }\n}\n"
                           "def 'R' (variants = {string v = 'x'}) {}",
                           "late", "def 'L' (variants = {string v = 'y'}) {}"));
    assert_opinions("/A", "root/A root/A{v=y} late/L root/R");
    assert_null(scrim_stage_missing_layer(t.stage, 0));
    test_stage_close(&t);
}

static void referenced_children_come_first_and_each_layer_may_reorder(void **state)
{
    test_stage t;
    test_stage_open(&t, *state,
                    LAYERS("root",
                           "def 'A' (references = </R>) { def 'Own' {}\n over 'b' {} }\n"
                           "def 'B' (references = </R>) { reorder nameChildren = ['d', 'b'] }\n"
                           "def 'R' { def 'a' {}\n def 'b' {}\n def 'c' {}\n def 'd' {}\n def 'e' {} }"));
    assert_children("/A", "a b c d e Own");
    assert_children("/B", "a d e b c");
    test_stage_close(&t);
}

static void relocations_move_rename_and_delete(void **state)
{
    test_stage t;
    test_stage_open(&t, *state,
                    LAYERS("root",
                           "(relocates = {</A/a>: </A/z>, </A/b>: </A/d/In>, </A/c>: <>})\n"
                           "def 'A' (references = @m@</M>) { over 'z' {}\n over 'a' {} }",
                           "m",
                           "def 'M' { rel r = </M/b>\n def 'a' {}\n def 'b' {}\n def 'c' {}\n def 'd' {} }"));
    assert_children("/A", "z d");
    assert_opinions("/A/z", "root/A/z m/M/a");
    assert_opinions("/A/d/In", "m/M/b");
    assert_string_equal(test_targets(&t, "/A", "r"), "/A/d/In");
    assert_codes("opinion-at-relocation-source");
    test_stage_close(&t);
}

static void conflicting_relocations_are_all_ignored(void **state)
{
    test_stage t;
    test_stage_open(&t, *state,
                    LAYERS("root", "(relocates = {</A/a>: </A/z>, </A/b>: </A/z>})\n"
                                   "def 'A' (references = </M>) {}\ndef 'M' { def 'a' {}\n def 'b' {} }"));
    assert_children("/A", "a b");
    assert_codes("bad-relocate bad-relocate");
    test_stage_close(&t);
}

static void times_pass_through_offsets_and_rates(void **state)
{
    test_stage t;
    test_stage_open(&t, *state,
                    LAYERS("root", "(subLayers = [@sub@ (offset = 10; scale = 2)])", "sub",
                           "(timeCodesPerSecond = 48)\n"
                           "def 'A' { timecode t = 48 }\ndef 'B' (references = @m@</M> (offset = 4)) {}",
                           "m",
                           "(framesPerSecond = 12)\ndef 'M' { double x.timeSamples = {0: 0, 12: 120} }"));
    assert_true(test_double(&t, "/A", "t", 0) == 58);
    assert_true(test_double(&t, "/B", "x", 14) == 0);
    assert_true(test_double(&t, "/B", "x", 38) == 60);
    test_stage_close(&t);
}

static void unusable_offsets_and_rates_are_reported_and_ignored(void **state)
{
    test_stage t;
    test_stage_open(&t, *state,
                    LAYERS("root", "def 'A' (references = @m@</M> (offset = 5; scale = 0)) {}", "m",
                           "(timeCodesPerSecond = 0)\ndef 'M' { timecode t = 3 }"));
    assert_true(test_double(&t, "/A", "t", 0) == 3);
    assert_codes("bad-offset bad-rate");
    test_stage_close(&t);
}

static void the_referring_layers_variables_win(void **state)
{
    test_stage t;
    test_stage_open(
        &t, *state,
        LAYERS("root", "(expressionVariables = {string PART = 'b'})\ndef 'A' (references = @m@</M>) {}", "m",
               "(expressionVariables = {string PART = 'a'; bool BIG = true})\n"
               "def 'M' (references = @`'${PART}'`@</P>; variantSets = 'v';\n"
               "         variants = {string v = \"`if(${BIG}, 'big', 'small')`\"}) {\n"
               "  variantSet 'v' = { 'big' {} }\n}",
               "a", "def 'P' {}", "b", "def 'P' {}"));
    assert_opinions("/A", "root/A m/M m/M{v=big} b/P");
    test_stage_close(&t);
}

static void faults_are_diagnostics_on_a_stage_that_opens(void **state)
{
    test_stage t;
    test_stage_open(
        &t, *state,
        LAYERS("root",
               "(subLayers = [@root@])\n"
               "def 'A' (references = [@absent@, @bad@, @m@, @m@</Nope>, </A/B>, @m@</M>]) { def 'B' {} }",
               "bad", "def 'X' {", "m", "def 'M' {}"));
    assert_opinions("/A", "root/A m/M");
    const char *codes[] = {"cycle", "missing-asset", "bad-layer", "no-default-prim", "missing-prim"};
    for (size_t i = 0; i < SC_COUNT(codes); i++)
        assert_contains(test_codes(&t), codes[i]);
    assert_string_equal(scrim_stage_missing_layer(t.stage, 0), "absent");
    assert_null(scrim_stage_missing_layer(t.stage, 1));
    test_stage_close(&t);
}

static void files_that_reference_each_other_end(void **state)
{
    test_stage t;
    test_stage_open(
        &t, *state,
        LAYERS("root", "def 'A' (references = @m@</M>) {}", "m", "def 'M' (references = @root@</A>) {}"));
    assert_opinions("/A", "root/A m/M root/A");
    assert_codes("cycle");
    test_stage_close(&t);
}

static void targets_outside_a_reference_are_dropped(void **state)
{
    test_stage t;
    test_stage_open(&t, *state,
                    LAYERS("root", "def 'A' (references = @m@</M>) { append rel r = </Mine> }", "m",
                           "def 'M' { rel r = [</M/In.x>, </Out>] }"));
    assert_string_equal(test_targets(&t, "/A", "r"), "/A/In.x /Mine");
    test_stage_close(&t);
}

static void targets_go_through_the_arcs_as_one_map(void **state)
{
    test_stage t;
    test_stage_open(&t, *state,
                    LAYERS("root",
                           "def 'B' (payload = </C>) { def 'C' { def 'B' (inherits = </D/A>) {} } }\n"
                           "def 'C' { over 'A' { rel r = </B.b> } }\ndef 'D' (references = </B>) {}"));
    assert_string_equal(test_targets(&t, "/D/C/B", "r"), "/D.b");
    test_stage_close(&t);
}

static const char instanced[] = "def 'A' (references = </R>; instanceable = true) { double x = 1\n"
                                "  over 'Part' { double x = 2 }\n def 'Extra' {}\n}\n"
                                "def 'B' (references = </R>; instanceable = true) {}\n"
                                "def 'Alone' (instanceable = true) { def 'Kept' {} }\n"
                                "class 'R' { def 'Part' { double x = 3\n rel r = </R/Inner/Leaf> }\n"
                                "  def 'Inner' (references = </S>; instanceable = true) {} }\n"
                                "class 'S' { def 'Leaf' { rel r = </S/Leaf.y> } }";

static void an_instance_keeps_its_properties_but_cannot_override_below(void **state)
{
    test_stage t;
    test_stage_open(&t, *state, LAYERS("root", instanced));
    assert_children("/A", "Part Inner");
    assert_children("/Alone", "Kept");
    assert_true(test_double(&t, "/A", "x", 0) == 1);
    assert_true(test_double(&t, "/A/Part", "x", 0) == 3);
    assert_opinions("/B/Inner/Leaf", "root/S/Leaf");
    assert_true(scrim_prim_flags(scrim_stage_prim(t.stage, "/B")) & SCRIM_PRIM_INSTANCE);
    assert_false(scrim_prim_flags(scrim_stage_prim(t.stage, "/Alone")) & SCRIM_PRIM_INSTANCE);
    assert_true(scrim_prim_flags(scrim_stage_prim(t.stage, "/B/Part")) & SCRIM_PRIM_IN_INSTANCE);
    assert_true(scrim_prim_flags(scrim_stage_prim(t.stage, "/R/Inner/Leaf")) & SCRIM_PRIM_ABSTRACT);
    assert_false(scrim_prim_flags(scrim_stage_prim(t.stage, "/B/Inner/Leaf")) & SCRIM_PRIM_ABSTRACT);
    test_stage_close(&t);
}

static void targets_stay_inside_the_instance_they_are_seen_through(void **state)
{
    test_stage t;
    test_stage_open(&t, *state, LAYERS("root", instanced));
    assert_string_equal(test_targets(&t, "/A/Part", "r"), "/A/Inner/Leaf");
    assert_string_equal(test_targets(&t, "/B/Part", "r"), "/B/Inner/Leaf");
    assert_string_equal(test_targets(&t, "/B/Inner/Leaf", "r"), "/B/Inner/Leaf.y");
    test_stage_close(&t);
}

static void an_instance_that_would_contain_itself_is_left_empty(void **state)
{
    test_stage t;
    test_stage_open(&t, *state,
                    LAYERS("root", "def 'D' (instanceable = true) { def 'A' (specializes = </C>) {} }\n"
                                   "def 'B' (specializes = </C/A/D>) {}\n"
                                   "def 'C' { def 'A' { def 'D' (specializes = </D>) {} } }"));
    assert_contains(test_codes(&t), "cycle");
    size_t count = 0;
    for (scrim_prim prim = scrim_stage_prim(t.stage, "/"); scrim_prim_exists(prim);
         prim = scrim_prim_next(prim))
        assert_true(++count < 100);
    test_stage_close(&t);
}

static void inheriting_a_class_does_not_make_a_prim_one(void **state)
{
    test_stage t;
    test_stage_open(&t, *state,
                    LAYERS("root",
                           "over 'A' (inherits = </C>; references = </R>) {}\nover 'B' (inherits = </C>) {}\n"
                           "class 'C' {}\ndef 'R' {}"));
    assert_int_equal(scrim_prim_flags(scrim_stage_prim(t.stage, "/A")),
                     SCRIM_PRIM_ACTIVE | SCRIM_PRIM_DEFINED);
    assert_true(scrim_prim_flags(scrim_stage_prim(t.stage, "/B")) & SCRIM_PRIM_ABSTRACT);
    test_stage_close(&t);
}

static void specializing_a_prim_that_exists_can_make_an_instance(void **state)
{
    test_stage t;
    test_stage_open(&t, *state,
                    LAYERS("root",
                           "def 'C' (references = </A/D>) {}\ndef 'E' (references = </B/D>) {}\ndef 'S' {}\n"
                           "def 'A' (specializes = </S>; instanceable = true) { def 'D' {} }\n"
                           "def 'B' (specializes = </Absent>; instanceable = true) { def 'D' {} }"));
    assert_opinions("/C", "root/C");
    assert_opinions("/E", "root/E root/B/D");
    test_stage_close(&t);
}

static scrim_status compose_everything(scrim_context *context, const void *input)
{
    scrim_variant_choice choice = {"/V", "v", "x"};
    test_stage t;
    scrim_status status = test_stage_try(
        &t, context,
        LAYERS(
            "root",
            "(subLayers = [@sub@, @absent@]; relocates = {</V/a>: </V/z>}; expressionVariables = {string M = "
            "'m'})\n"
            "def Xform 'V' (references = [@`${M}`@</M/In>, </V>]; payload = @m@; apiSchemas = "
            "['CollectionAPI:c']) {}",
            "sub", input, "m",
            "(defaultPrim = 'P')\n"
            "def 'M' (variantSets = 'w'; variants = {string w = 'y'}) { variantSet 'w' = { 'y' { def 'In' {} "
            "} } }\n"
            "def 'P' (inherits = </C>; specializes = </M/In>; variantSets = 'v') {\n"
            "  reorder nameChildren = ['b', 'a']\n def 'a' {}\n def 'b' {}\n variantSet 'v' = { 'x' {} }\n}"),
        &SCRIM_STAGE_OPTIONS(.variants = &choice, .variant_count = 1));
    if (status == SCRIM_OK)
        status = scrim_stage_set_loaded(t.stage, "/V", false, NULL);
    if (status == SCRIM_OK)
        status = scrim_stage_set_muted(t.stage, "sub", true, NULL);
    test_stage_close(&t);
    return status;
}

static void composing_fails_cleanly_at_every_allocation(void **state)
{
    (void)state;
    test_every_allocation(compose_everything, instanced);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(arcs_are_ordered_by_kind),
        CONTEXT_TEST(a_direct_arc_beats_an_ancestral_one_of_its_kind),
        CONTEXT_TEST(arc_lists_are_edited_by_file_not_by_spelling),
        CONTEXT_TEST(a_reference_below_the_root_brings_its_ancestors_arcs_and_variants),
        CONTEXT_TEST(a_class_inside_an_asset_can_be_overridden_where_it_is_used),
        CONTEXT_TEST(what_a_specialized_prim_specializes_stays_weaker),
        CONTEXT_TEST(a_selection_may_come_from_a_weaker_node_or_a_later_set),
        CONTEXT_TEST(an_empty_selection_masks_weaker_ones_but_takes_the_fallback),
        CONTEXT_TEST(only_the_layers_of_chosen_variants_are_read),
        CONTEXT_TEST(referenced_children_come_first_and_each_layer_may_reorder),
        CONTEXT_TEST(relocations_move_rename_and_delete),
        CONTEXT_TEST(conflicting_relocations_are_all_ignored),
        CONTEXT_TEST(times_pass_through_offsets_and_rates),
        CONTEXT_TEST(unusable_offsets_and_rates_are_reported_and_ignored),
        CONTEXT_TEST(the_referring_layers_variables_win),
        CONTEXT_TEST(faults_are_diagnostics_on_a_stage_that_opens),
        CONTEXT_TEST(files_that_reference_each_other_end),
        CONTEXT_TEST(targets_outside_a_reference_are_dropped),
        CONTEXT_TEST(targets_go_through_the_arcs_as_one_map),
        CONTEXT_TEST(an_instance_keeps_its_properties_but_cannot_override_below),
        CONTEXT_TEST(targets_stay_inside_the_instance_they_are_seen_through),
        CONTEXT_TEST(an_instance_that_would_contain_itself_is_left_empty),
        CONTEXT_TEST(inheriting_a_class_does_not_make_a_prim_one),
        CONTEXT_TEST(specializing_a_prim_that_exists_can_make_an_instance),
        cmocka_unit_test(composing_fails_cleanly_at_every_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

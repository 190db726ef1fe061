/* Values that several opinions make together: array edits, path expressions, dictionaries and list ops. */
#include "support/values.h"

static const scrim_file files[] = {
    USDA("root.usda",
         "(subLayers = [@in/base.usda@]\ncustomLayerData = {int a = 1})\n"
         "def \"P\" (\nreferences = @in/base.usda@</R> (offset = 10; scale = 2)\n"
         "  customData = {dictionary d = {int a = 2\nasset mine = @./t.png@}}\n"
         "  append inactiveIds = [3]\ndelete inactiveIds = [1]\nprepend apiSchemas = [\"B\"]\nappend tags = "
         "[\"y\"]\nprepend inherits = </Class>\n) {\n"
         "  int[] all = edit [write 7 to [0]; append [1]; prepend 0; insert 5 at [-1]; erase [2]; erase "
         "[99]]\n"
         "  int[] sized = edit [maxsize 1; minsize 2 fill 4; resize 3]\n"
         "  string[] alone = edit [resize 1; append \"b\"]\n"
         "  int[] blocked = edit [append 1]\n"
         "  float[] over = edit [append 9]\n"
         "  float[] moving.timeSamples = {0: edit [write 0 to [0]], 2: edit [write 4 to [0]], 4: [8]}\n"
         "  asset[] files = edit [append @./t.png@]\n"
         "  timecode[] codes = edit [append 1]\n"
         "  pathExpression both = \"/X & %_\"\n"
         "  pathExpression lone = \"/X %_\"\n"
         "  int noted (customData = {int strong = 1})\n"
         "}\n"
         "def \"I\" (instanceable = true\nreferences = @in/base.usda@</R>) {\n}\n"
         "def \"J\" (instanceable = true\nreferences = @in/base.usda@</R>) {\n}\n"),
    USDA("in/base.usda", "(customLayerData = {int b = 1})\n"
                         "def \"R\" (\ncustomData = {timecode t = 1\ndictionary d = {int a = 1\nint b = "
                         "1\nasset theirs = @./t.png@}}\n"
                         "  inactiveIds = [1, 2]\nprepend apiSchemas = [\"A\"]\nappend tags = [\"x\"]\n) {\n"
                         "  int[] all = [1, 2, 3]\nint[] sized = [1, 2, 3]\nint[] blocked = None\n"
                         "  float[] over.timeSamples = {0: [0], 1: [2]}\nfloat[] moving = [1, 1]\n"
                         "  asset[] files = [@./t.png@]\ntimecode[] codes = [1]\n"
                         "  pathExpression both = \"/R/A - /R/B\"\n"
                         "  pathExpression mapped = \"/R/A /Other//x C.p /R//*{f} - //y %/R/K:n\"\n"
                         "  pathExpression folded = \"(~/Other & /R/A) + (/Other & /R/B)\"\n"
                         "  pathExpression broken = \"(/R/A\"\n"
                         "  int noted (customData = {int weak = 2})\n"
                         "  def \"K\" {\npathExpression inside = \"/R/K//\"\n}\n"
                         "}\n"),
    USDA("t.png", ""),
    USDA("in/t.png", ""),
    {0}};

static void edits_apply_over_the_weaker_array(void **state)
{
    scrim_stage *stage = test_values_stage(*state, files);
    assert_value(stage, "/P.all", SCRIM_TIME_DEFAULT, "0 7 3 5 2");
    assert_value(stage, "/P.sized", 0, "1 4 0");
    assert_value(stage, "/P.alone", 0, " b");
    assert_value(stage, "/P.blocked", 0, "1");
    scrim_stage_release(stage);
}

static void edits_mix_with_time_samples(void **state)
{
    scrim_stage *stage = test_values_stage(*state, files);
    assert_times(stage, "/P.over", "10 12");
    assert_value(stage, "/P.over", 11, "1 9");
    assert_value(stage, "/P.over", SCRIM_TIME_DEFAULT, "9");
    assert_value(stage, "/P.moving", 1, "2 1");
    assert_value(stage, "/P.moving", 4, "8");
    scrim_stage_release(stage);
}

static void each_element_keeps_the_place_and_time_of_its_layer(void **state)
{
    scrim_stage *stage = test_values_stage(*state, files);
    assert_value(stage, "/P.files", 0, "./t.png>in/t.png ./t.png>t.png");
    assert_value(stage, "/P.codes", 0, "12 1");
    scrim_stage_release(stage);
}

static void an_edit_that_makes_too_much_is_refused(void **state)
{
    scrim_stage *stage =
        VALUES_STAGE(*state, USDA("root.usda", "def \"P\" {\nint[] x = edit [resize 9000000000000]\n}"));
    test_answer answer = test_value_at(stage, "/P.x", 0);
    assert_contains(answer.text, "root.usda: /P.x: an array edit");
    assert_contains(answer.text, "expanded-bytes");
    scrim_layer *layer;
    assert_int_not_equal(scrim_stage_flatten(stage, NULL, &layer, NULL), SCRIM_OK);
    scrim_stage_release(stage);
}

static void path_expressions_are_mapped_and_composed(void **state)
{
    scrim_stage *stage = test_values_stage(*state, files);
    assert_value(stage, "/P.mapped", 0, "/P/A /P/C.p /P//*{f} - //y %/P/K:n");
    assert_value(stage, "/P.both", 0, "/X & (/P/A - /P/B)");
    assert_value(stage, "/P.lone", 0, "/X %_");
    assert_value(stage, "/P.folded", 0, "(/P/A)");
    assert_value(stage, "/P.broken", 0, "(/R/A");
    assert_value(stage, "/I/K.inside", 0, "/I/K//");
    assert_value(stage, "/J/K.inside", 0, "/J/K//");
    scrim_stage_release(stage);
}

static void dictionaries_merge_at_every_depth(void **state)
{
    scrim_stage *stage = test_values_stage(*state, files);
    assert_metadata(stage, "/P", "customData:d:a", "2");
    assert_metadata(stage, "/P", "customData:d:b", "1");
    assert_metadata(stage, "/P", "customData:t", "12");
    assert_metadata(stage, "/P", "customData:d:mine", "./t.png>t.png");
    assert_metadata(stage, "/P", "customData:d:theirs", "./t.png>in/t.png");
    assert_metadata(stage, "/P", "customData:d:a:deeper", "none");
    assert_metadata(stage, "/P.noted", "customData:strong", "1");
    assert_metadata(stage, "/P.noted", "customData:weak", "2");
    assert_metadata(stage, "/P.unheardOf", "customData", "none");
    scrim_stage_release(stage);
}

static void stage_metadata_ignores_sublayers(void **state)
{
    scrim_stage *stage = test_values_stage(*state, files);
    assert_metadata(stage, "/", "customLayerData:a", "1");
    assert_metadata(stage, "/", "customLayerData:b", "none");
    scrim_stage_release(stage);
}

static void list_ops_of_every_kind_compose(void **state)
{
    scrim_stage *stage = test_values_stage(*state, files);
    assert_metadata(stage, "/P", "inactiveIds", "2 3");
    assert_metadata(stage, "/P", "apiSchemas", "B A");
    assert_metadata(stage, "/P", "tags", "\"x\" \"y\"");
    assert_metadata(stage, "/P", "inheritPaths", "/Class");
    scrim_stage_release(stage);
}

static void a_listed_time_finds_its_own_sample(void **state)
{
    scrim_stage *stage =
        VALUES_STAGE(*state, USDA("root.usda", "(subLayers = [@weak.usda@ (offset = 0.7; scale = 0.1)])"),
                     USDA("weak.usda", "def \"P\" {\nint x.timeSamples = {0: 0, 1: 1, 2: 2, 3: 3}\n}"));
    for (int i = 0; i < 4; i++)
        assert_value(stage, "/P.x", i * 0.1 + 0.7, ((char[]){(char)('0' + i), 0}));
    scrim_stage_release(stage);
}

static void a_negative_rate_reverses_sublayers(void **state)
{
    scrim_stage *stage =
        VALUES_STAGE(*state, USDA("root.usda", "(subLayers = [@weak.usda@]\ntimeCodesPerSecond = -24)"),
                     USDA("weak.usda", "def \"P\" {\ndouble x.timeSamples = {0: 0, 4: 8}\n}"));
    assert_times(stage, "/P.x", "-4 0");
    assert_value(stage, "/P.x", -1, "2");
    scrim_stage_release(stage);
}

static void targets_go_through_all_arcs_as_one_map(void **state)
{
    scrim_stage *stage = VALUES_STAGE(
        *state, USDA("root.usda", "def \"A\" {\nrel r = </D>\n}\ndef \"D\" (references = </A>) {\n}\n"
                                  "def \"C\" (inherits = </D>) {\n}\n"));
    scrim_value *targets;
    assert_int_equal(scrim_prim_targets(scrim_stage_prim(stage, "/C"), "r", &targets, NULL), SCRIM_OK);
    assert_int_equal(targets->count, 1);
    assert_string_equal(*(const char *const *)targets->data, "/D");
    scrim_value_release(targets);
    scrim_stage_release(stage);
}

static void composing_values_fails_cleanly_at_every_allocation(void **state)
{
    (void)state;
    test_every_allocation(test_read_everything, files);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(edits_apply_over_the_weaker_array),
        CONTEXT_TEST(edits_mix_with_time_samples),
        CONTEXT_TEST(each_element_keeps_the_place_and_time_of_its_layer),
        CONTEXT_TEST(an_edit_that_makes_too_much_is_refused),
        CONTEXT_TEST(path_expressions_are_mapped_and_composed),
        CONTEXT_TEST(dictionaries_merge_at_every_depth),
        CONTEXT_TEST(stage_metadata_ignores_sublayers),
        CONTEXT_TEST(list_ops_of_every_kind_compose),
        CONTEXT_TEST(a_listed_time_finds_its_own_sample),
        CONTEXT_TEST(a_negative_rate_reverses_sublayers),
        CONTEXT_TEST(targets_go_through_all_arcs_as_one_map),
        cmocka_unit_test(composing_values_fails_cleanly_at_every_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

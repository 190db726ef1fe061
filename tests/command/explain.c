/* scrim explain, for prims and for properties. */
#include "shell.h"

static void save_shot(void)
{
    test_save("ball.usda", "#usda 1.0\n"
                           "def \"Toy\" (variantSets = \"size\"; variants = {string size = \"big\"}) {\n"
                           "  variantSet \"size\" = { \"big\" {\n"
                           "    def Sphere \"Ball\" {\n"
                           "      double radius.timeSamples = {0: 1, 10: 3}\n"
                           "      rel friends = </Toy>\n"
                           "      int[] many = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]\n"
                           "      token visibility = \"invisible\"\n"
                           "    }\n"
                           "  } }\n"
                           "}\n");
    test_save("shot.usda", "#usda 1.0\n"
                           "def \"A\" (references = @./ball.usda@</Toy> (offset = 100; scale = 2)) {\n"
                           "  over \"Ball\" {\n"
                           "    double radius (doc = \"no value\")\n"
                           "    prepend rel friends = </A/Ball>\n"
                           "    token visibility = None\n"
                           "    double bounce.spline = {0: 0; post linear, 10: 5}\n"
                           "  }\n"
                           "}\n");
}

static void a_prim_has_the_documented_json(void **state)
{
    save_shot();
    json_t *got = test_json(RUN("explain", "shot.usda", "/A/Ball", "--json"));
    json_t *wanted =
        json_loads("{\"path\": \"/A/Ball\", \"opinions\": [{\"layer\": \"shot.usda\", \"path\": \"/A/Ball\"},"
                   "{\"layer\": \"ball.usda\", \"path\": \"/Toy{size=big}Ball\"}]}",
                   0, NULL);
    assert_true(json_equal(got, wanted));
    json_decref(got);
    json_decref(wanted);
    assert_prints(RUN("explain", "shot.usda"), 0, "  2. ball.usda:4 </Toy{size=big}Ball>\n");
}

static void the_winner_comes_with_its_arcs_and_value(void **state)
{
    save_shot();
    assert_string_equal(RUN("explain", "shot.usda", "/A/Ball.radius", "--time", "110")->out,
                        "/A/Ball.radius  double\n"
                        "  1. shot.usda:4 </A/Ball.radius>\n"
                        "       no value\n"
                        "  2. ball.usda:5 </Toy{size=big}Ball.radius>  [wins]\n"
                        "       through reference @ball.usda@</Toy> of an ancestor (offset 100, scale 2)\n"
                        "       through variant </Toy{size=big}> of an ancestor\n"
                        "       its times reach the stage with offset 100, scale 2\n"
                        "       2 time samples from 0 to 10\n"
                        "value at time 110: 2\n"
                        "why: opinion 2 wins: it is the strongest with a value, and its time samples beat "
                        "any default of its own\n");
}

static void assert_source(const char *file, const char *property, const char *source, const char *value)
{
    json_t *json = test_json(RUN("explain", file, property, "--json", "--time", "4"));
    assert_string_equal(test_member(json, "source"), source);
    assert_string_equal(test_member(json, "value"), value);
    json_decref(json);
}

static void each_kind_of_source_is_named(void **state)
{
    save_shot();
    assert_source("shot.usda", "/A/Ball.radius", "timeSamples", "1");
    assert_source("shot.usda", "/A/Ball.many", "default", "[1, 2, 3, 4, 5, 6, 7, 8, ... 3 more]");
    assert_source("shot.usda", "/A/Ball.visibility", "block", "\"inherited\"");
    assert_source("shot.usda", "/A/Ball.purpose", "fallback", "\"default\"");
    assert_source("shot.usda", "/A/Ball.bounce", "spline", "2");
    assert_prints(RUN("explain", "shot.usda", "/A/Ball.proxyPrim"), 0, "targets: none");
}

static void clips_name_their_prim_and_file(void **state)
{
    test_save("clip.usda", "#usda 1.0\ndef \"C\" { double x.timeSamples = {0: 0, 8: 16} }\n");
    test_save(
        "a.usda",
        "#usda 1.0\ndef \"A\" (clips = { dictionary default = {\n"
        "  asset[] assetPaths = [@./clip.usda@]\n string primPath = \"/C\"\n double2[] active = [(0, 0)]\n"
        "} }) { double x }\n");
    assert_source("a.usda", "/A.x", "clips", "8");
    assert_prints(RUN("explain", "a.usda", "/A.x"), 0,
                  "clips: a.usda:2 </A>  [wins]\n       now from clip.usda\n");
}

static void json_gives_each_opinion_its_line_and_arcs(void **state)
{
    save_shot();
    json_t *json = test_json(RUN("explain", "shot.usda", "/A/Ball.radius", "--json"));
    int line, first_wins, second_wins;
    const char *kind, *layer, *target;
    double offset;
    assert_int_equal(json_unpack(json, "{s:[{s:b},{s:i,s:b,s:[{s:s,s:s,s:s,s:F}]}]}", "opinions", "wins",
                                 &first_wins, "line", &line, "wins", &second_wins, "arcs", "arc", &kind,
                                 "layer", &layer, "path", &target, "offset", &offset),
                     0);
    assert_true(!first_wins && second_wins && line == 5 && offset == 100);
    assert_string_equal(kind, "reference");
    assert_string_equal(layer, "ball.usda");
    assert_string_equal(target, "/Toy");
    json_decref(json);
}

static void a_relationship_shows_its_edits_and_composed_targets(void **state)
{
    save_shot();
    const test_result *result = RUN("explain", "shot.usda", "/A/Ball.friends");
    assert_prints(result, 0, "prepend targets [</A/Ball>]\n");
    assert_contains(result->out, "       targets [</Toy>]\ntargets:\n  /A/Ball\n  /A\n");
}

static void what_is_not_there_exits_with_1(void **state)
{
    save_shot();
    assert_complains(RUN("explain", "shot.usda", "/A/Ball.size"), 1, "/A/Ball has no property named size");
    assert_complains(RUN("explain", "shot.usda", "/B.size"), 1, "has no prim at /B");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(a_prim_has_the_documented_json),
        FOLDER_TEST(the_winner_comes_with_its_arcs_and_value),
        FOLDER_TEST(each_kind_of_source_is_named),
        FOLDER_TEST(clips_name_their_prim_and_file),
        FOLDER_TEST(json_gives_each_opinion_its_line_and_arcs),
        FOLDER_TEST(a_relationship_shows_its_edits_and_composed_targets),
        FOLDER_TEST(what_is_not_there_exits_with_1),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

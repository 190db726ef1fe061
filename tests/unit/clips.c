/* Value clips. */
#include "api/prim.h"
#include "base/parallel.h"
#include "support/values.h"

#define SET(name, keys) "dictionary " name " = {\nstring primPath = \"/C\"\n" keys "\n}\n"
#define CLIPS(keys) "clips = {\n" SET("default", keys) "}\n"
#define ONLY(file) "asset[] assetPaths = [@" file "@]\ndouble2[] active = [(0, 0)]\n"
#define BOTH "asset[] assetPaths = [@a.usda@, @b.usda@]\ndouble2[] active = [(0, 0), (10, 1)]\n"
#define TEMPLATE(pattern, start, end, stride)                                        \
    "string templateAssetPath = \"" pattern "\"\ndouble templateStartTime = " #start \
    "\ndouble templateEndTime = " #end "\ndouble templateStride = " #stride "\n"
#define PRIM(name, metadata, body) "def \"" name "\" (\n" metadata "\n) {\n" body "\n}\n"
#define ROOT(keys) USDA("root.usda", PRIM("P", CLIPS(keys), "double x"))
#define CLIP(file, samples) USDA(file, PRIM("C", "", "double x.timeSamples = {" samples "}"))
#define A CLIP("a.usda", "0: 0, 4: 40")
#define B CLIP("b.usda", "10: 100, 20: 200")

static void values_interpolate_from_one_clip_to_the_next(void **state)
{
    scrim_stage *stage = VALUES_STAGE(*state, ROOT(BOTH), A, B);
    assert_times(stage, "/P.x", "0 4 10 20");
    assert_value(stage, "/P.x", SCRIM_TIME_EARLIEST, "0");
    assert_value(stage, "/P.x", 1, "10");
    assert_value(stage, "/P.x", 7, "70");
    assert_value(stage, "/P.x", 99, "200");
    assert_value(stage, "/P.x", SCRIM_TIME_DEFAULT, "none");
    scrim_stage_release(stage);
}

static void times_can_loop_reverse_and_hold(void **state)
{
    scrim_stage *stage = VALUES_STAGE(
        *state, ROOT(ONLY("a.usda") "double2[] times = [(0, 0), (8, 4), (8, 2), (10, 0), (12, 0)]"), A);
    assert_times(stage, "/P.x", "0 8 8 10 12");
    assert_value(stage, "/P.x", 6, "30");
    assert_value(stage, "/P.x", 8, "20");
    assert_value(stage, "/P.x", 9, "10");
    assert_value(stage, "/P.x", 50, "0");
    scrim_stage_release(stage);
}

static void clips_are_just_weaker_than_the_layer_that_names_them(void **state)
{
    scrim_stage *stage = VALUES_STAGE(
        *state,
        USDA("root.usda", "(subLayers = [@weak.usda@])\n" PRIM("Own", CLIPS(ONLY("a.usda")), "double x = 1")
                              PRIM("Over", CLIPS(ONLY("a.usda")), "")),
        USDA("weak.usda", PRIM("Over", "", "double x = 2")), A);
    assert_value(stage, "/Own.x", 4, "1");
    assert_value(stage, "/Over.x", 4, "40");
    assert_value(stage, "/Over.x", SCRIM_TIME_DEFAULT, "2");
    scrim_stage_release(stage);
}

static void sets_go_by_name_unless_clip_sets_orders_them(void **state)
{
#define TWO "clips = {\n" SET("z", ONLY("b.usda")) SET("a", ONLY("a.usda")) "}\n"
    scrim_stage *stage =
        VALUES_STAGE(*state,
                     USDA("root.usda", PRIM("Named", TWO, "double x")
                                           PRIM("Ordered", TWO "prepend clipSets = [\"z\"]", "double x")
                                               PRIM("Neither", TWO "clipSets = []", "double x")),
                     A, B);
    assert_value(stage, "/Named.x", 20, "40");
    assert_value(stage, "/Ordered.x", 20, "200");
    assert_value(stage, "/Neither.x", 20, "none");
    scrim_stage_release(stage);
}

static void each_key_takes_the_offset_of_its_own_layer(void **state)
{
    scrim_stage *stage = VALUES_STAGE(
        *state,
        USDA("root.usda",
             PRIM("Moved", "references = @model.usda@</M> (offset = 100; scale = 2)", "") PRIM(
                 "Retimed",
                 "references = @model.usda@</M> (offset = 100)\n" CLIPS("double2[] times = [(0, 0), (1, 4)]"),
                 "")),
        USDA("model.usda", PRIM("M", CLIPS(ONLY("a.usda") "double2[] times = [(0, 0), (4, 4)]"), "double x")),
        A);
    assert_times(stage, "/Moved.x", "100 108");
    assert_value(stage, "/Moved.x", 102, "10");
    assert_value(stage, "/Retimed.x", 0.5, "20");
    scrim_stage_release(stage);
}

#define GAP                                                                                              \
    "asset[] assetPaths = [@a.usda@, @empty.usda@, @b.usda@]\ndouble2[] active = [(0, 0), (6, 1), (10, " \
    "2)]\n"
#define MANIFEST(name) "asset manifestAssetPath = @" name ".usda@\n"

static const scrim_file gaps[] = {
    USDA("root.usda",
         "(subLayers = [@weak.usda@])\n" PRIM("Gap", CLIPS(GAP), "")
             PRIM("Filled", CLIPS(GAP MANIFEST("filler")), "double x")
                 PRIM("Bridged", CLIPS(GAP "bool interpolateMissingClipValues = 1"), "double x")
                     PRIM("Marked", CLIPS(BOTH MANIFEST("marks") "bool interpolateMissingClipValues = 1"),
                          "double x") PRIM("Uniform", CLIPS(GAP MANIFEST("uniform")), "double x")
                         PRIM("Frames", CLIPS(TEMPLATE("f.#.usda", 1, 2, 1)), "double x")),
    USDA("weak.usda", PRIM("Gap", "", "double x = 5")),
    USDA("filler.usda", PRIM("C", "", "double x = -1")),
    USDA("uniform.usda", PRIM("C", "", "uniform double x")),
    CLIP("marks.usda", "10: None"),
    USDA("empty.usda", ""),
    CLIP("f.1.usda", "1: 1"),
    A,
    B,
    {0}};

static void a_gap_gives_nothing_the_manifests_default_or_a_bridge(void **state)
{
    scrim_stage *stage = test_values_stage(*state, gaps);
    assert_value(stage, "/Gap.x", 5, "40");
    assert_value(stage, "/Gap.x", 7, "none");
    assert_value(stage, "/Filled.x", 6, "-1");
    assert_times(stage, "/Bridged.x", "0 4 10 20");
    assert_value(stage, "/Bridged.x", 7, "70");
    assert_times(stage, "/Marked.x", "0 4");
    assert_value(stage, "/Uniform.x", 4, "none");
    scrim_stage_release(stage);
}

static void clips_reach_descendants_that_only_other_arcs_define(void **state)
{
    scrim_stage *stage = VALUES_STAGE(
        *state,
        USDA("root.usda", PRIM("P", "references = @model.usda@</M>",
                               PRIM("K", "", PRIM("L", "inherits = </Class>", "double x")))),
        USDA("model.usda", PRIM("M", CLIPS(ONLY("deep.usda")), "")),
        USDA("deep.usda",
             PRIM("C", "",
                  PRIM("K", "",
                       PRIM("L", "", "double x.timeSamples = {0: 7}\ndouble y.timeSamples = {0: 8}")))));
    assert_value(stage, "/P/K/L.x", 0, "7");
    assert_value(stage, "/P/K/L.y", 0, "none");
    scrim_stage_release(stage);
}

static void instances_show_the_clips_inside_their_prototype(void **state)
{
    scrim_stage *stage = VALUES_STAGE(
        *state,
        USDA("root.usda", PRIM("I", "instanceable = true\nreferences = @model.usda@</M>", "") PRIM(
                              "J", "instanceable = true\nreferences = @model.usda@</M> (offset = 10)", "")),
        USDA("model.usda",
             PRIM("M", CLIPS(ONLY("b.usda")),
                  "double x\n" PRIM("K", CLIPS(ONLY("a.usda") "double2[] times = [(0, 0), (4, 4)]"),
                                    "double x"))),
        A, B);
    assert_value(stage, "/I.x", 11, "110");
    assert_value(stage, "/I/K.x", 11, "40");
    assert_value(stage, "/J/K.x", 11, "10");
    scrim_stage_release(stage);
}

static void prims_under_different_clips_are_not_alike(void **state)
{
    scrim_stage *stage =
        VALUES_STAGE(*state,
                     USDA("root.usda", PRIM("Shape", "", PRIM("K", "", "double x"))
                                           PRIM("Animated", "references = </Shape>\n" CLIPS(ONLY("a.usda")),
                                                "") PRIM("Still", "references = </Shape>", "")
                                               PRIM("One", "references = </Animated>", "")
                                                   PRIM("Two", "references = </Animated>", "")),
                     A);
    const sc_prim *still = sc_prim_of(scrim_stage_prim(stage, "/Still/K")).prim;
    const sc_prim *one = sc_prim_of(scrim_stage_prim(stage, "/One/K")).prim;
    assert_true(sc_prims_alike(one, sc_prim_of(scrim_stage_prim(stage, "/Two/K")).prim));
    assert_false(sc_prims_alike(one, still));
    scrim_stage_release(stage);
}

static void templates_name_the_frames_that_exist(void **state)
{
    scrim_stage *stage = VALUES_STAGE(
        *state,
        USDA("root.usda",
             PRIM("Whole", CLIPS(TEMPLATE("./s/f.###.usda", -1, 3, 1)), "double x")
                 PRIM("Tenths", CLIPS(TEMPLATE("./s/f.#.##.usda", 0, 0.3, 0.1)), "double x") PRIM(
                     "Early", CLIPS(TEMPLATE("./s/f.###.usda", 1, 3, 2) "double templateActiveOffset = -0.5"),
                     "double x")),
        CLIP("s/f.-01.usda", "0: -10"), CLIP("s/f.001.usda", "0: 10"), CLIP("elsewhere/f.002.usda", "0: 99"),
        CLIP("s/f.003.usda", "3: 30"), CLIP("s/f.0.10.usda", "0: 1"), CLIP("s/f.0.30.usda", "0: 3"));
    assert_times(stage, "/Whole.x", "-1 0 1 3");
    assert_value(stage, "/Whole.x", 2, "20");
    assert_times(stage, "/Tenths.x", "0.1 0.3");
    assert_times(stage, "/Early.x", "0.5 1 2.5 3 3.5");
    assert_value(stage, "/Early.x", 2.5, "30");
    assert_null(scrim_stage_diagnostic(stage, 0));
    scrim_stage_release(stage);
}

static void assets_and_time_codes_belong_to_their_clip(void **state)
{
    scrim_stage *stage = VALUES_STAGE(
        *state,
        USDA("root.usda",
             PRIM("P", CLIPS(ONLY("in/c.usda") "double2[] times = [(100, 0)]"), "asset file\ntimecode when")),
        USDA("in/c.usda",
             PRIM("C", "", "asset file.timeSamples = {0: @./t.png@}\ntimecode when.timeSamples = {0: 5}")),
        USDA("t.png", ""), USDA("in/t.png", ""));
    assert_value(stage, "/P.file", 100, "./t.png>in/t.png");
    assert_value(stage, "/P.when", 100, "105");
    scrim_stage_release(stage);
}

static void a_missing_clip_is_a_warning_and_a_gap(void **state)
{
    scrim_stage *stage = VALUES_STAGE(*state, ROOT(BOTH), A);
    assert_string_equal(scrim_stage_diagnostic(stage, 0)->message, "the clip @b.usda@ was not found");
    assert_string_equal(scrim_stage_missing_layer(stage, 0), "b.usda");
    assert_value(stage, "/P.x", 2, "20");
    assert_value(stage, "/P.x", 10, "none");
    scrim_stage_release(stage);
}

static void faulty_sets_are_ignored_and_explained(void **state)
{
    static const struct {
        scrim_file root;
        const char *why;
    } cases[] = {
        {ROOT("asset[] assetPaths = [@a.usda@]\ndouble2[] active = [(0, 1)]"),
         "a clip that `assetPaths` lacks"},
        {ROOT("asset[] assetPaths = [@a.usda@]\ndouble2[] active = [(0, 0), (0, 0)]"), "active at one time"},
        {ROOT("asset[] assetPaths = [@a.usda@]\ndouble2[] active = [(nan, 0)]"), "not finite"},
        {ROOT("asset[] assetPaths = [@a.usda@]"), "needs `double2[] active`"},
        {ROOT(ONLY("a.usda") "double2[] times = [(1, 0), (1, 1), (1, 2)]"), "more than two entries"},
        {ROOT(TEMPLATE("f.#.usda", 0, 1, 0)), "above zero"},
        {ROOT(TEMPLATE("f.#.usda", 1, 0, 1)), "no earlier"},
        {ROOT(TEMPLATE("f.#.usda", 1e300, 1e300, 1)), "too large"},
        {ROOT(TEMPLATE("f.#.x.#.usda", 0, 1, 1)), "must be like"},
    };
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        scrim_stage *stage = VALUES_STAGE(*state, cases[i].root, A);
        assert_string_equal(scrim_stage_diagnostic(stage, 0)->code, "bad-clips");
        assert_contains(scrim_stage_diagnostic(stage, 0)->message, cases[i].why);
        assert_value(stage, "/P.x", 0, "none");
        scrim_stage_release(stage);
    }
}

static void endless_templates_are_refused(void **state)
{
    static const scrim_file roots[] = {ROOT(TEMPLATE("f.#.usda", 0, 1e12, 1)),
                                       ROOT(TEMPLATE("f.#.#.usda", 0, 1, 1e-300)),
                                       ROOT(TEMPLATE("f.#.usda", -inf, inf, 1))};
    for (size_t i = 0; i < SC_COUNT(roots); i++) {
        scrim_stage *stage;
        scrim_error error;
        assert_int_equal(test_try_stage(*state, (const scrim_file[]){roots[i], {0}}, &stage, &error),
                         SCRIM_ERROR_LIMIT);
        assert_contains(error.message, "clip-frames");
    }
}

static size_t files_read(const scrim_stage *stage)
{
    size_t count = 0;
    for (size_t i = 0; i < stage->clip_files.all.count; i++)
        count += atomic_load(&stage->clip_files.all.data[i]->read);
    return count;
}

static void only_the_clips_that_are_asked_for_are_read(void **state)
{
    scrim_stage *stage = VALUES_STAGE(*state, ROOT(BOTH MANIFEST("m")), CLIP("m.usda", ""), A, B);
    assert_int_equal(files_read(stage), 0);
    assert_value(stage, "/P.x", 15, "150");
    assert_int_equal(files_read(stage), 2);
    scrim_stage_release(stage);
}

typedef struct race {
    const scrim_stage *stage;
    test_answer answers[64];
} race;

static void read_one(void *data, size_t index)
{
    race *r = data;
    r->answers[index] = test_value_at(r->stage, index % 2 ? "/Bridged.x" : "/Filled.x", 15);
}

static void many_threads_can_be_the_first_to_read(void **state)
{
    for (int round = 0; round < 20; round++) {
        scrim_stage *stage = test_values_stage(*state, gaps);
        race r = {.stage = stage};
        sc_parallel_for(*state, SC_COUNT(r.answers), read_one, &r);
        for (size_t i = 0; i < SC_COUNT(r.answers); i++)
            assert_string_equal(r.answers[i].text, "150");
        scrim_stage_release(stage);
    }
}

static void clips_fail_cleanly_at_every_allocation(void **state)
{
    (void)state;
    test_every_allocation(test_read_everything, gaps);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(values_interpolate_from_one_clip_to_the_next),
        CONTEXT_TEST(times_can_loop_reverse_and_hold),
        CONTEXT_TEST(clips_are_just_weaker_than_the_layer_that_names_them),
        CONTEXT_TEST(sets_go_by_name_unless_clip_sets_orders_them),
        CONTEXT_TEST(each_key_takes_the_offset_of_its_own_layer),
        CONTEXT_TEST(a_gap_gives_nothing_the_manifests_default_or_a_bridge),
        CONTEXT_TEST(clips_reach_descendants_that_only_other_arcs_define),
        CONTEXT_TEST(instances_show_the_clips_inside_their_prototype),
        CONTEXT_TEST(prims_under_different_clips_are_not_alike),
        CONTEXT_TEST(templates_name_the_frames_that_exist),
        CONTEXT_TEST(assets_and_time_codes_belong_to_their_clip),
        CONTEXT_TEST(a_missing_clip_is_a_warning_and_a_gap),
        CONTEXT_TEST(faulty_sets_are_ignored_and_explained),
        CONTEXT_TEST(endless_templates_are_refused),
        CONTEXT_TEST(only_the_clips_that_are_asked_for_are_read),
        CONTEXT_TEST(many_threads_can_be_the_first_to_read),
        cmocka_unit_test(clips_fail_cleanly_at_every_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Splines. */
#include "support/values.h"

#define SPLINE(body) USDA("root.usda", "def \"P\" {\ndouble x.spline = {" body "}\n}")

typedef struct curve_case {
    scrim_file file;
    struct {
        double time;
        const char *value;
    } points[5];
} curve_case;

static void check(scrim_context *context, const curve_case *cases, size_t count)
{
    for (const curve_case *c = cases; c < cases + count; c++) {
        scrim_stage *stage = VALUES_STAGE(context, c->file);
        for (size_t i = 0; i < SC_COUNT(c->points) && c->points[i].value; i++)
            assert_value(stage, "/P.x", c->points[i].time, c->points[i].value);
        scrim_stage_release(stage);
    }
}

static void segments_hold_run_straight_curve_or_block(void **state)
{
    static const curve_case cases[] = {
        {SPLINE("0: 1; post held, 2: 3; post linear, 4: 5 & 9; post none, 6: 0"),
         {{1, "1"}, {3, "4"}, {4, "none"}, {6, "0"}, {SCRIM_TIME_DEFAULT, "none"}}},
        {SPLINE("0: 0; post curve (1, 2), 4: 8; pre (1, 0)"), {{2, "4.75"}}},
        {SPLINE("hermite, 0: 0; post curve (4), 4: 8; pre (0)"), {{2, "6"}, {1, "3.5"}}},
        {SPLINE("0: 0; post curve (0.25, 1), 1: 1; pre (2.8, -1)"), {{0.3, "1.38713"}}},
        {SPLINE("0: 0; post curve (1, 7, autoEase), 10: 5; pre (1, 3, autoEase)"), {{2, "0.52"}}},
        {SPLINE("0: 0; post linear, 3: 3; post curve (0, 0, autoEase), 6: 9; pre (1, 0)"), {{4.5, "6.5625"}}},
        {SPLINE(""), {{0, "none"}}},
    };
    check(*state, cases, SC_COUNT(cases));
}

#define RAMP "0: 0; post linear, 2: 4"

static void ends_extrapolate(void **state)
{
    static const curve_case cases[] = {
        {SPLINE(RAMP), {{-1, "0"}, {3, "4"}}},
        {SPLINE("pre: none, post: linear, " RAMP), {{-1, "none"}, {3, "6"}, {SCRIM_TIME_EARLIEST, "0"}}},
        {SPLINE("pre: sloped(3), post: loop repeat, " RAMP), {{-1, "-3"}, {5, "10"}}},
        {SPLINE("pre: loop reset, post: loop reset, " RAMP), {{-0.5, "3"}, {2, "0"}, {4.5, "1"}}},
        {SPLINE("pre: loop oscillate, post: loop oscillate, " RAMP), {{-0.5, "1"}, {2.5, "3"}, {4.5, "1"}}},
    };
    check(*state, cases, SC_COUNT(cases));
}

static void inner_loops_echo_their_knots_and_hide_others(void **state)
{
    static const curve_case cases[] = {
        {SPLINE("loop: (0, 2, 1, 1, 10), 0: 0; post linear, 1: 2; post linear, 3: 99, 6: 0"),
         {{-2, "-10"}, {1.5, "6"}, {3, "12"}, {5, "10"}}},
        {SPLINE("loop: (0, 1, 2147483647, 2147483647, 1), 0: 0; post linear"),
         {{-2e9, "-2e+09"}, {12.5, "12.5"}}},
        {SPLINE("loop: (1, 2, 1, 1, 10), " RAMP), {{1, "2"}}},
    };
    check(*state, cases, SC_COUNT(cases));
}

static void splines_rank_between_samples_and_defaults_and_are_retimed(void **state)
{
    scrim_stage *stage =
        VALUES_STAGE(*state, USDA("root.usda", "(subLayers = [@weak.usda@ (offset = 10; scale = 2)])"),
                     USDA("weak.usda", "def \"P\" {\nhalf x = 7\nhalf x.spline = {" RAMP
                                       "}\ntimecode t.spline = {" RAMP "}\n"
                                       "double s.spline = {" RAMP "}\ndouble s.timeSamples = {0: -1}\n}"));
    assert_value(stage, "/P.x", 12, "2");
    assert_value(stage, "/P.x", SCRIM_TIME_DEFAULT, "7");
    assert_times(stage, "/P.x", "");
    assert_value(stage, "/P.t", 12, "14");
    assert_value(stage, "/P.s", 12, "-1");
    scrim_stage_release(stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(segments_hold_run_straight_curve_or_block),
        CONTEXT_TEST(ends_extrapolate),
        CONTEXT_TEST(inner_loops_echo_their_knots_and_hide_others),
        CONTEXT_TEST(splines_rank_between_samples_and_defaults_and_are_retimed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

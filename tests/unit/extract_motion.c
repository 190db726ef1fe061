/* Nodes, visibility, sizes, points and point instances over time. */
#include "support/motion.h"

#include <math.h>

#define SLIDE KEYED("double3", "translate", "0: (0, 0, 0), 10: (0, 0, 10)")

static void assert_tip(test_scene *s, double time, double x, double y, double z)
{
    const double *tip = test_tip(test_scene_at(s, time));
    if (fabs(tip[0] - x) + fabs(tip[1] - y) + fabs(tip[2] - z) > 2e-3)
        fail_msg("at %g the tip is (%g, %g, %g), not (%g, %g, %g)", time, tip[0], tip[1], tip[2], x, y, z);
}

static void assert_span(const test_scene *s, double start, double end)
{
    double span[] = {INFINITY, -INFINITY};
    for (size_t i = 0; i < s->counts[SC_OP_ANIMATION]; i++) {
        const sc_animation_record *track = TEST_RECORD(s, sc_animation_record, SC_OP_ANIMATION, i);
        const float *times = test_floats(s, track->times_at, track->key_count);
        span[0] = fmin(span[0], times[0]);
        span[1] = fmax(span[1], times[track->key_count - 1]);
    }
    assert_near(span, start, end);
}

static void samples_that_change_nothing_make_no_tracks(void **state)
{
    test_scene *s = test_scene_load(*state, TRIANGLE("T", KEYED("float", "rotateZ", "0: 30, 9: 30")
                                                              SHOWN("0: \"inherited\", 5: \"inherited\"")));
    assert_int_equal(s->counts[SC_OP_ANIMATION], 0);
    assert_int_equal(s->counts[SC_OP_NODE], 1);
}

static void a_straight_move_needs_two_keys(void **state)
{
    test_scene *s = test_scene_load(*state, TRIANGLE("T", SLIDE));
    assert_int_equal(s->counts[SC_OP_NODE], 1);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(TEST_RECORD(s, sc_animation_record, SC_OP_ANIMATION, i)->key_count, i ? 1 : 2);
    assert_tip(s, 2.5, 1, 0, 2.5);
}

static void whole_turns_turn(void **state)
{
    const char *const stages[] = {
        TRIANGLE("T", KEYED("float", "rotateZ", "0: 0, 8: 360")),
        TRIANGLE("T", KEYED("float", "rotateZ", "0: 0, 16: 720")),
        TRIANGLE("T", KEYED("float3", "rotateXYZ", "0: (0, 0, 0), 64: (0, 0, 2880)"))};
    for (size_t i = 0; i < SC_COUNT(stages); i++) {
        test_scene *s = test_scene_load(*state, stages[i]);
        for (int step = 0; step < 24; step++)
            assert_tip(s, step / 3.0, cos(step * SC_PI / 12), sin(step * SC_PI / 12), 0);
    }
}

static void a_moving_node_shows_its_pose_before_playback(void **state)
{
    test_scene *s = test_scene_load(
        *state, PRIM("Xform", "X",
                     "double3 xformOp:translate.timeSamples = {0: (5, 0, 0), 10: (5, 0, 10)}\n"
                     "float xformOp:rotateZ.timeSamples = {0: 90, 10: 270}\n"
                     "float3 xformOp:scale.timeSamples = {0: (2, -1, 1), 10: (4, -1, 3)}\n" OPS(
                         "\"xformOp:translate\", \"xformOp:rotateZ\", \"xformOp:scale\"") TRIANGLE("T", "")));
    assert_near(test_tip(s), 5, 2, 0);
    s->holds_matrices = true;
    assert_tip(s, 0, 5, 2, 0);
    assert_tip(s, 5, 2, 0, 5);
    assert_tip(s, 7.5, 5 - 3.5 * sqrt(0.5), -3.5 * sqrt(0.5), 7.5);
}

static void a_node_can_grow_from_nothing(void **state)
{
    test_scene *s =
        test_scene_load(*state, TRIANGLE("T", KEYED("float3", "scale", "0: (0, 0, 0), 10: (2, 2, 2)")));
    assert_int_equal(s->triangle_count, 0);
    s->holds_matrices = true;
    assert_tip(s, 2.25, 0.45, 0, 0);
}

static void a_shear_is_keyed_finely_enough_to_be_held(void **state)
{
    test_scene *s = test_scene_load(
        *state,
        TRIANGLE(
            "T",
            KEYED("matrix4d", "transform",
                  "0: " AT("0, 0, 0") ", 10: ((1, 5, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))")));
    assert_tip(s, 3.3, 1, 1.65, 0);
    s->holds_matrices = true;
    assert_tip(s, 3, 1, 1.5, 0);
    assert_tip(s, 7.5, 1, 3.75, 0);
}

static void added_matrix_keys_stop_at_the_budget(void **state)
{
#define SHEARING(name)                      \
    TRIANGLE(name,                          \
             KEYED("matrix4d", "transform", \
                   "0: " AT("0, 0, 0") ", 100: ((1, 5, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))"))
    test_scene *s = *state;
    scrim_context_set_limit(s->context, SCRIM_LIMIT_ANIMATION_BYTES, 4000);
    assert_one_warning(test_scene_load(s, SHEARING("A") SHEARING("B")), "approximate-motion",
                       "animation-bytes");
    assert_int_equal(TEST_RECORD(s, sc_animation_record, SC_OP_ANIMATION, 1)->key_count, 2);
}

static void instances_that_share_an_id_all_move(void **state)
{
    test_scene *s = test_scene_load(
        *state, PRIM("PointInstancer", "I",
                     "rel prototypes = </I/T>\nint[] protoIndices = [0, 0, 0]\nint64[] ids = [4, 4, 4]\n"
                     "point3f[] positions.timeSamples = {0: [(0, 0, 0), (2, 0, 0), (4, 0, 0)], 2: [(0, 0, "
                     "0), (2, 0, 0), (4, 0, 6)]}\n" TRIANGLE("T", "")));
    assert_non_null(test_corner_at(test_scene_at(s, 1), 5, 0, 3));
    assert_int_equal(s->triangle_count, 3);
}

static void splines_curve_and_jump(void **state)
{
    test_scene *s = test_scene_load(
        *state, TRIANGLE("T", "double xformOp:translateZ.spline = {\nbezier,\n0: 0; post curve (1, 0),\n"
                              "3: 27; pre (1, 27); post held,\n6: 1,\n}\n" OPS("\"xformOp:translateZ\"")));
    assert_tip(s, 2, 1, 0, 8);
    assert_true(fabs(test_tip(test_scene_at(s, 2.5))[2] - 15.625) < 0.02);
    assert_tip(s, 5.99, 1, 0, 27);
    assert_tip(s, 6, 1, 0, 1);
}

static void keys_follow_layer_offsets(void **state)
{
    test_scene *s = test_scene_load(
        *state, "class \"C\" {\n" TRIANGLE(
                    "T", SLIDE) "}\ndef \"A\" (references = </C> (offset = 100; scale = 2)) {}");
    assert_span(s, 100, 120);
    assert_tip(s, 105, 1, 0, 2.5);
}

static void the_animation_spans_the_stage_s_range(void **state)
{
    assert_span(test_scene_load(*state, RANGE(2, 4) TRIANGLE("T", SLIDE)), 2, 4);
    assert_near(test_tip(*state), 1, 0, 2);
    assert_span(test_scene_load(*state, RANGE(-50, 50) TRIANGLE("T", SLIDE)), -50, 50);
    assert_int_equal(test_warning_count(*state), 0);
    assert_span(test_scene_load(*state, RANGE(0, 0) TRIANGLE("T", SLIDE)), 0, 10);
}

static void motion_before_time_zero_is_kept_with_a_warning(void **state)
{
    test_scene *s = test_scene_load(
        *state, TRIANGLE("T", KEYED("double3", "translate", "-20: (0, 0, 0), -10: (0, 0, 10)")));
    assert_tip(s, -17, 1, 0, 3);
    assert_one_warning(s, "negative-time", "Babylon.js");
}

/* The reader refuses times that meet once they are divided by the rate. */
static void keys_too_close_for_floats_are_merged(void **state)
{
    test_scene *s = test_scene_load(
        *state, "(timeCodesPerSecond = 29.97)\n" TRIANGLE(
                    "T", KEYED("double", "translateZ",
                               "0: 0, 1000000: 1, 1000000.01: 2, 1000000.07: 3, 2000000: 3")));
    assert_tip(s, 500000, 1, 0, 0.5);
    assert_tip(s, 1000001, 1, 0, 3);
    test_scene_load(
        s, "(timeCodesPerSecond = 1e-37)\n" TRIANGLE("T", KEYED("double", "translateZ", "0: 0, 1e6: 1")));
}

static size_t triangles_at(test_scene *s, double time)
{
    return test_scene_at(s, time)->triangle_count;
}

static void visibility_is_inherited_through_scopes_and_resets(void **state)
{
    test_scene *s =
        test_scene_load(*state, PRIM("Scope", "G",
                                     SHOWN("0: \"invisible\", 2: \"inherited\", 8: \"invisible\"")
                                         TRIANGLE("A", OPS("\"!resetXformStack!\""))
                                             TRIANGLE("B", SHOWN("0: \"inherited\", 5: \"invisible\""))
                                                 TRIANGLE("Never", "token visibility = \"invisible\"")));
    assert_int_equal(s->triangle_count, 0);
    for (int hold = 0; hold < 2; hold++) {
        s->holds_matrices = hold;
        assert_int_equal(triangles_at(s, 1.99), 0);
        assert_int_equal(triangles_at(s, 2), 2);
        assert_tip(s, 4.99, 1, 0, 0);
        assert_int_equal(triangles_at(s, 5), 1);
        assert_int_equal(triangles_at(s, 8), 0);
    }
}

static void a_shape_s_size_moves_it_but_not_its_children(void **state)
{
    test_scene *s = test_scene_load(
        *state, PRIM("Cylinder", "C",
                     "double radius.timeSamples = {0: 0, 10: 4}\ndouble height = 3\n" TRIANGLE("T", "")));
    assert_int_equal(test_warning_count(s), 0);
    const test_shape *shape = test_scene_at(s, 2.5)->shapes;
    double size[] = {shape->record->size * shape->world.m[0][0],
                     shape->record->height * shape->world.m[2][2]};
    assert_near(size, 1, 3);
    assert_near(test_tip(s), 1, 0, 0);

    test_scene_load(s, PRIM("Capsule", "C", "double height.timeSamples = {0: 1, 10: 5}"));
    assert_non_null(test_corner_at(s, 0, 0, 1));
    assert_non_null(test_corner_at(test_scene_at(s, 5), 0, 0, 2));
    assert_non_null(test_corner_at(s, 0.5, 0, 1.5));
}

#define FRAMES(later)                                                          \
    PRIM("Mesh", "M",                                                          \
         "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\n" \
         "point3f[] points.timeSamples = {0: [(0, 0, 0), (1, 0, 0), (0, 1, 0)], " later "}")
#define FOLDING FRAMES("4: [(0, 0, 0), (0, 0, 1), (0, 1, 0)], 6: [(0, 0, 0), (0, 0, 3), (0, 1, 0)]")

static void points_blend_between_frames_and_turn_their_normals(void **state)
{
    test_scene *s = test_scene_load(*state, FOLDING);
    assert_int_equal(s->counts[SC_OP_MORPH_TARGET], 2);
    const sc_morph_record *morph = TEST_RECORD(s, sc_morph_record, SC_OP_MORPH_TARGET, 0);
    assert_true(test_is_named(s, morph->name, "points at 4"));
    assert_near(test_floats(s, morph->normals_at, 3), -1, 0, 0);
    assert_tip(s, 1, 0.75, 0, 0.25);
    assert_tip(s, 5, 0, 0, 2);
    assert_tip(s, 9, 0, 0, 3);
}

static void subdivided_points_follow_their_cage(void **state)
{
    test_scene *s = *state;
    s->options.subdivide = 2;
    test_scene_at(test_scene_load(s, FRAMES("4: [(0, 0, 8), (1, 0, 8), (0, 1, 8)]")), 1);
    assert_int_equal(s->triangle_count, 24);
    for (size_t i = 0; i < s->triangle_count; i++)
        assert_near(s->triangles[i].corners[1].point + 2, 2);
}

static void points_that_change_in_number_hold_still(void **state)
{
    test_scene *s = test_scene_load(*state, FRAMES("4: [(0, 0, 0), (0, 0, 1), (0, 1, 0), (1, 1, 1)]"));
    assert_one_warning(s, "held-still", "time 4");
    assert_tip(s, 4, 1, 0, 0);
}

static void what_passes_the_budget_holds_its_pose(void **state)
{
    test_scene *s = *state;
    scrim_context_set_limit(s->context, SCRIM_LIMIT_ANIMATION_BYTES, 100);
    const char *const stages[] = {FOLDING, TRIANGLE("T", KEYED("float", "rotateZ", "0: 0, 100: 360"))};
    for (size_t i = 0; i < SC_COUNT(stages); i++) {
        assert_one_warning(test_scene_load(s, stages[i]), "held-still", "animation-bytes");
        assert_tip(s, 5, 1, 0, 0);
    }
}

#define INSTANCER(body, prototype) \
    PRIM("PointInstancer", "I",    \
         "rel prototypes = [</I/T>, </I/C>]\n" body TRIANGLE("T", prototype) PRIM("Cube", "C", ""))
#define SWARM                                                                                              \
    INSTANCER(                                                                                             \
        "int[] protoIndices = [0, 0]\ncolor3f[] primvars:displayColor = [(1, 0, 0), (0, 0, 1)] (" BY_POINT \
        ")\n"                                                                                              \
        "point3f[] positions.timeSamples = {0: [(0, 0, 0), (5, 0, 0)], 10: [(0, 0, 10), (5, 0, 0)]}\n"     \
        "int64[] invisibleIds.timeSamples = {0: [], 7: [1]}\n",                                            \
        "")

static void point_instances_move_vanish_and_keep_their_colours(void **state)
{
    test_scene *s = test_scene_load(*state, SWARM);
    assert_int_equal(test_warning_count(s), 0);
    assert_int_equal(s->counts[SC_OP_GEOMETRY], 1);
    assert_near(test_base_color(s, &s->triangles[0]), 1, 0, 0);
    assert_near(test_base_color(s, &s->triangles[1]), 0, 0, 1);
    assert_tip(s, 6.5, 1, 0, 6.5);
    assert_non_null(test_corner_at(s, 6, 0, 0));
    assert_int_equal(triangles_at(s, 7), 1);
}

static void point_instances_are_born_and_change_prototype(void **state)
{
    test_scene *s = test_scene_load(
        *state, INSTANCER("int[] protoIndices.timeSamples = {0: [0], 4: [0, 1]}\n"
                          "int64[] ids.timeSamples = {0: [7], 4: [9, 7]}\n"
                          "point3f[] positions.timeSamples = {0: [(0, 1, 0)], 4: [(0, 2, 0), (0, 3, 0)]}\n",
                          ""));
    assert_tip(s, 3.9, 1, 1, 0);
    assert_true(s->triangle_count == 1 && s->shape_count == 0);
    assert_tip(s, 4, 1, 2, 0);
    assert_true(s->triangle_count == 1 && s->shape_count == 1);
    assert_near(s->shapes[0].world.m[3], 0, 3, 0);
}

static void one_sample_of_velocity_carries_an_instance_on(void **state)
{
    test_scene *s = test_scene_load(
        *state, RANGE(0, 48)
                    INSTANCER("int[] protoIndices = [0]\npoint3f[] positions.timeSamples = {0: [(0, 0, 0)]}\n"
                              "vector3f[] velocities.timeSamples = {0: [(0, 0, 2)]}\n"
                              "vector3f[] accelerations.timeSamples = {0: [(0, -2, 0)]}\n",
                              ""));
    assert_tip(s, 36, 1, -2.25, 3);
}

static void prototypes_move_within_still_instances(void **state)
{
#define STILL "int[] protoIndices = [0, 0]\npoint3f[] positions = [(0, 0, 0), (5, 0, 0)]\n"
    test_scene *s = test_scene_load(*state, INSTANCER(STILL, SLIDE));
    assert_non_null(test_corner_at(test_scene_at(s, 3), 6, 0, 3));
    test_scene_load(s, INSTANCER(STILL SLIDE, ""));
    assert_int_equal(s->counts[SC_OP_THIN_INSTANCES], 1);
    assert_non_null(test_corner_at(test_scene_at(s, 3), 6, 0, 3));
}

static void too_many_moving_instances_hold_their_pose(void **state)
{
    test_scene *s = *state;
    scrim_context_set_limit(s->context, SCRIM_LIMIT_MOVING_INSTANCES, 4);
    assert_int_equal(test_warning_count(test_scene_load(s, SWARM)), 0);
    for (uint64_t limit = 1; limit < 4; limit += 2) {
        scrim_context_set_limit(s->context, SCRIM_LIMIT_MOVING_INSTANCES, limit);
        assert_one_warning(test_scene_load(s, SWARM), "held-still", "moving-instances");
        assert_int_equal(triangles_at(s, 8), 2);
        assert_near(test_tip(s), 1, 0, 0);
    }
}

static void a_moving_instancer_that_contains_itself_ends(void **state)
{
    test_scene *s =
        test_scene_load(*state, PRIM("PointInstancer", "I",
                                     "rel prototypes = [</I/T>, </I>]\nint[] protoIndices = [0, 1]\n"
                                     "point3f[] positions.timeSamples = {0: [(0, 0, 0), (5, 0, 0)], 1: [(0, "
                                     "0, 1), (5, 0, 0)]}\n" TRIANGLE("T", "")));
    assert_string_equal(scrim_extraction_diagnostic(s->extraction, 0)->code, "held-still");
    assert_tip(s, 1, 1, 0, 0);
}

static void motion_fails_cleanly_at_every_allocation(void **state)
{
    test_every_allocation(
        test_extract_and_release,
        PRIM("Cube", "G",
             SLIDE SHOWN(
                 "0: \"invisible\", 2: \"inherited\"") "double size.timeSamples = {0: 0, 1: "
                                                       "1}\n" TRIANGLE(
                                                           "T", SHOWN("0: \"inherited\", 5: \"invisible\"")))
            FOLDING SWARM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(samples_that_change_nothing_make_no_tracks),
        SCENE_TEST(a_straight_move_needs_two_keys),
        SCENE_TEST(whole_turns_turn),
        SCENE_TEST(a_moving_node_shows_its_pose_before_playback),
        SCENE_TEST(a_node_can_grow_from_nothing),
        SCENE_TEST(a_shear_is_keyed_finely_enough_to_be_held),
        SCENE_TEST(added_matrix_keys_stop_at_the_budget),
        SCENE_TEST(instances_that_share_an_id_all_move),
        SCENE_TEST(splines_curve_and_jump),
        SCENE_TEST(keys_follow_layer_offsets),
        SCENE_TEST(the_animation_spans_the_stage_s_range),
        SCENE_TEST(motion_before_time_zero_is_kept_with_a_warning),
        SCENE_TEST(keys_too_close_for_floats_are_merged),
        SCENE_TEST(visibility_is_inherited_through_scopes_and_resets),
        SCENE_TEST(a_shape_s_size_moves_it_but_not_its_children),
        SCENE_TEST(points_blend_between_frames_and_turn_their_normals),
        SCENE_TEST(subdivided_points_follow_their_cage),
        SCENE_TEST(points_that_change_in_number_hold_still),
        SCENE_TEST(what_passes_the_budget_holds_its_pose),
        SCENE_TEST(point_instances_move_vanish_and_keep_their_colours),
        SCENE_TEST(point_instances_are_born_and_change_prototype),
        SCENE_TEST(one_sample_of_velocity_carries_an_instance_on),
        SCENE_TEST(prototypes_move_within_still_instances),
        SCENE_TEST(too_many_moving_instances_hold_their_pose),
        SCENE_TEST(a_moving_instancer_that_contains_itself_ends),
        SCENE_TEST(motion_fails_cleanly_at_every_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

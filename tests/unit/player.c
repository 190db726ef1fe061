/* The animation player. The sample runs at 10 time codes a second. */
#include "support/sample.h"

#include <math.h>

enum { OTHER_NODE, ROOT_NODE, ARM_NODE };

#define HALF_ROOT 0.70710678F
#define QUARTER_TURN 0, 0, HALF_ROOT, HALF_ROOT /* about Z */

static float smile(const sample *s)
{
    return scrim_player_morph_weights(s->player, 0)[0];
}

static float smile_after(const sample *s, double seconds)
{
    scrim_player_advance(s->player, seconds);
    return smile(s);
}

static const scrim_player_changes *pose_at(const sample *s, double time)
{
    for (uint32_t i = 0; scrim_player_playback(s->player, i); i++)
        scrim_player_go_to(s->player, i, time);
    return scrim_player_advance(s->player, 0);
}

static const float *local(const sample *s, uint32_t node)
{
    return scrim_player_local_matrix(s->player, node);
}

static uint32_t total(const scrim_player_changes *changes)
{
    return changes->node_count + changes->skin_count + changes->morph_count;
}

/* The weight is the time code, from -10 to 30; before playback it is 7. */
static scrim_player *open_clock(sample *s)
{
    s->morph.weight = 7;
    SAMPLE_TRACK(s, 0, SMILE, WEIGHT, -10, -10, 30, 30);
    return sample_open(s);
}

static void groups_keep_their_range_and_never_start_by_themselves(void **state)
{
    sample *s = *state;
    SAMPLE_TRACK(s, 4, ARM, POSITION, 101, 5, 5, 5, 110, 6, 6, 6);
    SAMPLE_TRACK(s, 4, ROOT, SCALE, 105, 2, 2, 2, 120, 3, 3, 3);
    SAMPLE_TRACK(s, 9, 19, POSITION, 0, 0, 0, 0); /* of no node, so it makes no group */
    scrim_player *player = open_clock(s);
    const scrim_replay_group *late = scrim_replay_get_group(s->replay, 0), *early = late + 1;
    assert_int_equal(scrim_replay_get_summary(s->replay)->group_count, 2);
    assert_string_equal(late->name, "USD Animation 5");
    assert_true(late->start == 101 && late->end == 120 && early->start == -10 && early->end == 30);
    assert_int_equal(total(scrim_player_advance(player, 1)), 0);
    assert_true(scrim_player_playback(player, 0)->state == SCRIM_PLAY_STOPPED &&
                scrim_player_playback(player, 0)->time == 101);
    assert_near(local(s, ARM_NODE), TRANSLATION(0, 1, 0));
    assert_true(smile(s) == 7);
}

static void plays_pauses_and_stops(void **state)
{
    sample *s = *state;
    scrim_player *player = open_clock(s);
    scrim_player_pause(player, 0);
    assert_true(smile_after(s, 1) == 7);
    scrim_player_play(player, 0);
    assert_true(smile_after(s, 0) == -10 && smile_after(s, 1.25) == 2.5F);
    scrim_player_pause(player, 0);
    assert_true(smile_after(s, 1) == 2.5F);
    scrim_player_play(player, 0);
    assert_true(smile_after(s, 1) == 12.5F);
    scrim_player_stop(player, 0);
    assert_true(smile_after(s, 1) == 7 && scrim_player_playback(player, 0)->time == -10);
}

static void loops_in_both_directions(void **state)
{
    sample *s = *state;
    scrim_player *player = open_clock(s);
    scrim_player_play(player, 0);
    assert_true(smile_after(s, 4.5) == -5 && smile_after(s, 4001) == 5);
    scrim_player_set_speed(player, 0, -2);
    assert_true(smile_after(s, 1) == 25 && scrim_player_playback(player, 0)->state == SCRIM_PLAY_PLAYING);
}

static void clamps_at_the_end_and_then_plays_from_the_start(void **state)
{
    sample *s = *state;
    scrim_player *player = open_clock(s);
    scrim_player_set_loops(player, 0, false);
    scrim_player_play(player, 0);
    assert_true(smile_after(s, 4.5) == 30 && scrim_player_playback(player, 0)->state == SCRIM_PLAY_PAUSED);
    scrim_player_play(player, 0);
    assert_true(smile_after(s, 0.5) == -5);
    scrim_player_set_speed(player, 0, -1);
    assert_true(smile_after(s, 9) == -10 && scrim_player_playback(player, 0)->state == SCRIM_PLAY_PAUSED);
}

static void goes_to_a_time_code(void **state)
{
    sample *s = *state;
    scrim_player *player = open_clock(s);
    scrim_player_go_to(player, 0, -2.25);
    assert_true(smile_after(s, 1) == -2.25F);
    scrim_player_go_to(player, 0, 99);
    assert_true(smile_after(s, 1) == 30);
    scrim_player_play(player, 0);
    scrim_player_go_to(player, 0, 5);
    assert_true(smile_after(s, 1) == 15);
}

static void wrong_controls_change_nothing(void **state)
{
    sample *s = *state;
    scrim_player *player = open_clock(s);
    scrim_player_play(player, 0);
    scrim_player_play(player, 1);
    scrim_player_go_to(player, 0, NAN);
    scrim_player_set_speed(player, 0, INFINITY);
    scrim_player_set_weight(player, 0, NAN);
    assert_true(smile_after(s, NAN) == -10 && smile_after(s, 1) == 0);
    assert_null(scrim_player_playback(player, 1));
    assert_null(scrim_player_skin_matrices(player, SCRIM_REPLAY_NONE));
}

static void a_track_holds_its_ends_and_may_have_one_key(void **state)
{
    sample *s = *state;
    SAMPLE_TRACK(s, 0, SMILE, WEIGHT, 5, 0.5F);
    SAMPLE_TRACK(s, 1, ROOT, POSITION, 0, 0, 0, 0, 9, 0, 0, 0);
    SAMPLE_TRACK(s, 1, ARM, POSITION, 2, 1, 0, 0, 3, 2, 0, 0, 4, 4, 0, 0, 6, 8, 0, 0);
    scrim_player_play(sample_open(s), 0);
    assert_true(smile_after(s, 1) == 0.5F && scrim_player_playback(s->player, 0)->time == 5);
    assert_int_equal(total(scrim_player_advance(s->player, 1)), 0);
    static const float expected[][2] = {{0, 1},        {2, 1}, {2.5F, 1.5F}, {3, 2},
                                        {3.25F, 2.5F}, {5, 6}, {6, 8},       {9, 8}};
    for (size_t i = 0; i < SC_COUNT(expected); i++) {
        pose_at(s, expected[i][0]);
        assert_true(local(s, ARM_NODE)[12] == expected[i][1]);
    }
}

static void rotations_take_the_shorter_arc_at_an_even_pace(void **state)
{
    sample *s = *state;
    SAMPLE_TRACK(s, 0, ARM, QUATERNION, 0, 0, 0, 0, -2, 3, QUARTER_TURN);
    sample_open(s);
    pose_at(s, 1);
    assert_near(local(s, ARM_NODE), sqrt(3) / 2, 0.5, 0, 0, -0.5, sqrt(3) / 2, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1);
}

static void parts_without_a_track_keep_their_authored_values(void **state)
{
    sample *s = *state;
    static const float turns[][9] = {{0, 2, 0, -2, 0, 0, 0, 0, 2},
                                     {2, 0, 0, 0, -2, 0, 0, 0, -2},
                                     {-2, 0, 0, 0, 2, 0, 0, 0, -2},
                                     {-2, 0, 0, 0, -2, 0, 0, 0, 2},
                                     {0, 2, 0, 0, 0, 2, 2, 0, 0}};
    SAMPLE_TRACK(s, 0, ARM, SCALE, 0, 1, 2, 3);
    SAMPLE_TRACK(s, 0, ROOT, POSITION, 0, 1, 2, 3);
    s->data.nodes[2][4] = 0.5F; /* shear */
    for (size_t i = 0; i < SC_COUNT(turns); i++) {
        const float *t = turns[i];
        for (size_t k = 0; k < 9; k++)
            s->data.nodes[0][k + k / 3] = t[k];
        sample_open(s);
        pose_at(s, 0);
        assert_near(local(s, ARM_NODE), t[0] / 2, t[1] / 2, t[2] / 2, 0, t[3], t[4], t[5], 0, 1.5 * t[6],
                    1.5 * t[7], 1.5 * t[8], 0, 0, 1, 0, 1);
        assert_near(local(s, ROOT_NODE), 1, 0, 0, 0, 0.5, 1, 0, 0, 0, 0, 1, 0, 1, 2, 3, 1);
    }
}

static void masks_choose_targets_by_name(void **state)
{
    sample *s = *state;
    SAMPLE_TRACK(s, 0, ARM, POSITION, 0, 5, 0, 0);
    SAMPLE_TRACK(s, 0, HIP, POSITION, 0, 6, 0, 0);
    scrim_player *player = open_clock(s);
    const float *arm = local(s, ARM_NODE) + 12, *hip = scrim_player_joint_matrix(player, 0) + 12;
    scrim_player_set_mask(player, 0, SCRIM_PLAYER_MASK_INCLUDE, (const char *[]){"Arm", "Nobody"}, 2);
    pose_at(s, 1);
    assert_true(*arm == 5 && *hip == 0 && smile(s) == 7);
    scrim_player_set_mask(player, 0, SCRIM_PLAYER_MASK_EXCLUDE, (const char *[]){"Smile", "Arm"}, 2);
    assert_true(smile_after(s, 0) == 7 && *arm == 0 && *hip == 6);
    scrim_player_set_mask(player, 0, SCRIM_PLAYER_MASK_EXCLUDE, NULL, 0);
    assert_true(smile_after(s, 0) == 1 && *arm == 5 && *hip == 6);
}

static void weights_blend_against_the_authored_pose(void **state)
{
    sample *s = *state;
    SAMPLE_TRACK(s, 0, ROOT, MATRIX, 0, TRANSLATION(20, 0, 4));
    SAMPLE_TRACK(s, 0, ARM, POSITION, 0, 4, 5, 0);
    SAMPLE_TRACK(s, 0, ARM, QUATERNION, 0, 0, 0, sqrtf(3) / 2, 0.5F);
    SAMPLE_TRACK(s, 0, ARM, SCALE, 0, 1, 1, 5);
    scrim_player_set_weight(open_clock(s), 0, 0.25);
    for (int frame = 0; frame < 3; frame++) { /* and not against the last frame's */
        pose_at(s, 11);
        assert_true(smile(s) == 8);
        assert_near(local(s, ROOT_NODE), TRANSLATION(12.5, 0, 1));
        assert_near(local(s, ARM_NODE), sqrt(3) / 2, 0.5, 0, 0, -0.5, sqrt(3) / 2, 0, 0, 0, 0, 2, 0, 1, 2, 0,
                    1);
    }
    scrim_player_set_weight(s->player, 0, -1);
    assert_true(smile_after(s, 0) == 7);
    assert_memory_equal(local(s, ARM_NODE), s->data.nodes[0], sizeof(float[16]));
}

static void sums_above_one_are_normalised(void **state)
{
    sample *s = *state;
    s->morph.weight = 100;
    for (uint32_t group = 0; group < 2; group++) {
        SAMPLE_TRACK(s, group, SMILE, WEIGHT, 0, group ? 8 : 4);
        SAMPLE_TRACK(s, group, ROOT, MATRIX, 0, TRANSLATION(group ? 8 : 4, 0, 0));
    }
    scrim_player_set_weight(sample_open(s), 0, 3);
    pose_at(s, 0);
    assert_true(smile(s) == 5);
    assert_near(local(s, ROOT_NODE), TRANSLATION(5, 0, 0));
    scrim_player_set_weight(s->player, 0, 0.25);
    scrim_player_set_weight(s->player, 1, 0.5);
    assert_true(smile_after(s, 0) == 1 + 4 + 25);
}

static void a_matrix_at_full_weight_is_exact(void **state)
{
    sample *s = *state;
#define SHEARED 0.1F, 0.7F, 0, 0, 1e-7F, -3.3F, 0.2F, 0, 0.9F, 0.9F, 1e6F, 0, 1e-20F, 2, 3, 1
    SAMPLE_TRACK(s, 0, ROOT, MATRIX, 0, TRANSLATION(0, 0, 0), 1, SHEARED, 2, TRANSLATION(0, 0, 0));
    sample_open(s);
    for (int weight = 1; weight <= 3; weight++) {
        scrim_player_set_weight(s->player, 0, weight);
        pose_at(s, 1);
        assert_memory_equal(local(s, ROOT_NODE), ((const float[]){SHEARED}), sizeof(float[16]));
    }
}

static void a_frame_lists_each_change_once_and_none_while_paused(void **state)
{
    sample *s = *state;
    SAMPLE_TRACK(s, 0, ROOT, POSITION, -10, 0, 0, 0, 30, 40, 0, 0);
    SAMPLE_TRACK(s, 0, HIP, POSITION, -10, 0, 0, 0, 30, 1, 0, 0);
    SAMPLE_TRACK(s, 0, KNEE, POSITION, -10, 0, 0, 0, 30, 1, 0, 0);
    SAMPLE_TRACK(s, 0, OTHER, POSITION, 20, 0, 0, 0, 30, 1, 0, 0);
    scrim_player *player = open_clock(s);
    scrim_player_play(player, 0);
    const scrim_player_changes *changes = scrim_player_advance(player, 0.5);
    assert_true(changes->node_count == 2 && changes->skin_count == 1 && changes->morph_count == 1);
    assert_near(changes->nodes, ROOT_NODE, ARM_NODE);
    assert_true(changes->skins[0] == 0 && changes->morphs[0] == 0);
    assert_near(scrim_player_world_matrix(player, ARM_NODE), TRANSLATION(5, 1, 0));
    assert_int_equal(scrim_player_advance(player, 3)->node_count, 3);
    scrim_player_pause(player, 0);
    for (int frame = 0; frame < 2; frame++)
        assert_int_equal(total(scrim_player_advance(player, 1)), 0);
    assert_int_equal(total(pose_at(s, 25)), 0);
    assert_int_equal(total(pose_at(s, 26)), 5);
}

static void players_of_one_replay_are_independent(void **state)
{
    sample *s = *state;
    scrim_player *other;
    scrim_player_play(open_clock(s), 0);
    assert_int_equal(scrim_player_create(s->replay, &other, NULL), SCRIM_OK);
    assert_true(smile_after(s, 1) == 0 && scrim_player_morph_weights(other, 0)[0] == 7);
}

static void deforms_by_morphs_and_then_by_joints(void **state)
{
    sample *s = *state;
    s->morph.weight = 0.5F;
    SAMPLE_TRACK(s, 0, KNEE, QUATERNION, 0, HALF_ROOT, 0, 0, HALF_ROOT);
    sample_open(s);
    float points[12], normals[12];
    const scrim_replay_geometry *whole = scrim_replay_get_mesh(s->replay, 0)->geometry, *part, *shape;
    assert_int_equal(scrim_player_deform(s->player, 0, whole, points, NULL, NULL), SCRIM_OK);
    assert_near(points, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 1);

    /* The knee, at (0, 1, 1), turns a quarter about X. */
    pose_at(s, 0);
    assert_int_equal(scrim_replay_build_subset(s->replay, 1, &part, NULL), SCRIM_OK);
    assert_int_equal(scrim_player_deform(s->player, 0, part, points, normals, NULL), SCRIM_OK);
    assert_near(points, 1, 1.5, 0.5, 0, 1, 1, 0, 0, 0);
    assert_near(normals, 0, -HALF_ROOT, HALF_ROOT, HALF_ROOT, -HALF_ROOT, 0, 0, 0, 1);
    assert_int_equal(scrim_replay_build_subset(s->replay, 2, &shape, NULL), SCRIM_OK);
    assert_int_equal(scrim_player_deform(s->player, 0, shape, points, NULL, NULL), SCRIM_ERROR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(groups_keep_their_range_and_never_start_by_themselves),
        SAMPLE_TEST(plays_pauses_and_stops),
        SAMPLE_TEST(loops_in_both_directions),
        SAMPLE_TEST(clamps_at_the_end_and_then_plays_from_the_start),
        SAMPLE_TEST(goes_to_a_time_code),
        SAMPLE_TEST(wrong_controls_change_nothing),
        SAMPLE_TEST(a_track_holds_its_ends_and_may_have_one_key),
        SAMPLE_TEST(rotations_take_the_shorter_arc_at_an_even_pace),
        SAMPLE_TEST(parts_without_a_track_keep_their_authored_values),
        SAMPLE_TEST(masks_choose_targets_by_name),
        SAMPLE_TEST(weights_blend_against_the_authored_pose),
        SAMPLE_TEST(sums_above_one_are_normalised),
        SAMPLE_TEST(a_matrix_at_full_weight_is_exact),
        SAMPLE_TEST(a_frame_lists_each_change_once_and_none_while_paused),
        SAMPLE_TEST(players_of_one_replay_are_independent),
        SAMPLE_TEST(deforms_by_morphs_and_then_by_joints),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

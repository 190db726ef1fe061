#include "support/pose.h"

#include <math.h>

sc_matrix test_matrix(const test_scene *scene, uint32_t at)
{
    const float *floats = test_floats(scene, at, 16);
    sc_matrix matrix;
    for (int i = 0; i < 16; i++)
        matrix.m[i / 4][i % 4] = floats[i];
    return matrix;
}

void test_check_track(const test_scene *scene, const sc_animation_record *track)
{
    static const uint8_t widths[] = {3, 4, 3, 16, 1};
    assert_true(track->key_count > 0 && track->property < 5 && track->width == widths[track->property]);
    assert_int_equal(track->target_kind == SC_RECORD_ON_MORPH, track->property == SC_RECORD_WEIGHT);
    float rate = TEST_RECORD(scene, sc_scene_record, SC_OP_SCENE, 0)->time_codes_per_second;
    const float *times = test_floats(scene, track->times_at, track->key_count);
    for (uint32_t i = 0; i < track->key_count; i++)
        assert_true(isfinite(times[i] / rate) && (i == 0 || times[i - 1] / rate < times[i] / rate));
    test_floats(scene, track->values_at, (size_t)track->key_count * track->width);
}

/* False if there is no such track, or playback has not begun. */
static bool sample(const test_scene *scene, uint32_t kind, uint32_t target, uint32_t property, double *value)
{
    for (size_t i = 0; scene->playing && i < scene->counts[SC_OP_ANIMATION]; i++) {
        const sc_animation_record *track = scene->records[SC_OP_ANIMATION][i];
        if (track->target_kind != kind || track->target != target || track->property != property)
            continue;
        const float *times = test_floats(scene, track->times_at, track->key_count);
        uint32_t key = 0;
        while (key + 1 < track->key_count && times[key + 1] <= scene->time)
            key++;
        bool held = key + 1 == track->key_count || scene->time < times[0] ||
                    (property == SC_RECORD_MATRIX && scene->holds_matrices);
        double t = held ? 0 : (scene->time - times[key]) / ((double)times[key + 1] - times[key]);
        const float *a = test_floats(scene, track->values_at + 4 * key * track->width, track->width);
        const float *b = held ? a : a + track->width;
        for (uint32_t k = 0; k < track->width; k++)
            value[k] = a[k] * (1 - t) + b[k] * t;
        if (property == SC_RECORD_QUATERNION) {
            sc_quat q =
                sc_quat_slerp((sc_quat){a[0], a[1], a[2], a[3]}, (sc_quat){b[0], b[1], b[2], b[3]}, t);
            memcpy(value, &q, sizeof q);
        }
        return true;
    }
    return false;
}

sc_matrix test_local(const test_scene *scene, uint32_t kind, uint32_t target, uint32_t matrix_at)
{
    sc_matrix local = test_matrix(scene, matrix_at);
    double move[3], turn[4] = {0}, scale[3] = {0}, numbers[16];
    bool whole = sample(scene, kind, target, SC_RECORD_MATRIX, numbers);
    if (whole)
        memcpy(&local, numbers, sizeof local);
    if (!sample(scene, kind, target, SC_RECORD_POSITION, move))
        return local;
    assert_true(!whole && sample(scene, kind, target, SC_RECORD_QUATERNION, turn) &&
                sample(scene, kind, target, SC_RECORD_SCALE, scale));
    for (int i = 0; kind == SC_RECORD_ON_NODE && i < 16; i++)
        assert_true(local.m[i / 4][i % 4] == (i % 5 == 0));
    sc_matrix sized = sc_matrix_scale(scale),
              turned = sc_matrix_from_quat((sc_quat){turn[0], turn[1], turn[2], turn[3]});
    local = sc_matrix_multiply(&sized, &turned);
    memcpy(local.m[3], move, sizeof move);
    return local;
}

static sc_matrix skin_matrix(const test_scene *scene, const sc_skeleton_record *skeleton, uint32_t joint)
{
    const sc_joint_record *joints =
        test_data(scene, skeleton->joints_at, skeleton->joint_count * sizeof *joints);
    sc_matrix pose = sc_matrix_identity(), bind = pose;
    for (assert_true(joint < skeleton->joint_count); joint != SC_NONE; joint = joints[joint].parent) {
        assert_true(joints[joint].parent == SC_NONE || joints[joint].parent < joint);
        sc_matrix local = test_local(scene, SC_RECORD_ON_BONE, joints[joint].bone, joints[joint].rest_at);
        pose = sc_matrix_multiply(&pose, &local);
        local = test_matrix(scene, joints[joint].bind_at);
        bind = sc_matrix_multiply(&bind, &local);
    }
    assert_true(fabs(sc_matrix_determinant3(&bind)) >= 1e-10 && sc_matrix_invert(&bind, &bind));
    return sc_matrix_multiply(&bind, &pose);
}

static void skin(const test_scene *scene, const sc_skeleton_record *skeleton, const sc_geometry_record *g,
                 uint32_t vertex, double point[3])
{
    double sum[3] = {0}, moved[3];
    assert_in_range(g->influences, 1, 8);
    assert_int_equal(g->flags & (SC_RECORD_SKIN0 | SC_RECORD_SKIN1),
                     SC_RECORD_SKIN0 | (g->influences > 4 ? SC_RECORD_SKIN1 : 0));
    for (size_t i = 0; i < g->influences; i++) {
        const uint16_t *joints = test_data(scene, g->skin_at[i / 4 * 2] + 8 * vertex, 8);
        float weight = test_floats(scene, g->skin_at[i / 4 * 2 + 1] + 16 * vertex, 4)[i % 4];
        sc_matrix matrix = skin_matrix(scene, skeleton, joints[i % 4]);
        sc_matrix_transform_point(&matrix, point, moved);
        assert_true(weight >= 0);
        for (int k = 0; k < 3; k++)
            sum[k] += weight * moved[k];
    }
    memcpy(point, sum, sizeof sum);
}

void test_deform(const test_scene *scene, const sc_mesh_record *mesh, const sc_geometry_record *geometry,
                 uint32_t vertex, double point[3])
{
    const float *base = test_floats(scene, geometry->positions_at + 12 * vertex, 3);
    for (int k = 0; k < 3; k++)
        point[k] = base[k];
    for (size_t i = 0; i < scene->counts[SC_OP_MORPH_TARGET]; i++) {
        const sc_morph_record *morph = scene->records[SC_OP_MORPH_TARGET][i];
        double weight[16] = {morph->weight};
        if (morph->mesh != mesh->id)
            continue;
        assert_int_equal(morph->vertex_count, geometry->vertex_count);
        sample(scene, SC_RECORD_ON_MORPH, morph->id, SC_RECORD_WEIGHT, weight);
        for (int k = 0; k < 3; k++)
            point[k] += weight[0] * (test_floats(scene, morph->positions_at + 12 * vertex, 3)[k] - base[k]);
    }
    if (mesh->skeleton != SC_NONE)
        skin(scene, TEST_RECORD(scene, sc_skeleton_record, SC_OP_SKELETON, mesh->skeleton), geometry, vertex,
             point);
}

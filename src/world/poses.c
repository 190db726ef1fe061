/* A drawing's skeleton and morph weights, with their own copy of the tracks that move them. A new time only
 * evaluates those; no geometry is read again. */
#include "world/world.h"

struct sc_pose {
    sc_arena arena; /* holds all of it, this struct too */
    sc_joint *joints;
    sc_matrix *unbind, *posed; /* both in the skeleton's space */
    uint32_t joint_count;
    sc_track *tracks; /* their indices count from this pose's first joint or morph */
    uint32_t track_count;
    float *matrices, *weights;
};

static bool copy_tracks(sc_pose *pose, const sc_scene *scene, sc_target target, uint32_t first,
                        uint32_t count)
{
    for (size_t i = 0; i < scene->tracks.count; i++) {
        sc_track track = scene->tracks.data[i];
        if (track.target != target || track.index < first || track.index - first >= count)
            continue;
        sc_keys *keys = &track.keys;
        track.index -= first;
        keys->times = sc_arena_copy(&pose->arena, keys->times, keys->count, sizeof(double));
        keys->values = sc_arena_copy(&pose->arena, keys->values, keys->count,
                                     sc_property_width(track.property) * sizeof(float));
        if (!keys->times || !keys->values)
            return false;
        pose->tracks[pose->track_count++] = track;
    }
    return true;
}

static bool copy_skeleton(sc_pose *pose, const sc_scene *scene, const sc_skeleton *skeleton)
{
    uint32_t count = pose->joint_count = skeleton->joint_count;
    pose->joints =
        sc_arena_copy(&pose->arena, scene->joints.data + skeleton->first_joint, count, sizeof(sc_joint));
    pose->unbind = SC_ARRAY(&pose->arena, sc_matrix, count);
    pose->posed = SC_ARRAY(&pose->arena, sc_matrix, count);
    pose->matrices = sc_arena_zeroed(&pose->arena, count, sizeof(float[16]));
    if (!pose->joints || !pose->unbind || !pose->posed || !pose->matrices)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const sc_joint *joint = &pose->joints[i];
        pose->posed[i] = joint->parent == SC_NONE
                             ? joint->bind
                             : sc_matrix_multiply(&joint->bind, &pose->posed[joint->parent]);
        if (!sc_matrix_invert(&pose->posed[i], &pose->unbind[i]))
            pose->unbind[i] = sc_matrix_identity();
    }
    return copy_tracks(pose, scene, SC_TARGET_JOINT, skeleton->first_joint, count);
}

static bool fill(sc_pose *pose, const sc_scene *scene, const sc_model *model, uint32_t morph_count)
{
    const sc_skeleton *skeleton = model->skeleton == SC_NONE ? NULL : &scene->skeletons.data[model->skeleton];
    pose->tracks = SC_ARRAY(&pose->arena, sc_track, (skeleton ? 3 * skeleton->joint_count : 0) + morph_count);
    pose->weights = SC_ARRAY(&pose->arena, float, morph_count);
    if (!pose->tracks || !pose->weights || (skeleton && !copy_skeleton(pose, scene, skeleton)))
        return false;
    for (uint32_t i = 0; i < morph_count; i++)
        pose->weights[i] = scene->morphs.data[model->first_morph + i].weight;
    return copy_tracks(pose, scene, SC_TARGET_MORPH, model->first_morph, morph_count);
}

sc_pose *sc_pose_create(const sc_projection *p, const sc_scene *scene, const sc_model *model,
                        sc_drawing *drawing)
{
    sc_arena arena = SC_ARENA(scene->context);
    sc_pose *pose = SC_NEW(&arena, sc_pose);
    if (!pose)
        return NULL;
    pose->arena = arena;
    if (!fill(pose, scene, model, drawing->shown.mesh->morph_count)) {
        sc_pose_release(pose);
        return NULL;
    }
    sc_pose_set_time(pose, p);
    drawing->shown.joint_count = pose->joint_count;
    drawing->shown.joint_matrices = pose->matrices;
    drawing->shown.morph_weights = drawing->shown.mesh->morph_count ? pose->weights : NULL;
    return pose;
}

/* A joint has three tracks in a row, or one of matrices. Gives how many were read. */
static uint32_t pose_joint(const sc_track *tracks, double time, sc_matrix *local)
{
    float v[16];
    sc_keys_value(&tracks->keys, tracks->property, time, v);
    if (tracks->property == SC_PROPERTY_MATRIX) {
        for (size_t k = 0; k < 16; k++)
            local->m[k / 4][k % 4] = v[k];
        return 1;
    }
    sc_keys_value(&tracks[1].keys, SC_PROPERTY_ROTATION, time, v + 3);
    sc_keys_value(&tracks[2].keys, SC_PROPERTY_SCALE, time, v + 7);
    *local = sc_trs_matrix(&(sc_trs){{v[0], v[1], v[2]}, {v[3], v[4], v[5], v[6]}, {v[7], v[8], v[9]}});
    return 3;
}

static bool store(float *place, float value)
{
    bool differs = *place != value;
    *place = value;
    return differs;
}

bool sc_pose_set_time(sc_pose *pose, const sc_projection *p)
{
    bool moved = false;
    for (uint32_t i = 0; i < pose->track_count;) {
        const sc_track *track = &pose->tracks[i];
        if (track->target == SC_TARGET_JOINT) {
            i += pose_joint(track, p->info.time, &pose->joints[track->index].pose);
            continue;
        }
        float weight;
        sc_keys_value(&track->keys, track->property, p->info.time, &weight);
        moved |= store(&pose->weights[track->index], weight);
        i++;
    }
    for (uint32_t i = 0; i < pose->joint_count; i++) {
        const sc_joint *joint = &pose->joints[i];
        pose->posed[i] = joint->parent == SC_NONE
                             ? joint->pose
                             : sc_matrix_multiply(&joint->pose, &pose->posed[joint->parent]);
        sc_matrix skin = sc_matrix_multiply(&pose->unbind[i], &pose->posed[i]);
        skin = sc_in_world(p, &skin);
        for (size_t k = 0; k < 16; k++)
            moved |= store(&pose->matrices[16 * i + k], (float)skin.m[k / 4][k % 4]);
    }
    return moved;
}

bool sc_pose_has_tracks(const sc_pose *pose)
{
    return pose->track_count;
}

void sc_pose_release(sc_pose *pose)
{
    sc_arena arena = pose ? pose->arena : (sc_arena){0};
    if (pose)
        sc_arena_release(&arena);
}

/* Node records. A scene's node keeps its index as its id, and may get helpers around it.
 *
 * A node with translation, rotation and scale tracks must rest at the identity, and yet show its pose before
 * playback. So it is three: a base at the pose's place, a mover that is keyed relative to that, and the node
 * itself with the pose's scale. Any that would be the identity is left out.
 *
 * Visibility scales a gate just above what is drawn, so that it disturbs no other node. */
#include <math.h>

#include "base/token.h"
#include "protocol/writing.h"

typedef enum helper { ITSELF, MIRROR, GATE, MOVER, BASE } helper;

static uint32_t helper_id(const sc_writing *w, helper kind, uint32_t node)
{
    return (uint32_t)w->scene->nodes.count * kind + node;
}

uint32_t sc_holder_id(const sc_writing *w, uint32_t node, uint32_t space)
{
    return w->visibility && w->visibility[node] ? helper_id(w, GATE, node) : space;
}

uint32_t sc_mirror_id(const sc_writing *w, uint32_t node)
{
    return helper_id(w, MIRROR, node);
}

static uint32_t put_transform(sc_writing *w, uint32_t transform)
{
    if (w->matrix_at[transform] == SC_NONE)
        w->matrix_at[transform] = sc_put_matrix(w, &w->scene->transforms.data[transform]);
    return w->matrix_at[transform];
}

static uint32_t write_node(sc_writing *w, helper kind, uint32_t node, uint32_t parent, uint32_t matrix_at)
{
    static const char suffixes[][14] = {"", "", " (visibility)", " (motion)", " (pose)"};
    scrim_context *context = w->scene->context;
    sc_token name = w->scene->nodes.data[node].name;
    if (kind == MIRROR)
        name = sc_token_from(context, SC_STR("Mirrored instances"));
    else if (kind != ITSELF)
        name = sc_token_join(context, sc_token_str(context, name), sc_str_from(suffixes[kind]));
    sc_node_record record = {helper_id(w, kind, node), parent, sc_put_name(w, name), matrix_at};
    SC_ADD_RECORD(w, SC_OP_NODE, record);
    w->statistics->nodes++;
    return record.id;
}

static bool is_identity(const sc_matrix *matrix)
{
    bool identity = true;
    for (int i = 0; i < 16; i++)
        identity &= fabs(matrix->m[i / 4][i % 4] - (i % 5 == 0)) < 1e-7;
    return identity;
}

typedef struct split_pose {
    sc_trs pose;
    sc_matrix unbase;
} split_pose;

static void make_relative(const void *user, sc_property property, float *value)
{
    const split_pose *split = user;
    double v[4] = {value[0], value[1], value[2], property == SC_PROPERTY_ROTATION ? value[3] : 0};
    if (property == SC_PROPERTY_TRANSLATION) {
        sc_matrix_transform_point(&split->unbase, v, v);
    } else if (property == SC_PROPERTY_SCALE) {
        for (int k = 0; k < 3; k++)
            v[k] /= split->pose.scale[k];
    } else {
        sc_quat p = split->pose.rotation, q = {v[0], v[1], v[2], v[3]};
        v[0] = p.w * q.x - p.x * q.w - p.y * q.z + p.z * q.y;
        v[1] = p.w * q.y - p.y * q.w - p.z * q.x + p.x * q.z;
        v[2] = p.w * q.z - p.z * q.w - p.x * q.y + p.y * q.x;
        v[3] = p.w * q.w + p.x * q.x + p.y * q.y + p.z * q.z;
    }
    for (size_t k = 0; k < sc_property_width(property); k++)
        value[k] = sc_nearest_float(v[k]);
}

static void write_moving_node(sc_writing *w, uint32_t id, uint32_t parent, const sc_track *tracks)
{
    static const float shown = 1;
    uint32_t transform = w->scene->nodes.data[id].transform;
    const sc_matrix *pose = &w->scene->transforms.data[transform];
    split_pose split = {.unbase = sc_matrix_identity()};
    sc_trs_from_matrix(pose, &split.pose);
    sc_trs place = split.pose;
    double *scale = split.pose.scale;
    /* No scale is relative to zero. Then the mover takes all of it, and playback clears the node's own. */
    bool flat = SC_MIN(fabs(scale[0]), SC_MIN(fabs(scale[1]), fabs(scale[2]))) < 1e-12;
    for (int k = 0; k < 3; k++) {
        place.scale[k] = 1;
        scale[k] = flat ? 1 : scale[k];
    }
    sc_matrix base = sc_trs_matrix(&place);
    sc_matrix_invert(&base, &split.unbase);
    sc_matrix own = sc_matrix_multiply(pose, &split.unbase);
    memcpy(own.m[3], (const double[]){0, 0, 0, 1}, sizeof own.m[3]);

    if (!is_identity(&base))
        parent = write_node(w, BASE, id, parent, sc_put_matrix(w, &base));
    uint32_t mover =
        write_node(w, is_identity(&own) ? ITSELF : MOVER, id, parent, put_transform(w, SC_IDENTITY));
    if (mover != id)
        write_node(w, ITSELF, id, mover, sc_put_matrix(w, &own));
    for (int i = 0; i < 3; i++)
        sc_queue_track(w, &(sc_track_order){{SC_TARGET_NODE, mover, tracks[i].property, tracks[i].keys},
                                            make_relative,
                                            &split,
                                            transform});
    if (flat)
        sc_queue_track(
            w,
            &(sc_track_order){
                .track = {SC_TARGET_NODE, id, SC_PROPERTY_VISIBILITY, {1, &w->scene->start_time, &shown}}});
}

static void write_gate(sc_writing *w, uint32_t node, uint32_t space)
{
    static const sc_matrix nothing = {.m[3][3] = 1};
    if (sc_holder_id(w, node, space) == space)
        return;
    bool hidden = w->scene->nodes.data[node].hidden;
    uint32_t id =
        write_node(w, GATE, node, space, hidden ? sc_put_matrix(w, &nothing) : put_transform(w, SC_IDENTITY));
    sc_queue_track(
        w, &(sc_track_order){.track = {SC_TARGET_NODE, id, SC_PROPERTY_VISIBILITY, *w->visibility[node]}});
}

static void write_holders(sc_writing *w)
{
    const sc_scene *scene = w->scene;
    for (size_t i = 0; w->visibility && i < scene->placements.count; i++)
        if (i == 0 || scene->placements.data[i].node != scene->placements.data[i - 1].node)
            write_gate(w, scene->placements.data[i].node, scene->placements.data[i].space);
    uint32_t mirrored = SC_NONE;
    for (size_t i = 0; i < scene->batches.count; i++) {
        const sc_batch *batch = &scene->batches.data[i];
        if (i == 0 || batch->node != batch[-1].node)
            write_gate(w, batch->node, batch->node);
        if (batch->node == mirrored || !w->packer->sets.data[batch->set].count[SC_MIRRORED])
            continue;
        mirrored = batch->node;
        sc_matrix mirror = sc_matrix_scale((const double[]){-1, 1, 1});
        write_node(w, MIRROR, mirrored, sc_holder_id(w, mirrored, mirrored), sc_put_matrix(w, &mirror));
    }
}

void sc_write_nodes(sc_writing *w)
{
    for (uint32_t id = 0; id < w->scene->nodes.count; id++) {
        const sc_node *node = &w->scene->nodes.data[id];
        const sc_track *track = w->node_tracks ? w->node_tracks[id] : NULL;
        uint32_t parent = node->resets ? SC_NONE : node->parent;
        if (track && track->property == SC_PROPERTY_TRANSLATION) {
            write_moving_node(w, id, parent, track);
            continue;
        }
        write_node(w, ITSELF, id, parent, put_transform(w, node->transform));
        if (track)
            sc_queue_track(w, &(sc_track_order){.track = *track});
    }
    write_holders(w);
}

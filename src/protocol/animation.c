/* Skeleton, MorphTarget and Animation records. */
#include <math.h>

#include "protocol/writing.h"

/* Babylon.js holds a matrix key until the next, so a matrix is keyed about as often as a display draws. */
enum { MATRIX_RATE = 60, MAX_ADDED_KEYS = 8192 };

/* Visible where both are. NULL on failure. */
static const sc_keys *intersect(sc_writing *w, const sc_keys *a, const sc_keys *b)
{
    double *times = SC_ARRAY(&w->arena, double, (size_t)a->count + b->count);
    float *values = SC_ARRAY(&w->arena, float, (size_t)a->count + b->count);
    sc_keys both = {0, times, values};
    for (uint32_t i = 0, k = 0; times && values && (i < a->count || k < b->count);) {
        double time =
            k == b->count || (i < a->count && a->times[i] < b->times[k]) ? a->times[i] : b->times[k];
        i += i < a->count && a->times[i] == time;
        k += k < b->count && b->times[k] == time;
        times[both.count] = time;
        values[both.count] = a->values[i ? i - 1 : 0] * b->values[k ? k - 1 : 0];
        both.count += !both.count || values[both.count] != values[both.count - 1];
    }
    return both.count ? sc_arena_copy(&w->arena, &both, 1, sizeof both) : NULL;
}

bool sc_index_tracks(sc_writing *w)
{
    const sc_scene *scene = w->scene;
    if (!scene->tracks.count)
        return true;
    w->node_tracks = (const sc_track **)sc_arena_zeroed(&w->arena, scene->nodes.count, sizeof(void *));
    w->morph_tracks = (const sc_track **)sc_arena_zeroed(&w->arena, scene->morphs.count, sizeof(void *));
    w->visibility = (const sc_keys **)sc_arena_zeroed(&w->arena, scene->nodes.count, sizeof(void *));
    if (!w->node_tracks || !w->morph_tracks || !w->visibility)
        return false;
    for (size_t i = scene->tracks.count; i-- > 0;) {
        const sc_track *track = &scene->tracks.data[i];
        if (track->property == SC_PROPERTY_VISIBILITY)
            w->visibility[track->index] = &track->keys;
        else if (track->target != SC_TARGET_JOINT)
            (track->target == SC_TARGET_NODE ? w->node_tracks : w->morph_tracks)[track->index] = track;
    }
    for (size_t i = 0; i < scene->nodes.count; i++) {
        uint32_t parent = scene->nodes.data[i].parent;
        const sc_keys *own = w->visibility[i], *above = parent == SC_NONE ? NULL : w->visibility[parent];
        if (above && !(w->visibility[i] = own ? intersect(w, own, above) : above))
            return false;
    }
    return true;
}

/* Keys as they will lie in the data buffer. */
typedef struct key_list {
    const sc_track_order *order;
    double rate;
    size_t width;
    uint32_t count;
    float *times, *values;
} key_list;

/* Lite divides times by the rate in floats, and refuses any that then meet. The later of those wins. */
static void add_key(key_list *list, double time, double from)
{
    const sc_track *track = &list->order->track;
    float at = sc_nearest_float(time), seconds = sc_nearest_float((double)at / list->rate);
    if (list->count && fabsf(seconds) == FLT_MAX)
        return;
    if (list->count && seconds <= sc_nearest_float((double)list->times[list->count - 1] / list->rate))
        list->count--;
    else
        list->times[list->count] = fabsf(seconds) == FLT_MAX ? 0 : at;
    float *value = list->values + list->width * list->count++;
    sc_keys_value(&track->keys, track->property, from, value);
    if (list->order->adjust)
        list->order->adjust(list->order->user, track->property, value);
    for (size_t i = 1; track->property == SC_PROPERTY_VISIBILITY && i < list->width; i++)
        value[i] = i == 15 ? 1 : i % 5 == 0 ? value[0] : 0;
}

/* The change ends just before its time, so that no rounding leaves a paused frame part of the way through. */
static void add_switch(key_list *list, double before, double time)
{
    double instant = SC_MIN(SC_MAX(0x1p-11, fabs(time) * 0x1p-22), (time - before) / 4);
    add_key(list, time - 2 * instant, before);
    add_key(list, time - instant, time);
}

/* A power of two, so that whole time codes are among its multiples while there is room for them. */
static double matrix_step(const key_list *list, const sc_keys *keys)
{
    double step = 1;
    while (step * MATRIX_RATE > list->rate * 1.25 && step > 0x1p-8)
        step /= 2;
    while (step * MAX_ADDED_KEYS < keys->times[keys->count - 1] - keys->times[0])
        step *= 2;
    return step;
}

/* Matrices get more keys a `step` apart, unless that is 0. */
static void add_keys(key_list *list, double step)
{
    const sc_keys *keys = &list->order->track.keys;
    sc_property property = list->order->track.property;
    for (uint32_t i = 0; i < keys->count; i++) {
        double time = keys->times[i], before = keys->times[i ? i - 1 : 0];
        const float *value = keys->values + i * list->width;
        if (i && step > 0 &&
            memcmp((const void *)(value - list->width), value, list->width * sizeof *value) != 0) {
            double first = floor(before / step) + 1;
            for (int k = 0; k < ceil(time / step) - first && k < (time - before) / step; k++)
                add_key(list, (first + k) * step, (first + k) * step);
        }
        if (i && property == SC_PROPERTY_VISIBILITY)
            add_switch(list, before, time);
        else
            add_key(list, time, time);
    }
}

/* A group spans its keys, so the first track is stretched over the scene's whole range. */
static void put_keys(sc_writing *w, const sc_track_order *order, sc_animation_record *record)
{
    const sc_scene *scene = w->scene;
    const sc_keys *keys = &order->track.keys;
    size_t most =
        2 * (size_t)keys->count + 2 + (order->track.property == SC_PROPERTY_MATRIX ? MAX_ADDED_KEYS + 1 : 0);
    sc_arena_reset(&w->scratch);
    key_list list = {order,
                     (float)scene->time_codes_per_second,
                     record->width,
                     0,
                     SC_ARRAY(&w->scratch, float, most),
                     sc_arena_array(&w->scratch, most, record->width * sizeof(float))};
    if (!list.times || !list.values)
        return;
    if (!w->tracks.count)
        add_key(&list, scene->start_time, scene->start_time);
    bool matrices = order->track.property == SC_PROPERTY_MATRIX;
    w->coarse |= matrices && w->matrix_bytes > scene->context->limits[SCRIM_LIMIT_ANIMATION_BYTES];
    add_keys(&list, matrices && !w->coarse ? matrix_step(&list, keys) : 0);
    w->matrix_bytes += matrices ? list.count * sizeof(float[17]) : 0;
    if (!w->tracks.count)
        add_key(&list, scene->end_time, scene->end_time);
    record->key_count = list.count;
    record->times_at = sc_packer_put(w->packer, list.times, list.count * sizeof(float));
    record->values_at = sc_packer_put(w->packer, list.values, list.count * list.width * sizeof(float));
}

_Static_assert((int)SC_TARGET_MORPH == SC_RECORD_ON_MORPH && (int)SC_PROPERTY_WEIGHT == SC_RECORD_WEIGHT,
               "targets and properties are numbered as the protocol numbers them");

void sc_queue_track(sc_writing *w, const sc_track_order *order)
{
    const sc_track *track = &order->track;
    sc_property property = track->property == SC_PROPERTY_VISIBILITY ? SC_PROPERTY_MATRIX : track->property;
    sc_map_value *known = sc_map_insert(w->scene->context, &w->tracks_by_times, (uintptr_t)track->keys.times);
    const sc_packed_track *twin = known && known->number ? &w->tracks.data[known->number - 1] : NULL;
    sc_packed_track packed = {{.property = property, .width = (uint32_t)sc_property_width(property)},
                              track->keys.values,
                              order->pose};
    if (twin && twin->values == packed.values && twin->pose == packed.pose)
        packed = *twin;
    else
        put_keys(w, order, &packed.record);
    packed.record.target_kind = track->target;
    packed.record.target = track->index;
    if (SC_PUSH(w->scene->context, &w->tracks, packed) && known)
        known->number = w->tracks.count;
}

void sc_write_skeletons(sc_writing *w)
{
    const sc_scene *scene = w->scene;
    for (uint32_t id = 0; id < scene->skeletons.count; id++) {
        const sc_skeleton *skeleton = &scene->skeletons.data[id];
        sc_arena_reset(&w->scratch);
        sc_joint_record *joints = SC_ARRAY(&w->scratch, sc_joint_record, skeleton->joint_count);
        if (!joints)
            return;
        for (uint32_t i = 0; i < skeleton->joint_count; i++) {
            const sc_joint *joint = &scene->joints.data[skeleton->first_joint + i];
            joints[i] = (sc_joint_record){joint->parent, skeleton->first_joint + i,
                                          sc_put_name(w, joint->name), 0, 0};
            joints[i].rest_at = sc_put_matrix(w, &joint->pose);
            joints[i].bind_at = sc_put_matrix(w, &joint->bind);
        }
        sc_skeleton_record record = {id, sc_put_name(w, skeleton->name), skeleton->joint_count, 0};
        record.joints_at = sc_packer_put(w->packer, joints, skeleton->joint_count * sizeof *joints);
        SC_ADD_RECORD(w, SC_OP_SKELETON, record);
    }
    for (size_t i = 0; i < scene->tracks.count; i++)
        if (scene->tracks.data[i].target == SC_TARGET_JOINT)
            sc_queue_track(w, &(sc_track_order){.track = scene->tracks.data[i]});
}

void sc_write_morphs(sc_writing *w, uint32_t mesh, const sc_model *model)
{
    const sc_geometry *geometry = &w->scene->geometries.data[model->geometry];
    uint32_t stream_size = geometry->vertex_count * 3 * (uint32_t)sizeof(float);
    for (uint32_t i = 0; i < geometry->morph_count; i++) {
        const sc_morph *morph = &w->scene->morphs.data[model->first_morph + i];
        const sc_track *track = w->morph_tracks ? w->morph_tracks[model->first_morph + i] : NULL;
        const sc_geometry_record *packed = &w->packer->geometries.data[model->geometry];
        uint32_t at =
            packed->indices_at + packed->index_count * (uint32_t)sizeof(uint32_t) + 2 * i * stream_size;
        sc_morph_record record = {w->morph_count++,       mesh, sc_put_name(w, morph->name),
                                  geometry->vertex_count, at,   at + stream_size,
                                  morph->weight};
        SC_ADD_RECORD(w, SC_OP_MORPH_TARGET, record);
        if (track)
            sc_queue_track(
                w, &(sc_track_order){.track = {SC_TARGET_MORPH, record.id, track->property, track->keys}});
    }
}

static bool changes_before_zero(const sc_track *track)
{
    size_t size = sc_property_width(track->property) * sizeof(float);
    bool changes = false;
    for (uint32_t i = 1;
         i < track->keys.count && track->keys.times[i - (track->property != SC_PROPERTY_VISIBILITY)] < 0; i++)
        changes |= memcmp(track->keys.values, (const char *)track->keys.values + i * size, size) != 0;
    return changes;
}

void sc_write_animations(sc_writing *w, sc_diagnostics *diagnostics)
{
    for (size_t i = 0; i < w->tracks.count; i++)
        SC_ADD_RECORD(w, SC_OP_ANIMATION, w->tracks.data[i].record);
    if (w->coarse)
        sc_warn(diagnostics, "approximate-motion", (sc_place){0},
                "past the limit animation-bytes, shearing transforms get too few keys for Babylon.js to play "
                "them smoothly");
    bool early = false;
    for (size_t i = 0; i < w->scene->tracks.count; i++)
        early |= changes_before_zero(&w->scene->tracks.data[i]);
    if (early)
        sc_warn(diagnostics, "negative-time", (sc_place){0},
                "things move before time code 0, which Babylon.js plays as a pause; Lite plays it all");
}

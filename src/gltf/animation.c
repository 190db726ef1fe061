/* The scene's tracks as one animation, in seconds from its start. Nodes that move alike share samplers. */
#include <math.h>

#include "gltf/builder.h"

enum { MOST_HALVINGS = 6 }; /* of the time between two matrices */

typedef SC_VEC(double) time_list;

bool sc_gltf_index_tracks(sc_gltf_builder *b)
{
    const sc_scene *scene = b->scene;
    const size_t counts[] = {scene->nodes.count, scene->joints.count, scene->morphs.count};
    for (size_t target = 0; target < SC_COUNT(counts); target++)
        if (!(b->tracks[target] = sc_arena_zeroed(&b->arena, counts[target], sizeof(sc_gltf_tracks))))
            return false;
    for (uint32_t i = (uint32_t)scene->tracks.count; i > 0; i--) {
        const sc_track *track = &scene->tracks.data[i - 1];
        sc_gltf_tracks *own = &b->tracks[track->target][track->index];
        *(track->property == SC_PROPERTY_VISIBILITY ? &own->visibility : &own->motion) = i;
    }
    b->switches = SC_ARRAY(&b->arena, uint32_t, scene->nodes.count);
    for (uint32_t i = 0; b->switches && i < scene->nodes.count; i++) {
        uint32_t parent = scene->nodes.data[i].parent;
        b->switches[i] = b->tracks[SC_TARGET_NODE][i].visibility ? i
                         : parent == SC_NONE                     ? SC_NONE
                                                                 : b->switches[parent];
    }
    return b->switches;
}

static float seconds(const sc_gltf_builder *b, double time)
{
    return sc_nearest_float((time - b->scene->start_time) / b->scene->time_codes_per_second);
}

static uint32_t add_times(sc_gltf_builder *b, const double *times, size_t count)
{
    float *made = SC_ARRAY(&b->document->arena, float, count);
    for (size_t i = 0; made && times && i < count; i++)
        made[i] = fmaxf(seconds(b, times[i]), i ? nextafterf(made[i - 1], INFINITY) : 0);
    return sc_gltf_add_accessor(b->document, (sc_gltf_array){made, count, 1, SC_GLTF_FLOAT, .bounded = true});
}

/* Some readers blend quaternions without looking for the shorter arc. */
static void align_rotations(float *keys, size_t count)
{
    for (size_t i = 1; keys && i < count; i++) {
        float *q = keys + 4 * i, *before = q - 4;
        float sign = q[0] * before[0] + q[1] * before[1] + q[2] * before[2] + q[3] * before[3] < 0 ? -1 : 1;
        for (int k = 0; k < 4; k++)
            q[k] *= sign;
    }
}

/* `values` lie in the document's arena. */
static uint32_t add_sampler(sc_gltf_builder *b, uint32_t times, float *values, size_t count, unsigned width,
                            bool steps)
{
    if (width == 4)
        align_rotations(values, count);
    sc_json *json = sc_gltf_begin(b->document, SC_GLTF_KEYS);
    sc_gltf_index(json, "input", times);
    sc_gltf_index(
        json, "output",
        sc_gltf_add_accessor(b->document, (sc_gltf_array){values, count, width, .component = SC_GLTF_FLOAT}));
    if (steps)
        sc_json_string(sc_json_key(json, "interpolation"), "STEP");
    return sc_gltf_end(b->document, SC_GLTF_KEYS);
}

static void add_channel(sc_gltf_builder *b, uint32_t sampler, uint32_t node, sc_property property)
{
    static const char *const paths[] = {[SC_PROPERTY_TRANSLATION] = "translation",
                                        [SC_PROPERTY_ROTATION] = "rotation",
                                        [SC_PROPERTY_SCALE] = "scale",
                                        [SC_PROPERTY_WEIGHT] = "weights"};
    sc_json *json = sc_gltf_begin(b->document, SC_GLTF_CHANNELS);
    sc_gltf_index(json, "sampler", sampler);
    sc_json_begin_object(sc_json_key(json, "target"));
    sc_gltf_index(json, "node", node - 1);
    sc_json_string(sc_json_key(json, "path"), paths[property]);
    sc_json_end_object(json);
    sc_gltf_end(b->document, SC_GLTF_CHANNELS);
}

static uint32_t add_plain_track(sc_gltf_builder *b, const sc_track *track)
{
    const sc_keys *keys = &track->keys;
    unsigned width = (unsigned)sc_property_width(track->property);
    uint32_t *times = sc_gltf_made(b, SC_MADE_TIMES, (uint64_t[]){(uintptr_t)keys->times, keys->count},
                                   2 * sizeof(uint64_t));
    if (times && *times == SC_NONE)
        *times = add_times(b, keys->times, keys->count);
    float *values = sc_arena_copy(&b->document->arena, keys->values, keys->count, width * sizeof(float));
    return add_sampler(b, times ? *times : 0, values, keys->count, width, false);
}

/* A matrix track as two nodes' keys, with more between where those would stray from it. */
typedef struct splitting {
    sc_gltf_builder *b;
    const sc_keys *keys;
    time_list times;
    SC_VEC(sc_gltf_split) splits;
} splitting;

static sc_matrix matrix_at(const sc_keys *keys, double time)
{
    float values[16];
    sc_keys_value(keys, SC_PROPERTY_MATRIX, time, values);
    sc_matrix matrix = sc_gltf_widen(values);
    for (int row = 0; row < 4; row++)
        matrix.m[row][3] = row == 3;
    return matrix;
}

static bool blends_to(const sc_gltf_split *a, const sc_gltf_split *b, const sc_matrix *wanted)
{
    sc_trs trs = {.rotation = sc_quat_slerp(a->trs.rotation, b->trs.rotation, 0.5)};
    double size = 0, miss = 0;
    for (int k = 0; k < 3; k++)
        trs.scale[k] = (a->trs.scale[k] + b->trs.scale[k]) / 2;
    sc_matrix turn = sc_matrix_from_quat(sc_quat_slerp(a->turn, b->turn, 0.5)), rest = sc_trs_matrix(&trs);
    sc_matrix blend = sc_matrix_multiply(&turn, &rest);
    for (int i = 0; i < 9; i++) {
        size = fmax(size, fabs(wanted->m[i / 3][i % 3]));
        miss = fmax(miss, fabs(wanted->m[i / 3][i % 3] - blend.m[i / 3][i % 3]));
    }
    return miss <= 5e-4 * size;
}

static bool can_spend(sc_gltf_builder *b, uint64_t bytes)
{
    if (bytes > b->context->limits[SCRIM_LIMIT_ANIMATION_BYTES] - b->animation_bytes)
        return false;
    b->animation_bytes += bytes;
    return true;
}

static void split_until(splitting *s, double time, unsigned halvings)
{
    sc_gltf_builder *b = s->b;
    const sc_gltf_split *last = s->splits.count ? &s->splits.data[s->splits.count - 1] : NULL;
    sc_matrix matrix = matrix_at(s->keys, time);
    sc_gltf_split split = sc_gltf_split_matrix(&matrix, last ? last->turn : (sc_quat){.w = 1});
    if (last && halvings < MOST_HALVINGS) {
        double before = s->times.data[s->times.count - 1], middle = (before + time) / 2;
        matrix = matrix_at(s->keys, middle);
        if (seconds(b, before) < seconds(b, middle) && seconds(b, middle) < seconds(b, time) &&
            !blends_to(last, &split, &matrix) && can_spend(b, sizeof split)) {
            split_until(s, middle, halvings + 1);
            split_until(s, time, halvings + 1);
            return;
        }
    }
    if (SC_RESERVE(b->context, &s->times, 1) && SC_PUSH(b->context, &s->splits, split))
        s->times.data[s->times.count++] = time;
}

/* Gives the first of four samplers: translation, rotation, scale and turn. */
static uint32_t add_matrix_track(sc_gltf_builder *b, const sc_keys *keys)
{
    static const struct {
        size_t offset;
        unsigned width;
    } parts[] = {{offsetof(sc_gltf_split, trs.translation), 3},
                 {offsetof(sc_gltf_split, trs.rotation), 4},
                 {offsetof(sc_gltf_split, trs.scale), 3},
                 {offsetof(sc_gltf_split, turn), 4}};
    splitting s = {b, .keys = keys};
    for (uint32_t i = 0; i < keys->count; i++)
        split_until(&s, keys->times[i], 0);
    uint32_t first = b->document->lists[SC_GLTF_KEYS].count,
             times = add_times(b, s.times.data, s.times.count);
    for (size_t part = 0; part < SC_COUNT(parts); part++) {
        unsigned width = parts[part].width;
        float *values = sc_arena_array(&b->document->arena, s.splits.count, width * sizeof(float));
        for (size_t i = 0; values && i < s.splits.count; i++) {
            double numbers[4];
            memcpy(numbers, (const char *)&s.splits.data[i] + parts[part].offset, width * sizeof(double));
            for (unsigned k = 0; k < width; k++)
                values[i * width + k] = sc_nearest_float(numbers[k]);
        }
        add_sampler(b, times, values, s.splits.count, width, false);
    }
    SC_VEC_FREE(b->context, &s.times);
    SC_VEC_FREE(b->context, &s.splits);
    return first;
}

void sc_gltf_animate(sc_gltf_builder *b, uint32_t node, uint32_t track)
{
    const sc_track *tracks = &b->scene->tracks.data[track];
    bool shears = tracks->property == SC_PROPERTY_MATRIX;
    uint32_t *first = sc_gltf_made(b, SC_MADE_TRACK, &track, sizeof track);
    if (!first)
        return;
    if (*first == SC_NONE) {
        *first = shears ? add_matrix_track(b, &tracks->keys) : add_plain_track(b, tracks);
        for (size_t i = 1; !shears && i < 3; i++)
            add_plain_track(b, &tracks[i]);
    }
    for (sc_property property = 0; property <= SC_PROPERTY_SCALE; property++)
        add_channel(b, *first + property, shears ? b->nodes.data[node].parent : node, property);
    if (shears)
        add_channel(b, *first + 3, node, SC_PROPERTY_ROTATION);
}

static void gather_times(sc_gltf_builder *b, time_list *times, uint32_t track)
{
    const sc_keys *keys = &b->scene->tracks.data[track].keys;
    for (uint32_t i = 0; i < keys->count; i++)
        (void)SC_PUSH(b->context, times, keys->times[i]);
}

static void settle_times(time_list *times)
{
    times->count = sc_sort_distinct(times->data, times->count, sizeof(double), sc_double_order, NULL);
}

/* glTF keys all of a mesh's weights at once. */
static uint32_t add_weights(sc_gltf_builder *b, const sc_model *model, size_t count, const time_list *times)
{
    const sc_morph *morphs = &b->scene->morphs.data[model->first_morph];
    const sc_gltf_tracks *tracks = &b->tracks[SC_TARGET_MORPH][model->first_morph];
    if (!can_spend(b, (uint64_t)times->count * count * sizeof(float))) {
        sc_warn(b->diagnostics, "not-in-gltf", (sc_place){0},
                "the weights of %zu morph targets are past the animation-bytes limit, so they hold still",
                count);
        return SC_NONE;
    }
    float *values = sc_arena_array(&b->document->arena, times->count, count * sizeof(float));
    for (size_t key = 0; values && times->data && key < times->count; key++)
        for (size_t i = 0; i < count; i++) {
            values[key * count + i] = morphs[i].weight;
            if (tracks[i].motion)
                sc_keys_value(&b->scene->tracks.data[tracks[i].motion - 1].keys, SC_PROPERTY_WEIGHT,
                              times->data[key], &values[key * count + i]);
        }
    return add_sampler(b, add_times(b, times->data, times->count), values, times->count * count, 1, false);
}

void sc_gltf_animate_weights(sc_gltf_builder *b, uint32_t node, uint32_t model)
{
    const uint32_t still = SC_NONE - 1;
    const sc_model *drawn = &b->scene->models.data[model];
    size_t count = drawn->geometry == SC_NONE ? 0 : b->scene->geometries.data[drawn->geometry].morph_count;
    uint32_t *sampler = count ? sc_gltf_made(b, SC_MADE_WEIGHTS, &model, sizeof model) : NULL;
    if (sampler && *sampler == SC_NONE) {
        time_list times = {0};
        for (size_t i = 0; i < count; i++)
            if (b->tracks[SC_TARGET_MORPH][drawn->first_morph + i].motion)
                gather_times(b, &times, b->tracks[SC_TARGET_MORPH][drawn->first_morph + i].motion - 1);
        settle_times(&times);
        uint32_t made = times.count ? add_weights(b, drawn, count, &times) : SC_NONE;
        *sampler = SC_MIN(made, still);
        SC_VEC_FREE(b->context, &times);
    }
    if (sampler && *sampler != still)
        add_channel(b, *sampler, node, SC_PROPERTY_WEIGHT);
}

static uint32_t switch_above(const sc_gltf_builder *b, uint32_t node)
{
    uint32_t parent = b->scene->nodes.data[node].parent;
    return parent == SC_NONE ? SC_NONE : b->switches[parent];
}

/* A scale that is 1 while the node and all above it are visible. */
static uint32_t add_switch(sc_gltf_builder *b, uint32_t node)
{
    const sc_gltf_tracks *tracks = b->tracks[SC_TARGET_NODE];
    time_list times = {0};
    for (uint32_t at = node; at != SC_NONE; at = switch_above(b, at))
        gather_times(b, &times, tracks[at].visibility - 1);
    settle_times(&times);
    float *scales = sc_arena_array(&b->document->arena, times.count, 3 * sizeof(float));
    for (size_t key = 0; scales && times.data && key < times.count; key++) {
        float shown = 1;
        for (uint32_t at = node; shown != 0 && at != SC_NONE; at = switch_above(b, at))
            sc_keys_value(&b->scene->tracks.data[tracks[at].visibility - 1].keys, SC_PROPERTY_VISIBILITY,
                          times.data[key], &shown);
        scales[3 * key] = scales[3 * key + 1] = scales[3 * key + 2] = shown;
    }
    uint32_t sampler = add_sampler(b, add_times(b, times.data, times.count), scales, times.count, 3, true);
    SC_VEC_FREE(b->context, &times);
    return sampler;
}

uint32_t sc_gltf_gate(sc_gltf_builder *b, uint32_t parent, uint32_t shown)
{
    uint32_t nearest = b->switches[shown];
    uint32_t *sampler = nearest == SC_NONE ? NULL : sc_gltf_made(b, SC_MADE_SWITCH, &nearest, sizeof nearest);
    if (!sampler)
        return parent;
    if (*sampler == SC_NONE)
        *sampler = add_switch(b, nearest);
    uint32_t gate = sc_gltf_add_node(b, parent, SC_STR(""));
    for (int k = 0; k < 3; k++)
        b->nodes.data[gate].trs.scale[k] = !b->scene->nodes.data[shown].hidden;
    add_channel(b, *sampler, gate, SC_PROPERTY_SCALE);
    return gate;
}

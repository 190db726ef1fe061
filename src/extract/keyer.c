/* Every target is keyed at the signal's times. Each interval between them is then probed, and halved for
 * those targets that blending would get wrong. Transforms are tried as translation, rotation and scale
 * first; those that turn out to shear are keyed again as matrices. */
#include "extract/keyer.h"

enum { MAX_DEPTH = 48, TRS_WIDTH = 10, MAX_WIDTH = 16, READING_COST = 4 };

/* Errors are shares of a radian, a scale, a weight, or the distance travelled. Whole time codes are what
 * people compare, so they are held closer than what lies between. */
static const double whole_tolerance = 2e-5, fine_tolerance = 4e-4, float_noise = 4e-7;

/* No whole number of turns brings this share of an interval back to where blending would put it. */
static const double probe_share = 0.381966011250105;

typedef struct sample {
    double numbers[MAX_WIDTH]; /* as they are keyed */
    bool absent, sheared;
} sample;

typedef struct moment {
    double time;
    sample *samples;
} moment;

typedef struct target {
    double origin[3], reach; /* where it was first seen, and how far it has been from there */
    uint32_t key_count, first_key;
    int mirror; /* one more than the axis whose scale is negative whenever it mirrors; 0 until it does */
    bool seen, sheared;
} target;

typedef struct raw_key {
    double time;
    uint32_t target;
} raw_key;

typedef struct keyer {
    const sc_signal *signal;
    sc_key_budget *budget;
    sc_reader reader; /* into `readings` */
    sc_arena readings, work;
    double frame; /* in time codes */
    size_t width; /* of a key in this pass */
    sc_matrix *values, *poses;
    target *targets;
    sample *ends[2], *probe, *middles[MAX_DEPTH];
    SC_VEC(raw_key) keys;
    SC_VEC(float) floats;
    bool failed;
} keyer;

typedef struct target_list {
    uint32_t *data;
    size_t count;
} target_list;

/* Any one axis can take a mirror's sign. Keeping to the same one stops the rotation jumping. */
static void keep_mirror(target *t, sc_trs *trs)
{
    int axis = trs->scale[0] < 0 ? 0 : trs->scale[1] < 0 ? 1 : trs->scale[2] < 0 ? 2 : -1;
    if (axis >= 0 && !t->mirror)
        t->mirror = axis + 1;
    if (axis < 0 || axis == t->mirror - 1)
        return;
    double signs[3] = {1, 1, 1}, scale[3];
    signs[axis] = signs[t->mirror - 1] = -1;
    for (int k = 0; k < 3; k++) {
        scale[k] = trs->scale[k] * signs[k];
        trs->scale[k] = signs[k];
    }
    sc_matrix turned = sc_trs_matrix(trs);
    sc_trs_from_matrix(&turned, trs);
    memcpy(trs->scale, scale, sizeof scale);
}

static void take_sample(keyer *k, uint32_t index, const sc_matrix *value, sample *out)
{
    target *t = &k->targets[index];
    out->absent = isnan(value->m[0][0]);
    out->sheared = false;
    if (out->absent)
        return;
    if (k->width == TRS_WIDTH) {
        sc_trs trs;
        out->sheared = !sc_trs_from_matrix(value, &trs) && k->signal->turn_noise == 0;
        keep_mirror(t, &trs);
        memcpy(out->numbers, &trs, sizeof trs);
    } else {
        memcpy(out->numbers, value, k->width * sizeof(double));
    }
    if (isnan(k->poses[index].m[0][0]))
        k->poses[index] = *value;
    for (int i = 0; i < 3; i++) {
        t->origin[i] = t->seen ? t->origin[i] : value->m[3][i];
        t->reach = SC_MAX(t->reach, fabs(value->m[3][i] - t->origin[i]));
    }
    t->seen = true;
}

/* `samples` is allocated on first use. The moment has none on failure. */
static moment read_moment(keyer *k, double time, sample **samples, target_list list)
{
    uint64_t cost = k->signal->count + READING_COST;
    if (!*samples)
        *samples = SC_ARRAY(&k->work, sample, k->signal->count);
    k->failed |= !*samples || cost > k->budget->readings || sc_cancelled(k->work.context);
    if (k->failed)
        return (moment){time, NULL};
    k->budget->readings -= cost;
    k->reader.time = time;
    k->signal->read(k->signal->user, &k->reader, k->values);
    sc_arena_reset(&k->readings);
    for (size_t i = 0; i < list.count; i++)
        take_sample(k, list.data[i], &k->values[list.data[i]], &(*samples)[list.data[i]]);
    return (moment){time, *samples};
}

static void add_keys(keyer *k, moment at, target_list list)
{
    scrim_context *context = k->work.context;
    for (size_t i = 0; !k->failed && i < list.count; i++) {
        const sample *s = &at.samples[list.data[i]];
        target *t = &k->targets[list.data[i]];
        t->sheared |= s->sheared;
        if (s->absent || (t->sheared && k->width == TRS_WIDTH))
            continue;
        k->failed = (k->keys.count + 1) * (sizeof(raw_key) + k->width * sizeof(float)) > k->budget->bytes ||
                    !SC_RESERVE(context, &k->floats, k->width) ||
                    !SC_PUSH(context, &k->keys, (raw_key){at.time, list.data[i]});
        for (size_t n = 0; !k->failed && n < k->width; n++)
            k->floats.data[k->floats.count++] = sc_nearest_float(s->numbers[n]);
        t->key_count++;
    }
}

/* A probe between two samples. */
typedef struct trial {
    const double *a, *b, *truth;
    double share;
} trial;

/* Whether blending some of the numbers misses by more than `slack` plus a share of their size. */
static bool misses(const trial *t, size_t first, size_t count, double share, double slack)
{
    double error = 0, size = 0;
    for (size_t i = first; i < first + count; i++) {
        error = SC_MAX(error, fabs(t->a[i] + (t->b[i] - t->a[i]) * t->share - t->truth[i]));
        size = SC_MAX(size, SC_MAX(fabs(t->a[i]), fabs(t->b[i])));
    }
    return error > slack + share * size;
}

/* Tries the plain blend of the quaternions. Where that is right, a spherical one is too. Noise would hide
 * how the two differ, so turns are also kept within 25 degrees. */
static bool misses_turn(const trial *t, double tolerance)
{
    double agreement = 0, length = 0, along = 0;
    for (size_t i = 3; i < 7; i++)
        agreement += t->a[i] * t->b[i];
    for (size_t i = 3; i < 7; i++) {
        double blend = t->a[i] * (1 - t->share) + t->b[i] * copysign(t->share, agreement);
        length += blend * blend;
        along += blend * t->truth[i];
    }
    bool wide = fabs(agreement) < 0.976 && t->share < 0.5;
    return wide || 4 * (1 - along * along / length) > tolerance * tolerance;
}

static bool strays(const keyer *k, uint32_t index, moment a, moment b, moment probe)
{
    const sample *from = &a.samples[index], *to = &b.samples[index], *truth = &probe.samples[index];
    double span = b.time - a.time, tolerance = span > 1 ? whole_tolerance : fine_tolerance;
    double travel = tolerance * k->targets[index].reach;
    trial t = {from->numbers, to->numbers, truth->numbers, (probe.time - a.time) / span};
    if (truth->absent || from->absent || to->absent)
        return !truth->absent;
    if (k->width == 1)
        return misses(&t, 0, 1, 0, tolerance);
    if (k->width == MAX_WIDTH)
        return misses(&t, 0, 12, tolerance, 0) || misses(&t, 12, 3, float_noise, travel);
    /* USD blends a baked matrix number by number, which shears it a little within each frame. */
    if (k->targets[index].sheared || to->sheared || (truth->sheared && span <= k->frame))
        return false;
    bool has_size = t.truth[7] != 0 || t.truth[8] != 0 || t.truth[9] != 0;
    return truth->sheared || misses(&t, 0, 3, float_noise, travel) ||
           misses(&t, 7, 3, tolerance + k->signal->scale_noise, 0) ||
           (has_size && misses_turn(&t, tolerance + k->signal->turn_noise));
}

/* Moves the targets that stray to the front of the list, and gives them. */
static target_list find_strays(const keyer *k, moment a, moment b, moment probe, target_list list)
{
    size_t count = 0;
    for (size_t i = 0; !k->failed && i < list.count; i++) {
        uint32_t index = list.data[i];
        if (strays(k, index, a, b, probe)) {
            list.data[i] = list.data[count];
            list.data[count++] = index;
        }
    }
    return (target_list){list.data, count && k->signal->together ? list.count : count};
}

static void refine(keyer *k, moment a, moment b, target_list list, unsigned depth)
{
    double span = b.time - a.time, least = sc_least_interval(SC_MAX(fabs(a.time), fabs(b.time)));
    if (!list.count || k->failed || depth == MAX_DEPTH || span < 2 * least)
        return;
    list = find_strays(k, a, b, read_moment(k, a.time + span * probe_share, &k->probe, list), list);
    if (!list.count)
        return;
    double half = a.time + span / 2, whole = floor(half + 0.5);
    bool inside = whole - a.time >= least && b.time - whole >= least;
    moment middle = read_moment(k, inside ? whole : half, &k->middles[depth], list);
    refine(k, a, middle, list, depth + 1);
    add_keys(k, middle, list);
    refine(k, middle, b, list, depth + 1);
}

/* A value that is held jumps at the end of its interval, so that is looked for first. */
static void fill_interval(keyer *k, moment a, moment b, target_list list)
{
    double least = sc_least_interval(SC_MAX(fabs(a.time), fabs(b.time)));
    if (k->signal->property == SC_PROPERTY_VISIBILITY || b.time - a.time < 2 * least)
        return;
    moment brink = read_moment(k, b.time - least, &k->middles[0], list);
    target_list jumping = find_strays(k, a, b, brink, list);
    refine(k, a, brink, jumping, 1);
    add_keys(k, brink, jumping);
    refine(k, a, b, (target_list){list.data + jumping.count, list.count - jumping.count}, 1);
}

static bool are_alike(sc_property property, const float *a, const float *b)
{
    size_t width = sc_property_width(property);
    float noise = property == SC_PROPERTY_ROTATION || property == SC_PROPERTY_SCALE ? (float)float_noise : 0;
    bool alike = true;
    for (size_t i = 0; i < width; i++)
        alike &= fabsf(a[i] - b[i]) <= noise * (property == SC_PROPERTY_SCALE ? fabsf(a[i]) : 1);
    return alike;
}

static const float *key_values(const keyer *k, uint32_t key, size_t offset)
{
    return k->floats.data + key * k->width + offset;
}

/* One property of a target's keys, less those inside a stretch that does not change. */
static sc_keys gather_keys(keyer *k, const uint32_t *order, uint32_t count, sc_property property,
                           size_t offset, sc_arena *arena)
{
    size_t width = sc_property_width(property);
    double *times = SC_ARRAY(&k->readings, double, count);
    float *values = sc_arena_array(&k->readings, count, width * sizeof(float));
    uint32_t kept = 0;
    for (uint32_t i = 0; times && values && i < count; i++) {
        const float *value = key_values(k, order[i], offset), *last = values + (kept ? kept - 1 : 0) * width;
        bool stays = i + 1 == count ? kept == 1
                                    : kept && are_alike(property, last, key_values(k, order[i + 1], offset));
        if (kept && are_alike(property, last, value) && (stays || property == SC_PROPERTY_VISIBILITY))
            continue;
        times[kept] = k->keys.data[order[i]].time;
        memcpy(values + width * kept++, value, width * sizeof(float));
    }
    sc_keys keys = {kept, sc_arena_copy(arena, times, kept, sizeof *times),
                    sc_arena_copy(arena, values, kept, width * sizeof(float))};
    k->failed |= !kept || !keys.times || !keys.values;
    k->budget->bytes -= SC_MIN(k->budget->bytes, kept * (sizeof(double) + width * sizeof(float)));
    sc_arena_reset(&k->readings);
    return keys;
}

/* None if the keys only repeat the pose. */
static sc_movement gather_movement(keyer *k, uint32_t index, const uint32_t *order, sc_arena *arena)
{
    bool split = k->width == TRS_WIDTH, moves = false;
    sc_movement movement = {.count = split ? 3 : 1,
                            .property = split ? SC_PROPERTY_TRANSLATION : k->signal->property};
    sample pose;
    take_sample(k, index, &k->poses[index], &pose);
    for (size_t i = 0, offset = 0; i < movement.count && !pose.absent; i++) {
        sc_property property = movement.property + (sc_property)i;
        float still[MAX_WIDTH];
        for (size_t n = 0; n < sc_property_width(property); n++)
            still[n] = sc_nearest_float(pose.numbers[offset + n]);
        movement.keys[i] = gather_keys(k, order, k->targets[index].key_count, property, offset, arena);
        moves |= !k->failed &&
                 (movement.keys[i].count > 1 || !are_alike(property, still, movement.keys[i].values));
        offset += sc_property_width(property);
    }
    return moves ? movement : (sc_movement){0};
}

static void gather_movements(keyer *k, target_list list, sc_arena *arena, sc_movement *movements)
{
    uint32_t *order = SC_ARRAY(&k->work, uint32_t, k->keys.count), end = 0;
    if ((k->failed |= !order))
        return;
    for (size_t i = 0; i < list.count; i++)
        k->targets[list.data[i]].first_key = end += k->targets[list.data[i]].key_count;
    for (uint32_t key = end; key-- > 0;)
        order[--k->targets[k->keys.data[key].target].first_key] = key;
    for (size_t i = 0; !k->failed && i < list.count; i++) {
        const target *t = &k->targets[list.data[i]];
        if (t->key_count && !(t->sheared && k->width == TRS_WIDTH))
            movements[list.data[i]] = gather_movement(k, list.data[i], order + t->first_key, arena);
    }
}

static void key_targets(keyer *k, target_list list, sc_arena *arena, sc_movement *movements)
{
    k->keys.count = k->floats.count = 0;
    for (size_t i = 0; i < list.count; i++) {
        sample pose;
        take_sample(k, list.data[i], &k->poses[list.data[i]], &pose);
        k->targets[list.data[i]].sheared |= pose.sheared;
        k->targets[list.data[i]].key_count = 0;
    }
    moment last = {0};
    for (size_t i = 0; list.count && !k->failed && i < k->signal->times.count; i++) {
        moment next = read_moment(k, k->signal->times.data[i], &k->ends[i % 2], list);
        if (i > 0)
            fill_interval(k, last, next, list);
        add_keys(k, next, list);
        last = next;
    }
    gather_movements(k, list, arena, movements);
}

static void run(keyer *k, sc_arena *arena, sc_movement *movements)
{
    size_t count = k->signal->count, sheared = 0;
    k->values = sc_arena_zeroed(&k->work, count, sizeof *k->values);
    k->targets = sc_arena_zeroed(&k->work, count, sizeof *k->targets);
    uint32_t *list = SC_ARRAY(&k->work, uint32_t, count);
    if ((k->failed = !k->values || !k->targets || !list))
        return;
    for (uint32_t i = 0; i < count; i++)
        list[i] = i;
    key_targets(k, (target_list){list, count}, arena, movements);
    for (uint32_t i = 0; i < count; i++)
        if (k->targets[i].sheared)
            list[sheared++] = i;
    k->width = MAX_WIDTH;
    key_targets(k, (target_list){list, sheared}, arena, movements);
}

bool sc_key_signal(const sc_reader *reader, const sc_signal *signal, sc_key_budget *budget, sc_arena *arena,
                   sc_matrix *poses, sc_movement *movements)
{
    scrim_context *context = reader->stage->context;
    memset(poses, 0, signal->count * sizeof *poses);
    memset(movements, 0, signal->count * sizeof *movements);
    signal->read(signal->user, reader, poses);
    if (!signal->times.count)
        return true;
    keyer k = {.signal = signal,
               .budget = budget,
               .reader = {reader->stage, 0, &k.readings, NULL},
               .readings = SC_ARENA(context),
               .work = SC_ARENA(context),
               .frame = 1.001 * SC_MIN(1, sc_stage_time_codes_per_second(reader->stage) / 24),
               .width = signal->property == SC_PROPERTY_MATRIX ? TRS_WIDTH : 1,
               .poses = poses};
    run(&k, arena, movements);
    if (k.failed)
        memset(movements, 0, signal->count * sizeof *movements);
    SC_VEC_FREE(context, &k.keys);
    SC_VEC_FREE(context, &k.floats);
    sc_arena_release(&k.readings);
    sc_arena_release(&k.work);
    return !k.failed;
}

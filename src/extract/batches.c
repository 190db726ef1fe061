/* Expands point instancers into batches, one for each gprim of each prototype, and computes their matrices on
 * all cores. Batches whose matrices would be equal share a set. */
#include "base/parallel.h"
#include "extract/extractor.h"
#include "geometry/lanes.h"

/* A chunk stays in the cache between being computed and being written. */
enum { CHUNK = 4096 };

/* The instances of one prototype, within each instance of the `outer` level. */
typedef struct level {
    sc_matrix transform;              /* from the instancer's space to that of an outer instance */
    uint32_t instances, first, count; /* a run of that sc_instances' `order` */
    uint32_t outer;                   /* or SC_NONE */
} level;

typedef struct set_key {
    sc_matrix transform; /* from the models' space to that of an instance */
    uint32_t level, axis;
} set_key;

typedef struct set_plan {
    uint32_t level, transform;
    sc_box models; /* around those that it places */
    sc_path path;  /* the first of them */
} set_plan;

typedef struct job {
    uint32_t set, first, count;
    bool last;
} job;

typedef struct chunk_slot {
    sc_instance_chunk chunk;
    sc_box bounds;
} chunk_slot;

typedef struct batcher {
    sc_extractor *x;
    SC_VEC(level) levels;
    SC_VEC(set_plan) plans; /* one for each of the scene's sets */
    SC_VEC(job) jobs;
    uint32_t *last_sets; /* the last set to read each sc_instances */
    chunk_slot *slots;
    scrim_status status;
} batcher;

static uint32_t add_set(batcher *b, uint32_t innermost, const sc_part *part, sc_axis axis)
{
    sc_extractor *x = b->x;
    assert(b->levels.data);
    uint32_t set = (uint32_t)b->plans.count, total = 1;
    for (uint32_t at = innermost; at != SC_NONE; at = b->levels.data[at].outer) {
        total *= b->levels.data[at].count;
        b->last_sets[b->levels.data[at].instances] = set;
    }
    for (uint32_t first = 0; first < total; first += CHUNK)
        (void)SC_PUSH(x->context, &b->jobs,
                      (job){set, first, SC_MIN(total - first, CHUNK), total - first <= CHUNK});
    if (!SC_PUSH(x->context, &x->scene->instance_sets, (sc_instance_set){0, axis, sc_box_empty()}))
        return SC_NONE;
    return SC_APPEND(x, &b->plans, (set_plan){innermost, part->transform, sc_box_empty(), part->path});
}

static void add_batch(batcher *b, uint32_t node, uint32_t innermost, const sc_part *part)
{
    sc_extractor *x = b->x;
    uint32_t index = x->subjects.data[part->subject].model;
    if (index == SC_NONE)
        return;
    const sc_model *model = &x->scene->models.data[index];
    set_key key = {x->scene->transforms.data[part->transform], innermost, model->shape.axis};
    uint32_t *set = sc_filed(x, SC_KEY_INSTANCE_SET, &key, sizeof key);
    if (set && *set == SC_NONE)
        *set = add_set(b, innermost, part, model->shape.axis);
    if (!set || *set == SC_NONE)
        return;
    sc_box bounds = sc_model_bounds(x->scene, model);
    sc_box_add_box(&b->plans.data[*set].models, &bounds);
    (void)SC_PUSH(x->context, &x->scene->batches, (sc_batch){node, index, *set, part->name, part->path});
}

static void expand(batcher *b, uint32_t node, const sc_instancer *instancer, uint32_t transform,
                   uint32_t outer);

static void expand_prototype(batcher *b, uint32_t node, const level *here, const sc_prototype *prototype)
{
    sc_extractor *x = b->x;
    uint32_t *index = sc_filed(x, SC_KEY_LEVEL, here, sizeof *here);
    if (index && *index == SC_NONE)
        *index = SC_APPEND(x, &b->levels, *here);
    for (uint32_t k = 0; index && *index != SC_NONE && k < prototype->part_count; k++) {
        const sc_part *part = &x->parts.data[prototype->first_part + k];
        if (part->instancer == SC_NONE)
            add_batch(b, node, *index, part);
        else
            expand(b, node, &x->instancers.data[part->instancer], part->transform, *index);
    }
}

/* sc_limit_instancers() has bounded the depth and the work. */
static void expand(batcher *b, uint32_t node, const sc_instancer *instancer, uint32_t transform,
                   uint32_t outer)
{
    sc_extractor *x = b->x;
    const uint32_t *starts = x->instances.data[instancer->instances].starts, *tinted = instancer->tinted;
    for (uint32_t i = 0; i < instancer->prototype_count && !sc_stopped(x->context, x->mark); i++)
        for (uint32_t first = starts[i], end; instancer->prototypes[i] != SC_NONE && first < starts[i + 1];
             first = end) {
            end = tinted ? first + 1 : starts[i + 1];
            while (tinted && end < starts[i + 1] && tinted[end] == tinted[first])
                end++;
            level here = {x->scene->transforms.data[transform], instancer->instances, first, end - first,
                          outer};
            expand_prototype(b, node, &here,
                             &x->prototypes.data[tinted ? tinted[first] : instancer->prototypes[i]]);
        }
}

static sc_matrix widen(float m[4][4])
{
    sc_matrix wide;
    for (int row = 0; row < 4; row++)
        for (int k = 0; k < 4; k++)
            wide.m[row][k] = m[row][k];
    return wide;
}

/* From the space of the innermost instancer to that of the batch's node, for its `copy`th appearance. */
static sc_matrix outer_matrix(const batcher *b, const level *innermost, uint32_t copy)
{
    sc_matrix result = innermost->transform;
    for (uint32_t at = innermost->outer; at != SC_NONE; at = b->levels.data[at].outer) {
        const level *l = &b->levels.data[at];
        float m[1][4][4];
        sc_instances_matrices(&b->x->instances.data[l->instances], l->first + copy % l->count, 1, m);
        sc_matrix instance = widen(m[0]);
        result = sc_matrix_multiply(&result, &instance);
        result = sc_matrix_multiply(&result, &l->transform);
        copy /= l->count;
    }
    return result;
}

/* Either may be NULL. */
static void wrap(const sc_matrix *before, float (*matrices)[4][4], size_t count, const sc_matrix *after)
{
    for (size_t i = 0; i < count; i++) {
        sc_matrix m = widen(matrices[i]);
        if (before)
            m = sc_matrix_multiply(before, &m);
        if (after)
            m = sc_matrix_multiply(&m, after);
        for (int row = 0; row < 4; row++)
            for (int k = 0; k < 4; k++)
                matrices[i][row][k] = (float)m.m[row][k];
    }
}

static void compute_matrices(const batcher *b, const job *j, float (*matrices)[4][4])
{
    const set_plan *plan = &b->plans.data[j->set];
    const level *l = &b->levels.data[plan->level];
    const sc_matrix *before =
        plan->transform == SC_IDENTITY ? NULL : &b->x->scene->transforms.data[plan->transform];
    for (uint32_t done = 0, run; done < j->count; done += run) {
        uint32_t within = (j->first + done) % l->count;
        run = SC_MIN(j->count - done, l->count - within);
        sc_instances_matrices(&b->x->instances.data[l->instances], l->first + within, run, matrices + done);
        if (l->outer != SC_NONE) {
            sc_matrix after = outer_matrix(b, l, (j->first + done) / l->count);
            wrap(before, matrices + done, run, &after);
        } else if (before) {
            wrap(before, matrices + done, run, NULL);
        }
    }
}

/* Drops the matrices that are not finite, counts those that mirror, and gives the bounds of `models` under
 * them. */
static sc_box survey(sc_instance_chunk *chunk, const sc_box *models)
{
    float centre[3], reach[3];
    for (int k = 0; k < 3; k++) {
        centre[k] = (float)((models->max[k] + models->min[k]) / 2);
        reach[k] = (float)((models->max[k] - models->min[k]) / 2);
    }
    sc_f32x4 low = {FLT_MAX, FLT_MAX, FLT_MAX, FLT_MAX}, high = -low;
    size_t kept = 0, mirrored = 0;
    for (size_t i = 0; i < chunk->count; i++) {
        float(*m)[4] = chunk->matrices[i];
        sc_f32x4 x = sc_f32x4_load(m[0]), y = sc_f32x4_load(m[1]), z = sc_f32x4_load(m[2]);
        sc_f32x4 middle = centre[0] * x + centre[1] * y + centre[2] * z + sc_f32x4_load(m[3]);
        sc_f32x4 half = reach[0] * sc_f32x4_abs(x) + reach[1] * sc_f32x4_abs(y) + reach[2] * sc_f32x4_abs(z);
        sc_f32x4 least = middle - half, most = middle + half, span = most - least;
        /* Any infinity or NaN in the matrix has reached these. */
        if (!isfinite(span[0] + span[1] + span[2] + span[3]))
            continue;
        low = sc_f32x4_choose(low < least, low, least);
        high = sc_f32x4_choose(high > most, high, most);
        mirrored += sc_mirrors(m);
        if (kept++ != i)
            memcpy(chunk->matrices[kept - 1], m, sizeof chunk->matrices[0]);
    }
    chunk->count = kept;
    chunk->mirrored = mirrored;
    return kept ? (sc_box){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}} : sc_box_empty();
}

static void build_chunk(void *data, size_t index, size_t slot)
{
    const batcher *b = data;
    const job *j = &b->jobs.data[index];
    sc_instance_chunk *chunk = &b->slots[slot].chunk;
    chunk->count = j->count;
    chunk->last = j->last;
    compute_matrices(b, j, chunk->matrices);
    b->slots[slot].bounds = survey(chunk, &b->plans.data[j->set].models);
}

static bool commit_chunk(void *data, size_t index, size_t slot)
{
    batcher *b = data;
    sc_extractor *x = b->x;
    const job *j = &b->jobs.data[index];
    const set_plan *plan = &b->plans.data[j->set];
    sc_instance_set *set = &x->scene->instance_sets.data[j->set];
    sc_instance_chunk *chunk = &b->slots[slot].chunk;
    if (chunk->count < j->count)
        sc_warn(x->reader.diagnostics, "bad-instancer", sc_place_at(plan->path),
                "instances whose transforms are not finite are not drawn");
    set->count += (uint32_t)chunk->count;
    sc_box_add_box(&set->bounds, &b->slots[slot].bounds);
    chunk->axis = set->axis;
    b->status = sc_extractor_check(x);
    if (b->status == SCRIM_OK)
        b->status = x->sink.instances(x->sink.user, chunk, x->error);
    for (uint32_t at = plan->level; j->last && at != SC_NONE; at = b->levels.data[at].outer)
        if (b->last_sets[b->levels.data[at].instances] == j->set)
            sc_loans_evict(x->instances.data[b->levels.data[at].instances].loans);
    sc_report_progress(x->context, "Placing instances", index + 1, b->jobs.count);
    return b->status == SCRIM_OK;
}

static scrim_status run_jobs(batcher *b)
{
    sc_extractor *x = b->x;
    size_t total = 0, largest = 0;
    for (size_t i = 0; i < b->jobs.count; i++) {
        total += b->jobs.data[i].count;
        largest = SC_MAX(largest, b->jobs.data[i].count);
    }
    /* Threads do not repay starting them for few matrices, or meeting after every few. */
    bool alone = total < 2 * CHUNK || total / b->jobs.count < CHUNK / 16;
    size_t slot_count = alone ? 1 : sc_pipeline_slots(x->context);
    b->slots = sc_arena_zeroed(&x->scratch, slot_count, sizeof *b->slots);
    for (size_t i = 0; b->slots && i < slot_count; i++)
        b->slots[i].chunk.matrices =
            sc_arena_array(&x->scratch, largest, sizeof b->slots[i].chunk.matrices[0]);
    SC_TRY(sc_extractor_check(x));
    sc_pipeline_run(x->context, &(sc_pipeline){b->jobs.count, slot_count, build_chunk, commit_chunk, b});
    return b->status;
}

scrim_status sc_make_batches(sc_extractor *x)
{
    batcher b = {.x = x, .last_sets = SC_ARRAY(&x->scratch, uint32_t, x->instances.count)};
    for (size_t i = 0; b.last_sets && i < x->instancers.count; i++)
        if (x->instancers.data[i].node != SC_NONE)
            expand(&b, x->instancers.data[i].node, &x->instancers.data[i], SC_IDENTITY, SC_NONE);
    scrim_status status = run_jobs(&b);
    SC_VEC_FREE(x->context, &b.levels);
    SC_VEC_FREE(x->context, &b.plans);
    SC_VEC_FREE(x->context, &b.jobs);
    return status;
}

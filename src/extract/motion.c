/* The tracks of nodes, and what all tracks share. */
#include "extract/motion.h"

#include "schema/shape.h"
#include "schema/transform.h"

/* Reading values that turn out not to change costs no bytes, so time has a budget of its own. */
enum { BYTES_PER_READING = 8 };

void sc_start_motion(sc_extractor *x)
{
    const uint64_t *limits = x->context->limits, bytes = limits[SCRIM_LIMIT_ANIMATION_BYTES];
    sc_animator animator = {.range = sc_stage_time_range(x->reader.stage),
                            .budget = {bytes, bytes / BYTES_PER_READING},
                            .nodes_left = limits[SCRIM_LIMIT_MOVING_INSTANCES]};
    x->animator = sc_arena_copy(&x->arena, &animator, 1, sizeof animator);
}

void sc_release_motion(sc_extractor *x)
{
    sc_animator *animator = x->animator;
    if (!animator)
        return;
    SC_VEC_FREE(x->context, &animator->rigs);
    SC_VEC_FREE(x->context, &animator->deformers);
    SC_VEC_FREE(x->context, &animator->crowds);
    SC_VEC_FREE(x->context, &animator->member_runs);
    SC_VEC_FREE(x->context, &animator->requests);
    sc_map_release(x->context, &animator->spaces);
    sc_map_release(x->context, &animator->surveys);
}

void sc_finish_motion(sc_extractor *x)
{
    sc_scene *scene = x->scene;
    if (!scene->tracks.count)
        return;
    double first = INFINITY, last = -INFINITY;
    for (size_t i = 0; i < scene->tracks.count; i++) {
        const sc_keys *keys = &scene->tracks.data[i].keys;
        first = SC_MIN(first, keys->times[0]);
        last = SC_MAX(last, keys->times[keys->count - 1]);
    }
    sc_time_range range = x->animator->range;
    scene->start_time = isfinite(range.start) ? range.start : first;
    scene->end_time = isfinite(range.end) ? range.end : last;
}

void sc_warn_of_budget(sc_extractor *x, sc_path path, scrim_limit limit)
{
    sc_warn(x->reader.diagnostics, "held-still", sc_place_at(path),
            "its motion does not fit within the limit %s of %llu, so it holds its pose",
            scrim_limit_name(limit), (unsigned long long)x->context->limits[limit]);
}

sc_keyed sc_key(sc_extractor *x, sc_path path, const sc_signal *signal)
{
    sc_keyed keyed = {SC_ARRAY(&x->scratch, sc_matrix, signal->count),
                      SC_ARRAY(&x->scratch, sc_movement, signal->count)};
    if (!keyed.poses || !keyed.movements)
        return (sc_keyed){0};
    if (!sc_key_signal(&x->reader, signal, &x->animator->budget, &x->scene->arena, keyed.poses,
                       keyed.movements))
        sc_warn_of_budget(x, path, SCRIM_LIMIT_ANIMATION_BYTES);
    return keyed;
}

void sc_add_tracks(sc_extractor *x, sc_target target, uint32_t index, const sc_movement *movement)
{
    for (uint32_t i = 0; i < movement->count; i++)
        (void)SC_PUSH(x->context, &x->scene->tracks,
                      (sc_track){target, index, movement->property + i, movement->keys[i]});
}

/* A prim, and for a shape the dimensions that a scale of 1 stands for. */
typedef struct watched {
    sc_prim_at at;
    double extents[3];
} watched;

static sc_movement key_prim(sc_extractor *x, watched *w, sc_property property, sc_times times,
                            void (*read)(void *, const sc_reader *, sc_matrix *))
{
    sc_signal signal = {.property = property, .count = 1, .read = read, .user = w, .times = times};
    sc_keyed keyed = times.count ? sc_key(x, w->at.path, &signal) : (sc_keyed){0};
    return keyed.movements ? keyed.movements[0] : (sc_movement){0};
}

static void read_transform(void *user, const sc_reader *reader, sc_matrix *value)
{
    *value = sc_transform_read(reader, ((const watched *)user)->at).matrix;
}

static sc_times transform_times(sc_extractor *x, const sc_prim *prim)
{
    sc_timeline timeline = sc_timeline_of(x);
    sc_names ops = sc_read_names(&x->reader, prim, SC_T_xformOpOrder);
    for (uint32_t i = 0; i < ops.count; i++) {
        sc_str name = sc_token_str(x->context, ops.data[i]), mark = SC_STR("!invert!");
        name = sc_str_slice(name, sc_str_starts(name, mark) ? mark.size : 0, name.size);
        sc_timeline_add(&timeline, prim, sc_token_find(x->context, name));
    }
    return sc_timeline_finish(&timeline, &x->scratch);
}

static void read_visibility(void *user, const sc_reader *reader, sc_matrix *value)
{
    value->m[0][0] = !sc_imageable_read(reader, ((const watched *)user)->at).invisible;
}

static sc_times times_of(sc_extractor *x, const sc_prim *prim, const sc_token *names, size_t count)
{
    sc_timeline timeline = sc_timeline_of(x);
    for (size_t i = 0; i < count; i++)
        if (sc_definition_property(prim->definition, names[i]))
            sc_timeline_add(&timeline, prim, names[i]);
    return sc_timeline_finish(&timeline, &x->arena);
}

/* A basic shape's dimension along each axis. False, with zeros, if it has nothing to draw. */
static bool read_extents(const sc_reader *reader, double time, sc_prim_at at, double extents[3])
{
    sc_shape shape;
    bool drawn = sc_shape_read(&(sc_reader){reader->stage, time, reader->arena, NULL}, at, &shape);
    for (sc_axis k = 0; k < 3; k++) {
        bool along = shape.kind == SC_SHAPE_CYLINDER && k == shape.axis;
        double extent = shape.kind == SC_SHAPE_CUBE ? shape.size : along ? shape.height : shape.radius;
        extents[k] = extent > 0 ? extent : 0;
    }
    return drawn;
}

static void read_size(void *user, const sc_reader *reader, sc_matrix *value)
{
    const watched *w = user;
    double factors[3];
    read_extents(reader, reader->time, w->at, factors);
    for (int k = 0; k < 3; k++)
        factors[k] = sc_nearest_float(factors[k] / w->extents[k]);
    *value = sc_matrix_scale(factors);
}

/* A shape that grows from nothing is built as it is when it first has a size. */
static void key_size(sc_extractor *x, watched *w, sc_prim_motion *motion)
{
    bool drawn = read_extents(&x->reader, motion->shape_time, w->at, w->extents), at_pose = drawn;
    for (size_t i = 0; !drawn && i < motion->frames.count; i++)
        if ((drawn = read_extents(&x->reader, motion->frames.data[i], w->at, w->extents)))
            motion->shape_time = motion->frames.data[i];
    sc_prim_motion scaling = {0};
    if (drawn)
        scaling.transform = key_prim(x, w, SC_PROPERTY_MATRIX, motion->frames, read_size);
    sc_facts *size = scaling.transform.count || (drawn && !at_pose) ? SC_NEW(&x->arena, sc_facts) : NULL;
    if (!size)
        return;
    sc_matrix pose;
    read_size(w, &x->reader, &pose);
    size->transform = at_pose ? SC_IDENTITY : SC_APPEND(x, &x->scene->transforms, pose);
    size->motion = sc_arena_copy(&x->arena, &scaling, 1, sizeof scaling);
    motion->size = size->transform == SC_NONE ? NULL : size;
}

void sc_read_motion(sc_extractor *x, sc_prim_at at, sc_facts *facts)
{
    static const sc_token visibility = SC_T_visibility,
                          forms[] = {SC_T_points,    SC_T_size,         SC_T_radius, SC_T_height,
                                     SC_T_radiusTop, SC_T_radiusBottom, SC_T_width,  SC_T_length};
    if (x->only.items || !sc_may_vary(at.prim))
        return;
    watched w = {.at = at};
    sc_prim_motion motion = {.shape_time = x->reader.time};
    motion.visibility =
        key_prim(x, &w, SC_PROPERTY_VISIBILITY, times_of(x, at.prim, &visibility, 1), read_visibility);
    if (facts->role != SC_ROLE_NONE)
        motion.transform = key_prim(x, &w, SC_PROPERTY_MATRIX, transform_times(x, at.prim), read_transform);
    if (facts->role == SC_ROLE_MESH || facts->role == SC_ROLE_SHAPE)
        motion.frames = times_of(x, at.prim, forms, SC_COUNT(forms));
    if (motion.frames.count && sc_is_basic_shape(at.prim))
        key_size(x, &w, &motion);
    if (motion.visibility.count || motion.transform.count || motion.frames.count)
        facts->motion = sc_arena_copy(&x->arena, &motion, 1, sizeof motion);
    /* A Scope has no node otherwise. */
    if (motion.visibility.count && facts->role == SC_ROLE_NONE)
        facts->role = SC_ROLE_TRANSFORM;
}

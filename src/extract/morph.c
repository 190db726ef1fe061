/* Blend shapes, their in-betweens, and frames of animated points as morph targets; and the weights that play
 * them. A frame's weight rises from the frame before and falls to the next, which blends as USD does. */
#include "base/number.h"
#include "extract/motion.h"
#include "geometry/bend.h"
#include "schema/shape.h"

typedef struct morpher {
    const sc_deforming *d;
    sc_bender bender;
    sc_arena arena; /* for one target's reading */
    sc_reader reader;
    sc_morph_plan *plan;
} morpher;

static sc_morph_target new_target(morpher *m, sc_arena *arena)
{
    size_t count = m->d->triangles->vertex_count;
    sc_morph_target target = {sc_arena_array(arena, count, 3 * sizeof(float)),
                              sc_arena_array(arena, count, 3 * sizeof(float))};
    return target.positions && target.normals ? target : (sc_morph_target){0};
}

static float *new_offsets(morpher *m)
{
    return sc_arena_zeroed(&m->arena, m->d->points.count, 3 * sizeof(float));
}

static void spread(const sc_triangles *t, const float *by_point, float *by_vertex)
{
    for (size_t i = 0; i < 3 * (size_t)t->vertex_count; i++) {
        float offset = by_point[3 * (size_t)t->points[i / 3] + i % 3];
        by_vertex[i] = isfinite(offset) ? offset + 0.0F : 0;
    }
}

/* From offsets of the prim's own points. Without `normals`, they follow the surface. */
static sc_morph_target make_target(morpher *m, const float *offsets, const float *normals, sc_arena *arena)
{
    const sc_deforming *d = m->d;
    if (offsets && d->stencils)
        offsets = sc_stencils_values(d->stencils, offsets, 3, &m->arena);
    sc_morph_target target = offsets ? new_target(m, arena) : (sc_morph_target){0};
    if (!target.positions)
        return target;
    spread(d->triangles, offsets, target.positions);
    if (normals && !d->stencils)
        spread(d->triangles, normals, target.normals);
    else
        sc_bend_normals(&m->bender, target.positions, target.normals);
    return target;
}

static sc_morph_target subshape_target(morpher *m, const sc_subshape *shape, sc_arena *arena)
{
    size_t count = m->d->points.count;
    sc_arena_reset(&m->arena);
    float *offsets = new_offsets(m), *normals = new_offsets(m);
    if (!offsets || !normals)
        return (sc_morph_target){0};
    sc_subshape_offsets(&m->reader, shape->at, shape->offsets, count, offsets);
    bool stated = sc_subshape_offsets(&m->reader, shape->at, shape->normal_offsets, count, normals);
    return make_target(m, offsets, stated ? normals : NULL, arena);
}

/* What gives a gprim's subshapes their weights. */
typedef struct weigher {
    const sc_prim *animation;
    sc_subshapes subshapes;
    const uint32_t *channels; /* of each of the gprim's blend shapes in the animation, or SC_NONE */
} weigher;

static void read_weights(void *user, const sc_reader *reader, sc_matrix *values)
{
    const weigher *w = user;
    sc_value value =
        w->animation ? sc_read_value(reader, w->animation, SC_T_blendShapeWeights) : (sc_value){0};
    sc_floats weights = sc_value_floats(&value, 1, reader->arena);
    for (uint32_t i = 0; i < w->subshapes.count; i++) {
        uint32_t channel = w->channels[w->subshapes.data[i].shape];
        double weight =
            channel < weights.count && isfinite(weights.data[channel]) ? weights.data[channel] : 0;
        values[i].m[0][0] = sc_nearest_float(sc_subshape_share(w->subshapes, i, weight));
    }
}

static sc_keyed key_weights(sc_extractor *x, const sc_subject *subject, bool moving)
{
    const sc_prim *animation =
        subject->rig == SC_NONE ? NULL : x->animator->rigs.data[subject->rig].binding.animation.prim;
    sc_names names = sc_read_names(&x->reader, subject->at.prim, SC_T_skel_blendShapes);
    weigher w = {animation, x->animator->deformers.data[subject->deformer].subshapes,
                 sc_names_find(&x->reader, names, sc_read_names(&x->reader, animation, SC_T_blendShapes))};
    sc_timeline timeline = sc_timeline_of(x);
    if (animation && moving)
        sc_timeline_add(&timeline, animation, SC_T_blendShapeWeights);
    sc_signal signal = {.property = SC_PROPERTY_WEIGHT,
                        .count = w.subshapes.count,
                        .read = read_weights,
                        .user = &w,
                        .times = sc_timeline_finish(&timeline, &x->scratch),
                        .together = w.subshapes.count > names.count};
    return w.channels ? sc_key(x, subject->at.path, &signal) : (sc_keyed){0};
}

/* For blend shapes that there is no room for. */
static void bake_subshapes(morpher *m)
{
    sc_subshapes subshapes = m->d->deformer->subshapes;
    sc_keyed keyed = key_weights(m->d->x, m->d->subject, false);
    for (uint32_t i = 0; keyed.poses && i < subshapes.count; i++) {
        double weight = keyed.poses[i].m[0][0];
        sc_morph_target target =
            weight != 0 ? subshape_target(m, &subshapes.data[i], &m->arena) : (sc_morph_target){0};
        if (target.positions)
            sc_bake_morph(m->d->triangles, target, weight);
    }
}

/* The prim's own points at the reader's time. A shape without a size has them all at its centre. */
static sc_floats read_points(morpher *m, const sc_reader *reader)
{
    const sc_subject *subject = m->d->subject;
    if (!subject->shape) {
        sc_value value = sc_read_value(reader, subject->at.prim, SC_T_points);
        return sc_value_floats(&value, 3, reader->arena);
    }
    sc_shape shape;
    sc_polygons mesh;
    if (sc_shape_read(reader, subject->at, &shape) &&
        sc_shape_polygons(&shape, reader->arena, &mesh, NULL) == SCRIM_OK)
        return (sc_floats){mesh.points, mesh.point_count};
    return (sc_floats){new_offsets(m), m->d->points.count};
}

static bool keeps_topology(const morpher *m, const sc_reader *reader)
{
    static const sc_token topology[] = {SC_T_faceVertexCounts, SC_T_faceVertexIndices,
                                        SC_T_curveVertexCounts};
    for (size_t i = 0; i < SC_COUNT(topology); i++) {
        sc_source source = sc_attribute_source(reader, m->d->subject->at.prim, topology[i]);
        sc_value then = {0}, posed = {0};
        if (source.kind > SC_SOURCE_DEFAULT &&
            (sc_source_value(reader, &source, &then) != sc_source_value(&m->reader, &source, &posed) ||
             !sc_value_equal(&then, &posed)))
            return false;
    }
    return true;
}

/* False if the gprim is another mesh altogether then. A frame that is just the pose needs no target. */
static bool add_frame(morpher *m, uint32_t frame)
{
    const sc_deforming *d = m->d;
    sc_arena_reset(&m->arena);
    sc_reader reader = {m->reader.stage, d->deformer->frames.data[frame], &m->arena, NULL};
    sc_floats points = read_points(m, &reader);
    if (points.count != d->points.count || !keeps_topology(m, &reader))
        return false;
    float *offsets = points.data ? new_offsets(m) : NULL;
    bool moved = false;
    for (size_t i = 0; offsets && i < 3 * points.count; i++)
        moved |= (offsets[i] = points.data[i] - d->points.data[i]) != 0;
    sc_morph_target target = moved ? make_target(m, offsets, NULL, &d->x->scratch) : (sc_morph_target){0};
    if (target.positions) {
        d->triangles->morphs[m->plan->subshape_count + m->plan->frame_count] = target;
        m->plan->frames[m->plan->frame_count++] = frame;
    }
    return true;
}

static bool has_room(const morpher *m, uint64_t count, uint64_t bytes_each)
{
    sc_extractor *x = m->d->x;
    bool fits = m->plan->subshape_count + count <= x->animator->budget.bytes / bytes_each;
    if (!fits)
        sc_warn_of_budget(x, m->d->subject->at.path, SCRIM_LIMIT_ANIMATION_BYTES);
    return fits;
}

static void add_targets(morpher *m)
{
    const sc_deforming *d = m->d;
    sc_triangles *t = d->triangles;
    sc_subshapes subshapes = d->deformer->subshapes;
    uint64_t bytes_each = 6 * sizeof(float) * (uint64_t)t->vertex_count;
    if (!has_room(m, subshapes.count, bytes_each)) {
        bake_subshapes(m);
        return;
    }
    for (uint32_t i = 0; i < subshapes.count; i++)
        if (!(t->morphs[i] = subshape_target(m, &subshapes.data[i], &d->x->scratch)).positions)
            return;
    m->plan->subshape_count = subshapes.count;
    size_t frames = has_room(m, d->deformer->frames.count, bytes_each) ? d->deformer->frames.count : 0;
    for (uint32_t i = 0; i < frames; i++) {
        if (add_frame(m, i))
            continue;
        sc_warn(m->reader.diagnostics, "held-still", sc_place_at(d->subject->at.path),
                "its points or faces are not the same ones at time %g, so it holds its pose",
                d->deformer->frames.data[i]);
        m->plan->frame_count = 0;
        break;
    }
    t->morph_count = m->plan->subshape_count + m->plan->frame_count;
    d->x->animator->budget.bytes -= t->morph_count * bytes_each;
}

const sc_morph_plan *sc_add_morph_targets(const sc_deforming *d)
{
    sc_extractor *x = d->x;
    size_t frames = d->deformer->frames.count, most = d->deformer->subshapes.count + frames;
    if (!most)
        return NULL;
    morpher m = {.d = d,
                 .arena = SC_ARENA(x->context),
                 .reader = {x->reader.stage, x->reader.time, &m.arena, x->reader.diagnostics},
                 .plan = SC_NEW(&x->arena, sc_morph_plan)};
    if (m.plan && (m.plan->frames = SC_ARRAY(&x->arena, uint32_t, frames)) &&
        (d->triangles->morphs = SC_ARRAY(&x->scratch, sc_morph_target, most)) &&
        sc_bender_start(&m.bender, d->triangles, &x->scratch))
        add_targets(&m);
    sc_arena_release(&m.arena);
    return m.plan;
}

static void add_frame_morph(sc_extractor *x, sc_times times, uint32_t frame)
{
    static const float hat[] = {0, 1, 0};
    uint32_t before = frame > 0, count = before + 1 + (frame + 1 < times.count);
    sc_movement movement = {1, SC_PROPERTY_WEIGHT, {{count, NULL, hat + 1 - before}}};
    movement.keys[0].times =
        sc_arena_copy(&x->scene->arena, times.data + frame - before, count, sizeof(double));
    char digits[SC_NUMBER_SIZE];
    sc_str time = {digits, sc_format_float(digits, (float)times.data[frame])};
    sc_add_tracks(x, SC_TARGET_MORPH, (uint32_t)x->scene->morphs.count, &movement);
    (void)SC_PUSH(x->context, &x->scene->morphs,
                  (sc_morph){sc_token_join(x->context, SC_STR("points at "), time), 0});
}

uint32_t sc_morphs_of(sc_extractor *x, const sc_subject *subject)
{
    const sc_morph_plan *plan = x->recipes.data[subject->recipe].morphs;
    const sc_deformer *deformer = &x->animator->deformers.data[subject->deformer];
    uint32_t key[] = {subject->recipe, plan->subshape_count ? subject->rig : SC_NONE};
    uint32_t *known = sc_filed(x, SC_KEY_MORPHS, key, sizeof key);
    if (!known || *known != SC_NONE)
        return known ? *known : SC_NONE;
    *known = (uint32_t)x->scene->morphs.count;
    sc_keyed keyed = plan->subshape_count ? key_weights(x, subject, true) : (sc_keyed){0};
    for (uint32_t i = 0; keyed.poses && i < plan->subshape_count; i++) {
        (void)SC_PUSH(x->context, &x->scene->morphs,
                      (sc_morph){deformer->subshapes.data[i].name, (float)keyed.poses[i].m[0][0]});
        sc_add_tracks(x, SC_TARGET_MORPH, *known + i, &keyed.movements[i]);
    }
    for (uint32_t i = 0; i < plan->frame_count; i++)
        add_frame_morph(x, deformer->frames, plan->frames[i]);
    return *known;
}

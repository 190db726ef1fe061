/* Samples each curve evenly in each segment, as stencils over its points and its varying values. */
#include "geometry/curves.h"

#include <inttypes.h>

#include "base/error.h"
#include "geometry/build.h"
#include "geometry/sweep.h"

typedef struct detail {
    uint32_t steps, sides;
} detail;

static const detail details[] = {{12, 12}, {8, 8}, {6, 6}, {4, 4}, {3, 3}, {2, 3}};

typedef struct sampler {
    sc_curves curves;
    sc_nurbs *nurbs;       /* NULL for any other basis */
    const double *weights; /* may be NULL */
    detail detail;
    size_t stride; /* only every so many curves are drawn */
    sc_stencils vertex, varying, uniform;
    sc_vec3 *offsets; /* what Hermite tangents add to each sample */
    sc_station *stations;
} sampler;

/* Where a curve's values begin, and how many it has. */
typedef struct curve {
    size_t index, first_point, point_count, first_varying, segments;
} curve;

static size_t segment_count(const sampler *s, size_t index)
{
    size_t points = (size_t)s->curves.list.counts.data[index];
    sc_curve_basis basis = s->curves.basis;
    size_t advance = basis == SC_CURVE_BEZIER ? 3 : 1;
    if (s->nurbs)
        return points - (size_t)s->nurbs[index].order + 1;
    if (points < 2)
        return 0;
    if (s->curves.wrap == SC_CURVE_PERIODIC)
        return points / advance;
    if (basis == SC_CURVE_LINEAR || basis == SC_CURVE_HERMITE ||
        (s->curves.wrap == SC_CURVE_PINNED && advance == 1))
        return points - 1;
    return points < 4 ? 0 : (points - 4) / advance + 1;
}

static size_t varying_count(const sampler *s, size_t segments)
{
    return segments + (s->curves.wrap != SC_CURVE_PERIODIC);
}

static uint32_t steps_of(const sampler *s, size_t index)
{
    bool straight = s->nurbs ? s->nurbs[index].order == 2 : s->curves.basis == SC_CURVE_LINEAR;
    return straight ? 1 : s->detail.steps;
}

static uint64_t sample_count(const sampler *s, size_t index)
{
    if (s->nurbs)
        return sc_nurbs_stations(&s->nurbs[index], steps_of(s, index), false, NULL);
    uint64_t segments = segment_count(s, index);
    return segments ? segments * steps_of(s, index) + 1 : 0;
}

static uint64_t face_count(const sampler *s)
{
    uint64_t faces = 0;
    for (size_t i = 0; i < s->curves.list.counts.count; i += s->stride)
        faces += sc_sweep_faces(sample_count(s, i), s->detail.sides);
    return faces;
}

static scrim_status choose_detail(sampler *s, sc_making *making)
{
    uint64_t faces = UINT64_MAX;
    s->stride = 1;
    for (size_t i = 0; i < SC_COUNT(details) && faces > sc_modest_faces(making); i++) {
        s->detail = details[i];
        faces = face_count(s);
    }
    for (; faces > making->most_faces; faces = face_count(s)) {
        if (s->stride >= s->curves.list.counts.count)
            return sc_fail(making->error, SCRIM_ERROR_FORMAT,
                           "a curve needs more faces than the faces limit allows");
        uint64_t stride = SC_MAX(s->stride * faces / making->most_faces, s->stride + s->stride / 8) + 1;
        s->stride = (size_t)SC_MIN(stride, s->curves.list.counts.count);
    }
    making->notes |= s->stride > 1 ? SC_NOTE_THINNED : 0;
    return SCRIM_OK;
}

/* Six times the coefficients of 1, t, t^2 and t^3 in the weight of each of a segment's four points. */
static const int8_t polynomials[][4][4] = {
    [SC_CURVE_LINEAR] = {{6, -6, 0, 0}, {0, 6, 0, 0}},
    [SC_CURVE_BEZIER] = {{6, -18, 18, -6}, {0, 18, -36, 18}, {0, 0, 18, -18}, {0, 0, 0, 6}},
    [SC_CURVE_BSPLINE] = {{1, -3, 3, -1}, {4, 0, -6, 3}, {1, 3, 3, -3}, {0, 0, 0, 1}},
    [SC_CURVE_CATMULL_ROM] = {{0, -3, 6, -3}, {6, 0, -15, 9}, {0, 3, 12, -9}, {0, 0, -3, 3}},
    [SC_CURVE_HERMITE] = {{6, 0, -18, 12}, {0, 0, 18, -12}}};

static void add_basis_terms(sampler *s, const curve *c, size_t segment, double t)
{
    sc_curve_basis basis = s->curves.basis;
    size_t pinned =
        s->curves.wrap == SC_CURVE_PINNED && (basis == SC_CURVE_BSPLINE || basis == SC_CURVE_CATMULL_ROM);
    for (size_t i = 0; i < 4; i++) {
        const int8_t *p = polynomials[basis][i];
        double weight = (p[0] + t * (p[1] + t * (p[2] + t * p[3]))) / 6;
        size_t point = segment * (basis == SC_CURVE_BEZIER ? 3 : 1) + i;
        if (pinned &&
            (point == 0 || point > c->point_count)) { /* a phantom: the end's neighbour, mirrored in it */
            sc_stencil_add(&s->vertex, c->first_point + (point ? c->point_count - 1 : 0), 2 * weight);
            sc_stencil_add(&s->vertex, c->first_point + (point ? c->point_count - 2 : 1), -weight);
        } else {
            sc_stencil_add(&s->vertex, c->first_point + (point - pinned) % c->point_count, weight);
        }
    }
    if (basis == SC_CURVE_HERMITE)
        s->offsets[s->vertex.count] = sc_vec3_add(
            sc_vec3_scale(sc_point_at(s->curves.tangents, c->first_point + segment), t * (1 - t) * (1 - t)),
            sc_vec3_scale(sc_point_at(s->curves.tangents, c->first_point + segment + 1), t * t * (t - 1)));
}

static void add_nurbs_terms(sampler *s, const curve *c, sc_station at)
{
    size_t order = (size_t)s->nurbs[c->index].order, first = c->first_point + at.span;
    sc_basis basis;
    double total = 0;
    sc_nurbs_basis(&s->nurbs[c->index], at, &basis);
    for (size_t i = 0; i < order; i++)
        total += basis.weights[i] *= s->weights ? s->weights[first + i] : 1;
    for (size_t i = 0; i < order; i++)
        sc_stencil_add(&s->vertex, first + i, basis.weights[i] / total);
}

static void sample_curve(sampler *s, const curve *c, size_t count)
{
    uint32_t steps = steps_of(s, c->index);
    assert(c->segments > 0);
    if (s->nurbs)
        sc_nurbs_stations(&s->nurbs[c->index], steps, false, s->stations);
    for (size_t i = 0; i < count; i++) {
        size_t segment = SC_MIN(i / steps, c->segments - 1);
        double t = (double)(i - segment * steps) / steps;
        if (s->nurbs) {
            segment = s->stations[i].span;
            t = sc_nurbs_fraction(&s->nurbs[c->index], s->stations[i]);
            add_nurbs_terms(s, c, s->stations[i]);
        } else {
            add_basis_terms(s, c, segment, t);
        }
        sc_stencil_add(&s->varying, c->first_varying + segment, 1 - t);
        sc_stencil_add(&s->varying, c->first_varying + (segment + 1) % varying_count(s, c->segments), t);
        sc_stencil_add(&s->uniform, c->index, 1);
        sc_stencil_end(&s->vertex);
        sc_stencil_end(&s->varying);
        sc_stencil_end(&s->uniform);
    }
}

/* Gives the number of samples of each curve; NULL on failure. */
static const uint32_t *sample_curves(sampler *s, sc_making *making, size_t point_count)
{
    sc_arena *arena = making->arena;
    size_t count = s->curves.list.counts.count, total = 0;
    uint64_t terms = 0;
    uint32_t *runs = sc_arena_zeroed(arena, count, sizeof *runs);
    for (size_t i = 0; runs && i < count; i += s->stride) {
        total += runs[i] = (uint32_t)sample_count(s, i);
        terms += (uint64_t)runs[i] * (s->nurbs ? (uint32_t)s->nurbs[i].order : 6);
    }
    s->stations = SC_ARRAY(arena, sc_station, s->nurbs ? total : 0);
    s->offsets = SC_ARRAY(arena, sc_vec3, s->curves.basis == SC_CURVE_HERMITE ? total : 0);
    if (!runs || !s->stations || !s->offsets ||
        !sc_stencils_reserve(&s->vertex, point_count, total, terms, arena) ||
        !sc_stencils_reserve(&s->varying, 0, total, 2 * (uint64_t)total, arena) ||
        !sc_stencils_reserve(&s->uniform, count, total, total, arena))
        return NULL;
    for (curve c = {0}; c.index < count; c.index++) {
        c.point_count = (size_t)s->curves.list.counts.data[c.index];
        c.segments = segment_count(s, c.index);
        making->notes |= c.segments || !c.point_count ? 0 : SC_NOTE_SHORT_CURVES;
        if (runs[c.index])
            sample_curve(s, &c, runs[c.index]);
        c.first_point += c.point_count;
        s->varying.source_count = c.first_varying += varying_count(s, c.segments);
    }
    return runs;
}

static scrim_status check_counts(sc_int_list counts, size_t point_count, scrim_error *error)
{
    uint64_t total = 0;
    for (size_t i = 0; i < counts.count; i++) {
        if (counts.data[i] < 0)
            return sc_fail(error, SCRIM_ERROR_FORMAT, "curveVertexCounts gives curve %zu a negative size", i);
        total += (uint64_t)counts.data[i];
    }
    if (total > point_count)
        return sc_fail(error, SCRIM_ERROR_FORMAT,
                       "curveVertexCounts adds up to %" PRIu64 ", but there are %zu points", total,
                       point_count);
    return SCRIM_OK;
}

scrim_status sc_curve_polygons(const sc_curves *curves, sc_making *making, sc_polygons *mesh)
{
    sampler s = {.curves = *curves};
    size_t count = curves->list.counts.count;
    SC_TRY(check_counts(curves->list.counts, mesh->point_count, making->error));
    if (curves->basis == SC_CURVE_HERMITE && !curves->tangents)
        return sc_fail(making->error, SCRIM_ERROR_FORMAT, "there is not one tangent for each point");
    if (!count)
        return SCRIM_OK;
    if (curves->basis == SC_CURVE_NURBS) {
        if (!(s.nurbs = SC_ARRAY(making->arena, sc_nurbs, count)))
            return SCRIM_ERROR_MEMORY;
        s.weights = sc_point_weights(curves->weights, mesh->point_count, making);
        if (!sc_nurbs_unpack(&curves->list, s.nurbs)) {
            s.curves.basis = SC_CURVE_LINEAR;
            s.nurbs = NULL;
            making->notes |= SC_NOTE_KNOTS;
        }
    }
    SC_TRY(choose_detail(&s, making));
    const uint32_t *runs = sample_curves(&s, making, mesh->point_count);
    float *places = runs ? sc_stencils_values(&s.vertex, mesh->points, 3, making->arena) : NULL;
    if (!places)
        return SCRIM_ERROR_MEMORY;
    for (size_t i = 0; curves->basis == SC_CURVE_HERMITE && i < s.vertex.count; i++)
        sc_vec3_store(places + 3 * i, sc_vec3_add(sc_point_at(places, i), s.offsets[i]));
    sc_spine spine = {places,
                      {&s.uniform, &s.vertex, &s.varying},
                      runs,
                      count,
                      curves->widths.stream,
                      curves->widths.varying,
                      s.detail.sides};
    return !s.vertex.count || sc_sweep(&spine, making, mesh) ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}

scrim_status sc_point_polygons(const sc_widths *widths, sc_making *making, sc_polygons *mesh)
{
    uint32_t sides = SC_MOST_SIDES;
    while (sides > 4 && mesh->point_count * sc_sweep_faces(1, sides) > sc_modest_faces(making))
        sides -= 2;
    size_t count = (size_t)SC_MIN(mesh->point_count, making->most_faces / sc_sweep_faces(1, sides));
    making->notes |= count < mesh->point_count ? SC_NOTE_THINNED : 0;
    int32_t *picks = SC_ARRAY(making->arena, int32_t, count);
    for (size_t i = 0; picks && i < count; i++)
        picks[i] = (int32_t)((uint64_t)i * mesh->point_count / count);
    const sc_stencils *map = picks ? sc_picking(picks, count, mesh->point_count, making->arena) : NULL;
    const float *places = map ? sc_stencils_values(map, mesh->points, 3, making->arena) : NULL;
    sc_spine spine = {places, {map, map, map}, (const uint32_t *)sc_repeated(1, count, making->arena),
                      count,  widths->stream,  false,
                      sides};
    mesh->streams[SC_STREAM_NORMAL] = (sc_stream){0};
    return places && spine.runs && (!count || sc_sweep(&spine, making, mesh)) ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}

/* The loops become straight segments. A cell that they enter is sliced, across u, wherever one of them ends
 * or leaves it; between two slices they bound trapezoids. New points are blends of their cell's corners, so
 * they lie on the neighbours' edges and open no cracks. It all runs twice: to count, and then to fill. */
#include "geometry/trim.h"

#include <math.h>

#include "base/vec.h"

enum { CURVE_STEPS = 16, WORK_PER_FACE = 64 };

/* With u[0] <= u[1]. */
typedef struct segment {
    double u[2], v[2];
} segment;

/* A segment's v at the middle and the two sides of a slice. */
typedef struct crossing {
    double middle, sides[2];
} crossing;

typedef struct cutter {
    const sc_grid *grid;
    sc_grid_faces *out;
    bool trimmed, filling;
    segment *segments, *column; /* all, and those that reach into the column at hand */
    size_t segment_count, column_count;
    double *slices;
    crossing *crossings;
    size_t cell;
    double u[2], v[2]; /* its sides */
    size_t cut_faces;
    uint64_t work, most_work;
} cutter;

static void add_segment(cutter *c, const double a[2], const double b[2])
{
    if (a[0] < b[0])
        c->segments[c->segment_count++] = (segment){{a[0], b[0]}, {a[1], b[1]}};
    else
        c->segments[c->segment_count++] = (segment){{b[0], a[0]}, {b[1], a[1]}};
}

static bool evaluate(const sc_nurbs *curve, const double *points, sc_station at, double out[2])
{
    sc_basis basis;
    double sum[3] = {0};
    sc_nurbs_basis(curve, at, &basis);
    for (size_t i = 0; i < 3 * (size_t)curve->order; i++)
        sum[i % 3] += basis.weights[i / 3] * points[3 * (size_t)at.span + i];
    out[0] = sum[0] / sum[2];
    out[1] = sum[1] / sum[2];
    return fabs(out[0]) + fabs(out[1]) < 1e100;
}

static uint32_t steps_of(const sc_nurbs *curve)
{
    return curve->order > 2 ? CURVE_STEPS : 1;
}

/* Closes each loop, and any gap between its curves. False if they are malformed. */
static bool trace_loops(cutter *c, const sc_trims *trims, const sc_nurbs *curves, sc_station *stations)
{
    const sc_nurbs *curve = curves;
    const double *points = trims->points.data;
    for (size_t loop = 0; loop < trims->loop_sizes.count; loop++) {
        size_t size = (uint32_t)trims->loop_sizes.data[loop], traced = 0;
        if (size > trims->curves.counts.count - (size_t)(curve - curves))
            return false;
        double first[2] = {0}, last[2] = {0}, next[2];
        for (; size > 0; size--, points += 3 * (size_t)curve++->count)
            for (size_t i = 0, count = sc_nurbs_stations(curve, steps_of(curve), false, stations); i < count;
                 i++) {
                if (!evaluate(curve, points, stations[i], next))
                    return false;
                if (traced++)
                    add_segment(c, last, next);
                else
                    memcpy(first, next, sizeof next);
                memcpy(last, next, sizeof next);
            }
        add_segment(c, last, first);
    }
    return true;
}

/* Sets `trimmed` if the loops are sound. False on failure. */
static bool read_loops(cutter *c, const sc_trims *trims, sc_making *making)
{
    sc_nurbs *curves = SC_ARRAY(making->arena, sc_nurbs, trims->curves.counts.count);
    if (!curves || !sc_nurbs_unpack(&trims->curves, curves))
        return curves;
    uint64_t points = 0, total = 0;
    for (size_t i = 0; i < trims->curves.counts.count; i++) {
        points += (uint64_t)curves[i].count;
        total += sc_nurbs_stations(&curves[i], steps_of(&curves[i]), false, NULL);
    }
    if (!total || 3 * points != trims->points.count || total > making->most_faces)
        return true;
    sc_station *stations = SC_ARRAY(making->arena, sc_station, (size_t)total);
    c->segments = SC_ARRAY(making->arena, segment, (size_t)total);
    c->column = SC_ARRAY(making->arena, segment, (size_t)total);
    c->crossings = SC_ARRAY(making->arena, crossing, (size_t)total + 2);
    c->slices = SC_ARRAY(making->arena, double, 2 * (size_t)total + 2);
    if (!stations || !c->segments || !c->column || !c->crossings || !c->slices)
        return false;
    c->trimmed = trace_loops(c, trims, curves, stations);
    return true;
}

static double clamp(double value, const double range[2])
{
    return value > range[0] ? SC_MIN(value, range[1]) : range[0];
}

/* The `to` coordinate of a segment's point that has a `from` coordinate. */
static double along(const double from[2], const double to[2], double at)
{
    return to[0] + (to[1] - to[0]) * ((at - from[0]) / (from[1] - from[0]));
}

static int32_t add_point(const cutter *c, double u, double v)
{
    size_t row = c->grid->counts[0];
    sc_stencils *map = &c->out->points;
    double x = (u - c->u[0]) / (c->u[1] - c->u[0]), y = (v - c->v[0]) / (c->v[1] - c->v[0]);
    if ((x == 0 || x == 1) && (y == 0 || y == 1))
        return (int32_t)(c->cell + (size_t)x + (size_t)y * row);
    for (size_t i = 0; i < 4; i++)
        sc_stencil_add(map, c->cell + (i & 1) + (i >> 1) * row, (i & 1 ? x : 1 - x) * (i >> 1 ? y : 1 - y));
    sc_stencil_end(map);
    return (int32_t)map->count - 1;
}

static void add_face(cutter *c, const double u[2], const double low[2], const double high[2])
{
    size_t face = c->out->count++;
    if (!c->filling)
        return;
    c->out->cells[face] = (int32_t)c->cell;
    for (size_t i = 0; i < 4; i++) {
        size_t side = i == 1 || i == 2;
        c->out->corners[4 * face + i] = add_point(c, u[side], i < 2 ? low[side] : high[side]);
    }
}

static void cut_slice(cutter *c, const double u[2])
{
    double middle = (u[0] + u[1]) / 2;
    size_t count = 0, below = 0;
    c->crossings[count++] = (crossing){c->v[0], {c->v[0], c->v[0]}};
    c->crossings[count++] = (crossing){c->v[1], {c->v[1], c->v[1]}};
    for (const segment *s = c->column; s < c->column + c->column_count; s++) {
        double v = s->u[0] <= middle && middle < s->u[1] ? along(s->u, s->v, middle) : INFINITY;
        if (v <= c->v[0])
            below++;
        else if (v < c->v[1])
            c->crossings[count++] =
                (crossing){v, {clamp(along(s->u, s->v, u[0]), c->v), clamp(along(s->u, s->v, u[1]), c->v)}};
    }
    c->work += c->column_count + 16 * count;
    sc_sort(c->crossings, count, sizeof(crossing), sc_double_order, NULL);
    for (size_t i = !(below & 1); i + 1 < count; i += 2) {
        add_face(c, u, c->crossings[i].sides, c->crossings[i + 1].sides);
        c->cut_faces += count > 2 || u[0] != c->u[0] || u[1] != c->u[1];
    }
}

static void cut_cell(cutter *c)
{
    size_t count = 0;
    c->slices[count++] = c->u[0];
    c->slices[count++] = c->u[1];
    for (const segment *s = c->column; s < c->column + c->column_count; s++) {
        if (SC_MAX(s->v[0], s->v[1]) < c->v[0] || SC_MIN(s->v[0], s->v[1]) > c->v[1])
            continue;
        for (size_t end = 0; end < 2; end++) {
            double v = clamp(s->v[end], c->v);
            c->slices[count++] = clamp(v == s->v[end] ? s->u[end] : along(s->v, s->u, v), c->u);
        }
    }
    c->work += c->column_count;
    count = sc_sort_distinct(c->slices, count, sizeof(double), sc_double_order, NULL);
    for (size_t i = 0; i + 1 < count && c->work <= c->most_work; i++)
        cut_slice(c, c->slices + i);
}

static bool enter(double sides[2], const sc_station *stations)
{
    sides[0] = stations[0].t;
    sides[1] = stations[1].t;
    return sides[0] < sides[1];
}

static void cut_grid(cutter *c)
{
    const sc_grid *grid = c->grid;
    c->out->count = c->cut_faces = 0;
    c->work = 0;
    for (size_t u = 0; u + 1 < grid->counts[0] && c->work <= c->most_work; u++) {
        if (!enter(c->u, grid->stations[0] + u))
            continue;
        c->column_count = 0;
        for (size_t i = 0; c->trimmed && i < c->segment_count; i++, c->work++)
            if (c->segments[i].u[1] > c->u[0] && c->segments[i].u[0] < c->u[1])
                c->column[c->column_count++] = c->segments[i];
        for (size_t v = 0; v + 1 < grid->counts[1] && c->work <= c->most_work; v++) {
            c->cell = u + v * grid->counts[0];
            if (!enter(c->v, grid->stations[1] + v))
                continue;
            if (c->trimmed)
                cut_cell(c);
            else
                add_face(c, c->u, (const double[]){c->v[0], c->v[0]}, (const double[]){c->v[1], c->v[1]});
        }
    }
}

bool sc_trim_grid(const sc_grid *grid, const sc_trims *trims, sc_making *making, sc_grid_faces *out)
{
    cutter c = {grid, out, .most_work = (uint64_t)making->most_faces * WORK_PER_FACE};
    if (trims->loop_sizes.count && !read_loops(&c, trims, making))
        return false;
    cut_grid(&c);
    if (c.trimmed && (c.work > c.most_work || out->count > making->most_faces)) {
        c.trimmed = false;
        cut_grid(&c);
    }
    making->notes |= trims->loop_sizes.count && !c.trimmed ? SC_NOTE_TRIMS : 0;

    size_t own = grid->counts[0] * grid->counts[1];
    out->corners = SC_ARRAY(making->arena, int32_t, 4 * out->count);
    out->cells = SC_ARRAY(making->arena, int32_t, out->count);
    if (!out->corners || !out->cells ||
        !sc_stencils_reserve(&out->points, own, own + 4 * c.cut_faces, own + 16 * (uint64_t)c.cut_faces,
                             making->arena))
        return false;
    for (size_t point = 0; point < own; point++) {
        sc_stencil_add(&out->points, point, 1);
        sc_stencil_end(&out->points);
    }
    c.filling = true;
    cut_grid(&c);
    return true;
}

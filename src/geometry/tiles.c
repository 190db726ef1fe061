#include "geometry/tiles.h"

#include <math.h>

#include "base/vec.h"

/* Less than this past a border is rounding, and not worth a sliver. */
#define OVERHANG 1e-4F

enum { MOST_CORNERS = 12 }; /* a triangle within a rectangle has 7, but for rounding */

/* A vertex between two others, which may themselves be new. */
typedef struct cut {
    uint32_t from, to;
    float share, uv[2];
} cut;

typedef struct piece {
    uint32_t subset, corners[3];
} piece;

typedef struct polygon {
    uint32_t count, corners[MOST_CORNERS];
} polygon;

typedef struct cutter {
    scrim_context *context;
    const sc_triangles *mesh;
    uint32_t subset;
    const uint32_t *tiles; /* of that subset, or NULL */
    SC_VEC(cut) cuts;
    SC_VEC(piece) pieces;
} cutter;

static const float *uv_of(const cutter *c, uint32_t vertex)
{
    uint32_t old = c->mesh->vertex_count;
    return vertex < old ? c->mesh->uvs + 2 * (size_t)vertex : c->cuts.data[vertex - old].uv;
}

/* `low` is always the end below the line, so that both faces of an edge cut it at the same place. */
static uint32_t add_cut(cutter *c, uint32_t low, uint32_t high, size_t axis, float line)
{
    const float *a = uv_of(c, low), *b = uv_of(c, high);
    cut made = {low, high, .share = (float)(((double)line - a[axis]) / ((double)b[axis] - a[axis]))};
    made.uv[axis] = line;
    made.uv[!axis] = (float)(a[!axis] + made.share * ((double)b[!axis] - a[!axis]));
    return SC_PUSH(c->context, &c->cuts, made) ? c->mesh->vertex_count + (uint32_t)c->cuts.count - 1
                                               : SC_NONE;
}

static void add_corner(polygon *p, uint32_t vertex)
{
    if (p->count < MOST_CORNERS)
        p->corners[p->count++] = vertex;
}

static bool split(cutter *c, const polygon *whole, size_t axis, float line, polygon sides[2])
{
    for (uint32_t i = 0; i < whole->count; i++) {
        uint32_t a = whole->corners[i], b = whole->corners[(i + 1) % whole->count];
        float from = uv_of(c, a)[axis], to = uv_of(c, b)[axis];
        if (from <= line)
            add_corner(&sides[0], a);
        if (from >= line)
            add_corner(&sides[1], a);
        if (SC_MIN(from, to) >= line || SC_MAX(from, to) <= line)
            continue;
        uint32_t middle = from < to ? add_cut(c, a, b, axis, line) : add_cut(c, b, a, axis, line);
        if (middle == SC_NONE)
            return false;
        add_corner(&sides[0], middle);
        add_corner(&sides[1], middle);
    }
    return true;
}

/* Each level of recursion uses up one of the grid's lines. */
static bool add_pieces(cutter *c, const polygon *p)
{
    float cell[2] = {-1, -1};
    for (size_t axis = 0; c->tiles && axis < 2; axis++) {
        float low = INFINITY, high = -INFINITY;
        for (uint32_t i = 0; i < p->count; i++) {
            low = SC_MIN(low, uv_of(c, p->corners[i])[axis]);
            high = SC_MAX(high, uv_of(c, p->corners[i])[axis]);
        }
        float line = SC_MAX(floorf(low + OVERHANG) + 1, 0);
        if (line <= SC_TILES_ACROSS && line < high - OVERHANG) {
            polygon sides[2] = {0};
            return split(c, p, axis, line, sides) && add_pieces(c, &sides[0]) && add_pieces(c, &sides[1]);
        }
        cell[axis] = floorf(low / 2 + high / 2);
    }
    bool inside = SC_MIN(cell[0], cell[1]) >= 0 && SC_MAX(cell[0], cell[1]) < SC_TILES_ACROSS;
    uint32_t moved = c->tiles && inside ? c->tiles[(int)cell[1] * SC_TILES_ACROSS + (int)cell[0]] : 0;
    for (uint32_t i = 2; i < p->count; i++)
        if (!SC_PUSH(c->context, &c->pieces,
                     (piece){moved ? moved : c->subset, {p->corners[0], p->corners[i - 1], p->corners[i]}}))
            return false;
    return true;
}

/* A direction is of unit length in its first three floats, and takes any other from one end. */
static bool extend_stream(const cutter *c, float **stream, size_t width, bool is_direction, sc_arena *results)
{
    if (!*stream)
        return true;
    size_t old = c->mesh->vertex_count;
    float *all = sc_arena_array(results, old + c->cuts.count, width * sizeof *all);
    if (!all)
        return false;
    *stream = memcpy(all, *stream, old * width * sizeof *all);
    for (size_t i = 0; i < c->cuts.count; i++) {
        const cut *made = &c->cuts.data[i];
        float *out = all + (old + i) * width, *from = all + made->from * width, *to = all + made->to * width;
        for (size_t k = 0; k < width; k++)
            out[k] = (float)(from[k] + made->share * ((double)to[k] - from[k])) + 0;
        float length = is_direction ? sqrtf(out[0] * out[0] + out[1] * out[1] + out[2] * out[2]) : 0;
        for (size_t k = 0; is_direction && k < width; k++)
            out[k] = k < 3 && length > 1e-6F ? out[k] / length : from[k];
    }
    return true;
}

static bool add_vertices(const cutter *c, sc_triangles *mesh, sc_arena *results)
{
    size_t old = mesh->vertex_count;
    uint32_t *points = SC_ARRAY(results, uint32_t, old + c->cuts.count);
    if (!points || !extend_stream(c, &mesh->positions, 3, false, results) ||
        !extend_stream(c, &mesh->normals, 3, true, results) ||
        !extend_stream(c, &mesh->tangents, 4, true, results) ||
        !extend_stream(c, &mesh->uvs, 2, false, results) ||
        !extend_stream(c, &mesh->second_uvs, 2, false, results) ||
        !extend_stream(c, &mesh->colors, 4, false, results))
        return false;
    mesh->points = memcpy(points, mesh->points, old * sizeof *points);
    for (size_t i = 0; i < c->cuts.count; i++)
        points[old + i] = points[c->cuts.data[i].share < 0.5F ? c->cuts.data[i].from : c->cuts.data[i].to];
    mesh->vertex_count += (uint32_t)c->cuts.count;
    return true;
}

static bool sort_pieces(const cutter *c, sc_triangles *mesh, uint32_t subset_count, sc_arena *results)
{
    sc_index_range *ranges = sc_arena_zeroed(results, subset_count, sizeof *ranges);
    uint32_t *indices = sc_arena_array(results, c->pieces.count, 3 * sizeof *indices);
    if (!ranges || !indices)
        return false;
    for (size_t i = 0; i < c->pieces.count; i++)
        ranges[c->pieces.data[i].subset].count += 3;
    mesh->index_count = mesh->range_count = 0;
    for (uint32_t subset = 0; subset < subset_count; subset++) {
        uint32_t count = ranges[subset].count;
        ranges[subset] = (sc_index_range){subset, mesh->index_count, 0};
        mesh->index_count += count;
    }
    for (size_t i = 0; i < c->pieces.count; i++) {
        sc_index_range *range = &ranges[c->pieces.data[i].subset];
        memcpy(indices + range->first + range->count, c->pieces.data[i].corners, 3 * sizeof *indices);
        range->count += 3;
    }
    for (uint32_t subset = 0; subset < subset_count; subset++)
        if (ranges[subset].count)
            ranges[mesh->range_count++] = ranges[subset];
    mesh->ranges = ranges;
    mesh->indices = indices;
    return true;
}

bool sc_cut_tiles(sc_triangles *mesh, uint32_t *const *subsets, uint32_t subset_count, sc_arena *results)
{
    cutter c = {.context = results->context, .mesh = mesh};
    bool sound = true;
    for (const sc_index_range *range = mesh->ranges; range < mesh->ranges + mesh->range_count; range++) {
        c.subset = range->subset;
        c.tiles = subsets[range->subset];
        for (const uint32_t *at = mesh->indices + range->first, *end = at + range->count; sound && at < end;
             at += 3)
            sound = add_pieces(&c, &(polygon){3, {at[0], at[1], at[2]}}) &&
                    (c.pieces.count < INT32_MAX / 3 || sc_refuse(c.context));
    }
    sound = sound && (!c.cuts.count || add_vertices(&c, mesh, results)) &&
            sort_pieces(&c, mesh, subset_count, results);
    SC_VEC_FREE(c.context, &c.cuts);
    SC_VEC_FREE(c.context, &c.pieces);
    return sound;
}

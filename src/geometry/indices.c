/* The index buffer: a face of n corners gives n - 2 triangles, in the range of its subset. */
#include "geometry/build.h"
#include "geometry/ears.h"

/* Positive if the triangles abc and acd face the same way, which means that the diagonal ac is inside. */
static inline double diagonal_fit(const float *a, const float *b, const float *c, const float *d)
{
    sc_vec3 origin = sc_vec3_load(a), diagonal = sc_vec3_sub(sc_vec3_load(c), origin);
    return sc_vec3_dot(sc_vec3_cross(sc_vec3_sub(sc_vec3_load(b), origin), diagonal),
                       sc_vec3_cross(diagonal, sc_vec3_sub(sc_vec3_load(d), origin)));
}

/* From the first corner, as USD's own renderers do, unless only the other diagonal is inside. */
static void split_quad(const float *points, const uint32_t *corners, const uint32_t *vertices, uint32_t *to)
{
    const float *a = points + 3 * (size_t)corners[0], *b = points + 3 * (size_t)corners[1];
    const float *c = points + 3 * (size_t)corners[2], *d = points + 3 * (size_t)corners[3];
    size_t start = diagonal_fit(a, b, c, d) <= 0 && diagonal_fit(b, c, d, a) > 0;
    to[0] = to[3] = vertices[start];
    to[1] = vertices[start + 1];
    to[2] = to[4] = vertices[start + 2];
    to[5] = vertices[(start + 3) % 4];
}

/* Sets the ranges and the index count. Returns where each subset starts, or NULL on failure. */
static uint32_t *lay_out_ranges(const sc_build *build)
{
    const sc_polygons *mesh = build->mesh;
    sc_triangles *out = build->out;
    size_t subset_count = mesh->face_subsets ? mesh->subset_count : 1;
    uint32_t *starts = sc_arena_zeroed(build->scratch, subset_count, sizeof *starts);
    out->ranges = SC_ARRAY(build->results, sc_index_range, subset_count);
    if (!starts || !out->ranges)
        return NULL;
    if (!build->subsets)
        starts[0] = 3 * (uint32_t)(mesh->corner_count - 2 * mesh->face_count);
    for (size_t face = 0; build->subsets && face < mesh->face_count; face++)
        if (sc_face_is_drawn(build, face))
            starts[build->subsets[face]] += 3 * (build->sizes[face] - 2);
    for (uint32_t subset = 0; subset < subset_count; subset++) {
        uint32_t count = starts[subset];
        if (count)
            out->ranges[out->range_count++] = (sc_index_range){subset, out->index_count, count};
        starts[subset] = out->index_count;
        out->index_count += count;
    }
    return starts;
}

bool sc_build_indices(sc_build *build)
{
    uint32_t *cursors = lay_out_ranges(build), largest = build->survey.largest_face;
    uint32_t *indices = build->out->indices = SC_ARRAY(build->results, uint32_t, build->out->index_count);
    sc_clipper *clipper = largest > 4 ? sc_clipper_create(build->scratch, largest) : NULL;
    if (!cursors || !indices || (largest > 4 && !clipper))
        return false;
    const float *points = build->mesh->points;
    const uint32_t *corners = build->corners, *vertices = build->corner_vertices;
    for (size_t face = 0; face < build->mesh->face_count; face++) {
        uint32_t size = build->sizes[face], subset = build->subsets ? build->subsets[face] : 0;
        if (subset != SC_NONE) {
            uint32_t *to = indices + cursors[subset], count = 3 * (size - 2);
            cursors[subset] += count;
            if (size == 3) {
                memcpy(to, vertices, 3 * sizeof *to);
            } else if (size == 4) {
                split_quad(points, corners, vertices, to);
            } else {
                sc_clip_ears(clipper, points, corners, size, to);
                for (uint32_t i = 0; i < count; i++)
                    to[i] = vertices[to[i]];
            }
        }
        corners += size;
        vertices += size;
    }
    return true;
}

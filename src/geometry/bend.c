#include "geometry/bend.h"

#include <float.h>

/* Vertices that differ only in UVs or colour are seldom more than this many to a point. */
enum { MAX_SEARCH = 32 };

static sc_vec3 vector_at(const float *values, size_t index)
{
    return sc_vec3_load(values + 3 * index);
}

/* `offsets` may be NULL. */
static void sum_areas(const sc_bender *bender, const float *offsets, sc_vec3 *sums)
{
    const sc_triangles *t = bender->triangles;
    memset(sums, 0, t->vertex_count * sizeof *sums);
    for (const uint32_t *corners = t->indices; corners < t->indices + t->index_count; corners += 3) {
        sc_vec3 p[3];
        for (int k = 0; k < 3; k++) {
            p[k] = vector_at(t->positions, corners[k]);
            p[k] = offsets ? sc_vec3_add(p[k], vector_at(offsets, corners[k])) : p[k];
        }
        sc_vec3 area = sc_vec3_cross(sc_vec3_sub(p[1], p[0]), sc_vec3_sub(p[2], p[0]));
        for (int k = 0; k < 3; k++)
            sums[bender->leaders[corners[k]]] = sc_vec3_add(sums[bender->leaders[corners[k]]], area);
    }
    for (size_t i = 0; i < t->vertex_count; i++)
        sums[i] = sc_vec3_unit(sums[i]);
}

bool sc_bender_start(sc_bender *bender, const sc_triangles *triangles, sc_arena *arena)
{
    size_t count = triangles->vertex_count, points = 0;
    for (size_t i = 0; i < count; i++)
        points = SC_MAX(points, (size_t)triangles->points[i] + 1);
    *bender = (sc_bender){triangles, SC_ARRAY(arena, uint32_t, count), SC_ARRAY(arena, sc_vec3, count),
                          SC_ARRAY(arena, sc_vec3, count)};
    uint32_t *latest = SC_ARRAY(arena, uint32_t, points), *earlier = SC_ARRAY(arena, uint32_t, count);
    if (!bender->leaders || !bender->before || !bender->after || !latest || !earlier)
        return false;
    memset(latest, 0xFF, points * sizeof *latest);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = earlier[i] = latest[triangles->points[i]];
        bender->leaders[i] = latest[triangles->points[i]] = i;
        for (int tries = 0; other != SC_NONE && tries < MAX_SEARCH; other = earlier[other], tries++)
            if (sc_vec3_dot(vector_at(triangles->normals, i), vector_at(triangles->normals, other)) >
                1 - 1e-6)
                bender->leaders[i] = bender->leaders[other];
    }
    sum_areas(bender, NULL, bender->before);
    return true;
}

static sc_vec3 reflect(sc_vec3 v, sc_vec3 unit)
{
    return sc_vec3_sub(v, sc_vec3_scale(unit, 2 * sc_vec3_dot(v, unit)));
}

void sc_bend_normals(sc_bender *bender, const float *offsets, float *normal_offsets)
{
    const sc_triangles *t = bender->triangles;
    sum_areas(bender, offsets, bender->after);
    for (size_t i = 0; i < t->vertex_count; i++) {
        sc_vec3 from = bender->before[bender->leaders[i]], to = bender->after[bender->leaders[i]];
        sc_vec3 normal = vector_at(t->normals, i), bent = normal;
        /* Two reflections make the least turn from one direction to the other. */
        if (sc_vec3_has_direction(from) && sc_vec3_has_direction(to) &&
            sc_vec3_has_direction(sc_vec3_sub(to, from)))
            bent = reflect(reflect(normal, sc_vec3_unit(sc_vec3_add(from, to))), to);
        sc_vec3_store(normal_offsets + 3 * i, sc_vec3_sub(bent, normal));
    }
}

void sc_bake_morph(sc_triangles *triangles, sc_morph_target target, double weight)
{
    for (size_t i = 0; i < triangles->vertex_count; i++) {
        sc_vec3 p = sc_vec3_add(vector_at(triangles->positions, i),
                                sc_vec3_scale(vector_at(target.positions, i), weight));
        sc_vec3 n = sc_vec3_add(vector_at(triangles->normals, i),
                                sc_vec3_scale(vector_at(target.normals, i), weight));
        if (!(fabs(p.x) + fabs(p.y) + fabs(p.z) <= (double)FLT_MAX))
            continue;
        sc_vec3_store(triangles->positions + 3 * i, p);
        if (sc_vec3_has_direction(n))
            sc_vec3_store(triangles->normals + 3 * i, sc_vec3_unit(n));
        const float *stored = triangles->positions + 3 * i;
        sc_box_add_point(&triangles->bounds, (const double[]){stored[0], stored[1], stored[2]});
    }
}

/* Tangents for normal maps. Each corner's handedness is found before welding, so that vertices split where
 * mirrored UVs meet; a vertex then takes the mean direction of +s over its faces. */
#include "geometry/build.h"
#include "geometry/lanes.h"

/* The directions in which s and t grow. Both are zero if the face covers no part of the texture. */
typedef struct frame {
    sc_vec3 s, t;
} frame;

static frame face_frame(const sc_build *build, size_t first, size_t size)
{
    sc_channel uvs = build->channels[SC_STREAM_UV];
    sc_vec3 origin = sc_point_at(build->mesh->points, build->corners[first]);
    const float *origin_uv = sc_channel_at(uvs, 2, first);
    frame sum = {{0, 0, 0}, {0, 0, 0}};
    sc_vec3 a = {0, 0, 0};
    double a_s = 0, a_t = 0, area = 0;
    for (size_t corner = first + 1; corner < first + size; corner++) {
        sc_vec3 b = sc_vec3_sub(sc_point_at(build->mesh->points, build->corners[corner]), origin);
        const float *uv = sc_channel_at(uvs, 2, corner);
        double b_s = (double)uv[0] - origin_uv[0], b_t = (double)uv[1] - origin_uv[1];
        sum.s = sc_vec3_add(sum.s, sc_vec3_sub(sc_vec3_scale(a, b_t), sc_vec3_scale(b, a_t)));
        sum.t = sc_vec3_add(sum.t, sc_vec3_sub(sc_vec3_scale(b, a_s), sc_vec3_scale(a, b_s)));
        area += a_s * b_t - a_t * b_s;
        a = b;
        a_s = b_s;
        a_t = b_t;
    }
    double sign = (area > 0) - (area < 0);
    return (frame){sc_vec3_scale(sum.s, sign), sc_vec3_scale(sum.t, sign)};
}

bool sc_build_face_tangents(sc_build *build)
{
    float *signs = SC_ARRAY(build->scratch, float, build->mesh->corner_count);
    build->face_tangents = sc_arena_array(build->scratch, build->mesh->face_count, 3 * sizeof(float));
    if (!signs || !build->face_tangents)
        return false;
    size_t first = 0;
    for (size_t face = 0; face < build->mesh->face_count; first += build->sizes[face++]) {
        if (!sc_face_is_drawn(build, face))
            continue;
        frame along = face_frame(build, first, build->sizes[face]);
        sc_vec3_store(build->face_tangents + 3 * face, sc_vec3_unit(along.s));
        sc_vec3 up = sc_vec3_cross(along.s, along.t);
        for (size_t corner = first; corner < first + build->sizes[face]; corner++) {
            sc_vec3 normal = sc_vec3_load(sc_channel_at(build->channels[SC_STREAM_NORMAL], 3, corner));
            signs[corner] = sc_vec3_dot(normal, up) < 0 ? -1.0F : 1.0F;
        }
    }
    build->channels[SC_CHANNEL_HANDEDNESS] = (sc_channel){signs, NULL};
    return true;
}

static sc_vec3 unit_across(sc_vec3 normal, sc_vec3 direction)
{
    sc_vec3 across = sc_vec3_cross(sc_vec3_cross(normal, direction), normal);
    return sc_vec3_dot(across, across) > 1e-10 ? sc_vec3_unit(across) : sc_vec3_perpendicular(normal);
}

bool sc_build_vertex_tangents(sc_build *build)
{
    sc_triangles *out = build->out;
    float *tangents = out->tangents = sc_arena_zeroed(build->results, out->vertex_count, 4 * sizeof(float));
    if (!tangents)
        return false;
    size_t first = 0;
    for (size_t face = 0; face < build->mesh->face_count; first += build->sizes[face++]) {
        if (!sc_face_is_drawn(build, face))
            continue;
        const float *from = build->face_tangents + 3 * face;
        sc_f32x4 tangent = {from[0], from[1], from[2], 0};
        for (size_t corner = first; corner < first + build->sizes[face]; corner++) {
            float *to = tangents + 4 * (size_t)build->corner_vertices[corner];
            sc_f32x4 sum = sc_f32x4_load(to) + tangent;
            memcpy(to, &sum, sizeof sum);
        }
    }
    for (size_t vertex = 0; vertex < out->vertex_count; vertex++) {
        float *tangent = tangents + 4 * vertex;
        sc_vec3_store(tangent, unit_across(sc_point_at(out->normals, vertex), sc_vec3_load(tangent)));
        tangent[3] = build->channels[SC_CHANNEL_HANDEDNESS].values[build->vertex_corners[vertex]];
    }
    return true;
}

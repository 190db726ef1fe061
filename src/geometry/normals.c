/* A unit normal for every corner: the authored one, or failing that the point's, or failing that the face's.
 * Between those steps a zero vector marks a gap for the next to fill. */
#include "geometry/build.h"

enum { WINDING_SAMPLES = 4096 };

/* For faces without any area, which no one will see. */
static const sc_vec3 any_direction = {0, 0, 1};

static double facing(const sc_build *build)
{
    return build->out->left_handed ? -1 : 1;
}

/* Positive if the face's authored normals are on its front side, negative if on its back; else 0 or NaN. */
static double agreement(const sc_build *build, size_t first, size_t size)
{
    sc_vec3 sum = {0, 0, 0};
    for (size_t corner = first; corner < first + size; corner++)
        sum = sc_vec3_add(sum, sc_vec3_load(sc_channel_at(build->channels[SC_STREAM_NORMAL], 3, corner)));
    return facing(build) * sc_vec3_dot(sum, sc_face_area(build->mesh->points, build->corners + first, size));
}

/* Whether three quarters of an even sample of faces disagree with their normals: an exporter's slip. */
static bool winding_opposes_normals(const sc_build *build)
{
    size_t face_count = build->mesh->face_count, step = (face_count + WINDING_SAMPLES - 1) / WINDING_SAMPLES;
    size_t agreed = 0, opposed = 0, first = 0, next = 0;
    for (size_t face = 0; face < face_count; first += build->sizes[face++]) {
        if (face < next || !sc_face_is_drawn(build, face))
            continue;
        next = face + step;
        double verdict = agreement(build, first, build->sizes[face]);
        agreed += verdict > 0;
        opposed += verdict < 0;
        if (4 * agreed > SC_MIN(face_count, WINDING_SAMPLES))
            return false;
    }
    return opposed > 0 && opposed >= 3 * agreed;
}

static inline bool is_gap(const float *normal)
{
    return normal[0] == 0 && normal[1] == 0 && normal[2] == 0;
}

/* Fills the gaps in `channel`, which may be absent altogether, from `fallback`. */
static bool fill_gaps(sc_build *build, sc_channel *channel, sc_channel fallback)
{
    if (!channel->values) {
        *channel = fallback;
        return true;
    }
    float *merged = sc_arena_array(build->scratch, build->mesh->corner_count, 3 * sizeof *merged);
    if (!merged)
        return false;
    for (size_t corner = 0; corner < build->mesh->corner_count; corner++) {
        const float *normal = sc_channel_at(*channel, 3, corner);
        if (is_gap(normal))
            normal = sc_channel_at(fallback, 3, corner);
        memcpy(merged + 3 * corner, normal, 3 * sizeof *merged);
    }
    *channel = (sc_channel){merged, NULL};
    return true;
}

static bool normalise_authored(sc_build *build, sc_channel *channel)
{
    size_t count = build->survey.streams[SC_STREAM_NORMAL].count;
    float *normals = sc_arena_array(build->scratch, count, 3 * sizeof *normals);
    for (size_t i = 0; normals && i < count; i++)
        sc_vec3_store(normals + 3 * i, sc_vec3_unit(sc_point_at(channel->values, i)));
    channel->values = normals;
    return normals;
}

static sc_vec3 face_normal(const sc_build *build, const uint32_t *corners, size_t size)
{
    if (size < 3)
        return any_direction;
    sc_vec3 area = sc_vec3_scale(sc_face_area(build->mesh->points, corners, size), facing(build));
    return sc_vec3_has_direction(area) ? sc_vec3_unit(area) : any_direction;
}

static bool add_flat(sc_build *build, sc_channel *channel)
{
    float *normals = sc_arena_array(build->scratch, build->mesh->face_count, 3 * sizeof *normals);
    const uint32_t *map = sc_corner_faces(build), *corners = build->corners;
    if (!normals || !map)
        return false;
    for (size_t face = 0; face < build->mesh->face_count; corners += build->sizes[face++])
        sc_vec3_store(normals + 3 * face, face_normal(build, corners, build->sizes[face]));
    return fill_gaps(build, channel, (sc_channel){normals, map});
}

typedef struct area_sum {
    sc_vec3 area;
    double squares; /* the sum of the terms' squared lengths, to tell when they have cancelled */
} area_sum;

/* Faces that are not drawn count too, so that leaving some out does not change the shading of the rest. */
static void sum_areas(const sc_build *build, area_sum *sums)
{
    const uint32_t *corners = build->corners;
    for (size_t face = 0; face < build->mesh->face_count; corners += build->sizes[face++]) {
        size_t size = build->sizes[face];
        if (size < 3)
            continue;
        sc_vec3 area = sc_face_area(build->mesh->points, corners, size);
        double squared = sc_vec3_dot(area, area);
        if (!isfinite(squared))
            continue;
        for (size_t i = 0; i < size; i++) {
            area_sum *sum = &sums[corners[i]];
            sum->area = sc_vec3_add(sum->area, area);
            sum->squares += squared;
        }
    }
}

/* A map for normals of points, in which corners at a gap have their face's instead. Those are added after the
 * points'. */
static const uint32_t *map_around_gaps(const sc_build *build, float *normals)
{
    const sc_polygons *mesh = build->mesh;
    uint32_t *map = SC_ARRAY(build->scratch, uint32_t, mesh->corner_count),
             next = (uint32_t)mesh->point_count;
    for (size_t face = 0, first = 0; map && face < mesh->face_count; first += build->sizes[face++]) {
        bool used = false;
        for (size_t corner = first; corner < first + build->sizes[face]; corner++) {
            bool gap = is_gap(normals + 3 * (size_t)build->corners[corner]);
            map[corner] = gap ? next : build->corners[corner];
            used |= gap;
        }
        if (used)
            sc_vec3_store(normals + 3 * (size_t)next++,
                          face_normal(build, build->corners + first, build->sizes[face]));
    }
    return map;
}

/* Weighted by area. Where faces lie back to back a point has no one normal, and each face keeps its own. */
static bool add_smooth(sc_build *build, sc_channel *channel)
{
    size_t count = build->mesh->point_count;
    area_sum *sums = sc_arena_zeroed(build->scratch, count, sizeof *sums);
    float *normals = sc_arena_array(build->scratch, count + build->mesh->face_count, 3 * sizeof *normals);
    if (!sums || !normals)
        return false;
    sum_areas(build, sums);
    bool gaps = false;
    for (size_t point = 0; point < count; point++) {
        double squared = sc_vec3_dot(sums[point].area, sums[point].area);
        sc_vec3 normal = {0, 0, 0};
        if (squared > 1e-6 * sums[point].squares)
            normal = sc_vec3_scale(sums[point].area, facing(build) / sqrt(squared));
        else if (sums[point].squares == 0)
            normal = any_direction;
        else
            gaps = true;
        sc_vec3_store(normals + 3 * point, normal);
    }
    const uint32_t *map = gaps ? map_around_gaps(build, normals) : build->corners;
    return map && fill_gaps(build, channel, (sc_channel){normals, map});
}

bool sc_build_normals(sc_build *build)
{
    sc_channel *channel = &build->channels[SC_STREAM_NORMAL];
    if (channel->values) {
        if (!build->survey.unit_normals && !normalise_authored(build, channel))
            return false;
        if (winding_opposes_normals(build)) {
            build->out->left_handed = !build->out->left_handed;
            build->out->faults |= SC_FAULT_WINDING;
        }
        if (!(build->survey.faults & SC_STREAM_FAULT(SC_STREAM_NORMAL, SC_FAULT_VALUE)))
            return true;
    }
    return build->options & SC_MESH_FLAT_NORMALS ? add_flat(build, channel) : add_smooth(build, channel);
}

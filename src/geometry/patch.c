#include "geometry/patch.h"

#include "base/error.h"
#include "geometry/build.h"

/* Each direction gets about STEPS_ACROSS, and each span at least LEAST_STEPS if they can be afforded. */
enum { STEPS_ACROSS = 48, MOST_STEPS = 24, LEAST_STEPS = 4, BICUBIC_TERMS = 16 };

typedef struct tessellator {
    sc_nurbs axes[2];
    const float *points;
    const double *weights; /* may be NULL */
    sc_grid grid;
} tessellator;

/* A point of the surface, as the control points' weights there. */
typedef struct spot {
    sc_station at[2];
    sc_basis bases[2];
} spot;

static size_t span_count(const sc_nurbs *axis)
{
    return (size_t)axis->count - (size_t)axis->order + 1;
}

static scrim_status choose_grid(tessellator *t, const sc_making *making)
{
    uint32_t steps[2];
    for (size_t k = 0; k < 2; k++) {
        uint32_t even = STEPS_ACROSS / (uint32_t)(sc_nurbs_stations(&t->axes[k], 1, false, NULL) - 1);
        steps[k] = t->axes[k].order == 2 ? (even + 11) / 12 : SC_MAX(SC_MIN(even, MOST_STEPS), LEAST_STEPS);
        steps[k] = SC_MAX(steps[k], 1);
    }
    /* Higher orders cost more for each face. */
    double cost = SC_MAX((double)t->axes[0].order * t->axes[1].order / BICUBIC_TERMS, 1), faces;
    for (;;) {
        for (size_t k = 0; k < 2; k++)
            t->grid.counts[k] = sc_nurbs_stations(&t->axes[k], steps[k], true, NULL);
        faces = cost * (double)(t->grid.counts[0] - 1) * (double)(t->grid.counts[1] - 1);
        if (faces <= (double)sc_modest_faces(making) || steps[0] + steps[1] == 2)
            break;
        for (size_t k = 0; k < 2; k++)
            steps[k] = (steps[k] + 1) / 2;
    }
    if (faces > (double)making->most_faces)
        return sc_fail(making->error, SCRIM_ERROR_FORMAT,
                       "the patch has more spans than the faces limit allows");
    for (size_t k = 0; k < 2; k++) {
        sc_station *stations = SC_ARRAY(making->arena, sc_station, t->grid.counts[k]);
        if (!stations)
            return SCRIM_ERROR_MEMORY;
        sc_nurbs_stations(&t->axes[k], steps[k], true, stations);
        t->grid.stations[k] = stations;
    }
    return SCRIM_OK;
}

static void find_bases(const tessellator *t, spot *s)
{
    for (size_t k = 0; k < 2; k++)
        sc_nurbs_basis(&t->axes[k], s->at[k], &s->bases[k]);
}

/* The sum of the control points, less `origin`, under one set of weights along u and another along v. Gives
 * the sum of the weights. */
static double blend(const tessellator *t, const spot *s, const double *along_u, const double *along_v,
                    sc_vec3 origin, sc_vec3 *sum)
{
    double total = 0;
    *sum = (sc_vec3){0, 0, 0};
    for (size_t v = 0; v < (size_t)t->axes[1].order; v++)
        for (size_t u = 0; u < (size_t)t->axes[0].order; u++) {
            size_t point = s->at[0].span + u + (s->at[1].span + v) * (size_t)t->axes[0].count;
            double weight = along_u[u] * along_v[v] * (t->weights ? t->weights[point] : 1);
            *sum =
                sc_vec3_add(*sum, sc_vec3_scale(sc_vec3_sub(sc_point_at(t->points, point), origin), weight));
            total += weight;
        }
    return total;
}

/* The cross product of the derivatives, or zero where one of them has all but vanished. */
static sc_vec3 normal_at(const tessellator *t, const spot *s)
{
    const sc_basis *u = &s->bases[0], *v = &s->bases[1];
    sc_vec3 place, along[2];
    double total = blend(t, s, u->weights, v->weights, (sc_vec3){0, 0, 0}, &place), size = 0;
    place = sc_vec3_scale(place, 1 / total);
    blend(t, s, u->slopes, v->weights, place, &along[0]);
    blend(t, s, u->weights, v->slopes, place, &along[1]);
    for (size_t k = 0; k < 2; k++) {
        along[k] = sc_vec3_scale(along[k], t->axes[k].range[1] - t->axes[k].range[0]);
        size += sc_vec3_dot(along[k], along[k]);
    }
    sc_vec3 normal = sc_vec3_cross(along[0], along[1]);
    return sc_vec3_dot(normal, normal) > 1e-14 * size * size ? sc_vec3_unit(normal) : (sc_vec3){0, 0, 0};
}

/* At a pole, the normal is that of a place a little way into the span. */
static sc_vec3 sound_normal_at(const tessellator *t, spot s, const size_t index[2])
{
    sc_vec3 normal = normal_at(t, &s);
    if (sc_vec3_has_direction(normal))
        return normal;
    for (size_t k = 0; k < 2; k++) {
        const sc_station *at = t->grid.stations[k] + index[k];
        s.at[k].t +=
            (at[index[k] && at[-1].t < at->t ? -1 : index[k] + 1 < t->grid.counts[k]].t - at->t) / 64;
    }
    find_bases(t, &s);
    normal = normal_at(t, &s);
    return sc_vec3_has_direction(normal) ? normal : (sc_vec3){0, 0, 1};
}

static void add_rows(const tessellator *t, const spot *s, sc_stencils *vertex, sc_stencils *varying)
{
    sc_vec3 unused;
    double total = blend(t, s, s->bases[0].weights, s->bases[1].weights, (sc_vec3){0, 0, 0}, &unused);
    for (size_t v = 0; v < (size_t)t->axes[1].order; v++)
        for (size_t u = 0; u < (size_t)t->axes[0].order; u++) {
            size_t point = s->at[0].span + u + (s->at[1].span + v) * (size_t)t->axes[0].count;
            sc_stencil_add(vertex, point,
                           s->bases[0].weights[u] * s->bases[1].weights[v] *
                               (t->weights ? t->weights[point] : 1) / total);
        }
    sc_stencil_end(vertex);
    double x = sc_nurbs_fraction(&t->axes[0], s->at[0]), y = sc_nurbs_fraction(&t->axes[1], s->at[1]);
    for (size_t i = 0; i < 4; i++)
        sc_stencil_add(varying,
                       s->at[0].span + (i & 1) + (s->at[1].span + (i >> 1)) * (span_count(&t->axes[0]) + 1),
                       (i & 1 ? x : 1 - x) * (i >> 1 ? y : 1 - y));
    sc_stencil_end(varying);
}

typedef struct samples {
    sc_stencils vertex, varying;
    float *normals, *uvs;
} samples;

static bool sample_grid(const tessellator *t, const sc_polygons *mesh, sc_arena *arena, samples *out)
{
    size_t count = t->grid.counts[0] * t->grid.counts[1];
    uint64_t terms = (uint64_t)count * (uint64_t)(t->axes[0].order * t->axes[1].order);
    out->normals = SC_ARRAY(arena, float, 3 * count);
    out->uvs = SC_ARRAY(arena, float, 2 * count);
    if (!out->normals || !out->uvs ||
        !sc_stencils_reserve(&out->vertex, mesh->point_count, count, terms, arena) ||
        !sc_stencils_reserve(&out->varying, (span_count(&t->axes[0]) + 1) * (span_count(&t->axes[1]) + 1),
                             count, 4 * (uint64_t)count, arena))
        return false;
    for (size_t i = 0; i < count; i++) {
        const size_t index[2] = {i % t->grid.counts[0], i / t->grid.counts[0]};
        spot s;
        for (size_t k = 0; k < 2; k++) {
            const double *range = t->axes[k].range;
            s.at[k] = t->grid.stations[k][index[k]];
            out->uvs[2 * i + k] = (float)((s.at[k].t - range[0]) / (range[1] - range[0]));
        }
        find_bases(t, &s);
        add_rows(t, &s, &out->vertex, &out->varying);
        sc_vec3_store(out->normals + 3 * i,
                      sc_vec3_scale(sound_normal_at(t, s, index), mesh->left_handed ? -1 : 1));
    }
    return true;
}

/* A uniform primvar has a value for each pair of spans. */
static const sc_stencils *uniform_map(const tessellator *t, const sc_grid_faces *faces, sc_arena *arena)
{
    size_t row = t->grid.counts[0], across = span_count(&t->axes[0]);
    for (size_t face = 0; face < faces->count; face++) {
        size_t cell = (size_t)faces->cells[face];
        faces->cells[face] = (int32_t)(t->grid.stations[0][cell % row + 1].span +
                                       t->grid.stations[1][cell / row + 1].span * across);
    }
    return sc_picking(faces->cells, faces->count, across * span_count(&t->axes[1]), arena);
}

static bool tessellate(const tessellator *t, const sc_trims *trims, sc_making *making, sc_polygons *mesh)
{
    sc_arena *arena = making->arena;
    samples grid;
    sc_grid_faces faces;
    if (!sample_grid(t, mesh, arena, &grid) || !sc_trim_grid(&t->grid, trims, making, &faces))
        return false;
    sc_sampling sampling = {uniform_map(t, &faces, arena),
                            sc_stencils_chain(&grid.vertex, &faces.points, arena),
                            sc_stencils_chain(&grid.varying, &faces.points, arena)};
    mesh->streams[SC_STREAM_NORMAL] = (sc_stream){0};
    if (!sampling.uniform || !sampling.vertex || !sampling.varying ||
        !sc_resample_streams(making, &sampling, mesh))
        return false;
    const float *normals = sc_stencils_values(&faces.points, grid.normals, 3, arena);
    const float *uvs = sc_stencils_values(&faces.points, grid.uvs, 2, arena);
    mesh->points = sc_stencils_values(sampling.vertex, mesh->points, 3, arena);
    mesh->point_count = faces.points.count;
    mesh->face_sizes = sc_repeated(4, faces.count, arena);
    mesh->face_count = faces.count;
    mesh->corners = faces.corners;
    mesh->corner_count = 4 * faces.count;
    mesh->stencils = making->wants_stencils ? sampling.vertex : NULL;
    mesh->streams[SC_STREAM_NORMAL] = (sc_stream){normals, mesh->point_count, .interpolation = SC_PER_POINT};
    if (making->wants_uvs && !mesh->streams[SC_STREAM_UV].count)
        mesh->streams[SC_STREAM_UV] = (sc_stream){uvs, mesh->point_count, .interpolation = SC_PER_POINT};
    return normals && uvs && mesh->points && mesh->face_sizes;
}

scrim_status sc_patch_polygons(const sc_patch *patch, sc_making *making, sc_polygons *mesh)
{
    tessellator t = {{patch->axes[0], patch->axes[1]}, .points = mesh->points};
    for (size_t k = 0; k < 2; k++)
        if (!sc_nurbs_prepare(&t.axes[k]))
            return sc_fail(making->error, SCRIM_ERROR_FORMAT,
                           "%cKnots must rise, and number %cVertexCount plus a %cOrder from 2 to %d that is "
                           "no more than it",
                           "uv"[k], "uv"[k], "uv"[k], SC_MOST_ORDER);
    if ((uint64_t)t.axes[0].count * (uint64_t)t.axes[1].count != mesh->point_count)
        return sc_fail(making->error, SCRIM_ERROR_FORMAT,
                       "uVertexCount and vVertexCount are %d and %d, but there are %zu points",
                       (int)t.axes[0].count, (int)t.axes[1].count, mesh->point_count);
    t.weights = sc_point_weights(patch->weights, mesh->point_count, making);
    SC_TRY(choose_grid(&t, making));
    return tessellate(&t, &patch->trims, making, mesh) ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}

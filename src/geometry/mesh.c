/* Runs the steps that turn polygons into triangles, and does the first and last of them: choosing the faces
 * to draw, and copying out the vertices. */
#include "base/error.h"
#include "geometry/build.h"

static bool has_finite_points(const sc_build *build, size_t first, size_t size)
{
    for (size_t corner = first; corner < first + size; corner++) {
        sc_vec3 point = sc_point_at(build->mesh->points, build->corners[corner]);
        if (!isfinite(point.x + point.y + point.z))
            return false;
    }
    return true;
}

static bool choose_faces(sc_build *build)
{
    const sc_polygons *mesh = build->mesh;
    uint32_t faults = build->survey.faults;
    if (!mesh->face_subsets && !mesh->hole_count && !(faults & (SC_FAULT_SHORT_FACE | SC_FAULT_POINT)))
        return true;
    uint32_t *subsets = SC_ARRAY(build->scratch, uint32_t, mesh->face_count);
    if (!subsets)
        return false;
    size_t first = 0;
    for (size_t face = 0; face < mesh->face_count; first += build->sizes[face++]) {
        uint32_t subset = mesh->face_subsets ? mesh->face_subsets[face] : 0, size = build->sizes[face];
        bool drawn = size >= 3 && (!mesh->face_subsets || subset < mesh->subset_count) &&
                     (!(faults & SC_FAULT_POINT) || has_finite_points(build, first, size));
        subsets[face] = drawn ? subset : SC_NONE;
    }
    for (size_t i = 0; i < mesh->hole_count; i++)
        if ((uint32_t)mesh->holes[i] < mesh->face_count)
            subsets[mesh->holes[i]] = SC_NONE;
    build->subsets = subsets;
    return true;
}

/* Copies each vertex's value into every `stride` floats of `to`, or 1s if the channel is absent. */
static inline void gather(const sc_build *build, sc_channel channel, size_t width, float *to, size_t stride)
{
    static const float ones[] = {1, 1, 1};
    for (size_t vertex = 0; vertex < build->out->vertex_count; vertex++, to += stride) {
        const float *from =
            channel.values ? sc_channel_at(channel, width, build->vertex_corners[vertex]) : ones;
        for (size_t i = 0; i < width; i++)
            to[i] = from[i] + 0.0F; /* -0 becomes 0 */
    }
}

static float *new_stream(const sc_build *build, size_t width)
{
    return sc_arena_array(build->results, build->out->vertex_count, width * sizeof(float));
}

static bool copy_positions(const sc_build *build)
{
    sc_triangles *out = build->out;
    out->points = SC_ARRAY(build->results, uint32_t, out->vertex_count);
    out->positions = new_stream(build, 3);
    if (!out->points || !out->positions)
        return false;
    float min[3] = {INFINITY, INFINITY, INFINITY}, max[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t vertex = 0; vertex < out->vertex_count; vertex++) {
        size_t point = out->points[vertex] = build->corners[build->vertex_corners[vertex]];
        for (size_t i = 0; i < 3; i++) {
            float value = out->positions[3 * vertex + i] = build->mesh->points[3 * point + i] + 0.0F;
            min[i] = SC_MIN(min[i], value);
            max[i] = SC_MAX(max[i], value);
        }
    }
    out->bounds = (sc_box){{min[0], min[1], min[2]}, {max[0], max[1], max[2]}};
    return true;
}

static bool copy_channels(const sc_build *build)
{
    sc_triangles *out = build->out;
    const sc_channel *channels = build->channels;
    if (!(out->normals = new_stream(build, 3)))
        return false;
    gather(build, channels[SC_STREAM_NORMAL], 3, out->normals, 3);
    if (channels[SC_STREAM_UV].values) {
        if (!(out->uvs = new_stream(build, 2)))
            return false;
        gather(build, channels[SC_STREAM_UV], 2, out->uvs, 2);
    }
    if (channels[SC_STREAM_SECOND_UV].values) {
        if (!(out->second_uvs = new_stream(build, 2)))
            return false;
        gather(build, channels[SC_STREAM_SECOND_UV], 2, out->second_uvs, 2);
    }
    if (out->vertex_count && (channels[SC_STREAM_COLOR].values || channels[SC_STREAM_OPACITY].values)) {
        if (!(out->colors = new_stream(build, 4)))
            return false;
        gather(build, channels[SC_STREAM_COLOR], 3, out->colors, 4);
        gather(build, channels[SC_STREAM_OPACITY], 1, out->colors + 3, 4);
    }
    return true;
}

static bool run_steps(sc_build *build)
{
    bool tangents = build->options & SC_MESH_TANGENTS && build->survey.streams[SC_STREAM_UV].count;
    return choose_faces(build) && sc_build_channels(build) && sc_build_normals(build) &&
           (!tangents || sc_build_face_tangents(build)) && sc_build_weld(build) && sc_build_indices(build) &&
           copy_positions(build) && copy_channels(build) && (!tangents || sc_build_vertex_tangents(build));
}

scrim_status sc_mesh_build(const sc_polygons *mesh, uint32_t options, sc_arena *results, sc_arena *scratch,
                           sc_triangles *out, scrim_error *error)
{
    sc_build build = {.mesh = mesh,
                      .options = options,
                      .results = results,
                      .scratch = scratch,
                      .out = out,
                      .sizes = (const uint32_t *)mesh->face_sizes,
                      .corners = (const uint32_t *)mesh->corners};
    *out = (sc_triangles){.bounds = sc_box_empty(), .left_handed = mesh->left_handed};
    SC_TRY(sc_mesh_survey(mesh, &build.survey, error));
    out->faults = build.survey.faults;
    if (build.survey.largest_face < 3 || run_steps(&build))
        return SCRIM_OK;
    return sc_fail(error, SCRIM_ERROR_MEMORY, "out of memory");
}

/* Bytes steer the making of a polygon mesh that is nearly valid. Whatever is built from it must keep the
 * promises of sc_triangles. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "geometry/mesh.h"

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

typedef struct input {
    const uint8_t *at, *end;
    sc_arena arena;
} input;

static uint8_t next_byte(input *in)
{
    return in->at < in->end ? *in->at++ : 0;
}

static void *allocate(input *in, size_t count)
{
    void *items = sc_arena_array(&in->arena, count, 4);
    REQUIRE(items);
    return items;
}

/* Mostly on a small grid, where points often meet and line up. */
static float *next_floats(input *in, size_t count)
{
    static const float rare[] = {-0.0F, NAN, INFINITY, FLT_MAX, -FLT_MAX, 1e-44F, 1e-20F, 1.0000001F};
    float *values = allocate(in, count);
    for (size_t i = 0; i < count; i++) {
        uint8_t byte = next_byte(in);
        values[i] = byte >= 248   ? rare[byte - 248]
                    : byte >= 128 ? (float)(byte - 188) / 7
                                  : (float)(byte % 5);
    }
    return values;
}

static int32_t *next_indices(input *in, size_t count, size_t limit)
{
    int32_t *indices = allocate(in, count);
    for (size_t i = 0; i < count; i++) {
        uint8_t byte = next_byte(in);
        indices[i] = byte == 255             ? -1
                     : byte == 254 || !limit ? (int32_t)limit
                                             : (int32_t)((byte + i) % limit);
    }
    return indices;
}

static sc_stream next_stream(input *in, const sc_polygons *mesh, size_t width)
{
    uint8_t plan = next_byte(in);
    const size_t lengths[] = {1, mesh->face_count, mesh->point_count, mesh->corner_count};
    sc_stream stream = {.interpolation = (sc_interpolation)(plan & 3)};
    if (plan & 4)
        stream.count = plan >= 224 ? next_byte(in) : lengths[plan & 3];
    if (plan & 8) {
        stream.index_count = stream.count;
        stream.count = next_byte(in) % 16;
        stream.indices = next_indices(in, stream.index_count, stream.count);
    }
    stream.values = next_floats(in, stream.count * width);
    return stream;
}

static sc_polygons next_mesh(input *in)
{
    uint8_t plan = next_byte(in);
    sc_polygons mesh = {.left_handed = plan & 1, .hole_count = plan >> 6};
    mesh.point_count = next_byte(in);
    mesh.face_count = next_byte(in) % 32;
    mesh.face_sizes = next_indices(in, mesh.face_count, plan & 2 ? 100 : 7);
    for (size_t face = 0; face < mesh.face_count; face++)
        mesh.corner_count += (size_t)abs(mesh.face_sizes[face]);
    mesh.holes = next_indices(in, mesh.hole_count, mesh.face_count);
    if (plan & 4) {
        mesh.subset_count = next_byte(in) % 4;
        mesh.face_subsets = (const uint32_t *)next_indices(in, mesh.face_count, mesh.subset_count);
    }
    mesh.points = next_floats(in, 3 * mesh.point_count);
    mesh.corners = next_indices(in, mesh.corner_count, mesh.point_count);
    static const size_t widths[SC_STREAM_COUNT] = {3, 2, 3, 1};
    for (size_t kind = 0; kind < SC_STREAM_COUNT; kind++)
        mesh.streams[kind] = next_stream(in, &mesh, widths[kind]);
    return mesh;
}

static void require_finite(const float *values, size_t count)
{
    for (size_t i = 0; values && i < count; i++)
        REQUIRE(isfinite(values[i]) && (values[i] != 0 || !signbit(values[i])));
}

static float dot(const float *a, const float *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void check_vertices(const sc_polygons *mesh, const sc_triangles *out)
{
    size_t count = out->vertex_count;
    require_finite(out->positions, 3 * count);
    require_finite(out->normals, 3 * count);
    require_finite(out->tangents, 4 * count);
    require_finite(out->uvs, 2 * count);
    require_finite(out->colors, 4 * count);
    for (size_t vertex = 0; vertex < count; vertex++) {
        const float *normal = out->normals + 3 * vertex;
        REQUIRE(fabsf(dot(normal, normal) - 1) < 0.002F);
        for (size_t i = 0; i < 3; i++) {
            float value = out->positions[3 * vertex + i];
            REQUIRE(value == mesh->points[3 * (size_t)out->points[vertex] + i]);
            REQUIRE(value >= out->bounds.min[i] && value <= out->bounds.max[i]);
        }
        if (out->tangents) {
            const float *tangent = out->tangents + 4 * vertex;
            REQUIRE(fabsf(dot(tangent, tangent) - 1) < 1e-5F && fabsf(dot(tangent, normal)) < 1e-5F);
            REQUIRE(fabsf(tangent[3]) == 1);
        }
    }
}

static void check_indices(const sc_triangles *out)
{
    uint32_t next = 0;
    for (size_t i = 0; i < out->range_count; next += out->ranges[i++].count)
        REQUIRE(out->ranges[i].first == next && out->ranges[i].count && out->ranges[i].count % 3 == 0);
    REQUIRE(next == out->index_count);
    for (size_t i = 0; i < out->index_count; i++)
        REQUIRE(out->indices[i] < out->vertex_count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static scrim_context *context;
    REQUIRE(context || (context = scrim_context_create(NULL)));
    input in = {data, data + size, SC_ARENA(context)};
    uint32_t options = next_byte(&in);
    sc_polygons mesh = next_mesh(&in);
    sc_triangles out;
    scrim_error error;
    if (sc_mesh_build(&mesh, options, &in.arena, &in.arena, &out, &error) == SCRIM_OK) {
        check_vertices(&mesh, &out);
        check_indices(&out);
    }
    sc_arena_release(&in.arena);
    return 0;
}

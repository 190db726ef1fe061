/* Bytes steer the making of a polygon mesh, subdivision surface, patch, or set of curves, points or
 * tetrahedra that is nearly valid. Whatever is built from it must keep the promises of sc_triangles and
 * sc_stencils. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "geometry/curves.h"
#include "geometry/patch.h"
#include "geometry/subdivide.h"
#include "geometry/tets.h"

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

typedef struct input {
    const uint8_t *at, *end;
    sc_arena arena;
    bool careful; /* no index is out of range and no number extreme, so that later steps are reached */
} input;

static uint8_t next_byte(input *in)
{
    return in->at < in->end ? *in->at++ : 0;
}

static uint8_t next_item(input *in)
{
    uint8_t byte = next_byte(in);
    return in->careful ? byte % 248 : byte;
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
        uint8_t byte = next_item(in);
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
        uint8_t byte = next_item(in);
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
    mesh.point_count = next_byte(in) >> (plan >> 3 & 3);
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
    static const size_t widths[SC_STREAM_COUNT] = {3, 2, 3, 1, 2};
    for (size_t kind = 0; kind < SC_STREAM_COUNT; kind++)
        mesh.streams[kind] = next_stream(in, &mesh, widths[kind]);
    return mesh;
}

static sc_int_list next_ints(input *in, size_t count, size_t limit)
{
    return (sc_int_list){next_indices(in, count, limit), count};
}

/* With `rising`, each is added to the one before. */
static sc_double_list next_doubles(input *in, size_t count, bool rising)
{
    const float *floats = next_floats(in, count);
    double *numbers = allocate(in, 2 * count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = rising && i ? numbers[i - 1] + (in->careful ? fabsf(floats[i]) : floats[i]) : floats[i];
    return (sc_double_list){numbers, count};
}

static size_t total(sc_int_list list)
{
    size_t sum = 0;
    for (size_t i = 0; i < list.count; i++)
        sum += (size_t)abs(list.data[i]);
    return sum;
}

static sc_nurbs_list next_curves(input *in)
{
    size_t count = next_byte(in) % 4;
    int32_t *counts = next_indices(in, count, 8), *orders = next_indices(in, count, 4);
    for (size_t i = 0; in->careful && i < count; i++)
        counts[i] += orders[i] += 2;
    sc_nurbs_list list = {.counts = {counts, count}, .orders = {orders, count}};
    list.knots = next_doubles(in, total(list.counts) + total(list.orders), true);
    list.ranges = next_doubles(in, next_byte(in) % 2 ? 2 * list.counts.count : 0, false);
    return list;
}

static scrim_status subdivide(input *in, sc_making *making, sc_polygons *mesh)
{
    uint8_t plan = next_byte(in), more = next_byte(in);
    sc_subdivision rules = {plan % 4U, (sc_scheme)(plan / 4 % 3), (sc_boundary)(plan / 12 % 3),
                            (sc_seams)(plan / 36 % 6), .smooth_triangles = more & 1};
    rules.crease_lengths = next_ints(in, more >> 1 & 3, 6);
    rules.crease_points = next_ints(in, total(rules.crease_lengths), mesh->point_count);
    rules.crease_sharpness = next_doubles(in, more >> 3 & 7, false);
    rules.corner_points = next_ints(in, more >> 6, mesh->point_count);
    rules.corner_sharpness = next_doubles(in, 2, false);
    return sc_subdivide(&rules, making, mesh);
}

static scrim_status make_patch(input *in, sc_making *making, sc_polygons *mesh)
{
    sc_patch patch = {0};
    for (sc_nurbs *axis = patch.axes; axis < patch.axes + 2; axis++) {
        uint8_t plan = next_byte(in);
        *axis = (sc_nurbs){plan % 4 + plan / 4 % 4 + 1 + in->careful, plan / 4 % 4 + 1 + in->careful,
                           .range = {plan >> 6, next_byte(in) / 16.0}};
        axis->knots = next_doubles(in, (size_t)axis->count + (size_t)axis->order, true);
    }
    mesh->point_count = (size_t)patch.axes[0].count * (size_t)patch.axes[1].count;
    mesh->points = next_floats(in, 3 * mesh->point_count);
    patch.weights = next_doubles(in, next_byte(in) % 2 ? mesh->point_count : 0, true);
    patch.trims.loop_sizes = next_ints(in, next_byte(in) % 3, 3);
    patch.trims.curves = next_curves(in);
    patch.trims.points = next_doubles(in, 3 * total(patch.trims.curves.counts), false);
    return sc_patch_polygons(&patch, making, mesh);
}

static scrim_status make_curves(input *in, sc_making *making, sc_polygons *mesh)
{
    uint8_t plan = next_byte(in);
    sc_curves curves = {(sc_curve_basis)(plan % 6), .list = next_curves(in)};
    curves.wrap = curves.basis < SC_CURVE_HERMITE ? (sc_curve_wrap)(plan / 6 % 3) : SC_CURVE_OPEN;
    curves.weights = next_doubles(in, plan & 64 ? mesh->point_count : 0, true);
    curves.tangents = next_floats(in, curves.basis == SC_CURVE_HERMITE ? 3 * mesh->point_count : 0);
    curves.widths = (sc_widths){next_stream(in, mesh, 1), plan & 32};
    return plan >= 224 ? sc_point_polygons(&curves.widths, making, mesh)
                       : sc_curve_polygons(&curves, making, mesh);
}

static void check_stencils(const sc_polygons *mesh)
{
    const sc_stencils *map = mesh->stencils;
    REQUIRE(map->count == mesh->point_count);
    for (size_t row = 0; row < map->count; row++) {
        double sum = 0;
        for (uint32_t term = map->starts[row]; term < map->starts[row + 1]; term++) {
            REQUIRE(map->sources[term] < map->source_count);
            sum += map->weights[term];
        }
        REQUIRE(fabs(sum - 1) < 1e-3);
    }
}

/* Leaves the mesh as it is, or replaces it with what a kernel makes of it. */
static scrim_status make_faces(input *in, uint32_t kernel, sc_polygons *mesh)
{
    enum { SUBDIVISION = 4, PATCH, CURVES, TETS };
    if (kernel < SUBDIVISION)
        return SCRIM_OK;
    uint8_t plan = next_byte(in);
    sc_making making = {&in->arena, plan & 64 ? 20 : 2000, plan & 15U, .wants_stencils = plan & 16,
                        .wants_uvs = plan & 32};
    size_t source_count = mesh->point_count, face_count = mesh->face_count;
    if (kernel != SUBDIVISION) {
        sc_polygons whole = *mesh;
        *mesh = (sc_polygons){whole.points, whole.point_count, .left_handed = whole.left_handed};
        memcpy(mesh->streams, whole.streams, sizeof whole.streams);
    }
    if (kernel == TETS)
        return sc_tet_surface(next_ints(in, plan, source_count), &in->arena, mesh) ? SCRIM_OK
                                                                                   : SCRIM_ERROR_MEMORY;
    SC_TRY((kernel == SUBDIVISION ? subdivide
            : kernel == PATCH     ? make_patch
                                  : make_curves)(in, &making, mesh));
    REQUIRE(mesh->face_count <= SC_MAX(making.most_faces, face_count));
    if (mesh->stencils)
        check_stencils(mesh);
    return SCRIM_OK;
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
    input in = {data, data + size, SC_ARENA(context), size % 4 != 0};
    uint32_t options = next_byte(&in);
    sc_polygons mesh = next_mesh(&in);
    sc_triangles out;
    scrim_error error;
    if (make_faces(&in, options >> 5, &mesh) == SCRIM_OK &&
        sc_mesh_build(&mesh, options, &in.arena, &in.arena, &out, &error) == SCRIM_OK) {
        check_vertices(&mesh, &out);
        check_indices(&out);
    }
    sc_arena_release(&in.arena);
    return 0;
}

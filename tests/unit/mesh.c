/* Polygons to triangles: validation, welding, normals, tangents and subsets. */
#include "support/test.h"

#include <math.h>
#include <stdlib.h>

#include "geometry/mesh.h"

#define POINTS(...) \
    .points = (const float[]){__VA_ARGS__}, .point_count = SC_COUNT(((const float[]){__VA_ARGS__})) / 3
#define INTS(field, count, ...) \
    .field = (const int32_t[]){__VA_ARGS__}, .count = SC_COUNT(((const int32_t[]){__VA_ARGS__}))
#define SIZES(...) INTS(face_sizes, face_count, __VA_ARGS__)
#define CORNERS(...) INTS(corners, corner_count, __VA_ARGS__)
#define STREAM(per, width, ...)                                               \
    ((sc_stream){.values = (const float[]){__VA_ARGS__},                      \
                 .count = SC_COUNT(((const float[]){__VA_ARGS__})) / (width), \
                 .interpolation = (per)})

/* Two unit squares side by side in the plane z = 0, facing +Z. */
#define TWO_SQUARES \
    POINTS(0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 2, 0, 0, 2, 1, 0), SIZES(4, 4), CORNERS(0, 1, 2, 3, 1, 4, 5, 2)

#define assert_floats(actual, ...)                                                \
    do {                                                                          \
        const float wanted[] = {__VA_ARGS__};                                     \
        for (size_t i_ = 0; i_ < SC_COUNT(wanted); i_++)                          \
            if (!(fabsf((actual)[i_] - wanted[i_]) < 1e-6F))                      \
                fail_msg("item %zu is %g, not %g", i_, (actual)[i_], wanted[i_]); \
    } while (0)

#define assert_numbers(actual, count, ...)                  \
    do {                                                    \
        const uint32_t wanted[] = {__VA_ARGS__};            \
        assert_int_equal(count, SC_COUNT(wanted));          \
        assert_memory_equal(actual, wanted, sizeof wanted); \
    } while (0)

#define MESH_TEST(function) cmocka_unit_test_setup_teardown(function, setup, teardown)

/* `*state` is the arena for results. */
static int setup(void **state)
{
    test_context_setup(state);
    sc_arena *arena = malloc(sizeof *arena);
    *arena = SC_ARENA(*state);
    *state = arena;
    return 0;
}

static int teardown(void **state)
{
    sc_arena *arena = *state;
    sc_arena_release(arena);
    *state = arena->context;
    free(arena);
    return test_context_teardown(state);
}

static sc_triangles build(void **state, const sc_polygons *mesh, uint32_t options)
{
    sc_arena *results = *state, scratch = SC_ARENA(results->context);
    sc_triangles out;
    assert_int_equal(sc_mesh_build(mesh, options, results, &scratch, &out, NULL), SCRIM_OK);
    sc_arena_release(&scratch);
    uint32_t faults;
    assert_int_equal(sc_mesh_validate(mesh, &faults, NULL), SCRIM_OK);
    assert_int_equal(faults, out.faults & ~(uint32_t)SC_FAULT_WINDING);
    return out;
}

static void assert_refused(const sc_polygons *mesh, const char *message)
{
    uint32_t faults;
    scrim_error error;
    assert_int_equal(sc_mesh_validate(mesh, &faults, &error), SCRIM_ERROR_FORMAT);
    assert_string_equal(error.message, message);
    sc_triangles out;
    assert_int_equal(sc_mesh_build(mesh, 0, NULL, NULL, &out, NULL), SCRIM_ERROR_FORMAT);
}

static void bad_topology_is_refused_with_its_place(void **state)
{
    (void)state;
    assert_refused(&(sc_polygons){POINTS(0, 0, 0), SIZES(3, -1, 1), CORNERS(0, 0, 0)},
                   "faceVertexCounts gives face 1 a negative size, -1");
    assert_refused(&(sc_polygons){POINTS(0, 0, 0), SIZES(INT32_MAX, INT32_MAX, 5), CORNERS(0, 0, 0)},
                   "faceVertexCounts adds up to 4294967299, but faceVertexIndices has 3 entries");
    assert_refused(&(sc_polygons){POINTS(0, 0, 0, 1, 1, 1), SIZES(3, 0, 3), CORNERS(0, 1, 0, 2, 0, 0)},
                   "faceVertexIndices[3], in face 2, is 2, but there are 2 points");
    assert_refused(&(sc_polygons){SIZES(3), CORNERS(0, 1, 2)},
                   "faceVertexIndices[0], in face 0, is 0, but there are 0 points");
    int32_t corners[100] = {[41] = -7};
    assert_refused(&(sc_polygons){POINTS(0, 0, 0), SIZES(40, 60), .corners = corners, .corner_count = 100},
                   "faceVertexIndices[41], in face 1, is -7, but there are 1 points");
}

static void a_plain_mesh_shares_its_points(void **state)
{
    sc_triangles out = build(state, &(sc_polygons){TWO_SQUARES}, SC_MESH_TANGENTS);
    assert_numbers(out.indices, out.index_count, 0, 1, 2, 0, 2, 3, 1, 4, 5, 1, 5, 2);
    assert_numbers(out.points, out.vertex_count, 0, 1, 2, 3, 4, 5);
    assert_floats(out.positions + 12, 2, 0, 0, 2, 1, 0);
    assert_floats(out.normals, 0, 0, 1, 0, 0, 1);
    assert_true(!out.uvs && !out.colors && !out.tangents && !out.faults && !out.left_handed);
    assert_memory_equal(&out.bounds, &((sc_box){{0, 0, 0}, {2, 1, 0}}), sizeof(sc_box));
    assert_int_equal(out.range_count, 1);
    assert_memory_equal(out.ranges, &((sc_index_range){0, 0, 12}), sizeof(sc_index_range));
}

static void nothing_to_draw_is_not_an_error(void **state)
{
    const sc_polygons meshes[] = {
        {0}, {POINTS(0, 0, 0), SIZES(1), CORNERS(0)}, {TWO_SQUARES, INTS(holes, hole_count, 0, 1)}};
    for (size_t i = 0; i < SC_COUNT(meshes); i++) {
        sc_triangles out = build(state, &meshes[i], 0);
        assert_int_equal(out.vertex_count + out.index_count + out.range_count, 0);
        assert_true(sc_box_is_empty(&out.bounds));
    }
}

static void bad_faces_cost_only_themselves(void **state)
{
    sc_polygons mesh = {POINTS(0, 0, 0, 1, 0, 0, 0, 1, 0, 9, NAN, 9, 5, 5, 5), SIZES(2, 3, 3, 0, 3),
                        CORNERS(0, 4, 0, 1, 3, 2, 0, 1, 4, 4, 4), INTS(holes, hole_count, 4, 5, -1),
                        .streams[SC_STREAM_OPACITY] = STREAM(SC_PER_FACE, 1, 0, 0, 0.5F, 0, 0)};
    sc_triangles out = build(state, &mesh, 0);
    assert_int_equal(out.faults, SC_FAULT_SHORT_FACE | SC_FAULT_POINT | SC_FAULT_HOLE);
    assert_numbers(out.points, out.vertex_count, 2, 0, 1);
    assert_numbers(out.indices, out.index_count, 0, 1, 2);
    assert_floats(out.normals, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    assert_floats(out.colors, 1, 1, 1, 0.5F);
    assert_true(out.bounds.max[2] == 0);
}

static void indices_are_grouped_by_subset(void **state)
{
    sc_polygons mesh = {POINTS(0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0), SIZES(3, 3, 3, 4),
                        CORNERS(0, 1, 2, 0, 1, 3, 1, 2, 3, 0, 1, 2, 3),
                        .face_subsets = (const uint32_t[]){2, 3, 0, 2}, .subset_count = 3};
    sc_triangles out = build(state, &mesh, 0);
    assert_numbers(out.indices, out.index_count, 1, 2, 3, 0, 1, 2, 0, 1, 2, 0, 2, 3);
    assert_numbers(out.ranges, 3 * out.range_count, 0, 0, 3, 2, 3, 9);
}

static void streams_of_the_wrong_length_are_refitted_or_dropped(void **state)
{
    sc_polygons mesh = {TWO_SQUARES,
                        .streams = {[SC_STREAM_NORMAL] = STREAM(SC_PER_CORNER, 3, 1, 0, 0, 1, 0, 0, 1, 0, 0),
                                    [SC_STREAM_UV] = STREAM(SC_PER_POINT, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0),
                                    [SC_STREAM_COLOR] = STREAM(SC_PER_POINT, 3, 1, 0, 0, 0, 1, 0),
                                    [SC_STREAM_OPACITY] = STREAM(SC_PER_POINT, 1, 0, 1, 2, 3, 4, 5, 6)}};
    sc_triangles out = build(state, &mesh, 0);
    assert_int_equal(out.faults, SC_STREAM_FAULT(SC_STREAM_NORMAL, SC_FAULT_LENGTH) |
                                     SC_STREAM_FAULT(SC_STREAM_UV, SC_FAULT_LENGTH) |
                                     SC_STREAM_FAULT(SC_STREAM_COLOR, SC_FAULT_REFITTED) |
                                     SC_STREAM_FAULT(SC_STREAM_OPACITY, SC_FAULT_REFITTED));
    assert_null(out.uvs);
    assert_floats(out.normals, 0, 0, 1);
    assert_floats(out.colors + 12, 1, 0, 0, 3, 0, 1, 0, 1);
}

static void bad_indices_drop_a_stream_and_bad_values_are_replaced(void **state)
{
    sc_polygons mesh = {TWO_SQUARES,
                        .streams = {[SC_STREAM_UV] = STREAM(SC_PER_FACE, 2, 0.5F, NAN, -INFINITY, 2),
                                    [SC_STREAM_COLOR] = {(const float[]){1, 0, 0}, 1, (const int32_t[]){0, 1},
                                                         2, SC_PER_FACE},
                                    [SC_STREAM_OPACITY] = STREAM(SC_PER_MESH, 1, INFINITY)}};
    sc_triangles out = build(state, &mesh, 0);
    assert_int_equal(out.faults, SC_STREAM_FAULT(SC_STREAM_UV, SC_FAULT_VALUE) |
                                     SC_STREAM_FAULT(SC_STREAM_COLOR, SC_FAULT_INDEX) |
                                     SC_STREAM_FAULT(SC_STREAM_OPACITY, SC_FAULT_VALUE));
    assert_floats(out.uvs + 6, 0.5F, 0, 0, 2);
    assert_floats(out.colors, 1, 1, 1, 1);
}

static void faults_have_their_own_words(void **state)
{
    (void)state;
    assert_string_equal(sc_mesh_fault_text(SC_STREAM_FAULT(SC_STREAM_COLOR, SC_FAULT_INDEX)),
                        "an index into the colours is out of range, so they are ignored");
    assert_contains(sc_mesh_fault_text(SC_STREAM_FAULT(SC_STREAM_OPACITY, SC_FAULT_VALUE)),
                    "opacities are not finite");
    assert_contains(sc_mesh_fault_text(SC_FAULT_SHORT_FACE), "three corners");
    assert_contains(sc_mesh_fault_text(SC_FAULT_WINDING), "wound");
}

static void points_in_one_place_weld_unless_kept_apart(void **state)
{
    sc_polygons mesh = {POINTS(-0.0F, 0, 0, 1, 0, 0, 1, 1, 0, 0, -0.0F, 0, 1, 1, 0, 0, 1, 0), SIZES(3, 3),
                        CORNERS(0, 1, 2, 3, 4, 5)};
    sc_triangles out = build(state, &mesh, 0);
    assert_numbers(out.points, out.vertex_count, 0, 1, 2, 5);
    assert_false(signbit(out.positions[0]));
    out = build(state, &mesh, SC_MESH_KEEP_POINTS);
    assert_numbers(out.points, out.vertex_count, 0, 1, 2, 3, 4, 5);
}

static void made_normals_follow_area_and_handedness(void **state)
{
    /* A floor of area 3 and a wall of area 4 share the first two points. */
    sc_polygons mesh = {POINTS(0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 4), SIZES(3, 3), CORNERS(0, 1, 2, 1, 0, 3)};
    sc_triangles out = build(state, &mesh, 0);
    assert_floats(out.normals, 0, 0.8F, 0.6F, 0, 0.8F, 0.6F, 0, 0, 1, 0, 1, 0);
    mesh.left_handed = true;
    out = build(state, &mesh, 0);
    assert_true(out.left_handed);
    assert_floats(out.normals, 0, -0.8F, -0.6F);
    out = build(state, &mesh, SC_MESH_FLAT_NORMALS);
    assert_int_equal(out.vertex_count, 6);
    assert_floats(out.normals + 6, 0, 0, -1, 0, -1, 0);
}

static void made_normals_survive_any_scale(void **state)
{
    const float sizes[] = {1e-44F, 1e-20F, 3e38F};
    for (size_t i = 0; i < SC_COUNT(sizes); i++) {
        float s = sizes[i];
        sc_polygons mesh = {POINTS(0, -s, -s, 0, s, -s, 0, s, s), SIZES(3), CORNERS(0, 1, 2)};
        sc_triangles out = build(state, &mesh, 0);
        assert_floats(out.normals, 1, 0, 0);
    }
}

static void faces_back_to_back_keep_their_own_normals(void **state)
{
    sc_polygons mesh = {POINTS(0, 0, 0, 0, 1, 0, 0, 0, 1, 7, 7, 7), SIZES(3, 3, 3),
                        CORNERS(0, 1, 2, 2, 1, 0, 3, 3, 3)};
    sc_triangles out = build(state, &mesh, 0);
    assert_int_equal(out.vertex_count, 7);
    assert_floats(out.normals + 6, 1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, 0, 0, 1);
}

static void authored_normals_are_normalised_or_replaced(void **state)
{
    sc_polygons mesh = {TWO_SQUARES,
                        .streams[SC_STREAM_NORMAL] = STREAM(SC_PER_POINT, 3, 0, 3, 4, 0, 0, 0, NAN, 0, 1, 0,
                                                            3e38F, 3e38F, INFINITY, 0, 0, 1e-40F, 0, 0)};
    sc_triangles out = build(state, &mesh, 0);
    assert_int_equal(out.faults, SC_STREAM_FAULT(SC_STREAM_NORMAL, SC_FAULT_VALUE));
    assert_floats(out.normals, 0, 0.6F, 0.8F, 0, 0, 1, 0, 0, 1, 0, sqrtf(0.5F), sqrtf(0.5F), 0, 0, 1, 1, 0,
                  0);
}

static void one_long_normal_is_found_wherever_it_is(void **state)
{
    for (size_t at = 0; at < 3; at++) {
        float normals[9] = {0, 0, 1, 0, 0, 1, 0, 0, 1};
        normals[3 * at + 2] = 1.01F;
        sc_polygons mesh = {POINTS(0, 0, 0, 1, 0, 0, 0, 1, 0), SIZES(3), CORNERS(0, 1, 2),
                            .streams[SC_STREAM_NORMAL] = {normals, 3, .interpolation = SC_PER_POINT}};
        sc_triangles out = build(state, &mesh, 0);
        assert_int_equal(out.faults, 0);
        assert_floats(out.normals, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    }
}

static void winding_flips_when_three_quarters_oppose(void **state)
{
    for (int opposed = 0; opposed <= 4; opposed++)
        for (int left = 0; left < 2; left++) {
            float normals[12] = {0};
            for (int face = 0; face < 4; face++)
                normals[3 * face + 2] = (face < opposed) != left ? -1 : 1;
            sc_polygons mesh = {POINTS(0, 0, 0, 1, 0, 0, 0, 1, 0), SIZES(3, 3, 3, 3),
                                CORNERS(0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2), .left_handed = left,
                                .streams[SC_STREAM_NORMAL] = {normals, 4, .interpolation = SC_PER_FACE}};
            sc_triangles out = build(state, &mesh, 0);
            assert_int_equal(out.faults, opposed >= 3 ? SC_FAULT_WINDING : 0);
            assert_int_equal(out.left_handed, left != (opposed >= 3));
        }
}

static void tangents_follow_s_and_split_at_a_mirror(void **state)
{
    sc_polygons mesh = {TWO_SQUARES,
                        .streams[SC_STREAM_UV] = STREAM(SC_PER_POINT, 2, 0, 0, 1, 0, 1, 1, 0, 1, 0, 0, 0, 1)};
    assert_int_equal(build(state, &mesh, 0).vertex_count, 6);
    sc_triangles out = build(state, &mesh, SC_MESH_TANGENTS);
    assert_numbers(out.points, out.vertex_count, 0, 1, 2, 3, 1, 4, 5, 2);
    assert_floats(out.tangents + 8, 1, 0, 0, 1, 1, 0, 0, 1, -1, 0, 0, -1, -1, 0, 0, -1);
    mesh.left_handed = true; /* the normal turns over, so w must too */
    out = build(state, &mesh, SC_MESH_TANGENTS);
    assert_floats(out.tangents + 12, 1, 0, 0, -1, -1, 0, 0, 1);
}

static void tangents_are_unit_and_across_the_normal(void **state)
{
    sc_polygons mesh = {TWO_SQUARES, .streams = {[SC_STREAM_NORMAL] = STREAM(SC_PER_MESH, 3, 0, 0.6F, 0.8F),
                                                 [SC_STREAM_UV] = STREAM(SC_PER_CORNER, 2, 0, 0, 0, -1, 1, -1,
                                                                         1, 0, 5, 5, 5, 5, 5, 5, 5, 5)}};
    sc_triangles out = build(state, &mesh, SC_MESH_TANGENTS);
    assert_floats(out.tangents, 0, 0.8F, -0.6F, 1);
    assert_floats(out.tangents + 16, 1, 0, 0, 1); /* the second face has no UV area */
}

enum { FACES = 120, ROW = 14 };

/* Few distinct values, so that corners often agree; the first of them make signed zeros. */
static const float *random_values(sc_arena *arena, uint64_t *seed, size_t count, size_t variety)
{
    static const float choices[] = {0, -0.0F, 1, 2, 3};
    float *values = SC_ARRAY(arena, float, count);
    for (size_t i = 0; i < count; i++)
        values[i] = choices[test_random(seed) % variety];
    return values;
}

static const int32_t *random_indices(sc_arena *arena, uint64_t *seed, size_t count, size_t limit)
{
    int32_t *indices = SC_ARRAY(arena, int32_t, count);
    for (size_t i = 0; i < count; i++)
        indices[i] = (int32_t)(test_random(seed) % limit);
    return indices;
}

static const size_t widths[SC_STREAM_COUNT] = {3, 2, 3, 1, 2};

static sc_polygons random_triangles(sc_arena *arena, uint64_t *seed)
{
    size_t point_count = 1 + test_random(seed) % 40;
    int32_t *sizes = SC_ARRAY(arena, int32_t, FACES);
    for (size_t i = 0; i < FACES; i++)
        sizes[i] = 3;
    sc_polygons mesh = {random_values(arena, seed, 3 * point_count, 4),
                        point_count,
                        sizes,
                        FACES,
                        random_indices(arena, seed, 3 * FACES, point_count),
                        .corner_count = 3 * FACES};
    for (size_t kind = 0; kind < SC_STREAM_COUNT; kind++) {
        sc_stream *stream = &mesh.streams[kind];
        stream->interpolation = (sc_interpolation)(test_random(seed) % 4);
        stream->count = (size_t[]){1, FACES, point_count, 3 * FACES}[stream->interpolation];
        if (kind == SC_STREAM_NORMAL || test_random(seed) % 2) {
            stream->index_count = stream->count;
            stream->count = 3;
            stream->indices = random_indices(arena, seed, stream->index_count, 3);
        }
        static const float normals[] = {0, 0, 1, 0, 1, 0, -0.0F, 0, 1};
        stream->values = kind == SC_STREAM_NORMAL ? normals
                                                  : random_values(arena, seed, stream->count * widths[kind],
                                                                  1 + test_random(seed) % 5);
    }
    return mesh;
}

static void corner_row(const sc_polygons *mesh, size_t corner, float *row)
{
    size_t point = (size_t)mesh->corners[corner], at = 0;
    for (; at < 3; at++)
        row[at] = mesh->points[3 * point + at] + 0.0F;
    for (size_t kind = 0; kind < SC_STREAM_COUNT; kind++) {
        const sc_stream *stream = &mesh->streams[kind];
        size_t item = (size_t[]){0, corner / 3, point, corner}[stream->interpolation];
        item = stream->indices ? (size_t)stream->indices[item] : item;
        for (size_t i = 0; i < widths[kind]; i++)
            row[at++] = stream->values[item * widths[kind] + i] + 0.0F;
    }
}

static void welding_matches_a_plain_search(void **state)
{
    uint64_t seed = 1;
    for (int round = 0; round < 400; round++) {
        sc_polygons mesh = random_triangles(*state, &seed);
        sc_triangles out = build(state, &mesh, 0);
        float rows[3 * FACES + 1][ROW];
        size_t count = 0;
        for (size_t corner = 0; corner < mesh.corner_count; corner++) {
            corner_row(&mesh, corner, rows[count]);
            size_t vertex = 0;
            while (memcmp(rows[vertex], rows[count], sizeof rows[0]) != 0)
                vertex++;
            count += vertex == count;
            assert_int_equal(out.indices[corner], vertex);
            assert_memory_equal(out.positions + 3 * vertex, rows[vertex], 12);
            assert_memory_equal(out.normals + 3 * vertex, rows[vertex] + 3, 12);
            assert_memory_equal(out.uvs + 2 * vertex, rows[vertex] + 6, 8);
            assert_memory_equal(out.colors + 4 * vertex, rows[vertex] + 8, 16);
            assert_memory_equal(out.second_uvs + 2 * vertex, rows[vertex] + 12, 8);
        }
        assert_int_equal(out.vertex_count, count);
        sc_arena_reset(*state);
    }
}

static scrim_status build_and_release(scrim_context *context, const void *mesh)
{
    sc_arena results = SC_ARENA(context), scratch = SC_ARENA(context);
    sc_triangles out;
    scrim_status status = sc_mesh_build(mesh, SC_MESH_TANGENTS, &results, &scratch, &out, NULL);
    sc_arena_release(&results);
    sc_arena_release(&scratch);
    return status;
}

static void building_fails_cleanly_at_every_allocation(void **state)
{
    sc_polygons repaired = {POINTS(0, 0, 0, 2, 0, 0, 2, 2, 0, 1, 1, 0, 0, 2, 0), SIZES(5, 5, 1),
                            CORNERS(0, 1, 2, 3, 4, 4, 3, 2, 1, 0, 0),
                            .streams = {STREAM(SC_PER_MESH, 3, 0, 0, 0), STREAM(SC_PER_MESH, 2, NAN, 0)}};
    test_every_allocation(build_and_release, &repaired);
    uint64_t seed = 2;
    for (int round = 0; round < 8; round++) {
        sc_polygons crowded = random_triangles(*state, &seed);
        test_every_allocation(build_and_release, &crowded);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MESH_TEST(bad_topology_is_refused_with_its_place),
        MESH_TEST(a_plain_mesh_shares_its_points),
        MESH_TEST(nothing_to_draw_is_not_an_error),
        MESH_TEST(bad_faces_cost_only_themselves),
        MESH_TEST(indices_are_grouped_by_subset),
        MESH_TEST(streams_of_the_wrong_length_are_refitted_or_dropped),
        MESH_TEST(bad_indices_drop_a_stream_and_bad_values_are_replaced),
        MESH_TEST(faults_have_their_own_words),
        MESH_TEST(points_in_one_place_weld_unless_kept_apart),
        MESH_TEST(made_normals_follow_area_and_handedness),
        MESH_TEST(made_normals_survive_any_scale),
        MESH_TEST(faces_back_to_back_keep_their_own_normals),
        MESH_TEST(authored_normals_are_normalised_or_replaced),
        MESH_TEST(one_long_normal_is_found_wherever_it_is),
        MESH_TEST(winding_flips_when_three_quarters_oppose),
        MESH_TEST(tangents_follow_s_and_split_at_a_mirror),
        MESH_TEST(tangents_are_unit_and_across_the_normal),
        MESH_TEST(welding_matches_a_plain_search),
        MESH_TEST(building_fails_cleanly_at_every_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

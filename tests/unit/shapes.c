/* The built-in shapes: their extents are OpenUSD's, they face outwards, and their textures are not mirrored.
 */
#include "support/test.h"

#include <math.h>

#include "base/vec3.h"
#include "geometry/shapes.h"

typedef struct measures {
    sc_box bounds;
    double area, volume;
    sc_vec3 first_normal;
    uint32_t vertex_count;
} measures;

static scrim_status build(sc_arena *arena, const sc_shape *shape, sc_triangles *out)
{
    sc_polygons mesh;
    SC_TRY(sc_shape_polygons(shape, arena, &mesh, NULL));
    return sc_mesh_build(&mesh, SC_MESH_TANGENTS, arena, arena, out, NULL);
}

static measures measure(scrim_context *context, sc_shape shape)
{
    sc_arena arena = SC_ARENA(context);
    sc_triangles out = {0};
    assert_int_equal(build(&arena, &shape, &out), SCRIM_OK);
    assert_int_equal(out.faults, 0);
    measures found = {out.bounds, .vertex_count = out.vertex_count};
    for (size_t first = 0; first < out.index_count; first += 3) {
        const uint32_t *t = out.indices + first;
        sc_vec3 a = sc_vec3_load(out.positions + 3 * t[0]), b = sc_vec3_load(out.positions + 3 * t[1]);
        sc_vec3 area =
            sc_vec3_cross(sc_vec3_sub(b, a), sc_vec3_sub(sc_vec3_load(out.positions + 3 * t[2]), a));
        found.area += sqrt(sc_vec3_dot(area, area)) / 2;
        found.volume += sc_vec3_dot(a, area) / 6;
        found.first_normal = sc_vec3_load(out.normals);
        for (size_t i = 0; i < 3; i++) {
            const float *uv = out.uvs + 2 * t[i];
            assert_true(sc_vec3_dot(sc_vec3_unit(area), sc_vec3_load(out.normals + 3 * t[i])) > 0.98);
            assert_true(out.tangents[4 * t[i] + 3] == 1);
            assert_true(uv[0] >= 0 && uv[0] <= 1 && uv[1] >= 0 && uv[1] <= 1);
        }
    }
    sc_arena_release(&arena);
    return found;
}

static void assert_extent(measures found, double x, double y, double z)
{
    const double half[3] = {x, y, z};
    for (size_t i = 0; i < 3; i++)
        assert_true(found.bounds.max[i] == half[i] && found.bounds.min[i] == -half[i]);
}

/* Thirty-two segments fall a little short of the true shape. */
static void assert_volume(measures found, double volume)
{
    assert_true(found.volume > 0.98 * volume && found.volume <= volume);
}

static void a_cube_has_six_separate_sides(void **state)
{
    measures cube = measure(*state, (sc_shape){SC_SHAPE_CUBE, .size = 3, .radius = NAN});
    assert_extent(cube, 1.5, 1.5, 1.5);
    assert_true(cube.volume == 27 && cube.area == 54 && cube.vertex_count == 24);
}

static void a_plane_faces_its_axis(void **state)
{
    measures x = measure(*state, (sc_shape){SC_SHAPE_PLANE, SC_AXIS_X, .width = 2, .length = 6});
    measures y = measure(*state, (sc_shape){SC_SHAPE_PLANE, SC_AXIS_Y, .width = 2, .length = 6});
    measures z = measure(*state, (sc_shape){SC_SHAPE_PLANE, SC_AXIS_Z, .width = 2, .length = 6});
    assert_extent(x, 0, 3, 1);
    assert_extent(y, 1, 0, 3);
    assert_extent(z, 1, 3, 0);
    assert_true(x.first_normal.x == 1 && y.first_normal.y == 1 && z.first_normal.z == 1 && z.area == 12);
}

static void round_shapes_have_their_extent_and_volume(void **state)
{
    measures sphere = measure(*state, (sc_shape){SC_SHAPE_SPHERE, .radius = 2, .height = 9});
    assert_extent(sphere, 2, 2, 2);
    assert_volume(sphere, 32 * SC_PI / 3);
    assert_int_equal(sphere.vertex_count, 15 * 33 + 2 * 32); /* only the seam and the poles are split */
    for (sc_axis axis = SC_AXIS_X; axis <= SC_AXIS_Z; axis++) {
        double half[3] = {3, 3, 3};
        half[axis] = 2;
        for (int top = 0; top <= 3; top++) {
            sc_shape shape = {SC_SHAPE_CYLINDER, axis, .radius = 3, .top_radius = top, .height = 4};
            double side_volume = SC_PI * 4 * (9 + 3 * top + top * top) / 3;
            measures cylinder = measure(*state, shape);
            assert_extent(cylinder, half[0], half[1], half[2]);
            assert_volume(cylinder, side_volume);
            shape.kind = SC_SHAPE_CAPSULE;
            measures capsule = measure(*state, shape);
            assert_true(capsule.bounds.min[axis] == -5 && capsule.bounds.max[axis] == 2 + top);
            assert_volume(capsule, side_volume + 2 * SC_PI * (27 + top * top * top) / 3);
        }
    }
    assert_volume(measure(*state, (sc_shape){SC_SHAPE_CYLINDER, .top_radius = 3, .height = 1}), 3 * SC_PI);
}

static void shapes_without_area_have_no_faces(void **state)
{
    for (sc_shape_kind kind = SC_SHAPE_CUBE; kind <= SC_SHAPE_PLANE; kind++)
        assert_int_equal(measure(*state, (sc_shape){kind, .height = 1, .width = 1}).vertex_count, 0);
}

static void bad_dimensions_are_named(void **state)
{
    (void)state;
    sc_polygons mesh;
    scrim_error error;
    sc_shape shape = {SC_SHAPE_CAPSULE, .radius = 1, .top_radius = -1, .height = NAN};
    assert_int_equal(sc_shape_polygons(&shape, NULL, &mesh, &error), SCRIM_ERROR_FORMAT);
    assert_string_equal(error.message, "the top radius is negative");
    shape.top_radius = 1;
    assert_int_equal(sc_shape_polygons(&shape, NULL, &mesh, &error), SCRIM_ERROR_FORMAT);
    assert_string_equal(error.message, "the height is not finite");
}

static scrim_status build_and_release(scrim_context *context, const void *shape)
{
    sc_arena arena = SC_ARENA(context);
    sc_triangles out;
    scrim_status status = build(&arena, shape, &out);
    sc_arena_release(&arena);
    return status;
}

static void shapes_fail_cleanly_at_every_allocation(void **state)
{
    (void)state;
    test_every_allocation(build_and_release, &(sc_shape){SC_SHAPE_CYLINDER, .radius = 1, .height = 1});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(a_cube_has_six_separate_sides),
        CONTEXT_TEST(a_plane_faces_its_axis),
        CONTEXT_TEST(round_shapes_have_their_extent_and_volume),
        CONTEXT_TEST(shapes_without_area_have_no_faces),
        CONTEXT_TEST(bad_dimensions_are_named),
        CONTEXT_TEST(shapes_fail_cleanly_at_every_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

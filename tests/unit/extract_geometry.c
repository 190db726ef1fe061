/* Meshes, shapes, their primvars, and what is shared between them. */
#include "support/scene.h"

#define TWO_FACES                                                       \
    "point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]\n" \
    "int[] faceVertexCounts = [3, 3]\n"                                 \
    "int[] faceVertexIndices = [0, 1, 2, 1, 0, 3]\n"
#define COLORS(values, interpolation) \
    "color3f[] primvars:displayColor = [" values "] (interpolation = \"" interpolation "\")\n"
#define SUBSET(name, faces, body) \
    PRIM("GeomSubset", name,      \
         "uniform token familyName = \"materialBind\"\nint[] indices = [" faces "]\n" body)

static void a_malformed_mesh_costs_only_itself(void **state)
{
#define BESIDE_A_GOOD_ONE(points, counts, indices)                            \
    PRIM("Mesh", "Bad",                                                       \
         "point3f[] points = [" points "]\nint[] faceVertexCounts = [" counts \
         "]\nint[] faceVertexIndices = [" indices "]")                        \
    TRIANGLE("Good", "")
    static const char *const cases[][2] = {
        {BESIDE_A_GOOD_ONE("", "3", "0, 1, 2"), "bad-mesh"},
        {BESIDE_A_GOOD_ONE("(0, 0, 0), (1, 0, 0), (0, 1, 0)", "3", "0, 1, 7"), "bad-mesh"},
        {BESIDE_A_GOOD_ONE("(0, 0, 0), (1, 0, 0), (0, 1, 0)", "4", "0, 1, 2"), "bad-mesh"},
        {BESIDE_A_GOOD_ONE("(0, 0, 0), (1, 0, 0), (0, 1, 0)", "2", "0, 1"), "repaired-mesh"},
        {BESIDE_A_GOOD_ONE("(0, 0, 0), (1, 0, 0), (0, nan, 0)", "3", "0, 1, 2"), "repaired-mesh"},
    };
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        test_scene *s = test_scene_load(*state, cases[i][0]);
        assert_int_equal(s->triangle_count, 1);
        assert_one_warning(s, cases[i][1], "");
        assert_string_equal(scrim_extraction_diagnostic(s->extraction, 0)->path, "/Bad");
    }
}

static void holes_are_not_drawn(void **state)
{
    test_scene *s = test_scene_load(*state, PRIM("Mesh", "M", TWO_FACES "int[] holeIndices = [0]"));
    assert_int_equal(s->triangle_count, 1);
    assert_near(s->triangles[0].front, 0, 0.5, 0);
}

static void arrays_of_any_precision_are_read(void **state)
{
    test_scene *s =
        test_scene_load(*state, PRIM("Mesh", "M",
                                     "point3d[] points = [(0, 0, 0), (2, 0, 0), (0, 1, 0)]\n"
                                     "uint[] faceVertexCounts = [3]\nint64[] faceVertexIndices = [0, 1, 2]\n"
                                     "texCoord2h[] primvars:map = [(0, 0), (0.5, 0.25), (0, 1)] "
                                     "(interpolation = \"vertex\")"));
    assert_near(test_corner_at(s, 2, 0, 0)->st, 0.5, 0.25);
}

static void normals_follow_the_scheme_and_the_strongest_source(void **state)
{
#define NORMALS "normal3f[] normals = [(0.6, 0, 0.8)] (interpolation = \"constant\")\n"
#define SCHEME(name) "uniform token subdivisionScheme = \"" name "\"\n"
    test_scene *s = *state;
    assert_near(test_scene_load(s, PRIM("Mesh", "M", TWO_FACES))->triangles[0].corners[0].normal, 0, 0.70711,
                0.70711);
    assert_near(
        test_scene_load(s, PRIM("Mesh", "M", TWO_FACES SCHEME("none")))->triangles[0].corners[0].normal, 0, 0,
        1);
    assert_near(test_scene_load(s, TRIANGLE("M", NORMALS))->triangles[0].corners[0].normal, 0.6, 0, 0.8);
    assert_near(test_scene_load(s, TRIANGLE("M", NORMALS SCHEME("loop")))->triangles[0].corners[0].normal, 0,
                0, 1);
    test_scene_load(s, TRIANGLE("M", NORMALS "normal3f[] primvars:normals = [(0, 0.6, 0.8)]"));
    assert_near(s->triangles[0].corners[0].normal, 0, 0.6, 0.8);
}

static void a_left_handed_mesh_has_normals_on_its_front(void **state)
{
    test_scene *s = test_scene_load(
        *state, TRIANGLE("M", "uniform token orientation = \"leftHanded\"\nuniform bool doubleSided = true"));
    assert_near(s->triangles[0].front, 0, 0, -0.5);
    assert_near(s->triangles[0].corners[0].normal, 0, 0, -1);
    assert_true(TEST_RECORD(s, sc_mesh_record, SC_OP_MESH, 0)->flags & SC_RECORD_DOUBLE_SIDED);
}

static void winding_that_opposes_the_normals_is_repaired(void **state)
{
    test_scene *s = test_scene_load(*state, TRIANGLE("M", "normal3f[] primvars:normals = [(0, 0, -1)]"));
    assert_near(s->triangles[0].front, 0, 0, -0.5);
    assert_one_warning(s, "repaired-mesh", "");
}

static void a_plain_mesh_has_the_default_material(void **state)
{
    test_scene *s = test_scene_load(*state, TRIANGLE("M", ""));
    assert_true(test_is_named(s, s->triangles[0].material->name, "Default USD material"));
    assert_near(test_base_color(s, s->triangles), 1, 1, 1, 1);
    assert_near(&s->triangles[0].material->roughness, 0.5);
}

static void constant_display_values_go_in_a_blended_material(void **state)
{
    test_scene *s = test_scene_load(
        *state,
        TRIANGLE("M", COLORS("(1, 0, 0), (0, 1, 0)", "constant") "int[] primvars:displayColor:indices = [1]\n"
                                                                 "float[] primvars:displayOpacity = [0.5, "
                                                                 "0.5, 0.5] (interpolation = \"vertex\")"));
    assert_near(test_base_color(s, s->triangles), 0, 1, 0, 0.5);
    assert_int_equal(s->triangles[0].material->flags, SC_RECORD_ALPHA_BLEND);
    assert_null(s->triangles[0].corners[0].color);
}

static void varied_display_values_go_in_vertices_over_white(void **state)
{
    test_scene *s = test_scene_load(
        *state,
        PRIM("Mesh", "M",
             TWO_FACES COLORS(
                 "(1, 0, 0), (0, 1, 0)",
                 "uniform") "float[] primvars:displayOpacity = [0.25, 1] (interpolation = \"uniform\")"));
    assert_near(test_base_color(s, s->triangles), 1, 1, 1, 1);
    assert_int_equal(s->triangles[0].material->flags, SC_RECORD_ALPHA_BLEND);
    assert_near(s->triangles[0].corners[0].color, 1, 0, 0, 0.25);
    assert_near(s->triangles[1].corners[0].color, 0, 1, 0, 1);
}

static void only_constant_primvars_are_inherited(void **state)
{
    test_scene *s = test_scene_load(
        *state, PRIM("Xform", "A",
                     COLORS("(1, 0, 0)", "constant") TRIANGLE("Heir", "")
                         TRIANGLE("Own", COLORS("(0, 1, 0)", "constant"))
                             TRIANGLE("Blocked", "color3f[] primvars:displayColor = None")
                                 PRIM("Xform", "B", COLORS("(0, 0, 1)", "vertex") TRIANGLE("Cut", ""))));
    assert_near(test_base_color(s, test_triangle_of(s, "Heir")), 1, 0, 0);
    assert_near(test_base_color(s, test_triangle_of(s, "Own")), 0, 1, 0);
    assert_near(test_base_color(s, test_triangle_of(s, "Blocked")), 1, 0, 0);
    assert_near(test_base_color(s, test_triangle_of(s, "Cut")), 1, 1, 1);
}

static void display_color_does_not_tint_a_material(void **state)
{
    test_scene *s = test_scene_load(*state, PAINT("Blue", "(0, 0, 1)")
                                                PRIM("Mesh", "M",
                                                     TWO_FACES COLORS("(1, 0, 0), (0, 1, 0)", "uniform")
                                                         SUBSET("Painted", "1", BIND("/Blue"))));
    assert_near(s->triangles[0].corners[0].color, 1, 0, 0);
    assert_near(s->triangles[1].corners[0].color, 1, 1, 1);
    assert_near(test_base_color(s, &s->triangles[1]), 0, 0, 1);

    test_scene_load(s, PAINT("Blue", "(0, 0, 1)") PRIM("Mesh", "M",
                                                       TWO_FACES COLORS("(1, 0, 0), (0, 1, 0)", "uniform")
                                                           SUBSET("Painted", "0, 1", BIND("/Blue"))));
    assert_null(s->triangles[0].corners[0].color);
}

static void a_face_belongs_to_the_first_subset_that_names_it(void **state)
{
    test_scene *s = test_scene_load(*state, PAINT("Red", "(1, 0, 0)") PAINT("Blue", "(0, 0, 1)")
                                                PRIM("Mesh", "M",
                                                     TWO_FACES SUBSET("A", "0", BIND("/Red"))
                                                         SUBSET("B", "-1, 0, 1, 9", BIND("/Blue"))));
    assert_int_equal(s->triangle_count, 2);
    assert_near(test_base_color(s, &s->triangles[0]), 1, 0, 0);
    assert_near(test_base_color(s, &s->triangles[1]), 0, 0, 1);
    assert_one_warning(s, "repaired-mesh", "3 of the faces of subset B");
}

static void equal_meshes_are_instances_named_by_their_own_prims(void **state)
{
    test_scene *s = test_scene_load(
        *state, PAINT("Red", "(1, 0, 0)") PAINT("Twin", "(1, 0, 0)") TRIANGLE("A", BIND("/Red"))
                    TRIANGLE("B", BIND("/Twin") MOVE("(5, 0, 0)")) TRIANGLE("C", ""));
    const scrim_extract_statistics *statistics = scrim_extraction_statistics(s->extraction);
    assert_int_equal(s->counts[SC_OP_GEOMETRY], 1);
    assert_true(statistics->meshes == 2 && statistics->instances == 1 && statistics->materials == 1);
    assert_true(statistics->vertices == 3 && statistics->triangles == 1);
    assert_near(test_triangle_of(s, "B")->corners[0].point, 5, 0, 0);
}

static void basic_shapes_are_analytic(void **state)
{
    test_scene *s =
        test_scene_load(*state, PRIM("Cube", "A", "uniform token orientation = \"leftHanded\"")
                                    PRIM("Sphere", "B", "double radius = 3") PRIM("Cylinder", "C", "")
                                        PRIM("Cone", "D", "uniform token axis = \"X\"\ndouble height = 5")
                                            PRIM("Cube", "E", MOVE("(1, 1, 1)")));
    static const float expected[][4] = {{SC_RECORD_CUBE, SC_AXIS_Y, 2, 0},
                                        {SC_RECORD_SPHERE, SC_AXIS_Y, 3, 0},
                                        {SC_RECORD_CYLINDER, SC_AXIS_Z, 1, 2},
                                        {SC_RECORD_CONE, SC_AXIS_X, 1, 5}};
    assert_true(s->counts[SC_OP_ANALYTIC] == 4 && s->counts[SC_OP_INSTANCE] == 1 && !s->triangle_count);
    for (size_t i = 0; i < SC_COUNT(expected); i++) {
        const sc_analytic_record *r = test_record(s, SC_OP_ANALYTIC, i);
        assert_near(expected[i], r->shape, r->axis, r->size, r->height);
    }
}

static void other_shapes_are_meshes_of_the_right_size(void **state)
{
    static const struct {
        const char *usda;
        double corner[3];
    } cases[] = {
        {PRIM("Capsule", "S", ""), {0.5, 0.5, 1}},
        {PRIM("Capsule_1", "S", "double radiusTop = 2\ndouble radiusBottom = 2\nuniform token axis = \"X\""),
         {2.5, 2, 2}},
        {PRIM("Cylinder_1", "S", "double radiusTop = 3"), {3, 3, 1}},
        {PRIM("Plane", "S", "double width = 6"), {3, 1, 0}},
        {PRIM("Cube", "S",
              COLORS("(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (0, 1, 1), (1, 0, 1)", "uniform")),
         {1, 1, 1}},
    };
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        test_scene *s = test_scene_load(*state, cases[i].usda);
        assert_true(s->triangle_count && !s->shape_count && !test_warning_count(s));
        assert_near(scrim_extraction_statistics(s->extraction)->bounds_max, cases[i].corner[0],
                    cases[i].corner[1], cases[i].corner[2]);
    }
}

static void a_shape_without_size_is_left_out(void **state)
{
    static const char *const cases[] = {
        PRIM("Cube", "S", "double size = 0"), PRIM("Sphere", "S", "double radius = -1"),
        PRIM("Cone", "S", "double height = 1e-60"), PRIM("Cylinder", "S", "double radius = inf"),
        PRIM("Plane", "S", "double width = nan")};
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        test_scene *s = test_scene_load(*state, cases[i]);
        assert_int_equal(s->shape_count + s->triangle_count, 0);
        assert_one_warning(s, "bad-shape", "not drawn");
    }
}

static void an_empty_normals_primvar_gives_way_to_the_normals(void **state)
{
    test_scene *s = test_scene_load(
        *state, TRIANGLE("M", "normal3f[] primvars:normals = []\n"
                              "normal3f[] normals = [(0, 0.6, 0.8)] (interpolation = \"constant\")"));
    assert_near(s->triangles[0].corners[0].normal, 0, 0.6, 0.8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_malformed_mesh_costs_only_itself),
        SCENE_TEST(holes_are_not_drawn),
        SCENE_TEST(arrays_of_any_precision_are_read),
        SCENE_TEST(normals_follow_the_scheme_and_the_strongest_source),
        SCENE_TEST(a_left_handed_mesh_has_normals_on_its_front),
        SCENE_TEST(winding_that_opposes_the_normals_is_repaired),
        SCENE_TEST(a_plain_mesh_has_the_default_material),
        SCENE_TEST(constant_display_values_go_in_a_blended_material),
        SCENE_TEST(varied_display_values_go_in_vertices_over_white),
        SCENE_TEST(only_constant_primvars_are_inherited),
        SCENE_TEST(display_color_does_not_tint_a_material),
        SCENE_TEST(a_face_belongs_to_the_first_subset_that_names_it),
        SCENE_TEST(equal_meshes_are_instances_named_by_their_own_prims),
        SCENE_TEST(basic_shapes_are_analytic),
        SCENE_TEST(other_shapes_are_meshes_of_the_right_size),
        SCENE_TEST(a_shape_without_size_is_left_out),
        SCENE_TEST(an_empty_normals_primvar_gives_way_to_the_normals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

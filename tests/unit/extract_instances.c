/* Native instances and point instancers. */
#include <stdio.h>

#include "base/text.h"
#include "support/scene.h"

#define INSTANCER(name, prototypes, indices, positions, body)                \
    PRIM("PointInstancer", name,                                             \
         "rel prototypes = [" prototypes "]\nint[] protoIndices = [" indices \
         "]\npoint3f[] positions = [" positions "]\n" body)
#define PAIR(body) INSTANCER("I", "</I/T>", "0, 0", "(10, 0, 0), (20, 0, 0)", body "\n" TRIANGLE("T", ""))

static void instances_that_hold_their_own_material_share_one_mesh(void **state)
{
    test_scene *s = test_scene_load(
        *state, "class \"Part\" {\n" TRIANGLE("T", BIND("/Part/M"))
                    PRIM("Material", "M",
                         "token outputs:surface.connect = </Part/M/S.outputs:surface>\n" SHADER(
                             "S", "UsdPreviewSurface",
                             "token outputs:surface")) "}\ndef Xform \"A\" (references = </Part>; "
                                                       "instanceable = true) {}\n"
                                                       "def Xform \"B\" (references = </Part>; instanceable "
                                                       "= true) {\n" MOVE("(0, 0, 4)") "}");
    assert_true(s->counts[SC_OP_MESH] == 1 && s->counts[SC_OP_INSTANCE] == 1);
    assert_near(test_base_color(s, &s->triangles[1]), 0.18);
    assert_non_null(test_corner_at(s, 1, 0, 4));
}

static void instances_inherit_their_own_colours(void **state)
{
    test_scene *s = test_scene_load(
        *state,
        "class \"Part\" {\n" TRIANGLE("T", "") "}\n"
                                               "def \"A\" (references = </Part>; instanceable = true) {}\n"
                                               "def \"B\" (references = </Part>; instanceable = true) {\n"
                                               "color3f[] primvars:displayColor = [(1, 0, 0)]\n}");
    assert_int_equal(s->counts[SC_OP_GEOMETRY], 1);
    assert_near(test_base_color(s, &s->triangles[0]), 1, 1, 1);
    assert_near(test_base_color(s, &s->triangles[1]), 1, 0, 0);
}

static void a_prototype_s_own_transforms_apply_first(void **state)
{
    test_scene *s = test_scene_load(
        *state,
        INSTANCER(
            "I", "</Kit/P>", "0", "(10, 0, 0)",
            MOVE(
                "(0, 0, 5)") "float3[] scales = [(2, 2, 2)]\nquath[] orientations = "
                             "[(0, 1, 0, 0)]\n"
                             "quatf[] orientationsf = [(0.70710678, 0, 0, "
                             "0.70710678)]") "over Xform \"Kit\" {\n" MOVE("(99, 0, "
                                                                           "0)") "colo"
                                                                                 "r3f["
                                                                                 "] "
                                                                                 "prim"
                                                                                 "vars"
                                                                                 ":dis"
                                                                                 "play"
                                                                                 "Colo"
                                                                                 "r = "
                                                                                 "[(0,"
                                                                                 " 0, "
                                                                                 "1)]"
                                                                                 "\n" PRIM(
                                                                                     "Xform", "P",
                                                                                     MOVE("(1, 0, 0)")
                                                                                         TRIANGLE(
                                                                                             "T",
                                                                                             MOVE(
                                                                                                 "(2, 0, "
                                                                                                 "0)"))) "}");
    assert_int_equal(s->triangle_count, 1);
    assert_near(s->triangles[0].corners[1].point, 10, 8, 5);
    assert_near(test_base_color(s, s->triangles), 0, 0, 1);
}

static void empty_full_precision_orientations_give_way_to_half_ones(void **state)
{
    test_scene *s = test_scene_load(
        *state, PAIR("quatf[] orientationsf = []\nquath[] orientations = [(0, 0, 0, 1), (1, 0, 0, 0)]"));
    assert_near(s->triangles[0].corners[1].point, 9, 0, 0);
}

static void a_prototype_that_is_also_drawn_has_a_source_for_each_use(void **state)
{
    test_scene *s = test_scene_load(*state, TRIANGLE("T", "") TRIANGLE("U", "")
                                                INSTANCER("A", "</T>", "0", "(5, 0, 0)", "")
                                                    INSTANCER("B", "</T>, </U>", "0", "(7, 0, 0)", ""));
    assert_int_equal(s->triangle_count, 4);
    assert_true(s->counts[SC_OP_GEOMETRY] == 1 && s->counts[SC_OP_MESH] == 3 &&
                s->counts[SC_OP_THIN_INSTANCES] == 2);
}

static void the_meshes_of_a_prototype_share_their_matrices(void **state)
{
    test_scene *s =
        test_scene_load(*state, INSTANCER("I", "</I/P>", "0", "(1, 0, 0)",
                                          PRIM("Xform", "P", TRIANGLE("A", "") PRIM("Cube", "B", ""))));
    const sc_thin_instances_record *a = test_record(s, SC_OP_THIN_INSTANCES, 0),
                                   *b = test_record(s, SC_OP_THIN_INSTANCES, 1);
    assert_int_equal(a->matrices_at, b->matrices_at);
}

static void masked_instances_are_not_drawn(void **state)
{
    test_scene *s = test_scene_load(*state, PAIR("int64[] invisibleIds = [0]"));
    assert_true(s->triangle_count == 1 && test_corner_at(s, 20, 0, 0));
    test_scene_load(s, PAIR("int64[] ids = [0, -1]\nint64[] invisibleIds = [-1, 1]"));
    assert_true(s->triangle_count == 1 && test_corner_at(s, 10, 0, 0));
    test_scene_load(s, PAIR("") "def \"J\" (references = </I>; prepend inactiveIds = [0, 1]) {}");
    assert_true(s->triangle_count == 2 && s->counts[SC_OP_MESH] == 1);
}

static void malformed_instancers_lose_only_what_is_wrong(void **state)
{
    static const struct {
        const char *usda, *warning;
        size_t drawn;
    } cases[] = {
        {PAIR("float3[] scales = [(2, 2, 2)]"), "scales has 1 values", 2},
        {PAIR("float3[] scales = [(nan, 1, 1), (1, 1, 1)]"), "not finite", 1},
        {PAIR("float3[] scales = [(inf, 1, 1), (inf, 1, 1)]"), "not finite", 0},
        {INSTANCER("I", "</I/T>", "0, 0", "(0, 0, 0)", TRIANGLE("T", "")), "positions has 1 values", 0},
        {INSTANCER("I", "</I/T>", "0, -1", "(0, 0, 0), (1, 0, 0)", TRIANGLE("T", "")), "no prototype", 1},
        {INSTANCER("I", "</No>, </I/T>", "0, 1", "(0, 0, 0), (1, 0, 0)", TRIANGLE("T", "")), "does not exist",
         1},
        {INSTANCER("I", "</I>", "0", "(0, 0, 0)", ""), "leads back", 0},
        {PRIM("Xform", "P", TRIANGLE("T", "") INSTANCER("I", "</P>", "0", "(1, 0, 0)", "")), "leads back", 2},
    };
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        test_scene *s = test_scene_load(*state, cases[i].usda);
        assert_int_equal(s->triangle_count, cases[i].drawn);
        assert_one_warning(s, "bad-instancer", cases[i].warning);
    }
}

static void nested_instancers_multiply(void **state)
{
    test_scene *s = test_scene_load(
        *state, INSTANCER("O", "</O/I>", "0, 0", "(0, 100, 0), (0, 200, 0)",
                          "float3[] scales = [(1, 1, 1), (2, 2, 2)]\n" INSTANCER(
                              "I", "</O/I/T>", "0, 0, 0", "(10, 0, 0), (20, 0, 0), (30, 0, 0)",
                              MOVE("(0, 0, 3)") TRIANGLE("T", MOVE("(1, 0, 0)")))));
    assert_int_equal(scrim_extraction_statistics(s->extraction)->instances, 6);
    assert_non_null(test_corner_at(s, 11, 100, 3));
    assert_non_null(test_corner_at(s, 64, 200, 6));
}

static void thin_shapes_keep_their_axis_and_their_side(void **state)
{
    test_scene *s = test_scene_load(
        *state, INSTANCER("I", "</I/Z>, </I/X>", "0, 0, 1", "(10, 0, 0), (20, 0, 0), (30, 0, 0)",
                          "float3[] scales = [(1, 1, 2), (1, 1, -2), (3, 1, 1)]\n" PRIM("Cone", "Z", "")
                              PRIM("Cone", "X", "uniform token axis = \"X\"")));
    static const double tips[][3] = {{10, 0, 2}, {20, 0, -2}, {33, 0, 0}};
    assert_int_equal(s->shape_count, 3);
    for (size_t i = 0; i < 3; i++) {
        double tip[3] = {0, 1, 0};
        sc_matrix_transform_point(&s->shapes[i].world, tip, tip);
        assert_near(tip, tips[i][0], tips[i][1], tips[i][2]);
    }
}

static void velocities_replace_interpolation(void **state)
{
#define SAMPLED(body)                                                                 \
    "(startTimeCode = 2)\n" PRIM(                                                     \
        "PointInstancer", "I",                                                        \
        "rel prototypes = </I/T>\nint[] protoIndices = [0]\n"                         \
        "point3f[] positions.timeSamples = {0: [(10, 0, 0)], 10: [(0, 0, 0)]}\n" body \
        "\n" TRIANGLE("T", ""))
    test_scene *s = test_scene_load(*state, SAMPLED(""));
    assert_near(s->triangles[0].corners[0].point, 8, 0, 0);
    test_scene_load(s, SAMPLED("vector3f[] velocities.timeSamples = {0: [(24, 0, 0)], 10: [(0, 0, 0)]}\n"
                               "vector3f[] accelerations.timeSamples = {0: [(0, 576, 0)], 10: [(0, 0, 0)]}"));
    assert_near(s->triangles[0].corners[0].point, 12, 2, 0);
    test_scene_load(s, SAMPLED("vector3f[] velocities = [(24, 0, 0)]"));
    assert_near(s->triangles[0].corners[0].point, 8, 0, 0);
    test_scene_load(
        s, SAMPLED("quatf[] orientationsf.timeSamples = {0: [(0, 1, 0, 0)], 10: [(1, 0, 0, 0)]}\n"
                   "vector3f[] angularVelocities.timeSamples = {0: [(0, 0, 1080)], 10: [(0, 0, 0)]}"));
    assert_near(s->triangles[0].corners[1].point, 10, 1, 0);
}

/* `format` makes level %1$d out of two copies of level %2$d. */
static void assert_doubling_refused(test_scene *s, const char *format, const char *top, const char *limit)
{
    sc_text text;
    sc_text_init(&text, s->context);
    sc_text_format(&text, "%s\nclass \"L0\" {\n" TRIANGLE("T", "") "}\n", top);
    for (int level = 1; level <= 50; level++) {
        char prim[1000];
        assert_in_range(snprintf(prim, sizeof prim, format, level, level - 1), 1, sizeof prim - 1);
        sc_text_add(&text, sc_str_from(prim));
    }
    scrim_extraction *extraction;
    scrim_error error;
    assert_int_equal(test_extract(s->context, sc_text_str(&text).data, NULL, &extraction, &error),
                     SCRIM_ERROR_LIMIT);
    assert_null(extraction);
    assert_contains(error.message, limit);
    sc_text_release(&text);
}

static void instances_that_double_at_each_level_are_refused(void **state)
{
    assert_doubling_refused(*state,
                            "class \"L%1$d\" {\ndef \"A\" (references = </L%2$d>; instanceable = true) {}\n"
                            "def \"B\" (references = </L%2$d>; instanceable = true) {}\n}\n",
                            "def \"Top\" (references = </L50>; instanceable = true) {}",
                            "instances are expanded");
    assert_doubling_refused(
        *state, "class \"L%1$d\" {\n" INSTANCER("I", "</L%2$d>", "0, 0", "(0, 0, 0), (1, 0, 0)", "") "}\n",
        INSTANCER("Top", "</L50>", "0", "(0, 0, 0)", ""), "too many point instances");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(instances_that_hold_their_own_material_share_one_mesh),
        SCENE_TEST(instances_inherit_their_own_colours),
        SCENE_TEST(a_prototype_s_own_transforms_apply_first),
        SCENE_TEST(empty_full_precision_orientations_give_way_to_half_ones),
        SCENE_TEST(a_prototype_that_is_also_drawn_has_a_source_for_each_use),
        SCENE_TEST(the_meshes_of_a_prototype_share_their_matrices),
        SCENE_TEST(masked_instances_are_not_drawn),
        SCENE_TEST(malformed_instancers_lose_only_what_is_wrong),
        SCENE_TEST(nested_instancers_multiply),
        SCENE_TEST(thin_shapes_keep_their_axis_and_their_side),
        SCENE_TEST(velocities_replace_interpolation),
        SCENE_TEST(instances_that_double_at_each_level_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

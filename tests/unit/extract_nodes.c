/* Transforms, visibility, purpose and what the scene as a whole says. */
#include "support/scene.h"

#define ORDER(ops) "uniform token[] xformOpOrder = [" ops "]\n"

static const double *second_point(test_scene *s, const char *usda)
{
    return test_scene_load(s, usda)->triangles[0].corners[1].point;
}

static void an_empty_stage_has_usd_s_fallback_units(void **state)
{
    test_scene *s = test_scene_load(*state, "");
    const sc_scene_record *header = TEST_RECORD(s, sc_scene_record, SC_OP_SCENE, 0);
    assert_int_equal(header->z_up, 0);
    assert_near(&header->meters_per_unit, 0.01);
    assert_near(&header->time_codes_per_second, 24);
    assert_int_equal(scrim_extraction_statistics(s->extraction)->materials, 0);
}

static void units_that_clients_reject_are_replaced(void **state)
{
    test_scene *s = test_scene_load(*state, "(metersPerUnit = 0)");
    assert_near(&TEST_RECORD(s, sc_scene_record, SC_OP_SCENE, 0)->meters_per_unit, 0.01);
    assert_one_warning(s, "bad-units", "metersPerUnit");
    test_scene_load(s, "(timeCodesPerSecond = -1)");
    assert_near(&TEST_RECORD(s, sc_scene_record, SC_OP_SCENE, 0)->time_codes_per_second, 24);
    assert_one_warning(s, "bad-rate", "timeCodesPerSecond");
}

static void every_kind_of_op_applies_in_any_precision(void **state)
{
    static const struct {
        const char *usda;
        double point[3];
    } cases[] = {
#define OP(type, name, value) \
    TRIANGLE("T", type " xformOp:" name " = " value "\n" ORDER("\"xformOp:" name "\""))
        {OP("half3", "translate", "(1, 2, 3)"), {2, 2, 3}},
        {OP("double", "translateZ:lift", "4"), {1, 0, 4}},
        {OP("float3", "scale", "(3, 1, 1)"), {3, 0, 0}},
        {OP("half", "scaleX", "2"), {2, 0, 0}},
        {OP("float", "rotateY", "90"), {0, 0, -1}},
        {OP("double3", "rotateXYZ", "(90, 0, 90)"), {0, 1, 0}},
        {OP("float3", "rotateZYX", "(90, 0, 90)"), {0, 0, 1}},
        {OP("quatd", "orient", "(0.70710678, 0, 0, 0.70710678)"), {0, 1, 0}},
        {OP("quath", "orient", "(0, 0, 0, 5)"), {-1, 0, 0}},
        {OP("matrix4d", "transform", "((1, 2, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 7, 1))"), {1, 2, 7}},
    };
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        const double *point = second_point(*state, cases[i].usda);
        assert_near(point, cases[i].point[0], cases[i].point[1], cases[i].point[2]);
        assert_int_equal(test_warning_count(*state), 0);
    }
}

static void a_bad_op_costs_only_itself(void **state)
{
#define BESIDE_A_MOVE(attribute, op) \
    TRIANGLE("T", attribute "\ndouble xformOp:translateY = 5\n" ORDER("\"xformOp:translateY\", \"" op "\""))
    static const char *const cases[][2] = {
        {BESIDE_A_MOVE("float3 xformOp:scale = (0, 1, 1)", "!invert!xformOp:scale"), "singular"},
        {BESIDE_A_MOVE("float3 xformOp:scale = (nan, 1, 1)", "xformOp:scale"), "not finite"},
        {BESIDE_A_MOVE("double3 xformOp:scale = (1e300, 1, 1)", "xformOp:scale"), "not finite"},
        {BESIDE_A_MOVE("string xformOp:scale = \"big\"", "xformOp:scale"), "wrong type"},
        {BESIDE_A_MOVE("", "xformOp:scale"), "not an attribute"},
    };
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        const double *point = second_point(*state, cases[i][0]);
        assert_near(point, 1, 5, 0);
        assert_one_warning(*state, "bad-transform", cases[i][1]);
    }
}

static void an_op_and_its_inverse_cancel_even_if_singular(void **state)
{
    const double *point =
        second_point(*state, TRIANGLE("T", "float3 xformOp:scale = (0, 1, 1)\n" ORDER(
                                               "\"xformOp:scale\", \"!invert!xformOp:scale\"")));
    assert_near(point, 1, 0, 0);
    assert_int_equal(test_warning_count(*state), 0);
}

static void the_pose_is_the_start_time_or_else_the_first_sample(void **state)
{
#define MOVING                                                                                  \
    TRIANGLE("T", "double xformOp:translateZ.timeSamples = {10: 1, 20: 3}\n" ORDER("\"xformOp:" \
                                                                                   "translateZ\""))
    test_scene *s = *state;
    assert_true(second_point(s, MOVING)[2] == 1);
    assert_true(second_point(s, "(startTimeCode = 15)\n" MOVING)[2] == 2);
    s->options.time = &(double){20};
    assert_true(second_point(s, "(startTimeCode = 15)\n" MOVING)[2] == 3);
}

static void only_transformable_prims_are_nodes(void **state)
{
    test_scene *s = test_scene_load(*state, "def Xform \"A\" (displayName = \"First floor\") {\n" PRIM(
                                                "Scope", "S", MOVE("(9, 9, 9)") TRIANGLE("T", "")) "}");
    assert_int_equal(s->counts[SC_OP_NODE], 2);
    const sc_node_record *a = test_record(s, SC_OP_NODE, 0), *t = test_record(s, SC_OP_NODE, 1);
    assert_true(test_is_named(s, a->name, "First floor"));
    assert_int_equal(t->parent, a->id);
    assert_int_equal(t->matrix_at, a->matrix_at);
    assert_non_null(test_corner_at(s, 0, 0, 0));
}

static void invisible_prims_keep_their_nodes_and_draw_nothing(void **state)
{
    test_scene *s = test_scene_load(
        *state, PRIM("Xform", "A",
                     "token visibility = \"invisible\"\n" TRIANGLE("T", "token visibility = \"inherited\"")));
    assert_int_equal(s->counts[SC_OP_NODE], 2);
    assert_int_equal(s->counts[SC_OP_GEOMETRY], 0);
}

static void inactive_undefined_and_abstract_prims_are_absent(void **state)
{
    test_scene *s =
        test_scene_load(*state, "def Cube \"A\" (active = false) {}\n"
                                "over \"B\" {\n" TRIANGLE("T", "") "}\n"
                                                                   "class \"C\" {\n" TRIANGLE("T", "") "}\n");
    assert_int_equal(s->counts[SC_OP_NODE], 0);
}

static void purposes_are_inherited_and_chosen(void **state)
{
    const char *usda = PRIM("Scope", "P",
                            "uniform token purpose = \"proxy\"\n" TRIANGLE("Proxy", "")
                                TRIANGLE("Render", "uniform token purpose = \"render\""));
    test_scene *s = test_scene_load(*state, usda);
    assert_int_equal(s->triangle_count, 1);
    test_triangle_of(s, "Render");
    s->options.purposes = SCRIM_PURPOSE_PROXY;
    assert_int_equal(test_scene_load(s, usda)->triangle_count, 1);
    test_triangle_of(s, "Proxy");
}

static void an_unknown_purpose_does_not_draw(void **state)
{
    test_scene *s = test_scene_load(*state, TRIANGLE("T", "uniform token purpose = \"other\""));
    assert_int_equal(s->triangle_count, 0);
    assert_one_warning(s, "bad-purpose", "other");
}

static void bounds_hold_all_that_is_drawn(void **state)
{
    test_scene *s =
        test_scene_load(*state, PRIM("Xform", "A",
                                     MOVE("(10, 0, 0)") TRIANGLE("Reset", ORDER("\"!resetXformStack!\""))
                                         PRIM("Cylinder", "C", "double height = 6")
                                             PRIM("PointInstancer", "I",
                                                  "rel prototypes = </A/I/T>\nint[] protoIndices = [0]\n"
                                                  "point3f[] positions = [(0, 7, 0)]\n" TRIANGLE("T", ""))));
    const scrim_extract_statistics *statistics = scrim_extraction_statistics(s->extraction);
    assert_near(statistics->bounds_min, 0, -1, -3);
    assert_near(statistics->bounds_max, 11, 8, 3);
}

static void each_undrawn_type_is_named_once(void **state)
{
    test_scene *s =
        test_scene_load(*state, PRIM("Volume", "A", "") PRIM("Volume", "B", "") TRIANGLE("T", ""));
    assert_one_warning(s, "unsupported-prim", "Volume");
    assert_int_equal(s->triangle_count, 1);
}

static void samples_of_uniform_attributes_are_ignored(void **state)
{
    test_scene *s = test_scene_load(
        *state, TRIANGLE("M", "token purpose.timeSamples = {0: \"guide\"}\n"
                              "token orientation.timeSamples = {0: \"leftHanded\"}\n"
                              "bool doubleSided.timeSamples = {0: 1}\n"
                              "double3 xformOp:translate = (0, 0, 4)\n"
                              "token[] xformOpOrder.timeSamples = {0: [\"xformOp:translate\"]}"));
    assert_int_equal(TEST_RECORD(s, sc_mesh_record, SC_OP_MESH, 0)->flags, 0);
    assert_non_null(test_corner_at(s, 0, 0, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(an_empty_stage_has_usd_s_fallback_units),
        SCENE_TEST(units_that_clients_reject_are_replaced),
        SCENE_TEST(every_kind_of_op_applies_in_any_precision),
        SCENE_TEST(a_bad_op_costs_only_itself),
        SCENE_TEST(an_op_and_its_inverse_cancel_even_if_singular),
        SCENE_TEST(the_pose_is_the_start_time_or_else_the_first_sample),
        SCENE_TEST(only_transformable_prims_are_nodes),
        SCENE_TEST(invisible_prims_keep_their_nodes_and_draw_nothing),
        SCENE_TEST(inactive_undefined_and_abstract_prims_are_absent),
        SCENE_TEST(purposes_are_inherited_and_chosen),
        SCENE_TEST(an_unknown_purpose_does_not_draw),
        SCENE_TEST(bounds_hold_all_that_is_drawn),
        SCENE_TEST(each_undrawn_type_is_named_once),
        SCENE_TEST(samples_of_uniform_attributes_are_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

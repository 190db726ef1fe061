/* Physics that can be authored but strains a solver, and edits that arrive by unusual ways. */
#include <stdio.h>

#include "running.h"

#define BOX(name, place, body) BODY("Cube", name, place, "double size = 1\n" body)
#define WITNESS BOX("W", "(0, 500, 500)", "")
#define JOINED(kind, a, b, body) \
    PRIM("Physics" kind "Joint", "J", "", "rel physics:body0 = </" a ">\nrel physics:body1 = </" b ">\n" body)
#define CONE(name, body) BODY("Cone", name, "(0.1, 0.3, 0)", body)
#define SLIDE                                                                 \
    "double3 xformOp:translate.timeSamples = {0: (0, 0, 0), 24: (5, 0, 0)}\n" \
    "uniform token[] xformOpOrder = [\"xformOp:translate\"]\n"

static void a_pyramid_stands_beside_a_mechanism(void **state)
{
    enum { ROWS = 5 };
    char stage[16384] = GRAVITY("9.81") FLOOR BOX("Load", "(50, 5, 0)", "float physics:mass = 2000\n")
        BOX("Link", "(50, 7, 0)", "float physics:mass = 0.1\n") JOINED("Fixed", "Link", "Load", "")
            PRIM("PhysicsFixedJoint", "K", "",
                 "rel physics:body1 = </Link>\npoint3f physics:localPos0 = (50, 7, 0)\n");
    for (int row = 0; row < ROWS; row++)
        for (int i = 0; i < ROWS - row; i++)
            snprintf(stage + strlen(stage), sizeof stage - strlen(stage),
                     BOX("B%d_%d", "(%de-3, %d.5, 0)", ""), row, i, 1050 * i + 525 * row, row);
    double heights[2];
    for (size_t run = 0; run < 2; run++) {
        test_sim t;
        OPEN(&t, *state, stage);
        test_sim_run(&t, 0.5);
        assert_near(heights[run] = test_port(&t, "/B4_0.position_y"), 4.5, 0.002);
        assert_near(test_port(&t, "/B4_0.speed"), 0, 0.02);
        assert_near(test_port(&t, "/Load.position_y"), 5, 1e-5);
        test_sim_close(&t);
    }
    assert_near(heights[0], heights[1], 0);
}

static void a_hull_lands_on_a_single_triangle(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         GRAVITY("9.81") BODY("Cone", "A", "(0, 1.1, 0)", "token axis = \"Y\"\n")
             PRIM("Mesh", "Floor", SOLID,
                  "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\n"
                  "point3f[] points = [(-9, 0, -9), (0, 0, 9), (9, 0, -9)]\n"));
    test_sim_run(&t, 1);
    assert_near(test_port(&t, "/A.position_y"), 1, 0.01);
    test_sim_close(&t);
}

/* Each of these would stop the process, or never end, if it reached ODE as it is. */
static void extreme_values_cost_only_their_own_prims(void **state)
{
    static const char *const cases[][2] = {
        {CONE("A", "") PRIM("Cube", "B", SOLID, "double size = 1e30\n"), "/B: the collider is too large"},
        {CONE("A", "") BODY("Cylinder", "B", "(0, 0, 0)", "double radius = 1e-30\n"), ""},
        {CONE("A", "float physics:mass = 1e-30\n") BOX("B", "(0, 0, 0)", "") FLOOR, ""},
        {CONE("A", "float physics:density = 1e-9\n") BODY("Capsule", "B", "(0, 0, 0)", ""), ""},
        {CONE("A", "float3 physics:diagonalInertia = (1e-30, 1, 1e30)\n") FLOOR, ""},
        {CONE("A", "point3f physics:centerOfMass = (1e12, 0, 0)\n") FLOOR, "unstable-body /A"},
        {CONE("A", "") BOX("B", "(0, 0, 1e30)", "") JOINED("Revolute", "A", "B", ""), "unstable-body /B"},
        {CONE("A", "") BOX("B", "(3, 0, 0)", "")
             JOINED("Revolute", "A", "B", "point3f physics:localPos0 = (1e30, 0, 0)\n"),
         "/J: physics:localPos0 is too far"},
        {CONE("A", "") BOX("B", "(3, 0, 0)", "")
             JOINED("Prismatic", "A", "B", "float physics:lowerLimit = 1e30\n"),
         ""}};
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        char stage[2048];
        test_sim t;
        snprintf(stage, sizeof stage, WITNESS "%s", cases[i][0]);
        OPEN(&t, *state, stage);
        test_sim_run(&t, 0.25);
        assert_near(test_port(&t, "/W.velocity_y"), -1.62 / 4, 1e-9);
        assert_contains(test_faults(&t), cases[i][1]);
        test_sim_close(&t);
    }
}

static void what_has_no_effect_is_named(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         PRIM("Cube", "Door", SOLID, SLIDE)
             BOX("A", "(0, 9, 0)", "float physics:mass.timeSamples = {0: 1, 9: 2}\n")
                 BOX("B", "(2, 9, 0)", "") JOINED("Revolute", "A", "B", "float inputs:angle = 1\n"));
    test_sim_run(&t, 0.1);
    assert_contains(test_faults(&t), "/Door: it is animated but is not a kinematic body");
    assert_contains(test_faults(&t), "/A: physics:mass is animated");
    assert_contains(test_faults(&t), "/J: the joint has no drive");
    test_sim_close(&t);
}

static void an_edit_elsewhere_leaves_a_part_on_its_animated_carrier(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         PRIM("Xform", "Crane", RIGID, SLIDE "bool physics:kinematicEnabled = 1\n")
             BOX("Hook", "(0, -2, 0)", "") JOINED("Fixed", "Crane", "Hook", "") WITNESS);
    test_sim_run(&t, 1.5);
    SET(&t.world, "/W", "physics:mass", "float", "9");
    test_sim_run(&t, 0.5);
    assert_near(test_port(&t, "/Hook.position_x"), 5, 1e-3);
    test_sim_close(&t);
}

static void a_body_goes_where_a_variant_puts_it(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         WITNESS "def Xform \"B\" (apiSchemas = [" RIGID "]\nvariantSets = \"at\") {\n"
                 "variantSet \"at\" = {\n\"far\" {\n" AT("(7, 0, 0)") "}\n}\n}\n");
    test_sim_run(&t, 0.5);
    EDIT(&t.world, .kind = SCRIM_OP_SET_VARIANT_SELECTION, .path = "/B", .name = "at", .text = "far");
    assert_near(test_port(&t, "/B.position_x"), 7, 0);
    assert_near(test_port(&t, "/B.speed"), 0, 0);
    assert_near(test_port(&t, "/W.velocity_y"), -1.62 / 2, 1e-9);
    test_sim_close(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(a_pyramid_stands_beside_a_mechanism),
        CONTEXT_TEST(a_hull_lands_on_a_single_triangle),
        CONTEXT_TEST(extreme_values_cost_only_their_own_prims),
        CONTEXT_TEST(what_has_no_effect_is_named),
        CONTEXT_TEST(an_edit_elsewhere_leaves_a_part_on_its_animated_carrier),
        CONTEXT_TEST(a_body_goes_where_a_variant_puts_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

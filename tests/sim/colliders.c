/* Shapes, what they weigh, and what they touch. */
#include "running.h"
#include "scrim/physics.h"

#define PI 3.14159265358979323846
#define BOX_MESH                                                                                            \
    "point3f[] points = [(-1, -1, -1), (1, -1, -1), (1, 1, -1), (-1, 1, -1), (-1, -1, 1), (1, -1, 1), (1, " \
    "1, 1), (-1, 1, 1)]\n"                                                                                  \
    "int[] faceVertexCounts = [4, 4, 4, 4, 4, 4]\n"                                                         \
    "int[] faceVertexIndices = [0, 3, 2, 1, 4, 5, 6, 7, 0, 1, 5, 4, 2, 3, 7, 6, 0, 4, 7, 3, 1, 2, 6, 5]\n"
#define HULL(name, place)                                                \
    PRIM("Mesh", name, RIGID ", " SOLID ", \"PhysicsMeshCollisionAPI\"", \
         AT(place) BOX_MESH "token physics:approximation = \"convexHull\"\n")
#define TERRAIN                                                                                              \
    PRIM("Mesh", "Floor", SOLID,                                                                             \
         "token visibility = \"invisible\"\ntoken purpose = \"guide\"\nint[] faceVertexCounts = [4]\n"       \
         "int[] faceVertexIndices = [0, 1, 2, 3]\npoint3f[] points = [(-50, 0, -40), (-50, 0, 60), (50, 0, " \
         "60), (50, 0, -40)]\n")
#define SLAB                                                                                           \
    PRIM("Mesh", "Floor", SOLID ", \"PhysicsMeshCollisionAPI\"",                                       \
         BOX_MESH "token physics:approximation = \"convexHull\"\ndouble3 xformOp:translate = (5, -1, " \
                  "0)\nfloat3 xformOp:scale = (20, 1, 20)\nuniform token[] xformOpOrder = "            \
                  "[\"xformOp:translate\", \"xformOp:scale\"]\n")
#define UPRIGHT "token axis = \"Y\"\n"
#define SHAPES                                               \
    GRAVITY("9.81")                                          \
    BODY("Cube", "A", "(0, 2, 0)", "")                       \
    BODY("Sphere", "B", "(3, 2, 0)", "")                     \
    BODY("Cylinder", "C", "(6, 2, 0)", UPRIGHT)              \
    BODY("Capsule", "D", "(9, 2, 0)", "double radius = 1\n") \
    BODY("Cone", "E", "(12, 2, 0)", UPRIGHT) HULL("F", "(15, 2, 0)")

static void every_shape_comes_to_rest_on_every_floor(void **state)
{
    static const char *const stages[] = {SHAPES FLOOR, SHAPES TERRAIN, SHAPES SLAB,
                                         SHAPES PRIM("Plane", "Floor", SOLID, UPRIGHT)};
    for (size_t i = 0; i < SC_COUNT(stages); i++) {
        test_sim t;
        OPEN(&t, *state, stages[i]);
        test_sim_run(&t, 1.5);
        for (char height[] = "/A.position_y", speed[] = "/A.speed"; height[1] <= 'F'; height[1]++, speed[1]++)
            if (fabs(test_port(&t, height) - 1) > 0.005 || test_port(&t, speed) > 0.01)
                fail_msg("on floor %zu, %s is %g and its speed %g", i, height, test_port(&t, height),
                         test_port(&t, speed));
        assert_string_equal(test_faults(&t), "");
        test_sim_close(&t);
    }
}

#define THROWN(speed) "vector3f physics:velocity = (0, -" speed ", 0)\n"

static void small_fast_bodies_do_not_pass_through_a_mesh(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         GRAVITY("9.81") TERRAIN BODY("Cube", "Die", "(1, 1, 0)", "double size = 0.02\n" THROWN("8"))
             BODY("Sphere", "Shot", "(2, 3, 0)", "double radius = 0.01\n" THROWN("50"))
                 BODY("Cone", "Tack", "(3, 1, 0)",
                      UPRIGHT "double radius = 0.02\ndouble height = 0.02\n" THROWN("9")));
    test_sim_run(&t, 0.5);
    assert_near(test_port(&t, "/Die.position_y"), 0.01, 1e-3);
    assert_near(test_port(&t, "/Shot.position_y"), 0.01, 1e-3);
    assert_near(test_port(&t, "/Tack.position_y"), 0.01, 1e-3);
    test_sim_close(&t);
}

static void a_ray_finds_a_hull_where_it_is(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         SLAB PRIM("Xform", "Over", "\"LunCoRaycastAPI\"", AT("(24, 3, 0)"))
             PRIM("Xform", "Past", "\"LunCoRaycastAPI\"", AT("(-16, 3, 0)")));
    test_sim_run(&t, 0.1);
    assert_near(test_port(&t, "/Over.ray_distance"), 3, 1e-9);
    assert_near(test_port(&t, "/Over.ray_hit_normal_y"), 1, 1e-9);
    assert_near(test_port(&t, "/Past.ray_hit_valid"), 0, 0);
    test_sim_close(&t);
}

static void a_collider_that_is_no_gprim_is_named(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         PRIM("Xform", "Bare", SOLID, "def Cube \"C\" {\n}\n")
             PRIM("Xform", "Fine", SOLID, PRIM("Cube", "C", SOLID, "")));
    assert_non_null(strstr(test_faults(&t), "/Bare: only a mesh or a shape"));
    assert_null(strstr(test_faults(&t), "/Fine"));
    test_sim_close(&t);
}

static void masses_come_from_shapes_unless_they_are_authored(void **state)
{
    test_stage t;
    scrim_physics *physics;
    test_stage_open(
        &t, *state,
        LAYERS("a.usda", "(metersPerUnit = 1)\n" PRIM("Xform", "Dumbbell", RIGID,
                                                      AT("(5, 0, 0)") "float physics:density = 1\n" PRIM(
                                                          "Cube", "A", SOLID, AT("(3, 0, 0)"))
                                                          PRIM("Sphere", "B", SOLID ", \"PhysicsMassAPI\"",
                                                               AT("(-1, 0, 0)") "float physics:mass = 24\n"))
                             HULL("Hull", "(0, 0, 0)") BODY("Cone", "Cone", "(0, 0, 0)", UPRIGHT)
                                 BODY("Cube", "Given", "(0, 0, 0)",
                                      "float physics:mass = 3\npoint3f physics:centerOfMass = (0, 1, "
                                      "0)\nfloat3 physics:diagonalInertia = (2, 3, 4)\n"
                                      "quatf physics:principalAxes = (0.70710678, 0, 0, 0.70710678)\n")
                                     PRIM("Sphere", "Egg", RIGID ", " SOLID,
                                          "float3 xformOp:scale = (1, -2, 1)\nuniform token[] xformOpOrder = "
                                          "[\"xformOp:scale\"]\n")));
    assert_int_equal(scrim_physics_read(t.stage, 0, &physics, NULL), SCRIM_OK);
    const scrim_physics_body *const *b = physics->bodies;
    assert_near(b[0]->mass, 32, 1e-9);
    assert_near(b[0]->center[0], 0, 1e-9);
    assert_near(b[0]->inertia[1][1], 8 * 8.0 / 12 + 8 * 9 + 24 * 0.4 + 24, 1e-9);
    assert_int_equal(physics->colliders[2]->point_count, 8);
    assert_near(b[1]->inertia[0][0], 8000 * 8.0 / 12, 1e-6);
    assert_within_1_percent(b[2]->mass, 1000 * PI * 2 / 3);
    assert_within_1_percent(b[2]->center[1], -0.5);
    assert_near(b[3]->inertia[0][0], 3, 1e-6);
    assert_near(b[3]->center[1], 1, 1e-9);
    assert_int_equal(physics->colliders[5]->kind, SCRIM_PHYSICS_COLLIDER_CONVEX);
    assert_near(b[4]->mass, 1000 * PI * 8 / 3, 600);
    scrim_physics_release(physics);
    test_stage_close(&t);
}

#define GROUP(name, members, body) \
    "def PhysicsCollisionGroup \"" name "\" {\nrel collection:colliders:includes = " members "\n" body "}\n"

static void filters_let_bodies_through(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         FLOOR BODY("Sphere", "A", "(0, 1, 0)", "") BODY("Sphere", "B", "(3, 1, 0)", "") PRIM(
             "Sphere", "C", RIGID ", " SOLID ", \"PhysicsFilteredPairsAPI\"",
             AT("(6, 1, 0)") "rel physics:filteredPairs = </Floor>\n") BODY("Sphere", "D", "(9, 1, 0)", "")
             GROUP("Ground", "</Floor>", "") GROUP("Ghosts", "</B>",
                                                   "rel physics:filteredGroups = </Ground>\n")
                 GROUP("Picky", "</D>",
                       "rel physics:filteredGroups = </Ground>\nbool physics:invertFilteredGroups = true\n"));
    test_sim_run(&t, 1);
    assert_true(test_port(&t, "/A.contact") == 1 && test_port(&t, "/D.contact") == 1);
    assert_true(test_port(&t, "/B.contact") == 0 && test_port(&t, "/B.position_y") < 0.5 &&
                test_port(&t, "/C.position_y") < 0.5);
    test_sim_close(&t);
}

static void a_ball_bounces_by_its_restitution(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         GRAVITY("0") FLOOR PRIM("Material", "M", "\"PhysicsMaterialAPI\"", "float physics:restitution = 1\n")
             BODY("Sphere", "A", "(0, 2, 0)",
                  "vector3f physics:velocity = (0, -2, 0)\nrel material:binding:physics = </M>\n"));
    test_sim_run(&t, 1);
    assert_within_1_percent(test_port(&t, "/A.velocity_y"), 1);
    test_sim_close(&t);
}

static void a_kinematic_body_follows_its_samples_and_carries_its_load(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         PRIM("Cube", "Lift", RIGID ", " SOLID,
              "bool physics:kinematicEnabled = true\n"
              "double3 xformOp:translate.timeSamples = {0: (0, 0, 0), 48: (0, 1, 0)}\nuniform token[] "
              "xformOpOrder = [\"xformOp:translate\"]\n")
             BODY("Cube", "Load", "(0, 1.5, 0)", "double size = 1\n"));
    test_sim_run(&t, 1);
    assert_near(test_port(&t, "/Lift.position_y"), 0.5, 1e-9);
    assert_near(test_port(&t, "/Load.position_y"), 2, 0.01);
    test_set_port(&t, "/Lift.position_x", 0.25, 0);
    test_sim_run(&t, 0.1);
    assert_near(test_port(&t, "/Lift.position_x"), 0.25, 1e-9);
    assert_int_equal(scrim_sim_set(t.sim, "/Load.position_x", 1, 0, NULL), SCRIM_ERROR_NOT_FOUND);
    test_sim_close(&t);
}

static scrim_status describe(scrim_context *context, const void *input)
{
    test_stage t;
    scrim_physics *physics = NULL;
    scrim_status status = test_stage_try(&t, context, input, NULL);
    if (status == SCRIM_OK)
        status = scrim_physics_read(t.stage, 0, &physics, NULL);
    scrim_physics_release(physics);
    test_stage_close(&t);
    return status;
}

static void reading_fails_cleanly_at_every_allocation(void **state)
{
    (void)state;
    test_every_allocation(
        describe, LAYERS("a.usda", HULL("A", "(0, 0, 0)") GROUP("G", "</A>", "")
                                       PRIM("PhysicsFixedJoint", "J", "", "rel physics:body1 = </A>\n")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(every_shape_comes_to_rest_on_every_floor),
        CONTEXT_TEST(small_fast_bodies_do_not_pass_through_a_mesh),
        CONTEXT_TEST(a_ray_finds_a_hull_where_it_is),
        CONTEXT_TEST(a_collider_that_is_no_gprim_is_named),
        CONTEXT_TEST(masses_come_from_shapes_unless_they_are_authored),
        CONTEXT_TEST(filters_let_bodies_through),
        CONTEXT_TEST(a_ball_bounces_by_its_restitution),
        CONTEXT_TEST(a_kinematic_body_follows_its_samples_and_carries_its_load),
        cmocka_unit_test(reading_fails_cleanly_at_every_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

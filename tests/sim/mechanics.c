/* Bodies and joints beside their closed forms. */
#include "running.h"

#define PI 3.14159265358979323846
#define BALL(name, place, body) \
    BODY("Sphere", name, place, "double radius = 0.05\nfloat physics:mass = 2\n" body)
#define JOINT(kind, name, apis, body) PRIM("Physics" kind "Joint", name, apis, body)
#define TO(name) "rel physics:body1 = </" name ">\n"

static void a_body_falls_freely(void **state)
{
    test_sim t;
    OPEN(&t, *state, BALL("B", "(0, 10, 0)", "vector3f physics:velocity = (3, 0, 0)\n"));
    test_sim_run(&t, 1);
    assert_within_1_percent(10 - test_port(&t, "/B.position_y"), 1.62 / 2);
    assert_near(test_port(&t, "/B.velocity_y"), -1.62, 1e-9);
    assert_near(test_port(&t, "/B.acceleration_y"), -1.62, 1e-9);
    assert_near(test_entity(&t.world, "/B")->transform[12], 3, 1e-9);
    test_sim_close(&t);
}

static double period_of(test_sim *t, const char *port)
{
    double crossings[2] = {0}, before = test_port(t, port);
    for (int found = 0; found < 2 && scrim_sim_time(t->sim) < 20;) {
        test_sim_run(t, 1.0 / 60);
        double now = test_port(t, port);
        if (before > 0 && now <= 0)
            crossings[found++] = scrim_sim_time(t->sim) - now / (now - before) / 60;
        before = now;
    }
    return crossings[1] - crossings[0];
}

#define BOB GRAVITY("9.81") BALL("B", "(0, -2, 0)", "vector3f physics:velocity = (0.2, 0, 0)\n")
#define LOCK(way) "float limit:" way ":physics:low = 1\nfloat limit:" way ":physics:high = -1\n"
#define LIMIT(way) "\"PhysicsLimitAPI:" way "\""

static void a_pendulum_has_its_period_on_every_kind_of_pivot(void **state)
{
    static const char *const stages[] = {
        BOB JOINT("Revolute", "J", "",
                  TO("B") "token physics:axis = \"Z\"\npoint3f physics:localPos1 = (0, 2, 0)\n"),
        BOB JOINT(
            "Revolute", "J", "",
            "rel physics:body0 = </B>\ntoken physics:axis = \"Z\"\npoint3f physics:localPos0 = (0, 2, 0)\n"),
        BOB JOINT("Spherical", "J", "", TO("B") "point3f physics:localPos1 = (0, 2, 0)\n"),
        BOB JOINT("Distance", "J", "", TO("B") "float physics:maxDistance = 2\n"),
        BOB JOINT("", "J", LIMIT("transX") "," LIMIT("transY"),
                  TO("B") "point3f physics:localPos1 = (0, 2, 0)\n" LOCK("transX") LOCK("transY"))};
    for (size_t i = 0; i < SC_COUNT(stages); i++) {
        test_sim t;
        OPEN(&t, *state, stages[i]);
        assert_within_1_percent(period_of(&t, "/B.position_x"), 2 * PI * sqrt(2 / 9.81));
        assert_string_equal(test_faults(&t), "");
        test_sim_close(&t);
    }
}

#define STRUT(body)            \
    BALL("B", "(0, 0, 0)", "") \
    JOINT("Prismatic", "J", "\"PhysicsDriveAPI:linear\"", TO("B") "token physics:axis = \"Y\"\n" body)
#define LINEAR(name, value) "float drive:linear:physics:" name " = " value "\n"

static void a_spring_takes_its_stroke(void **state)
{
    test_sim t;
    OPEN(&t, *state, STRUT(LINEAR("stiffness", "20") LINEAR("damping", "10")));
    test_sim_run(&t, 6);
    assert_within_1_percent(test_port(&t, "/J.displacement"), -2 * 1.62 / 20);
    assert_within_1_percent(test_port(&t, "/J.force"), 2 * 1.62);
    test_set_port(&t, "/J.displacement", 1, 100);
    test_set_port(&t, "/B.mass", 4, 100);
    test_sim_run(&t, 8);
    assert_within_1_percent(test_port(&t, "/B.position_y"), 1 - 4 * 1.62 / 20);
    test_sim_close(&t);

    OPEN(&t, *state,
         STRUT(LINEAR("stiffness", "20")
                   LINEAR("damping", "10") "token drive:linear:physics:type = \"acceleration\"\n"));
    test_sim_run(&t, 6);
    assert_within_1_percent(test_port(&t, "/J.displacement"), -1.62 / 20);
    test_sim_close(&t);
}

static void an_undamped_spring_keeps_its_period_and_its_swing(void **state)
{
    test_sim t;
    OPEN(&t, *state, STRUT(LINEAR("stiffness", "20")));
    assert_within_1_percent(period_of(&t, "/B.velocity_y"), 2 * PI * sqrt(2.0 / 20));
    double lowest = 0;
    while (scrim_sim_time(t.sim) < 12) {
        test_sim_run(&t, 1.0 / 60);
        lowest = scrim_sim_time(t.sim) < 9 ? 0 : fmin(lowest, test_port(&t, "/B.velocity_y"));
    }
    assert_within_1_percent(lowest, -1.62 / sqrt(20.0 / 2));
    test_sim_close(&t);
}

static void a_sliding_box_stops_where_friction_says(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         GRAVITY("9.81") PRIM("Material", "M", "\"PhysicsMaterialAPI\"",
                              "float physics:dynamicFriction = 0.1\nfloat physics:staticFriction = 0.1\n")
             FLOOR BODY("Cube", "B", "(0, 0.5, 0)",
                        "double size = 1\nvector3f physics:velocity = (3, 0, 4)\nrel "
                        "material:binding:physics = </M>\n"));
    test_sim_run(&t, 3);
    assert_within_1_percent(hypot(test_port(&t, "/B.position_x"), test_port(&t, "/B.position_z")),
                            25 / (2 * 0.3 * 9.81));
    assert_near(test_port(&t, "/B.speed"), 0, 1e-5);
    assert_within_1_percent(test_port(&t, "/B.contact_force"), 1000 * 9.81);
    test_sim_close(&t);
}

#define GRIPS "rel material:binding:physics = </M>\n"
#define SLOPE(down, velocity)                                                                           \
    "def PhysicsScene \"S\" {\nfloat physics:gravityMagnitude = 10\nvector3f physics:gravityDirection " \
    "= " down "\n}\n" PRIM("Material", "M", "\"PhysicsMaterialAPI\"",                                   \
                           "float physics:dynamicFriction = 0.4\nfloat physics:staticFriction = 0.6\n") \
        PRIM("Plane", "Floor", SOLID, "token axis = \"Y\"\n" GRIPS)                                     \
            BODY("Cube", "B", "(0, 0.5001, 0)",                                                         \
                 "double size = 1\nvector3f physics:velocity = " velocity "\n" GRIPS)

static void a_box_holds_on_a_slope_up_to_its_static_friction(void **state)
{
    test_sim t;
    OPEN(&t, *state, SLOPE("(0.4, -1, 0.4)", "(0, 0, 0)"));
    test_sim_run(&t, 2);
    assert_near(test_port(&t, "/B.position_x"), 0, 5e-3); /* it slips a little as it lands */
    assert_near(test_port(&t, "/B.speed"), 0, 1e-4);
    test_sim_close(&t);
    OPEN(&t, *state, SLOPE("(0.45, -1, 0.45)", "(0, 0, 0)"));
    test_sim_run(&t, 2);
    assert_within_1_percent(test_port(&t, "/B.speed"), 2 * 10 * (hypot(0.45, 0.45) - 0.4) / sqrt(1.405));
    test_sim_close(&t);
}

static void a_box_that_slides_across_a_slope_curves_down_it(void **state)
{
    double x = 0, z = 0, vx = 3, vz = 0;
    for (int i = 0; i < 10000; i++) {
        double drag = 0.4 * 8 / hypot(vx, vz);
        x += (vx -= drag * vx * 1e-4) * 1e-4;
        z += (vz += (6 - drag * vz) * 1e-4) * 1e-4;
    }
    test_sim t;
    OPEN(&t, *state, SLOPE("(0, -4, 3)", "(3, 0, 0)"));
    test_sim_run(&t, 1);
    assert_within_1_percent(test_port(&t, "/B.position_x"), x);
    assert_within_1_percent(test_port(&t, "/B.position_z"), z);
    test_sim_close(&t);
}

static void gravity_can_be_turned_off_for_a_body(void **state)
{
    test_sim t;
    OPEN(&t, *state, BALL("B", "(0, 10, 0)", "bool physxRigidBody:disableGravity = true\n"));
    test_sim_run(&t, 0.5);
    assert_near(test_port(&t, "/B.position_y"), 10, 0);
    test_sim_close(&t);
}

#define ANGULAR(name, value) "float drive:angular:physics:" name " = " value "\n"
#define WHEEL(name, place, joint)                              \
    BODY("Sphere", name, place, "float physics:mass = 5\n")    \
    JOINT("Revolute", name "J", "\"PhysicsDriveAPI:angular\"", \
          TO(name) "point3f physics:localPos0 = " place "\n" joint)

static void drives_follow_their_time_samples_until_a_port_is_set(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         WHEEL("A", "(0, 0, 0)",
               ANGULAR("targetPosition.timeSamples", "{0: 0, 48: 180}") ANGULAR("stiffness", "1e6"))
             WHEEL("B", "(5, 0, 0)",
                   ANGULAR("targetVelocity.timeSamples", "{0: 0, 24: 360}") ANGULAR("damping", "1e3")));
    test_sim_run(&t, 1);
    assert_within_1_percent(test_port(&t, "/AJ.angle"), PI / 2);
    assert_within_1_percent(test_port(&t, "/BJ.angle"), PI);
    test_set_port(&t, "/AJ.angle", 1, 0);
    test_sim_run(&t, 0.5);
    assert_within_1_percent(test_port(&t, "/AJ.angle"), 1);
    test_sim_close(&t);
}

static void a_driven_joint_follows_its_torque_and_its_target(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         WHEEL("A", "(0, 0, 0)",
               ANGULAR("targetVelocity", "360") ANGULAR("damping", "1000") ANGULAR("maxForce", "4"))
             WHEEL("B", "(5, 0, 0)",
                   ANGULAR("targetPosition", "400") ANGULAR("stiffness", "1") ANGULAR("damping", "0.4")));
    test_sim_run(&t, 2);
    assert_within_1_percent(test_port(&t, "/AJ.angle"), 4.0 / 2 * 2 * 2 / 2); /* the ball's inertia is 2 */
    assert_within_1_percent(test_port(&t, "/AJ.torque"), 4);
    test_sim_run(&t, 3);
    assert_within_1_percent(test_port(&t, "/A.angvel_x"), 2 * PI);
    assert_within_1_percent(test_port(&t, "/BJ.angle"), 400 * PI / 180);
    test_sim_close(&t);
}

static void limits_hold(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         STRUT("float physics:lowerLimit = -0.5\nfloat physics:upperLimit = 1\n")
             WHEEL("W", "(5, 0, 0)",
                   ANGULAR("targetVelocity", "-360") ANGULAR(
                       "damping", "1") "float physics:lowerLimit = -270\nfloat physics:upperLimit = 10\n")
                 BALL("C", "(1, 0, 9)", "") JOINT(
                     "Spherical", "K", "",
                     TO("C") "point3f physics:localPos0 = (0, 0, 9)\npoint3f physics:localPos1 = (-1, 0, 0)\n"
                             "float physics:coneAngle0Limit = 30\nfloat physics:coneAngle1Limit = 60\n"));
    test_sim_run(&t, 4);
    assert_within_1_percent(test_port(&t, "/J.displacement"), -0.5);
    assert_within_1_percent(test_port(&t, "/WJ.angle"), -1.5 * PI);
    assert_within_1_percent(test_port(&t, "/C.position_y"), -0.5);
    test_sim_close(&t);
}

static void a_gear_couples_two_hinges(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         WHEEL("A", "(0, 0, 0)", ANGULAR("targetVelocity", "90") ANGULAR("damping", "1"))
             WHEEL("B", "(5, 0, 0)",
                   "") "def PhysxPhysicsGearJoint \"G\" {\nrel physxGearJoint:hinge0 = </AJ>\nrel "
                       "physxGearJoint:hinge1 = </BJ>\nfloat physxGearJoint:gearRatio = 3\n}\n");
    test_sim_run(&t, 2);
    assert_within_1_percent(test_port(&t, "/BJ.angle"), -3 * test_port(&t, "/AJ.angle"));
    assert_true(test_port(&t, "/AJ.angle") > 2);
    test_sim_close(&t);
}

static void parts_without_frames_stay_where_they_are_placed(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         PRIM("Xform", "A", RIGID, PRIM("Xform", "W", RIGID ", \"PhysxVehicleWheelAPI\"", AT("(0, 0, 1)")))
             BALL("B", "(3, 0, 0)", "") JOINT("Revolute", "J", "", TO("B") "rel physics:body0 = </A>\n")
                 BALL("C", "(9, 0, 0)", "")
                     JOINT("Fixed", "K", "", TO("C") "point3f physics:localPos0 = (8, 0, 0)\n"));
    test_sim_run(&t, 1);
    assert_near(test_port(&t, "/B.position_x"), 3, 1e-9);
    assert_near(test_port(&t, "/C.position_x"), 8, 1e-6);
    assert_int_equal(scrim_sim_get(t.sim, "/A/W.speed", &(double){0}, NULL), SCRIM_ERROR_NOT_FOUND);
    assert_contains(test_faults(&t), "/A/W: PhysX vehicles");
    assert_contains(test_faults(&t), "/K: its frames do not meet");
    test_sim_close(&t);
}

static void a_joint_breaks_past_its_force(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         BALL("B", "(0, 0, 0)", "") JOINT("Fixed", "J", "", TO("B") "float physics:breakForce = 10\n"));
    test_set_port(&t, "/B.com_x", 0.01, 100);
    test_sim_run(&t, 1);
    assert_near(test_port(&t, "/B.position_y"), 0, 1e-6);
    test_set_port(&t, "/B.force_y", -8, 0.1);
    test_sim_run(&t, 1);
    assert_true(test_port(&t, "/B.position_y") < -0.5);
    test_sim_close(&t);
}

/* An arm on a sprung hinge, and a box thrown onto a floor. */
#define SCENE(header, up, forward, M, TORQUE, arm, box, thrown, floor)                                      \
    header GRAVITY("5" M)                                                                                   \
        BODY("Capsule", "A", arm, "double radius = 0.1" M "\ndouble height = 1" M "\ntoken axis = \"X\"\n") \
            JOINT("Revolute", "J", "\"PhysicsDriveAPI:angular\"",                                           \
                  TO("A") "token physics:axis = \"" up "\"\npoint3f physics:localPos0 = " arm               \
                          "\n" ANGULAR("targetPosition", "45") ANGULAR("stiffness", "1" TORQUE)             \
                              ANGULAR("damping", "0.1" TORQUE))                                             \
                BODY("Cube", "B", box,                                                                      \
                     "double size = 0.5" M "\nvector3f physics:velocity = " thrown                          \
                     "\nvector3f physics:angularVelocity = " forward "\n")                                  \
                    PRIM("Plane", "Floor", SOLID, "token axis = \"" up "\"\n" AT(floor))

static void units_and_up_axis_change_nothing(void **state)
{
    static const char *const ports[] = {"/A.yaw",        "/A.mass",       "/J.angle",      "/J.torque",
                                        "/B.position_x", "/B.position_y", "/B.position_z", "/B.inertia_xx"};
    test_sim a, b;
    OPEN(&a, *state,
         SCENE("", "Y", "(0, 90, 0)", "", "", "(0, 3, 0)", "(4, 1, -2)", "(1, 2, -3)", "(0, -1, 0)"));
    OPEN(&b, *state,
         SCENE("(upAxis = \"Z\"\nmetersPerUnit = 0.01)\n", "Z", "(0, 0, 90)", "e2", "e4", "(0, 0, 300)",
               "(400, 200, 100)", "(100, 300, 200)", "(0, 0, -100)"));
    for (int tick = 0; tick < 120; tick++) {
        test_sim_run(&a, 1.0 / 60);
        test_sim_run(&b, 1.0 / 60);
        for (size_t i = 0; i < SC_COUNT(ports); i++)
            assert_near(test_port(&b, ports[i]), test_port(&a, ports[i]), 1e-3);
    }
    assert_near(test_port(&b, "/B.position_y"), -0.75, 0.01);
    test_sim_close(&a);
    test_sim_close(&b);
}

static void bodies_follow_edits(void **state)
{
    test_sim t;
    OPEN(&t, *state, BALL("A", "(0, 0, 0)", "") BALL("B", "(1, 0, 0)", ""), "b.usda",
         "(defaultPrim = \"N\")\n" BALL("N", "(2, 0, 0)", ""));
    test_sim_run(&t, 1);
    EDIT(&t.world, .kind = SCRIM_OP_ADD_PRIM, .path = "/", .name = "C", .text = "b.usda");
    EDIT(&t.world, .kind = SCRIM_OP_SET_TRANSLATE, .path = "/B", .vector = {7, 5, 0});
    SET(&t.world, "/A", "physics:mass", "float", "9");
    test_sim_run(&t, 1);
    assert_near(test_port(&t, "/A.velocity_y"), -2 * 1.62, 1e-9);
    assert_near(test_port(&t, "/A.mass"), 9, 0);
    assert_near(test_port(&t, "/B.position_y") - 5, test_port(&t, "/C.position_y"), 1e-9);
    assert_near(test_port(&t, "/C.velocity_y"), -1.62, 1e-9);

    /* A preview stands still, and so does all once the simulation ends. */
    scrim_projection *preview;
    assert_int_equal(scrim_world_project(t.world.world, t.world.document,
                                         &SCRIM_PROJECTION_OPTIONS(.preview = true), &preview, NULL),
                     SCRIM_OK);
    test_world_update(&t.world);
    test_sim_run(&t, 0.1);
    assert_near(scrim_projection_find(preview, "/A")->transform[13], 0, 0);
    scrim_sim_release(t.sim);
    test_world_update(&t.world);
    test_world_assert_fresh(*state, t.world.mount);
    test_world_close(&t.world);
}

static void a_runaway_body_is_held_and_named(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         BALL("A", "(0, 0, 0)", "double inputs:force_x = 1e300\n")
             BALL("B", "(1, 0, 0)", "vector3f physics:angularVelocity = (1e30, 1e30, 0)\n")
                 BALL("C", "(2, 0, 0)", ""));
    test_sim_run(&t, 1);
    assert_contains(test_faults(&t), "unstable-body /A");
    assert_contains(test_faults(&t), "unstable-body /B");
    assert_near(test_port(&t, "/A.state_valid"), 0, 0);
    assert_near(test_port(&t, "/C.velocity_y"), -1.62, 1e-9);
    assert_int_equal(scrim_document_close(t.world.document, 0, NULL), SCRIM_OK);
    assert_int_equal(scrim_sim_step(t.sim, NULL), SCRIM_ERROR_NOT_FOUND);
    test_sim_close(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(a_body_falls_freely),
        CONTEXT_TEST(a_pendulum_has_its_period_on_every_kind_of_pivot),
        CONTEXT_TEST(a_spring_takes_its_stroke),
        CONTEXT_TEST(an_undamped_spring_keeps_its_period_and_its_swing),
        CONTEXT_TEST(a_sliding_box_stops_where_friction_says),
        CONTEXT_TEST(a_driven_joint_follows_its_torque_and_its_target),
        CONTEXT_TEST(a_box_holds_on_a_slope_up_to_its_static_friction),
        CONTEXT_TEST(a_box_that_slides_across_a_slope_curves_down_it),
        CONTEXT_TEST(gravity_can_be_turned_off_for_a_body),
        CONTEXT_TEST(drives_follow_their_time_samples_until_a_port_is_set),
        CONTEXT_TEST(limits_hold),
        CONTEXT_TEST(a_gear_couples_two_hinges),
        CONTEXT_TEST(parts_without_frames_stay_where_they_are_placed),
        CONTEXT_TEST(a_joint_breaks_past_its_force),
        CONTEXT_TEST(units_and_up_axis_change_nothing),
        CONTEXT_TEST(bodies_follow_edits),
        CONTEXT_TEST(a_runaway_body_is_held_and_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

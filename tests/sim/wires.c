/* Ports, wires, sensors and events. */
#include "running.h"

#define SCOPE(name, body) PRIM("Scope", name, "", body)
#define TICK (1.0 / 60)

static void wires_scale_add_and_forward(void **state)
{
    test_sim t;
    OPEN(
        &t, *state,
        SCOPE("A", "float outputs:x = 2\nfloat outputs:y = 3\nfloat outputs:inner.connect = "
                   "</A.outputs:y>\nfloat outputs:t.timeSamples = {0: 0, 24: 10}\n")
            SCOPE("B",
                  "float inputs:sum.connect = [</A.outputs:x>, </A.outputs:inner>]\nfloat lunco:factor:sum = "
                  "10\nfloat lunco:offset:sum = 1\n"
                  "float inputs:t.connect = </A.outputs:t>\nfloat inputs:lost.connect = </A.outputs:none>\n")
                PRIM("Shader", "S", "", "float inputs:roughness.connect = </A.outputs:x>\n"));
    assert_near(test_port(&t, "/B.sum"), 52, 0);
    test_sim_run(&t, 0.5 + TICK);
    assert_near(test_port(&t, "/B.inputs:t"), 5, 1e-6);
    assert_string_equal(
        test_faults(&t),
        "bad-wire /B.inputs:lost: </A.outputs:none> is not a port, so the wire carries nothing\n");
    assert_int_equal(scrim_sim_get(t.sim, "/S.roughness", &(double){0}, NULL), SCRIM_ERROR_NOT_FOUND);
    assert_int_equal(scrim_sim_get(t.sim, "B", &(double){0}, NULL), SCRIM_ERROR_ARGUMENT);
    SET(&t.world, "/A", "outputs:x", "float", "4");
    test_sim_run(&t, TICK);
    assert_near(test_port(&t, "/B.sum"), 72, 0);
    test_sim_close(&t);
}

static void a_wire_into_a_port_that_a_body_lacks_is_named(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         SCOPE("A", "float outputs:x = 2\nfloat inputs:y.connect = </B.inputs:passed>\n")
             BODY("Cube", "B", "(0, 0, 0)",
                  "float inputs:forcey.connect = </A.outputs:x>\nfloat inputs:force_x.connect = "
                  "</A.outputs:x>\nfloat inputs:passed.connect = </A.outputs:x>\n"));
    assert_string_equal(
        test_faults(&t),
        "bad-wire /B.inputs:forcey: the body has no such input and no wire reads it, so it does nothing\n");
    test_sim_close(&t);
}

static void a_loop_of_wires_advances_once_a_tick(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         SCOPE("A", "float inputs:n.connect = </A.inputs:n>\nfloat lunco:offset:n = 1\nfloat "
                    "outputs:o.connect = </A.outputs:o>\n"));
    double start = test_port(&t, "/A.n");
    test_sim_run(&t, 1);
    assert_near(test_port(&t, "/A.n") - start, 60, 0);
    assert_near(test_port(&t, "/A.o"), 0, 0);
    test_sim_close(&t);
}

static void an_override_expires(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         GRAVITY("0") BODY("Sphere", "B", "(0, 0, 0)", "float physics:mass = 2\nfloat inputs:force_x = 1\n"));
    test_set_port(&t, "/B.force_x", 4, 0);
    test_sim_run(&t, 1);
    SET(&t.world, "/B", "inputs:other", "float", "1");
    test_sim_run(&t, 2);
    assert_near(test_port(&t, "/B.velocity_x"), (4 * 2 + 1) / 2.0, 1e-9);
    assert_int_equal(scrim_sim_set(t.sim, "/B.force_x", NAN, 0, NULL), SCRIM_ERROR_ARGUMENT);
    assert_int_equal(scrim_sim_set(t.sim, "/B.outputs:speed", 1, 0, NULL), SCRIM_ERROR_NOT_FOUND);
    test_sim_close(&t);
}

static void actuators_and_sensors_ride_on_their_body(void **state)
{
    test_sim t;
    OPEN(
        &t, *state,
        FLOOR "def DistantLight \"Sun\" {\n}\n" PRIM(
            "Sphere", "B", RIGID ", " SOLID,
            "float physics:mass = 5\ndouble3 xformOp:translate = (0, 10, 0)\nfloat xformOp:rotateY = 90\n"
            "uniform token[] xformOpOrder = [\"xformOp:translate\", \"xformOp:rotateY\"]\n" PRIM(
                "Xform", "Jet", "\"LunCoForceActuatorAPI\"",
                AT("(0, 1, 0)") "float3 lunco:forceActuator:direction = (1, 0, 0)\n"
                                "double lunco:forceActuator:maxForce = 6\nfloat inputs:force_command = 100\n")
                PRIM("Xform", "Eye", "\"LunCoRaycastAPI\", \"LunCoEnvironmentProbeAPI\"",
                     "double3 lunco:raycast:offset = (2, 0.5, 0)\n")));
    assert_near(test_port(&t, "/B.yaw"), 1.5707963, 1e-6);
    assert_near(test_port(&t, "/B/Eye.ray_distance"), 10.5, 1e-9);
    assert_near(test_port(&t, "/B/Eye.ray_hit_position_z"), -2, 1e-9);
    assert_near(test_port(&t, "/B/Eye.ray_hit_normal_y"), 1, 1e-9);
    assert_near(test_port(&t, "/B/Eye.gravity_y"), -1.62, 1e-9);
    assert_near(test_port(&t, "/B/Eye.sun_mount_x"), -1, 1e-9);
    test_sim_run(&t, TICK);
    assert_near(test_port(&t, "/B.velocity_z"), -6.0 / 5 * TICK, 1e-9);
    assert_near(test_port(&t, "/B.angvel_x"), -6.0 / 2 * TICK, 1e-9);
    size_t count = 0;
    for (const char *name; (name = scrim_sim_port(t.sim, count)); count++)
        assert_true(isfinite(test_port(&t, name)));
    assert_true(count > 60);
    test_sim_close(&t);
}

#define JET(name, direction)                                                      \
    PRIM("Xform", name, "\"LunCoForceActuatorAPI\"",                              \
         AT("(2, 0, 0)") "float3 lunco:forceActuator:direction = " direction "\n" \
                         "double lunco:forceActuator:maxForce = 10\nstring "      \
                         "lunco:forceActuator:commandOutput = \"" name "\"\n")

static void a_network_of_actuators_shares_out_a_torque(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         BODY("Sphere", "B", "(0, 0, 0)", JET("up", "(0, 1, 0)") JET("down", "(0, -1, 0)"))
             PRIM("Scope", "N", "\"CollectionAPI:components\"",
                  "rel collection:components:includes = [</B/up>, </B/down>]\n"
                  "float inputs:desired_torque_z = -5\nfloat outputs:up\nfloat outputs:down\n"));
    assert_within_1_percent(test_port(&t, "/N.down"), 0.25);
    assert_near(test_port(&t, "/N.up"), 0, 0);
    test_set_port(&t, "/N.desired_torque_z", 100, 0);
    test_sim_run(&t, TICK);
    assert_near(test_port(&t, "/N.up"), 1, 0);
    assert_string_equal(test_faults(&t), "");
    test_sim_close(&t);
}

#define EVENT(name, body) \
    "def LunCoEvent \"" name "\" {\nfloat inputs:trigger.connect = </A.inputs:x>\n" body "}\n"

static void an_event_fires_once_its_trigger_has_stayed_up(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         SCOPE("A", "float inputs:x = 0\n") EVENT("each", "") EVENT("once",
                                                                    "bool lunco:event:latched = true\n")
             EVENT("E", "token lunco:event:name = \"slow\"\nfloat lunco:event:qualificationTime = 0.5\n"));
    test_set_port(&t, "/A.x", 1, 0.25);
    test_sim_run(&t, 1);
    assert_string_equal(t.events, "each: once: ");
    test_set_port(&t, "/A.x", 1, 1);
    test_sim_run(&t, 2);
    assert_string_equal(t.events, "each: once: each: slow: ");
    test_sim_close(&t);
}

static void what_cannot_run_is_named(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         PROGRAM("A", "a.rhai", "") PROGRAM("B", "a.mo", "") PROGRAM("C", "none.lua", "")
             PROGRAM("D", "a.cob", "") PROGRAM("P", "a.py", "") "def LunCoProgram \"E\" {\n}\n" PROGRAM(
                 "F", "a.lua", "float lunco:program:communicationPeriod = 0.025\n")
                 PROGRAM("G", "", "token info:implementationSource = \"id\"\ntoken info:id = \"skid\"\n"));
    static const char *const wanted[] = {"unsupported-program /A: Rhai",
                                         "native-program /B",
                                         "missing-asset /C",
                                         "unsupported-program /D",
                                         "native-program /P",
                                         "unsupported-program /E",
                                         "bad-program /F",
                                         "unsupported-program /G"};
    for (size_t i = 0; i < SC_COUNT(wanted); i++)
        assert_contains(test_faults(&t), wanted[i]);
    test_sim_close(&t);
    test_sim_open(&t, *state, LAYERS("a.usda", PROGRAM("B", "a.mo", "")),
                  &SCRIM_SIM_OPTIONS(.allow_native = true));
    assert_contains(test_faults(&t), "missing-engine /B: Modelica");
    test_sim_close(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(wires_scale_add_and_forward),
        CONTEXT_TEST(a_wire_into_a_port_that_a_body_lacks_is_named),
        CONTEXT_TEST(a_loop_of_wires_advances_once_a_tick),
        CONTEXT_TEST(an_override_expires),
        CONTEXT_TEST(actuators_and_sensors_ride_on_their_body),
        CONTEXT_TEST(a_network_of_actuators_shares_out_a_torque),
        CONTEXT_TEST(an_event_fires_once_its_trigger_has_stayed_up),
        CONTEXT_TEST(what_cannot_run_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

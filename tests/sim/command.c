/* `scrim run`, as a person would use it. */
#include <unistd.h>

#include "command/shell.h"
#include "running.h"

static const char rover[] = SOURCE_DIR "/examples/rover/rover.usda";

static void the_rover_crosses_the_ramp_the_same_way_twice(void **state)
{
    static const char *const names[] = {"a.csv", "b.csv"};
    (void)state;
    for (size_t i = 0; i < 2; i++)
        assert_complains(RUN("run", rover, "--seconds", "22", "--record", "/World/Rover/Chassis.position_x",
                             "/World/Rover/Chassis.position_y", "-o", names[i], "--strict"),
                         0, "arrived");
    assert_int_equal(RUN_WITH((test_setting){0}, "/usr/bin/cmp", "a.csv", "b.csv")->code, 0);
    assert_true(test_cell("a.csv", "11", 2) > 1.3);
    assert_near(test_cell("a.csv", "22", 1), 17, 0.1);
    assert_prints(RUN("check", rover, "--strict"), 0, "");
}

#define DROP                                       \
    "#usda 1.0\n(upAxis = \"Z\")\n" GRAVITY("200") \
        PRIM("Xform", "G", "", AT("(0, 0, 500)") BODY("Sphere", "B", "(0, 0, 0)", ""))

static void ports_go_to_csv_and_a_plot(void **state)
{
    (void)state;
    test_save("a.usda", DROP);
    assert_prints(RUN("run", "a.usda", "--seconds", "0.5", "--tick-rate", "4", "--record", "/G/B.velocity_y",
                      "--record", "/G/B.contact"),
                  0, "time,/G/B.velocity_y,/G/B.contact\n0,0,0\n0.25,-0.5");
    assert_prints(RUN("run", "a.usda", "--seconds", "0"), 0, "/G/B.outputs:position_y,");
    assert_int_equal(
        RUN("run", "a.usda", "--record", "/G/B.speed", "--plot", "a.svg", "--set", "/G/B.force_x=1")->code,
        0);
    assert_contains(test_contents("a.svg", NULL), ">/G/B.speed</text>");
    assert_complains(RUN("run", "a.usda", "--record", "/G/B.sped", "-o", "x.csv"), 1,
                     "/G/B.sped: the prim has no such port");
    assert_int_equal(access("x.csv", F_OK), -1);
    assert_complains(RUN("run", "a.usda", "--seconds", "1,5"), 2, "--seconds takes");
    assert_complains(RUN("run", "a.usda", "--bake", "a.usda"), 2, "cannot replace");
}

static void a_bake_plays_what_was_simulated(void **state)
{
    test_save("a.usda", DROP);
    assert_int_equal(RUN("run", "a.usda", "--seconds", "1", "--bake", "baked.usda")->code, 0);
    scrim_stage *stage;
    scrim_value *value;
    assert_int_equal(scrim_stage_open(*state, "baked.usda", NULL, &stage, NULL), SCRIM_OK);
    assert_int_equal(
        scrim_prim_get(scrim_stage_prim(stage, "/G/B"), "xformOp:translate:baked", 24, &value, NULL),
        SCRIM_OK);
    assert_within_1_percent(((const double *)value->data)[2], -100);
    scrim_value_release(value);
    scrim_stage_release(stage);
    assert_int_equal(
        RUN("run", "baked.usda", "--seconds", "2", "--record", "/G/B.position_y", "-o", "a.csv")->code, 0);
    assert_within_1_percent(test_cell("a.csv", "2", 1), 4);
}

static void nothing_runs_unless_it_is_asked_to(void **state)
{
    (void)state;
    test_save("a.usda", "#usda 1.0\n" PROGRAM("P", "p.py", "float outputs:x\n") PROGRAM("L", "l.lua", ""));
    test_save("p.py", "open('touched', 'w')\n");
    test_save("l.lua", "\xEF\xBB\xBFprint('hello', 2)\r\n");
    assert_null(strstr(RUN("extract", "a.usda", "-o", "out")->err, "hello"));
    assert_complains(RUN("run", "a.usda", "--seconds", "1"), 0, "/L: hello  2\n");
    assert_complains(RUN("run", "a.usda", "--seconds", "1", "--strict"), 1,
                     "/P: Python can reach this machine");
    assert_int_equal(access("touched", F_OK), -1);
}

static void a_script_edits_its_document_but_opens_nothing(void **state)
{
    (void)state;
    test_save("a.usda", DROP PROGRAM("L", "l.lua", ""));
    test_save("l.lua", "function on_tick(t) if t == 0.5 then\n"
                       "  scrim.apply({{op = 'SetTranslate', path = '/G/B', value = {7, 0, 0}}})\n"
                       "  print(scrim.call('prim.get', {doc = scrim.doc, path = '/G/B'}).type_name)\n"
                       "  print(pcall(scrim.call, 'document.save', {doc = scrim.doc})) end end\n");
    const test_result *result =
        RUN("run", "a.usda", "--seconds", "1", "--record", "/G/B.position_x", "--strict");
    assert_prints(result, 0, "\n1,7\n");
    assert_complains(result, 0, "/L: Sphere");
    assert_complains(result, 0, "a script may not call document.save");
}

#define REQUEST(method, params) \
    "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"" method "\",\"params\":{" params "}}\n"

static void a_client_steps_plays_and_reaches_ports(void **state)
{
    (void)state;
    test_save("a.usda", "#usda 1.0\n" BODY("Sphere", "B", "(0, 0, 0)", "float physics:mass = 1\n"));
    test_save("requests",
              REQUEST("document.open", "\"path\":\"a.usda\"") REQUEST("sim.get", "\"port\":\"/B.mass\"")
                  REQUEST("sim.step", "\"doc\":1,\"ticks\":30")
                      REQUEST("sim.set", "\"port\":\"/B.mass\",\"value\":3")
                          REQUEST("sim.step", "\"ticks\":30") REQUEST("sim.get", "\"port\":\"/B.mass\"")
                              REQUEST("sim.ports", "") REQUEST("sim.play", "") REQUEST("sim.pause", "")
                                  REQUEST("sim.stop", ""));
    static const char *const replies[] = {"sim.play or sim.step comes first",
                                          "\"state\":\"paused\",\"time\":0.5,",
                                          "{\"value\":3,\"time\":1}",
                                          "\"/B.inputs:force_x\"",
                                          "\"state\":\"playing\"",
                                          "\"state\":\"stopped\""};
    const test_result *result =
        RUN_WITH((test_setting){0}, "/bin/sh", "-c", "\"$0\" edit --no-journal <requests", SCRIM);
    for (size_t i = 0; i < SC_COUNT(replies); i++)
        assert_prints(result, 0, replies[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(the_rover_crosses_the_ramp_the_same_way_twice),
        FOLDER_TEST(ports_go_to_csv_and_a_plot),
        FOLDER_TEST(a_bake_plays_what_was_simulated),
        FOLDER_TEST(a_script_edits_its_document_but_opens_nothing),
        FOLDER_TEST(a_client_steps_plays_and_reaches_ports),
        FOLDER_TEST(nothing_runs_unless_it_is_asked_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

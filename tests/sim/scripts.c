/* Lua, its limits, and Python where it is built. */
#include <stdio.h>

#include "running.h"

#define SCRIPT_IN(language, name, code, body)                                      \
    PRIM("Scope", name, "\"LunCoProgramAPI\"",                                     \
         "token info:implementationSource = \"sourceCode\"\nstring info:" language \
         ":sourceCode = \"\"\"" code "\"\"\"\n" body)
#define SCRIPT(name, code, body) SCRIPT_IN("lua", name, code, body)

static void hooks_run_in_order_and_ports_are_tables(void **state)
{
    test_sim t;
    OPEN(
        &t, *state,
        SCRIPT("A",
               "function on_start() print('up', inputs.k) outputs.n = 0 end\n"
               "function on_tick(t, dt) outputs.n = outputs.n + inputs.k * dt if t == 0 then "
               "scrim.emit('go', 'now') end end\n"
               "function on_stop() print('down') end",
               "float inputs:k = 3\nfloat outputs:n\n")
            SCRIPT(
                "B",
                "function on_event(e) print(e.prim, e.name) scrim.set('/A.k', scrim.get('/A.k') * 2, 10) end",
                ""));
    test_sim_run(&t, 1);
    assert_near(test_port(&t, "/A.n"), (3 + 59 * 6) / 60.0, 1e-9);
    assert_string_equal(test_faults(&t), "");
    test_sim_close(&t);
    assert_string_equal(t.events, "print:up\t3.0 go:now print:/A\tgo print:down ");
}

static void pairs_has_one_order_in_every_run(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         SCRIPT("A",
                "local t, seen = {'x', 'y', e = 1, b = 1, d = 1, a = 1, f = 1, c = 1, [true] = 1}, ''\n"
                "for k in pairs(t) do seen = seen .. tostring(k) t.d = nil end\n"
                "for k in pairs(setmetatable({}, {__pairs = function() return ipairs{0} end})) do\n"
                "  print(seen, k) end",
                ""));
    test_sim_run(&t, 0.1);
    assert_string_equal(t.events, "print:12abceftrue\t1 ");
    test_sim_close(&t);
}

static void only_patterns_that_can_backtrack_are_refused(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         SCRIPT("A",
                "local line, long = '2024-01-05 12:30:45 INFO ' .. ('down '):rep(40), ('ab '):rep(1e5)\n"
                "print((select(7, line:match('(%d+)%-(%d+)%-(%d+) (%d+):(%d+):(%d+) (%a+) (.*)'))))\n"
                "print((select(2, long:gsub('%S+', ''))))\n"
                "for _, p in ipairs{'(%w+)(%a+)(.-)x*[^,]*y', '^a*a*a*a*a*a*b', '%b()', 'a+x'} do\n"
                "  print((pcall(string.find, long, p))) end",
                ""));
    test_sim_run(&t, 0.1);
    assert_string_equal(t.events, "print:INFO print:100000 print:false print:false print:false print:false ");
    test_sim_close(&t);
}

static void outputs_are_held_between_communication_points(void **state)
{
    test_sim t;
    OPEN(&t, *state,
         SCRIPT("A", "function on_tick(t, dt) outputs.t = t + dt end",
                "float lunco:program:communicationPeriod = 0.1\nfloat outputs:t = -1\n"));
    test_sim_run(&t, 5.0 / 60);
    assert_near(test_port(&t, "/A.t"), -1, 0);
    test_sim_run(&t, 6.0 / 60);
    assert_near(test_port(&t, "/A.t"), 0.1, 1e-9);
    test_sim_close(&t);
}

#define HOVER(declared)                                                                                     \
    BODY("Sphere", "B", "(0, 0, 0)",                                                                        \
         "float physics:mass = 1\nfloat inputs:force_y.connect = </B/P.outputs:lift>\n" SCRIPT(             \
             "P",                                                                                           \
             "outputs.lift, outputs.n = 1.62, 0 function on_tick() outputs.n = outputs.n + 1 end function " \
             "on_stop() print('bye') end",                                                                  \
             "float outputs:n\n" declared))

static void deleting_a_program_removes_the_behaviour_and_keeps_the_vehicle(void **state)
{
    test_sim t;
    OPEN(&t, *state, HOVER("float outputs:lift\n"));
    uint64_t vehicle = test_entity(&t.world, "/B")->id;
    test_sim_run(&t, 0.5);
    EDIT(&t.world, .kind = SCRIM_OP_ADD_PRIM, .path = "/B", .name = "Flag");
    test_sim_run(&t, 0.5);
    assert_near(test_port(&t, "/B/P.n"), 60, 0);
    assert_near(test_port(&t, "/B.velocity_y"), 0, 1e-9);
    EDIT(&t.world, .kind = SCRIM_OP_REMOVE_PRIM, .path = "/B/P");
    test_sim_run(&t, 1);
    assert_near(test_port(&t, "/B.velocity_y"), -1.62, 1e-9);
    assert_string_equal(t.events, "print:bye ");
    assert_true(test_entity(&t.world, "/B")->id == vehicle);
    test_sim_close(&t);
}

static void an_undeclared_output_is_read_only_leniently(void **state)
{
    for (int lenient = 0; lenient < 2; lenient++) {
        test_sim t;
        test_sim_open(&t, *state, LAYERS("a.usda", HOVER("")), &SCRIM_SIM_OPTIONS(.lenient = lenient));
        test_sim_run(&t, 1);
        assert_near(test_port(&t, "/B.velocity_y"), lenient ? 0 : -1.62, 1e-9);
        assert_contains(test_faults(&t), "undeclared-port /B.inputs:force_y");
        test_sim_close(&t);
    }
}

static void a_script_that_misbehaves_faults_only_itself(void **state)
{
    static const char *const cases[][2] = {
        {"error('oops')", "sourceCode:1: oops"},
        {"x = = 1", "sourceCode:1:"},
        {"outputs.x = 0/0", "outputs.x is not a finite number"},
        {"assert(io or os or package or require or debug or dofile or loadfile, 'sealed')", "sealed"},
        {"assert(load(string.char(27) .. 'Lua'))", "binary"},
        {"while true do end", "ran too long"},
        {"while true do pcall(function() while true do end end) end", "ran too long"},
        {"xpcall(function() while true do end end, function() while true do end end)", "ran too long"},
        {"coroutine.wrap(function() local c <close> = setmetatable({}, {__close = function() while true do "
         "end end}) while true do end end)()",
         "ran too long"},
        {"setmetatable({}, {__gc = function() end})", "__gc"},
        {"string.rep('', 1e18)", "ran too long"},
        {"table.move({}, 1, 1e15, 2)", "ran too long"},
        {"string.rep('a', 300):find(string.rep('a*', 20) .. 'b')", "could take too long"},
        {"local s = 'x' while true do s = s .. s end", "script-bytes"},
        {"local function f() return 1 + f() end f()", "program-failed /A"},
        {"while true do scrim.emit('e') end", "program-failed /A"},
        {"scrim.get('nothing')", "/A.nothing"},
    };
    scrim_context_set_limit(*state, SCRIM_LIMIT_SCRIPT_STEPS, 500000);
    scrim_context_set_limit(*state, SCRIM_LIMIT_SCRIPT_BYTES, 4 << 20);
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        char text[2048];
        snprintf(text, sizeof text,
                 SCRIPT("A", "function on_tick() %s end", "float outputs:x\n")
                     SCRIPT("B", "function on_tick(t) outputs.t = t end", "float outputs:t\n"),
                 cases[i][0]);
        test_sim t;
        OPEN(&t, *state, text);
        test_sim_run(&t, 0.1);
        assert_contains(test_faults(&t), "program-failed /A");
        assert_contains(test_faults(&t), cases[i][1]);
        assert_near(test_port(&t, "/B.t"), 5.0 / 60, 1e-9);
        test_sim_close(&t);
    }
}

#ifdef SCRIM_HAS_PYTHON
static void python_runs_for_each_step(void **state)
{
    test_sim t;
    test_sim_open(&t, *state,
                  LAYERS("a.usda",
                         SCRIPT_IN("python", "A", "outputs['y'] = inputs['x'] * inputs.get('k', 3) + t",
                                   "float inputs:x = 2\nfloat outputs:y\n")
                             SCRIPT_IN("python", "B", "\nraise SystemExit('no')", "")),
                  &SCRIM_SIM_OPTIONS(.allow_native = true));
    test_sim_run(&t, 0.2);
    assert_near(test_port(&t, "/A.y"), 6.1, 1e-9);
    assert_string_equal(test_faults(&t), "program-failed /B: line 2: SystemExit: no\n");
    test_sim_close(&t);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(hooks_run_in_order_and_ports_are_tables),
        CONTEXT_TEST(pairs_has_one_order_in_every_run),
        CONTEXT_TEST(only_patterns_that_can_backtrack_are_refused),
        CONTEXT_TEST(outputs_are_held_between_communication_points),
        CONTEXT_TEST(deleting_a_program_removes_the_behaviour_and_keeps_the_vehicle),
        CONTEXT_TEST(an_undeclared_output_is_read_only_leniently),
        CONTEXT_TEST(a_script_that_misbehaves_faults_only_itself),
#ifdef SCRIM_HAS_PYTHON
        CONTEXT_TEST(python_runs_for_each_step),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Models through the real compiler. The argument picks tests by name. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "command/shell.h"
#include "running.h"

#define STAGE "#usda 1.0\n(metersPerUnit = 1)\n"
#define SIMULATE(file, ...) \
    RUN("run", file, "--allow-native", "--model-cache", "cache", "-o", "a.csv", __VA_ARGS__)

static double spring_at(double k, double rest, double t)
{
    double w = sqrt(k - 0.01);
    return rest + (1 - rest) * exp(-0.1 * t) * (cos(w * t) + 0.1 / w * sin(w * t));
}

static void a_spring_is_exact_and_keeps_its_defaults(void **state)
{
    (void)state;
    test_save(
        "Base.mo",
        "partial model Base\n  input Real pull(unit = \"N\") = -2 \"a; \\\"default\\\"\";\nend Base;\n");
    test_save("Spring.mo", "// A mass on a spring.\nmodel Spring\n  extends Base;\n  parameter Real k = 4;\n "
                           " parameter Real c0 = 0.2;\n  input Real c = c0;\n"
                           "  output Real x(start = 1, fixed = true);\n  Real v(start = 0, fixed = true);\n"
                           "equation\n  der(x) = v;\n  der(v) = pull - k * x - c * v;\n  assert(x < 50, "
                           "\"too far\");\nend Spring;\n");
    test_save("a.usda",
              STAGE PROGRAM("A", "Spring.mo", "float outputs:x\n")
                  PROGRAM("B", "Spring.mo", "float inputs:k = 10\nfloat inputs:pull = 5\nfloat outputs:x\n")
                      PROGRAM("C", "Spring.mo", "float inputs:k.connect = </A.outputs:x>\n")
                          PROGRAM("D", "Spring.mo", "float inputs:pull = 1000\nfloat outputs:x\n"));
    const test_result *result = SIMULATE("a.usda", "--seconds", "5", "--record", "/A.x", "/B.x");
    assert_complains(result, 0, "/C: k cannot be set");
    assert_complains(result, 0, "/D: the model failed while");
    assert_string_equal(result->out, "");
    assert_near(test_cell("a.csv", "5", 1) / spring_at(4, -0.5, 5), 1, 1e-3);
    assert_near(test_cell("a.csv", "5", 2) / spring_at(10, 0.5, 5), 1, 1e-3);
    print_message("x(5) = %.8f, and exactly %.8f\n", test_cell("a.csv", "5", 1), spring_at(4, -0.5, 5));

    assert_complains(SIMULATE("a.usda", "--set", "/B.k=3"), 2, "/B.k: the model takes it only as it starts");

    /* All four share one compiled model, which also runs as a ready FMU with no compiler. */
    glob_t found;
    assert_int_equal(glob("cache/*.fmu", 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    assert_int_equal(rename(found.gl_pathv[0], "ready.fmu"), 0);
    globfree(&found);
    test_save("b.usda", STAGE PROGRAM("A", "ready.fmu",
                                      "float inputs:pull = 0\nfloat inputs:c = 0.2\nfloat outputs:x\n"));
    setenv("SCRIM_OMC", "/nowhere", 1);
    assert_complains(SIMULATE("a.usda", "--seconds", "0"), 0, "`make modelica` installs it");
    assert_int_equal(SIMULATE("b.usda", "--seconds", "5", "--strict")->code, 0);
    unsetenv("SCRIM_OMC");
    assert_near(test_cell("a.csv", "5", 1) / spring_at(4, 0, 5), 1, 1e-3);
}

#define MOTOR(name, body)           \
    PROGRAM(name, "Parts/Motor.mo", \
            "token connectors:p.connect = </Battery.connectors:p>\nfloat outputs:current\n" body)
#define NETWORK(members, body)                           \
    PRIM("Scope", "Net", "\"CollectionAPI:components\"", \
         "rel collection:components:includes = [" members "]\n" body)

static void save_library(void)
{
    test_save(
        "Parts/package.mo",
        "within;\npackage Parts\n  connector Pin\n    Real v;\n    flow Real i;\n  end Pin;\nend Parts;\n");
    test_save(
        "Parts/Battery.mo",
        "within Parts;\nmodel Battery\n  parameter Real volts = 12, resistance = 1, charge = 100;\n  Pin p;\n"
        "  output Real soc(start = 1, fixed = true);\nequation\n  p.v = volts + resistance * p.i;\n  charge "
        "* der(soc) = p.i;\nend Battery;\n");
    test_save("Parts/Motor.mo", "within Parts;\nmodel Motor\n  input Real demand = 1;\n  Pin p;\n  output "
                                "Real current = p.i;\nequation\n  p.i = demand * p.v / 10;\nend Motor;\n");
}

static void a_network_of_a_battery_and_motors_runs(void **state)
{
    (void)state;
    save_library();
    test_save("a.usda",
              STAGE PROGRAM("Battery", "Parts/Battery.mo",
                            "token connectors:p\nfloat inputs:volts = 24\nfloat outputs:soc\n")
                  MOTOR("Left",
                        "float inputs:demand.connect = </Net.inputs:drive>\nfloat lunco:factor:demand = 2\n")
                      MOTOR("Right", "") NETWORK(
                          "</Battery>, </Left>, </Right>",
                          "float inputs:drive = 0.5\nfloat outputs:soc.connect = </Battery.outputs:soc>\n"));
    assert_prints(RUN("check", "a.usda", "--strict"), 0, "");
    assert_complains(
        SIMULATE("a.usda", "--seconds", "5", "--record", "/Net.soc", "/Left.current", "--strict"), 0, "Ran");
    assert_near(test_cell("a.csv", "5", 2), 2, 1e-6); /* 24 V over 1 + 5 ohms, shared by two */
    assert_near(test_cell("a.csv", "5", 1), 1 - 4 * 5 / 100.0, 1e-6);
}

static void faults_in_models_are_named(void **state)
{
    (void)state;
    save_library();
    test_save("Bad.mo", "model Bad\n  output Real x;\nequation\n  x = nothing;\nend Bad;\n");
    test_save("a.usda", STAGE PROGRAM("Bad", "Bad.mo", "float outputs:x\n")
                            PROGRAM("Junk", "junk.fmu", "float outputs:x\n")
                                PROGRAM("Battery", "Parts/Battery.mo", "token connectors:p\n") MOTOR("M", "")
                                    NETWORK("</M>", ""));
    test_save("junk.fmu", "PK nothing");
    const test_result *result = SIMULATE("a.usda", "--seconds", "1");
    assert_complains(result, 0, "Bad.mo:4");
    assert_complains(result, 0, "/Junk: the model failed while being unpacked");
    assert_complains(result, 0, "/M.connectors:p: </Battery.connectors:p> is outside the network");
}

static void the_lander_touches_down_softly(void **state)
{
    (void)state;
    const test_result *result = SIMULATE(SOURCE_DIR "/examples/lander/lander.usda", "--seconds", "25",
                                         "--record", "/World/Lander.position_y", "--strict");
    const char *touchdown = strstr(result->err, "touchdown: ");
    assert_complains(result, 0, "touchdown: ");
    assert_near(touchdown ? strtod(touchdown + strlen("touchdown: "), NULL) : NAN, 1, 0.9);
    assert_near(test_cell("a.csv", "25", 1), 1.6, 0.01);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(a_spring_is_exact_and_keeps_its_defaults),
        FOLDER_TEST(a_network_of_a_battery_and_motors_runs),
        FOLDER_TEST(faults_in_models_are_named),
        FOLDER_TEST(the_lander_touches_down_softly),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

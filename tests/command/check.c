/* scrim check: its text, its JSON and its exit codes. tests/unit/check.c covers the faults themselves. */
#include "shell.h"

#define WARNED "#usda 1.0\ndef Sphere \"S\" {\n  double radius = 0\n}\n"
#define BROKEN "#usda 1.0\ndef \"A\" {\n  asset file = @wod.txt@\n}\n"

static void the_example_scene_is_clean(void **state)
{
    assert_prints(RUN("check", SOURCE_DIR "/examples/scene/theatre.usda", "--strict"), 0,
                  "0 errors, 0 warnings\n");
}

static void errors_fail_and_warnings_fail_only_under_strict(void **state)
{
    test_save("warned.usda", WARNED);
    test_save("broken.usda", BROKEN);
    test_save("wood.txt", "");
    assert_prints(RUN("check", "warned.usda"), 0, "0 errors, 1 warning\n");
    assert_prints(RUN("check", "warned.usda", "--strict"), 1, "[bad-shape]");
    assert_string_equal(RUN("check", "warned.usda", "--quiet")->out, "");
    const test_result *result = RUN("check", "broken.usda");
    assert_int_equal(result->code, 1);
    assert_string_equal(result->err, "");
    assert_string_equal(result->out,
                        "error: broken.usda:3: /A.file: @wod.txt@ was not found [missing-asset]\n"
                        "  Did you mean @wood.txt@?\n"
                        "broken.usda: 1 error, 0 warnings\n");
}

static void assert_json(const test_result *result, const char *expected)
{
    json_t *got = test_json(result), *wanted = json_loads(expected, 0, NULL);
    if (!json_equal(got, wanted))
        fail_msg("%s", result->out);
    json_decref(got);
    json_decref(wanted);
}

static void json_has_every_field(void **state)
{
    test_save("part.usda", BROKEN);
    test_save("a.usda", "#usda 1.0\ndef \"B\" (references = @./part.usda@</A>) {}\n");
    const test_result *result = RUN("check", "a.usda", "--json");
    assert_int_equal(result->code, 1);
    assert_json(result,
                "{\"version\": 1, \"file\": \"a.usda\", \"errors\": 1, \"warnings\": 0, \"findings\": [{"
                "\"code\": \"missing-asset\", \"severity\": \"error\", \"file\": \"part.usda\", \"line\": 3,"
                "\"path\": \"/B.file\", \"spec\": \"/A.file\", \"message\": \"@wod.txt@ was not found\","
                "\"mend\": \"Correct the path, or put the file there.\", \"count\": 1}]}");
}

static void assert_sole_finding(const test_result *result, const char *code, json_int_t line)
{
    assert_int_equal(result->code, 1);
    json_t *report = test_json(result), *findings = json_object_get(report, "findings");
    assert_int_equal(json_array_size(findings), 1);
    assert_string_equal(test_member(json_array_get(findings, 0), "code"), code);
    assert_int_equal(json_integer_value(json_object_get(json_array_get(findings, 0), "line")), line);
    json_decref(report);
}

static void a_file_that_does_not_open_is_a_finding(void **state)
{
    test_save("cut.usda", "#usda 1.0\ndef \"A\" {\n");
    test_save("deep.usda", "#usda 1.0\ndef \"A\" { def \"B\" {} }");
    assert_prints(RUN("check", "cut.usda"), 1, "error: cut.usda:3: expected");
    assert_sole_finding(RUN("check", "cut.usda", "--json"), "bad-layer", 3);
    assert_sole_finding(RUN("check", "none.usda", "--json"), "not-found", 0);
    assert_sole_finding(RUN("check", "deep.usda", "--json", "--limit", "nesting=1"), "past-limit", 2);
}

static void stage_options_choose_what_is_checked(void **state)
{
    test_save("a.usda", "#usda 1.0\ndef \"A\" (variantSets = \"v\") {\n"
                        "  variantSet \"v\" = { \"bad\" (references = @gone.usda@) {} }\n"
                        "  asset file.timeSamples = {0: @a.usda@, 5: @late.txt@}\n}\n");
    assert_prints(RUN("check", "a.usda"), 1, "1 error, 1 warning");
    assert_prints(RUN("check", "a.usda", "--variant", "/A:v=bad"), 1, "2 errors, 0 warnings");
    assert_prints(RUN("check", "a.usda", "--time", "0"), 0, "0 errors, 2 warnings");
}

static void files_inside_a_package_are_checked(void **state)
{
    test_save("a.usda", "#usda 1.0\ndef \"A\" { asset file = @./wood.png@ }\n");
    test_save("wood.png", "<!DOCTYPE html><html>Not Found</html>");
    assert_int_equal(RUN("cat", "a.usda", "-o", "a.usdz")->code, 0);
    assert_prints(RUN("check", "a.usdz"), 1, "[bad-image]");
}

static void a_stage_too_large_to_extract_is_a_finding(void **state)
{
    test_save("a.usda",
              "#usda 1.0\ndef PointInstancer \"I\" {\nrel prototypes = <P>\nint[] protoIndices = [0, 0]\n"
              "point3f[] positions = [(0, 0, 0), (1, 0, 0)]\ndef Cube \"P\" {}\n}\n");
    assert_prints(RUN("check", "a.usda", "--limit", "instances=2"), 0, "0 errors");
    assert_prints(RUN("check", "a.usda", "--limit", "instances=1"), 1,
                  "(the instances limit is 1) [past-limit]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(the_example_scene_is_clean),
        FOLDER_TEST(errors_fail_and_warnings_fail_only_under_strict),
        FOLDER_TEST(json_has_every_field),
        FOLDER_TEST(a_file_that_does_not_open_is_a_finding),
        FOLDER_TEST(stage_options_choose_what_is_checked),
        FOLDER_TEST(files_inside_a_package_are_checked),
        FOLDER_TEST(a_stage_too_large_to_extract_is_a_finding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

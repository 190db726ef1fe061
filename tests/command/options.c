/* The command line: exit codes, usage, the stage options, confinement and limits. */
#include <unistd.h>

#include "shell.h"

#define THEATRE SOURCE_DIR "/examples/scene/theatre.usda"

static void save_scene(void)
{
    test_save("part.usda", "#usda 1.0\n(defaultPrim = \"Part\")\ndef \"Part\" { def Sphere \"Ball\" {} }\n");
    test_save("scene.usda",
              "#usda 1.0\n"
              "def Xform \"A\" (variantSets = \"v\") {\n"
              "  variantSet \"v\" = { \"one\" { def Cube \"One\" {} } \"two\" { def Cone \"Two\" {} } }\n"
              "}\n"
              "def \"B\" (payload = @./part.usda@) {}\n");
}

static void help_and_the_version_exit_with_0(void **state)
{
    assert_prints(RUN("--help"), 0, "  check FILE");
    assert_prints(RUN("help", "tree"), 0, "--depth N");
    assert_prints(RUN("help", "tree", "scene.usda"), 0, "--depth N");
    assert_prints(RUN("--help"), 0, "  cat FILE [-o OUT]        Print");
    assert_prints(RUN("extract", "-h"), 0, "--variant /Prim:set=choice");
    assert_prints(RUN("--version"), 0, "scrim " SCRIM_VERSION);
}

static void bad_usage_exits_with_2_and_says_why(void **state)
{
    save_scene();
    assert_complains(RUN_WITH((test_setting){0}, SCRIM), 2, "usage: scrim COMMAND");
    assert_complains(RUN("grow"), 2, "there is no command \"grow\"");
    assert_complains(RUN("tree"), 2, "it needs a FILE");
    assert_complains(RUN("tree", "scene.usda", "--json"), 2, "there is no option --json");
    assert_complains(RUN("info", "scene.usda", "more"), 2, "one argument too many");
    assert_complains(RUN("info", "scene.usda", "--time"), 2, "--time needs T");
    assert_complains(RUN("info", "scene.usda", "--time", "1,5"), 2, "such as 1.5, not \"1,5\"");
    assert_complains(RUN("info", "scene.usda", "--strict=yes"), 2, "takes no value");
    assert_complains(RUN("check", "scene.usda", "--variant", "A=b"), 2, "/Prim:set=choice");
    assert_complains(RUN("tree", "scene.usda", "--limit", "size=3"), 2, "The limits are nesting");
    assert_complains(RUN("extract", "scene.usda"), 2, "needs -o DIR");
    assert_complains(RUN("cat", "scene.usda", "-o", "scene.obj"), 2, "must end in");
    assert_complains(RUN("cat", "scene.usda", "-o", "-"), 2, "does so without -o");
}

static void bad_input_exits_with_1_and_names_the_place(void **state)
{
    save_scene();
    test_save("cut.usda", "#usda 1.0\ndef \"A\" {\n  int x = [1, ");
    const char *commands[] = {"tree", "info", "explain", "cat"};
    for (size_t i = 0; i < SC_COUNT(commands); i++) {
        assert_complains(RUN(commands[i], "none.usda"), 1, "error: none.usda: no such file");
        assert_complains(RUN(commands[i], "cut.usda"), 1, "error: cut.usda:3:11: ");
    }
    assert_complains(RUN("tree", "scene.usda", "/C"), 1, "has no prim at /C");
}

static void a_truncated_crate_or_package_names_its_byte(void **state)
{
    const char *names[] = {"cut.usdc", "cut.usdz"};
    for (size_t i = 0; i < SC_COUNT(names); i++) {
        assert_int_equal(RUN("cat", THEATRE, "-o", names[i])->code, 0);
        assert_int_equal(truncate(names[i], 300), 0);
        const test_result *result = RUN("extract", names[i], "-o", "out");
        assert_complains(result, 1, names[i]);
        assert_contains(result->err, ": byte ");
        assert_int_not_equal(access("out", F_OK), 0);
    }
}

static void warnings_give_their_line_and_fail_only_under_strict(void **state)
{
    test_save(
        "a.usda",
        "#usda 1.0\ndef \"A\" (\n  references = @gone.usda@\n) {}\ndef Cube \"C\" { double size = 0 }\n");
    assert_complains(RUN("tree", "a.usda"), 0,
                     "warning: a.usda:3: /A: the reference @gone.usda@ was not found");
    assert_complains(RUN("info", "a.usda"), 0, "warning: a.usda:5: /C: a dimension");
    assert_string_equal(RUN("tree", "a.usda", "-q")->err, "");
    const test_result *result = RUN("tree", "a.usda", "--strict");
    assert_complains(result, 1, "1 warning, and --strict is set");
    assert_string_equal(result->out, "");
}

static void tree_shows_the_hierarchy(void **state)
{
    save_scene();
    assert_string_equal(RUN("tree", "scene.usda")->out, "/\n├─ A  Xform  {v=}\n└─ B\n   └─ Ball  Sphere\n");
    assert_string_equal(RUN("tree", "scene.usda", "/B")->out, "/B\n└─ Ball  Sphere\n");
    assert_string_equal(RUN("tree", "scene.usda", "B")->out, "/B\n└─ Ball  Sphere\n");
    assert_string_equal(RUN("tree", "scene.usda", "/B/")->out, "/B\n└─ Ball  Sphere\n");
    assert_null(strstr(RUN("tree", "scene.usda", "--depth", "1")->out, "Ball"));
}

static void info_shows_counts_bounds_variants_and_layers(void **state)
{
    save_scene();
    const test_result *result = RUN("info", "scene.usda");
    assert_prints(result, 0, "3 prims");
    assert_contains(result->out, "bounds (-1, -1, -1) to (1, 1, 1)");
    assert_contains(result->out, "/A:v=  of one, two");
    assert_contains(result->out, "  part.usda\n");
}

static void stage_options_change_what_is_composed(void **state)
{
    save_scene();
    test_save("session.usda", "#usda 1.0\ndef \"Extra\" {}\n");
    assert_prints(RUN("tree", "scene.usda", "--variant", "/A:v=two"), 0, "Two  Cone");
    assert_prints(RUN("tree", "scene.usda", "--fallback=v=one"), 0, "One  Cube");
    assert_complains(RUN("tree", "scene.usda", "--variant", "/A:v=six"), 1, "it has one, two");
    assert_prints(RUN("tree", "scene.usda", "--no-payloads"), 0, "B  [unloaded]");
    assert_prints(RUN("tree", "scene.usda", "--session", "session.usda"), 0, "Extra");
    assert_string_equal(RUN("tree", "scene.usda", "--mask", "/A")->out, "/\n└─ A  Xform  {v=}\n");
    assert_null(strstr(RUN("tree", "scene.usda", "--mute", "part.usda")->out, "Ball"));
}

static void time_and_purpose_change_what_is_drawn(void **state)
{
    test_save("a.usda", "#usda 1.0\ndef Cube \"C\" { double size.timeSamples = {0: 2, 10: 4} }\n"
                        "def Cube \"G\" { double size = 20\n token purpose = \"guide\" }\n");
    assert_prints(RUN("info", "a.usda"), 0, "to (1, 1, 1)");
    assert_prints(RUN("info", "a.usda", "--time", "5"), 0, "to (1.5, 1.5, 1.5)");
    assert_prints(RUN("info", "a.usda", "--purpose", "guide"), 0, "to (10, 10, 10)");
}

static void search_paths_and_schemes_find_assets(void **state)
{
    test_save("library/p.usda", "#usda 1.0\ndef \"P\" { def \"Found\" {} }\n");
    test_save("shot/searched.usda", "#usda 1.0\ndef \"A\" (references = @p.usda@</P>) {}\n");
    test_save("shot/schemed.usda", "#usda 1.0\ndef \"A\" (references = @lib://p.usda@</P>) {}\n");
    assert_complains(RUN("tree", "shot/searched.usda"), 0, "was not found");
    assert_complains(RUN("tree", "shot/schemed.usda"), 0, "--scheme name=DIR");
    assert_prints(RUN("tree", "shot/searched.usda", "--strict", "--search-path", "library"), 0, "Found");
    assert_prints(RUN("tree", "shot/schemed.usda", "--strict", "--scheme", "lib=library"), 0, "Found");
    assert_prints(RUN("tree", "shot/schemed.usda", "--strict", "--scheme", "lib://=library"), 0, "Found");
}

static void root_confines_reads_and_suggestions(void **state)
{
    test_save("private.usda", "#usda 1.0\ndef \"P\" { def \"Outside\" {} }\n");
    test_save("upload/a.usda",
              "#usda 1.0\ndef \"A\" (references = [@../private.usda@</P>, @./link.usda@</P>]) {\n"
              "  asset file = @../privat.usda@\n}\n");
    assert_int_equal(symlink("../private.usda", "upload/link.usda"), 0);
    assert_prints(RUN("tree", "upload/a.usda"), 0, "Outside");
    assert_prints(RUN("check", "upload/a.usda"), 1, "Did you mean @../private.usda@?");

    const test_result *result = RUN("tree", "upload/a.usda", "--root", "upload");
    assert_complains(result, 0, "outside the root folder");
    assert_null(strstr(result->err, "not found"));
    assert_null(strstr(result->out, "Outside"));
    assert_null(strstr(RUN("check", "upload/a.usda", "--root", "upload")->out, "not found"));
    assert_null(strstr(RUN("check", "upload/a.usda", "--root", "upload")->out, "Did you mean"));
    assert_complains(RUN("cat", "private.usda", "--root", "upload"), 1, "outside the root folder");
}

static void a_limit_refuses_by_name(void **state)
{
    save_scene();
    assert_complains(RUN("tree", "scene.usda", "--limit", "prims=2"), 1,
                     "(the prims limit is 2); --limit changes it");
    assert_complains(RUN("cat", "scene.usda", "--limit", "nesting=1"), 1, "the nesting limit is 1");
    assert_complains(RUN("info", THEATRE, "--limit", "memory=200K"), 1,
                     "theatre.usda: the work needs too much memory (the memory limit is 200 KiB)");
    assert_prints(RUN("tree", "scene.usda", "--limit", "prims=1K"), 0, "Ball");
}

static void the_locale_changes_nothing(void **state)
{
    test_save("a.usda", "#usda 1.0\ndef Cube \"Ï\" { double size.timeSamples = {0: 1.5, 1: 2.5} }\n");
    const char *locales[] = {"de_DE.UTF-8", "tr_TR.ISO-8859-9", "C.UTF-8"};
    for (size_t i = 0; i < SC_COUNT(locales); i++) {
        test_setting setting = {.locale = locales[i]};
        assert_prints(RUN_WITH(setting, SCRIM, "cat", "a.usda"), 0, "0: 1.5,");
        assert_prints(RUN_WITH(setting, SCRIM, "explain", "a.usda", "/Ï.size", "--time", "0.25"), 0,
                      "at time 0.25: 1.75");
    }
}

static void an_option_that_would_do_nothing_is_pointed_out(void **state)
{
    save_scene();
    assert_complains(RUN("cat", "scene.usda", "--variant", "/A:v=two"), 2, "--variant needs --flatten");
    assert_prints(RUN("cat", "scene.usda", "--variant", "/A:v=two", "--flatten"), 0, "Two");
    assert_complains(RUN("tree", "scene.usda", "--mask", "/Nope"), 0, "the mask /Nope matches no prim");
    assert_string_equal(RUN("tree", "scene.usda", "--mask", "/B/Ball", "--no-payloads")->err, "");
    assert_complains(RUN("tree", "scene.usda", "--depth", "0"), 2, "a whole number from 1, not \"0\"");
    assert_complains(RUN("tree", "scene.usda", "--limit", "memory=1GB"), 2, "such as memory=1G, not");
    assert_complains(RUN("tree", "scene.usda", "--search-path", "none"), 0, "none: no such folder");
    assert_complains(RUN("cat", "scene.usda", "--scheme", "a=none", "--strict"), 1, "none: no such folder");
}

static void a_limit_at_its_ceiling_is_not_said_to_be_changeable(void **state)
{
    char text[16384] = "#usda 1.0\n", *end = text + strlen(text);
    for (int i = 0; i < 1100; i++)
        end = stpcpy(end, "def \"A\" {\n");
    test_save("deep.usda", text);
    const test_result *result = RUN("cat", "deep.usda", "--limit", "nesting=5000");
    assert_complains(result, 1, "warning: the nesting limit goes no higher than 1024");
    assert_contains(result->err, "(the nesting limit is 1024, and goes no higher)\n");
}

static void a_file_opens_however_its_header_and_name_were_saved(void **state)
{
    test_save("comment.usda", "# Copyright\r\n\n  # all rights\n#usda 1.0\ndef \"Found\" {}\n");
    test_save("marks.usda", "\xEF\xBB\xBF\xEF\xBB\xBF#usda 1.0\ndef \"Found\" {}\n");
    test_save("caf\u00E9.usda", "#usda 1.0\ndef \"Found\" {}\n");
    const char *names[] = {"comment.usda", "marks.usda", "cafe\u0301.usda"};
    for (size_t i = 0; i < SC_COUNT(names); i++)
        assert_prints(RUN("tree", names[i], "--strict"), 0, "Found");
    test_save("late.usda", "# Copyright\n#usda 2.0\n");
    assert_complains(RUN("tree", "late.usda"), 1, "late.usda:2:7: the header gives version");
    test_save("none.usda", "# not #usda 1.0\n");
    assert_complains(RUN("tree", "none.usda"), 1, "is not a USD layer");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(help_and_the_version_exit_with_0),
        FOLDER_TEST(bad_usage_exits_with_2_and_says_why),
        FOLDER_TEST(bad_input_exits_with_1_and_names_the_place),
        FOLDER_TEST(a_truncated_crate_or_package_names_its_byte),
        FOLDER_TEST(warnings_give_their_line_and_fail_only_under_strict),
        FOLDER_TEST(tree_shows_the_hierarchy),
        FOLDER_TEST(info_shows_counts_bounds_variants_and_layers),
        FOLDER_TEST(stage_options_change_what_is_composed),
        FOLDER_TEST(time_and_purpose_change_what_is_drawn),
        FOLDER_TEST(search_paths_and_schemes_find_assets),
        FOLDER_TEST(root_confines_reads_and_suggestions),
        FOLDER_TEST(a_limit_refuses_by_name),
        FOLDER_TEST(the_locale_changes_nothing),
        FOLDER_TEST(an_option_that_would_do_nothing_is_pointed_out),
        FOLDER_TEST(a_limit_at_its_ceiling_is_not_said_to_be_changeable),
        FOLDER_TEST(a_file_opens_however_its_header_and_name_were_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What the command and the examples leave behind: files that are whole or absent, and text that is safe to
 * show. */
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shell.h"

#define THEATRE SOURCE_DIR "/examples/scene/theatre.usda"

static const char *const layer_names[] = {"out.usda", "out.usdc", "out.usdz"};

static void extract_writes_four_files_whatever_the_threads(void **state)
{
    assert_prints(RUN("extract", THEATRE, "-o", "a/b", "--threads", "1"), 0, "bytes to a/b in ");
    assert_string_equal(RUN("extract", THEATRE, "-o", "c", "--threads", "4", "-q")->out, "");
    assert_int_equal(test_count_entries("a/b"), 4);
    assert_contains(test_contents("c/report.json", NULL), "\"statistics\"");
    assert_int_equal(RUN_WITH((test_setting){0}, "/bin/sh", "-c",
                              "cmp a/b/data.bin c/data.bin && cmp a/b/commands.bin c/commands.bin")
                         ->code,
                     0);
}

static void cat_converts_between_formats(void **state)
{
    test_save("part.usda", "#usda 1.0\ndef Sphere \"P\" { double radius = 0.25 }\n");
    test_save("a.usda", "#usda 1.0\ndef \"A\" (references = @./part.usda@</P>) {}\n");
    const char *starts[] = {"#usda", "PXR-USDC", "PK\3\4"};
    for (size_t i = 0; i < SC_COUNT(layer_names); i++) {
        assert_int_equal(RUN("cat", "a.usda", "-o", layer_names[i])->code, 0);
        assert_memory_equal(test_contents(layer_names[i], NULL), starts[i], strlen(starts[i]));
        assert_prints(RUN("cat", layer_names[i], "--flatten"), 0, "double radius = 0.25");
    }
    assert_int_equal(unlink("part.usda"), 0);
    assert_prints(RUN("tree", "out.usdz", "--strict"), 0, "A  Sphere");
}

static void a_file_can_replace_its_own_source_and_keeps_its_mode(void **state)
{
    test_save("a.usda", "#usda 1.0\ndef \"A\" {  int   x=1  }");
    assert_int_equal(chmod("a.usda", 0640), 0);
    assert_int_equal(RUN("cat", "a.usda", "-o", "a.usda")->code, 0);
    assert_contains(test_contents("a.usda", NULL), "    int x = 1\n");
    struct stat info;
    assert_int_equal(stat("a.usda", &info), 0);
    assert_int_equal(info.st_mode & 0777, 0640);
}

static void a_full_disk_keeps_the_old_files(void **state)
{
    const test_setting full = {.file_size_limit = 2000};
    for (size_t i = 0; i < SC_COUNT(layer_names); i++) {
        test_save(layer_names[i], "old");
        assert_complains(RUN_WITH(full, SCRIM, "cat", THEATRE, "-o", layer_names[i]), 1, "cannot be written");
        assert_string_equal(test_contents(layer_names[i], NULL), "old");
    }
    assert_int_equal(test_count_entries("."), SC_COUNT(layer_names));

    test_save("out/report.json", "old");
    assert_complains(RUN_WITH(full, SCRIM, "extract", THEATRE, "-o", "out"), 1, "cannot be written");
    assert_string_equal(test_contents("out/report.json", NULL), "old");
    assert_int_equal(test_count_entries("out"), 1);
}

static void a_failure_leaves_no_output(void **state)
{
    test_save("a.usda", "#usda 1.0\ndef \"A\" (references = @gone.usda@) {}\n");
    assert_complains(RUN("extract", "a.usda", "-o", "out", "--strict"), 1, "--strict is set");
    assert_complains(RUN("cat", "a.usda", "-o", "out.usdz", "--strict"), 1, "--strict is set");
    assert_complains(RUN("cat", "a.usda", "--flatten", "-o", "out.usda", "--strict"), 1, "--strict is set");
    assert_complains(RUN("extract", THEATRE, "-o", "out", "--limit", "output-bytes=1K"), 1,
                     "output-bytes limit");
    assert_complains(RUN("cat", "a.usda", "-o", "none/out.usda"), 1, "none/out.usda: cannot be written");
    assert_complains(RUN("extract", "a.usda", "-o", "a.usda"), 1, "a.usda: cannot be written");
    assert_int_equal(test_count_entries("."), 1);
}

static void a_full_standard_output_is_a_failure(void **state)
{
    const test_setting full = {.file_size_limit = 10};
    const char *commands[] = {"cat", "tree", "check"};
    for (size_t i = 0; i < SC_COUNT(commands); i++)
        assert_complains(
            RUN_WITH(full, "/bin/sh", "-c", "\"$0\" $1 \"$2\" > out", SCRIM, commands[i], THEATRE), 1,
            "cannot write to standard output");
}

static void assert_harmless(const char *text)
{
    assert_null(strpbrk(text, "\033\a\177\x9b"));
}

static void control_characters_never_reach_the_terminal(void **state)
{
    test_save("a.usda", "#usda 1.0\n(defaultPrim = \"\\x1b[2J\"\nupAxis = \"\\x07\")\n"
                        "def \"A\xc2\x9b\" (references = @\033]0;x\a.usda@\nvariantSets = \"v\"\nvariants = "
                        "{string v = \"\\x1b\"}) {\n"
                        "  asset file = @\033[31m\x9b\177.png@\n}\n");
    test_save("broken.usda", "#usda 1.0\ndef \"\xc2\x9b\\x1b[2J\" {}");
    const char *commands[][3] = {{"tree"},
                                 {"info"},
                                 {"explain"},
                                 {"explain", "--json"},
                                 {"explain", "/A\xc2\x9b.file"},
                                 {"check"},
                                 {"check", "--json"},
                                 {"cat"},
                                 {"cat", "--flatten"},
                                 {"extract", "-o", "out"}};
    for (size_t i = 0; i < 2 * SC_COUNT(commands); i++) {
        const char *const *words = commands[i / 2];
        const test_result *result = RUN_WITH((test_setting){.terminal = true}, SCRIM, words[0],
                                             i % 2 ? "broken.usda" : "a.usda", words[1], words[2]);
        assert_int_equal(result->code, i % 2 || strcmp(words[0], "check") == 0);
        assert_true(strstr(result->out, "\\x") || strstr(result->err, "\\x"));
        assert_harmless(result->out);
        assert_harmless(result->err);
    }
    assert_prints(RUN("cat", "a.usda"), 0, "@\033[31m\x9b\177.png@"); /* a pipe gets the layer itself */
}

static void the_examples_write_and_read_a_scene(void **state)
{
    const test_result *result = RUN_WITH((test_setting){0}, EXAMPLES "/write_pyramid");
    assert_int_equal(result->code, 0);
    test_save("pyramid.usda", result->out);
    assert_prints(RUN("check", "pyramid.usda", "--strict"), 0, "0 errors, 0 warnings");
    assert_prints(RUN("explain", "pyramid.usda", "/P.xformOp:rotateY", "--time", "24"), 0, "at time 24: 90");
    assert_prints(RUN("explain", "pyramid.usda", "/P.primvars:displayColor", "--variant", "/P:stone=jade"), 0,
                  "value: [(0.1, 0.6, 0.4)]");
    assert_prints(RUN_WITH((test_setting){0}, EXAMPLES "/list_meshes", "pyramid.usda"), 0,
                  "/P: 5 points, 5 faces\n");
    assert_complains(RUN_WITH((test_setting){0}, EXAMPLES "/list_meshes", "none.usda"), 1, "no such file");
    assert_prints(
        RUN_WITH((test_setting){0}, EXAMPLES "/play", SOURCE_DIR "/tests/browser/fixtures/motion.usda"), 0,
        "1 skins and 2 morphed meshes changed");
    assert_prints(RUN_WITH((test_setting){0}, EXAMPLES "/own_entities", "pyramid.usda"), 0,
                  "/Ball moved to (0, 2, 0)\n");
}

static void a_signal_leaves_no_temporary_file(void **state)
{
    /* With nobody reading the pipe, the command waits there, having begun its other two files. */
    assert_int_equal(mkdir("out", 0700), 0);
    assert_int_equal(mkfifo("out/report.json", 0600), 0);
    static const int signals[][2] = {{SIGHUP, 0}, {SIGINT, SIGTERM}};
    for (size_t i = 0; i < SC_COUNT(signals); i++) {
        pid_t child = fork();
        assert_true(child >= 0);
        if (child == 0) {
            signal(SIGHUP, SIG_DFL);
            execl(SCRIM, SCRIM, "extract", THEATRE, "-o", "out", NULL);
            _exit(127);
        }
        int status;
        while (test_count_entries("out") < 3) {
            assert_int_equal(waitpid(child, &status, WNOHANG), 0);
            usleep(1000);
        }
        const int sent[] = {SIGSTOP, signals[i][0], signals[i][1],
                            SIGCONT}; /* so that both arrive together */
        for (size_t k = 0; k < SC_COUNT(sent); k++)
            kill(child, sent[k]);
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_true(WIFSIGNALED(status));
        assert_int_equal(test_count_entries("out"), 1);
    }
}

static void cat_warns_when_relative_paths_would_break(void **state)
{
    test_save("d/part.usda", "#usda 1.0\n");
    test_save("d/a.usda", "#usda 1.0\n(subLayers = [@./part.usda@])\n");
    assert_complains(RUN("cat", "d/a.usda", "-o", "b.usda"), 0,
                     "b.usda: relative asset paths such as @./part.usda@");
    assert_contains(test_contents("b.usda", NULL), "@./part.usda@");
    assert_string_equal(RUN("cat", "d/a.usda", "-o", "d/../d/b.usda")->err, "");
    assert_string_equal(RUN("cat", "d/part.usda", "-o", "b.usda")->err, "");
    assert_string_equal(RUN("cat", "d/a.usda", "-o", "a.usdz")->err, "");
    assert_complains(RUN("cat", "a.usdz", "-o", "b.usda"), 0, "use --flatten");
}

static void packaging_warns_of_a_texture_that_is_none(void **state)
{
    static const char *const cases[][2] = {
        {"version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer"},
        {"<!DOCTYPE html>\n<html></html>", "an HTML page"},
        {"\x89PNG\r\n\x1A\n", "a PNG image, but"}};
    test_save("a.usda", "#usda 1.0\ndef \"A\" { asset file = @t.png@ }\n");
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        test_save("t.png", cases[i][0]);
        const test_result *result = RUN("cat", "a.usda", "-o", "a.usdz");
        assert_complains(result, 0, "/A.file: @t.png@ is packaged, but cannot be used: ");
        assert_contains(result->err, cases[i][1]);
    }
    assert_string_equal(RUN("cat", THEATRE, "-o", "a.usdz")->err, "");
}

static void packaging_refuses_a_clip_template_past_the_limit(void **state)
{
    test_save(
        "a.usda",
        "#usda 1.0\ndef \"A\" (clips = {dictionary c = {string templateAssetPath = \"c.#.usd\"\n"
        "double templateStartTime = 0\ndouble templateEndTime = 1e12\ndouble templateStride = 1}}) {}\n");
    const test_result *result = RUN("cat", "a.usda", "-o", "a.usdz");
    assert_complains(result, 1, "error: a.usda: clip templates name too many files (the clip-frames limit");
    assert_null(strstr(result->err, "warning"));
}

static void a_repaired_texture_path_gives_the_same_data(void **state)
{
    assert_int_equal(RUN_WITH((test_setting){0}, "/bin/sh", "-c",
                              "cp -R '" SOURCE_DIR
                              "/examples/scene' s && sed 's|textures/boards|TEXTURES/Boards|' s/looks.usda > "
                              "t && mv t s/looks.usda")
                         ->code,
                     0);
    assert_int_equal(RUN("extract", THEATRE, "-o", "a")->code, 0);
    assert_complains(RUN("extract", "s/theatre.usda", "-o", "b"), 0, "letter case");
    assert_int_equal(RUN_WITH((test_setting){0}, "/bin/sh", "-c", "cmp a/data.bin b/data.bin")->code, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(extract_writes_four_files_whatever_the_threads),
        FOLDER_TEST(cat_converts_between_formats),
        FOLDER_TEST(a_file_can_replace_its_own_source_and_keeps_its_mode),
        FOLDER_TEST(a_full_disk_keeps_the_old_files),
        FOLDER_TEST(a_failure_leaves_no_output),
        FOLDER_TEST(a_full_standard_output_is_a_failure),
        FOLDER_TEST(control_characters_never_reach_the_terminal),
        FOLDER_TEST(the_examples_write_and_read_a_scene),
        FOLDER_TEST(a_signal_leaves_no_temporary_file),
        FOLDER_TEST(cat_warns_when_relative_paths_would_break),
        FOLDER_TEST(packaging_warns_of_a_texture_that_is_none),
        FOLDER_TEST(packaging_refuses_a_clip_template_past_the_limit),
        FOLDER_TEST(a_repaired_texture_path_gives_the_same_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* scrim convert: where outputs go, and what a batch does when it is run again. */
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shell.h"

#define THEATRE SOURCE_DIR "/examples/scene/theatre.usda"

static void save_cube(const char *file, const char *name)
{
    char text[100];
    snprintf(text, sizeof text, "#usda 1.0\ndef Cube \"%s\" {}\n", name);
    test_save(file, text);
}

static const char *json_of(const char *glb)
{
    const char *bytes = test_contents(glb, NULL);
    if (!bytes)
        fail_msg("%s is missing", glb);
    return bytes + 20;
}

static bool are_equal(const char *a, const char *b)
{
    return RUN_WITH((test_setting){0}, "/usr/bin/diff", "-r", a, b)->code == 0;
}

static void one_file_is_the_same_whatever_the_threads(void **state)
{
    assert_prints(RUN("convert", THEATRE, "-o", "a.glb", "--threads", "1"), 0, "wrote a.glb in ");
    assert_int_equal(RUN("convert", THEATRE, "-o", "out", "--threads", "4", "-q")->code, 0);
    assert_true(are_equal("a.glb", "out/theatre.glb"));
    assert_int_equal(RUN("convert", THEATRE, "-o", "a b.gltf", "--node-paths")->code, 0);
    assert_contains(test_contents("a b.gltf", NULL), "\"uri\":\"a%20b.bin\"");
    assert_int_equal(access("a b.bin", R_OK), 0);
}

static void a_failure_leaves_the_old_output(void **state)
{
    test_save("out/a.glb", "old");
    test_save("sky.usda", "#usda 1.0\ndef DomeLight \"Sky\" {}\n");
    assert_complains(RUN("convert", "sky.usda", "-o", "out/a.glb", "--strict"), 1, "--strict");
    assert_complains(RUN("convert", THEATRE, "-o", "out/a.glb", "--limit", "output-bytes=1K"), 1,
                     "for a .glb");
    assert_complains(RUN_WITH((test_setting){.file_size_limit = 4096}, SCRIM, "convert", THEATRE, "-q", "-o",
                              "out/b.gltf"),
                     1, "cannot be written");
    assert_string_equal(test_contents("out/a.glb", NULL), "old");
    assert_int_equal(test_count_entries("out"), 1);
}

static void bad_usage_is_refused(void **state)
{
    save_cube("a.usda", "A");
    assert_complains(RUN("convert", "a.usda"), 2, "needs -o");
    assert_complains(RUN("convert", "a.usda", "-o", "a.usda"), 2, "only glTF");
    assert_complains(RUN("convert", "a.usda", "-o", "a.usdz"), 2, "scrim cat writes USD");
    save_cube("scene", "A");
    assert_complains(RUN("convert", "scene", "-o", "scene"), 2, "the input itself");
    assert_complains(RUN("convert", "a.usda", "b.usda", "-o", "x.glb"), 2, "must name a folder");
    static const char *const shards[] = {"0/2", "3/2", "1", "1/", "/2", "1/0"};
    for (size_t i = 0; i < SC_COUNT(shards); i++)
        assert_complains(RUN("convert", "a.usda", "-o", "out", "--shard", shards[i]), 2, shards[i]);
}

static void a_batch_carries_on_past_bad_files(void **state)
{
    save_cube("a.usda", "A");
    test_save("bad.usda", "#usda 1.0\ndef {");
    save_cube("c.usda", "C");
    const test_result *result = RUN("convert", "a.usda", "bad.usda", "gone.usda", "c.usda", "-o", "out");
    assert_prints(result, 1, "4 files: 2 converted, 0 skipped, 2 failed");
    assert_prints(result, 1, "] c.usda -> out/c.glb");
    assert_complains(result, 1, "error: bad.usda:2:");
    assert_complains(result, 1, "error: gone.usda");
    assert_int_equal(test_count_entries("out"), 2);
    assert_prints(RUN("convert", "a.usda", "bad.usda", "c.usda", "-o", "out"), 1,
                  "0 converted, 2 skipped, 1 failed");
}

static void set_time(const char *file, time_t seconds)
{
    assert_int_equal(utimensat(AT_FDCWD, file, (struct timespec[]){{seconds, 0}, {seconds, 0}}, 0), 0);
}

static void only_a_finished_output_is_skipped(void **state)
{
    test_save("a.usda",
              "#usda 1.0\ndef \"A\" (references = @part.usda@</Part>) {\n asset map = @map.png@\n}\n");
    save_cube("part.usda", "Part");
    const char *const done = "1 converted", *const skipped = "1 skipped";
    assert_prints(RUN("convert", "a.usda", "-o", "out"), 0, done);
    assert_prints(RUN("convert", "a.usda", "-o", "out", "--threads", "3"), 0, skipped);
    assert_prints(RUN("convert", "a.usda", "-o", "out", "--force"), 0, done);
    test_save("map.png", "now it exists");
    set_time("map.png", 1000);
    assert_prints(RUN("convert", "a.usda", "-o", "out"), 0, done);
    set_time("a.usda", 1000);
    set_time("out/a.glb", 2000);
    assert_prints(RUN("convert", "a.usda", "-o", "out"), 0, done); /* part.usda is newer */
    assert_int_equal(truncate("out/a.glb", 600), 0);
    assert_prints(RUN("convert", "a.usda", "-o", "out"), 0, done);
    assert_prints(RUN("convert", "a.usda", "-o", "out", "--time", "3"), 0, done);

    assert_prints(RUN("convert", "a.usda", "-o", "out", "--gltf"), 0, done);
    assert_prints(RUN("convert", "a.usda", "-o", "out", "--gltf"), 0, skipped);
    assert_int_equal(truncate("out/a.bin", 4), 0);
    assert_prints(RUN("convert", "a.usda", "-o", "out", "--gltf"), 0, done);
}

static void inputs_of_one_name_stay_apart(void **state)
{
    static const char *const cases[][3] = {
        {"x/m/s.usda", "A", "out/x-m-s.glb"}, {"y/m/s.usda", "B", "out/y-m-s.glb"},
        {"t.usda", "C", "out/t-usda.glb"},    {"t.usd", "D", "out/t-usd.glb"},
        {"U.usda", "E", "out/U-1.glb"},       {"u.usda", "F", "out/u-2.glb"}};
    for (size_t i = 0; i < SC_COUNT(cases); i++)
        save_cube(cases[i][0], cases[i][1]);
    assert_prints(RUN("convert", "u.usda", "U.usda", "t.usd", "t.usda", "./x/../t.usda", "y/m/s.usda",
                      "x/m/s.usda", "-o", "out"),
                  0, "6 files: 6 converted");
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        char name[20];
        snprintf(name, sizeof name, "\"name\":\"%s\"", cases[i][1]);
        assert_contains(json_of(cases[i][2]), name);
    }
}

static void shards_share_the_work_in_any_order(void **state)
{
    save_cube("a/s.usda", "A");
    save_cube("b/s.usda", "B");
    save_cube("c.usda", "C");
    assert_int_equal(RUN("convert", "a/s.usda", "b/s.usda", "c.usda", "-o", "whole")->code, 0);
    assert_prints(RUN("convert", "a/s.usda", "b/s.usda", "c.usda", "-o", "out", "--shard", "1/2"), 0,
                  "2 converted");
    assert_prints(RUN("convert", "b/s.usda", "c.usda", "a/s.usda", "-o", "out", "--shard", "2/2"), 0,
                  "1 converted");
    assert_prints(RUN("convert", "c.usda", "b/s.usda", "a/s.usda", "-o", "out", "--shard", "1/2"), 0,
                  "2 skipped");
    assert_prints(RUN("convert", "c.usda", "-o", "out", "--shard", "9/9"), 0, "0 files");
    assert_true(are_equal("whole", "out"));
}

static void a_list_gives_the_names_and_shards_of_arguments(void **state)
{
    save_cube("a/s.usda", "A");
    save_cube("b/s.usda", "B");
    save_cube("-c d.usda", "C");
    assert_int_equal(
        RUN("convert", "-o", "first", "--shard", "1/2", "--", "a/s.usda", "b/s.usda", "-c d.usda")->code, 0);
    test_save("list", "\xEF\xBB\xBF"
                      "b/s.usda\r\n\r\n-c d.usda\n\na/s.usda");
    assert_prints(RUN("convert", "--files-from", "list", "-o", "out", "--shard", "1/2"), 0, "2 converted");
    assert_true(are_equal("first", "out"));
    assert_prints(RUN_WITH((test_setting){0}, "/bin/sh", "-c",
                           "cat list | \"$0\" convert --files-from - -o out --shard 2/2", SCRIM),
                  0, "[1/1] a/s.usda -> out/a-s.glb\n");
    test_save("short", "b/s.usda\n");
    assert_prints(RUN("convert", "a/s.usda", "--files-from", "short", "-o", "out"), 0,
                  "2 files: 0 converted, 2 skipped");
}

static void a_list_may_be_longer_than_a_command_line(void **state)
{
    save_cube("a.usda", "A");
    FILE *list = fopen("list", "w");
    assert_non_null(list);
    for (int i = 0; i < 40000; i++)
        fprintf(list, "b%0200d.usda\n", i);
    fputs("a.usda\n", list);
    fclose(list);
    assert_prints(RUN("convert", "--files-from", "list", "-o", "out", "--shard", "1/40001"), 0,
                  "[1/1] a.usda -> out/a.glb\n");
}

static void a_bad_list_is_refused(void **state)
{
    char line[PATH_MAX * 2] = {0};
    test_save("long", memset(line, 'a', sizeof line - 1));
    test_save("empty", "\r\n");
    assert_complains(RUN("convert", "--files-from", "long", "-o", "out"), 1, "long:1: the line is too long");
    assert_complains(RUN("convert", "--files-from", "empty", "-o", "out"), 1, "empty names no files");
    assert_complains(RUN("convert", "--files-from", "absent", "-o", "out"), 1, "cannot read absent");
    assert_complains(RUN("convert", "--files-from", ".", "-o", "out"), 1, "cannot read .");
    assert_complains(RUN("convert", "--files-from", SCRIM, "-o", "out"), 1, ":1: there is a NUL");
    assert_complains(RUN("convert", "--files-from", "empty", "-o", "x.glb"), 2, "with --files-from, -o must");
    assert_complains(RUN("convert", "--files-from", "a", "--files-from", "b", "-o", "out"), 2,
                     "takes one list");
    assert_int_equal(test_count_entries("."), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(one_file_is_the_same_whatever_the_threads),
        FOLDER_TEST(a_failure_leaves_the_old_output),
        FOLDER_TEST(bad_usage_is_refused),
        FOLDER_TEST(a_batch_carries_on_past_bad_files),
        FOLDER_TEST(only_a_finished_output_is_skipped),
        FOLDER_TEST(inputs_of_one_name_stay_apart),
        FOLDER_TEST(shards_share_the_work_in_any_order),
        FOLDER_TEST(a_list_gives_the_names_and_shards_of_arguments),
        FOLDER_TEST(a_list_may_be_longer_than_a_command_line),
        FOLDER_TEST(a_bad_list_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

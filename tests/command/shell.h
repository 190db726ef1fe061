/* Running a program in the test's folder, and looking at what it leaves. */
#ifndef TEST_SHELL_H
#define TEST_SHELL_H

#include <jansson.h>

#include "support/files.h"

typedef struct test_result {
    int code;
    char out[1 << 16], err[1 << 14];
} test_result;

/* Zeroed, the program runs as the test does. */
typedef struct test_setting {
    size_t file_size_limit;
    bool terminal;      /* standard output is one */
    const char *locale; /* for LC_ALL */
} test_setting;

/* `arguments` start with the program and end with NULL. A program that a signal ends fails the test. The
 * result lasts until the next run. */
const test_result *test_run(test_setting setting, const char *const *arguments);

#define RUN_WITH(setting, ...) test_run(setting, (const char *const[]){__VA_ARGS__, NULL})
#define RUN(...) RUN_WITH((test_setting){0}, SCRIM, __VA_ARGS__)

/* These check the exit code and a part of one stream. */
#define assert_prints(result, status, part) assert_says(result, status, out, part)
#define assert_complains(result, status, part) assert_says(result, status, err, part)
#define assert_says(result, status, stream, part)                          \
    do {                                                                   \
        const test_result *ran = (result);                                 \
        if (ran->code != (status))                                         \
            fail_msg("exit code %d\n%s%s", ran->code, ran->out, ran->err); \
        assert_contains(ran->stream, part);                                \
    } while (0)

/* Standard output, which must be JSON. Release it with json_decref(). */
json_t *test_json(const test_result *result);

const char *test_member(const json_t *object, const char *key);

/* The start of a file, ending in a NUL, until the next call. Returns NULL if it is missing. */
const char *test_contents(const char *name, size_t *size);

size_t test_count_entries(const char *folder);

#endif

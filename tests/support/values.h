/* Stages made of text in memory, and their answers as short text. */
#ifndef TEST_VALUES_H
#define TEST_VALUES_H

#include "scrim/scrim.h"
#include "support/test.h"

/* A text layer, less its first line. */
#define USDA(name, text)                                       \
    {                                                          \
        name,                                                  \
        {                                                      \
            "#usda 1.2\n" text, sizeof("#usda 1.2\n" text) - 1 \
        }                                                      \
    }

/* `files` ends with a NULL name, and starts with the root layer. */
scrim_status test_try_stage(scrim_context *context, const scrim_file *files, scrim_stage **stage,
                            scrim_error *error);
scrim_stage *test_values_stage(scrim_context *context, const scrim_file *files);

#define VALUES_STAGE(context, ...) test_values_stage(context, (const scrim_file[]){__VA_ARGS__, {0}})

/* Scalars with spaces between them, `>FILE` after each asset path, or "none". `where` is "/Prim.attribute"
 * or, for metadata, also "/Prim". */
typedef struct test_answer {
    char text[512];
} test_answer;

test_answer test_value_at(const scrim_stage *stage, const char *where, double time);
test_answer test_times_of(const scrim_stage *stage, const char *where);
test_answer test_metadata_of(const scrim_stage *stage, const char *where, const char *field);

#define assert_answer(answer, wanted)           \
    do {                                        \
        test_answer got_ = answer;              \
        assert_string_equal(got_.text, wanted); \
    } while (0)

#define assert_value(stage, where, time, wanted) assert_answer(test_value_at(stage, where, time), wanted)
#define assert_times(stage, where, wanted) assert_answer(test_times_of(stage, where), wanted)
#define assert_metadata(stage, where, field, wanted) \
    assert_answer(test_metadata_of(stage, where, field), wanted)

/* For test_every_allocation(): opens the `files`, reads every attribute, flattens and writes the result. */
scrim_status test_read_everything(scrim_context *context, const void *files);

#endif

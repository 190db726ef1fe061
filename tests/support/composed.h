/* Stages from text in memory, and what they compose to, as strings that a test can state. */
#ifndef TEST_COMPOSED_H
#define TEST_COMPOSED_H

#include "scrim/scrim.h"
#include "support/test.h"

/* Layers as pairs of a name and its text after the header line. The first is the root. */
#define LAYERS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct test_stage {
    scrim_stage *stage;
    scrim_error error;
    scrim_file files[8];
    char text[4096]; /* the latest answer */
} test_stage;

/* `options` may be NULL. Close the stage whatever the outcome. */
scrim_status test_stage_try(test_stage *t, scrim_context *context, const char *const *layers,
                            const scrim_stage_options *options);
void test_stage_open(test_stage *t, scrim_context *context, const char *const *layers);
void test_stage_close(test_stage *t);

/* "root/A b/B{v=x}": each opinion's layer and path, strongest first. */
const char *test_opinions(test_stage *t, const char *path);

/* "A B": the names of a prim's children. */
const char *test_children(test_stage *t, const char *path);

/* "cycle missing-prim": the codes of the stage's diagnostics. */
const char *test_codes(test_stage *t);

/* The strings of a value, which is released, with spaces between. */
const char *test_strings(test_stage *t, scrim_value *value);

const char *test_targets(test_stage *t, const char *path, const char *property);

/* A single double; NaN if the attribute has no value. */
double test_double(test_stage *t, const char *path, const char *attribute, double time);

#endif

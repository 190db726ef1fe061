/* What the grid's tests share. */
#ifndef TEST_GRID_SUPPORT_H
#define TEST_GRID_SUPPORT_H

#include <stdlib.h>

#include "grid/grid.h"
#include "support/files.h"

#define BYTES(literal) ((scrim_bytes){"" literal, sizeof(literal) - 1})
#define TEXT_BYTES(text) ((scrim_bytes){text, strlen(text)})
#define VECTORS SOURCE_DIR "/tests/data/grid/"

#define assert_ok(call) assert_int_equal(call, SCRIM_OK)

/* The call takes `&error`. */
#define assert_refused(call, wanted, part)    \
    do {                                      \
        scrim_error error = {0};              \
        assert_int_equal(call, wanted);       \
        assert_contains(error.message, part); \
    } while (0)

/* A writer into one buffer, which it first empties. test_written() has a NUL after it. */
scrim_writer test_output(void);
scrim_bytes test_written(void);

/* 5c81NNNN-0a1b-4c2d-8e3f-0123456789ab, as in the vectors. */
scrim_uuid test_uuid(unsigned number);

scrim_grid_material test_load_material(scrim_context *context, const char *name);

void assert_same_bytes(scrim_bytes a, scrim_bytes b);
void assert_same_material(const scrim_grid_material *a, const scrim_grid_material *b);

void test_save_bytes(const char *name, scrim_bytes bytes);

#endif

/* What every unit test starts from: cmocka, and a context whose heap is watched. */
#ifndef TEST_H
#define TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/context.h"

/* A test whose `*state` is a fresh context. It fails if it leaks. */
#define CONTEXT_TEST(function) \
    cmocka_unit_test_setup_teardown(function, test_context_setup, test_context_teardown)

int test_context_setup(void **state);
int test_context_teardown(void **state);

/* Runs `work` on one thread, refusing its first allocation, then its second, and so on. Each run must return
 * SCRIM_ERROR_MEMORY and leak nothing, until one is refused nothing and returns SCRIM_OK. With
 * SCRIM_TEST_STRIDE=N in the environment, only every Nth is tried. */
void test_every_allocation(scrim_status (*work)(scrim_context *context, const void *input),
                           const void *input);

#define assert_contains(text, part)                                 \
    do {                                                            \
        if (!strstr(text, part))                                    \
            fail_msg("\"%s\" does not contain \"%s\"", text, part); \
    } while (0)

/* For a scrim_writer that fails. */
bool test_refuse(void *user, const void *data, size_t size);

/* A seeded generator, so that a failure can be repeated. */
uint64_t test_random(uint64_t *seed);

#endif

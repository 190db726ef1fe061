#include "support/test.h"

#include <stdlib.h>

#include "base/hash.h"

typedef struct test_heap {
    atomic_size_t live_bytes, requests;
    size_t refuse_at; /* the number of the request to refuse; 0 for none */
} test_heap;

static void *heap_resize(void *user, void *memory, size_t old_size, size_t new_size)
{
    test_heap *heap = user;
    if (new_size && ++heap->requests == heap->refuse_at)
        return NULL;
    heap->live_bytes += new_size - old_size;
    if (new_size)
        return realloc(memory, new_size);
    free(memory);
    return NULL;
}

int test_context_setup(void **state)
{
    test_heap *heap = calloc(1, sizeof *heap);
    *state = scrim_context_create(&SCRIM_CONTEXT_OPTIONS(.threads = 4, .allocator = {heap_resize, heap}));
    return *state ? 0 : -1;
}

int test_context_teardown(void **state)
{
    scrim_context *context = *state;
    test_heap *heap = context->options.allocator.user;
    scrim_context_release(context);
    size_t leaked = heap->live_bytes;
    free(heap);
    if (leaked)
        print_error("%zu bytes leaked\n", leaked);
    return leaked ? -1 : 0;
}

void test_every_allocation(scrim_status (*work)(scrim_context *context, const void *input), const void *input)
{
    const char *stride = getenv("SCRIM_TEST_STRIDE");
    size_t step = stride ? strtoul(stride, NULL, 10) : 1;
    assert_true(step > 0);
    for (size_t turn = 1;; turn += step) {
        test_heap heap = {0};
        scrim_context *context =
            scrim_context_create(&SCRIM_CONTEXT_OPTIONS(.threads = 1, .allocator = {heap_resize, &heap}));
        heap.refuse_at = heap.requests + turn;
        scrim_status status = work(context, input);
        scrim_context_release(context);

        bool refused = heap.requests >= heap.refuse_at;
        assert_int_equal(status, refused ? SCRIM_ERROR_MEMORY : SCRIM_OK);
        assert_int_equal(heap.live_bytes, 0);
        if (!refused) {
            assert_true(turn > 1); /* otherwise the sweep tested nothing */
            return;
        }
    }
}

bool test_refuse(void *user, const void *data, size_t size)
{
    return false;
}

uint64_t test_random(uint64_t *seed)
{
    return sc_hash_mix(0, ++*seed);
}

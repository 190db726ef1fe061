/* Reads the input as JSON. The source of each value that it holds must read as a value of the same kind. */
#include <stdlib.h>

#include "base/json_read.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(sc_arena *arena, const sc_json_value *value)
{
    const sc_json_value *again;
    if (sc_json_read(arena, value->source, &again, NULL) != SCRIM_OK || again->kind != value->kind ||
        again->count != value->count)
        abort();
    for (size_t i = 0; value->kind >= SC_JSON_ARRAY && i < value->count; i++)
        check(arena, &value->items[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    scrim_context *context = scrim_context_create(&SCRIM_CONTEXT_OPTIONS(.threads = 1));
    sc_arena arena = SC_ARENA(context);
    const sc_json_value *value;
    if (sc_json_read(&arena, (sc_str){(const char *)data, size}, &value, NULL) == SCRIM_OK)
        check(&arena, value);
    sc_arena_release(&arena);
    scrim_context_release(context);
    return 0;
}

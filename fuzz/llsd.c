/* Any bytes as LLSD. What is read must come back the same through each encoding that can hold it. */
#include <math.h>
#include <stdlib.h>

#include "grid/grid.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool same(const scrim_llsd *a, const scrim_llsd *b)
{
    if (a->type != b->type || a->count != b->count)
        return false;
    for (uint32_t i = 0; a->type == SCRIM_LLSD_ARRAY && i < a->count; i++)
        if (!same(&a->items[i], &b->items[i]))
            return false;
    for (uint32_t i = 0; a->type == SCRIM_LLSD_MAP && i < a->count; i++) {
        const scrim_llsd_member *x = &a->members[i], *y = &b->members[i];
        if (!sc_str_equal((sc_str){x->key, x->key_size}, (sc_str){y->key, y->key_size}) ||
            !same(&x->value, &y->value))
            return false;
    }
    switch (a->type) {
    case SCRIM_LLSD_BOOLEAN:
        return a->boolean == b->boolean;
    case SCRIM_LLSD_INTEGER:
        return a->integer == b->integer;
    case SCRIM_LLSD_REAL:
    case SCRIM_LLSD_DATE: /* whose text stops at 15 decimals */
        return a->real == b->real || (isnan(a->real) && isnan(b->real)) ||
               (a->type == SCRIM_LLSD_DATE && fabs(a->real - b->real) < 1e-14);
    case SCRIM_LLSD_UUID:
        return sc_uuid_equal(a->uuid, b->uuid);
    case SCRIM_LLSD_STRING:
    case SCRIM_LLSD_URI:
    case SCRIM_LLSD_BINARY:
        return memcmp(a->text, b->text, a->count + 1) == 0;
    default:
        return true;
    }
}

static void write_and_read(scrim_context *context, const scrim_llsd *value, scrim_llsd_encoding encoding)
{
    sc_text text;
    sc_text_init(&text, context);
    scrim_llsd *again = NULL;
    size_t consumed;
    if (scrim_llsd_write(context, value, encoding, true, sc_text_writer(&text), NULL) == SCRIM_OK
            ? scrim_llsd_read(context, (scrim_bytes){text.data, text.size}, SCRIM_LLSD_AS_DETECTED, &again,
                              &consumed, NULL) != SCRIM_OK ||
                  consumed != text.size || !same(value, again)
            : encoding == SCRIM_LLSD_AS_BINARY)
        abort();
    scrim_llsd_release(again);
    sc_text_release(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static scrim_context *context;
    if (!context && !(context = scrim_context_create(NULL)))
        abort();
    scrim_llsd *value;
    scrim_error error;
    size_t consumed;
    if (scrim_llsd_read(context, (scrim_bytes){data, size}, SCRIM_LLSD_AS_DETECTED, &value, &consumed,
                        &error) != SCRIM_OK) {
        if (error.offset > size || strncmp(error.message, "byte ", 5) != 0)
            abort();
        return 0;
    }
    if (consumed > size)
        abort();
    for (scrim_llsd_encoding encoding = SCRIM_LLSD_AS_BINARY; encoding <= SCRIM_LLSD_AS_NOTATION; encoding++)
        write_and_read(context, value, encoding);
    scrim_llsd_release(value);
    return 0;
}

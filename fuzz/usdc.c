/* Any bytes as a crate file: every stored value is loaded, and what can be written must read back. */
#include <stdlib.h>

#include "format/format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void load_values(const sc_layer *layer, const sc_spec *spec, sc_arena *arena)
{
    scrim_error error;
    for (uint32_t f = 0; f < spec->field_count; f++) {
        sc_value value = spec->fields[f].value;
        const sc_samples *samples = sc_value_is(&value, SC_TYPE_TIME_SAMPLES) ? value.data : NULL;
        for (uint32_t i = 0; i < (samples ? samples->count : 1); i++) {
            sc_value loaded = samples ? sc_samples_value(samples, i) : value;
            if (sc_layer_load(layer, &loaded, arena, &error) == SCRIM_OK && loaded.flags & SC_VALUE_STORED)
                abort();
            sc_arena_reset(arena);
        }
    }
    for (unsigned kind = 0; kind < SC_MEMBER_KINDS; kind++) {
        sc_spec_list members = sc_spec_members(spec, (sc_member_kind)kind);
        for (uint32_t i = 0; i < members.count; i++) {
            if (sc_spec_find(layer, spec, (sc_member_kind)kind, members.items[i]->name) != members.items[i])
                abort();
            load_values(layer, members.items[i], arena);
        }
    }
}

static bool read_back(void *context, const void *data, size_t size)
{
    sc_layer *layer = sc_layer_create(context, 0);
    if (layer && sc_usdc_read(layer, (scrim_bytes){data, size}, NULL) == SCRIM_ERROR_FORMAT)
        abort();
    sc_layer_release(layer);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    scrim_context *context = scrim_context_create(&SCRIM_CONTEXT_OPTIONS(.threads = 1));
    scrim_context_set_limit(context, SCRIM_LIMIT_MEMORY, 256 << 20);
    sc_layer *layer = sc_layer_create(context, 0);
    scrim_error error;
    if (sc_usdc_read(layer, (scrim_bytes){data, size}, &error) == SCRIM_OK) {
        sc_arena arena = SC_ARENA(context);
        load_values(layer, &layer->root, &arena);
        sc_arena_release(&arena);
        if (sc_usda_write(layer, sc_discarding_writer(), &error) == SCRIM_ERROR_IO)
            abort();
#if defined(SCRIM_USDC_WRITER)
        if (sc_usdc_write(layer, (scrim_writer){read_back, context}, &error) == SCRIM_ERROR_IO)
            abort();
#endif
    }
    sc_layer_release(layer);
    scrim_context_release(context);
    return 0;
}

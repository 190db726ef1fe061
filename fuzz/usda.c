/* Reads the input as a text layer. Whatever loads must write as text that loads and writes the same again. */
#include <stdlib.h>

#include "format/format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool rewrite(sc_str text, sc_text *out)
{
    scrim_error error;
    sc_layer *layer = sc_layer_create(out->context, 0);
    bool loaded = layer && sc_usda_read(layer, text, &error) == SCRIM_OK;
    if (loaded && sc_usda_write(layer, sc_text_writer(out), &error) != SCRIM_OK)
        abort();
    sc_layer_release(layer);
    return loaded;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Arrays are parsed on the spot with one thread, and put off with two. */
    scrim_context *context = scrim_context_create(&SCRIM_CONTEXT_OPTIONS(.threads = 1 + size % 2));
    sc_text first, second;
    sc_text_init(&first, context);
    sc_text_init(&second, context);
    if (rewrite((sc_str){(const char *)data, size}, &first) &&
        !(rewrite(sc_text_str(&first), &second) && sc_str_equal(sc_text_str(&first), sc_text_str(&second))))
        abort();
    sc_text_release(&first);
    sc_text_release(&second);
    scrim_context_release(context);
    return 0;
}

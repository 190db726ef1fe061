/* Reads the input as a MaterialX document. Whatever loads must write as a text layer that loads. */
#include <stdlib.h>

#include "format/format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    scrim_context *context = scrim_context_create(&SCRIM_CONTEXT_OPTIONS(.threads = 1));
    sc_layer *layer = sc_layer_create(context, 0), *again = sc_layer_create(context, 0);
    scrim_error error;
    sc_text text;
    sc_text_init(&text, context);
    if (sc_mtlx_read(layer, NULL, (scrim_bytes){data, size}, &error) == SCRIM_OK &&
        (sc_usda_write(layer, sc_text_writer(&text), &error) != SCRIM_OK ||
         sc_usda_read(again, sc_text_str(&text), &error) != SCRIM_OK))
        abort();
    sc_text_release(&text);
    sc_layer_release(layer);
    sc_layer_release(again);
    scrim_context_release(context);
    return 0;
}

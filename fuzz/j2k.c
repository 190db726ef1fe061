/* Any bytes as a grid's texture. What is decoded must come back the same from the encoder. */
#include <stdlib.h>

#include "grid/usd/j2k.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    scrim_context *context = scrim_context_create(NULL);
    scrim_context_set_limit(context, SCRIM_LIMIT_IMAGE_PIXELS, 1 << 14);
    sc_arena arena = SC_ARENA(context);
    sc_pixels pixels, again;
    scrim_bytes file;
    if (sc_j2k_decode(&arena, (scrim_bytes){data, size}, &pixels, NULL) == SCRIM_OK &&
        SC_MIN(pixels.width, pixels.height) >= SC_J2K_LEAST_SIDE &&
        (!sc_j2k_encode(&arena, &pixels, &file) || sc_j2k_decode(&arena, file, &again, NULL) != SCRIM_OK ||
         memcmp(pixels.rgba, again.rgba, sc_pixel_count(&pixels) * sizeof *pixels.rgba) != 0))
        abort();
    sc_arena_release(&arena);
    scrim_context_release(context);
    return 0;
}

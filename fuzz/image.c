/* Any bytes as an image file: the check must stay within them, and what it accepts must make sense. Small
 * ones are decoded too, unless that is the work of a shared library. */
#include <stdlib.h>

#include "image/pixels.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static scrim_context *context;
    if (!context && !(context = scrim_context_create(NULL)))
        abort();
    scrim_context_set_limit(context, SCRIM_LIMIT_IMAGE_PIXELS, 1 << 16);
    sc_image_info info;
    scrim_error error;
    if (sc_image_check(context, (scrim_bytes){data, size}, &info, &error) == SCRIM_OK &&
        (!info.width || !info.height || !info.bits || info.channels < 1 || info.channels > 4))
        abort();
    sc_arena arena = SC_ARENA(context);
    sc_transcoded png;
    if (info.format != SC_IMAGE_EXR && info.format != SC_IMAGE_TIFF &&
        sc_image_transcode(&arena, (scrim_bytes){data, size}, size % 2, &png, &error) == SCRIM_OK &&
        (png.info.width != info.width || png.info.height != info.height))
        abort();
    sc_arena_release(&arena);
    return 0;
}

/* Any bytes as an image file: the check must stay within them, and what it accepts must make sense. */
#include <stdlib.h>

#include "image/image.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static scrim_context *context;
    if (!context && !(context = scrim_context_create(NULL)))
        abort();
    sc_image_info info;
    scrim_error error;
    if (sc_image_check(context, (scrim_bytes){data, size}, &info, &error) == SCRIM_OK &&
        (!info.width || !info.height || !info.bits || info.channels < 1 || info.channels > 4))
        abort();
    return 0;
}

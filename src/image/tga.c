/* TGA: the file must hold every pixel. */
#include "image/formats.h"

enum { HEADER_SIZE = 18, TYPE_PALETTE = 1, TYPE_GREY = 3, RUN_CODED = 8, REPEATS = 0x80 };

static bool holds_runs(const uint8_t *data, size_t size, uint64_t pixels, size_t pixel_size)
{
    size_t at = 0;
    uint64_t done = 0;
    while (done < pixels && at < size) {
        size_t count = data[at] % REPEATS + 1U;
        at += 1 + pixel_size * (data[at] & REPEATS ? 1 : count);
        done += count;
    }
    return done >= pixels && at <= size;
}

const char *sc_tga_fault(const uint8_t *data, size_t size, sc_image_info *info)
{
    unsigned type = data[2] & (RUN_CODED - 1), depth = data[16];
    unsigned color_depth = type == TYPE_PALETTE ? data[7] : depth;
    info->width = sc_little16(data + 12);
    info->height = sc_little16(data + 14);
    info->bits = 8;
    info->channels = color_depth == 32 ? 4 : color_depth == 8 ? 1 : type == TYPE_GREY && depth == 16 ? 2 : 3;
    size_t start = HEADER_SIZE + data[0] + (data[1] ? sc_little16(data + 5) * ((data[7] + 7U) / 8) : 0);
    if (start > size)
        return SC_CUT_SHORT;
    uint64_t pixels = (uint64_t)info->width * info->height;
    size_t pixel_size = (depth + 7) / 8;
    bool whole = data[2] & RUN_CODED ? holds_runs(data + start, size - start, pixels, pixel_size)
                                     : pixels * pixel_size <= size - start;
    return whole ? NULL : SC_CUT_SHORT;
}

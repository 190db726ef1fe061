/* BMP: the header must be one that browsers know, and the file must hold every row. */
#include "image/formats.h"

enum { FILE_HEADER = 14, CORE_HEADER = 12, INFO_HEADER = 40, LARGEST_SIDE = 65535 };
enum { PLAIN, RLE8, RLE4, BIT_FIELDS, ALPHA_BIT_FIELDS = 6 };

typedef struct header {
    uint32_t size, depth, compression, colour_count;
    bool top_down;
} header;

static header read_header(const uint8_t *at, sc_image_info *info)
{
    header h = {.size = sc_little32(at)};
    if (h.size == CORE_HEADER) {
        info->width = sc_little16(at + 4);
        info->height = sc_little16(at + 6);
        h.depth = sc_little16(at + 10);
        return h;
    }
    uint32_t height = sc_little32(at + 8);
    h.top_down = height > INT32_MAX;
    info->width = sc_little32(at + 4);
    info->height = h.top_down ? 0 - height : height;
    h.depth = sc_little16(at + 14);
    h.compression = sc_little32(at + 16);
    h.colour_count = sc_little32(at + 32);
    return h;
}

static bool is_known_layout(const header *h)
{
    switch (h->compression) {
    case PLAIN:
        return h->depth == 24 || (h->depth && h->depth <= 32 && !(h->depth & (h->depth - 1)));
    case RLE8:
    case RLE4:
        return !h->top_down && h->depth == (h->compression == RLE8 ? 8 : 4);
    case BIT_FIELDS:
    case ALPHA_BIT_FIELDS:
        return h->depth == 16 || h->depth == 32;
    default:
        return false;
    }
}

/* Each channel's bits must be one run. */
static bool are_valid_masks(const uint8_t *masks, size_t count, uint32_t depth)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t mask = sc_little32(masks + 4 * i) & UINT32_MAX >> (32 - depth);
        if ((mask + (mask & (0 - mask))) & mask)
            return false;
    }
    return true;
}

static size_t palette_size(const header *h)
{
    uint32_t most = h->depth > 8 ? 0 : 1U << h->depth;
    return (size_t)(h->colour_count ? SC_MIN(h->colour_count, most) : most) *
           (h->size == CORE_HEADER ? 3 : 4);
}

/* Follows the runs, which are pairs of a count and a value; a count of 0 starts a command. */
static const char *check_runs(const uint8_t *data, size_t size, uint32_t depth, const sc_image_info *info)
{
    enum { END_OF_ROW, END_OF_IMAGE, MOVE };
    uint32_t x = 0, y = 0;
    for (size_t at = 0; at + 2 <= size && y < info->height;) {
        uint32_t count = data[at], value = data[at + 1];
        at += 2;
        if (!count && value == END_OF_IMAGE)
            return NULL;
        if (count) {
            x = SC_MIN(x + count, info->width);
        } else if (value == END_OF_ROW) {
            x = 0;
            y++;
        } else if (value != MOVE) {
            x += value;
            at += (value * depth + 15) / 16 * 2;
        } else if (at + 2 <= size) {
            x += data[at++];
            y += data[at++];
        }
        if (x > info->width)
            return "its runs pass the edge of the image";
    }
    return y < info->height ? SC_CUT_SHORT : NULL;
}

const char *sc_bmp_fault(const uint8_t *data, size_t size, sc_image_info *info)
{
    if (size < FILE_HEADER + CORE_HEADER || sc_little32(data + FILE_HEADER) > size - FILE_HEADER)
        return SC_CUT_SHORT;
    uint32_t version = sc_little32(data + FILE_HEADER);
    if (version != CORE_HEADER && version != INFO_HEADER && version != 52 && version != 56 && version != 64 &&
        version != 108 && version != 124)
        return "its header is of an unknown version";
    header h = read_header(data + FILE_HEADER, info);
    if (!is_known_layout(&h))
        return "its bit depth and compression are not valid together";
    if (info->width > LARGEST_SIDE || info->height > LARGEST_SIDE)
        return SC_TOO_LARGE;

    /* The masks have one place, whether or not the header is long enough to include them. */
    size_t mask_count = h.compression < BIT_FIELDS                          ? 0
                        : h.compression == ALPHA_BIT_FIELDS || h.size >= 56 ? 4
                                                                            : 3;
    size_t headers_end = FILE_HEADER + SC_MAX(h.size, mask_count ? INFO_HEADER + 4 * mask_count : 0);
    size_t start = sc_little32(data + 10);
    if (start && start < headers_end)
        return "its pixel data starts inside its header";
    start = SC_MAX(start, headers_end + palette_size(&h));
    if (start > size)
        return SC_CUT_SHORT;
    if (mask_count && !are_valid_masks(data + FILE_HEADER + INFO_HEADER, mask_count, h.depth))
        return "its channel masks are not valid";
    info->bits = 8;
    info->channels = mask_count == 4 && sc_little32(data + FILE_HEADER + INFO_HEADER + 12) ? 4 : 3;

    if (h.compression == RLE8 || h.compression == RLE4)
        return check_runs(data + start, size - start, h.depth, info);
    uint64_t row_bytes = ((uint64_t)info->width * h.depth + 31) / 32 * 4;
    return row_bytes * info->height > size - start ? SC_CUT_SHORT : NULL;
}

/* PNG: the chunks that the pixels depend on must be whole and match their CRCs. Damage to others is let by.
 */
#include "image/crc.h"
#include "image/formats.h"

enum {
    SIGNATURE_SIZE = 8,
    CHUNK_OVERHEAD = 12,
    TYPE_PALETTE = 3,
    DEFLATE_MOST_GROWTH = 1032,
    LARGEST_SIDE = 1000000
};

typedef struct chunk {
    const uint8_t *tag, *data;
    size_t size;
} chunk;

typedef struct reader {
    const uint8_t *at, *end;
    chunk current;
    sc_image_info *info;
    unsigned type, pixel_bits;
    bool has_palette;
} reader;

static bool next_chunk(reader *png)
{
    size_t left = (size_t)(png->end - png->at);
    if (left < CHUNK_OVERHEAD || sc_big32(png->at) > left - CHUNK_OVERHEAD)
        return false;
    png->current = (chunk){png->at + 4, png->at + 8, sc_big32(png->at)};
    png->at += CHUNK_OVERHEAD + png->current.size;
    return true;
}

static bool is_intact(chunk c)
{
    return sc_crc32(c.tag, 4 + c.size) == sc_big32(c.data + c.size);
}

static const char *read_header(reader *png)
{
    /* By colour type: the number of samples, and a bit for each depth that is allowed. */
    static const uint8_t samples[7] = {1, 0, 3, 1, 2, 0, 4}, depths[7] = {31, 0, 24, 15, 24, 0, 24};
    if (!next_chunk(png))
        return SC_CUT_SHORT;
    const uint8_t *header = png->current.data;
    if (!sc_tag_is(png->current.tag, "IHDR") || png->current.size != 13)
        return "it does not start with an IHDR chunk";
    if (!is_intact(png->current))
        return "its IHDR chunk fails its checksum";
    uint8_t depth = header[8], type = header[9];
    if (type >= SC_COUNT(depths) || !(depth & depths[type]) || depth & (depth - 1))
        return "its colour type and bit depth are not valid together";
    if (header[10] != 0 || header[11] != 0 || header[12] > 1)
        return "it names an unknown compression, filter or interlace method";
    png->type = type;
    png->pixel_bits = (unsigned)depth * samples[type];
    png->info->width = sc_big32(header);
    png->info->height = sc_big32(header + 4);
    png->info->bits = type == TYPE_PALETTE ? 8 : depth;
    png->info->channels = type == TYPE_PALETTE ? 3 : samples[type];
    return SC_MAX(png->info->width, png->info->height) > LARGEST_SIDE ? SC_TOO_LARGE : NULL;
}

static void read_ancillary(const reader *png)
{
    chunk c = png->current;
    sc_image_info *info = png->info;
    if (sc_tag_is(c.tag, "gAMA") && c.size == 4 && is_intact(c))
        info->gamma = sc_big32(c.data);
    else if (sc_tag_is(c.tag, "sRGB") && c.size == 1 && is_intact(c))
        info->marked_srgb = true;
    else if (sc_tag_is(c.tag, "tRNS") && info->channels % 2 && is_intact(c))
        info->channels++;
}

static const char *read_palette(reader *png)
{
    size_t size = png->current.size;
    if (png->has_palette)
        return "it has two palettes";
    png->has_palette = true;
    if (!is_intact(png->current))
        return "its palette fails its checksum";
    return size < 3 || size > 3 * 256 ? "its palette has the wrong size" : NULL;
}

/* Stops at the first IDAT chunk. */
static const char *read_preamble(reader *png)
{
    while (next_chunk(png)) {
        const uint8_t *tag = png->current.tag;
        const char *fault = NULL;
        if (sc_tag_is(tag, "IDAT"))
            return png->type == TYPE_PALETTE && !png->has_palette ? "its palette is missing" : NULL;
        if (sc_tag_is(tag, "fdAT") || (sc_tag_is(tag, "fcTL") && png->current.size != 26))
            fault = "its animation chunks are damaged";
        else if (tag[0] & 0x20)
            read_ancillary(png);
        else if (sc_tag_is(tag, "PLTE"))
            fault = read_palette(png);
        else
            fault = sc_tag_is(tag, "IEND") ? "it has no pixel data"
                                           : "it has an unknown or misplaced critical chunk";
        if (fault)
            return fault;
    }
    return SC_CUT_SHORT;
}

/* The two bytes of the zlib header and the first of the deflate stream. */
static bool starts_zlib(const uint8_t start[3])
{
    bool deflate = (start[0] & 0x0F) == 8 && start[0] >> 4 <= 7, needs_dictionary = start[1] & 0x20;
    return deflate && !needs_dictionary && sc_big16(start) % 31 == 0 && (start[2] & 6) != 6;
}

static const char *read_pixel_data(reader *png)
{
    uint8_t start[3] = {0};
    uint64_t total = 0;
    for (;;) {
        chunk c = png->current;
        if (!is_intact(c))
            return "its pixel data fails its checksum";
        for (size_t i = 0; i < c.size && total + i < sizeof start; i++)
            start[total + i] = c.data[i];
        total += c.size;
        /* Decoders read as far as the tag of the chunk that follows, which is usually IEND. */
        if (png->end - png->at >= 8 && !sc_tag_is(png->at + 4, "IDAT"))
            break;
        if (!next_chunk(png))
            return SC_CUT_SHORT;
    }
    if (!starts_zlib(start))
        return "its pixel data is not a zlib stream";
    uint64_t row_bytes = (uint64_t)png->info->width * png->pixel_bits / 8;
    if (row_bytes && total * DEFLATE_MOST_GROWTH / row_bytes < png->info->height)
        return "it has too little pixel data for its size";
    while (next_chunk(png) && !sc_tag_is(png->current.tag, "IEND"))
        if (sc_tag_is(png->current.tag, "IDAT") && png->current.size)
            return "its pixel data is interrupted by another chunk";
    return NULL;
}

const char *sc_png_fault(const uint8_t *data, size_t size, sc_image_info *info)
{
    reader png = {.at = data + SIGNATURE_SIZE, .end = data + size, .info = info};
    const char *fault = read_header(&png);
    if (!fault)
        fault = read_preamble(&png);
    return fault ? fault : read_pixel_data(&png);
}

/* OpenJPEG allocates for every tile, precinct and code block that a header promises, whatever follows it. So
 * the headers are walked first, and a few bytes cannot ask for gigabytes. */
#include "grid/grid.h"
#include "grid/usd/j2k.h"

enum { SOC = 0xFF4F, SIZ = 0xFF51, COD = 0xFF52, COC = 0xFF53, SOT = 0xFF90, SOD = 0xFF93, EOC = 0xFFD9 };
enum { SIZ_COMPONENTS = 42, MOST_LEVELS = 32 };
enum {
    MOST_COMPONENTS = 5, /* an avatar's baked textures have a mask after alpha */
    MOST_TILES = 1024,
    MOST_LAYERS = 100,
    MOST_BLOCKS = 1 << 16 /* in one resolution of one component */
};

typedef struct walker {
    const uint8_t *bytes;
    size_t size;
    uint64_t width, height;
    scrim_error *error;
} walker;

/* Big-endian; 0 past the end. */
static uint32_t number_at(const walker *w, size_t at, size_t size)
{
    uint32_t number = 0;
    for (size_t i = 0; i < size && at + size <= w->size; i++)
        number = number << 8 | w->bytes[at + i];
    return number;
}

static scrim_status check_components(const walker *w)
{
    uint32_t count = number_at(w, SIZ_COMPONENTS - 2, 2);
    if (count > MOST_COMPONENTS)
        return sc_grid_too_many(w->error, "channels", count, MOST_COMPONENTS);
    for (size_t i = 0, at = SIZ_COMPONENTS; i < SC_MAX(count, 1); i++, at += 3)
        if (!count || number_at(w, at, 1) >= 16 || number_at(w, at + 1, 2) != 0x0101)
            return sc_grid_malformed(w->error, at,
                                     "a channel must be unsigned, of full size and at most 16 bits");
    return SCRIM_OK;
}

static scrim_status check_size(walker *w, const scrim_context *context)
{
    uint64_t sides[2], tiles = 1;
    for (size_t k = 0; k < 2; k++) {
        size_t at = 8 + 4 * k;
        uint64_t end = number_at(w, at, 4), start = number_at(w, at + 8, 4), tile = number_at(w, at + 16, 4),
                 tile_start = number_at(w, at + 24, 4);
        if (end <= start || !tile || tile_start > start)
            return sc_grid_malformed(w->error, at, "the image or its tiles have no size");
        if ((sides[k] = end - start) > SC_J2K_MOST_SIDE)
            return sc_grid_too_many(w->error, "pixels on a side", sides[k], SC_J2K_MOST_SIDE);
        tiles *= (end - tile_start + tile - 1) / tile;
    }
    w->width = sides[0];
    w->height = sides[1];
    if (w->width * w->height > context->limits[SCRIM_LIMIT_IMAGE_PIXELS])
        return sc_fail_limit(context, w->error, SCRIM_LIMIT_IMAGE_PIXELS, "the image is too large");
    return tiles > MOST_TILES ? sc_grid_too_many(w->error, "tiles", tiles, MOST_TILES) : SCRIM_OK;
}

/* `at` is the count of levels, which the sizes of code blocks and of precincts follow. */
static scrim_status check_style(const walker *w, size_t at, bool has_precincts)
{
    uint32_t levels = number_at(w, at, 1);
    if (levels > MOST_LEVELS)
        return sc_grid_malformed(w->error, at, "there are too many resolutions");
    for (uint32_t level = 0; level <= levels; level++) {
        uint32_t precinct = has_precincts ? number_at(w, at + 5 + level, 1) : 0xFF;
        uint32_t across = SC_MIN(number_at(w, at + 1, 1) + 2, precinct & 15) + levels - level,
                 down = SC_MIN(number_at(w, at + 2, 1) + 2, precinct >> 4) + levels - level;
        uint64_t blocks = (((w->width - 1) >> across) + 1) * (((w->height - 1) >> down) + 1);
        if (blocks > MOST_BLOCKS)
            return sc_grid_too_many(w->error, "code blocks", blocks, MOST_BLOCKS);
    }
    return SCRIM_OK;
}

static scrim_status check_segment(const walker *w, uint32_t marker, size_t at)
{
    uint32_t layers = marker == COD ? number_at(w, at + 6, 2) : 0;
    if (layers > MOST_LAYERS)
        return sc_grid_too_many(w->error, "quality layers", layers, MOST_LAYERS);
    if (marker == COD)
        return check_style(w, at + 9, number_at(w, at + 4, 1) & 1);
    return marker == COC ? check_style(w, at + 6, number_at(w, at + 5, 1) & 1) : SCRIM_OK;
}

/* The decoder searches the body of a segment that it does not know for others, which this walk would miss. */
static bool is_known(uint32_t marker)
{
    static const uint8_t codes[] = {0x50, 0x52, 0x53, 0x55, 0x57, 0x58, 0x59, 0x5C,
                                    0x5D, 0x5E, 0x5F, 0x60, 0x61, 0x63, 0x64, 0x90};
    return marker >> 8 == 0xFF && memchr(codes, (int)(marker & 0xFF), sizeof codes);
}

static scrim_status check_headers(const walker *w)
{
    size_t at = 4 + number_at(w, 4, 2), part_end = 0;
    for (uint32_t marker; at != w->size && (marker = number_at(w, at, 2)) != EOC;) {
        if (marker == SOD && part_end > at) {
            at = part_end;
            continue;
        }
        size_t end = at + 2 + number_at(w, at + 2, 2), part_size = number_at(w, at + 6, 4);
        if (end > w->size || (marker == SOT && part_size > w->size - at))
            return sc_grid_malformed(w->error, SC_MIN(at, w->size), "the image is cut short");
        if (!is_known(marker) || end < at + 4)
            return sc_grid_malformed(w->error, at, "a marker is damaged");
        if (marker == SOT)
            part_end = part_size ? at + part_size : w->size;
        SC_TRY(check_segment(w, marker, at));
        at = end;
    }
    return part_end ? SCRIM_OK : sc_grid_malformed(w->error, at, "the image is cut short");
}

scrim_status sc_j2k_check(const scrim_context *context, scrim_bytes file, scrim_error *error)
{
    walker w = {file.data, file.size, .error = error};
    if (number_at(&w, 0, 2) != SOC || number_at(&w, 2, 2) != SIZ)
        return sc_grid_malformed(error, 0, "it is not a JPEG 2000 codestream");
    if (file.size < SIZ_COMPONENTS + 3)
        return sc_grid_malformed(error, file.size, "the image is cut short");
    if (file.size > context->limits[SCRIM_LIMIT_GRID_BYTES])
        return sc_fail_limit(context, error, SCRIM_LIMIT_GRID_BYTES, "the texture is too large");
    SC_TRY(check_size(&w, context));
    SC_TRY(check_components(&w));
    return check_headers(&w);
}

#include <stdlib.h>

#include "image/crc.h"
#include "image/deflate.h"
#include "image/pixels.h"

enum { TYPE_COLOR = 2, TYPE_ALPHA = 4, FILTER_PAETH = 4 };

static uint8_t color_type(const sc_pixels *pixels)
{
    uint8_t type = 0;
    for (size_t i = 0; i < sc_pixel_count(pixels); i++) {
        const uint8_t *p = pixels->rgba[i];
        type |= (p[0] != p[1] || p[0] != p[2] ? TYPE_COLOR : 0) | (p[3] < 255 ? TYPE_ALPHA : 0);
    }
    return type;
}

static int paeth(int left, int above, int corner)
{
    int to_left = abs(above - corner), to_above = abs(left - corner),
        to_corner = abs(left + above - 2 * corner);
    return to_left <= to_above && to_left <= to_corner ? left : to_above <= to_corner ? above : corner;
}

/* Paeth's predictor suits nearly every texture, so no other is tried. */
static void filter_rows(const sc_pixels *pixels, const uint8_t *channels, size_t channel_count, uint8_t *out)
{
    static const uint8_t outside[4];
    uint8_t(*at)[4] = pixels->rgba;
    for (uint32_t y = 0; y < pixels->height; y++) {
        *out++ = FILTER_PAETH;
        for (uint32_t x = 0; x < pixels->width; x++, at++) {
            const uint8_t *left = x ? *(at - 1) : outside, *above = y ? *(at - pixels->width) : outside,
                          *corner = x && y ? *(at - pixels->width - 1) : outside;
            for (const uint8_t *k = channels; k < channels + channel_count; k++)
                *out++ = (uint8_t)((*at)[*k] - paeth(left[*k], above[*k], corner[*k]));
        }
    }
}

static uint32_t adler32(const uint8_t *data, size_t size)
{
    enum { MODULUS = 65521, RUN = 5552 }; /* the longest run that cannot overflow */
    uint32_t low = 1, high = 0;
    for (size_t at = 0; at < size; low %= MODULUS, high %= MODULUS)
        for (size_t end = SC_MIN(at + RUN, size); at < end; at++)
            high += low += data[at];
    return high << 16 | low;
}

static void store_big32(char *at, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        at[i] = (char)(value >> (24 - 8 * i));
}

static void add_big32(sc_text *png, uint32_t value)
{
    char bytes[4];
    store_big32(bytes, value);
    sc_text_add(png, (sc_str){bytes, 4});
}

/* Gives the place of the tag. */
static size_t begin_chunk(sc_text *png, const char tag[4])
{
    add_big32(png, 0);
    sc_text_add(png, (sc_str){tag, 4});
    return png->size - 4;
}

static void end_chunk(sc_text *png, size_t tag)
{
    if (png->status != SCRIM_OK)
        return;
    store_big32(png->data + tag - 4, (uint32_t)(png->size - tag - 4));
    add_big32(png, sc_crc32(png->data + tag, png->size - tag));
}

static bool add_pixel_data(sc_text *png, const sc_pixels *pixels, uint8_t type)
{
    static const uint8_t grey[] = {0, 3}, color[] = {0, 1, 2, 3};
    size_t channel_count = (type & TYPE_COLOR ? 3U : 1U) + (type & TYPE_ALPHA ? 1U : 0U);
    size_t size = (1 + channel_count * pixels->width) * pixels->height;
    uint8_t *rows = sc_alloc(png->context, size);
    if (!rows)
        return false;
    filter_rows(pixels, type & TYPE_COLOR ? color : grey, channel_count, rows);
    size_t chunk = begin_chunk(png, "IDAT");
    sc_text_add(png, SC_STR("\x78\x01"));
    bool packed = sc_deflate(rows, size, png);
    add_big32(png, adler32(rows, size));
    end_chunk(png, chunk);
    sc_free(png->context, rows, size);
    return packed;
}

bool sc_png_encode(sc_arena *arena, const sc_pixels *pixels, scrim_bytes *file)
{
    uint8_t type = color_type(pixels);
    sc_text png;
    sc_text_init(&png, arena->context);
    sc_text_add(&png, SC_STR("\x89PNG\r\n\x1A\n"));
    size_t header = begin_chunk(&png, "IHDR");
    add_big32(&png, pixels->width);
    add_big32(&png, pixels->height);
    sc_text_add(&png, (sc_str){(const char[]){8, (char)type, 0, 0, 0}, 5});
    end_chunk(&png, header);
    bool whole = add_pixel_data(&png, pixels, type);
    end_chunk(&png, begin_chunk(&png, "IEND"));
    whole = whole && png.status == SCRIM_OK;
    *file = (scrim_bytes){whole ? sc_arena_copy(arena, png.data, png.size, 1) : NULL, png.size};
    sc_text_release(&png);
    return file->data != NULL;
}

/* Decoded images, for the few jobs that need them: transcoding, and repacking channels. Any thread may call
 * these. Results lie in the caller's arena, and messages give the cause but not the file's name. */
#ifndef SC_PIXELS_H
#define SC_PIXELS_H

#include "base/arena.h"
#include "image/image.h"

/* Rows run from the top. Alpha is not multiplied in, and is 255 in an image that has none. */
typedef struct sc_pixels {
    uint32_t width, height;
    uint8_t (*rgba)[4];
} sc_pixels;

static inline size_t sc_pixel_count(const sc_pixels *pixels)
{
    return (size_t)pixels->width * pixels->height;
}

/* Uninitialised. False if memory runs out. */
bool sc_pixels_create(sc_arena *arena, uint32_t width, uint32_t height, sc_pixels *pixels);

/* Checks and decodes any image that sc_image_check() accepts, but for WebP. Floating-point images are clamped
 * and encoded as sRGB. WebAssembly has only the formats that browsers lack. */
SCRIM_NODISCARD scrim_status sc_image_decode(sc_arena *arena, scrim_bytes file, sc_pixels *pixels,
                                             scrim_error *error);

/* A PNG file with the fewest channels that lose nothing. False if memory runs out. */
bool sc_png_encode(sc_arena *arena, const sc_pixels *pixels, scrim_bytes *file);

/* Filters to another size; at the same size, `out` shares the pixels. Channels are independent, and with
 * `srgb` the first three are averaged as light. False if memory runs out. */
bool sc_pixels_resize(sc_arena *arena, const sc_pixels *pixels, uint32_t width, uint32_t height, bool srgb,
                      sc_pixels *out);

/* A file that browsers cannot decode, restated as PNG. */
typedef struct sc_transcoded {
    scrim_bytes file;
    sc_image_info info; /* of `file` */
    bool is_float;      /* the original was, so it is linear: a value is texel * scale + bias */
    float scale, bias;
} sc_transcoded;

/* With `is_color`, floating-point texels are stored as sRGB, which has finer steps where the eye needs them.
 */
SCRIM_NODISCARD scrim_status sc_image_transcode(sc_arena *arena, scrim_bytes file, bool is_color,
                                                sc_transcoded *out, scrim_error *error);

float sc_srgb_to_linear(float encoded);
float sc_linear_to_srgb(float light);

/* Clamps to [0, 1] and rounds; NaN gives 0. */
static inline uint8_t sc_unit_to_byte(float value)
{
    return value > 0 ? (uint8_t)(((int)(SC_MIN(value, 1) * 510) + 1) / 2) : 0;
}

#endif

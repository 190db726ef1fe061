/* Files to eight-bit pixels, and from there to PNG. */
#include <math.h>

#include "base/error.h"
#include "base/math.h"
#include "image/codecs.h"

/* Eight bits cannot span a sun and a shadow, so what is brighter than this is clamped. */
#define BRIGHTEST 16.0F

float sc_srgb_to_linear(float encoded)
{
    return encoded <= 0.04045F ? encoded / 12.92F : (float)sc_power((encoded + 0.055) / 1.055, 2.4);
}

float sc_linear_to_srgb(float light)
{
    return light <= 0.0031308F ? light * 12.92F : (float)(1.055 * sc_power(light, 1 / 2.4) - 0.055);
}

bool sc_pixels_create(sc_arena *arena, uint32_t width, uint32_t height, sc_pixels *pixels)
{
    *pixels = (sc_pixels){width, height, sc_arena_array(arena, height, width * sizeof *pixels->rgba)};
    return pixels->rgba != NULL;
}

static const char *run_decoder(sc_arena *arena, scrim_bytes file, const sc_image_info *info, sc_samples *out)
{
    switch (info->format) {
    case SC_IMAGE_WEBP:
        return "scrim cannot decode that format";
    case SC_IMAGE_EXR:
        return sc_exr_decode(arena, file, info, out);
    case SC_IMAGE_TIFF:
        return sc_tiff_decode(arena, file, info, out);
    default:
        return sc_stb_decode(arena, file, info, out);
    }
}

/* Floating-point samples are left for quantize(), with room for their bytes. */
static scrim_status read_samples(sc_arena *arena, scrim_bytes file, sc_pixels *pixels, sc_samples *samples,
                                 scrim_error *error)
{
    unsigned mark = sc_mark(arena->context);
    sc_image_info info;
    SC_TRY(sc_image_check(arena->context, file, &info, error));
    *samples = (sc_samples){0};
    const char *fault = run_decoder(arena, file, &info, samples);
    *pixels = (sc_pixels){info.width, info.height, samples->bytes};
    if (!fault && samples->floats)
        (void)sc_pixels_create(arena, info.width, info.height, pixels);
    scrim_status status = fault ? sc_fail(error, SCRIM_ERROR_FORMAT, "the file is %s, but %s",
                                          sc_image_format_name(info.format), fault)
                                : SCRIM_OK;
    return sc_check(arena->context, mark, status, error);
}

static void quantize(sc_samples samples, bool srgb, float scale, float bias, const sc_pixels *pixels)
{
    for (size_t i = 0; i < sc_pixel_count(pixels); i++) {
        for (size_t k = 0; k < 3; k++) {
            float value = (samples.floats[i][k] - bias) / scale;
            pixels->rgba[i][k] = sc_unit_to_byte(srgb ? sc_linear_to_srgb(value) : value);
        }
        pixels->rgba[i][3] = sc_unit_to_byte(samples.floats[i][3]);
    }
}

scrim_status sc_image_decode(sc_arena *arena, scrim_bytes file, sc_pixels *pixels, scrim_error *error)
{
    sc_samples samples;
    SC_TRY(read_samples(arena, file, pixels, &samples, error));
    if (samples.floats)
        quantize(samples, true, 1, 0, pixels);
    return SCRIM_OK;
}

/* Colours may be brighter than 1. Data goes down to -1 if it is signed, as normals may be. */
static void fit_range(sc_samples samples, size_t count, bool is_color, sc_transcoded *out)
{
    float low = 0, high = 1;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < 3; k++) {
            low = SC_MIN(samples.floats[i][k], low);
            high = SC_MAX(samples.floats[i][k], high);
        }
    out->bias = !is_color && low < -1 / 255.0F ? -1 : 0;
    out->scale = is_color ? SC_MIN(high, BRIGHTEST) : 1 - out->bias;
}

scrim_status sc_image_transcode(sc_arena *arena, scrim_bytes file, bool is_color, sc_transcoded *out,
                                scrim_error *error)
{
    unsigned mark = sc_mark(arena->context);
    sc_pixels pixels;
    sc_samples samples;
    SC_TRY(read_samples(arena, file, &pixels, &samples, error));
    *out = (sc_transcoded){.is_float = samples.floats != NULL, .scale = 1};
    if (samples.floats) {
        fit_range(samples, sc_pixel_count(&pixels), is_color, out);
        quantize(samples, is_color, out->scale, out->bias, &pixels);
    }
    if (!sc_png_encode(arena, &pixels, &out->file))
        return sc_check(arena->context, mark, SCRIM_ERROR_MEMORY, error);
    return sc_image_check(arena->context, out->file, &out->info, error);
}

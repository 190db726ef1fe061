/* Follows a recipe, a channel at a time. */
#include <math.h>

#include "repack/repack.h"

enum { MOST_TILED_SIDE = 4096 }; /* how far an image grows to hold the repeats of a smaller one */

static bool is_moved(const sc_uv_transform *uv)
{
    return uv->scale[0] != 1 || uv->scale[1] != 1 || uv->radians != 0 || uv->translation[0] != 0 ||
           uv->translation[1] != 0;
}

static uint32_t wrap_texel(double at, uint32_t size, sc_wrap wrap)
{
    if (wrap == SC_WRAP_REPEAT || wrap == SC_WRAP_MIRROR) {
        double period = wrap == SC_WRAP_MIRROR ? 2.0 * size : size;
        at -= floor(at / period) * period;
        at = at < size ? at : period - 1 - at;
    }
    return at > 0 ? (uint32_t)SC_MIN(at, size - 1) : 0;
}

/* Bilinear, at USD's s and t. */
static uint8_t sample(const sc_pixels *image, const sc_repack_source *source, double s, double t)
{
    double x = s * image->width - 0.5, y = (1 - t) * image->height - 0.5, left = floor(x), top = floor(y);
    double sum = 0;
    for (int row = 0; row < 2; row++) {
        size_t start = (size_t)wrap_texel(top + row, image->height, source->wrap[1]) * image->width;
        for (int column = 0; column < 2; column++)
            sum +=
                fabs(1 - row - (y - top)) * fabs(1 - column - (x - left)) *
                image
                    ->rgba[start + wrap_texel(left + column, image->width, source->wrap[0])][source->channel];
    }
    return sc_unit_to_byte((float)(sum / 255));
}

static void fill_resampled(const sc_pixels *image, const sc_repack_source *source, const uint8_t table[256],
                           sc_pixels *out, size_t channel)
{
    const sc_uv_transform *uv = &source->uv;
    double sine, cosine;
    sc_sin_cos_degrees((double)uv->radians * (180 / SC_PI), &sine, &cosine);
    for (uint32_t y = 0; y < out->height; y++) {
        double t = (1 - (y + 0.5) / out->height) * (double)uv->scale[1];
        for (uint32_t x = 0; x < out->width; x++) {
            double s = (x + 0.5) / out->width * (double)uv->scale[0];
            out->rgba[(size_t)y * out->width + x][channel] =
                table[sample(image, source, cosine * s - sine * t + (double)uv->translation[0],
                             sine * s + cosine * t + (double)uv->translation[1])];
        }
    }
}

static void fill(const sc_pixels *image, const sc_repack_source *source, bool srgb, sc_pixels *out,
                 size_t channel)
{
    uint8_t table[256];
    for (int i = 0; i < 256; i++) {
        float texel = (float)i / 255;
        float value = (source->srgb ? sc_srgb_to_linear(texel) : texel) * source->scale + source->bias;
        table[i] = sc_unit_to_byte(srgb && value > 0 ? sc_linear_to_srgb(value) : value);
    }
    size_t count = sc_pixel_count(out);
    if (!image->rgba) {
        uint8_t flat = source->image == SC_NONE ? 255 : table[source->channel == SC_CHANNEL_A ? 255 : 128];
        for (size_t i = 0; i < count; i++)
            out->rgba[i][channel] = flat;
    } else if (image->width == out->width && image->height == out->height && !is_moved(&source->uv)) {
        for (size_t i = 0; i < count; i++)
            out->rgba[i][channel] = table[image->rgba[i][source->channel]];
    } else {
        fill_resampled(image, source, table, out, channel);
    }
}

static uint32_t side_for(uint32_t side, float repeats)
{
    double tiled = SC_MIN(side * fabs((double)repeats), MOST_TILED_SIDE);
    return SC_MAX(side, (uint32_t)tiled);
}

bool sc_repack_pixels(sc_arena *arena, const scrim_bytes *files, const sc_repack_recipe *recipe,
                      sc_pixels *pixels, uint32_t *lost, scrim_error *cause)
{
    sc_pixels images[4] = {{0}};
    uint32_t width = 1, height = 1;
    *lost = SC_NONE;
    for (size_t k = 0; k < 4; k++) {
        const sc_repack_source *source = &recipe->sources[k];
        size_t twin = 0;
        while (recipe->sources[twin].image != source->image)
            twin++;
        if (twin < k) {
            images[k] = images[twin];
        } else if (source->image != SC_NONE &&
                   sc_image_decode(arena, files[source->image], &images[k], cause) != SCRIM_OK) {
            images[k] = (sc_pixels){0};
            *lost = source->image;
        }
        width = SC_MAX(width, side_for(images[k].width, source->uv.scale[0]));
        height = SC_MAX(height, side_for(images[k].height, source->uv.scale[1]));
    }
    /* A very wide image beside a very tall one must not ask for more than either may have. */
    while ((uint64_t)width * height > arena->context->limits[SCRIM_LIMIT_IMAGE_PIXELS])
        *(width > height ? &width : &height) /= 2;
    if (!sc_pixels_create(arena, width, height, pixels))
        return false;
    for (size_t k = 0; k < 4; k++)
        fill(&images[k], &recipe->sources[k], recipe->srgb && k < 3, pixels, k);
    return true;
}

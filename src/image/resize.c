/* A tent filter: bilinear when an image grows, and as wide as the step when it shrinks. */
#include <math.h>

#include "image/pixels.h"

/* The source pixels that make one pixel along an axis. */
typedef struct span {
    uint32_t first, end;
    double center, radius;
} span;

static span span_at(uint32_t index, uint32_t from, uint32_t to)
{
    double step = (double)from / to, center = (index + 0.5) * step - 0.5, radius = SC_MAX(step, 1);
    return (span){(uint32_t)SC_MAX(ceil(center - radius), 0), (uint32_t)SC_MIN(center + radius + 1, from),
                  center, radius};
}

static float weight_of(const span *s, uint32_t source)
{
    return (float)(1 - fabs(source - s->center) / s->radius);
}

/* Blends rows into `line`, and gives the sum of their weights. */
static float blend_rows(const sc_pixels *pixels, span rows, const float light[256], float (*line)[4])
{
    float total = 0;
    memset(line, 0, pixels->width * sizeof *line);
    for (uint32_t y = rows.first; y < rows.end; y++) {
        float weight = weight_of(&rows, y);
        uint8_t(*row)[4] = pixels->rgba + (size_t)y * pixels->width;
        for (uint32_t x = 0; x < pixels->width; x++)
            for (size_t k = 0; k < 4; k++)
                line[x][k] += weight * (k < 3 ? light[row[x][k]] : (float)row[x][k] / 255);
        total += weight;
    }
    return total;
}

static void blend_columns(float (*line)[4], float row_weight, span columns, bool srgb, uint8_t out[4])
{
    float sum[4] = {0}, total = 0;
    for (uint32_t x = columns.first; x < columns.end; x++) {
        float weight = weight_of(&columns, x);
        for (size_t k = 0; k < 4; k++)
            sum[k] += weight * line[x][k];
        total += weight * row_weight;
    }
    for (size_t k = 0; k < 4; k++)
        out[k] = sc_unit_to_byte(srgb && k < 3 ? sc_linear_to_srgb(sum[k] / total) : sum[k] / total);
}

bool sc_pixels_resize(sc_arena *arena, const sc_pixels *pixels, uint32_t width, uint32_t height, bool srgb,
                      sc_pixels *out)
{
    const sc_pixels from = *pixels;
    *out = from;
    if (width == from.width && height == from.height)
        return true;
    float(*line)[4] = sc_arena_array(arena, from.width, sizeof *line);
    if (!line || !sc_pixels_create(arena, width, height, out))
        return false;
    float light[256];
    for (size_t i = 0; i < SC_COUNT(light); i++)
        light[i] = srgb ? sc_srgb_to_linear((float)i / 255) : (float)i / 255;
    for (uint32_t y = 0; y < height; y++) {
        float row_weight = blend_rows(&from, span_at(y, from.height, height), light, line);
        for (uint32_t x = 0; x < width; x++)
            blend_columns(line, row_weight, span_at(x, from.width, width), srgb,
                          out->rgba[(size_t)y * width + x]);
    }
    return true;
}

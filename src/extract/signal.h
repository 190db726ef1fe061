/* What a shading network gives, as far as a real-time material can state it: a constant, or the channels of
 * one texture or primvar, each scaled and biased. */
#ifndef SC_SIGNAL_H
#define SC_SIGNAL_H

#include "extract/extractor.h"
#include "schema/shading.h"

/* Where a texture gets its coordinates: a primvar, through any transforms. */
typedef struct sc_uv_chain {
    sc_token primvar;
    uint32_t implied; /* 1 if no shader names the primvar, so any UVs will do */
    float fallback[2];
    uint32_t length;
    sc_uv_transform only; /* as authored, if the length is under 2 */
    sc_matrix matrix;     /* of them all, in the XY plane */
} sc_uv_chain;

/* What varies over the surface. Its file is looked for only if a slot ends up with it. */
typedef struct sc_origin {
    sc_path shader;
    bool is_texture;
    bool is_scaled;   /* its shader has a scale or bias */
    sc_token primvar; /* unless it is a texture */
    sc_port file;
    sc_texture texture;
    sc_uv_chain uvs;
} sc_origin;

/* Component k is the origin's channels[k] * scale[k] + bias[k]. A single number fills all four. */
typedef struct sc_signal {
    const sc_origin *origin; /* NULL for a constant, whose scale is 0 */
    uint8_t channels[4];
    float scale[4], bias[4];
    float stand_in[4]; /* if the origin cannot be had */
    bool has_stand_in;
    bool is_scalar;
    bool is_rough; /* a second origin was dropped on the way */
} sc_signal;

sc_signal sc_signal_constant(const float value[4]);
sc_signal sc_signal_number(float value);

/* All four channels, through the texture's own scale and bias. `fallback` may be NULL. */
sc_signal sc_signal_from(const sc_origin *origin, const float fallback[4]);

sc_signal sc_signal_component(sc_signal a, size_t index);

/* `a` with one component taken from the same one of `b`. */
sc_signal sc_signal_with(sc_signal a, size_t index, sc_signal b);

sc_signal sc_signal_add(sc_signal a, sc_signal b);
sc_signal sc_signal_multiply(sc_signal a, sc_signal b);
sc_signal sc_signal_affine(sc_signal a, float scale, float bias);
sc_signal sc_signal_subtract(sc_signal a, sc_signal b);
sc_signal sc_signal_divide(sc_signal a, sc_signal b);

/* From `a` at an amount of 0 to `b` at 1. */
sc_signal sc_signal_mix(sc_signal a, sc_signal b, sc_signal amount);

/* Texels in [0, 1] to a tangent-space normal, whose first two components `strength` multiplies. */
sc_signal sc_signal_normal(sc_signal texels, sc_signal strength);

/* Whether the colour components are all that constant. */
bool sc_signal_is(sc_signal a, float value);

#endif

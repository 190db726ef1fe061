/* The glTF JSON inside material assets and overrides. */
#ifndef SC_GRID_GLTF_H
#define SC_GRID_GLTF_H

#include "grid/grid.h"

struct json_t;

/* Release the result with json_decref(). */
scrim_status sc_grid_parse_json(scrim_bytes text, struct json_t **json, scrim_error *error);

/* The values of the first material, and as `fields` those that would apply if it is an override. An asset's
 * material is the `values`. */
scrim_status sc_grid_gltf_read(scrim_context *context, scrim_bytes text, scrim_grid_override *patch,
                               scrim_error *error);
scrim_status sc_grid_gltf_from_json(const struct json_t *root, scrim_grid_override *patch,
                                    scrim_error *error);

/* Reports what reading passes over in a file that was not made for a grid. */
void sc_grid_gltf_losses(scrim_bytes text, void (*report)(void *user, const char *member, const char *loss),
                         void *user);

/* Appends one line, as the viewer writes it. `fields` is 0 for an asset, and otherwise only says whether an
 * alpha mode or a sidedness that is the default still overrides. */
scrim_status sc_grid_gltf_write(sc_text *out, const scrim_grid_material *material, uint32_t fields,
                                scrim_error *error);

/* Turns the numbers by which JSON says "override to the default" back into defaults. */
void sc_grid_undo_nudges(scrim_grid_override *patch);

/* Fails unless every number is finite, and the alpha mode is one. */
scrim_status sc_grid_check_material(const scrim_grid_material *material, scrim_error *error);

/* The fields that are floats. */
typedef struct sc_grid_factor {
    scrim_grid_field field;
    const char *compact_key, *gltf_key;
    bool in_pbr; /* under pbrMetallicRoughness */
    size_t offset;
    uint32_t count;  /* a lone number is clamped to 0..1 in JSON */
    uint32_t nudged; /* which number misses its default, and by how much */
    float nudge;
} sc_grid_factor;

enum { SC_GRID_FACTORS = 5 };
extern const sc_grid_factor sc_grid_factors[SC_GRID_FACTORS];

static inline float *sc_grid_numbers(const scrim_grid_material *material, const sc_grid_factor *factor)
{
    return (float *)((char *)material + factor->offset);
}

static inline bool sc_floats_equal(const float *a, const float *b, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

/* The offset, scale and rotation of a transform. */
typedef struct sc_grid_transform_part {
    const char *compact_key, *gltf_key;
    size_t offset;
    uint32_t count;
    float initial[2];
} sc_grid_transform_part;

enum { SC_GRID_TRANSFORM_PARTS = 3 };
extern const sc_grid_transform_part sc_grid_transform_parts[SC_GRID_TRANSFORM_PARTS];

static inline float *sc_grid_part(const scrim_grid_transform *transform, const sc_grid_transform_part *part)
{
    return (float *)((char *)transform + part->offset);
}

static inline bool sc_grid_part_is_set(const scrim_grid_transform *transform,
                                       const sc_grid_transform_part *part)
{
    return !sc_floats_equal(sc_grid_part(transform, part), part->initial, part->count);
}

bool sc_grid_is_identity(const scrim_grid_transform *transform);

/* By mode, as glTF spells them. */
extern const char *const sc_grid_alpha_modes[SCRIM_GRID_ALPHA_MASK + 1];

#endif

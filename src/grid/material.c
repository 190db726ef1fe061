/* Material assets, and the rules by which an override changes one. */
#include <float.h>
#include <math.h>

#include "grid/gltf.h"

#define AT(member) offsetof(scrim_grid_material, member)

static const double radians_per_degree = 3.14159265358979323846 / 180;

const sc_grid_factor sc_grid_factors[] = {
    {SCRIM_GRID_FIELD_ALPHA_CUTOFF, "ac", "alphaCutoff", false, AT(alpha_cutoff), 1, 0, -FLT_EPSILON},
    {SCRIM_GRID_FIELD_BASE_COLOR, "bc", "baseColorFactor", true, AT(base_color), 4, 3, -FLT_EPSILON},
    {SCRIM_GRID_FIELD_EMISSIVE, "ec", "emissiveFactor", false, AT(emissive), 3, 0, FLT_EPSILON},
    {SCRIM_GRID_FIELD_METALLIC, "mf", "metallicFactor", true, AT(metallic), 1, 0, -FLT_EPSILON},
    {SCRIM_GRID_FIELD_ROUGHNESS, "rf", "roughnessFactor", true, AT(roughness), 1, 0, -FLT_EPSILON},
};

const sc_grid_transform_part sc_grid_transform_parts[] = {
    {"o", "offset", offsetof(scrim_grid_transform, offset), 2, {0, 0}},
    {"r", "rotation", offsetof(scrim_grid_transform, rotation), 1, {0}},
    {"s", "scale", offsetof(scrim_grid_transform, scale), 2, {1, 1}},
};

const char *const sc_grid_alpha_modes[] = {"OPAQUE", "BLEND", "MASK"};

scrim_grid_material scrim_grid_material_default(void)
{
    scrim_grid_material material = {
        .base_color = {1, 1, 1, 1}, .metallic = 1, .roughness = 1, .alpha_cutoff = 0.5F};
    for (size_t slot = 0; slot < SCRIM_GRID_SLOTS; slot++)
        material.transforms[slot] = (scrim_grid_transform){.scale = {1, 1}};
    return material;
}

bool sc_grid_is_identity(const scrim_grid_transform *transform)
{
    for (size_t i = 0; i < SC_GRID_TRANSFORM_PARTS; i++)
        if (sc_grid_part_is_set(transform, &sc_grid_transform_parts[i]))
            return false;
    return true;
}

/* The viewer flips t, transforms, and flips back. That keeps the angle's sign and moves the origin. */
scrim_grid_usd_transform scrim_grid_transform_to_usd(scrim_grid_transform transform)
{
    double angle = transform.rotation, height = transform.scale[1];
    return (scrim_grid_usd_transform){{(float)(transform.offset[0] + height * sin(angle)),
                                       (float)(1.0 - transform.offset[1] - height * cos(angle))},
                                      {transform.scale[0], transform.scale[1]},
                                      (float)(angle / radians_per_degree)};
}

scrim_grid_transform scrim_grid_transform_from_usd(scrim_grid_usd_transform transform)
{
    double angle = transform.rotation * radians_per_degree, height = transform.scale[1];
    return (scrim_grid_transform){{(float)(transform.translation[0] - height * sin(angle)),
                                   (float)(1.0 - transform.translation[1] - height * cos(angle))},
                                  {transform.scale[0], transform.scale[1]},
                                  (float)angle};
}

static scrim_status check_finite(const float *numbers, uint32_t count, const char *name, scrim_error *error)
{
    for (uint32_t i = 0; i < count; i++)
        if (!isfinite(numbers[i]))
            return sc_fail(error, SCRIM_ERROR_ARGUMENT, "a material's %s is not finite", name);
    return SCRIM_OK;
}

scrim_status sc_grid_check_material(const scrim_grid_material *material, scrim_error *error)
{
    for (const sc_grid_factor *f = sc_grid_factors; f < sc_grid_factors + SC_GRID_FACTORS; f++)
        SC_TRY(check_finite(sc_grid_numbers(material, f), f->count, f->gltf_key, error));
    for (size_t slot = 0; slot < SCRIM_GRID_SLOTS; slot++) {
        for (size_t i = 0; i < SC_GRID_TRANSFORM_PARTS; i++) {
            const sc_grid_transform_part *part = &sc_grid_transform_parts[i];
            SC_TRY(check_finite(sc_grid_part(&material->transforms[slot], part), part->count, part->gltf_key,
                                error));
        }
    }
    if ((unsigned)material->alpha_mode > SCRIM_GRID_ALPHA_MASK)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "a material has no such alpha mode");
    return SCRIM_OK;
}

static scrim_status open_envelope(scrim_context *context, const scrim_llsd *root,
                                  scrim_grid_override *contents, scrim_error *error)
{
    const scrim_llsd *version = scrim_llsd_find(root, "version"), *type = scrim_llsd_find(root, "type");
    const scrim_llsd *data = sc_llsd_get(root, "data", SCRIM_LLSD_STRING);
    if (!version || !type || !data)
        return sc_grid_malformed(error, root->offset,
                                 "a material asset is a map with the strings version, type and data");
    if (!sc_llsd_says(version, "1.0") && !sc_llsd_says(version, "1.1"))
        return sc_grid_malformed(error, version->offset,
                                 "the material's version is neither \"1.0\" nor \"1.1\"");
    if (!sc_llsd_says(type, "GLTF 2.0"))
        return sc_grid_malformed(error, type->offset, "the material's type is not \"GLTF 2.0\"");
    return sc_grid_within_part(error, sc_grid_gltf_read(context, sc_llsd_bytes(data), contents, error),
                               data->offset, "in data");
}

scrim_status scrim_grid_material_read(scrim_context *context, scrim_bytes asset,
                                      scrim_grid_material *material, scrim_error *error)
{
    scrim_llsd *root;
    scrim_grid_override contents;
    SC_TRY(scrim_llsd_read(context, asset, SCRIM_LLSD_AS_DETECTED, &root, NULL, error));
    scrim_status status = open_envelope(context, root, &contents, error);
    scrim_llsd_release(root);
    if (status == SCRIM_OK)
        *material = contents.values;
    return status;
}

scrim_status scrim_grid_material_write(scrim_context *context, const scrim_grid_material *material,
                                       scrim_writer writer, scrim_error *error)
{
    unsigned mark = sc_mark(context);
    sc_text data;
    sc_text_init(&data, context);
    scrim_status status = sc_check(context, mark, sc_grid_gltf_write(&data, material, 0, error), error);
    scrim_llsd_member members[] = {SC_LLSD_MEMBER("data", sc_llsd_string(sc_text_str(&data))),
                                   SC_LLSD_MEMBER("type", sc_llsd_string(SC_STR("GLTF 2.0"))),
                                   SC_LLSD_MEMBER("version", sc_llsd_string(SC_STR("1.1")))};
    if (status == SCRIM_OK)
        status =
            scrim_llsd_write(context, &SC_LLSD_MAP_OF(members), SCRIM_LLSD_AS_BINARY, true, writer, error);
    sc_text_release(&data);
    return status;
}

static void merge_fields(scrim_grid_material *material, const scrim_grid_override *patch)
{
    for (const sc_grid_factor *f = sc_grid_factors; f < sc_grid_factors + SC_GRID_FACTORS; f++)
        if (patch->fields & f->field)
            memcpy(sc_grid_numbers(material, f), sc_grid_numbers(&patch->values, f),
                   f->count * sizeof(float));
    if (patch->fields & SCRIM_GRID_FIELD_ALPHA_MODE)
        material->alpha_mode = patch->values.alpha_mode;
    if (patch->fields & SCRIM_GRID_FIELD_DOUBLE_SIDED)
        material->double_sided = patch->values.double_sided;
}

scrim_grid_material scrim_grid_material_merge(const scrim_grid_material *base,
                                              const scrim_grid_override *patch)
{
    scrim_grid_material merged = *base;
    scrim_uuid removal;
    memset(&removal, 0xFF, sizeof removal);
    merge_fields(&merged, patch);
    for (size_t slot = 0; slot < SCRIM_GRID_SLOTS; slot++) {
        scrim_uuid texture = patch->values.textures[slot];
        if (!sc_uuid_is_zero(texture))
            merged.textures[slot] = sc_uuid_equal(texture, removal) ? (scrim_uuid){{0}} : texture;
        const scrim_grid_transform *transform = &patch->values.transforms[slot];
        for (size_t i = 0; i < SC_GRID_TRANSFORM_PARTS; i++) {
            const sc_grid_transform_part *part = &sc_grid_transform_parts[i];
            if (sc_grid_part_is_set(transform, part))
                memcpy(sc_grid_part(&merged.transforms[slot], part), sc_grid_part(transform, part),
                       part->count * sizeof(float));
        }
    }
    return merged;
}

void sc_grid_undo_nudges(scrim_grid_override *patch)
{
    const scrim_grid_material defaults = scrim_grid_material_default();
    scrim_grid_material nudged = defaults;
    for (const sc_grid_factor *f = sc_grid_factors; f < sc_grid_factors + SC_GRID_FACTORS; f++) {
        float *numbers = sc_grid_numbers(&patch->values, f);
        sc_grid_numbers(&nudged, f)[f->nudged] += f->nudge;
        if (sc_floats_equal(numbers, sc_grid_numbers(&nudged, f), f->count))
            numbers[f->nudged] = sc_grid_numbers(&defaults, f)[f->nudged];
    }
}

scrim_status scrim_grid_override_read_gltf(scrim_context *context, scrim_bytes text,
                                           scrim_grid_override *patch, scrim_error *error)
{
    if (!text.size) {
        *patch = (scrim_grid_override){.values = scrim_grid_material_default()};
        return SCRIM_OK;
    }
    SC_TRY(sc_grid_gltf_read(context, text, patch, error));
    sc_grid_undo_nudges(patch);
    return SCRIM_OK;
}

scrim_status scrim_grid_override_write_gltf(scrim_context *context, const scrim_grid_override *patch,
                                            scrim_writer writer, scrim_error *error)
{
    SC_TRY(sc_grid_check_material(&patch->values, error));
    const scrim_grid_material defaults = scrim_grid_material_default();
    scrim_grid_material said = defaults;
    memcpy(said.textures, patch->values.textures, sizeof said.textures);
    memcpy(said.transforms, patch->values.transforms, sizeof said.transforms);
    merge_fields(&said, patch);
    for (const sc_grid_factor *f = sc_grid_factors; f < sc_grid_factors + SC_GRID_FACTORS; f++) {
        float *numbers = sc_grid_numbers(&said, f);
        if (f->count == 1) /* as a reader would, which could make it the default */
            *numbers = fmaxf(0, fminf(*numbers, 1));
        if (patch->fields & f->field && sc_floats_equal(numbers, sc_grid_numbers(&defaults, f), f->count))
            numbers[f->nudged] += f->nudge;
    }
    sc_text text;
    sc_text_init(&text, context);
    return sc_grid_deliver(&text, sc_grid_gltf_write(&text, &said, patch->fields, error), writer, error);
}

/* As in the viewer, a member of the wrong type is passed over. Numbers that cannot be meant are refused. */
#include <float.h>
#include <jansson.h>
#include <math.h>

#include "grid/gltf.h"

scrim_status sc_grid_parse_json(scrim_bytes text, json_t **json, scrim_error *error)
{
    sc_str all = text.size ? (sc_str){text.data, text.size} : SC_STR("");
    size_t start = sc_str_starts(all, SC_STR("\xEF\xBB\xBF")) ? 3 : 0;
    json_error_t fault;
    *json = json_loadb(all.data + start, all.size - start, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &fault);
    if (*json)
        return SCRIM_OK;
    char *quotation = strstr(fault.text, " near '");
    if (quotation)
        *quotation = '\0';
    return sc_grid_malformed(error, start + (size_t)fault.position, "JSON, line %d: %s", fault.line,
                             fault.text);
}

static scrim_status read_numbers(const json_t *owner, const char *key, float *numbers, uint32_t count,
                                 scrim_error *error)
{
    const json_t *value = json_object_get(owner, key);
    if (count == 1 ? !json_is_number(value) : !json_is_array(value))
        return SCRIM_OK;
    for (uint32_t i = 0; i < count; i++) {
        const json_t *number = count == 1 ? value : json_array_get(value, i);
        if (count > 1 && (json_array_size(value) != count || !json_is_number(number)))
            return sc_fail(error, SCRIM_ERROR_FORMAT, "%s is not %u numbers", key, count);
        if (fabs(json_number_value(number)) > FLT_MAX * (1 + 0x1p-26))
            return sc_fail(error, SCRIM_ERROR_FORMAT, "%s is too large for a float", key);
        numbers[i] = (float)fmax(-FLT_MAX, fmin(json_number_value(number), FLT_MAX));
    }
    return SCRIM_OK;
}

/* The item of one of the root's arrays that `owner[key]` names, or NULL. */
static const json_t *follow(const json_t *root, const char *list, const json_t *owner, const char *key)
{
    const json_t *items = json_object_get(root, list), *index = json_object_get(owner, key);
    double at = json_is_number(index) ? json_number_value(index) : -1;
    return at >= 0 && at < (double)json_array_size(items) && at == floor(at)
               ? json_array_get(items, (size_t)at)
               : NULL;
}

static scrim_status read_slot(const json_t *root, const json_t *info, scrim_grid_material *material,
                              size_t slot, scrim_error *error)
{
    const json_t *image = follow(root, "images", follow(root, "textures", info, "index"), "source");
    const json_t *uri = json_object_get(image, "uri");
    scrim_uuid_parse(json_string_value(uri), json_string_length(uri), &material->textures[slot]);

    const json_t *transform = json_object_get(json_object_get(info, "extensions"), "KHR_texture_transform");
    for (size_t i = 0; i < SC_GRID_TRANSFORM_PARTS; i++) {
        const sc_grid_transform_part *part = &sc_grid_transform_parts[i];
        SC_TRY(read_numbers(transform, part->gltf_key, sc_grid_part(&material->transforms[slot], part),
                            part->count, error));
    }
    return SCRIM_OK;
}

static void read_modes(const json_t *material, scrim_grid_override *patch)
{
    const json_t *extras = json_object_get(material, "extras");
    sc_str name = sc_str_from(json_string_value(json_object_get(material, "alphaMode")));
    for (scrim_grid_alpha_mode mode = 0; mode <= SCRIM_GRID_ALPHA_MASK; mode++)
        if (sc_str_equal(name, sc_str_from(sc_grid_alpha_modes[mode])))
            patch->values.alpha_mode = mode;
    patch->values.double_sided = json_is_true(json_object_get(material, "doubleSided"));
    if (patch->values.alpha_mode != SCRIM_GRID_ALPHA_OPAQUE ||
        json_is_true(json_object_get(extras, "override_alpha_mode")))
        patch->fields |= SCRIM_GRID_FIELD_ALPHA_MODE;
    if (patch->values.double_sided || json_is_true(json_object_get(extras, "override_double_sided")))
        patch->fields |= SCRIM_GRID_FIELD_DOUBLE_SIDED;
}

scrim_status sc_grid_gltf_from_json(const json_t *root, scrim_grid_override *patch, scrim_error *error)
{
    const char *version = json_string_value(json_object_get(json_object_get(root, "asset"), "version"));
    if (!sc_str_starts(sc_str_from(version), SC_STR("2.")))
        return sc_fail(error, SCRIM_ERROR_FORMAT, "asset.version is missing, or is not \"2.0\"");
    const json_t *material = json_array_get(json_object_get(root, "materials"), 0);
    const json_t *pbr = json_object_get(material, "pbrMetallicRoughness");
    const json_t *slots[] = {
        json_object_get(pbr, "baseColorTexture"), json_object_get(material, "normalTexture"),
        json_object_get(pbr, "metallicRoughnessTexture"), json_object_get(material, "emissiveTexture")};
    const scrim_grid_material defaults = scrim_grid_material_default();
    scrim_grid_override read = {.values = defaults};
    for (size_t slot = 0; slot < SCRIM_GRID_SLOTS; slot++)
        SC_TRY(read_slot(root, slots[slot], &read.values, slot, error));
    for (const sc_grid_factor *f = sc_grid_factors; f < sc_grid_factors + SC_GRID_FACTORS; f++) {
        float *numbers = sc_grid_numbers(&read.values, f);
        SC_TRY(read_numbers(f->in_pbr ? pbr : material, f->gltf_key, numbers, f->count, error));
        if (f->count == 1)
            *numbers = fmaxf(0, fminf(*numbers, 1));
        if (!sc_floats_equal(numbers, sc_grid_numbers(&defaults, f), f->count))
            read.fields |= f->field;
    }
    read_modes(material, &read);
    *patch = read;
    return SCRIM_OK;
}

scrim_status sc_grid_gltf_read(scrim_context *context, scrim_bytes text, scrim_grid_override *patch,
                               scrim_error *error)
{
    if (text.size > context->limits[SCRIM_LIMIT_GRID_BYTES])
        return sc_fail_limit(context, error, SCRIM_LIMIT_GRID_BYTES, "the glTF is too large");
    json_t *root;
    SC_TRY(sc_grid_parse_json(text, &root, error));
    scrim_status status = sc_grid_gltf_from_json(root, patch, error);
    json_decref(root);
    return status;
}

static bool has_foreign_image(const json_t *images)
{
    for (size_t i = 0; i < json_array_size(images); i++) {
        const json_t *uri = json_object_get(json_array_get(images, i), "uri");
        if (!scrim_uuid_parse(json_string_value(uri), json_string_length(uri), &(scrim_uuid){{0}}))
            return true;
    }
    return false;
}

void sc_grid_gltf_losses(scrim_bytes text, void (*report)(void *user, const char *member, const char *loss),
                         void *user)
{
    json_t *root;
    if (sc_grid_parse_json(text, &root, NULL) != SCRIM_OK)
        return;
    const json_t *materials = json_object_get(root, "materials"), *material = json_array_get(materials, 0);
    const json_t *pbr = json_object_get(material, "pbrMetallicRoughness"),
                 *mode = json_object_get(material, "alphaMode");
    scrim_grid_override modes = {0};
    read_modes(material, &modes);
    if (json_array_size(materials) > 1)
        report(user, "materials", "only the first is kept");
    if (has_foreign_image(json_object_get(root, "images")))
        report(user, "images", "one whose uri is not a texture's UUID is left out");
    if (json_object_size(json_object_get(material, "extensions")))
        report(user, "extensions", "a grid's materials have none, so they are left out");
    if (mode && !sc_str_equal(sc_str_from(json_string_value(mode)),
                              sc_str_from(sc_grid_alpha_modes[modes.values.alpha_mode])))
        report(user, "alphaMode", "it is not OPAQUE, BLEND or MASK, so it counts as OPAQUE");
    for (const sc_grid_factor *f = sc_grid_factors; f < sc_grid_factors + SC_GRID_FACTORS; f++) {
        const json_t *value = json_object_get(f->in_pbr ? pbr : material, f->gltf_key);
        if (value && !(f->count == 1 ? json_is_number(value) : json_is_array(value)))
            report(user, f->gltf_key, "it has the wrong type, so the default is used");
    }
    json_decref(root);
}

/* Override messages, in the compact form and the event form. As in the viewer, unknown keys and scalars of
 * the wrong type are passed over. */
#include "grid/gltf.h"

/* Numbers that are not finite never enter a material, so they count as absent. */
static scrim_status read_numbers(const scrim_llsd *value, float *numbers, uint32_t count, bool *present,
                                 scrim_error *error)
{
    float read[4];
    *present = false;
    if (!sc_llsd_as(value, count == 1 ? SCRIM_LLSD_REAL : SCRIM_LLSD_ARRAY))
        return SCRIM_OK;
    if (count > 1 && value->count < count)
        return sc_grid_malformed(error, value->offset, "%u numbers are expected", count);
    *present = sc_llsd_floats(count == 1 ? &SC_LLSD(ARRAY, .count = 1, .items = value) : value, read, count);
    if (*present)
        memcpy(numbers, read, count * sizeof *read);
    return SCRIM_OK;
}

static scrim_status read_slots(const scrim_llsd *map, scrim_grid_material *values, scrim_error *error)
{
    const scrim_llsd *textures = sc_llsd_get(map, "tex", SCRIM_LLSD_ARRAY);
    const scrim_llsd *transforms = sc_llsd_get(map, "ti", SCRIM_LLSD_ARRAY);
    if (textures && textures->count > SCRIM_GRID_SLOTS)
        return sc_grid_malformed(error, textures->offset, "tex has more than four textures");
    for (uint32_t slot = 0; textures && slot < textures->count; slot++) {
        const scrim_llsd *texture = &textures->items[slot];
        if (texture->type == SCRIM_LLSD_UUID)
            values->textures[slot] = texture->uuid;
        else if (texture->type == SCRIM_LLSD_STRING)
            scrim_uuid_parse(texture->text, texture->count, &values->textures[slot]);
    }
    for (uint32_t slot = 0; transforms && slot < SC_MIN(transforms->count, SCRIM_GRID_SLOTS); slot++) {
        for (size_t i = 0; i < SC_GRID_TRANSFORM_PARTS; i++) {
            const sc_grid_transform_part *part = &sc_grid_transform_parts[i];
            SC_TRY(read_numbers(scrim_llsd_find(&transforms->items[slot], part->compact_key),
                                sc_grid_part(&values->transforms[slot], part), part->count, &(bool){false},
                                error));
        }
    }
    return SCRIM_OK;
}

static scrim_status read_compact_patch(const scrim_llsd *map, scrim_grid_override *patch, scrim_error *error)
{
    *patch = (scrim_grid_override){.values = scrim_grid_material_default()};
    if (map->type != SCRIM_LLSD_MAP && map->type != SCRIM_LLSD_UNDEF)
        return sc_grid_malformed(error, map->offset, "an item of od is not a map");
    for (const sc_grid_factor *f = sc_grid_factors; f < sc_grid_factors + SC_GRID_FACTORS; f++) {
        bool present;
        SC_TRY(read_numbers(scrim_llsd_find(map, f->compact_key), sc_grid_numbers(&patch->values, f),
                            f->count, &present, error));
        patch->fields |= present ? f->field : 0;
    }
    const scrim_llsd *mode = sc_llsd_get(map, "am", SCRIM_LLSD_INTEGER),
                     *sides = sc_llsd_get(map, "ds", SCRIM_LLSD_BOOLEAN);
    if (mode && (mode->integer < 0 || mode->integer > SCRIM_GRID_ALPHA_MASK))
        return sc_grid_malformed(error, mode->offset, "the alpha mode %d is not 0, 1 or 2", mode->integer);
    if (mode) {
        patch->fields |= SCRIM_GRID_FIELD_ALPHA_MODE;
        patch->values.alpha_mode = (scrim_grid_alpha_mode)mode->integer;
    }
    if (sides) {
        patch->fields |= SCRIM_GRID_FIELD_DOUBLE_SIDED;
        patch->values.double_sided = sides->boolean;
    }
    return read_slots(map, &patch->values, error);
}

static scrim_status read_event_patch(scrim_context *context, const scrim_llsd *text,
                                     scrim_grid_override *patch, scrim_error *error)
{
    if (text->type != SCRIM_LLSD_STRING)
        return sc_grid_malformed(error, text->offset, "an item of gltf_json is not a string");
    scrim_status status = scrim_grid_override_read_gltf(context, sc_llsd_bytes(text), patch, error);
    return sc_grid_within_part(error, status, text->offset, "in gltf_json");
}

static scrim_status read_faces(scrim_context *context, const scrim_llsd *root, bool compact,
                               scrim_grid_overrides *out, scrim_error *error)
{
    const char *faces_key = compact ? "te" : "sides", *patches_key = compact ? "od" : "gltf_json";
    const scrim_llsd *faces = sc_llsd_get(root, faces_key, SCRIM_LLSD_ARRAY);
    const scrim_llsd *patches = sc_llsd_get(root, patches_key, SCRIM_LLSD_ARRAY);
    uint32_t face_count = faces ? faces->count : 0, patch_count = patches ? patches->count : 0;
    if (face_count != patch_count)
        return sc_grid_malformed(error, (patches ? patches : root)->offset, "%s has %u items, but %s has %u",
                                 faces_key, face_count, patches_key, patch_count);
    for (uint32_t i = 0; faces && patches && i < face_count; i++) {
        const scrim_llsd *face = &faces->items[i], *given = &patches->items[i];
        if (face->type != SCRIM_LLSD_INTEGER || face->integer < 0 || face->integer >= SCRIM_GRID_FACES)
            return sc_grid_malformed(error, face->offset, "a face is not an integer from 0 to %d",
                                     SCRIM_GRID_FACES - 1);
        scrim_grid_override *patch = &out->faces[face->integer];
        SC_TRY(compact ? read_compact_patch(given, patch, error)
                       : read_event_patch(context, given, patch, error));
        out->listed |= UINT64_C(1) << face->integer;
    }
    return SCRIM_OK;
}

/* LLSD has no unsigned integers, so large ones arrive as negative. */
static bool read_unsigned(const scrim_llsd *root, const char *key, uint32_t *number)
{
    const scrim_llsd *value = sc_llsd_get(root, key, SCRIM_LLSD_INTEGER);
    *number = value ? (uint32_t)value->integer : 0;
    return value;
}

static scrim_status read_message(scrim_context *context, const scrim_llsd *root, scrim_grid_overrides *out,
                                 scrim_error *error)
{
    if (root->type != SCRIM_LLSD_MAP)
        return sc_grid_malformed(error, root->offset, "an override message is a map");
    if (sc_llsd_get(root, "te", SCRIM_LLSD_ARRAY)) {
        if (!read_unsigned(root, "id", &out->local_id))
            return sc_grid_malformed(error, root->offset, "the message has no integer id");
        return read_faces(context, root, true, out, error);
    }
    const scrim_llsd *object = sc_llsd_get(root, "object_id", SCRIM_LLSD_UUID);
    if (!read_unsigned(root, "local_id", &out->local_id) && !object)
        return scrim_llsd_find(root, "sides")
                   ? sc_grid_malformed(error, root->offset, "the message has neither local_id nor object_id")
                   : sc_fail(error, SCRIM_ERROR_NOT_FOUND, "the message has no list of faces");
    if (object)
        out->object_id = object->uuid;
    read_unsigned(root, "region_handle_x", &out->region_x);
    read_unsigned(root, "region_handle_y", &out->region_y);
    return read_faces(context, root, false, out, error);
}

scrim_status scrim_grid_overrides_read(scrim_context *context, scrim_bytes message,
                                       scrim_grid_overrides *overrides, scrim_error *error)
{
    scrim_llsd *root;
    scrim_grid_overrides read = {0};
    SC_TRY(scrim_llsd_read(context, message, SCRIM_LLSD_AS_DETECTED, &root, NULL, error));
    scrim_status status = read_message(context, root, &read, error);
    scrim_llsd_release(root);
    if (status == SCRIM_OK)
        *overrides = read;
    return status;
}

static const scrim_llsd *item(const scrim_llsd *map, const char *key, size_t index)
{
    const scrim_llsd *array = sc_llsd_get(map, key, SCRIM_LLSD_ARRAY);
    return array && index < array->count ? &array->items[index] : NULL;
}

const scrim_llsd *scrim_grid_event_message(const scrim_llsd *event, size_t index)
{
    static const scrim_llsd unreadable = {.type = SCRIM_LLSD_STRING,
                                          .text = ""}; /* so that the list goes on */
    const scrim_llsd *body = scrim_llsd_find(event, "body"), *parameter = item(body, "ParamList", index);
    if (!parameter || !sc_llsd_says(scrim_llsd_find(event, "message"), "LargeGenericMessage") ||
        !sc_llsd_says(scrim_llsd_find(item(body, "MethodData", 0), "Method"), "GLTFMaterialOverride"))
        return NULL;
    const scrim_llsd *text = scrim_llsd_find(parameter, "Parameter");
    return sc_llsd_as(text, SCRIM_LLSD_STRING) || sc_llsd_as(text, SCRIM_LLSD_BINARY) ? text : &unreadable;
}

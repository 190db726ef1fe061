#include "grid/folder.h"

#include <stdio.h>

const sc_grid_asset_type sc_grid_asset_types[] = {
    [SCRIM_GRID_ASSET_MATERIAL] = {"material", "material",
                                   "application/llsd+xml"}, /* even when it is binary */
    [SCRIM_GRID_ASSET_TEXTURE] = {"texture", "j2c", "image/x-j2c"},
    [SCRIM_GRID_ASSET_MESH] = {"mesh", "llmesh", "application/vnd.ll.mesh"},
};

char *sc_grid_file_name(scrim_grid_asset_kind kind, scrim_uuid id, char name[SC_GRID_FILE_NAME_SIZE])
{
    snprintf(name, SC_GRID_FILE_NAME_SIZE, "%s.%s", SC_UUID_TEXT(id), sc_grid_asset_types[kind].extension);
    return name;
}

void sc_grid_prim_extra(const sc_grid_prim *object, scrim_grid_extra *extra)
{
    *extra = (scrim_grid_extra){.has_probe = object->probe != NULL};
    if (object->probe)
        extra->probe = *object->probe;
    for (size_t i = 0; i < object->face_count; i++)
        extra->materials[object->faces[i].index] = object->faces[i].material;
}

void sc_grid_prim_overrides(const sc_grid_manifest *manifest, const sc_grid_prim *object,
                            scrim_grid_overrides *overrides)
{
    *overrides = (scrim_grid_overrides){.local_id = object->local_id,
                                        .object_id = object->id,
                                        .region_x = manifest->region[0],
                                        .region_y = manifest->region[1]};
    for (size_t i = 0; i < object->face_count; i++) {
        const sc_grid_face *face = &object->faces[i];
        if (!face->patch)
            continue;
        overrides->listed |= UINT64_C(1) << face->index;
        overrides->faces[face->index] = *face->patch;
    }
}

static void add_uuid(sc_json *json, const char *key, scrim_uuid id)
{
    if (!sc_uuid_is_zero(id))
        sc_json_string(sc_json_key(json, key), SC_UUID_TEXT(id));
}

static void add_numbers(sc_json *json, const char *key, const double *numbers, size_t count)
{
    sc_json_begin_array(sc_json_key(json, key));
    for (size_t i = 0; i < count; i++)
        sc_json_double(json, numbers[i]);
    sc_json_end_array(json);
}

/* The one line of a glTF text, less its end. */
static bool add_line(void *json, const void *data, size_t size)
{
    sc_json_raw(json, (sc_str){data, size - 1});
    return true;
}

static scrim_status add_face(sc_json *json, const sc_grid_face *face, scrim_error *error)
{
    sc_json_begin_object(json);
    sc_json_uint(sc_json_key(json, "face"), face->index);
    add_uuid(json, "material", face->material);
    if (face->patch)
        SC_TRY(scrim_grid_override_write_gltf(
            json->out->context, face->patch, (scrim_writer){add_line, sc_json_key(json, "override")}, error));
    sc_json_end_object(json);
    return SCRIM_OK;
}

static scrim_status add_object(sc_json *json, const sc_grid_prim *object, scrim_error *error)
{
    sc_json_begin_object(json);
    sc_json_string(sc_json_key(json, "name"), object->name ? object->name : "");
    add_uuid(json, "id", object->id);
    sc_json_uint(sc_json_key(json, "localId"), object->local_id);
    if (object->parent)
        sc_json_uint(sc_json_key(json, "parent"), object->parent);
    add_numbers(json, "position", object->position, 3);
    add_numbers(json, "rotation", object->rotation, 4);
    add_numbers(json, "scale", object->scale, 3);
    add_uuid(json, "mesh", object->mesh);
    if (object->probe)
        sc_grid_json_probe(sc_json_key(json, "probe"), object->probe);
    sc_json_begin_array(sc_json_key(json, "faces"));
    for (size_t i = 0; i < object->face_count; i++)
        SC_TRY(add_face(json, &object->faces[i], error));
    sc_json_end_array(json);
    sc_json_end_object(json);
    return SCRIM_OK;
}

void sc_grid_json_probe(sc_json *json, const scrim_grid_probe *probe)
{
    sc_json_begin_object(json);
    sc_json_float(sc_json_key(json, "ambiance"), probe->ambiance);
    sc_json_float(sc_json_key(json, "clipDistance"), probe->clip_distance);
    sc_json_uint(sc_json_key(json, "flags"), probe->flags);
    sc_json_end_object(json);
}

/* An object to a line, so that a change to one shows as that. */
scrim_status sc_grid_manifest_write(scrim_context *context, const sc_grid_manifest *manifest,
                                    scrim_writer writer, scrim_error *error)
{
    sc_text text;
    sc_text_init(&text, context);
    sc_text_format(&text, "{\"format\":\"scrim-grid\",\"version\":%d,\"region\":[%u,%u],\"objects\":[",
                   SC_GRID_MANIFEST_VERSION, manifest->region[0], manifest->region[1]);
    scrim_status status = SCRIM_OK;
    for (size_t i = 0; i < manifest->object_count && status == SCRIM_OK; i++) {
        sc_text_add(&text, i ? SC_STR(",\n") : SC_STR("\n"));
        status = add_object(&SC_JSON(&text), &manifest->objects[i], error);
    }
    sc_text_add(&text, SC_STR("\n]}\n"));
    return sc_grid_deliver(&text, status, writer, error);
}

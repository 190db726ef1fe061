/* Reading a folder's manifest. Unknown members are passed over, so a version can gain some. */
#include <jansson.h>
#include <math.h>

#include "base/map.h"
#include "grid/folder.h"
#include "grid/gltf.h"

typedef struct manifest_reader {
    sc_arena *arena;
    sc_map local_ids;
    scrim_error *error;
} manifest_reader;

/* Each of these leaves its result alone if the member is absent. */

static scrim_status read_whole(const manifest_reader *reader, const json_t *value, const char *name,
                               uint32_t most, uint32_t *whole)
{
    double number = json_number_value(value);
    if (!value)
        return SCRIM_OK;
    if (!json_is_number(value) || number < 0 || number > most || number != floor(number))
        return sc_fail(reader->error, SCRIM_ERROR_FORMAT, "%s is not a whole number up to %u", name, most);
    *whole = (uint32_t)number;
    return SCRIM_OK;
}

static scrim_status read_uuid(const manifest_reader *reader, const json_t *owner, const char *key,
                              scrim_uuid *id)
{
    const json_t *value = json_object_get(owner, key);
    if (value && !scrim_uuid_parse(json_string_value(value), json_string_length(value), id))
        return sc_fail(reader->error, SCRIM_ERROR_FORMAT, "%s is not a UUID", key);
    return SCRIM_OK;
}

static scrim_status read_vector(const manifest_reader *reader, const json_t *owner, const char *key,
                                double *numbers, size_t count)
{
    const json_t *array = json_object_get(owner, key);
    for (size_t i = 0; array && i < count; i++) {
        if (json_array_size(array) != count || !json_is_number(json_array_get(array, i)))
            return sc_fail(reader->error, SCRIM_ERROR_FORMAT, "%s is not %zu numbers", key, count);
        numbers[i] = json_number_value(json_array_get(array, i));
    }
    return SCRIM_OK;
}

static scrim_status read_amount(const manifest_reader *reader, const json_t *owner, const char *key,
                                unsigned most, float *amount)
{
    const json_t *value = json_object_get(owner, key);
    double number = json_number_value(value);
    if (value && (!json_is_number(value) || number < 0 || number > most))
        return sc_fail(reader->error, SCRIM_ERROR_FORMAT, "%s is not a number from 0 to %u", key, most);
    *amount = (float)number;
    return SCRIM_OK;
}

static scrim_status read_probe(const manifest_reader *reader, const json_t *json, sc_grid_prim *object)
{
    uint32_t flags = 0;
    if (!json)
        return SCRIM_OK;
    if (!json_is_object(json))
        return sc_fail(reader->error, SCRIM_ERROR_FORMAT, "probe is not an object");
    scrim_grid_probe *probe = SC_NEW(reader->arena, scrim_grid_probe);
    if (!(object->probe = probe))
        return SCRIM_ERROR_MEMORY;
    SC_TRY(read_amount(reader, json, "ambiance", SC_GRID_MOST_AMBIANCE, &probe->ambiance));
    SC_TRY(read_amount(reader, json, "clipDistance", SC_GRID_MOST_CLIP_DISTANCE, &probe->clip_distance));
    SC_TRY(read_whole(reader, json_object_get(json, "flags"), "flags", UINT8_MAX, &flags));
    probe->flags = (uint8_t)flags;
    return SCRIM_OK;
}

static scrim_status read_face(const manifest_reader *reader, const json_t *json, sc_grid_face *face,
                              uint64_t *seen)
{
    const json_t *gltf = json_object_get(json, "override");
    face->index = SC_NONE;
    SC_TRY(read_whole(reader, json_object_get(json, "face"), "face", SCRIM_GRID_FACES - 1, &face->index));
    if (face->index == SC_NONE || *seen >> face->index & 1)
        return sc_fail(reader->error, SCRIM_ERROR_FORMAT, "face is missing or repeated");
    *seen |= UINT64_C(1) << face->index;
    SC_TRY(read_uuid(reader, json, "material", &face->material));
    if (!gltf)
        return SCRIM_OK;
    scrim_grid_override *patch = SC_NEW(reader->arena, scrim_grid_override);
    if (!(face->patch = patch))
        return SCRIM_ERROR_MEMORY;
    SC_TRY(sc_grid_within(reader->error, sc_grid_gltf_from_json(gltf, patch, reader->error), "override"));
    sc_grid_undo_nudges(patch);
    return SCRIM_OK;
}

static scrim_status read_faces(const manifest_reader *reader, const json_t *list, sc_grid_prim *object)
{
    if (list && !json_is_array(list))
        return sc_fail(reader->error, SCRIM_ERROR_FORMAT, "faces is not an array");
    object->face_count = json_array_size(list);
    sc_grid_face *faces = sc_arena_zeroed(reader->arena, object->face_count, sizeof *faces);
    if (!(object->faces = faces))
        return SCRIM_ERROR_MEMORY;
    uint64_t seen = 0;
    for (size_t i = 0; i < object->face_count; i++)
        SC_TRY(sc_grid_within(reader->error, read_face(reader, json_array_get(list, i), &faces[i], &seen),
                              "faces[%zu]", i));
    return SCRIM_OK;
}

static scrim_status read_ids(manifest_reader *reader, const json_t *json, sc_grid_prim *object)
{
    SC_TRY(read_uuid(reader, json, "id", &object->id));
    SC_TRY(read_whole(reader, json_object_get(json, "localId"), "localId", UINT32_MAX, &object->local_id));
    SC_TRY(read_whole(reader, json_object_get(json, "parent"), "parent", UINT32_MAX, &object->parent));
    if (!object->local_id || sc_map_find(&reader->local_ids, object->local_id))
        return sc_fail(reader->error, SCRIM_ERROR_FORMAT, "localId is missing, 0 or repeated");
    if (object->parent && !sc_map_find(&reader->local_ids, object->parent))
        return sc_fail(reader->error, SCRIM_ERROR_FORMAT, "parent is not the localId of an earlier object");
    return sc_map_insert(reader->arena->context, &reader->local_ids, object->local_id) ? SCRIM_OK
                                                                                       : SCRIM_ERROR_MEMORY;
}

static scrim_status read_object(manifest_reader *reader, const json_t *json, sc_grid_prim *object)
{
    sc_str name = sc_arena_str(reader->arena, sc_str_from(json_string_value(json_object_get(json, "name"))));
    *object = (sc_grid_prim){.name = name.data, .rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
    SC_TRY(read_ids(reader, json, object));
    SC_TRY(read_vector(reader, json, "position", object->position, 3));
    SC_TRY(read_vector(reader, json, "rotation", object->rotation, 4));
    SC_TRY(read_vector(reader, json, "scale", object->scale, 3));
    SC_TRY(read_uuid(reader, json, "mesh", &object->mesh));
    SC_TRY(read_probe(reader, json_object_get(json, "probe"), object));
    return read_faces(reader, json_object_get(json, "faces"), object);
}

static scrim_status read_root(manifest_reader *reader, const json_t *root, sc_grid_manifest *manifest)
{
    const json_t *list = json_object_get(root, "objects"), *region = json_object_get(root, "region");
    sc_str format = sc_str_from(json_string_value(json_object_get(root, "format")));
    uint32_t version = 0;
    SC_TRY(read_whole(reader, json_object_get(root, "version"), "version", UINT32_MAX, &version));
    if (!sc_str_equal(format, SC_STR("scrim-grid")) || !version)
        return sc_fail(reader->error, SCRIM_ERROR_FORMAT,
                       "a manifest has \"format\": \"scrim-grid\" and a version");
    if (version > SC_GRID_MANIFEST_VERSION)
        return sc_fail(reader->error, SCRIM_ERROR_FORMAT,
                       "the manifest has version %u, and this scrim reads up to %d", version,
                       SC_GRID_MANIFEST_VERSION);
    if (!json_is_array(list))
        return sc_fail(reader->error, SCRIM_ERROR_FORMAT, "objects is missing, or is not an array");
    SC_TRY(read_vector(reader, root, "region", (double[2]){0}, 2));
    for (size_t i = 0; i < 2; i++)
        SC_TRY(read_whole(reader, json_array_get(region, i), "region", UINT32_MAX, &manifest->region[i]));
    manifest->object_count = json_array_size(list);
    sc_grid_prim *objects = SC_ARRAY(reader->arena, sc_grid_prim, manifest->object_count);
    if (!(manifest->objects = objects))
        return SCRIM_ERROR_MEMORY;
    for (size_t i = 0; i < manifest->object_count; i++)
        SC_TRY(sc_grid_within(reader->error, read_object(reader, json_array_get(list, i), &objects[i]),
                              "objects[%zu]", i));
    return SCRIM_OK;
}

scrim_status sc_grid_manifest_read(sc_arena *arena, scrim_bytes text, sc_grid_manifest *manifest,
                                   scrim_error *error)
{
    scrim_context *context = arena->context;
    if (text.size > context->limits[SCRIM_LIMIT_GRID_BYTES])
        return sc_fail_limit(context, error, SCRIM_LIMIT_GRID_BYTES, "the manifest is too large");
    unsigned mark = sc_mark(context);
    json_t *root;
    SC_TRY(sc_grid_parse_json(text, &root, error));
    manifest_reader reader = {.arena = arena, .error = error};
    sc_grid_manifest read = {0};
    scrim_status status = sc_check(context, mark, read_root(&reader, root, &read), error);
    sc_map_release(context, &reader.local_ids);
    json_decref(root);
    if (status == SCRIM_OK)
        *manifest = read;
    return status;
}

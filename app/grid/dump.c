/* scrim grid dump: each format as JSON. */
#include <math.h>

#include "base/number.h"
#include "grid/folder.h"
#include "grid/gltf.h"
#include "grid_commands.h"
#include "scrim/grid_mesh.h"

typedef struct dump {
    sc_json json; /* inside the one object of the output */
    scrim_grid_material base;
} dump;

static void add_hex(sc_json *json, scrim_bytes bytes)
{
    sc_json_raw(json, SC_STR("\""));
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t byte = ((const uint8_t *)bytes.data)[i];
        sc_text_add_char(json->out, "0123456789abcdef"[byte >> 4]);
        sc_text_add_char(json->out, "0123456789abcdef"[byte & 15]);
    }
    sc_text_add_char(json->out, '"');
}

/* JSON has no numbers for infinities and NaN, so they are strings. */
static void add_real(sc_json *json, double real)
{
    char text[SC_NUMBER_SIZE];
    if (isfinite(real))
        sc_json_double(json, real);
    else
        sc_json_str(json, (sc_str){text, sc_format_double(text, real)});
}

/* A key may hold NULs, so it is written as a string, and then turned into a key. */
static sc_json *add_key(sc_json *json, const scrim_llsd_member *member)
{
    if (strlen(member->key) == member->key_size)
        return sc_json_key(json, member->key);
    sc_json_str(json, (sc_str){member->key, member->key_size});
    sc_text_add(json->out, SC_STR(": "));
    json->has_key = true;
    return json;
}

static void add_llsd(sc_json *json, const scrim_llsd *value);

static void add_contents(sc_json *json, const scrim_llsd *value)
{
    switch (value->type) {
    case SCRIM_LLSD_INTEGER:
        sc_json_int(json, value->integer);
        break;
    case SCRIM_LLSD_REAL:
    case SCRIM_LLSD_DATE:
        add_real(json, value->real);
        break;
    case SCRIM_LLSD_UUID:
        sc_json_string(json, SC_UUID_TEXT(value->uuid));
        break;
    case SCRIM_LLSD_BINARY:
        add_hex(json, sc_llsd_bytes(value));
        break;
    case SCRIM_LLSD_ARRAY:
        sc_json_begin_array(json);
        for (uint32_t i = 0; i < value->count; i++)
            add_llsd(json, &value->items[i]);
        sc_json_end_array(json);
        break;
    case SCRIM_LLSD_MAP:
        sc_json_begin_object(json);
        for (uint32_t i = 0; i < value->count; i++)
            add_llsd(add_key(json, &value->members[i]), &value->members[i].value);
        sc_json_end_object(json);
        break;
    default:
        sc_json_str(json, (sc_str){value->text, value->count});
    }
}

/* A scalar keeps to one line. */
static void add_llsd(sc_json *json, const scrim_llsd *value)
{
    static const char *const names[] = {NULL,   NULL,  "int",    "real",  "uuid", "string",
                                        "date", "uri", "binary", "array", "map"};
    if (value->type == SCRIM_LLSD_UNDEF) {
        sc_json_null(json);
    } else if (value->type == SCRIM_LLSD_BOOLEAN) {
        sc_json_bool(json, value->boolean);
    } else if (value->type < SCRIM_LLSD_ARRAY) {
        sc_json_raw(json, SC_STR("{"));
        sc_text_format(json->out, "\"%s\": ", names[value->type]);
        add_contents(&SC_JSON(json->out), value);
        sc_text_add_char(json->out, '}');
    } else {
        sc_json_begin_object(json);
        add_contents(sc_json_key(json, names[value->type]), value);
        sc_json_end_object(json);
    }
}

/* On one line; a lone number is bare. */
static void add_floats(sc_json *json, const char *key, const float *numbers, size_t count)
{
    sc_json_raw(sc_json_key(json, key), count > 1 ? SC_STR("[") : SC_STR(""));
    for (size_t i = 0; i < count; i++) {
        sc_text_add_float(json->out, numbers[i]);
        sc_text_add(json->out, i + 1 < count ? SC_STR(", ") : count > 1 ? SC_STR("]") : SC_STR(""));
    }
}

static void add_material(sc_json *json, const scrim_grid_material *material)
{
    sc_json_begin_object(json);
    sc_json_begin_array(sc_json_key(json, "textures"));
    for (size_t slot = 0; slot < SCRIM_GRID_SLOTS; slot++) {
        if (sc_uuid_is_zero(material->textures[slot]))
            sc_json_null(json);
        else
            sc_json_string(json, SC_UUID_TEXT(material->textures[slot]));
    }
    sc_json_end_array(json);
    sc_json_begin_array(sc_json_key(json, "transforms"));
    for (size_t slot = 0; slot < SCRIM_GRID_SLOTS; slot++) {
        sc_json_begin_object(json);
        add_floats(json, "offset", material->transforms[slot].offset, 2);
        add_floats(json, "scale", material->transforms[slot].scale, 2);
        add_floats(json, "rotation", &material->transforms[slot].rotation, 1);
        sc_json_end_object(json);
    }
    sc_json_end_array(json);
    add_floats(json, "baseColor", material->base_color, 4);
    add_floats(json, "emissive", material->emissive, 3);
    add_floats(json, "metallic", &material->metallic, 1);
    add_floats(json, "roughness", &material->roughness, 1);
    sc_json_string(sc_json_key(json, "alphaMode"), sc_grid_alpha_modes[material->alpha_mode]);
    add_floats(json, "alphaCutoff", &material->alpha_cutoff, 1);
    sc_json_bool(sc_json_key(json, "doubleSided"), material->double_sided);
    sc_json_end_object(json);
}

static sc_json *add_face_key(sc_json *json, uint32_t face)
{
    char key[SC_NUMBER_SIZE];
    sc_format_uint(key, face);
    return sc_json_key(json, key);
}

static scrim_status dump_llsd(app_run *run, scrim_bytes bytes, void *user)
{
    scrim_llsd *value;
    size_t consumed;
    SC_TRY(scrim_llsd_read(run->context, bytes, SCRIM_LLSD_AS_DETECTED, &value, &consumed, &run->error));
    grid_warn_of_rest(run, bytes, consumed);
    add_llsd(sc_json_key(&((dump *)user)->json, "value"), value);
    scrim_llsd_release(value);
    return SCRIM_OK;
}

static scrim_status read_base(app_run *run, scrim_bytes bytes, void *user)
{
    return scrim_grid_material_read(run->context, bytes, &((dump *)user)->base, &run->error);
}

static scrim_status dump_material(app_run *run, scrim_bytes bytes, void *user)
{
    dump *state = user;
    SC_TRY(read_base(run, bytes, state));
    add_material(sc_json_key(&state->json, "material"), &state->base);
    return SCRIM_OK;
}

static scrim_status dump_extra(app_run *run, scrim_bytes bytes, void *user)
{
    sc_json *json = &((dump *)user)->json;
    scrim_grid_extra extra;
    size_t consumed;
    SC_TRY(scrim_grid_extra_read(bytes, &extra, &consumed, &run->error));
    grid_warn_of_rest(run, bytes, consumed);
    sc_json_begin_array(sc_json_key(json, "records"));
    for (size_t i = 0; i < extra.record_count; i++) {
        sc_json_begin_object(json);
        sc_json_uint(sc_json_key(json, "type"), extra.records[i].type);
        sc_json_uint(sc_json_key(json, "size"), extra.records[i].bytes.size);
        sc_json_end_object(json);
    }
    sc_json_end_array(json);
    sc_json_begin_object(sc_json_key(json, "materials"));
    for (uint32_t face = 0; face < SCRIM_GRID_FACES; face++)
        if (!sc_uuid_is_zero(extra.materials[face]))
            sc_json_string(add_face_key(json, face), SC_UUID_TEXT(extra.materials[face]));
    sc_json_end_object(json);
    if (extra.has_probe)
        sc_grid_json_probe(sc_json_key(json, "probe"), &extra.probe);
    else
        sc_json_null(sc_json_key(json, "probe"));
    return SCRIM_OK;
}

static void add_message(sc_json *json, const scrim_grid_overrides *message, bool compact,
                        const scrim_grid_material *base)
{
    sc_json_begin_object(json);
    sc_json_uint(sc_json_key(json, "localId"), message->local_id);
    if (!compact)
        sc_json_string(sc_json_key(json, "objectId"), SC_UUID_TEXT(message->object_id));
    sc_json_begin_object(sc_json_key(json, "faces"));
    for (uint32_t face = 0; face < SCRIM_GRID_FACES; face++) {
        if (!(message->listed >> face & 1))
            continue;
        scrim_grid_material merged = scrim_grid_material_merge(base, &message->faces[face]);
        add_material(add_face_key(json, face), &merged);
    }
    sc_json_end_object(json);
    sc_json_end_object(json);
}

static scrim_status dump_override(app_run *run, scrim_bytes bytes, void *user)
{
    dump *state = user;
    grid_messages messages = {0};
    bool compact = false;
    scrim_status status = grid_read_messages(run, bytes, &messages, &compact);
    if (run->options.base)
        sc_json_string(sc_json_key(&state->json, "base"), run->options.base);
    sc_json_begin_array(sc_json_key(&state->json, "objects"));
    for (size_t i = 0; i < messages.count; i++)
        add_message(&state->json, &messages.data[i], compact, &state->base);
    sc_json_end_array(&state->json);
    SC_VEC_FREE(run->context, &messages);
    return status;
}

static void add_mesh_face(sc_json *json, const scrim_grid_mesh_face *face)
{
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < 3 * (size_t)face->vertex_count; i++) {
        low[i % 3] = fminf(low[i % 3], face->positions[i]);
        high[i % 3] = fmaxf(high[i % 3], face->positions[i]);
    }
    sc_json_begin_object(json);
    sc_json_uint(sc_json_key(json, "vertices"), face->vertex_count);
    sc_json_uint(sc_json_key(json, "triangles"), face->index_count / 3);
    sc_json_bool(sc_json_key(json, "normals"), face->normals);
    sc_json_bool(sc_json_key(json, "uvs"), face->uvs);
    sc_json_bool(sc_json_key(json, "weights"), face->weights.size);
    if (face->vertex_count) {
        add_floats(json, "min", low, 3);
        add_floats(json, "max", high, 3);
    }
    sc_json_end_object(json);
}

static scrim_status dump_mesh(app_run *run, scrim_bytes bytes, void *user)
{
    sc_json *json = &((dump *)user)->json;
    scrim_grid_mesh *mesh;
    SC_TRY(scrim_grid_mesh_read(run->context, bytes, &mesh, &run->error));
    for (scrim_grid_block i = 0; i < SCRIM_GRID_BLOCKS; i++) {
        const scrim_grid_mesh_block *block = &mesh->blocks[i];
        if (block->value)
            add_llsd(sc_json_key(json, scrim_grid_block_name(i)), block->value);
        if (!block->face_count)
            continue;
        sc_json_begin_array(sc_json_key(json, scrim_grid_block_name(i)));
        for (uint32_t face = 0; face < block->face_count; face++)
            add_mesh_face(json, &block->faces[face]);
        sc_json_end_array(json);
    }
    scrim_grid_mesh_release(mesh);
    return SCRIM_OK;
}

static const struct kind {
    const char *name;
    scrim_status (*add)(app_run *run, scrim_bytes bytes, void *dump);
} kinds[] = {{"llsd", dump_llsd},
             {"material", dump_material},
             {"extra", dump_extra},
             {"override", dump_override},
             {"mesh", dump_mesh}};

/* Into `text` first, so that a failure prints nothing. */
static scrim_status dump_into(app_run *run, const struct kind *kind, sc_text *text)
{
    dump state = {SC_JSON_INDENTED(text), scrim_grid_material_default()};
    if (run->options.base)
        SC_TRY(grid_with_file(run, run->options.base, read_base, &state));
    sc_json_begin_object(&state.json);
    SC_TRY(grid_with_file(run, run->options.file, kind->add, &state));
    sc_json_end_object(&state.json);
    sc_text_add_char(text, '\n');
    return app_check_strict(run);
}

scrim_status grid_dump(app_run *run)
{
    app_options *options = &run->options;
    const struct kind *kind = kinds;
    while (kind < kinds + SC_COUNT(kinds) && strcmp(kind->name, options->file) != 0)
        kind++;
    if (kind == kinds + SC_COUNT(kinds) || !options->path)
        return sc_fail(&run->error, SCRIM_ERROR_ARGUMENT,
                       "scrim grid dump takes llsd, material, extra, override or mesh, and then a FILE");
    if (options->base && kind->add != dump_override)
        return sc_fail(&run->error, SCRIM_ERROR_ARGUMENT, "--base is only for `scrim grid dump override`");
    options->file = options->path;
    sc_text text;
    sc_text_init(&text, run->context);
    return sc_grid_deliver(&text, dump_into(run, kind, &text), sc_text_writer(&run->out), &run->error);
}

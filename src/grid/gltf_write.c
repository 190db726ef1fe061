/* As the viewer writes: keys in order, no defaults, and an image and a texture for each slot in use. */
#include "base/json.h"
#include "base/number.h"
#include "grid/gltf.h"

/* The viewer reads occlusion from the ORM slot, but names it again for other programs. */
enum { OCCLUSION = SCRIM_GRID_SLOTS, USES };

typedef struct gltf_writer {
    sc_json json;
    const scrim_grid_material *material;
    scrim_grid_material defaults;
    int textures[USES]; /* the index of each use, or -1 */
} gltf_writer;

static size_t slot_of(size_t use)
{
    return use == OCCLUSION ? SCRIM_GRID_SLOT_ORM : use;
}

/* With a point always, or the viewer would ignore a transform. */
static void add_real(sc_json *json, float number)
{
    char digits[SC_NUMBER_SIZE + 2];
    size_t size = sc_format_float(digits, number), mantissa = strcspn(digits, ".e");
    if (digits[mantissa] != '.') {
        memmove(digits + mantissa + 2, digits + mantissa, size - mantissa);
        digits[mantissa] = '.';
        digits[mantissa + 1] = '0';
        size += 2;
    }
    sc_json_raw(json, (sc_str){digits, size});
}

static void add_reals(sc_json *json, const float *numbers, uint32_t count)
{
    if (count > 1)
        sc_json_begin_array(json);
    for (uint32_t i = 0; i < count; i++)
        add_real(json, numbers[i]);
    if (count > 1)
        sc_json_end_array(json);
}

static bool is_default(const gltf_writer *writer, const sc_grid_factor *factor)
{
    return sc_floats_equal(sc_grid_numbers(writer->material, factor),
                           sc_grid_numbers(&writer->defaults, factor), factor->count);
}

static void add_factor(gltf_writer *writer, scrim_grid_field field)
{
    for (const sc_grid_factor *f = sc_grid_factors; f < sc_grid_factors + SC_GRID_FACTORS; f++)
        if (f->field == field && !is_default(writer, f))
            add_reals(sc_json_key(&writer->json, f->gltf_key), sc_grid_numbers(writer->material, f),
                      f->count);
}

static void add_texture_info(gltf_writer *writer, const char *key, size_t use)
{
    sc_json *json = &writer->json;
    const scrim_grid_transform *transform = &writer->material->transforms[slot_of(use)];
    if (writer->textures[use] < 0)
        return;
    sc_json_begin_object(sc_json_key(json, key));
    if (!sc_grid_is_identity(transform)) {
        sc_json_begin_object(sc_json_key(json, "extensions"));
        sc_json_begin_object(sc_json_key(json, "KHR_texture_transform"));
        for (size_t i = 0; i < SC_GRID_TRANSFORM_PARTS; i++) {
            const sc_grid_transform_part *part = &sc_grid_transform_parts[i];
            add_reals(sc_json_key(json, part->gltf_key), sc_grid_part(transform, part), part->count);
        }
        sc_json_end_object(json);
        sc_json_end_object(json);
    }
    sc_json_int(sc_json_key(json, "index"), writer->textures[use]);
    sc_json_end_object(json);
}

static void add_extras(gltf_writer *writer, uint32_t fields)
{
    bool opaque =
        fields & SCRIM_GRID_FIELD_ALPHA_MODE && writer->material->alpha_mode == SCRIM_GRID_ALPHA_OPAQUE;
    bool one_sided = fields & SCRIM_GRID_FIELD_DOUBLE_SIDED && !writer->material->double_sided;
    if (!opaque && !one_sided)
        return;
    sc_json_begin_object(sc_json_key(&writer->json, "extras"));
    if (opaque)
        sc_json_bool(sc_json_key(&writer->json, "override_alpha_mode"), true);
    if (one_sided)
        sc_json_bool(sc_json_key(&writer->json, "override_double_sided"), true);
    sc_json_end_object(&writer->json);
}

static void add_pbr(gltf_writer *writer)
{
    bool used =
        writer->textures[SCRIM_GRID_SLOT_BASE_COLOR] >= 0 || writer->textures[SCRIM_GRID_SLOT_ORM] >= 0;
    for (const sc_grid_factor *f = sc_grid_factors; f < sc_grid_factors + SC_GRID_FACTORS; f++)
        used |= f->in_pbr && !is_default(writer, f);
    if (!used)
        return;
    sc_json_begin_object(sc_json_key(&writer->json, "pbrMetallicRoughness"));
    add_factor(writer, SCRIM_GRID_FIELD_BASE_COLOR);
    add_texture_info(writer, "baseColorTexture", SCRIM_GRID_SLOT_BASE_COLOR);
    add_factor(writer, SCRIM_GRID_FIELD_METALLIC);
    add_texture_info(writer, "metallicRoughnessTexture", SCRIM_GRID_SLOT_ORM);
    add_factor(writer, SCRIM_GRID_FIELD_ROUGHNESS);
    sc_json_end_object(&writer->json);
}

static void add_material(gltf_writer *writer, uint32_t fields)
{
    sc_json *json = &writer->json;
    sc_json_begin_object(json);
    add_factor(writer, SCRIM_GRID_FIELD_ALPHA_CUTOFF);
    if (writer->material->alpha_mode != SCRIM_GRID_ALPHA_OPAQUE)
        sc_json_string(sc_json_key(json, "alphaMode"), sc_grid_alpha_modes[writer->material->alpha_mode]);
    if (writer->material->double_sided)
        sc_json_bool(sc_json_key(json, "doubleSided"), true);
    add_factor(writer, SCRIM_GRID_FIELD_EMISSIVE);
    add_texture_info(writer, "emissiveTexture", SCRIM_GRID_SLOT_EMISSIVE);
    add_extras(writer, fields);
    add_texture_info(writer, "normalTexture", SCRIM_GRID_SLOT_NORMAL);
    add_texture_info(writer, "occlusionTexture", OCCLUSION);
    add_pbr(writer);
    sc_json_end_object(json);
}

static void add_list(gltf_writer *writer, bool of_images)
{
    sc_json *json = &writer->json;
    sc_json_begin_array(sc_json_key(json, of_images ? "images" : "textures"));
    for (size_t use = 0; use < USES; use++) {
        if (writer->textures[use] < 0)
            continue;
        sc_json_begin_object(json);
        if (of_images)
            sc_json_string(sc_json_key(json, "uri"), SC_UUID_TEXT(writer->material->textures[slot_of(use)]));
        else
            sc_json_int(sc_json_key(json, "source"), writer->textures[use]);
        sc_json_end_object(json);
    }
    sc_json_end_array(json);
}

scrim_status sc_grid_gltf_write(sc_text *out, const scrim_grid_material *material, uint32_t fields,
                                scrim_error *error)
{
    SC_TRY(sc_grid_check_material(material, error));
    gltf_writer writer = {SC_JSON(out), material, scrim_grid_material_default(), {0}};
    int count = 0;
    for (size_t use = 0; use < USES; use++) {
        bool idle = sc_uuid_is_zero(material->textures[slot_of(use)]) &&
                    sc_grid_is_identity(&material->transforms[slot_of(use)]);
        writer.textures[use] = idle ? -1 : count++;
    }
    sc_json *json = &writer.json;
    sc_json_begin_object(json);
    sc_json_raw(sc_json_key(json, "asset"), SC_STR("{\"version\":\"2.0\"}"));
    if (count)
        add_list(&writer, true);
    sc_json_begin_array(sc_json_key(json, "materials"));
    add_material(&writer, fields);
    sc_json_end_array(json);
    if (count)
        add_list(&writer, false);
    sc_json_end_object(json);
    sc_text_add_char(out, '\n');
    return out->status;
}

/* Texture and Material records. */
#include <math.h>

#include "image/image.h"
#include "replay/reader.h"

enum { FORMAT_COUNT = 4, CHANNEL_RGB = 4, DOUBLE_SIDED = 1, UNLIT = 2 };

static const char *media_type(sc_image_format format)
{
    return format == SC_IMAGE_PNG    ? "image/png"
           : format == SC_IMAGE_JPEG ? "image/jpeg"
           : format == SC_IMAGE_BMP  ? "image/bmp"
                                     : "image/webp";
}

/* As in a browser, the content decides the format and not the label. */
static scrim_status read_image(sc_replay_reader *reader, sc_span span, scrim_replay_texture *texture)
{
    if (span.at == SC_NONE)
        return sc_replay_reject(reader, "it has no image");
    sc_map_value *first = sc_map_insert(reader->context, &reader->images, sc_map_key(span.at, span.size));
    if (!first)
        return SCRIM_ERROR_MEMORY;
    if (first->pointer) {
        *texture = *(const scrim_replay_texture *)first->pointer;
        return SCRIM_OK;
    }
    first->pointer = texture;
    scrim_bytes image = {.size = span.size};
    SC_TRY(sc_replay_span(reader, span.at, span.size, 1, "image", &image.data));
    sc_image_info info;
    scrim_error cause;
    if (sc_image_check(reader->context, image, &info, &cause) != SCRIM_OK)
        return sc_replay_reject(reader, "the image cannot be decoded: %s", cause.message);
    *texture = (scrim_replay_texture){
        .image = image, .media_type = media_type(info.format), .width = info.width, .height = info.height};
    return SCRIM_OK;
}

scrim_status sc_replay_read_texture(sc_replay_reader *reader, uint32_t at)
{
    sc_texture_record record;
    sc_replay_load(reader, at, &record, sizeof record);
    uint32_t index = reader->replay->summary.texture_count++;
    SC_TRY(sc_replay_define(reader, SC_IDS_TEXTURE, record.id, index));
    if (!record.format || record.format > FORMAT_COUNT)
        return sc_replay_reject(reader, "format %u is unknown", record.format);
    if (record.uv_set)
        return sc_replay_reject(reader, "there is no UV set %u", record.uv_set);
    if (SC_MAX(record.wrap[0], record.wrap[1]) > SC_RECORD_MIRROR)
        return sc_replay_reject(reader, "wrap %u is unknown", SC_MAX(record.wrap[0], record.wrap[1]));
    if (record.color_space > SC_RECORD_SRGB)
        return sc_replay_reject(reader, "colour space %u is unknown", record.color_space);

    scrim_replay_texture *texture = &reader->replay->textures[index];
    SC_TRY(read_image(reader, record.image, texture));
    SC_TRY(sc_replay_name(reader, record.name, &texture->name));
    SC_TRY(sc_replay_floats(reader, record.uv_transform_at, 5, "UV transform", &texture->uv_transform));
    SC_TRY(sc_replay_floats(reader, record.value_transform_at, 8, "value transform", &texture->scale));
    texture->bias = texture->scale + 4;
    texture->srgb = record.color_space != SC_RECORD_RAW;
    texture->wrap_s = (scrim_replay_wrap)record.wrap[0];
    texture->wrap_t = (scrim_replay_wrap)record.wrap[1];
    return SCRIM_OK;
}

static scrim_status read_slot(sc_replay_reader *reader, const sc_material_record *record, size_t slot,
                              scrim_replay_material *material)
{
    static const char *const names[] = {"base colour", "opacity",   "normal",  "metallic",
                                        "roughness",   "occlusion", "emissive"};
    uint32_t channel = material->channels[slot] = record->channels[slot];
    SC_TRY(sc_replay_refer_if(reader, SC_IDS_TEXTURE, record->textures[slot], &material->textures[slot]));
    if (record->textures[slot] == SC_NONE)
        return channel == SC_NONE ? SCRIM_OK
                                  : sc_replay_reject(reader, "%s has a channel but no texture", names[slot]);
    bool vector = slot == SCRIM_REPLAY_SLOT_BASE_COLOR || slot == SCRIM_REPLAY_SLOT_NORMAL ||
                  slot == SCRIM_REPLAY_SLOT_EMISSIVE;
    if (vector ? channel != CHANNEL_RGB : channel >= CHANNEL_RGB)
        return sc_replay_reject(reader, "%s needs %s", names[slot],
                                vector ? "the RGB channels" : "one channel");
    return SCRIM_OK;
}

scrim_status sc_replay_read_material(sc_replay_reader *reader, uint32_t at)
{
    sc_material_record record;
    sc_replay_load(reader, at, &record, sizeof record);
    uint32_t index = reader->replay->summary.material_count++;
    SC_TRY(sc_replay_define(reader, SC_IDS_MATERIAL, record.id, index));
    if (!isfinite((double)record.metallic + record.roughness + record.normal_scale + record.cutoff))
        return sc_replay_reject(reader, "a number is not finite");

    scrim_replay_material *material = &reader->replay->materials[index];
    *material = (scrim_replay_material){.metallic = record.metallic,
                                        .roughness = record.roughness,
                                        .normal_scale = record.normal_scale,
                                        .alpha_cutoff = record.cutoff,
                                        .double_sided = record.flags & DOUBLE_SIDED,
                                        .unlit = record.flags & UNLIT,
                                        .blends = record.flags & SC_RECORD_ALPHA_BLEND};
    for (size_t slot = 0; slot < SC_COUNT(record.textures); slot++)
        SC_TRY(read_slot(reader, &record, slot, material));
    SC_TRY(sc_replay_floats(reader, record.base_at, 4, "base colour", &material->base_color));
    SC_TRY(sc_replay_floats(reader, record.emissive_at, 3, "emissive colour", &material->emissive));
    return sc_replay_name(reader, record.name, &material->name);
}

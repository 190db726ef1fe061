/* A scene's material, with the colours and UVs of the triangles that wear it, as an asset and an override. */
#include <jansson.h>
#include <math.h>
#include <stdio.h>

#include "grid/gltf.h"
#include "grid/usd/exporter.h"
#include "schema/read.h"

/* What the vertices of one range have to say. */
typedef struct survey {
    sc_box uvs;
    float color[4]; /* the mean */
    bool color_varies;
} survey;

static survey survey_range(const sc_triangles *mesh, const sc_index_range *range)
{
    survey s = {.uvs = sc_box_empty()};
    const uint32_t *corners = mesh->indices + range->first;
    double sums[4] = {0};
    for (size_t i = 0; i < range->count; i++) {
        const float *uv = mesh->uvs ? mesh->uvs + 2 * (size_t)corners[i] : (float[2]){0};
        sc_box_add_point(&s.uvs, (double[]){uv[0], uv[1], 0});
        for (size_t k = 0; mesh->colors && k < 4; k++) {
            float value = mesh->colors[4 * (size_t)corners[i] + k];
            sums[k] += (double)value;
            s.color_varies |= value != mesh->colors[4 * (size_t)corners[0] + k];
        }
    }
    for (size_t k = 0; k < 4; k++)
        s.color[k] = mesh->colors ? (float)fmax(0, fmin(sums[k] / range->count, 1)) : 1;
    return s;
}

static bool exceeds_one(const sc_scene *scene, const sc_material *material, sc_slot slot)
{
    const sc_material_input *input = &material->inputs[slot];
    const sc_texture *texture = input->texture == SC_NONE ? NULL : &scene->textures.data[input->texture];
    for (size_t k = 0; k < sc_slot_width(slot); k++) {
        size_t channel = input->channel == SC_CHANNEL_RGB ? k : input->channel;
        if ((texture ? SC_MAX(texture->scale[channel], 0) + texture->bias[channel] : input->value[k]) >
            1.001F)
            return true;
    }
    return false;
}

static void report_losses(sc_grid_exporter *x, const sc_material *material, const sc_repacked *packed,
                          const survey *s, sc_path path)
{
    const sc_material_input *occlusion = &material->inputs[SC_SLOT_OCCLUSION],
                            *normal = &material->inputs[SC_SLOT_NORMAL];
    const struct {
        bool happens;
        const char *loss;
    } losses[] = {
        {s->color_varies, "a grid has no vertex colours, so each face takes their mean"},
        {packed->resampled,
         "textures that lie differently must share an image, which is right only for UVs from 0 to 1"},
        {packed->emissive_strength > 1, "emission above 1 is scaled down to 1"},
        {exceeds_one(&x->scene, material, SC_SLOT_BASE), "a base colour above 1 is clamped"},
        {occlusion->texture == SC_NONE && occlusion->value[0] < 1, "a constant occlusion is left out"},
        {normal->texture == SC_NONE && (normal->value[0] != 0 || normal->value[1] != 0),
         "a constant normal is left out"}};
    for (size_t i = 0; i < SC_COUNT(losses); i++)
        if (losses[i].happens)
            sc_warn(&x->diagnostics, SC_GRID_LOST, sc_place_at(path), "%s", losses[i].loss);
}

static sc_grid_look plan_look(sc_grid_exporter *x, const sc_material *material, const survey *s, sc_path path)
{
    static const sc_map_kind maps[SCRIM_GRID_SLOTS] = {SC_MAP_BASE, SC_MAP_NORMAL, SC_MAP_SURFACE,
                                                       SC_MAP_EMISSIVE};
    static const scrim_grid_alpha_mode modes[] = {[SC_ALPHA_OPAQUE] = SCRIM_GRID_ALPHA_OPAQUE,
                                                  [SC_ALPHA_BLEND] = SCRIM_GRID_ALPHA_BLEND,
                                                  [SC_ALPHA_MASK] = SCRIM_GRID_ALPHA_MASK};
    sc_repacked packed =
        sc_repack_material(&x->scene, material, SC_REPACK_ONE_ORM | SC_REPACK_NO_NORMAL_SCALE);
    report_losses(x, material, &packed, s, path);
    sc_grid_look look = {scrim_grid_material_default(), .name = material->name};
    scrim_grid_material *m = &look.material;
    for (size_t k = 0; k < 4; k++)
        m->base_color[k] = packed.base[k] * (k < 3 || material->vertex_opacity ? s->color[k] : 1);
    memcpy(m->emissive, packed.emissive, sizeof m->emissive);
    m->metallic = packed.metallic;
    m->roughness = packed.roughness;
    m->alpha_mode = modes[packed.alpha_mode];
    if (packed.alpha_mode == SC_ALPHA_MASK)
        m->alpha_cutoff = SC_MIN(packed.cutoff, 1);
    for (size_t slot = 0; slot < SCRIM_GRID_SLOTS; slot++) {
        bool is_color = slot == SCRIM_GRID_SLOT_BASE_COLOR || slot == SCRIM_GRID_SLOT_EMISSIVE;
        look.images[slot] =
            sc_grid_image_of(x, &packed.maps[maps[slot]], is_color, &s->uvs, &m->transforms[slot], path);
    }
    return look;
}

uint32_t sc_grid_look_of(sc_grid_exporter *x, const sc_model *model, uint32_t geometry, uint32_t range,
                         sc_path path)
{
    const uint32_t key[] = {geometry, range, model->materials[range], model->double_sided};
    uint32_t *known = sc_grid_made(x, SC_GRID_MADE_FACE, key, sizeof key);
    if (!known || *known != SC_NONE)
        return known ? *known : SC_NONE;
    const sc_triangles *mesh = &x->geometries.data[geometry];
    survey s = survey_range(mesh, &mesh->ranges[range]);
    sc_grid_look look = plan_look(x, &x->scene.materials.data[model->materials[range]], &s, path);
    look.material.double_sided = model->double_sided;

    const struct {
        sc_digest material;
        uint32_t images[SCRIM_GRID_SLOTS];
    } alike = {sc_grid_material_digest(&look.material),
               {look.images[0], look.images[1], look.images[2], look.images[3]}};
    uint32_t *twin = sc_grid_made(x, SC_GRID_MADE_LOOK, &alike, sizeof alike);
    if (twin && *twin == SC_NONE && SC_PUSH(x->context, &x->looks, look))
        *twin = (uint32_t)x->looks.count - 1;
    return *known = twin ? *twin : SC_NONE;
}

/* From the asset's own JSON to a file that any reader of glTF can follow. Returns 0 on success. */
static int adapt_for_upload(json_t *root, const char *name, bool has_transform)
{
    const json_t *images = json_object_get(root, "images");
    int failed =
        json_object_set_new(json_array_get(json_object_get(root, "materials"), 0), "name", json_string(name));
    for (size_t i = 0; i < json_array_size(images); i++) {
        json_t *image = json_array_get(images, i);
        failed |= json_object_set_new(
            image, "uri", json_sprintf("%s.png", json_string_value(json_object_get(image, "uri"))));
    }
    return failed || (has_transform &&
                      json_object_set_new(root, "extensionsUsed", json_pack("[s]", "KHR_texture_transform")));
}

static int append_json(const char *data, size_t size, void *text)
{
    sc_text_add(text, (sc_str){data, size});
    return 0;
}

/* Named for the material, and then for its content, which keeps namesakes apart. */
static scrim_status write_upload(sc_grid_exporter *x, const sc_grid_look *look)
{
    char stem[SC_GRID_NAME_SIZE], name[SC_GRID_NAME_SIZE + 32];
    const char *real_name =
        sc_token_text(x->context, sc_grid_real_name(x->context, sc_token_text(x->context, look->name)));
    sc_grid_plain_name(real_name, "Material", stem);
    sc_text text;
    sc_text_init(&text, x->context);
    json_t *root = NULL;
    scrim_status status = sc_grid_gltf_write(&text, &look->material, 0, x->error);
    if (status == SCRIM_OK)
        status = sc_grid_parse_json((scrim_bytes){text.data, text.size}, &root, x->error);
    text.size = 0;
    if (status == SCRIM_OK && (adapt_for_upload(root, *real_name ? real_name : stem, look->patch) ||
                               json_dump_callback(root, append_json, &text,
                                                  JSON_INDENT(2) | JSON_SORT_KEYS | JSON_REAL_PRECISION(9))))
        status = SCRIM_ERROR_MEMORY;
    json_decref(root);
    sc_text_add_char(&text, '\n');
    snprintf(name, sizeof name, SC_GRID_UPLOAD "%s-%.8s.gltf", stem,
             SC_UUID_TEXT(sc_grid_content_id((scrim_bytes){text.data, text.size})));
    sc_grid_finish_file(x, name, &text);
    return status;
}

/* A viewer's editor keeps no transform in an asset, so they go in an override. */
static scrim_status write_look(sc_grid_exporter *x, sc_grid_look *look)
{
    scrim_grid_override patch = {0, scrim_grid_material_default()};
    bool moved = false;
    for (size_t slot = 0; slot < SCRIM_GRID_SLOTS; slot++) {
        if (look->images[slot] != SC_NONE)
            look->material.textures[slot] = x->images.data[look->images[slot]].id;
        moved |= !sc_grid_is_identity(&look->material.transforms[slot]);
    }
    scrim_grid_material asset = look->material;
    memcpy(asset.transforms, patch.values.transforms, sizeof asset.transforms);
    memcpy(patch.values.transforms, look->material.transforms, sizeof asset.transforms);
    look->patch = moved ? sc_arena_copy(&x->arena, &patch, 1, sizeof patch) : NULL;

    sc_text text;
    sc_text_init(&text, x->context);
    scrim_status status = scrim_grid_material_write(x->context, &asset, sc_text_writer(&text), x->error);
    look->id = sc_grid_finish_asset(x, SCRIM_GRID_ASSET_MATERIAL, &text);
    return status == SCRIM_OK ? write_upload(x, look) : status;
}

scrim_status sc_grid_write_materials(sc_grid_exporter *x)
{
    for (size_t i = 0; i < x->looks.count; i++)
        SC_TRY(write_look(x, &x->looks.data[i]));
    for (size_t i = 0; i < x->bare_faces.count; i++) {
        const sc_grid_bare_face *bare = &x->bare_faces.data[i];
        bare->face->material = x->looks.data[bare->look].id;
        bare->face->patch = x->looks.data[bare->look].patch;
    }
    return SCRIM_OK;
}

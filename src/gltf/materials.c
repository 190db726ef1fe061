/* Materials name their images as recipes. Those that cannot pass through are made at the end, on all cores.
 */
#include "base/parallel.h"
#include "gltf/builder.h"

/* Of the file that is as the recipe asks, if there is one. */
static sc_image_format format_of(const sc_gltf_builder *b, const sc_repack_recipe *recipe)
{
    const sc_image_info *info =
        recipe->original == SC_NONE ? NULL : &b->scene->images.data[recipe->original].info;
    return info && !info->cmyk ? info->format : SC_IMAGE_UNKNOWN;
}

static bool passes_through(const sc_gltf_builder *b, const sc_repack_recipe *recipe)
{
    sc_image_format format = format_of(b, recipe);
    return format == SC_IMAGE_PNG || format == SC_IMAGE_JPEG || format == SC_IMAGE_WEBP;
}

static uint32_t image_of(sc_gltf_builder *b, const sc_repack_recipe *recipe)
{
    uint32_t *known = sc_gltf_made(b, SC_MADE_IMAGE, recipe, sizeof *recipe);
    if (known && *known == SC_NONE && SC_PUSH(b->context, &b->recipes, *recipe))
        *known = (uint32_t)b->recipes.count - 1;
    return known ? *known : SC_NONE;
}

static uint32_t sampler_of(sc_gltf_builder *b, const sc_texture *texture)
{
    enum { LINEAR = 9729, TRILINEAR = 9987, CLAMP = 33071 };
    static const uint32_t wraps[] = {
        [SC_WRAP_REPEAT] = 10497, [SC_WRAP_MIRROR] = 33648, [SC_WRAP_CLAMP] = CLAMP, [SC_WRAP_BLACK] = CLAMP};
    if (texture->wrap[0] == SC_WRAP_BLACK || texture->wrap[1] == SC_WRAP_BLACK)
        sc_warn(b->diagnostics, "approximate-texture", (sc_place){0},
                "glTF has no black border, so @%s@ is clamped instead",
                sc_token_text(b->context, b->scene->images.data[texture->image].name));
    const uint32_t key[] = {wraps[texture->wrap[0]], wraps[texture->wrap[1]]};
    uint32_t *known = sc_gltf_made(b, SC_MADE_SAMPLER, key, sizeof key);
    if (known && *known == SC_NONE) {
        sc_json *json = sc_gltf_begin(b->document, SC_GLTF_SAMPLERS);
        sc_gltf_index(json, "magFilter", LINEAR);
        sc_gltf_index(json, "minFilter", TRILINEAR);
        sc_gltf_index(json, "wrapS", key[0]);
        sc_gltf_index(json, "wrapT", key[1]);
        *known = sc_gltf_end(b->document, SC_GLTF_SAMPLERS);
    }
    return known ? *known : SC_NONE;
}

static void begin_only_extension(sc_gltf_builder *b, sc_json *json, sc_gltf_extension extension)
{
    sc_json_begin_object(sc_json_key(json, "extensions"));
    sc_gltf_begin_extension(b->document, json, extension);
}

static void end_only_extension(sc_json *json)
{
    sc_json_end_object(json);
    sc_json_end_object(json);
}

static uint32_t texture_of(sc_gltf_builder *b, const sc_repack_map *map)
{
    uint32_t image = image_of(b, &map->recipe),
             sampler = sampler_of(b, &b->scene->textures.data[map->texture]);
    uint32_t *known = sc_gltf_made(b, SC_MADE_TEXTURE, (uint32_t[]){image, sampler}, 2 * sizeof(uint32_t));
    if (known && *known == SC_NONE) {
        bool webp = format_of(b, &map->recipe) == SC_IMAGE_WEBP;
        sc_json *json = sc_gltf_begin(b->document, SC_GLTF_TEXTURES);
        sc_gltf_index(json, "sampler", sampler);
        if (webp)
            begin_only_extension(b, json, SC_GLTF_WEBP);
        sc_gltf_index(json, "source", image);
        if (webp)
            end_only_extension(json);
        *known = sc_gltf_end(b->document, SC_GLTF_TEXTURES);
    }
    return known ? *known : SC_NONE;
}

static void write_map(sc_gltf_builder *b, sc_json *json, const char *key, const sc_repacked *material,
                      sc_map_kind kind)
{
    const sc_repack_map *map = &material->maps[kind];
    const sc_repack_transform *t = &map->transform;
    if (map->texture == SC_NONE)
        return;
    sc_json_begin_object(sc_json_key(json, key));
    sc_gltf_index(json, "index", texture_of(b, map));
    if (b->scene->textures.data[map->texture].uv_set)
        sc_gltf_index(json, "texCoord", 1);
    if (kind == SC_MAP_NORMAL && material->normal_scale != 1)
        sc_json_float(sc_json_key(json, "scale"), material->normal_scale);
    if (t->offset[0] != 0 || t->offset[1] != 0 || t->scale[0] != 1 || t->scale[1] != 1 || t->radians != 0) {
        begin_only_extension(b, json, SC_GLTF_TRANSFORM);
        sc_gltf_floats(json, "offset", t->offset, 2);
        sc_json_float(sc_json_key(json, "rotation"), t->radians);
        sc_gltf_floats(json, "scale", t->scale, 2);
        end_only_extension(json);
    }
    sc_json_end_object(json);
}

static void write_emission(sc_gltf_builder *b, sc_json *json, const sc_repacked *m)
{
    if (m->emissive[0] > 0 || m->emissive[1] > 0 || m->emissive[2] > 0)
        sc_gltf_floats(json, "emissiveFactor", m->emissive, 3);
    write_map(b, json, "emissiveTexture", m, SC_MAP_EMISSIVE);
    if (m->emissive_strength > 1) {
        begin_only_extension(b, json, SC_GLTF_STRENGTH);
        sc_json_float(sc_json_key(json, "emissiveStrength"), m->emissive_strength);
        end_only_extension(json);
    }
}

static uint32_t add_material(sc_gltf_builder *b, const sc_material *material, bool double_sided)
{
    sc_repacked m = sc_repack_material(b->scene, material, 0);
    if (m.resampled)
        sc_warn(b->diagnostics, "approximate-texture", (sc_place){0},
                "textures of %s that lie differently must share an image, which is right only for one set of "
                "UVs from 0 to 1",
                sc_token_text(b->context, material->name));
    sc_json *json = sc_gltf_begin(b->document, SC_GLTF_MATERIALS);
    sc_gltf_name(json, sc_gltf_text(b, material->name));
    sc_json_begin_object(sc_json_key(json, "pbrMetallicRoughness"));
    sc_gltf_floats(json, "baseColorFactor", m.base, 4);
    write_map(b, json, "baseColorTexture", &m, SC_MAP_BASE);
    sc_json_float(sc_json_key(json, "metallicFactor"), m.metallic);
    sc_json_float(sc_json_key(json, "roughnessFactor"), m.roughness);
    write_map(b, json, "metallicRoughnessTexture", &m, SC_MAP_SURFACE);
    sc_json_end_object(json);
    write_map(b, json, "occlusionTexture", &m, SC_MAP_OCCLUSION);
    write_map(b, json, "normalTexture", &m, SC_MAP_NORMAL);
    write_emission(b, json, &m);
    if (m.alpha_mode != SC_ALPHA_OPAQUE)
        sc_json_string(sc_json_key(json, "alphaMode"), m.alpha_mode == SC_ALPHA_MASK ? "MASK" : "BLEND");
    if (m.alpha_mode == SC_ALPHA_MASK)
        sc_json_float(sc_json_key(json, "alphaCutoff"), m.cutoff);
    if (double_sided)
        sc_json_bool(sc_json_key(json, "doubleSided"), true);
    return sc_gltf_end(b->document, SC_GLTF_MATERIALS);
}

uint32_t sc_gltf_material(sc_gltf_builder *b, uint32_t material, bool double_sided)
{
    uint32_t *known =
        sc_gltf_made(b, SC_MADE_MATERIAL, (uint32_t[]){material, double_sided}, 2 * sizeof(uint32_t));
    if (known && *known == SC_NONE)
        *known = add_material(b, &b->scene->materials.data[material], double_sided);
    return known ? *known : SC_NONE;
}

typedef struct oven {
    sc_arena arena;
    scrim_bytes file;
    uint32_t lost;
    scrim_error cause;
} oven;

typedef struct bakery {
    sc_gltf_builder *b;
    oven *ovens;
} bakery;

static void bake(void *data, size_t index, size_t slot)
{
    const sc_gltf_builder *b = ((bakery *)data)->b;
    oven *o = &((bakery *)data)->ovens[slot];
    const sc_repack_recipe *recipe = &b->recipes.data[index];
    sc_pixels pixels;
    o->lost = SC_NONE;
    o->file = (scrim_bytes){0};
    if (!passes_through(b, recipe) &&
        sc_repack_pixels(&o->arena, b->files.data, recipe, &pixels, &o->lost, &o->cause))
        sc_png_encode(&o->arena, &pixels, &o->file);
}

static void add_image(sc_gltf_builder *b, const sc_repack_recipe *recipe, scrim_bytes file)
{
    sc_image_format format = format_of(b, recipe);
    const sc_repack_source *named = recipe->sources;
    while (named->image == SC_NONE)
        named++;
    sc_json *json = sc_gltf_begin(b->document, SC_GLTF_IMAGES);
    sc_gltf_name(json, sc_gltf_text(b, b->scene->images.data[named->image].name));
    sc_json_string(sc_json_key(json, "mimeType"), format == SC_IMAGE_JPEG   ? "image/jpeg"
                                                  : format == SC_IMAGE_WEBP ? "image/webp"
                                                                            : "image/png");
    sc_gltf_index(json, "bufferView", sc_gltf_add_view(b->document, file, SC_GLTF_OTHER));
    sc_gltf_end(b->document, SC_GLTF_IMAGES);
}

static bool serve(void *data, size_t index, size_t slot)
{
    sc_gltf_builder *b = ((bakery *)data)->b;
    oven *o = &((bakery *)data)->ovens[slot];
    const sc_repack_recipe *recipe = &b->recipes.data[index];
    if (sc_stopped(b->context, b->mark))
        return false;
    if (o->lost != SC_NONE)
        sc_warn(b->diagnostics, "bad-image", (sc_place){0}, "@%s@ is grey, as it cannot be repacked: %s",
                sc_token_text(b->context, b->scene->images.data[o->lost].name), o->cause.message);
    add_image(
        b, recipe,
        passes_through(b, recipe)
            ? b->files.data[recipe->original]
            : (scrim_bytes){sc_arena_copy(&b->document->arena, o->file.data, o->file.size, 1), o->file.size});
    sc_arena_release(&o->arena);
    sc_report_progress(b->context, "Repacking images", index + 1, b->recipes.count);
    return true;
}

void sc_gltf_add_images(sc_gltf_builder *b)
{
    size_t slots = b->recipes.count > 1 ? sc_pipeline_slots(b->context) : 1;
    bakery shop = {b, SC_ARRAY(&b->arena, oven, slots)};
    if (!shop.ovens)
        return;
    for (size_t i = 0; i < slots; i++)
        shop.ovens[i].arena = SC_ARENA(b->context);
    sc_pipeline_run(b->context, &(sc_pipeline){b->recipes.count, slots, bake, serve, &shop});
    for (size_t i = 0; i < slots; i++)
        sc_arena_release(&shop.ovens[i].arena);
}

/* A grid's material as a UsdPreviewSurface network. Every input is authored, as USD's defaults differ. */
#include "grid/gltf.h"
#include "grid/usd/importer.h"

typedef struct network {
    sc_grid_author *author;
    const scrim_grid_material *material;
    const char *prim, *surface, *store_path;
    const char *st; /* the reader's output, once there is one */
} network;

static const char *add_shader(const network *n, const char *name, const char *id)
{
    const char *shader = sc_grid_define(n->author, n->prim, name, "Shader");
    sc_grid_set_text(n->author, shader, "uniform token", "info:id", id);
    return shader;
}

/* Declares an output, and returns its path. */
static const char *output(const network *n, const char *shader, const char *type, const char *name)
{
    sc_grid_connect(n->author, shader, type, name, NULL);
    return sc_grid_print(n->author, "%s.%s", shader, name);
}

static const char *coordinates(network *n, const char *name, const scrim_grid_transform *transform)
{
    if (!n->st) {
        const char *reader = add_shader(n, "Coordinates", "UsdPrimvarReader_float2");
        sc_grid_set_text(n->author, reader, "string", "inputs:varname", "st");
        n->st = output(n, reader, "float2", "outputs:result");
    }
    if (sc_grid_is_identity(transform))
        return n->st;
    scrim_grid_usd_transform t = scrim_grid_transform_to_usd(*transform);
    const char *shader = add_shader(n, sc_grid_print(n->author, "%sTransform", name), "UsdTransform2d");
    sc_grid_connect(n->author, shader, "float2", "inputs:in", n->st);
    sc_grid_set_floats(n->author, shader, "float", "inputs:rotation", &t.rotation, 1);
    sc_grid_set_floats(n->author, shader, "float2", "inputs:scale", t.scale, 2);
    sc_grid_set_floats(n->author, shader, "float2", "inputs:translation", t.translation, 2);
    return output(n, shader, "float2", "outputs:result");
}

/* NULL if the slot has no texture. */
static const char *add_texture(network *n, scrim_grid_slot slot, const float scale[4])
{
    static const char *const names[SCRIM_GRID_SLOTS] = {"BaseColor", "Normal", "OcclusionRoughnessMetallic",
                                                        "Emissive"};
    scrim_uuid id = n->material->textures[slot];
    if (sc_uuid_is_zero(id))
        return NULL;
    sc_grid_author *author = n->author;
    bool is_color = slot == SCRIM_GRID_SLOT_BASE_COLOR || slot == SCRIM_GRID_SLOT_EMISSIVE;
    const char *st = coordinates(n, names[slot], &n->material->transforms[slot]);
    const char *shader = add_shader(n, names[slot], "UsdUVTexture");
    sc_grid_set_text(author, shader, "asset", "inputs:file",
                     sc_grid_print(author, "%s/%s.png", n->store_path, SC_UUID_TEXT(id)));
    sc_grid_set_text(author, shader, "token", "inputs:sourceColorSpace", is_color ? "sRGB" : "raw");
    sc_grid_set_text(author, shader, "token", "inputs:wrapS", "repeat");
    sc_grid_set_text(author, shader, "token", "inputs:wrapT", "repeat");
    sc_grid_set_floats(author, shader, "float4", "inputs:scale", scale, 4);
    sc_grid_connect(author, shader, "float2", "inputs:st", st);
    return shader;
}

/* From an output of the texture, or without one from `value`. */
static void feed(const network *n, const char *type, const char *input, const char *texture, const char *from,
                 const float *value)
{
    bool single = strcmp(type, "float") == 0;
    if (texture)
        sc_grid_connect(n->author, n->surface, type, input,
                        output(n, texture, single ? type : "float3", from));
    else if (value)
        sc_grid_set_floats(n->author, n->surface, type, input, value, single ? 1 : 3);
}

static void add_base(network *n)
{
    const scrim_grid_material *m = n->material;
    const char *texture = add_texture(n, SCRIM_GRID_SLOT_BASE_COLOR, m->base_color);
    feed(n, "color3f", "inputs:diffuseColor", texture, "outputs:rgb", m->base_color);
    /* A cutoff of 0 hides nothing, but a threshold of 0 would blend. */
    bool blends = m->alpha_mode == SCRIM_GRID_ALPHA_BLEND,
         cuts = m->alpha_mode == SCRIM_GRID_ALPHA_MASK && m->alpha_cutoff > 0;
    feed(n, "float", "inputs:opacity", blends || cuts ? texture : NULL, "outputs:a",
         blends || cuts ? &m->base_color[3] : &(float){1});
    feed(n, "float", "inputs:opacityThreshold", NULL, NULL, cuts ? &m->alpha_cutoff : &(float){0});
    if (blends)
        sc_grid_set_text(n->author, n->surface, "token", "inputs:opacityMode", "presence");
}

void sc_grid_author_material(sc_grid_author *author, const char *prim, const scrim_grid_material *material,
                             const char *store_path)
{
    network n = {author, material, prim, .store_path = store_path};
    n.surface = add_shader(&n, "Surface", "UsdPreviewSurface");
    sc_grid_connect(author, prim, "token", "outputs:surface",
                    output(&n, n.surface, "token", "outputs:surface"));
    sc_grid_set_floats(author, n.surface, "int", "inputs:useSpecularWorkflow", &(float){0}, 1);
    add_base(&n);

    const char *texture = add_texture(&n, SCRIM_GRID_SLOT_NORMAL, (float[]){2, 2, 2, 1});
    if (texture)
        sc_grid_set_floats(author, texture, "float4", "inputs:bias", (float[]){-1, -1, -1, 0}, 4);
    feed(&n, "normal3f", "inputs:normal", texture, "outputs:rgb", NULL);

    texture = add_texture(&n, SCRIM_GRID_SLOT_ORM, (float[]){1, material->roughness, material->metallic, 1});
    feed(&n, "float", "inputs:occlusion", texture, "outputs:r", NULL);
    feed(&n, "float", "inputs:roughness", texture, "outputs:g", &material->roughness);
    feed(&n, "float", "inputs:metallic", texture, "outputs:b", &material->metallic);

    const float *glow = material->emissive;
    texture = add_texture(&n, SCRIM_GRID_SLOT_EMISSIVE, (float[]){glow[0], glow[1], glow[2], 1});
    feed(&n, "color3f", "inputs:emissiveColor", texture, "outputs:rgb", glow);
}

/* Omniverse's OmniPBR, an MDL material whose files and settings are all inputs of one shader. */
#include "extract/uv_chain.h"

#define NITS_OF_WHITE 1000.0F

typedef struct omni {
    const sc_shader *shader;
    sc_uv_chain uvs; /* of every texture */
} omni;

static bool is_on(const omni *o, const char *input)
{
    return sc_input_number(o->shader, input, 0) != 0;
}

/* `otherwise` is the value without a file, and stands in for one that cannot be used. */
static sc_signal map(const omni *o, const char *input, uint32_t srgb, sc_signal otherwise)
{
    sc_origin *origin = sc_input_word(o->shader, input) ? sc_new_texture(o->shader, input, srgb) : NULL;
    if (!origin)
        return otherwise;
    origin->uvs = o->uvs;
    return sc_signal_from(origin, otherwise.stand_in);
}

/* One channel of the packed texture if that is in use, or else of the input's own. */
static sc_signal data_map(const omni *o, const char *input, sc_channel packed_channel, sc_signal otherwise)
{
    bool packed = is_on(o, "enable_ORM_texture");
    return sc_signal_component(map(o, packed ? "ORM_texture" : input, 0, otherwise),
                               packed ? packed_channel : 0);
}

static sc_signal read_base(const omni *o)
{
    sc_signal base =
        map(o, "diffuse_texture", SC_SRGB_AUTO, sc_input_or(o->shader, "diffuse_color_constant", 0.2F));
    if (base.origin)
        base = sc_signal_affine(base, sc_input_number(o->shader, "albedo_brightness", 1),
                                sc_input_number(o->shader, "albedo_add", 0));
    return sc_signal_multiply(base, sc_input_or(o->shader, "diffuse_tint", 1));
}

static sc_signal read_emission(const omni *o)
{
    sc_signal color =
        sc_input(o->shader, "emissive_color", sc_signal_constant((const float[]){1, 0.1F, 0.1F, 1}));
    color = map(o, "emissive_color_texture", SC_SRGB_AUTO, color);
    color = sc_signal_multiply(color, map(o, "emissive_mask_texture", SC_SRGB_AUTO, sc_signal_number(1)));
    return sc_signal_affine(color, sc_input_number(o->shader, "emissive_intensity", 40) / NITS_OF_WHITE, 0);
}

static sc_signal read_opacity(const omni *o)
{
    enum { FROM_ALPHA, FROM_AVERAGE };
    sc_signal opacity = sc_input_or(o->shader, "opacity_constant", 1);
    if (!is_on(o, "enable_opacity_texture"))
        return opacity;
    bool from_alpha = sc_input_number(o->shader, "opacity_mode", FROM_AVERAGE) == FROM_ALPHA;
    return sc_signal_component(map(o, "opacity_texture", 0, opacity),
                               from_alpha ? SC_CHANNEL_A : SC_CHANNEL_R);
}

/* Its normal maps are DirectX's, with green pointing down, unless flip_tangent_v is turned off. */
static sc_signal read_normal(const omni *o)
{
    float bump = sc_input_number(o->shader, "bump_factor", 1);
    const float strength[4] = {is_on(o, "flip_tangent_u") ? -bump : bump,
                               sc_input_number(o->shader, "flip_tangent_v", 1) != 0 ? -bump : bump};
    return sc_signal_normal(map(o, "normalmap_texture", 0, sc_signal_number(0.5F)),
                            sc_signal_constant(strength));
}

void sc_read_omni_pbr(const sc_shader *shader, sc_surface *surface)
{
    static const struct {
        sc_slot slot;
        sc_channel channel;
        const char *constant, *texture, *influence;
    } data[] = {{SC_SLOT_OCCLUSION, SC_CHANNEL_R, NULL, "ao_texture", "ao_to_diffuse"},
                {SC_SLOT_ROUGHNESS, SC_CHANNEL_G, "reflection_roughness_constant",
                 "reflectionroughness_texture", "reflection_roughness_texture_influence"},
                {SC_SLOT_METALLIC, SC_CHANNEL_B, "metallic_constant", "metallic_texture",
                 "metallic_texture_influence"}};
    const sc_reader *reader = shader->network->reader;
    omni o = {shader, sc_uv_set(reader->stage->context, sc_input_number(shader, "uv_space_index", 0))};
    sc_signal scale = sc_input_or(shader, "texture_scale", 1),
              move = sc_input_or(shader, "texture_translate", 0);
    sc_uv_chain_prepend(&o.uvs, scale.stand_in, sc_input_number(shader, "texture_rotate", 0), move.stand_in);
    if (is_on(&o, "project_uvw"))
        sc_warn(reader->diagnostics, "approximate-texture", sc_place_at(shader->at.path),
                "project_uvw is not evaluated, so the mesh's own UVs are used");

    sc_signal *slots = surface->slots;
    slots[SC_SLOT_BASE] = read_base(&o);
    slots[SC_SLOT_NORMAL] = read_normal(&o);
    for (size_t i = 0; i < SC_COUNT(data); i++) {
        sc_signal *slot = &slots[data[i].slot];
        sc_signal constant = data[i].constant ? sc_input(shader, data[i].constant, *slot) : *slot;
        sc_signal texels = data_map(&o, data[i].texture, data[i].channel, constant);
        *slot = sc_signal_mix(constant, texels, sc_input_or(shader, data[i].influence, 0));
    }
    if (is_on(&o, "enable_emission"))
        slots[SC_SLOT_EMISSIVE] = read_emission(&o);
    if (is_on(&o, "enable_opacity")) {
        slots[SC_SLOT_OPACITY] = read_opacity(&o);
        surface->cutoff = sc_input_number(shader, "opacity_threshold", 0);
    }
}

/* Reads a material's UsdPreviewSurface network into a look. */
#include "extract/extractor.h"
#include "extract/uv_chain.h"
#include "schema/shading.h"

static const struct {
    sc_token input;
    float value[3]; /* UsdPreviewSurface's fallback */
} slots[SC_SLOT_COUNT] = {
    [SC_SLOT_BASE] = {SC_T_inputs_diffuseColor, {0.18F, 0.18F, 0.18F}},
    [SC_SLOT_OPACITY] = {SC_T_inputs_opacity, {1}},
    [SC_SLOT_NORMAL] = {SC_T_inputs_normal, {0, 0, 1}},
    [SC_SLOT_METALLIC] = {SC_T_inputs_metallic, {0}},
    [SC_SLOT_ROUGHNESS] = {SC_T_inputs_roughness, {0.5F}},
    [SC_SLOT_OCCLUSION] = {SC_T_inputs_occlusion, {1}},
    [SC_SLOT_EMISSIVE] = {SC_T_inputs_emissiveColor, {0, 0, 0}},
};

static sc_look blank_look(sc_token name)
{
    sc_look look = {.uv_bake = SC_UV_IDENTITY, .name = name};
    for (size_t slot = 0; slot < SC_SLOT_COUNT; slot++) {
        memcpy(look.inputs[slot].value, slots[slot].value, sizeof slots[slot].value);
        look.inputs[slot].texture.image = SC_NONE;
    }
    return look;
}

void sc_add_default_look(sc_extractor *x)
{
    sc_look look = blank_look(sc_token_from(x->context, SC_STR("Display color")));
    for (size_t k = 0; k < 3; k++)
        look.inputs[SC_SLOT_BASE].value[k] = 1;
    look.inputs[SC_SLOT_BASE].primvar = SC_T_primvars_displayColor;
    look.inputs[SC_SLOT_OPACITY].primvar = SC_T_primvars_displayOpacity;
    (void)SC_PUSH(x->context, &x->looks, look);
}

static sc_token read_word(const sc_reader *reader, sc_prim_at shader, sc_token input)
{
    sc_value value = sc_shading_value(reader, shader, input);
    return sc_value_token(reader->stage->context, &value);
}

static sc_wrap read_wrap(const sc_reader *reader, sc_prim_at shader, sc_token input)
{
    sc_token mode = read_word(reader, shader, input);
    if (mode == SC_T_mirror || mode == SC_T_clamp || mode == SC_T_black)
        return mode == SC_T_mirror ? SC_WRAP_MIRROR : mode == SC_T_clamp ? SC_WRAP_CLAMP : SC_WRAP_BLACK;
    if (mode && mode != SC_T_repeat && mode != SC_T_useMetadata)
        sc_warn(reader->diagnostics, "bad-shader", sc_place_at(shader.path),
                "\"%s\" is not a wrap mode, so the texture repeats",
                sc_token_text(reader->stage->context, mode));
    return SC_WRAP_REPEAT;
}

static uint32_t read_srgb(const sc_reader *reader, sc_prim_at shader)
{
    sc_token space = read_word(reader, shader, SC_T_inputs_sourceColorSpace);
    return space == SC_T_sRGB ? 1 : space == SC_T_raw ? 0 : SC_SRGB_AUTO;
}

static uint32_t read_image(sc_extractor *x, sc_prim_at shader)
{
    sc_port file = sc_shading_follow(&x->reader, shader, SC_T_inputs_file);
    sc_value value;
    if (file.at.prim && !file.is_shader_output) {
        sc_source source = sc_attribute_source(&x->reader, file.at.prim, file.name);
        if (sc_source_value(&x->reader, &source, &value) && sc_value_str(x->context, &value).size)
            return sc_request_image(x, &source, sc_value_str(x->context, &value), shader.path);
    }
    sc_warn(x->reader.diagnostics, "bad-shader", sc_place_at(shader.path), "the texture names no file");
    return SC_NONE;
}

static sc_channel channel_of(sc_token output)
{
    switch (output) {
    case SC_T_outputs_r:
        return SC_CHANNEL_R;
    case SC_T_outputs_g:
        return SC_CHANNEL_G;
    case SC_T_outputs_b:
        return SC_CHANNEL_B;
    case SC_T_outputs_a:
        return SC_CHANNEL_A;
    default:
        return SC_CHANNEL_RGB;
    }
}

/* Makes the channel as wide as the slot. False if it cannot be. */
static bool fit_channel(sc_extractor *x, sc_port output, sc_slot slot, sc_look_input *input)
{
    bool wide = sc_slot_width(slot) == 3;
    if (wide == (input->channel == SC_CHANNEL_RGB))
        return true;
    bool usable = input->channel != SC_CHANNEL_A;
    sc_warn(x->reader.diagnostics, "bad-shader", sc_place_at(output.at.path), "%s does not fit %s, so %s",
            sc_token_text(x->context, output.name), sc_token_text(x->context, slots[slot].input),
            !usable ? "the texture is ignored"
            : wide  ? "the image is read as grey"
                    : "its red channel is used");
    for (size_t k = 0; wide && k < 3; k++) {
        input->texture.scale[k] = input->texture.scale[input->channel];
        input->texture.bias[k] = input->texture.bias[input->channel];
    }
    input->channel = wide ? SC_CHANNEL_RGB : SC_CHANNEL_R;
    return usable;
}

/* Texels lie in [0, 1] and normals in [-1, 1], which some exporters forget to say. */
static void fit_normal_map(const sc_reader *reader, sc_prim_at shader, bool mapped, sc_texture *texture)
{
    if (!mapped && texture->image != SC_NONE)
        sc_warn(reader->diagnostics, "bad-shader", sc_place_at(shader.path),
                "the normal map has no scale or bias, so 2 and -1 are used");
    for (size_t k = 0; !mapped && k < 3; k++) {
        texture->scale[k] = 2;
        texture->bias[k] = -1;
    }
    texture->scale[3] = 1;
    texture->bias[3] = 0;
}

static void read_texture(sc_extractor *x, sc_port output, sc_slot slot, sc_look_input *input)
{
    const sc_reader *reader = &x->reader;
    sc_texture *texture = &input->texture;
    *texture = (sc_texture){.image = SC_NONE, .scale = {1, 1, 1, 1}};
    bool mapped = sc_shading_floats(reader, output.at, SC_T_inputs_scale, texture->scale, 4);
    mapped |= sc_shading_floats(reader, output.at, SC_T_inputs_bias, texture->bias, 4);
    input->channel = channel_of(output.name);
    float fallback[4] = {0, 0, 0, 1};
    if (sc_shading_floats(reader, output.at, SC_T_inputs_fallback, fallback, 4))
        for (size_t k = 0; k < sc_slot_width(slot); k++) {
            size_t from = input->channel == SC_CHANNEL_RGB ? k : input->channel;
            input->value[k] = fallback[from] * texture->scale[from] + texture->bias[from];
        }
    if (!fit_channel(x, output, slot, input))
        return;
    texture->image = read_image(x, output.at);
    texture->wrap[0] = read_wrap(reader, output.at, SC_T_inputs_wrapS);
    texture->wrap[1] = read_wrap(reader, output.at, SC_T_inputs_wrapT);
    texture->srgb = read_srgb(reader, output.at);
    if (slot == SC_SLOT_NORMAL)
        fit_normal_map(reader, output.at, mapped, texture);
}

/* Gives the texture's shader, if a texture feeds the slot. */
static sc_prim_at read_slot(sc_extractor *x, sc_prim_at surface, sc_slot slot, sc_look_input *input)
{
    const sc_reader *reader = &x->reader;
    sc_port port = sc_shading_follow(reader, surface, slots[slot].input);
    size_t width = sc_slot_width(slot);
    if (!port.is_shader_output) {
        sc_port_floats(reader, port, input->value, width);
        return (sc_prim_at){0};
    }
    /* The value under a connection stands in if the source fails. */
    sc_port_floats(reader, (sc_port){surface, slots[slot].input, false}, input->value, width);
    if (sc_shader_id(reader, port.at.prim) == SC_T_UsdUVTexture)
        read_texture(x, port, slot, input);
    else if (!sc_primvar_reader_read(reader, port.at, &input->primvar, input->value, width))
        sc_warn(reader->diagnostics, "unsupported-shader", sc_place_at(port.at.path),
                "%s shaders are not evaluated, so %s is constant", sc_shader_label(reader, port.at.prim),
                sc_token_text(x->context, slots[slot].input));
    else if (!input->primvar && slot == SC_SLOT_BASE) /* the one that a reader without a name must mean */
        input->primvar = SC_T_primvars_displayColor;
    return input->texture.image == SC_NONE ? (sc_prim_at){0} : port.at;
}

static uint32_t read_surface(sc_extractor *x, sc_prim_at surface, sc_token name)
{
    sc_look look = blank_look(name);
    float specular_workflow = 0;
    sc_shading_floats(&x->reader, surface, SC_T_inputs_useSpecularWorkflow, &specular_workflow, 1);
    sc_shading_floats(&x->reader, surface, SC_T_inputs_opacityThreshold, &look.cutoff, 1);
    sc_prim_at textures[SC_SLOT_COUNT] = {0};
    for (sc_slot slot = 0; slot < SC_SLOT_COUNT; slot++)
        if (slot != SC_SLOT_METALLIC || specular_workflow == 0)
            textures[slot] = read_slot(x, surface, slot, &look.inputs[slot]);
    sc_read_uv_chains(&x->reader, textures, &look);

    uint32_t *known = sc_filed(x, SC_KEY_LOOK, &look, offsetof(sc_look, name));
    if (known && *known == SC_NONE)
        *known = SC_APPEND(x, &x->looks, look);
    return known && *known != SC_NONE ? *known : SC_DISPLAY_LOOK;
}

static uint32_t read_material(sc_extractor *x, sc_prim_at material)
{
    sc_prim_at surface = sc_material_surface(&x->reader, material);
    sc_facts *facts = surface.prim && !sc_has_connections(surface.prim) ? sc_facts_of(x, surface) : NULL;
    if (facts && facts->look != SC_NONE)
        return facts->look;
    if (!surface.prim) {
        sc_warn(x->reader.diagnostics, "bad-material", sc_place_at(material.path),
                "the material has no surface shader, so display colours are used");
        return SC_DISPLAY_LOOK;
    }
    if (sc_shader_id(&x->reader, surface.prim) != SC_T_UsdPreviewSurface) {
        sc_warn(x->reader.diagnostics, "unsupported-shader", sc_place_at(material.path),
                "the surface shader %s is not UsdPreviewSurface, so display colours are used",
                sc_shader_label(&x->reader, surface.prim));
        return SC_DISPLAY_LOOK;
    }
    sc_token name = sc_value_token(x->context, sc_prim_metadata(material.prim, SC_T_displayName));
    uint32_t look = read_surface(x, surface, name ? name : material.prim->name);
    if (facts)
        facts->look = look;
    return look;
}

uint32_t sc_look_of(sc_extractor *x, sc_path material)
{
    if (!material)
        return SC_DISPLAY_LOOK;
    sc_prim_at at = sc_stage_find(x->reader.stage, material);
    if (!at.prim || !sc_prim_is_a(at.prim, SC_T_Material)) {
        sc_warn(x->reader.diagnostics, "bad-binding", sc_place_at(material),
                "it is bound as a material but %s, so display colours are used",
                at.prim ? "is not one" : "does not exist");
        return SC_DISPLAY_LOOK;
    }
    /* Filed by the prim's own path, so that one inside an instance is read once for all its instances. */
    uint32_t *known = sc_filed(x, SC_KEY_BOUND_MATERIAL, &at.prim->index.path, sizeof(sc_path));
    if (known && *known == SC_NONE)
        *known = read_material(x, at);
    return known ? *known : SC_DISPLAY_LOOK;
}

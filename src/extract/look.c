/* Reads a material's network into a look: signals become constants, primvars and requests for images. */
#include "extract/uv_chain.h"

static const struct {
    const char *name;
    float value[4]; /* UsdPreviewSurface's fallback */
} slots[SC_SLOT_COUNT] = {
    [SC_SLOT_BASE] = {"the base colour", {0.18F, 0.18F, 0.18F}},
    [SC_SLOT_OPACITY] = {"opacity", {1, 1, 1}},
    [SC_SLOT_NORMAL] = {"the normal", {0, 0, 1}},
    [SC_SLOT_METALLIC] = {"metalness", {0}},
    [SC_SLOT_ROUGHNESS] = {"roughness", {0.5F, 0.5F, 0.5F}},
    [SC_SLOT_OCCLUSION] = {"occlusion", {1, 1, 1}},
    [SC_SLOT_EMISSIVE] = {"emission", {0}},
};

static sc_look blank_look(sc_token name)
{
    sc_look look = {.uv_bake = SC_UV_IDENTITY, .name = name};
    for (size_t slot = 0; slot < SC_SLOT_COUNT; slot++) {
        memcpy(look.inputs[slot].value, slots[slot].value, sizeof look.inputs[slot].value);
        look.inputs[slot].texture = (sc_texture){.image = SC_NONE, .scale = {1, 1, 1, 1}};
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

uint32_t sc_add_look(sc_extractor *x, const sc_look *look)
{
    uint32_t *known = sc_filed(x, SC_KEY_LOOK, look, offsetof(sc_look, name));
    if (known && *known == SC_NONE)
        *known = SC_APPEND(x, &x->looks, *look);
    return known && *known != SC_NONE ? *known : SC_DISPLAY_LOOK;
}

static uint32_t request_image(sc_extractor *x, const sc_origin *origin, sc_slot slot)
{
    sc_port file = origin->file;
    sc_value value;
    if (file.at.prim && !file.is_shader_output) {
        sc_source source = sc_attribute_source(&x->reader, file.at.prim, file.name);
        if (sc_source_value(&x->reader, &source, &value) && sc_value_str(x->context, &value).size) {
            uint32_t request = sc_request_image(x, &source, sc_value_str(x->context, &value), origin->shader);
            if (slot == SC_SLOT_BASE || slot == SC_SLOT_EMISSIVE)
                sc_use_image_as_color(x, request);
            return request;
        }
    }
    sc_warn(x->reader.diagnostics, "bad-shader", sc_place_at(origin->shader), "the texture names no file");
    return SC_NONE;
}

/* Whether each component that varies comes from the channel in its own place, or else all from `grey`. */
static bool reads_in_order(const sc_signal *signal, sc_channel grey)
{
    for (size_t k = 0; k < 3; k++)
        if (signal->scale[k] != 0 && signal->channels[k] != (grey == SC_CHANNEL_RGB ? k : grey))
            return false;
    return true;
}

/* A slot takes a texture's first three channels, or any one. False if the signal is of no use to it. */
static bool fit_texture(sc_extractor *x, const sc_signal *signal, sc_slot slot, sc_look_input *input)
{
    bool wide = sc_slot_width(slot) == 3, usable = !wide || signal->channels[0] != SC_CHANNEL_A;
    bool in_order =
        !wide || reads_in_order(signal, SC_CHANNEL_RGB) || reads_in_order(signal, signal->channels[0]);
    if (!usable || !in_order || wide == signal->is_scalar)
        sc_warn(x->reader.diagnostics, "bad-shader", sc_place_at(signal->origin->shader),
                "the channels that are read do not fit %s, so %s", slots[slot].name,
                !usable     ? "the texture is ignored"
                : !in_order ? "they are used in their own order"
                : wide      ? "the image is read as grey"
                            : "its red channel is used");
    /* The other channels keep the shader's own numbers, so that slots can share the texture. */
    input->texture = signal->origin->texture;
    input->channel = wide ? SC_CHANNEL_RGB : signal->channels[0];
    for (size_t k = 0; k < sc_slot_width(slot); k++) {
        input->texture.scale[wide ? k : input->channel] = signal->scale[k] + 0;
        input->texture.bias[wide ? k : input->channel] = signal->bias[k] + 0;
    }
    return usable;
}

/* Texels lie in [0, 1] and normals in [-1, 1], which some exporters forget to say. */
static void fit_normal_map(const sc_reader *reader, const sc_origin *origin, sc_texture *texture)
{
    bool mapped = origin->is_scaled || texture->scale[2] != 1 || texture->bias[2] != 0;
    if (!mapped && texture->image != SC_NONE)
        sc_warn(reader->diagnostics, "bad-shader", sc_place_at(origin->shader),
                "the normal map has no scale or bias, so 2 and -1 are used");
    for (size_t k = 0; !mapped && k < 3; k++) {
        texture->scale[k] = 2;
        texture->bias[k] = -1;
    }
    texture->scale[3] = 1;
    texture->bias[3] = 0;
}

static bool is_finite(const sc_signal *signal)
{
    return isfinite(signal->scale[0] + signal->scale[1] + signal->scale[2] + signal->bias[0] +
                    signal->bias[1] + signal->bias[2]);
}

/* Gives the origin, if a texture feeds the slot. */
static const sc_origin *fill_slot(sc_extractor *x, const sc_signal *signal, sc_slot slot,
                                  sc_look_input *input)
{
    const sc_origin *origin = signal->origin;
    memcpy(input->value, signal->stand_in, sc_slot_width(slot) * sizeof(float));
    if (!origin || !is_finite(signal))
        return NULL;
    if (!origin->is_texture) {
        /* A reader without a name must mean the display colour. */
        input->primvar =
            origin->primvar || slot != SC_SLOT_BASE ? origin->primvar : SC_T_primvars_displayColor;
        memcpy(input->texture.scale, signal->scale, sizeof signal->scale);
        memcpy(input->texture.bias, signal->bias, sizeof signal->bias);
        return NULL;
    }
    if (!fit_texture(x, signal, slot, input))
        return NULL;
    input->texture.image = request_image(x, origin, slot);
    if (slot == SC_SLOT_NORMAL)
        fit_normal_map(&x->reader, origin, &input->texture);
    return input->texture.image == SC_NONE ? NULL : origin;
}

static uint32_t read_surface(sc_extractor *x, sc_prim_at at, sc_surface_kind kind, sc_token name)
{
    sc_network network = {&x->reader, .is_managed = kind != SC_SURFACE_PREVIEW};
    sc_shader shader = sc_shader_at(&network, at);
    sc_surface surface = {0};
    for (sc_slot slot = 0; slot < SC_SLOT_COUNT; slot++)
        surface.slots[slot] = sc_signal_constant(slots[slot].value);
    sc_read_surface(&shader, kind, &surface);

    sc_look look = blank_look(name);
    look.cutoff = surface.cutoff;
    const sc_origin *textures[SC_SLOT_COUNT];
    for (sc_slot slot = 0; slot < SC_SLOT_COUNT; slot++) {
        if (network.is_managed) /* its types have seen to the widths */
            surface.slots[slot].is_scalar = sc_slot_width(slot) == 1;
        textures[slot] = fill_slot(x, &surface.slots[slot], slot, &look.inputs[slot]);
        if (textures[slot] && x->image_requests.data[look.inputs[slot].texture.image].tiles)
            look.tiled_slots |= 1U << slot;
        if (surface.slots[slot].is_rough)
            sc_warn(x->reader.diagnostics, "approximate-texture", sc_place_at(at.path),
                    "%s needs more than one scaled texture or primvar, so the main one is used alone",
                    slots[slot].name);
    }
    sc_place_textures(&x->reader, textures, &look);
    return sc_add_look(x, &look);
}

static uint32_t read_material(sc_extractor *x, sc_prim_at material)
{
    sc_surface_kind kind;
    sc_prim_at surface = sc_material_surface(&x->reader, material, &kind);
    sc_facts *facts = surface.prim && !sc_has_connections(surface.prim) ? sc_facts_of(x, surface) : NULL;
    if (facts && facts->look != SC_NONE)
        return facts->look;
    if (!surface.prim) {
        sc_warn(x->reader.diagnostics, "bad-material", sc_place_at(material.path),
                "the material has no surface shader, so display colours are used");
        return SC_DISPLAY_LOOK;
    }
    if (kind == SC_SURFACE_OTHER) {
        sc_warn(x->reader.diagnostics, "unsupported-shader", sc_place_at(material.path),
                "the surface shader %s cannot be translated, so display colours are used",
                sc_shader_label(&x->reader, surface.prim));
        return SC_DISPLAY_LOOK;
    }
    sc_token name = sc_value_token(x->context, sc_prim_metadata(material.prim, SC_T_displayName));
    uint32_t look = read_surface(x, surface, kind, name ? name : material.prim->name);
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

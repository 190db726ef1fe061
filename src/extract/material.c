/* A look on one gprim: images that failed give way to their fallbacks, and primvars that do not vary become
 * constants. */
#include "extract/extractor.h"
#include "extract/uv_chain.h"
#include "schema/surface.h"

static float fraction(float value)
{
    return value > 0 ? SC_MIN(value, 1) : 0;
}

/* Colours may lie outside [0, 1], but an overflow must not reach the scene. */
static float color_component(float value)
{
    return isfinite(value) ? value + 0 : 0;
}

/* Clears what is not used, so that materials which draw alike compare equal. */
static void tidy(sc_material *material)
{
    material->cutoff = fraction(material->cutoff);
    for (sc_slot slot = 0; slot < SC_SLOT_COUNT; slot++) {
        sc_material_input *input = &material->inputs[slot];
        bool textured = input->texture != SC_NONE;
        for (size_t k = 0; k < 3; k++) {
            bool used = !textured && slot != SC_SLOT_NORMAL && k < sc_slot_width(slot);
            float value = used ? input->value[k] : 0;
            input->value[k] = sc_slot_width(slot) == 3 ? color_component(value) : fraction(value);
        }
        if (!textured)
            input->channel = sc_slot_width(slot) == 3 ? SC_CHANNEL_RGB : SC_CHANNEL_R;
    }
}

static uint32_t add_material(sc_extractor *x, sc_material *material)
{
    tidy(material);
    uint32_t *known = sc_filed(x, SC_KEY_MATERIAL, material, offsetof(sc_material, name));
    if (known && *known == SC_NONE)
        *known = SC_APPEND(x, &x->scene->materials, *material);
    return known ? *known : SC_NONE;
}

static sc_material constant_material(const sc_look *look)
{
    sc_material material = {.cutoff = look->cutoff, .name = look->name};
    for (size_t slot = 0; slot < SC_SLOT_COUNT; slot++) {
        material.inputs[slot] =
            (sc_material_input){.texture = SC_NONE, .channel = look->inputs[slot].channel};
        memcpy(material.inputs[slot].value, look->inputs[slot].value, sizeof look->inputs[slot].value);
    }
    return material;
}

void sc_add_default_material(sc_extractor *x)
{
    if (!x->looks.count)
        return;
    sc_material material = constant_material(&x->looks.data[SC_DISPLAY_LOOK]);
    material.name = sc_token_from(x->context, SC_STR("Default USD material"));
    add_material(x, &material);
}

static uint32_t add_texture(sc_extractor *x, const sc_look_input *input, sc_slot slot)
{
    sc_texture texture = input->texture;
    texture.image = x->image_requests.data[texture.image].image;
    if (texture.image == SC_NONE)
        return SC_NONE;
    /* Alpha is never encoded, so it can share a colour's texture. Other data is not colour. */
    bool is_color = slot == SC_SLOT_BASE || slot == SC_SLOT_EMISSIVE || input->channel == SC_CHANNEL_A;
    if (texture.srgb == SC_SRGB_AUTO)
        texture.srgb = is_color && sc_image_is_srgb(&x->scene->images.data[texture.image].info);
    uint32_t *known = sc_filed(x, SC_KEY_TEXTURE, &texture, sizeof texture);
    if (known && *known == SC_NONE)
        *known = SC_APPEND(x, &x->scene->textures, texture);
    return known ? *known : SC_NONE;
}

/* `asked` says that a shader names the primvar, so that its absence is a fault. */
static void read_primvar(sc_extractor *x, const sc_subject *subject, sc_token name, bool asked, sc_slot slot,
                         sc_material *material, sc_feeds *feeds)
{
    sc_primvar primvar = sc_primvar_find(&x->reader, subject->at.prim, subject->primvars, name);
    float *value = material->inputs[slot].value;
    const char *fault = primvar.prim ? "has no usable values" : "is missing";
    switch (primvar.prim ? sc_primvar_single_value(&x->reader, primvar, sc_slot_width(slot), value)
                         : SC_PRIMVAR_EMPTY) {
    case SC_PRIMVAR_SAME:
        return;
    case SC_PRIMVAR_VARIED:
        if (slot == SC_SLOT_BASE || slot == SC_SLOT_OPACITY) {
            feeds->streams[slot == SC_SLOT_BASE ? SC_STREAM_COLOR : SC_STREAM_OPACITY].primvar = primvar;
            material->vertex_opacity |= slot == SC_SLOT_OPACITY;
            value[0] = value[1] = value[2] = 1;
            return;
        }
        fault = "varies over the surface, which only colour and opacity can";
        break;
    case SC_PRIMVAR_EMPTY:
        break;
    }
    if (asked)
        sc_warn(x->reader.diagnostics, "bad-primvar", sc_place_at(subject->at.path),
                "%s %s, so the material's fallback is used", sc_token_text(x->context, name), fault);
}

/* `name` is the primvar that the textures read, or 0 for whichever the gprim has. */
static sc_feed uv_feed(sc_extractor *x, const sc_subject *subject, const sc_look *look, bool textured,
                       sc_token name)
{
    sc_feed feed = {.bake = textured ? look->uv_bake : SC_UV_IDENTITY, .optional = !textured};
    if (subject->shape) /* it has UVs of its own */
        return feed;
    if (name)
        feed.primvar = sc_primvar_find(&x->reader, subject->at.prim, subject->primvars, name);
    if (feed.primvar.prim)
        return feed;
    feed.primvar = sc_primvar_any_uv(&x->reader, subject->at.prim, subject->primvars);
    if (!feed.primvar.prim && sc_is_tessellated(subject->at.prim))
        return feed;
    if (textured && !feed.primvar.prim) {
        sc_uv_map_apply(&look->uv_bake, look->uv_fallback, feed.bake.m[2]);
        sc_warn(x->reader.diagnostics, "bad-primvar", sc_place_at(subject->at.path),
                "the mesh is textured but has no UVs, so it shows one texel");
    } else if (name) {
        sc_warn(x->reader.diagnostics, "bad-primvar", sc_place_at(subject->at.path),
                "%s is missing, so %s is used", sc_token_text(x->context, name),
                sc_token_text(x->context, feed.primvar.name));
    }
    return feed;
}

uint32_t sc_material_of(sc_extractor *x, const sc_subject *subject, uint32_t look_index, sc_feeds *feeds)
{
    const sc_look *look = &x->looks.data[look_index];
    sc_material material = constant_material(look);
    bool textured = false;
    sc_token uvs = 0;
    for (sc_slot slot = 0; slot < SC_SLOT_COUNT; slot++) {
        const sc_look_input *input = &look->inputs[slot];
        if (input->texture.image != SC_NONE)
            material.inputs[slot].texture = add_texture(x, input, slot);
        else if (input->primvar)
            read_primvar(x, subject, input->primvar, look_index != SC_DISPLAY_LOOK, slot, &material, feeds);
        if (material.inputs[slot].texture != SC_NONE) {
            textured = true;
            uvs = uvs ? uvs : input->primvar;
        }
    }
    feeds->streams[SC_STREAM_UV] = uv_feed(x, subject, look, textured, uvs);
    return add_material(x, &material);
}

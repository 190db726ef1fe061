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

/* Puts the range that a floating-point image was stored in under the texture's own scale and bias. */
static void unpack_floats(const sc_image_request *request, sc_slot slot, sc_texture *texture)
{
    bool holds_normals = slot == SC_SLOT_NORMAL && request->bias < 0;
    for (size_t k = 0; k < 3; k++) {
        if (holds_normals && texture->scale[k] == 2 && texture->bias[k] == -1)
            continue; /* they are signed already, and are packed just so */
        texture->bias[k] = color_component(texture->bias[k] + texture->scale[k] * request->bias);
        texture->scale[k] = color_component(texture->scale[k] * request->scale);
    }
    texture->srgb = request->srgb;
}

static uint32_t add_texture(sc_extractor *x, const sc_look_input *input, sc_slot slot, uint32_t uv_set)
{
    sc_texture texture = input->texture;
    const sc_image_request *request = &x->image_requests.data[texture.image];
    texture.image = request->image;
    texture.uv_set = uv_set;
    /* Alpha is never encoded, so it can share a colour's texture. Other data is not colour. */
    bool is_color = slot == SC_SLOT_BASE || slot == SC_SLOT_EMISSIVE || input->channel == SC_CHANNEL_A;
    if (request->is_float)
        unpack_floats(request, slot, &texture);
    else if (texture.srgb == SC_SRGB_AUTO)
        texture.srgb = is_color && request->srgb;
    uint32_t *known = sc_filed(x, SC_KEY_TEXTURE, &texture, sizeof texture);
    if (known && *known == SC_NONE)
        *known = SC_APPEND(x, &x->scene->textures, texture);
    return known ? *known : SC_NONE;
}

static void scale_value(const sc_texture *by, float value[3])
{
    for (size_t k = 0; k < 3; k++)
        value[k] = value[k] * by->scale[k] + by->bias[k];
}

/* `asked` says that a shader names the primvar, so that its absence is a fault. */
static void read_primvar(sc_extractor *x, const sc_subject *subject, const sc_look_input *input, bool asked,
                         sc_slot slot, sc_material *material, sc_feeds *feeds)
{
    sc_token name = input->primvar;
    sc_primvar primvar = sc_primvar_find(&x->reader, subject->at.prim, subject->primvars, name);
    float *value = material->inputs[slot].value;
    const char *fault = primvar.prim ? "has no usable values" : "is missing";
    switch (primvar.prim ? sc_primvar_single_value(&x->reader, primvar, sc_slot_width(slot), value)
                         : SC_PRIMVAR_EMPTY) {
    case SC_PRIMVAR_SAME:
        scale_value(&input->texture, value);
        return;
    case SC_PRIMVAR_VARIED:
        if (slot == SC_SLOT_BASE || slot == SC_SLOT_OPACITY) {
            feeds->streams[slot == SC_SLOT_BASE ? SC_STREAM_COLOR : SC_STREAM_OPACITY].primvar = primvar;
            material->vertex_opacity |= slot == SC_SLOT_OPACITY;
            value[0] = value[1] = value[2] = 1;
            scale_value(&input->texture, value);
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
    } else if (name && !(look->uv_implied && name == look->uv_primvar)) {
        sc_warn(x->reader.diagnostics, "bad-primvar", sc_place_at(subject->at.path),
                "%s is missing, so %s is used", sc_token_text(x->context, name),
                sc_token_text(x->context, feed.primvar.name));
    }
    return feed;
}

/* Whether the primvar can be the second set of UVs, whose feed it then sets. */
static bool take_second_uvs(sc_extractor *x, const sc_subject *subject, sc_token name, sc_feeds *feeds)
{
    sc_primvar *second = &feeds->streams[SC_STREAM_SECOND_UV].primvar;
    if (!name || subject->shape || name == feeds->streams[SC_STREAM_UV].primvar.name)
        return false;
    sc_primvar found = sc_primvar_find(&x->reader, subject->at.prim, subject->primvars, name);
    if (found.prim && (!second->prim || second->name == name)) {
        *second = found;
        return true;
    }
    sc_warn(x->reader.diagnostics, found.prim ? "approximate-texture" : "bad-primvar",
            sc_place_at(subject->at.path), "%s %s, so the material's first UVs are used",
            sc_token_text(x->context, name), found.prim ? "would be a third set of UVs" : "is missing");
    return false;
}

static bool has_image(const sc_extractor *x, const sc_look_input *input)
{
    return input->texture.image != SC_NONE && x->image_requests.data[input->texture.image].image != SC_NONE;
}

uint32_t sc_material_of(sc_extractor *x, const sc_subject *subject, uint32_t look_index, sc_feeds *feeds)
{
    const sc_look *look = &x->looks.data[look_index];
    sc_material material = constant_material(look);
    bool textured = look->tiled_slots != 0;
    sc_token uvs = textured ? look->uv_primvar : 0;
    for (const sc_look_input *input = look->inputs; input < look->inputs + SC_SLOT_COUNT; input++)
        if (has_image(x, input)) {
            textured = true;
            uvs = uvs ? uvs : input->primvar;
        }
    feeds->streams[SC_STREAM_UV] = uv_feed(x, subject, look, textured, uvs);
    for (sc_slot slot = 0; slot < SC_SLOT_COUNT; slot++) {
        const sc_look_input *input = &look->inputs[slot];
        if (has_image(x, input))
            material.inputs[slot].texture = add_texture(
                x, input, slot, input->primvar != uvs && take_second_uvs(x, subject, input->primvar, feeds));
        else if (input->primvar && input->texture.image == SC_NONE)
            read_primvar(x, subject, input, look_index != SC_DISPLAY_LOOK, slot, &material, feeds);
    }
    feeds->streams[SC_STREAM_SECOND_UV].optional = !feeds->streams[SC_STREAM_SECOND_UV].primvar.prim;
    return add_material(x, &material);
}

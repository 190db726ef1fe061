/* The shaders that read images and primvars, and the colour spaces of images and constants. */
#include "extract/network.h"
#include "extract/uv_chain.h"
#include "image/pixels.h"

typedef struct color_space {
    const char *prefix; /* of its names in MaterialX, OpenUSD and OpenColorIO */
    float gamma;        /* 0 for sRGB's curve */
} color_space;

static const char *space_name(const sc_reader *reader, sc_port port)
{
    const sc_value *name =
        port.at.prim ? sc_property_metadata(port.at.prim, port.name, SC_T_colorSpace) : NULL;
    return sc_value_str(reader->stage->context, name).data;
}

/* NULL for `auto`, and for any name that is not known. */
static const color_space *find_space(const char *name)
{
    static const color_space spaces[] = {{"srgb", 0},       {"sRGB", 0},       {"g22", 2.2F},
                                         {"gamma22", 2.2F}, {"g18", 1.8F},     {"gamma18", 1.8F},
                                         {"g24", 2.4F},     {"gamma24", 2.4F}, {"rec709_display", 2.4F},
                                         {"lin", 1},        {"Linear", 1},     {"raw", 1},
                                         {"Raw", 1},        {"none", 1},       {"data", 1},
                                         {"acescg", 1},     {"ACEScg", 1}};
    for (size_t i = 0; *name && i < SC_COUNT(spaces); i++)
        if (sc_str_starts(sc_str_from(name), sc_str_from(spaces[i].prefix)))
            return &spaces[i];
    return NULL;
}

/* The rows of a matrix to the primaries of Rec. 709, or NULL if those are the space's own. */
static const float *primaries_of(const char *name)
{
    static const float ap1[] = {1.705051F,  -0.621792F, -0.083259F, -0.130256F, 1.140805F,
                                -0.010548F, -0.024003F, -0.128969F, 1.152972F};
    static const float p3[] = {1.224940F, -0.224940F, 0,          -0.042057F, 1.042057F,
                               0,         -0.019638F, -0.078636F, 1.098274F};
    if (strstr(name, "ap1") || strstr(name, "acescg") || strstr(name, "ACEScg"))
        return ap1;
    return strstr(name, "p3") ? p3 : NULL;
}

void sc_linearize(const sc_reader *reader, sc_port port, float color[3])
{
    const char *name = space_name(reader, port);
    const color_space *space = find_space(name);
    if (!space)
        return;
    float light[3];
    for (size_t k = 0; k < 3; k++)
        light[k] = space->gamma == 0 ? sc_srgb_to_linear(color[k])
                   : color[k] > 0    ? (float)sc_power(color[k], space->gamma)
                                     : color[k];
    const float *m = primaries_of(name);
    for (size_t k = 0; k < 3; k++)
        color[k] = m ? m[3 * k] * light[0] + m[3 * k + 1] * light[1] + m[3 * k + 2] * light[2] : light[k];
}

static sc_origin *new_origin(const sc_shader *shader)
{
    sc_origin *origin = SC_NEW(shader->network->reader->arena, sc_origin);
    if (origin)
        *origin = (sc_origin){shader->at.path, .texture = {.image = SC_NONE, .scale = {1, 1, 1, 1}}};
    return origin;
}

sc_origin *sc_new_texture(const sc_shader *shader, const char *file_input, uint32_t srgb)
{
    const sc_reader *reader = shader->network->reader;
    sc_origin *origin = new_origin(shader);
    if (!origin)
        return NULL;
    origin->is_texture = true;
    origin->file = sc_input_port(shader, file_input);
    const char *name = space_name(reader, origin->file);
    const color_space *space = find_space(name);
    origin->texture.srgb = space ? space->gamma != 1 : srgb;
    if (space && primaries_of(name))
        sc_warn(reader->diagnostics, "approximate-texture", sc_place_at(shader->at.path),
                "the image is in %s, but is drawn with the primaries of sRGB", name);
    return origin;
}

static sc_wrap read_wrap(const sc_shader *shader, const char *input)
{
    const sc_reader *reader = shader->network->reader;
    sc_token mode = sc_input_word(shader, input);
    const char *text = sc_token_text(reader->stage->context, mode);
    if (mode == SC_T_mirror || mode == SC_T_clamp)
        return mode == SC_T_mirror ? SC_WRAP_MIRROR : SC_WRAP_CLAMP;
    if (mode == SC_T_black || mode == SC_T_constant)
        return SC_WRAP_BLACK;
    if (mode && mode != SC_T_repeat && mode != SC_T_useMetadata && strcmp(text, "periodic") != 0)
        sc_warn(reader->diagnostics, "bad-shader", sc_place_at(shader->at.path),
                "\"%s\" is not a wrap mode, so the texture repeats", text);
    return SC_WRAP_REPEAT;
}

static sc_signal with_fallback(const sc_shader *shader, const sc_origin *origin, const char *input)
{
    float fallback[4] = {0, 0, 0, 1};
    bool given = input && sc_port_floats(shader->network->reader, sc_input_port(shader, input), fallback, 4);
    return sc_signal_from(origin, given ? fallback : NULL);
}

static sc_signal read_uv_texture(const sc_shader *shader, sc_str output)
{
    const sc_reader *reader = shader->network->reader;
    sc_origin *origin = sc_new_texture(shader, "file", SC_SRGB_AUTO);
    if (!origin)
        return sc_signal_number(0);
    sc_texture *texture = &origin->texture;
    origin->is_scaled = sc_shading_floats(reader, shader->at, SC_T_inputs_scale, texture->scale, 4);
    origin->is_scaled |= sc_shading_floats(reader, shader->at, SC_T_inputs_bias, texture->bias, 4);
    texture->wrap[0] = read_wrap(shader, "wrapS");
    texture->wrap[1] = read_wrap(shader, "wrapT");
    sc_token space = sc_input_word(shader, "sourceColorSpace");
    if (space == SC_T_sRGB || space == SC_T_raw)
        texture->srgb = space == SC_T_sRGB;
    origin->uvs = sc_read_uv_chain(shader, "st");
    sc_signal texels = with_fallback(shader, origin, "fallback");
    static const char channels[] = "rgba";
    const char *channel = output.size == 1 ? strchr(channels, output.data[0]) : NULL;
    return channel ? sc_signal_component(texels, (size_t)(channel - channels)) : texels;
}

/* MaterialX's image, tiledimage and glTF nodes. Only colours have a colour space. */
static sc_signal read_image(const sc_shader *shader, sc_str output)
{
    sc_origin *origin = sc_new_texture(shader, "file", SC_SRGB_AUTO);
    if (!origin)
        return sc_signal_number(0);
    if (!strstr(shader->id.data, "color"))
        origin->texture.srgb = 0;
    origin->texture.wrap[0] = read_wrap(shader, "uaddressmode");
    origin->texture.wrap[1] = read_wrap(shader, "vaddressmode");
    origin->uvs = sc_read_uv_chain(shader, "texcoord");
    sc_signal texels = with_fallback(shader, origin, "default");
    if (sc_shader_is(shader, "gltf_normalmap"))
        return sc_signal_normal(texels, sc_signal_number(1));
    if (strstr(shader->id.data, "_float"))
        texels = sc_signal_component(texels, 0);
    texels = sc_signal_multiply(texels, sc_input_or(shader, "factor", 1));
    texels = sc_signal_multiply(texels, sc_input_or(shader, "color", 1));
    return sc_str_equal(output, SC_STR("outa")) ? sc_signal_component(texels, 3) : texels;
}

bool sc_read_primvar_name(const sc_shader *shader, sc_token *primvar, const char **fallback_input)
{
    scrim_context *context = shader->network->reader->stage->context;
    bool is_usd = sc_shader_is(shader, "UsdPrimvarReader");
    if (!is_usd && !sc_str_starts(shader->id, SC_STR("geompropvalue")))
        return false;
    sc_str name = sc_token_str(context, sc_input_word(shader, is_usd ? "varname" : "geomprop"));
    sc_str prefix = sc_str_starts(name, SC_STR("primvars:")) ? SC_STR("") : SC_STR("primvars:");
    *primvar = name.size ? sc_token_join(context, prefix, name) : 0;
    *fallback_input = is_usd ? "fallback" : "default";
    return true;
}

bool sc_read_varying(const sc_shader *shader, sc_str output, sc_signal *out)
{
    static const char *const images[] = {"image", "tiledimage", "gltf_image", "gltf_colorimage",
                                         "gltf_normalmap"};
    if (sc_shader_is(shader, "UsdUVTexture")) {
        *out = read_uv_texture(shader, output);
        return true;
    }
    for (size_t i = 0; i < SC_COUNT(images); i++)
        if (sc_shader_is(shader, images[i])) {
            *out = read_image(shader, output);
            return true;
        }
    sc_token primvar = SC_T_primvars_displayColor;
    const char *fallback = NULL;
    if (!sc_shader_is(shader, "geomcolor") && !sc_read_primvar_name(shader, &primvar, &fallback))
        return false;
    sc_origin *origin = new_origin(shader);
    if (origin)
        origin->primvar = primvar;
    *out = with_fallback(shader, origin, fallback);
    if (sc_str_ends(shader->id, SC_STR("_float")))
        *out = sc_signal_component(*out, 0);
    return true;
}

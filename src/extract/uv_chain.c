#include "extract/uv_chain.h"

enum { MAX_TRANSFORMS = 16, MOST_UV_SETS = 100 };

#define RADIANS_PER_DEGREE 0.017453292519943295

static const float one[2] = {1, 1}, zero[2] = {0, 0};

static sc_uv_chain empty_chain(void)
{
    return (sc_uv_chain){.only.scale = {1, 1}, .matrix = sc_matrix_identity()};
}

static void name_uv_set(scrim_context *context, float index, sc_uv_chain *c)
{
    sc_text name;
    sc_text_init(&name, context);
    sc_text_add(&name, SC_STR("primvars:st"));
    c->implied = !(index >= 1 && index < MOST_UV_SETS);
    if (!c->implied)
        sc_text_format(&name, "%d", (int)index);
    c->primvar = sc_text_finish_token(&name);
}

sc_uv_chain sc_uv_set(scrim_context *context, float index)
{
    sc_uv_chain c = empty_chain();
    name_uv_set(context, index, &c);
    return c;
}

void sc_uv_chain_prepend(sc_uv_chain *c, const float scale[2], float degrees, const float move[2])
{
    if (!isfinite(scale[0] + scale[1] + degrees + move[0] + move[1]))
        return;
    sc_matrix matrix = sc_matrix_rotation(SC_AXIS_Z, degrees);
    for (int k = 0; k < 2; k++) {
        matrix.m[0][k] *= scale[0];
        matrix.m[1][k] *= scale[1];
        matrix.m[3][k] = move[k];
    }
    c->matrix = sc_matrix_multiply(&matrix, &c->matrix);
    c->only =
        (sc_uv_transform){{scale[0], scale[1]}, {move[0], move[1]}, (float)(degrees * RADIANS_PER_DEGREE)};
    c->length++;
}

static void prepend_scale(sc_uv_chain *c, sc_signal scale)
{
    sc_uv_chain_prepend(c, scale.stand_in, 0, zero);
}

static void prepend_move(sc_uv_chain *c, sc_signal move, float sign)
{
    sc_uv_chain_prepend(c, one, 0, sc_signal_affine(move, sign, 0).stand_in);
}

static sc_signal reciprocal(sc_signal a)
{
    return sc_signal_divide(sc_signal_number(1), a);
}

/* place2d moves the picture, and so does the reverse to its coordinates. The glTF nodes move the coordinates
 * themselves, in a space whose t runs down from the top. */
static void prepend_placement(const sc_shader *shader, bool is_gltf, sc_uv_chain *c)
{
    sc_signal pivot = sc_input(shader, "pivot", sc_signal_constant((const float[]){0, is_gltf, 0, 0}));
    sc_signal scale = sc_input_or(shader, "scale", 1), offset = sc_input_or(shader, "offset", 0);
    float degrees = sc_input_number(shader, "rotate", 0);
    if (is_gltf)
        offset = sc_signal_with(offset, 0, sc_signal_affine(offset, -1, 0));
    else
        scale = reciprocal(scale);
    bool moves_first = sc_input_number(shader, "operationorder", 0) != 0;
    prepend_move(c, pivot, 1);
    for (int step = 0; step < 3; step++)
        if (step == 1)
            sc_uv_chain_prepend(c, one, is_gltf ? degrees : -degrees, zero);
        else if ((step == 0) == moves_first)
            prepend_scale(c, scale);
        else
            prepend_move(c, offset, -1);
    prepend_move(c, pivot, -1);
}

static void prepend_tiling(const sc_shader *shader, sc_uv_chain *c)
{
    prepend_scale(c, sc_input_or(shader, "realworldtilesize", 1));
    prepend_scale(c, reciprocal(sc_input_or(shader, "realworldimagesize", 1)));
    prepend_move(c, sc_input_or(shader, "uvoffset", 0), -1);
    prepend_scale(c, sc_input_or(shader, "uvtiling", 1));
}

/* Of a shader that may take its operands in either order, the one that is not the coordinates. */
static bool is_constant(const sc_shader *shader, const char *input)
{
    sc_port port = sc_input_port(shader, input);
    if (!port.is_shader_output)
        return true;
    sc_shader source = sc_shader_at(shader->network, port.at);
    return sc_shader_is(&source, "constant");
}

/* Gives the input that the shader transforms, or NULL if it is no transform. */
static const char *prepend_shader(const sc_shader *shader, sc_uv_chain *c)
{
    bool adds = sc_shader_is(shader, "add");
    if (adds || sc_shader_is(shader, "multiply")) {
        bool swapped = is_constant(shader, "in1");
        sc_signal amount = sc_input_or(shader, swapped ? "in1" : "in2", !adds);
        sc_uv_chain_prepend(c, adds ? one : amount.stand_in, 0, adds ? amount.stand_in : zero);
        return swapped ? "in2" : "in1";
    }
    if (sc_shader_is(shader, "place2d")) {
        prepend_placement(shader, false, c);
        return "texcoord";
    }
    if (sc_shader_is(shader, "subtract")) {
        prepend_move(c, sc_input_or(shader, "in2", 0), -1);
        return "in1";
    }
    if (sc_shader_is(shader, "divide")) {
        prepend_scale(c, reciprocal(sc_input_or(shader, "in2", 1)));
        return "in1";
    }
    if (sc_shader_is(shader, "UsdTransform2d")) {
        sc_signal scale = sc_input_or(shader, "scale", 1), move = sc_input_or(shader, "translation", 0);
        sc_uv_chain_prepend(c, scale.stand_in, sc_input_number(shader, "rotation", 0), move.stand_in);
    } else if (sc_shader_is(shader, "rotate2d")) {
        sc_uv_chain_prepend(c, one, -sc_input_number(shader, "amount", 0), zero);
    } else if (!sc_shader_is(shader, "dot") && !sc_shader_is(shader, "convert")) {
        return NULL;
    }
    return "in";
}

static void read_start(const sc_shader *shader, sc_uv_chain *c)
{
    const sc_reader *reader = shader->network->reader;
    const char *fallback;
    if (sc_shader_is(shader, "texcoord")) {
        name_uv_set(reader->stage->context, sc_input_number(shader, "index", 0), c);
    } else if (sc_read_primvar_name(shader, &c->primvar, &fallback)) {
        c->implied = false;
        sc_port_floats(reader, sc_input_port(shader, fallback), c->fallback, 2);
    } else {
        sc_warn_unevaluated(shader, "the mesh's own UVs are used");
    }
}

sc_uv_chain sc_read_uv_chain(const sc_shader *texture, const char *input)
{
    const sc_reader *reader = texture->network->reader;
    const sc_uv_chain start =
        texture->network->is_managed ? sc_uv_set(reader->stage->context, 0) : empty_chain();
    sc_uv_chain c = start;
    if (sc_shader_is(texture, "tiledimage"))
        prepend_tiling(texture, &c);
    else if (sc_shader_is(texture, "gltf"))
        prepend_placement(texture, true, &c);
    sc_port feed = sc_input_port(texture, input);
    for (unsigned count = 0; feed.is_shader_output; count++) {
        if (count > MAX_TRANSFORMS) {
            sc_warn(reader->diagnostics, "bad-shader", sc_place_at(texture->at.path),
                    "the shaders that place it form a cycle or too long a chain, so they are ignored");
            return start;
        }
        sc_shader shader = sc_shader_at(texture->network, feed.at);
        if (!(input = prepend_shader(&shader, &c))) {
            read_start(&shader, &c);
            break;
        }
        feed = sc_input_port(&shader, input);
    }
    return c;
}

/* False if the matrix shears or is too large, in which case `out` is only near it. */
static bool decompose(const sc_matrix *matrix, sc_uv_transform *out)
{
    const double *s = matrix->m[0], *t = matrix->m[1], *move = matrix->m[3];
    double s_length = sqrt(s[0] * s[0] + s[1] * s[1]), t_length = sqrt(t[0] * t[0] + t[1] * t[1]);
    if (!sc_fits_float(s_length + t_length + fabs(move[0]) + fabs(move[1]))) {
        *out = (sc_uv_transform){.scale = {1, 1}};
        return false;
    }
    bool mirrors = s[0] * t[1] < s[1] * t[0];
    *out = (sc_uv_transform){{(float)s_length, (float)(mirrors ? -t_length : t_length)},
                             {(float)move[0], (float)move[1]},
                             (float)(s_length > 0 ? atan2(s[1], s[0]) : atan2(-t[0], t[1]))};
    return fabs(s[0] * t[0] + s[1] * t[1]) <= 1e-6 * s_length * t_length;
}

/* Takes the look's fallback UVs from the chain, and bakes its transforms in if a texture cannot state them,
 * or if they decide which tile a face is on. Gives the matrix that undoes the baking, if there is any. */
static bool lead_with(const sc_uv_chain *c, sc_look *look, sc_matrix *unbake)
{
    sc_uv_transform stated;
    memcpy(look->uv_fallback, c->fallback, sizeof c->fallback);
    look->uv_implied = c->implied;
    if (!c->length || (!look->tiled_slots && (c->length < 2 || decompose(&c->matrix, &stated))))
        return false;
    for (int row = 0; row < 3; row++)
        for (int k = 0; k < 2; k++)
            look->uv_bake.m[row][k] = (float)c->matrix.m[row < 2 ? row : 3][k];
    *unbake = sc_matrix_identity();
    (void)sc_matrix_invert(&c->matrix, unbake);
    return true;
}

void sc_place_textures(const sc_reader *reader, const sc_origin *const textures[SC_SLOT_COUNT], sc_look *look)
{
    const sc_uv_chain *leader = NULL;
    for (size_t slot = 0; slot < SC_SLOT_COUNT && !leader; slot++)
        if (textures[slot] && (!look->tiled_slots || look->tiled_slots >> slot & 1))
            leader = &textures[slot]->uvs;
    if (!leader)
        return;
    sc_matrix unbake;
    bool leader_baked = lead_with(leader, look, &unbake);
    look->uv_primvar = leader->primvar;
    for (size_t slot = 0; slot < SC_SLOT_COUNT; slot++) {
        if (!textures[slot])
            continue;
        const sc_uv_chain *c = &textures[slot]->uvs;
        look->uv_primvar = look->uv_primvar ? look->uv_primvar : c->primvar;
        bool shares_uvs = !c->primvar || c->primvar == look->uv_primvar, baked = leader_baked && shares_uvs;
        bool follows = shares_uvs && memcmp(&c->matrix, &leader->matrix, sizeof c->matrix) == 0, exact = true;
        sc_uv_transform *uv = &look->inputs[slot].texture.uv;
        if (!baked && c->length < 2) {
            *uv = c->only;
        } else if (baked && follows) {
            *uv = (sc_uv_transform){.scale = {1, 1}};
        } else {
            sc_matrix rest = baked ? sc_matrix_multiply(&unbake, &c->matrix) : c->matrix;
            exact = decompose(&rest, uv);
        }
        look->inputs[slot].primvar = c->primvar;
        if (!exact || (look->tiled_slots >> slot & 1 && !follows))
            sc_warn(reader->diagnostics, "approximate-texture", sc_place_at(textures[slot]->shader),
                    "this texture is placed too unlike the material's first, so it is only near its place");
    }
}

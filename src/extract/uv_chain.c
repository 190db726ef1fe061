#include "extract/uv_chain.h"

#include "schema/shading.h"

enum { MAX_TRANSFORMS = 16 };

#define RADIANS_PER_DEGREE 0.017453292519943295

typedef struct chain {
    sc_token primvar;
    float fallback[2];
    unsigned length;
    sc_uv_transform only; /* as authored, if the length is under 2 */
    sc_matrix matrix;     /* of them all, in the XY plane */
} chain;

/* Puts a transform before those that the chain has. */
static void prepend_transform(const sc_reader *reader, sc_prim_at shader, chain *c)
{
    float degrees = 0;
    sc_uv_transform step = {.scale = {1, 1}};
    sc_shading_floats(reader, shader, SC_T_inputs_scale, step.scale, 2);
    sc_shading_floats(reader, shader, SC_T_inputs_rotation, &degrees, 1);
    sc_shading_floats(reader, shader, SC_T_inputs_translation, step.translation, 2);
    step.radians = (float)(degrees * RADIANS_PER_DEGREE);

    sc_matrix matrix = sc_matrix_rotation(SC_AXIS_Z, degrees);
    for (int k = 0; k < 2; k++) {
        matrix.m[0][k] *= step.scale[0];
        matrix.m[1][k] *= step.scale[1];
        matrix.m[3][k] = step.translation[k];
    }
    c->matrix = sc_matrix_multiply(&matrix, &c->matrix);
    c->only = step;
    c->length++;
}

static chain read_chain(const sc_reader *reader, sc_prim_at texture)
{
    chain c = {.only.scale = {1, 1}, .matrix = sc_matrix_identity()};
    sc_port feed = sc_shading_follow(reader, texture, SC_T_inputs_st);
    while (feed.is_shader_output && sc_shader_id(reader, feed.at.prim) == SC_T_UsdTransform2d) {
        if (c.length == MAX_TRANSFORMS) {
            sc_warn(reader->diagnostics, "bad-shader", sc_place_at(texture.path),
                    "its UsdTransform2d shaders form a cycle or too long a chain, so they are ignored");
            return (chain){.only.scale = {1, 1}, .matrix = sc_matrix_identity()};
        }
        prepend_transform(reader, feed.at, &c);
        feed = sc_shading_follow(reader, feed.at, SC_T_inputs_in);
    }
    if (feed.is_shader_output && !sc_primvar_reader_read(reader, feed.at, &c.primvar, c.fallback, 2))
        sc_warn(reader->diagnostics, "unsupported-shader", sc_place_at(feed.at.path),
                "%s shaders are not evaluated, so the mesh's own UVs are used",
                sc_shader_label(reader, feed.at.prim));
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

/* Takes the look's fallback UVs from the chain, and bakes its transforms in if a texture cannot state them.
 * Gives the matrix that undoes the baking, if there is any. */
static bool lead_with(const chain *c, sc_look *look, sc_matrix *unbake)
{
    sc_uv_transform stated;
    memcpy(look->uv_fallback, c->fallback, sizeof c->fallback);
    if (c->length < 2 || decompose(&c->matrix, &stated))
        return false;
    for (int row = 0; row < 3; row++)
        for (int k = 0; k < 2; k++)
            look->uv_bake.m[row][k] = (float)c->matrix.m[row < 2 ? row : 3][k];
    *unbake = sc_matrix_identity();
    (void)sc_matrix_invert(&c->matrix, unbake);
    return true;
}

void sc_read_uv_chains(const sc_reader *reader, const sc_prim_at textures[SC_SLOT_COUNT], sc_look *look)
{
    sc_matrix leader, unbake;
    sc_token primvar = 0;
    bool first = true, baked = false;
    for (size_t slot = 0; slot < SC_SLOT_COUNT; slot++) {
        if (!textures[slot].prim)
            continue;
        chain c = read_chain(reader, textures[slot]);
        if (first) {
            leader = c.matrix;
            baked = lead_with(&c, look, &unbake);
            first = false;
        }
        sc_uv_transform *uv = &look->inputs[slot].texture.uv;
        bool exact = true;
        if (!baked && c.length < 2) {
            *uv = c.only;
        } else if (baked && memcmp(&c.matrix, &leader, sizeof leader) == 0) {
            *uv = (sc_uv_transform){.scale = {1, 1}};
        } else {
            sc_matrix rest = baked ? sc_matrix_multiply(&unbake, &c.matrix) : c.matrix;
            exact = decompose(&rest, uv);
        }
        look->inputs[slot].primvar = c.primvar;
        primvar = primvar ? primvar : c.primvar;
        if (!exact || (c.primvar && c.primvar != primvar))
            sc_warn(reader->diagnostics, "approximate-texture", sc_place_at(textures[slot].path),
                    "a mesh has one set of UVs, so this texture is placed by those of the material's first");
    }
}

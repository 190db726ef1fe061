/* Evaluates one material's shaders to signals. Inputs are named without `inputs:`.
 *
 *   network.c          follows connections, and does the arithmetic nodes
 *   texture.c          the nodes that read images and primvars, and colour spaces
 *   uv_chain.c         the nodes that place textures
 *   surface_shaders.c  surface shaders to the slots of a look; omni_pbr.c is one more
 */
#ifndef SC_NETWORK_H
#define SC_NETWORK_H

#include "extract/signal.h"

typedef struct sc_network {
    const sc_reader *reader; /* origins lie in its arena */
    bool is_managed;         /* constant colours have colour spaces, as they do in MaterialX and MDL */
    unsigned depth, steps;
} sc_network;

typedef struct sc_shader {
    sc_network *network;
    sc_prim_at at;
    sc_str id; /* without MaterialX's `ND_` */
} sc_shader;

sc_shader sc_shader_at(sc_network *network, sc_prim_at at);

/* Whether the id is `category`, alone or before an underscore and its types. */
bool sc_shader_is(const sc_shader *shader, const char *category);

/* What feeds an input. */
sc_port sc_input_port(const sc_shader *shader, const char *input);

/* The input's signal, which always has a stand-in; `otherwise` if it has none or it cannot be evaluated. */
sc_signal sc_input(const sc_shader *shader, const char *input, sc_signal otherwise);
sc_signal sc_input_or(const sc_shader *shader, const char *input, float otherwise);

/* For inputs that cannot vary. */
float sc_input_number(const sc_shader *shader, const char *input, float otherwise);
sc_token sc_input_word(const sc_shader *shader, const char *input);

void sc_warn_unevaluated(const sc_shader *shader, const char *outcome);

/* False unless the shader reads an image or a primvar. `output` is without `outputs:`. */
bool sc_read_varying(const sc_shader *shader, sc_str output, sc_signal *out);

/* False unless the shader reads a primvar. `*primvar` is its full name, or 0 if it names none. */
bool sc_read_primvar_name(const sc_shader *shader, sc_token *primvar, const char **fallback_input);

/* A repeating texture whose file is an input of the shader; NULL if memory runs out. `srgb` applies unless
 * the file's attribute has a colour space. */
sc_origin *sc_new_texture(const sc_shader *shader, const char *file_input, uint32_t srgb);

/* From the colour space of the port's attribute, if it has one, to linear Rec. 709. */
void sc_linearize(const sc_reader *reader, sc_port port, float color[3]);

typedef struct sc_surface {
    sc_signal slots[SC_SLOT_COUNT];
    float cutoff;
} sc_surface;

/* Each changes the slots that its shader has, and leaves the rest. */
void sc_read_surface(const sc_shader *shader, sc_surface_kind kind, sc_surface *surface);
void sc_read_omni_pbr(const sc_shader *shader, sc_surface *surface);

#endif

/* UsdShade networks: what feeds an input, through interface inputs and node graphs. */
#ifndef SC_SHADING_H
#define SC_SHADING_H

#include "schema/read.h"

/* An attribute that produces a value. */
typedef struct sc_port {
    sc_prim_at at; /* `at.prim` is NULL if nothing does */
    sc_token name;
    bool is_shader_output; /* otherwise the attribute has a value of its own */
} sc_port;

/* Follows the connections of an input or output. Where they lead nowhere, or round in a cycle, the last
 * attribute with a value of its own gives it. */
sc_port sc_shading_follow(const sc_reader *reader, sc_prim_at at, sc_token name);

/* The value of an input; none if a shader computes it. */
sc_value sc_shading_value(const sc_reader *reader, sc_prim_at shader, sc_token input);

/* Sets `count` floats from a port's own value, or from an input's. One number stands for all of them, and a
 * shorter vector sets the first. False, changing nothing, without a value of finite numbers. */
bool sc_port_floats(const sc_reader *reader, sc_port port, float *floats, size_t count);
bool sc_shading_floats(const sc_reader *reader, sc_prim_at shader, sc_token input, float *floats,
                       size_t count);

/* False if no attribute has a connection, so that the prim's own values say all. */
bool sc_has_connections(const sc_prim *prim);

/* A shader's `info:id`; 0 if it is implemented in some other way. */
sc_token sc_shader_id(const sc_reader *reader, const sc_prim *shader);

/* What to call a shader in a message: its id, or else its source file. It lasts as long as the reader's
 * arena. */
const char *sc_shader_label(const sc_reader *reader, const sc_prim *shader);

/* In rising order of preference. */
typedef enum sc_surface_kind {
    SC_SURFACE_OTHER,
    SC_SURFACE_OMNI_PBR,
    SC_SURFACE_STANDARD,
    SC_SURFACE_OPEN_PBR,
    SC_SURFACE_GLTF,
    SC_SURFACE_MATERIALX_PREVIEW,
    SC_SURFACE_PREVIEW
} sc_surface_kind;

/* A material's surface shader: of those in any render context, the first of the best kind. */
sc_prim_at sc_material_surface(const sc_reader *reader, sc_prim_at material, sc_surface_kind *kind);

#endif

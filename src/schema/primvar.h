/* UsdGeomPrimvar: values over a surface, which a prim has itself or inherits. Names include "primvars:". */
#ifndef SC_PRIMVAR_H
#define SC_PRIMVAR_H

#include "geometry/mesh.h"
#include "schema/read.h"

/* The ancestors that have primvars, nearest first. */
typedef struct sc_primvar_scope {
    const struct sc_primvar_scope *outer;
    const sc_prim *prim;
} sc_primvar_scope;

typedef struct sc_primvar {
    const sc_prim *prim; /* the one that has it; NULL if there is no such primvar */
    sc_token name;
    sc_interpolation interpolation;
} sc_primvar;

/* The prim's own if it has a value, or else the nearest ancestor's if that is constant. */
sc_primvar sc_primvar_find(const sc_reader *reader, const sc_prim *prim, const sc_primvar_scope *scope,
                           sc_token name);

/* A mesh's `primvars:normals`, or its `normals` if that is absent or empty. */
sc_primvar sc_primvar_normals(const sc_reader *reader, const sc_prim *prim, const sc_primvar_scope *scope);

/* Likewise for the widths of curves and points. */
sc_primvar sc_primvar_widths(const sc_reader *reader, const sc_prim *prim, const sc_primvar_scope *scope);

/* Whether it is `varying` or `faceVarying`, which on curved things differs from `vertex`. */
bool sc_primvar_is_varying(const sc_reader *reader, sc_primvar primvar);

/* The likeliest texture coordinates, for when no material names any. */
sc_primvar sc_primvar_any_uv(const sc_reader *reader, const sc_prim *prim, const sc_primvar_scope *scope);

sc_source sc_primvar_values(const sc_reader *reader, sc_primvar primvar);
sc_source sc_primvar_indices(const sc_reader *reader, sc_primvar primvar);

typedef enum sc_primvar_spread {
    SC_PRIMVAR_EMPTY, /* it has no usable values */
    SC_PRIMVAR_SAME,  /* it is constant, or all its values are equal */
    SC_PRIMVAR_VARIED
} sc_primvar_spread;

/* Sets the `width` floats of `value` if the result is SC_PRIMVAR_SAME. */
sc_primvar_spread sc_primvar_single_value(const sc_reader *reader, sc_primvar primvar, size_t width,
                                          float *value);

#endif

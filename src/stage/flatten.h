/* Flattening: a composed stage as one layer. The layer keeps the stage's layers alive and borrows their
 * values, leaving those that are still in their files there. */
#ifndef SC_FLATTEN_H
#define SC_FLATTEN_H

#include "stage/resolve.h"

/* `output` names the file that the layer is to be, or is NULL. Values that cannot be read fail the call. */
SCRIM_NODISCARD scrim_status sc_stage_flatten(const sc_stage *stage, const char *output,
                                              sc_diagnostics *diagnostics, sc_layer **layer,
                                              scrim_error *error);

/* The rest is shared by the flatten*.c files. */

typedef struct sc_flattener {
    const sc_stage *stage;
    scrim_context *context;
    unsigned mark;
    sc_layer *layer;
    sc_reader reader; /* its arena is the layer's */
    sc_arena scratch; /* reset for each prim */
    sc_asset_rewriter assets;
    sc_token home; /* the file that the layer is to be, or 0 */

    SC_VEC(sc_field) fields; /* of the spec being made */
    sc_map field_names;

    const sc_prim *prototype; /* the one being written, or NULL */
    SC_VEC(const sc_prim *) prototypes;
    sc_map prototype_paths;
    uint32_t last_number;
} sc_flattener;

/* flatten.c */

/* Where a path of the stage is in the layer, as seen from the prim being written. */
sc_path sc_flatten_path(sc_flattener *f, sc_path path);

/* flatten_fields.c: each gives a new spec all its fields. `reference` is an instance's prototype, or 0. */
void sc_flatten_prim_fields(sc_flattener *f, const sc_prim *prim, sc_path reference, sc_spec *spec);
void sc_flatten_properties(sc_flattener *f, const sc_prim *prim, sc_spec *spec);

/* flatten_store.c */

/* Makes `layer` able to borrow. False on failure. */
bool sc_flat_borrow_begin(sc_layer *layer);

/* A value of `owner` as `layer` can hold it. */
sc_value sc_flat_borrow_value(sc_layer *layer, const sc_layer *owner, sc_value value);

/* Keeps all of the stage's layers alive for as long as `layer`. */
void sc_flat_borrow_layers(sc_layer *layer, const sc_stage *stage);

#endif

/* From a composed stage to the render scene. */
#ifndef SC_EXTRACT_H
#define SC_EXTRACT_H

#include "scene/sink.h"
#include "scrim/extract.h"
#include "stage/stage.h"

/* What an extraction has to say besides the scene. Start it zeroed, but for `diagnostics`. */
typedef struct sc_extract_notes {
    sc_diagnostics *diagnostics;
    SC_VEC(sc_token) missing_assets; /* as authored; the caller frees the list */
    double read_ms, preparation_ms;
} sc_extract_notes;

typedef struct sc_prim_run {
    const sc_prim_at *items;
    size_t count;
} sc_prim_run;

/* Fills an empty scene, which the caller releases whatever the outcome. */
SCRIM_NODISCARD scrim_status sc_extract(const sc_stage *stage, const scrim_extract_options *options,
                                        sc_sink sink, sc_scene *scene, sc_extract_notes *notes,
                                        scrim_error *error);

/* The same for some gprims and point instancers alone, which the caller knows to be shown. Each becomes a
 * node without a parent. Joints and blend shapes get their tracks; all else is posed at the options' time. */
SCRIM_NODISCARD scrim_status sc_extract_prims(const sc_stage *stage, const scrim_extract_options *options,
                                              sc_prim_run prims, sc_sink sink, sc_scene *scene,
                                              sc_extract_notes *notes, scrim_error *error);

#endif

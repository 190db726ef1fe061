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

/* Fills an empty scene, which the caller releases whatever the outcome. */
SCRIM_NODISCARD scrim_status sc_extract(const sc_stage *stage, const scrim_extract_options *options,
                                        sc_sink sink, sc_scene *scene, sc_extract_notes *notes,
                                        scrim_error *error);

#endif

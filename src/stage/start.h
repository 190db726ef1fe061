/* From a caller's options to a stage's first composition. */
#ifndef SC_START_H
#define SC_START_H

#include "stage/stage.h"

SCRIM_NODISCARD scrim_status sc_stage_options_check(const scrim_stage_options *options, scrim_error *error);

/* The stage has its assets, so those of `options` are not looked at. `overlays` is NULL, or SC_OVERLAYS
 * layers that may each be NULL. */
SCRIM_NODISCARD scrim_status sc_stage_start(sc_stage *stage, sc_token root, sc_layer *const *overlays,
                                            const scrim_stage_options *options, scrim_error *error);

/* `/`, or the absolute path of a prim. */
SCRIM_NODISCARD scrim_status sc_stage_parse_path(scrim_context *context, const char *text, sc_path *path,
                                                 scrim_error *error);

/* Gives the layer's place in the table of muted ones. */
SCRIM_NODISCARD scrim_status sc_stage_find_mutable(sc_stage *stage, const char *layer, sc_map_value **muted,
                                                   scrim_error *error);

#endif

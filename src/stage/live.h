/* Live stages: those that follow changes to their layers. See docs/recomposition.md.
 *
 * A live stage is read like any other, but not between a change to one of its layers and the update that
 * follows. Keep paths across an update, never pointers: prims, specs and values are freed, and their
 * addresses are used again. */
#ifndef SC_LIVE_H
#define SC_LIVE_H

#include "layer/change.h"
#include "stage/notice.h"
#include "stage/stage.h"

typedef struct sc_live_options {
    sc_assets *assets; /* retained, as the layers are */
    sc_layer *root;
    /* Stronger than the root, strongest first; NULLs are skipped. Their asset paths are relative to their own
     * `location`, and they are not listed among the stage's files. */
    sc_layer *overlays[SC_OVERLAYS];
    sc_layer_supplier supplier; /* lets stages share layers; may be zeroed */
    /* May be NULL. Its `assets` are not used, and its variant choices are stronger than the overlays. */
    const scrim_stage_options *stage;
} sc_live_options;

/* Release the stage with sc_stage_release(). */
SCRIM_NODISCARD scrim_status sc_stage_open_live(const sc_live_options *options, sc_stage **stage,
                                                scrim_error *error);

/* Brings the stage up to date after the steps from number `first` on were made, rolled back or reapplied.
 * Steps on layers that it does not compose are ignored, so a list can be shown to every stage. Layers that
 * new arcs need are read, in parallel. What changed is added to `notice`, which may be NULL.
 *
 * It fails only past a limit, out of memory or when cancelled. The stage then has no prims but its root,
 * until an update succeeds: roll the list back, and update again. */
SCRIM_NODISCARD scrim_status sc_stage_update(sc_stage *stage, const sc_changes *changes, size_t first,
                                             sc_notice *notice, scrim_error *error);

/* Forgets the layer with that absolute identifier, and asks the supplier or reads the file again: for when a
 * file has changed or appeared, or the supplier has a new answer. It does nothing for the root and the
 * overlays, and fails as an update does. */
SCRIM_NODISCARD scrim_status sc_stage_refresh(sc_stage *stage, sc_token identifier, sc_notice *notice,
                                              scrim_error *error);

#endif

/* Keeping a document's asset paths on the same files when it is saved into another folder.
 *
 * Its layers are changed by steps, and its history is restated as patches, so that undo and redo also give
 * paths that hold in the new place. Begin, write the file, and end with whether that succeeded. */
#ifndef SC_ANCHORS_H
#define SC_ANCHORS_H

#include "document/document.h"

typedef struct sc_step_patches {
    sc_kept forward, inverse;
} sc_step_patches;

/* Start it zeroed. */
typedef struct sc_anchoring {
    sc_document *document;
    sc_token from, to; /* locations */
    sc_assets *assets; /* as the stage will have them in the new place */
    size_t restated;   /* how many paths have been given another text */
    sc_token stranded; /* the first path of the layers that will no longer reach its file, or 0 */
    SC_VEC(sc_step_patches) history; /* from the history's first step on */
} sc_anchoring;

/* Makes the layers and the stages those of a document whose identifier is `to`. End it even if this fails. */
SCRIM_NODISCARD scrim_status sc_anchoring_begin(sc_anchoring *a, sc_document *document, sc_token to,
                                                scrim_error *error);

/* Keeps what was begun, or takes it back. It cannot fail, and does nothing if nothing was begun. */
void sc_anchoring_end(sc_anchoring *a, bool keep);

#endif

/* What changed on a live stage. A change inside a prototype is listed under every instance that shows it. */
#ifndef SC_NOTICE_H
#define SC_NOTICE_H

#include "base/path.h"
#include "base/vec.h"

typedef struct sc_info_change {
    sc_path prim;
    /* It came, went, or has other values, targets or metadata. 0 stands for the prim's own metadata and the
     * order of its children; at `/`, for the stage's. */
    sc_token property;
} sc_info_change;

/* Start it zeroed. */
typedef struct sc_notice {
    SC_VEC(sc_path) resynced; /* the prim and all under it may have come, gone or changed in any way */
    SC_VEC(sc_info_change) info;
    bool everything; /* as if `/` were resynced; it needs no memory, so no change is ever lost */
} sc_notice;

/* Call it before reading the lists, after any number of updates. It drops repeats and all that lies under a
 * resynced prim, and sorts the rest by path. With `everything`, both lists are left empty. */
void sc_notice_settle(scrim_context *context, sc_notice *notice);

/* Clearing keeps the room. */
void sc_notice_clear(sc_notice *notice);
void sc_notice_release(scrim_context *context, sc_notice *notice);

#endif

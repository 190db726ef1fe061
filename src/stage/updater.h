/* An update has two halves. Planning (plan.c) turns steps into marks on prims, and writes the notice, while
 * the tree is still as it was. Mending (mend.c) then cuts the marked prims back, and composes them again. */
#ifndef SC_UPDATER_H
#define SC_UPDATER_H

#include "layer/change.h"
#include "stage/live_prims.h"
#include "stage/notice.h"
#include "stage/populate.h"

enum {
    SC_MARK_RESYNC = 1,   /* compose the prim and its descendants again */
    SC_MARK_OPINIONS = 2, /* its sites have other specs, which say nothing */
    SC_MARK_PLACE = 4,    /* it may have come, gone or moved among its siblings */
    SC_MARK_ORDER = 8     /* any of the parent's children may have moved; `path` is 0 */
};

typedef struct sc_prim_mark {
    sc_path parent, path;
    unsigned what;
} sc_prim_mark;

/* It lasts as long as the stage, so that an ordinary update allocates only what it composes. */
typedef struct sc_updater {
    sc_stage *stage;
    sc_notice *notice; /* the caller's, or else `unread` */
    sc_notice unread;
    size_t checked; /* the resynced paths of the notice that need no check of their instances */
    SC_VEC(sc_prim_mark) marks;
    SC_VEC(const sc_layer *) restructured; /* the layers in which prim specs came or went */
    SC_VEC(sc_live_prototype *) altered;   /* those that came out otherwise under a new source */
    bool everything;                       /* the whole stage must be composed again */
    sc_population population;
} sc_updater;

void sc_plan_steps(sc_updater *u, const sc_step *steps, size_t count);

/* For a layer that is to be replaced, or whose content has been. */
void sc_plan_layer(sc_updater *u, const sc_layer *layer);

/* Adds all the instances of a prototype to the notice. */
void sc_announce_instances(sc_updater *u, const sc_live_prototype *prototype);

/* Leaves the outcome with the composer, and may set `everything`. */
void sc_mend(sc_updater *u);

#endif

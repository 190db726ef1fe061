/* The prims of a live stage. Each is a heap block with a holding, and knows the sibling before it, so that
 * any one can be taken out or composed again alone. */
#ifndef SC_LIVE_PRIMS_H
#define SC_LIVE_PRIMS_H

#include "compose/tracker.h"
#include "stage/stage.h"

typedef struct sc_live_prim {
    sc_prim prim;
    sc_prim *previous; /* for the first child, the last; NULL while it is out of its parent's list */
    sc_holding holding;
    struct sc_live_prototype *prototype; /* even if `prim` lost it to a cycle */
    struct sc_live_prim *next_instance, *previous_instance;
    bool pending; /* it is queued to be composed */
} sc_live_prim;

/* One whose source is gone is an orphan: it is empty until it is composed under another of its instances. */
typedef struct sc_live_prototype {
    sc_stage_prototype shared;
    sc_holding holding;
    sc_live_prim *source, *instances;
    struct sc_live_prototype *next_orphan;
    uint64_t lost; /* sc_live_family_hash() as it became an orphan */
    bool listed;   /* among the composition's orphans */
} sc_live_prototype;

static inline sc_live_prim *sc_live(const sc_prim *prim)
{
    return (sc_live_prim *)prim;
}

/* A prim that is not yet in its parent's list, with a copy of `index`. NULL on failure. */
sc_prim *sc_live_prim_create(sc_composition *made, sc_prim *parent, sc_index index);

/* Puts a prim after a sibling, or first for NULL. */
void sc_live_prim_link(sc_prim *prim, sc_prim *after);
void sc_live_prim_append(sc_prim *prim);
void sc_live_prim_unlink(sc_prim *prim);

/* Frees its descendants and all that composing it made, and gives it a copy of `index`. */
void sc_live_prim_reset(sc_composition *made, sc_prim *prim, sc_index index);

/* These accept a prim that is out of its parent's list. */
void sc_live_prim_remove(sc_composition *made, sc_prim *prim);
void sc_live_prim_remove_children(sc_composition *made, sc_prim *prim);

/* Looks up the specs at the same sites again, for an instance's prototype too. */
void sc_live_prim_find_opinions(sc_composition *made, sc_prim *prim);

void sc_live_prototype_join(sc_live_prototype *prototype, sc_prim *instance);

/* Of the names and opinions of all under a prim. It reads no spec. */
uint64_t sc_live_family_hash(const sc_prim *parent);

/* A prototype that lost its source and still has instances, or NULL. It may have found another since. Those
 * with no instances are freed on the way. */
sc_live_prototype *sc_live_next_orphan(sc_composition *made);

/* What holds the children of the composed prim at `path`: itself, or the prototype that it is the source of.
 * NULL if there is no such prim, or it can have no children of its own. */
sc_prim *sc_live_family(const sc_composition *made, sc_path path);

#endif

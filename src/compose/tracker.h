/* What the composer of a live stage keeps so that parts of it can be composed again.
 *
 * All that composing a prim or a layer stack makes goes to that owner's holding: its memory, its problems and
 * its entries in the index of dependents. Clearing the holding takes all of it back. The composer of any
 * other stage has no tracker, and puts everything in one arena. */
#ifndef SC_TRACKER_H
#define SC_TRACKER_H

#include "compose/composer.h"

/* Start it zeroed. */
typedef struct sc_holding {
    struct sc_held *first;
} sc_holding;

typedef enum sc_dependence {
    SC_DEPENDS_ON_NODE, /* the site is a node that the prim adds, so its descendants follow the site's */
    SC_DEPENDS_ON_ARCS  /* composing the prim looked at the arcs or selections of that one site */
} sc_dependence;

/* The site that stands for a layer stack's `defaultPrim`. */
enum { SC_DEFAULT_PRIM_SITE = SC_PATH_HERE };

typedef struct sc_dependent {
    struct sc_dependent *next, *previous; /* on the same site */
    const sc_stack *stack;
    sc_path site, prim;
    sc_dependence kind;
} sc_dependent;

typedef struct sc_tracked_stack {
    sc_holding holding;
    sc_map dependents; /* by kind and site, to the first */
    uint64_t key;      /* in sc_composer.stacks */
    bool retired;
} sc_tracked_stack;

/* A place that a layer has in a stack. */
typedef struct sc_layer_use {
    const struct sc_layer_use *next;
    const sc_stack *stack;
    uint32_t layer;
} sc_layer_use;

typedef struct sc_tracker {
    sc_holding *owner;          /* of what is made now */
    sc_diagnostics reports;     /* made since the owner last changed */
    SC_VEC(sc_dependent) noted; /* for the prim being composed */

    struct sc_finding *first_finding, *last_finding;
    bool lost_findings; /* some that were listed are gone */

    SC_VEC(sc_stack *) stacks; /* in the order they were made */
    size_t idle_stacks;        /* those with no dependents */
    bool new_stacks;
    sc_map uses; /* by the layer's address */
    sc_arena use_arena;
} sc_tracker;

/* holding.c */

/* Makes `owner` the holding of what follows, and returns the one before. Accepts any composer. */
sc_holding *sc_composer_hold(sc_composer *composer, sc_holding *owner);

/* Memory that lasts as long as the owner's holding, or else as the composer. NULL on failure. */
void *sc_held_array(sc_composer *composer, size_t count, size_t size);

static inline void *sc_composer_keep(sc_composer *composer, size_t count, size_t size)
{
    return composer->tracker ? sc_held_array(composer, count, size)
                             : sc_arena_array(&composer->storage, count, size);
}

void *sc_composer_keep_copy(sc_composer *composer, const void *items, size_t count, size_t size);

/* Held memory that `drop` is shown just before it is freed. */
typedef void (*sc_drop)(sc_composer *composer, void *memory, size_t size);
void *sc_held_alloc(sc_composer *composer, size_t size, sc_drop drop);

void sc_holding_free(sc_composer *composer, sc_holding *holding, const void *memory);
void sc_holding_clear(sc_composer *composer, sc_holding *holding);

/* Records an asset path that names no file. Accepts any composer. */
void sc_composer_note_missing(sc_composer *composer, sc_token authored);

/* Brings `list`, and the layer set's missing files, up to date with what the holdings have found. Returns
 * whether that changed anything. */
bool sc_tracker_list_findings(sc_composer *composer, sc_diagnostics *list);

/* tracker.c */

bool sc_tracker_create(sc_composer *composer);

/* The holdings of prims have been cleared. */
void sc_tracker_release(sc_composer *composer);

/* Notes a site for the prim being composed. Accepts any composer. */
static inline void sc_composer_depend(sc_composer *composer, const sc_stack *stack, sc_path site,
                                      sc_dependence kind)
{
    if (composer->tracker)
        (void)SC_PUSH(composer->context, &composer->tracker->noted,
                      (sc_dependent){.stack = stack, .site = site, .kind = kind});
}

/* Enters the prim under the noted sites, under the nodes that it adds to the first `inherited` of `tree`, and
 * under the ancestors of both. */
struct sc_node;
void sc_tracker_enter(sc_composer *composer, struct sc_node *tree, uint32_t inherited);

/* The first, or NULL. */
const sc_dependent *sc_stack_dependents(const sc_stack *stack, sc_path site, sc_dependence kind);
const sc_layer_use *sc_tracker_uses(const sc_tracker *tracker, const sc_layer *layer);

/* Takes over `tracked`, which holds the stack; or clears it if there is none, and then returns NULL. */
sc_stack *sc_tracker_add_stack(sc_composer *composer, sc_stack *stack, sc_tracked_stack *tracked);

/* Later arcs to the same layer get a new stack. */
void sc_tracker_retire(sc_composer *composer, const sc_stack *stack);

/* Once composing is done: frees the stacks that nothing depends on, and lists the layers of the rest. */
void sc_tracker_settle(sc_composer *composer);

#endif

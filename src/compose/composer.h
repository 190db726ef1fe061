/* What composing one stage shares between its prims: layers, layer stacks and the choices made on opening.
 * One thread composes at a time.
 *
 * A step that needs a layer which is still queued sets `waiting` and gives no result. The caller runs other
 * work, loads the queue and repeats the step. */
#ifndef SC_COMPOSER_H
#define SC_COMPOSER_H

#include "compose/expression.h"
#include "compose/layer_set.h"
#include "compose/relocates.h"

typedef struct sc_stack_layer {
    const sc_layer *layer;
    sc_time_map time; /* from the layer's time to the stack's */
    sc_layer_entry *entry;
} sc_stack_layer;

/* A layer with its sublayers, strongest first. */
typedef struct sc_stack {
    const sc_stack_layer *layers;
    uint32_t count;
    const sc_layer *root;
    double time_codes_per_second;
    const sc_variables *variables; /* may be NULL */
    sc_relocates relocates;
    struct sc_stack *next;            /* of all the stacks of a composer with no tracker */
    struct sc_tracked_stack *tracked; /* NULL unless the stage is live */
} sc_stack;

typedef struct sc_variant_fallback {
    sc_token set, choice; /* of several for one set, the first that exists is taken */
} sc_variant_fallback;

/* What composition asks the stage. */
typedef struct sc_stage_rules {
    bool (*loads_payload)(const void *stage, sc_path prim); /* NULL loads them all */
    const void *stage;
    const sc_variant_fallback *fallbacks;
    size_t fallback_count;
    const sc_map *muted; /* identifier to 1 or 0 */
} sc_stage_rules;

typedef struct sc_composer {
    scrim_context *context;
    sc_layer_set *layers;
    sc_diagnostics *diagnostics;
    sc_stage_rules rules;

    sc_arena storage;           /* stacks, graphs and opinions, unless it has a tracker */
    sc_arena scratch;           /* reset by each step */
    sc_map stacks;              /* by root layer and overriding variables */
    sc_map precedents;          /* see precedent.h */
    sc_map names;               /* scratch */
    struct sc_tracker *tracker; /* NULL unless the stage is live: see tracker.h */
    sc_stack *last_stack;
    const sc_stack *root_stack;
    uint32_t variable_sets;

    uint64_t work;  /* see sc_builder_spend() */
    bool has_clips; /* set by the stage once it meets any, so that other stages never look for them */
    bool waiting;
    unsigned mark;
    scrim_status status; /* set when a limit is passed, with `error` */
    scrim_error *error;
} sc_composer;

sc_composer sc_composer_make(sc_layer_set *layers, sc_diagnostics *diagnostics);

/* Lends it what composing needs, and starts counting its work and its failures anew. */
void sc_composer_begin(sc_composer *composer, sc_stage_rules rules, scrim_error *error);

/* Frees scratch memory and forgets what was lent for composing, leaving the stacks and indexes. */
void sc_composer_finish(sc_composer *composer);
void sc_composer_release(sc_composer *composer);

static inline bool sc_composer_failed(const sc_composer *composer)
{
    return composer->status != SCRIM_OK || sc_stopped(composer->context, composer->mark);
}

/* Records that composition is past a limit, unless it has failed already. */
void sc_composer_refuse(sc_composer *composer, scrim_limit limit, sc_place place, const char *what);

/* Sets `root_stack` from a root layer and the session layers over it, strongest first. All are loaded. */
void sc_composer_set_root(sc_composer *composer, sc_layer_entry *root, sc_layer_entry *const *sessions,
                          size_t session_count);

/* `authored` itself, or its value if it is an expression. A faulty one is reported, and gives false. */
bool sc_composer_evaluate(sc_composer *composer, const sc_variables *variables, sc_place place,
                          sc_token *authored);

/* The loaded layer at an address. NULL if it is queued, muted, or missing or unreadable, which is reported as
 * the fault of a `role` such as "reference". */
sc_layer_entry *sc_composer_layer(sc_composer *composer, sc_address *address, const char *role,
                                  sc_place place);

/* The stack of a layer that a stack with those variables refers to. NULL while waiting, and on failure. */
const sc_stack *sc_composer_stack(sc_composer *composer, sc_layer_entry *root, const sc_variables *stronger);

double sc_layer_time_codes_per_second(const sc_layer *layer);

/* An authored layer offset, or the identity and a report if it cannot be used. */
sc_time_map sc_composer_check_offset(sc_composer *composer, sc_time_map time, sc_place place);

#endif

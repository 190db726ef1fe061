/* The layers that one stage has asked for, each read once.
 *
 * Asking never reads a file. A layer that is not here yet is queued, the asker gives up for now, and
 * sc_layer_set_load() later reads the whole queue on all cores. Only layers that composition needs are read,
 * and the order of events does not depend on threads. */
#ifndef SC_LAYER_SET_H
#define SC_LAYER_SET_H

#include "asset/assets.h"
#include "layer/layer.h"

typedef struct sc_layer_entry {
    sc_token identifier;
    bool queued;
    bool used;          /* it is in sc_layer_set.used */
    sc_layer *layer;    /* NULL while queued, and if it could not be read */
    scrim_error *error; /* why it could not */
} sc_layer_entry;

/* An asset path, as written in one layer. */
typedef struct sc_address {
    sc_token anchor, authored;
    sc_token anchored;     /* equal for equal paths, however and wherever they were written */
    bool sought;           /* `entry` is known */
    sc_layer_entry *entry; /* NULL if there is no such file */
} sc_address;

typedef struct sc_layer_set {
    sc_assets *assets;
    sc_arena arena;
    sc_map entries, addresses, missing_seen;
    SC_VEC(sc_layer_entry *) all; /* those from `loaded` on are queued */
    size_t loaded;
    SC_VEC(const sc_layer *) used; /* in the order that layer stacks took them */
    SC_VEC(sc_token) missing;      /* as authored */
} sc_layer_set;

#define SC_LAYER_SET(context, source) ((sc_layer_set){.assets = (source), .arena = SC_ARENA(context)})

void sc_layer_set_release(sc_layer_set *set);

/* These two return NULL on failure. */
sc_layer_entry *sc_layer_set_entry(sc_layer_set *set, sc_token identifier);
sc_address *sc_layer_set_address(sc_layer_set *set, const sc_layer *author, sc_token authored);

/* Finds the address's file and queues it. NULL if it is missing. */
sc_layer_entry *sc_layer_set_seek(sc_layer_set *set, sc_address *address, sc_diagnostics *diagnostics);

/* Adds a path to `missing`, once. */
void sc_layer_set_note_missing(sc_layer_set *set, sc_token authored);

/* Adds a layer to `used`, once. */
void sc_layer_set_use(sc_layer_set *set, sc_layer_entry *entry);

static inline size_t sc_layer_set_queued(const sc_layer_set *set)
{
    return set->all.count - set->loaded;
}

/* Reads the queue. A malformed layer only sets its entry's error; one past a limit fails the call. */
SCRIM_NODISCARD scrim_status sc_layer_set_load(sc_layer_set *set, scrim_error *error);

#endif

/* The layers that one stage has asked for, each read once.
 *
 * Asking never reads a file. A layer that is not here yet is queued, the asker gives up for now, and
 * sc_layer_set_load() later reads the whole queue on all cores. Only layers that composition needs are read,
 * and the order of events does not depend on threads. */
#ifndef SC_LAYER_SET_H
#define SC_LAYER_SET_H

#include "asset/assets.h"
#include "layer/layer.h"

/* It is settled once it has a layer or an error. */
typedef struct sc_layer_entry {
    sc_token identifier;
    bool queued;
    bool unlisted;    /* it is no file, and stays out of `used` */
    uint32_t used_in; /* the latest pass that put it in `used` */
    sc_layer *layer;
    scrim_error *error; /* why the file is unreadable */
} sc_layer_entry;

/* An asset path, as written in one layer. */
typedef struct sc_address {
    sc_token anchor, authored;
    sc_token anchored;     /* equal for equal paths, however and wherever they were written */
    uint32_t sought_in;    /* the latest pass that found `entry` */
    sc_layer_entry *entry; /* NULL if there is no such file */
} sc_address;

/* What one pass of composition asked for. Start it zeroed. */
typedef struct sc_layer_needs {
    SC_VEC(const sc_layer *) used; /* in the order that layer stacks took them */
    SC_VEC(sc_token) missing;      /* as authored */
    sc_map missing_seen;
} sc_layer_needs;

void sc_layer_needs_release(scrim_context *context, sc_layer_needs *needs);

/* Asked before a file is read, by the thread that composes. The layer that it gives is retained. */
typedef struct sc_layer_supplier {
    sc_layer *(*find)(void *user, sc_token absolute_identifier); /* NULL to have the file read */
    void *user;
} sc_layer_supplier;

typedef struct sc_layer_set {
    sc_assets *assets;
    sc_layer_supplier supplier;
    bool seeks_afresh; /* each time, so that every prim that has an address hears what is wrong with it */
    sc_arena arena;
    sc_map entries, addresses;
    SC_VEC(sc_layer_entry *) all;
    SC_VEC(sc_layer_entry *) queue;
    uint32_t pass;
    sc_layer_needs needs;
} sc_layer_set;

#define SC_LAYER_SET(context, source) ((sc_layer_set){.assets = (source), .arena = SC_ARENA(context)})

void sc_layer_set_release(sc_layer_set *set);

/* Starts a pass, and hands over the needs of the one before. What that found is sought, and reported, again.
 */
sc_layer_needs sc_layer_set_begin(sc_layer_set *set);

/* These two return NULL on failure. An entry is queued unless it is settled. */
sc_layer_entry *sc_layer_set_entry(sc_layer_set *set, sc_token identifier);
sc_address *sc_layer_set_address(sc_layer_set *set, const sc_layer *author, sc_token authored);

/* Settles an entry with a layer, which is retained, unless it has one. NULL on failure. */
sc_layer_entry *sc_layer_set_adopt(sc_layer_set *set, sc_token identifier, sc_layer *layer);

/* The supplier's layer, retained; or NULL. */
sc_layer *sc_layer_set_supplied(const sc_layer_set *set, sc_token identifier);

/* Finds the address's file and queues it. NULL if it is missing. */
sc_layer_entry *sc_layer_set_seek(sc_layer_set *set, sc_address *address, sc_diagnostics *diagnostics);

/* Adds a path to `missing`, once. */
void sc_layer_set_note_missing(sc_layer_set *set, sc_token authored);

/* Adds a layer to `used`, once. */
void sc_layer_set_use(sc_layer_set *set, sc_layer_entry *entry);

void sc_layer_set_forget_used(sc_layer_set *set);

/* Reads the queue. A malformed layer only sets its entry's error; any other failure fails the call,
 * and leaves the entry to be tried again. */
SCRIM_NODISCARD scrim_status sc_layer_set_load(sc_layer_set *set, scrim_error *error);

#endif

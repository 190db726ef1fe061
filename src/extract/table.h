/* A table from strings of bytes to indices, which is how equal things come to be made once. Keys must have no
 * padding. */
#ifndef SC_TABLE_H
#define SC_TABLE_H

#include "base/arena.h"
#include "base/map.h"

/* Start it zeroed. Keys of different kinds never match. */
typedef struct sc_table {
    sc_map entries;
} sc_table;

/* The index filed under the key, which is SC_NONE until the caller sets it. The pointer and the copy of the
 * key live in `arena`. NULL on failure. */
uint32_t *sc_table_slot(sc_table *table, sc_arena *arena, uint32_t kind, const void *key, size_t size);

void sc_table_release(scrim_context *context, sc_table *table);

#endif

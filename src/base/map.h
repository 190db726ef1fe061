/* A hash table from 64-bit keys to 64-bit values or pointers. Start it zeroed. Many threads may read one that
 * none is changing. */
#ifndef SC_MAP_H
#define SC_MAP_H

#include "base/base.h"

typedef union sc_map_value {
    uint64_t number;
    void *pointer;
} sc_map_value;

typedef struct sc_map_entry {
    uint64_t key; /* stored plus one, so that 0 marks a free slot; UINT64_MAX cannot be a key */
    sc_map_value value;
} sc_map_entry;

typedef struct sc_map {
    sc_map_entry *entries;
    size_t count, capacity;
    uint64_t seed; /* the context's, so the order of `entries` differs from run to run */
} sc_map;

static inline uint64_t sc_map_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* NULL when absent. The pointers that these return last until the next insertion. */
sc_map_value *sc_map_find(const sc_map *map, uint64_t key);

/* Finds the key's value, or adds a zeroed one. NULL on failure. */
sc_map_value *sc_map_insert(scrim_context *context, sc_map *map, uint64_t key);

/* For keys too large for 64 bits: finds the non-zero value filed under `hash` that `matches` accepts, or adds
 * a zeroed one. NULL on failure. */
sc_map_value *sc_map_insert_hashed(scrim_context *context, sc_map *map, uint64_t hash,
                                   bool (*matches)(sc_map_value value, const void *wanted),
                                   const void *wanted);

/* Does nothing if the key is absent. The insertion that follows a removal cannot fail. */
void sc_map_remove(sc_map *map, uint64_t key);

/* Removes `value`, which sc_map_insert_hashed() filed, if it is there. `hash_of` gives any value's hash. */
void sc_map_remove_hashed(scrim_context *context, sc_map *map, sc_map_value value,
                          uint64_t (*hash_of)(sc_map_value value));

/* Empties the map, at a cost in proportion to what it held. */
void sc_map_clear(scrim_context *context, sc_map *map);
void sc_map_release(scrim_context *context, sc_map *map);

#endif

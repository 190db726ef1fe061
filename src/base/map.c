#include "base/map.h"

#include "base/context.h"
#include "base/hash.h"

enum { FIRST_CAPACITY = 16 };

/* The entry that holds `stored`, or the free one where it belongs. */
static sc_map_entry *probe(const sc_map *map, uint64_t stored)
{
    size_t mask = map->capacity - 1, at = (size_t)sc_hash_mix(map->seed, stored) & mask;
    while (map->entries[at].key && map->entries[at].key != stored)
        at = (at + 1) & mask;
    return &map->entries[at];
}

static bool grow(scrim_context *context, sc_map *map)
{
    if (map->capacity > SIZE_MAX / 4 / sizeof(sc_map_entry))
        return sc_refuse(context) != NULL;
    sc_map grown = {
        .count = map->count, .capacity = SC_MAX(map->capacity * 2, FIRST_CAPACITY), .seed = context->seed};
    grown.entries = sc_alloc_zeroed(context, grown.capacity * sizeof(sc_map_entry));
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key)
            *probe(&grown, map->entries[i].key) = map->entries[i];
    sc_map_release(context, map);
    *map = grown;
    return true;
}

sc_map_value *sc_map_find(const sc_map *map, uint64_t key)
{
    if (!map->count)
        return NULL;
    sc_map_entry *entry = probe(map, key + 1);
    return entry->key ? &entry->value : NULL;
}

sc_map_value *sc_map_insert(scrim_context *context, sc_map *map, uint64_t key)
{
    assert(key != UINT64_MAX);
    if (map->count >= map->capacity / 4 * 3 && !grow(context, map))
        return NULL;
    sc_map_entry *entry = probe(map, key + 1);
    map->count += !entry->key;
    entry->key = key + 1;
    return &entry->value;
}

sc_map_value *sc_map_insert_hashed(scrim_context *context, sc_map *map, uint64_t hash,
                                   bool (*matches)(sc_map_value value, const void *wanted),
                                   const void *wanted)
{
    for (uint64_t key = hash >> 1;; key++) {
        sc_map_value *value = sc_map_insert(context, map, key);
        if (!value || !value->number || matches(*value, wanted))
            return value;
    }
}

/* Later entries of the run move back into the gap, unless that would put them before their own place. */
void sc_map_remove(sc_map *map, uint64_t key)
{
    const sc_map_entry *entry = map->count ? probe(map, key + 1) : NULL;
    if (!entry || !entry->key)
        return;
    size_t mask = map->capacity - 1, gap = (size_t)(entry - map->entries);
    for (size_t at = (gap + 1) & mask; map->entries[at].key; at = (at + 1) & mask) {
        size_t home = (size_t)sc_hash_mix(map->seed, map->entries[at].key) & mask;
        if (((at - home) & mask) >= ((at - gap) & mask)) {
            map->entries[gap] = map->entries[at];
            gap = at;
        }
    }
    map->entries[gap] = (sc_map_entry){0};
    map->count--;
}

void sc_map_remove_hashed(scrim_context *context, sc_map *map, sc_map_value value,
                          uint64_t (*hash_of)(sc_map_value value))
{
    uint64_t key = hash_of(value) >> 1;
    const sc_map_value *held;
    while ((held = sc_map_find(map, key)) && held->number != value.number)
        key++;
    if (!held)
        return;
    sc_map_remove(map, key);
    /* Values that collided with it took the following keys, and must not be left behind a gap. */
    while ((held = sc_map_find(map, ++key)) && held->number) {
        sc_map_value later = *held;
        sc_map_remove(map, key);
        uint64_t vacant = hash_of(later) >> 1;
        while ((held = sc_map_find(map, vacant)) && held->number)
            vacant++;
        sc_map_value *place = sc_map_insert(context, map, vacant);
        if (place)
            *place = later;
    }
}

void sc_map_clear(scrim_context *context, sc_map *map)
{
    if (map->capacity > 8 * SC_MAX(map->count, FIRST_CAPACITY))
        sc_map_release(context, map);
    else if (map->count)
        memset(map->entries, 0, map->capacity * sizeof(sc_map_entry));
    map->count = 0;
}

void sc_map_release(scrim_context *context, sc_map *map)
{
    sc_free(context, map->entries, map->capacity * sizeof(sc_map_entry));
    *map = (sc_map){0};
}

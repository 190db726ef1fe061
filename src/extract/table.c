#include "extract/table.h"

#include "base/hash.h"

typedef struct entry {
    const void *key;
    size_t size;
    uint32_t kind, index;
} entry;

static bool has_same_key(sc_map_value value, const void *wanted)
{
    const entry *a = value.pointer, *b = wanted;
    return a->kind == b->kind && a->size == b->size && memcmp(a->key, b->key, a->size) == 0;
}

uint32_t *sc_table_slot(sc_table *table, sc_arena *arena, uint32_t kind, const void *key, size_t size)
{
    entry wanted = {key, size, kind, SC_NONE};
    sc_map_value *value = sc_map_insert_hashed(arena->context, &table->entries,
                                               sc_hash_bytes(kind, key, size), has_same_key, &wanted);
    if (value && !value->pointer && (wanted.key = sc_arena_copy(arena, key, size, 1)))
        value->pointer = sc_arena_copy(arena, &wanted, 1, sizeof wanted);
    return value && value->pointer ? &((entry *)value->pointer)->index : NULL;
}

void sc_table_release(scrim_context *context, sc_table *table)
{
    sc_map_release(context, &table->entries);
}

#include "base/intern.h"

#include "base/context.h"

enum { FIRST_SLOTS = 1024 };

/* Open addressing. A slot holds a hash above an id, so probing and growing rarely touch the records. */
struct sc_intern_index {
    uint32_t mask;
    _Atomic uint64_t slots[];
};

static void place(sc_intern_index *index, uint64_t slot)
{
    uint32_t at = (uint32_t)(slot >> 32) & index->mask;
    while (atomic_load_explicit(&index->slots[at], memory_order_relaxed))
        at = (at + 1) & index->mask;
    atomic_store_explicit(&index->slots[at], slot, memory_order_release);
}

static bool grow_index(sc_interner *table)
{
    sc_intern_index *old = atomic_load_explicit(&table->index, memory_order_relaxed);
    size_t slots = old ? ((size_t)old->mask + 1) * 2 : FIRST_SLOTS;
    sc_intern_index *index = sc_arena_zeroed(&table->arena, slots + 1, sizeof(uint64_t));
    if (!index)
        return false;
    index->mask = (uint32_t)(slots - 1);
    for (size_t i = 0; old && i <= old->mask; i++) {
        uint64_t slot = atomic_load_explicit(&old->slots[i], memory_order_relaxed);
        if (slot)
            place(index, slot);
    }
    atomic_store_explicit(&table->index, index, memory_order_release);
    return true;
}

static void *next_record(sc_interner *table)
{
    uint32_t biased = table->count + (1U << SC_INTERN_FIRST_SHIFT);
    if ((biased & (biased - 1)) == 0) {
        uint32_t chunk = (uint32_t)__builtin_ctz(biased) - SC_INTERN_FIRST_SHIFT;
        if (chunk >= SC_INTERN_CHUNKS - 1)
            return sc_refuse(table->arena.context);
        if (!table->chunks[chunk])
            table->chunks[chunk] = sc_arena_array(&table->arena, biased, SC_INTERN_RECORD);
        if (!table->chunks[chunk])
            return NULL;
    }
    return sc_intern_record(table, table->count);
}

bool sc_interner_init(sc_interner *table, scrim_context *context)
{
    table->arena = SC_ARENA(context);
    void *record = grow_index(table) ? next_record(table) : NULL;
    if (!record)
        return false;
    memset(record, 0, SC_INTERN_RECORD);
    table->count = 1;
    return true;
}

void sc_interner_release(sc_interner *table)
{
    sc_arena_release(&table->arena);
}

uint32_t sc_intern_find(const sc_interner *table, const sc_intern_kind *kind, uint32_t hash, const void *key)
{
    const sc_intern_index *index = atomic_load_explicit(&table->index, memory_order_acquire);
    for (uint32_t at = hash & index->mask;; at = (at + 1) & index->mask) {
        uint64_t slot = atomic_load_explicit(&index->slots[at], memory_order_acquire);
        if (!slot)
            return 0;
        if (slot >> 32 == hash && kind->matches(sc_intern_record(table, (uint32_t)slot), key))
            return (uint32_t)slot;
    }
}

void sc_intern_expect(const sc_interner *table, uint32_t hash)
{
    const sc_intern_index *index = atomic_load_explicit(&table->index, memory_order_acquire);
    __builtin_prefetch((const void *)&index->slots[hash & index->mask]);
}

static uint32_t add(sc_interner *table, const sc_intern_kind *kind, uint32_t hash, const void *key)
{
    if (table->count > atomic_load_explicit(&table->index, memory_order_relaxed)->mask / 4 * 3 &&
        !grow_index(table))
        return 0;
    void *record = next_record(table);
    if (!record || !kind->create(record, key, &table->arena))
        return 0;
    place(atomic_load_explicit(&table->index, memory_order_relaxed), (uint64_t)hash << 32 | table->count);
    return table->count++;
}

uint32_t sc_intern(sc_interner *table, const sc_intern_kind *kind, uint32_t hash, const void *key)
{
    uint32_t id = sc_intern_find(table, kind, hash, key);
    if (id)
        return id;
    sc_lock_acquire(&table->lock);
    id = sc_intern_find(table, kind, hash, key); /* another thread may have got there first */
    if (!id)
        id = add(table, kind, hash, key);
    sc_lock_release(&table->lock);
    return id;
}

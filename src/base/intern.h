/* The table behind tokens and paths: fixed-size records, each with a dense id. Records never move or change,
 * so reading and finding take no lock; only adding does. */
#ifndef SC_INTERN_H
#define SC_INTERN_H

#include "base/arena.h"
#include "base/lock.h"

enum {
    SC_INTERN_RECORD = 16,     /* bytes */
    SC_INTERN_FIRST_SHIFT = 9, /* chunk k holds 512 << k records */
    SC_INTERN_CHUNKS = 22
};

typedef struct sc_intern_index sc_intern_index;

typedef struct sc_interner {
    char *chunks[SC_INTERN_CHUNKS];
    _Atomic(sc_intern_index *) index;
    uint32_t count;
    sc_lock lock;
    sc_arena arena; /* also keeps outgrown indexes, which a reader may still be probing */
} sc_interner;

/* How one kind of record is compared with a key and made from it. */
typedef struct sc_intern_kind {
    bool (*matches)(const void *record, const void *key);
    bool (*create)(void *record, const void *key, sc_arena *arena);
} sc_intern_kind;

static inline void *sc_intern_record(const sc_interner *table, uint32_t id)
{
    uint32_t biased = id + (1U << SC_INTERN_FIRST_SHIFT);
    uint32_t top = 31U - (uint32_t)__builtin_clz(biased);
    return table->chunks[top - SC_INTERN_FIRST_SHIFT] + (size_t)(biased - (1U << top)) * SC_INTERN_RECORD;
}

/* Makes record 0, zeroed, which no key finds. False on failure. */
bool sc_interner_init(sc_interner *table, scrim_context *context);
void sc_interner_release(sc_interner *table);

/* 0 when absent. */
uint32_t sc_intern_find(const sc_interner *table, const sc_intern_kind *kind, uint32_t hash, const void *key);

/* Starts fetching the memory that a search for this hash will read. */
void sc_intern_expect(const sc_interner *table, uint32_t hash);

/* Finds or adds. 0 on failure. */
uint32_t sc_intern(sc_interner *table, const sc_intern_kind *kind, uint32_t hash, const void *key);

#endif

/* A bump allocator whose memory is freed all at once. One thread uses it at a time. */
#ifndef SC_ARENA_H
#define SC_ARENA_H

#include "base/base.h"

typedef struct sc_arena_block sc_arena_block;

/* Start with SC_ARENA(context). */
typedef struct sc_arena {
    scrim_context *context;
    sc_arena_block *used;  /* the current block first */
    sc_arena_block *spare; /* kept by sc_arena_reset() */
    char *next, *end;
} sc_arena;

#define SC_ARENA(owner) ((sc_arena){.context = (owner)})

/* Uninitialised and aligned to 8. NULL only on failure, even for a size of 0. */
void *sc_arena_alloc(sc_arena *arena, size_t size);

/* These also fail when count * size overflows. */
void *sc_arena_array(sc_arena *arena, size_t count, size_t size);
void *sc_arena_zeroed(sc_arena *arena, size_t count, size_t size);
void *sc_arena_copy(sc_arena *arena, const void *items, size_t count, size_t size);

#define SC_NEW(arena, type) ((type *)sc_arena_zeroed(arena, 1, sizeof(type)))
#define SC_ARRAY(arena, type, count) ((type *)sc_arena_array(arena, count, sizeof(type)))

/* A copy that ends in a NUL; its `data` is NULL on failure. */
sc_str sc_arena_str(sc_arena *arena, sc_str text);

/* Forgets every allocation but keeps the blocks, so that repeated work touches no new pages. */
void sc_arena_reset(sc_arena *arena);

/* Frees the blocks. The arena can be used again. */
void sc_arena_release(sc_arena *arena);

#endif

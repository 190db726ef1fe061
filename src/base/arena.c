#include "base/arena.h"

#include "base/context.h"

/* Under AddressSanitizer each allocation has a block of its own, so overruns and stale pointers are caught,
 * and a sweep of failing allocations reaches every call. */
#if defined(SC_SEPARATE_ALLOCATIONS)
enum { FIRST_BLOCK = 0, LARGEST_BLOCK = 0, ALIGNMENT = 1 };
#else
enum { FIRST_BLOCK = 4096, LARGEST_BLOCK = 1 << 20, ALIGNMENT = 8 };
#endif

struct sc_arena_block {
    sc_arena_block *next;
    size_t size;
    _Alignas(8) char data[];
};

static void free_blocks(scrim_context *context, sc_arena_block *block)
{
    while (block) {
        sc_arena_block *next = block->next;
        sc_free(context, block, sizeof *block + block->size);
        block = next;
    }
}

/* The smallest spare block that fits. When none does the spares are stale, and are freed so that an arena
 * never holds much more than its largest use. */
static sc_arena_block *take_spare(sc_arena *arena, size_t size)
{
    sc_arena_block **best = NULL;
    for (sc_arena_block **link = &arena->spare; *link; link = &(*link)->next)
        if ((*link)->size >= size && (!best || (*link)->size < (*best)->size))
            best = link;
    if (!best) {
        free_blocks(arena->context, arena->spare);
        arena->spare = NULL;
        return NULL;
    }
    sc_arena_block *block = *best;
    *best = block->next;
    return block;
}

static sc_arena_block *new_block(sc_arena *arena, size_t size)
{
    size_t largest = LARGEST_BLOCK;
    size_t usual = arena->used ? SC_MIN(arena->used->size, largest / 2) * 2 : FIRST_BLOCK;
    /* Slack lets a slightly larger request reuse the block after a reset. */
    size_t capacity = SC_MAX(usual, size + (largest ? size / 64 * 8 : 0));
    sc_arena_block *block = sc_alloc(arena->context, sizeof *block + capacity);
    if (block)
        block->size = capacity;
    return block;
}

static void *alloc_in_new_block(sc_arena *arena, size_t size)
{
    sc_arena_block *block = take_spare(arena, size);
    if (!block && !(block = new_block(arena, size)))
        return NULL;
    /* Carry on in whichever block has more room left. */
    if (arena->used && block->size - size < (size_t)(arena->end - arena->next)) {
        block->next = arena->used->next;
        arena->used->next = block;
    } else {
        block->next = arena->used;
        arena->used = block;
        arena->next = block->data + size;
        arena->end = block->data + block->size;
    }
    return block->data;
}

void *sc_arena_alloc(sc_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        return sc_refuse(arena->context);
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->used || size >= (size_t)(arena->end - arena->next))
        return alloc_in_new_block(arena, size);
    void *memory = arena->next;
    arena->next += size;
    return memory;
}

void *sc_arena_array(sc_arena *arena, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        return sc_refuse(arena->context);
    return sc_arena_alloc(arena, total);
}

void *sc_arena_zeroed(sc_arena *arena, size_t count, size_t size)
{
    void *memory = sc_arena_array(arena, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *sc_arena_copy(sc_arena *arena, const void *items, size_t count, size_t size)
{
    void *memory = sc_arena_array(arena, count, size);
    return memory && count ? memcpy(memory, items, count * size) : memory;
}

sc_str sc_arena_str(sc_arena *arena, sc_str text)
{
    char *copy = sc_arena_alloc(arena, text.size + 1);
    if (!copy)
        return (sc_str){NULL, 0};
    if (text.size)
        memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return (sc_str){copy, text.size};
}

void sc_arena_reset(sc_arena *arena)
{
    if (!LARGEST_BLOCK) {
        sc_arena_release(arena);
        return;
    }
    if (!arena->used)
        return;
    while (arena->used->next) {
        sc_arena_block *block = arena->used->next;
        arena->used->next = block->next;
        block->next = arena->spare;
        arena->spare = block;
    }
    arena->next = arena->used->data;
}

void sc_arena_release(sc_arena *arena)
{
    free_blocks(arena->context, arena->used);
    free_blocks(arena->context, arena->spare);
    *arena = SC_ARENA(arena->context);
}

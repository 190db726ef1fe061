/* A sparse linear map from the points that a prim authors to those that are made from them. Refinement and
 * tessellation find their values through one, and skins and morphs follow it. */
#ifndef SC_STENCILS_H
#define SC_STENCILS_H

#include "base/arena.h"

/* Row i is the sum of weights[k] * source[sources[k]], for k from starts[i] up to starts[i + 1]. A row's
 * weights add up to 1. Some may be negative, and a source may be named twice. */
typedef struct sc_stencils {
    size_t count, source_count;
    uint32_t *starts, *sources;
    float *weights;
} sc_stencils;

/* Starts a map without rows. False on failure. */
bool sc_stencils_reserve(sc_stencils *map, size_t source_count, size_t rows, uint64_t terms, sc_arena *arena);

/* Adds a term to the row being made. */
static inline void sc_stencil_add(sc_stencils *map, size_t source, double weight)
{
    if (weight == 0)
        return;
    uint32_t term = map->starts[map->count + 1]++;
    map->sources[term] = (uint32_t)source;
    map->weights[term] = (float)weight;
}

static inline void sc_stencil_end(sc_stencils *map)
{
    map->count++;
    map->starts[map->count + 1] = map->starts[map->count];
}

/* Returns new memory with a value for each row, or NULL on failure. Values are `width` floats each, up to 4.
 */
float *sc_stencils_values(const sc_stencils *map, const float *from, size_t width, sc_arena *arena);

/* The map that applies `first`, which may be NULL, and then `second`. NULL on failure. */
const sc_stencils *sc_stencils_chain(const sc_stencils *first, const sc_stencils *second, sc_arena *arena);

#endif

#include "geometry/stencils.h"

bool sc_stencils_reserve(sc_stencils *map, size_t source_count, size_t rows, uint64_t terms, sc_arena *arena)
{
    size_t room = terms < UINT32_MAX ? (size_t)terms : SIZE_MAX; /* which is refused */
    *map = (sc_stencils){0, source_count, SC_ARRAY(arena, uint32_t, rows + 2),
                         SC_ARRAY(arena, uint32_t, room), SC_ARRAY(arena, float, room)};
    if (!map->starts || !map->sources || !map->weights)
        return false;
    map->starts[0] = map->starts[1] = 0;
    return true;
}

/* Sums offsets from the first source, so that equal values stay exactly equal however the weights round. */
static void apply(const sc_stencils *map, const float *from, size_t width, float *to)
{
    assert(width <= 4);
    for (size_t row = 0; row < map->count; row++, to += width) {
        const float *first = from + width * map->sources[map->starts[row]];
        double sum[4] = {0};
        for (uint32_t term = map->starts[row] + 1; term < map->starts[row + 1]; term++) {
            const float *value = from + width * map->sources[term];
            for (size_t k = 0; k < width; k++)
                sum[k] += map->weights[term] * ((double)value[k] - first[k]);
        }
        for (size_t k = 0; k < width; k++)
            to[k] = (float)(first[k] + sum[k]);
    }
}

float *sc_stencils_values(const sc_stencils *map, const float *from, size_t width, sc_arena *arena)
{
    float *values = sc_arena_array(arena, map->count, width * sizeof *values);
    if (values)
        apply(map, from, width, values);
    return values;
}

/* Gives each source of a row one term, and returns how many there are in all. `terms` holds, for each source,
 * one more than the last term that it had. Only counts if `out` is NULL. */
static uint64_t multiply(const sc_stencils *first, const sc_stencils *second, uint64_t *terms,
                         sc_stencils *out)
{
    uint64_t count = 0;
    memset(terms, 0, first->source_count * sizeof *terms);
    for (size_t row = 0; row < second->count; row++) {
        uint64_t start = count;
        for (uint32_t i = second->starts[row]; i < second->starts[row + 1]; i++)
            for (uint32_t k = first->starts[second->sources[i]]; k < first->starts[second->sources[i] + 1];
                 k++) {
                uint64_t *term = &terms[first->sources[k]];
                bool fresh = *term <= start;
                if (fresh)
                    *term = ++count;
                if (!out)
                    continue;
                out->sources[*term - 1] = first->sources[k];
                out->weights[*term - 1] =
                    (fresh ? 0 : out->weights[*term - 1]) + second->weights[i] * first->weights[k];
            }
        if (out)
            out->starts[++out->count] = (uint32_t)count;
    }
    return count;
}

const sc_stencils *sc_stencils_chain(const sc_stencils *first, const sc_stencils *second, sc_arena *arena)
{
    sc_stencils *both = sc_arena_copy(arena, second, 1, sizeof *second);
    if (!first || !both)
        return both;
    uint64_t *terms = SC_ARRAY(arena, uint64_t, first->source_count);
    if (!terms || !sc_stencils_reserve(both, first->source_count, second->count,
                                       multiply(first, second, terms, NULL), arena))
        return NULL;
    multiply(first, second, terms, both);
    return both;
}

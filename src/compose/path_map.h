/* One-to-one maps between namespaces, such as the one that an arc makes from the layers it brings in to the
 * prim that authors it. A map is a set of prefix pairs, of which the longest that fits decides. Maps hold no
 * variant selections, and are immutable values whose arrays live in an arena. */
#ifndef SC_PATH_MAP_H
#define SC_PATH_MAP_H

#include "base/arena.h"
#include "base/path.h"

typedef struct sc_path_pair {
    sc_path from, to; /* an empty `to` stops `from` from mapping at all */
} sc_path_pair;

/* Zeroed, it maps nothing; so does the result of a call that ran out of memory. */
typedef struct sc_path_map {
    const sc_path_pair *forward;  /* sorted by id, for searching */
    const sc_path_pair *backward; /* the same pairs, turned round */
    uint32_t count;
} sc_path_map;

sc_path_map sc_path_map_identity(void);

/* Where sources repeat, the first stands. */
sc_path_map sc_path_map_from(sc_arena *arena, const sc_path_pair *pairs, size_t count);

/* Empty if the path has no image, or its image would map back to another path. */
sc_path sc_path_map_apply(scrim_context *context, sc_path_map map, sc_path path);

/* The same for a path as a file has it, which may hold variant selections. */
static inline sc_path sc_path_map_authored(scrim_context *context, sc_path_map map, sc_path path)
{
    return sc_path_map_apply(context, map, sc_path_strip_variants(context, path));
}

static inline sc_path_map sc_path_map_inverse(sc_path_map map)
{
    return (sc_path_map){map.backward, map.forward, map.count};
}

/* Applies `inner`, then `outer`. */
sc_path_map sc_path_map_compose(sc_arena *arena, sc_path_map outer, sc_path_map inner);

/* Also maps every path that no pair covers to itself. */
sc_path_map sc_path_map_open(sc_arena *arena, sc_path_map map);

/* Whether only the pair that sc_path_map_open() adds covers `path`. */
bool sc_path_map_passes_through(const scrim_context *context, sc_path_map map, sc_path path);

bool sc_path_map_is_identity(sc_path_map map);
bool sc_path_map_equal(sc_path_map a, sc_path_map b);

#endif

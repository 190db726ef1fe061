#include "compose/path_map.h"

#include "base/vec.h"

static const sc_path_pair root_pair = {SC_PATH_ROOT, SC_PATH_ROOT};

sc_path_map sc_path_map_identity(void)
{
    return (sc_path_map){&root_pair, &root_pair, 1};
}

bool sc_path_map_is_identity(sc_path_map map)
{
    return map.count == 1 && map.forward->from == SC_PATH_ROOT && map.forward->to == SC_PATH_ROOT;
}

bool sc_path_map_equal(sc_path_map a, sc_path_map b)
{
    return a.count == b.count && (!a.count || memcmp(a.forward, b.forward, a.count * sizeof *a.forward) == 0);
}

static const sc_path_pair *find(const sc_path_pair *pairs, uint32_t count, sc_path from)
{
    uint32_t low = 0, high = count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (pairs[middle].from < from)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && pairs[low].from == from ? &pairs[low] : NULL;
}

/* The pair with the longest source that is a prefix of `path`. */
static const sc_path_pair *covering(const scrim_context *context, const sc_path_pair *pairs, uint32_t count,
                                    sc_path path)
{
    for (; path; path = sc_path_parent(context, path)) {
        const sc_path_pair *pair = find(pairs, count, path);
        if (pair)
            return pair;
    }
    return NULL;
}

static bool maps_back_through(const scrim_context *context, sc_path_map map, sc_path image,
                              const sc_path_pair *pair)
{
    const sc_path_pair *back = covering(context, map.backward, map.count, image);
    return back && back->from == pair->to;
}

sc_path sc_path_map_apply(scrim_context *context, sc_path_map map, sc_path path)
{
    if (sc_path_map_is_identity(map))
        return path;
    const sc_path_pair *pair = covering(context, map.forward, map.count, path);
    if (!pair || path == pair->from)
        return pair ? pair->to : 0;
    sc_path image = sc_path_replace_prefix(context, path, pair->from, pair->to);
    return maps_back_through(context, map, image, pair) ? image : 0;
}

bool sc_path_map_passes_through(const scrim_context *context, sc_path_map map, sc_path path)
{
    const sc_path_pair *pair = covering(context, map.forward, map.count, path);
    return pair && pair->from == SC_PATH_ROOT;
}

/* Whether the shorter pairs already do what `pair` does. */
static bool is_redundant(scrim_context *context, sc_path_map map, sc_path_pair pair)
{
    const sc_path_pair *above = covering(context, map.forward, map.count, sc_path_parent(context, pair.from));
    if (!above || !above->to)
        return !pair.to;
    if (pair.to && sc_path_name(context, pair.from) != sc_path_name(context, pair.to))
        return false;
    sc_path image = sc_path_replace_prefix(context, pair.from, above->from, above->to);
    if (!pair.to)
        return !maps_back_through(context, map, image, above);
    return image == pair.to && maps_back_through(context, map, sc_path_parent(context, image), above);
}

static int by_source(const void *a, const void *b, void *user)
{
    (void)user;
    sc_path x = ((const sc_path_pair *)a)->from, y = ((const sc_path_pair *)b)->from;
    return (x > y) - (x < y);
}

static void sort_pairs(sc_path_pair *pairs, size_t count)
{
    if (count > 2) {
        sc_sort(pairs, count, sizeof *pairs, by_source, NULL);
    } else if (count == 2 && pairs[1].from < pairs[0].from) {
        sc_path_pair first = pairs[0];
        pairs[0] = pairs[1];
        pairs[1] = first;
    }
}

/* `pairs` is sorted, with as much room again behind it. */
static sc_path_map with_backward(sc_path_pair *pairs, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        pairs[count + i] = (sc_path_pair){pairs[i].to, pairs[i].from};
    sort_pairs(pairs + count, count);
    return (sc_path_map){pairs, pairs + count, count};
}

/* Room for `count` pairs, their inverses, and a copy of those that are needed. */
static sc_path_pair *new_pairs(sc_arena *arena, size_t count)
{
    return sc_arena_array(arena, count, 4 * sizeof(sc_path_pair));
}

/* Brings the first `count` of new_pairs() to the one form that equal maps share. */
static sc_path_map finish(scrim_context *context, sc_path_pair *pairs, size_t count)
{
    sort_pairs(pairs, count);
    uint32_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (pairs[i].from && (!distinct || pairs[distinct - 1].from != pairs[i].from))
            pairs[distinct++] = pairs[i];
    sc_path_map whole = with_backward(pairs, distinct);

    sc_path_pair *needed = pairs + (size_t)distinct * 2;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < distinct; i++)
        if (!is_redundant(context, whole, pairs[i]))
            needed[kept++] = pairs[i];
    return kept == distinct ? whole : with_backward(needed, kept);
}

sc_path_map sc_path_map_from(sc_arena *arena, const sc_path_pair *pairs, size_t count)
{
    sc_path_pair *copy = new_pairs(arena, count);
    if (!copy)
        return (sc_path_map){0};
    memcpy(copy, pairs, count * sizeof *pairs);
    return finish(arena->context, copy, count);
}

sc_path_map sc_path_map_compose(sc_arena *arena, sc_path_map outer, sc_path_map inner)
{
    if (sc_path_map_is_identity(outer) || sc_path_map_is_identity(inner))
        return sc_path_map_is_identity(outer) ? inner : outer;
    scrim_context *context = arena->context;
    sc_path_pair *pairs = new_pairs(arena, (size_t)outer.count + inner.count);
    if (!pairs)
        return (sc_path_map){0};
    size_t count = 0;
    for (uint32_t i = 0; i < inner.count; i++)
        pairs[count++] =
            (sc_path_pair){inner.forward[i].from, sc_path_map_apply(context, outer, inner.forward[i].to)};
    for (uint32_t i = 0; i < outer.count; i++)
        pairs[count++] =
            (sc_path_pair){sc_path_map_apply(context, sc_path_map_inverse(inner), outer.forward[i].from),
                           outer.forward[i].to};
    return finish(context, pairs, count);
}

sc_path_map sc_path_map_open(sc_arena *arena, sc_path_map map)
{
    if (map.count && map.forward->from == SC_PATH_ROOT && map.forward->to == SC_PATH_ROOT)
        return map;
    sc_path_pair *pairs = new_pairs(arena, (size_t)map.count + 1);
    if (!pairs)
        return (sc_path_map){0};
    pairs[0] = root_pair;
    for (uint32_t i = 0; i < map.count; i++)
        pairs[i + 1] = map.forward[i];
    return finish(arena->context, pairs, (size_t)map.count + 1);
}

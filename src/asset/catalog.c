#include "asset/catalog.h"

#include "asset/address.h"
#include "asset/fold.h"

/* A folded hash maps to one path in the low half and perhaps a second in the high half, or to this. */
#define MANY UINT64_MAX

bool sc_catalog_add(scrim_context *context, sc_catalog *catalog, sc_token path)
{
    bool has_room = path && SC_RESERVE(context, &catalog->paths, 1);
    sc_map_value *entry = has_room ? sc_map_insert(context, &catalog->exact, path) : NULL;
    if (!entry || entry->number)
        return false;
    catalog->paths.data[catalog->paths.count++] = path;
    entry->number = catalog->paths.count;
    return true;
}

uint32_t sc_catalog_index(const sc_catalog *catalog, sc_token path)
{
    const sc_map_value *entry = sc_map_find(&catalog->exact, path);
    return entry ? (uint32_t)entry->number - 1 : SC_NONE;
}

static bool file_under(scrim_context *context, sc_map *map, sc_str key, sc_token path)
{
    sc_map_value *entry = sc_map_insert(context, map, sc_fold_hash(key));
    if (entry && (sc_token)entry->number != path)
        entry->number = entry->number >> 32 ? MANY : entry->number << 32 | path;
    return entry != NULL;
}

static sc_token find_folded(scrim_context *context, sc_catalog *catalog, const sc_map *map, sc_str key,
                            sc_token excluded)
{
    for (; catalog->folded < catalog->paths.count; catalog->folded++) {
        sc_token path = catalog->paths.data[catalog->folded];
        sc_str text = sc_token_str(context, path);
        if (!file_under(context, &catalog->loose, text, path) ||
            !file_under(context, &catalog->by_name, sc_address_name(text), path))
            return 0;
    }
    const sc_map_value *entry = sc_map_find(map, sc_fold_hash(key));
    if (!entry || entry->number == MANY)
        return 0;
    sc_token one = (sc_token)entry->number, other = (sc_token)(entry->number >> 32);
    if (one == excluded)
        return other;
    return !other || other == excluded ? one : 0;
}

sc_token sc_catalog_find_loosely(scrim_context *context, sc_catalog *catalog, sc_str path)
{
    return find_folded(context, catalog, &catalog->loose, path, 0);
}

sc_token sc_catalog_find_name(scrim_context *context, sc_catalog *catalog, sc_str path, sc_token excluded)
{
    return find_folded(context, catalog, &catalog->by_name, sc_address_name(path), excluded);
}

void sc_catalog_release(scrim_context *context, sc_catalog *catalog)
{
    SC_VEC_FREE(context, &catalog->paths);
    sc_map_release(context, &catalog->exact);
    sc_map_release(context, &catalog->loose);
    sc_map_release(context, &catalog->by_name);
    catalog->folded = 0;
}

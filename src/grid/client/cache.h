/* Assets by UUID. They never change, so nothing expires. Memory holds the start of each, or all of it; a
 * folder, if there is one, holds whole assets under the names that `scrim grid serve` uses. */
#ifndef SC_GRID_CACHE_H
#define SC_GRID_CACHE_H

#include "base/map.h"
#include "base/vec.h"
#include "grid/folder.h"

/* A run of an asset's bytes. */
typedef struct sc_grid_piece {
    scrim_grid_asset_kind kind;
    scrim_uuid id;
    size_t start; /* 0 in the cache */
    SC_VEC(char) bytes;
    bool reaches_end;
    uint64_t last_use;
} sc_grid_piece;

typedef struct sc_grid_cache {
    scrim_context *context;
    size_t budget;
    const char *folder; /* or NULL */
    SC_VEC(sc_grid_piece) pieces;
    sc_map places; /* in `pieces`, from 1 */
    size_t held;   /* bytes */
    uint64_t clock;
} sc_grid_cache;

/* What is known of an asset, which may be nothing; NULL if memory runs out. It lasts until the next call. */
sc_grid_piece *sc_grid_cache_find(sc_grid_cache *cache, scrim_grid_asset_kind kind, scrim_uuid id);

/* These take any piece, in the cache or not. */
bool sc_grid_cache_append(sc_grid_cache *cache, sc_grid_piece *piece, scrim_bytes more);
void sc_grid_cache_empty(sc_grid_cache *cache, sc_grid_piece *piece);

/* Writes a whole asset to the folder. False, with `errno`, if it cannot. */
bool sc_grid_cache_save(const sc_grid_cache *cache, const sc_grid_piece *piece);

void sc_grid_cache_release(sc_grid_cache *cache);

/* Whether the bytes are an asset of that kind or, unless they are `whole`, could start one. */
scrim_status sc_grid_check_asset(scrim_context *context, scrim_grid_asset_kind kind, scrim_bytes bytes,
                                 bool whole, scrim_error *error);

#endif

#include "grid/client/cache.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/os.h"
#include "scrim/grid_mesh.h"

static bool could_start(sc_str text, sc_str signature)
{
    return sc_str_starts(text, signature) || sc_str_starts(signature, text);
}

static scrim_status check_mesh(scrim_context *context, scrim_bytes bytes, scrim_error *error)
{
    scrim_grid_mesh_header header;
    SC_TRY(scrim_grid_mesh_read_header(context, bytes, &header, error));
    for (size_t i = 0; i < SCRIM_GRID_BLOCKS; i++)
        if (header.blocks[i].offset + header.blocks[i].size > bytes.size)
            return sc_grid_malformed(error, bytes.size, "the mesh is truncated");
    return SCRIM_OK;
}

scrim_status sc_grid_check_asset(scrim_context *context, scrim_grid_asset_kind kind, scrim_bytes bytes,
                                 bool whole, scrim_error *error)
{
    sc_str text = {bytes.data, bytes.size}, codestream = SC_STR("\xFF\x4F\xFF\x51");
    if (kind == SCRIM_GRID_ASSET_MATERIAL)
        return whole ? scrim_grid_material_read(context, bytes, &(scrim_grid_material){0}, error) : SCRIM_OK;
    if (kind == SCRIM_GRID_ASSET_MESH && whole)
        return check_mesh(context, bytes, error);
    bool sound = kind == SCRIM_GRID_ASSET_MESH
                     ? could_start(text, SC_STR("{\0")) || could_start(text, SC_STR("<?"))
                 : whole ? sc_str_starts(text, codestream)
                         : could_start(text, codestream);
    return sound ? SCRIM_OK
                 : sc_grid_malformed(error, 0, "no %s starts like this", sc_grid_asset_types[kind].name);
}

bool sc_grid_cache_append(sc_grid_cache *cache, sc_grid_piece *piece, scrim_bytes more)
{
    size_t before = piece->bytes.capacity;
    if (!more.size)
        return true;
    if (!SC_RESERVE(cache->context, &piece->bytes, more.size))
        return false;
    memcpy(piece->bytes.data + piece->bytes.count, more.data, more.size);
    piece->bytes.count += more.size;
    cache->held += piece->bytes.capacity - before;
    return true;
}

void sc_grid_cache_empty(sc_grid_cache *cache, sc_grid_piece *piece)
{
    cache->held -= piece->bytes.capacity;
    SC_VEC_FREE(cache->context, &piece->bytes);
    piece->reaches_end = false;
}

static bool locate(const sc_grid_cache *cache, const sc_grid_piece *piece, const char *suffix,
                   char path[SC_OS_MAX_NAME])
{
    char name[SC_GRID_FILE_NAME_SIZE];
    errno = ENAMETOOLONG;
    return snprintf(path, SC_OS_MAX_NAME, "%s/%s%s", cache->folder,
                    sc_grid_file_name(piece->kind, piece->id, name), suffix) < SC_OS_MAX_NAME;
}

/* A JPEG 2000 codestream that was cut short still decodes, so it is of use now but should not stay. */
static bool is_worth_keeping(scrim_grid_asset_kind kind, sc_str bytes)
{
    return kind != SCRIM_GRID_ASSET_TEXTURE || sc_str_ends(bytes, SC_STR("\xFF\xD9"));
}

/* A damaged file counts as absent, and is replaced. */
static void load(sc_grid_cache *cache, sc_grid_piece *piece)
{
    char path[SC_OS_MAX_NAME];
    sc_os_file file;
    if (!cache->folder || !locate(cache, piece, "", path) ||
        sc_os_open(cache->context, path, &file, NULL) != SCRIM_OK)
        return;
    piece->reaches_end =
        file.bytes.size <= cache->context->limits[SCRIM_LIMIT_GRID_BYTES] &&
        is_worth_keeping(piece->kind, (sc_str){file.bytes.data, file.bytes.size}) &&
        sc_grid_check_asset(cache->context, piece->kind, file.bytes, true, NULL) == SCRIM_OK &&
        sc_grid_cache_append(cache, piece, file.bytes);
    sc_os_close(cache->context, &file);
}

/* By renaming, so that clients which share the folder never see part of a file. */
bool sc_grid_cache_save(const sc_grid_cache *cache, const sc_grid_piece *piece)
{
    char path[SC_OS_MAX_NAME], temporary[SC_OS_MAX_NAME];
    if (!cache->folder || !is_worth_keeping(piece->kind, (sc_str){piece->bytes.data, piece->bytes.count}))
        return true;
    mkdir(cache->folder, 0777);
    int descriptor = locate(cache, piece, "", path) && locate(cache, piece, ".XXXXXX", temporary)
                         ? mkstemp(temporary)
                         : -1;
    if (descriptor < 0)
        return false;
    errno = ENOSPC; /* stands for a short write */
    bool written = write(descriptor, piece->bytes.data, piece->bytes.count) == (ssize_t)piece->bytes.count;
    if (close(descriptor) == 0 && written && rename(temporary, path) == 0)
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

static sc_map_value *place_of(sc_grid_cache *cache, scrim_grid_asset_kind kind, scrim_uuid id)
{
    return sc_map_insert(cache->context, &cache->places,
                         sc_hash_bytes(cache->context->seed + kind, &id, sizeof id) >> 1);
}

static int newest_first(const void *first, const void *second, void *unused)
{
    (void)unused;
    const sc_grid_piece *a = first, *b = second;
    return (a->last_use < b->last_use) - (a->last_use > b->last_use);
}

static size_t weight(const sc_grid_cache *cache)
{
    return cache->held + cache->pieces.count * sizeof(sc_grid_piece);
}

/* Down to half of the budget, so that it is rare. */
static void evict(sc_grid_cache *cache)
{
    sc_sort(cache->pieces.data, cache->pieces.count, sizeof(sc_grid_piece), newest_first, NULL);
    while (cache->pieces.count && weight(cache) > cache->budget / 2)
        sc_grid_cache_empty(cache, &cache->pieces.data[--cache->pieces.count]);
    sc_map_clear(cache->context, &cache->places);
    for (size_t i = 0; i < cache->pieces.count; i++) {
        sc_map_value *place = place_of(cache, cache->pieces.data[i].kind, cache->pieces.data[i].id);
        if (place)
            place->number = i + 1;
    }
}

static bool is_of(const sc_grid_piece *piece, scrim_grid_asset_kind kind, scrim_uuid id)
{
    return piece->kind == kind && sc_uuid_equal(piece->id, id);
}

sc_grid_piece *sc_grid_cache_find(sc_grid_cache *cache, scrim_grid_asset_kind kind, scrim_uuid id)
{
    if (weight(cache) > cache->budget)
        evict(cache);
    sc_map_value *place = place_of(cache, kind, id);
    if (!place)
        return NULL;
    if (!place->number || !is_of(&cache->pieces.data[place->number - 1], kind, id)) {
        if (!SC_PUSH(cache->context, &cache->pieces, (sc_grid_piece){.kind = kind, .id = id}))
            return NULL;
        place->number = cache->pieces.count;
        load(cache, &cache->pieces.data[place->number - 1]);
    }
    sc_grid_piece *piece = &cache->pieces.data[place->number - 1];
    piece->last_use = ++cache->clock;
    return piece;
}

void sc_grid_cache_release(sc_grid_cache *cache)
{
    for (size_t i = 0; i < cache->pieces.count; i++)
        sc_grid_cache_empty(cache, &cache->pieces.data[i]);
    SC_VEC_FREE(cache->context, &cache->pieces);
    sc_map_release(cache->context, &cache->places);
}

/* The ViewerAsset capability. A server may honour a range, cut it short, or ignore it and send everything. */
#include <errno.h>
#include <stdio.h>

#include "grid/client/client.h"
#include "grid/object.h"

enum { MOST_REQUESTS = 256 }; /* for one fetch, from a server that sends a little at a time */

static void warn(const scrim_grid_client *client, const char *code, const char *message)
{
    if (client->options.report)
        client->options.report(client->options.user, &(scrim_diagnostic){.severity = SCRIM_SEVERITY_WARNING,
                                                                         .code = code,
                                                                         .file = "",
                                                                         .path = "",
                                                                         .message = message,
                                                                         .mend = ""});
}

/* For the bytes from `from` up to `end`, which is SIZE_MAX for all. */
static scrim_status ask(scrim_grid_client *client, const sc_grid_piece *piece, size_t from, size_t end,
                        scrim_error *error)
{
    const char *base;
    char range[48];
    SC_TRY(sc_grid_client_url(client, "ViewerAsset", &base, error));
    if (end == SIZE_MAX)
        snprintf(range, sizeof range, "%zu-", from);
    else
        snprintf(range, sizeof range, "%zu-%zu", from, end - 1);
    sc_text url;
    sc_text_init(&url, client->context);
    sc_text_format(&url, "%s%s?%s_id=%s", base, sc_str_ends(sc_str_from(base), SC_STR("/")) ? "" : "/",
                   sc_grid_asset_types[piece->kind].name, SC_UUID_TEXT(piece->id));
    scrim_status status = url.status;
    if (status == SCRIM_OK)
        status = sc_grid_client_send(
            client,
            (sc_http_request){.url = sc_text_str(&url).data, .range = from || end != SIZE_MAX ? range : NULL},
            error);
    sc_text_release(&url);
    return status;
}

static scrim_status take_part(scrim_grid_client *client, sc_grid_piece *piece, scrim_error *error)
{
    scrim_bytes body = sc_http_body(&client->assets);
    uint64_t from = piece->start + piece->bytes.count, start, end, total;
    if (!sc_http_content_range(&client->assets, &start, &end, &total) || end - start != body.size ||
        start > from || (end <= from && end != total))
        return sc_fail(error, SCRIM_ERROR_IO, "the server sent another range than was asked for");
    size_t fresh = end > from ? (size_t)(end - from) : 0;
    if (piece->bytes.count + fresh > client->context->limits[SCRIM_LIMIT_GRID_BYTES])
        return sc_fail_limit(client->context, error, SCRIM_LIMIT_GRID_BYTES, "the asset is too large");
    if (!sc_grid_cache_append(&client->cache, piece,
                              (scrim_bytes){(const char *)body.data + (body.size - fresh), fresh}))
        return SCRIM_ERROR_MEMORY;
    piece->reaches_end = end == total;
    return SCRIM_OK;
}

static scrim_status take_reply(scrim_grid_client *client, sc_grid_piece *piece, scrim_error *error)
{
    switch (client->assets.status) {
    case SC_HTTP_OK:
        sc_grid_cache_empty(&client->cache, piece);
        piece->reaches_end = sc_grid_cache_append(&client->cache, piece, sc_http_body(&client->assets));
        return piece->reaches_end ? SCRIM_OK : SCRIM_ERROR_MEMORY;
    case SC_HTTP_PARTIAL:
        return take_part(client, piece, error);
    case SC_HTTP_BAD_RANGE:
        piece->reaches_end = true;
        return SCRIM_OK;
    default:
        return sc_http_fail(&client->assets, 1, error);
    }
}

/* Content types are wrong too often to go by, and an error page must not stay in the cache. */
static scrim_status admit(scrim_grid_client *client, sc_grid_piece *cached, scrim_error *error)
{
    scrim_status status = sc_grid_check_asset(client->context, cached->kind,
                                              (scrim_bytes){cached->bytes.data, cached->bytes.count},
                                              cached->reaches_end, error);
    if (status != SCRIM_OK) {
        sc_grid_cache_empty(&client->cache, cached);
    } else if (cached->reaches_end && !sc_grid_cache_save(&client->cache, cached)) {
        scrim_error note;
        sc_fail(&note, SCRIM_ERROR_IO, "%s: an asset cannot be cached there (system error %d)",
                client->cache.folder, errno);
        warn(client, "grid-cache", note.message);
    }
    return status;
}

static scrim_status fetch(scrim_grid_client *client, sc_grid_piece *cached, size_t offset, size_t end,
                          scrim_bytes *bytes, scrim_error *error)
{
    sc_grid_piece *piece = cached;
    if (offset > cached->bytes.count && !cached->reaches_end) {
        piece = &client->loose;
        piece->start = offset;
    }
    for (int requests = 0; !piece->reaches_end && piece->start + piece->bytes.count < end; requests++) {
        if (requests == MOST_REQUESTS)
            return sc_fail(error, SCRIM_ERROR_IO, "the server sends it in too many parts");
        SC_TRY(ask(client, cached, piece->start + piece->bytes.count, end, error));
        if (client->assets.status == SC_HTTP_OK)
            piece = cached;
        SC_TRY(take_reply(client, piece, error));
        if (piece == cached)
            SC_TRY(admit(client, cached, error));
    }
    size_t first = offset - piece->start, last = SC_MIN(end - piece->start, piece->bytes.count);
    if (first < last)
        *bytes = (scrim_bytes){piece->bytes.data + first, last - first};
    return SCRIM_OK;
}

scrim_status scrim_grid_client_fetch(scrim_grid_client *client, scrim_grid_asset_kind kind, scrim_uuid id,
                                     size_t offset, size_t size, scrim_bytes *bytes, scrim_error *error)
{
    *bytes = (scrim_bytes){"", 0};
    if ((unsigned)kind >= SC_GRID_ASSET_KINDS)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "there is no such kind of asset");
    unsigned mark = sc_mark(client->context);
    size_t end = size && size < SIZE_MAX - offset ? offset + size : SIZE_MAX;
    sc_grid_cache_empty(&client->cache, &client->loose);
    sc_grid_piece *cached = sc_grid_cache_find(&client->cache, kind, id);
    scrim_status status = cached ? fetch(client, cached, offset, end, bytes, error) : SCRIM_ERROR_MEMORY;
    sc_grid_within(error, status, "%s %s", sc_grid_asset_types[kind].name, SC_UUID_TEXT(id));
    return sc_check(client->context, mark, status, error);
}

static scrim_status fill_asset(scrim_grid_client *client, scrim_grid_library *library, scrim_uuid id,
                               scrim_error *error)
{
    scrim_bytes bytes;
    scrim_grid_material material;
    SC_TRY(scrim_grid_client_fetch(client, SCRIM_GRID_ASSET_MATERIAL, id, 0, 0, &bytes, error));
    SC_TRY(scrim_grid_material_read(client->context, bytes, &material, error));
    return scrim_grid_library_set(library, id, &material, error);
}

scrim_status scrim_grid_client_fill(scrim_grid_client *client, scrim_grid_object *object, scrim_error *error)
{
    unsigned mark = sc_mark(client->context);
    scrim_uuid ids[SCRIM_GRID_FACES];
    for (uint32_t face = 0; face < SCRIM_GRID_FACES; face++) {
        bool wanted = scrim_grid_object_face(object, face, &ids[face], NULL) == SCRIM_GRID_FACE_WAITING;
        for (uint32_t earlier = 0; earlier < face; earlier++)
            wanted = wanted && !sc_uuid_equal(ids[earlier], ids[face]);
        scrim_error cause;
        scrim_status status = wanted ? fill_asset(client, object->library, ids[face], &cause) : SCRIM_OK;
        if (status == SCRIM_OK)
            continue;
        if (status == SCRIM_ERROR_CANCELLED || status == SCRIM_ERROR_MEMORY ||
            sc_mark(client->context) != mark)
            return sc_fail(error, status, "%s", cause.message);
        sc_grid_within(&cause, status, "face %u has no material", face);
        warn(client, "missing-asset", cause.message);
    }
    return SCRIM_OK;
}

/* Each capability has a random path. Only a parsed UUID, never the text of a request, becomes a file name. */
#include "region.h"

#include <limits.h>
#include <stdio.h>
#include <sys/random.h>
#include <time.h>

#include <civetweb.h>

#include "base/number.h"
#include "base/os.h"

#define LLSD_TYPE "application/llsd+xml"
#define THREADS "32"

enum {
    OK = 200,
    PARTIAL = 206,
    BAD_REQUEST = 400,
    NOT_FOUND = 404,
    NOT_ALLOWED = 405,
    BAD_RANGE = 416,
    FAILED = 500,
    NO_EVENTS = 502
};

enum {
    MOST_HELD_POLLS = 24, /* each takes a thread, and some must be left for assets */
    BODY_BYTES = 16 * 1024,
    NAP_MS = 50
};

static const char *const capability_names[] = {"Seed", "ViewerAsset", "EventQueueGet",
                                               SC_GRID_MANIFEST_CAPABILITY};

static char *capability_url(const grid_region *region, grid_capability capability, int port,
                            char url[GRID_URL_SIZE])
{
    snprintf(url, GRID_URL_SIZE, "http://127.0.0.1:%d/cap/%s", port,
             SC_UUID_TEXT(region->secrets[capability]));
    return url;
}

/* `more` is whole header lines. */
static int send_reply(struct mg_connection *client, int status, const char *type, const char *more,
                      sc_str body)
{
    mg_printf(client,
              "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\nConnection: close\r\n%s\r\n",
              status, mg_get_response_code_text(client, status), type, body.size, more);
    if (body.size && strcmp(mg_get_request_info(client)->request_method, "HEAD") != 0)
        mg_write(client, body.data, body.size);
    return status;
}

static int send_text(struct mg_connection *client, int status, const char *text)
{
    return send_reply(client, status, "text/plain; charset=utf-8", "", sc_str_from(text));
}

static int send_llsd(struct mg_connection *client, const grid_region *region, const scrim_llsd *value)
{
    sc_text text;
    sc_text_init(&text, region->context);
    int status = scrim_llsd_write(region->context, value, SCRIM_LLSD_AS_XML, false, sc_text_writer(&text),
                                  NULL) == SCRIM_OK
                     ? send_reply(client, OK, LLSD_TYPE, "", sc_text_str(&text))
                     : send_text(client, FAILED, "Out of memory.");
    sc_text_release(&text);
    return status;
}

static int grant(struct mg_connection *client, const grid_region *region, const scrim_llsd *names)
{
    char urls[GRID_CAPABILITIES][GRID_URL_SIZE];
    scrim_llsd_member granted[GRID_CAPABILITIES];
    uint32_t count = 0;
    if (names->type != SCRIM_LLSD_ARRAY)
        return send_text(client, BAD_REQUEST, "The seed takes an array of capability names.");
    for (grid_capability c = GRID_VIEWER_ASSET; c < GRID_CAPABILITIES; c++) {
        bool wanted = false;
        for (uint32_t i = 0; i < names->count; i++)
            wanted |= sc_llsd_says(&names->items[i], capability_names[c]);
        if (!wanted || (c == GRID_MANIFEST && !region->manifest.size))
            continue;
        capability_url(region, c, mg_get_request_info(client)->server_port, urls[c]);
        granted[count++] = (scrim_llsd_member){capability_names[c], (uint32_t)strlen(capability_names[c]),
                                               sc_llsd_string(sc_str_from(urls[c]))};
    }
    return send_llsd(client, region, &SC_LLSD(MAP, .count = count, .members = granted));
}

static void hold(grid_region *region)
{
    double end = sc_os_milliseconds() + 1000.0 * region->hold_seconds;
    if (++region->held_polls <= MOST_HELD_POLLS)
        while (!region->stopping && sc_os_milliseconds() < end)
            nanosleep(&(struct timespec){.tv_nsec = NAP_MS * 1000000L}, NULL);
    region->held_polls--;
}

static int answer_poll(struct mg_connection *client, grid_region *region, const scrim_llsd *poll)
{
    const scrim_llsd *ack = scrim_llsd_find(poll, "ack"),
                     *done = sc_llsd_get(poll, "done", SCRIM_LLSD_BOOLEAN);
    if (poll->type != SCRIM_LLSD_MAP)
        return send_text(client, BAD_REQUEST, "A poll is a map of ack and done.");
    /* Clients in JavaScript may send an integer back as a real. */
    double heard = sc_llsd_as(ack, SCRIM_LLSD_INTEGER) ? ack->integer
                   : sc_llsd_as(ack, SCRIM_LLSD_REAL)  ? ack->real
                                                       : 0;
    if (done && done->boolean) {
        const scrim_llsd_member last[] = {
            SC_LLSD_MEMBER("events", SC_LLSD(ARRAY, .count = 0)),
            SC_LLSD_MEMBER("id", SC_LLSD(INTEGER, .integer = (int32_t)region->replies.count))};
        return send_llsd(client, region, &SC_LLSD_MAP_OF(last));
    }
    if (heard >= 0 && heard < (double)region->replies.count)
        return send_reply(client, OK, LLSD_TYPE, "", region->replies.data[(size_t)heard]);
    hold(region);
    return region->stopping ? send_text(client, NOT_FOUND, "The region has stopped.")
                            : send_text(client, NO_EVENTS, "No events yet.");
}

static int answer_post(struct mg_connection *client, grid_region *region, grid_capability capability)
{
    char bytes[BODY_BYTES];
    size_t size = 0;
    for (int got; size < sizeof bytes && (got = mg_read(client, bytes + size, sizeof bytes - size)) > 0;)
        size += (size_t)got;
    if (size == sizeof bytes)
        return send_text(client, BAD_REQUEST, "The request is too large.");
    /* As XML, which takes no recursion: these threads have small stacks. */
    scrim_llsd *body;
    scrim_error error;
    if (scrim_llsd_read(region->context, (scrim_bytes){bytes, size}, SCRIM_LLSD_AS_XML, &body, NULL,
                        &error) != SCRIM_OK)
        return send_text(client, BAD_REQUEST, error.message);
    int status = capability == GRID_SEED ? grant(client, region, body) : answer_poll(client, region, body);
    scrim_llsd_release(body);
    return status;
}

static bool parse_place(sc_str digits, uint64_t *place)
{
    sc_number number;
    if (!digits.size || sc_number_parse(digits, &number) != digits.size || !number.whole || number.negative)
        return false;
    *place = number.magnitude;
    return true;
}

/* One range: `a-b`, `a-` or `-n`. For anything else, HTTP lets a server send it all. */
static bool parse_range(const char *header, uint64_t size, uint64_t *start, uint64_t *end)
{
    sc_str unit = SC_STR("bytes=");
    const char *hyphen = sc_str_starts(sc_str_from(header), unit) ? strchr(header, '-') : NULL;
    if (!hyphen)
        return false;
    sc_str first = {header + unit.size, (size_t)(hyphen - header) - unit.size},
           second = sc_str_from(hyphen + 1);
    uint64_t last = UINT64_MAX;
    if ((second.size || !first.size) && !parse_place(second, &last))
        return false;
    *start = size - SC_MIN(last, size);
    *end = first.size && last < size ? last + 1 : size;
    return !first.size || (parse_place(first, start) && *start <= last);
}

static int send_range(struct mg_connection *client, const char *type, sc_str asset)
{
    char header[96];
    uint64_t start, end;
    if (!parse_range(mg_get_header(client, "Range"), asset.size, &start, &end))
        return send_reply(client, OK, type, "Accept-Ranges: bytes\r\n", asset);
    if (start >= asset.size) {
        snprintf(header, sizeof header, "Content-Range: bytes */%zu\r\n", asset.size);
        return send_reply(client, BAD_RANGE, type, header, SC_STR(""));
    }
    snprintf(header, sizeof header, "Content-Range: bytes %zu-%zu/%zu\r\n", (size_t)start, (size_t)end - 1,
             asset.size);
    return send_reply(client, PARTIAL, type, header, sc_str_slice(asset, (size_t)start, (size_t)end));
}

static bool parse_query(sc_str query, scrim_grid_asset_kind *kind, scrim_uuid *id)
{
    for (*kind = 0; *kind <= SCRIM_GRID_ASSET_MESH; ++*kind) {
        char key[16], text[SCRIM_UUID_TEXT_SIZE + 1];
        snprintf(key, sizeof key, "%s_id", sc_grid_asset_types[*kind].name);
        int size = mg_get_var(query.data, query.size, key, text, sizeof text);
        if (size > 0)
            return scrim_uuid_parse(text, (size_t)size, id);
    }
    return false;
}

/* The file is read afresh, so assets can be added while the server runs. */
static int send_asset(struct mg_connection *client, const grid_region *region)
{
    scrim_grid_asset_kind kind;
    scrim_uuid id;
    if (!parse_query(sc_str_from(mg_get_request_info(client)->query_string), &kind, &id))
        return send_text(client, BAD_REQUEST,
                         "Ask for ?material_id=, ?texture_id= or ?mesh_id=, with a UUID.");
    char name[SC_GRID_FILE_NAME_SIZE], path[PATH_MAX + SC_GRID_FILE_NAME_SIZE];
    snprintf(path, sizeof path, "%s/%s", region->folder, sc_grid_file_name(kind, id, name));
    sc_os_file file = {0};
    scrim_status opened = sc_os_open(region->context, path, &file, NULL);
    int status;
    if (file.bytes.size && file.bytes.size <= region->context->limits[SCRIM_LIMIT_GRID_BYTES])
        status = send_range(client, sc_grid_asset_types[kind].content_type,
                            (sc_str){file.bytes.data, file.bytes.size});
    else if (file.bytes.size || (opened != SCRIM_OK && opened != SCRIM_ERROR_NOT_FOUND))
        status = send_text(client, FAILED, "The asset cannot be read, or is past the grid-bytes limit.");
    else
        status = send_text(client, NOT_FOUND, "No such asset.");
    sc_os_close(region->context, &file);
    return status;
}

static grid_capability find_capability(const grid_region *region, sc_str path)
{
    sc_str prefix = SC_STR("/cap/");
    scrim_uuid secret;
    path.size -= sc_str_ends(path, SC_STR("/"));
    if (!sc_str_starts(path, prefix) ||
        !scrim_uuid_parse(path.data + prefix.size, path.size - prefix.size, &secret))
        return GRID_CAPABILITIES;
    grid_capability capability = GRID_SEED;
    while (capability < GRID_CAPABILITIES && !sc_uuid_equal(secret, region->secrets[capability]))
        capability++;
    return capability;
}

static int route(struct mg_connection *client)
{
    const struct mg_request_info *request = mg_get_request_info(client);
    grid_region *region = request->user_data;
    grid_capability capability = find_capability(region, sc_str_from(request->local_uri));
    const char *method = request->request_method;
    if (capability == GRID_CAPABILITIES)
        return send_text(client, NOT_FOUND, "No such capability.");
    if (capability == GRID_SEED || capability == GRID_EVENT_QUEUE)
        return strcmp(method, "POST") == 0
                   ? answer_post(client, region, capability)
                   : send_reply(client, NOT_ALLOWED, "text/plain", "Allow: POST\r\n", SC_STR("Use POST."));
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return send_reply(client, NOT_ALLOWED, "text/plain", "Allow: GET, HEAD\r\n", SC_STR("Use GET."));
    return capability == GRID_MANIFEST ? send_reply(client, OK, "application/json", "", region->manifest)
                                       : send_asset(client, region);
}

scrim_status grid_region_start(grid_region *region, unsigned port, char seed_url[GRID_URL_SIZE],
                               scrim_error *error)
{
    if (getentropy(region->secrets, sizeof region->secrets) != 0)
        return sc_fail(error, SCRIM_ERROR_IO, "the system gives no random numbers");
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%u", port);
    const char *settings[] = {"listening_ports", address, "num_threads", THREADS, "tcp_nodelay", "1", NULL};
    mg_init_library(0);
    region->server = mg_start(&(struct mg_callbacks){.begin_request = route}, region, settings);
    struct mg_server_port bound;
    if (!region->server || mg_get_server_ports(region->server, 1, &bound) != 1) {
        grid_region_stop(region);
        return sc_fail(error, SCRIM_ERROR_IO, "cannot listen on port %u; it may be in use", port);
    }
    capability_url(region, GRID_SEED, bound.port, seed_url);
    return SCRIM_OK;
}

void grid_region_stop(grid_region *region)
{
    /* civetweb sends nothing once it is stopping, so held polls are first told that the queue has ended. */
    region->stopping = true;
    nanosleep(&(struct timespec){.tv_nsec = region->held_polls ? 4 * NAP_MS * 1000000L : 0}, NULL);
    mg_stop(region->server);
    mg_exit_library();
}

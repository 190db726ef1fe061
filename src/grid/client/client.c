/* The seed capability, retries and the event queue, with the viewer's waits. */
#include "grid/client/client.h"

#include <time.h>

enum {
    ATTEMPTS = 6,
    POLL_ATTEMPTS = 11,
    TIMEOUT_MS = 30000,
    CACHE_BYTES = 64 << 20,
    SECOND = 1000,
    LONGEST_WAIT = 30, /* in seconds, for a fetch and on a server's word */
    LONG_POLL_MS = 10000,
    NAP_MS = 50
};

static scrim_status pause_for(const scrim_grid_client *client, uint64_t seconds, scrim_error *error)
{
    const scrim_grid_client_options *options = &client->options;
    uint32_t milliseconds = (uint32_t)seconds * SECOND;
    bool refused = options->wait && !options->wait(options->user, milliseconds);
    for (uint32_t slept = 0; !options->wait && slept < milliseconds && !sc_cancelled(client->context);
         slept += NAP_MS)
        nanosleep(&(struct timespec){.tv_nsec = NAP_MS * 1000000L}, NULL);
    return refused || sc_cancelled(client->context) ? sc_fail(error, SCRIM_ERROR_CANCELLED, "cancelled")
                                                    : SCRIM_OK;
}

static scrim_status pause_before_retry(const scrim_grid_client *client, const sc_http *http, uint64_t usual,
                                       scrim_error *error)
{
    return pause_for(client, http->retry_after ? SC_MIN(http->retry_after, LONGEST_WAIT) : usual, error);
}

scrim_status sc_grid_client_send(scrim_grid_client *client, sc_http_request request, scrim_error *error)
{
    sc_http *http = &client->assets;
    uint32_t attempts = client->options.attempts ? client->options.attempts : ATTEMPTS;
    request.timeout_ms = client->options.timeout_ms;
    for (uint32_t attempt = 1, wait = 1;; attempt++, wait = SC_MIN(2 * wait, LONGEST_WAIT)) {
        SC_TRY(sc_http_send(http, &request, error));
        if (http->status && http->status < SC_HTTP_SERVER_ERROR)
            return SCRIM_OK;
        if (attempt == attempts || http->hopeless)
            return sc_http_fail(http, attempt, error);
        SC_TRY(pause_before_retry(client, http, wait, error));
    }
}

static scrim_status send_for_success(scrim_grid_client *client, sc_http_request request, scrim_error *error)
{
    SC_TRY(sc_grid_client_send(client, request, error));
    return client->assets.status == SC_HTTP_OK ? SCRIM_OK : sc_http_fail(&client->assets, 1, error);
}

static scrim_status ask_seed(scrim_grid_client *client, const char *url, scrim_error *error)
{
    const scrim_grid_client_options *options = &client->options;
    scrim_llsd *names = SC_ARRAY(&client->arena, scrim_llsd, options->capability_count + 2);
    if (!names)
        return SCRIM_ERROR_MEMORY;
    uint32_t count = 0;
    names[count++] = sc_llsd_string(SC_STR("EventQueueGet"));
    names[count++] = sc_llsd_string(SC_STR("ViewerAsset"));
    for (size_t i = 0; i < options->capability_count; i++)
        names[count++] = sc_llsd_string(sc_str_from(options->capabilities[i]));
    SC_TRY(send_for_success(
        client, (sc_http_request){.url = url, .body = &SC_LLSD(ARRAY, .count = count, .items = names)},
        error));
    SC_TRY(scrim_llsd_read(client->context, sc_http_body(&client->assets), SCRIM_LLSD_AS_DETECTED,
                           &client->granted, NULL, error));
    if (client->granted->type != SCRIM_LLSD_MAP)
        return sc_grid_malformed(error, client->granted->offset, "the reply is not a map of capabilities");
    return SCRIM_OK;
}

static scrim_status start(scrim_grid_client *client, const char *seed_url, scrim_error *error)
{
    scrim_grid_client_options *options = &client->options;
    if (!options->timeout_ms)
        options->timeout_ms = TIMEOUT_MS;
    client->cache = (sc_grid_cache){.context = client->context,
                                    .budget = options->cache_bytes ? options->cache_bytes : CACHE_BYTES};
    if (options->cache_folder)
        client->cache.folder = sc_arena_str(&client->arena, sc_str_from(options->cache_folder)).data;
    SC_TRY(sc_http_init(&client->assets, client->context, error));
    SC_TRY(sc_http_init(&client->queue, client->context, error));
    return sc_grid_within(error, ask_seed(client, seed_url, error), "the seed capability");
}

scrim_status scrim_grid_client_open(scrim_context *context, const char *seed_url,
                                    const scrim_grid_client_options *options, scrim_grid_client **client,
                                    scrim_error *error)
{
    unsigned mark = sc_mark(context);
    scrim_grid_client_options settings;
    *client = NULL;
    SC_TRY(SC_COPY_SIZED(scrim_grid_client_options, &settings, options, error));
    scrim_grid_client *made = sc_alloc(context, sizeof *made);
    if (!made)
        return sc_grid_no_memory(context, error);
    *made = (scrim_grid_client){.context = context, .options = settings, .arena = SC_ARENA(context)};
    scrim_status status = sc_check(context, mark, start(made, seed_url, error), error);
    if (status == SCRIM_OK)
        *client = made;
    else
        scrim_grid_client_release(made);
    return status;
}

void scrim_grid_client_release(scrim_grid_client *client)
{
    if (!client)
        return;
    scrim_llsd_release(client->reply);
    scrim_llsd_release(client->granted);
    sc_http_release(&client->queue);
    sc_http_release(&client->assets);
    sc_grid_cache_empty(&client->cache, &client->loose);
    sc_grid_cache_release(&client->cache);
    sc_arena_release(&client->arena);
    sc_free(client->context, client, sizeof *client);
}

const char *scrim_grid_client_capability(const scrim_grid_client *client, const char *name)
{
    const scrim_llsd *url = scrim_llsd_find(client->granted, name);
    return (sc_llsd_as(url, SCRIM_LLSD_STRING) || sc_llsd_as(url, SCRIM_LLSD_URI)) && url->count ? url->text
                                                                                                 : NULL;
}

scrim_status sc_grid_client_url(const scrim_grid_client *client, const char *name, const char **url,
                                scrim_error *error)
{
    *url = scrim_grid_client_capability(client, name);
    return *url ? SCRIM_OK
                : sc_fail(error, SCRIM_ERROR_NOT_FOUND, "the region did not grant the capability %s", name);
}

scrim_status sc_grid_client_get(scrim_grid_client *client, const char *name, scrim_bytes *bytes,
                                scrim_error *error)
{
    sc_http_request request = {0};
    SC_TRY(sc_grid_client_url(client, name, &request.url, error));
    SC_TRY(sc_grid_within(error, send_for_success(client, request, error), "%s", name));
    *bytes = sc_http_body(&client->assets);
    return SCRIM_OK;
}

/* Leaves `*events` alone if the reply is empty or undef, as some servers end an idle poll. */
static scrim_status take_events(scrim_grid_client *client, const scrim_llsd **events, scrim_error *error)
{
    scrim_llsd *reply;
    if (!client->queue.body.size)
        return SCRIM_OK;
    SC_TRY(scrim_llsd_read(client->context, sc_http_body(&client->queue), SCRIM_LLSD_AS_DETECTED, &reply,
                           NULL, error));
    const scrim_llsd *list = sc_llsd_get(reply, "events", SCRIM_LLSD_ARRAY);
    bool sound = list || reply->type == SCRIM_LLSD_UNDEF;
    scrim_llsd_release(list ? client->reply : reply);
    if (list) {
        client->reply = reply;
        *events = list;
    }
    return sound ? SCRIM_OK : sc_grid_malformed(error, 0, "the reply has no array of events");
}

/* Gateways end a poll that has been held for long with any of their errors. */
static bool was_idle(const sc_http *http)
{
    return http->status == SC_HTTP_BAD_GATEWAY || http->timed_out ||
           (http->status >= SC_HTTP_SERVER_ERROR && http->elapsed_ms >= LONG_POLL_MS);
}

static scrim_status poll_queue(scrim_grid_client *client, bool done, const scrim_llsd **events,
                               scrim_error *error)
{
    sc_http *http = &client->queue;
    const scrim_llsd *id = scrim_llsd_find(client->reply, "id");
    const scrim_llsd_member body[] = {SC_LLSD_MEMBER("ack", id ? *id : (scrim_llsd){0}),
                                      SC_LLSD_MEMBER("done", SC_LLSD(BOOLEAN, .boolean = done))};
    sc_http_request request = {.body = &SC_LLSD_MAP_OF(body),
                               .timeout_ms = UINT64_C(3) * client->options.timeout_ms};
    uint32_t attempts = done ? 1 : client->options.attempts ? client->options.attempts : POLL_ATTEMPTS;
    SC_TRY(sc_grid_client_url(client, "EventQueueGet", &request.url, error));
    for (uint32_t attempt = 1;; attempt++) {
        SC_TRY(sc_http_send(http, &request, error));
        if (http->status == SC_HTTP_OK)
            SC_TRY(take_events(client, events, error));
        /* The caller polls again at once, which must not hammer a server that holds no poll. */
        if (http->status == SC_HTTP_OK || was_idle(http))
            return !done && !(*events)->count && http->elapsed_ms < SECOND ? pause_for(client, 1, error)
                                                                           : SCRIM_OK;
        if (http->status == SC_HTTP_NOT_FOUND || attempt == attempts || http->hopeless)
            return sc_http_fail(http, attempt, error);
        SC_TRY(pause_before_retry(client, http, 15 + 5 * SC_MIN(attempt, POLL_ATTEMPTS), error));
    }
}

scrim_status scrim_grid_client_poll(scrim_grid_client *client, bool done, const scrim_llsd **events,
                                    scrim_error *error)
{
    static const scrim_llsd none = {.type = SCRIM_LLSD_ARRAY};
    *events = &none;
    return sc_grid_within(error, poll_queue(client, done, events, error), "the event queue");
}

/* Patches for the clients that draw: their subscriptions, and sending what is due. */
#include "method.h"

/* A reader can start on a large scene before all of it is written, and no buffer holds the whole. */
enum { PATCH_BYTES = 8 << 20 };

static sc_feed *find_feed(const edit_client *client, uint64_t preview)
{
    for (size_t i = 0; i < client->feeds.count; i++)
        if (client->feeds.data[i].preview == preview)
            return &client->feeds.data[i];
    return NULL;
}

static bool send_patch(edit_client *client, sc_feed *feed)
{
    sc_text patch;
    sc_text_init(&patch, feed->context);
    bool written = sc_feed_write(feed, PATCH_BYTES, &patch) == SCRIM_OK;
    if (written)
        client->broken = !client->patch_writer.write(client->patch_writer.user, patch.data, patch.size);
    else
        client->notices.status = SCRIM_ERROR_MEMORY;
    sc_text_release(&patch);
    return written;
}

static void drop_feed(edit_client *client, sc_feed *feed)
{
    sc_feed_reset(feed);
    *feed = client->feeds.data[--client->feeds.count];
}

void edit_client_send_patches(edit_client *client)
{
    for (size_t i = client->feeds.count; i-- > 0;) {
        sc_feed *feed = &client->feeds.data[i];
        bool written = true;
        while (written && !client->broken && !client->patches_held && sc_feed_has_news(feed))
            written = send_patch(client, feed);
        if (!written) /* or it would be tried again for ever */
            drop_feed(client, feed);
    }
}

void edit_client_drop_feeds(edit_client *client)
{
    while (client->feeds.count)
        drop_feed(client, client->feeds.data);
    SC_VEC_FREE(client->service->context, &client->feeds);
}

static scrim_status subscribe(edit_call *call)
{
    edit_client *client = call->client;
    edit_service *service = call->service;
    uint64_t preview = edit_count(call, "preview", 0);
    scrim_projection *projection;
    if (!client->patch_writer.write)
        return sc_fail(&call->error, SCRIM_ERROR_ARGUMENT, "this connection cannot carry binary messages");
    if (edit_has(call, "preview"))
        SC_TRY(edit_find_projection(call, &projection));
    sc_feed *feed = find_feed(client, preview);
    if (feed)
        sc_feed_reset(feed);
    else if (!SC_PUSH(service->context, &client->feeds, SC_FEED(service->context, service->world, preview)))
        return sc_fail(&call->error, SCRIM_ERROR_MEMORY, "out of memory");
    return SCRIM_OK;
}

static scrim_status unsubscribe(edit_call *call)
{
    sc_feed *feed = find_feed(call->client, edit_count(call, "preview", 0));
    if (feed)
        drop_feed(call->client, feed);
    return SCRIM_OK;
}

/* clang-format off */
const edit_method edit_patch_methods[] = {
    {"patch.subscribe", subscribe, EDIT_READS,
     "Asks for binary patches of the mount or a preview, starting with a snapshot.", "Nothing.", {EDIT_PREVIEW}},
    {"patch.unsubscribe", unsubscribe, EDIT_READS, "Ends that subscription.", "Nothing.", {EDIT_PREVIEW}},
    {0}};
/* clang-format on */

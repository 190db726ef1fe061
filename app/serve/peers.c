/* The main loop: each connected client has one message answered in a turn, so none can crowd the others out.
 */
#include "base/hash.h"
#include "edit/dispatch.h"
#include "server.h"

static bool send_line(void *peer, const void *data, size_t size)
{
    return serve_socket_send(((serve_peer *)peer)->socket, false, (sc_str){data, size - 1});
}

static bool send_patch(void *peer, const void *data, size_t size)
{
    return serve_socket_send(((serve_peer *)peer)->socket, true, (sc_str){data, size});
}

static void admit(serve_server *server, serve_socket *socket)
{
    scrim_context *context = server->service.context;
    serve_peer *peer = sc_alloc(context, sizeof *peer);
    if (!peer) {
        serve_socket_release(socket);
        return;
    }
    *peer = (serve_peer){.next = server->peers,
                         .socket = socket,
                         .id = ++server->last_id,
                         .question.arena = SC_ARENA(context)};
    edit_client_join(&peer->client, &server->service, (scrim_writer){send_line, peer});
    peer->client.patch_writer = (scrim_writer){send_patch, peer};
    server->peers = peer;
}

static void close_preview(const scrim_world *world, uint64_t id)
{
    scrim_projection *projection;
    for (size_t i = 0; (projection = scrim_world_projection(world, i)); i++)
        if (scrim_projection_describe(projection)->id == id)
            scrim_projection_close(projection);
}

static void drop(serve_server *server, serve_peer **link)
{
    scrim_context *context = server->service.context;
    serve_peer *peer = *link;
    *link = peer->next;
    for (serve_peer *other = server->peers; other; other = other->next)
        if (other->question.tab == peer)
            other->question.tab = NULL;
    edit_client_leave(&peer->client);
    for (size_t i = 0; i < peer->previews.count; i++)
        close_preview(server->service.world, peer->previews.data[i]);
    SC_VEC_FREE(context, &peer->previews);
    serve_abandon_uploads(peer);
    sc_arena_release(&peer->question.arena);
    serve_socket_release(peer->socket);
    sc_free(context, peer, sizeof *peer);
}

void serve_drop_peers(serve_server *server)
{
    while (server->peers)
        drop(server, &server->peers);
}

static bool is_array(sc_str json)
{
    size_t at = 0;
    while (at < json.size && (unsigned char)json.data[at] <= ' ')
        at++;
    return at < json.size && json.data[at] == '[';
}

/* Returns false once the peer has gone. One that is backed up is neither heard nor sent patches until it has
 * read. */
static bool give_turn(serve_server *server, serve_peer *peer)
{
    edit_client *client = &peer->client;
    sc_str message;
    serve_socket_state state = serve_socket_look(peer->socket, &message);
    if (state == SERVE_ENDED)
        return false;
    bool was_held = client->patches_held;
    client->patches_held = state == SERVE_BACKED_UP;
    if (was_held && !client->patches_held)
        edit_service_settle(&server->service);
    if (state == SERVE_HAS_TOO_LONG_MESSAGE) {
        scrim_error why;
        sc_fail_limit(server->service.context, &why, SCRIM_LIMIT_MESSAGE_BYTES, "the message is too long");
        edit_responder responder = edit_client_responder(client);
        edit_refuse(&responder, &why);
        serve_socket_next(peer->socket);
    } else if (state == SERVE_HAS_MESSAGE && !serve_question_is_open(peer)) {
        client->postponed = false;
        peer->in_batch = is_array(message);
        edit_dispatch(client, message);
        if (!client->postponed)
            serve_socket_next(peer->socket);
    }
    return !client->broken;
}

/* Of what can change in document.list without any call. */
static uint64_t digest_documents(const scrim_registry *registry)
{
    uint64_t digest = 0;
    scrim_document *document;
    for (size_t i = 0; (document = scrim_registry_document(registry, i)); i++) {
        const scrim_document_info *info = scrim_document_describe(document);
        uint64_t facts[] = {info->id, info->changed_on_disk, info->source_error != NULL};
        digest = sc_hash_bytes(digest, facts, sizeof facts);
    }
    return digest;
}

static void tell_all(const serve_server *server, const char *method)
{
    char line[128];
    snprintf(line, sizeof line, "{\"jsonrpc\":\"2.0\",\"method\":\"%s\",\"params\":{}}\n", method);
    for (serve_peer *peer = server->peers; peer; peer = peer->next)
        edit_client_send(&peer->client, sc_str_from(line));
}

static void announce_changes(serve_server *server)
{
    uint64_t digest = digest_documents(server->service.registry);
    if (server->documents_changed || digest != server->documents_digest)
        tell_all(server, "documents.changed");
    server->documents_changed = false;
    server->documents_digest = digest;
    if (server->peers && !*server->file && serve_files_changed(server))
        tell_all(server, "files.changed");
}

/* Whether a question was settled after its asker's turn. */
static bool has_settled_question(const serve_server *server)
{
    for (serve_peer *peer = server->peers; peer; peer = peer->next)
        if (peer->question.id && !peer->client.patches_held && !serve_question_is_open(peer))
            return true;
    return false;
}

void serve_turn(serve_server *server)
{
    int wait = app_simulator_idle(&server->simulator);
    announce_changes(server);
    serve_hub_wait(&server->http.hub, has_settled_question(server) ? 0 : wait);
    for (serve_socket *socket; (socket = serve_hub_accept(&server->http.hub));)
        admit(server, socket);
    for (serve_peer **link = &server->peers; *link;) {
        if (give_turn(server, *link))
            link = &(*link)->next;
        else
            drop(server, link);
    }
}

#include "editor.h"

#include <stdio.h>
#include <time.h>

#include <civetweb.h>

#include "base/os.h"
#include "serve/address.h"

/* The editor writes a reply's id second, and a notification has none. */
#define REPLY_START "{\"jsonrpc\":\"2.0\",\"id\":"

static int received(struct mg_connection *connection, int bits, char *data, size_t size, void *user)
{
    mcp_editor *editor = user;
    if ((bits & FRAME_OPCODE) == MG_WEBSOCKET_OPCODE_PING)
        mg_websocket_client_write(connection, MG_WEBSOCKET_OPCODE_PONG, data, size);
    if (bits & FRAME_IS_CONTROL)
        return (bits & FRAME_OPCODE) != MG_WEBSOCKET_OPCODE_CONNECTION_CLOSE;
    serve_message_extend(&editor->incoming, (sc_str){data, size}, INT32_MAX);
    if (!(bits & FRAME_IS_LAST))
        return true;
    bool whole = !editor->incoming.too_long;
    if (sc_str_starts(serve_message_str(&editor->incoming), SC_STR(REPLY_START))) {
        pthread_mutex_lock(&editor->lock);
        serve_message_clear(&editor->reply);
        editor->reply = editor->incoming;
        editor->incoming = (serve_message){0};
        pthread_cond_signal(&editor->changed);
        pthread_mutex_unlock(&editor->lock);
    }
    serve_message_clear(&editor->incoming);
    return whole;
}

static void closed(const struct mg_connection *connection, void *user)
{
    mcp_editor *editor = user;
    (void)connection;
    pthread_mutex_lock(&editor->lock);
    editor->lost = true;
    pthread_cond_signal(&editor->changed);
    pthread_mutex_unlock(&editor->lock);
}

static void read_address(const mcp_editor *editor, char address[SERVE_MOST_ADDRESS])
{
    char name[SC_OS_MAX_NAME];
    snprintf(name, sizeof name, "%s/" SERVE_ADDRESS_FILE, editor->place);
    snprintf(address, SERVE_MOST_ADDRESS, "%s", editor->place);
    FILE *file = sc_os_is_file(name) ? fopen(name, "r") : NULL;
    if (file) {
        address[fread(address, 1, SERVE_MOST_ADDRESS - 1, file)] = '\0';
        fclose(file);
    }
}

/* Only ever to this machine, as a folder from elsewhere could hold any address. */
static scrim_status connect_editor(mcp_editor *editor, scrim_error *error)
{
    char address[SERVE_MOST_ADDRESS], host[16], port[6], token[129], path[160], why[256];
    read_address(editor, address);
    if (sscanf(address, "http://%15[^:]:%5[0-9]/#token=%128[0-9a-zA-Z_-]", host, port, token) != 3)
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND,
                       "%s: no editor is running there; `scrim serve` starts one", editor->place);
    if (strcmp(host, "127.0.0.1") != 0 && strcmp(host, "localhost") != 0)
        return sc_fail(error, SCRIM_ERROR_IO,
                       "%s: the editor must listen on 127.0.0.1; reach another through a tunnel", host);
    snprintf(path, sizeof path, "/rpc?token=%s", token);
    editor->lost = false;
    editor->connection = mg_connect_websocket_client("127.0.0.1", (int)strtol(port, NULL, 10), 0, why,
                                                     sizeof why, path, NULL, received, closed, editor);
    if (!editor->connection)
        return sc_fail(error, SCRIM_ERROR_IO, "the editor on port %s has stopped, or refuses this token",
                       port);
    return SCRIM_OK;
}

static void disconnect(mcp_editor *editor)
{
    if (editor->connection) {
        mg_websocket_client_write(editor->connection, MG_WEBSOCKET_OPCODE_CONNECTION_CLOSE, "\x03\xE8",
                                  2); /* done */
        mg_close_connection(editor->connection);
    }
    editor->connection = NULL;
    serve_message_clear(&editor->incoming);
    serve_message_clear(&editor->reply);
}

static bool await_reply(mcp_editor *editor, sc_text *reply)
{
    pthread_mutex_lock(&editor->lock);
    while (!editor->reply.size && !editor->lost && !sc_cancelled(editor->context))
        pthread_cond_timedwait(&editor->changed, &editor->lock, &(struct timespec){.tv_sec = time(NULL) + 2});
    bool replied = editor->reply.size;
    sc_text_add(reply, serve_message_str(&editor->reply));
    serve_message_clear(&editor->reply);
    pthread_mutex_unlock(&editor->lock);
    return replied;
}

/* A call is never passed on to a new run of the editor, where its ids would mean other documents. */
static scrim_status exchange(void *user, sc_str request, sc_text *reply, scrim_error *error)
{
    mcp_editor *editor = user;
    if (!editor->connection)
        SC_TRY(connect_editor(editor, error));
    if (mg_websocket_client_write(editor->connection, MG_WEBSOCKET_OPCODE_TEXT, request.data, request.size) >
            0 &&
        await_reply(editor, reply))
        return SCRIM_OK;
    disconnect(editor);
    return sc_fail(
        error, SCRIM_ERROR_IO,
        "the editor has stopped. The next call connects again; open documents anew, as their ids are void");
}

mcp_backend mcp_editor_open(mcp_editor *editor, scrim_context *context, const char *place)
{
    *editor =
        (mcp_editor){context, place, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    mg_init_library(MG_FEATURES_WEBSOCKET);
    return (mcp_backend){exchange, editor};
}

void mcp_editor_close(mcp_editor *editor)
{
    disconnect(editor);
    mg_exit_library();
}

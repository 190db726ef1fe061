/* The WebSocket to a running editor. It is made at the first call, and again after it is lost. */
#ifndef MCP_EDITOR_H
#define MCP_EDITOR_H

#include <pthread.h>

#include "mcp.h"
#include "serve/frames.h"

typedef struct mcp_editor {
    scrim_context *context;
    const char *place; /* the editor's folder, or its address */
    struct mg_connection *connection;
    serve_message incoming; /* on the connection's thread */

    pthread_mutex_t lock; /* of the rest */
    pthread_cond_t changed;
    serve_message reply;
    bool lost;
} mcp_editor;

mcp_backend mcp_editor_open(mcp_editor *editor, scrim_context *context, const char *place);
void mcp_editor_close(mcp_editor *editor);

#endif

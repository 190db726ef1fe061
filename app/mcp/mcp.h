/* The Model Context Protocol over the table of remote methods, whose service is in this process or in an
 * editor. */
#ifndef MCP_MCP_H
#define MCP_MCP_H

#include "edit/dispatch.h"
#include "edit/method.h"

/* Sends one JSON-RPC request to the service, and appends its reply. */
typedef struct mcp_backend {
    scrim_status (*exchange)(void *user, sc_str request, sc_text *reply, scrim_error *error);
    void *user;
} mcp_backend;

typedef struct mcp_session {
    scrim_context *context;
    mcp_backend backend;
    bool attached;
    const sc_json_value *methods; /* the service's catalogue, once it has been read */
    sc_arena catalogue_arena;
} mcp_session;

/* One request in hand. */
typedef struct mcp_request {
    mcp_session *session;
    const sc_json_value *parameters;
    sc_arena *arena;
    sc_json result; /* an open object */
    scrim_error error;
} mcp_request;

/* An edit_responder's `invoke`, for an mcp_session. */
edit_fault mcp_invoke(void *session, const char *method, const sc_json_value *parameters, sc_text *result,
                      scrim_error *error);

/* A tool that fails gives a result that says so. These fail only if the request itself is at fault. */
scrim_status mcp_list_tools(mcp_request *request);
scrim_status mcp_call_tool(mcp_request *request);

#endif

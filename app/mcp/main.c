/* scrim-mcp: the remote methods as MCP tools on standard input and output, with documents of its own or an
 * editor's. */
#include "editor.h"
#include "serve/fence.h"
#include "sim/lines.h"

/* The service in this process. */
typedef struct own_service {
    edit_client client;
    sc_text *reply;
    char folder[SC_OS_MAX_NAME]; /* that it is confined to, if any */
} own_service;

static bool keep_reply(void *user, const void *data, size_t size)
{
    const own_service *own = user;
    if (own->reply && !own->reply->size)
        sc_text_add(own->reply, (sc_str){data, size});
    return true;
}

static scrim_status exchange_here(void *user, sc_str request, sc_text *reply, scrim_error *error)
{
    own_service *own = user;
    (void)error;
    own->reply = reply;
    edit_dispatch(&own->client, request);
    own->reply = NULL;
    return SCRIM_OK;
}

static scrim_status converse(app_run *run, mcp_backend backend, app_simulator *simulator)
{
    mcp_session session = {run->context, backend, !simulator, .catalogue_arena = SC_ARENA(run->context)};
    app_output replies = {.open = true, .descriptor = app_claim_standard_output()};
    edit_responder responder = {run->context, mcp_invoke, &session, app_output_writer(&replies), NULL};
    scrim_status status = app_answer_lines(&responder, &replies, simulator, &run->error);
    sc_arena_release(&session.catalogue_arena);
    return status;
}

static scrim_status attach(app_run *run)
{
    mcp_editor editor;
    scrim_status status = converse(run, mcp_editor_open(&editor, run->context, run->options.attach), NULL);
    mcp_editor_close(&editor);
    return status;
}

static scrim_status run_fenced(void *folder, edit_call *call)
{
    SC_TRY(serve_fence_call(folder, call));
    return call->method->run(call);
}

static scrim_status work_alone(app_run *run, app_simulator *simulator)
{
    own_service own = {0};
    if (run->options.assets.root_folder) {
        SC_TRY(serve_find_folder(run->options.assets.root_folder, own.folder, &run->error));
        simulator->service->around = run_fenced;
        simulator->service->around_user = own.folder;
    }
    edit_client_join(&own.client, simulator->service, (scrim_writer){keep_reply, &own});
    scrim_status status = converse(run, (mcp_backend){exchange_here, &own}, simulator);
    edit_client_leave(&own.client);
    simulator->service->around = NULL;
    return status;
}

static scrim_status mcp(app_run *run)
{
    return run->options.attach ? attach(run) : app_with_service(run, work_alone);
}

int main(int argc, char **argv)
{
    static const app_usage usage = {"mcp", "", "Offer the editing methods to an agent, as MCP tools",
                                    FLAGS_STAGE | FLAGS_POSE | FLAGS_EDIT | FLAGS_SIM | FLAGS_ATTACH, false};
    return app_main(&usage, mcp, argc - 1, argv + 1);
}

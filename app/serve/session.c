/* What a page asks when it starts: what is served, and the workspace that it last stored. */
#include "base/os_write.h"
#include "document/document.h"
#include "server.h"

#define WORKSPACE_FILE ".lunco/workspace.json"

enum { MOST_STATE_BYTES = 1 << 20 };

static scrim_status describe(edit_call *call)
{
    const serve_server *server = call->state;
    sc_json *json = &call->result;
    bool viewer = *server->file;
    edit_put_string(json, "mode", viewer ? "viewer" : "editor");
    sc_json_str(sc_json_key(json, "name"),
                sc_document_title(sc_str_from(viewer ? server->file : server->folder)));
    edit_put_string(json, "folder", server->folder);
    edit_put_string(json, "file", viewer ? server->file : NULL);
    edit_put_string(json, "run", server->run);
    edit_put_count(json, "max_message_bytes", server->http.hub.most_message_bytes);
    return SCRIM_OK;
}

/* The stored version, or 0 if there is no workspace that can be read. */
static uint64_t read_workspace(edit_call *call, const char **state)
{
    const serve_server *server = call->state;
    scrim_context *context = call->service->context;
    char name[SC_OS_MAX_NAME];
    sc_os_file file;
    *state = NULL;
    if (*server->file || serve_place_own(server->folder, WORKSPACE_FILE, name, NULL) != SCRIM_OK ||
        !sc_os_is_file(name) || sc_os_open(context, name, &file, NULL) != SCRIM_OK)
        return 0;
    const sc_json_value *stored;
    sc_str text = sc_arena_str(&call->arena, (sc_str){file.bytes.data, file.bytes.size});
    sc_os_close(context, &file);
    if (!text.data || sc_json_read(&call->arena, text, &stored, NULL) != SCRIM_OK)
        return 0;
    const sc_json_value *version = sc_json_member(stored, "version");
    if (!sc_json_is(version, SC_JSON_NUMBER) || version->number < 1 || version->number > UINT32_MAX)
        return 0;
    *state = sc_json_text(sc_json_member(stored, "state"));
    return (uint64_t)version->number;
}

static scrim_status get_workspace(edit_call *call)
{
    const char *state;
    edit_put_count(&call->result, "version", read_workspace(call, &state));
    edit_put_string(&call->result, "state", state);
    return SCRIM_OK;
}

static scrim_status write_workspace(edit_call *call, const char *name, uint64_t version, const char *state)
{
    sc_text text;
    sc_text_init(&text, call->service->context);
    sc_json json = SC_JSON(&text);
    sc_json_begin_object(&json);
    edit_put_string(&json, "format", "scrim-workspace");
    edit_put_count(&json, "version", version);
    edit_put_string(&json, "state", state);
    sc_json_end_object(&json);
    scrim_status status = text.status == SCRIM_OK ? sc_os_replace(name, (scrim_bytes){text.data, text.size},
                                                                  NULL, NULL, &call->error)
                                                  : sc_fail(&call->error, text.status, "out of memory");
    sc_text_release(&text);
    return status;
}

static scrim_status set_workspace(edit_call *call)
{
    const serve_server *server = call->state;
    const char *state = edit_string(call, "state"), *old_state;
    uint64_t version = edit_count(call, "version", 0);
    char name[SC_OS_MAX_NAME];
    if (!version || version > UINT32_MAX)
        return sc_fail(&call->error, SCRIM_ERROR_ARGUMENT, "`version` counts from 1, and has 32 bits");
    if (strlen(state) > MOST_STATE_BYTES)
        return sc_fail(&call->error, SCRIM_ERROR_LIMIT, "a workspace may have 1 MiB at most");
    if (read_workspace(call, &old_state) > version)
        return sc_fail(&call->error, SCRIM_ERROR_CONFLICT,
                       WORKSPACE_FILE ": a newer scrim wrote it, so it is kept");
    SC_TRY(serve_place_own(server->folder, WORKSPACE_FILE, name, &call->error));
    SC_TRY(sc_os_make_folder_for(name, &call->error));
    return write_workspace(call, name, version, state);
}

/* clang-format off */
const edit_method serve_session_methods[] = {
    {"server.describe", describe, EDIT_READS, "Says what is served.",
     "mode, which is editor or viewer; name, folder, file, run, max_message_bytes.", {{0}}},
    {"workspace.get", get_workspace, EDIT_READS, "Gives what the page last stored.",
     "version and state, which are 0 and null if there is none.", {{0}}},
    {"workspace.set", set_workspace, EDIT_WRITES, "Stores the page's views and settings.", "Nothing.",
     {EDIT_NEEDS("version", COUNT, "Of the state's format. A later one is never replaced."),
      EDIT_NEEDS("state", STRING, "Up to 1 MiB.")}},
    {0}};
/* clang-format on */

/* MCP's own requests: the handshake, and the routes to the tools. */
#include "mcp.h"

#define INSTRUCTIONS                                                                                        \
    "scrim edits USD scenes. document_open or document_create gives a `doc` id, which every other tool "    \
    "needs. "                                                                                               \
    "Change a document with document_apply: its typed ops are one undo step, and layer @root@ is the "      \
    "file's "                                                                                               \
    "own. SetTranslate and SetRotate take metres and degrees with Y up. SetAttribute takes a USDA literal " \
    "in a "                                                                                                 \
    "string, such as \"[(1, 0, 0)]\". Read back with prim_list, prim_properties and document_text, find "   \
    "faults "                                                                                               \
    "with document_check, and write the file with document_save."

#define ATTACHED_INSTRUCTIONS                                                                                \
    " The user sees every edit in their editor. Paths start from its folder, which file_list shows. Call "   \
    "viewport_show once, then viewport_screenshot after each coherent change, and wait for their feedback. " \
    "proposal_create offers a change for them to review instead of making it."

static scrim_status initialize(mcp_request *request)
{
    static const char *const versions[] = {"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"};
    sc_str wanted = sc_str_from(sc_json_text(sc_json_member(request->parameters, "protocolVersion")));
    size_t version = 0;
    while (version + 1 < SC_COUNT(versions) && !sc_str_equal(wanted, sc_str_from(versions[version])))
        version++;
    sc_json *json = &request->result;
    edit_put_string(json, "protocolVersion", versions[version]);
    sc_json_raw(sc_json_key(json, "capabilities"), SC_STR("{\"tools\":{}}"));
    sc_json_begin_object(sc_json_key(json, "serverInfo"));
    edit_put_string(json, "name", "scrim");
    edit_put_string(json, "version", scrim_version());
    sc_json_end_object(json);
    edit_put_string(json, "instructions",
                    request->session->attached ? INSTRUCTIONS ATTACHED_INSTRUCTIONS : INSTRUCTIONS);
    return SCRIM_OK;
}

static edit_fault run(mcp_request *request, const char *method)
{
    scrim_status status = SCRIM_OK;
    sc_json_begin_object(&request->result);
    if (strcmp(method, "initialize") == 0) {
        status = initialize(request);
    } else if (strcmp(method, "tools/list") == 0) {
        status = mcp_list_tools(request);
    } else if (strcmp(method, "tools/call") == 0) {
        status = mcp_call_tool(request);
    } else if (strcmp(method, "ping") != 0) {
        sc_fail(&request->error, SCRIM_ERROR_NOT_FOUND, "there is no method \"%s\"", method);
        return EDIT_UNKNOWN_METHOD;
    }
    sc_json_end_object(&request->result);
    if (status == SCRIM_OK && request->result.out->status != SCRIM_OK)
        status = sc_fail(&request->error, SCRIM_ERROR_MEMORY, "the result does not fit in memory");
    return status == SCRIM_ERROR_ARGUMENT ? EDIT_INVALID_PARAMETERS : edit_fault_of(status);
}

edit_fault mcp_invoke(void *session, const char *method, const sc_json_value *parameters, sc_text *result,
                      scrim_error *error)
{
    sc_arena arena = SC_ARENA(result->context);
    mcp_request request = {session, parameters, &arena, .result = SC_JSON(result)};
    edit_fault outcome = run(&request, method);
    sc_arena_release(&arena);
    *error = request.error;
    return outcome;
}

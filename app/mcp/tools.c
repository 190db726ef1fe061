/* A tool for each method in the service's catalogue. Its name has "_" for ".", which several model APIs
 * refuse. */
#include <stdio.h>

#include "mcp.h"

enum { MOST_NAME = 64 };

static sc_str text_of(const sc_json_value *object, const char *key)
{
    return sc_str_from(sc_json_text(sc_json_member(object, key)));
}

/* `*reply` has a `result` or an `error`. It lies in `arena`. */
static scrim_status call_service(const mcp_session *session, sc_str method, sc_str parameters,
                                 sc_arena *arena, const sc_json_value **reply, scrim_error *error)
{
    sc_text request, received;
    sc_text_init(&request, session->context);
    sc_text_init(&received, session->context);
    sc_json json = SC_JSON(&request);
    sc_json_begin_object(&json);
    edit_put_string(&json, "jsonrpc", "2.0");
    edit_put_count(&json, "id", 1);
    sc_json_str(sc_json_key(&json, "method"), method);
    sc_json_raw(sc_json_key(&json, "params"), parameters);
    sc_json_end_object(&json);
    scrim_status status = request.status;
    if (status == SCRIM_OK)
        status = session->backend.exchange(session->backend.user, sc_text_str(&request), &received, error);
    sc_str kept = sc_arena_str(arena, sc_text_str(&received));
    if (request.status != SCRIM_OK || received.status != SCRIM_OK || !kept.data)
        status = sc_fail(error, SCRIM_ERROR_MEMORY, "the call or its reply does not fit in memory");
    sc_text_release(&request);
    sc_text_release(&received);
    return status == SCRIM_OK ? sc_json_read(arena, kept, reply, error) : status;
}

static scrim_status read_catalogue(mcp_session *session, scrim_error *error)
{
    const sc_json_value *reply = NULL;
    if (session->methods)
        return SCRIM_OK;
    sc_arena_reset(&session->catalogue_arena);
    SC_TRY(call_service(session, SC_STR("rpc.discover"), SC_STR("{}"), &session->catalogue_arena, &reply,
                        error));
    session->methods = sc_json_member(sc_json_member(reply, "result"), "methods");
    return session->methods ? SCRIM_OK
                            : sc_fail(error, SCRIM_ERROR_FORMAT, "the editor did not list its methods");
}

/* False for methods that need notifications, that are the page's own, or that the list of tools replaces. */
static bool name_tool(const sc_json_value *method, char name[MOST_NAME])
{
    static const char *const left_out[] = {"subscribe",       "workspace.", "viewport.attach",
                                           "viewport.answer", "rpc.",       "document.request"};
    snprintf(name, MOST_NAME, "%s", text_of(method, "name").data);
    for (size_t i = 0; i < SC_COUNT(left_out); i++)
        if (strstr(name, left_out[i]))
            return false;
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '_';
    return true;
}

/* Copies an object's members, less the one that is named. */
static void put_members(sc_json *json, const sc_json_value *object, const char *except)
{
    for (uint32_t i = 0; sc_json_is(object, SC_JSON_OBJECT) && i < object->count; i++)
        if (strcmp(object->items[i].key, except) != 0)
            sc_json_raw(sc_json_key(json, object->items[i].key), object->items[i].source);
}

static void write_input_schema(sc_json *json, const sc_json_value *parameters)
{
    const sc_json_value *parameter;
    sc_json_begin_object(json);
    edit_put_string(json, "type", "object");
    sc_json_begin_object(sc_json_key(json, "properties"));
    for (size_t i = 0; (parameter = sc_json_item(parameters, i)); i++) {
        sc_json_begin_object(sc_json_key(json, text_of(parameter, "name").data));
        sc_json_str(sc_json_key(json, "description"), text_of(parameter, "summary"));
        put_members(json, sc_json_member(parameter, "schema"), "description");
        sc_json_end_object(json);
    }
    sc_json_end_object(json);
    sc_json_begin_array(sc_json_key(json, "required"));
    for (size_t i = 0; (parameter = sc_json_item(parameters, i)); i++)
        if (sc_json_is(sc_json_member(parameter, "required"), SC_JSON_TRUE))
            sc_json_str(json, text_of(parameter, "name"));
    sc_json_end_array(json);
    edit_put_bool(json, "additionalProperties", false);
    sc_json_end_object(json);
}

static void write_tool(sc_json *json, const sc_json_value *method, const char *name)
{
    char description[1024];
    snprintf(description, sizeof description, "%s Result: %s", text_of(method, "summary").data,
             text_of(sc_json_member(method, "result"), "summary").data);
    sc_json_begin_object(json);
    edit_put_string(json, "name", name);
    sc_json_str(sc_json_key(json, "title"), text_of(method, "name"));
    edit_put_string(json, "description", description);
    write_input_schema(sc_json_key(json, "inputSchema"), sc_json_member(method, "params"));
    sc_json_begin_object(sc_json_key(json, "annotations"));
    edit_put_bool(json, "readOnlyHint", sc_json_is(sc_json_member(method, "x-read-only"), SC_JSON_TRUE));
    edit_put_bool(json, "openWorldHint", false);
    sc_json_end_object(json);
    sc_json_end_object(json);
}

scrim_status mcp_list_tools(mcp_request *request)
{
    SC_TRY(read_catalogue(request->session, &request->error));
    const sc_json_value *method;
    char name[MOST_NAME];
    sc_json_begin_array(sc_json_key(&request->result, "tools"));
    for (size_t i = 0; (method = sc_json_item(request->session->methods, i)); i++)
        if (name_tool(method, name))
            write_tool(&request->result, method, name);
    sc_json_end_array(&request->result);
    return SCRIM_OK;
}

static void put_content(sc_json *json, sc_str text, sc_str png)
{
    sc_json_begin_array(sc_json_key(json, "content"));
    sc_json_begin_object(json);
    edit_put_string(json, "type", "text");
    sc_json_str(sc_json_key(json, "text"), text);
    sc_json_end_object(json);
    if (png.size) {
        sc_json_begin_object(json);
        edit_put_string(json, "type", "image");
        edit_put_string(json, "mimeType", "image/png");
        sc_json_str(sc_json_key(json, "data"), png);
        sc_json_end_object(json);
    }
    sc_json_end_array(json);
}

static void put_outcome(mcp_request *request, const sc_json_value *reply)
{
    const sc_json_value *result = sc_json_member(reply, "result"), *error = sc_json_member(reply, "error");
    sc_json *json = &request->result;
    sc_text text;
    sc_text_init(&text, request->session->context);
    if (result) {
        sc_json rest = SC_JSON(&text);
        sc_json_begin_object(&rest);
        put_members(&rest, result, "png");
        sc_json_end_object(&rest);
        sc_json_raw(sc_json_key(json, "structuredContent"), sc_text_str(&text));
    } else if (error) {
        sc_text_format(&text, "%s: %s", text_of(sc_json_member(error, "data"), "kind").data,
                       text_of(error, "message").data);
    } else {
        sc_text_add(&text, sc_str_from(request->error.message));
    }
    put_content(json, sc_text_str(&text), text_of(result, "png"));
    edit_put_bool(json, "isError", !result);
    if (text.status != SCRIM_OK)
        json->out->status = text.status;
    sc_text_release(&text);
}

/* By the tool's name or the method's own. */
static const sc_json_value *find_method(const mcp_session *session, sc_str wanted)
{
    const sc_json_value *method;
    char name[MOST_NAME];
    for (size_t i = 0; (method = sc_json_item(session->methods, i)); i++)
        if (name_tool(method, name) &&
            (sc_str_equal(wanted, sc_str_from(name)) || sc_str_equal(wanted, text_of(method, "name"))))
            break;
    return method;
}

scrim_status mcp_call_tool(mcp_request *request)
{
    mcp_session *session = request->session;
    const sc_json_value *arguments = sc_json_member(request->parameters, "arguments"), *reply = NULL;
    sc_str name = text_of(request->parameters, "name");
    SC_TRY(read_catalogue(session, &request->error));
    const sc_json_value *method = find_method(session, name);
    if (!method)
        return sc_fail(&request->error, SCRIM_ERROR_ARGUMENT, "there is no tool \"%s\"", name.data);
    scrim_status status =
        call_service(session, text_of(method, "name"), arguments ? arguments->source : SC_STR("{}"),
                     request->arena, &reply, &request->error);
    put_outcome(request, status == SCRIM_OK ? reply : NULL);
    return SCRIM_OK;
}

#include "dispatch.h"

#include "method.h"

static const edit_fault parse_error = {-32700, "parse"}, invalid_request = {-32600, "request"},
                        unknown_method = {-32601, "method"}, invalid_parameters = {-32602, "parameters"};

static edit_fault fault_of(scrim_status status)
{
    static const edit_fault faults[] = {
        [SCRIM_ERROR_ARGUMENT] = {-32001, "refused"},   [SCRIM_ERROR_NOT_FOUND] = {-32002, "not-found"},
        [SCRIM_ERROR_STALE] = {-32003, "stale"},        [SCRIM_ERROR_CONFLICT] = {-32004, "conflict"},
        [SCRIM_ERROR_FORMAT] = {-32005, "format"},      [SCRIM_ERROR_IO] = {-32006, "io"},
        [SCRIM_ERROR_LIMIT] = {-32007, "limit"},        [SCRIM_ERROR_MEMORY] = {-32008, "memory"},
        [SCRIM_ERROR_CANCELLED] = {-32009, "cancelled"}};
    return (size_t)status < SC_COUNT(faults) && faults[status].kind ? faults[status]
                                                                    : (edit_fault){-32603, "internal"};
}

/* Leaves the reply open, awaiting the value of `member`. */
static void begin_reply(sc_text *out, const sc_json_value *id, const char *member)
{
    sc_text_add(out, SC_STR("{\"jsonrpc\":\"2.0\",\"id\":"));
    sc_text_add(out, id ? id->source : SC_STR("null"));
    sc_text_format(out, ",\"%s\":", member);
}

static void write_error(sc_text *out, const sc_json_value *id, edit_fault what, const char *message)
{
    begin_reply(out, id, "error");
    sc_json json = SC_JSON(out);
    sc_json_begin_object(&json);
    sc_json_int(sc_json_key(&json, "code"), what.code);
    edit_put_string(&json, "message", message);
    sc_json_begin_object(sc_json_key(&json, "data"));
    edit_put_string(&json, "kind", what.kind);
    sc_json_end_object(&json);
    sc_json_end_object(&json);
    sc_text_add_char(out, '}');
}

static bool is_id(const sc_json_value *id)
{
    return sc_json_is(id, SC_JSON_STRING) || sc_json_is(id, SC_JSON_NUMBER) || sc_json_is(id, SC_JSON_NULL);
}

/* NULL if it is a well-formed request. */
static const char *malformation(const sc_json_value *request)
{
    const sc_json_value *version = sc_json_member(request, "jsonrpc"), *id = sc_json_member(request, "id");
    const sc_json_value *parameters = sc_json_member(request, "params");
    if (!sc_json_is(request, SC_JSON_OBJECT))
        return "a request must be an object";
    if (!sc_json_text(version) || strcmp(sc_json_text(version), "2.0") != 0)
        return "`jsonrpc` must be \"2.0\"";
    if (id && !is_id(id))
        return "`id` must be a string or a number";
    if (!sc_json_text(sc_json_member(request, "method")))
        return "`method` must be a string";
    if (parameters && !sc_json_is(parameters, SC_JSON_OBJECT) && !sc_json_is(parameters, SC_JSON_ARRAY) &&
        !sc_json_is(parameters, SC_JSON_NULL))
        return "`params` must be an object";
    return NULL;
}

static scrim_status find_method(edit_call *call, const char *name)
{
    for (size_t i = 0; i < call->service->groups.count; i++) {
        call->state = call->service->groups.data[i].state;
        for (call->method = call->service->groups.data[i].methods; call->method->name; call->method++)
            if (strcmp(call->method->name, name) == 0)
                return SCRIM_OK;
    }
    return sc_fail(&call->error, SCRIM_ERROR_NOT_FOUND, "there is no method \"%s\"; rpc.discover lists them",
                   name);
}

/* Returns a code of 0 once the call's result is whole. */
static edit_fault run(edit_call *call, const char *name)
{
    if (find_method(call, name) != SCRIM_OK)
        return unknown_method;
    scrim_status status = edit_check_parameters(call);
    if (status != SCRIM_OK)
        return status == SCRIM_ERROR_ARGUMENT ? invalid_parameters : fault_of(status);
    sc_json_begin_object(&call->result);
    status = call->method->run(call);
    sc_json_end_object(&call->result);
    if (status == SCRIM_OK && call->result.out->status != SCRIM_OK)
        status = sc_fail(&call->error, SCRIM_ERROR_MEMORY,
                         "the call was made, but its result does not fit in memory");
    return status == SCRIM_OK ? (edit_fault){0} : fault_of(status);
}

edit_fault edit_invoke(edit_client *client, const char *method, const sc_json_value *parameters,
                       sc_text *result, scrim_error *error)
{
    edit_call call = {client,
                      client->service,
                      .parameters = parameters,
                      .batch = SCRIM_BATCH(.op_count = 0),
                      .arena = SC_ARENA(client->service->context),
                      .result = SC_JSON(result)};
    edit_fault outcome = run(&call, method);
    sc_arena_release(&call.arena);
    if (outcome.code)
        *error = call.error;
    return outcome;
}

/* Appends the reply, if the request has an id or is malformed. */
static void answer(edit_client *client, const sc_json_value *request, sc_text *out)
{
    const sc_json_value *id = sc_json_member(request, "id");
    const char *malformed = malformation(request);
    if (malformed) {
        write_error(out, is_id(id) ? id : NULL, invalid_request, malformed);
        return;
    }
    sc_text result;
    sc_text_init(&result, client->service->context);
    scrim_error why;
    edit_fault outcome = edit_invoke(client, sc_json_text(sc_json_member(request, "method")),
                                     sc_json_member(request, "params"), &result, &why);
    edit_service_settle(client->service);
    if (id && outcome.code) {
        write_error(out, id, outcome, why.message);
    } else if (id) {
        begin_reply(out, id, "result");
        sc_text_add(out, sc_text_str(&result));
        sc_text_add_char(out, '}');
    }
    sc_text_release(&result);
}

static void answer_all(edit_client *client, const sc_json_value *requests, sc_text *out)
{
    for (size_t i = 0; i < sc_json_count(requests); i++) {
        const sc_json_value *request = sc_json_item(requests, i);
        if (sc_json_member(request, "id") || malformation(request))
            sc_text_add_char(out, out->size ? ',' : '[');
        answer(client, request, out);
    }
    if (out->size)
        sc_text_add_char(out, ']');
}

/* Releases `out`. The reply that stands in for one too large is short enough to need no memory. */
static void send_reply(edit_client *client, const sc_json_value *id, sc_text *out)
{
    if (out->size)
        sc_text_add_char(out, '\n');
    if (out->status != SCRIM_OK) {
        sc_text_release(out);
        sc_text_init(out, client->service->context);
        write_error(out, is_id(id) ? id : NULL, fault_of(SCRIM_ERROR_MEMORY),
                    "the reply does not fit in memory");
        sc_text_add_char(out, '\n');
    }
    if (out->size && out->status == SCRIM_OK)
        edit_client_send(client, sc_text_str(out));
    sc_text_release(out);
}

void edit_dispatch(edit_client *client, sc_str message)
{
    sc_text out;
    sc_text_init(&out, client->service->context);
    sc_arena arena = SC_ARENA(client->service->context);
    const sc_json_value *parsed;
    scrim_error why;
    scrim_status status = sc_json_read(&arena, message, &parsed, &why);
    if (status != SCRIM_OK) {
        write_error(&out, NULL, status == SCRIM_ERROR_FORMAT ? parse_error : fault_of(status), why.message);
    } else if (sc_json_count(parsed)) {
        answer_all(client, parsed, &out);
    } else {
        answer(client, parsed, &out);
    }
    send_reply(client, sc_json_member(parsed, "id"), &out);
    sc_arena_release(&arena);
    edit_service_notify(client->service);
}

void edit_refuse_message(edit_client *client, const scrim_error *why)
{
    sc_text out;
    sc_text_init(&out, client->service->context);
    write_error(&out, NULL, fault_of(why->status), why->message);
    send_reply(client, NULL, &out);
}

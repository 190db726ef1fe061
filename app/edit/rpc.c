#include "rpc.h"

#include "method.h"

static const edit_fault parse_error = {-32700, "parse"}, invalid_request = {-32600, "request"};

edit_fault edit_fault_of(scrim_status status)
{
    static const edit_fault faults[] = {[SCRIM_OK] = {0, ""},
                                        [SCRIM_ERROR_ARGUMENT] = {-32001, "refused"},
                                        [SCRIM_ERROR_NOT_FOUND] = {-32002, "not-found"},
                                        [SCRIM_ERROR_STALE] = {-32003, "stale"},
                                        [SCRIM_ERROR_CONFLICT] = {-32004, "conflict"},
                                        [SCRIM_ERROR_FORMAT] = {-32005, "format"},
                                        [SCRIM_ERROR_IO] = {-32006, "io"},
                                        [SCRIM_ERROR_LIMIT] = {-32007, "limit"},
                                        [SCRIM_ERROR_MEMORY] = {-32008, "memory"},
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

/* Appends the reply, if the request has an id or is malformed. */
static void answer(const edit_responder *responder, const sc_json_value *request, sc_text *out)
{
    const sc_json_value *id = sc_json_member(request, "id");
    const char *malformed = malformation(request);
    if (malformed) {
        write_error(out, is_id(id) ? id : NULL, invalid_request, malformed);
        return;
    }
    sc_text result;
    sc_text_init(&result, responder->context);
    scrim_error why;
    edit_fault outcome = responder->invoke(responder->user, sc_json_text(sc_json_member(request, "method")),
                                           sc_json_member(request, "params"), &result, &why);
    if (id && outcome.code) {
        write_error(out, id, outcome, why.message);
    } else if (id) {
        begin_reply(out, id, "result");
        sc_text_add(out, sc_text_str(&result));
        sc_text_add_char(out, '}');
    }
    sc_text_release(&result);
}

static void answer_all(const edit_responder *responder, const sc_json_value *requests, sc_text *out)
{
    for (size_t i = 0; i < sc_json_count(requests); i++) {
        const sc_json_value *request = sc_json_item(requests, i);
        if (sc_json_member(request, "id") || malformation(request))
            sc_text_add_char(out, out->size ? ',' : '[');
        answer(responder, request, out);
    }
    if (out->size)
        sc_text_add_char(out, ']');
}

/* Releases `out`. The reply that stands in for one too large is short enough to need no memory. */
static void send_reply(const edit_responder *responder, const sc_json_value *id, sc_text *out)
{
    if (out->size)
        sc_text_add_char(out, '\n');
    if (out->status != SCRIM_OK) {
        sc_text_release(out);
        sc_text_init(out, responder->context);
        write_error(out, is_id(id) ? id : NULL, edit_fault_of(SCRIM_ERROR_MEMORY),
                    "the reply does not fit in memory");
        sc_text_add_char(out, '\n');
    }
    if (out->size && out->status == SCRIM_OK)
        (void)responder->writer.write(responder->writer.user, out->data, out->size);
    sc_text_release(out);
}

void edit_respond(const edit_responder *responder, sc_str message)
{
    sc_text out;
    sc_text_init(&out, responder->context);
    sc_arena arena = SC_ARENA(responder->context);
    const sc_json_value *parsed;
    scrim_error why;
    scrim_status status = sc_json_read(&arena, message, &parsed, &why);
    if (status != SCRIM_OK) {
        write_error(&out, NULL, status == SCRIM_ERROR_FORMAT ? parse_error : edit_fault_of(status),
                    why.message);
    } else if (sc_json_count(parsed)) {
        answer_all(responder, parsed, &out);
    } else {
        answer(responder, parsed, &out);
    }
    send_reply(responder, sc_json_member(parsed, "id"), &out);
    sc_arena_release(&arena);
    if (responder->after)
        responder->after(responder->user);
}

void edit_refuse(const edit_responder *responder, const scrim_error *why)
{
    sc_text out;
    sc_text_init(&out, responder->context);
    write_error(&out, NULL, edit_fault_of(why->status), why->message);
    send_reply(responder, NULL, &out);
}

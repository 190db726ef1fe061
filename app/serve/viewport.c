/* Methods that only a browser tab can answer. The server passes the question on, and serves the others
 * meanwhile. */
#include "server.h"

enum { ANSWER_WITHIN_MS = 20000 };

static serve_peer *latest_tab(const serve_server *server, const serve_peer *asker)
{
    serve_peer *latest = NULL;
    for (serve_peer *peer = server->peers; peer; peer = peer->next)
        if (peer != asker && peer->attached > (latest ? latest->attached : 0))
            latest = peer;
    return latest;
}

bool serve_question_is_open(serve_peer *peer)
{
    serve_question *question = &peer->question;
    if (!question->id || question->settled)
        return false;
    if (!question->tab)
        sc_fail(&question->failure, SCRIM_ERROR_IO, "the browser tab closed before it answered");
    else if (sc_os_milliseconds() > question->deadline_ms)
        sc_fail(&question->failure, SCRIM_ERROR_IO, "the browser tab did not answer; it may be hidden");
    question->settled = question->failure.status != SCRIM_OK;
    return !question->settled;
}

static scrim_status give_answer(edit_call *call, serve_question *question)
{
    const sc_json_value *answer = question->answer;
    for (uint32_t i = 0; answer && i < answer->count; i++)
        sc_json_raw(sc_json_key(&call->result, answer->items[i].key), answer->items[i].source);
    call->error = question->failure;
    sc_arena_release(&question->arena);
    *question = (serve_question){.arena = question->arena};
    return call->error.status;
}

/* The question joins the tab's notices, so it follows the patches of every earlier edit. */
static void put_question(const edit_call *call, serve_peer *tab, uint64_t id)
{
    tab->client.patches_held = false;
    sc_json json = SC_JSON(&tab->client.notices);
    sc_json_begin_object(&json);
    edit_put_string(&json, "jsonrpc", "2.0");
    edit_put_string(&json, "method", "viewport.asked");
    sc_json_begin_object(sc_json_key(&json, "params"));
    edit_put_count(&json, "request", id);
    edit_put_string(&json, "method", strchr(call->method->name, '.') + 1);
    sc_json_begin_object(sc_json_key(&json, "params"));
    for (const edit_parameter *parameter = call->method->parameters; parameter->name; parameter++)
        if (edit_has(call, parameter->name))
            sc_json_raw(sc_json_key(&json, parameter->name),
                        sc_json_member(call->parameters, parameter->name)->source);
    while (json.depth)
        sc_json_end_object(&json);
    sc_text_add_char(json.out, '\n');
}

static scrim_status ask(edit_call *call)
{
    serve_server *server = call->state;
    serve_peer *asker = serve_peer_of(call), *tab = latest_tab(server, asker);
    serve_question *question = &asker->question;
    if (question->settled)
        return give_answer(call, question);
    if (asker->in_batch)
        return sc_fail(&call->error, SCRIM_ERROR_ARGUMENT, "%s must be a message of its own",
                       call->method->name);
    if (!tab)
        return sc_fail(&call->error, SCRIM_ERROR_NOT_FOUND,
                       "no browser tab shows the editor; open the address that scrim printed");
    question->id = ++server->last_id;
    question->tab = tab;
    question->deadline_ms = sc_os_milliseconds() + ANSWER_WITHIN_MS;
    put_question(call, tab, question->id);
    call->client->postponed = true;
    return SCRIM_OK;
}

static scrim_status attach(edit_call *call)
{
    serve_server *server = call->state;
    serve_peer_of(call)->attached = ++server->last_id;
    return SCRIM_OK;
}

static void settle(serve_question *question, const edit_call *call)
{
    sc_str text = sc_arena_str(&question->arena, sc_str_from(edit_string(call, "result")));
    question->settled = true;
    if (edit_has(call, "error")) {
        sc_fail(&question->failure, SCRIM_ERROR_ARGUMENT, "%s", edit_string(call, "error"));
    } else if (!text.data || sc_json_read(&question->arena, text, &question->answer, NULL) != SCRIM_OK ||
               !sc_json_is(question->answer, SC_JSON_OBJECT)) {
        question->answer = NULL;
        sc_fail(&question->failure, SCRIM_ERROR_FORMAT, "the browser tab's answer is no JSON object");
    }
}

static scrim_status answer(edit_call *call)
{
    const serve_server *server = call->state;
    for (serve_peer *asker = server->peers; asker; asker = asker->next) {
        serve_question *question = &asker->question;
        if (question->tab == serve_peer_of(call) && question->id == edit_count(call, "request", 0) &&
            !question->settled) {
            settle(question, call);
            return SCRIM_OK;
        }
    }
    return sc_fail(&call->error, SCRIM_ERROR_NOT_FOUND, "no one awaits that answer");
}

/* clang-format off */
#define INSPECTION "focused_view; previews, each with preview, doc, edit_target, generation, " \
                   "projection_ready, selection and views."

const edit_method serve_viewport_methods[] = {
    {"viewport.inspect", ask, EDIT_READS, "Says what the user's browser tab shows and has selected.",
     INSPECTION, {{0}}},
    {"viewport.show", ask, EDIT_WRITES, "Brings a document forward in the user's browser tab.", INSPECTION,
     {EDIT_DOC}},
    {"viewport.screenshot", ask, EDIT_READS, "Takes a picture of a view in the user's browser tab.",
     "view, preview, doc, generation, width, height; png, in base 64.",
     {EDIT_TAKES("view", COUNT, "As viewport.inspect gave it. The default is the focused one."),
      EDIT_TAKES("frame", STRING, "A prim to aim the camera at first.")}},
    {"viewport.attach", attach, EDIT_READS, "Makes this client the one that is sent viewport.asked.",
     "Nothing.", {{0}}},
    {"viewport.answer", answer, EDIT_READS, "Answers viewport.asked.", "Nothing.",
     {EDIT_NEEDS("request", COUNT, "As it was asked."), EDIT_TAKES("result", STRING, "An object, as JSON."),
      EDIT_TAKES("error", STRING, "Why there is no result.")}},
    {0}};
/* clang-format on */

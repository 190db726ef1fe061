/* What clients may do: in the editor nothing outside its folder, and in the viewer nothing but look at its
 * file. */
#include "server.h"

static bool starts_with_any(const char *name, const char *const *prefixes)
{
    while (*prefixes && !sc_str_starts(sc_str_from(name), sc_str_from(*prefixes)))
        prefixes++;
    return *prefixes;
}

static bool names_a_file(const scrim_op *op)
{
    return op->kind == SCRIM_OP_REPLACE_SOURCE || op->kind == SCRIM_OP_RESTORE ||
           op->kind == SCRIM_OP_SET_PAYLOAD || op->kind == SCRIM_OP_ATTACH_COMPONENT ||
           (op->kind == SCRIM_OP_ADD_PRIM && op->text) ||
           sc_str_starts(sc_str_from(op->type_name), SC_STR("asset"));
}

static bool only_looks(const serve_server *server, const edit_call *call)
{
    static const char *const harmless[] = {"document.undo",  "document.redo",
                                           "document.poll",  "document.reload",
                                           "document.close", "world.",
                                           "preview.",       "viewport.",
                                           "sim.",           NULL};
    const char *method = call->method->name;
    if (strcmp(method, "document.open") == 0)
        return strcmp(edit_string(call, "path"), server->file) == 0;
    if (strcmp(method, "document.apply") != 0)
        return call->method->read_only || starts_with_any(method, harmless);
    for (size_t i = 0; i < call->batch.op_count; i++)
        if (names_a_file(&call->batch.ops[i]))
            return false;
    return strcmp(edit_string(call, "layer"), "@root@") != 0;
}

/* A preview closes with the socket that opened it. */
static scrim_status open_own_preview(edit_call *call)
{
    serve_peer *peer = serve_peer_of(call);
    if (!SC_RESERVE(call->service->context, &peer->previews, 1))
        return sc_fail(&call->error, SCRIM_ERROR_MEMORY, "out of memory");
    SC_TRY(call->method->run(call));
    uint64_t newest = 0;
    const scrim_projection *projection;
    for (size_t i = 0; (projection = scrim_world_projection(call->service->world, i)); i++)
        if (scrim_projection_describe(projection)->id > newest)
            newest = scrim_projection_describe(projection)->id;
    peer->previews.data[peer->previews.count++] = newest;
    return SCRIM_OK;
}

scrim_status serve_guard(void *user, edit_call *call)
{
    static const char *const announced[] = {
        "document.save", "document.reload", "proposal.", "world.mount", "world.unmount",
        "sim.play",      "sim.pause",       "sim.step",  "sim.stop",    NULL};
    serve_server *server = user;
    const edit_method *method = call->method;
    if (!*server->file)
        SC_TRY(serve_fence_call(server->folder, call));
    else if (!only_looks(server, call))
        return sc_fail(&call->error, SCRIM_ERROR_ARGUMENT,
                       "scrim view only shows its file; `scrim serve` edits a folder");
    if (!method->read_only && starts_with_any(method->name, announced))
        server->documents_changed = true;
    return strcmp(method->name, "preview.open") == 0 ? open_own_preview(call) : method->run(call);
}

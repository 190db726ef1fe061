/* What clients may do: in the editor nothing outside its folder, and in the viewer nothing but look at its
 * file. What stages refer to is fenced by the registry's root folder. */
#include <sys/stat.h>

#include "asset/address.h"
#include "document/document.h"
#include "server.h"

enum { MOST_STORE_DEPTH = 64 };

static bool starts_with_any(const char *name, const char *const *prefixes)
{
    while (*prefixes && !sc_str_starts(sc_str_from(name), sc_str_from(*prefixes)))
        prefixes++;
    return *prefixes;
}

static bool holds(const serve_server *server, const char *real)
{
    return sc_address_is_under(sc_str_from(real), (sc_str){server->folder, strlen(server->folder)});
}

static scrim_status refuse_outside(const char *path, scrim_error *error)
{
    return sc_fail(error, SCRIM_ERROR_ARGUMENT, "%s: it lies outside the folder that is served", path);
}

scrim_status serve_place(const serve_server *server, const char *path, char real[SC_OS_MAX_NAME],
                         scrim_error *error)
{
    char whole[SC_OS_MAX_NAME], existing[SC_OS_MAX_NAME];
    bool absolute = *path == '/';
    if (snprintf(whole, sizeof whole, "%s/%s", absolute ? "" : server->folder, path + absolute) >=
        (int)sizeof whole)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "the path is too long");
    memcpy(existing, whole, strlen(whole) + 1);
    while (*existing && !sc_os_exists(existing))
        *strrchr(existing, '/') = '\0';
    const char *rest = whole + strlen(existing);
    /* A link that leads nowhere has no real name. */
    if (!sc_os_real_name(*existing ? existing : "/", real) || !holds(server, real) || strstr(rest, "/../") ||
        sc_str_ends(sc_str_from(rest), SC_STR("/..")))
        return refuse_outside(path, error);
    size_t size = strlen(real);
    if (size + strlen(rest) >= SC_OS_MAX_NAME)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "the path is too long");
    memcpy(real + size, rest, strlen(rest) + 1);
    return SCRIM_OK;
}

scrim_status serve_place_visible(const serve_server *server, const char *path, char real[SC_OS_MAX_NAME],
                                 scrim_error *error)
{
    SC_TRY(serve_place(server, path, real, error));
    if (strstr(real + strlen(server->folder) - 1, "/."))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "%s: hidden files and folders are not written", path);
    return SCRIM_OK;
}

scrim_status serve_place_own(const serve_server *server, const char *path, char real[SC_OS_MAX_NAME],
                             scrim_error *error)
{
    SC_TRY(serve_place(server, path, real, error));
    const char *inside = real + strlen(server->folder);
    if (!*inside || strcmp(inside + 1, path) != 0)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "%s: it is a link, or lies behind one", path);
    return SCRIM_OK;
}

typedef struct link_search {
    char path[SC_OS_MAX_NAME];
    unsigned depth;
    bool found; /* and then `path` names it */
} link_search;

static bool look_for_link(void *user, const char *name, bool is_folder)
{
    link_search *search = user;
    size_t size = strlen(search->path), room = sizeof search->path - size;
    struct stat info;
    (void)is_folder;
    search->found =
        snprintf(search->path + size, room, "/%s", name) >= (int)room || search->depth == MOST_STORE_DEPTH;
    if (!search->found && lstat(search->path, &info) == 0) {
        search->found = S_ISLNK(info.st_mode);
        search->depth++;
        if (S_ISDIR(info.st_mode))
            sc_os_list_folder(search->path, look_for_link, search);
        search->depth--;
    }
    if (!search->found)
        search->path[size] = '\0';
    return !search->found;
}

/* A file's journal and runtime layer go to a .lunco beside or above it, where a link could lead them out. */
static scrim_status check_stores(const serve_server *server, const char *file, scrim_error *error)
{
    link_search search = {0};
    snprintf(search.path, sizeof search.path, "%s", file);
    for (char *slash; (slash = strrchr(search.path, '/')) && (*slash = '\0', holds(server, search.path));)
        if (!look_for_link(&search, ".lunco", true))
            return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                           "%s: a link here could lead outside the folder that is served", search.path);
    return SCRIM_OK;
}

static scrim_status replace_parameter(edit_call *call, const char *name, const char *value)
{
    const sc_json_value *given = call->parameters;
    sc_json_value *copy = sc_arena_copy(&call->arena, given, 1, sizeof *given);
    sc_json_value *members = sc_arena_copy(&call->arena, given->items, given->count, sizeof *given);
    sc_str text = sc_arena_str(&call->arena, sc_str_from(value));
    if (!copy || !members || !text.data)
        return sc_fail(&call->error, SCRIM_ERROR_MEMORY, "out of memory");
    sc_json_value *member = members + (sc_json_member(given, name) - given->items);
    member->text = text.data;
    member->count = (uint32_t)text.size;
    copy->items = members;
    call->parameters = copy;
    return SCRIM_OK;
}

/* Checks where a parameter leads, and makes a relative one start from the folder. */
static scrim_status confine(const serve_server *server, edit_call *call, const char *name, bool writes)
{
    const char *given = edit_string(call, name), *path = given;
    char real[SC_OS_MAX_NAME], whole[2 * SC_OS_MAX_NAME];
    sc_whereabouts found;
    if (!strstr(given, "://")) {
        SC_TRY(serve_place(server, given, real, &call->error));
        snprintf(whole, sizeof whole, "%s/%s", server->folder, given);
        SC_TRY(replace_parameter(call, name, *given == '/' ? given : whole));
        path = edit_string(call, name);
    }
    /* The registry takes ".." away before it follows links, so it has the last word on where this is. */
    SC_TRY(sc_registry_locate(call->service->registry, path, false, &found, &call->error));
    path = sc_token_text(call->service->context, found.file);
    SC_TRY((writes ? serve_place_visible : serve_place)(server, path, real, &call->error));
    return check_stores(server, real, &call->error);
}

static scrim_status check_editing(const serve_server *server, edit_call *call)
{
    const char *method = call->method->name;
    char real[SC_OS_MAX_NAME];
    if (strcmp(method, "document.open") == 0 || strcmp(method, "document.request") == 0)
        return confine(server, call, "path", false);
    if (strcmp(method, "twin.open") == 0) {
        SC_TRY(serve_place(server, edit_string(call, "folder"), real, &call->error));
        return replace_parameter(call, "folder", real);
    }
    if (strcmp(method, "document.save") != 0)
        return SCRIM_OK;
    if (edit_has(call, "path"))
        return confine(server, call, "path", true);
    const char *file = scrim_document_describe(call->document)->file;
    return file ? serve_place_visible(server, file, real, &call->error) : SCRIM_OK;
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
        SC_TRY(check_editing(server, call));
    else if (!only_looks(server, call))
        return sc_fail(&call->error, SCRIM_ERROR_ARGUMENT,
                       "scrim view only shows its file; `scrim serve` edits a folder");
    if (!method->read_only && starts_with_any(method->name, announced))
        server->documents_changed = true;
    return strcmp(method->name, "preview.open") == 0 ? open_own_preview(call) : method->run(call);
}

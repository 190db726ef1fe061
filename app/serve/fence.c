#include "fence.h"

#include <stdio.h>
#include <sys/stat.h>

#include "asset/address.h"
#include "base/os_write.h"
#include "document/document.h"

enum { MOST_STORE_DEPTH = 64 };

scrim_status serve_find_folder(const char *given, char folder[SC_OS_MAX_NAME], scrim_error *error)
{
    struct stat info;
    if (!sc_os_real_name(given, folder) || stat(folder, &info) != 0)
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s: no such folder", given);
    if (!S_ISDIR(info.st_mode))
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s: it is no folder; `scrim view` shows one file",
                       given);
    if (!folder[1])
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "name a project's folder, not the whole disk");
    return SCRIM_OK;
}

static bool holds(const char *folder, const char *real)
{
    return sc_address_is_under(sc_str_from(real), sc_str_from(folder));
}

static scrim_status refuse_outside(const char *path, scrim_error *error)
{
    return sc_fail(error, SCRIM_ERROR_ARGUMENT, "%s: it lies outside the project's folder", path);
}

scrim_status serve_place(const char *folder, const char *path, char real[SC_OS_MAX_NAME], scrim_error *error)
{
    char whole[SC_OS_MAX_NAME], existing[SC_OS_MAX_NAME];
    bool absolute = *path == '/';
    if (snprintf(whole, sizeof whole, "%s/%s", absolute ? "" : folder, path + absolute) >= (int)sizeof whole)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "the path is too long");
    memcpy(existing, whole, strlen(whole) + 1);
    while (*existing && !sc_os_exists(existing))
        *strrchr(existing, '/') = '\0';
    const char *rest = whole + strlen(existing);
    /* A link that leads nowhere has no real name. */
    if (!sc_os_real_name(*existing ? existing : "/", real) || !holds(folder, real) || strstr(rest, "/../") ||
        sc_str_ends(sc_str_from(rest), SC_STR("/..")))
        return refuse_outside(path, error);
    size_t size = strlen(real);
    if (size + strlen(rest) >= SC_OS_MAX_NAME)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "the path is too long");
    memcpy(real + size, rest, strlen(rest) + 1);
    return SCRIM_OK;
}

scrim_status serve_place_visible(const char *folder, const char *path, char real[SC_OS_MAX_NAME],
                                 scrim_error *error)
{
    SC_TRY(serve_place(folder, path, real, error));
    if (strstr(real + strlen(folder) - 1, "/."))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "%s: hidden files and folders are not written", path);
    return SCRIM_OK;
}

scrim_status serve_place_own(const char *folder, const char *path, char real[SC_OS_MAX_NAME],
                             scrim_error *error)
{
    SC_TRY(serve_place(folder, path, real, error));
    const char *inside = real + strlen(folder);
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
static scrim_status check_stores(const char *folder, const char *file, scrim_error *error)
{
    link_search search = {0};
    snprintf(search.path, sizeof search.path, "%s", file);
    for (char *slash; (slash = strrchr(search.path, '/')) && (*slash = '\0', holds(folder, search.path));)
        if (!look_for_link(&search, ".lunco", true))
            return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                           "%s: a link here could lead outside the project's folder", search.path);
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

/* Checks where a parameter leads, and makes a relative one start from the folder. A page has no other way to
 * make a folder than to write into it. */
static scrim_status confine(const char *folder, edit_call *call, const char *name, bool writes)
{
    const char *given = edit_string(call, name), *path = given;
    char real[SC_OS_MAX_NAME], whole[2 * SC_OS_MAX_NAME];
    sc_whereabouts found;
    if (!strstr(given, "://")) {
        SC_TRY((writes ? serve_place_visible : serve_place)(folder, given, real, &call->error));
        if (writes)
            SC_TRY(sc_os_make_folder_for(real, &call->error));
        snprintf(whole, sizeof whole, "%s/%s", folder, given);
        SC_TRY(replace_parameter(call, name, *given == '/' ? given : whole));
        path = edit_string(call, name);
    }
    /* The registry takes ".." away before it follows links, so it has the last word on where this is. */
    SC_TRY(sc_registry_locate(call->service->registry, path, false, &found, &call->error));
    path = sc_token_text(call->service->context, found.file);
    SC_TRY((writes ? serve_place_visible : serve_place)(folder, path, real, &call->error));
    return check_stores(folder, real, &call->error);
}

scrim_status serve_fence_call(const char *folder, edit_call *call)
{
    const char *method = call->method->name;
    char real[SC_OS_MAX_NAME];
    if (strcmp(method, "document.open") == 0 || strcmp(method, "document.request") == 0)
        return confine(folder, call, "path", false);
    if (strcmp(method, "twin.open") == 0) {
        SC_TRY(serve_place(folder, edit_string(call, "folder"), real, &call->error));
        return replace_parameter(call, "folder", real);
    }
    if (strcmp(method, "document.save") != 0)
        return SCRIM_OK;
    if (edit_has(call, "path"))
        return confine(folder, call, "path", true);
    const char *file = scrim_document_describe(call->document)->file;
    return file ? serve_place_visible(folder, file, real, &call->error) : SCRIM_OK;
}

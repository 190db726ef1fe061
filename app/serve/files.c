/* The folder's files: their list, and noticing when it changes. */
#include <math.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "base/os_write.h"
#include "server.h"

enum {
    MOST_ENTRIES = 50000,
    MOST_DEPTH = 32,
    WALK_EVERY_MS = 500,
    REST_PER_WALK = 30 /* a large folder is looked through less often */
};

typedef struct listed {
    const char *path;
    uint64_t size;
    int64_t modified;
} listed;

typedef struct walk {
    const serve_server *server;
    sc_arena *arena; /* NULL if only the digest is wanted */
    SC_VEC(listed) files;
    char path[SC_OS_MAX_NAME];
    size_t entries, depth;
    bool truncated;
    uint64_t digest; /* a sum, as folders list in any order */
} walk;

static void note_file(walk *w)
{
    char real[SC_OS_MAX_NAME];
    struct stat info;
    if (lstat(w->path, &info) != 0 ||
        (S_ISLNK(info.st_mode) &&
         (serve_place(w->server->folder, w->path, real, NULL) != SCRIM_OK || stat(real, &info) != 0)) ||
        !S_ISREG(info.st_mode))
        return;
    const char *path = w->path + strlen(w->server->folder) + 1;
    if (!w->arena) {
        w->digest += sc_hash_bytes(sc_os_stamp(w->path), path, strlen(path));
        return;
    }
    listed file = {sc_arena_str(w->arena, sc_str_from(path)).data, (uint64_t)info.st_size, info.st_mtime};
    w->truncated |= !file.path || !SC_PUSH(w->arena->context, &w->files, file);
}

static bool visit(void *user, const char *name, bool is_folder)
{
    walk *w = user;
    size_t size = strlen(w->path), room = sizeof w->path - size;
    if (*name == '.')
        return true;
    if (++w->entries > MOST_ENTRIES || snprintf(w->path + size, room, "/%s", name) >= (int)room ||
        (is_folder && w->depth == MOST_DEPTH)) {
        w->truncated = true;
    } else if (is_folder) {
        w->depth++;
        sc_os_list_folder(w->path, visit, w);
        w->depth--;
    } else {
        note_file(w);
    }
    w->path[size] = '\0';
    return w->entries <= MOST_ENTRIES;
}

static void walk_folder(walk *w)
{
    memcpy(w->path, w->server->folder, sizeof w->path);
    sc_os_list_folder(w->server->folder, visit, w);
}

bool serve_files_changed(serve_server *server)
{
    double start = sc_os_milliseconds();
    if (start < server->next_walk_ms)
        return false;
    walk w = {.server = server};
    walk_folder(&w);
    double now = sc_os_milliseconds();
    server->next_walk_ms = now + fmax(WALK_EVERY_MS, REST_PER_WALK * (now - start));
    bool changed = w.digest != server->files_digest;
    server->files_digest = w.digest;
    return changed;
}

static const char *kind_of(const char *path)
{
    static const char *const stages[] = {".usd", ".usda", ".usdc", ".usdz"};
    static const char *const images[] = {".png", ".jpg", ".jpeg", ".webp", ".bmp",
                                         ".tga", ".exr", ".hdr",  ".tif",  ".tiff"};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < SC_COUNT(stages); i++)
        if (strcasecmp(extension, stages[i]) == 0)
            return "stage";
    for (size_t i = 0; extension && i < SC_COUNT(images); i++)
        if (strcasecmp(extension, images[i]) == 0)
            return "image";
    return "other";
}

static int by_path(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strcmp(((const listed *)a)->path, ((const listed *)b)->path);
}

static scrim_status list(edit_call *call)
{
    sc_json *json = &call->result;
    walk w = {.server = call->state, .arena = &call->arena};
    if (!*w.server->file)
        walk_folder(&w);
    sc_sort(w.files.data, w.files.count, sizeof(listed), by_path, NULL);
    sc_json_begin_array(sc_json_key(json, "files"));
    for (size_t i = 0; i < w.files.count; i++) {
        const listed *file = &w.files.data[i];
        sc_json_begin_object(json);
        edit_put_string(json, "path", file->path);
        edit_put_count(json, "size", file->size);
        sc_json_int(sc_json_key(json, "modified"), file->modified);
        edit_put_string(json, "kind", kind_of(file->path));
        sc_json_end_object(json);
    }
    sc_json_end_array(json);
    edit_put_bool(json, "truncated", w.truncated);
    SC_VEC_FREE(call->service->context, &w.files);
    return SCRIM_OK;
}

/* clang-format off */
const edit_method serve_file_methods[] = {
    {"file.list", list, EDIT_READS, "Lists the files of the folder that is served, less hidden ones.",
     "files, each with path, size, modified and kind; truncated.", {{0}}},
    {0}};
/* clang-format on */

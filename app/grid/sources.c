#include "sources.h"

#include <sys/stat.h>
#include <time.h>

#include "grid/client/client.h"
#include "grid/usd/name.h"
#include "scrim/grid_mesh.h"

enum { BOX_FACES = 6, MOST_URL = 4096 };
#define GAP 0.5 /* between loose objects, which stand in a row, in metres */

static void close_fetched(grid_sources *s)
{
    if (s->fetched.bytes.data)
        sc_os_close(s->run->context, &s->fetched);
    s->fetched = (sc_os_file){0};
}

void grid_sources_release(grid_sources *s)
{
    close_fetched(s);
    scrim_grid_client_release(s->client);
    SC_VEC_FREE(s->run->context, &s->folders);
    SC_VEC_FREE(s->run->context, &s->files);
    sc_arena_release(&s->arena);
}

static const char *find_file(const grid_sources *s, scrim_grid_asset_kind kind, scrim_uuid id,
                             char path[PATH_MAX])
{
    for (size_t i = 0; i < s->files.count; i++)
        if (sc_uuid_equal(s->files.data[i].id, id))
            return s->files.data[i].name;
    char name[SC_GRID_FILE_NAME_SIZE];
    for (size_t i = 0; i < s->folders.count; i++)
        if (snprintf(path, PATH_MAX, "%s/%s", s->folders.data[i], sc_grid_file_name(kind, id, name)) <
                PATH_MAX &&
            sc_os_is_file(path))
            return path;
    return NULL;
}

scrim_status grid_sources_fetch(grid_sources *s, scrim_grid_asset_kind kind, scrim_uuid id,
                                scrim_bytes *asset, scrim_error *error)
{
    close_fetched(s);
    char path[PATH_MAX];
    const char *name = find_file(s, kind, id, path);
    if (name) {
        SC_TRY(sc_os_open(s->run->context, name, &s->fetched, error));
        *asset = s->fetched.bytes;
        return SCRIM_OK;
    }
    if (!s->client)
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "no file has that name");
    scrim_status status = scrim_grid_client_fetch(s->client, kind, id, 0, 0, asset, error);
    s->server_failed = status == SCRIM_ERROR_IO;
    return status;
}

/* A server that has failed one asset for half a minute gets no such patience for the next. */
static bool wait_for_server(void *user, uint32_t milliseconds)
{
    const grid_sources *s = user;
    double end = sc_os_milliseconds() + milliseconds;
    while (!s->server_failed && sc_os_milliseconds() < end && !sc_cancelled(s->run->context))
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    return !sc_cancelled(s->run->context);
}

static scrim_status open_region(grid_sources *s, const char *url)
{
    app_run *run = s->run;
    const char *const wanted[] = {SC_GRID_MANIFEST_CAPABILITY};
    if (s->client)
        return sc_fail(&run->error, SCRIM_ERROR_ARGUMENT, "only one seed URL can be given");
    scrim_grid_client_options options =
        SCRIM_GRID_CLIENT_OPTIONS(.capabilities = wanted, .capability_count = 1, .wait = wait_for_server,
                                  .user = s);
    SC_TRY(scrim_grid_client_open(run->context, url, &options, &s->client, &run->error));
    if (run->options.file_count > 1) /* the other arguments say what is wanted */
        return SCRIM_OK;
    if (!scrim_grid_client_capability(s->client, wanted[0]))
        return sc_fail(
            &run->error, SCRIM_ERROR_NOT_FOUND,
            "the region does not list its objects; name assets after its URL, as mesh:UUID or material:UUID");
    scrim_bytes manifest;
    SC_TRY(sc_grid_client_get(s->client, wanted[0], &manifest, &run->error));
    return sc_grid_within(&run->error, scrim_grid_importer_read_manifest(s->importer, manifest, &run->error),
                          "%s", wanted[0]);
}

static scrim_status open_region_from_input(grid_sources *s)
{
    char url[MOST_URL];
    if (!fgets(url, sizeof url, stdin))
        return sc_fail(&s->run->error, SCRIM_ERROR_ARGUMENT, "standard input has no seed URL");
    url[strcspn(url, "\r\n")] = '\0';
    return open_region(s, url);
}

static scrim_status add_folder(grid_sources *s, sc_str name)
{
    const char *copy = sc_arena_str(&s->arena, name).data;
    return copy && SC_PUSH(s->run->context, &s->folders, copy) ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}

static void begin_object(grid_sources *s, const char *name, scrim_uuid mesh)
{
    double start = s->loose_count ? s->object.position[0] + s->object.scale[0] / 2 + GAP : -0.5;
    s->object =
        SCRIM_GRID_UPDATE(.local_id = s->loose_count + 1, .name = name, .position = {start + 0.5},
                          .rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}, .mesh = mesh, .extra = &s->extra);
    s->extra = (scrim_grid_extra){0};
    s->next_face = 0;
    s->loose_count++;
}

static scrim_status send_object(grid_sources *s)
{
    return scrim_grid_importer_update(s->importer, &s->object, &s->run->error);
}

/* A mesh asset knows its size, if it was made from something that had one. */
static scrim_status add_mesh(grid_sources *s, const char *name, scrim_uuid id)
{
    begin_object(s, name, id);
    scrim_bytes bytes = {0};
    scrim_grid_mesh *mesh;
    if (grid_sources_fetch(s, SCRIM_GRID_ASSET_MESH, id, &bytes, &(scrim_error){0}) == SCRIM_OK &&
        scrim_grid_mesh_read(s->run->context, bytes, &mesh, NULL) == SCRIM_OK) {
        const scrim_grid_mesh_block *level = &mesh->blocks[SCRIM_GRID_BLOCK_HIGH];
        for (size_t i = 0; i < 3 * (size_t)level->face_count; i++)
            if (level->faces[i / 3].normalized_scale[i % 3] > 0)
                s->object.scale[i % 3] = level->faces[i / 3].normalized_scale[i % 3];
        scrim_grid_mesh_release(mesh);
    }
    if (s->loose_count > 1)
        s->object.position[0] += (s->object.scale[0] - 1) / 2;
    return send_object(s);
}

/* It goes on the next face of the mesh before it, or else on every side of a box of its own. */
static scrim_status add_material(grid_sources *s, const char *name, scrim_uuid id)
{
    if (sc_uuid_is_zero(s->object.mesh)) {
        begin_object(s, name, (scrim_uuid){{0}});
        for (size_t face = 0; face < BOX_FACES; face++)
            s->extra.materials[face] = id;
    } else if (s->next_face < SCRIM_GRID_MESH_FACES) {
        s->extra.materials[s->next_face++] = id;
    } else {
        return sc_fail(&s->run->error, SCRIM_ERROR_ARGUMENT, "a mesh takes at most %d materials",
                       SCRIM_GRID_MESH_FACES);
    }
    return send_object(s);
}

static scrim_status add_extra(grid_sources *s, const char *name, const scrim_grid_extra *extra)
{
    if (!s->loose_count)
        begin_object(s, name, (scrim_uuid){{0}});
    s->extra = *extra;
    return send_object(s);
}

/* They are for the loose object before them; with none, for the objects that they name. */
static scrim_status add_overrides(grid_sources *s, scrim_bytes bytes)
{
    grid_messages messages = {0};
    scrim_status status = grid_read_messages(s->run, bytes, &messages, &(bool){false});
    if (status == SCRIM_OK && s->loose_count && messages.count > 1)
        app_warn(s->run, "", "only the first of %zu objects' overrides is used", messages.count);
    for (size_t i = 0; status == SCRIM_OK && i < SC_MIN(messages.count, s->loose_count ? 1 : SIZE_MAX); i++) {
        if (s->loose_count)
            messages.data[i].local_id = s->object.local_id;
        status = scrim_grid_importer_override(s->importer, &messages.data[i], &s->run->error);
    }
    SC_VEC_FREE(s->run->context, &messages);
    return status;
}

static bool has_key(scrim_context *context, scrim_bytes bytes, const char *key)
{
    scrim_llsd *root;
    if (scrim_llsd_read(context, bytes, SCRIM_LLSD_AS_DETECTED, &root, NULL, NULL) != SCRIM_OK)
        return false;
    bool found = scrim_llsd_find(root, key);
    scrim_llsd_release(root);
    return found;
}

typedef struct loose {
    grid_sources *sources;
    const char *name;
    sc_str stem;
} loose;

static scrim_status read_manifest(app_run *run, scrim_bytes bytes, void *user)
{
    grid_sources *s = user;
    if (s->has_manifest || s->loose_count)
        return sc_fail(&run->error, SCRIM_ERROR_ARGUMENT, "a manifest must be the only source of objects");
    s->has_manifest = true;
    return scrim_grid_importer_read_manifest(s->importer, bytes, &run->error);
}

/* A file that is not named by its UUID gets one from its content. */
static scrim_status add_asset(const loose *file, scrim_grid_asset_kind kind, scrim_bytes bytes)
{
    grid_sources *s = file->sources;
    scrim_uuid id;
    bool named = scrim_uuid_parse(file->stem.data, file->stem.size, &id);
    if (!named)
        id = sc_grid_content_id(bytes);
    const char *stem = named ? NULL : sc_arena_str(&s->arena, file->stem).data;
    if (!SC_PUSH(s->run->context, &s->files, (grid_loose_file){id, file->name}))
        return SCRIM_ERROR_MEMORY;
    if (kind != SCRIM_GRID_ASSET_TEXTURE)
        return (kind == SCRIM_GRID_ASSET_MESH ? add_mesh : add_material)(s, stem, id);
    if (!named)
        app_warn(s->run, file->name, "no material can use a texture that is not named UUID.j2c");
    return SCRIM_OK;
}

/* Goes by the bytes. What is nothing else is read as a material, whose reader says what is wrong with it. */
static scrim_status read_loose(app_run *run, scrim_bytes bytes, void *user)
{
    const loose *file = user;
    sc_str name = sc_str_from(file->name), text = {bytes.data, bytes.size};
    if (sc_str_ends(name, SC_STR(".json")))
        return read_manifest(run, bytes, file->sources);
    if (sc_str_starts(text, SC_STR("\xFF\x4F\xFF\x51")))
        return add_asset(file, SCRIM_GRID_ASSET_TEXTURE, bytes);
    if (has_key(run->context, bytes, "te") || has_key(run->context, bytes, "events") ||
        has_key(run->context, bytes, "sides"))
        return add_overrides(file->sources, bytes);
    if (sc_str_ends(name, SC_STR(".llmesh")) ||
        scrim_grid_mesh_read_header(run->context, bytes, &(scrim_grid_mesh_header){0}, NULL) == SCRIM_OK) {
        scrim_grid_mesh *mesh;
        SC_TRY(scrim_grid_mesh_read(run->context, bytes, &mesh, &run->error));
        scrim_grid_mesh_release(mesh);
        return add_asset(file, SCRIM_GRID_ASSET_MESH, bytes);
    }
    scrim_grid_extra extra;
    size_t consumed;
    if (scrim_grid_extra_read(bytes, &extra, &consumed, NULL) == SCRIM_OK && consumed == bytes.size)
        return add_extra(file->sources, sc_arena_str(&file->sources->arena, file->stem).data, &extra);
    SC_TRY(scrim_grid_material_read(run->context, bytes, &(scrim_grid_material){0}, &run->error));
    return add_asset(file, SCRIM_GRID_ASSET_MATERIAL, bytes);
}

static scrim_status read_argument(grid_sources *s, const char *argument)
{
    app_run *run = s->run;
    if (grid_is_url(argument))
        return open_region(s, argument);
    if (strcmp(argument, "-") == 0)
        return open_region_from_input(s);
    const char *colon = strchr(argument, ':'), *slash = strrchr(argument, '/'),
               *stem = slash ? slash + 1 : argument;
    scrim_uuid id;
    if (colon && scrim_uuid_parse(colon + 1, strlen(colon + 1), &id)) {
        if (strncmp(argument, "mesh:", strlen("mesh:")) == 0)
            return add_mesh(s, NULL, id);
        if (strncmp(argument, "material:", strlen("material:")) == 0)
            return add_material(s, NULL, id);
    }
    struct stat info;
    if (stat(argument, &info) == 0 && S_ISDIR(info.st_mode)) {
        char manifest[PATH_MAX];
        snprintf(manifest, sizeof manifest, "%s/" SC_GRID_MANIFEST_FILE, argument);
        SC_TRY(add_folder(s, sc_str_from(argument)));
        return grid_with_file(run, manifest, read_manifest, s);
    }
    SC_TRY(add_folder(s, slash ? (sc_str){argument, (size_t)(slash - argument)} : SC_STR(".")));
    return grid_with_file(run, argument, read_loose, &(loose){s, argument, {stem, strcspn(stem, ".")}});
}

bool grid_is_url(const char *argument)
{
    return strstr(argument, "://");
}

scrim_status grid_sources_read(grid_sources *s)
{
    const app_options *options = &s->run->options;
    for (size_t i = 0; i < options->assets.search_path_count; i++)
        SC_TRY(add_folder(s, sc_str_from(options->assets.search_paths[i])));
    for (size_t i = 0; i < options->file_count; i++) {
        SC_TRY(read_argument(s, options->files[i]));
        if (s->has_manifest && s->loose_count)
            return sc_fail(&s->run->error, SCRIM_ERROR_ARGUMENT,
                           "a manifest must be the only source of objects");
    }
    if (!s->has_manifest && !s->loose_count && (!s->client || options->file_count > 1))
        return sc_fail(&s->run->error, SCRIM_ERROR_ARGUMENT,
                       "there is no object to import; name a folder, a mesh or a material too");
    return SCRIM_OK;
}

/* scrim grid serve: checks a folder, makes its events, and serves it until it is interrupted. */
#include <signal.h>
#include <sys/stat.h>

#include "grid_commands.h"
#include "region.h"

enum { HOLD_SECONDS = 35, OBJECTS_IN_A_REPLY = 32 };

typedef struct site {
    sc_arena arena;
    sc_grid_manifest manifest;
    grid_region region;
} site;

static scrim_status read_manifest(app_run *run, scrim_bytes bytes, void *user)
{
    site *s = user;
    SC_TRY(sc_grid_manifest_read(&s->arena, bytes, &s->manifest, &run->error));
    s->region.manifest = sc_arena_str(&s->arena, (sc_str){bytes.data, bytes.size});
    return s->region.manifest.data ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}

static void check_asset(app_run *run, const sc_grid_prim *object, scrim_grid_asset_kind kind, scrim_uuid id)
{
    char name[SC_GRID_FILE_NAME_SIZE], path[PATH_MAX + SC_GRID_FILE_NAME_SIZE];
    snprintf(path, sizeof path, "%s/%s", run->options.file, sc_grid_file_name(kind, id, name));
    if (!sc_uuid_is_zero(id) && !sc_os_is_file(path))
        app_warn(run, path, "no such file, though object %u uses it", object->local_id);
}

static scrim_status add_reply(app_run *run, site *s, grid_messages *batch)
{
    sc_text text;
    sc_text_init(&text, run->context);
    scrim_status status = scrim_grid_overrides_write_event(run->context, batch->data, batch->count,
                                                           (int32_t)s->region.replies.count + 1,
                                                           sc_text_writer(&text), &run->error);
    sc_str reply = sc_arena_str(&s->arena, sc_text_str(&text));
    sc_text_release(&text);
    batch->count = 0;
    return reply.data && SC_PUSH(run->context, &s->region.replies, reply) ? status : SCRIM_ERROR_MEMORY;
}

static scrim_status add_objects(app_run *run, site *s, grid_messages *batch)
{
    if (!SC_RESERVE(run->context, batch, OBJECTS_IN_A_REPLY))
        return SCRIM_ERROR_MEMORY;
    for (size_t i = 0; i < s->manifest.object_count; i++) {
        const sc_grid_prim *object = &s->manifest.objects[i];
        check_asset(run, object, SCRIM_GRID_ASSET_MESH, object->mesh);
        for (size_t face = 0; face < object->face_count; face++)
            check_asset(run, object, SCRIM_GRID_ASSET_MATERIAL, object->faces[face].material);
        sc_grid_prim_overrides(&s->manifest, object, &batch->data[batch->count]);
        batch->count += batch->data[batch->count].listed != 0;
        if (batch->count == OBJECTS_IN_A_REPLY)
            SC_TRY(add_reply(run, s, batch));
    }
    return batch->count ? add_reply(run, s, batch) : SCRIM_OK;
}

static scrim_status prepare(app_run *run, site *s)
{
    const char *folder = run->options.file;
    struct stat info;
    if (stat(folder, &info) != 0 || !S_ISDIR(info.st_mode))
        return sc_fail(&run->error, SCRIM_ERROR_NOT_FOUND, "%s: no such folder", folder);
    char path[PATH_MAX + sizeof SC_GRID_MANIFEST_FILE];
    snprintf(path, sizeof path, "%s/" SC_GRID_MANIFEST_FILE, folder);
    if (sc_os_exists(path))
        SC_TRY(grid_with_file(run, path, read_manifest, s));
    else
        app_warn(run, path, "no such file, so there are assets but no objects or events");
    grid_messages batch = {0};
    scrim_status status = add_objects(run, s, &batch);
    SC_VEC_FREE(run->context, &batch);
    return status == SCRIM_OK ? app_check_strict(run) : status;
}

static scrim_status serve(app_run *run, site *s)
{
    /* Blocked first, so that the server's threads leave them to sigwait(). */
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    SC_TRY(sc_check(run->context, 0, SCRIM_OK, &run->error));

    char url[GRID_URL_SIZE];
    SC_TRY(grid_region_start(&s->region, (unsigned)run->options.port, url, &run->error));
    /* Standard output, this once, stands in for logging in. Requests are not logged. */
    sc_text_add(&run->out, SC_STR("Serving "));
    app_add_count(&run->out, s->manifest.object_count, "object", "objects");
    sc_text_format(&run->out, " through the seed capability %s (Ctrl-C stops)\n", url);
    scrim_status status = sc_text_flush(&run->out);
    if (status == SCRIM_OK)
        sigwait(&stops, &(int){0});
    grid_region_stop(&s->region);
    return status;
}

scrim_status grid_serve(app_run *run)
{
    site s = {.arena = SC_ARENA(run->context),
              .region = {.context = run->context,
                         .folder = run->options.file,
                         .hold_seconds = run->options.hold ? (unsigned)run->options.hold : HOLD_SECONDS}};
    scrim_status status = prepare(run, &s);
    if (status == SCRIM_OK)
        status = serve(run, &s);
    SC_VEC_FREE(run->context, &s.region.replies);
    sc_arena_release(&s.arena);
    return status;
}

/* The public face of export: the extractor, with a sink that keeps everything. */
#include "grid/usd/exporter.h"
#include "grid/usd/j2k.h"
#include "stage/resolve.h"

enum { DEFAULT_TEXTURE_SIZE = 1024 };

void sc_grid_add_file(sc_grid_exporter *x, const char *name, scrim_bytes bytes)
{
    scrim_grid_folder *folder = x->folder;
    uint32_t *known = sc_grid_made(x, SC_GRID_MADE_FILE, name, strlen(name));
    if (!known || *known != SC_NONE)
        return;
    *known = 0;
    bytes.data = sc_arena_copy(&folder->arena, bytes.data, bytes.size, 1);
    (void)SC_PUSH(x->context, &folder->files,
                  (scrim_file){sc_arena_str(&folder->arena, sc_str_from(name)).data, bytes});
}

void sc_grid_add_asset(sc_grid_exporter *x, scrim_grid_asset_kind kind, scrim_uuid id, scrim_bytes bytes)
{
    sc_grid_add_file(x, sc_grid_file_name(kind, id, (char[SC_GRID_FILE_NAME_SIZE]){0}), bytes);
}

void sc_grid_finish_file(sc_grid_exporter *x, const char *name, sc_text *text)
{
    sc_grid_add_file(x, name, (scrim_bytes){text->data, text->size});
    sc_text_release(text);
}

scrim_uuid sc_grid_finish_asset(sc_grid_exporter *x, scrim_grid_asset_kind kind, sc_text *text)
{
    scrim_uuid id = sc_grid_content_id((scrim_bytes){text->data, text->size});
    sc_grid_finish_file(x, sc_grid_file_name(kind, id, (char[SC_GRID_FILE_NAME_SIZE]){0}), text);
    return id;
}

static void *keep(sc_grid_exporter *x, const void *items, size_t count, size_t size)
{
    return items ? sc_arena_copy(&x->arena, items, count, size) : NULL;
}

static scrim_status keep_image(void *exporter, scrim_bytes file, scrim_error *error)
{
    sc_grid_exporter *x = exporter;
    file.data = keep(x, file.data, file.size, 1);
    (void)SC_PUSH(x->context, &x->sources, file);
    return sc_check(x->context, x->mark, SCRIM_OK, error);
}

scrim_status sc_grid_keep_geometry(void *exporter, sc_triangles *triangles, scrim_error *error)
{
    sc_grid_exporter *x = exporter;
    const sc_triangles *t = triangles;
    sc_triangles kept = {.vertex_count = t->vertex_count,
                         .positions = keep(x, t->positions, t->vertex_count, sizeof(float[3])),
                         .normals = keep(x, t->normals, t->vertex_count, sizeof(float[3])),
                         .uvs = keep(x, t->uvs, t->vertex_count, sizeof(float[2])),
                         .colors = keep(x, t->colors, t->vertex_count, sizeof(float[4])),
                         .indices = keep(x, t->indices, t->index_count, sizeof *t->indices),
                         .index_count = t->index_count,
                         .ranges = keep(x, t->ranges, t->range_count, sizeof *t->ranges),
                         .range_count = t->range_count,
                         .left_handed = t->left_handed};
    (void)SC_PUSH(x->context, &x->geometries, kept);
    return sc_check(x->context, x->mark, SCRIM_OK, error);
}

static scrim_status keep_instances(void *exporter, sc_instance_chunk *chunk, scrim_error *error)
{
    sc_grid_exporter *x = exporter;
    size_t count = chunk->count * sizeof *chunk->matrices / sizeof(float);
    if (x->set_is_open || SC_PUSH(x->context, &x->sets, (sc_grid_instances){0})) {
        sc_grid_instances *set = &x->sets.data[x->sets.count - 1];
        if (count && SC_RESERVE(x->context, &set->matrices, count)) {
            memcpy(set->matrices.data + set->matrices.count, chunk->matrices, count * sizeof(float));
            set->matrices.count += count;
        }
        x->set_is_open = !chunk->last;
    }
    return sc_check(x->context, x->mark, SCRIM_OK, error);
}

static scrim_status write_manifest(sc_grid_exporter *x)
{
    sc_text text;
    sc_text_init(&text, x->context);
    sc_grid_manifest manifest = {.objects = x->objects.data, .object_count = x->objects.count};
    scrim_status status = sc_grid_manifest_write(x->context, &manifest, sc_text_writer(&text), x->error);
    if (status == SCRIM_OK && text.size > x->context->limits[SCRIM_LIMIT_GRID_BYTES])
        status = sc_fail_limit(x->context, x->error, SCRIM_LIMIT_GRID_BYTES, "the manifest is too large");
    sc_grid_finish_file(x, SC_GRID_MANIFEST_FILE, &text);
    return status;
}

static scrim_status convert(sc_grid_exporter *x, const scrim_extract_options *options)
{
    sc_extract_notes notes = {.diagnostics = &x->diagnostics};
    sc_sink sink = {keep_image, sc_grid_keep_geometry, keep_instances, x};
    scrim_status status = sc_extract(x->stage, options, sink, &x->scene, &notes, x->error);
    SC_VEC_FREE(x->context, &notes.missing_assets);
    SC_TRY(status);
    sc_grid_report_stage_losses(x);
    SC_TRY(sc_check(x->context, x->mark, sc_grid_add_objects(x), x->error));
    sc_grid_write_textures(x);
    SC_TRY(sc_check(x->context, x->mark, SCRIM_OK, x->error));
    SC_TRY(sc_grid_write_materials(x));

    const scrim_diagnostic *item;
    for (size_t i = 0; (item = scrim_stage_diagnostic(x->stage, i)); i++)
        sc_diagnostics_add(&x->folder->diagnostics, *item);
    sc_stage_locate(x->stage, &x->diagnostics);
    sc_diagnostics_take(&x->folder->diagnostics, &x->diagnostics);
    SC_TRY(sc_check(x->context, x->mark, SCRIM_OK, x->error));
    sc_grid_write_report(x);
    return write_manifest(x);
}

static void release(sc_grid_exporter *x)
{
    for (size_t i = 0; i < x->sets.count; i++)
        SC_VEC_FREE(x->context, &x->sets.data[i].matrices);
    SC_VEC_FREE(x->context, &x->sets);
    SC_VEC_FREE(x->context, &x->sources);
    SC_VEC_FREE(x->context, &x->geometries);
    SC_VEC_FREE(x->context, &x->images);
    SC_VEC_FREE(x->context, &x->looks);
    SC_VEC_FREE(x->context, &x->meshes);
    SC_VEC_FREE(x->context, &x->bare_faces);
    SC_VEC_FREE(x->context, &x->objects);
    sc_table_release(x->context, &x->made);
    sc_scene_release(&x->scene);
    sc_diagnostics_release(&x->diagnostics);
    sc_arena_release(&x->arena);
}

scrim_status scrim_grid_export(const scrim_stage *stage, const scrim_grid_export_options *options,
                               scrim_grid_folder **folder, scrim_error *error)
{
    if (folder)
        *folder = NULL;
    if (!stage || !folder)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "scrim_grid_export needs a stage and a place for its result");
    scrim_grid_export_options settings;
    scrim_extract_options extract;
    SC_TRY(SC_COPY_SIZED(scrim_grid_export_options, &settings, options, error));
    SC_TRY(SC_COPY_SIZED(scrim_extract_options, &extract, settings.extract, error));
    uint32_t side = settings.texture_size ? settings.texture_size : DEFAULT_TEXTURE_SIZE;
    if (side < SC_J2K_LEAST_SIDE || side > SC_J2K_MOST_SIDE || side & (side - 1))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "the texture size must be a power of two from %d to %d",
                       SC_J2K_LEAST_SIDE, SC_J2K_MOST_SIDE);

    scrim_context *context = stage->context;
    sc_grid_exporter x = {context,
                          sc_mark(context),
                          stage,
                          .diagnostics = SC_DIAGNOSTICS(context),
                          .error = error,
                          .texture_size = side,
                          .time = extract.time ? *extract.time : SC_TIME_EARLIEST,
                          .arena = SC_ARENA(context),
                          .scene = SC_SCENE(context)};
    if ((x.folder = sc_alloc(context, sizeof *x.folder)))
        *x.folder = (scrim_grid_folder){SC_ARENA(context), .diagnostics = SC_DIAGNOSTICS(context)};
    scrim_status status =
        sc_check(context, x.mark, x.folder ? convert(&x, &extract) : SCRIM_ERROR_MEMORY, error);
    release(&x);
    if (status == SCRIM_OK)
        *folder = x.folder;
    else
        scrim_grid_folder_release(x.folder);
    return status;
}

const scrim_file *scrim_grid_folder_file(const scrim_grid_folder *folder, size_t index)
{
    return index < folder->files.count ? &folder->files.data[index] : NULL;
}

const scrim_diagnostic *scrim_grid_folder_diagnostic(const scrim_grid_folder *folder, size_t index)
{
    return index < folder->diagnostics.items.count ? &folder->diagnostics.items.data[index] : NULL;
}

void scrim_grid_folder_release(scrim_grid_folder *folder)
{
    if (!folder)
        return;
    scrim_context *context = folder->arena.context;
    SC_VEC_FREE(context, &folder->files);
    sc_diagnostics_release(&folder->diagnostics);
    sc_arena_release(&folder->arena);
    sc_free(context, folder, sizeof *folder);
}

/* scrim grid import: a grid's objects as USD. Textures wait in memory, so that a failure leaves no files. */
#include <strings.h>

#include "base/token.h"
#include "format/usdz/zip_writer.h"
#include "output.h"
#include "sources.h"

#define TEXTURES "textures"

typedef struct import {
    grid_sources sources;
    SC_VEC(scrim_file) textures;
} import;

static scrim_status fetch(void *user, scrim_grid_asset_kind kind, scrim_uuid id, scrim_bytes *asset,
                          scrim_error *error)
{
    return grid_sources_fetch(&((import *)user)->sources, kind, id, asset, error);
}

static scrim_status store(void *user, const scrim_file *file, scrim_error *error)
{
    import *job = user;
    sc_arena *arena = &job->sources.arena;
    sc_token name = sc_token_join(arena->context, SC_STR(TEXTURES "/"), sc_str_from(file->name));
    scrim_file copy = {sc_token_text(arena->context, name),
                       {sc_arena_copy(arena, file->bytes.data, file->bytes.size, 1), file->bytes.size}};
    (void)SC_PUSH(arena->context, &job->textures, copy);
    sc_report_progress(arena->context, "Decoding textures", job->textures.count, 0);
    return sc_check(arena->context, 0, SCRIM_OK, error);
}

static void warn(void *user, const scrim_diagnostic *warning)
{
    app_report(((import *)user)->sources.run, warning);
}

static scrim_status write_package(import *job, const scrim_layer *layer, scrim_writer writer)
{
    app_run *run = job->sources.run;
    sc_text root;
    sc_text_init(&root, run->context);
    sc_zip_writer zip;
    sc_zip_writer_init(&zip, run->context, writer);
    scrim_status status = scrim_layer_write(layer, SCRIM_FORMAT_USDC, sc_text_writer(&root), &run->error);
    if (status == SCRIM_OK)
        status =
            sc_zip_writer_add(&zip, SC_STR("grid.usdc"), (scrim_bytes){root.data, root.size}, &run->error);
    for (size_t i = 0; i < job->textures.count && status == SCRIM_OK; i++)
        status = sc_zip_writer_add(&zip, sc_str_from(job->textures.data[i].name), job->textures.data[i].bytes,
                                   &run->error);
    if (status == SCRIM_OK)
        status = sc_zip_writer_finish(&zip, &run->error);
    sc_zip_writer_release(&zip);
    sc_text_release(&root);
    return status;
}

static scrim_status write_files(import *job, const scrim_layer *layer, scrim_format format)
{
    app_run *run = job->sources.run;
    const char *name = run->options.output, *slash = strrchr(name, '/');
    const char *folder =
        slash ? sc_arena_str(&job->sources.arena, (sc_str){name, (size_t)(slash - name)}).data : ".";
    for (size_t i = 0; folder && format != SCRIM_FORMAT_USDZ && i < job->textures.count; i++)
        SC_TRY(grid_save(run, folder, &job->textures.data[i]));
    if (folder && *folder)
        SC_TRY(app_make_folder(folder, &run->error));
    app_output output = {0};
    scrim_status status = app_output_open(&output, NULL, name, &run->error);
    if (status == SCRIM_OK)
        status = format == SCRIM_FORMAT_USDZ
                     ? write_package(job, layer, app_output_writer(&output))
                     : scrim_layer_write(layer, format, app_output_writer(&output), &run->error);
    return app_outputs_finish(&output, 1, sc_check(run->context, 0, status, &run->error), &run->error);
}

static scrim_status convert(import *job, scrim_format format)
{
    app_run *run = job->sources.run;
    scrim_layer *layer;
    SC_TRY(grid_sources_read(&job->sources));
    SC_TRY(scrim_grid_importer_layer(job->sources.importer, &layer, &run->error));
    scrim_status status = app_check_strict(run);
    if (status == SCRIM_OK)
        status = write_files(job, layer, format);
    scrim_layer_release(layer);
    if (status == SCRIM_OK && !run->options.quiet) {
        sc_text_add(&run->out, SC_STR("wrote "));
        app_add_printable(&run->out, run->options.output);
        sc_text_add(&run->out, SC_STR(" with "));
        app_add_count(&run->out, job->textures.count, "texture", "textures");
        sc_text_add_char(&run->out, '\n');
    }
    return status;
}

scrim_status grid_import(app_run *run)
{
    static const struct {
        const char *extension;
        scrim_format format;
    } forms[] = {{".usda", SCRIM_FORMAT_USDA},
                 {".usd", SCRIM_FORMAT_USDA},
                 {".usdc", SCRIM_FORMAT_USDC},
                 {".usdz", SCRIM_FORMAT_USDZ}};
    if (grid_is_url(run->options.file)) /* messages start with this name, and the URL is a secret */
        run->options.file = "the region";
    const char *dot = run->options.output ? strrchr(run->options.output, '.') : NULL;
    size_t form = 0;
    while (form < SC_COUNT(forms) && (!dot || strcasecmp(dot, forms[form].extension) != 0))
        form++;
    if (form == SC_COUNT(forms))
        return sc_fail(&run->error, SCRIM_ERROR_ARGUMENT,
                       "scrim grid import needs -o OUT.usda, .usd, .usdc or .usdz");

import job = {.sources = { run, .arena = SC_ARENA(run->context) } };
    scrim_grid_importer_options options =
        SCRIM_GRID_IMPORTER_OPTIONS(.fetch = fetch, .store = store, .report = warn, .user = &job,
                                    .store_path = "./" TEXTURES);
    SC_TRY(scrim_grid_importer_create(run->context, &options, &job.sources.importer, &run->error));
    scrim_status status = convert(&job, forms[form].format);
    scrim_grid_importer_release(job.sources.importer);
    grid_sources_release(&job.sources);
    SC_VEC_FREE(run->context, &job.textures);
    return status;
}

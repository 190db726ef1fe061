/* scrim grid export: a stage as a folder of assets. */
#include "base/os_write.h"
#include "grid/folder.h"
#include "grid_commands.h"
#include "output.h"
#include "scrim/grid_usd.h"

scrim_status grid_save(app_run *run, const char *folder, const scrim_file *file)
{
    sc_text name;
    sc_text_init(&name, run->context);
    sc_text_format(&name, "%s/%s", folder, file->name);
    const char *path = sc_text_str(&name).data;
    app_output output = {0};
    scrim_status status = name.status;
    if (status == SCRIM_OK)
        status = sc_os_make_folder_for(path, &run->error);
    if (status == SCRIM_OK)
        status = app_output_open(&output, NULL, path, &run->error);
    if (status == SCRIM_OK)
        app_output_writer(&output).write(&output, file->bytes.data, file->bytes.size);
    sc_text_release(&name);
    return app_outputs_finish(&output, 1, sc_check(run->context, 0, status, &run->error), &run->error);
}

static void summarise(app_run *run, const scrim_grid_folder *folder)
{
    static const char *const plurals[SC_GRID_ASSET_KINDS] = {"materials", "textures", "meshes"};
    sc_text_add(&run->out, SC_STR("wrote "));
    for (size_t kind = 0; kind < SC_GRID_ASSET_KINDS; kind++) {
        const sc_grid_asset_type *type = &sc_grid_asset_types[kind];
        const scrim_file *file;
        size_t count = 0;
        for (size_t i = 0; (file = scrim_grid_folder_file(folder, i)); i++)
            count += sc_str_ends(sc_str_from(file->name), sc_str_from(type->extension));
        app_add_count(&run->out, count, type->name, plurals[kind]);
        sc_text_add(&run->out, sc_str_from((const char *[]){", ", " and ", " to "}[kind]));
    }
    app_add_printable(&run->out, run->options.output);
    sc_text_add_char(&run->out, '\n');
}

/* The manifest is written last, so it never names an asset that is not there. */
static scrim_status report_and_write(app_run *run, const scrim_grid_folder *folder)
{
    const scrim_diagnostic *item;
    for (size_t i = 0; (item = scrim_grid_folder_diagnostic(folder, i)); i++)
        app_report(run, item);
    SC_TRY(app_check_strict(run));
    const scrim_file *file;
    for (size_t i = 0; (file = scrim_grid_folder_file(folder, i)); i++)
        SC_TRY(grid_save(run, run->options.output, file));
    if (!run->options.quiet)
        summarise(run, folder);
    return SCRIM_OK;
}

scrim_status grid_export(app_run *run)
{
    if (!run->options.output)
        return sc_fail(&run->error, SCRIM_ERROR_ARGUMENT, "scrim grid export needs -o FOLDER");
    SC_TRY(app_open_stage(run));
    scrim_grid_export_options options =
        SCRIM_GRID_EXPORT_OPTIONS(.texture_size = (uint32_t)run->options.texture_size,
                                  .extract = &run->options.extract);
    scrim_grid_folder *folder;
    SC_TRY(scrim_grid_export(run->stage, &options, &folder, &run->error));
    scrim_status status = report_and_write(run, folder);
    scrim_grid_folder_release(folder);
    return status;
}

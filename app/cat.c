/* scrim cat: a layer, written again, or a stage as one layer. */
#include <strings.h>
#include <sys/stat.h>

#include "asset/address.h"
#include "base/error.h"
#include "commands.h"
#include "format/format.h"
#include "format/usdz/rewrite.h"
#include "output.h"

static scrim_status choose_format(app_run *run, scrim_format *format)
{
    const char *name = run->options.output, *dot = name ? strrchr(name, '.') : NULL;
    *format = SCRIM_FORMAT_USDA;
    if (!dot || strchr(dot, '/') || strcasecmp(dot, ".usda") == 0 || strcasecmp(dot, ".usd") == 0)
        return SCRIM_OK;
    *format = strcasecmp(dot, ".usdc") == 0 ? SCRIM_FORMAT_USDC : SCRIM_FORMAT_USDZ;
    if (*format == SCRIM_FORMAT_USDC || strcasecmp(dot, ".usdz") == 0)
        return SCRIM_OK;
    return sc_fail(&run->error, SCRIM_ERROR_ARGUMENT,
                   "%s: the output must end in .usda, .usd, .usdc or .usdz", name);
}

static void report(void *run, const scrim_diagnostic *diagnostic)
{
    app_report(run, diagnostic);
}

static scrim_status write_package(app_run *run, const scrim_layer *layer, scrim_writer writer)
{
    scrim_package_options options =
        SCRIM_PACKAGE_OPTIONS(.assets = &run->options.assets, .report = report, .user = run);
    SC_TRY(scrim_layer_write_package(layer, &options, writer, &run->error));
    return app_check_strict(run);
}

static scrim_status write_layer(app_run *run, const scrim_layer *layer, scrim_format format)
{
    if (!run->options.output)
        return scrim_layer_write(layer, format, run->out.writer, &run->error);
    app_output output = {0};
    scrim_status status = app_output_open(&output, NULL, run->options.output, &run->error);
    if (status == SCRIM_OK)
        status = format == SCRIM_FORMAT_USDZ
                     ? write_package(run, layer, app_output_writer(&output))
                     : scrim_layer_write(layer, format, app_output_writer(&output), &run->error);
    return app_outputs_finish(&output, 1, status, &run->error);
}

static scrim_status flatten(app_run *run, scrim_format format, scrim_layer **layer)
{
    const char *output =
        format == SCRIM_FORMAT_USDZ ? NULL : run->options.output; /* a package gathers its files */
    SC_TRY(app_open_and_report(run));
    scrim_flatten_options options = SCRIM_FLATTEN_OPTIONS(.output = output, .report = report, .user = run);
    return scrim_stage_flatten(run->stage, &options, layer, &run->error);
}

static bool find_folder(scrim_context *context, sc_str file, struct stat *folder)
{
    sc_str name = sc_address_folder(file);
    return stat(name.size ? sc_token_text(context, sc_token_from(context, name)) : ".", folder) == 0;
}

/* Where a pipe or a device leads is unknown. */
static bool leaves_its_folder(const sc_layer *layer, const char *output)
{
    scrim_context *context = layer->context;
    struct stat from, to;
    if (!output || (stat(output, &to) == 0 && !S_ISREG(to.st_mode)) ||
        !find_folder(context, sc_str_from(output), &to))
        return false;
    return sc_address_split(context, layer->location).package ||
           !find_folder(context, sc_token_str(context, layer->location), &from) || from.st_dev != to.st_dev ||
           from.st_ino != to.st_ino;
}

static sc_token note_relative_path(void *user, const sc_asset_use *use)
{
    sc_text *first = user;
    if (!first->size && !use->is_label && !sc_address_is_absolute(use->path) &&
        !sc_address_scheme(use->path).size)
        sc_text_add(first, use->path);
    return 0;
}

static void warn_of_broken_paths(app_run *run, const sc_layer *layer)
{
    sc_text path;
    sc_text_init(&path, run->context);
    sc_layer *copy;
    if (sc_layer_rewrite(layer, note_relative_path, &path, &copy, NULL) == SCRIM_OK)
        sc_layer_release(copy);
    if (path.size)
        app_warn(run, run->options.output,
                 "relative asset paths such as @%.200s@ are kept as written, and may find nothing from here; "
                 "use --flatten, or write a .usdz",
                 sc_text_str(&path).data);
    sc_text_release(&path);
}

static scrim_status open_layer(app_run *run, scrim_format format, scrim_layer **layer)
{
    SC_TRY(scrim_layer_open(run->context, run->options.file, &run->options.assets, layer, &run->error));
    if (format == SCRIM_FORMAT_USDZ) /* packaging gives its own warnings */
        return SCRIM_OK;
    sc_diagnostics doubts = SC_DIAGNOSTICS(run->context);
    sc_layer_warn_of_rival(*layer, &doubts);
    if (doubts.items.count)
        app_report(run, doubts.items.data);
    sc_diagnostics_release(&doubts);
    if (leaves_its_folder(*layer, run->options.output))
        warn_of_broken_paths(run, *layer);
    return SCRIM_OK;
}

scrim_status app_cat(app_run *run)
{
    scrim_format format;
    scrim_layer *layer = NULL;
    SC_TRY(choose_format(run, &format));
    scrim_status status = (run->options.flatten ? flatten : open_layer)(run, format, &layer);
    if (status == SCRIM_OK)
        status = app_check_strict(run);
    if (status == SCRIM_OK)
        status = write_layer(run, layer, format);
    scrim_layer_release(layer);
    return status;
}

/* scrim cat: a layer, written again, or a stage as one layer. */
#include <strings.h>

#include "base/error.h"
#include "commands.h"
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
    SC_TRY(scrim_stage_flatten(run->stage, &options, layer, &run->error));
    return app_check_strict(run);
}

scrim_status app_cat(app_run *run)
{
    scrim_format format;
    scrim_layer *layer = NULL;
    SC_TRY(choose_format(run, &format));
    scrim_status status = run->options.flatten ? flatten(run, format, &layer)
                                               : scrim_layer_open(run->context, run->options.file,
                                                                  &run->options.assets, &layer, &run->error);
    if (status == SCRIM_OK)
        status = app_check_strict(run);
    if (status == SCRIM_OK)
        status = write_layer(run, layer, format);
    scrim_layer_release(layer);
    return status;
}

#include "scrim/layer.h"

#include "base/error.h"
#include "compose/expression.h"
#include "format/format.h"

scrim_status scrim_layer_open(scrim_context *context, const char *file, const scrim_asset_options *assets,
                              scrim_layer **layer, scrim_error *error)
{
    if (layer)
        *layer = NULL;
    if (!context || !file || !layer)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "scrim_layer_open needs a context, a file and a result");
    unsigned mark = sc_mark(context);
    sc_assets *source = NULL;
    sc_token identifier;
    scrim_status status = sc_assets_create(context, assets, file, &source, &identifier, error);
    if (status == SCRIM_OK)
        status = sc_layer_open(context, source, identifier, layer, error);
    if (status == SCRIM_OK)
        sc_layer_keep_assets(*layer, source);
    sc_assets_release(source);
    if ((status = sc_check(context, mark, status, error)) != SCRIM_OK) {
        sc_layer_release(*layer);
        *layer = NULL;
    }
    return status;
}

void scrim_layer_release(scrim_layer *layer)
{
    sc_layer_release(layer);
}

scrim_status scrim_layer_write(const scrim_layer *layer, scrim_format format, scrim_writer writer,
                               scrim_error *error)
{
    if (!layer || !writer.write || (unsigned)format > SCRIM_FORMAT_USDZ)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "scrim_layer_write needs a layer, a format and a writer");
    if (format == SCRIM_FORMAT_USDZ)
        return scrim_layer_write_package(layer, NULL, writer, error);
    unsigned mark = sc_mark(layer->context);
    if (format == SCRIM_FORMAT_USDA)
        return sc_check(layer->context, mark, sc_usda_write(layer, writer, error), error);
#if defined(SCRIM_USDC_WRITER)
    return sc_usdc_write(layer, writer, error);
#else
    return sc_fail(error, SCRIM_ERROR_ARGUMENT, "this build has no liblz4, so it cannot write crate files");
#endif
}

/* With no stage, the variables are those of the root layer over those of the layer itself. */
static sc_token evaluate_path(const sc_layer *root, const sc_layer *layer, sc_str expression)
{
    sc_variables outer = {.dictionary = sc_spec_field(&root->root, SC_T_expressionVariables)};
    sc_variables own = {.stronger = &outer,
                        .dictionary = sc_spec_field(&layer->root, SC_T_expressionVariables)};
    sc_arena arena = SC_ARENA(root->context);
    sc_str value;
    bool valid = sc_is_expression(expression) && !sc_expression_string(&arena, &own, expression, &value);
    sc_token path = valid ? sc_token_from(root->context, value) : 0;
    sc_arena_release(&arena);
    return path;
}

scrim_status scrim_layer_write_package(const scrim_layer *layer, const scrim_package_options *options,
                                       scrim_writer writer, scrim_error *error)
{
    if (!layer || !writer.write)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "scrim_layer_write_package needs a layer and a writer");
    scrim_context *context = layer->context;
    scrim_package_options given;
    SC_TRY(SC_COPY_SIZED(scrim_package_options, &given, options, error));
    sc_assets *assets = layer->assets && !given.assets ? sc_assets_retain(layer->assets) : NULL;
    if (!assets)
        SC_TRY(sc_assets_create(context, given.assets, sc_token_text(context, layer->identifier), &assets,
                                NULL, error));
    sc_diagnostics problems = SC_DIAGNOSTICS(context);
    scrim_status status =
        sc_usdz_write(layer, (sc_package_sources){assets, &problems, evaluate_path}, writer, error);
    for (size_t i = 0; given.report && i < problems.items.count; i++)
        given.report(given.user, &problems.items.data[i]);
    sc_diagnostics_release(&problems);
    sc_assets_release(assets);
    return status;
}

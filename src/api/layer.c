#include "scrim/layer.h"

#include "base/error.h"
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
    if (!layer || !writer.write || format != SCRIM_FORMAT_USDA)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "scrim_layer_write needs a layer, a format and a writer");
    unsigned mark = sc_mark(layer->context);
    return sc_check(layer->context, mark, sc_usda_write(layer, writer, error), error);
}

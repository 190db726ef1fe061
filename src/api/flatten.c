#include "scrim/flatten.h"

#include "base/error.h"
#include "format/format.h"
#include "stage/flatten.h"

scrim_status scrim_stage_flatten(const scrim_stage *stage, const scrim_flatten_options *options,
                                 scrim_layer **layer, scrim_error *error)
{
    if (layer)
        *layer = NULL;
    if (!stage || !layer)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "scrim_stage_flatten needs a stage and a result");
    scrim_flatten_options settings;
    SC_TRY(SC_COPY_SIZED(scrim_flatten_options, &settings, options, error));
    sc_diagnostics diagnostics = SC_DIAGNOSTICS(stage->context);
    scrim_status status = sc_stage_flatten(stage, settings.output, &diagnostics, layer, error);
    if (status == SCRIM_OK)
        sc_layer_keep_assets(*layer, stage->assets);
    for (size_t i = 0; status == SCRIM_OK && settings.report && i < diagnostics.items.count; i++)
        settings.report(settings.user, &diagnostics.items.data[i]);
    sc_diagnostics_release(&diagnostics);
    return status;
}

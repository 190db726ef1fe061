#include "stage/live.h"

#include "base/error.h"

static scrim_status open_live(sc_stage *stage, const sc_live_options *options, scrim_error *error)
{
    stage->layers.assets = stage->assets = sc_assets_retain(options->assets);
    stage->layers.supplier = options->supplier;
    if (!(stage->root_layer = sc_layer_set_adopt(&stage->layers, options->root->identifier, options->root)))
        return SCRIM_ERROR_MEMORY;
    for (size_t i = 0; i < SC_COUNT(options->overlays); i++) {
        sc_layer *layer = options->overlays[i];
        if (!layer)
            continue;
        sc_layer_entry *entry = sc_layer_set_adopt(&stage->layers, layer->identifier, layer);
        if (!entry)
            return SCRIM_ERROR_MEMORY;
        if (entry->layer != layer)
            return sc_fail(error, SCRIM_ERROR_ARGUMENT, "an overlay needs an identifier of its own");
        entry->unlisted = true;
        stage->session_layers[stage->session_count++] = entry;
    }
    SC_TRY(sc_definitions_init(stage->context, &stage->definitions, error));
    return sc_stage_compose(stage, SC_PATH_ROOT, error);
}

scrim_status sc_stage_open_live(const sc_live_options *options, sc_stage **stage, scrim_error *error)
{
    scrim_context *context = options->root->context;
    unsigned mark = sc_mark(context);
    *stage = sc_stage_create(context);
    scrim_status status =
        sc_check(context, mark, *stage ? open_live(*stage, options, error) : SCRIM_ERROR_MEMORY, error);
    if (status != SCRIM_OK) {
        sc_stage_release(*stage);
        *stage = NULL;
    }
    return status;
}

static scrim_status compose_again(sc_stage *stage, sc_notice *notice, scrim_error *error)
{
    if (notice)
        notice->everything = true;
    scrim_status status = sc_stage_compose(stage, SC_PATH_ROOT, error);
    if (status != SCRIM_OK) {
        stage->root->first_child = NULL;
        stage->root->index.count = 0;
        stage->composed.by_path.count = SC_PATH_ROOT + 1;
        stage->composed.emptied = true;
    }
    return status;
}

scrim_status sc_stage_update(sc_stage *stage, const sc_changes *changes, size_t first, sc_notice *notice,
                             scrim_error *error)
{
    for (size_t i = first; i < changes->steps.count; i++)
        for (size_t k = 0; k < stage->layers.all.count; k++)
            if (stage->layers.all.data[k]->layer == changes->steps.data[i].layer)
                return compose_again(stage, notice, error);
    return stage->composed.emptied ? compose_again(stage, notice, error) : SCRIM_OK;
}

scrim_status sc_stage_refresh(sc_stage *stage, sc_token identifier, sc_notice *notice, scrim_error *error)
{
    for (size_t i = 0; i < stage->layers.all.count; i++) {
        sc_layer_entry *entry = stage->layers.all.data[i];
        if (entry == stage->root_layer || entry->unlisted ||
            sc_assets_absolute(stage->assets, entry->identifier) != identifier)
            continue;
        sc_layer *old = entry->layer;
        sc_free(stage->context, entry->error, sizeof *entry->error);
        entry->layer = NULL;
        entry->error = NULL;
        scrim_status status = compose_again(stage, notice, error);
        sc_layer_release(old);
        return status;
    }
    return SCRIM_OK;
}

#include "scrim/stage.h"

#include "base/error.h"
#include "base/os.h"
#include "stage/start.h"

static scrim_status open_stage(sc_stage *stage, const char *file, const scrim_stage_options *options,
                               scrim_error *error)
{
    sc_token root;
    SC_TRY(sc_assets_create(stage->context, options->assets, file, &stage->assets, &root, error));
    stage->layers.assets = stage->assets;
    return sc_stage_start(stage, root, NULL, options, error);
}

scrim_status scrim_stage_open(scrim_context *context, const char *file, const scrim_stage_options *options,
                              scrim_stage **stage, scrim_error *error)
{
    if (stage)
        *stage = NULL;
    if (!context || !file || !stage)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "scrim_stage_open needs a context, a file and a result");
    scrim_stage_options settings;
    SC_TRY(SC_COPY_SIZED(scrim_stage_options, &settings, options, error));
    SC_TRY(sc_stage_options_check(&settings, error));
    double start = sc_os_milliseconds();
    unsigned mark = sc_mark(context);
    sc_stage *made = sc_stage_create(context);
    if (!made)
        return sc_check(context, mark, SCRIM_ERROR_MEMORY, error);
    scrim_status status = sc_check(context, mark, open_stage(made, file, &settings, error), error);
    if (status != SCRIM_OK) {
        scrim_stage_release(made);
        return status;
    }
    made->open_ms = sc_os_milliseconds() - start;
    *stage = made;
    return SCRIM_OK;
}

void scrim_stage_release(scrim_stage *stage)
{
    sc_stage_release(stage);
}

scrim_status scrim_stage_set_loaded(scrim_stage *stage, const char *prim, bool loaded, scrim_error *error)
{
    if (!stage)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "scrim_stage_set_loaded needs a stage");
    scrim_context *context = stage->context;
    unsigned mark = sc_mark(context);
    sc_path path;
    SC_TRY(sc_check(context, mark, sc_stage_parse_path(context, prim, &path, error), error));

    sc_scope old = stage->scope;
    stage->scope.rules = (sc_scope){0}.rules;
    for (size_t i = 0; i < old.rules.count; i++)
        (void)SC_PUSH(context, &stage->scope.rules, old.rules.data[i]);
    sc_scope_set_loaded(context, &stage->scope, path, loaded);
    scrim_status status = sc_check(context, mark, SCRIM_OK, error);
    if (status == SCRIM_OK)
        status = sc_stage_compose(stage, path, error);
    if (status == SCRIM_OK) {
        SC_VEC_FREE(context, &old.rules);
    } else {
        SC_VEC_FREE(context, &stage->scope.rules);
        stage->scope = old;
    }
    return status;
}

scrim_status scrim_stage_set_muted(scrim_stage *stage, const char *layer, bool muted, scrim_error *error)
{
    if (!stage)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "scrim_stage_set_muted needs a stage");
    unsigned mark = sc_mark(stage->context);
    sc_map_value *entry = NULL;
    SC_TRY(sc_check(stage->context, mark, sc_stage_find_mutable(stage, layer, &entry, error), error));
    if (!entry || entry->number == muted)
        return SCRIM_OK;
    entry->number = muted;
    scrim_status status = sc_stage_compose(stage, SC_PATH_ROOT, error);
    if (status != SCRIM_OK)
        entry->number = !muted;
    return status;
}

const scrim_diagnostic *scrim_stage_diagnostic(const scrim_stage *stage, size_t index)
{
    return index < stage->diagnostics.items.count ? &stage->diagnostics.items.data[index] : NULL;
}

const char *scrim_stage_layer(const scrim_stage *stage, size_t index)
{
    const sc_layer_set *layers = &stage->layers;
    return index < layers->needs.used.count
               ? sc_token_text(stage->context, layers->needs.used.data[index]->identifier)
               : NULL;
}

const char *scrim_stage_missing_layer(const scrim_stage *stage, size_t index)
{
    const sc_layer_set *layers = &stage->layers;
    return index < layers->needs.missing.count
               ? sc_token_text(stage->context, layers->needs.missing.data[index])
               : NULL;
}

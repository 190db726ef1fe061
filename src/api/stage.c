#include "scrim/stage.h"

#include "base/error.h"
#include "base/os.h"
#include "stage/choices.h"

static scrim_status parse_prim(scrim_context *context, const char *text, sc_path *path, scrim_error *error)
{
    *path = sc_path_parse(context, sc_str_from(text));
    if (*path == SC_PATH_ROOT ||
        (sc_path_is(context, *path, SC_PATH_PRIM) && !sc_path_get(context, *path)->flags))
        return SCRIM_OK;
    return sc_fail(error, SCRIM_ERROR_ARGUMENT, "\"%s\" is not a prim path such as /World/Chair",
                   text ? text : "");
}

/* Reads the root layer and the session layer, which unlike any other must be readable. */
static scrim_status read_top_layers(sc_stage *stage, sc_token root, const char *session, scrim_error *error)
{
    sc_layer_entry *tops[2] = {stage->root_layer = sc_layer_set_entry(&stage->layers, root),
                               stage->root_layer};
    if (session) {
        sc_token identifier;
        SC_TRY(sc_assets_identify(stage->assets, session, &identifier, error));
        tops[1] = stage->session_layers[stage->session_count++] =
            sc_layer_set_entry(&stage->layers, identifier);
    }
    if (!tops[0] || !tops[1])
        return SCRIM_ERROR_MEMORY;
    SC_TRY(sc_layer_set_load(&stage->layers, error));
    for (size_t i = 0; i < SC_COUNT(tops); i++) {
        if (tops[i]->error && error)
            *error = *tops[i]->error;
        if (tops[i]->error)
            return tops[i]->error->status;
    }
    return SCRIM_OK;
}

static scrim_status choose_variants(sc_stage *stage, const scrim_stage_options *options, scrim_error *error)
{
    scrim_context *context = stage->context;
    for (size_t i = 0; i < options->variant_count; i++) {
        const scrim_variant_choice *given = &options->variants[i];
        sc_path prim;
        SC_TRY(parse_prim(context, given->prim, &prim, error));
        if (prim == SC_PATH_ROOT || !given->set || !*given->set || !given->choice)
            return sc_fail(error, SCRIM_ERROR_ARGUMENT, "a variant choice needs a prim, a set and a choice");
        sc_stage_choose(stage, prim,
                        (sc_variant_selection){sc_token_from(context, sc_str_from(given->set)),
                                               sc_token_from(context, sc_str_from(given->choice))});
    }
    for (size_t i = 0; i < options->fallback_count; i++) {
        sc_variant_fallback fallback = {sc_token_from(context, sc_str_from(options->fallbacks[i].set)),
                                        sc_token_from(context, sc_str_from(options->fallbacks[i].choice))};
        if (fallback.choice && !SC_PUSH(context, &stage->fallbacks, fallback))
            return SCRIM_ERROR_MEMORY;
    }
    return SCRIM_OK;
}

/* Gives the layer's place in the table of muted ones. */
static scrim_status find_mutable(sc_stage *stage, const char *layer, sc_map_value **muted, scrim_error *error)
{
    sc_token identifier;
    SC_TRY(sc_assets_identify(stage->assets, layer ? layer : "", &identifier, error));
    if (identifier == stage->root_layer->identifier)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "%s: the root layer cannot be muted", layer);
    for (size_t i = 0; i < stage->session_count; i++)
        if (identifier == stage->session_layers[i]->identifier)
            return sc_fail(error, SCRIM_ERROR_ARGUMENT, "%s: the session layer cannot be muted", layer);
    *muted = sc_map_insert(stage->context, &stage->muted, identifier);
    return *muted ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}

static scrim_status narrow(sc_stage *stage, const scrim_stage_options *options, scrim_error *error)
{
    if (options->no_payloads && !sc_scope_set_loaded(stage->context, &stage->scope, SC_PATH_ROOT, false))
        return SCRIM_ERROR_MEMORY;
    for (size_t i = 0; i < options->mask_count; i++) {
        sc_path prim;
        SC_TRY(parse_prim(stage->context, options->mask[i], &prim, error));
        if (!SC_PUSH(stage->context, &stage->scope.mask, prim))
            return SCRIM_ERROR_MEMORY;
    }
    for (size_t i = 0; i < options->muted_layer_count; i++) {
        sc_map_value *muted = NULL;
        SC_TRY(find_mutable(stage, options->muted_layers[i], &muted, error));
        if (muted)
            muted->number = 1;
    }
    return SCRIM_OK;
}

static scrim_status open_stage(sc_stage *stage, const char *file, const scrim_stage_options *options,
                               scrim_error *error)
{
    unsigned mark = sc_mark(stage->context);
    sc_token root;
    SC_TRY(sc_assets_create(stage->context, options->assets, file, &stage->assets, &root, error));
    stage->layers.assets = stage->assets;
    SC_TRY(choose_variants(stage, options, error));
    SC_TRY(read_top_layers(stage, root, options->session_layer, error));
    SC_TRY(narrow(stage, options, error));
    SC_TRY(sc_check(stage->context, mark, sc_definitions_init(stage->context, &stage->definitions, error),
                    error));
    SC_TRY(sc_stage_compose(stage, SC_PATH_ROOT, error));
    return sc_stage_check_choices(stage, error);
}

scrim_status scrim_stage_open(scrim_context *context, const char *file, const scrim_stage_options *options,
                              scrim_stage **stage, scrim_error *error)
{
    if (stage)
        *stage = NULL;
    if (!context || !file || !stage)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "scrim_stage_open needs a context, a file and a result");
    scrim_stage_options settings;
    SC_TRY(sc_copy_options(&settings, sizeof settings, options, "SCRIM_STAGE_OPTIONS", error));
    if ((settings.variant_count && !settings.variants) || (settings.fallback_count && !settings.fallbacks) ||
        (settings.mask_count && !settings.mask) || (settings.muted_layer_count && !settings.muted_layers))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "an array of stage options has a count, but is NULL");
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
    SC_TRY(sc_check(context, mark, parse_prim(context, prim, &path, error), error));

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
    SC_TRY(sc_check(stage->context, mark, find_mutable(stage, layer, &entry, error), error));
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

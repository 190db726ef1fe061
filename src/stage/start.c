#include "stage/start.h"

#include "base/error.h"
#include "stage/choices.h"

scrim_status sc_stage_options_check(const scrim_stage_options *options, scrim_error *error)
{
    if ((options->variant_count && !options->variants) || (options->fallback_count && !options->fallbacks) ||
        (options->mask_count && !options->mask) || (options->muted_layer_count && !options->muted_layers))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "an array of stage options has a count, but is NULL");
    return SCRIM_OK;
}

scrim_status sc_stage_parse_path(scrim_context *context, const char *text, sc_path *path, scrim_error *error)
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
        SC_TRY(sc_stage_parse_path(context, given->prim, &prim, error));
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

scrim_status sc_stage_find_mutable(sc_stage *stage, const char *layer, sc_map_value **muted,
                                   scrim_error *error)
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
        SC_TRY(sc_stage_parse_path(stage->context, options->mask[i], &prim, error));
        if (!SC_PUSH(stage->context, &stage->scope.mask, prim))
            return SCRIM_ERROR_MEMORY;
    }
    for (size_t i = 0; i < options->muted_layer_count; i++) {
        sc_map_value *muted = NULL;
        SC_TRY(sc_stage_find_mutable(stage, options->muted_layers[i], &muted, error));
        if (muted)
            muted->number = 1;
    }
    return SCRIM_OK;
}

static scrim_status add_overlay(sc_stage *stage, sc_layer *layer, scrim_error *error)
{
    sc_layer_entry *entry = sc_layer_set_adopt(&stage->layers, layer->identifier, layer);
    if (!entry)
        return SCRIM_ERROR_MEMORY;
    if (entry->layer != layer)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "an overlay needs an identifier of its own");
    entry->unlisted = true;
    stage->session_layers[stage->session_count++] = entry;
    return SCRIM_OK;
}

scrim_status sc_stage_start(sc_stage *stage, sc_token root, sc_layer *const *overlays,
                            const scrim_stage_options *options, scrim_error *error)
{
    unsigned mark = sc_mark(stage->context);
    SC_TRY(choose_variants(stage, options, error));
    for (size_t i = 0; overlays && i < SC_OVERLAYS; i++)
        if (overlays[i])
            SC_TRY(add_overlay(stage, overlays[i], error));
    SC_TRY(read_top_layers(stage, root, options->session_layer, error));
    SC_TRY(narrow(stage, options, error));
    SC_TRY(sc_check(stage->context, mark, sc_definitions_init(stage->context, &stage->definitions, error),
                    error));
    SC_TRY(sc_stage_compose(stage, SC_PATH_ROOT, error));
    return sc_stage_check_choices(stage, error);
}

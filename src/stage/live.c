#include "stage/live.h"

#include "base/error.h"
#include "stage/start.h"
#include "stage/updater.h"

void sc_updater_release(sc_updater *u)
{
    scrim_context *context = u->stage->context;
    sc_notice_release(context, &u->unread);
    SC_VEC_FREE(context, &u->marks);
    SC_VEC_FREE(context, &u->altered);
    SC_VEC_FREE(context, &u->restructured);
    sc_population_release(&u->population);
    sc_free(context, u, sizeof *u);
}

static scrim_status open_live(sc_stage *stage, const sc_live_options *options, scrim_error *error)
{
    stage->layers.assets = stage->assets = sc_assets_retain(options->assets);
    stage->layers.supplier = options->supplier;
    stage->layers.seeks_afresh = true;
    if (!(stage->updater = sc_alloc_zeroed(stage->context, sizeof *stage->updater)))
        return SCRIM_ERROR_MEMORY;
    stage->updater->stage = stage;
    scrim_stage_options settings;
    SC_TRY(SC_COPY_SIZED(scrim_stage_options, &settings, options->stage, error));
    SC_TRY(sc_stage_options_check(&settings, error));
    if (!sc_layer_set_adopt(&stage->layers, options->root->identifier, options->root))
        return SCRIM_ERROR_MEMORY;
    return sc_stage_start(stage, options->root->identifier, options->overlays, &settings, error);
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

static sc_updater *begin(sc_stage *stage, sc_notice *notice, scrim_error *error)
{
    sc_updater *u = stage->updater;
    sc_notice_clear(&u->unread);
    u->notice = notice ? notice : &u->unread;
    u->checked = u->notice->resynced.count;
    u->marks.count = 0;
    u->everything = stage->composed.emptied;
    sc_population_begin(&u->population, stage, &stage->composed, error);
    return u;
}

/* The prims may point to specs that are about to be freed, and there may be no memory to do better. */
static void empty(sc_stage *stage)
{
    sc_composition *made = &stage->composed;
    sc_live_prim_remove_children(made, made->root);
    sc_live_next_orphan(made);
    made->root->index.count = 0;
    made->emptied = true;
    sc_layer_needs needs = sc_layer_set_begin(&stage->layers);
    sc_layer_needs_release(stage->context, &needs);
    sc_diagnostics_release(&stage->diagnostics);
}

static void mend(sc_updater *u)
{
    sc_stage *stage = u->stage;
    sc_composer *composer = &stage->composed.composer;
    u->everything |= stage->composed.has_cycle;
    if (!u->everything && !sc_composer_failed(composer))
        sc_mend(u);
    if (u->everything || sc_composer_failed(composer))
        return;
    sc_tracker_settle(composer);
    composer->tracker->lost_findings |= stage->scope.mask.count > 0; /* any change may make a mask match */
    if (sc_tracker_list_findings(composer, &stage->diagnostics))
        sc_stage_locate(stage, &stage->diagnostics);
    sc_stage_warn_of_mask(stage);
}

static scrim_status finish(sc_updater *u, scrim_error *error)
{
    sc_stage *stage = u->stage;
    const sc_composer *composer = &stage->composed.composer;
    if (u->marks.count)
        mend(u);
    scrim_status status = sc_check(stage->context, composer->mark, composer->status, error);
    if (status == SCRIM_OK && !u->everything)
        return SCRIM_OK;
    u->notice->everything = true;
    empty(stage);
    return status == SCRIM_OK ? sc_stage_compose(stage, SC_PATH_ROOT, error) : status;
}

scrim_status sc_stage_update(sc_stage *stage, const sc_changes *changes, size_t first, sc_notice *notice,
                             scrim_error *error)
{
    sc_updater *u = begin(stage, notice, error);
    if (!u->everything && first < changes->steps.count)
        sc_plan_steps(u, changes->steps.data + first, changes->steps.count - first);
    return finish(u, error);
}

/* No prim depends on a layer that it failed to find, so a path that now means another file needs them all. */
static bool finds_another_file(const sc_stage *stage, sc_token file)
{
    const sc_map *addresses = &stage->layers.addresses;
    for (size_t i = 0; i < addresses->capacity; i++) {
        const sc_address *address = addresses->entries[i].value.pointer;
        if (!address || !address->sought_in)
            continue;
        sc_token now = sc_assets_resolve(stage->assets, address->anchor,
                                         sc_token_str(stage->context, address->authored), NULL);
        if (now && sc_assets_lies_in(stage->assets, now, file) &&
            (!address->entry || address->entry->identifier != now))
            return true;
    }
    return false;
}

static bool has_clip_file(const sc_stage *stage, sc_token file)
{
    for (size_t i = 0; i < stage->clip_files.all.count; i++)
        if (sc_assets_lies_in(stage->assets, stage->clip_files.all.data[i]->identifier, file))
            return true;
    return false;
}

static bool is_current(const sc_stage *stage, const sc_layer_entry *entry)
{
    sc_layer *supplied = sc_layer_set_supplied(&stage->layers, entry->identifier);
    bool same = supplied && supplied == entry->layer;
    sc_layer_release(supplied);
    for (size_t i = 0; i < stage->session_count; i++)
        same |= entry == stage->session_layers[i];
    return same || entry == stage->root_layer;
}

scrim_status sc_stage_refresh(sc_stage *stage, sc_token identifier, sc_notice *notice, scrim_error *error)
{
    scrim_context *context = stage->context;
    sc_updater *u = begin(stage, notice, error);
    sc_assets_forget(stage->assets, identifier);
    bool clips = has_clip_file(stage, identifier);
    u->everything |= clips || finds_another_file(stage, identifier);
    SC_VEC(sc_layer *) old = {0}; /* prims point into them until they are mended */
    for (size_t i = 0; i < stage->layers.all.count; i++) {
        sc_layer_entry *entry = stage->layers.all.data[i];
        if (!sc_assets_lies_in(stage->assets, entry->identifier, identifier) || is_current(stage, entry) ||
            !SC_PUSH(context, &old, entry->layer))
            continue;
        u->everything |= entry->error != NULL;
        if (!u->everything)
            sc_plan_layer(u, entry->layer);
        sc_free(context, entry->error, sizeof *entry->error);
        entry->layer = NULL;
        entry->error = NULL;
    }
    if (clips)
        sc_clip_files_release(context, &stage->clip_files);
    scrim_status status = finish(u, error);
    for (size_t i = 0; i < old.count; i++)
        sc_layer_release(old.data[i]);
    SC_VEC_FREE(context, &old);
    return status;
}

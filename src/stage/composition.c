/* Composing a whole stage, beside any earlier composition, so that a failure changes nothing. */
#include "base/error.h"
#include "stage/live_prims.h"
#include "stage/populate.h"

typedef struct attempt {
    sc_composition made;
    sc_diagnostics diagnostics;
} attempt;

static bool compose_root(sc_population *p)
{
    sc_composition *made = p->made;
    sc_composer *composer = &made->composer;
    const sc_stage *stage = p->stage;
    if (stage->updater && !sc_tracker_create(composer))
        return false;
    for (;;) {
        sc_composer_set_root(composer, stage->root_layer, stage->session_layers, stage->session_count);
        if (!composer->waiting || sc_composer_failed(composer))
            break;
        composer->status = sc_layer_set_load(composer->layers, composer->error);
    }
    if (sc_composer_failed(composer))
        return false;
    sc_prim *root = made->root = composer->tracker ? sc_live_prim_create(made, NULL, (sc_index){0})
                                                   : SC_NEW(&composer->storage, sc_prim);
    if (!root)
        return false;
    root->flags = SC_PRIM_ACTIVE | SC_PRIM_DEFINED;
    sc_composer_hold(composer, composer->tracker ? &sc_live(root)->holding : NULL);
    bool done = sc_index_root(composer, &root->index) && sc_population_enrol(p, root);
    sc_composer_hold(composer, NULL);
    return done;
}

static void compose_all(sc_stage *stage, attempt *a, scrim_error *error)
{
    sc_composer *composer = &a->made.composer;
    sc_population p = {0};
    sc_population_begin(&p, stage, &a->made, error);
    if (compose_root(&p)) {
        sc_population_add_children(&p, a->made.root);
        sc_population_run(&p);
    }
    sc_population_release(&p);
    if (sc_composer_failed(composer))
        return;
    sc_composition_check_prototypes(&a->made);
    if (composer->tracker) {
        sc_tracker_settle(composer);
        sc_tracker_list_findings(composer, &a->diagnostics);
    }
}

void sc_composition_release(sc_composition *composition)
{
    scrim_context *context = composition->composer.context;
    if (!context)
        return;
    if (composition->composer.tracker && composition->root) {
        sc_live_prim_remove(composition, composition->root);
        sc_live_next_orphan(composition);
    }
    SC_VEC_FREE(context, &composition->by_path);
    sc_map_release(context, &composition->prototypes);
    sc_clip_sets_release(context, &composition->clip_sets);
    sc_composer_release(&composition->composer);
}

static void swap(sc_stage *stage, attempt *a)
{
    attempt old = {stage->composed, stage->diagnostics};
    stage->composed = a->made;
    stage->diagnostics = a->diagnostics;
    stage->root = stage->composed.root;
    *a = old;
}

static bool may_hold(const sc_stage *stage, sc_path path)
{
    sc_path above = path;
    const sc_prim *prim;
    while (!(prim = sc_stage_find(stage, above).prim) && above)
        above = sc_path_parent(stage->context, above);
    return above == path || (prim && prim->flags & SC_PRIM_UNLOADED);
}

void sc_stage_warn_of_mask(sc_stage *stage)
{
    for (size_t i = 0; i < stage->scope.mask.count; i++)
        if (!may_hold(stage, stage->scope.mask.data[i]))
            sc_warn(&stage->diagnostics, "unmatched-mask", (sc_place){0}, "the mask %s matches no prim",
                    sc_path_text(stage->context, stage->scope.mask.data[i]));
}

/* Swaps the new composition in, and out again if it lacks the required prim. */
static scrim_status publish(sc_stage *stage, attempt *a, sc_path required, scrim_error *error)
{
    swap(stage, a);
    sc_stage_locate(stage, &stage->diagnostics);
    sc_stage_warn_of_mask(stage);
    scrim_status status = SCRIM_OK;
    if (!may_hold(stage, required))
        status = sc_fail(error, SCRIM_ERROR_NOT_FOUND, "there is no prim at %s",
                         sc_path_text(stage->context, required));
    status = sc_check(stage->context, stage->composed.composer.mark, status, error);
    if (status == SCRIM_OK)
        sc_composer_finish(&stage->composed.composer);
    else
        swap(stage, a);
    return status;
}

scrim_status sc_stage_compose(sc_stage *stage, sc_path required, scrim_error *error)
{
    scrim_context *context = stage->context;
    attempt a = {.diagnostics = SC_DIAGNOSTICS(context)};
    a.made.composer = sc_composer_make(&stage->layers, &a.diagnostics);
    sc_layer_needs earlier = sc_layer_set_begin(&stage->layers);
    compose_all(stage, &a, error);
    scrim_status status = sc_check(context, a.made.composer.mark, a.made.composer.status, error);
    if (status == SCRIM_OK)
        status = publish(stage, &a, required, error);
    sc_layer_needs_release(context, status == SCRIM_OK ? &earlier : &stage->layers.needs);
    if (status != SCRIM_OK)
        stage->layers.needs = earlier;
    sc_composition_release(&a.made);
    sc_diagnostics_release(&a.diagnostics);
    return status;
}

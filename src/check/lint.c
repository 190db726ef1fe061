#include "check/lint.h"

#include "base/error.h"

void sc_lint(sc_linter *l, sc_fault fault, sc_prim_at at, const char *format, ...)
{
    scrim_error text;
    va_list arguments;
    va_start(arguments, format);
    sc_vfail(&text, SCRIM_OK, format, arguments);
    va_end(arguments);
    l->checker->at = at;
    sc_checker_report(l->checker, fault, sc_checker_blame(l->checker, 0), "%s", text.message);
}

static void visit(sc_linter *l, sc_prim_at at)
{
    scrim_context *context = l->checker->context;
    const char *retired = sc_retired_spelling(&l->reader, at.prim);
    if (retired)
        sc_lint(l,
                SC_ERROR(*retired == 'L' ? "unsupported-program-prim-type" : "retired-program-attribute",
                         "Apply LunCoProgramAPI, and name the file in info:sourceAsset."),
                at, "%s is no longer read, so nothing runs", retired);
    if (sc_has_api(&l->reader, at.prim, "LunCoLinkAPI") && at.prim->parent &&
        sc_has_api(&l->reader, at.prim->parent, "LunCoLinkAPI"))
        sc_lint(l, SC_ERROR("nested-link-node", "Keep LunCoLinkAPI on one of the two."), at,
                "it and its parent are both link nodes");
    if (sc_prim_features(context, at.prim) >> SC_FEATURE_PHYSICS_SCENE)
        (void)SC_PUSH(context, &l->mechanical, at);
    if (sc_is_program(&l->reader, at.prim))
        (void)SC_PUSH(context, &l->programs, at.path);
    if (sc_is_network_root(&l->reader, at.prim))
        (void)SC_PUSH(context, &l->roots, at);
    if (sc_has_property_in(context, at.prim, SC_STR("connectors:")))
        (void)SC_PUSH(context, &l->connected, at);
}

void sc_check_simulation(sc_checker *c)
{
    const sc_stage *stage = c->stage;
    sc_linter l = {.checker = c, .reader = {stage, c->reader.time, c->reader.arena, NULL}};
    sc_prim_at at = {stage->root, SC_PATH_ROOT};
    for (bool descend = true;
         !sc_stopped(c->context, c->mark) && (at = sc_stage_next(stage, at, descend)).prim;) {
        descend = sc_prim_is_shown(at.prim) && !(at.prim->flags & SC_PRIM_UNLOADED);
        if (descend)
            visit(&l, at);
        sc_arena_reset(l.reader.arena);
    }
    /* A picture is the same in any unit; a fall is not. */
    if ((l.mechanical.count || l.programs.count) && !sc_stage_metadata(stage, SC_T_metersPerUnit))
        sc_checker_report(
            c, SC_WARNING("stage-meters-per-unit-missing", "State metersPerUnit in the root layer."),
            (sc_blame){stage->root_layer->layer, &stage->root_layer->layer->root, 0},
            "the stage has no metersPerUnit, so it is simulated in centimetres");
    sc_lint_mechanics(&l);
    sc_lint_networks(&l);
    SC_VEC_FREE(c->context, &l.mechanical);
    SC_VEC_FREE(c->context, &l.roots);
    SC_VEC_FREE(c->context, &l.connected);
    SC_VEC_FREE(c->context, &l.programs);
    sc_map_release(c->context, &l.jointed);
    sc_map_release(c->context, &l.networked);
}

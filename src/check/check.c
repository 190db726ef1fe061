/* The walk of the stage that all checks of prims share. */
#include "check/checker.h"

static void check_properties(sc_checker *c, bool values_too)
{
    const sc_prim *prim = c->at.prim;
    for (uint32_t i = 0; i < prim->index.count; i++) {
        sc_spec_list specs = sc_spec_members(prim->index.opinions[i].spec, SC_PROPERTIES);
        for (uint32_t k = 0; k < specs.count; k++) {
            const sc_spec *spec = specs.items[k];
            if (i && sc_property_spec(prim, spec->name) != spec)
                continue;
            sc_check_targets(c, spec);
            if (values_too &&
                sc_str_starts(sc_value_str(c->context, sc_spec_field(spec, SC_T_typeName)), SC_STR("asset")))
                sc_check_asset_attribute(c, spec->name);
        }
    }
}

static void check_prim(sc_checker *c)
{
    const sc_prim *prim = c->at.prim;
    sc_arena_reset(&c->lasting);
    sc_arena_reset(c->reader.arena);
    bool values_too = c->one_time || sc_checker_is_new(c, SC_TOPIC_LIKENESS, sc_prim_likeness(prim));
    check_properties(c, values_too);
    sc_checker_absorb(c, SCRIM_SEVERITY_ERROR);
    if (values_too)
        sc_check_declarations(c);
    if (prim->flags & SC_PRIM_UNLOADED) /* the rest of it may be in the payload */
        return;
    if (values_too) {
        sc_check_transform(c);
        sc_check_geometry(c);
    }
    if (prim->type == SC_T_Mesh)
        sc_check_subsets(c);
}

/* The prototypes of a point instancer are often kept from drawing by an `over` above them. */
static bool is_in_use(const sc_prim *prim)
{
    if (!(prim->flags & SC_PRIM_ACTIVE) || prim->specifier == SC_SPECIFIER_CLASS)
        return false;
    const sc_prim *above = prim->specifier == SC_SPECIFIER_DEF ? NULL : prim->parent;
    while (above && above->type != SC_T_PointInstancer)
        above = above->parent;
    return prim->specifier == SC_SPECIFIER_DEF || above;
}

static void check_prims(sc_checker *c)
{
    uint64_t done = 0;
    c->at = (sc_prim_at){c->stage->root, SC_PATH_ROOT};
    for (bool descend = true;
         !sc_stopped(c->context, c->mark) && (c->at = sc_stage_next(c->stage, c->at, descend)).prim;) {
        const sc_prim *prim = c->at.prim;
        if ((descend = is_in_use(prim)))
            check_prim(c);
        if (descend && prim->prototype)
            descend = sc_checker_is_new(c, SC_TOPIC_PROTOTYPE, (uintptr_t)prim->prototype);
        if (++done % 4096 == 0)
            sc_report_progress(c->context, "checking", done, c->stage->composed.prim_count);
    }
}

static void add_placed(sc_checker *c)
{
    sc_stage_locate(c->stage, &c->placed);
    for (size_t i = 0; i < c->placed.items.count; i++)
        if (!c->found_bad_value || strcmp(c->placed.items.data[i].code, "bad-value") != 0)
            sc_checker_add(c, c->placed.items.data[i], c->placed.items.data[i].path);
}

static int by_place(const void *a, const void *b, void *unused)
{
    (void)unused;
    const scrim_diagnostic *x = &((const sc_finding *)a)->about, *y = &((const sc_finding *)b)->about;
    int order = strcmp(x->file, y->file);
    return order ? order : (x->line > y->line) - (x->line < y->line);
}

scrim_status sc_stage_find_faults(const sc_stage *stage, const double *time, sc_findings *findings,
                                  scrim_error *error)
{
    scrim_context *context = stage->context;
    sc_arena scratch = SC_ARENA(context);
    sc_checker c = {.context = context,
                    .stage = stage,
                    .findings = findings,
                    .mark = sc_mark(context),
                    .lasting = SC_ARENA(context),
                    .reader = {.stage = stage,
                               .time = time ? *time : SC_TIME_EARLIEST,
                               .arena = &scratch,
                               .diagnostics = &c.heard},
                    .heard = SC_DIAGNOSTICS(context),
                    .placed = SC_DIAGNOSTICS(context),
                    .one_time = time != NULL};
    sc_check_composition(&c);
    check_prims(&c);
    sc_check_simulation(&c);
    sc_check_dependencies(&c);
    add_placed(&c);
    sc_sort(findings->items.data, findings->items.count, sizeof(sc_finding), by_place, NULL);

    sc_arena_release(&scratch);
    sc_arena_release(&c.lasting);
    sc_diagnostics_release(&c.heard);
    sc_diagnostics_release(&c.placed);
    sc_map_release(context, &c.memory);
    sc_map_release(context, &c.namesakes);
    SC_VEC_FREE(context, &c.more_layers);
    return sc_check(context, c.mark, SCRIM_OK, error);
}

/* From the steps of a change to the prims that they reach. */
#include "stage/updater.h"

enum { LONGEST_NOTICE = 1 << 22 }; /* paths; instances within instances can show a prim at far more */

/* Fields of a prim that only its own description needs, and those that other prims' arcs look at too. */
#define DESCRIBING_FIELDS                                                                     \
    (SC_FIELD_BIT(SC_T_specifier) | SC_FIELD_BIT(SC_T_typeName) | SC_FIELD_BIT(SC_T_active) | \
     SC_FIELD_BIT(SC_T_apiSchemas))
#define COMPOSING_FIELDS                                                                                \
    (SC_FIELD_BIT(SC_T_references) | SC_FIELD_BIT(SC_T_payload) | SC_FIELD_BIT(SC_T_inheritPaths) |     \
     SC_FIELD_BIT(SC_T_specializes) | SC_FIELD_BIT(SC_T_variantSetNames) |                              \
     SC_FIELD_BIT(SC_T_variantSelection) | SC_FIELD_BIT(SC_T_instanceable) | SC_FIELD_BIT(SC_T_clips) | \
     SC_FIELD_BIT(SC_T_clipSets))

typedef enum effect {
    INFO,
    ORDER,
    DESCRIPTION,
    ARCS,
    SPEC,       /* a prim spec came or went, with whatever it held */
    FIRST_OVER, /* a bare one did, and the site may have had, or be left with, no other */
    EXTRA_OVER  /* a bare one did, beside one that stays */
} effect;

/* What happened at one site. */
typedef struct event {
    effect effect;
    const sc_layer_use *use;
    sc_path site;
    sc_token property;
} event;

/* Lists `path`, which lies in the same prototype as `within`, wherever it is seen. */
static void announce(sc_updater *u, const sc_prim *within, sc_path path, bool resynced, sc_token property)
{
    scrim_context *context = u->stage->context;
    sc_notice *notice = u->notice;
    while (within->parent)
        within = within->parent;
    if (!(within->flags & SC_PRIM_PROTOTYPE)) {
        u->everything |= notice->resynced.count + notice->info.count >= LONGEST_NOTICE ||
                         !(resynced ? SC_PUSH(context, &notice->resynced, path)
                                    : SC_PUSH(context, &notice->info, (sc_info_change){path, property}));
        return;
    }
    sc_live_prototype *prototype = (sc_live_prototype *)within;
    if (resynced)
        prototype->shared.state = SC_PROTOTYPE_UNSEEN;
    for (const sc_live_prim *live = prototype->instances; live && !u->everything; live = live->next_instance)
        if (live->prim.prototype)
            announce(u, &live->prim,
                     sc_path_replace_prefix(context, path, within->index.path, live->prim.index.path),
                     resynced, property);
}

void sc_announce_instances(sc_updater *u, const sc_live_prototype *prototype)
{
    announce(u, &prototype->shared.prim, prototype->shared.prim.index.path, true, 0);
}

static void mark(sc_updater *u, const sc_prim *family, sc_path path, unsigned what)
{
    sc_prim_mark *last = u->marks.count ? &u->marks.data[u->marks.count - 1] : NULL;
    bool again = last && last->parent == family->index.path && last->path == path;
    if (what & SC_MARK_RESYNC && !(again && last->what & SC_MARK_RESYNC))
        announce(u, family, path, true, 0);
    if (again)
        last->what |= what;
    else
        (void)SC_PUSH(u->stage->context, &u->marks, (sc_prim_mark){family->index.path, path, what});
}

static void resync(sc_updater *u, sc_path path)
{
    const sc_prim *prim = sc_composed_at(&u->stage->composed, path);
    if (prim && prim->parent)
        mark(u, prim->parent, path, SC_MARK_RESYNC);
}

static void resync_all(sc_updater *u, const sc_dependent *dependent)
{
    for (; dependent; dependent = dependent->next)
        resync(u, dependent->prim);
}

static bool is_live_node(const sc_graph *graph, uint32_t node, const sc_stack *stack)
{
    return graph->nodes[node].site.stack == stack && !(graph->nodes[node].site.flags & SC_SITE_INERT);
}

/* From the strongest, since most edits are made there. */
static bool hears(const sc_graph *graph, const sc_stack *stack)
{
    uint32_t node = 0;
    while (node < graph->count && !is_live_node(graph, node, stack))
        node++;
    return node < graph->count;
}

/* The weakest node through which the stack speaks, or SC_NONE. */
static uint32_t weakest_node(const sc_graph *graph, const sc_stack *stack)
{
    for (uint32_t node = graph->count; node--;)
        if (is_live_node(graph, node, stack))
            return node;
    return SC_NONE;
}

/* A child takes its place from its weakest spec, so a stronger one does not move it. */
static bool keeps_place(const sc_index *parent, sc_token name, const sc_layer_use *use)
{
    uint32_t node = weakest_node(parent->graph, use->stack);
    for (uint32_t i = parent->count; node != SC_NONE && i--;) {
        const sc_opinion *opinion = &parent->opinions[i];
        if (opinion->node != node ? opinion->node < node : opinion->layer <= use->layer)
            break;
        if (sc_spec_find(sc_opinion_layer(parent, opinion), opinion->spec, SC_CHILDREN, name))
            return true;
    }
    return node == SC_NONE;
}

static bool keeps_an_opinion(scrim_context *context, const sc_index *index)
{
    for (uint32_t i = 0; i < index->count; i++) {
        const sc_opinion *opinion = &index->opinions[i];
        if (sc_layer_find(sc_opinion_layer(index, opinion),
                          sc_index_site_path(context, index, opinion->node)))
            return true;
    }
    return false;
}

/* A child that relocations rename comes and goes under its new name. */
static void follow_renames(sc_updater *u, const sc_prim *family, sc_token name)
{
    scrim_context *context = u->stage->context;
    const sc_index *index = &family->index;
    for (uint32_t node = index->graph->has_relocates ? index->graph->count : 0; node--;) {
        const sc_relocates *relocates = &index->graph->nodes[node].site.stack->relocates;
        sc_path site = sc_relocates_use_name(relocates, name) ? sc_index_site_path(context, index, node) : 0;
        const sc_relocation *move =
            site ? sc_relocation_from(relocates, sc_path_child(context, site, name)) : NULL;
        if (!move || sc_path_parent(context, move->target) != site)
            continue;
        sc_token renamed = sc_path_name(context, move->target);
        mark(u, family, sc_path_child(context, index->path, renamed), SC_MARK_RESYNC | SC_MARK_PLACE);
        if (!(index->graph->nodes[node].site.flags & SC_SITE_INERT))
            name = renamed;
    }
}

/* Whether a node has specs decides if descendants keep it, and if instances share it. Neither is so of the
 * root node. */
static void reach_with_spec(sc_updater *u, const event *e, const sc_dependent *through, sc_path path)
{
    scrim_context *context = u->stage->context;
    const sc_prim *prim = sc_composed_at(&u->stage->composed, path);
    const sc_prim *family = sc_live_family(&u->stage->composed, sc_path_parent(context, path));
    if (!family || (!prim && e->effect == EXTRA_OVER))
        return;
    bool says_nothing =
        e->effect == EXTRA_OVER || (e->effect == FIRST_OVER && through->prim == SC_PATH_ROOT && prim &&
                                    keeps_an_opinion(context, &prim->index));
    unsigned what = says_nothing ? SC_MARK_OPINIONS : SC_MARK_RESYNC;
    if (through->site != e->site && !keeps_place(&family->index, sc_path_name(context, path), e->use)) {
        what |= SC_MARK_PLACE;
        if (says_nothing || sc_index_rearranges(context, &family->index))
            announce(u, family, family->index.path, false, 0);
        follow_renames(u, family, sc_path_name(context, path));
    }
    mark(u, family, path, what);
}

static void reach(sc_updater *u, const event *e, const sc_dependent *through, sc_path path)
{
    const sc_prim *prim;
    if (e->effect >= SPEC) {
        reach_with_spec(u, e, through, path);
    } else if (e->effect >= DESCRIPTION) {
        resync(u, path);
    } else if ((prim = sc_composed_at(&u->stage->composed, path))) {
        if (!hears(prim->index.graph, e->use->stack))
            return;
        announce(u, prim, path, false, e->property);
        if (e->effect == ORDER && (prim = sc_live_family(&u->stage->composed, path)))
            mark(u, prim, 0, SC_MARK_ORDER);
    }
}

/* A site belongs to the prims that have it as a node, and to the descendants of those that have its
 * ancestors, up to the nearest variant. */
static void spread(sc_updater *u, event e)
{
    scrim_context *context = u->stage->context;
    if (e.effect >= ARCS && e.effect != EXTRA_OVER)
        resync_all(u, sc_stack_dependents(e.use->stack, e.site, SC_DEPENDS_ON_ARCS));
    for (sc_path above = e.site;; above = sc_path_parent(context, above)) {
        for (const sc_dependent *dependent = sc_stack_dependents(e.use->stack, above, SC_DEPENDS_ON_NODE);
             dependent && !u->everything; dependent = dependent->next)
            reach(u, &e, dependent,
                  above == dependent->prim ? e.site
                                           : sc_path_replace_prefix(context, e.site, above, dependent->prim));
        if (!sc_path_is(context, above, SC_PATH_PRIM))
            return;
    }
}

static void plan_stack(sc_updater *u, const sc_stack *stack)
{
    sc_composer *composer = &u->stage->composed.composer;
    u->everything |= stack == composer->root_stack;
    if (u->everything || stack->tracked->retired)
        return;
    sc_tracker_retire(composer, stack);
    const sc_map *dependents = &stack->tracked->dependents;
    for (size_t i = 0; i < dependents->capacity; i++)
        if (dependents->entries[i].key)
            resync_all(u, dependents->entries[i].value.pointer);
}

static void plan_root_field(sc_updater *u, const sc_layer_use *use, sc_token field)
{
    bool in_root_layer = use->stack->layers[use->layer].entry == u->stage->root_layer;
    switch (field) {
    case SC_T_subLayers:
    case SC_T_subLayerOffsets:
    case SC_T_layerRelocates:
    case SC_T_expressionVariables:
    case SC_T_timeCodesPerSecond:
    case SC_T_framesPerSecond:
        plan_stack(u, use->stack);
        return;
    case SC_T_fallbackPrimTypes:
        u->everything |= in_root_layer;
        break;
    case SC_T_defaultPrim:
        if (use->stack->layers[use->layer].layer == use->stack->root)
            resync_all(u, sc_stack_dependents(use->stack, SC_DEFAULT_PRIM_SITE, SC_DEPENDS_ON_ARCS));
        break;
    default:
        break;
    }
    spread(u, (event){field == SC_T_primOrder ? ORDER : INFO, use, SC_PATH_ROOT, 0});
}

static effect field_effect(sc_token field)
{
    if (SC_FIELD_BIT(field) & COMPOSING_FIELDS)
        return ARCS;
    if (SC_FIELD_BIT(field) & DESCRIBING_FIELDS)
        return DESCRIPTION;
    return field == SC_T_primOrder ? ORDER : INFO;
}

static bool was_restructured(const sc_updater *u, const sc_layer *layer)
{
    for (size_t i = 0; i < u->restructured.count; i++)
        if (u->restructured.data[i] == layer)
            return true;
    return false;
}

static effect bare_effect(const sc_updater *u, const sc_stack *stack, sc_path site)
{
    if (sc_relocation_from(&stack->relocates, site))
        return SPEC; /* each spec there is reported */
    for (uint32_t i = 0; i < stack->count; i++)
        if (!was_restructured(u, stack->layers[i].layer) && sc_layer_find(stack->layers[i].layer, site))
            return EXTRA_OVER;
    return FIRST_OVER;
}

static void plan_path(sc_updater *u, const sc_step *step, const sc_layer_use *use, sc_path path)
{
    const sc_path_node *last = sc_path_get(u->stage->context, path);
    if (last->kind == SC_PATH_PROPERTY)
        spread(u, (event){INFO, use, last->parent, last->name});
    else if (last->kind == SC_PATH_BASE)
        plan_root_field(u, use, step->name);
    else if (step->kind == SC_STEP_MEMBER && last->kind == SC_PATH_VARIANT)
        spread(u, (event){ARCS, use, last->parent, 0});
    else if (step->kind == SC_STEP_MEMBER)
        spread(u, (event){step->bare ? bare_effect(u, use->stack, path) : SPEC, use, path, 0});
    else if (!step->bare)
        spread(u, (event){field_effect(step->name), use, path, 0});
}

/* Clip sets remember what their files hold, and any prim under them may be reading it. */
static const sc_layer_use *uses_of(sc_updater *u, const sc_layer *layer)
{
    u->everything |= sc_map_find(&u->stage->clip_files.shared, (uintptr_t)layer) != NULL;
    return sc_tracker_uses(u->stage->composed.composer.tracker, layer);
}

void sc_plan_layer(sc_updater *u, const sc_layer *layer)
{
    for (const sc_layer_use *use = uses_of(u, layer); use; use = use->next)
        plan_stack(u, use->stack);
}

void sc_plan_steps(sc_updater *u, const sc_step *steps, size_t count)
{
    scrim_context *context = u->stage->context;
    u->restructured.count = 0;
    for (const sc_step *step = steps; step < steps + count; step++) {
        if (step->kind == SC_STEP_CONTENT)
            sc_plan_layer(u, step->layer);
        else if (step->kind == SC_STEP_MEMBER &&
                 !sc_path_is(context, step->path ? step->path : step->to, SC_PATH_PROPERTY) &&
                 !was_restructured(u, step->layer))
            (void)SC_PUSH(context, &u->restructured, step->layer);
    }
    for (const sc_step *step = steps; step < steps + count && !u->everything; step++) {
        for (const sc_layer_use *use = uses_of(u, step->layer); use; use = use->next) {
            if (step->path && step->kind != SC_STEP_CONTENT)
                plan_path(u, step, use, step->path);
            if (step->to)
                plan_path(u, step, use, step->to);
        }
    }
}

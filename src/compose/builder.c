#include "compose/builder.h"

#include "compose/precedent.h"

static void (*const run_task[SC_TASK_KINDS])(sc_builder *, sc_node *) = {
    [SC_TASK_RELOCATION] = sc_add_relocation,
    [SC_TASK_IMPLIED_RELOCATION] = sc_imply_relocation,
    [SC_TASK_REFERENCES] = sc_add_references,
    [SC_TASK_PAYLOADS] = sc_add_payloads,
    [SC_TASK_INHERITS] = sc_add_inherits,
    [SC_TASK_SPECIALIZES] = sc_add_specializes,
    [SC_TASK_GRAFTED_SPECIALIZES] = sc_copy_grafted_specializes,
    [SC_TASK_IMPLIED_CLASSES] = sc_imply_classes,
    [SC_TASK_ANCESTRAL_VARIANT_SETS] = sc_open_ancestral_variant_sets,
    [SC_TASK_VARIANT_SETS] = sc_open_variant_sets,
};

enum {
    WORK_TO_STORE_NODE = 32, /* so that the budget bounds memory too */
    WORK_FOR_EACH_PRIM = 64  /* that the limit allows; an ordinary prim takes a few */
};

static void refuse(const sc_builder *builder, scrim_limit limit, const char *what)
{
    sc_place place = {builder->composer->root_stack->root->identifier, builder->path};
    sc_composer_refuse(builder->composer, limit, place, what);
}

bool sc_builder_spend(sc_builder *builder, uint64_t visits)
{
    const uint64_t *limits = builder->context->limits;
    uint64_t for_one_prim = limits[SCRIM_LIMIT_ARCS] * limits[SCRIM_LIMIT_ARCS];
    if ((builder->work += visits) > for_one_prim + (1 << 16))
        refuse(builder, SCRIM_LIMIT_ARCS, "the prim's arcs are too tangled");
    if ((builder->composer->work += visits) > limits[SCRIM_LIMIT_PRIMS] * WORK_FOR_EACH_PRIM + for_one_prim)
        refuse(builder, SCRIM_LIMIT_PRIMS, "the stage's prims have too many arcs in all");
    return !sc_composer_failed(builder->composer);
}

/* Each queue is in order of creation, and holds a node once. */
void sc_builder_queue(sc_builder *builder, sc_task_kind kind, sc_node *node)
{
    sc_frame *frame = builder->frame;
    sc_task **link = &frame->first[kind];
    if (*link && frame->last[kind]->node->serial < node->serial)
        link = &frame->last[kind]->next;
    while (*link && (*link)->node->serial < node->serial)
        link = &(*link)->next;
    sc_task *task = *link && (*link)->node == node ? NULL : sc_arena_alloc(builder->scratch, sizeof *task);
    if (!task)
        return;
    *task = (sc_task){*link, node};
    *link = task;
    if (!task->next)
        frame->last[kind] = task;
}

/* Classes are implied upwards, so a node waits for those below it; otherwise the stronger goes first. */
static bool implies_sooner(const scrim_context *context, const sc_node *a, const sc_node *b)
{
    if (sc_node_is_under(a, b) || sc_node_is_under(b, a))
        return a->level > b->level;
    return sc_node_is_stronger(context, a, b);
}

static sc_node *take_task(const sc_builder *builder, sc_task_kind kind)
{
    sc_frame *frame = builder->frame;
    sc_task *before = NULL, *chosen = frame->first[kind];
    if (kind == SC_TASK_IMPLIED_CLASSES)
        for (sc_task *task = chosen; task->next; task = task->next)
            if (implies_sooner(builder->context, task->next->node, chosen->node))
                chosen = (before = task)->next;
    *(before ? &before->next : &frame->first[kind]) = chosen->next;
    if (frame->last[kind] == chosen)
        frame->last[kind] = before;
    return chosen->node;
}

/* Runs the most urgent task; false when none is left. */
static bool step(sc_builder *builder)
{
    sc_frame *frame = builder->frame;
    for (int kind = 0; kind < SC_TASK_KINDS; kind++) {
        /* A layer that is still to be read may choose another variant. */
        if (kind == SC_TASK_ANCESTRAL_VARIANT_SETS && (frame->outer || builder->composer->waiting))
            return false;
        if (kind == SC_TASK_VARIANT_SETS && sc_choose_variant(builder, true))
            return true;
        if (frame->first[kind]) {
            run_task[kind](builder, take_task(builder, (sc_task_kind)kind));
            return true;
        }
    }
    return sc_choose_variant(builder, false);
}

static void queue_authored_arcs(sc_builder *builder, sc_node *node)
{
    static const sc_token fields[] = {SC_T_references, SC_T_payload, SC_T_inheritPaths, SC_T_specializes};
    if (sc_node_is_live(node) && sc_relocation_to(&node->site.stack->relocates, node->site.path))
        sc_builder_queue(builder, SC_TASK_RELOCATION, node);
    for (unsigned i = 0; i < SC_COUNT(fields); i++)
        if (node->fields & SC_FIELD_BIT(fields[i]))
            sc_builder_queue(builder, (sc_task_kind)(SC_TASK_REFERENCES + i), node);
}

/* In a grafted subtree the authored arcs are there already, but nothing that waits for the outermost frame.
 */
static void queue_subtree(sc_builder *builder, sc_node *top, bool grafted)
{
    bool outermost = !builder->frame->outer;
    SC_EACH_NODE (node, top) {
        if (!grafted)
            queue_authored_arcs(builder, node);
        if (node->site.arc == SC_ARC_RELOCATE && !(node->site.flags & SC_SITE_ANCESTRAL))
            sc_builder_queue(builder, SC_TASK_IMPLIED_RELOCATION, node);
        if (outermost && (node->fields & SC_FIELD_BIT(SC_T_variantSetNames)))
            sc_builder_queue(builder, SC_TASK_VARIANT_SETS, node);
        if (outermost && grafted)
            sc_builder_queue(builder, SC_TASK_ANCESTRAL_VARIANT_SETS, node);
    }
    if (outermost && grafted)
        sc_builder_queue(builder, SC_TASK_GRAFTED_SPECIALIZES, top);
}

/* Adds the arcs of the prim that the frame's tree has just reached. */
static void compose_level(sc_builder *builder)
{
    if (sc_elide_if_moved_away(builder))
        return;
    queue_subtree(builder, builder->frame->root, false);
    while (sc_builder_spend(builder, builder->serial) && step(builder))
        continue;
}

static sc_node *new_node(sc_builder *builder, const sc_stack *stack, sc_path path, sc_time_map time,
                         uint32_t level)
{
    if (level > builder->context->limits[SCRIM_LIMIT_ARC_DEPTH])
        refuse(builder, SCRIM_LIMIT_ARC_DEPTH, "a chain of arcs is too long");
    if (builder->serial > builder->context->limits[SCRIM_LIMIT_ARCS])
        refuse(builder, SCRIM_LIMIT_ARCS, "the prim has too many arcs");
    sc_node *node =
        sc_composer_failed(builder->composer) ? NULL : sc_arena_alloc(builder->scratch, sizeof *node);
    if (!node)
        return NULL;
    *node = (sc_node){.site = {.stack = stack, .map = sc_path_map_identity(), .path = path},
                      .time = time,
                      .serial = builder->serial++,
                      .level = level};
    uint32_t count;
    sc_opinion *specs = sc_node_specs_at(builder->scratch, node, path, &count);
    sc_node_set_specs(node, specs, count);
    return node;
}

/* The tree of the arc's target, composed from the top of its namespace or from its innermost variant. */
static sc_node *build_with_ancestors(sc_builder *builder, const sc_new_arc *arc)
{
    scrim_context *context = builder->context;
    sc_path target = arc->site.path, start = target;
    while (sc_path_is(context, start, SC_PATH_PRIM))
        start = sc_path_parent(context, start);
    sc_frame frame = {.outer = builder->frame, .arc = arc, .depth = (uint16_t)(builder->frame->depth + 1)};
    frame.root = new_node(builder, arc->site.stack, start, arc->time, arc->parent->level + 1);
    if (!frame.root)
        return NULL;
    builder->frame = &frame;
    if (start != SC_PATH_ROOT)
        compose_level(builder);
    uint32_t last = sc_path_depth(context, target);
    for (uint32_t depth = sc_path_depth(context, start) + 1; depth <= last; depth++) {
        if (sc_node_is_instance(frame.root))
            sc_node_enter_instance(context, frame.root);
        sc_node_descend(context, frame.root, sc_path_name(context, sc_path_ancestor(context, target, depth)));
        if (depth == last && (arc->site.flags & SC_SITE_INERT))
            sc_node_make_inert(context, frame.root);
        compose_level(builder);
    }
    builder->frame = frame.outer;
    return frame.root;
}

/* What a path in a frame's tree will have become by the time the frame reaches its target. */
static sc_path once_grafted(scrim_context *context, const sc_frame *frame, sc_path path)
{
    return sc_path_replace_prefix(context, frame->arc->site.path, frame->root->site.path, path);
}

/* A class implied under a relocation source is a marker whose path means nothing. */
static bool is_implied_under_relocation(const sc_builder *builder, const sc_new_arc *arc)
{
    if (!sc_arc_is_class(arc->site.arc) || arc->origin == arc->parent)
        return false;
    sc_ascent at = {builder->frame, arc->parent};
    while (sc_arc_is_class(sc_ascent_arc(at)->arc))
        at = sc_ascent_up(at);
    return sc_ascent_arc(at)->arc == SC_ARC_RELOCATE;
}

static bool is_cycle(const sc_builder *builder, const sc_new_arc *arc)
{
    if (arc->site.arc == SC_ARC_VARIANT || is_implied_under_relocation(builder, arc))
        return false;
    scrim_context *context = builder->context;
    sc_path path = arc->site.path;
    for (sc_ascent at = {builder->frame, arc->parent}; at.node; at = sc_ascent_up(at)) {
        const sc_site *site = &at.node->site;
        if (site->stack == arc->site.stack &&
            (sc_path_has_prefix(context, site->path, path) || sc_path_has_prefix(context, path, site->path)))
            return true;
        if (!at.node->parent && at.frame->arc && path != site->path)
            path = once_grafted(context, at.frame, path);
        else if (!at.node->parent && at.frame->arc)
            path = at.frame->arc->site.path;
    }
    return false;
}

static bool is_present(const sc_builder *builder, const sc_site *site)
{
    sc_path path = site->path;
    for (const sc_frame *frame = builder->frame; frame; frame = frame->outer) {
        SC_EACH_NODE (node, frame->root)
            if (sc_node_is_at(node, site->stack, path) && sc_node_is_live(node))
                return true;
        if (frame->arc)
            path = once_grafted(builder->context, frame, path);
    }
    return false;
}

static void report_cycle(const sc_builder *builder, const sc_new_arc *arc)
{
    const sc_site *from = &arc->parent->site;
    sc_report(builder->composer->diagnostics, "cycle",
              (sc_place){arc->file ? arc->file : from->stack->root->identifier, from->path},
              "the %s arc to @%s@<%s> is ignored: it leads back to this prim, an ancestor or a descendant",
              sc_arc_name((sc_arc)arc->site.arc),
              sc_token_text(builder->context, arc->site.stack->root->identifier),
              sc_path_text(builder->context, arc->site.path));
}

sc_node *sc_builder_add(sc_builder *builder, sc_new_arc arc)
{
    if (!arc.site.path || !sc_builder_spend(builder, builder->serial))
        return NULL;
    if (is_cycle(builder, &arc)) {
        report_cycle(builder, &arc);
        return NULL;
    }
    arc.unless_present |= builder->frame->arc && builder->frame->arc->unless_present;
    if (arc.unless_present && is_present(builder, &arc.site))
        return NULL;

    sc_node *node = arc.with_ancestors
                        ? build_with_ancestors(builder, &arc)
                        : new_node(builder, arc.site.stack, arc.site.path, arc.time, arc.parent->level + 1);
    if (!node || sc_composer_failed(builder->composer))
        return NULL;
    sc_site built = node->site;
    node->site = arc.site;
    node->site.flags |= built.flags;
    node->site.restricted = built.restricted;
    node->site.frame = builder->frame->depth;
    if (!arc.with_ancestors && (arc.site.flags & SC_SITE_INERT)) {
        node->site.restricted = 1;
        sc_node_make_inert(builder->context, node);
    }
    node->parent = arc.parent;
    node->origin = arc.origin;
    sc_node_insert(builder->context, node);
    if (!arc.no_tasks) {
        sc_queue_implied_classes(builder, node);
        queue_subtree(builder, node, arc.with_ancestors);
    }
    return node;
}

sc_new_arc sc_builder_arc(const sc_builder *builder, sc_node *parent, sc_arc kind, sc_path path,
                          uint32_t position)
{
    return (sc_new_arc){.parent = parent,
                        .origin = parent,
                        .site = {.stack = parent->site.stack,
                                 .map = sc_path_map_identity(),
                                 .path = path,
                                 .position = position,
                                 .depth = sc_namespace_depth(builder->context, parent->site.path),
                                 .arc = (uint8_t)kind},
                        .time = parent->time};
}

sc_path_map sc_builder_arc_map(sc_builder *builder, const sc_node *node, sc_path target)
{
    sc_path_pair pair = {target, sc_path_strip_variants(builder->context, node->site.path)};
    return sc_path_map_compose(builder->scratch,
                               sc_relocates_map(&node->site.stack->relocates, pair.to, builder->scratch),
                               sc_path_map_from(builder->scratch, &pair, 1));
}

sc_list sc_builder_list(sc_builder *builder, const sc_opinion *specs, uint32_t count, sc_token field)
{
    sc_type type = field == SC_T_variantSetNames ? SC_TYPE_STRING_LIST_OP : SC_TYPE_PATH_LIST_OP;
    sc_list list = {0};
    while (count--)
        sc_list_apply(&list, sc_spec_typed_field(specs[count].spec, field, type), NULL, NULL,
                      builder->scratch);
    return list;
}

sc_place sc_builder_place(const sc_node *node, sc_token field)
{
    const sc_stack *stack = node->site.stack;
    for (uint32_t i = 0; i < node->spec_count; i++)
        if (sc_spec_field(node->specs[i].spec, field))
            return (sc_place){stack->layers[node->specs[i].layer].layer->identifier, node->site.path};
    return (sc_place){stack->root->identifier, node->site.path};
}

static sc_builder start(sc_composer *composer, sc_frame *frame, sc_path path)
{
    sc_arena_reset(&composer->scratch);
    composer->waiting = false;
    if (composer->tracker)
        composer->tracker->noted.count = 0;
    return (sc_builder){composer, composer->context, &composer->scratch, frame, path, .serial = 0};
}

bool sc_index_root(sc_composer *composer, sc_index *index)
{
    sc_builder builder = start(composer, NULL, SC_PATH_ROOT);
    sc_node *root = new_node(&builder, composer->root_stack, SC_PATH_ROOT, SC_TIME_IDENTITY, 0);
    if (root && composer->tracker)
        sc_tracker_enter(composer, root, 0);
    return root && sc_graph_store(composer, root, index);
}

static bool compose_arcs(sc_composer *composer, const sc_index *parent, sc_index *child,
                         sc_payload_state *payload)
{
    sc_frame frame = {0};
    sc_builder builder = start(composer, &frame, child->path);
    builder.serial = parent->graph->count;
    if (!(frame.root = sc_graph_load(composer, parent)))
        return false;
    sc_node_descend(composer->context, frame.root, sc_path_name(composer->context, child->path));
    compose_level(&builder);
    if (composer->waiting || !sc_builder_spend(&builder, (uint64_t)builder.serial * WORK_TO_STORE_NODE))
        return false;
    sc_check_arc_targets(&builder);
    *payload = builder.payload;
    if (composer->tracker)
        sc_tracker_enter(composer, frame.root, parent->graph->count);
    return sc_graph_store(composer, frame.root, child);
}

bool sc_index_add_arcs(sc_composer *composer, const sc_index *parent, sc_index *child,
                       sc_payload_state *payload)
{
    sc_case c = sc_case_open(composer, parent, child->path);
    if (sc_case_follow(composer, &c, child, payload)) {
        sc_builder builder = start(composer, NULL, child->path);
        return sc_builder_spend(&builder, 0);
    }
    if (!compose_arcs(composer, parent, child, payload))
        return false;
    sc_case_close(composer, &c, child, *payload);
    return true;
}

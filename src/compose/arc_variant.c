/* Variants. A selection may come from anywhere in the tree, weaker nodes and other variants included, so sets
 * are decided one at a time, strongest first, and those that found nothing are tried again whenever a variant
 * is added. The sets of a grafted prim's ancestors are decided in the same way, before the others. */
#include "compose/builder.h"

typedef enum phase { SEEKING_SELECTION, SEEKING_FALLBACK, UNDECIDED } phase;

typedef struct sc_open_variant_set {
    struct sc_open_variant_set *next;
    sc_node *node;
    sc_path path; /* the node's own, or an ancestor's */
    sc_token name;
    uint32_t position;
    phase phase;
    bool ancestral;
} open_set;

static void open_sets_at(sc_builder *builder, sc_node *node, sc_path path)
{
    uint32_t count;
    const sc_opinion *specs = sc_node_specs_at(builder->scratch, node, path, &count);
    sc_list names = sc_builder_list(builder, specs, count, SC_T_variantSetNames);
    for (uint32_t i = 0; i < names.count; i++) {
        open_set set = {builder->variant_sets,        node, path,
                        (sc_token)names.items[i].key, i,    SEEKING_SELECTION,
                        path != node->site.path};
        builder->variant_sets = sc_arena_copy(builder->scratch, &set, 1, sizeof set);
    }
}

void sc_open_variant_sets(sc_builder *builder, sc_node *node)
{
    if (sc_node_is_live(node))
        open_sets_at(builder, node, node->site.path);
}

void sc_open_ancestral_variant_sets(sc_builder *builder, sc_node *node)
{
    const scrim_context *context = builder->context;
    for (sc_path path = sc_path_parent(context, node->site.path); path > SC_PATH_ROOT;
         path = sc_path_parent(context, path)) {
        if (!sc_node_speaks_at(context, node, path))
            continue;
        open_sets_at(builder, node, path);
        if (sc_path_is(context, path, SC_PATH_VARIANT))
            break; /* those further up were decided on the way to this variant */
    }
}

/* A search of the tree for one prim's selection. Each visit gets that prim's path in the node's namespace. */
typedef struct search {
    sc_builder *builder;
    sc_token set, choice;
    bool (*visit)(struct search *search, const sc_node *node, sc_path path);
} search;

static bool search_tree(search *s, const sc_node *node, sc_path path)
{
    if (s->visit(s, node, path))
        return true;
    SC_EACH_CHILD (child, node) {
        sc_path there = sc_path_map_apply(s->builder->context, sc_path_map_inverse(child->site.map), path);
        if (there && search_tree(s, child, there))
            return true;
    }
    return false;
}

static bool visit_decided(search *s, const sc_node *node, sc_path path)
{
    if (node->site.arc != SC_ARC_VARIANT)
        return false;
    const scrim_context *context = s->builder->context;
    sc_path prim = sc_node_arc_target(context, node);
    const sc_path_node *variant = sc_path_get(context, prim);
    while (sc_path_is(context, prim, SC_PATH_VARIANT))
        prim = sc_path_parent(context, prim);
    if (variant->kind != SC_PATH_VARIANT || variant->name != s->set || prim != path)
        return false;
    s->choice = variant->extra;
    return true;
}

static bool visit_authored(search *s, const sc_node *node, sc_path path)
{
    scrim_context *context = s->builder->context;
    if (!sc_node_speaks_at(context, node, path))
        return false;
    if (node->site.arc == SC_ARC_VARIANT) {
        sc_path variant = sc_node_arc_target(context, node);
        path = sc_path_replace_prefix(context, path, sc_path_strip_variants(context, variant), variant);
    }
    if (path != node->site.path)
        sc_composer_depend(s->builder->composer, node->site.stack, path, SC_DEPENDS_ON_ARCS);
    uint32_t count;
    const sc_opinion *specs = sc_node_specs_at(s->builder->scratch, node, path, &count);
    for (uint32_t i = 0; i < count; i++) {
        sc_place place = {node->site.stack->layers[specs[i].layer].layer->identifier, path};
        if (sc_spec_selection(context, specs[i].spec, s->set, &s->choice) &&
            sc_composer_evaluate(s->builder->composer, node->site.stack->variables, place, &s->choice))
            return true;
    }
    return false;
}

static sc_token selection(sc_builder *builder, const open_set *set)
{
    /* An ancestor of a grafted prim may have no path in the stacks above, which then have no say. */
    const sc_node *top = set->node;
    sc_path path = sc_path_strip_variants(builder->context, set->path);
    sc_path at_root = sc_path_map_apply(builder->context, sc_node_map_to_root(builder->scratch, top), path);
    if (at_root) {
        top = builder->frame->root;
        path = at_root;
    }
    for (sc_path above; top->parent && (above = sc_path_map_apply(builder->context, top->site.map, path));) {
        path = above;
        top = top->parent;
    }
    search s = {builder, set->name, 0, visit_decided};
    if (search_tree(&s, top, path))
        return s.choice;
    s.visit = visit_authored;
    return search_tree(&s, top, path) ? s.choice : 0;
}

static sc_token fallback(sc_builder *builder, const open_set *set)
{
    const sc_stage_rules *rules = &builder->composer->rules;
    for (size_t i = 0; i < rules->fallback_count; i++) {
        if (rules->fallbacks[i].set != set->name)
            continue;
        uint32_t count;
        sc_path variant = sc_path_variant(builder->context, set->path, set->name, rules->fallbacks[i].choice);
        if (sc_node_specs_at(builder->scratch, set->node, variant, &count) && count)
            return rules->fallbacks[i].choice;
    }
    return 0;
}

static bool is_within_new_class(const scrim_context *context, const sc_node *node)
{
    for (; node->parent; node = node->parent)
        if (sc_arc_is_class(node->site.arc) && sc_node_is_live(node) &&
            sc_node_levels_below_arc(context, node) == 0)
            return true;
    return false;
}

static void add_variant(sc_builder *builder, const open_set *set, sc_token choice)
{
    scrim_context *context = builder->context;
    sc_path variant = sc_path_variant(context, set->path, set->name, choice);
    sc_path path = sc_path_replace_prefix(context, set->node->site.path, set->path, variant);
    sc_new_arc arc = sc_builder_arc(builder, set->node, SC_ARC_VARIANT, path, set->position);
    if (set->ancestral) {
        arc.site.depth = sc_namespace_depth(context, set->path);
        arc.with_ancestors = true;
        arc.unless_present = is_within_new_class(context, set->node); /* as the class's own frame did */
    }
    if (sc_builder_add(builder, arc))
        for (open_set *other = builder->variant_sets; other; other = other->next)
            other->phase = SEEKING_SELECTION;
}

static bool goes_first(const scrim_context *context, const open_set *a, const open_set *b)
{
    if (a->phase != b->phase)
        return a->phase < b->phase;
    if (a->node != b->node)
        return sc_node_is_stronger(context, a->node, b->node);
    return a->path != b->path ? sc_path_compare(context, a->path, b->path) < 0 : a->position < b->position;
}

bool sc_choose_variant(sc_builder *builder, bool ancestral)
{
    open_set **next = NULL;
    uint64_t count = 0;
    for (open_set **link = &builder->variant_sets; *link; link = &(*link)->next, count++)
        if ((*link)->ancestral == ancestral && (!next || goes_first(builder->context, *link, *next)))
            next = link;
    if (!next || !sc_builder_spend(builder, count))
        return false;
    open_set *set = *next;
    if (set->phase == UNDECIDED || !sc_node_speaks_at(builder->context, set->node, set->path)) {
        *next = set->next;
        return true;
    }
    sc_token choice = set->phase == SEEKING_SELECTION ? selection(builder, set) : fallback(builder, set);
    if (choice) {
        *next = set->next;
        add_variant(builder, set, choice);
    } else {
        set->phase = set->phase == SEEKING_SELECTION ? SEEKING_FALLBACK : UNDECIDED;
    }
    return true;
}

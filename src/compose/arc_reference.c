/* References and payloads. */
#include "compose/builder.h"

/* One item of the composed list, with what it takes from the layer that authors it. */
typedef struct entry {
    const sc_reference *reference;
    const sc_stack_layer *author;
    sc_address *address; /* NULL for an internal one */
} entry;

/* An arc whose target must turn out to exist, which only the finished tree can tell. */
typedef struct sc_arc_check {
    struct sc_arc_check *next;
    sc_node *node;
    sc_place place;
} sc_arc_check;

typedef struct listing {
    sc_builder *builder;
    const sc_node *node;
    const sc_stack_layer *author;
} listing;

/* Items are the same when they lead to the same file, whichever layer spells it how. */
static bool convert(void *user, const void *authored, sc_list_part part, sc_list_item *item)
{
    (void)part;
    const listing *l = user;
    sc_composer *composer = l->builder->composer;
    entry made = {authored, l->author, NULL};
    sc_token asset = made.reference->asset;
    if (asset) {
        sc_place place = {l->author->layer->identifier, l->node->site.path};
        if (!sc_composer_evaluate(composer, l->node->site.stack->variables, place, &asset) || !asset ||
            !(made.address = sc_layer_set_address(composer->layers, l->author->layer, asset)))
            return false;
    }
    sc_time_map time = {made.reference->time.offset + 0.0, made.reference->time.scale}; /* -0 is 0 */
    uint64_t target = sc_map_key(made.address ? made.address->anchored : 0, made.reference->prim);
    /* OpenUSD tells custom data apart only by its number of entries. */
    item->key = sc_hash_bytes(sc_hash_mix(made.reference->custom_data.count, target), &time, sizeof time);
    item->payload = sc_arena_copy(l->builder->scratch, &made, 1, sizeof made);
    return item->payload != NULL;
}

static sc_list compose_list(sc_builder *builder, const sc_node *node, sc_token field, sc_type type)
{
    sc_list list = {0};
    for (uint32_t i = node->spec_count; i--;) {
        listing l = {builder, node, &node->site.stack->layers[node->specs[i].layer]};
        sc_list_apply(&list, sc_spec_typed_field(node->specs[i].spec, field, type), convert, &l,
                      builder->scratch);
    }
    return list;
}

static sc_path default_prim(scrim_context *context, const sc_layer *layer)
{
    sc_str name = sc_value_str(context, sc_spec_field(&layer->root, SC_T_defaultPrim));
    if (sc_is_identifier(name))
        return sc_path_child(context, SC_PATH_ROOT, sc_token_from(context, name));
    sc_path path = sc_path_absolute(context, sc_path_parse(context, name), SC_PATH_ROOT);
    return sc_path_is(context, path, SC_PATH_PRIM) && !sc_path_has_variant(context, path) ? path : 0;
}

/* Sets the arc's layer stack and time. False if the stack is not to be had. */
static bool enter_stack(sc_builder *builder, const entry *item, sc_place place, sc_new_arc *arc)
{
    sc_composer *composer = builder->composer;
    sc_time_map time = sc_composer_check_offset(composer, item->reference->time, place);
    time = sc_time_compose(item->author->time, time);
    if (item->address) {
        sc_layer_entry *root =
            sc_composer_layer(composer, item->address, sc_arc_name((sc_arc)arc->site.arc), place);
        if (!root ||
            !(arc->site.stack = sc_composer_stack(composer, root, arc->parent->site.stack->variables)))
            return false;
        double rate = sc_layer_time_codes_per_second(item->author->layer);
        if (rate != arc->site.stack->time_codes_per_second)
            time.scale = time.scale * rate / arc->site.stack->time_codes_per_second;
    }
    arc->time = sc_time_compose(arc->parent->time, time);
    return true;
}

static void add_arc(sc_builder *builder, sc_node *node, sc_arc kind, const entry *item, uint32_t position)
{
    scrim_context *context = builder->context;
    sc_diagnostics *diagnostics = builder->composer->diagnostics;
    sc_place place = {item->author->layer->identifier, node->site.path};
    sc_path target = item->reference->prim;
    if (target && (!sc_path_is(context, target, SC_PATH_PRIM) || sc_path_get(context, target)->flags)) {
        sc_report(diagnostics, "bad-arc", place, "the %s to <%s> is ignored: it is not an absolute prim path",
                  sc_arc_name(kind), sc_path_text(context, target));
        return;
    }
    sc_new_arc arc = sc_builder_arc(builder, node, kind, target, position);
    arc.file = place.file;
    if (!enter_stack(builder, item, place, &arc))
        return;
    if (!target)
        sc_composer_depend(builder->composer, arc.site.stack, SC_DEFAULT_PRIM_SITE, SC_DEPENDS_ON_ARCS);
    if (!target && !(arc.site.path = default_prim(context, arc.site.stack->root))) {
        sc_report(diagnostics, "no-default-prim", place,
                  "the %s @%s@ names no prim, and %s has no defaultPrim", sc_arc_name(kind),
                  sc_token_text(context, item->reference->asset),
                  sc_token_text(context, arc.site.stack->root->identifier));
        if (!item->address)
            return;
        /* OpenUSD leaves a marker. */
        arc.site.path = SC_PATH_ROOT;
        arc.site.flags = SC_SITE_INERT;
    }
    arc.site.map = sc_builder_arc_map(builder, node, arc.site.path);
    if (!item->address)
        arc.site.map = sc_path_map_open(builder->scratch, arc.site.map);
    arc.with_ancestors = sc_path_depth(context, arc.site.path) > 1;

    sc_arc_check check = {builder->checks, sc_builder_add(builder, arc), place};
    if (check.node && arc.site.path == SC_PATH_ROOT)
        check.node->site.restricted = 0; /* OpenUSD takes descendants' variant selections from it */
    else if (check.node && !check.node->spec_count)
        builder->checks = sc_arena_copy(builder->scratch, &check, 1, sizeof check);
}

static void add_arcs(sc_builder *builder, sc_node *node, sc_arc kind, sc_list list)
{
    for (uint32_t i = 0; i < list.count; i++)
        add_arc(builder, node, kind, list.items[i].payload, i);
}

void sc_add_references(sc_builder *builder, sc_node *node)
{
    add_arcs(builder, node, SC_ARC_REFERENCE,
             compose_list(builder, node, SC_T_references, SC_TYPE_REFERENCE_LIST_OP));
}

/* The prim whose loading decides on the node's payloads. Empty for an ancestor of some arc's target that has
 * no place on the stage: nobody could ask to load that, so it always is. */
static sc_path governing_prim(const sc_builder *builder, const sc_node *node)
{
    sc_path path = sc_path_strip_variants(builder->context, node->site.path);
    for (sc_ascent at = {builder->frame, node}; at.node && path; at = sc_ascent_up(at)) {
        const sc_site *arc = sc_ascent_arc(at);
        if ((arc->arc == SC_ARC_REFERENCE || arc->arc == SC_ARC_PAYLOAD) &&
            sc_path_map_passes_through(builder->context, arc->map, path))
            return 0;
        path = sc_path_map_apply(builder->context, arc->map, path);
    }
    return path;
}

void sc_add_payloads(sc_builder *builder, sc_node *node)
{
    sc_list list = compose_list(builder, node, SC_T_payload, SC_TYPE_PAYLOAD_LIST_OP);
    if (!list.count)
        return;
    bool own = true;
    for (const sc_frame *frame = builder->frame; frame->arc; frame = frame->outer)
        own = own && frame->root->site.path == frame->arc->site.path;
    const sc_stage_rules *rules = &builder->composer->rules;
    sc_path prim = rules->loads_payload ? governing_prim(builder, node) : 0;
    bool loads = !prim || rules->loads_payload(rules->stage, prim);
    builder->payload.present |= own;
    builder->payload.left_out |= own && !loads;
    if (loads)
        add_arcs(builder, node, SC_ARC_PAYLOAD, list);
}

static bool target_exists(sc_builder *builder, sc_node *top)
{
    bool descended = sc_node_levels_below_arc(builder->context, top) > 0;
    SC_EACH_NODE (node, top) {
        uint32_t count;
        sc_path path = descended ? sc_node_arc_target(builder->context, node) : node->site.path;
        if (sc_node_specs_at(builder->scratch, node, path, &count) && count)
            return true;
    }
    return false;
}

void sc_check_arc_targets(sc_builder *builder)
{
    for (const sc_arc_check *check = builder->checks; check; check = check->next) {
        const sc_site *site = &check->node->site;
        if (!target_exists(builder, check->node))
            sc_report(builder->composer->diagnostics, "missing-prim", check->place,
                      "the %s names <%s>, which is not in @%s@", sc_arc_name((sc_arc)site->arc),
                      sc_path_text(builder->context, sc_node_arc_target(builder->context, check->node)),
                      sc_token_text(builder->context, site->stack->root->identifier));
    }
}

#include "compose/node.h"

bool sc_node_speaks_at(const scrim_context *context, const sc_node *node, sc_path path)
{
    return !node->site.restricted || node->site.restricted > sc_path_depth(context, path);
}

uint16_t sc_namespace_depth(const scrim_context *context, sc_path path)
{
    uint16_t depth = 0;
    const sc_path_node *element = sc_path_get(context, path);
    for (; element->flags & SC_PATH_HAS_VARIANT; element = sc_path_get(context, element->parent))
        depth = (uint16_t)(depth + (element->kind != SC_PATH_VARIANT));
    return (uint16_t)(depth + element->depth);
}

int sc_node_levels_below_arc(const scrim_context *context, const sc_node *node)
{
    return node->parent ? sc_namespace_depth(context, node->parent->site.path) - node->site.depth : 0;
}

sc_path sc_node_arc_target(const scrim_context *context, const sc_node *node)
{
    sc_path path = node->site.path;
    for (int levels = sc_node_levels_below_arc(context, node); levels > 0; levels--) {
        while (sc_path_is(context, path, SC_PATH_VARIANT))
            path = sc_path_parent(context, path);
        path = sc_path_parent(context, path);
    }
    return path;
}

/* Composing maps loses a little, so the grouping shows. OpenUSD's is by frames: the arcs added in one are
 * composed with each other before the arc that it was built for. */
sc_path_map sc_sites_map(sc_arena *arena, const sc_site *const *sites, size_t count)
{
    sc_path_map map = sc_path_map_identity();
    for (size_t at = 0, end; at < count; at = end) {
        map = sc_path_map_compose(arena, map, sites[at]->map);
        for (end = at + 1; end < count && sites[end]->frame > sites[at]->frame;)
            end++;
        map = sc_path_map_compose(arena, map, sc_sites_map(arena, sites + at + 1, end - at - 1));
    }
    return map;
}

sc_path_map sc_node_map_to_root(sc_arena *arena, const sc_node *node)
{
    size_t count = 0;
    for (const sc_node *above = node; above->parent; above = above->parent)
        count++;
    const sc_site **sites = SC_ARRAY(arena, const sc_site *, count);
    for (size_t i = count; sites && i--; node = node->parent)
        sites[i] = &node->site;
    return sites ? sc_sites_map(arena, sites, count) : (sc_path_map){0};
}

sc_opinion *sc_node_specs_at(sc_arena *arena, const sc_node *node, sc_path path, uint32_t *count)
{
    if (path == node->site.path && node->specs) {
        *count = node->spec_count;
        return node->specs;
    }
    const sc_stack *stack = node->site.stack;
    sc_opinion *specs = SC_ARRAY(arena, sc_opinion, stack->count);
    *count = 0;
    for (uint32_t i = 0; specs && i < stack->count; i++) {
        const sc_spec *spec = sc_layer_find(stack->layers[i].layer, path);
        if (spec)
            specs[(*count)++] = (sc_opinion){spec, 0, i};
    }
    return specs;
}

void sc_node_set_specs(sc_node *node, sc_opinion *specs, uint32_t count)
{
    node->specs = specs;
    node->spec_count = count;
    node->fields = 0;
    for (uint32_t i = 0; i < count; i++)
        node->fields |= specs[i].spec->present;
}

void sc_node_make_inert(const scrim_context *context, sc_node *node)
{
    node->site.flags |= SC_SITE_INERT;
    if (!node->site.restricted)
        node->site.restricted = (uint16_t)SC_MAX(sc_path_depth(context, node->site.path), 1);
    sc_node_set_specs(node, NULL, 0);
}

void sc_node_elide(sc_node *top)
{
    SC_EACH_NODE (node, top) {
        node->site.flags |= SC_SITE_INERT | SC_SITE_CULLED;
        node->site.restricted = 1;
        sc_node_set_specs(node, NULL, 0);
    }
}

void sc_node_descend(scrim_context *context, sc_node *root, sc_token name)
{
    SC_EACH_NODE (node, root) {
        node->site.path = sc_path_child(context, node->site.path, name);
        if (node != root)
            node->site.flags |= SC_SITE_ANCESTRAL;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < node->spec_count; i++) {
            sc_opinion above = node->specs[i];
            above.spec =
                sc_spec_find(node->site.stack->layers[above.layer].layer, above.spec, SC_CHILDREN, name);
            if (above.spec)
                node->specs[kept++] = above;
        }
        sc_node_set_specs(node, node->specs, kept);
    }
}

/* Looks in the layers, since an inert node does not keep its specs. */
static bool has_inert_specs(const sc_site *site)
{
    for (uint32_t i = 0; i < site->stack->count && !(site->flags & SC_SITE_CULLED); i++)
        if (sc_layer_find(site->stack->layers[i].layer, site->path))
            return true;
    return false;
}

bool sc_node_is_shared(const sc_node *node)
{
    if (sc_node_is_live(node) ? !node->spec_count : !has_inert_specs(&node->site))
        return false;
    while (node->parent && (node->site.flags & SC_SITE_ANCESTRAL))
        node = node->parent;
    return node->parent != NULL;
}

bool sc_node_is_instance(sc_node *root)
{
    const sc_value *instanceable = NULL;
    bool shares = false;
    SC_EACH_NODE (node, root) {
        for (uint32_t i = 0; i < node->spec_count && !instanceable; i++)
            instanceable = sc_spec_typed_field(node->specs[i].spec, SC_T_instanceable, SC_TYPE_BOOL);
        shares = shares || sc_node_is_shared(node);
    }
    return shares && instanceable && instanceable->boolean;
}

void sc_node_enter_instance(const scrim_context *context, sc_node *root)
{
    for (sc_node *node = root; node;) {
        if (sc_node_is_shared(node)) {
            node = sc_node_skip(node, root);
        } else {
            sc_node_make_inert(context, node);
            node = sc_node_next(node, root);
        }
    }
}

/* Between the tree that is built and the flat graph that is kept. */
#include "compose/node.h"

/* Copies the map to `*room`, and moves that on. */
static sc_path_map keep_map(sc_path_pair **room, sc_path_map map)
{
    if (sc_path_map_is_identity(map))
        return sc_path_map_identity();
    sc_path_pair *pairs = *room;
    *room += 2 * (size_t)map.count;
    for (uint32_t i = 0; i < map.count; i++) {
        pairs[i] = map.forward[i];
        pairs[map.count + i] = map.backward[i];
    }
    return (sc_path_map){pairs, pairs + map.count, map.count};
}

sc_graph *sc_graph_store(sc_composer *composer, sc_node *root, sc_index *index)
{
    uint32_t nodes = 0;
    size_t opinions = 0, pairs = 0;
    SC_EACH_NODE (node, root) {
        node->slot = nodes++;
        opinions += node->spec_count;
        pairs += sc_path_map_is_identity(node->site.map) ? 0 : 2 * (size_t)node->site.map.count;
    }
    sc_graph *graph = sc_composer_keep(
        composer, 1, sizeof *graph + nodes * sizeof(sc_graph_node) + pairs * sizeof(sc_path_pair));
    sc_opinion *kept = sc_composer_keep(composer, opinions, sizeof *kept);
    if (!graph || !kept)
        return NULL;
    sc_path_pair *room = (void *)(graph->nodes + nodes);
    *graph = (sc_graph){root->site.path, nodes, false, false};
    *index = (sc_index){graph, kept, 0, root->site.path};
    SC_EACH_NODE (node, root) {
        sc_graph_node *flat = &graph->nodes[node->slot];
        *flat = (sc_graph_node){node->site, node->time, node->parent ? node->parent->slot : SC_NONE,
                                node->origin ? node->origin->slot : SC_NONE};
        flat->site.map = keep_map(&room, node->site.map);
        graph->has_relocates |= sc_node_is_live(node) && node->site.stack->relocates.items.count;
        for (uint32_t i = 0; i < node->spec_count; i++)
            kept[index->count++] = (sc_opinion){node->specs[i].spec, node->slot, node->specs[i].layer};
    }
    return sc_composer_failed(composer) ? NULL : graph;
}

/* Every node of the graph as it stands for this prim, with its parent and origin but no children. */
static sc_node *unpack(sc_composer *composer, const sc_index *index)
{
    const sc_graph *graph = index->graph;
    sc_node *nodes = sc_arena_zeroed(&composer->scratch, graph->count, sizeof *nodes);
    sc_opinion *specs = sc_arena_copy(&composer->scratch, index->opinions, index->count, sizeof *specs);
    if (!nodes || !specs)
        return NULL;
    for (uint32_t i = 0, next = 0; i < graph->count; i++) {
        const sc_graph_node *flat = &graph->nodes[i];
        sc_node *node = &nodes[i];
        node->site = flat->site;
        node->site.path = sc_index_site_path(composer->context, index, i);
        node->time = flat->time;
        node->serial = i;
        if (i > 0) {
            node->parent = &nodes[flat->parent];
            node->origin = &nodes[flat->origin];
            node->level = node->parent->level + 1;
            if (index->path != graph->path)
                node->site.flags |= SC_SITE_ANCESTRAL;
        }
        uint32_t first = next;
        while (next < index->count && specs[next].node == i)
            next++;
        if (sc_node_is_live(node))
            sc_node_set_specs(node, specs + first, next - first);
    }
    return nodes;
}

/* Value clips on an ancestor speak for a site that has no specs. */
static bool is_under_clips(const sc_composer *composer, const sc_site *site)
{
    for (uint32_t i = 0; i < site->stack->count; i++) {
        const sc_layer *layer = site->stack->layers[i].layer;
        for (sc_path path = site->path; path > SC_PATH_ROOT; path = sc_path_parent(composer->context, path)) {
            const sc_spec *spec = sc_layer_find(layer, path);
            if (spec && sc_spec_field(spec, SC_T_clips))
                return true;
        }
    }
    return false;
}

/* Whether a node without specs stays live all the same. These are OpenUSD's exceptions, and they show: a live
 * node makes a later arc to the same site a duplicate. */
static bool stays_without_specs(const sc_composer *composer, const sc_node *node)
{
    if (sc_node_levels_below_arc(composer->context, node) == 0)
        return true;
    if (composer->has_clips && is_under_clips(composer, &node->site))
        return true;
    if (node->site.arc != SC_ARC_INHERIT || node->site.stack != composer->root_stack)
        return false;
    while (node->origin != node->parent)
        node = node->origin;
    return sc_path_depth(composer->context, sc_node_arc_target(composer->context, node)) != 1;
}

enum { DROPPED, KEPT_FOR_OTHERS, USEFUL };

/* Strength is judged by origins, so those of a kept node are kept too. */
static void keep_origins(sc_node *node)
{
    for (; node->origin != node->parent; node = node->origin)
        for (sc_node *above = node->origin; above->slot == DROPPED; above = above->parent) {
            above->slot = KEPT_FOR_OTHERS;
            if (above != node->origin)
                keep_origins(above);
        }
}

static void mark_kept(const sc_composer *composer, const sc_index *index, sc_node *nodes)
{
    uint32_t count = index->graph->count;
    bool judged = sc_index_is_prototype(index); /* as its instance was, before anything went inert */
    nodes[0].slot = USEFUL;
    for (uint32_t i = count; i-- > 1;) {
        sc_node *node = &nodes[i];
        if (node->site.flags & SC_SITE_CULLED)
            node->slot = DROPPED;
        else if (judged || node->slot == USEFUL || node->spec_count || stays_without_specs(composer, node))
            node->slot = node->parent->slot = USEFUL;
    }
    for (uint32_t i = 1; i < count; i++) {
        if (nodes[i].slot != USEFUL)
            continue;
        for (sc_node *above = nodes[i].parent; above->slot == DROPPED; above = above->parent) {
            above->slot = KEPT_FOR_OTHERS;
            keep_origins(above);
        }
        keep_origins(&nodes[i]);
    }
}

sc_node *sc_graph_load(sc_composer *composer, const sc_index *index)
{
    sc_node *nodes = unpack(composer, index);
    if (!nodes)
        return NULL;
    mark_kept(composer, index, nodes);
    for (uint32_t i = 1; i < index->graph->count; i++) {
        sc_node *node = &nodes[i], *parent = node->parent;
        if (node->slot != USEFUL) {
            sc_node_make_inert(composer->context, node);
            node->site.flags |= SC_SITE_CULLED;
        }
        if (node->slot == DROPPED)
            continue;
        *(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = node;
        parent->last_child = node;
    }
    return nodes;
}

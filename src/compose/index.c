/* Questions about a finished index. */
#include "compose/node.h"

sc_path sc_index_site_path(scrim_context *context, const sc_index *index, uint32_t node)
{
    return sc_path_replace_prefix(context, index->path, index->graph->path,
                                  index->graph->nodes[node].site.path);
}

sc_path_map sc_index_map(sc_arena *arena, const sc_index *index, uint32_t node)
{
    const sc_graph_node *nodes = index->graph->nodes;
    if (node == 0 || nodes[node].parent == 0)
        return nodes[node].site.map;
    size_t count = 0;
    for (uint32_t above = node; above != 0; above = nodes[above].parent)
        count++;
    const sc_site **sites = SC_ARRAY(arena, const sc_site *, count);
    for (size_t i = count; sites && i--; node = nodes[node].parent)
        sites[i] = &nodes[node].site;
    return sites ? sc_sites_map(arena, sites, count) : (sc_path_map){0};
}

const char *sc_arc_name(sc_arc arc)
{
    static const char names[][11] = {"root",      "inherit", "variant",   "relocate",
                                     "reference", "payload", "specialize"};
    return names[arc];
}

static bool strongest_flag(const sc_index *index, sc_token name, bool otherwise)
{
    for (uint32_t i = 0; i < index->count; i++) {
        const sc_value *field = sc_spec_typed_field(index->opinions[i].spec, name, SC_TYPE_BOOL);
        if (field)
            return field->boolean;
    }
    return otherwise;
}

bool sc_index_is_active(const sc_index *index)
{
    return strongest_flag(index, SC_T_active, true);
}

/* Selections that chose nothing here may still do so for a descendant's arcs. */
static uint64_t hash_selections(const scrim_context *context, const sc_index *index)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < index->count; i++) {
        const sc_value *field =
            sc_spec_typed_field(index->opinions[i].spec, SC_T_variantSelection, SC_TYPE_VARIANT_SELECTIONS);
        for (uint32_t k = 0; field && k < field->count; k++) {
            sc_variant_selection selection = ((const sc_variant_selection *)field->data)[k];
            uint32_t stronger = 0;
            while (!sc_spec_selection(context, index->opinions[stronger].spec, selection.set, &(sc_token){0}))
                stronger++;
            if (stronger == i)
                hash += sc_hash_mix(0, sc_map_key(selection.set, selection.choice));
        }
    }
    return hash;
}

bool sc_index_instance_key(sc_composer *composer, const sc_index *index, sc_digest *key)
{
    if (index->graph->path != index->path || !strongest_flag(index, SC_T_instanceable, false))
        return false;
    sc_arena_reset(&composer->scratch);
    sc_node *root = sc_graph_load(composer, index);
    bool shares = false;
    *key = (sc_digest){hash_selections(composer->context, index), 0};
    SC_EACH_NODE (node, root) {
        if (!sc_node_is_shared(node))
            continue;
        uint64_t site[] = {(uintptr_t)node->site.stack, sc_map_key(node->site.arc, node->site.path),
                           sc_node_is_live(node)};
        sc_digest_add(key, site, sizeof site);
        sc_digest_add(key, &node->time, sizeof node->time);
        shares = true;
    }
    return shares;
}

bool sc_index_find_opinions(sc_composer *composer, sc_index *index)
{
    const sc_graph *graph = index->graph;
    size_t most = 0;
    for (uint32_t node = 0; node < graph->count; node++)
        most += graph->nodes[node].site.stack->count;
    sc_arena_reset(&composer->scratch);
    sc_opinion *found = SC_ARRAY(&composer->scratch, sc_opinion, most);
    uint32_t count = 0;
    for (uint32_t node = 0; found && node < graph->count; node++) {
        const sc_site *site = &graph->nodes[node].site;
        sc_path path = site->flags & SC_SITE_INERT ? 0 : sc_index_site_path(composer->context, index, node);
        for (uint32_t layer = 0; path && layer < site->stack->count; layer++) {
            const sc_spec *spec = sc_layer_find(site->stack->layers[layer].layer, path);
            if (spec)
                found[count++] = (sc_opinion){spec, node, layer};
        }
    }
    if (!found || !(found = sc_composer_keep_copy(composer, found, count, sizeof *found)))
        return false;
    index->opinions = found;
    index->count = count;
    return true;
}

bool sc_index_prototype(sc_composer *composer, const sc_index *instance, sc_index *prototype)
{
    sc_arena_reset(&composer->scratch);
    sc_node *root = sc_graph_load(composer, instance);
    if (!root)
        return false;
    sc_node_enter_instance(composer->context, root);
    sc_graph *graph = sc_graph_store(composer, root, prototype);
    if (graph)
        graph->is_prototype = true;
    return graph != NULL;
}

/* The variant sets of a composed prim. */
#include "base/hash.h"
#include "stage/resolve.h"

static sc_spec_list variants_in(const sc_index *index, uint32_t opinion, sc_token set)
{
    const sc_layer *layer = sc_opinion_layer(index, &index->opinions[opinion]);
    const sc_spec *spec = sc_spec_find(layer, index->opinions[opinion].spec, SC_VARIANT_SETS, set);
    return spec ? sc_spec_members(spec, SC_CHILDREN) : (sc_spec_list){0};
}

static sc_list choices_of(const sc_reader *reader, const sc_index *index, sc_token set)
{
    size_t most = 0, count = 0;
    for (uint32_t i = 0; i < index->count; i++)
        most += variants_in(index, i, set).count;
    sc_list choices = {SC_ARRAY(reader->arena, sc_list_item, most), 0};
    for (uint32_t i = 0; choices.items && i < index->count; i++) {
        sc_spec_list variants = variants_in(index, i, set);
        for (uint32_t k = 0; k < variants.count; k++)
            choices.items[count++] = (sc_list_item){variants.items[k]->name, NULL};
    }
    choices.count = (uint32_t)sc_sort_distinct(choices.items, count, sizeof *choices.items,
                                               sc_list_byte_order, reader->stage->context);
    return choices;
}

static sc_token selection_of(const scrim_context *context, const sc_index *index, sc_token set)
{
    const sc_graph *graph = index->graph;
    for (uint32_t i = 0; graph->path == index->path && i < graph->count; i++) {
        const sc_path_node *last = sc_path_get(context, graph->nodes[i].site.path);
        if (graph->nodes[i].site.arc == SC_ARC_VARIANT && last->kind == SC_PATH_VARIANT && last->name == set)
            return last->extra;
    }
    return 0;
}

/* Each node composes its own list, and the prim has them all, strongest first. */
static sc_list set_names(const sc_reader *reader, const sc_index *index)
{
    sc_list all = {0}, own = {0};
    for (uint32_t i = index->count; i--;) {
        const sc_spec *spec = index->opinions[i].spec;
        sc_list_apply(&own, sc_spec_typed_field(spec, SC_T_variantSetNames, SC_TYPE_STRING_LIST_OP), NULL,
                      NULL, reader->arena);
        if (!own.count || (i > 0 && index->opinions[i - 1].node == index->opinions[i].node))
            continue;
        sc_token *names = SC_ARRAY(reader->arena, sc_token, own.count);
        for (uint32_t k = 0; names && k < own.count; k++)
            names[k] = (sc_token)own.items[k].key;
        sc_list_op op = {.counts[SC_LIST_PREPENDED] = names ? own.count : 0,
                         .items[SC_LIST_PREPENDED] = names};
        sc_value prepend = sc_value_pointing(SC_TYPE_TOKEN_LIST_OP, &op, 1);
        sc_list_apply(&all, &prepend, NULL, NULL, reader->arena);
        own = (sc_list){0};
    }
    return all;
}

uint64_t sc_variant_likeness(const scrim_context *context, const sc_prim *prim)
{
    const sc_index *index = &prim->index;
    uint64_t hash = context->seed;
    for (uint32_t i = 0; i < index->count; i++) {
        const sc_spec *spec = index->opinions[i].spec;
        if (spec->present & SC_FIELD_BIT(SC_T_variantSetNames) ||
            sc_spec_members(spec, SC_VARIANT_SETS).count)
            hash = sc_hash_mix(sc_hash_mix(hash, (uintptr_t)spec), index->opinions[i].node);
    }
    for (uint32_t i = 0; index->graph->path == index->path && i < index->graph->count; i++)
        if (index->graph->nodes[i].site.arc == SC_ARC_VARIANT)
            hash = sc_hash_mix(hash, index->graph->nodes[i].site.path);
    return hash;
}

size_t sc_prim_variant_sets(const sc_reader *reader, const sc_prim *prim, const sc_variant_set **sets)
{
    sc_list names = set_names(reader, &prim->index);
    sc_variant_set *made = names.count ? SC_ARRAY(reader->arena, sc_variant_set, names.count) : NULL;
    for (uint32_t i = 0; made && i < names.count; i++) {
        sc_token name = (sc_token)names.items[i].key;
        made[i] = (sc_variant_set){name, selection_of(reader->stage->context, &prim->index, name),
                                   choices_of(reader, &prim->index, name)};
    }
    *sets = made;
    return made ? names.count : 0;
}

#include "compose/precedent.h"

#include "layer/list_op.h"

#define LOCAL_ARCS \
    (SC_FIELD_BIT(SC_T_inheritPaths) | SC_FIELD_BIT(SC_T_specializes) | SC_FIELD_BIT(SC_T_variantSetNames))

typedef struct precedent {
    sc_digest key;
    sc_index index; /* its graph is NULL until a prim has proved fit to copy */
    sc_payload_state payload;
    uint64_t work;
} precedent;

static void mix(sc_digest *key, uint64_t word)
{
    *key = (sc_digest){sc_hash_mix(key->low, word), sc_hash_mix(key->high + key->low, ~word)};
}

static void mix_arcs(sc_digest *key, const sc_value *field)
{
    const sc_list_op *list = field ? field->data : NULL;
    mix(key, list ? 1U + list->is_explicit : 0);
    for (size_t part = 0; list && part < SC_LIST_PART_COUNT; part++)
        for (uint32_t i = 0; i < list->counts[part]; i++) {
            const sc_reference *arc = (const sc_reference *)list->items[part] + i;
            uint64_t time[2];
            memcpy(time, &arc->time, sizeof time);
            /* Custom data can make two arcs differ, and is too rare to compare. */
            const uint64_t words[] = {part, sc_map_key(arc->asset, arc->prim), time[0], time[1],
                                      arc->custom_data.count ? (uintptr_t)arc : 0};
            for (size_t k = 0; k < SC_COUNT(words); k++)
                mix(key, words[k]);
        }
}

static void mix_opinion(sc_digest *key, sc_opinion opinion)
{
    const sc_value *choices =
        sc_spec_typed_field(opinion.spec, SC_T_variantSelection, SC_TYPE_VARIANT_SELECTIONS);
    mix(key, sc_map_key(opinion.layer, choices ? choices->count : 0));
    for (uint32_t i = 0; choices && i < choices->count; i++) {
        const sc_variant_selection *choice = (const sc_variant_selection *)choices->data + i;
        mix(key, sc_map_key(choice->set, choice->choice));
    }
    mix_arcs(key, sc_spec_typed_field(opinion.spec, SC_T_references, SC_TYPE_REFERENCE_LIST_OP));
    mix_arcs(key, sc_spec_typed_field(opinion.spec, SC_T_payload, SC_TYPE_PAYLOAD_LIST_OP));
}

/* A live stage records what each prim depends on as it composes it, and load rules go by path. */
sc_case sc_case_open(sc_composer *composer, const sc_index *parent, sc_path path)
{
    const sc_graph *graph = parent->graph;
    if (composer->tracker || !composer->diagnostics || composer->rules.loads_payload || graph->count > 1 ||
        graph->has_relocates || graph->is_prototype)
        return (sc_case){0};
    sc_arena_reset(&composer->scratch);
    sc_opinion *own = SC_ARRAY(&composer->scratch, sc_opinion, parent->count);
    sc_case c = {own != NULL,
                 {composer->context->seed, sc_path_depth(composer->context, path)},
                 own,
                 0,
                 composer->work,
                 composer->diagnostics->offered};
    for (uint32_t i = 0; own && i < parent->count; i++) {
        const sc_opinion *above = &parent->opinions[i];
        const sc_spec *spec = sc_spec_find(sc_opinion_layer(parent, above), above->spec, SC_CHILDREN,
                                           sc_path_name(composer->context, path));
        if (!spec)
            continue;
        c.is_placement &= !(spec->present & LOCAL_ARCS);
        own[c.own_count] = (sc_opinion){spec, 0, above->layer};
        mix_opinion(&c.key, own[c.own_count++]);
    }
    return c;
}

/* Whether the prim's path plays no part in the graph, other than as the place that its arcs lead to. */
static bool is_apart(const sc_composer *composer, const sc_graph *graph, sc_path path)
{
    const scrim_context *context = composer->context;
    for (uint32_t i = 1; i < graph->count; i++) {
        const sc_site *site = &graph->nodes[i].site;
        sc_path prim = sc_path_has_variant(context, site->path)
                           ? sc_path_strip_variants(composer->context, site->path)
                           : site->path;
        if (site->stack->relocates.items.count || sc_path_has_prefix(context, prim, path) ||
            (site->stack == composer->root_stack && sc_path_has_prefix(context, path, prim)))
            return false;
    }
    return true;
}

static bool has_key(sc_map_value value, const void *key)
{
    return memcmp(&((const precedent *)value.pointer)->key, key, sizeof(sc_digest)) == 0;
}

static precedent *precedent_of(sc_composer *composer, const sc_case *c)
{
    sc_map_value *known = c->is_placement ? sc_map_insert_hashed(composer->context, &composer->precedents,
                                                                 c->key.low, has_key, &c->key)
                                          : NULL;
    if (known && !known->pointer)
        known->pointer = sc_arena_copy(&composer->storage, &(precedent){.key = c->key}, 1, sizeof(precedent));
    return known ? known->pointer : NULL;
}

static sc_path_map moved(sc_composer *composer, sc_path_map map, sc_path from, sc_path to)
{
    sc_path_pair *pairs = sc_arena_copy(&composer->scratch, map.forward, map.count, sizeof *pairs);
    for (uint32_t i = 0; pairs && i < map.count; i++)
        pairs[i].to = pairs[i].to == from ? to : pairs[i].to;
    return pairs ? sc_path_map_from(&composer->storage, pairs, map.count) : map;
}

bool sc_case_follow(sc_composer *composer, const sc_case *c, sc_index *index, sc_payload_state *payload)
{
    const precedent *p = precedent_of(composer, c);
    const sc_graph *model = p ? p->index.graph : NULL;
    if (!model || !is_apart(composer, model, index->path))
        return false;
    sc_graph *graph =
        sc_arena_copy(&composer->storage, model, 1, sizeof *model + model->count * sizeof(sc_graph_node));
    sc_opinion *opinions =
        sc_arena_copy(&composer->storage, p->index.opinions, p->index.count, sizeof *opinions);
    if (!graph || !opinions)
        return false;
    graph->path = graph->nodes[0].site.path = index->path;
    for (uint32_t i = 1; i < graph->count; i++)
        if (graph->nodes[i].parent == 0)
            graph->nodes[i].site.map = moved(composer, graph->nodes[i].site.map, model->path, index->path);
    memcpy(opinions, c->own, c->own_count * sizeof *opinions);
    *index = (sc_index){graph, opinions, p->index.count, index->path};
    *payload = p->payload;
    composer->work += p->work;
    return true;
}

/* A fault is reported at each prim that has it, so such a prim is no precedent. */
void sc_case_close(sc_composer *composer, const sc_case *c, const sc_index *index, sc_payload_state payload)
{
    precedent *p = precedent_of(composer, c);
    if (p && !p->index.graph && composer->diagnostics->offered == c->reports &&
        is_apart(composer, index->graph, index->path))
        *p = (precedent){c->key, *index, payload, composer->work - c->work};
}

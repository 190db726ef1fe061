/* Metadata whose opinions combine: dictionaries merge, and list ops apply one over another. */
#include "layer/dictionary.h"
#include "stage/origin.h"

typedef struct asking {
    const sc_reader *reader;
    const sc_prim *prim;
    sc_token property, field;
    const sc_asset_rewriter *assets;
} asking;

/* A stage's own metadata ignores sublayers. */
static bool is_top_layer(const sc_stage *stage, const sc_layer *layer)
{
    for (size_t i = 0; i < stage->session_count; i++)
        if (stage->session_layers[i]->layer == layer)
            return true;
    return stage->root_layer->layer == layer;
}

const sc_spec *sc_object_spec(const sc_stage *stage, const sc_prim *prim, sc_token property, uint32_t opinion)
{
    const sc_opinion *at = &prim->index.opinions[opinion];
    if (property)
        return sc_opinion_property(&prim->index, at, property);
    return prim != stage->root || is_top_layer(stage, sc_opinion_layer(&prim->index, at)) ? at->spec : NULL;
}

static const sc_value *opinion_of(const asking *a, uint32_t opinion)
{
    const sc_spec *spec = sc_object_spec(a->reader->stage, a->prim, a->property, opinion);
    return spec ? sc_spec_field(spec, a->field) : NULL;
}

static sc_origin origin_of(const asking *a, uint32_t opinion)
{
    const sc_index *index = &a->prim->index;
    const sc_opinion *at = &index->opinions[opinion];
    return (sc_origin){index,       at->node, sc_opinion_layer(index, at), sc_opinion_time(index, at),
                       a->property, a->assets};
}

static sc_value exported(const asking *a, uint32_t opinion, sc_value value)
{
    sc_origin origin = origin_of(a, opinion);
    sc_origin_export(a->reader, &origin, &value);
    return value;
}

/* The list op in a value, even one of a field that no schema registers; else NULL. */
static const sc_value *list_op_in(const sc_value *value)
{
    if (sc_value_is(value, SC_TYPE_UNREGISTERED))
        value = value->data;
    return value && sc_list_op_item_size((sc_type)value->type) ? value : NULL;
}

typedef struct listing {
    sc_type type;
    sc_origin origin;
    sc_arena *arena;
} listing;

static bool identify(void *user, const void *authored, sc_list_part part, sc_list_item *item)
{
    (void)part;
    const listing *l = user;
    scrim_context *context = l->origin.layer->context;
    if (l->type == SC_TYPE_PATH_LIST_OP)
        return (item->key =
                    sc_path_map_authored(context, sc_index_map(l->arena, l->origin.index, l->origin.node),
                                         *(const sc_path *)authored));
    if (l->type == SC_TYPE_UNREGISTERED_LIST_OP) {
        item->key = sc_value_token(context, authored);
    } else if (l->type == SC_TYPE_REFERENCE_LIST_OP || l->type == SC_TYPE_PAYLOAD_LIST_OP) {
        const sc_reference *arc = authored;
        item->key = sc_hash_bytes(sc_map_key(arc->asset, arc->prim), &arc->time, sizeof arc->time);
    } else {
        memcpy(&item->key, authored, sc_list_op_item_size(l->type));
    }
    return true;
}

/* An explicit list op of the composed items. */
static sc_value compose_list(const asking *a, sc_type type)
{
    sc_arena *arena = a->reader->arena;
    sc_list list = {0};
    for (uint32_t i = a->prim->index.count; i--;) {
        const sc_value *op = list_op_in(opinion_of(a, i));
        if (op && op->type == type)
            sc_list_apply(&list, op, identify, &(listing){type, origin_of(a, i), arena}, arena);
    }
    size_t size = sc_list_op_item_size(type);
    sc_list_op *op = SC_NEW(arena, sc_list_op);
    char *items = sc_arena_array(arena, list.count, size);
    if (!op || !items)
        return (sc_value){0};
    for (uint32_t i = 0; i < list.count; i++) {
        sc_path mapped = (sc_path)list.items[i].key;
        memcpy(items + i * size, type == SC_TYPE_PATH_LIST_OP ? &mapped : list.items[i].payload, size);
    }
    *op = (sc_list_op){true, {[SC_LIST_EXPLICIT] = list.count}, {[SC_LIST_EXPLICIT] = items}};
    return sc_value_pointing(type, op, 1);
}

static sc_value compose_from(const asking *a, uint32_t first)
{
    const sc_value *strongest = opinion_of(a, first), *op = list_op_in(strongest);
    if (op) {
        sc_value list = compose_list(a, (sc_type)op->type);
        const sc_value *inner =
            op == strongest ? NULL : sc_arena_copy(a->reader->arena, &list, 1, sizeof list);
        return inner && list.type ? sc_value_pointing(SC_TYPE_UNREGISTERED, inner, 1) : list;
    }
    sc_value value = exported(a, first, *strongest);
    for (uint32_t i = first + 1; value.type == SC_TYPE_DICTIONARY && i < a->prim->index.count; i++) {
        const sc_value *field = opinion_of(a, i);
        if (sc_value_is(field, SC_TYPE_DICTIONARY)) {
            sc_value weaker = exported(a, i, *field);
            value = sc_dictionary_merge(&value, &weaker, a->reader->arena);
        }
    }
    return value;
}

bool sc_compose_metadata(const sc_reader *reader, const sc_prim *prim, sc_token property, sc_token field,
                         const sc_asset_rewriter *assets, sc_value *value)
{
    asking a = {reader, prim, property, field, assets};
    *value = (sc_value){0};
    if (field == SC_T_default || field == SC_T_timeSamples || field == SC_T_spline)
        return false;
    bool own_rule = property && (field == SC_T_typeName || field == SC_T_variability || field == SC_T_custom);
    uint32_t first = 0;
    while (first < prim->index.count && !opinion_of(&a, first))
        first++;
    if (first == prim->index.count || own_rule) {
        const sc_value *found = property ? sc_property_metadata(prim, property, field) : NULL;
        *value = found ? *found : *value;
    } else if (!property && field == SC_T_specifier) {
        *value = sc_value_u32(SC_TYPE_SPECIFIER, prim->specifier);
    } else if (!property && field == SC_T_typeName) {
        *value = prim->type ? sc_value_u32(SC_TYPE_TOKEN, prim->type) : *value;
    } else {
        *value = compose_from(&a, first);
    }
    return value->type != SC_TYPE_NONE;
}

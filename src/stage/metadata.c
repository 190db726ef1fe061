/* Fields other than attribute values: metadata, property names and targets. */
#include "stage/resolve.h"

const sc_value *sc_prim_metadata(const sc_prim *prim, sc_token field)
{
    for (uint32_t i = 0; i < prim->index.count; i++) {
        const sc_value *value = sc_spec_field(prim->index.opinions[i].spec, field);
        if (value)
            return value;
    }
    return NULL;
}

static const sc_value *property_field(const sc_prim *prim, uint32_t opinion, sc_token name, sc_token field)
{
    const sc_spec *spec = sc_opinion_property(&prim->index, &prim->index.opinions[opinion], name);
    return spec ? sc_spec_field(spec, field) : NULL;
}

const sc_value *sc_property_metadata(const sc_prim *prim, sc_token name, sc_token field)
{
    const sc_spec *defined = sc_definition_property(prim->definition, name);
    /* What a property is, its schema says; failing that, variability is for its first, weakest, author. */
    if (defined && (field == SC_T_typeName || field == SC_T_variability || field == SC_T_custom))
        return sc_spec_field(defined, field);
    const sc_value *found = NULL;
    for (uint32_t i = 0; i < prim->index.count; i++) {
        const sc_value *value = property_field(prim, i, name, field);
        found = value ? value : found;
        if (value && field != SC_T_variability && (field != SC_T_custom || sc_value_number(value, 0) != 0))
            break;
    }
    return found || !defined ? found : sc_spec_field(defined, field);
}

const sc_spec *sc_property_spec(const sc_prim *prim, sc_token name)
{
    const sc_spec *spec = NULL;
    for (uint32_t i = 0; i < prim->index.count && !spec; i++)
        spec = sc_opinion_property(&prim->index, &prim->index.opinions[i], name);
    return spec;
}

/* Unlike children, properties that the order names go before all others. */
static void put_first(sc_list *names, const sc_value *order, sc_arena *arena)
{
    sc_list_item *sorted = SC_ARRAY(arena, sc_list_item, names->count);
    if (!sorted || !names->items)
        return;
    sc_map unplaced = {0};
    for (uint32_t i = 0; i < names->count; i++) {
        sc_map_value *flag = sc_map_insert(arena->context, &unplaced, names->items[i].key);
        if (flag)
            flag->number = 1;
    }
    uint32_t count = 0;
    for (size_t i = 0; i < (size_t)order->count + names->count; i++) {
        uint64_t name =
            i < order->count ? ((const sc_token *)order->data)[i] : names->items[i - order->count].key;
        sc_map_value *flag = sc_map_find(&unplaced, name);
        if (flag && flag->number) {
            flag->number = 0;
            sorted[count++] = (sc_list_item){name, NULL};
        }
    }
    sc_map_release(arena->context, &unplaced);
    *names = (sc_list){sorted, count};
}

sc_list sc_prim_properties(const sc_reader *reader, const sc_prim *prim)
{
    size_t most = 0, count = 0;
    for (uint32_t i = 0; i < prim->index.count; i++)
        most += sc_spec_members(prim->index.opinions[i].spec, SC_PROPERTIES).count;
    sc_list names = {SC_ARRAY(reader->arena, sc_list_item, most), 0};
    for (uint32_t i = 0; names.items && i < prim->index.count; i++) {
        sc_spec_list members = sc_spec_members(prim->index.opinions[i].spec, SC_PROPERTIES);
        for (uint32_t k = 0; k < members.count; k++)
            names.items[count++] = (sc_list_item){members.items[k]->name, NULL};
    }
    names.count = (uint32_t)sc_sort_distinct(names.items, count, sizeof *names.items,
                                             sc_list_dictionary_order, reader->stage->context);
    const sc_value *order = sc_prim_metadata(prim, SC_T_propertyOrder);
    if (sc_value_is(order, SC_TYPE_TOKEN_VECTOR))
        put_first(&names, order, reader->arena);
    return names;
}

sc_list sc_prim_list(const sc_reader *reader, const sc_prim *prim, sc_token field)
{
    sc_list list = {0};
    for (uint32_t i = prim->index.count; i--;) {
        const sc_value *op = sc_spec_field(prim->index.opinions[i].spec, field);
        if (op && (field != SC_T_apiSchemas || op->type == SC_TYPE_TOKEN_LIST_OP))
            sc_list_apply(&list, op, NULL, NULL, reader->arena);
    }
    return list;
}

typedef struct targeting {
    const sc_reader *reader;
    const sc_index *index;
    const sc_opinion *opinion;
    const sc_spec *spec;
    sc_path_map to_stage; /* made when first needed */
} targeting;

static bool to_stage_path(void *user, const void *authored, sc_list_part part, sc_list_item *item)
{
    targeting *t = user;
    scrim_context *context = t->reader->stage->context;
    sc_path path = *(const sc_path *)authored;
    if (sc_path_get(context, path)->flags & SC_PATH_IS_RELATIVE)
        path = sc_path_absolute(context, path,
                                sc_path_strip_variants(context, sc_spec_path(context, t->spec->parent)));
    if (!t->to_stage.count)
        t->to_stage = sc_index_map(t->reader->arena, t->index, t->opinion->node);
    item->key = sc_path_map_authored(context, t->to_stage, path);
    if (!item->key && part != SC_LIST_DELETED && t->reader->diagnostics)
        sc_report(
            t->reader->diagnostics, "target-out-of-scope",
            (sc_place){sc_opinion_layer(t->index, t->opinion)->identifier, sc_spec_path(context, t->spec)},
            "the target <%s> is ignored: it lies outside the prim that is referenced",
            sc_path_text(context, path));
    return item->key != 0;
}

/* Targets were composed for the instance that the prototype came from, at each level of nesting. */
sc_path sc_path_seen_from(const sc_stage *stage, sc_prim_at at, sc_path target)
{
    scrim_context *context = stage->context;
    for (const sc_prim *prim = at.prim; prim && prim->index.path != at.path;) {
        if (!(prim->flags & SC_PRIM_PROTOTYPE)) {
            prim = prim->parent;
            at.path = sc_path_parent(context, at.path);
        } else if (sc_path_has_prefix(context, target, prim->index.path)) {
            return sc_path_replace_prefix(context, target, prim->index.path, at.path);
        } else {
            prim = sc_stage_find(stage, at.path).prim;
        }
    }
    return target;
}

sc_list sc_property_targets(const sc_reader *reader, sc_prim_at at, sc_token name)
{
    const sc_index *index = &at.prim->index;
    const sc_spec *strongest = sc_property_spec(at.prim, name);
    sc_list targets = {0};
    if (!strongest)
        return targets;
    sc_token field = strongest->type == SC_SPEC_ATTRIBUTE ? SC_T_connectionPaths : SC_T_targetPaths;
    for (uint32_t i = index->count; i--;) {
        targeting t = {
            reader, index, &index->opinions[i], sc_opinion_property(index, &index->opinions[i], name), {0}};
        if (t.spec)
            sc_list_apply(&targets, sc_spec_typed_field(t.spec, field, SC_TYPE_PATH_LIST_OP), to_stage_path,
                          &t, reader->arena);
    }
    for (uint32_t i = 0; i < targets.count; i++)
        targets.items[i].key = sc_path_seen_from(reader->stage, at, (sc_path)targets.items[i].key);
    return targets;
}

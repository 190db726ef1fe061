#include "layer/layer.h"

#include "layer/blocks.h"
#include "layer/members.h"

sc_layer *sc_layer_create(scrim_context *context, sc_token identifier)
{
    sc_layer *layer = sc_alloc_zeroed(context, sizeof *layer);
    if (!layer)
        return NULL;
    layer->context = context;
    atomic_init(&layer->references, 1);
    layer->identifier = layer->location = identifier;
    layer->root.type = SC_SPEC_ROOT;
    layer->arena = SC_ARENA(context);
    return layer;
}

sc_layer *sc_layer_retain(sc_layer *layer)
{
    atomic_fetch_add(&layer->references, 1);
    return layer;
}

void sc_layer_release(sc_layer *layer)
{
    if (!layer || atomic_fetch_sub(&layer->references, 1) != 1)
        return;
    if (layer->release_source)
        layer->release_source(layer->source);
    if (layer->assets)
        layer->release_assets(layer->assets);
    sc_map_release(layer->context, &layer->long_lists);
    sc_map_release(layer->context, &layer->capacities);
    sc_blocks_release(layer);
    SC_VEC_FREE(layer->context, &layer->arc_lines);
    sc_arena_release(&layer->arena);
    sc_free(layer->context, layer, sizeof *layer);
}

void sc_spec_set_fields(sc_spec *spec, const sc_field *fields, uint32_t count)
{
    spec->fields = fields;
    spec->field_count = count;
    spec->present = 0;
    for (uint32_t i = 0; i < count; i++)
        spec->present |= SC_FIELD_BIT(fields[i].name);
}

bool sc_spec_set_field(sc_layer *layer, sc_spec *spec, sc_token name, sc_value value)
{
    sc_field *fields = SC_ARRAY(&layer->arena, sc_field, (size_t)spec->field_count + 1);
    if (!fields)
        return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < spec->field_count; i++)
        if (spec->fields[i].name != name)
            fields[count++] = spec->fields[i];
    fields[count++] = (sc_field){name, value};
    sc_spec_set_fields(spec, fields, count);
    return true;
}

bool sc_spec_selection(const scrim_context *context, const sc_spec *spec, sc_token set, sc_token *choice)
{
    const sc_value *field = sc_spec_typed_field(spec, SC_T_variantSelection, SC_TYPE_VARIANT_SELECTIONS);
    const sc_variant_selection *found =
        field ? sc_token_search(context, field->data, field->count, sizeof *found, set) : NULL;
    if (found)
        *choice = found->choice;
    return found != NULL;
}

sc_value sc_spec_selections_with(sc_layer *layer, const sc_spec *spec, sc_token set, const sc_token *choice)
{
    const sc_value *field = sc_spec_typed_field(spec, SC_T_variantSelection, SC_TYPE_VARIANT_SELECTIONS);
    const sc_variant_selection *old = field ? field->data : NULL;
    sc_variant_selection *all =
        SC_ARRAY(&layer->arena, sc_variant_selection, field ? (size_t)field->count + 1 : 1);
    if (!all)
        return (sc_value){0};
    uint32_t count = 0;
    for (uint32_t i = 0; old && i < field->count; i++)
        if (old[i].set != set)
            all[count++] = old[i];
    if (choice)
        all[count++] = (sc_variant_selection){set, *choice};
    sc_sort(all, count, sizeof *all, sc_token_byte_order, layer->context);
    return count ? sc_value_pointing(SC_TYPE_VARIANT_SELECTIONS, all, count) : (sc_value){0};
}

sc_spec *sc_layer_find(const sc_layer *layer, sc_path path)
{
    const sc_path_node *node = sc_path_get(layer->context, path);
    if (node->depth == 0 || node->kind == SC_PATH_TARGET)
        return path == SC_PATH_ROOT ? (sc_spec *)&layer->root : NULL;
    const sc_spec *parent = sc_layer_find(layer, node->parent);
    if (node->kind != SC_PATH_VARIANT)
        return sc_spec_find(layer, parent, node->kind == SC_PATH_PRIM ? SC_CHILDREN : SC_PROPERTIES,
                            node->name);
    sc_spec *set = sc_spec_find(layer, parent, SC_VARIANT_SETS, node->name);
    return node->extra ? sc_spec_find(layer, set, SC_CHILDREN, node->extra) : set;
}

sc_path sc_spec_path(scrim_context *context, const sc_spec *spec)
{
    if (!spec->parent)
        return SC_PATH_ROOT;
    if (spec->type == SC_SPEC_VARIANT)
        return sc_path_variant(context, sc_spec_path(context, spec->parent->parent), spec->parent->name,
                               spec->name);
    static const sc_path_kind kinds[] = {SC_PATH_PRIM, SC_PATH_PROPERTY, SC_PATH_VARIANT};
    return sc_path_append(context, sc_spec_path(context, spec->parent), kinds[sc_member_kind_of(spec->type)],
                          spec->name, 0);
}

scrim_status sc_layer_load(const sc_layer *layer, sc_value *value, sc_arena *arena, scrim_error *error)
{
    if (!(value->flags & SC_VALUE_STORED))
        return SCRIM_OK;
    return layer->store->load(layer->store, value->stored, arena, value, error);
}

void sc_layer_evict(const sc_layer *layer, const sc_value *value)
{
    if (layer->evict_source && value->flags == SC_VALUE_ARRAY) {
        size_t size = (size_t)value->count * sc_type_describe((sc_type)value->type)->size;
        layer->evict_source(layer->source, (scrim_bytes){value->data, size});
    }
}

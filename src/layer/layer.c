#include "layer/layer.h"

#include "base/hash.h"

enum { SCAN_LIMIT = 24 }; /* longer member lists are found through sc_layer.long_lists */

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
    SC_VEC_FREE(layer->context, &layer->arc_lines);
    sc_arena_release(&layer->arena);
    sc_free(layer->context, layer, sizeof *layer);
}

static sc_member_kind kind_of(uint8_t type)
{
    if (type == SC_SPEC_ATTRIBUTE || type == SC_SPEC_RELATIONSHIP)
        return SC_PROPERTIES;
    return type == SC_SPEC_VARIANT_SET ? SC_VARIANT_SETS : SC_CHILDREN;
}

/* Members whose keys collide take the following keys. */
static uint64_t first_key(const sc_spec *parent, sc_member_kind kind, sc_token name)
{
    return sc_hash_mix(sc_hash_mix(kind, (uintptr_t)parent), name) >> 1;
}

static bool index_member(sc_layer *layer, sc_spec *member)
{
    for (uint64_t key = first_key(member->parent, kind_of(member->type), member->name);; key++) {
        sc_map_value *entry = sc_map_insert(layer->context, &layer->long_lists, key);
        if (!entry)
            return false;
        const sc_spec *held = entry->pointer;
        if (!held || held == member || !held->parent) { /* a removed member has no parent */
            entry->pointer = member;
            return true;
        }
    }
}

static sc_spec *find_indexed(const sc_layer *layer, const sc_spec *parent, sc_member_kind kind, sc_token name)
{
    for (uint64_t key = first_key(parent, kind, name);; key++) {
        const sc_map_value *entry = sc_map_find(&layer->long_lists, key);
        sc_spec *member = entry ? entry->pointer : NULL;
        if (!member || (member->parent == parent && member->name == name && kind_of(member->type) == kind))
            return member;
    }
}

bool sc_spec_reserve(sc_layer *layer, sc_spec *spec, sc_member_kind kind, uint32_t count)
{
    if (!spec->members && !(spec->members = SC_NEW(&layer->arena, sc_members)))
        return false;
    sc_spec_list *list = &spec->members->lists[kind];
    if (count <= list->capacity)
        return true;
    sc_spec **items = SC_ARRAY(&layer->arena, sc_spec *, count);
    if (!items)
        return false;
    for (uint32_t i = 0; i < list->count; i++)
        items[i] = list->items[i];
    *list = (sc_spec_list){items, list->count, count};
    return true;
}

sc_spec *sc_spec_add(sc_layer *layer, sc_spec *parent, sc_spec_type type, sc_token name)
{
    sc_member_kind kind = kind_of((uint8_t)type);
    sc_spec_list old = sc_spec_members(parent, kind);
    if (old.count == old.capacity && !sc_spec_reserve(layer, parent, kind, SC_MAX(old.count * 2, 4)))
        return NULL;
    sc_spec *spec = sc_arena_alloc(&layer->arena, sizeof *spec);
    if (!spec)
        return NULL;
    *spec = (sc_spec){.parent = parent, .name = name, .type = (uint8_t)type};

    sc_spec_list *list = &parent->members->lists[kind];
    list->items[list->count] = spec;
    if (list->count >= SCAN_LIMIT)
        for (uint32_t i = list->count == SCAN_LIMIT ? 0 : list->count; i <= list->count; i++)
            if (!index_member(layer, list->items[i]))
                return NULL;
    list->count++;
    layer->spec_count++;
    if (kind == SC_PROPERTIES)
        parent->members->property_bits |= UINT64_C(1) << (name % 64);
    return spec;
}

void sc_spec_remove(sc_spec *spec)
{
    sc_spec_list *list = &spec->parent->members->lists[kind_of(spec->type)];
    uint32_t at = --list->count;
    while (list->items[at] != spec)
        at--;
    memmove((void *)(list->items + at), (void *)(list->items + at + 1),
            (list->count - at) * sizeof(sc_spec *));
    spec->parent = NULL;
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

sc_spec *sc_spec_find(const sc_layer *layer, const sc_spec *spec, sc_member_kind kind, sc_token name)
{
    if (!spec || !spec->members ||
        (kind == SC_PROPERTIES && !(spec->members->property_bits >> (name % 64) & 1)))
        return NULL;
    const sc_spec_list *list = &spec->members->lists[kind];
    if (list->count > SCAN_LIMIT)
        return find_indexed(layer, spec, kind, name);
    for (uint32_t i = 0; i < list->count; i++)
        if (list->items[i]->name == name)
            return list->items[i];
    return NULL;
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
    return sc_path_append(context, sc_spec_path(context, spec->parent), kinds[kind_of(spec->type)],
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

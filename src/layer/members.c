/* The lists of a spec's members, and the table that finds a name in the long ones. */
#include "layer/members.h"

#include "base/hash.h"

enum { SCAN_LIMIT = 24 }; /* longer member lists are found through sc_layer.long_lists */

static uint64_t hash_name(const void *owner, sc_member_kind kind, sc_token name)
{
    return sc_hash_mix(sc_hash_mix(kind, (uintptr_t)owner), name);
}

/* A member without a parent is filed under itself. It keeps its room that way, so it can always come back. */
static uint64_t hash_member(sc_map_value value)
{
    const sc_spec *member = value.pointer;
    const void *owner = member->parent ? (const void *)member->parent->members : member;
    return hash_name(owner, sc_member_kind_of(member->type), member->name);
}

static bool is_member(sc_map_value held, const void *member)
{
    return held.pointer == member;
}

bool sc_member_index(sc_layer *layer, sc_spec *member)
{
    sc_map_value *entry =
        sc_map_insert_hashed(layer->context, &layer->long_lists,
                             hash_member((sc_map_value){.pointer = member}), is_member, member);
    if (entry)
        entry->pointer = member;
    return entry != NULL;
}

void sc_member_forget(sc_layer *layer, sc_spec *member)
{
    sc_map_value value = {0};
    value.pointer = member;
    sc_map_remove_hashed(layer->context, &layer->long_lists, value, hash_member);
}

bool sc_members_index_if_full(sc_layer *layer, const sc_spec_list *list)
{
    for (uint32_t i = 0; list->count == SCAN_LIMIT && i < list->count; i++)
        if (!sc_member_index(layer, list->items[i]))
            return false;
    return true;
}

static sc_spec *find_indexed(const sc_layer *layer, const sc_spec *parent, sc_member_kind kind, sc_token name)
{
    for (uint64_t key = hash_name(parent->members, kind, name) >> 1;; key++) {
        const sc_map_value *entry = sc_map_find(&layer->long_lists, key);
        sc_spec *member = entry ? entry->pointer : NULL;
        if (!member ||
            (member->parent == parent && member->name == name && sc_member_kind_of(member->type) == kind))
            return member;
    }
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

void sc_member_link(sc_spec *member, sc_spec *parent, uint32_t position)
{
    sc_member_kind kind = sc_member_kind_of(member->type);
    sc_spec_list *list = &parent->members->lists[kind];
    for (uint32_t i = list->count++; i > position; i--)
        list->items[i] = list->items[i - 1];
    list->items[position] = member;
    member->parent = parent;
    if (kind == SC_PROPERTIES)
        parent->members->property_bits |= UINT64_C(1) << (member->name % 64);
}

uint32_t sc_member_position(const sc_spec *member)
{
    sc_spec_list list = member->parent->members->lists[sc_member_kind_of(member->type)];
    uint32_t at = list.count - 1;
    while (list.items[at] != member)
        at--;
    return at;
}

uint32_t sc_member_unlink(sc_spec *member)
{
    sc_spec_list *list = &member->parent->members->lists[sc_member_kind_of(member->type)];
    uint32_t at = sc_member_position(member);
    memmove((void *)(list->items + at), (void *)(list->items + at + 1),
            (--list->count - at) * sizeof(sc_spec *));
    member->parent = NULL;
    return at;
}

sc_spec *sc_spec_add(sc_layer *layer, sc_spec *parent, sc_spec_type type, sc_token name)
{
    sc_member_kind kind = sc_member_kind_of((uint8_t)type);
    sc_spec_list old = sc_spec_members(parent, kind);
    if (old.count == old.capacity && !sc_spec_reserve(layer, parent, kind, SC_MAX(old.count * 2, 4)))
        return NULL;
    sc_spec *spec = sc_arena_alloc(&layer->arena, sizeof *spec);
    if (!spec)
        return NULL;
    *spec = (sc_spec){.parent = parent, .name = name, .type = (uint8_t)type};
    if (old.count >= SCAN_LIMIT && !(sc_members_index_if_full(layer, &old) && sc_member_index(layer, spec)))
        return NULL;
    sc_member_link(spec, parent, old.count);
    layer->spec_count++;
    return spec;
}

void sc_spec_remove(sc_layer *layer, sc_spec *spec)
{
    sc_member_forget(layer, spec);
    sc_member_unlink(spec);
}

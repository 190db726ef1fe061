#include "layer/edit.h"

/* Samples with room at both ends, so that adding them in either order is cheap. */
typedef struct sc_sample_store {
    sc_samples samples; /* first; it points into the arrays below */
    double *times;
    sc_value *values;
    size_t first, capacity;
} sc_sample_store;

sc_edit sc_edit_begin(sc_layer *layer)
{
    return (sc_edit){.layer = layer, .mark = sc_mark(layer->context)};
}

sc_spec *sc_edit_add(sc_edit *edit, sc_spec *parent, sc_spec_type type, sc_token name)
{
    sc_spec *spec = parent ? sc_spec_add(edit->layer, parent, type, name) : NULL;
    edit->added = edit->added ? edit->added : spec;
    return spec;
}

/* The field in a fresh copy of the spec's fields, with no type if it is new. NULL on failure. */
static sc_value *own_field(sc_edit *edit, sc_spec *spec, sc_token name)
{
    if (!spec)
        return NULL;
    if (!edit->added && !edit->changed) {
        edit->changed = spec;
        edit->old_fields = spec->fields;
        edit->old_field_count = spec->field_count;
    }
    const sc_value *old = sc_spec_field(spec, name);
    if (!sc_spec_set_field(edit->layer, spec, name, old ? *old : (sc_value){0}))
        return NULL;
    return (sc_value *)&spec->fields[spec->field_count - 1].value;
}

void sc_edit_set(sc_edit *edit, sc_spec *spec, sc_token field, sc_value value)
{
    sc_value *slot = own_field(edit, spec, field);
    if (slot && value.type)
        *slot = value;
    else if (slot)
        sc_spec_set_fields(spec, spec->fields, spec->field_count - 1);
}

static size_t capacity_of(const sc_layer *layer, const void *array)
{
    const sc_map_value *found = sc_map_find(&layer->capacities, (uintptr_t)array);
    return found ? (size_t)found->number : 0;
}

static bool note_capacity(sc_layer *layer, const void *array, size_t capacity)
{
    sc_map_value *entry = array ? sc_map_insert(layer->context, &layer->capacities, (uintptr_t)array) : NULL;
    if (entry)
        entry->number = capacity;
    return entry;
}

/* The array itself if edits made it and it has room for one more, or else a larger copy. NULL on failure. */
static void *with_room(sc_layer *layer, const void *array, size_t count, size_t size)
{
    if (count && count < capacity_of(layer, array)) /* an empty array may share its address with another */
        return (void *)array;
    void *copy =
        count < INT32_MAX ? sc_arena_array(&layer->arena, 2 * count + 1, size) : sc_refuse(layer->context);
    if (!note_capacity(layer, copy, 2 * count + 1))
        return NULL;
    return count ? memcpy(copy, array, count * size) : copy;
}

/* Writing past the count leaves the old array as it was. */
static const void *appended(sc_layer *layer, const void *array, size_t count, const void *item, size_t size)
{
    char *items = with_room(layer, array, count, size);
    if (items)
        memcpy(items + count * size, item, size);
    return items;
}

void sc_edit_append(sc_edit *edit, sc_spec *spec, sc_token field, sc_type type, const void *item)
{
    const sc_value *old = spec ? sc_spec_typed_field(spec, field, type) : NULL;
    uint32_t count = old ? old->count : 0;
    const void *items =
        appended(edit->layer, old ? old->data : NULL, count, item, sc_type_describe(type)->size);
    if (items)
        sc_edit_set(edit, spec, field, sc_value_pointing(type, items, count + 1));
}

void sc_edit_add_to_list(sc_edit *edit, sc_spec *spec, sc_token field, sc_type type, const void *item)
{
    const sc_value *old = spec ? sc_spec_typed_field(spec, field, type) : NULL;
    sc_list_op op = old ? *(const sc_list_op *)old->data : (sc_list_op){0};
    sc_list_part part = op.is_explicit ? SC_LIST_EXPLICIT : SC_LIST_PREPENDED;
    size_t size = sc_list_op_item_size(type);
    for (uint32_t i = 0; i < op.counts[part]; i++)
        if (sc_list_op_items_equal(type, (const char *)op.items[part] + i * size, item))
            return;
    op.items[part] = appended(edit->layer, op.items[part], op.counts[part]++, item, size);
    const void *kept = op.items[part] ? sc_arena_copy(&edit->layer->arena, &op, 1, sizeof op) : NULL;
    if (kept)
        sc_edit_set(edit, spec, field, sc_value_pointing(type, kept, 1));
}

static sc_sample_store *make_store(sc_layer *layer, const sc_samples *old)
{
    size_t count = old ? old->count : 0, first = count / 2 + 1, capacity = first + 2 * count + 2;
    sc_sample_store *store =
        count < INT32_MAX / 4 ? SC_NEW(&layer->arena, sc_sample_store) : sc_refuse(layer->context);
    double *times = store ? SC_ARRAY(&layer->arena, double, capacity) : NULL;
    sc_value *values = times ? SC_ARRAY(&layer->arena, sc_value, capacity) : NULL;
    if (!values || !note_capacity(layer, store, capacity))
        return NULL;
    for (uint32_t i = 0; i < count; i++) {
        times[first + i] = old->times[i];
        values[first + i] = sc_samples_value(old, i);
    }
    *store = (sc_sample_store){old ? *old : (sc_samples){0}, times, values, first, capacity};
    store->samples.times = times + first;
    store->samples.values = values + first;
    store->samples.stored = NULL;
    return store;
}

void sc_edit_set_sample(sc_edit *edit, sc_spec *attribute, double time, sc_value value)
{
    const sc_value *old =
        attribute ? sc_spec_typed_field(attribute, SC_T_timeSamples, SC_TYPE_TIME_SAMPLES) : NULL;
    sc_sample_store *store = old && capacity_of(edit->layer, old->data) ? (sc_sample_store *)old->data : NULL;
    if (!store || !store->first || store->first + store->samples.count == store->capacity) {
        if (!(store = make_store(edit->layer, old ? old->data : NULL)))
            return;
        sc_edit_set(edit, attribute, SC_T_timeSamples, sc_value_pointing(SC_TYPE_TIME_SAMPLES, store, 1));
    }
    edit->samples = store;
    edit->time = time;
    edit->value = value;
}

/* Moves whichever side is shorter out of the way. */
static void splice_sample(sc_sample_store *store, double time, sc_value value)
{
    uint32_t count = store->samples.count, before = sc_times_up_to(store->samples.times, count, time);
    if (before && store->samples.times[before - 1] == time) {
        store->values[store->first + before - 1] = value;
        return;
    }
    bool downwards = before < count - before;
    size_t from = store->first + (downwards ? 0 : before), moved = downwards ? before : count - before;
    size_t to = downwards ? from - 1 : from + 1;
    memmove(store->times + to, store->times + from, moved * sizeof *store->times);
    memmove(store->values + to, store->values + from, moved * sizeof *store->values);
    store->first -= downwards;
    store->times[store->first + before] = time;
    store->values[store->first + before] = value;
    store->samples.count++;
    store->samples.times = store->times + store->first;
    store->samples.values = store->values + store->first;
}

/* Gives a dictionary entries that may be written, with room for one more. Any other value becomes an empty
 * one. */
static bool own_entries(sc_layer *layer, sc_value *value)
{
    uint32_t count = sc_value_is(value, SC_TYPE_DICTIONARY) ? value->count : 0;
    const void *entries = with_room(layer, count ? value->data : NULL, count, sizeof(sc_field));
    if (entries)
        *value = sc_value_pointing(SC_TYPE_DICTIONARY, entries, count);
    return entries;
}

void sc_edit_set_entry(sc_edit *edit, sc_spec *spec, sc_token field, const sc_token *keys, size_t key_count,
                       sc_value value)
{
    sc_value *dictionary = own_field(edit, spec, field);
    size_t depth = 0;
    for (; dictionary && own_entries(edit->layer, dictionary); depth++) {
        sc_value *inner = (sc_value *)sc_dictionary_find(edit->layer->context, dictionary, keys[depth]);
        if (depth + 1 == key_count || !sc_value_is(inner, SC_TYPE_DICTIONARY))
            break;
        dictionary = inner;
    }
    if (!value.type && depth + 1 < key_count)
        return;
    for (size_t i = key_count - 1; i > depth; i--)
        value = sc_value_pointing(
            SC_TYPE_DICTIONARY,
            sc_arena_copy(&edit->layer->arena, &(sc_field){keys[i], value}, 1, sizeof(sc_field)), 1);
    edit->dictionary = dictionary;
    edit->key = keys[depth];
    edit->value = value;
}

static void splice_entry(scrim_context *context, sc_value *dictionary, sc_token key, sc_value value)
{
    sc_field *entries = (sc_field *)dictionary->data;
    uint32_t at = 0;
    for (uint32_t end = dictionary->count; at < end;) {
        uint32_t middle = at + (end - at) / 2;
        if (sc_token_byte_order(&entries[middle].name, &key, context) < 0)
            at = middle + 1;
        else
            end = middle;
    }
    uint32_t from = at + (at < dictionary->count && entries[at].name == key), to = at + (value.type != 0);
    memmove(entries + to, entries + from, (dictionary->count - from) * sizeof *entries);
    dictionary->count = dictionary->count + to - from;
    if (value.type)
        entries[at] = (sc_field){key, value};
}

scrim_status sc_edit_end(sc_edit *edit, scrim_status status, scrim_error *error)
{
    status = sc_check(edit->layer->context, edit->mark, status, error);
    if (status == SCRIM_OK && edit->samples)
        splice_sample(edit->samples, edit->time, edit->value);
    if (status == SCRIM_OK && edit->dictionary)
        splice_entry(edit->layer->context, edit->dictionary, edit->key, edit->value);
    if (status != SCRIM_OK && edit->added)
        sc_spec_remove(edit->layer, edit->added);
    if (status != SCRIM_OK && edit->changed)
        sc_spec_set_fields(edit->changed, edit->old_fields, edit->old_field_count);
    return status;
}

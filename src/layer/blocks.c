#include "layer/blocks.h"

#include "layer/list_op.h"
#include "layer/spline.h"

void *sc_block_alloc(sc_layer *layer, size_t size)
{
    size = SC_MAX(size, 1);
    void *block = sc_alloc(layer->context, size);
    sc_map_value *entry = block ? sc_map_insert(layer->context, &layer->blocks, (uintptr_t)block) : NULL;
    if (!entry) {
        sc_free(layer->context, block, size);
        return NULL;
    }
    entry->number = size;
    return block;
}

size_t sc_block_size(const sc_layer *layer, const void *memory)
{
    const sc_map_value *entry = memory ? sc_map_find(&layer->blocks, (uintptr_t)memory) : NULL;
    return entry ? (size_t)entry->number : 0;
}

void sc_block_free(sc_layer *layer, const void *memory)
{
    size_t size = sc_block_size(layer, memory);
    if (!size)
        return;
    sc_map_remove(&layer->blocks, (uintptr_t)memory);
    sc_free(layer->context, (void *)memory, size);
}

/* With half as much again, so that growing by one at a time is not quadratic. */
static size_t roomy(size_t wanted)
{
    return wanted + wanted / 2 + 1;
}

void *sc_block_reserve(sc_layer *layer, const void *array, size_t count, size_t wanted, size_t size)
{
    if (wanted > INT32_MAX / size)
        return sc_refuse(layer->context);
    if (sc_block_size(layer, array) >= SC_MAX(wanted * size, 1))
        return (void *)array;
    void *block = sc_block_alloc(layer, roomy(wanted) * size);
    if (block && count)
        memcpy(block, array, count * size);
    if (block)
        sc_block_free(layer, array);
    return block;
}

void sc_blocks_release(sc_layer *layer)
{
    for (size_t i = 0; i < layer->blocks.capacity; i++) {
        sc_map_entry entry = layer->blocks.entries[i];
        if (entry.key) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            sc_free(layer->context, (void *)(uintptr_t)(entry.key - 1), (size_t)entry.value.number);
    }
    sc_map_release(layer->context, &layer->blocks);
    sc_free(layer->context, layer->content, sizeof *layer->content);
}

/* A value is packed twice: with no block to measure it, and then into one. Its own data comes first. */
typedef struct packer {
    char *block;
    size_t size;
} packer;

static void *put(packer *p, const void *bytes, size_t size, size_t spare)
{
    char *at = p->block ? p->block + p->size : NULL;
    p->size += (size + spare + 7) & ~(size_t)7;
    if (at && size)
        memcpy(at, bytes, size);
    if (at)
        memset(at + size, 0, spare);
    return at;
}

static sc_value pack(packer *p, sc_value value);

/* Packs `count` items that each hold a value at `offset`. */
static void *pack_holders(packer *p, const void *items, size_t count, size_t size, size_t offset)
{
    char *copy = put(p, items, count * size, 0);
    for (size_t i = 0; i < count; i++, offset += size) {
        sc_value inner;
        memcpy(&inner, (const char *)items + offset, sizeof inner);
        inner = pack(p, inner);
        if (copy)
            memcpy(copy + offset, &inner, sizeof inner);
    }
    return copy;
}

static void *pack_strings(packer *p, const sc_str *strings, size_t count)
{
    sc_str *copy = put(p, strings, count * sizeof *strings, 0);
    for (size_t i = 0; i < count; i++) {
        const char *text = put(p, strings[i].data, strings[i].size, 1);
        if (copy)
            copy[i].data = text;
    }
    return copy;
}

static void *pack_list_op(packer *p, sc_type type, const sc_list_op *op)
{
    sc_list_op *copy = put(p, op, sizeof *op, 0);
    size_t size = sc_list_op_item_size(type);
    for (size_t part = 0; part < SC_LIST_PART_COUNT; part++) {
        const void *items = op->items[part];
        if (type == SC_TYPE_REFERENCE_LIST_OP || type == SC_TYPE_PAYLOAD_LIST_OP)
            items = pack_holders(p, items, op->counts[part], size, offsetof(sc_reference, custom_data));
        else if (type == SC_TYPE_UNREGISTERED_LIST_OP)
            items = pack_holders(p, items, op->counts[part], size, 0);
        else
            items = put(p, items, op->counts[part] * size, 0);
        if (copy)
            copy->items[part] = items;
    }
    return copy;
}

static void *pack_spline(packer *p, const sc_spline *spline)
{
    sc_spline *copy = put(p, spline, sizeof *spline, 0);
    const sc_knot *knots =
        pack_holders(p, spline->knots, spline->knot_count, sizeof *knots, offsetof(sc_knot, custom_data));
    if (copy)
        copy->knots = knots;
    return copy;
}

static void *pack_array_edit(packer *p, const sc_array_edit *edit)
{
    sc_array_edit *copy = pack_holders(p, edit, 1, sizeof *edit, offsetof(sc_array_edit, literals));
    const int64_t *instructions = put(p, edit->instructions, edit->instruction_count * sizeof(int64_t), 0);
    if (copy)
        copy->instructions = instructions;
    return copy;
}

static void *pack_samples(packer *p, const sc_samples *samples)
{
    sc_samples *copy = put(p, samples, sizeof *samples, 0);
    sc_samples made = *samples;
    made.times = put(p, samples->times, samples->count * sizeof(double), 0);
    if (samples->values)
        made.values = pack_holders(p, samples->values, samples->count, sizeof(sc_value), 0);
    if (copy)
        *copy = made;
    return copy;
}

static bool points_to_data(const sc_value *value)
{
    return !(value->flags & (SC_VALUE_INLINE | SC_VALUE_STORED)) && value->type != SC_TYPE_NONE &&
           value->type != SC_TYPE_BLOCK && value->type != SC_TYPE_ANIMATION_BLOCK;
}

static sc_value pack(packer *p, sc_value value)
{
    sc_type type = (sc_type)value.type;
    if (!points_to_data(&value))
        return value;
    if (value.flags & SC_VALUE_EDIT)
        value.data = pack_array_edit(p, value.data);
    else if (sc_list_op_item_size(type))
        value.data = pack_list_op(p, type, value.data);
    else if (sc_type_is_text(type))
        value.data = pack_strings(p, value.data, value.count);
    else if (type == SC_TYPE_DICTIONARY)
        value.data = pack_holders(p, value.data, value.count, sizeof(sc_field), offsetof(sc_field, value));
    else if (type == SC_TYPE_UNREGISTERED)
        value.data = pack_holders(p, value.data, 1, sizeof(sc_value), 0);
    else if (type == SC_TYPE_SPLINE)
        value.data = pack_spline(p, value.data);
    else if (type == SC_TYPE_TIME_SAMPLES)
        value.data = pack_samples(p, value.data);
    else
        value.data = put(p, value.data, (size_t)value.count * sc_type_describe(type)->size, 0);
    return value;
}

static bool copy_whole(sc_layer *layer, sc_value *value)
{
    if (!points_to_data(value))
        return true;
    packer measured = {0};
    pack(&measured, *value);
    packer p = {sc_block_alloc(layer, measured.size), 0};
    if (p.block)
        *value = pack(&p, *value);
    return p.block != NULL;
}

/* A block of samples has its sc_samples, then room for the times, then as much for the values. */
enum { SAMPLE_SIZE = sizeof(double) + sizeof(sc_value), SAMPLES_HEADER = (sizeof(sc_samples) + 7) / 8 * 8 };

static sc_samples *copy_samples(sc_layer *layer, const sc_samples *old, size_t capacity)
{
    sc_samples *samples = capacity < INT32_MAX / SAMPLE_SIZE
                              ? sc_block_alloc(layer, SAMPLES_HEADER + capacity * SAMPLE_SIZE)
                              : sc_refuse(layer->context);
    if (!samples)
        return NULL;
    double *times = (double *)(void *)samples + SAMPLES_HEADER / sizeof(double);
    sc_value *values = (void *)(times + capacity);
    for (uint32_t i = 0; i < old->count; i++) {
        times[i] = old->times[i];
        values[i] = sc_samples_value(old, i);
    }
    *samples = (sc_samples){old->count, old->has_edits, times, values, NULL};
    return samples;
}

bool sc_block_reserve_samples(sc_layer *layer, sc_value *field, size_t wanted)
{
    if (sc_block_size(layer, field->data) >= SAMPLES_HEADER + wanted * SAMPLE_SIZE)
        return true;
    const sc_samples *samples = copy_samples(layer, field->data, roomy(wanted));
    if (!samples)
        return false;
    sc_block_free(layer, field->data);
    field->data = samples;
    return true;
}

bool sc_block_value(sc_layer *layer, const sc_value *value, sc_value *copy)
{
    *copy = *value;
    if (!sc_value_is(value, SC_TYPE_TIME_SAMPLES))
        return copy_whole(layer, copy);
    sc_samples *samples = copy_samples(layer, value->data, ((const sc_samples *)value->data)->count);
    copy->data = samples;
    for (uint32_t i = 0; samples && i < samples->count; i++) {
        if (!copy_whole(layer, (sc_value *)&samples->values[i])) {
            samples->count = i;
            sc_block_free_value(layer, copy);
            return false;
        }
    }
    return samples != NULL;
}

void sc_block_free_value(sc_layer *layer, const sc_value *value)
{
    if (!points_to_data(value))
        return;
    if (value->type == SC_TYPE_TIME_SAMPLES && sc_block_size(layer, value->data)) {
        const sc_samples *samples = value->data;
        for (uint32_t i = 0; i < samples->count; i++)
            if (points_to_data(&samples->values[i]))
                sc_block_free(layer, samples->values[i].data);
    }
    sc_block_free(layer, value->data);
}

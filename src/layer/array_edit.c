#include "layer/array_edit.h"

#include "base/error.h"

/* An array with its spare room at the place of the latest change, so that a run of insertions or erasures
 * moves little. With no `data` it only measures. */
typedef struct buffer {
    char *data;
    size_t size; /* of an element */
    uint64_t count, gap, capacity;
    uint64_t peak, work; /* in elements */
} buffer;

static char *element(const buffer *b, uint64_t index)
{
    return b->data + (size_t)(index < b->gap ? index : index + b->capacity - b->count) * b->size;
}

static void move_gap(buffer *b, uint64_t to)
{
    uint64_t from = SC_MIN(to, b->gap), moved = SC_MAX(to, b->gap) - from;
    b->work += moved;
    if (b->data) {
        char *low = b->data + (size_t)from * b->size,
             *high = low + (size_t)(b->capacity - b->count) * b->size;
        memmove(to < b->gap ? high : low, to < b->gap ? low : high, (size_t)moved * b->size);
    }
    b->gap = to;
}

static void insert(buffer *b, uint64_t at, const void *item, uint64_t copies)
{
    move_gap(b, at);
    for (uint64_t i = 0; b->data && i < copies; i++)
        memcpy(b->data + (size_t)(at + i) * b->size, item, b->size);
    b->gap += copies;
    b->count += copies;
    b->work += copies;
    b->peak = SC_MAX(b->peak, b->count);
}

static void erase(buffer *b, uint64_t at, uint64_t count)
{
    move_gap(b, SC_MIN(SC_MAX(b->gap, at), at + count));
    b->gap = at;
    b->count -= count;
}

/* Negative indices count from the end. One that is out of range gives more than `count`, or just that. */
static uint64_t position(int64_t index, uint64_t count)
{
    return index < 0 ? (uint64_t)index + count : (uint64_t)index;
}

/* NULL if there is no such literal. */
static const void *literal(const sc_value *literals, int64_t index, size_t size)
{
    return (uint64_t)index < literals->count ? (const char *)literals->data + (size_t)index * size : NULL;
}

static void place(buffer *b, sc_edit_op op, const int64_t *operands, const sc_value *literals)
{
    double copy[16]; /* room for the largest element */
    const void *item = literal(literals, operands[0], b->size);
    if (op == SC_EDIT_COPY || op == SC_EDIT_INSERT_COPY) {
        uint64_t from = position(operands[0], b->count);
        item = from < b->count ? copy : NULL;
        if (item && b->data)
            memcpy(copy, element(b, from), b->size);
    }
    uint64_t at = operands[1] == INT64_MIN ? b->count : position(operands[1], b->count);
    if (item && op >= SC_EDIT_INSERT && at <= b->count)
        insert(b, at, item, 1);
    else if (item && at < b->count && b->data)
        memcpy(element(b, at), item, b->size);
}

static void resize(buffer *b, sc_edit_op op, const int64_t *operands, const sc_value *literals)
{
    static const double zeros[16];
    static const sc_str no_text = {"", 0};
    const void *fill = sc_type_is_text((sc_type)literals->type) ? (const void *)&no_text : zeros;
    if (sc_edit_operand_count(op) == 2)
        fill = literal(literals, operands[1], b->size);
    if (!fill || operands[0] < 0)
        return;
    uint64_t wanted = SC_MIN((uint64_t)operands[0], UINT64_C(1) << 32);
    if (wanted > b->count && op != SC_EDIT_MAX_SIZE)
        insert(b, b->count, fill, wanted - b->count);
    else if (wanted < b->count && op >= SC_EDIT_RESIZE)
        erase(b, wanted, b->count - wanted);
}

static void run(buffer *b, const sc_array_edit *edit)
{
    for (size_t at = 0; at < edit->instruction_count;) {
        uint64_t head = (uint64_t)edit->instructions[at++], repeats = head << 8 >> 8;
        if (head >> 56 > SC_EDIT_MAX_SIZE)
            return;
        sc_edit_op op = (sc_edit_op)(head >> 56);
        size_t count = sc_edit_operand_count(op);
        for (; repeats && count <= edit->instruction_count - at; repeats--, at += count) {
            const int64_t *operands = &edit->instructions[at];
            if (op < SC_EDIT_ERASE)
                place(b, op, operands, &edit->literals);
            else if (op > SC_EDIT_ERASE)
                resize(b, op, operands, &edit->literals);
            else if (position(operands[0], b->count) < b->count)
                erase(b, position(operands[0], b->count), 1);
        }
    }
}

scrim_status sc_array_edit_apply(sc_value *value, const sc_value *weaker, sc_arena *arena, scrim_error *error)
{
    const sc_array_edit *edit = value->data;
    size_t size = sc_type_describe((sc_type)value->type)->size;
    uint32_t count = weaker->type == value->type && weaker->flags == SC_VALUE_ARRAY ? weaker->count : 0;
    buffer start = {.size = size, .count = count, .gap = count, .peak = count}, b = start;
    run(&b, edit);
    if (!size || b.peak > UINT32_MAX || b.work > arena->context->limits[SCRIM_LIMIT_EXPANDED_BYTES] / size)
        return sc_fail_limit(arena->context, error, SCRIM_LIMIT_EXPANDED_BYTES,
                             "an array edit makes or moves too much");
    start.capacity = b.peak;
    b = start;
    if (!(b.data = sc_arena_array(arena, (size_t)b.capacity, size)))
        return SCRIM_ERROR_MEMORY;
    if (count)
        memcpy(b.data, weaker->data, count * size);
    run(&b, edit);
    move_gap(&b, b.count);
    *value = sc_value_array((sc_type)value->type, b.data, (uint32_t)b.count);
    return SCRIM_OK;
}

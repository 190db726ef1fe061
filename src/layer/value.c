#include "layer/value.h"

#include "base/half.h"
#include "layer/list_op.h"
#include "layer/spline.h"

#define NUMBER(type, scalar, c_type, components) [type] = {sizeof(c_type) * (components), scalar, components}
#define VECTORS(n)                                            \
    NUMBER(SC_TYPE_VEC##n##D, SC_TYPE_DOUBLE, double, n),     \
        NUMBER(SC_TYPE_VEC##n##F, SC_TYPE_FLOAT, float, n),   \
        NUMBER(SC_TYPE_VEC##n##H, SC_TYPE_HALF, uint16_t, n), \
        NUMBER(SC_TYPE_VEC##n##I, SC_TYPE_INT, int32_t, n)

static const sc_type_info types[SC_TYPE_COUNT] = {
    NUMBER(SC_TYPE_BOOL, SC_TYPE_BOOL, uint8_t, 1),
    NUMBER(SC_TYPE_UCHAR, SC_TYPE_UCHAR, uint8_t, 1),
    NUMBER(SC_TYPE_INT, SC_TYPE_INT, int32_t, 1),
    NUMBER(SC_TYPE_UINT, SC_TYPE_UINT, uint32_t, 1),
    NUMBER(SC_TYPE_INT64, SC_TYPE_INT64, int64_t, 1),
    NUMBER(SC_TYPE_UINT64, SC_TYPE_UINT64, uint64_t, 1),
    NUMBER(SC_TYPE_HALF, SC_TYPE_HALF, uint16_t, 1),
    NUMBER(SC_TYPE_FLOAT, SC_TYPE_FLOAT, float, 1),
    NUMBER(SC_TYPE_DOUBLE, SC_TYPE_DOUBLE, double, 1),
    NUMBER(SC_TYPE_TIMECODE, SC_TYPE_DOUBLE, double, 1),
    NUMBER(SC_TYPE_MATRIX2D, SC_TYPE_DOUBLE, double, 4),
    NUMBER(SC_TYPE_MATRIX3D, SC_TYPE_DOUBLE, double, 9),
    NUMBER(SC_TYPE_MATRIX4D, SC_TYPE_DOUBLE, double, 16),
    NUMBER(SC_TYPE_QUATD, SC_TYPE_DOUBLE, double, 4),
    NUMBER(SC_TYPE_QUATF, SC_TYPE_FLOAT, float, 4),
    NUMBER(SC_TYPE_QUATH, SC_TYPE_HALF, uint16_t, 4),
    VECTORS(2),
    VECTORS(3),
    VECTORS(4),
    [SC_TYPE_STRING] = {.size = sizeof(sc_str)},
    [SC_TYPE_ASSET] = {.size = sizeof(sc_str)},
    [SC_TYPE_PATH_EXPRESSION] = {.size = sizeof(sc_str)},
    [SC_TYPE_STRING_VECTOR] = {.size = sizeof(sc_str)},
    [SC_TYPE_TOKEN] = {.size = sizeof(sc_token)},
    [SC_TYPE_TOKEN_VECTOR] = {.size = sizeof(sc_token)},
    [SC_TYPE_PATH_VECTOR] = {.size = sizeof(sc_path)},
    [SC_TYPE_SPECIFIER] = {.size = sizeof(uint32_t)},
    [SC_TYPE_PERMISSION] = {.size = sizeof(uint32_t)},
    [SC_TYPE_VARIABILITY] = {.size = sizeof(uint32_t)},
    [SC_TYPE_VARIANT_SELECTIONS] = {.size = sizeof(sc_variant_selection)},
    [SC_TYPE_DOUBLE_VECTOR] = {.size = sizeof(double)},
    [SC_TYPE_LAYER_OFFSET_VECTOR] = {.size = sizeof(sc_time_map)},
    [SC_TYPE_RELOCATES] = {.size = sizeof(sc_relocate)},
};

const sc_type_info *sc_type_describe(sc_type type)
{
    return &types[type < SC_TYPE_COUNT ? type : SC_TYPE_NONE];
}

sc_value sc_value_of(sc_type type, const void *element)
{
    size_t size = types[type].size;
    if (size > sizeof(uint64_t) || sc_type_is_text(type))
        return sc_value_pointing(type, element, 1);
    sc_value value = {(uint8_t)type, SC_VALUE_INLINE, 1, {.stored = 0}};
    memcpy(&value.stored, element, size);
    return value;
}

uint32_t sc_times_up_to(const double *times, uint32_t count, double time)
{
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = low + (count - low) / 2;
        if (times[middle] <= time)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

#define RETURN_COMPONENT(c_type, widen)                                \
    do {                                                               \
        c_type number;                                                 \
        memcpy(&number, bytes + index * sizeof number, sizeof number); \
        return (double)widen(number);                                  \
    } while (0)

double sc_value_component(const sc_value *value, size_t index)
{
    const unsigned char *bytes = sc_value_data(value);
    switch (types[value->type].scalar) {
    case SC_TYPE_DOUBLE:
        RETURN_COMPONENT(double, +);
    case SC_TYPE_FLOAT:
        RETURN_COMPONENT(float, +);
    case SC_TYPE_HALF:
        RETURN_COMPONENT(uint16_t, sc_half_to_float);
    case SC_TYPE_INT:
        RETURN_COMPONENT(int32_t, +);
    case SC_TYPE_UINT:
        RETURN_COMPONENT(uint32_t, +);
    case SC_TYPE_INT64:
        RETURN_COMPONENT(int64_t, +);
    case SC_TYPE_UINT64:
        RETURN_COMPONENT(uint64_t, +);
    default:
        return bytes[index];
    }
}

bool sc_value_doubles(const sc_value *value, double *out, size_t count)
{
    if (!value || !sc_value_is(value, (sc_type)value->type) || types[value->type].components != count)
        return false;
    for (size_t i = 0; i < count; i++)
        out[i] = sc_value_component(value, i);
    return true;
}

double sc_value_number(const sc_value *value, double otherwise)
{
    sc_value_doubles(value, &otherwise, 1);
    return otherwise;
}

sc_str sc_value_str(const scrim_context *context, const sc_value *value)
{
    if (sc_value_is(value, SC_TYPE_TOKEN))
        return sc_token_str(context, value->u32);
    if (sc_value_is(value, SC_TYPE_STRING) || sc_value_is(value, SC_TYPE_ASSET) ||
        sc_value_is(value, SC_TYPE_PATH_EXPRESSION))
        return *(const sc_str *)value->data;
    return SC_STR("");
}

sc_token sc_value_token(scrim_context *context, const sc_value *value)
{
    return sc_value_is(value, SC_TYPE_TOKEN) ? value->u32
                                             : sc_token_from(context, sc_value_str(context, value));
}

const sc_value *sc_dictionary_find(const scrim_context *context, const sc_value *dictionary, sc_token name)
{
    if (!sc_value_is(dictionary, SC_TYPE_DICTIONARY))
        return NULL;
    const sc_field *entry =
        sc_token_search(context, dictionary->data, dictionary->count, sizeof *entry, name);
    return entry ? &entry->value : NULL;
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return size == 0 || memcmp(a, b, size) == 0;
}

static bool dictionaries_equal(const sc_field *a, const sc_field *b, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (a[i].name != b[i].name || !sc_value_equal(&a[i].value, &b[i].value))
            return false;
    return true;
}

static bool strings_equal(const sc_str *a, const sc_str *b, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!sc_str_equal(a[i], b[i]))
            return false;
    return true;
}

static bool list_ops_equal(sc_type type, const sc_list_op *a, const sc_list_op *b)
{
    if (a->is_explicit != b->is_explicit || !same_bytes(a->counts, b->counts, sizeof a->counts))
        return false;
    size_t size = sc_list_op_item_size(type);
    for (size_t part = 0; part < SC_LIST_PART_COUNT; part++)
        for (size_t i = 0; i < a->counts[part]; i++)
            if (!sc_list_op_items_equal(type, (const char *)a->items[part] + i * size,
                                        (const char *)b->items[part] + i * size))
                return false;
    return true;
}

static bool samples_equal(const sc_samples *a, const sc_samples *b)
{
    if (a->count != b->count || !same_bytes(a->times, b->times, a->count * sizeof(double)))
        return false;
    for (uint32_t i = 0; i < a->count; i++) {
        sc_value x = sc_samples_value(a, i), y = sc_samples_value(b, i);
        if (!sc_value_equal(&x, &y))
            return false;
    }
    return true;
}

static bool tangents_equal(sc_tangent a, sc_tangent b)
{
    return a.width == b.width && a.slope == b.slope && a.rule == b.rule;
}

static bool knots_equal(const sc_knot *a, const sc_knot *b)
{
    return a->time == b->time && a->value == b->value && a->dual == b->dual && a->next == b->next &&
           (!a->dual || a->pre_value == b->pre_value) && tangents_equal(a->pre, b->pre) &&
           tangents_equal(a->post, b->post) && sc_value_equal(&a->custom_data, &b->custom_data);
}

static bool splines_equal(const sc_spline *a, const sc_spline *b)
{
    if (a->type != b->type || a->hermite != b->hermite || a->knot_count != b->knot_count ||
        a->pre.mode != b->pre.mode || a->pre.slope != b->pre.slope || a->post.mode != b->post.mode ||
        a->post.slope != b->post.slope || !same_bytes(&a->loop, &b->loop, sizeof a->loop))
        return false;
    for (uint32_t i = 0; i < a->knot_count; i++)
        if (!knots_equal(&a->knots[i], &b->knots[i]))
            return false;
    return true;
}

static bool edits_equal(const sc_array_edit *a, const sc_array_edit *b)
{
    return a->instruction_count == b->instruction_count && sc_value_equal(&a->literals, &b->literals) &&
           same_bytes(a->instructions, b->instructions, a->instruction_count * sizeof(int64_t));
}

bool sc_value_equal(const sc_value *a, const sc_value *b)
{
    sc_type type = (sc_type)a->type;
    if (a->type != b->type || ((a->flags ^ b->flags) & ~SC_VALUE_INLINE))
        return false;
    if (a->flags & SC_VALUE_STORED)
        return a->stored == b->stored;
    if (a->flags & SC_VALUE_EDIT)
        return edits_equal(a->data, b->data);
    if (sc_list_op_item_size(type))
        return list_ops_equal(type, a->data, b->data);
    if (type == SC_TYPE_TIME_SAMPLES)
        return samples_equal(a->data, b->data);
    if (type == SC_TYPE_SPLINE)
        return splines_equal(a->data, b->data);
    if (type == SC_TYPE_UNREGISTERED)
        return sc_value_equal(a->data, b->data);
    if (type == SC_TYPE_DICTIONARY)
        return a->count == b->count && dictionaries_equal(a->data, b->data, a->count);
    if (sc_type_is_text(type))
        return a->count == b->count && strings_equal(a->data, b->data, a->count);
    size_t size = types[type].size;
    return !size || (a->count == b->count && same_bytes(sc_value_data(a), sc_value_data(b), a->count * size));
}

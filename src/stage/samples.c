#include "stage/samples.h"

#include "base/half.h"
#include "base/math.h"

bool sc_reader_load(const sc_reader *reader, const sc_layer *layer, sc_value *value)
{
    if (value->flags & SC_VALUE_STORED) {
        scrim_error error;
        scrim_status status = sc_layer_load(layer, value, reader->arena, &error);
        if (status == SCRIM_ERROR_FORMAT || status == SCRIM_ERROR_LIMIT)
            sc_report_loss(reader->diagnostics, &error);
        if (status != SCRIM_OK)
            return false;
    }
    return value->type != SC_TYPE_NONE && value->type != SC_TYPE_BLOCK &&
           value->type != SC_TYPE_ANIMATION_BLOCK;
}

size_t sc_times_settle(double *times, size_t count)
{
    return sc_sort_distinct(times, count, sizeof *times, sc_double_order, NULL);
}

sc_span sc_samples_span(const sc_reader *reader, const sc_layer *layer, const sc_samples *samples,
                        double time, sc_time_map map)
{
    const double *times = samples->times;
    double inner = (time - map.offset) / map.scale;
    uint32_t next = sc_times_up_to(times, samples->count, inner);
    /* The time that a sample is listed at must find it, though going there and back may round. */
    if (next < samples->count && sc_time_apply(map, times[next]) == time)
        inner = times[next++];
    uint32_t at = next ? next - 1 : 0;
    sc_span span = {.before = sc_samples_value(samples, at)};
    if (!sc_reader_load(reader, layer, &span.before))
        return (sc_span){0};
    if (next == 0 || next == samples->count || times[at] == inner || sc_time_apply(map, times[at]) == time ||
        !sc_type_blends((sc_type)span.before.type))
        return span;
    sc_value later = sc_samples_value(samples, next);
    if (sc_reader_load(reader, layer, &later))
        span = (sc_span){span.before, later, (inner - times[at]) / (times[next] - times[at])};
    return span;
}

static void store(void *numbers, uint8_t scalar, size_t index, double number)
{
    if (scalar == SC_TYPE_DOUBLE)
        ((double *)numbers)[index] = number;
    else if (scalar == SC_TYPE_FLOAT)
        ((float *)numbers)[index] = (float)number;
    else
        ((uint16_t *)numbers)[index] = sc_half_from_float((float)number);
}

sc_value sc_value_real(sc_type type, double number)
{
    union {
        double f64;
        float f32;
        uint16_t f16;
    } element;
    store(&element, sc_type_describe(type)->scalar, 0, number);
    return sc_value_of(type, &element);
}

static sc_quat quat_at(const sc_value *value, size_t at)
{
    return (sc_quat){sc_value_component(value, at), sc_value_component(value, at + 1),
                     sc_value_component(value, at + 2), sc_value_component(value, at + 3)};
}

static void blend_rotations(const sc_value *a, const sc_value *b, double share, uint8_t scalar, void *out)
{
    for (size_t at = 0; at < (size_t)a->count * 4; at += 4) {
        sc_quat q = sc_quat_slerp(quat_at(a, at), quat_at(b, at), share);
        double parts[] = {q.x, q.y, q.z, q.w};
        for (size_t i = 0; i < 4; i++)
            store(out, scalar, at + i, parts[i]);
    }
}

static sc_value with_numbers(const sc_value *like, const void *numbers)
{
    sc_type type = (sc_type)like->type;
    return like->flags & SC_VALUE_ARRAY ? sc_value_array(type, numbers, like->count)
                                        : sc_value_of(type, numbers);
}

sc_value sc_value_blend(const sc_value *a, const sc_value *b, double share, sc_arena *arena)
{
    const sc_type_info *info = sc_type_describe((sc_type)a->type);
    if (!sc_type_blends((sc_type)a->type) || a->type != b->type || a->count != b->count ||
        ((a->flags ^ b->flags) & SC_VALUE_ARRAY) || ((a->flags | b->flags) & SC_VALUE_EDIT))
        return *a;
    void *out = sc_arena_array(arena, a->count, info->size);
    if (!out)
        return *a;
    if (sc_type_is_rotation((sc_type)a->type))
        blend_rotations(a, b, share, info->scalar, out);
    else
        for (size_t i = 0; i < (size_t)a->count * info->components; i++)
            store(out, info->scalar, i,
                  (1 - share) * sc_value_component(a, i) + share * sc_value_component(b, i));
    return with_numbers(a, out);
}

void sc_value_retime(sc_value *value, sc_time_map time, sc_arena *arena)
{
    if (value->type != SC_TYPE_TIMECODE || (value->flags & SC_VALUE_EDIT) || sc_time_is_identity(time))
        return;
    double *times = SC_ARRAY(arena, double, value->count);
    if (!times)
        return;
    for (uint32_t i = 0; i < value->count; i++)
        times[i] = sc_time_apply(time, sc_value_component(value, i));
    *value = with_numbers(value, times);
}

/* Reading, blending and retiming values. */
#ifndef SC_SAMPLES_H
#define SC_SAMPLES_H

#include "layer/path_expression.h"
#include "stage/resolve.h"

/* Loads a value of `layer`. One that cannot be decoded is reported, and gives false, as a block does. */
bool sc_reader_load(const sc_reader *reader, const sc_layer *layer, sc_value *value);

/* Sorts times and drops repeats. Returns how many are left. */
size_t sc_times_settle(double *times, size_t count);

/* The spec's `timeSamples`, unless there are none. */
static inline const sc_value *sc_spec_samples(const sc_spec *spec)
{
    const sc_value *field = sc_spec_typed_field(spec, SC_T_timeSamples, SC_TYPE_TIME_SAMPLES);
    return field && ((const sc_samples *)field->data)->count ? field : NULL;
}

/* The loaded values on both sides of a time. `before` has no type where there is no value, and `after` has
 * none where `before` holds. */
typedef struct sc_span {
    sc_value before, after;
    double share;
} sc_span;

/* `samples` is not empty, and `map` takes their times to those of `time`. */
sc_span sc_samples_span(const sc_reader *reader, const sc_layer *layer, const sc_samples *samples,
                        double time, sc_time_map map);

static inline bool sc_type_blends(sc_type type)
{
    uint8_t scalar = sc_type_describe(type)->scalar;
    return scalar == SC_TYPE_DOUBLE || scalar == SC_TYPE_FLOAT || scalar == SC_TYPE_HALF;
}

static inline bool sc_type_is_rotation(sc_type type)
{
    return type >= SC_TYPE_QUATD && type <= SC_TYPE_QUATH;
}

/* A single half, float, double or time code. */
sc_value sc_value_real(sc_type type, double number);

/* The value a `share` of the way from `a` to `b`, or `a` if the two cannot be blended. */
sc_value sc_value_blend(const sc_value *a, const sc_value *b, double share, sc_arena *arena);

static inline sc_value sc_span_value(const sc_span *span, sc_arena *arena)
{
    return span->after.type ? sc_value_blend(&span->before, &span->after, span->share, arena) : span->before;
}

/* Takes time codes, alone or in an array, through `time`; any other value is left as it is. */
void sc_value_retime(sc_value *value, sc_time_map time, sc_arena *arena);

/* Changes path expressions, alone or in an array, for which `change.weaker` is one too. Leaves any other
 * value. */
void sc_value_change_expressions(const sc_reader *reader, sc_value *value, sc_expression_change change);

/* Reports that the source's value is past a limit. */
void sc_source_fault(const sc_reader *reader, const sc_source *source, const char *message);

#endif

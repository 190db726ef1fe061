/* Checking spans of the data buffer. Records may share a span, so a long one is scanned once; spans that
 * merely overlap count towards a limit, which keeps small hostile buffers from taking long. */
#include <math.h>

#include "geometry/lanes.h"
#include "replay/reader.h"

enum { LONG_SPAN = 256 }; /* in numbers */

static scrim_status locate(sc_replay_reader *reader, uint32_t at, uint64_t size, uint32_t alignment,
                           const char *what, const void **span)
{
    static const uint32_t nothing;
    *span = &nothing;
    if (!size)
        return SCRIM_OK;
    if (at > reader->data.size || size > reader->data.size - at)
        return sc_replay_reject(reader, "%s: outside the data buffer", what);
    if (at % alignment)
        return sc_replay_reject(reader, "%s: not aligned to %u bytes", what, alignment);
    *span = (const char *)reader->data.data + at;
    return SCRIM_OK;
}

static scrim_status spend(sc_replay_reader *reader, uint64_t size)
{
    reader->work += size;
    if (reader->work > reader->data.size + reader->context->limits[SCRIM_LIMIT_EXPANDED_BYTES])
        return sc_fail_limit(reader->context, reader->error, SCRIM_LIMIT_EXPANDED_BYTES,
                             "the records' spans overlap too much");
    return sc_cancelled(reader->context) ? SCRIM_ERROR_CANCELLED : SCRIM_OK;
}

scrim_status sc_replay_span(sc_replay_reader *reader, uint32_t at, uint64_t size, uint32_t alignment,
                            const char *what, const void **span)
{
    SC_TRY(locate(reader, at, size, alignment, what, span));
    return spend(reader, size);
}

scrim_status sc_replay_name(sc_replay_reader *reader, sc_span span, const char **name)
{
    const void *text;
    SC_TRY(sc_replay_span(reader, span.at, span.size, 1, "name", &text));
    *name = sc_arena_str(&reader->replay->arena, (sc_str){text, span.size}).data;
    return *name ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}

static bool all_finite(const float *values, size_t count)
{
    sc_f32x4 sums = {0}; /* x * 0 is NaN unless x is finite */
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        sums += sc_f32x4_load(values + i) * 0;
    float sum = sums[0] + sums[1] + sums[2] + sums[3];
    for (; i < count; i++)
        sum += values[i] * 0;
    return sum == 0;
}

/* Lite keeps times as floats in seconds, where neighbouring time codes may fall together. */
static bool increasing(const float *times, size_t count, float rate)
{
    float last = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        float seconds = times[i] / rate;
        if (!isfinite(seconds) || seconds <= last)
            return false;
        last = seconds;
    }
    return true;
}

static scrim_status check_floats(sc_replay_reader *reader, sc_scan scan, const float *values, size_t count,
                                 const char *what)
{
    if (!all_finite(values, count))
        return sc_replay_reject(reader, "%s: a number is not finite", what);
    if (scan == SC_SCAN_TIMES && !increasing(values, count, reader->replay->summary.time_codes_per_second))
        return sc_replay_reject(reader, "%s: they do not increase", what);
    for (size_t i = 0; scan == SC_SCAN_WEIGHTS && i < count; i++)
        if (values[i] < 0)
            return sc_replay_reject(reader, "%s: one is negative", what);
    return SCRIM_OK;
}

static uint32_t greatest_of(sc_scan scan, const void *span, size_t count)
{
    uint32_t greatest = 0;
    for (size_t i = 0; scan == SC_SCAN_INDICES && i < count; i++)
        greatest = SC_MAX(greatest, ((const uint32_t *)span)[i]);
    for (size_t i = 0; scan == SC_SCAN_JOINTS && i < count; i++)
        greatest = SC_MAX(greatest, ((const uint16_t *)span)[i]);
    return greatest;
}

scrim_status sc_replay_scan(sc_replay_reader *reader, sc_scan scan, uint32_t at, uint64_t count,
                            const char *what, const void **span, uint32_t *greatest)
{
    uint32_t size = scan == SC_SCAN_JOINTS ? 2 : 4;
    SC_TRY(locate(reader, at, count * size, size, what, span));
    sc_map_value fresh = {0}, *known = &fresh; /* the greatest number, plus one */
    if (count >= LONG_SPAN)
        known = sc_map_insert(reader->context, &reader->scanned[scan], sc_map_key(at, (uint32_t)count));
    if (!known)
        return SCRIM_ERROR_MEMORY;
    if (!known->number) {
        SC_TRY(spend(reader, count * size));
        if (scan < SC_SCAN_INDICES)
            SC_TRY(check_floats(reader, scan, *span, (size_t)count, what));
        known->number = (uint64_t)greatest_of(scan, *span, (size_t)count) + 1;
    }
    if (greatest)
        *greatest = (uint32_t)(known->number - 1);
    return SCRIM_OK;
}

scrim_status sc_replay_floats(sc_replay_reader *reader, uint32_t at, uint64_t count, const char *what,
                              const float **floats)
{
    const void *span;
    scrim_status status = sc_replay_scan(reader, SC_SCAN_FINITE, at, count, what, &span, NULL);
    *floats = span;
    return status;
}

#include "schema/timeline.h"

#include "layer/spline.h"
#include "stage/samples.h"

enum { MAX_SPLINE_FRAMES = 10000 };

static double range_end(const sc_stage *stage, sc_token name, sc_str old_name, double otherwise)
{
    const sc_value *value = sc_stage_metadata(stage, name);
    sc_token old = value ? 0 : sc_token_find(stage->context, old_name);
    double time = sc_value_number(old ? sc_stage_metadata(stage, old) : value, otherwise);
    return sc_fits_float(time) ? time : otherwise;
}

sc_time_range sc_stage_time_range(const sc_stage *stage)
{
    sc_time_range range = {range_end(stage, SC_T_startTimeCode, SC_STR("startFrame"), -INFINITY),
                           range_end(stage, SC_T_endTimeCode, SC_STR("endFrame"), INFINITY)};
    return range.start < range.end ? range : (sc_time_range){-INFINITY, INFINITY};
}

bool sc_may_vary(const sc_prim *prim)
{
    for (uint32_t i = 0; !prim->clips && i < prim->index.count; i++) {
        sc_spec_list properties = sc_spec_members(prim->index.opinions[i].spec, SC_PROPERTIES);
        for (uint32_t k = 0; k < properties.count; k++)
            if (properties.items[k]->present & (SC_FIELD_BIT(SC_T_timeSamples) | SC_FIELD_BIT(SC_T_spline)))
                return true;
    }
    return prim->clips;
}

static double clamped(const sc_timeline *timeline, double time)
{
    return SC_MAX(timeline->range.start, SC_MIN(time, timeline->range.end));
}

static void add_time(sc_timeline *timeline, double time)
{
    time = isnan(time) ? time : clamped(timeline, time);
    if (sc_fits_float(time))
        (void)SC_PUSH(timeline->reader->stage->context, &timeline->times, time);
}

static void add_spline(sc_timeline *timeline, const sc_spline *spline, sc_time_map map)
{
    double first = INFINITY, last = -INFINITY;
    for (uint32_t i = 0; i < spline->knot_count; i++) {
        double time = sc_time_apply(map, spline->knots[i].time);
        first = SC_MIN(first, clamped(timeline, time));
        last = SC_MAX(last, clamped(timeline, time));
        add_time(timeline, time);
    }
    bool goes_on = spline->pre.mode > SC_EXTRAPOLATE_HELD || spline->post.mode > SC_EXTRAPOLATE_HELD ||
                   spline->loop.end > spline->loop.start;
    if (goes_on && isfinite(timeline->range.start))
        add_time(timeline, first = timeline->range.start);
    if (goes_on && isfinite(timeline->range.end))
        add_time(timeline, last = timeline->range.end);
    double step = ceil((last - first) / MAX_SPLINE_FRAMES);
    for (int i = 0; i <= MAX_SPLINE_FRAMES && ceil(first) + i * step < last; i++)
        add_time(timeline, ceil(first) + i * step);
}

/* Gives the number of samples. */
static size_t add_source(sc_timeline *timeline, const sc_prim *prim, sc_token name, size_t least)
{
    sc_source source = sc_attribute_source(timeline->reader, prim, name);
    if (source.kind == SC_SOURCE_SPLINE)
        add_spline(timeline, source.field->data, source.time);
    const double *times;
    size_t count = sc_source_times(timeline->reader, &source, &times);
    for (size_t i = 0; count >= least && i < count; i++)
        add_time(timeline, times[i]);
    return count;
}

void sc_timeline_add(sc_timeline *timeline, const sc_prim *prim, sc_token name)
{
    add_source(timeline, prim, name, 2);
}

void sc_timeline_add_rate(sc_timeline *timeline, const sc_prim *prim, sc_token name)
{
    if (add_source(timeline, prim, name, 1)) {
        add_time(timeline, timeline->range.start);
        add_time(timeline, timeline->range.end);
    }
}

sc_times sc_timeline_finish(sc_timeline *timeline, sc_arena *arena)
{
    double *times = timeline->times.data;
    if (!times)
        return (sc_times){0};
    /* Of two that are too close, as at a jump between clips, the earlier steps back if it has room. */
    size_t count = sc_times_settle(times, timeline->times.count), first = count - 1;
    for (size_t i = count - 1; i-- > 0;) {
        double time = SC_MIN(times[i], times[first] - sc_least_interval(times[first]));
        if (time == times[i] || (i > 0 && time > times[i - 1]))
            times[--first] = time;
    }
    const double *kept = sc_arena_copy(arena, times + first, count - first, sizeof *times);
    SC_VEC_FREE(arena->context, &timeline->times);
    return (sc_times){kept, kept ? count - first : 0};
}

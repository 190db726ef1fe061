/* Evaluating and retiming splines. */
#include "layer/spline.h"

#include <math.h>

#include "base/half.h"

/* A spline's knots with its inner loop written out, though only ever one knot at a time: those before the
 * looped range, the copies of the loop's own, a last copy of its first, and those after the range. */
typedef struct curve {
    const sc_spline *spline;
    int64_t count;
    uint32_t leading, first_looped, looped, first_trailing; /* `looped` is 0 if there is no loop */
    int64_t copies;                                         /* of knots, the last one included */
    int32_t loops_before;
} curve;

double sc_spline_round(sc_type type, double value)
{
    if (type == SC_TYPE_HALF)
        return sc_half_to_float(sc_half_from_float((float)value));
    return type == SC_TYPE_FLOAT ? (float)value : value;
}

static double left_value(const sc_knot *knot)
{
    return knot->dual ? knot->pre_value : knot->value;
}

static double chord(const sc_knot *from, const sc_knot *to)
{
    return (left_value(to) - from->value) / (to->time - from->time);
}

/* A blend of the chords on both sides that is flat at a peak and never overshoots a neighbour. */
static double eased_slope(const sc_knot *before, const sc_knot *knot, const sc_knot *after)
{
    if (knot->dual || before->next == SC_SEGMENT_BLOCK || knot->next == SC_SEGMENT_BLOCK)
        return 0;
    double in = chord(before, knot), out = chord(knot, after);
    if (!(in * out > 0))
        return 0;
    double lean = (knot->time - before->time) / (after->time - before->time) - 0.5;
    double slope = in + (out - in) * (0.5 + lean * (0.5 + 2 * lean * lean));
    return copysign(fmin(fabs(slope), 3 * fmin(fabs(in), fabs(out))), in);
}

/* With its automatic tangents worked out. */
static sc_knot authored_knot(const sc_spline *spline, uint32_t index)
{
    const sc_knot *at = &spline->knots[index];
    sc_knot knot = *at;
    if (knot.pre.rule != SC_TANGENT_AUTO_EASE && knot.post.rule != SC_TANGENT_AUTO_EASE)
        return knot;
    bool first = index == 0, last = index + 1 == spline->knot_count;
    double slope = first || last ? 0 : sc_spline_round(spline->type, eased_slope(at - 1, at, at + 1));
    if (knot.pre.rule == SC_TANGENT_AUTO_EASE && !first)
        knot.pre = (sc_tangent){(at->time - at[-1].time) / 3, slope, knot.pre.rule};
    if (knot.post.rule == SC_TANGENT_AUTO_EASE && !last)
        knot.post = (sc_tangent){(at[1].time - at->time) / 3, slope, knot.post.rule};
    return knot;
}

static sc_knot knot_at(const curve *c, int64_t index)
{
    if (!c->looped || index < c->leading)
        return authored_knot(c->spline, (uint32_t)index);
    index -= c->leading;
    if (index >= c->copies)
        return authored_knot(c->spline, c->first_trailing + (uint32_t)(index - c->copies));
    const sc_inner_loop *loop = &c->spline->loop;
    sc_knot knot = authored_knot(c->spline, c->first_looped + (uint32_t)(index % c->looped));
    int64_t turn = index / c->looped - c->loops_before;
    knot.time += (double)turn * (loop->end - loop->start);
    knot.value += (double)turn * loop->value_offset;
    knot.pre_value += (double)turn * loop->value_offset;
    return knot;
}

/* How many knots lie before `time`, or with `inclusive` at it too. */
static int64_t knots_before(const curve *c, double time, bool inclusive)
{
    int64_t low = 0, high = c->count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        double at = c->looped ? knot_at(c, middle).time : c->spline->knots[middle].time;
        if (at < time || (inclusive && at == time))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static curve unroll(const sc_spline *spline)
{
    const sc_inner_loop *loop = &spline->loop;
    curve plain = {.spline = spline, .count = spline->knot_count}, c = plain;
    int32_t before = SC_MAX(loop->before, 0), after = SC_MAX(loop->after, 0);
    double span = loop->end - loop->start;
    if (!(span > 0) || !isfinite(span) || (!before && !after))
        return plain;
    c.first_looped = (uint32_t)knots_before(&plain, loop->start, false);
    if (c.first_looped == spline->knot_count || spline->knots[c.first_looped].time != loop->start)
        return plain;
    c.looped = (uint32_t)knots_before(&plain, loop->end, false) - c.first_looped;
    c.leading = (uint32_t)knots_before(&plain, loop->start - before * span, false);
    c.first_trailing = (uint32_t)knots_before(&plain, loop->end + after * span, true);
    c.loops_before = before;
    c.copies = ((int64_t)before + after + 1) * c.looped + 1;
    c.count = c.leading + c.copies + (spline->knot_count - c.first_trailing);
    return c;
}

static double cubic(double p0, double p1, double p2, double p3, double u)
{
    double v = 1 - u;
    return v * v * (v * p0 + 3 * u * p1) + u * u * (3 * v * p2 + u * p3);
}

/* Tangents whose widths, as shares of their segment, are `a` and `b` turn it back in time unless
 * a + b - sqrt(ab) <= 1. Shrinks them in proportion to just inside that bound, by OpenUSD's margin. */
static void keep_forward(double *a, double *b)
{
    const double margin = 1e-5;
    double reach = *a + *b - sqrt(*a * *b);
    if (reach <= 1 || (*a <= 1 && *b <= 1))
        return;
    *a = fmax(*a / reach - margin, 0);
    *b = fmax(*b / reach - margin, 0);
}

static double along_curve(const sc_spline *spline, const sc_knot *from, const sc_knot *to, double time)
{
    double span = to->time - from->time, share = (time - from->time) / span;
    double a = 1.0 / 3, b = 1.0 / 3, u = share;
    if (!spline->hermite) {
        a = fmax(from->post.width / span, 0);
        b = fmax(to->pre.width / span, 0);
        keep_forward(&a, &b);
        u = 0.5;
        double step = 0.5;
        for (int bit = 0; bit < 52; bit++) {
            step /= 2;
            double reached = cubic(0, a, 1 - b, 1, u);
            if (reached == share)
                break;
            u += reached < share ? step : -step;
        }
    }
    return cubic(from->value, from->value + a * span * from->post.slope,
                 left_value(to) - b * span * to->pre.slope, left_value(to), u);
}

static double end_slope(const curve *c, bool pre)
{
    sc_extrapolation rule = pre ? c->spline->pre : c->spline->post;
    if (rule.mode == SC_EXTRAPOLATE_SLOPED)
        return rule.slope;
    if (rule.mode != SC_EXTRAPOLATE_LINEAR || c->count < 2)
        return 0;
    sc_knot from = knot_at(c, pre ? 0 : c->count - 2), to = knot_at(c, pre ? 1 : c->count - 1);
    if ((pre ? from.dual : to.dual) || from.next == SC_SEGMENT_HELD || from.next == SC_SEGMENT_BLOCK)
        return 0;
    if (from.next == SC_SEGMENT_LINEAR)
        return chord(&from, &to);
    return pre ? from.post.slope : to.pre.slope;
}

/* With `from_left`, the value that is approached as time rises to `time`. */
static bool value_at(const curve *c, double time, bool from_left, double *value)
{
    int64_t passed = knots_before(c, time, !from_left);
    if (passed == 0 || passed == c->count) {
        bool pre = passed == 0;
        sc_knot end = knot_at(c, pre ? 0 : passed - 1);
        *value = (pre ? left_value(&end) : end.value) + end_slope(c, pre) * (time - end.time);
        return (pre ? c->spline->pre : c->spline->post).mode != SC_EXTRAPOLATE_BLOCK;
    }
    sc_knot from = knot_at(c, passed - 1), to = knot_at(c, passed);
    if (from.next == SC_SEGMENT_HELD || time == from.time)
        *value = from.value;
    else if (time == to.time)
        *value = left_value(&to);
    else if (from.next == SC_SEGMENT_LINEAR)
        *value = from.value + chord(&from, &to) * (time - from.time);
    else
        *value = along_curve(c->spline, &from, &to, time);
    return from.next != SC_SEGMENT_BLOCK;
}

bool sc_spline_evaluate(const sc_spline *spline, double time, double *value)
{
    if (!spline->knot_count)
        return false;
    curve c = unroll(spline);
    sc_knot first = knot_at(&c, 0), last = knot_at(&c, c.count - 1);
    if (isinf(time))
        time = time < 0 ? first.time : last.time;
    sc_extrapolation_mode mode = time < first.time ? spline->pre.mode : spline->post.mode;
    if (mode < SC_EXTRAPOLATE_REPEAT || c.count < 2 || (time >= first.time && time < last.time))
        return value_at(&c, time, false, value);

    double span = last.time - first.time, turns = floor((time - first.time) / span);
    double into = fmin(fmax(time - turns * span - first.time, 0), span);
    bool mirrored = mode == SC_EXTRAPOLATE_OSCILLATE && floor(turns / 2) * 2 != turns;
    if (!value_at(&c, mirrored ? last.time - into : first.time + into, mirrored, value))
        return false;
    if (mode == SC_EXTRAPOLATE_REPEAT)
        *value += turns * (last.value - left_value(&first));
    return true;
}

const sc_spline *sc_spline_retime(const sc_spline *spline, sc_time_map time, sc_arena *arena)
{
    sc_spline *moved = sc_arena_copy(arena, spline, 1, sizeof *spline);
    sc_knot *knots = SC_ARRAY(arena, sc_knot, spline->knot_count);
    if (!moved || !knots || time.scale < 0)
        return spline;
    sc_time_map values = spline->type == SC_TYPE_TIMECODE ? time : SC_TIME_IDENTITY;
    double steeper = values.scale / time.scale;
    moved->knots = knots;
    moved->knot_count = 0;
    for (uint32_t i = 0; i < spline->knot_count; i++) {
        sc_knot knot = authored_knot(spline, i);
        knot.time = sc_time_apply(time, knot.time);
        knot.value = sc_time_apply(values, knot.value);
        knot.pre_value = sc_time_apply(values, knot.pre_value);
        knot.pre.width *= time.scale;
        knot.post.width *= time.scale;
        knot.pre.slope = sc_spline_round(spline->type, knot.pre.slope * steeper);
        knot.post.slope = sc_spline_round(spline->type, knot.post.slope * steeper);
        if (isfinite(knot.time) && (!moved->knot_count || knot.time > knots[moved->knot_count - 1].time))
            knots[moved->knot_count++] = knot;
    }
    moved->pre.slope *= steeper;
    moved->post.slope *= steeper;
    if (spline->loop.end > spline->loop.start) {
        moved->loop.start = sc_time_apply(time, spline->loop.start);
        moved->loop.end = sc_time_apply(time, spline->loop.end);
        moved->loop.value_offset *= values.scale;
    }
    return moved;
}

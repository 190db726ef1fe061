/* Once prepared, span s runs from knot s + order - 2 to the next. */
#include "geometry/nurbs.h"

#include <float.h>
#include <math.h>

static const double *span_ends(const sc_nurbs *nurbs, size_t span)
{
    return nurbs->knots.data + span + (size_t)nurbs->order - 2;
}

bool sc_nurbs_prepare(sc_nurbs *nurbs)
{
    if (nurbs->order < 2 || nurbs->order > SC_MOST_ORDER || nurbs->count < nurbs->order)
        return false;
    size_t wanted = (size_t)nurbs->count + (size_t)nurbs->order - 2;
    if (nurbs->knots.count == wanted + 2)
        nurbs->knots = (sc_double_list){nurbs->knots.data + 1, wanted};
    if (nurbs->knots.count != wanted)
        return false;
    const double *knots = nurbs->knots.data;
    for (size_t i = 1; i < wanted; i++) {
        double gap = knots[i] - knots[i - 1];
        if (!(gap == 0 || (gap >= FLT_MIN && gap <= FLT_MAX)))
            return false;
    }
    double first = knots[nurbs->order - 2], last = knots[nurbs->count - 1], *range = nurbs->range;
    bool narrowed = range[0] < range[1] && range[0] < last && range[1] > first;
    range[0] = narrowed ? SC_MAX(range[0], first) : first;
    range[1] = narrowed ? SC_MIN(range[1], last) : last;
    return first < last;
}

size_t sc_nurbs_stations(const sc_nurbs *nurbs, uint32_t steps, bool breaks, sc_station *out)
{
    size_t count = 0;
    for (uint32_t span = 0; span <= (uint32_t)(nurbs->count - nurbs->order); span++) {
        const double *ends = span_ends(nurbs, span);
        double from = SC_MAX(ends[0], nurbs->range[0]), to = SC_MIN(ends[1], nurbs->range[1]);
        if (from >= to)
            continue;
        uint32_t step = count && !(breaks && nurbs->knots.data[span] == ends[0]);
        if (!out)
            count += steps + 1 - step;
        for (; out && step <= steps; step++)
            out[count++] =
                (sc_station){step == steps ? to : SC_MIN(from + (to - from) * step / steps, to), span};
    }
    return count;
}

double sc_nurbs_fraction(const sc_nurbs *nurbs, sc_station at)
{
    const double *ends = span_ends(nurbs, at.span);
    return (at.t - ends[0]) / (ends[1] - ends[0]);
}

/* The recurrence of Cox and de Boor: each weight of one degree is shared between two of the next. */
void sc_nurbs_basis(const sc_nurbs *nurbs, sc_station at, sc_basis *basis)
{
    const double *ends = span_ends(nurbs, at.span);
    basis->weights[0] = 1;
    for (int degree = 1; degree < nurbs->order; degree++) {
        basis->weights[degree] = basis->slopes[degree] = 0;
        for (int i = degree - 1; i >= 0; i--) {
            double low = ends[i + 1 - degree], width = ends[i + 1] - low, weight = basis->weights[i];
            double onward = (at.t - low) / width, slope = degree * weight / width;
            basis->weights[i + 1] += onward * weight;
            basis->weights[i] = (1 - onward) * weight;
            basis->slopes[i + 1] += slope;
            basis->slopes[i] = -slope;
        }
    }
}

const double *sc_point_weights(sc_double_list weights, size_t point_count, sc_making *making)
{
    bool sound = weights.count == point_count;
    for (size_t i = 0; i < weights.count; i++)
        sound &= weights.data[i] >= FLT_MIN && weights.data[i] <= FLT_MAX;
    making->notes |= sound || !weights.count ? 0 : SC_NOTE_WEIGHTS;
    return sound ? weights.data : NULL;
}

bool sc_nurbs_unpack(const sc_nurbs_list *list, sc_nurbs *out)
{
    size_t count = list->counts.count, used = 0;
    if (list->orders.count != count && list->orders.count != 1)
        return false;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        out[i] = (sc_nurbs){list->counts.data[i], .order = list->orders.data[list->orders.count > 1 ? i : 0]};
        if (out[i].count < 2 || out[i].order < 2)
            return false;
        total += (uint64_t)out[i].count + (uint64_t)out[i].order;
    }
    size_t missing = total == list->knots.count ? 0 : 2;
    if (total - missing * count != list->knots.count)
        return false;
    for (size_t i = 0; i < count; used += (size_t)out[i].count + (size_t)out[i].order - missing, i++) {
        out[i].knots =
            (sc_double_list){list->knots.data + used, (size_t)out[i].count + (size_t)out[i].order - missing};
        if (list->ranges.count == 2 * count)
            memcpy(out[i].range, list->ranges.data + 2 * i, sizeof out[i].range);
        if (!sc_nurbs_prepare(&out[i]))
            return false;
    }
    return true;
}

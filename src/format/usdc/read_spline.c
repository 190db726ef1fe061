/* Splines, which a crate file holds as a packed record and then the custom data of their knots. */
#include <math.h>

#include "format/usdc/reader.h"
#include "layer/spline.h"

enum { SMALLEST_KNOT = 15 };

static double read_real(sc_crate_reader *r, sc_type type)
{
    sc_value value = {(uint8_t)type, SC_VALUE_INLINE, 1, {.stored = 0}};
    value.stored = sc_crate_number(r, sc_type_describe(type)->size);
    return sc_value_component(&value, 0);
}

static sc_knot read_knot(sc_crate_reader *r, const sc_spline *spline, bool has_rules)
{
    uint64_t flags = sc_crate_number(r, 1);
    sc_knot knot = {.dual = flags & 1, .next = (sc_segment)(flags >> 1 & 3)};
    knot.time = sc_crate_double(r);
    knot.value = read_real(r, spline->type);
    if (knot.dual)
        knot.pre_value = read_real(r, spline->type);
    if (!spline->hermite) {
        knot.pre.width = sc_crate_double(r);
        knot.post.width = sc_crate_double(r);
    }
    knot.pre.slope = read_real(r, spline->type);
    knot.post.slope = read_real(r, spline->type);
    uint64_t rules = has_rules ? sc_crate_number(r, 1) : 0;
    if ((rules & 15) > SC_TANGENT_AUTO_EASE || rules >> 4 > SC_TANGENT_AUTO_EASE)
        sc_crate_fail(r, "a spline has an unknown tangent algorithm");
    knot.pre.rule = (sc_tangent_rule)(rules & 15);
    knot.post.rule = (sc_tangent_rule)(rules >> 4);
    return knot;
}

static sc_extrapolation read_extrapolation(sc_crate_reader *r, uint64_t mode)
{
    if (mode > SC_EXTRAPOLATE_OSCILLATE)
        sc_crate_fail(r, "a spline has an unknown extrapolation");
    return (sc_extrapolation){(sc_extrapolation_mode)mode,
                              mode == SC_EXTRAPOLATE_SLOPED ? sc_crate_double(r) : 0};
}

static sc_knot *read_record(sc_crate_reader *r, sc_spline *spline)
{
    static const uint8_t types[] = {SC_TYPE_NONE, SC_TYPE_DOUBLE, SC_TYPE_FLOAT, SC_TYPE_HALF};
    uint64_t kind = sc_crate_number(r, 1), ends = sc_crate_number(r, 1), format = kind & 15;
    if (format != 1 && format != 2)
        return sc_crate_fail(r, "a spline is in an unknown format");
    spline->type = (sc_type)types[kind >> 4 & 3];
    if (spline->type == SC_TYPE_DOUBLE && kind & 64)
        spline->type = SC_TYPE_TIMECODE;
    spline->hermite = kind & 128;
    spline->pre = read_extrapolation(r, ends & 7);
    spline->post = read_extrapolation(r, ends >> 3 & 7);
    if (ends & 64) {
        spline->loop.start = sc_crate_double(r);
        spline->loop.end = sc_crate_double(r);
        spline->loop.before = (int32_t)sc_crate_number(r, 4);
        spline->loop.after = (int32_t)sc_crate_number(r, 4);
        spline->loop.value_offset = sc_crate_double(r);
    }
    if (spline->type && r->at < r->end)
        spline->knot_count = sc_crate_fitting(r, sc_crate_number(r, 4), SMALLEST_KNOT);
    if (!spline->knot_count)
        spline->type = SC_TYPE_NONE;
    sc_knot *knots = sc_crate_alloc(r, spline->knot_count, sizeof *knots);
    for (uint32_t i = 0; knots && i < spline->knot_count; i++) {
        knots[i] = read_knot(r, spline, format == 2);
        if (!isfinite(knots[i].time) || (i && knots[i].time <= knots[i - 1].time))
            return sc_crate_fail(r, "the knots of a spline are out of order");
    }
    return knots;
}

static sc_knot *find_knot(sc_knot *knots, uint32_t count, double time)
{
    for (uint32_t low = 0, high = count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (knots[middle].time == time)
            return &knots[middle];
        if (knots[middle].time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

sc_value sc_crate_spline(sc_crate_reader *r)
{
    size_t size = sc_crate_count(r, 1), end = r->end;
    sc_spline *spline = sc_crate_alloc(r, 1, sizeof *spline);
    if (!spline)
        return (sc_value){0};
    *spline = (sc_spline){.pre.mode = SC_EXTRAPOLATE_HELD, .post.mode = SC_EXTRAPOLATE_HELD};
    r->end = r->at + size;
    sc_knot *knots = size ? read_record(r, spline) : NULL;
    spline->knots = knots;
    r->at = r->end;
    r->end = end;
    for (uint32_t left = sc_crate_count(r, 16); left; left--) {
        sc_knot *knot = find_knot(knots, spline->knot_count, sc_crate_double(r));
        sc_value custom_data = sc_crate_dictionary(r);
        if (knot && custom_data.count)
            knot->custom_data = custom_data;
    }
    return sc_value_pointing(SC_TYPE_SPLINE, spline, 1);
}

/* Splines in text. An `autoEase` tangent keeps the numbers that were written; evaluation must derive its own.
 */
#include "format/usda/reader.h"
#include "format/usda/syntax.h"
#include "layer/spline.h"

/* `(slope)`, `(width, slope)` or `(width, slope, rule)`. */
static sc_tangent read_tangent(sc_usda_reader *r, const sc_spline *spline)
{
    sc_tangent tangent = {0};
    sc_usda_expect(r, '(');
    double first = sc_usda_double(r);
    if (sc_usda_accept(r, ',') && !sc_usda_is_letter(sc_usda_peek(r))) {
        tangent.width = spline->hermite ? 0 : first;
        first = sc_usda_double(r);
        sc_usda_accept(r, ',');
    }
    tangent.slope = sc_spline_round(spline->type, first);
    tangent.rule = (sc_tangent_rule)(SC_TANGENT_CUSTOM + sc_usda_accept_choice(r, SC_USDA_TANGENT_RULES));
    sc_usda_expect(r, ')');
    return tangent;
}

static void read_knot(sc_usda_reader *r, const sc_spline *spline)
{
    sc_knot knot = {.time = sc_usda_time(r), .next = SC_SEGMENT_HELD};
    sc_usda_expect(r, ':');
    knot.value = sc_spline_round(spline->type, sc_usda_double(r));
    knot.dual = sc_usda_accept(r, '&');
    if (knot.dual) {
        knot.pre_value = knot.value;
        knot.value = sc_spline_round(spline->type, sc_usda_double(r));
    }
    while (sc_usda_accept(r, ';')) {
        if (sc_usda_peek(r) == '{') {
            sc_value data = sc_usda_dictionary(r);
            knot.custom_data = data.count ? data : (sc_value){0};
        } else if (sc_usda_accept_word(r, "pre")) {
            knot.pre = read_tangent(r, spline);
        } else if (sc_usda_accept_word(r, "post")) {
            knot.next =
                (sc_segment)sc_usda_choice(r, SC_USDA_SEGMENTS, "`none`, `held`, `linear` or `curve`");
            if (sc_usda_peek(r) == '(')
                knot.post = read_tangent(r, spline);
        }
    }
    sc_usda_push(r, &knot, sizeof knot);
}

static sc_extrapolation read_extrapolation(sc_usda_reader *r)
{
    sc_usda_expect(r, ':');
    int mode = sc_usda_choice(r, SC_USDA_EXTRAPOLATIONS, "`none`, `held`, `linear`, `sloped` or `loop`");
    double slope = 0;
    if (mode == SC_EXTRAPOLATE_SLOPED) {
        sc_usda_expect(r, '(');
        slope = sc_usda_double(r);
        sc_usda_expect(r, ')');
    } else if (mode == SC_EXTRAPOLATE_REPEAT) {
        mode += sc_usda_choice(r, SC_USDA_LOOPS, "`repeat`, `reset` or `oscillate`");
    }
    return (sc_extrapolation){(sc_extrapolation_mode)mode, slope};
}

static void read_loop(sc_usda_reader *r, sc_inner_loop *loop)
{
    void *parts[] = {&loop->start, &loop->end, &loop->before, &loop->after, &loop->value_offset};
    sc_usda_expect(r, ':');
    for (size_t i = 0; i < SC_COUNT(parts); i++) {
        sc_usda_expect(r, i ? ',' : '(');
        sc_usda_element(r, i == 2 || i == 3 ? SC_TYPE_INT : SC_TYPE_DOUBLE, parts[i]);
    }
    sc_usda_expect(r, ')');
}

sc_value sc_usda_spline(sc_usda_reader *r, sc_type type)
{
    sc_spline spline = {.type = type, .pre.mode = SC_EXTRAPOLATE_HELD, .post.mode = SC_EXTRAPOLATE_HELD};
    size_t base = r->stack.count;
    sc_usda_expect(r, '{');
    for (size_t i = 0; sc_usda_next_item(r, '}', i); i++) {
        int curve = sc_usda_accept_choice(r, SC_USDA_CURVES);
        if (curve >= 0)
            spline.hermite = curve;
        else if (sc_usda_accept_word(r, "pre"))
            spline.pre = read_extrapolation(r);
        else if (sc_usda_accept_word(r, "post"))
            spline.post = read_extrapolation(r);
        else if (sc_usda_accept_word(r, "loop"))
            read_loop(r, &spline.loop);
        else
            read_knot(r, &spline);
    }
    sc_usda_sort(r, base, sizeof(sc_knot), sc_double_order, false);
    sc_value knots = sc_usda_pop(r, base, sizeof(sc_knot), SC_TYPE_NONE);
    spline.knots = knots.data;
    spline.knot_count = knots.count;
    spline.type = knots.count ? type : SC_TYPE_NONE;
    return sc_usda_keep(r, SC_TYPE_SPLINE, &spline, sizeof spline);
}

/* Splines as text. */
#include "base/half.h"
#include "base/number.h"
#include "format/usda/syntax.h"
#include "format/usda/writer.h"

/* With no more digits than the spline's own precision needs. */
static void put_number(sc_usda_writer *w, sc_type type, double value)
{
    if (type == SC_TYPE_HALF)
        sc_usda_put_element(w, type, &(uint16_t){sc_half_from_float((float)value)});
    else if (type == SC_TYPE_FLOAT)
        sc_text_add_float(w->out, (float)value);
    else
        sc_text_add_double(w->out, value);
}

/* A Hermite tangent has no width, but a rule can only follow two numbers. */
static void put_tangent(sc_usda_writer *w, const sc_spline *spline, sc_tangent tangent)
{
    sc_usda_put(w, " (");
    if (!spline->hermite || tangent.rule) {
        sc_text_add_double(w->out, tangent.width);
        sc_usda_put(w, ", ");
    }
    put_number(w, spline->type, tangent.slope);
    if (tangent.rule) {
        sc_usda_put(w, ", ");
        sc_text_add(w->out, sc_usda_word(SC_USDA_TANGENT_RULES, tangent.rule - SC_TANGENT_CUSTOM));
    }
    sc_usda_put(w, ")");
}

static void put_knot(sc_usda_writer *w, const sc_spline *spline, const sc_knot *knot)
{
    sc_usda_put_line(w, "");
    sc_text_add_double(w->out, knot->time);
    sc_usda_put(w, ": ");
    if (knot->dual) {
        put_number(w, spline->type, knot->pre_value);
        sc_usda_put(w, " & ");
    }
    put_number(w, spline->type, knot->value);
    if (knot == spline->knots || knot[-1].next == SC_SEGMENT_CURVE || knot->pre.width != 0 ||
        knot->pre.slope != 0 || knot->pre.rule) {
        sc_usda_put(w, "; pre");
        put_tangent(w, spline, knot->pre);
    }
    sc_usda_put(w, "; post ");
    sc_text_add(w->out, sc_usda_word(SC_USDA_SEGMENTS, knot->next));
    if (knot->next == SC_SEGMENT_CURVE)
        put_tangent(w, spline, knot->post);
    if (knot->custom_data.count) {
        sc_usda_put(w, "; ");
        w->one_line = true;
        sc_usda_put_value(w, knot->custom_data);
        w->one_line = false;
    }
    sc_usda_put(w, ",");
}

static void put_extrapolation(sc_usda_writer *w, const char *label, sc_extrapolation end)
{
    if (end.mode == SC_EXTRAPOLATE_HELD)
        return;
    sc_usda_put_line(w, label);
    sc_text_add(w->out, sc_usda_word(SC_USDA_EXTRAPOLATIONS, SC_MIN(end.mode, SC_EXTRAPOLATE_REPEAT)));
    if (end.mode == SC_EXTRAPOLATE_SLOPED) {
        sc_usda_put(w, "(");
        sc_text_add_double(w->out, end.slope);
        sc_usda_put(w, ")");
    } else if (end.mode >= SC_EXTRAPOLATE_REPEAT) {
        sc_usda_put(w, " ");
        sc_text_add(w->out, sc_usda_word(SC_USDA_LOOPS, end.mode - SC_EXTRAPOLATE_REPEAT));
    }
    sc_usda_put(w, ",");
}

static void put_loop(sc_usda_writer *w, const sc_inner_loop *loop)
{
    const double parts[] = {loop->start, loop->end, loop->before, loop->after, loop->value_offset};
    bool is_set = false;
    for (size_t i = 0; i < SC_COUNT(parts); i++)
        is_set |= parts[i] != 0;
    for (size_t i = 0; is_set && i < SC_COUNT(parts); i++) {
        if (!i)
            sc_usda_put_line(w, "loop: (");
        sc_text_add_double(w->out, parts[i]);
        sc_usda_put(w, i + 1 < SC_COUNT(parts) ? ", " : "),");
    }
}

void sc_usda_put_spline(sc_usda_writer *w, const sc_spline *spline)
{
    bool curved = spline->hermite;
    for (uint32_t i = 0; i < spline->knot_count; i++)
        curved |= spline->knots[i].next == SC_SEGMENT_CURVE;
    sc_usda_put_open(w, "{");
    if (curved)
        sc_usda_put_line(w, spline->hermite ? "hermite," : "bezier,");
    put_extrapolation(w, "pre: ", spline->pre);
    put_extrapolation(w, "post: ", spline->post);
    put_loop(w, &spline->loop);
    for (uint32_t i = 0; i < spline->knot_count; i++)
        put_knot(w, spline, &spline->knots[i]);
    sc_usda_put_close(w, "}");
}

/* Animation curves, as the `spline` field of an attribute holds them. Enumerations are numbered as crate
 * files number them. Values and slopes are widened to double. */
#ifndef SC_SPLINE_H
#define SC_SPLINE_H

#include "layer/value.h"

typedef enum sc_segment { SC_SEGMENT_BLOCK, SC_SEGMENT_HELD, SC_SEGMENT_LINEAR, SC_SEGMENT_CURVE } sc_segment;

typedef enum sc_tangent_rule { SC_TANGENT_PLAIN, SC_TANGENT_CUSTOM, SC_TANGENT_AUTO_EASE } sc_tangent_rule;

typedef enum sc_extrapolation_mode {
    SC_EXTRAPOLATE_BLOCK,
    SC_EXTRAPOLATE_HELD,
    SC_EXTRAPOLATE_LINEAR,
    SC_EXTRAPOLATE_SLOPED,
    SC_EXTRAPOLATE_REPEAT,
    SC_EXTRAPOLATE_RESET,
    SC_EXTRAPOLATE_OSCILLATE
} sc_extrapolation_mode;

typedef struct sc_tangent {
    double width, slope; /* a Hermite spline has no widths */
    sc_tangent_rule rule;
} sc_tangent;

typedef struct sc_knot {
    double time, value;
    double pre_value; /* the value approached from the left, if `dual` */
    bool dual;
    sc_segment next;
    sc_tangent pre, post;
    sc_value custom_data; /* a dictionary, or no value */
} sc_knot;

typedef struct sc_extrapolation {
    sc_extrapolation_mode mode;
    double slope;
} sc_extrapolation;

typedef struct sc_inner_loop {
    double start, end; /* no loop unless end > start */
    int32_t before, after;
    double value_offset;
} sc_inner_loop;

typedef struct sc_spline {
    sc_type type; /* half, float, double or timecode; none if it has no knots */
    bool hermite;
    sc_extrapolation pre, post;
    sc_inner_loop loop;
    uint32_t knot_count;
    const sc_knot *knots; /* by strictly increasing time */
} sc_spline;

/* A value or a slope at the precision of a spline of that type. */
double sc_spline_round(sc_type type, double value);

/* False where the spline is blocked, and if it has no knots. An infinite time means the knot at that end. */
bool sc_spline_evaluate(const sc_spline *spline, double time, double *value);

/* The same curve as seen through a layer offset. As in OpenUSD, one that reverses time is not applied. */
const sc_spline *sc_spline_retime(const sc_spline *spline, sc_time_map time, sc_arena *arena);

#endif

/* The B-spline basis along one direction of a NURBS curve or patch. */
#ifndef SC_NURBS_H
#define SC_NURBS_H

#include "geometry/making.h"

enum { SC_MOST_ORDER = 32 };

typedef struct sc_nurbs {
    int32_t count,
        order; /* `count` control points make count - order + 1 spans, some of which may be empty */
    sc_double_list knots;
    double range[2]; /* the whole of it unless this is a real interval within */
} sc_nurbs;

/* Whether it can be evaluated. Drops the outermost knots, which have no effect and which some exporters leave
 * out, and settles the range. The functions below need it. */
bool sc_nurbs_prepare(sc_nurbs *nurbs);

/* A parameter, and the span that it is seen from. */
typedef struct sc_station {
    double t;
    uint32_t span;
} sc_station;

/* Divides each span of the range into `steps`, and gives the number of stations. `out` may be NULL. With
 * `breaks`, a knot at which there can be a kink has a station on each side. */
size_t sc_nurbs_stations(const sc_nurbs *nurbs, uint32_t steps, bool breaks, sc_station *out);

/* How far a station is through its span, from 0 to 1. */
double sc_nurbs_fraction(const sc_nurbs *nurbs, sc_station at);

/* The weights of `order` control points from number `span` on, and their derivatives. */
typedef struct sc_basis {
    double weights[SC_MOST_ORDER], slopes[SC_MOST_ORDER];
} sc_basis;

void sc_nurbs_basis(const sc_nurbs *nurbs, sc_station at, sc_basis *basis);

/* The weights if there is a positive one for each point; else NULL, with a note if there were any. */
const double *sc_point_weights(sc_double_list weights, size_t point_count, sc_making *making);

/* Curves whose knots, orders and ranges lie end to end, as in NurbsCurves and in trims. */
typedef struct sc_nurbs_list {
    sc_int_list counts, orders;
    sc_double_list knots, ranges;
} sc_nurbs_list;

/* Prepares each into `out`. False if any cannot be. */
bool sc_nurbs_unpack(const sc_nurbs_list *list, sc_nurbs *out);

#endif

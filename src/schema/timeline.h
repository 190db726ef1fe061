/* When attributes change. */
#ifndef SC_TIMELINE_H
#define SC_TIMELINE_H

#include "schema/read.h"

/* Time codes. An end that is not stated is infinite. */
typedef struct sc_time_range {
    double start, end;
} sc_time_range;

/* The range that the stage states, or all time if that is empty. */
sc_time_range sc_stage_time_range(const sc_stage *stage);

/* False if no attribute of the prim has samples, a spline or clips. Much cheaper than asking each. */
bool sc_may_vary(const sc_prim *prim);

/* How close two keys near a time may be: too brief to see, yet apart when they are floats. */
static inline double sc_least_interval(double time)
{
    return SC_MAX(0x1p-10, fabs(time) * 0x1p-21);
}

/* Gathers the times at which some attributes take a new course. Start it zeroed but for the first two. */
typedef struct sc_timeline {
    const sc_reader *reader;
    sc_time_range range;
    SC_VEC(double) times;
} sc_timeline;

typedef struct sc_times {
    const double *data;
    size_t count;
} sc_times;

/* Adds an attribute's samples if it has several, or its spline's knots and the frames between them. */
void sc_timeline_add(sc_timeline *timeline, const sc_prim *prim, sc_token name);

/* Likewise for a rate of change, of which one sample moves things over the whole range. */
void sc_timeline_add_rate(sc_timeline *timeline, const sc_prim *prim, sc_token name);

/* The times within the range, increasing and sc_least_interval() apart; none if nothing varies. They lie in
 * `arena`, and the timeline is left empty. */
sc_times sc_timeline_finish(sc_timeline *timeline, sc_arena *arena);

#endif

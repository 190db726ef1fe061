/* Reading time samples. */
#ifndef SC_SAMPLES_H
#define SC_SAMPLES_H

#include "stage/resolve.h"

/* Loads a value of `layer`. One that cannot be decoded is reported, and gives false, as a block does. */
bool sc_reader_load(const sc_reader *reader, const sc_layer *layer, sc_value *value);

/* How many of the increasing `times` are at or before `time`. */
uint32_t sc_times_up_to(const double *times, uint32_t count, double time);

/* The value at a time of the layer's own; false if there is none. `samples` is not empty. */
bool sc_samples_evaluate(const sc_reader *reader, const sc_layer *layer, const sc_samples *samples,
                         double time, sc_value *value);

/* The value a `share` of the way from `a` to `b`, or `a` if the two cannot be blended. */
sc_value sc_value_blend(const sc_value *a, const sc_value *b, double share, sc_arena *arena);

/* Takes time codes, alone or in an array, through `time`; any other value is left as it is. */
void sc_value_retime(sc_value *value, sc_time_map time, sc_arena *arena);

#endif

/* A quick count of the prims that a stage would have. References that multiply at each level reach any limit
 * from a few lines of text, and composing up to the limit just to refuse would take gigabytes. */
#ifndef SC_FORECAST_H
#define SC_FORECAST_H

#include "compose/index.h"

/* Composes one of each group of prims whose children come from the same specs, and takes the others to be as
 * large. Stops counting once past `most`. The composer's scratch memory is used up. */
uint64_t sc_forecast_prims(sc_composer *composer, const sc_index *root, uint64_t most);

#endif

/* A stage's units, and the way between them and the live world's: metres, kilograms and Y up. */
#ifndef SC_UNITS_H
#define SC_UNITS_H

#include "base/math.h"
#include "stage/stage.h"

typedef struct sc_units {
    double meters, kilograms; /* in one unit of the stage */
    bool z_up;
} sc_units;

/* Unauthored means 0.01, 1 and Y. Fails unless the axis is Y or Z and the scales are finite and positive. */
SCRIM_NODISCARD scrim_status sc_stage_units(const sc_stage *stage, sc_units *units, scrim_error *error);

/* Takes points of the stage to the world: the scale, and for Z up a turn of -90 degrees about X. A local
 * transform M becomes inverse(C) * M * C. */
sc_matrix sc_units_to_world(sc_units units);

#endif

/* UsdGeomXformable: a prim's stack of transform ops as one matrix. */
#ifndef SC_TRANSFORM_H
#define SC_TRANSFORM_H

#include "base/math.h"
#include "schema/read.h"

typedef struct sc_transform {
    sc_matrix matrix; /* every number fits a float */
    bool resets;      /* the ancestors' transforms do not apply */
} sc_transform;

/* An op that cannot be used is left out, with a warning. */
sc_transform sc_transform_read(const sc_reader *reader, sc_prim_at at);

#endif

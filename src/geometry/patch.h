/* A NURBS patch as quads, with exact normals. */
#ifndef SC_PATCH_H
#define SC_PATCH_H

#include "geometry/trim.h"

typedef struct sc_patch {
    sc_nurbs axes[2]; /* u and v, not yet prepared; u runs fastest through the points */
    sc_double_list weights;
    sc_trims trims;
} sc_patch;

/* The UVs that it makes run from 0 to 1 over the two ranges. */
SCRIM_NODISCARD scrim_status sc_patch_polygons(const sc_patch *patch, sc_making *making, sc_polygons *mesh);

#endif

/* The faces of a grid in a patch's parameter space, cut to what its trim loops enclose. */
#ifndef SC_TRIM_H
#define SC_TRIM_H

#include "geometry/nurbs.h"

typedef struct sc_trims {
    sc_int_list loop_sizes; /* how many curves each loop has */
    sc_nurbs_list curves;
    sc_double_list points; /* homogeneous: u w, v w, w */
} sc_trims;

/* Point u + v * counts[0] is at stations[0][u] and stations[1][v]. */
typedef struct sc_grid {
    const sc_station *stations[2];
    size_t counts[2];
} sc_grid;

typedef struct sc_grid_faces {
    size_t count;
    int32_t *corners;   /* four each, counter-clockwise */
    int32_t *cells;     /* the lowest point of the cell that each lies in */
    sc_stencils points; /* the grid's own, and then those that cuts add */
} sc_grid_faces;

/* Keeps what lies within an odd number of loops, or everything if there are none. False on failure. */
bool sc_trim_grid(const sc_grid *grid, const sc_trims *trims, sc_making *making, sc_grid_faces *out);

#endif

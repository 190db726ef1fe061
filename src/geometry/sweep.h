/* Gives thickness to runs of samples: a run becomes a tube or a ribbon, and a lone sample a ball. */
#ifndef SC_SWEEP_H
#define SC_SWEEP_H

#include "geometry/making.h"

typedef struct sc_spine {
    const float *places;  /* of the samples */
    sc_sampling sampling; /* each map has a row for each sample */
    const uint32_t *runs; /* how many samples each has */
    size_t run_count;
    sc_stream widths;
    bool varying_widths;
    uint32_t sides; /* around a tube or a ball, from 3 to SC_MOST_SIDES; a ball's must be even */
} sc_spine;

enum { SC_MOST_SIDES = 16 };

/* The most faces that a run becomes, before any bevels. */
uint64_t sc_sweep_faces(uint64_t samples, uint32_t sides);

/* Runs are ribbons if the mesh has normals. The UVs that it makes have s across or around, and t along. False
 * on failure. */
bool sc_sweep(const sc_spine *spine, sc_making *making, sc_polygons *mesh);

#endif

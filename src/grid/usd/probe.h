/* USD has no reflection probe, so one is a prim with these attributes. Its scale is the probe's size. */
#ifndef SC_GRID_PROBE_H
#define SC_GRID_PROBE_H

#define SC_GRID_PROBE_PREFIX "grid:probe:"
#define SC_GRID_PROBE_AMBIANCE SC_GRID_PROBE_PREFIX "ambiance"
#define SC_GRID_PROBE_CLIP_DISTANCE SC_GRID_PROBE_PREFIX "clipDistance"
#define SC_GRID_PROBE_FLAGS SC_GRID_PROBE_PREFIX "flags"

#endif

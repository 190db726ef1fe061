/* Cutting triangles along the borders of UDIM tiles. Tile n is the unit square at (n % 10, n / 10). */
#ifndef SC_TILES_H
#define SC_TILES_H

#include "geometry/mesh.h"

enum { SC_TILES_ACROSS = 10, SC_TILE_COUNT = 100 };

/* For each subset, `subsets` has NULL, or else the subset that each tile's pieces move to: 0 where they stay.
 * The mesh must have UVs. A new vertex has the point of the nearer end of its edge. False if memory runs out.
 */
bool sc_cut_tiles(sc_triangles *mesh, uint32_t *const *subsets, uint32_t subset_count, sc_arena *results);

#endif

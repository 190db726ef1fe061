/* The surface of a mesh of tetrahedra. */
#ifndef SC_TETS_H
#define SC_TETS_H

#include "geometry/making.h"

/* Sets the mesh's faces to the triangles that only one tetrahedron has, in the tetrahedra's order, and gives
 * the tetrahedron of each. `tets` has four points for each. NULL on failure. */
const int32_t *sc_tet_surface(sc_int_list tets, sc_arena *arena, sc_polygons *mesh);

#endif

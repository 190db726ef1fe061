/* The gprims whose faces have to be made from their points: curves, patches, points, tetrahedra and
 * subdivision surfaces. Arrays live in the reader's arena or in a layer. The kernels check them. */
#ifndef SC_SCHEMA_SURFACE_H
#define SC_SCHEMA_SURFACE_H

#include "geometry/curves.h"
#include "geometry/patch.h"
#include "geometry/subdivide.h"
#include "schema/read.h"

bool sc_is_curves(const sc_prim *prim);

/* Curves, Points or a NurbsPatch: what is drawn is not the authored points, and has UVs of its own. */
bool sc_is_tessellated(const sc_prim *prim);

/* The attributes, besides points and primvars, that the reads below may use on this prim. They end in 0. */
const sc_token *sc_surface_attributes(const sc_prim *prim);

/* Every number of an attribute, whatever the size of its tuples. */
sc_int_list sc_read_int_list(const sc_reader *reader, const sc_prim *prim, sc_token name);

/* Without the widths, which may be a primvar. */
sc_curves sc_curves_read(const sc_reader *reader, const sc_prim *prim, size_t point_count);

sc_patch sc_patch_read(const sc_reader *reader, const sc_prim *prim);

/* Of a Mesh whose scheme is not `none`. */
sc_subdivision sc_subdivision_read(const sc_reader *reader, const sc_prim *prim, uint32_t levels);

#endif

/* The part of loading a recipe that makes faces from points. Many threads may call these. */
#ifndef SC_SURFACES_H
#define SC_SURFACES_H

#include "extract/extractor.h"
#include "schema/surface.h"

/* Whether the prim lists the faces that its points and primvars are for. Subsets apply only to those. */
bool sc_has_own_faces(const sc_reader *reader, const sc_prim *prim);

/* Sets the faces of a TetMesh that has its own. */
void sc_load_tet_faces(const sc_reader *reader, const sc_prim *prim, sc_polygons *mesh);

/* Takes the authored points and streams, with the faces if it is a Mesh to subdivide, and leaves the polygons
 * to draw. Fails as sc_recipe_polygons() does. */
SCRIM_NODISCARD scrim_status sc_make_surface(const sc_reader *reader, const sc_subject *subject,
                                             const sc_recipe *recipe, sc_polygons *mesh, scrim_error *error);

#endif

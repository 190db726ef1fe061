/* Uniform refinement of a subdivision surface, by the rules of UsdGeomMesh and OpenSubdiv. */
#ifndef SC_SUBDIVIDE_H
#define SC_SUBDIVIDE_H

#include "geometry/making.h"

typedef enum sc_scheme { SC_SCHEME_CATMULL_CLARK, SC_SCHEME_LOOP, SC_SCHEME_BILINEAR } sc_scheme;

/* interpolateBoundary */
typedef enum sc_boundary { SC_BOUNDARY_EDGE_AND_CORNER, SC_BOUNDARY_EDGE_ONLY, SC_BOUNDARY_NONE } sc_boundary;

/* faceVaryingLinearInterpolation. Each keeps still all that the one before it does. */
typedef enum sc_seams {
    SC_SEAMS_NONE,
    SC_SEAMS_CORNERS_ONLY,
    SC_SEAMS_CORNERS_PLUS_1,
    SC_SEAMS_CORNERS_PLUS_2,
    SC_SEAMS_BOUNDARIES,
    SC_SEAMS_ALL
} sc_seams;

typedef struct sc_subdivision {
    uint32_t levels;
    sc_scheme scheme;
    sc_boundary boundary;
    sc_seams seams;
    bool smooth_triangles;
    sc_int_list crease_points, crease_lengths, corner_points;
    sc_double_list crease_sharpness; /* one for each crease, or for each of their edges */
    sc_double_list corner_sharpness;
} sc_subdivision;

/* Refines the points, streams, holes and subsets. Without normals of its own, a mesh with sharp edges gets
 * some that break there. */
SCRIM_NODISCARD scrim_status sc_subdivide(const sc_subdivision *rules, sc_making *making, sc_polygons *mesh);

#endif

/* USD's built-in shapes as polygon meshes, with exact normals and with UVs. */
#ifndef SC_SHAPES_H
#define SC_SHAPES_H

#include "geometry/mesh.h"

typedef enum sc_shape_kind {
    SC_SHAPE_CUBE,     /* size; axis, along which textures are upright */
    SC_SHAPE_SPHERE,   /* radius; axis, through the poles */
    SC_SHAPE_CYLINDER, /* radius, top_radius, height, axis; a cone has a top_radius of 0 */
    SC_SHAPE_CAPSULE,  /* radius, top_radius, height between the centres of its ends, axis */
    SC_SHAPE_PLANE     /* width, length, axis */
} sc_shape_kind;

/* Centred on the origin. Each kind reads only the fields listed beside it; the top is towards +axis. */
typedef struct sc_shape {
    sc_shape_kind kind;
    sc_axis axis;
    double size, radius, top_radius, height, width, length;
} sc_shape;

/* Fills the points, faces, normals and UVs of `mesh` from `arena`, and zeroes the rest. SCRIM_ERROR_FORMAT if
 * a dimension is negative or not finite. A shape without any area has no faces. */
SCRIM_NODISCARD scrim_status sc_shape_polygons(const sc_shape *shape, sc_arena *arena, sc_polygons *mesh,
                                               scrim_error *error);

enum { SC_FEWEST_SEGMENTS = 3, SC_MOST_SEGMENTS = 512 };

/* The same, with a chosen number of segments around the axis. */
SCRIM_NODISCARD scrim_status sc_shape_tessellate(const sc_shape *shape, int segments, sc_arena *arena,
                                                 sc_polygons *mesh, scrim_error *error);

#endif

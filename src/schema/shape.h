/* UsdGeom's built-in shapes: Cube, Sphere, Cylinder, Cone, Capsule, Plane, Cylinder_1 and Capsule_1. */
#ifndef SC_SCHEMA_SHAPE_H
#define SC_SCHEMA_SHAPE_H

#include "geometry/shapes.h"
#include "schema/read.h"

bool sc_is_shape(const sc_prim *prim);

/* Whether it is one of the first four, which renderers commonly have built in. */
bool sc_is_basic_shape(const sc_prim *prim);

/* Fields that its kind does not use are zero, and its axis Y if it has none. False, with a warning, if its
 * dimensions leave nothing to draw. */
bool sc_shape_read(const sc_reader *reader, sc_prim_at at, sc_shape *shape);

#endif

/* Convex hulls, for colliders. */
#ifndef SC_HULL_H
#define SC_HULL_H

#include "base/arena.h"
#include "physics/rigid.h"

enum { SC_HULL_MOST_POINTS = 128 };

/* Sets the collider's points and triangles, in `arena`. The farthest points are taken first, so a hull that
 * is cut short is still a close one. False if the points have no volume, and on failure. */
bool sc_hull(const sc_vec3 *points, size_t count, sc_arena *arena, scrim_physics_collider *collider);

#endif

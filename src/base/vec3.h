/* Vectors by value, for code that reads better as formulas. */
#ifndef SC_VEC3_H
#define SC_VEC3_H

#include <math.h>

#include "base/base.h"

/* Doubles, because no product of a few floats overflows or vanishes in them. */
typedef struct sc_vec3 {
    double x, y, z;
} sc_vec3;

/* To and from floats. */
static inline sc_vec3 sc_vec3_load(const float *from)
{
    return (sc_vec3){from[0], from[1], from[2]};
}

static inline void sc_vec3_store(float *to, sc_vec3 v)
{
    to[0] = (float)v.x + 0.0F; /* adding 0 turns -0 into 0 */
    to[1] = (float)v.y + 0.0F;
    to[2] = (float)v.z + 0.0F;
}

/* To and from doubles. */
static inline sc_vec3 sc_vec3_of(const double v[3])
{
    return (sc_vec3){v[0], v[1], v[2]};
}

static inline void sc_vec3_put(sc_vec3 v, double out[3])
{
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

static inline sc_vec3 sc_vec3_axis(size_t axis)
{
    return (sc_vec3){axis == 0, axis == 1, axis == 2};
}

static inline double sc_vec3_at(sc_vec3 v, size_t axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static inline sc_vec3 sc_vec3_add(sc_vec3 a, sc_vec3 b)
{
    return (sc_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline sc_vec3 sc_vec3_sub(sc_vec3 a, sc_vec3 b)
{
    return (sc_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline sc_vec3 sc_vec3_scale(sc_vec3 v, double factor)
{
    return (sc_vec3){v.x * factor, v.y * factor, v.z * factor};
}

static inline double sc_vec3_dot(sc_vec3 a, sc_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline sc_vec3 sc_vec3_cross(sc_vec3 a, sc_vec3 b)
{
    return (sc_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double sc_vec3_length(sc_vec3 v)
{
    return sqrt(sc_vec3_dot(v, v));
}

/* Finite and not zero. */
static inline bool sc_vec3_has_direction(sc_vec3 v)
{
    double squared = sc_vec3_dot(v, v);
    return squared > 0 && squared < INFINITY;
}

/* Zero if `v` has no direction. */
static inline sc_vec3 sc_vec3_unit(sc_vec3 v)
{
    return sc_vec3_has_direction(v) ? sc_vec3_scale(v, 1 / sc_vec3_length(v)) : (sc_vec3){0, 0, 0};
}

/* Some unit vector at right angles to a unit vector. */
static inline sc_vec3 sc_vec3_perpendicular(sc_vec3 v)
{
    return sc_vec3_unit(fabs(v.y) < 0.9 ? (sc_vec3){v.z, 0, -v.x} : (sc_vec3){v.y, -v.x, 0});
}

#endif

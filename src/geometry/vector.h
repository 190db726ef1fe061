/* Small vectors for the mesh kernels. */
#ifndef SC_VECTOR_H
#define SC_VECTOR_H

#include <math.h>

#include "base/base.h"

/* Doubles, because no product of a few floats overflows or vanishes in them. */
typedef struct sc_vec3 {
    double x, y, z;
} sc_vec3;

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

/* Finite and not zero. */
static inline bool sc_vec3_has_direction(sc_vec3 v)
{
    double squared = sc_vec3_dot(v, v);
    return squared > 0 && squared < INFINITY;
}

/* Zero if `v` has no direction. */
static inline sc_vec3 sc_vec3_unit(sc_vec3 v)
{
    return sc_vec3_has_direction(v) ? sc_vec3_scale(v, 1 / sqrt(sc_vec3_dot(v, v))) : (sc_vec3){0, 0, 0};
}

/* Some unit vector at right angles to a unit vector. */
static inline sc_vec3 sc_vec3_perpendicular(sc_vec3 v)
{
    return sc_vec3_unit(fabs(v.y) < 0.9 ? (sc_vec3){v.z, 0, -v.x} : (sc_vec3){v.y, -v.x, 0});
}

/* Four lanes, which the compiler maps to SSE, NEON or WebAssembly SIMD, or else to scalars. A comparison
 * gives -1 in each lane where it holds. */
typedef float sc_f32x4 __attribute__((vector_size(16)));
typedef int32_t sc_i32x4 __attribute__((vector_size(16)));
typedef uint32_t sc_u32x4 __attribute__((vector_size(16)));

static inline sc_f32x4 sc_f32x4_load(const float *from)
{
    sc_f32x4 lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

static inline sc_u32x4 sc_u32x4_load(const void *from)
{
    sc_u32x4 lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

static inline bool sc_i32x4_any(sc_i32x4 lanes)
{
    return lanes[0] | lanes[1] | lanes[2] | lanes[3];
}

#endif

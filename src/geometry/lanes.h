/* Four lanes, which the compiler maps to SSE, NEON or WebAssembly SIMD, or else to scalars. A comparison
 * gives -1 in each lane where it holds. */
#ifndef SC_LANES_H
#define SC_LANES_H

#include "base/base.h"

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

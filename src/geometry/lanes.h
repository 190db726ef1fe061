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

/* As sc_half_to_float(), for four. */
static inline sc_f32x4 sc_f32x4_load_halves(const uint16_t *from)
{
    uint16_t __attribute__((vector_size(8))) narrow;
    memcpy(&narrow, from, sizeof narrow);
    sc_u32x4 half = __builtin_convertvector(narrow, sc_u32x4);
    sc_f32x4 size = (sc_f32x4)((half & 0x7FFF) << 13) * 0x1p112F;
    sc_u32x4 special = (sc_u32x4)((half & 0x7C00) == 0x7C00) & 0x7F800000;
    return (sc_f32x4)((sc_u32x4)size | special | (half & 0x8000) << 16);
}

static inline sc_f32x4 sc_f32x4_abs(sc_f32x4 lanes)
{
    return (sc_f32x4)((sc_u32x4)lanes & 0x7FFFFFFF);
}

static inline sc_f32x4 sc_f32x4_choose(sc_i32x4 where, sc_f32x4 then, sc_f32x4 otherwise)
{
    return (sc_f32x4)(((sc_i32x4)then & where) | ((sc_i32x4)otherwise & ~where));
}

static inline bool sc_i32x4_any(sc_i32x4 lanes)
{
    return lanes[0] | lanes[1] | lanes[2] | lanes[3];
}

#endif

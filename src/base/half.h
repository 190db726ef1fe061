/* IEEE 754 half-precision numbers, held as their bits. */
#ifndef SC_HALF_H
#define SC_HALF_H

#include "base/base.h"

static inline float sc_half_to_float(uint16_t half)
{
    /* Shifted into place, the bits are the value times 2^-112, subnormals included. */
    uint32_t bits = (uint32_t)(half & 0x7FFF) << 13;
    float value;
    memcpy(&value, &bits, sizeof value);
    value *= 0x1p112F;
    memcpy(&bits, &value, sizeof bits);
    bits |= ((half & 0x7C00) == 0x7C00 ? 0x7F800000U : 0) | (uint32_t)(half & 0x8000) << 16;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Rounds to nearest, ties to even. */
static inline uint16_t sc_half_from_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint32_t sign = bits >> 16 & 0x8000;
    bits &= 0x7FFFFFFF;
    if (bits >= 0x477FF000) /* 65520 and above, infinity and NaN */
        return (uint16_t)(sign | (bits > 0x7F800000 ? 0x7E00 : 0x7C00));
    if (bits >= 0x38800000) /* normal */
        return (uint16_t)(sign | (bits - 0x38000000 + 0xFFF + (bits >> 13 & 1)) >> 13);
    memcpy(&value, &bits, sizeof value);
    value += 0.5F; /* leaves the rounded subnormal in the low bits */
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)(sign | (bits - 0x3F000000));
}

#endif

/* The powers of ten that reading and writing numbers share. */
#ifndef SC_NUMBER_POWERS_H
#define SC_NUMBER_POWERS_H

#include "base/base.h"

enum { SC_LEAST_POWER = -351, SC_GREATEST_POWER = 324, SC_EXACT_POWERS = 23 };

typedef struct sc_wide {
    uint64_t high, low;
} sc_wide;

/* The powers that a double holds exactly. */
extern const double sc_exact_powers_of_ten[SC_EXACT_POWERS];

/* The leading 128 bits of 10^power, rounded down. */
sc_wide sc_power_of_ten(int power);

/* The place of the leading bit of 10^power. */
static inline int sc_log2_of_power_of_ten(int power)
{
    return (power * 1741647) >> 19;
}

static inline sc_wide sc_multiply_wide(uint64_t a, uint64_t b)
{
#if defined(__SIZEOF_INT128__) && !defined(__wasm__)
    return (sc_wide){(uint64_t)((__uint128_t)a * b >> 64), a * b};
#else
    uint64_t a_low = (uint32_t)a, b_low = (uint32_t)b;
    uint64_t first = (a >> 32) * b_low + (a_low * b_low >> 32), second = a_low * (b >> 32) + (uint32_t)first;
    return (sc_wide){(a >> 32) * (b >> 32) + (first >> 32) + (second >> 32), a * b};
#endif
}

#endif

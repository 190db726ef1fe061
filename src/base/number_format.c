/* Numbers to their shortest text. The digits are found as in Giulietti, "The Schubfach way to render
 * doubles" (2020), by one routine for all three precisions. */
#include "base/number.h"
#include "base/number_powers.h"

enum { LEAST_PLAIN_POWER = -6, GREATEST_PLAIN_POWER = 14 };

typedef struct decimal {
    uint64_t digits;
    int power;
} decimal;

/* The top 64 bits of a product. The lowest is set if a fraction was cut off, which keeps comparisons exact.
 */
static uint64_t scale(sc_wide factor, uint64_t value)
{
    sc_wide top = sc_multiply_wide(factor.high, value);
    uint64_t fraction = top.low + sc_multiply_wide(factor.low, value).high;
    return (top.high + (fraction < top.low)) | (fraction > 1);
}

/* The shortest decimal that rounds to `mantissa` * 2^`exponent`. A power of two is `lopsided`: its neighbour
 * below is half as far as the one above. */
static decimal shortest(uint64_t mantissa, int exponent, bool lopsided)
{
    /* In units of 10^power the interval that rounds to the number is 1 to 10 wide. */
    int power = (exponent * 1262611 - (lopsided ? 524031 : 0)) >> 22;
    int shift = exponent + sc_log2_of_power_of_ten(-power) + 1;
    sc_wide factor = sc_power_of_ten(-power);
    factor.low++;

    /* These count quarters of a unit. Only an even mantissa owns the ends of its interval. */
    uint64_t odd = mantissa & 1, middle = scale(factor, 4 * mantissa << shift);
    uint64_t least = scale(factor, (4 * mantissa - 2 + lopsided) << shift) + odd;
    uint64_t most = scale(factor, (4 * mantissa + 2) << shift) - odd;

    uint64_t tens = most / 40, below = middle / 4;
    if (tens * 40 >= least)
        return (decimal){tens, power + 1};
    bool above_is_nearer = middle % 4 + below % 2 > 2;
    bool up = 4 * below < least || (above_is_nearer && 4 * below + 4 <= most);
    return (decimal){below + up, power};
}

static size_t finish(char *out, size_t size, sc_str last)
{
    memcpy(out + size, last.data, last.size);
    out[size + last.size] = '\0';
    return size + last.size;
}

/* Writes backwards from `end`. */
static sc_str digits_before(char *end, uint64_t value)
{
    char *at = end;
    for (; value >= 100; value /= 100) {
        unsigned pair = (unsigned)(value % 100);
        *--at = (char)('0' + pair % 10);
        *--at = (char)('0' + pair / 10);
    }
    *--at = (char)('0' + value % 10);
    if (value >= 10)
        *--at = (char)('0' + value / 10);
    return (sc_str){at, (size_t)(end - at)};
}

static size_t add_integer(char *out, size_t size, bool negative, uint64_t magnitude)
{
    char buffer[SC_NUMBER_SIZE];
    out[size] = '-';
    return finish(out, size + negative, digits_before(buffer + sizeof buffer, magnitude));
}

static size_t add_with_point(char *out, size_t size, sc_str digits, size_t point)
{
    size = finish(out, size, sc_str_slice(digits, 0, point));
    if (point == digits.size)
        return size;
    out[size] = '.';
    return finish(out, size + 1, sc_str_slice(digits, point, digits.size));
}

static size_t add_decimal(char *out, size_t size, decimal number)
{
    for (; number.digits % 10 == 0; number.digits /= 10)
        number.power++;
    char buffer[SC_NUMBER_SIZE];
    sc_str digits = digits_before(buffer + sizeof buffer, number.digits);
    int first = number.power + (int)digits.size - 1;
    if (first < LEAST_PLAIN_POWER || first > GREATEST_PLAIN_POWER) {
        size = add_with_point(out, size, digits, 1);
        out[size] = 'e';
        return add_integer(out, size + 1, first < 0, (uint64_t)(first < 0 ? -first : first));
    }
    if (first < 0)
        return finish(out, finish(out, size, (sc_str){"0.00000", (size_t)(1 - first)}), digits);
    if (number.power < 0)
        return add_with_point(out, size, digits, (size_t)first + 1);
    return finish(out, finish(out, size, digits), (sc_str){"00000000000000", (size_t)number.power});
}

static size_t format_bits(char *out, uint64_t bits, int fraction_bits, int exponent_bits)
{
    uint64_t one = UINT64_C(1) << fraction_bits, fraction = bits & (one - 1);
    int top = (1 << exponent_bits) - 1, biased = (int)(bits >> fraction_bits) & top;
    size_t sign = (size_t)(bits >> (fraction_bits + exponent_bits));
    out[0] = '-';
    if (biased == top)
        return fraction ? finish(out, 0, SC_STR("nan")) : finish(out, sign, SC_STR("inf"));
    if (!biased && !fraction)
        return finish(out, sign, SC_STR("0"));
    int exponent = SC_MAX(biased, 1) - top / 2 - fraction_bits;
    return add_decimal(out, sign,
                       shortest(biased ? one | fraction : fraction, exponent, !fraction && biased > 1));
}

size_t sc_format_double(char out[SC_NUMBER_SIZE], double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return format_bits(out, bits, 52, 11);
}

size_t sc_format_float(char out[SC_NUMBER_SIZE], float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    /* USD and JavaScript read a float by way of a double. This one alone needs another digit to survive the
     * second rounding. */
    if ((bits & 0x7FFFFFFF) == 0x15AE43FD) {
        out[0] = '-';
        return add_decimal(out, bits >> 31, (decimal){70385307, -33});
    }
    return format_bits(out, bits, 23, 8);
}

size_t sc_format_half(char out[SC_NUMBER_SIZE], uint16_t value)
{
    return format_bits(out, value, 10, 5);
}

size_t sc_format_int(char out[SC_NUMBER_SIZE], int64_t value)
{
    return add_integer(out, 0, value < 0, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

size_t sc_format_uint(char out[SC_NUMBER_SIZE], uint64_t value)
{
    return add_integer(out, 0, false, value);
}

void sc_text_add_double(sc_text *text, double value)
{
    char *room = sc_text_reserve(text, SC_NUMBER_SIZE);
    if (room)
        text->size += sc_format_double(room, value);
}

void sc_text_add_float(sc_text *text, float value)
{
    char *room = sc_text_reserve(text, SC_NUMBER_SIZE);
    if (room)
        text->size += sc_format_float(room, value);
}

void sc_text_add_int(sc_text *text, int64_t value)
{
    char *room = sc_text_reserve(text, SC_NUMBER_SIZE);
    if (room)
        text->size += sc_format_int(room, value);
}

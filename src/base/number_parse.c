/* Decimal text to the nearest double, in three steps of rising cost: one exact floating-point operation
 * (Clinger, 1990); a 64-bit estimate; and, when that lands too near a tie, a comparison of big integers. */
#include <math.h>

#include "base/number.h"
#include "base/number_powers.h"

enum {
    KEPT_DIGITS = 19,      /* fit in 64 bits */
    DECIDING_DIGITS = 770, /* no tie between doubles has more */
    LIMBS = 90,            /* hold that many digits, with room to spare */
    LEAST_EXPONENT = -1074
};

#define INFINITY_BITS UINT64_C(0x7FF0000000000000)

/* A number of about `leading` * 10^`power`. */
typedef struct decimal {
    sc_str digits; /* with the point, if there is one */
    uint64_t leading;
    int64_t power;
    int count;    /* of the digits in `leading`, not counting zeros before them */
    bool dropped; /* some digits did not fit */
} decimal;

typedef struct big {
    uint32_t limbs[LIMBS];
    size_t count;
} big;

static void multiply_add(big *number, uint32_t factor, uint32_t addend)
{
    uint64_t carry = addend;
    for (size_t i = 0; i < number->count; i++) {
        carry += (uint64_t)number->limbs[i] * factor;
        number->limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    if (carry) {
        assert(number->count < LIMBS);
        number->limbs[number->count++] = (uint32_t)carry;
    }
}

/* Does nothing unless `power` is positive. */
static void multiply_by_power(big *number, uint32_t base, int power)
{
    while (power > 0) {
        uint32_t factor = 1;
        for (; power > 0 && factor <= UINT32_MAX / 5; power--)
            factor *= base;
        multiply_add(number, factor, 0);
    }
}

static int compare_big(const big *a, const big *b)
{
    if (a->count != b->count)
        return a->count < b->count ? -1 : 1;
    for (size_t i = a->count; i-- > 0;)
        if (a->limbs[i] != b->limbs[i])
            return a->limbs[i] < b->limbs[i] ? -1 : 1;
    return 0;
}

/* Compares the number, exactly, with `odd` * 2^`exponent`. */
static int compare_with_tie(const decimal *number, uint64_t odd, int exponent)
{
    big exact = {.count = 0}, tie = {{(uint32_t)odd, (uint32_t)(odd >> 32)}, odd >> 32 ? 2 : 1};
    int count = 0;
    bool more = false;
    for (size_t i = 0; i < number->digits.size; i++) {
        char digit = number->digits.data[i];
        if (digit == '.' || (digit == '0' && !count))
            continue;
        if (count == DECIDING_DIGITS) {
            more |= digit != '0';
            continue;
        }
        multiply_add(&exact, 10, (uint32_t)(digit - '0'));
        count++;
    }
    int power = (int)number->power - (count - number->count);
    multiply_by_power(&exact, 5, power);
    multiply_by_power(&tie, 5, -power);
    multiply_by_power(&exact, 2, power - exponent);
    multiply_by_power(&tie, 2, exponent - power);
    int order = compare_big(&exact, &tie);
    return order ? order : more;
}

static uint64_t nearest_bits(const decimal *number)
{
    if (!number->leading || number->power + number->count < -323)
        return 0;
    if (number->power + number->count > 309)
        return INFINITY_BITS;
    int power = (int)number->power, zeros = __builtin_clzll(number->leading);
    uint64_t estimate = sc_multiply_wide(number->leading << zeros, sc_power_of_ten(power).high).high >> 1;
    uint64_t slack = number->dropped ? 12 : 2; /* how much too low the estimate may be */
    int unit = sc_log2_of_power_of_ten(power) - zeros + 2;
    int exponent = SC_MAX(unit + (estimate >> 62 ? 10 : 9), LEAST_EXPONENT), spare = exponent - unit;

    uint64_t mantissa = 0;
    int side = 0;
    if (spare < 64) {
        uint64_t half = UINT64_C(1) << (spare - 1), rest = estimate & (2 * half - 1);
        mantissa = estimate >> spare;
        side = (rest > half) - (rest + slack < half);
    }
    if (!side)
        side = compare_with_tie(number, 2 * mantissa + 1, exponent - 1);
    mantissa += side ? side > 0 : mantissa & 1;
    /* The mantissa's leading bit, and any carry from rounding, add to the exponent. */
    return SC_MIN(((uint64_t)(exponent - LEAST_EXPONENT) << 52) + mantissa, INFINITY_BITS);
}

static double nearest(const decimal *number)
{
    if (number->leading >> 53 == 0 && number->power > -SC_EXACT_POWERS && number->power < SC_EXACT_POWERS) {
        double exact = (double)(int64_t)number->leading;
        return number->power < 0 ? exact / sc_exact_powers_of_ten[-number->power]
                                 : exact * sc_exact_powers_of_ten[number->power];
    }
    uint64_t bits = nearest_bits(number);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static bool is_digit(sc_str text, size_t at)
{
    return at < text.size && text.data[at] >= '0' && text.data[at] <= '9';
}

static bool is_either(sc_str text, size_t at, char a, char b)
{
    return at < text.size && (text.data[at] == a || text.data[at] == b);
}

static inline size_t read_digits(sc_str text, size_t at, decimal *number)
{
    for (; is_digit(text, at); at++) {
        if (number->count < KEPT_DIGITS) {
            number->leading = number->leading * 10 + (uint64_t)(text.data[at] - '0');
            number->count += number->leading != 0;
        } else {
            number->dropped = true;
            number->power++;
        }
    }
    return at;
}

static size_t read_exponent(sc_str text, size_t at, decimal *number)
{
    size_t end = at + 1 + is_either(text, at + 1, '+', '-');
    if (!is_either(text, at, 'e', 'E') || !is_digit(text, end))
        return at;
    int64_t power = 0;
    for (; is_digit(text, end); end++)
        power = SC_MIN(power * 10 + (text.data[end] - '0'), INT64_MAX / 16);
    number->power += text.data[at + 1] == '-' ? -power : power;
    return end;
}

/* Twenty digits may still fit in 64 bits. */
static bool whole_value(const decimal *number, uint64_t *value)
{
    *value = number->leading;
    if (number->power != 1)
        return !number->dropped;
    uint64_t last = (uint64_t)(number->digits.data[number->digits.size - 1] - '0');
    *value = number->leading * 10 + last;
    return number->leading <= (UINT64_MAX - last) / 10;
}

static size_t read_word(sc_str text, size_t at, sc_number *number)
{
    sc_str rest = sc_str_slice(text, at, text.size);
    if (sc_str_starts(rest, SC_STR("inf")))
        number->value = number->negative ? -INFINITY : INFINITY;
    else if (sc_str_starts(rest, SC_STR("nan")))
        number->value = NAN;
    else
        return 0;
    return at + 3;
}

size_t sc_number_parse(sc_str text, sc_number *number)
{
    size_t begin = is_either(text, 0, '+', '-');
    *number = (sc_number){.negative = begin && text.data[0] == '-'};
    decimal read = {0};
    size_t point = read_digits(text, begin, &read), end = point;
    if (is_either(text, point, '.', '.') && (point > begin || is_digit(text, point + 1))) {
        end = read_digits(text, point + 1, &read);
        read.power -= (int64_t)(end - point - 1);
    }
    if (end == begin)
        return read_word(text, begin, number);
    read.digits = sc_str_slice(text, begin, end);
    end = read_exponent(text, end, &read);
    number->whole = end == point && whole_value(&read, &number->magnitude);
    double size = nearest(&read);
    number->value = number->negative ? -size : size;
    return end;
}

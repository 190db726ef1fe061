/* Numbers as text, against the C library's strtod and printf. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/half.h"
#include "base/number.h"
#include "support/test.h"

static double parse(const char *text)
{
    double value = 0;
    if (!sc_parse_double(sc_str_from(text), &value))
        fail_msg("%s is not read whole", text);
    return value;
}

static void assert_reads_as_strtod(const char *text)
{
    double got = parse(text), want = strtod(text, NULL);
    if (memcmp(&got, &want, sizeof got) != 0)
        fail_msg("%s gives %a, not %a", text, got, want);
}

static double random_double(uint64_t *seed)
{
    double value;
    do {
        uint64_t shift = test_random(seed) % 8 ? 0 : test_random(seed) % 64,
                 bits = test_random(seed) >> shift;
        memcpy(&value, &bits, sizeof value);
    } while (!isfinite(value));
    return value;
}

static void edge_cases_round_correctly(void **state)
{
    static const char *const cases[] = {"0",
                                        "-0",
                                        ".5",
                                        "5.",
                                        "+1",
                                        "010",
                                        "1E3",
                                        "1e22",
                                        "1e23",
                                        "9007199254740993",
                                        "9007199254740992.00000000000000000000001",
                                        "1.7976931348623157e308",
                                        "1.7976931348623159e308",
                                        "1e309",
                                        "2.2250738585072011e-308",
                                        "4.9e-324",
                                        "2.4703282292062327e-324",
                                        "2.4703282292062328e-324",
                                        "1e-324",
                                        "1e-400",
                                        "0e999",
                                        "1e99999999999999999999999",
                                        "1e-99999999999999999999999",
                                        "0.000000000000000000000000000001e30",
                                        "123456789012345678901234567890",
                                        "inf",
                                        "-inf"};
    for (size_t i = 0; i < SC_COUNT(cases); i++)
        assert_reads_as_strtod(cases[i]);
    assert_true(isnan(parse("nan")));
}

static void random_digits_round_correctly(void **state)
{
    uint64_t seed = 1;
    for (int i = 0; i < 200000; i++) {
        char text[64];
        int count = 1 + (int)(test_random(&seed) % 25), point = (int)(test_random(&seed) % 30), size = 0;
        for (int digit = 0; digit < count; digit++)
            size += sprintf(text + size, digit == point ? ".%d" : "%d", (int)(test_random(&seed) % 10));
        sprintf(text + size, "e%d", (int)(test_random(&seed) % (i % 2 ? 700 : 60)) - (i % 2 ? 360 : 30));
        assert_reads_as_strtod(text);
    }
}

static void ties_are_decided_by_their_last_digit(void **state)
{
    uint64_t seed = 2;
    for (int i = 0; i < 2000; i++) {
        double above = random_double(&seed);
        long double tie = ((long double)above + nextafter(above, 0)) / 2;
        char text[1024];
        sprintf(text, "%.900Le", tie);
        assert_reads_as_strtod(text);
        strchr(text, 'e')[-1] = '1';
        assert_reads_as_strtod(text);
        sprintf(text, "%.*Le", 16 + i % 12, tie);
        assert_reads_as_strtod(text);
    }
}

static void parsing_stops_where_the_number_does(void **state)
{
    static const struct {
        const char *text;
        size_t size;
    } cases[] = {{"", 0},   {"-", 0},   {".", 0},    {".e1", 0},   {"e1", 0},     {"in", 0},
                 {"1e", 1}, {"1e+", 1}, {"0x10", 1}, {"1.2.3", 3}, {"-1.e-2,", 6}};
    sc_number number;
    for (size_t i = 0; i < SC_COUNT(cases); i++)
        assert_int_equal(sc_number_parse(sc_str_from(cases[i].text), &number), cases[i].size);
}

static void whole_numbers_keep_all_64_bits(void **state)
{
    sc_number number;
    sc_number_parse(SC_STR("18446744073709551615"), &number);
    assert_true(number.whole && number.magnitude == UINT64_MAX);
    sc_number_parse(SC_STR("-0009223372036854775807"), &number);
    assert_true(number.whole && number.negative && number.magnitude == INT64_MAX);
    sc_number_parse(SC_STR("18446744073709551616"), &number);
    assert_false(number.whole);
    sc_number_parse(SC_STR("1.0"), &number);
    assert_false(number.whole);
}

static void numbers_are_laid_out_as_usd_does(void **state)
{
    static const char *const cases[] = {"0",
                                        "-0",
                                        "1",
                                        "-2.5",
                                        "100000000000000",
                                        "1e15",
                                        "0.000001",
                                        "1e-7",
                                        "0.00001234",
                                        "123.456",
                                        "1.2345678901234568e17",
                                        "5e-324",
                                        "1e23",
                                        "1.7976931348623157e308",
                                        "-2.2250738585072014e-308",
                                        "inf",
                                        "-inf",
                                        "nan"};
    char text[SC_NUMBER_SIZE];
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        assert_int_equal(sc_format_double(text, parse(cases[i])), strlen(cases[i]));
        assert_string_equal(text, cases[i]);
    }
    sc_format_int(text, INT64_MIN);
    assert_string_equal(text, "-9223372036854775808");
    sc_format_uint(text, UINT64_MAX);
    assert_string_equal(text, "18446744073709551615");
}

static int count_digits(const char *text)
{
    int count = 0, kept = 1;
    for (const char *at = strpbrk(text, "123456789"); at && *at && *at != 'e'; at++) {
        count += *at != '.';
        kept = *at > '0' ? count : kept;
    }
    return kept;
}

/* `text` reads back, one digit fewer would not, and no other text of its length is nearer. */
static void assert_shortest(const char *text, double value, double (*narrow)(double))
{
    char other[64];
    int digits = count_digits(text);
    assert_true(narrow(strtod(text, NULL)) == value);
    snprintf(other, sizeof other, "%.*e", SC_MAX(digits - 2, 0), value);
    if (digits > 1 && narrow(strtod(other, NULL)) == value)
        fail_msg("%s is longer than %s", text, other);
    snprintf(other, sizeof other, "%.*e", digits - 1, value);
    if (narrow(strtod(other, NULL)) == value && strtold(other, NULL) != strtold(text, NULL))
        fail_msg("%s is further than %s from %a", text, other, value);
}

static double as_double(double value)
{
    return value;
}

static double as_float(double value)
{
    return (float)value;
}

static double as_half(double value)
{
    return sc_half_to_float(sc_half_from_float((float)value));
}

static void doubles_print_shortest(void **state)
{
    uint64_t seed = 3;
    char text[SC_NUMBER_SIZE];
    for (int i = -1074; i < 60000; i++) {
        double value = i < DBL_MAX_EXP ? ldexp(1, i) : i % 4 ? random_double(&seed) : i / 8.0;
        sc_format_double(text, value);
        assert_shortest(text, value, as_double);
    }
}

static void floats_print_shortest(void **state)
{
    char text[SC_NUMBER_SIZE];
    for (uint32_t bits = 0; bits < 0x7F800000; bits += bits < 1000 ? 1 : 40009) {
        float value;
        memcpy(&value, &bits, sizeof value);
        sc_format_float(text, value);
        assert_shortest(text, value, as_float);
    }
    sc_format_float(text, -0x1.5C87FAp-84F);
    assert_shortest(text, -0x1.5C87FAp-84F, as_float);
}

static void every_half_prints_shortest(void **state)
{
    char text[SC_NUMBER_SIZE];
    for (uint16_t bits = 0; bits < 0x7C00; bits++) {
        sc_format_half(text, bits);
        assert_shortest(text, sc_half_to_float(bits), as_half);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edge_cases_round_correctly),
        cmocka_unit_test(random_digits_round_correctly),
        cmocka_unit_test(ties_are_decided_by_their_last_digit),
        cmocka_unit_test(parsing_stops_where_the_number_does),
        cmocka_unit_test(whole_numbers_keep_all_64_bits),
        cmocka_unit_test(numbers_are_laid_out_as_usd_does),
        cmocka_unit_test(doubles_print_shortest),
        cmocka_unit_test(floats_print_shortest),
        cmocka_unit_test(every_half_prints_shortest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

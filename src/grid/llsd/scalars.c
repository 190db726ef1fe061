#include "grid/llsd/scalars.h"

#include <inttypes.h>
#include <math.h>

#include "base/number.h"

enum { DAY = 86400, DAYS_TO_1970 = 719528, LAST_YEAR = 9999, FRACTION_DIGITS = 15 };

int sc_hex_digit(char c)
{
    int lower = c | 0x20;
    return c >= '0' && c <= '9' ? c - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

static bool follows_hyphen(size_t byte)
{
    return byte == 4 || byte == 6 || byte == 8 || byte == 10;
}

bool scrim_uuid_parse(const char *text, size_t size, scrim_uuid *uuid)
{
    scrim_uuid parsed;
    if (size != SCRIM_UUID_TEXT_SIZE - 1)
        return false;
    for (size_t i = 0; i < sizeof parsed.bytes; i++, text += 2) {
        if (follows_hyphen(i) && *text++ != '-')
            return false;
        int high = sc_hex_digit(text[0]), low = sc_hex_digit(text[1]);
        if (high < 0 || low < 0)
            return false;
        parsed.bytes[i] = (uint8_t)(high << 4 | low);
    }
    *uuid = parsed;
    return true;
}

char *scrim_uuid_format(scrim_uuid uuid, char text[SCRIM_UUID_TEXT_SIZE])
{
    char *next = text;
    for (size_t i = 0; i < sizeof uuid.bytes; i++) {
        if (follows_hyphen(i))
            *next++ = '-';
        *next++ = "0123456789abcdef"[uuid.bytes[i] >> 4];
        *next++ = "0123456789abcdef"[uuid.bytes[i] & 15];
    }
    *next = '\0';
    return text;
}

bool sc_llsd_is_word(sc_str text, const char *word)
{
    if (text.size != strlen(word))
        return false;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if ((c >= 'A' && c <= 'Z' ? c | 0x20 : c) != word[i])
            return false;
    }
    return true;
}

/* From the start of the year 0 to the start of a month, counted from 0. Month 12 starts the next year. */
static int64_t days_before(int year, int month)
{
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    int leap_years_end = year + (month >= 2);
    return year * 365 + before[month] + (leap_years_end + 3) / 4 - (leap_years_end + 99) / 100 +
           (leap_years_end + 399) / 400;
}

static bool parse_date(sc_str text, double *seconds)
{
    static const char shape[] = "0000-00-00T00:00:00";
    enum { YEAR, MONTH, DATE, HOUR, MINUTE, SECOND, WHOLE = sizeof shape - 1 };
    int parts[6] = {0}, part = 0;
    if (text.size <= WHOLE || text.data[text.size - 1] != 'Z')
        return false;
    for (size_t i = 0; i + 1 < text.size; i++) {
        char c = text.data[i];
        int wanted = i < WHOLE ? shape[i] : i == WHOLE ? '.' : '0';
        if (wanted == '0' ? c < '0' || c > '9' : c != wanted)
            return false;
        if (wanted != '0')
            part++;
        else if (i < WHOLE)
            parts[part] = parts[part] * 10 + (c - '0');
    }
    double fraction = 0;
    sc_str rest = sc_str_slice(text, WHOLE, text.size - 1);
    if ((rest.size && !sc_parse_double(rest, &fraction)) || parts[MONTH] < 1 || parts[MONTH] > 12 ||
        parts[DATE] < 1 || parts[HOUR] > 23 || parts[MINUTE] > 59 || parts[SECOND] > 59)
        return false;
    int64_t day = days_before(parts[YEAR], parts[MONTH] - 1) + parts[DATE] - 1;
    *seconds =
        (double)((day - DAYS_TO_1970) * DAY + parts[HOUR] * 3600 + parts[MINUTE] * 60 + parts[SECOND]) +
        fraction;
    return day < days_before(parts[YEAR], parts[MONTH]);
}

/* The fewest digits that, added to `whole`, read back as `seconds`. */
static void add_fraction(sc_text *out, double whole, double seconds)
{
    double scale = 1, digits = 0;
    int count = 0;
    while (whole + digits / scale != seconds && count < FRACTION_DIGITS) {
        count++;
        scale *= 10;
        digits = fmin(round((seconds - whole) * scale), scale - 1);
    }
    if (digits > 0)
        sc_text_format(out, ".%0*" PRId64, count, (int64_t)digits);
}

bool sc_llsd_add_date(sc_text *out, double seconds)
{
    const double start = -(double)DAYS_TO_1970 * DAY, whole = floor(seconds);
    if (!(whole >= start && whole < start + (double)days_before(LAST_YEAR, 12) * DAY))
        return false;
    int64_t day = (int64_t)(whole - start) / DAY;
    int time = (int)((int64_t)(whole - start) % DAY), year = (int)(day / 366), month = 0;
    while (days_before(year, 12) <= day)
        year++;
    while (month < 11 && days_before(year, month + 1) <= day)
        month++;
    sc_text_format(out, "%04d-%02d-%02dT%02d:%02d:%02d", year, month + 1,
                   (int)(day - days_before(year, month)) + 1, time / 3600, time / 60 % 60, time % 60);
    add_fraction(out, whole, seconds);
    sc_text_add_char(out, 'Z');
    return true;
}

static bool parse_integer(sc_str text, int32_t *integer)
{
    sc_number number;
    if (sc_number_parse(text, &number) != text.size || !number.whole ||
        number.magnitude > (uint64_t)INT32_MAX + number.negative)
        return false;
    *integer = (int32_t)number.value;
    return true;
}

/* .NET and JavaScript have their own spellings of what is not finite. */
static bool parse_real(sc_str text, double *real)
{
    bool negative = text.data[0] == '-';
    sc_str word = sc_str_slice(text, negative, text.size);
    if (sc_llsd_is_word(word, "nan"))
        *real = NAN;
    else if (sc_llsd_is_word(word, "inf") || sc_llsd_is_word(word, "infinity"))
        *real = negative ? -INFINITY : INFINITY;
    else
        return sc_parse_double(text, real);
    return true;
}

const char *sc_llsd_parse_scalar(sc_str text, scrim_llsd *value)
{
    value->uuid = (scrim_uuid){{0}};
    if (!text.size)
        return NULL;
    switch (value->type) {
    case SCRIM_LLSD_BOOLEAN:
        value->boolean =
            sc_llsd_is_word(text, "1") || sc_llsd_is_word(text, "t") || sc_llsd_is_word(text, "true");
        return value->boolean || sc_llsd_is_word(text, "0") || sc_llsd_is_word(text, "f") ||
                       sc_llsd_is_word(text, "false")
                   ? NULL
                   : "a boolean is neither true nor false";
    case SCRIM_LLSD_INTEGER:
        return parse_integer(text, &value->integer) ? NULL : "an integer is not a whole number of 32 bits";
    case SCRIM_LLSD_REAL:
        return parse_real(text, &value->real) ? NULL : "a real is not a number";
    case SCRIM_LLSD_UUID:
        return scrim_uuid_parse(text.data, text.size, &value->uuid) ? NULL : "a UUID is malformed";
    case SCRIM_LLSD_DATE:
        return parse_date(text, &value->real) ? NULL : "a date is not like 2024-02-29T12:34:56.25Z";
    default:
        return "text stands where none belongs";
    }
}

bool sc_llsd_decode(sc_str text, unsigned base, char *out, uint32_t *size)
{
    unsigned width = base == 16 ? 4 : 6, held = 0, bits = 0;
    bool padded = false;
    *size = 0;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        padded |= c == '=' && base == 64;
        if (sc_llsd_is_space(c) || (padded && c == '='))
            continue;
        int digit = base == 16 ? sc_hex_digit(c) : sc_base64_digit(c);
        if (digit < 0 || padded)
            return false;
        bits = (bits & 0xFF) << width | (unsigned)digit;
        held += width;
        if (held >= 8) {
            held -= 8;
            out[(*size)++] = (char)(bits >> held);
        }
    }
    return held < width;
}

#include "asset/clip_pattern.h"

#include <math.h>

#include "base/number.h"
#include "base/os.h"

enum { MOST_FRACTION_DIGITS = 9 };

static size_t hashes_at(sc_str text, size_t at)
{
    size_t end = at;
    while (end < text.size && text.data[end] == '#')
        end++;
    return end == text.size || text.data[end] == '.' ? end - at : 0;
}

bool sc_clip_pattern_parse(sc_str text, sc_clip_pattern *pattern)
{
    size_t name = text.size, groups = 0, end = 0;
    while (name && text.data[name - 1] != '/')
        name--;
    *pattern = (sc_clip_pattern){0};
    for (size_t at = name; at < text.size; at++) {
        size_t count = at == name || text.data[at - 1] == '.' ? hashes_at(text, at) : 0;
        if (!count)
            continue;
        if (++groups == 1)
            *pattern = (sc_clip_pattern){.before = sc_str_slice(text, 0, at), .whole_digits = count};
        else if (groups == 2 && at == end + 1)
            pattern->fraction_digits = count;
        else
            return false;
        end = at + count;
    }
    pattern->after = sc_str_slice(text, end, text.size);
    return groups && text.size < SC_OS_MAX_NAME;
}

static void add_padded(sc_text *out, uint64_t number, size_t width)
{
    char digits[SC_NUMBER_SIZE];
    size_t count = sc_format_uint(digits, number);
    for (; width > count; width--)
        sc_text_add_char(out, '0');
    sc_text_add(out, (sc_str){digits, count});
}

void sc_clip_pattern_write(sc_text *out, const sc_clip_pattern *pattern, double frame)
{
    double whole = floor(fabs(frame));
    bool negative = frame <= -1; /* the sign counts as a digit, and -0.5 has none */
    sc_text_add(out, pattern->before);
    sc_text_add(out, negative ? SC_STR("-") : SC_STR(""));
    add_padded(out, (uint64_t)whole, pattern->whole_digits - negative);
    if (pattern->fraction_digits) {
        size_t digits = SC_MIN(pattern->fraction_digits, MOST_FRACTION_DIGITS);
        uint32_t unit = 1;
        for (size_t i = 0; i < digits; i++)
            unit *= 10;
        sc_text_add_char(out, '.');
        add_padded(out, (uint32_t)rint((fabs(frame) - whole) * unit) % unit, digits);
        for (; digits < pattern->fraction_digits; digits++)
            sc_text_add_char(out, '0');
    }
    sc_text_add(out, pattern->after);
}

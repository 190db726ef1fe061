/* Numbers to and from text, whatever the locale. Reading rounds correctly, and writing gives the fewest
 * digits that read back as the same number. */
#ifndef SC_NUMBER_H
#define SC_NUMBER_H

#include "base/text.h"

typedef struct sc_number {
    double value;
    uint64_t magnitude; /* exact, if `whole` */
    bool negative;
    bool whole; /* written as digits alone, which fit in 64 bits */
} sc_number;

/* Reads the decimal number, `inf` or `nan` at the start of `text`, and returns its length: 0 if there is
 * none. It may have a sign, and a point needs digits on one side only. */
size_t sc_number_parse(sc_str text, sc_number *number);

/* Whether all of `text` is one number. */
static inline bool sc_parse_double(sc_str text, double *value)
{
    sc_number number;
    if (!text.size || sc_number_parse(text, &number) != text.size)
        return false;
    *value = number.value;
    return true;
}

/* Enough for any number and the NUL after it. */
enum { SC_NUMBER_SIZE = 32 };

/* These return the length, and write as USD does: `0.000001`, `1e-7`, `1e15`, `-0`, `-inf`, `nan`. */
size_t sc_format_double(char out[SC_NUMBER_SIZE], double value);
size_t sc_format_float(char out[SC_NUMBER_SIZE], float value);
size_t sc_format_half(char out[SC_NUMBER_SIZE], uint16_t value);
size_t sc_format_int(char out[SC_NUMBER_SIZE], int64_t value);
size_t sc_format_uint(char out[SC_NUMBER_SIZE], uint64_t value);

void sc_text_add_double(sc_text *text, double value);
void sc_text_add_float(sc_text *text, float value);
void sc_text_add_int(sc_text *text, int64_t value);

#endif

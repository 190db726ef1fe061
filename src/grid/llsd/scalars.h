/* The text of the values that XML and notation spell alike. */
#ifndef SC_LLSD_SCALARS_H
#define SC_LLSD_SCALARS_H

#include "base/base64.h"
#include "grid/grid.h"

static inline bool sc_llsd_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* -1 if it is none. */
int sc_hex_digit(char c);

/* Whether `text` is the lower-case `word`, in any case. */
bool sc_llsd_is_word(sc_str text, const char *word);

/* Reads all of `text` as a value whose type is set: a boolean, integer, real, UUID or date. No text is the
 * zero value. Returns NULL, or the fault. */
const char *sc_llsd_parse_scalar(sc_str text, scrim_llsd *value);

/* Base 16 or 64, ignoring white space. `out` has room for `text.size` bytes. */
bool sc_llsd_decode(sc_str text, unsigned base, char *out, uint32_t *size);

/* False if the year does not have four digits. */
bool sc_llsd_add_date(sc_text *out, double seconds);

#endif

/* The encodings that editors save text layers in. */
#ifndef SC_USDA_ENCODING_H
#define SC_USDA_ENCODING_H

#include "base/text.h"

/* The text as UTF-8, without a byte-order mark: either part of `bytes`, or the content of `converted`. */
sc_str sc_usda_decode(sc_str bytes, sc_text *converted);

/* Where `#usda` stands in decoded text, or NULL. */
const char *sc_usda_find_header(sc_str text);

#endif

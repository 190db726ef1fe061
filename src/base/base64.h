/* Base 64, as in RFC 4648. */
#ifndef SC_BASE64_H
#define SC_BASE64_H

#include "base/text.h"

/* -1 if it is none. */
int sc_base64_digit(char c);

void sc_text_add_base64(sc_text *out, sc_str bytes);

#endif

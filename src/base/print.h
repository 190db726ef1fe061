/* The part of printf that messages need. The C library's follows the locale, and is a large share of the
 * wasm. */
#ifndef SC_PRINT_H
#define SC_PRINT_H

#include <stdarg.h>

#include "base/base.h"

/* As vsnprintf(), for %s, %c, %d, %u, %x and %X with the flags - and 0, a width, the sizes l, ll and z, and a
 * precision for strings. %g has no precision, and writes as sc_format_double() does. `arguments` is not used
 * up. */
SC_PRINTF(3, 0) size_t sc_vprint(char *out, size_t room, const char *format, va_list arguments);

#endif

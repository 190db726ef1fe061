/* The deflate decoder (RFC 1951) that zip files need. It is safe on any input and allocates nothing. */
#ifndef SC_INFLATE_H
#define SC_INFLATE_H

#include "base/base.h"

enum { SC_DEFLATE_MAX_RATIO = 1032 }; /* no stream expands by more */

/* False unless `stream` is well formed and expands to exactly `size` bytes. */
bool sc_inflate(scrim_bytes stream, void *out, size_t size);

#endif

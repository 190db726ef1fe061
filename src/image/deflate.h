/* A quick deflate encoder (RFC 1951), for PNG. stb's cannot survive a refused allocation. */
#ifndef SC_DEFLATE_H
#define SC_DEFLATE_H

#include "base/text.h"

/* Appends the stream to `out`. False if memory runs out. */
bool sc_deflate(const uint8_t *data, size_t size, sc_text *out);

#endif

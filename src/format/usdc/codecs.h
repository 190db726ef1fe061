/* The two decompressors of the crate format, as pure functions that are safe on any input. */
#ifndef SC_CRATE_CODECS_H
#define SC_CRATE_CODECS_H

#include "base/base.h"

enum {
    SC_LZ4_MAX_RATIO = 255, /* no block expands by more */
    SC_INTEGERS_SLACK = 40  /* readable bytes that must follow packed integers */
};

/* Expands one LZ4 block. Returns its size, or SIZE_MAX if it is malformed or does not fit. Bytes of `out`
 * past that size may be overwritten. */
size_t sc_lz4_decode(scrim_bytes block, void *out, size_t capacity);

/* Unpacks `count` delta-coded integers of `width` bytes, 4 or 8. False if `packed` is too short. */
bool sc_integers_decode(scrim_bytes packed, size_t width, void *out, size_t count);

#endif

/* A grid's textures: raw JPEG 2000 codestreams, through OpenJPEG. Any thread may call these. Results lie in
 * the caller's arena. */
#ifndef SC_GRID_J2K_H
#define SC_GRID_J2K_H

#include "image/pixels.h"

enum { SC_J2K_LEAST_SIDE = 4, SC_J2K_MOST_SIDE = 4096 };

/* What would take too much memory or time is refused from its headers, with SCRIM_ERROR_LIMIT. */
SCRIM_NODISCARD scrim_status sc_j2k_decode(sc_arena *arena, scrim_bytes file, sc_pixels *pixels,
                                           scrim_error *error);

/* Without loss, as RGB if it is opaque, and so that a prefix decodes to a smaller image. False if memory runs
 * out. */
bool sc_j2k_encode(sc_arena *arena, const sc_pixels *pixels, scrim_bytes *file);

/* The checks that come before decoding. */
SCRIM_NODISCARD scrim_status sc_j2k_check(const scrim_context *context, scrim_bytes file, scrim_error *error);

#endif

/* The decoders, each of which is given a file that has passed its check. */
#ifndef SC_IMAGE_CODECS_H
#define SC_IMAGE_CODECS_H

#include "image/pixels.h"

/* A decoder fills one of the two, in `arena`, at the size that the check found. */
typedef struct sc_samples {
    uint8_t (*bytes)[4];
    float (*floats)[4];
} sc_samples;

/* Each gives NULL, or else the end of a sentence that starts "the file is a PNG image, but". */
const char *sc_stb_decode(sc_arena *arena, scrim_bytes file, const sc_image_info *info, sc_samples *out);
const char *sc_exr_decode(sc_arena *arena, scrim_bytes file, const sc_image_info *info, sc_samples *out);
const char *sc_tiff_decode(sc_arena *arena, scrim_bytes file, const sc_image_info *info, sc_samples *out);

#define SC_UNDECODABLE "its pixel data cannot be decoded"

#endif

/* The structural check of each format that can be used. Each is given a file that sc_image_sniff() has
 * recognised, and fills `info`. What they accept follows what browsers decode, rather than the standards. */
#ifndef SC_IMAGE_FORMATS_H
#define SC_IMAGE_FORMATS_H

#include "image/image.h"

/* Each gives NULL for a sound file, or else the end of a sentence that starts "the file is a PNG image, but".
 */
const char *sc_png_fault(const uint8_t *data, size_t size, sc_image_info *info);
const char *sc_jpeg_fault(const uint8_t *data, size_t size, sc_image_info *info);
const char *sc_bmp_fault(const uint8_t *data, size_t size, sc_image_info *info);
const char *sc_webp_fault(const uint8_t *data, size_t size, sc_image_info *info);
const char *sc_tga_fault(const uint8_t *data, size_t size, sc_image_info *info);
const char *sc_hdr_fault(const uint8_t *data, size_t size, sc_image_info *info);
const char *sc_exr_fault(const uint8_t *data, size_t size, sc_image_info *info);
const char *sc_tiff_fault(const uint8_t *data, size_t size, sc_image_info *info);

#define SC_NOT_BUILT_IN "this build of scrim cannot read that format; convert it to PNG"
#define SC_CUT_SHORT "it is cut short"
#define SC_TOO_LARGE "it is too large for browsers to decode"

static inline uint32_t sc_big16(const uint8_t *at)
{
    return (uint32_t)at[0] << 8 | at[1];
}

static inline uint32_t sc_big32(const uint8_t *at)
{
    return sc_big16(at) << 16 | sc_big16(at + 2);
}

static inline uint32_t sc_little16(const uint8_t *at)
{
    return (uint32_t)at[1] << 8 | at[0];
}

static inline uint32_t sc_little32(const uint8_t *at)
{
    return sc_little16(at + 2) << 16 | sc_little16(at);
}

static inline bool sc_tag_is(const uint8_t *at, const char tag[4])
{
    return memcmp(at, tag, 4) == 0;
}

#endif

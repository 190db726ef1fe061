/* Recognises image files by their content, and checks those that can be used, without decoding them. */
#ifndef SC_IMAGE_H
#define SC_IMAGE_H

#include "base/context.h"

typedef enum sc_image_format {
    SC_IMAGE_UNKNOWN,
    /* Browsers decode these. */
    SC_IMAGE_PNG,
    SC_IMAGE_JPEG,
    SC_IMAGE_BMP,
    SC_IMAGE_WEBP,
    /* These are transcoded: see pixels.h. */
    SC_IMAGE_TGA,
    SC_IMAGE_HDR,
    SC_IMAGE_EXR,
    SC_IMAGE_TIFF,
    /* These are only recognised. */
    SC_IMAGE_GIF,
    SC_IMAGE_AVIF,
    SC_IMAGE_KTX,
    SC_IMAGE_DDS,
    SC_IMAGE_PSD,
    /* What a failed download leaves in an image's place. */
    SC_IMAGE_LFS_POINTER,
    SC_IMAGE_HTML
} sc_image_format;

typedef struct sc_image_info {
    sc_image_format format;
    uint32_t width, height;
    uint8_t bits;     /* of each channel; 8 for a palette's colours */
    uint8_t channels; /* 1 to 4, alpha included, once a palette is looked up */
    bool has_alpha;
    bool marked_srgb; /* by a PNG's sRGB chunk */
    uint32_t gamma;   /* a PNG's gAMA chunk, in hundred-thousandths; 0 if there is none */
    bool cmyk;        /* a JPEG of four inks, which counts as 3 channels */
} sc_image_info;

sc_image_format sc_image_sniff(scrim_bytes file);

static inline bool sc_image_needs_transcoding(sc_image_format format)
{
    return format >= SC_IMAGE_TGA && format <= SC_IMAGE_TIFF;
}

/* A noun phrase for messages: "a PNG image", "a Git LFS pointer". */
const char *sc_image_format_name(sc_image_format format);

/* SCRIM_OK if the file is of a format that can be used, and its structure is sound. Otherwise
 * SCRIM_ERROR_FORMAT, or SCRIM_ERROR_LIMIT past SCRIM_LIMIT_IMAGE_PIXELS, with a message that gives the cause
 * but not the file's name. `info->format` is set either way. Takes nothing from the context's heap. */
SCRIM_NODISCARD scrim_status sc_image_check(const scrim_context *context, scrim_bytes file,
                                            sc_image_info *info, scrim_error *error);

/* Whether a UsdUVTexture whose sourceColorSpace is `auto` reads the image as sRGB. */
bool sc_image_is_srgb(const sc_image_info *info);

#endif

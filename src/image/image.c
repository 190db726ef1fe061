#include "image/image.h"

#include <inttypes.h>

#include "base/error.h"
#include "image/formats.h"

typedef struct signature {
    sc_image_format format;
    sc_str bytes; /* `?` matches any byte */
} signature;

#define SIGNATURE(format, bytes)     \
    {                                \
        format,                      \
        {                            \
            bytes, sizeof(bytes) - 1 \
        }                            \
    }

static const signature signatures[] = {
    SIGNATURE(SC_IMAGE_PNG, "\x89PNG\r\n\x1A\n"),
    SIGNATURE(SC_IMAGE_JPEG, "\xFF\xD8\xFF"),
    SIGNATURE(SC_IMAGE_BMP, "BM"),
    SIGNATURE(SC_IMAGE_WEBP, "RIFF????WEBP"),
    SIGNATURE(SC_IMAGE_GIF, "GIF8?a"),
    SIGNATURE(SC_IMAGE_HDR, "#?RADIANCE"),
    SIGNATURE(SC_IMAGE_HDR, "#?RGBE"),
    SIGNATURE(SC_IMAGE_EXR, "v/1\x01"),
    SIGNATURE(SC_IMAGE_TIFF, "II*\0"),
    SIGNATURE(SC_IMAGE_TIFF, "MM\0*"),
    SIGNATURE(SC_IMAGE_TIFF, "II+\0"),
    SIGNATURE(SC_IMAGE_TIFF, "MM\0+"),
    SIGNATURE(SC_IMAGE_AVIF, "????ftypavi"),
    SIGNATURE(SC_IMAGE_KTX, "\xABKTX ??\xBB"),
    SIGNATURE(SC_IMAGE_DDS, "DDS "),
    SIGNATURE(SC_IMAGE_PSD, "8BPS"),
    SIGNATURE(SC_IMAGE_LFS_POINTER, "version https://git-lfs"),
};

static bool matches(sc_str file, sc_str pattern)
{
    if (file.size < pattern.size)
        return false;
    for (size_t i = 0; i < pattern.size; i++)
        if (pattern.data[i] != '?' && pattern.data[i] != file.data[i])
            return false;
    return true;
}

static bool is_html(sc_str file)
{
    size_t at = sc_str_starts(file, SC_STR("\xEF\xBB\xBF")) ? 3 : 0;
    while (at < file.size && (uint8_t)file.data[at] <= ' ' && file.data[at] != '\0')
        at++;
    char lower[16];
    sc_str start = {lower, SC_MIN(file.size - at, sizeof lower)};
    for (size_t i = 0; i < start.size; i++)
        lower[i] = (char)(file.data[at + i] | 0x20);
    return sc_str_starts(start, SC_STR("<!doctype html")) || sc_str_starts(start, SC_STR("<html"));
}

/* TGA has no signature, but few other files start with a header whose fields agree. */
static bool is_tga(const uint8_t *data, size_t size)
{
    if (size < 18 || !sc_little16(data + 12) || !sc_little16(data + 14))
        return false;
    unsigned has_palette = data[1], type = data[2] & ~8U, depth = data[16]; /* 8 means run-length coded */
    if (type == 1)
        return has_palette == 1 && (depth == 8 || depth == 16);
    return (type == 2 || type == 3) && has_palette <= 1 &&
           (depth == 8 || depth == 15 || depth == 16 || depth == 24 || depth == 32);
}

sc_image_format sc_image_sniff(scrim_bytes file)
{
    sc_str text = {file.data, file.size};
    for (size_t i = 0; i < SC_COUNT(signatures); i++)
        if (matches(text, signatures[i].bytes))
            return signatures[i].format;
    return is_html(text) ? SC_IMAGE_HTML : is_tga(file.data, file.size) ? SC_IMAGE_TGA : SC_IMAGE_UNKNOWN;
}

const char *sc_image_format_name(sc_image_format format)
{
    static const char *const names[] = {
        [SC_IMAGE_UNKNOWN] = "data of an unknown kind",
        [SC_IMAGE_PNG] = "a PNG image",
        [SC_IMAGE_JPEG] = "a JPEG image",
        [SC_IMAGE_BMP] = "a BMP image",
        [SC_IMAGE_WEBP] = "a WebP image",
        [SC_IMAGE_TGA] = "a TGA image",
        [SC_IMAGE_GIF] = "a GIF image",
        [SC_IMAGE_HDR] = "a Radiance HDR image",
        [SC_IMAGE_EXR] = "an OpenEXR image",
        [SC_IMAGE_TIFF] = "a TIFF image",
        [SC_IMAGE_AVIF] = "an AVIF image",
        [SC_IMAGE_KTX] = "a KTX texture",
        [SC_IMAGE_DDS] = "a DDS texture",
        [SC_IMAGE_PSD] = "a Photoshop document",
        [SC_IMAGE_LFS_POINTER] = "a Git LFS pointer",
        [SC_IMAGE_HTML] = "an HTML page",
    };
    return names[format];
}

static const char *find_fault(scrim_bytes file, sc_image_info *info)
{
    switch (info->format) {
    case SC_IMAGE_PNG:
        return sc_png_fault(file.data, file.size, info);
    case SC_IMAGE_JPEG:
        return sc_jpeg_fault(file.data, file.size, info);
    case SC_IMAGE_BMP:
        return sc_bmp_fault(file.data, file.size, info);
    case SC_IMAGE_WEBP:
        return sc_webp_fault(file.data, file.size, info);
    case SC_IMAGE_TGA:
        return sc_tga_fault(file.data, file.size, info);
    case SC_IMAGE_HDR:
        return sc_hdr_fault(file.data, file.size, info);
    case SC_IMAGE_EXR:
        return sc_exr_fault(file.data, file.size, info);
    case SC_IMAGE_TIFF:
        return sc_tiff_fault(file.data, file.size, info);
    case SC_IMAGE_LFS_POINTER:
        return "the image itself was not fetched (run `git lfs pull`)";
    default:
        return "only PNG, JPEG, BMP, WebP, TGA, HDR, OpenEXR and TIFF images are supported";
    }
}

scrim_status sc_image_check(const scrim_context *context, scrim_bytes file, sc_image_info *info,
                            scrim_error *error)
{
    *info = (sc_image_info){.format = sc_image_sniff(file)};
    if (!file.size)
        return sc_fail(error, SCRIM_ERROR_FORMAT, "the file is empty");
    const char *fault = find_fault(file, info);
    if ((uint64_t)info->width * info->height > context->limits[SCRIM_LIMIT_IMAGE_PIXELS])
        return sc_fail_limit(context, error, SCRIM_LIMIT_IMAGE_PIXELS,
                             "the image is %" PRIu32 " by %" PRIu32 " pixels", info->width, info->height);
    if (!fault && (!info->width || !info->height))
        fault = "it has no pixels";
    /* Browsers keep a decoded image, at four bytes a pixel, under 2 GiB. */
    if (!fault && (uint64_t)info->width * info->height >= 1U << 29)
        fault = SC_TOO_LARGE;
    if (fault)
        return sc_fail(error, SCRIM_ERROR_FORMAT, "the file is %s, but %s",
                       sc_image_format_name(info->format), fault);
    info->has_alpha = info->channels % 2 == 0;
    return SCRIM_OK;
}

static bool gamma_is_near(const sc_image_info *info, uint32_t gamma)
{
    return info->gamma > gamma - 10000 && info->gamma < gamma + 10000;
}

/* As OpenUSD's Hio decides. It reads these formats at 8 bits whatever their depth, so depth plays no part. It
 * overlooks an sRGB chunk, which the UsdPreviewSurface specification says to heed. */
bool sc_image_is_srgb(const sc_image_info *info)
{
    if (info->marked_srgb || gamma_is_near(info, 45455))
        return true;
    return !gamma_is_near(info, 100000) && info->channels >= 3;
}

/* TIFF, through libtiff, which is loaded when an image first needs it. */
#include "image/codecs.h"
#include "image/formats.h"

#ifdef SC_LIBTIFF

#include <stdio.h>
#include <tiffio.h>

#include "base/half.h"
#include "base/os_library.h"

/* clang-format off */
#define FUNCTIONS(F) \
    F(TIFFOpenOptionsAlloc) F(TIFFOpenOptionsFree) F(TIFFOpenOptionsSetErrorHandlerExtR) \
    F(TIFFOpenOptionsSetWarningHandlerExtR) F(TIFFClientOpenExt) F(TIFFClose) \
    F(TIFFGetFieldDefaulted) F(TIFFIsTiled) F(TIFFReadScanline) \
    F(TIFFReadTile) F(TIFFReadRGBAImageOriented)
/* clang-format on */

typedef struct reader {
#define MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses): it is a declarator */
    FUNCTIONS(MEMBER)
#undef MEMBER
    scrim_bytes file;
    uint64_t at;
    TIFF *tiff;
    uint32_t width, height;
    uint16_t bits, samples, format, photometric, planes, orientation;
} reader;

static tmsize_t read_bytes(thandle_t handle, void *out, tmsize_t wanted)
{
    reader *r = handle;
    size_t count = r->at < r->file.size ? SC_MIN((size_t)wanted, r->file.size - r->at) : 0;
    if (count)
        memcpy(out, (const char *)r->file.data + r->at, count);
    r->at += count;
    return (tmsize_t)count;
}

static toff_t seek(thandle_t handle, toff_t offset, int from)
{
    reader *r = handle;
    return r->at = offset + (from == SEEK_CUR ? r->at : from == SEEK_END ? r->file.size : 0);
}

static toff_t file_size(thandle_t handle)
{
    return ((const reader *)handle)->file.size;
}

static int leave_open(thandle_t handle)
{
    (void)handle;
    return 0;
}

static int stay_quiet(TIFF *tiff, void *user, const char *module, const char *format, va_list arguments)
{
    (void)tiff, (void)user, (void)module, (void)format, (void)arguments;
    return 1;
}

static const char *open_tiff(reader *r, scrim_bytes file)
{
    static const char *const libraries[] = {"libtiff.so.6", "libtiff.6.dylib", NULL};
    *r = (reader){.file = file};
    bool found = true;
#define FIND(name) found = found && sc_os_find_function(libraries, #name, &r->name);
    FUNCTIONS(FIND)
#undef FIND
    TIFFOpenOptions *options = found ? r->TIFFOpenOptionsAlloc() : NULL;
    if (!options)
        return "the libtiff library, which reads those, is not installed";
    r->TIFFOpenOptionsSetErrorHandlerExtR(options, stay_quiet, NULL);
    r->TIFFOpenOptionsSetWarningHandlerExtR(options, stay_quiet, NULL);
    r->tiff = r->TIFFClientOpenExt("", "rm", r, read_bytes, read_bytes, seek, leave_open, file_size, NULL,
                                   NULL, options);
    r->TIFFOpenOptionsFree(options);
    if (!r->tiff)
        return "its directory is damaged";
    r->TIFFGetFieldDefaulted(r->tiff, TIFFTAG_IMAGEWIDTH, &r->width);
    r->TIFFGetFieldDefaulted(r->tiff, TIFFTAG_IMAGELENGTH, &r->height);
    r->TIFFGetFieldDefaulted(r->tiff, TIFFTAG_BITSPERSAMPLE, &r->bits);
    r->TIFFGetFieldDefaulted(r->tiff, TIFFTAG_SAMPLESPERPIXEL, &r->samples);
    r->TIFFGetFieldDefaulted(r->tiff, TIFFTAG_SAMPLEFORMAT, &r->format);
    r->TIFFGetFieldDefaulted(r->tiff, TIFFTAG_PHOTOMETRIC, &r->photometric);
    r->TIFFGetFieldDefaulted(r->tiff, TIFFTAG_PLANARCONFIG, &r->planes);
    r->TIFFGetFieldDefaulted(r->tiff, TIFFTAG_ORIENTATION, &r->orientation);
    return NULL;
}

const char *sc_tiff_fault(const uint8_t *data, size_t size, sc_image_info *info)
{
    reader r;
    const char *fault = open_tiff(&r, (scrim_bytes){data, size});
    if (fault)
        return fault;
    r.TIFFClose(r.tiff);
    info->width = r.width;
    info->height = r.height;
    info->bits = (uint8_t)SC_MAX(SC_MIN(r.bits, 64), 1);
    info->channels = (uint8_t)(r.photometric == PHOTOMETRIC_PALETTE ? 3 : SC_MAX(SC_MIN(r.samples, 4), 1));
    return NULL;
}

/* libtiff's own conversion refuses floats and multiplies alpha in, so the usual layouts are read here. */
static bool is_plain(const reader *r)
{
    bool known = r->format == SAMPLEFORMAT_IEEEFP
                     ? r->bits == 16 || r->bits == 32
                     : r->format == SAMPLEFORMAT_UINT && (r->bits == 8 || r->bits == 16);
    bool is_grey = r->photometric == PHOTOMETRIC_MINISBLACK && r->samples && r->samples < 3;
    return known && (is_grey || (r->photometric == PHOTOMETRIC_RGB && r->samples >= 3)) &&
           r->planes == PLANARCONFIG_CONTIG && r->orientation == ORIENTATION_TOPLEFT;
}

static float sample_at(const reader *r, const void *block, size_t index)
{
    if (r->bits == 32)
        return ((const float *)block)[index];
    if (r->bits == 8)
        return (float)((const uint8_t *)block)[index] / 255;
    uint16_t bits = ((const uint16_t *)block)[index];
    return r->format == SAMPLEFORMAT_IEEEFP ? sc_half_to_float(bits) : (float)bits / 65535;
}

static void copy_pixel(const reader *r, const void *block, size_t from, sc_samples *out, size_t to)
{
    size_t colors = r->samples < 3 ? 1 : 3;
    for (size_t k = 0; k < 4; k++) {
        size_t sample = k < 3 ? k % colors : colors;
        float value = sample < r->samples ? sample_at(r, block, from * r->samples + sample) : 1;
        if (out->floats)
            out->floats[to][k] = value;
        else
            out->bytes[to][k] = sc_unit_to_byte(value);
    }
}

/* A block is a tile, or else a row. */
static bool read_blocks(const reader *r, sc_arena *arena, sc_samples *out)
{
    enum { LARGEST_TILE = 16384 };
    uint32_t width = r->width, height = 1;
    bool tiled = r->TIFFIsTiled(r->tiff);
    if (tiled) {
        r->TIFFGetFieldDefaulted(r->tiff, TIFFTAG_TILEWIDTH, &width);
        r->TIFFGetFieldDefaulted(r->tiff, TIFFTAG_TILELENGTH, &height);
    }
    if (!width || !height || (tiled && SC_MAX(width, height) > LARGEST_TILE))
        return false;
    void *block = sc_arena_zeroed(arena, (size_t)width * height, (size_t)r->samples * r->bits / 8);
    for (uint32_t top = 0; top < r->height; top += height)
        for (uint32_t left = 0; left < r->width; left += width) {
            if (!block || (tiled ? r->TIFFReadTile(r->tiff, block, left, top, 0, 0)
                                 : r->TIFFReadScanline(r->tiff, block, top, 0)) < 0)
                return false;
            for (size_t y = 0; y < SC_MIN(height, r->height - top); y++)
                for (size_t x = 0; x < SC_MIN(width, r->width - left); x++)
                    copy_pixel(r, block, y * width + x, out, (top + y) * r->width + left + x);
        }
    return true;
}

const char *sc_tiff_decode(sc_arena *arena, scrim_bytes file, const sc_image_info *info, sc_samples *out)
{
    reader r;
    const char *fault = open_tiff(&r, file);
    if (fault)
        return fault;
    size_t count = (size_t)info->width * info->height;
    if (is_plain(&r) && r.format == SAMPLEFORMAT_IEEEFP)
        out->floats = sc_arena_array(arena, count, sizeof *out->floats);
    else
        out->bytes = sc_arena_array(arena, count, sizeof *out->bytes);
    bool read = (out->floats || out->bytes) &&
                (is_plain(&r) ? read_blocks(&r, arena, out)
                              : r.TIFFReadRGBAImageOriented(r.tiff, r.width, r.height, (void *)out->bytes,
                                                            ORIENTATION_TOPLEFT, 1));
    r.TIFFClose(r.tiff);
    return read ? NULL : SC_UNDECODABLE;
}

#else

const char *sc_tiff_fault(const uint8_t *data, size_t size, sc_image_info *info)
{
    (void)data, (void)size, (void)info;
    return SC_NOT_BUILT_IN;
}

const char *sc_tiff_decode(sc_arena *arena, scrim_bytes file, const sc_image_info *info, sc_samples *out)
{
    (void)arena, (void)file, (void)info, (void)out;
    return SC_NOT_BUILT_IN;
}

#endif

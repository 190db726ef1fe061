/* OpenEXR, through tinyexr, which is loaded when an image first needs it. */
#include "image/codecs.h"
#include "image/formats.h"

#ifndef __wasm__

#include <stdlib.h>

#include "base/os_library.h"

enum { FLAGS_AT = 5, IS_TILED = 0x02, IS_DEEP = 0x08, HAS_PARTS = 0x10 };
enum { ATTRIBUTES_START = 8, BOX_SIZE = 16, MOST_GROWTH = 4096 /* of pixels over the file's bytes */ };

static sc_str take_word(const uint8_t *data, size_t size, size_t *at)
{
    const uint8_t *end = *at < size ? memchr(data + *at, 0, size - *at) : NULL;
    sc_str word = end ? (sc_str){(const char *)data + *at, (size_t)(end - data) - *at} : SC_STR("");
    *at = end ? *at + word.size + 1 : size;
    return word;
}

/* A table of 64-bit offsets runs up to the first chunk. A chunk has its place in the image, a size and data.
 */
static bool holds_chunks(const uint8_t *data, size_t size, size_t table)
{
    size_t head = data[FLAGS_AT] & IS_TILED ? 20 : 8, at = table;
    for (uint64_t first = size; at + 8 <= first; at += 8) {
        uint64_t offset = (uint64_t)sc_little32(data + at + 4) << 32 | sc_little32(data + at);
        if (offset < at + 8 || offset > size || size - offset < head ||
            sc_little32(data + offset + head - 4) > size - offset - head)
            return false;
        first = SC_MIN(first, offset);
    }
    return at > table;
}

/* The header is a list of attributes, each a name, a type, a size and a value. */
const char *sc_exr_fault(const uint8_t *data, size_t size, sc_image_info *info)
{
    info->bits = 32;
    info->channels = 4;
    size_t at = ATTRIBUTES_START;
    for (sc_str name; (name = take_word(data, size, &at)).size;) {
        take_word(data, size, &at);
        if (size - at < 4 || sc_little32(data + at) > size - at - 4)
            return SC_CUT_SHORT;
        const uint8_t *value = data + at + 4;
        if (sc_str_equal(name, SC_STR("dataWindow")) && sc_little32(data + at) == BOX_SIZE) {
            info->width = sc_little32(value + 8) - sc_little32(value) + 1;
            info->height = sc_little32(value + 12) - sc_little32(value + 4) + 1;
        }
        at += 4 + sc_little32(data + at);
    }
    if (at < size && data[FLAGS_AT] & (IS_DEEP | HAS_PARTS))
        return "it has deep pixels or several parts";
    bool whole = at < size && holds_chunks(data, size, at) &&
                 (uint64_t)info->width * info->height / MOST_GROWTH <= size;
    return whole ? NULL : SC_CUT_SHORT;
}

const char *sc_exr_decode(sc_arena *arena, scrim_bytes file, const sc_image_info *info, sc_samples *out)
{
    static const char *const libraries[] = {"libtinyexr.so.1d", "libtinyexr.so.1", "libtinyexr.so", NULL};
    int (*load)(float **, int *, int *, const unsigned char *, size_t, const char **);
    if (!sc_os_find_function(libraries, "LoadEXRFromMemory", &load))
        return "the tinyexr library, which reads those, is not installed";
    float *decoded = NULL;
    int width = 0, height = 0;
    if (load(&decoded, &width, &height, file.data, file.size, NULL) != 0)
        return "it is damaged, or has layers or a compression that tinyexr cannot read";
    bool fits = (uint32_t)width == info->width && (uint32_t)height == info->height;
    if (fits)
        out->floats = sc_arena_copy(arena, decoded, (size_t)info->width * info->height, sizeof *out->floats);
    free(decoded);
    return fits ? NULL : SC_UNDECODABLE;
}

#else

const char *sc_exr_fault(const uint8_t *data, size_t size, sc_image_info *info)
{
    (void)data, (void)size, (void)info;
    return SC_NOT_BUILT_IN;
}

const char *sc_exr_decode(sc_arena *arena, scrim_bytes file, const sc_image_info *info, sc_samples *out)
{
    (void)arena, (void)file, (void)info, (void)out;
    return SC_NOT_BUILT_IN;
}

#endif

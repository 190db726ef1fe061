/* WebP: the RIFF chunks must fit the file, and each picture must have a sound header. WebP has no checksum,
 * so damage within a picture goes unnoticed. */
#include "image/formats.h"

enum { RIFF_HEADER = 12, CHUNK_HEADER = 8, CANVAS_SIZE = 10, FRAME_HEADER = 16 };
enum { CANVAS_ANIMATED = 0x02, CANVAS_ALPHA = 0x10, CANVAS_KNOWN_FLAGS = 0x3E };

typedef struct chunk {
    const uint8_t *tag, *data;
    size_t size;
} chunk;

typedef struct cursor {
    const uint8_t *at;
    size_t left;
} cursor;

typedef struct picture {
    uint32_t width, height;
    bool has_alpha;
} picture;

static bool next_chunk(cursor *from, chunk *c)
{
    if (from->left < CHUNK_HEADER)
        return false;
    uint64_t size = sc_little32(from->at + 4), padded = CHUNK_HEADER + size + size % 2;
    if (padded > from->left)
        return false;
    *c = (chunk){from->at, from->at + CHUNK_HEADER, (size_t)size};
    from->at += padded;
    from->left -= (size_t)padded;
    return true;
}

static uint32_t little24(const uint8_t *at)
{
    return (uint32_t)at[2] << 16 | sc_little16(at);
}

static bool read_lossy(chunk c, picture *found)
{
    if (c.size < 10 || memcmp(c.data + 3, "\x9D\x01\x2A", 3) != 0)
        return false;
    uint32_t bits = little24(c.data), profile = bits >> 1 & 7, first_partition = bits >> 5;
    bool key_frame = !(bits & 1), shown = bits >> 4 & 1;
    found->width = sc_little16(c.data + 6) & 0x3FFF;
    found->height = sc_little16(c.data + 8) & 0x3FFF;
    return key_frame && shown && profile <= 3 && first_partition && first_partition < c.size - 10;
}

static bool read_lossless(chunk c, picture *found)
{
    if (c.size <= 5 || c.data[0] != 0x2F)
        return false;
    uint32_t bits = sc_little32(c.data + 1), version = bits >> 29;
    *found = (picture){(bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1, bits >> 28 & 1};
    return version == 0;
}

static const char *read_picture(cursor from, picture *found)
{
    for (chunk c; next_chunk(&from, &c);)
        if (sc_tag_is(c.tag, "VP8 ") || sc_tag_is(c.tag, "VP8L")) {
            bool sound = c.tag[3] == 'L' ? read_lossless(c, found) : read_lossy(c, found);
            return sound ? NULL : "the header of its pixel data is damaged";
        }
    return "it has no pixel data";
}

static const char *check_frame(chunk frame, const picture *canvas)
{
    if (frame.size < FRAME_HEADER)
        return SC_CUT_SHORT;
    picture found = {0};
    const char *fault = read_picture((cursor){frame.data + FRAME_HEADER, frame.size - FRAME_HEADER}, &found);
    bool fits = 2 * little24(frame.data) + found.width <= canvas->width &&
                2 * little24(frame.data + 3) + found.height <= canvas->height;
    return fault || fits ? fault : "a frame does not fit its canvas";
}

static const char *check_animation(cursor from, const picture *canvas)
{
    const char *fault = "it has no frames";
    bool has_settings = false;
    for (chunk c; next_chunk(&from, &c);) {
        has_settings |= sc_tag_is(c.tag, "ANIM");
        if (sc_tag_is(c.tag, "ANMF") &&
            (fault = has_settings ? check_frame(c, canvas) : "it has no ANIM chunk"))
            return fault;
    }
    return from.left ? SC_CUT_SHORT : fault;
}

static const char *read_extended(chunk header, cursor rest, picture *canvas)
{
    if (header.size != CANVAS_SIZE || header.data[0] & ~CANVAS_KNOWN_FLAGS)
        return "its VP8X chunk is damaged";
    *canvas = (picture){little24(header.data + 4) + 1, little24(header.data + 7) + 1,
                        header.data[0] & CANVAS_ALPHA};
    if (header.data[0] & CANVAS_ANIMATED)
        return check_animation(rest, canvas);
    picture found = {0};
    const char *fault = read_picture(rest, &found);
    bool fits = found.width == canvas->width && found.height == canvas->height;
    return fault || fits ? fault : "its picture does not fit its canvas";
}

const char *sc_webp_fault(const uint8_t *data, size_t size, sc_image_info *info)
{
    size_t declared = sc_little32(data + 4); /* counts from the end of this field */
    if (declared > size - 8 || declared < RIFF_HEADER)
        return SC_CUT_SHORT;
    const cursor chunks = {data + RIFF_HEADER, declared + 8 - RIFF_HEADER};
    cursor rest = chunks;
    chunk first;
    if (!next_chunk(&rest, &first) ||
        !(sc_tag_is(first.tag, "VP8 ") || sc_tag_is(first.tag, "VP8L") || sc_tag_is(first.tag, "VP8X")))
        return "its first chunk is damaged";
    picture found = {0};
    const char *fault =
        first.tag[3] == 'X' ? read_extended(first, rest, &found) : read_picture(chunks, &found);
    info->width = found.width;
    info->height = found.height;
    info->bits = 8;
    info->channels = found.has_alpha ? 4 : 3;
    return fault;
}

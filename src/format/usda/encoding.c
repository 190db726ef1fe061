#include "format/usda/encoding.h"

#include "base/utf8.h"
#include "format/format.h"

/* Text as a run of code units. */
typedef struct units {
    const unsigned char *bytes;
    size_t count;
    bool wide, big_endian;
} units;

/* Without a mark, UTF-16 shows by the zero byte in its first character, which must be ASCII. */
static units detect_units(sc_str text)
{
    const unsigned char *bytes = (const unsigned char *)text.data;
    if (sc_str_starts(text, SC_STR("\xFF\xFE")) || sc_str_starts(text, SC_STR("\xFE\xFF")))
        return (units){bytes, text.size / 2, true, bytes[0] == 0xFE};
    if (text.size >= 2 && !bytes[0] != !bytes[1])
        return (units){bytes, text.size / 2, true, !bytes[0]};
    return (units){bytes, text.size, false, false};
}

/* 0 past the end. */
static uint32_t unit_at(const units *text, size_t at)
{
    if (at >= text->count)
        return 0;
    if (!text->wide)
        return text->bytes[at];
    return (uint32_t)text->bytes[2 * at + !text->big_endian] << 8 | text->bytes[2 * at + text->big_endian];
}

/* A tool that does not know of the byte-order mark may have added another. */
static units find_units(sc_str bytes)
{
    while (sc_str_starts(bytes, SC_STR("\xEF\xBB\xBF")))
        bytes = sc_str_slice(bytes, 3, bytes.size);
    units text = detect_units(bytes);
    for (; unit_at(&text, 0) == 0xFEFF; text.count--)
        text.bytes += 2;
    return text;
}

static bool has_at(const units *text, size_t at, const char *ascii)
{
    for (; *ascii; ascii++)
        if (unit_at(text, at++) != (uint32_t)*ascii)
            return false;
    return true;
}

/* Blanks and comments may come before it. SIZE_MAX if there is none. */
static size_t find_header(const units *text)
{
    bool in_comment = false;
    for (size_t at = 0; at < text->count; at++) {
        uint32_t unit = unit_at(text, at);
        if (unit == '\n' || unit == '\r')
            in_comment = false;
        if (in_comment || unit == ' ' || (unit >= '\t' && unit <= '\r'))
            continue;
        if (has_at(text, at, "#usda") || has_at(text, at, "#sdf 1.4")) /* the format's old name */
            return at;
        if (unit != '#')
            break;
        in_comment = true;
    }
    return SIZE_MAX;
}

bool sc_usda_sniff(scrim_bytes bytes)
{
    units text = find_units((sc_str){bytes.data, bytes.size});
    return find_header(&text) != SIZE_MAX;
}

const char *sc_usda_find_header(sc_str text)
{
    size_t at = find_header(&(units){.bytes = (const unsigned char *)text.data, .count = text.size});
    return at == SIZE_MAX ? NULL : text.data + at;
}

sc_str sc_usda_decode(sc_str bytes, sc_text *converted)
{
    units text = find_units(bytes);
    if (!text.wide)
        return text.count ? (sc_str){(const char *)text.bytes, text.count} : SC_STR("");
    sc_text_reserve(converted, text.count + 4);
    for (size_t at = 0; at < text.count; at++) {
        uint32_t character = unit_at(&text, at);
        if (character >> 10 == 0xD800 >> 10 && unit_at(&text, at + 1) >> 10 == 0xDC00 >> 10)
            character = 0x10000 + ((character & 0x3FF) << 10 | (unit_at(&text, ++at) & 0x3FF));
        else if (character >> 11 == 0xD800 >> 11)
            character = 0xFFFD;
        char *room = sc_text_reserve(converted, 4);
        if (!room)
            break;
        converted->size += sc_utf8_encode(room, character);
    }
    return sc_text_str(converted);
}

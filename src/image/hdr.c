/* Radiance HDR: lines of text, a line with the size, and then rows, which must all be whole. */
#include "base/number.h"
#include "image/formats.h"

enum { LONGEST_LITERAL = 128, NARROWEST_CODED = 8, WIDEST_CODED = 0x7FFF, LARGEST_SIDE = 1 << 24 };

static sc_str take_line(sc_str *rest)
{
    const char *end = memchr(rest->data, '\n', rest->size);
    sc_str line = {rest->data, end ? (size_t)(end - rest->data) : rest->size};
    *rest = sc_str_slice(*rest, line.size + (end != NULL), rest->size);
    return line;
}

static bool take_side(sc_str *line, sc_str label, uint32_t *side)
{
    if (!sc_str_starts(*line, label))
        return false;
    sc_number number;
    size_t length = sc_number_parse(sc_str_slice(*line, label.size, line->size), &number);
    if (!length || !number.whole || number.negative || number.magnitude > LARGEST_SIDE)
        return false;
    *side = (uint32_t)number.magnitude;
    *line = sc_str_slice(*line, label.size + length, line->size);
    return true;
}

/* A coded row states its width, and then has runs for each of its four channels. */
static const char *check_coded_rows(const uint8_t *data, size_t size, const sc_image_info *info)
{
    size_t at = 0;
    for (uint32_t y = 0; y < info->height; y++) {
        if (at + 4 > size)
            return SC_CUT_SHORT;
        if (sc_big32(data + at) != (0x02020000 | info->width))
            return "a row has the wrong width";
        at += 4;
        for (uint32_t done = 0; done < 4 * info->width;) {
            if (at >= size)
                return SC_CUT_SHORT;
            bool repeats = data[at] > LONGEST_LITERAL;
            uint32_t count = repeats ? data[at] % LONGEST_LITERAL : data[at];
            if (!count || count > info->width - done % info->width)
                return "its runs pass the edge of the image";
            at += repeats ? 2 : 1 + count;
            done += count;
        }
    }
    return at > size ? SC_CUT_SHORT : NULL;
}

const char *sc_hdr_fault(const uint8_t *data, size_t size, sc_image_info *info)
{
    sc_str rest = {(const char *)data, size}, line;
    bool is_rgb = false;
    while ((line = take_line(&rest)).size)
        is_rgb |= sc_str_equal(line, SC_STR("FORMAT=32-bit_rle_rgbe"));
    line = take_line(&rest);
    if (!rest.size)
        return SC_CUT_SHORT;
    if (!is_rgb)
        return "its format is not 32-bit_rle_rgbe";
    if (!take_side(&line, SC_STR("-Y "), &info->height) || !take_side(&line, SC_STR(" +X "), &info->width))
        return "its size is not stated as -Y height +X width";
    info->bits = 32;
    info->channels = 3;
    const uint8_t *rows = (const uint8_t *)rest.data;
    if (info->width >= NARROWEST_CODED && info->width <= WIDEST_CODED && rest.size >= 4 &&
        sc_big16(rows) == 0x0202 && rows[2] < 0x80)
        return check_coded_rows(rows, rest.size, info);
    return (uint64_t)info->width * info->height > rest.size / 4 ? SC_CUT_SHORT : NULL;
}

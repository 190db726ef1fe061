/* JPEG: the segments must parse, the frame must be of a kind that browsers decode, every scan must have its
 * tables, and the end marker must be there. Damage within a scan shows as wrong pixels, not as an error. */
#include "image/formats.h"

enum {
    SOF_BASELINE = 0xC0,
    SOF_PROGRESSIVE = 0xC2,
    DHT = 0xC4,
    DAC = 0xCC,
    SOF_LAST = 0xCF,
    RST_FIRST = 0xD0,
    RST_LAST = 0xD7,
    EOI = 0xD9,
    SOS = 0xDA,
    DQT = 0xDB,
    DNL = 0xDC,
    DRI = 0xDD,
    APP_FIRST = 0xE0,
    APP_LAST = 0xEF,
    COM = 0xFE,
    TEM = 0x01
};

enum { LARGEST_SIDE = 65500, MOST_BLOCKS_IN_UNIT = 10, MOST_SCANS = 100 };

typedef struct reader {
    const uint8_t *at, *end;
    sc_image_info *info;
    const uint8_t *components; /* the frame's: id, sampling, quantisation table */
    unsigned component_count, scan_count;
    unsigned quantisers; /* a bit for each table defined */
    unsigned huffman[2]; /* likewise, for DC and AC */
    bool progressive;
} reader;

/* Skips coded data, and the stray bytes that decoders forgive. 0 at the end of the file. */
static unsigned next_marker(reader *jpeg)
{
    while ((jpeg->at = memchr(jpeg->at, 0xFF, (size_t)(jpeg->end - jpeg->at))) && ++jpeg->at < jpeg->end) {
        unsigned code = *jpeg->at;
        if (code > TEM && code != 0xFF && (code < RST_FIRST || code > RST_LAST)) {
            jpeg->at++;
            return code;
        }
    }
    return 0;
}

static const char *check_sampling(const reader *jpeg)
{
    for (unsigned shift = 0; shift <= 4; shift += 4) {
        unsigned most = 0;
        for (size_t i = 0; i < jpeg->component_count; i++)
            most = SC_MAX(most, jpeg->components[3 * i + 1] >> shift & 15U);
        for (size_t i = 0; i < jpeg->component_count; i++) {
            unsigned factor = jpeg->components[3 * i + 1] >> shift & 15U;
            if (factor == 0 || factor > 4 || most % factor)
                return "its sampling factors are not valid";
        }
    }
    return NULL;
}

static const char *read_frame(reader *jpeg, unsigned marker, const uint8_t *data, size_t size)
{
    if (marker > SOF_PROGRESSIVE)
        return "it is lossless, hierarchical or arithmetic-coded, which browsers do not decode";
    if (jpeg->components)
        return "it has two frame headers";
    if (size < 6 || size != 6 + 3 * (size_t)data[5])
        return "its frame header has the wrong size";
    if (data[0] != 8)
        return "it does not have 8 bits a channel, as browsers require";
    if (data[5] != 1 && data[5] != 3 && data[5] != 4)
        return "it does not have 1, 3 or 4 components";
    jpeg->progressive = marker == SOF_PROGRESSIVE;
    jpeg->components = data + 6;
    jpeg->component_count = data[5];
    jpeg->info->height = sc_big16(data + 1);
    jpeg->info->width = sc_big16(data + 3);
    jpeg->info->bits = 8;
    jpeg->info->channels = data[5] == 1 ? 1 : 3;
    jpeg->info->cmyk = data[5] == 4;
    if (jpeg->info->width > LARGEST_SIDE || jpeg->info->height > LARGEST_SIDE)
        return SC_TOO_LARGE;
    return check_sampling(jpeg);
}

static bool read_quantisers(reader *jpeg, const uint8_t *data, size_t size)
{
    while (size) {
        size_t length = data[0] >> 4 ? 129 : 65;
        if ((data[0] & 15) > 3 || length > size)
            return false;
        jpeg->quantisers |= 1U << (data[0] & 15);
        data += length;
        size -= length;
    }
    return true;
}

/* A table is its class and number, how many codes have each of 16 lengths, and their symbols. */
static bool read_huffman(reader *jpeg, const uint8_t *data, size_t size)
{
    while (size > 16) {
        size_t symbols = 0, space = 0;
        for (size_t length = 1; length <= 16; length++) {
            symbols += data[length];
            space += (size_t)data[length] << (16 - length);
        }
        if (data[0] & ~0x13 || symbols > 256 || symbols > size - 17 || space >= 1 << 16)
            return false;
        bool is_ac = data[0] >> 4;
        for (size_t i = 0; !is_ac && i < symbols; i++)
            if (data[17 + i] > 15)
                return false;
        jpeg->huffman[is_ac] |= 1U << (data[0] & 3);
        data += 17 + symbols;
        size -= 17 + symbols;
    }
    return size == 0;
}

/* `band` is the first and last coefficient of a scan, and the bit positions before and after it. */
static bool is_valid_progression(const uint8_t band[3], size_t component_count)
{
    unsigned before = band[2] >> 4, after = band[2] & 15U;
    bool in_order = band[0] ? band[0] <= band[1] && band[1] < 64 && component_count == 1 : band[1] == 0;
    return in_order && after <= 13 && (before == 0 || after == before - 1);
}

static bool has_huffman(const reader *jpeg, unsigned numbers, const uint8_t band[3])
{
    /* Decoders supply the standard tables 0 and 1, which video frames leave out, to sequential images. */
    unsigned supplied = jpeg->progressive ? 0 : 3;
    bool dc = (jpeg->huffman[0] | supplied) >> (numbers >> 4) & 1,
         ac = (jpeg->huffman[1] | supplied) >> (numbers & 15) & 1;
    if (!jpeg->progressive)
        return dc && ac;
    return band[0] ? ac : dc || band[2] >> 4;
}

static const char *read_scan(reader *jpeg, const uint8_t *data, size_t size)
{
    if (!jpeg->components)
        return "it has no frame header";
    size_t count = size ? data[0] : 0;
    if (count < 1 || count > jpeg->component_count || size != 4 + 2 * count)
        return "a scan header has the wrong size";
    const uint8_t *band = data + size - 3;
    unsigned used = 0, blocks = 0;
    for (const uint8_t *entry = data + 1; entry < band; entry += 2) {
        size_t i = 0;
        while (i < jpeg->component_count && (jpeg->components[3 * i] != entry[0] || used >> i & 1))
            i++;
        if (i == jpeg->component_count)
            return "a scan names a component that is not in the frame";
        const uint8_t *component = jpeg->components + 3 * i;
        if (component[2] > 3 || !(jpeg->quantisers >> component[2] & 1) || !has_huffman(jpeg, entry[1], band))
            return "a scan needs a table that is missing";
        used |= 1U << i;
        blocks += (unsigned)(component[1] >> 4) * (component[1] & 15U);
    }
    if ((count > 1 && blocks > MOST_BLOCKS_IN_UNIT) ||
        (jpeg->progressive && !is_valid_progression(band, count)))
        return "a scan header is not valid";
    return ++jpeg->scan_count >= MOST_SCANS ? "it has more scans than browsers allow" : NULL;
}

static const char *read_segment(reader *jpeg, unsigned marker, const uint8_t *data, size_t size)
{
    switch (marker) {
    case SOS:
        return read_scan(jpeg, data, size);
    case DQT:
        return read_quantisers(jpeg, data, size) ? NULL : "a quantisation table is damaged";
    case DHT:
        return size && read_huffman(jpeg, data, size) ? NULL : "a Huffman table is damaged";
    case DRI:
        return size == 2 ? NULL : "its restart interval has the wrong size";
    case DAC:
    case DNL:
    case COM:
        return NULL;
    default:
        if (marker >= SOF_BASELINE && marker <= SOF_LAST)
            return read_frame(jpeg, marker, data, size);
        return marker >= APP_FIRST && marker <= APP_LAST ? NULL : "it has an unknown or misplaced marker";
    }
}

const char *sc_jpeg_fault(const uint8_t *data, size_t size, sc_image_info *info)
{
    reader jpeg = {.at = data + 2, .end = data + size, .info = info};
    for (unsigned marker; (marker = next_marker(&jpeg));) {
        if (marker == EOI)
            return jpeg.scan_count ? NULL : "it has no pixel data";
        size_t left = (size_t)(jpeg.end - jpeg.at);
        if (left < 2 || sc_big16(jpeg.at) > left)
            break;
        size_t length = SC_MAX(sc_big16(jpeg.at), 2);
        const char *fault = read_segment(&jpeg, marker, jpeg.at + 2, length - 2);
        if (fault)
            return fault;
        jpeg.at += length;
    }
    return SC_CUT_SHORT;
}

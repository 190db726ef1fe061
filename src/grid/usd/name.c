#include "grid/usd/name.h"

#include <uuid.h>

#include "base/text.h"
#include "base/utf8.h"

scrim_uuid sc_grid_content_id(scrim_bytes bytes)
{
    static const uuid_t space = {0x5c, 0x81, 0x3d, 0x6e, 0x92, 0x47, 0x4b, 0x0a,
                                 0xa1, 0xf5, 0x27, 0xc8, 0x6b, 0xe4, 0x19, 0x73};
    scrim_uuid id;
    uuid_generate_sha1(id.bytes, space, bytes.data, bytes.size);
    return id;
}

sc_token sc_grid_real_name(scrim_context *context, const char *text)
{
    sc_str whole = sc_str_from(text);
    sc_text mended;
    sc_text_init(&mended, context);
    for (size_t at = 0, width; at < whole.size; at += SC_MAX(width, 1)) {
        char bytes[4];
        width = sc_utf8_size(whole, at);
        sc_text_add(&mended, width ? (sc_str){text + at, width}
                                   : (sc_str){bytes, sc_utf8_encode(bytes, (unsigned char)text[at])});
    }
    sc_token name =
        mended.size && mended.status == SCRIM_OK ? sc_token_from(context, sc_text_str(&mended)) : 0;
    sc_text_release(&mended);
    return name;
}

typedef enum role { LEFT_OUT, LEADS, FOLLOWS } role;

/* OpenUSD refuses a name with a character outside Unicode's XID_Start and XID_Continue, such as an emoji or a
 * dash. These are the parts of those sets that the commoner scripts need. */
static const struct {
    uint16_t first, last;
    role role;
} letters[] = {
    /* clang-format off */
    {'0', '9', FOLLOWS}, {'A', 'Z', LEADS}, {'a', 'z', LEADS},
    {0x00C0, 0x00D6, LEADS}, {0x00D8, 0x00F6, LEADS}, {0x00F8, 0x02C1, LEADS},   /* Latin */
    {0x0300, 0x036F, FOLLOWS},                                                   /* accents */
    {0x0386, 0x0386, LEADS}, {0x0388, 0x038A, LEADS}, {0x038C, 0x038C, LEADS},   /* Greek */
    {0x038E, 0x03A1, LEADS}, {0x03A3, 0x03F5, LEADS},
    {0x0400, 0x0481, LEADS}, {0x048A, 0x052F, LEADS},                            /* Cyrillic */
    {0x0531, 0x0556, LEADS}, {0x0561, 0x0587, LEADS},                            /* Armenian */
    {0x05D0, 0x05EA, LEADS},                                                     /* Hebrew */
    {0x0620, 0x064A, LEADS}, {0x064B, 0x0669, FOLLOWS}, {0x0671, 0x06D3, LEADS}, /* Arabic */
    {0x0904, 0x0939, LEADS}, {0x0900, 0x0963, FOLLOWS},                          /* Devanagari */
    {0x0E01, 0x0E30, LEADS}, {0x0E31, 0x0E3A, FOLLOWS}, {0x0E40, 0x0E46, LEADS}, /* Thai */
    {0x0E47, 0x0E4E, FOLLOWS},
    {0x10D0, 0x10FA, LEADS},                                                     /* Georgian */
    {0x1100, 0x11FF, LEADS}, {0xAC00, 0xD7A3, LEADS},                            /* Hangul */
    {0x1E00, 0x1EFF, LEADS},                                                     /* Vietnamese */
    {0x3041, 0x3096, LEADS}, {0x3099, 0x309A, FOLLOWS}, {0x30A1, 0x30FA, LEADS}, /* kana */
    {0x30FC, 0x30FF, LEADS},
    {0x3005, 0x3007, LEADS}, {0x3400, 0x4DB5, LEADS}, {0x4E00, 0x9FD5, LEADS},   /* Han */
    /* clang-format on */
};

/* `width` is what sc_utf8_size() gave. */
static role role_of(const char *bytes, size_t width)
{
    uint32_t character = (unsigned char)bytes[0] & (width > 1 ? 0x7FU >> width : 0x7FU);
    for (size_t i = 1; i < width; i++)
        character = character << 6 | ((unsigned char)bytes[i] & 0x3FU);
    for (size_t i = 0; width && i < SC_COUNT(letters); i++)
        if (character >= letters[i].first && character <= letters[i].last)
            return letters[i].role;
    return LEFT_OUT;
}

void sc_grid_plain_name(const char *text, const char *otherwise, char name[SC_GRID_NAME_SIZE])
{
    sc_str whole = sc_str_from(text);
    size_t size = 0;
    bool gap = false;
    for (size_t at = 0, width; at < whole.size; at += SC_MAX(width, 1)) {
        width = sc_utf8_size(whole, at);
        if (size + 1 + width >= SC_GRID_NAME_SIZE)
            break;
        role kind = role_of(text + at, width);
        if (kind != LEFT_OUT) {
            if (size ? gap : kind == FOLLOWS)
                name[size++] = '_';
            memcpy(name + size, text + at, width);
            size += width;
        }
        gap = kind == LEFT_OUT;
    }
    name[size] = '\0';
    if (!size && otherwise)
        sc_grid_plain_name(otherwise, NULL, name);
}

sc_digest sc_grid_material_digest(const scrim_grid_material *material)
{
    sc_digest digest = {0};
    /* Padding follows the last member. */
    sc_digest_add(&digest, material, offsetof(scrim_grid_material, double_sided) + sizeof(bool));
    return digest;
}

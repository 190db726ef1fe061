#include "asset/zip.h"

#include "asset/address.h"
#include "asset/blob.h"
#include "asset/inflate.h"
#include "base/error.h"
#include "base/utf8.h"
#include "image/crc.h"

enum { DESCRIPTOR = 0x08074B50, END64 = 0x06064B50, END64_LOCATOR = 0x07064B50, LOCATOR_SIZE = 20 };
enum { ENCRYPTED = 1, HAS_DESCRIPTOR = 8 };                 /* flags */
enum { STORED = 0, DEFLATED = 8 };                          /* methods */
enum { EXTRA_ZIP64 = 0x0001, EXTRA_UNICODE_NAME = 0x7075 }; /* ids of extra fields */

static bool holds(scrim_bytes bytes, uint64_t at, uint64_t size)
{
    return at <= bytes.size && size <= bytes.size - at;
}

/* A little-endian number; 0 if it lies outside. */
static uint64_t number_at(scrim_bytes bytes, uint64_t at, size_t size)
{
    uint64_t number = 0;
    if (holds(bytes, at, size))
        memcpy(&number, (const char *)bytes.data + at, size);
    return number;
}

static scrim_bytes part_of(scrim_bytes bytes, uint64_t at, uint64_t size)
{
    return (scrim_bytes){(const char *)bytes.data + at, (size_t)size};
}

bool sc_zip_sniff(scrim_bytes bytes)
{
    return number_at(bytes, 0, 4) == SC_ZIP_LOCAL || number_at(bytes, 0, 4) == SC_ZIP_END;
}

static scrim_status fail_at(const sc_zip *zip, uint64_t offset, scrim_error *error)
{
    sc_fail(error, SCRIM_ERROR_FORMAT, "the package is truncated or damaged");
    sc_error_at_byte(error, sc_token_text(zip->context, zip->identifier), offset);
    return SCRIM_ERROR_FORMAT;
}

static scrim_bytes find_extra(scrim_bytes extra, uint64_t id)
{
    for (uint64_t at = 0, size; holds(extra, at + 4, size = number_at(extra, at + 2, 2)); at += 4 + size)
        if (number_at(extra, at, 2) == id)
            return part_of(extra, at + 4, size);
    return (scrim_bytes){0};
}

static bool is_utf8(sc_str text)
{
    for (size_t at = 0, size; at < text.size; at += size)
        if (!(size = sc_utf8_size(text, at)))
            return false;
    return true;
}

/* Tools write UTF-8 without always saying so. Anything else is in the code page of MS-DOS. */
static sc_token decode_name(scrim_context *context, sc_str name)
{
    static const uint16_t upper_half[] =
        u"ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐"
        u"└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00A0";
    sc_text out;
    sc_text_init(&out, context);
    bool legacy = !is_utf8(name);
    for (size_t i = 0; i < name.size; i++) {
        uint8_t byte = (uint8_t)name.data[i];
        if (!legacy || byte < 0x80) {
            sc_text_add_char(&out, (char)(byte == '\\' ? '/' : byte));
            continue;
        }
        char encoded[4];
        sc_text_add(&out, (sc_str){encoded, sc_utf8_encode(encoded, upper_half[byte - 0x80])});
    }
    return sc_text_finish_token(&out);
}

static void add_entry(sc_zip *zip, sc_str raw_name, sc_zip_entry entry)
{
    sc_str given = sc_token_str(zip->context, decode_name(zip->context, raw_name));
    while (sc_str_starts(given, SC_STR("/")))
        given = sc_str_slice(given, 1, given.size);
    sc_token name = sc_address_join(zip->context, SC_STR(""), given);
    sc_str path = sc_token_str(zip->context, name);
    bool is_litter = sc_address_is_under(path, SC_STR("__MACOSX")) ||
                     sc_str_starts(sc_address_name(path), SC_STR("._")) ||
                     sc_str_equal(sc_address_name(path), SC_STR(".DS_Store"));
    if (is_litter || sc_str_ends(given, SC_STR("/")) || sc_address_climbs(path) ||
        strlen(path.data) != path.size)
        return;
    if (SC_RESERVE(zip->context, &zip->entries, 1) && sc_catalog_add(zip->context, &zip->names, name))
        zip->entries.data[zip->entries.count++] = entry;
}

typedef struct header {
    sc_zip_entry entry;
    sc_str name;
    uint64_t end; /* 0 if there is no whole header here */
} header;

/* Local and central headers share a run of fields, two bytes apart. */
static header read_header(scrim_bytes bytes, uint64_t at, bool central)
{
    uint64_t fields = at + (central ? 8 : 6), name = at + (central ? SC_ZIP_CENTRAL_SIZE : SC_ZIP_LOCAL_SIZE);
    uint64_t name_size = number_at(bytes, fields + 20, 2), extra_size = number_at(bytes, fields + 22, 2);
    if (number_at(bytes, at, 4) != (central ? SC_ZIP_CENTRAL : SC_ZIP_LOCAL) ||
        !holds(bytes, name, name_size + extra_size))
        return (header){0};
    header h = {.entry = {.header = central ? number_at(bytes, at + 42, 4) : at,
                          .packed_size = number_at(bytes, fields + 12, 4),
                          .size = number_at(bytes, fields + 16, 4),
                          .crc = (uint32_t)number_at(bytes, fields + 8, 4),
                          .flags = (uint16_t)number_at(bytes, fields, 2),
                          .method = (uint16_t)number_at(bytes, fields + 2, 2)},
                .name = {(const char *)bytes.data + name, (size_t)name_size},
                .end = name + name_size + extra_size + (central ? number_at(bytes, at + 32, 2) : 0)};

    scrim_bytes extra = part_of(bytes, name + name_size, extra_size), wide = find_extra(extra, EXTRA_ZIP64);
    uint64_t *widened[] = {&h.entry.size, &h.entry.packed_size, &h.entry.header};
    for (size_t i = 0, next = 0; i < SC_COUNT(widened); i++)
        if (*widened[i] == UINT32_MAX && holds(wide, next * 8, 8))
            *widened[i] = number_at(wide, next++ * 8, 8);
    scrim_bytes unicode = find_extra(extra, EXTRA_UNICODE_NAME); /* after a version and a checksum */
    if (unicode.size > 5)
        h.name = (sc_str){(const char *)unicode.data + 5, unicode.size - 5};
    return h;
}

/* The offset of the central directory, or 0 if none can be found. */
static uint64_t find_directory(scrim_bytes bytes)
{
    /* A comment of up to 65535 bytes may follow the end record. */
    for (uint64_t comment = 0; comment <= UINT16_MAX && comment + SC_ZIP_END_SIZE <= bytes.size; comment++) {
        uint64_t end = bytes.size - SC_ZIP_END_SIZE - comment;
        if (number_at(bytes, end, 4) != SC_ZIP_END)
            continue;
        uint64_t start = number_at(bytes, end + 16, 4), size = number_at(bytes, end + 12, 4);
        uint64_t end64 = number_at(bytes, end - LOCATOR_SIZE + 8, 8);
        if (number_at(bytes, end - LOCATOR_SIZE, 4) == END64_LOCATOR && number_at(bytes, end64, 4) == END64) {
            size = number_at(bytes, end64 + 40, 8);
            start = number_at(bytes, end64 + 48, 8);
            end = end64;
        }
        /* This tells it from the end record of a member that is itself a zip. */
        if (start + size == end && number_at(bytes, start, 4) == SC_ZIP_CENTRAL)
            return start;
    }
    return 0;
}

static scrim_status read_directory(sc_zip *zip, scrim_bytes bytes, uint64_t at, scrim_error *error)
{
    while (number_at(bytes, at, 4) == SC_ZIP_CENTRAL) {
        header h = read_header(bytes, at, true);
        if (!h.end || !holds(bytes, h.entry.header, h.entry.packed_size))
            return fail_at(zip, at, error);
        add_entry(zip, h.name, h.entry);
        at = h.end;
    }
    return SCRIM_OK;
}

/* A streamed entry states its sizes after its data, which starts at `data`. Gives the offset that follows. */
static uint64_t read_descriptor(scrim_bytes bytes, uint64_t data, sc_zip_entry *entry)
{
    for (uint64_t at = data; holds(bytes, at, 16); at++) {
        if (number_at(bytes, at, 4) != DESCRIPTOR || number_at(bytes, at + 8, 4) != (uint32_t)(at - data))
            continue;
        /* Its sizes are narrow if the file or the next record starts right after that. */
        size_t width = !holds(bytes, at, 24) || number_at(bytes, at + 16, 4) == SC_ZIP_LOCAL ||
                               number_at(bytes, at + 16, 4) == SC_ZIP_CENTRAL
                           ? 4
                           : 8;
        entry->crc = (uint32_t)number_at(bytes, at + 4, 4);
        entry->packed_size = at - data;
        entry->size = number_at(bytes, at + 8 + width, width);
        return at + 8 + 2 * width;
    }
    return 0;
}

static scrim_status walk_entries(sc_zip *zip, scrim_bytes bytes, scrim_error *error)
{
    uint64_t at = 0;
    while (at < bytes.size && number_at(bytes, at, 4) != SC_ZIP_CENTRAL &&
           number_at(bytes, at, 4) != SC_ZIP_END) {
        header h = read_header(bytes, at, false);
        uint64_t next = h.end + h.entry.packed_size;
        if (h.entry.flags & HAS_DESCRIPTOR)
            next = read_descriptor(bytes, h.end, &h.entry);
        if (!h.end || !next || !holds(bytes, h.end, h.entry.packed_size))
            return fail_at(zip, at, error);
        add_entry(zip, h.name, h.entry);
        at = next;
    }
    zip->looks_cut = at >= bytes.size;
    return SCRIM_OK;
}

scrim_status sc_zip_read(sc_zip *zip, scrim_error *error)
{
    unsigned mark = sc_mark(zip->context);
    scrim_bytes bytes = sc_blob_bytes(zip->blob);
    if (!sc_zip_sniff(bytes))
        return sc_fail(error, SCRIM_ERROR_FORMAT, "%s: is not a package",
                       sc_token_text(zip->context, zip->identifier));
    uint64_t directory = find_directory(bytes);
    scrim_status status =
        directory ? read_directory(zip, bytes, directory, error) : walk_entries(zip, bytes, error);
    return sc_check(zip->context, mark, status, error);
}

void sc_zip_release(sc_zip *zip)
{
    sc_blob_release(zip->blob);
    sc_catalog_release(zip->context, &zip->names);
    SC_VEC_FREE(zip->context, &zip->entries);
}

bool sc_zip_is_strict(const sc_zip *zip)
{
    for (size_t i = 0; i < zip->entries.count; i++) {
        const sc_zip_entry *entry = &zip->entries.data[i];
        if (entry->method != STORED ||
            read_header(sc_blob_bytes(zip->blob), entry->header, false).end % SC_USDZ_ALIGNMENT)
            return false;
    }
    return true;
}

static const char *method_name(unsigned method)
{
    switch (method) {
    case 9:
        return "Deflate64";
    case 12:
        return "bzip2";
    case 14:
        return "LZMA";
    case 93:
        return "Zstandard";
    case 95:
        return "XZ";
    default:
        return "an unusual method";
    }
}

static scrim_status expand(scrim_context *context, const sc_zip_entry *entry, scrim_bytes packed,
                           const char *label, sc_blob **blob, scrim_error *error)
{
    bool is_possible = entry->size <= (uint64_t)packed.size * SC_DEFLATE_MAX_RATIO;
    if (is_possible && entry->size > SC_MIN(context->limits[SCRIM_LIMIT_EXPANDED_BYTES], SIZE_MAX / 2))
        return sc_fail_limit(context, error, SCRIM_LIMIT_EXPANDED_BYTES, "%s: expands to too many bytes",
                             label);
    if (is_possible) {
        size_t size = (size_t)entry->size;
        void *data = sc_alloc(context, size);
        if (!data)
            return SCRIM_ERROR_MEMORY;
        sc_os_file file = {{data, size}, false};
        if (sc_inflate(packed, data, size) && sc_crc32(data, size) == entry->crc)
            return (*blob = sc_blob_own(context, file)) ? SCRIM_OK : SCRIM_ERROR_MEMORY;
        sc_os_close(context, &file);
    }
    return sc_fail(error, SCRIM_ERROR_FORMAT, "%s: the compressed data is damaged", label);
}

scrim_status sc_zip_open(const sc_zip *zip, sc_token name, sc_blob **blob, scrim_error *error)
{
    scrim_context *context = zip->context;
    const char *label =
        sc_token_text(context, sc_address_member(context, zip->identifier, sc_token_str(context, name)));
    uint32_t index = sc_catalog_index(&zip->names, name);
    if (index == SC_NONE)
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s: no such file%s", label,
                       zip->looks_cut ? "; " SC_ZIP_LOOKS_CUT : "");
    const sc_zip_entry *entry = &zip->entries.data[index];
    if (entry->flags & ENCRYPTED)
        return sc_fail(error, SCRIM_ERROR_FORMAT, "%s: is encrypted; zip it again without a password", label);
    if (entry->method != STORED && entry->method != DEFLATED)
        return sc_fail(error, SCRIM_ERROR_FORMAT,
                       "%s: is compressed with %s; zip it again stored or deflated", label,
                       method_name(entry->method));

    scrim_bytes bytes = sc_blob_bytes(zip->blob);
    uint64_t data = read_header(bytes, entry->header, false).end;
    if (!data || !holds(bytes, data, entry->packed_size))
        return fail_at(zip, entry->header, error);
    scrim_bytes packed = part_of(bytes, data, entry->packed_size);
    if (entry->method == STORED || !packed.size)
        return (*blob = sc_blob_borrow(context, zip->blob, packed)) ? SCRIM_OK : SCRIM_ERROR_MEMORY;
    scrim_status status = expand(context, entry, packed, label, blob, error);
    sc_blob_evict(zip->blob, packed);
    return status;
}

/* Writing the three encodings, with no white space: some readers allow none. */
#include "base/number.h"
#include "base/utf8.h"
#include "grid/llsd/reader.h"

typedef struct llsd_writer {
    sc_text out;
    scrim_llsd_encoding encoding;
    scrim_error *error;
} llsd_writer;

static void add_number(sc_text *out, uint64_t number, size_t size, bool big_endian)
{
    for (size_t i = 0; i < size; i++)
        sc_text_add_char(out, (char)(number >> 8 * (big_endian ? size - 1 - i : i)));
}

static void add_counted(sc_text *out, char marker, uint32_t count)
{
    sc_text_add_char(out, marker);
    add_number(out, count, 4, true);
}

static void add_binary_scalar(sc_text *out, const scrim_llsd *value)
{
    char marker = "!0irusdlb"[value->type];
    uint64_t bits;
    switch (value->type) {
    case SCRIM_LLSD_UNDEF:
        sc_text_add_char(out, marker);
        break;
    case SCRIM_LLSD_BOOLEAN:
        sc_text_add_char(out, value->boolean ? '1' : '0');
        break;
    case SCRIM_LLSD_INTEGER:
        add_counted(out, marker, (uint32_t)value->integer);
        break;
    case SCRIM_LLSD_REAL:
    case SCRIM_LLSD_DATE:
        memcpy(&bits, &value->real, sizeof bits);
        sc_text_add_char(out, marker);
        add_number(out, bits, sizeof bits, value->type == SCRIM_LLSD_REAL);
        break;
    case SCRIM_LLSD_UUID:
        sc_text_add_char(out, marker);
        sc_text_add(out, (sc_str){(const char *)value->uuid.bytes, sizeof value->uuid});
        break;
    default:
        add_counted(out, marker, value->count);
        sc_text_add(out, (sc_str){value->text, value->count});
    }
}

/* The size of the character at `at`, or 0 if XML cannot hold it. */
static size_t xml_character(sc_str text, size_t at)
{
    uint8_t byte = (uint8_t)text.data[at];
    if (byte < ' ')
        return byte == '\t' || byte == '\n' || byte == '\r';
    size_t size = sc_utf8_size(text, at);
    sc_str character = {text.data + at, size};
    return sc_str_equal(character, SC_STR("\xEF\xBF\xBE")) || sc_str_equal(character, SC_STR("\xEF\xBF\xBF"))
               ? 0
               : size;
}

/* Notation often travels inside XML, so it escapes all that XML cannot hold. */
static void add_quoted(sc_text *out, sc_str text, char quote)
{
    sc_text_add_char(out, quote);
    for (size_t at = 0, size; at < text.size; at += SC_MAX(size, 1)) {
        char c = text.data[at];
        size = xml_character(text, at);
        if (c == quote || c == '\\' || c == '\n')
            sc_text_format(out, "\\%c", c == '\n' ? 'n' : c);
        else if (!size || (uint8_t)c < ' ' || c == 0x7F)
            sc_text_format(out, "\\x%02x", (uint8_t)c);
        else
            sc_text_add(out, (sc_str){text.data + at, size});
    }
    sc_text_add_char(out, quote);
}

static scrim_status add_xml_text(llsd_writer *writer, sc_str text, uint32_t offset)
{
    for (size_t at = 0, size; at < text.size; at += size) {
        char c = text.data[at];
        size = xml_character(text, at);
        if (!size)
            return sc_grid_malformed(
                writer->error, offset,
                "XML cannot hold the byte 0x%02x in a string or key; binary and notation can", (uint8_t)c);
        const char *entity = c == '<'    ? "&lt;"
                             : c == '>'  ? "&gt;"
                             : c == '&'  ? "&amp;"
                             : c == '\r' ? "&#13;"
                                         : NULL;
        sc_text_add(&writer->out, entity ? sc_str_from(entity) : (sc_str){text.data + at, size});
    }
    return SCRIM_OK;
}

/* What stands between a scalar's tags, or after its letter. */
static scrim_status add_scalar_text(llsd_writer *writer, const scrim_llsd *value)
{
    sc_text *out = &writer->out;
    switch (value->type) {
    case SCRIM_LLSD_BOOLEAN:
        sc_text_add(out, value->boolean ? SC_STR("true") : SC_STR("false"));
        break;
    case SCRIM_LLSD_INTEGER:
        sc_text_add_int(out, value->integer);
        break;
    case SCRIM_LLSD_REAL:
        sc_text_add_double(out, value->real);
        break;
    case SCRIM_LLSD_UUID:
        sc_text_add(out, sc_str_from(SC_UUID_TEXT(value->uuid)));
        break;
    case SCRIM_LLSD_DATE:
        if (!sc_llsd_add_date(out, value->real))
            return sc_grid_malformed(writer->error, value->offset,
                                     "only binary can hold a date outside the years 0 to 9999");
        break;
    case SCRIM_LLSD_BINARY:
        sc_text_add_base64(out, (sc_str){value->text, value->count});
        break;
    case SCRIM_LLSD_STRING:
    case SCRIM_LLSD_URI:
        if (writer->encoding == SCRIM_LLSD_AS_XML)
            return add_xml_text(writer, (sc_str){value->text, value->count}, value->offset);
        add_quoted(out, (sc_str){value->text, value->count}, value->type == SCRIM_LLSD_URI ? '"' : '\'');
        break;
    default:
        break;
    }
    return SCRIM_OK;
}

static scrim_status add_key(llsd_writer *writer, const scrim_llsd_member *member)
{
    sc_text *out = &writer->out;
    sc_str key = {member->key, member->key_size};
    if (writer->encoding == SCRIM_LLSD_AS_BINARY) {
        add_counted(out, 'k', member->key_size);
        sc_text_add(out, key);
    } else if (writer->encoding == SCRIM_LLSD_AS_XML) {
        sc_text_add(out, SC_STR("<key>"));
        SC_TRY(add_xml_text(writer, key, member->value.offset));
        sc_text_add(out, SC_STR("</key>"));
    } else {
        add_quoted(out, key, '\'');
        sc_text_add_char(out, ':');
    }
    return SCRIM_OK;
}

static scrim_status add_value(llsd_writer *writer, const scrim_llsd *value, uint32_t depth);

static scrim_status add_contents(llsd_writer *writer, const scrim_llsd *value, uint32_t depth)
{
    if (value->type < SCRIM_LLSD_ARRAY)
        return add_scalar_text(writer, value);
    SC_TRY(sc_llsd_check_depth(writer->out.context, ++depth, writer->error));
    for (uint32_t i = 0; i < value->count; i++) {
        if (i && writer->encoding == SCRIM_LLSD_AS_NOTATION)
            sc_text_add_char(&writer->out, ',');
        if (value->type == SCRIM_LLSD_MAP)
            SC_TRY(add_key(writer, &value->members[i]));
        SC_TRY(add_value(writer, value->type == SCRIM_LLSD_MAP ? &value->members[i].value : &value->items[i],
                         depth));
    }
    return writer->out.status;
}

static scrim_status add_value(llsd_writer *writer, const scrim_llsd *value, uint32_t depth)
{
    static const char *const openers[] = {"!", "", "i", "r", "u", "", "d\"", "l", "b64\"", "[", "{"};
    static const char *const closers[] = {"", "", "", "", "", "", "\"", "", "\"", "]", "}"};
    sc_text *out = &writer->out;
    scrim_llsd_type type = value->type;
    if ((unsigned)type > SCRIM_LLSD_MAP)
        return sc_fail(writer->error, SCRIM_ERROR_ARGUMENT, "an LLSD value has no such type");
    if (writer->encoding == SCRIM_LLSD_AS_XML) {
        sc_text_format(out, type == SCRIM_LLSD_UNDEF ? "<%s/>" : "<%s>", sc_llsd_elements[type]);
        SC_TRY(add_contents(writer, value, depth));
        if (type != SCRIM_LLSD_UNDEF)
            sc_text_format(out, "</%s>", sc_llsd_elements[type]);
    } else if (writer->encoding == SCRIM_LLSD_AS_BINARY && type < SCRIM_LLSD_ARRAY) {
        add_binary_scalar(out, value);
    } else {
        sc_text_add(out, sc_str_from(openers[type]));
        if (writer->encoding == SCRIM_LLSD_AS_BINARY)
            add_number(out, value->count, 4, true);
        SC_TRY(add_contents(writer, value, depth));
        sc_text_add(out, sc_str_from(closers[type]));
    }
    return SCRIM_OK;
}

scrim_status scrim_llsd_write(scrim_context *context, const scrim_llsd *value, scrim_llsd_encoding encoding,
                              bool with_header, scrim_writer writer, scrim_error *error)
{
    static const char *const headers[] = {NULL, "LLSD/Binary", "LLSD/XML", "llsd/notation"};
    if (encoding < SCRIM_LLSD_AS_BINARY || encoding > SCRIM_LLSD_AS_NOTATION)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "LLSD is written as binary, XML or notation");
    llsd_writer state = {.encoding = encoding, .error = error};
    sc_text_init(&state.out, context);
    if (with_header)
        sc_text_format(&state.out, "<? %s ?>\n", headers[encoding]);
    if (encoding == SCRIM_LLSD_AS_XML)
        sc_text_add(&state.out, SC_STR("<llsd>"));
    scrim_status status = add_value(&state, value, 0);
    if (encoding == SCRIM_LLSD_AS_XML)
        sc_text_add(&state.out, SC_STR("</llsd>"));
    return sc_grid_deliver(&state.out, status, writer, error);
}

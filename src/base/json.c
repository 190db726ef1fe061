#include "base/json.h"

#include <math.h>

#include "base/number.h"
#include "base/utf8.h"

static void break_line(sc_json *json)
{
    if (!json->indented)
        return;
    sc_text_add_char(json->out, '\n');
    for (uint32_t i = 0; i < json->depth; i++)
        sc_text_add(json->out, SC_STR("  "));
}

static void begin_item(sc_json *json)
{
    if (json->depth && !json->has_key) {
        if (json->has_items)
            sc_text_add_char(json->out, ',');
        break_line(json);
    }
    json->has_key = false;
    json->has_items = true;
}

void sc_json_raw(sc_json *json, sc_str text)
{
    begin_item(json);
    sc_text_add(json->out, text);
}

static void begin(sc_json *json, sc_str bracket)
{
    sc_json_raw(json, bracket);
    json->depth++;
    json->has_items = false;
}

static void end(sc_json *json, char bracket)
{
    assert(json->depth && !json->has_key);
    json->depth--;
    if (json->has_items)
        break_line(json);
    sc_text_add_char(json->out, bracket);
    json->has_items = true;
}

void sc_json_begin_object(sc_json *json)
{
    begin(json, SC_STR("{"));
}

void sc_json_end_object(sc_json *json)
{
    end(json, '}');
}

void sc_json_begin_array(sc_json *json)
{
    begin(json, SC_STR("["));
}

void sc_json_end_array(sc_json *json)
{
    end(json, ']');
}

sc_json *sc_json_key(sc_json *json, const char *key)
{
    sc_json_string(json, key);
    sc_text_add_char(json->out, ':');
    if (json->indented)
        sc_text_add_char(json->out, ' ');
    json->has_key = true;
    return json;
}

static void add_escaped(sc_text *out, unsigned char byte)
{
    if (byte >= 0x80) {
        sc_text_add(out, SC_STR("\xEF\xBF\xBD"));
    } else if (byte >= ' ' || byte == '\n' || byte == '\t') {
        char escape[] = {'\\', (char)(byte == '\n' ? 'n' : byte == '\t' ? 't' : byte)};
        sc_text_add(out, (sc_str){escape, sizeof escape});
    } else {
        char escape[] = {'\\', 'u', '0', '0', (char)('0' + byte / 16), "0123456789abcdef"[byte % 16]};
        sc_text_add(out, (sc_str){escape, sizeof escape});
    }
}

/* Most strings are short names, which one pass can quote. False, adding nothing, for any other. */
static bool add_plain(sc_text *out, sc_str text)
{
    enum { LONGEST = 256 };
    char *room = text.size <= LONGEST ? sc_text_reserve(out, text.size + 2) : NULL;
    if (!room)
        return false;
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (byte <= '"' || byte >= 0x80 || byte == '\\')
            return false;
        room[i + 1] = (char)byte;
    }
    room[0] = room[text.size + 1] = '"';
    out->size += text.size + 2;
    return true;
}

void sc_json_str(sc_json *json, sc_str text)
{
    begin_item(json);
    if (add_plain(json->out, text))
        return;
    sc_text_add_char(json->out, '"');
    size_t plain = 0;
    for (size_t at = 0; at < text.size;) {
        unsigned char byte = (unsigned char)text.data[at];
        size_t size = byte < ' ' || byte == '"' || byte == '\\' ? 0 : sc_utf8_size(text, at);
        at += size;
        if (!size) {
            sc_text_add(json->out, sc_str_slice(text, plain, at));
            add_escaped(json->out, byte);
            plain = ++at;
        }
    }
    if (plain < text.size)
        sc_text_add(json->out, sc_str_slice(text, plain, text.size));
    sc_text_add_char(json->out, '"');
}

void sc_json_string(sc_json *json, const char *text)
{
    sc_json_str(json, sc_str_from(text));
}

void sc_json_double(sc_json *json, double value)
{
    char text[SC_NUMBER_SIZE];
    sc_json_raw(json, isfinite(value) ? (sc_str){text, sc_format_double(text, value)} : SC_STR("null"));
}

void sc_json_float(sc_json *json, float value)
{
    char text[SC_NUMBER_SIZE];
    sc_json_raw(json, isfinite(value) ? (sc_str){text, sc_format_float(text, value)} : SC_STR("null"));
}

void sc_json_floats(sc_json *json, const float *numbers, size_t count)
{
    sc_json_begin_array(json);
    for (size_t i = 0; i < count; i++)
        sc_json_float(json, numbers[i]);
    sc_json_end_array(json);
}

void sc_json_int(sc_json *json, int64_t value)
{
    char text[SC_NUMBER_SIZE];
    sc_json_raw(json, (sc_str){text, sc_format_int(text, value)});
}

void sc_json_uint(sc_json *json, uint64_t value)
{
    char text[SC_NUMBER_SIZE];
    sc_json_raw(json, (sc_str){text, sc_format_uint(text, value)});
}

void sc_json_bool(sc_json *json, bool value)
{
    sc_json_raw(json, value ? SC_STR("true") : SC_STR("false"));
}

void sc_json_null(sc_json *json)
{
    sc_json_raw(json, SC_STR("null"));
}

#include "wording.h"

bool app_is_control(app_utf8_state *state, sc_str text, size_t at)
{
    unsigned char byte = (unsigned char)text.data[at];
    bool continues = state->awaited && (byte & 0xC0) == 0x80;
    bool control = byte < 0x20 || (byte >= 0x7F && byte < 0xA0 && (!continues || state->lead == 0xC2)) ||
                   (byte == 0xC2 && at + 1 < text.size && (unsigned char)text.data[at + 1] < 0xA0);
    if (continues)
        state->awaited--;
    else
        *state = (app_utf8_state){byte, (unsigned char)((byte >= 0xC2) + (byte >= 0xE0) + (byte >= 0xF0))};
    return control;
}

void app_add_printable(sc_text *out, const char *text)
{
    app_utf8_state state = {0};
    sc_str all = sc_str_from(text);
    for (size_t i = 0; i < all.size; i++) {
        if (app_is_control(&state, all, i))
            sc_text_format(out, "\\x%02x", (unsigned char)text[i]);
        else
            sc_text_add_char(out, text[i]);
    }
}

static void add_grouped(sc_text *out, uint64_t number)
{
    if (number >= 1000)
        add_grouped(out, number / 1000);
    sc_text_format(out, number >= 1000 ? ",%03u" : "%u", (unsigned)(number % 1000));
}

void app_add_count(sc_text *out, uint64_t count, const char *one, const char *many)
{
    add_grouped(out, count);
    sc_text_format(out, " %s", count == 1 ? one : many);
}

void app_add_place(sc_text *out, const char *file, uint32_t line)
{
    app_add_printable(out, file);
    if (line)
        sc_text_format(out, ":%u", line);
}

void app_json_line(sc_json *json, uint32_t line)
{
    if (line)
        sc_json_uint(sc_json_key(json, "line"), line);
    else
        sc_json_null(sc_json_key(json, "line"));
}

void app_add_diagnostic(sc_text *out, const scrim_diagnostic *diagnostic)
{
    app_add_place(out, diagnostic->file, diagnostic->line);
    sc_text_add(out, *diagnostic->file ? SC_STR(": ") : SC_STR(""));
    app_add_printable(out, diagnostic->path);
    sc_text_add(out, *diagnostic->path ? SC_STR(": ") : SC_STR(""));
    app_add_printable(out, diagnostic->message);
}

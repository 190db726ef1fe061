/* The notation encoding, which is like JSON with a letter before each scalar. */
#include "grid/llsd/reader.h"

/* NUL at the end. */
static char peek(const sc_llsd_reader *reader)
{
    return (char)(reader->at < reader->input.size ? reader->input.data[reader->at] : 0);
}

static char peek_token(sc_llsd_reader *reader)
{
    while (sc_llsd_is_space(peek(reader)))
        reader->at++;
    return peek(reader);
}

static scrim_status expected(const sc_llsd_reader *reader, const char *what)
{
    return sc_grid_malformed(reader->error, reader->at, "%s%s is expected",
                             reader->at == reader->input.size ? "the LLSD ends where " : "", what);
}

static bool is_quote(char c)
{
    return c == '\'' || c == '"';
}

static sc_str take_word(sc_llsd_reader *reader)
{
    size_t start = reader->at;
    while (peek(reader) > ' ' && !strchr(",:[]{}()'\"", peek(reader)))
        reader->at++;
    return sc_str_slice(reader->input, start, reader->at);
}

/* What is between the quotes, still escaped. */
static scrim_status take_quoted(sc_llsd_reader *reader, sc_str *inside)
{
    char quote = peek(reader);
    size_t start = reader->at + 1, end = start;
    *inside = SC_STR("");
    if (!is_quote(quote))
        return expected(reader, "a quote");
    while (end < reader->input.size && reader->input.data[end] != quote)
        end += reader->input.data[end] == '\\' ? 2 : 1;
    if (end >= reader->input.size)
        return sc_grid_malformed(reader->error, reader->at, "a string is not closed");
    *inside = sc_str_slice(reader->input, start, end);
    reader->at = end + 1;
    return SCRIM_OK;
}

scrim_status sc_llsd_read_quoted(sc_llsd_reader *reader, scrim_llsd *value)
{
    static const char letters[] = "abfnrtv", controls[] = "\a\b\f\n\r\t\v";
    size_t start = reader->at + 1;
    sc_str inside;
    SC_TRY(take_quoted(reader, &inside));
    char *out = sc_arena_alloc(reader->arena, inside.size + 1);
    if (!out)
        return SCRIM_ERROR_MEMORY;
    value->text = out;
    for (size_t i = 0; i < inside.size; i++) {
        char c = inside.data[i];
        if (c == '\\' && inside.data[++i] == 'x') {
            int high = i + 2 < inside.size ? sc_hex_digit(inside.data[i + 1]) : -1;
            int low = high < 0 ? -1 : sc_hex_digit(inside.data[i + 2]);
            if (low < 0)
                return sc_grid_malformed(reader->error, start + i - 1, "\\x needs two hexadecimal digits");
            c = (char)(high << 4 | low);
            i += 2;
        } else if (c == '\\') {
            const char *letter = memchr(letters, inside.data[i], sizeof letters - 1);
            c = *(letter ? &controls[letter - letters] : &inside.data[i]);
        }
        *out++ = c;
    }
    *out = '\0';
    value->count = (uint32_t)(out - value->text);
    return SCRIM_OK;
}

/* (N)"N bytes" */
static scrim_status read_counted(sc_llsd_reader *reader, scrim_llsd *value)
{
    scrim_llsd size = {.type = SCRIM_LLSD_INTEGER};
    if (peek(reader) != '(')
        return expected(reader, "'('");
    size_t place = ++reader->at;
    sc_str digits = take_word(reader);
    if (!digits.size || sc_llsd_parse_scalar(digits, &size) || size.integer < 0 || peek(reader) != ')')
        return sc_grid_malformed(reader->error, place, "a length is malformed");
    reader->at++;
    char quote = peek(reader);
    if (!is_quote(quote))
        return expected(reader, "a quote");
    size_t start = ++reader->at;
    if ((size_t)size.integer >= reader->input.size - start)
        return sc_grid_malformed(reader->error, place, "a length runs past the end");
    reader->at += (size_t)size.integer;
    if (peek(reader) != quote)
        return expected(reader, "the closing quote");
    return sc_llsd_set_text(reader, value, sc_str_slice(reader->input, start, reader->at++));
}

static scrim_status read_bytes(sc_llsd_reader *reader, scrim_llsd *value)
{
    sc_str base = take_word(reader), digits;
    if (!base.size)
        return read_counted(reader, value);
    if (!sc_llsd_is_word(base, "16") && !sc_llsd_is_word(base, "64"))
        return sc_grid_malformed(reader->error, value->offset, "a binary is in neither base 16 nor base 64");
    SC_TRY(take_quoted(reader, &digits));
    return sc_llsd_set_decoded(reader, value, digits, base.data[0] == '1' ? 16 : 64);
}

static scrim_status read_scalar(sc_llsd_reader *reader, scrim_llsd *value)
{
    sc_str text;
    if (value->type == SCRIM_LLSD_DATE)
        SC_TRY(take_quoted(reader, &text));
    else if (!(text = take_word(reader)).size)
        return expected(reader, value->type == SCRIM_LLSD_UUID ? "a UUID" : "a number");
    const char *fault = sc_llsd_parse_scalar(text, value);
    return fault ? sc_grid_malformed(reader->error, value->offset, "%s", fault) : SCRIM_OK;
}

static scrim_status read_key(sc_llsd_reader *reader, scrim_llsd *key)
{
    if (peek(reader) != 's' && !is_quote(peek(reader)))
        return expected(reader, "a key");
    SC_TRY(sc_llsd_read_notation(reader, key));
    if (peek_token(reader) != ':')
        return expected(reader, "':'");
    reader->at++;
    return SCRIM_OK;
}

static scrim_status read_container(sc_llsd_reader *reader, scrim_llsd *container)
{
    bool is_map = container->type == SCRIM_LLSD_MAP;
    char closer = is_map ? '}' : ']';
    SC_TRY(sc_llsd_open(reader, container));
    while (peek_token(reader) != closer) {
        scrim_llsd key = {0}, value;
        if (is_map)
            SC_TRY(read_key(reader, &key));
        SC_TRY(sc_llsd_read_notation(reader, &value));
        SC_TRY(sc_llsd_add(reader, container, &key, &value));
        if (peek_token(reader) == ',')
            reader->at++;
        else if (peek(reader) != closer)
            return expected(reader, is_map ? "',' or '}'" : "',' or ']'");
    }
    reader->at++;
    return sc_llsd_close(reader, container);
}

scrim_status sc_llsd_read_notation(sc_llsd_reader *reader, scrim_llsd *value)
{
    static const char markers[] = "!tirusdlb[{"; /* by type */
    char c = peek_token(reader);
    *value = (scrim_llsd){.type = SCRIM_LLSD_STRING, .offset = (uint32_t)reader->at};
    if (is_quote(c))
        return sc_llsd_read_quoted(reader, value);
    if (c && strchr("01tTfF", c)) {
        value->type = SCRIM_LLSD_BOOLEAN;
        return read_scalar(reader, value);
    }
    const char *marker = memchr(markers, c, sizeof markers - 1);
    if (!marker)
        return expected(reader, "an LLSD value");
    value->type = (scrim_llsd_type)(marker - markers);
    reader->at++;
    switch (value->type) {
    case SCRIM_LLSD_UNDEF:
        return SCRIM_OK;
    case SCRIM_LLSD_STRING:
        return read_counted(reader, value);
    case SCRIM_LLSD_URI:
        return sc_llsd_read_quoted(reader, value);
    case SCRIM_LLSD_BINARY:
        return read_bytes(reader, value);
    case SCRIM_LLSD_ARRAY:
    case SCRIM_LLSD_MAP:
        return read_container(reader, value);
    default:
        return read_scalar(reader, value);
    }
}

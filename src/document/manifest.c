/* Enough of TOML to find where each statement ends, and to read the strings that are wanted. */
#include "document/manifest.h"

#include "base/error.h"
#include "base/utf8.h"
#include "format/usda/encoding.h"

typedef struct scanner {
    sc_str text;
    size_t at;
    const char *fault;
} scanner;

static char peek(const scanner *s)
{
    return (char)(s->at < s->text.size ? s->text.data[s->at] : '\n');
}

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static bool accept(scanner *s, sc_str word)
{
    bool found = sc_str_starts(sc_str_slice(s->text, s->at, s->text.size), word);
    s->at += found ? word.size : 0;
    return found;
}

static void skip_blanks(scanner *s)
{
    while (is_one_of(peek(s), " \t"))
        s->at++;
    if (peek(s) == '#')
        while (!is_one_of(peek(s), "\r\n"))
            s->at++;
}

static void read_escape(scanner *s, sc_text *out)
{
    static const char letters[] = "btnfr", meanings[] = "\b\t\n\f\r", digits[] = "0123456789abcdef";
    char letter = peek(s), encoded[4];
    s->at += s->at < s->text.size;
    if (letter != 'u' && letter != 'U') {
        sc_text_add(
            out,
            (sc_str){is_one_of(letter, letters) ? &meanings[strchr(letters, letter) - letters] : &letter, 1});
        return;
    }
    uint32_t character = 0;
    for (int left = letter == 'u' ? 4 : 8; left && is_one_of((char)(peek(s) | 0x20), digits); left--)
        character = character << 4 | (uint32_t)(strchr(digits, s->text.data[s->at++] | 0x20) - digits);
    sc_text_add(out, (sc_str){encoded, sc_utf8_encode(encoded, SC_MIN(character, 0x10FFFF))});
}

static void read_string(scanner *s, sc_text *out)
{
    size_t start = s->at;
    sc_str quote = peek(s) == '"' ? SC_STR("\"\"\"") : SC_STR("'''");
    if (!accept(s, quote))
        s->at += quote.size = 1;
    while (!accept(s, quote)) {
        char c = peek(s);
        if (s->at == s->text.size || (quote.size == 1 && is_one_of(c, "\r\n"))) {
            s->at = start;
            s->fault = "this string does not end";
            return;
        }
        s->at++;
        if (c == '\\' && quote.data[0] == '"')
            read_escape(s, out);
        else
            sc_text_add_char(out, c);
    }
    /* A long string may end in one or two of its own quotes. */
    while (quote.size == 3 && peek(s) == quote.data[0])
        sc_text_add_char(out, s->text.data[s->at++]);
}

/* A dotted key, without its quotes and blanks, up to and past `closer`. */
static void read_key(scanner *s, char closer, sc_text *out)
{
    for (skip_blanks(s); !s->fault && peek(s) != closer; skip_blanks(s)) {
        if (is_one_of(peek(s), "\r\n"))
            s->fault = closer == '=' ? "expected `=`" : "expected `]`";
        else if (is_one_of(peek(s), "\"'"))
            read_string(s, out);
        else
            sc_text_add_char(out, s->text.data[s->at++]);
    }
    s->at += !s->fault;
}

/* Up to the end of the statement. True if it is one string, which is left in `out`. */
static bool read_value(scanner *s, sc_text *out)
{
    size_t depth = 0, parts = 0, strings = 0;
    for (skip_blanks(s); !s->fault && s->at < s->text.size && (depth || !is_one_of(peek(s), "\r\n"));
         skip_blanks(s), parts++) {
        char c = peek(s);
        if (is_one_of(c, "\"'")) {
            read_string(s, out);
            strings++;
            continue;
        }
        depth += is_one_of(c, "[{");
        depth -= depth && is_one_of(c, "]}");
        s->at++;
    }
    return parts == 1 && strings == 1;
}

static sc_token *field_for(sc_manifest *manifest, sc_str key)
{
    if (sc_str_starts(key, SC_STR("twin.")))
        key = sc_str_slice(key, strlen("twin."), key.size);
    if (sc_str_equal(key, SC_STR("default_scene")) || sc_str_equal(key, SC_STR("usd.default_scene")))
        return &manifest->default_scene;
    return sc_str_equal(key, SC_STR("name")) ? &manifest->name : NULL;
}

/* `version` is the project's own, so the manifest's is `format` in `[scrim]`. */
static void check_format(scanner *s)
{
    skip_blanks(s);
    scanner after = *s;
    bool is_first = accept(&after, SC_STR("1"));
    skip_blanks(&after);
    if (!s->fault && !(is_first && is_one_of(peek(&after), "\r\n")))
        s->fault = "this scrim reads only format 1; open the Twin with a newer one";
}

static void read_statements(scanner *s, sc_text *key, sc_text *value, sc_manifest *manifest)
{
    size_t table = 0; /* the length of its name and a dot, with which `key` starts */
    for (skip_blanks(s); !s->fault && s->at < s->text.size; skip_blanks(s)) {
        value->size = 0;
        if (is_one_of(peek(s), "\r\n")) {
            s->at++;
        } else if (accept(s, SC_STR("["))) {
            key->size = 0;
            read_key(s, ']', key);
            sc_text_add_char(key, '.');
            table = key->size;
            (void)read_value(s, value);
        } else {
            key->size = table;
            read_key(s, '=', key);
            if (sc_str_equal(sc_text_str(key), SC_STR("scrim.format")))
                check_format(s);
            sc_token *field = field_for(manifest, sc_text_str(key));
            bool is_string = read_value(s, value);
            if (field && is_string)
                *field = sc_token_from(key->context, sc_text_str(value));
            else if (field && !s->fault)
                s->fault = "expected a string in quotes";
        }
    }
}

scrim_status sc_manifest_read(scrim_context *context, const char *file, sc_str text, sc_manifest *manifest,
                              scrim_error *error)
{
    unsigned mark = sc_mark(context);
    sc_text converted, key, value;
    sc_text_init(&converted, context);
    sc_text_init(&key, context);
    sc_text_init(&value, context);
    scanner s = {.text = sc_usda_decode(text, &converted)};
    *manifest = (sc_manifest){0};
    read_statements(&s, &key, &value, manifest);
    if (s.fault) {
        sc_fail(error, SCRIM_ERROR_FORMAT, "%s", s.fault);
        sc_error_in_text(error, file, s.text, s.at);
    }
    sc_text_release(&converted);
    sc_text_release(&key);
    sc_text_release(&value);
    return sc_check(context, mark, s.fault ? SCRIM_ERROR_FORMAT : SCRIM_OK, error);
}

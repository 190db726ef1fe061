/* The tokens of text layers: blanks, names, strings, asset paths and scene paths; and the report of one that
 * is wrong. */
#include "base/error.h"
#include "format/usda/reader.h"
#include "format/usda/syntax.h"

enum { LONGEST_QUOTE = 40 };

static void locate_error(sc_usda_reader *r, const char *where)
{
    if (!r->error)
        return;
    for (char *at = r->error->message; *at; at++) /* it may quote a string with line breaks */
        if ((unsigned char)*at < ' ')
            *at = '?';
    sc_error_in_text(r->error, sc_token_text(r->context, r->layer->location), r->text,
                     (size_t)(where - r->text.data));
}

void sc_usda_fail(sc_usda_reader *r, const char *where, const char *format, ...)
{
    r->at = r->previous = r->end;
    if (r->status != SCRIM_OK)
        return;
    va_list arguments;
    va_start(arguments, format);
    r->status = sc_vfail(r->error, SCRIM_ERROR_FORMAT, format, arguments);
    va_end(arguments);
    locate_error(r, where);
}

void sc_usda_fail_nesting(sc_usda_reader *r, const char *where)
{
    r->at = r->previous = r->end;
    if (r->status != SCRIM_OK)
        return;
    r->status = sc_fail_limit(r->context, r->error, SCRIM_LIMIT_NESTING, "this is nested too deeply");
    locate_error(r, where);
}

static bool is_line_break(char c)
{
    return c == '\n' || c == '\r';
}

void sc_usda_expected(sc_usda_reader *r, const char *what)
{
    int size = 0;
    while (size < LONGEST_QUOTE && size < r->end - r->at && (unsigned char)r->at[size] > ' ')
        size++;
    if (r->at == r->end)
        sc_usda_fail(r, r->at, "expected %s, but the file ends here", what);
    else if (size)
        sc_usda_fail(r, r->at, "expected %s, found `%.*s`", what, size, r->at);
    else
        sc_usda_fail(r, r->at, "expected %s, found the byte 0x%02X", what, (unsigned)*r->at);
}

/* How many times, up to `most`, the text at `at` repeats `c`. */
static size_t run_of(const sc_usda_reader *r, const char *at, char c, size_t most)
{
    size_t count = 0;
    while (count < most && at + count < r->end && at[count] == c)
        count++;
    return count;
}

static const char *skip_block_comment(sc_usda_reader *r, const char *begin)
{
    for (const char *at = begin + 2; r->end - at >= 2; at++)
        if (at[0] == '*' && at[1] == '/')
            return at + 2;
    sc_usda_fail(r, begin, "this comment is never closed");
    return r->end;
}

void sc_usda_advance(sc_usda_reader *r, const char *to)
{
    if (r->status != SCRIM_OK)
        return;
    r->previous = to;
    while (to < r->end) {
        if (*to == ' ' || (*to >= '\t' && *to <= '\r')) {
            to++;
        } else if (*to == '#' || (*to == '/' && run_of(r, to + 1, '/', 1))) {
            while (to < r->end && !is_line_break(*to))
                to++;
        } else if (*to == '/' && run_of(r, to + 1, '*', 1)) {
            to = skip_block_comment(r, to);
        } else if (sc_usda_is_no_break_space(to, r->end)) {
            to += 2;
        } else {
            break;
        }
    }
    r->at = to;
}

bool sc_usda_on_new_line(const sc_usda_reader *r)
{
    for (const char *at = r->previous; at < r->at; at++)
        if (is_line_break(*at))
            return true;
    return false;
}

bool sc_usda_accept(sc_usda_reader *r, char c)
{
    if (sc_usda_peek(r) != c)
        return false;
    sc_usda_advance(r, r->at + 1);
    return true;
}

void sc_usda_expect(sc_usda_reader *r, char c)
{
    if (!sc_usda_accept(r, c))
        sc_usda_expected(r, (char[]){'`', c, '`', '\0'});
}

sc_str sc_usda_name(sc_usda_reader *r, char joiner, const char *what)
{
    sc_str name = {r->at, sc_usda_name_size((sc_str){r->at, (size_t)(r->end - r->at)}, joiner)};
    if (name.size)
        sc_usda_advance(r, name.data + name.size);
    else
        sc_usda_expected(r, what);
    return name;
}

bool sc_usda_accept_word(sc_usda_reader *r, const char *word)
{
    const char *at = r->at;
    for (; *word > ' '; word++, at++)
        if (at == r->end || *at != *word)
            return false;
    if (sc_usda_continues_name(at, r->end))
        return false;
    sc_usda_advance(r, at);
    return true;
}

int sc_usda_accept_choice(sc_usda_reader *r, const char *words)
{
    for (int index = 0; *words; index++) {
        if (sc_usda_accept_word(r, words))
            return index;
        while (*words++ != ' ')
            continue;
    }
    return -1;
}

int sc_usda_choice(sc_usda_reader *r, const char *words, const char *what)
{
    int index = sc_usda_accept_choice(r, words);
    if (index < 0)
        sc_usda_expected(r, what);
    return SC_MAX(index, 0);
}

/* Takes up to `most` digits of a character code. */
static char character_code(sc_str text, size_t *at, unsigned base, int most)
{
    unsigned code = 0;
    for (; most > 0 && *at < text.size; most--, ++*at) {
        char c = text.data[*at];
        unsigned digit = sc_usda_is_digit(c) ? (unsigned)(c - '0') : ((unsigned)(c | 0x20) - 'a') % 128 + 10;
        if (digit >= base || c < '0')
            break;
        code = code * base + digit;
    }
    return (char)code;
}

static char escaped_character(sc_str text, size_t *at)
{
    static const char letters[] = "abtnvfr"; /* the codes from 7 */
    char c = text.data[*at];
    if (c >= '0' && c <= '7')
        return character_code(text, at, 8, 3);
    ++*at;
    if (c == 'x')
        return character_code(text, at, 16, 2);
    const char *letter = memchr(letters, c, sizeof letters - 1);
    return (char)(letter ? '\a' + (letter - letters) : c);
}

/* As in OpenUSD, a NUL ends the string. */
static sc_str unescape(sc_usda_reader *r, sc_str text)
{
    r->unescaped.size = 0;
    char *out = sc_text_reserve(&r->unescaped, text.size);
    size_t size = 0;
    for (size_t at = 0; out && at < text.size;) {
        char c = text.data[at++];
        if (c == '\\' && text.data[at] == '\r')
            continue;
        if (c == '\\') {
            c = escaped_character(text, &at);
        } else if (c == '\r') {
            c = '\n';
            at += at < text.size && text.data[at] == '\n';
        }
        if (!c)
            break;
        out[size++] = c;
    }
    return size ? (sc_str){out, size} : SC_STR("");
}

sc_str sc_usda_string(sc_usda_reader *r)
{
    if (!sc_usda_at_string(r)) {
        sc_usda_expected(r, "a string in quotes");
        return SC_STR("");
    }
    char quote = *r->at;
    size_t quotes = run_of(r, r->at, quote, 3) == 3 ? 3 : 1;
    bool plain = true;
    for (const char *begin = r->at + quotes, *at = begin; at < r->end; at++) {
        if (*at == quote && run_of(r, at, quote, quotes) == quotes) {
            sc_str text = {begin, (size_t)(at - begin)};
            sc_usda_advance(r, at + quotes);
            return plain ? text : unescape(r, text);
        }
        if (*at != '\\' && (unsigned char)*at > '\r')
            continue;
        if (quotes == 1 && is_line_break(*at))
            break;
        plain &= *at == '\n' || *at == '\t';
        if (*at == '\\' && at + 1 < r->end)
            at += 1 + (at[1] == '\r' && run_of(r, at + 2, '\n', 1));
    }
    sc_usda_fail(r, r->at, "this string is never closed");
    return SC_STR("");
}

sc_token sc_usda_token(sc_usda_reader *r)
{
    return sc_token_from(r->context, sc_usda_string(r));
}

sc_token sc_usda_key_token(sc_usda_reader *r)
{
    return sc_token_from(r->context,
                         sc_usda_at_string(r) ? sc_usda_string(r) : sc_usda_name(r, ':', "a key"));
}

/* The text from the cursor's bracket to `closer`, which must be on the same line. */
static sc_str bracketed(sc_usda_reader *r, char closer, const char *what)
{
    const char *begin = r->at + 1;
    for (const char *at = begin; at < r->end && *at && !is_line_break(*at); at++) {
        if (*at == closer) {
            sc_usda_advance(r, at + 1);
            return (sc_str){begin, (size_t)(at - begin)};
        }
    }
    sc_usda_fail(r, r->at, "this %s has no closing `%c`", what, closer);
    return SC_STR("");
}

static sc_str tripled_asset(sc_usda_reader *r)
{
    r->unescaped.size = 0;
    for (const char *at = r->at + 3; at < r->end && *at && !is_line_break(*at); at++) {
        size_t signs = run_of(r, at, '@', 5);
        if (signs >= 3) {
            sc_text_add(&r->unescaped, (sc_str){at, signs - 3});
            sc_usda_advance(r, at + signs);
            return sc_text_str(&r->unescaped);
        }
        if (*at == '\\' && run_of(r, at + 1, '@', 3) == 3) {
            sc_text_add(&r->unescaped, SC_STR("@@"));
            at += 3;
        }
        sc_text_add_char(&r->unescaped, *at);
    }
    sc_usda_fail(r, r->at, "this asset path has no closing `@@@`");
    return SC_STR("");
}

sc_str sc_usda_asset(sc_usda_reader *r)
{
    size_t signs = run_of(r, r->at, '@', 3);
    if (signs)
        return signs == 3 ? tripled_asset(r) : bracketed(r, '@', "asset path");
    if (sc_usda_at_string(r))
        return sc_usda_string(r);
    sc_usda_expected(r, "an asset path such as @file.usda@");
    return SC_STR("");
}

sc_path sc_usda_path(sc_usda_reader *r)
{
    const char *where = r->at;
    if (sc_usda_peek(r) != '<') {
        sc_usda_expected(r, "a path such as </Prim>");
        return 0;
    }
    sc_str text = bracketed(r, '>', "path");
    sc_path path = sc_path_parse(r->context, text);
    if (text.size && !path)
        sc_usda_fail(r, where, "<%.*s> is not a valid path", SC_STR_ARGS(text));
    /* A property and its target may lie below the deepest prim. */
    if (sc_path_depth(r->context, path) > r->context->limits[SCRIM_LIMIT_NESTING] + 2)
        sc_usda_fail_nesting(r, where);
    return path;
}

sc_path sc_usda_anchor(sc_usda_reader *r)
{
    if (!r->anchor)
        r->anchor = sc_path_strip_variants(r->context, sc_spec_path(r->context, r->prim));
    return r->anchor;
}

sc_path sc_usda_absolute_path(sc_usda_reader *r)
{
    const char *where = r->at;
    sc_path path = sc_usda_path(r);
    if (sc_path_has_variant(r->context, path))
        sc_usda_fail(r, where, "this path cannot hold a variant selection");
    if (!(sc_path_get(r->context, path)->flags & SC_PATH_IS_RELATIVE))
        return path;
    path = sc_path_absolute(r->context, path, sc_usda_anchor(r));
    if (!path)
        sc_usda_fail(r, where, "this path climbs above the root");
    return path;
}

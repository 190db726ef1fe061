/* Paths from their text form. */
#include "base/path.h"

enum { MAX_TARGET_NESTING = 8 };

typedef struct reader {
    scrim_context *context;
    sc_str text;
    size_t at;
    size_t elements; /* of the targets read so far */
} reader;

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (unsigned char)c >= 0x80;
}

static bool is_word(char c)
{
    return is_letter(c) || (c >= '0' && c <= '9');
}

static char peek(const reader *r, size_t ahead)
{
    return (char)(r->at + ahead < r->text.size ? r->text.data[r->at + ahead] : '\0');
}

static bool accept(reader *r, char c)
{
    bool found = peek(r, 0) == c;
    r->at += found;
    return found;
}

static void skip_blanks(reader *r)
{
    while (peek(r, 0) == ' ' || peek(r, 0) == '\t')
        r->at++;
}

static bool skip_identifier(reader *r)
{
    if (!is_letter(peek(r, 0)))
        return false;
    while (is_word(peek(r, 0)))
        r->at++;
    return true;
}

static sc_token token_since(const reader *r, size_t begin)
{
    return sc_token_from(r->context, sc_str_slice(r->text, begin, r->at));
}

static sc_token read_name(reader *r, bool namespaced)
{
    size_t begin = r->at;
    do {
        if (!skip_identifier(r))
            return 0;
    } while (namespaced && accept(r, ':'));
    return token_since(r, begin);
}

static sc_token read_variant_name(reader *r)
{
    skip_blanks(r);
    size_t begin = r->at;
    accept(r, '.');
    while (is_word(peek(r, 0)) || peek(r, 0) == '-' || peek(r, 0) == '|')
        r->at++;
    sc_token name = token_since(r, begin);
    skip_blanks(r);
    return name;
}

static sc_path read_variant(reader *r, sc_path prim)
{
    sc_token set = read_variant_name(r);
    if (!accept(r, '='))
        return 0;
    sc_token choice = read_variant_name(r);
    return accept(r, '}') ? sc_path_variant(r->context, prim, set, choice) : 0;
}

static sc_path read_base(reader *r)
{
    if (accept(r, '/'))
        return SC_PATH_ROOT;
    sc_path path = SC_PATH_HERE;
    while (peek(r, 0) == '.' && peek(r, 1) == '.') {
        r->at += 2;
        path = sc_path_child(r->context, path, token_since(r, r->at - 2));
        if (!accept(r, '/'))
            return is_letter(peek(r, 0)) ? 0 : path;
    }
    if (path == SC_PATH_HERE && peek(r, 0) == '.' && !is_letter(peek(r, 1))) {
        r->at++;
        accept(r, '/');
    }
    return path;
}

static sc_path read_prims(reader *r, sc_path path)
{
    while (path && is_letter(peek(r, 0))) {
        path = sc_path_child(r->context, path, read_name(r, false));
        while (path && accept(r, '{'))
            path = read_variant(r, path);
        if (peek(r, 0) == '/' && is_letter(peek(r, 1)))
            r->at++;
    }
    return path;
}

static sc_path read_path(reader *r, unsigned nesting)
{
    size_t begin = r->at;
    sc_path path = read_prims(r, read_base(r));
    while (path && path != SC_PATH_ROOT && accept(r, '.')) {
        path = sc_path_property(r->context, path, read_name(r, true));
        if (!accept(r, '['))
            break;
        sc_path target = nesting < MAX_TARGET_NESTING ? read_path(r, nesting + 1) : 0;
        path = accept(r, ']') ? sc_path_append(r->context, path, SC_PATH_TARGET, 0, target) : 0;
    }
    /* Work that recurses over a path goes on into its targets, so they share its depth. */
    r->elements += sc_path_depth(r->context, path);
    return r->at > begin && r->elements <= SC_PATH_MAX_DEPTH ? path : 0;
}

sc_path sc_path_parse(scrim_context *context, sc_str text)
{
    reader r = {.context = context, .text = text};
    sc_path path = read_path(&r, 0);
    return r.at == text.size ? path : 0;
}

bool sc_is_identifier(sc_str name)
{
    reader r = {.text = name};
    return skip_identifier(&r) && r.at == name.size;
}

#include "layer/path_expression.h"

enum {
    DEEPEST = 64,     /* parentheses and complements */
    LONGEST = 1 << 24 /* `%_ %_` doubles an expression in each layer */
};

static bool is_operator(char c)
{
    return (unsigned char)c <= ' ' || c == '(' || c == ')' || c == '+' || c == '-' || c == '&' || c == '~';
}

/* Character classes and predicates may hold operators, and a predicate's strings anything. */
size_t sc_path_pattern_end(sc_str text, size_t at)
{
    for (char closer = 0, quote = 0; at < text.size && (closer || !is_operator(text.data[at])); at++) {
        char c = text.data[at];
        if (quote) {
            at += c == '\\' && at + 1 < text.size;
            quote = (char)(c == quote ? 0 : quote);
        } else if (closer) {
            quote = (char)(c == '"' || c == '\'' ? c : 0);
            closer = (char)(c == closer ? 0 : closer);
        } else if (c == '[' || c == '{') {
            closer = c == '[' ? ']' : '}';
        }
    }
    return at;
}

/* An operand that matches nothing or everything writes no text, so that its operator can fold it away. */
typedef enum operand { NOTHING, EVERYTHING, WRITTEN } operand;

typedef struct rewriter {
    sc_expression_change change;
    sc_str text;
    size_t at;
    unsigned depth;
    bool malformed;
    sc_text out;
} rewriter;

static char peek(rewriter *r)
{
    while (r->at < r->text.size && (unsigned char)r->text.data[r->at] <= ' ')
        r->at++;
    return (char)(r->at < r->text.size && !r->malformed ? r->text.data[r->at] : 0);
}

/* The length of the leading elements that are plain names. */
static size_t literal_length(sc_str pattern)
{
    size_t end = 1;
    for (size_t at = 1; at < pattern.size; at++) {
        char c = pattern.data[at];
        if (c == '*' || c == '?' || c == '[' || c == '{' || (c == '/' && pattern.data[at - 1] == '/'))
            return end;
        end = c == '/' || c == '.' ? at : end;
    }
    return pattern.size;
}

static operand put_weaker(rewriter *r, sc_str weaker)
{
    if (!weaker.size || sc_str_equal(weaker, SC_STR("//")))
        return weaker.size ? EVERYTHING : NOTHING;
    bool bare = sc_path_pattern_end(weaker, 0) == weaker.size || sc_str_equal(r->text, SC_STR("%_"));
    if (r->out.size <= LONGEST) {
        sc_text_add(&r->out, bare ? SC_STR("") : SC_STR("("));
        sc_text_add(&r->out, weaker);
        sc_text_add(&r->out, bare ? SC_STR("") : SC_STR(")"));
    }
    return WRITTEN;
}

static operand put_pattern(rewriter *r, sc_str pattern)
{
    if (r->change.weaker && sc_str_equal(pattern, SC_STR("%_")))
        return put_weaker(r, *r->change.weaker);
    if (sc_str_equal(pattern, SC_STR("//")))
        return EVERYTHING;
    size_t begin = pattern.data[0] == '%', end = 0;
    const char *colon = begin ? memchr(pattern.data, ':', pattern.size) : NULL;
    if (colon)
        end = (size_t)(colon - pattern.data);
    else if (pattern.data[0] == '/' && !sc_str_starts(pattern, SC_STR("//")))
        end = literal_length(pattern);
    sc_path path =
        end > begin && r->change.map ? sc_path_parse(r->out.context, sc_str_slice(pattern, begin, end)) : 0;
    if (path) {
        if (!(path = r->change.map(r->change.user, path)))
            return NOTHING;
        sc_text_add(&r->out, sc_str_slice(pattern, 0, begin));
        sc_path_write(&r->out, path);
        pattern = sc_str_slice(pattern, end, pattern.size);
    }
    sc_text_add(&r->out, pattern);
    return WRITTEN;
}

static operand put_chain(rewriter *r, size_t level);

static operand put_atom(rewriter *r)
{
    char c = peek(r);
    size_t begin = r->at, written = r->out.size;
    if (c != '~' && c != '(') {
        r->at = sc_path_pattern_end(r->text, begin);
        r->malformed |= r->at == begin;
        return r->malformed ? NOTHING : put_pattern(r, sc_str_slice(r->text, begin, r->at));
    }
    r->at++;
    r->malformed |= ++r->depth > DEEPEST;
    sc_text_add_char(&r->out, c);
    operand inner = c == '~' ? put_atom(r) : put_chain(r, 0);
    r->depth--;
    if (c == '(') {
        r->malformed |= peek(r) != ')';
        r->at += !r->malformed;
        sc_text_add_char(&r->out, ')');
    }
    if (inner == WRITTEN)
        return inner;
    r->out.size = written;
    return (c == '~') == (inner == NOTHING) ? EVERYTHING : NOTHING;
}

/* From the loosest to the tightest. Patterns side by side make a union. */
static const char operators[] = "-&+ ";

static bool take_operator(rewriter *r, char op)
{
    char c = peek(r);
    if (op == ' ')
        return c && !strchr("-&+)", c);
    r->at += c == op;
    return c == op;
}

static operand put_chain(rewriter *r, size_t level)
{
    char op = operators[level];
    if (!op)
        return put_atom(r);
    size_t begin = r->out.size;
    operand left = put_chain(r, level + 1);
    while (take_operator(r, op)) {
        size_t middle = r->out.size;
        if (left == WRITTEN)
            sc_text_add(&r->out, (sc_str){(char[]){' ', op, ' '}, op == ' ' ? 1 : 3});
        else if (left == EVERYTHING && op == '-')
            sc_text_add(&r->out, SC_STR("// - "));
        operand right = put_chain(r, level + 1), absorbing = op == '-' || op == '&' ? NOTHING : EVERYTHING;
        if (op == '-' && right != WRITTEN)
            right = right == NOTHING ? EVERYTHING : NOTHING;
        if (left == absorbing || right == absorbing) {
            left = absorbing;
            r->out.size = begin;
        } else if (right == WRITTEN) {
            left = WRITTEN;
        } else {
            r->out.size = middle;
        }
    }
    return left;
}

bool sc_path_expression_change(sc_str *expression, sc_expression_change change, sc_arena *arena)
{
    rewriter r = {.change = change, .text = *expression};
    sc_text_init(&r.out, arena->context);
    if (put_chain(&r, 0) == EVERYTHING)
        sc_text_add(&r.out, SC_STR("//"));
    bool fits = r.out.size <= SC_MAX(LONGEST, expression->size);
    if (fits && !peek(&r) && !r.malformed) {
        sc_str changed = sc_arena_str(arena, sc_text_str(&r.out));
        *expression = changed.data ? changed : *expression;
    }
    sc_text_release(&r.out);
    return fits;
}

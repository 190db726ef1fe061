/* Parses a membership expression. Patterns and predicates are joined by the same grammar of operators, each
 * with its own spelling. After a fault the text seems to end, and what was made is dropped. */
#include "schema/membership.h"

enum {
    DEEPEST = 64,     /* parentheses, complements and references */
    LONGEST = 1 << 16 /* bytes, counting an expression each time it is referred to */
};

/* One collection's expression. */
typedef struct source {
    struct source *outer; /* the one that refers to it */
    sc_path collection;
    sc_prim_at owner;
    sc_str rest;
} source;

typedef struct parser {
    const sc_reader *reader;
    scrim_context *context;
    sc_arena *arena;
    source *in;
    unsigned depth;
    size_t length;
    const char *fault;
    sc_term *spare; /* stands in when memory runs out */
} parser;

typedef struct joiner {
    const char *text; /* empty for operands side by side */
    sc_term_kind kind;
    bool negates; /* all operands but the first */
} joiner;

typedef struct grammar {
    const char *complement;
    sc_term *(*read_leaf)(parser *p);
    joiner joiners[5]; /* from the loosest to the tightest, then zeros */
} grammar;

static void require(parser *p, bool condition, const char *fault)
{
    if (!condition && !p->fault)
        p->fault = fault;
}

static sc_term *new_term(parser *p, sc_term_kind kind, sc_term *parts)
{
    sc_term *term = SC_NEW(p->arena, sc_term);
    require(p, term != NULL, "does not fit in memory");
    term = term ? term : p->spare;
    *term = (sc_term){kind, .parts = parts};
    return term;
}

static char peek(const parser *p)
{
    return (char)(p->in->rest.size && !p->fault ? p->in->rest.data[0] : 0);
}

static sc_str take_bytes(parser *p, size_t size)
{
    sc_str all = p->in->rest;
    p->in->rest = sc_str_slice(all, size, all.size);
    return sc_str_slice(all, 0, size);
}

static bool take(parser *p, const char *text)
{
    bool found = peek(p) && sc_str_starts(p->in->rest, sc_str_from(text));
    take_bytes(p, found ? strlen(text) : 0);
    return found;
}

/* The length of the text up to a space or one of `ends`, which do not count within a class. */
static size_t word_size(const parser *p, const char *ends)
{
    sc_str text = p->in->rest;
    size_t size = 0;
    for (bool in_class = false; size < text.size && (uint8_t)text.data[size] > ' '; size++) {
        char c = text.data[size];
        if (!in_class && strchr(ends, c))
            break;
        in_class = c == '[' || (in_class && c != ']');
    }
    return size;
}

static sc_str take_word(parser *p, const char *ends)
{
    sc_str word = take_bytes(p, word_size(p, ends));
    require(p, word.size > 0, "is malformed");
    return word;
}

#define PATTERN_ENDS "()+-&~/{}"
#define CALL_ENDS "(){}:,="

static void skip_spaces(parser *p)
{
    while (peek(p) && (uint8_t)peek(p) <= ' ')
        take_bytes(p, 1);
}

/* An operator that is spelled in letters must be a whole word. */
static bool take_operator(parser *p, const char *text)
{
    skip_spaces(p);
    bool is_word = *text >= 'a' && *text <= 'z';
    return (!is_word || word_size(p, CALL_ENDS) == strlen(text)) && take(p, text);
}

static bool take_joiner(parser *p, const grammar *g, const joiner *j)
{
    if (*j->text)
        return take_operator(p, j->text);
    skip_spaces(p);
    sc_str here = p->in->rest;
    bool operand = peek(p) && peek(p) != ')' && peek(p) != '}';
    for (const joiner *looser = g->joiners; operand && looser < j; looser++)
        operand = !take_operator(p, looser->text);
    p->in->rest = here;
    return operand;
}

static sc_term *read_chain(parser *p, const grammar *g, const joiner *j);

static sc_term *read_enclosed(parser *p, const grammar *g, const char *closer)
{
    sc_term *term = read_chain(p, g, g->joiners);
    require(p, take_operator(p, closer), "is malformed");
    return term;
}

static sc_term *read_operand(parser *p, const grammar *g)
{
    require(p, ++p->depth <= DEEPEST, "nests too deeply");
    sc_term *term = take_operator(p, g->complement) ? new_term(p, SC_TERM_NOT, read_operand(p, g))
                    : take(p, "(")                  ? read_enclosed(p, g, ")")
                                                    : g->read_leaf(p);
    p->depth--;
    return term;
}

static sc_term *read_chain(parser *p, const grammar *g, const joiner *j)
{
    if (!j->text)
        return read_operand(p, g);
    sc_term *first = read_chain(p, g, j + 1), *last = first;
    while (take_joiner(p, g, j)) {
        sc_term *operand = read_chain(p, g, j + 1);
        last = last->next = j->negates ? new_term(p, SC_TERM_NOT, operand) : operand;
    }
    return first == last ? first : new_term(p, j->kind, first);
}

static sc_token read_value(parser *p)
{
    skip_spaces(p);
    char quote = peek(p);
    if (quote != '"' && quote != '\'')
        return sc_token_from(p->context, take_word(p, CALL_ENDS));
    take_bytes(p, 1);
    const char *start = p->in->rest.data, *end = memchr(start, quote, p->in->rest.size);
    require(p, end != NULL, "is malformed");
    return end ? sc_token_from(p->context, (sc_str){start, take_bytes(p, (size_t)(end - start) + 1).size - 1})
               : 0;
}

/* Their order says nothing, so the last comes first. */
static const sc_argument *read_arguments(parser *p)
{
    const sc_argument *arguments = NULL;
    do {
        sc_argument argument = {arguments, .value = read_value(p)};
        if (take_operator(p, "=")) {
            argument.keyword = argument.value;
            argument.value = read_value(p);
        }
        arguments = sc_arena_copy(p->arena, &argument, 1, sizeof argument);
    } while (take_operator(p, ","));
    return arguments;
}

/* `name`, `name:a,b` or `name(a, key=b)`. */
static sc_term *read_call(parser *p)
{
    sc_term *call = new_term(p, SC_TERM_CALL, NULL);
    call->name = sc_token_find(p->context, take_word(p, CALL_ENDS));
    require(p, sc_is_predicate(call->name), "calls an unknown predicate");
    if (take(p, ":")) {
        call->arguments = read_arguments(p);
    } else if (take(p, "(") && !take_operator(p, ")")) {
        call->arguments = read_arguments(p);
        require(p, take_operator(p, ")"), "is malformed");
    }
    return call;
}

static const grammar predicates = {
    "not", read_call, {{"or", SC_TERM_ANY, false}, {"and", SC_TERM_ALL, false}, {"", SC_TERM_ALL, false}}};

/* Leading names that are no globs go into the prefix. A property's name becomes a glob that no prim fits. */
static sc_term **add_name(parser *p, sc_term *pattern, sc_term **end, sc_str name)
{
    if (pattern->parts || !sc_is_identifier(name)) {
        *end = new_term(p, SC_TERM_CHILD, NULL);
        (*end)->name = sc_token_from(p->context, name);
        return &(*end)->next;
    }
    pattern->prefix = sc_path_child(p->context, pattern->prefix, sc_token_from(p->context, name));
    return end;
}

static sc_term *read_pattern(parser *p)
{
    sc_term *pattern = new_term(p, SC_TERM_PATTERN, NULL), **end = &pattern->parts;
    pattern->prefix = peek(p) == '/' ? SC_PATH_ROOT : p->in->owner.path;
    require(p, peek(p) == '/' || peek(p) == '{' || word_size(p, PATTERN_ENDS), "is malformed");
    for (bool first = true; peek(p) == '/' || (first && peek(p)); first = false) {
        bool descends = take(p, "//");
        if (descends) {
            *end = new_term(p, SC_TERM_DESCEND, NULL);
            end = &(*end)->next;
        } else {
            take(p, "/");
        }
        sc_str name = take_bytes(p, word_size(p, PATTERN_ENDS));
        /* Straight after `//`, a predicate tests where that has led, which may be where it started. */
        if (!name.size && !descends && peek(p) == '{')
            name = SC_STR("*");
        if (sc_str_equal(name, SC_STR("..")) && !pattern->parts)
            pattern->prefix = sc_path_parent(p->context, pattern->prefix);
        else if (name.size && !sc_str_equal(name, SC_STR(".")))
            end = add_name(p, pattern, end, name);
        if (take(p, "{")) {
            *end = new_term(p, SC_TERM_TEST, read_enclosed(p, &predicates, "}"));
            end = &(*end)->next;
        }
    }
    pattern->prefix = sc_path_seen_from(p->reader->stage, p->in->owner, pattern->prefix);
    return pattern;
}

static sc_term *read_collection(parser *p, sc_path collection);

/* `%/Prim:name` or `%:name`. One that names no expression, such as a `%_` left over, matches nothing. */
static sc_term *read_reference(parser *p)
{
    sc_str prim = take_bytes(p, word_size(p, "()+-&~:"));
    sc_path owner = p->in->owner.path, collection = 0;
    if (prim.size)
        owner = sc_path_seen_from(p->reader->stage, p->in->owner,
                                  sc_path_absolute(p->context, sc_path_parse(p->context, prim), owner));
    if (take(p, ":"))
        collection = sc_path_property(
            p->context, owner, sc_token_join(p->context, SC_STR("collection:"), take_word(p, PATTERN_ENDS)));
    sc_term *term = read_collection(p, collection);
    return term ? term : new_term(p, SC_TERM_ANY, NULL);
}

static sc_term *read_set(parser *p)
{
    return take(p, "%") ? read_reference(p) : read_pattern(p);
}

static const grammar sets = {"~",
                             read_set,
                             {{"-", SC_TERM_ALL, true},
                              {"&", SC_TERM_ALL, false},
                              {"+", SC_TERM_ANY, false},
                              {"", SC_TERM_ANY, false}}};

/* NULL if it has no expression, or is already being read. */
static sc_term *read_collection(parser *p, sc_path collection)
{
    source in = {
        p->in, collection, sc_stage_find(p->reader->stage, sc_path_prim(p->context, collection)), {0}};
    for (const source *open = p->in; open; open = open->outer)
        if (open->collection == collection)
            return NULL;
    if (!in.owner.prim)
        return NULL;
    sc_token name = sc_token_join(p->context, sc_token_str(p->context, sc_path_name(p->context, collection)),
                                  SC_STR(":membershipExpression"));
    sc_value value = sc_read_value(p->reader, in.owner.prim, name);
    in.rest = sc_value_str(p->context, &value);
    p->length += in.rest.size;
    require(p, p->length <= LONGEST, "is longer than 64 KiB with those that it refers to");

    p->in = &in;
    skip_spaces(p);
    sc_term *term = peek(p) ? read_chain(p, &sets, sets.joiners) : NULL;
    require(p, !in.rest.size, "is malformed");
    p->in = in.outer;
    return term;
}

sc_term *sc_membership_read(const sc_reader *reader, sc_path collection, sc_arena *arena)
{
    parser p = {reader, reader->stage->context, arena, .spare = SC_NEW(arena, sc_term)};
    if (!p.spare)
        return NULL;
    sc_term *term = read_collection(&p, collection);
    if (p.fault)
        sc_warn(reader->diagnostics, "bad-collection", sc_place_at(collection),
                "the membership expression %s, so the collection is empty", p.fault);
    return p.fault ? NULL : term;
}

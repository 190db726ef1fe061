/* Parses and evaluates in one pass. A failed evaluation is a value, so that the branch of an `if` that is not
 * taken may fail; bad syntax ends the whole expression. */
#include "compose/expression.h"

enum {
    MAX_WORK =
        1 << 20,   /* terms and bytes; variables that each use the next twice would otherwise run for ever */
    MAX_DEPTH = 64 /* also ends a variable that is defined by itself */
};

typedef enum kind { NOTHING, BOOLEAN, INTEGER, STRING, LIST, FAILURE } kind;

typedef struct term {
    kind kind;
    int64_t number;
    sc_str text; /* a string, or why it failed */
    struct term *first, *next;
} term;

typedef struct evaluation {
    sc_arena *arena;
    const sc_variables *variables;
    size_t work;
    unsigned depth;
} evaluation;

typedef struct parser {
    evaluation *run;
    sc_str source;
    size_t at;
    const char *fault; /* of syntax */
} parser;

const sc_value *sc_variables_find(const scrim_context *context, const sc_variables *variables, sc_token name)
{
    const sc_value *found = NULL;
    for (const sc_value *value; variables; variables = variables->stronger)
        if ((value = sc_dictionary_find(context, variables->dictionary, name)))
            found = value;
    return found;
}

static term failure(const char *cause)
{
    return (term){.kind = FAILURE, .text = sc_str_from(cause)};
}

static term boolean(bool truth)
{
    return (term){.kind = BOOLEAN, .number = truth};
}

static term string(sc_str text)
{
    return (term){.kind = STRING, .text = text};
}

static term keep_text(evaluation *run, sc_text *text, kind as)
{
    sc_str kept = sc_arena_str(run->arena, sc_text_str(text));
    sc_text_release(text);
    return kept.data ? (term){.kind = as, .text = kept} : failure("out of memory");
}

static term failure_about(evaluation *run, sc_str name, const char *cause)
{
    sc_text text;
    sc_text_init(&text, run->arena->context);
    sc_text_format(&text, "\"%.*s\" %s", SC_STR_ARGS(name), cause);
    return keep_text(run, &text, FAILURE);
}

static term bad_syntax(parser *p, const char *fault)
{
    if (!p->fault)
        p->fault = fault;
    p->at = p->source.size;
    return failure(p->fault);
}

static char peek(const parser *p)
{
    return (char)(p->at < p->source.size ? p->source.data[p->at] : '\0');
}

static bool accept(parser *p, const char *text)
{
    sc_str wanted = sc_str_from(text);
    bool found = sc_str_starts(sc_str_slice(p->source, p->at, p->source.size), wanted);
    p->at += found ? wanted.size : 0;
    return found;
}

static void skip_spaces(parser *p)
{
    while (peek(p) == ' ')
        p->at++;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static sc_str read_word(parser *p)
{
    size_t begin = p->at;
    for (char c;
         c = peek(p), c == '_' || ((c | 32) >= 'a' && (c | 32) <= 'z') || (p->at > begin && is_digit(c));)
        p->at++;
    return sc_str_slice(p->source, begin, p->at);
}

static term evaluate(evaluation *run, sc_str expression);
static term read_term(parser *p);

/* Appends to a chain of terms; false on failure. */
static bool append(evaluation *run, term *list, term ***tail, term item)
{
    if (!(**tail = sc_arena_copy(run->arena, &item, 1, sizeof item)))
        return false;
    *tail = &(**tail)->next;
    list->number++;
    return true;
}

static term element_of(const sc_value *value, uint32_t index)
{
    if (value->type == SC_TYPE_STRING)
        return string(((const sc_str *)value->data)[index]);
    if (value->type == SC_TYPE_INT64)
        return (term){.kind = INTEGER, .number = ((const int64_t *)sc_value_data(value))[index]};
    return (term){.kind = value->type == SC_TYPE_BOOL ? BOOLEAN : INTEGER,
                  .number = (int64_t)sc_value_component(value, index)};
}

static const sc_value *find_variable(const evaluation *run, sc_str name)
{
    return sc_variables_find(run->arena->context, run->variables, sc_token_find(run->arena->context, name));
}

static term variable(evaluation *run, sc_str name)
{
    const sc_value *value = find_variable(run, name);
    if (!value)
        return failure_about(run, name, "is not among the expressionVariables");
    if ((value->type != SC_TYPE_STRING && value->type != SC_TYPE_BOOL && value->type != SC_TYPE_INT &&
         value->type != SC_TYPE_INT64) ||
        (value->flags & (SC_VALUE_STORED | SC_VALUE_EDIT)))
        return failure_about(run, name, "is not a string, an integer, a bool or a list of them");
    if (!(value->flags & SC_VALUE_ARRAY)) {
        term single = element_of(value, 0);
        return sc_is_expression(single.text) ? evaluate(run, single.text) : single;
    }
    term list = {.kind = LIST}, **tail = &list.first;
    for (uint32_t i = 0; i < value->count; i++)
        if (++run->work > MAX_WORK || !append(run, &list, &tail, element_of(value, i)))
            return failure("it is too large");
    return list;
}

/* After "${". */
static sc_str read_variable_name(parser *p)
{
    sc_str name = read_word(p);
    if (!name.size || !accept(p, "}"))
        bad_syntax(p, "a variable is written ${NAME}");
    return name;
}

static char read_escape(parser *p)
{
    static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
    char c = peek(p);
    p->at += c != '\0';
    const char *letter = c ? strchr(letters, c) : NULL;
    return (char)(letter ? meanings[letter - letters] : c);
}

/* Inside a string, a variable with no value stands for its own name, as in OpenUSD. */
static term substitution(evaluation *run, sc_str name)
{
    term value = find_variable(run, name) ? variable(run, name) : string(name);
    if (value.kind != STRING && value.kind != NOTHING && value.kind != FAILURE)
        return failure_about(run, name, "is used in a string but is not one");
    run->work += value.text.size;
    return run->work > MAX_WORK ? failure("it is too large") : value;
}

static term read_string(parser *p)
{
    char quote = p->source.data[p->at++];
    term fault = {0};
    sc_text text;
    sc_text_init(&text, p->run->arena->context);
    while (p->at < p->source.size && peek(p) != quote) {
        if (accept(p, "${")) {
            term value = substitution(p->run, read_variable_name(p));
            if (value.kind == STRING)
                sc_text_add(&text, value.text);
            else if (!fault.kind)
                fault = value;
        } else if (accept(p, "\\")) {
            sc_text_add_char(&text, read_escape(p));
        } else {
            sc_text_add_char(&text, p->source.data[p->at++]);
        }
    }
    term whole = keep_text(p->run, &text, STRING);
    if (peek(p) != quote)
        return bad_syntax(p, "a string is not closed");
    p->at++;
    return fault.kind ? fault : whole;
}

static term read_integer(parser *p)
{
    bool negative = accept(p, "-");
    if (!is_digit(peek(p)))
        return bad_syntax(p, "a number has no digits");
    int64_t number = 0;
    for (; is_digit(peek(p)); p->at++)
        if (__builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, negative ? '0' - peek(p) : peek(p) - '0', &number))
            return bad_syntax(p, "a number is too large");
    return (term){.kind = INTEGER, .number = number};
}

/* Terms up to the closing bracket, as a list that may hold failures. */
static term read_sequence(parser *p, const char *close)
{
    term list = {.kind = LIST}, **tail = &list.first;
    skip_spaces(p);
    if (accept(p, close))
        return list;
    do {
        skip_spaces(p);
        if (!append(p->run, &list, &tail, read_term(p)))
            return bad_syntax(p, "out of memory");
        skip_spaces(p);
    } while (accept(p, ","));
    return accept(p, close) ? list : bad_syntax(p, "a bracket is not closed");
}

static const term *first_failure(const term *list)
{
    const term *item = list->first;
    while (item && item->kind != FAILURE)
        item = item->next;
    return item;
}

static term alone(const term *item)
{
    term copy = *item;
    copy.next = NULL;
    return copy;
}

static term read_list(parser *p)
{
    term list = read_sequence(p, "]");
    if (first_failure(&list))
        return alone(first_failure(&list));
    for (const term *item = list.first; item; item = item->next)
        if (item->kind != list.first->kind || item->kind == LIST || item->kind == NOTHING)
            return failure("a list holds strings, integers or bools, all of one type");
    return list;
}

static int compare(const term *a, const term *b)
{
    return a->kind == STRING ? sc_str_compare(a->text, b->text)
                             : (a->number > b->number) - (a->number < b->number);
}

/* `accepted` has a bit for each of less, equal and greater that makes it true. */
static term comparison(const term *a, const term *b, unsigned accepted)
{
    if (a->kind != b->kind || a->kind == LIST || (a->kind == NOTHING && accepted != 2 && accepted != 5))
        return failure("only two strings, two integers or two bools can be compared");
    int order = compare(a, b);
    return boolean(accepted & (order < 0 ? 1U : order == 0 ? 2U : 4U));
}

static term choose(const term *condition)
{
    const term *yes = condition->next, *no = yes->next;
    if (condition->kind != BOOLEAN)
        return condition->kind == FAILURE ? alone(condition) : failure("the condition of if() is not a bool");
    if (no && yes->kind != no->kind && yes->kind != NOTHING && yes->kind != FAILURE && no->kind != NOTHING &&
        no->kind != FAILURE)
        return failure("the two values of if() differ in type");
    return condition->number ? alone(yes) : no ? alone(no) : (term){0};
}

static term logic(const term *arguments, bool all)
{
    int64_t truths = 0;
    for (const term *item = arguments->first; item; item = item->next) {
        if (item->kind != BOOLEAN)
            return failure("and(), or() and not() take bools");
        truths += item->number;
    }
    return boolean(all ? truths == arguments->number : truths > 0);
}

static term all_defined(const evaluation *run, const term *names)
{
    bool all = true;
    for (; names; names = names->next) {
        if (names->kind != STRING)
            return failure("defined() takes strings");
        all = all && find_variable(run, names->text);
    }
    return boolean(all);
}

static term contains(evaluation *run, const term *whole, const term *part)
{
    if (whole->kind == STRING ? part->kind != STRING : whole->first && whole->first->kind != part->kind)
        return failure("contains() looks for a value of another type");
    for (const term *item = whole->first; item; item = item->next)
        if (compare(item, part) == 0)
            return boolean(true);
    for (size_t i = 0; whole->kind == STRING && i <= whole->text.size; i++) {
        if ((run->work += part->text.size / 64) > MAX_WORK)
            return failure("it is too large");
        if (sc_str_starts(sc_str_slice(whole->text, i, whole->text.size), part->text))
            return boolean(true);
    }
    return boolean(false);
}

static int64_t length(const term *whole)
{
    return whole->kind == STRING ? (int64_t)whole->text.size : whole->number;
}

static term element_at(const term *whole, const term *place)
{
    int64_t index = place->number < 0 ? place->number + length(whole) : place->number;
    if (place->kind != INTEGER || index < 0 || index >= length(whole))
        return failure("the index of at() is out of range");
    if (whole->kind == STRING)
        return string(sc_str_slice(whole->text, (size_t)index, (size_t)index + 1));
    const term *item = whole->first;
    while (index-- > 0)
        item = item->next;
    return alone(item);
}

typedef enum function { IF, AND, OR, NOT, DEFINED, LEN, AT, CONTAINS, COMPARE } function;

static const struct {
    char name[9];
    uint8_t function, fewest, most, accepted; /* a `most` of 0 means any number */
} functions[] = {
    {"if", IF, 2, 3, 0},       {"and", AND, 2, 0, 0},           {"or", OR, 2, 0, 0},
    {"not", NOT, 1, 1, 0},     {"defined", DEFINED, 1, 0, 0},   {"len", LEN, 1, 1, 0},
    {"at", AT, 2, 2, 0},       {"contains", CONTAINS, 2, 2, 0}, {"lt", COMPARE, 2, 2, 1},
    {"leq", COMPARE, 2, 2, 3}, {"eq", COMPARE, 2, 2, 2},        {"neq", COMPARE, 2, 2, 5},
    {"gt", COMPARE, 2, 2, 4},  {"geq", COMPARE, 2, 2, 6},
};

static term call(evaluation *run, size_t which, const term *arguments)
{
    const term *first = arguments->first;
    function name = (function)functions[which].function;
    if (name == IF)
        return choose(first);
    if (first_failure(arguments))
        return alone(first_failure(arguments));
    if (name == AND || name == OR)
        return logic(arguments, name == AND);
    if (name == NOT)
        return first->kind == BOOLEAN ? boolean(!first->number) : logic(arguments, true);
    if (name == DEFINED)
        return all_defined(run, first);
    if (name == COMPARE)
        return comparison(first, first->next, functions[which].accepted);
    if (first->kind != STRING && first->kind != LIST)
        return failure("len(), at() and contains() take a string or a list");
    if (name == LEN)
        return (term){.kind = INTEGER, .number = length(first)};
    return name == AT ? element_at(first, first->next) : contains(run, first, first->next);
}

static term read_call(parser *p, sc_str name)
{
    term arguments = read_sequence(p, ")");
    for (size_t i = 0; i < SC_COUNT(functions) && !p->fault; i++) {
        if (!sc_str_equal(name, sc_str_from(functions[i].name)))
            continue;
        if (arguments.number < functions[i].fewest ||
            (functions[i].most && arguments.number > functions[i].most))
            return bad_syntax(p, failure_about(p->run, name, "has the wrong number of arguments").text.data);
        return call(p->run, i, &arguments);
    }
    return bad_syntax(p, failure_about(p->run, name, "is not a function").text.data);
}

static bool is_keyword(sc_str word, sc_str keyword)
{
    return word.size == keyword.size && (word.data[0] | 32) == keyword.data[0] &&
           sc_str_ends(word, sc_str_slice(keyword, 1, keyword.size));
}

static term read_named(parser *p)
{
    sc_str word = read_word(p);
    skip_spaces(p);
    if (word.size && accept(p, "("))
        return read_call(p, word);
    if (is_keyword(word, SC_STR("true")) || is_keyword(word, SC_STR("false")))
        return boolean(word.size == 4);
    return is_keyword(word, SC_STR("none")) ? (term){0}
                                            : bad_syntax(p, "a value is missing, or lacks its quotes");
}

static term read_term(parser *p)
{
    evaluation *run = p->run;
    if (run->depth >= MAX_DEPTH || ++run->work > MAX_WORK)
        return bad_syntax(p, "it is too large, or a variable is defined by itself");
    run->depth++;
    term value;
    if (peek(p) == '"' || peek(p) == '\'')
        value = read_string(p);
    else if (peek(p) == '-' || is_digit(peek(p)))
        value = read_integer(p);
    else if (accept(p, "${"))
        value = variable(run, read_variable_name(p));
    else
        value = accept(p, "[") ? read_list(p) : read_named(p);
    run->depth--;
    return value;
}

static term evaluate(evaluation *run, sc_str expression)
{
    parser p = {run, sc_str_slice(expression, 1, expression.size - 1), 0, NULL};
    run->work += expression.size / 8;
    term value = read_term(&p);
    if (p.at < p.source.size)
        bad_syntax(&p, "something follows its value");
    return p.fault ? failure(p.fault) : value;
}

const char *sc_expression_string(sc_arena *arena, const sc_variables *variables, sc_str expression,
                                 sc_str *result)
{
    evaluation run = {arena, variables, 0, 0};
    term value = evaluate(&run, expression);
    *result = value.kind == STRING ? value.text : SC_STR("");
    if (value.kind == FAILURE)
        return value.text.data;
    return value.kind == STRING || value.kind == NOTHING ? NULL : "it does not give a string";
}

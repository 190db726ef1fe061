/* Array edits in text: `edit [append 4; erase [0]]`. */
#include "format/usda/reader.h"
#include "layer/array_edit.h"

/* The literals wait on the reader's stack. */
typedef struct builder {
    sc_usda_reader *reader;
    sc_type type;
    int64_t literal_count;
    SC_VEC(int64_t) words;
    size_t run; /* the word that heads the latest run */
} builder;

typedef struct instruction {
    int op;
    int64_t operands[2];
} instruction;

static int64_t read_count(sc_usda_reader *r)
{
    int64_t count;
    sc_usda_element(r, SC_TYPE_INT64, &count);
    return count;
}

static int64_t read_index(sc_usda_reader *r)
{
    sc_usda_expect(r, '[');
    int64_t index = read_count(r);
    sc_usda_expect(r, ']');
    return index;
}

static int64_t read_literal(builder *b)
{
    sc_usda_any_element element = {0};
    sc_usda_element(b->reader, b->type, &element);
    sc_usda_push(b->reader, &element, sc_type_describe(b->type)->size);
    return b->literal_count++;
}

static instruction read_instruction(builder *b)
{
    enum { WRITE, INSERT, PREPEND, APPEND, ERASE, MAX_SIZE, MIN_SIZE };
    sc_usda_reader *r = b->reader;
    int verb = sc_usda_choice(r, "write insert prepend append erase maxsize minsize resize ",
                              "an edit such as `append`");
    if (verb == ERASE)
        return (instruction){SC_EDIT_ERASE, {read_index(r)}};
    if (verb == MAX_SIZE)
        return (instruction){SC_EDIT_MAX_SIZE, {read_count(r)}};
    if (verb >= MIN_SIZE) {
        int64_t size = read_count(r);
        bool fill = sc_usda_accept_word(r, "fill");
        return (instruction){(verb == MIN_SIZE ? SC_EDIT_MIN_SIZE : SC_EDIT_RESIZE) + fill,
                             {size, fill ? read_literal(b) : 0}};
    }
    bool copy = sc_usda_peek(r) == '[';
    int64_t source = copy ? read_index(r) : read_literal(b), place = verb == APPEND ? INT64_MIN : 0;
    if (verb <= INSERT) {
        sc_usda_choice(r, verb == WRITE ? "to " : "at ", verb == WRITE ? "`to`" : "`at`");
        place = read_index(r);
    }
    return (instruction){(verb == WRITE ? SC_EDIT_WRITE : SC_EDIT_INSERT) + copy, {source, place}};
}

static void add_instruction(builder *b, instruction next)
{
    if (!SC_RESERVE(b->reader->context, &b->words, 3))
        return;
    if (!b->words.count || b->words.data[b->run] >> 56 != next.op) {
        b->run = b->words.count++;
        b->words.data[b->run] = next.op * (INT64_C(1) << 56);
    }
    b->words.data[b->run]++;
    for (size_t i = 0; i < sc_edit_operand_count((sc_edit_op)next.op); i++)
        b->words.data[b->words.count++] = next.operands[i];
}

sc_value sc_usda_array_edit(sc_usda_reader *r, sc_type type)
{
    builder b = {.reader = r, .type = type};
    size_t base = r->stack.count;
    sc_usda_expect(r, '[');
    while (sc_usda_next_statement(r, ']'))
        add_instruction(&b, read_instruction(&b));
    sc_array_edit edit = {
        sc_usda_pop(r, base, sc_type_describe(type)->size, type),
        sc_arena_copy(&r->layer->arena, b.words.data, b.words.count, sizeof(int64_t)),
        (uint32_t)b.words.count,
    };
    edit.literals.flags = SC_VALUE_ARRAY;
    SC_VEC_FREE(r->context, &b.words);
    sc_value value = sc_usda_keep(r, type, &edit, sizeof edit);
    value.flags = SC_VALUE_EDIT;
    return value;
}

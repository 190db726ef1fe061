/* Array edits as text. */
#include "base/number.h"
#include "format/usda/writer.h"
#include "layer/array_edit.h"

/* In a form, each capital takes the next operand: a Literal, an Index or a Number. */
static const char *form_of(sc_edit_op op, const int64_t *operands)
{
    static const char forms[][17] = {"write L to I",    "write I to I", "insert L at I",    "insert I at I",
                                     "erase I",         "minsize N",    "minsize N fill L", "resize N",
                                     "resize N fill L", "maxsize N"};
    if ((op == SC_EDIT_INSERT || op == SC_EDIT_INSERT_COPY) && operands[1] == 0)
        return op == SC_EDIT_INSERT ? "prepend L" : "prepend I";
    if ((op == SC_EDIT_INSERT || op == SC_EDIT_INSERT_COPY) && operands[1] == INT64_MIN)
        return op == SC_EDIT_INSERT ? "append L" : "append I";
    return forms[op];
}

/* An instruction whose literal is missing has no effect. */
static bool has_its_literal(const char *form, const int64_t *operands, const sc_value *literals)
{
    for (; *form && *form != 'L'; form++)
        operands += *form == 'N';
    return !*form || (uint64_t)*operands < literals->count;
}

static void put_instruction(sc_usda_writer *w, const char *form, const int64_t *operands,
                            const sc_value *literals)
{
    size_t size = sc_type_describe((sc_type)literals->type)->size;
    for (; *form; form++) {
        if (*form == 'L') {
            sc_usda_put_element(w, (sc_type)literals->type,
                                (const char *)literals->data + (size_t)*operands++ * size);
        } else if (*form == 'I' || *form == 'N') {
            sc_usda_put(w, *form == 'I' ? "[" : "");
            sc_text_add_int(w->out, *operands++);
            sc_usda_put(w, *form == 'I' ? "]" : "");
        } else {
            sc_text_add_char(w->out, *form);
        }
    }
}

void sc_usda_put_array_edit(sc_usda_writer *w, const sc_array_edit *edit)
{
    const char *separator = "";
    sc_usda_put(w, "edit [");
    for (size_t at = 0; at < edit->instruction_count;) {
        uint64_t head = (uint64_t)edit->instructions[at++], repeats = head << 8 >> 8;
        if (head >> 56 > SC_EDIT_MAX_SIZE)
            break;
        sc_edit_op op = (sc_edit_op)(head >> 56);
        size_t count = sc_edit_operand_count(op);
        for (; repeats && count <= edit->instruction_count - at; repeats--, at += count) {
            const int64_t *operands = &edit->instructions[at];
            const char *form = form_of(op, operands);
            if (has_its_literal(form, operands, &edit->literals)) {
                sc_usda_put(w, separator);
                put_instruction(w, form, operands, &edit->literals);
                separator = "; ";
            }
        }
    }
    sc_usda_put(w, "]");
}

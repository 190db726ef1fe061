#include "document/op_read.h"

#include "base/context.h"
#include "base/error.h"
#include "document/op_forms.h"

static int choice_of(const sc_json_value *value, const char *const names[3])
{
    for (int i = 0; i < 3; i++)
        if (sc_str_equal(sc_str_from(sc_json_text(value)), sc_str_from(names[i])))
            return i;
    return -1;
}

static bool read_strings(const sc_json_value *array, sc_arena *arena, scrim_op *op)
{
    const char **items = SC_ARRAY(arena, const char *, sc_json_count(array));
    op->items = items;
    op->item_count = sc_json_count(array);
    for (size_t i = 0; i < op->item_count; i++)
        if (!items || !(items[i] = sc_json_text(sc_json_item(array, i))))
            return false;
    return sc_json_is(array, SC_JSON_ARRAY);
}

static bool read_number(const sc_json_value *value, double *number)
{
    if (!sc_json_is(value, SC_JSON_NUMBER))
        return false;
    *number = value->number;
    return true;
}

static bool read_argument(const sc_json_value *value, const sc_argument *argument, sc_arena *arena,
                          scrim_op *op)
{
    void *field = (char *)op + argument->offset;
    double *numbers = field;
    int choice;
    switch (argument->type) {
    case SC_ARGUMENT_STRING:
        return (*(const char **)field = sc_json_text(value)) != NULL;
    case SC_ARGUMENT_STRINGS:
        return read_strings(value, arena, op);
    case SC_ARGUMENT_VECTOR:
        for (size_t i = 0; i < 3; i++)
            if (!read_number(sc_json_item(value, i), &numbers[i]))
                return false;
        return sc_json_count(value) == 3;
    case SC_ARGUMENT_NUMBER:
        return read_number(value, numbers);
    case SC_ARGUMENT_BOOL:
        *(bool *)field = sc_json_is(value, SC_JSON_TRUE);
        return sc_json_is(value, SC_JSON_TRUE) || sc_json_is(value, SC_JSON_FALSE);
    case SC_ARGUMENT_JOINT:
        op->joint = (scrim_attach_joint)(choice = choice_of(value, sc_joint_names));
        return choice >= 0;
    default:
        op->axis = (scrim_axis)(choice = choice_of(value, sc_axis_names));
        return choice >= 0;
    }
}

static scrim_status refuse_strangers(const sc_json_value *object, const sc_op_form *form, scrim_error *error)
{
    for (size_t i = 0; i < object->count; i++) {
        const char *key = object->items[i].key;
        const sc_argument *argument = form->arguments;
        while (argument->name && strcmp(argument->name, key) != 0)
            argument++;
        if (!argument->name && strcmp(key, "op") != 0)
            return sc_fail(error, SCRIM_ERROR_ARGUMENT, "%s takes no `%s`", form->name, key);
    }
    return SCRIM_OK;
}

static scrim_status read_op(const sc_json_value *object, sc_arena *arena, scrim_op *op, scrim_error *error)
{
    static const char *const wanted[] = {"a string without NUL",
                                         "an array of strings",
                                         "an array of three numbers",
                                         "a number",
                                         "true or false",
                                         "\"fixed\", \"revolute\" or \"prismatic\"",
                                         "\"X\", \"Y\" or \"Z\""};
    const char *name = sc_json_text(sc_json_member(object, "op"));
    if (!name)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "an op must be an object whose `op` names its kind");
    *op = SCRIM_OP(.kind = SCRIM_OP_REPLACE_SOURCE);
    const sc_op_form *form;
    while ((form = sc_op_form_of(op->kind)) && strcmp(form->name, name) != 0)
        op->kind++;
    if (!form)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "there is no op named \"%s\"", name);
    for (const sc_argument *argument = form->arguments; argument->name; argument++) {
        const sc_json_value *value = sc_json_member(object, argument->name);
        if (argument->optional && (!value || sc_json_is(value, SC_JSON_NULL)))
            continue;
        if (!read_argument(value, argument, arena, op))
            return sc_fail(error, SCRIM_ERROR_ARGUMENT, "%s needs `%s` to be %s", name, argument->name,
                           wanted[argument->type]);
    }
    return refuse_strangers(object, form, error);
}

static scrim_status op_from_json(const sc_json_value *object, sc_arena *arena, scrim_op *op,
                                 scrim_error *error)
{
    unsigned mark = sc_mark(arena->context);
    return sc_check(arena->context, mark, read_op(object, arena, op, error), error);
}

scrim_status sc_ops_from_json(const sc_json_value *array, sc_arena *arena, scrim_batch *batch,
                              scrim_error *error)
{
    unsigned mark = sc_mark(arena->context);
    if (!sc_json_is(array, SC_JSON_ARRAY))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "`ops` must be an array");
    size_t count = sc_json_count(array);
    scrim_op *ops = SC_ARRAY(arena, scrim_op, count);
    if (!ops)
        return sc_check(arena->context, mark, SCRIM_ERROR_MEMORY, error);
    for (size_t i = 0; i < count; i++) {
        scrim_error cause;
        scrim_status status = op_from_json(sc_json_item(array, i), arena, &ops[i], &cause);
        if (status != SCRIM_OK)
            return sc_fail(error, status, "ops[%zu]: %s", i, cause.message);
    }
    batch->ops = ops;
    batch->op_count = count;
    return SCRIM_OK;
}

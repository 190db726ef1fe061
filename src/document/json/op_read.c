#include "document/json/op_read.h"

#include "base/context.h"
#include "base/error.h"
#include "document/op_forms.h"

/* NULL unless it is a string that C can hold whole. */
static const char *string_of(const json_t *value)
{
    const char *text = json_string_value(value);
    return text && strlen(text) == json_string_length(value) ? text : NULL;
}

static int choice_of(const json_t *value, const char *const names[3])
{
    for (int i = 0; i < 3; i++)
        if (sc_str_equal(sc_str_from(string_of(value)), sc_str_from(names[i])))
            return i;
    return -1;
}

static bool read_strings(const json_t *array, sc_arena *arena, scrim_op *op)
{
    const char **items = SC_ARRAY(arena, const char *, json_array_size(array));
    op->items = items;
    op->item_count = json_array_size(array);
    for (size_t i = 0; i < op->item_count; i++)
        if (!items || !(items[i] = string_of(json_array_get(array, i))))
            return false;
    return json_is_array(array);
}

static bool read_number(const json_t *value, double *number)
{
    *number = json_number_value(value);
    return json_is_number(value);
}

static bool read_argument(const json_t *value, const sc_argument *argument, sc_arena *arena, scrim_op *op)
{
    void *field = (char *)op + argument->offset;
    double *numbers = field;
    int choice;
    switch (argument->type) {
    case SC_ARGUMENT_STRING:
        return (*(const char **)field = string_of(value)) != NULL;
    case SC_ARGUMENT_STRINGS:
        return read_strings(value, arena, op);
    case SC_ARGUMENT_VECTOR:
        for (size_t i = 0; i < 3; i++)
            if (!read_number(json_array_get(value, i), &numbers[i]))
                return false;
        return json_array_size(value) == 3;
    case SC_ARGUMENT_NUMBER:
        return read_number(value, numbers);
    case SC_ARGUMENT_BOOL:
        op->active = json_is_true(value);
        return json_is_boolean(value);
    case SC_ARGUMENT_JOINT:
        op->joint = (scrim_joint)(choice = choice_of(value, sc_joint_names));
        return choice >= 0;
    default:
        op->axis = (scrim_axis)(choice = choice_of(value, sc_axis_names));
        return choice >= 0;
    }
}

static scrim_status refuse_strangers(json_t *object, const sc_op_form *form, scrim_error *error)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        const sc_argument *argument = form->arguments;
        while (argument->name && strcmp(argument->name, key) != 0)
            argument++;
        if (!argument->name && strcmp(key, "op") != 0)
            return sc_fail(error, SCRIM_ERROR_ARGUMENT, "%s takes no `%s`", form->name, key);
    }
    return SCRIM_OK;
}

static scrim_status read_op(json_t *object, sc_arena *arena, scrim_op *op, scrim_error *error)
{
    static const char *const wanted[] = {"a string without NUL",
                                         "an array of strings",
                                         "an array of three numbers",
                                         "a number",
                                         "true or false",
                                         "\"fixed\", \"revolute\" or \"prismatic\"",
                                         "\"X\", \"Y\" or \"Z\""};
    const char *name = string_of(json_object_get(object, "op"));
    if (!name)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "an op must be an object whose `op` names its kind");
    *op = SCRIM_OP(.kind = SCRIM_OP_REPLACE_SOURCE);
    const sc_op_form *form;
    while ((form = sc_op_form_of(op->kind)) && strcmp(form->name, name) != 0)
        op->kind++;
    if (!form)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "there is no op named \"%s\"", name);
    for (const sc_argument *argument = form->arguments; argument->name; argument++) {
        const json_t *value = json_object_get(object, argument->name);
        if (argument->optional && (!value || json_is_null(value)))
            continue;
        if (!read_argument(value, argument, arena, op))
            return sc_fail(error, SCRIM_ERROR_ARGUMENT, "%s needs `%s` to be %s", name, argument->name,
                           wanted[argument->type]);
    }
    return refuse_strangers(object, form, error);
}

scrim_status sc_op_from_json(json_t *object, sc_arena *arena, scrim_op *op, scrim_error *error)
{
    unsigned mark = sc_mark(arena->context);
    return sc_check(arena->context, mark, read_op(object, arena, op, error), error);
}

scrim_status sc_ops_from_json(json_t *array, sc_arena *arena, scrim_batch *batch, scrim_error *error)
{
    unsigned mark = sc_mark(arena->context);
    if (!json_is_array(array))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "`ops` must be an array");
    size_t count = json_array_size(array);
    scrim_op *ops = SC_ARRAY(arena, scrim_op, count);
    if (!ops)
        return sc_check(arena->context, mark, SCRIM_ERROR_MEMORY, error);
    for (size_t i = 0; i < count; i++) {
        scrim_error cause;
        scrim_status status = sc_op_from_json(json_array_get(array, i), arena, &ops[i], &cause);
        if (status != SCRIM_OK)
            return sc_fail(error, status, "ops[%zu]: %s", i, cause.message);
    }
    batch->ops = ops;
    batch->op_count = count;
    return SCRIM_OK;
}

#include "document/op_json.h"

#include "document/op_forms.h"

static void write_argument(sc_json *json, const scrim_op *op, const sc_argument *argument)
{
    const char *const *string = sc_op_argument(op, argument);
    const double *numbers = sc_op_argument(op, argument);
    const bool *flag = sc_op_argument(op, argument);
    if ((argument->type == SC_ARGUMENT_STRING && !*string) ||
        (argument->type == SC_ARGUMENT_BOOL && argument->optional && !*flag))
        return;
    sc_json_key(json, argument->name);
    switch (argument->type) {
    case SC_ARGUMENT_STRING:
        sc_json_string(json, *string);
        break;
    case SC_ARGUMENT_STRINGS:
        sc_json_begin_array(json);
        for (size_t i = 0; i < op->item_count; i++)
            sc_json_string(json, op->items[i]);
        sc_json_end_array(json);
        break;
    case SC_ARGUMENT_VECTOR:
        sc_json_begin_array(json);
        for (size_t i = 0; i < 3; i++)
            sc_json_double(json, numbers[i]);
        sc_json_end_array(json);
        break;
    case SC_ARGUMENT_NUMBER:
        sc_json_double(json, *numbers);
        break;
    case SC_ARGUMENT_BOOL:
        sc_json_bool(json, *flag);
        break;
    case SC_ARGUMENT_JOINT:
        sc_json_string(json, sc_joint_names[op->joint]);
        break;
    case SC_ARGUMENT_AXIS:
        sc_json_string(json, sc_axis_names[op->axis]);
        break;
    }
}

static void write_op(sc_json *json, const scrim_op *op)
{
    const sc_op_form *form = sc_op_form_of(op->kind);
    sc_json_begin_object(json);
    sc_json_string(sc_json_key(json, "op"), form->name);
    for (const sc_argument *argument = form->arguments; argument->name; argument++)
        write_argument(json, op, argument);
    sc_json_end_object(json);
}

void sc_ops_write_json(sc_json *json, const scrim_batch *batch)
{
    sc_json_begin_array(json);
    for (size_t i = 0; i < batch->op_count; i++)
        write_op(json, scrim_batch_op(batch, i));
    sc_json_end_array(json);
}

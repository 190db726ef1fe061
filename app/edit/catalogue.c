/* The description of all methods in OpenRPC, whose types are JSON Schema. */
#include "document/op_forms.h"
#include "method.h"

static void write_choices(sc_json *json, const char *const *choices, size_t count)
{
    sc_json_begin_object(json);
    edit_put_string(json, "type", "string");
    edit_put_strings(json, "enum", choices, count);
    sc_json_end_object(json);
}

static void write_argument_schema(sc_json *json, sc_argument_type type)
{
    static const char *const schemas[] = {
        [SC_ARGUMENT_STRING] = "{\"type\":\"string\"}",
        [SC_ARGUMENT_STRINGS] = "{\"type\":\"array\",\"items\":{\"type\":\"string\"}}",
        [SC_ARGUMENT_VECTOR] =
            "{\"type\":\"array\",\"items\":{\"type\":\"number\"},\"minItems\":3,\"maxItems\":3}",
        [SC_ARGUMENT_NUMBER] = "{\"type\":\"number\"}",
        [SC_ARGUMENT_BOOL] = "{\"type\":\"boolean\"}"};
    if (type == SC_ARGUMENT_JOINT)
        write_choices(json, sc_joint_names, SC_COUNT(sc_joint_names));
    else if (type == SC_ARGUMENT_AXIS)
        write_choices(json, sc_axis_names, SC_COUNT(sc_axis_names));
    else
        sc_json_raw(json, sc_str_from(schemas[type]));
}

static void write_op_schema(sc_json *json, const sc_op_form *form)
{
    sc_json_begin_object(json);
    edit_put_string(json, "type", "object");
    edit_put_string(json, "description", form->summary);
    sc_json_begin_object(sc_json_key(json, "properties"));
    write_choices(sc_json_key(json, "op"), &form->name, 1);
    for (const sc_argument *argument = form->arguments; argument->name; argument++)
        write_argument_schema(sc_json_key(json, argument->name), argument->type);
    sc_json_end_object(json);
    sc_json_begin_array(sc_json_key(json, "required"));
    sc_json_string(json, "op");
    for (const sc_argument *argument = form->arguments; argument->name; argument++)
        if (!argument->optional)
            sc_json_string(json, argument->name);
    sc_json_end_array(json);
    edit_put_bool(json, "additionalProperties", false);
    sc_json_end_object(json);
}

static void put_ops_schema(sc_json *json)
{
    sc_json_begin_object(sc_json_key(json, "items"));
    sc_json_begin_array(sc_json_key(json, "oneOf"));
    for (scrim_op_kind kind = SCRIM_OP_REPLACE_SOURCE; sc_op_form_of(kind); kind++)
        write_op_schema(json, sc_op_form_of(kind));
    sc_json_end_array(json);
    sc_json_end_object(json);
}

static void write_schema(sc_json *json, const edit_parameter *parameter)
{
    static const char *const types[] = {
        [EDIT_STRING] = "string", [EDIT_COUNT] = "integer",    [EDIT_NUMBER] = "number",
        [EDIT_BOOL] = "boolean",  [EDIT_DOCUMENT] = "integer", [EDIT_OPS] = "array"};
    if (parameter->type == EDIT_CHOICE) {
        size_t count = 0;
        while (parameter->choices[count])
            count++;
        write_choices(json, parameter->choices, count);
        return;
    }
    sc_json_begin_object(json);
    edit_put_string(json, "type", types[parameter->type]);
    if (parameter->type == EDIT_COUNT || parameter->type == EDIT_DOCUMENT)
        edit_put_count(json, "minimum", 0);
    if (parameter->type == EDIT_OPS)
        put_ops_schema(json);
    sc_json_end_object(json);
}

static void write_method(sc_json *json, const edit_method *method)
{
    sc_json_begin_object(json);
    edit_put_string(json, "name", method->name);
    edit_put_string(json, "summary", method->summary);
    edit_put_bool(json, "x-read-only", method->read_only);
    edit_put_string(json, "paramStructure", "by-name");
    sc_json_begin_array(sc_json_key(json, "params"));
    for (const edit_parameter *parameter = method->parameters; parameter->name; parameter++) {
        sc_json_begin_object(json);
        edit_put_string(json, "name", parameter->name);
        edit_put_string(json, "summary", parameter->summary);
        edit_put_bool(json, "required", parameter->required);
        write_schema(sc_json_key(json, "schema"), parameter);
        sc_json_end_object(json);
    }
    sc_json_end_array(json);
    sc_json_begin_object(sc_json_key(json, "result"));
    edit_put_string(json, "name", "result");
    edit_put_string(json, "summary", method->result);
    sc_json_raw(sc_json_key(json, "schema"), SC_STR("{\"type\":\"object\"}"));
    sc_json_end_object(json);
    sc_json_end_object(json);
}

static scrim_status discover(edit_call *call)
{
    sc_json *json = &call->result;
    edit_put_string(json, "openrpc", "1.3.2");
    sc_json_begin_object(sc_json_key(json, "info"));
    edit_put_string(json, "title", "scrim");
    edit_put_string(json, "version", scrim_version());
    sc_json_end_object(json);
    sc_json_begin_array(sc_json_key(json, "methods"));
    for (size_t i = 0; i < call->service->groups.count; i++)
        for (const edit_method *method = call->service->groups.data[i].methods; method->name; method++)
            if (sc_str_starts(sc_str_from(method->name), sc_str_from(edit_string(call, "prefix"))))
                write_method(json, method);
    sc_json_end_array(json);
    return SCRIM_OK;
}

/* clang-format off */
const edit_method edit_catalogue_methods[] = {
    {"rpc.discover", discover, EDIT_READS, "Describes the methods and the ops.", "An OpenRPC document.",
     {EDIT_TAKES("prefix", STRING, "Only the methods whose names start so.")}},
    {0}};
/* clang-format on */

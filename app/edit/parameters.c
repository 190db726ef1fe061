/* Checking a call's parameters against the table, and reading them. null counts as left out. */
#include "document/op_read.h"
#include "method.h"

static const sc_json_value *value_of(const edit_call *call, const char *name)
{
    const sc_json_value *value = sc_json_member(call->parameters, name);
    return sc_json_is(value, SC_JSON_NULL) ? NULL : value;
}

/* NULL past the method's last. */
static const edit_parameter *parameter_named(const edit_method *method, const char *name)
{
    const edit_parameter *parameter = method->parameters;
    while (parameter->name && strcmp(parameter->name, name) != 0)
        parameter++;
    return parameter->name ? parameter : NULL;
}

/* Some languages write every number with a point. Up to 2^53, doubles hold them all. */
static bool is_count(const sc_json_value *value)
{
    return sc_json_is(value, SC_JSON_NUMBER) && value->number >= 0 && value->number <= 0x1p53 &&
           value->number == floor(value->number);
}

static scrim_status check_choice(edit_call *call, const edit_parameter *parameter)
{
    if (edit_choice(call, parameter->name) >= 0)
        return SCRIM_OK;
    sc_text list;
    sc_text_init(&list, call->service->context);
    for (const char *const *choice = parameter->choices; *choice; choice++)
        sc_text_format(&list, "%s\"%s\"", !list.size ? "" : choice[1] ? ", " : " or ", *choice);
    sc_fail(&call->error, SCRIM_ERROR_ARGUMENT, "`%s` must be %s", parameter->name, sc_text_str(&list).data);
    sc_text_release(&list);
    return SCRIM_ERROR_ARGUMENT;
}

static scrim_status check_value(edit_call *call, const edit_parameter *parameter, const sc_json_value *value)
{
    const char *wanted = NULL;
    if (sc_json_is(value, SC_JSON_STRING) && !sc_json_text(value))
        return sc_fail(&call->error, SCRIM_ERROR_ARGUMENT, "`%s` holds a NUL", parameter->name);
    switch (parameter->type) {
    case EDIT_STRING:
        wanted = sc_json_is(value, SC_JSON_STRING) ? NULL : "a string";
        break;
    case EDIT_COUNT:
    case EDIT_DOCUMENT:
        wanted = is_count(value) ? NULL : "a whole number from 0";
        break;
    case EDIT_NUMBER:
        wanted = sc_json_is(value, SC_JSON_NUMBER) ? NULL : "a number";
        break;
    case EDIT_BOOL:
        wanted = sc_json_is(value, SC_JSON_TRUE) || sc_json_is(value, SC_JSON_FALSE) ? NULL : "true or false";
        break;
    case EDIT_CHOICE:
        return check_choice(call, parameter);
    case EDIT_OPS:
        return sc_ops_from_json(value, &call->arena, &call->batch, &call->error);
    }
    return wanted ? sc_fail(&call->error, SCRIM_ERROR_ARGUMENT, "`%s` must be %s", parameter->name, wanted)
                  : SCRIM_OK;
}

static scrim_status find_document(edit_call *call, const char *name)
{
    unsigned long long id = edit_count(call, name, 0);
    call->document = scrim_registry_find(call->service->registry, id);
    return call->document ? SCRIM_OK
                          : sc_fail(&call->error, SCRIM_ERROR_NOT_FOUND, "document %llu is not open", id);
}

scrim_status edit_check_parameters(edit_call *call)
{
    const edit_method *method = call->method;
    if (sc_json_count(call->parameters))
        return sc_fail(&call->error, SCRIM_ERROR_ARGUMENT, "parameters go by name, in an object");
    /* An unknown one may be a misspelt guard, such as `parent_gen`. */
    for (size_t i = 0; sc_json_is(call->parameters, SC_JSON_OBJECT) && i < call->parameters->count; i++)
        if (!parameter_named(method, call->parameters->items[i].key))
            return sc_fail(&call->error, SCRIM_ERROR_ARGUMENT, "%s takes no `%s`", method->name,
                           call->parameters->items[i].key);
    const char *document = NULL;
    for (const edit_parameter *parameter = method->parameters; parameter->name; parameter++) {
        const sc_json_value *value = value_of(call, parameter->name);
        if (!value && parameter->required)
            return sc_fail(&call->error, SCRIM_ERROR_ARGUMENT, "%s needs `%s`", method->name,
                           parameter->name);
        if (value)
            SC_TRY(check_value(call, parameter, value));
        if (value && parameter->type == EDIT_DOCUMENT)
            document = parameter->name;
    }
    return document ? find_document(call, document) : SCRIM_OK;
}

bool edit_has(const edit_call *call, const char *name)
{
    return value_of(call, name);
}

const char *edit_string(const edit_call *call, const char *name)
{
    return sc_json_text(value_of(call, name));
}

bool edit_bool(const edit_call *call, const char *name)
{
    return sc_json_is(value_of(call, name), SC_JSON_TRUE);
}

uint64_t edit_count(const edit_call *call, const char *name, uint64_t fallback)
{
    return edit_has(call, name) ? (uint64_t)edit_number(call, name, 0) : fallback;
}

double edit_number(const edit_call *call, const char *name, double fallback)
{
    const sc_json_value *value = value_of(call, name);
    return value ? value->number : fallback;
}

int edit_choice(const edit_call *call, const char *name)
{
    const edit_parameter *parameter = parameter_named(call->method, name);
    const char *given = edit_string(call, name);
    for (int i = 0; given && parameter && parameter->choices[i]; i++)
        if (strcmp(parameter->choices[i], given) == 0)
            return i;
    return -1;
}

bool edit_in_page(const edit_call *call, uint64_t position)
{
    uint64_t offset = edit_count(call, "offset", 0);
    return position >= offset && position - offset < edit_count(call, "limit", UINT64_MAX);
}

#include "document/op_forms.h"

#include <math.h>

#include "base/error.h"
#include "base/utf8.h"

/* clang-format off */
#define NEEDED(name, type, field) {name, SC_ARGUMENT_##type, offsetof(scrim_op, field), false}
#define MAYBE(name, type, field) {name, SC_ARGUMENT_##type, offsetof(scrim_op, field), true}
#define PATH NEEDED("path", STRING, path)
#define NAME NEEDED("name", STRING, name)
#define TYPE NEEDED("type_name", STRING, type_name)
#define TIME NEEDED("time", NUMBER, time)
#define UNITS MAYBE("stage_units", BOOL, stage_units)

static const sc_op_form forms[] = {
    [SCRIM_OP_REPLACE_SOURCE] = {"ReplaceSource", "Swaps the whole layer for USDA text.",
        {NEEDED("text", STRING, text)}},
    [SCRIM_OP_ADD_PRIM] = {"AddPrim", "Defines a prim, which may reference an asset.",
        {NEEDED("parent_path", STRING, path), NAME, MAYBE("type_name", STRING, type_name),
         MAYBE("reference", STRING, text)}},
    [SCRIM_OP_REMOVE_PRIM] = {"RemovePrim", "Deletes a prim that this layer authors, with all below it.",
        {PATH}},
    [SCRIM_OP_MOVE_PRIM] = {"MovePrim", "Renames or reparents a prim that this layer authors.",
        {NEEDED("from_path", STRING, path), NEEDED("to_path", STRING, text)}},
    [SCRIM_OP_SET_TRANSLATE] = {"SetTranslate", "Sets xformOp:translate, in metres with Y up.",
        {PATH, NEEDED("value", VECTOR, vector)}},
    [SCRIM_OP_SET_ROTATE] = {"SetRotate", "Sets xformOp:rotateXYZ, in degrees with Y up.",
        {PATH, NEEDED("value", VECTOR, vector)}},
    [SCRIM_OP_SET_ATTRIBUTE] = {"SetAttribute", "Sets a default from a USDA literal; a string is given raw.",
        {PATH, NAME, TYPE, NEEDED("value", STRING, text), UNITS}},
    [SCRIM_OP_SET_TIME_SAMPLE] = {"SetTimeSample", "Writes one key from a USDA literal.",
        {PATH, NAME, TYPE, TIME, NEEDED("value", STRING, text), UNITS}},
    [SCRIM_OP_REMOVE_TIME_SAMPLE] = {"RemoveTimeSample", "Removes one of this layer's keys.",
        {PATH, NAME, TIME}},
    [SCRIM_OP_SET_RELATIONSHIP] = {"SetRelationship", "Sets a relationship's explicit targets.",
        {PATH, NAME, NEEDED("targets", STRINGS, items)}},
    [SCRIM_OP_SET_CONNECTION] = {"SetConnection", "Sets an attribute's explicit connections.",
        {PATH, NAME, TYPE, NEEDED("sources", STRINGS, items)}},
    [SCRIM_OP_SET_API_SCHEMAS] = {"SetApiSchemas", "Replaces the API schemas that this layer prepends.",
        {PATH, NEEDED("schemas", STRINGS, items)}},
    [SCRIM_OP_SET_VARIANT_SELECTION] = {"SetVariantSelection", "Selects a variant in one set.",
        {PATH, NEEDED("variant_set", STRING, name), NEEDED("variant", STRING, text)}},
    [SCRIM_OP_SET_PAYLOAD] = {"SetPayload", "Sets a prim's explicit payloads.",
        {PATH, NEEDED("asset_paths", STRINGS, items)}},
    [SCRIM_OP_SET_ACTIVE] = {"SetActive", "Activates or deactivates a prim.",
        {PATH, NEEDED("active", BOOL, active)}},
    [SCRIM_OP_ATTACH_COMPONENT] = {"AttachComponent", "Adds a referenced part, and a joint to its host.",
        {NEEDED("host_path", STRING, path), NAME, NEEDED("asset", STRING, text),
         MAYBE("placement", VECTOR, vector), MAYBE("rotation", VECTOR, rotation),
         MAYBE("joint", JOINT, joint), MAYBE("axis", AXIS, axis)}},
    [SCRIM_OP_DETACH_COMPONENT] = {"DetachComponent", "Removes an attached part and its joint.",
        {NEEDED("host_path", STRING, path), NAME}},
    [SCRIM_OP_RESTORE] = {"Restore", "Sets specs to the exact state that sync gave.",
        {NEEDED("text", STRING, text)}}};
/* clang-format on */

const char *const sc_joint_names[3] = {"fixed", "revolute", "prismatic"};
const char *const sc_axis_names[3] = {"X", "Y", "Z"};

const sc_op_form *sc_op_form_of(scrim_op_kind kind)
{
    return kind && (size_t)kind < SC_COUNT(forms) ? &forms[kind] : NULL;
}

const char *scrim_op_name(scrim_op_kind kind)
{
    const sc_op_form *form = sc_op_form_of(kind);
    return form ? form->name : NULL;
}

const char *scrim_edit_layer_name(scrim_edit_layer layer)
{
    static const char *const names[] = {NULL, "@root@", "@runtime@", "@view@", "@composed@"};
    return (size_t)layer < SC_COUNT(names) ? names[layer] : NULL;
}

const scrim_op *scrim_batch_op(const scrim_batch *batch, size_t index)
{
    if (index >= batch->op_count)
        return NULL;
    return (const scrim_op *)((const char *)batch->ops + index * batch->ops->struct_size);
}

static const char *string_fault(const char *string)
{
    if (!string)
        return "is missing";
    while ((signed char)*string > 0) /* ASCII */
        string++;
    sc_str text = {string, *string ? strlen(string) : 0};
    for (size_t at = 0, size; at < text.size; at += size)
        if (!(size = sc_utf8_size(text, at)))
            return "is not UTF-8";
    return NULL;
}

static const char *argument_fault(const scrim_op *op, const sc_argument *argument)
{
    const char *const *string = sc_op_argument(op, argument), *fault = NULL;
    const double *numbers = sc_op_argument(op, argument);
    switch (argument->type) {
    case SC_ARGUMENT_STRING:
        return *string || !argument->optional ? string_fault(*string) : NULL;
    case SC_ARGUMENT_STRINGS:
        for (size_t i = 0; i < op->item_count && !fault; i++)
            fault = string_fault(op->items ? op->items[i] : NULL);
        return fault;
    case SC_ARGUMENT_VECTOR:
        return isfinite(numbers[0]) && isfinite(numbers[1]) && isfinite(numbers[2]) ? NULL : "is not finite";
    case SC_ARGUMENT_NUMBER:
        return isfinite(*numbers) ? NULL : "is not finite";
    case SC_ARGUMENT_JOINT:
        return (unsigned)op->joint <= SCRIM_ATTACH_PRISMATIC ? NULL : "is not fixed, revolute or prismatic";
    case SC_ARGUMENT_AXIS:
        return (unsigned)op->axis <= SCRIM_AXIS_Z ? NULL : "is not X, Y or Z";
    default:
        return NULL;
    }
}

scrim_status sc_op_check(const scrim_op *op, scrim_error *error)
{
    const sc_op_form *form = sc_op_form_of(op->kind);
    if (!form)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "%u is no kind of op", (unsigned)op->kind);
    for (const sc_argument *argument = form->arguments; argument->name; argument++) {
        const char *fault = argument_fault(op, argument);
        if (fault)
            return sc_fail(error, SCRIM_ERROR_ARGUMENT, "`%s` %s", argument->name, fault);
    }
    return SCRIM_OK;
}

size_t sc_op_copy_size(const scrim_op *op)
{
    size_t size = sizeof *op;
    for (const sc_argument *argument = forms[op->kind].arguments; argument->name; argument++) {
        if (argument->type == SC_ARGUMENT_STRING)
            size += sc_str_from(*(const char *const *)sc_op_argument(op, argument)).size + 1;
        for (size_t i = 0; argument->type == SC_ARGUMENT_STRINGS && i < op->item_count; i++)
            size += sizeof(char *) + strlen(op->items[i]) + 1;
    }
    return size;
}

static const char *place(char **next, const char *string)
{
    if (!string)
        return NULL;
    size_t size = strlen(string) + 1;
    *next += size;
    return memcpy(*next - size, string, size);
}

scrim_op *sc_op_copy(const scrim_op *op, void *block)
{
    scrim_op *copy = block;
    *copy = *op;
    copy->struct_size = sizeof *copy;
    /* The fields that its kind does not read may point anywhere. */
    copy->path = copy->name = copy->type_name = copy->text = NULL;
    copy->items = NULL;
    copy->item_count = 0;
    const sc_argument *arguments = forms[op->kind].arguments;
    for (const sc_argument *argument = arguments; argument->name; argument++)
        if (argument->type == SC_ARGUMENT_STRINGS)
            copy->item_count = op->item_count;

    const char **items = (const char **)(copy + 1);
    char *next = (char *)(items + copy->item_count);
    for (size_t i = 0; i < copy->item_count; i++)
        items[i] = place(&next, op->items[i]);
    if (copy->item_count)
        copy->items = items;
    for (const sc_argument *argument = arguments; argument->name; argument++)
        if (argument->type == SC_ARGUMENT_STRING)
            *(const char **)((char *)copy + argument->offset) =
                place(&next, *(const char *const *)sc_op_argument(op, argument));
    return copy;
}

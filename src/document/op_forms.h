/* What each kind of op is called and which arguments it takes. Checking, copying and JSON all follow this one
 * table, and a catalogue of methods can list it. */
#ifndef SC_OP_FORMS_H
#define SC_OP_FORMS_H

#include "base/base.h"
#include "scrim/op.h"

typedef enum sc_argument_type {
    SC_ARGUMENT_STRING,
    SC_ARGUMENT_STRINGS, /* `items` and `item_count` */
    SC_ARGUMENT_VECTOR,
    SC_ARGUMENT_NUMBER,
    SC_ARGUMENT_BOOL,
    SC_ARGUMENT_JOINT, /* in JSON, one of sc_joint_names */
    SC_ARGUMENT_AXIS   /* in JSON, one of sc_axis_names */
} sc_argument_type;

typedef struct sc_argument {
    const char *name; /* NULL past the last */
    sc_argument_type type;
    size_t offset; /* in a scrim_op */
    bool optional;
} sc_argument;

typedef struct sc_op_form {
    const char *name;
    const char *summary;
    sc_argument arguments[8];
} sc_op_form;

/* NULL for 0 and past the last kind. */
const sc_op_form *sc_op_form_of(scrim_op_kind kind);

extern const char *const sc_joint_names[3], *const sc_axis_names[3];

static inline const void *sc_op_argument(const scrim_op *op, const sc_argument *argument)
{
    return (const char *)op + argument->offset;
}

/* Whether the op has all that its kind needs: strings of UTF-8, and finite numbers. */
SCRIM_NODISCARD scrim_status sc_op_check(const scrim_op *op, scrim_error *error);

/* A checked op's copy is one block of that size, which starts with the op and may not move. */
size_t sc_op_copy_size(const scrim_op *op);
scrim_op *sc_op_copy(const scrim_op *op, void *block);

#endif

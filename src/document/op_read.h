/* Ops from JSON, in the form that document/op_json.h writes. */
#ifndef SC_OP_READ_H
#define SC_OP_READ_H

#include "base/json_read.h"
#include "scrim/op.h"

/* The op borrows from `object` and `arena`. A member that its kind does not take is refused, since it is most
 * likely a misspelt optional one. */
SCRIM_NODISCARD scrim_status sc_op_from_json(const sc_json_value *object, sc_arena *arena, scrim_op *op,
                                             scrim_error *error);

/* Sets the batch's `ops` and `op_count` from an array. */
SCRIM_NODISCARD scrim_status sc_ops_from_json(const sc_json_value *array, sc_arena *arena, scrim_batch *batch,
                                              scrim_error *error);

#endif

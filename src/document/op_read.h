/* Ops from JSON, in the form that document/op_json.h writes. */
#ifndef SC_OP_READ_H
#define SC_OP_READ_H

#include "base/json_read.h"
#include "scrim/op.h"

/* Sets the batch's `ops` and `op_count` from an array. The ops borrow from `array` and `arena`. A member that
 * an op's kind does not take is refused, since it is most likely a misspelt optional one. */
SCRIM_NODISCARD scrim_status sc_ops_from_json(const sc_json_value *array, sc_arena *arena, scrim_batch *batch,
                                              scrim_error *error);

#endif

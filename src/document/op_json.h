/* Ops as JSON: {"op": "SetTranslate", "path": "/A", "value": [1, 2, 3]}. json/op_read.h reads them. */
#ifndef SC_OP_JSON_H
#define SC_OP_JSON_H

#include "base/json.h"
#include "scrim/op.h"

/* The batch's ops, as an array. They have passed sc_op_check(), as those from sync and in proposals have. */
void sc_ops_write_json(sc_json *json, const scrim_batch *batch);

#endif

/* What the programs share that answer JSON-RPC on standard input and output, a message a line. */
#ifndef APP_LINES_H
#define APP_LINES_H

#include "edit/rpc.h"
#include "output.h"
#include "run.h"
#include "simulator.h"

/* Goes on until the input ends, `replies` fails or the context is cancelled. `simulator` may be NULL. */
scrim_status app_answer_lines(const edit_responder *responder, const app_output *replies,
                              app_simulator *simulator, scrim_error *error);

/* Calls `work` with a service and its simulator, as the options describe them. */
scrim_status app_with_service(app_run *run, scrim_status (*work)(app_run *run, app_simulator *simulator));

#endif

/* Calls to the table of methods, whatever carries the messages. */
#ifndef EDIT_DISPATCH_H
#define EDIT_DISPATCH_H

#include "rpc.h"
#include "service.h"

/* Calls a method without any message. `parameters` is an object or NULL. On success `result` has gained a
 * JSON object; otherwise `error` is set. Settling and notifying are left to the caller. */
edit_fault edit_invoke(edit_client *client, const char *method, const sc_json_value *parameters,
                       sc_text *result, scrim_error *error);

/* Answers one message, which is a request or an array of them, and then sends the notices that it caused. */
void edit_dispatch(edit_client *client, sc_str message);

/* What does that. */
edit_responder edit_client_responder(edit_client *client);

#endif

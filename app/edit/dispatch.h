/* JSON-RPC 2.0 over the table of methods, whatever carries the messages. */
#ifndef EDIT_DISPATCH_H
#define EDIT_DISPATCH_H

#include "service.h"

typedef struct edit_fault {
    int code; /* JSON-RPC's; 0 for success */
    const char *kind;
} edit_fault;

/* Calls a method without any message. `parameters` is an object or NULL. On success `result` has gained a
 * JSON object; otherwise `error` is set. Settling and notifying are left to the caller. */
edit_fault edit_invoke(edit_client *client, const char *method, const sc_json_value *parameters,
                       sc_text *result, scrim_error *error);

/* Answers one message, which is a request or an array of them, and then sends the notices that it caused. */
void edit_dispatch(edit_client *client, sc_str message);

/* Answers a message that could not be taken in. */
void edit_refuse_message(edit_client *client, const scrim_error *why);

#endif

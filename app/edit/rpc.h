/* JSON-RPC 2.0's requests, replies and errors, whatever the methods are. */
#ifndef EDIT_RPC_H
#define EDIT_RPC_H

#include "base/json_read.h"
#include "base/text.h"

typedef struct edit_fault {
    int code; /* JSON-RPC's; 0 for success */
    const char *kind;
} edit_fault;

#define EDIT_UNKNOWN_METHOD ((edit_fault){-32601, "method"})
#define EDIT_INVALID_PARAMETERS ((edit_fault){-32602, "parameters"})

edit_fault edit_fault_of(scrim_status status);

typedef struct edit_responder {
    scrim_context *context;
    /* Adds a JSON object to `result`, or else sets `error`. */
    edit_fault (*invoke)(void *user, const char *method, const sc_json_value *parameters, sc_text *result,
                         scrim_error *error);
    void *user;
    scrim_writer writer;       /* is given one whole reply at a time, with its line break */
    void (*after)(void *user); /* each message; may be NULL */
} edit_responder;

/* Answers one message, which is a request or an array of them. */
void edit_respond(const edit_responder *responder, sc_str message);

/* Answers a message that could not be taken in. */
void edit_refuse(const edit_responder *responder, const scrim_error *why);

#endif

/* Joins WebSocket frames into messages. civetweb hands them over one by one. */
#ifndef SERVE_FRAMES_H
#define SERVE_FRAMES_H

#include <stdlib.h>

#include "base/base.h"

enum { FRAME_IS_LAST = 0x80, FRAME_OPCODE = 0x0F, FRAME_IS_CONTROL = 0x08 };

/* Start it zeroed. It uses the C library's memory, as it lives on threads that have no context. */
typedef struct serve_message {
    char *data;
    size_t size, capacity;
    bool too_long; /* and none of it is kept */
} serve_message;

static inline void serve_message_clear(serve_message *message)
{
    free(message->data);
    *message = (serve_message){0};
}

static inline void serve_message_extend(serve_message *message, sc_str frame, size_t most)
{
    if (message->too_long || !frame.size)
        return;
    char *data = frame.size <= most - message->size ? message->data : NULL;
    size_t size = message->size + frame.size;
    if (size <= most && size > message->capacity) {
        message->capacity = size + message->size;
        data = realloc(message->data, message->capacity);
    }
    if (data) {
        memcpy(data + message->size, frame.data, frame.size);
        message->data = data;
        message->size = size;
    } else {
        serve_message_clear(message);
        message->too_long = true;
    }
}

static inline sc_str serve_message_str(const serve_message *message)
{
    return message->data ? (sc_str){message->data, message->size} : SC_STR("");
}

#endif

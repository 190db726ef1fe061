/* The web server: the page's files for anyone who names it rightly, and a WebSocket for those with the token.
 */
#ifndef SERVE_HTTP_H
#define SERVE_HTTP_H

#include <limits.h>

#include "sockets.h"

enum { SERVE_LEAST_TOKEN = 16, SERVE_MOST_TOKEN = 128 };

typedef struct serve_http {
    const char *host; /* the address to listen on */
    unsigned port;    /* 0 becomes a free one */
    char token[SERVE_MOST_TOKEN + 1];
    char page_folder[PATH_MAX];
    serve_hub hub;
    struct mg_context *threads;
} serve_http;

/* Fill in what comes before `hub` first. */
SCRIM_NODISCARD scrim_status serve_http_start(serve_http *http, size_t most_message_bytes,
                                              scrim_error *error);

/* Every socket that was accepted must have been released. */
void serve_http_stop(serve_http *http);

#endif

/* One HTTP exchange through libcurl. Its errors are made of fixed words and numbers, never of libcurl's
 * detailed text, which names hosts and paths. */
#ifndef SC_GRID_HTTP_H
#define SC_GRID_HTTP_H

#include "grid/grid.h"

enum {
    SC_HTTP_OK = 200,
    SC_HTTP_PARTIAL = 206,
    SC_HTTP_NOT_FOUND = 404,
    SC_HTTP_BAD_RANGE = 416,
    SC_HTTP_SERVER_ERROR = 500,
    SC_HTTP_BAD_GATEWAY = 502
};

typedef struct sc_http_request {
    const char *url;
    const scrim_llsd *body; /* to POST as XML; NULL to GET */
    const char *range;      /* as "a-b", or NULL */
    uint64_t timeout_ms;    /* of silence */
} sc_http_request;

/* A connection that is kept open, and the last reply on it. It must not be copied. */
typedef struct sc_http {
    void *curl;
    sc_text body;
    long status;       /* 0 if no whole reply came */
    const char *fault; /* why not */
    bool timed_out, hopeless;
    uint64_t retry_after; /* in seconds, or 0 */
    double elapsed_ms;

    /* Of the exchange in progress. */
    uint64_t timeout_ms;
    double heard_ms;
    bool too_large;
} sc_http;

/* Release it even if this fails. */
scrim_status sc_http_init(sc_http *http, scrim_context *context, scrim_error *error);
void sc_http_release(sc_http *http);

/* Fails only for memory, a limit or cancellation. What the network and the server did is left in `http`. */
scrim_status sc_http_send(sc_http *http, const sc_http_request *request, scrim_error *error);

/* The reply's Content-Range, with `end` past its last byte. An unknown total is UINT64_MAX. */
bool sc_http_content_range(const sc_http *http, uint64_t *start, uint64_t *end, uint64_t *total);

/* Fails with what went wrong in the last exchange. */
scrim_status sc_http_fail(const sc_http *http, uint32_t attempts, scrim_error *error);

static inline scrim_bytes sc_http_body(const sc_http *http)
{
    return (scrim_bytes){http->body.data, http->body.size};
}

#endif

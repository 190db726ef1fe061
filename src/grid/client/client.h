/* The client's state. Fetching and polling each have their own part, so that two threads can share it. */
#ifndef SC_GRID_CLIENT_H
#define SC_GRID_CLIENT_H

#include "grid/client/cache.h"
#include "grid/client/http.h"
#include "scrim/grid_client.h"

struct scrim_grid_client {
    scrim_context *context;
    scrim_grid_client_options options;
    sc_arena arena;
    scrim_llsd *granted; /* names to URLs */

    sc_http assets;
    sc_grid_cache cache;
    sc_grid_piece loose; /* a range that does not join the cached start of its asset */

    sc_http queue;
    scrim_llsd *reply; /* the last that had events; its id is the next poll's ack */
};

/* Sends on the fetching connection, again and again while the server fails. Any reply below 500 is a success.
 */
scrim_status sc_grid_client_send(scrim_grid_client *client, sc_http_request request, scrim_error *error);

/* Fails if it was not granted. */
scrim_status sc_grid_client_url(const scrim_grid_client *client, const char *name, const char **url,
                                scrim_error *error);

/* GETs a capability, such as SC_GRID_MANIFEST_CAPABILITY. `*bytes` lasts until the next fetch. */
scrim_status sc_grid_client_get(scrim_grid_client *client, const char *name, scrim_bytes *bytes,
                                scrim_error *error);

#endif

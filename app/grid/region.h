/* The web server of `scrim grid serve`. It listens on loopback, and keeps nothing about its clients: a poll's
 * `ack` says which reply comes next, so each client hears every event. */
#ifndef GRID_REGION_H
#define GRID_REGION_H

#include "base/vec.h"
#include "grid/folder.h"

typedef enum grid_capability {
    GRID_SEED,
    GRID_VIEWER_ASSET,
    GRID_EVENT_QUEUE,
    GRID_MANIFEST,
    GRID_CAPABILITIES
} grid_capability;

typedef struct grid_region {
    scrim_context *context;
    const char *folder;
    sc_str manifest;        /* empty if the folder has none */
    SC_VEC(sc_str) replies; /* of the event queue; the id of each is its place from 1 */
    unsigned hold_seconds;

    /* The server's own. */
    struct mg_context *server;
    scrim_uuid secrets[GRID_CAPABILITIES];
    atomic_uint held_polls;
    atomic_bool stopping;
} grid_region;

enum { GRID_URL_SIZE = 80 };

/* Serves on threads of its own, and gives the seed's URL. A `port` of 0 is any free one. */
scrim_status grid_region_start(grid_region *region, unsigned port, char seed_url[GRID_URL_SIZE],
                               scrim_error *error);
void grid_region_stop(grid_region *region);

#endif

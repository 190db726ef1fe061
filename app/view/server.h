/* The web server of scrim-view. It listens on loopback, and has a fixed list of things to serve. */
#ifndef VIEW_SERVER_H
#define VIEW_SERVER_H

#include "scrim/extract.h"

/* It must outlive the server. */
typedef struct view_site {
    const char *page_folder;
    scrim_context *context;
    const char *file;
    const scrim_stage_options *stage_options;
    const scrim_extract_options *extract_options;
} view_site;

struct mg_context;

/* Whether `folder` holds all of the page's files. */
bool view_page_is_built(const char *folder);

/* Serves on threads of its own. A `*port` of 0 becomes a free one. Returns NULL if it cannot listen. */
struct mg_context *view_server_start(view_site *site, unsigned *port);

void view_server_stop(struct mg_context *server);

#endif

/* What engine.ts calls: the methods of `scrim edit`, over files in memory. An instance serves one client and
 * is then dropped whole, so only messages are freed here. */
#include <stdlib.h>

#include "dispatch.h"

#define EXPORT(name) __attribute__((export_name(name)))
#define IMPORT(name) __attribute__((import_module("scrim"), import_name(name)))

typedef struct session {
    app_options options;
    edit_service service;
    edit_client client;
} session;

IMPORT("text") void host_text(const void *data, size_t size);
IMPORT("patch") void host_patch(const void *data, size_t size);

EXPORT("scrim_allocate") void *bridge_allocate(size_t size);

/* On failure it gives NULL, and sends the reason as text. */
EXPORT("scrim_start") session *bridge_start(const scrim_file *files, size_t file_count, bool name_fallback);

/* Frees the message. */
EXPORT("scrim_dispatch") void bridge_dispatch(session *s, char *message, size_t size);

void *bridge_allocate(size_t size)
{
    return malloc(size ? size : 1);
}

static bool send_text(void *unused, const void *data, size_t size)
{
    (void)unused;
    host_text(data, size);
    return true;
}

static bool send_patch(void *unused, const void *data, size_t size)
{
    (void)unused;
    host_patch(data, size);
    return true;
}

session *bridge_start(const scrim_file *files, size_t file_count, bool name_fallback)
{
    scrim_error error = {.message = "out of memory"};
    scrim_context *context = scrim_context_create(NULL);
    session *s = malloc(sizeof *s);
    if (s)
        s->options = (app_options){.assets = SCRIM_ASSET_OPTIONS(.files = files, .file_count = file_count,
                                                                 .no_name_fallback = !name_fallback),
                                   .stage = SCRIM_STAGE_OPTIONS(.assets = &s->options.assets),
                                   .extract = SCRIM_EXTRACT_OPTIONS(.node_paths = true)};
    if (!context || !s || edit_service_open(&s->service, context, &s->options, &error) != SCRIM_OK) {
        host_text(error.message, strlen(error.message));
        free(s);
        return NULL;
    }
    edit_client_join(&s->client, &s->service, (scrim_writer){send_text, NULL});
    s->client.patch_writer = (scrim_writer){send_patch, NULL};
    return s;
}

void bridge_dispatch(session *s, char *message, size_t size)
{
    edit_dispatch(&s->client, (sc_str){message, size});
    free(message);
}

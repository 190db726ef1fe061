/* What the methods work on, and the clients that hear of its changes. It belongs to one thread. */
#ifndef EDIT_SERVICE_H
#define EDIT_SERVICE_H

#include "base/json.h"
#include "base/json_read.h"
#include "base/vec.h"
#include "options.h"
#include "patch/feed.h"
#include "scrim/journal.h"
#include "scrim/world.h"

typedef struct edit_service edit_service;
struct edit_call;

/* One connection. */
typedef struct edit_client {
    edit_service *service;
    struct edit_client *next;
    scrim_writer writer; /* is given one whole message at a time, with its line break */
    bool broken;         /* the writer has refused */
    bool postponed;      /* the message in hand gets no reply, as it will be dispatched again */
    bool watches_world;
    sc_text notices; /* a line each, kept until the reply that caused them has gone */
    scrim_writer
        patch_writer;  /* is given one whole patch at a time; unset if the connection cannot carry them */
    bool patches_held; /* while this is set, changes merge instead of being sent */
    SC_VEC(sc_feed) feeds;
} edit_client;

/* Methods that belong together, and what they alone work on. */
typedef struct edit_group {
    const struct edit_method *methods;
    void *state;
} edit_group;

struct edit_service {
    scrim_context *context;
    const app_options *options;
    scrim_journal *journal;
    scrim_registry *registry;
    scrim_world *world;
    SC_VEC(edit_group) groups;
    /* If set, it is given each checked call, and runs the method or refuses to. */
    scrim_status (*around)(void *user, struct edit_call *call);
    void *around_user;
    edit_client *clients;
    sc_text events; /* of the world since it last settled, as JSON with commas between */
    double next_poll_ms;
    scrim_error poll_failure; /* of the latest look at the disk that failed */
};

/* Close the service even if this fails. */
SCRIM_NODISCARD scrim_status edit_service_open(edit_service *service, scrim_context *context,
                                               const app_options *options, scrim_error *error);

/* Adds to the methods that every service has. */
SCRIM_NODISCARD scrim_status edit_service_add(edit_service *service, edit_group group, scrim_error *error);

/* Its clients must have left. */
void edit_service_close(edit_service *service);

/* Lets the world catch up with the documents, sends patches, and notes its changes for those who watch. */
void edit_service_settle(edit_service *service);

/* Sends every client its notices. */
void edit_service_notify(edit_service *service);

/* Looks at the disk if it is time to. Returns the milliseconds until it should be called again. */
int edit_service_idle(edit_service *service);

void edit_client_join(edit_client *client, edit_service *service, scrim_writer writer);
void edit_client_leave(edit_client *client);
void edit_client_send(edit_client *client, sc_str line);

/* A subscription whose patch does not fit in memory ends, and the client hears notices.lost. */
void edit_client_send_patches(edit_client *client);
void edit_client_drop_feeds(edit_client *client);

SCRIM_NODISCARD scrim_status edit_client_subscribe(edit_client *client, scrim_document *document,
                                                   scrim_error *error);
void edit_client_unsubscribe(edit_client *client, scrim_document *document);

/* The names of the scrim_component bits, lowest first, and then NULL. */
extern const char *const edit_component_names[];
void edit_put_components(sc_json *json, uint32_t components);

#endif

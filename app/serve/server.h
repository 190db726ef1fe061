/* The server of `scrim serve` and `scrim view`: one service of live documents, shared by every socket. All
 * that is here belongs to the main thread. */
#ifndef SERVE_SERVER_H
#define SERVE_SERVER_H

#include "fence.h"
#include "http.h"
#include "run.h"
#include "sim/simulator.h"

/* A question for a browser tab. Its asker's message waits, and is dispatched again once this is settled. */
typedef struct serve_question {
    uint64_t id; /* 0 if there is none */
    const struct serve_peer *tab;
    double deadline_ms;
    bool settled;
    scrim_error failure;
    const sc_json_value *answer;
    sc_arena arena; /* holds `answer` */
} serve_question;

typedef struct serve_peer {
    edit_client client; /* first, so that a call leads back here */
    struct serve_peer *next;
    serve_socket *socket;
    uint64_t id;
    uint64_t attached; /* when it last offered its viewport, or 0 */
    bool in_batch;     /* the message in hand is an array of requests */
    serve_question question;
    SC_VEC(uint64_t) previews;
    SC_VEC(sc_token) uploads; /* unfinished files */
} serve_peer;

typedef struct serve_server {
    serve_http http;
    edit_service service;
    app_simulator simulator;
    char folder[SC_OS_MAX_NAME]; /* with every link followed */
    char file[SC_OS_MAX_NAME];   /* the viewer's; empty in the editor */
    char run[17];
    serve_peer *peers;
    uint64_t last_id; /* of peers, questions and attachments */
    bool documents_changed;
    uint64_t documents_digest, files_digest;
    double next_walk_ms;
} serve_server;

/* Serves `run->options.file`, a folder to edit or a file to view, until the process is interrupted. */
scrim_status serve_run(app_run *run, bool viewer);

/* Makes the page's folder view/ beside the program `self`, unless the environment names another. */
void serve_find_page(const char *self);

static inline serve_peer *serve_peer_of(const edit_call *call)
{
    return (serve_peer *)call->client;
}

/* ---- peers.c ---- */

/* Waits a while for sockets, and then gives each its turn. */
void serve_turn(serve_server *server);
void serve_drop_peers(serve_server *server);

/* ---- guard.c ---- */

/* Runs a call if the server allows it. It is the service's `around`, and `user` is the server. */
scrim_status serve_guard(void *user, edit_call *call);

/* ---- files.c, upload.c, session.c and viewport.c ---- */

extern const edit_method serve_file_methods[], serve_upload_methods[], serve_session_methods[],
    serve_viewport_methods[];

/* Looks through the folder, if it is time to. */
bool serve_files_changed(serve_server *server);

void serve_abandon_uploads(serve_peer *peer);

/* Settles the peer's question if it is too late or its tab has gone. Returns whether it is still open. */
bool serve_question_is_open(serve_peer *peer);

#endif

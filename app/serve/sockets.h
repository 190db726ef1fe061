/* WebSockets between their own threads and the one that owns the documents, which never waits for any of
 * them. Each socket hands over one message at a time, and has a thread that writes what is queued for it. */
#ifndef SERVE_SOCKETS_H
#define SERVE_SOCKETS_H

#include <pthread.h>

#include "base/base.h"

enum {
    SERVE_MOST_CLIENTS = 64,
    SERVE_BACKLOG_BYTES = 1 << 20, /* with more unwritten, a socket is backed up */
    SERVE_OVERDUE_BYTES = 16 << 20 /* with this much more queued since, it is dropped */
};

struct mg_connection;
typedef struct serve_socket serve_socket;

typedef struct serve_hub {
    pthread_mutex_t lock; /* of the hub and of all its sockets */
    int wake[2];
    size_t most_message_bytes;
    unsigned open_count;
    bool refusing;
    serve_socket *arrivals;
} serve_hub;

bool serve_hub_open(serve_hub *hub, size_t most_message_bytes);

/* Releases the arrivals, and admits no more. */
void serve_hub_refuse(serve_hub *hub);

/* No connection may be left. */
void serve_hub_close(serve_hub *hub);

/* ---- On a connection's thread ---- */

bool serve_hub_is_full(serve_hub *hub);

/* NULL if there is no room. */
serve_socket *serve_socket_open(serve_hub *hub, struct mg_connection *connection);

/* Takes a frame, whose first byte is `bits`, and waits until a whole message is dealt with. False ends the
 * connection. */
bool serve_socket_receive(serve_socket *socket, int bits, sc_str frame);
void serve_socket_close(serve_socket *socket);

/* ---- On the documents' thread ---- */

/* Returns early when a socket arrives or changes its state. */
void serve_hub_wait(serve_hub *hub, int milliseconds);

/* A socket that is new, or NULL. Release it. */
serve_socket *serve_hub_accept(serve_hub *hub);

typedef enum serve_socket_state {
    SERVE_QUIET,
    SERVE_HAS_MESSAGE,
    SERVE_HAS_TOO_LONG_MESSAGE,
    SERVE_BACKED_UP,
    SERVE_ENDED
} serve_socket_state;

/* A message is given again and again, until serve_socket_next(). */
serve_socket_state serve_socket_look(serve_socket *socket, sc_str *message);
void serve_socket_next(serve_socket *socket);

/* Queues a copy. False if the socket has ended. */
bool serve_socket_send(serve_socket *socket, bool binary, sc_str message);

/* Ends the connection too. */
void serve_socket_release(serve_socket *socket);

#endif

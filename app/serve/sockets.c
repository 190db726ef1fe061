#include "sockets.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <civetweb.h>

#include "frames.h"

typedef struct queued {
    struct queued *next;
    bool binary;
    size_t size;
    char data[];
} queued;

struct serve_socket {
    serve_hub *hub;
    serve_socket *next; /* among the arrivals */
    struct mg_connection *connection;
    pthread_t writer;
    pthread_cond_t changed;
    unsigned holders; /* the connection's thread and the documents' */
    bool ended;

    serve_message incoming; /* the connection's, or while `offered` the documents' */
    bool offered;
    bool skipping; /* the frames of a message that has been refused; the connection's */

    queued *first, **last;
    size_t unwritten;
    bool backed_up; /* as the documents' thread last saw it */
    size_t overdue; /* queued since then */
};

static void wake(const serve_hub *hub)
{
    ssize_t written = write(hub->wake[1], "", 1); /* a full pipe wakes it as well */
    (void)written;
}

bool serve_hub_open(serve_hub *hub, size_t most_message_bytes)
{
    *hub = (serve_hub){PTHREAD_MUTEX_INITIALIZER, .most_message_bytes = most_message_bytes};
    if (pipe(hub->wake) != 0)
        return false;
    for (size_t i = 0; i < 2; i++) {
        fcntl(hub->wake[i], F_SETFL, O_NONBLOCK);
        fcntl(hub->wake[i], F_SETFD, FD_CLOEXEC);
    }
    return true;
}

void serve_hub_refuse(serve_hub *hub)
{
    pthread_mutex_lock(&hub->lock);
    hub->refusing = true;
    pthread_mutex_unlock(&hub->lock);
    for (serve_socket *socket; (socket = serve_hub_accept(hub));)
        serve_socket_release(socket);
}

void serve_hub_close(serve_hub *hub)
{
    close(hub->wake[0]);
    close(hub->wake[1]);
    pthread_mutex_destroy(&hub->lock);
}

bool serve_hub_is_full(serve_hub *hub)
{
    pthread_mutex_lock(&hub->lock);
    bool full = hub->open_count >= SERVE_MOST_CLIENTS;
    pthread_mutex_unlock(&hub->lock);
    return full;
}

void serve_hub_wait(serve_hub *hub, int milliseconds)
{
    char signals[256];
    if (poll(&(struct pollfd){.fd = hub->wake[0], .events = POLLIN}, 1, milliseconds) > 0)
        while (read(hub->wake[0], signals, sizeof signals) == sizeof signals)
            continue;
}

serve_socket *serve_hub_accept(serve_hub *hub)
{
    pthread_mutex_lock(&hub->lock);
    serve_socket *socket = hub->arrivals;
    if (socket)
        hub->arrivals = socket->next;
    pthread_mutex_unlock(&hub->lock);
    return socket;
}

/* This and the next need the lock. */
static void end(serve_socket *socket)
{
    socket->ended = true;
    while (socket->first) {
        queued *message = socket->first;
        socket->first = message->next;
        free(message);
    }
    pthread_cond_broadcast(&socket->changed);
    wake(socket->hub);
}

static queued *await_queued(serve_socket *socket)
{
    while (!socket->first && !socket->ended)
        pthread_cond_wait(&socket->changed, &socket->hub->lock);
    queued *message = socket->first;
    if (message && !(socket->first = message->next))
        socket->last = &socket->first;
    return message;
}

static void *write_queued(void *argument)
{
    serve_socket *socket = argument;
    serve_hub *hub = socket->hub;
    bool written = true;
    pthread_mutex_lock(&hub->lock);
    for (queued *message; (message = await_queued(socket));) {
        pthread_mutex_unlock(&hub->lock);
        int opcode = message->binary ? MG_WEBSOCKET_OPCODE_BINARY : MG_WEBSOCKET_OPCODE_TEXT;
        written = mg_websocket_write(socket->connection, opcode, message->data, message->size) ==
                  (int)message->size;
        pthread_mutex_lock(&hub->lock);
        socket->unwritten -= message->size;
        free(message);
        if (!written)
            end(socket);
        else if (socket->backed_up && socket->unwritten <= SERVE_BACKLOG_BYTES)
            wake(hub);
    }
    pthread_mutex_unlock(&hub->lock);
    if (written)
        mg_websocket_write(socket->connection, MG_WEBSOCKET_OPCODE_CONNECTION_CLOSE, "\x03\xE9",
                           2); /* going away */
    return NULL;
}

static void destroy(serve_socket *socket)
{
    serve_message_clear(&socket->incoming);
    pthread_cond_destroy(&socket->changed);
    free(socket);
}

serve_socket *serve_socket_open(serve_hub *hub, struct mg_connection *connection)
{
    serve_socket *socket = malloc(sizeof *socket);
    if (!socket)
        return NULL;
    *socket = (serve_socket){hub, .connection = connection, .changed = PTHREAD_COND_INITIALIZER, .holders = 2,
                             .last = &socket->first};
    pthread_mutex_lock(&hub->lock);
    bool admitted = !hub->refusing && hub->open_count < SERVE_MOST_CLIENTS &&
                    pthread_create(&socket->writer, NULL, write_queued, socket) == 0;
    if (admitted) {
        hub->open_count++;
        socket->next = hub->arrivals;
        hub->arrivals = socket;
        wake(hub);
    }
    pthread_mutex_unlock(&hub->lock);
    if (admitted)
        return socket;
    destroy(socket);
    return NULL;
}

bool serve_socket_receive(serve_socket *socket, int bits, sc_str frame)
{
    serve_hub *hub = socket->hub;
    if (bits & FRAME_IS_CONTROL)
        return (bits & FRAME_OPCODE) != MG_WEBSOCKET_OPCODE_CONNECTION_CLOSE;
    bool is_last = bits & FRAME_IS_LAST;
    if (socket->skipping) {
        socket->skipping = !is_last;
        return true;
    }
    /* A message is refused as soon as it passes the limit, and the rest of it is never kept. */
    serve_message_extend(&socket->incoming, frame, hub->most_message_bytes);
    socket->skipping = socket->incoming.too_long && !is_last;
    pthread_mutex_lock(&hub->lock);
    if ((socket->offered = is_last || socket->skipping))
        wake(hub);
    while (socket->offered && !socket->ended)
        pthread_cond_wait(&socket->changed, &hub->lock);
    bool goes_on = !socket->ended;
    pthread_mutex_unlock(&hub->lock);
    return goes_on;
}

static void let_go(serve_socket *socket, unsigned closed_count)
{
    serve_hub *hub = socket->hub;
    pthread_mutex_lock(&hub->lock);
    end(socket);
    hub->open_count -= closed_count;
    bool last = --socket->holders == 0;
    pthread_mutex_unlock(&hub->lock);
    if (last)
        destroy(socket);
}

void serve_socket_close(serve_socket *socket)
{
    pthread_mutex_lock(&socket->hub->lock);
    end(socket);
    pthread_mutex_unlock(&socket->hub->lock);
    pthread_join(socket->writer, NULL);
    let_go(socket, 1);
}

void serve_socket_release(serve_socket *socket)
{
    let_go(socket, 0);
}

serve_socket_state serve_socket_look(serve_socket *socket, sc_str *message)
{
    serve_socket_state state = SERVE_QUIET;
    pthread_mutex_lock(&socket->hub->lock);
    if (!(socket->backed_up = socket->unwritten > SERVE_BACKLOG_BYTES))
        socket->overdue = 0;
    if (socket->ended || socket->backed_up) {
        state = socket->ended ? SERVE_ENDED : SERVE_BACKED_UP;
    } else if (socket->offered) {
        state = socket->incoming.too_long ? SERVE_HAS_TOO_LONG_MESSAGE : SERVE_HAS_MESSAGE;
        *message = serve_message_str(&socket->incoming);
    }
    pthread_mutex_unlock(&socket->hub->lock);
    return state;
}

void serve_socket_next(serve_socket *socket)
{
    pthread_mutex_lock(&socket->hub->lock);
    serve_message_clear(&socket->incoming);
    socket->offered = false;
    pthread_cond_broadcast(&socket->changed);
    pthread_mutex_unlock(&socket->hub->lock);
}

bool serve_socket_send(serve_socket *socket, bool binary, sc_str message)
{
    /* civetweb counts in an int. */
    queued *copy = message.size <= INT32_MAX ? malloc(sizeof *copy + message.size) : NULL;
    if (copy) {
        *copy = (queued){NULL, binary, message.size};
        memcpy(copy->data, message.data, message.size);
    }
    pthread_mutex_lock(&socket->hub->lock);
    bool taken = copy && !socket->ended && socket->overdue <= SERVE_OVERDUE_BYTES;
    if (taken) {
        *socket->last = copy;
        socket->last = &copy->next;
        socket->unwritten += message.size;
        socket->overdue += socket->backed_up ? message.size : 0;
        pthread_cond_broadcast(&socket->changed);
    } else {
        free(copy);
        end(socket);
    }
    pthread_mutex_unlock(&socket->hub->lock);
    return taken;
}

/* An HTTP server on a free loopback port that gives scripted replies in order, and records the requests. */
#ifndef TEST_GRID_MOCK_H
#define TEST_GRID_MOCK_H

#include <pthread.h>

#include "support.h"

#define MOCK_SECRET "hush0123456789"

typedef struct mock_reply {
    int status;          /* 0 closes the connection without a word */
    const char *headers; /* whole lines */
    scrim_bytes body;
    size_t withheld; /* bytes of the body that are promised, but not sent */
    bool silent;     /* says nothing until the client gives up */
} mock_reply;

enum { MOCK_MOST = 40 };

typedef struct mock {
    char url[64];    /* with MOCK_SECRET in its path */
    char grant[512]; /* a seed's reply, whose capabilities are under `url` */
    int listener;
    pthread_t thread;
    mock_reply replies[MOCK_MOST];
    char requests[MOCK_MOST][1024];
    atomic_size_t scripted, heard;
} mock;

void mock_start(mock *server);
void mock_add(mock *server, mock_reply reply);
void mock_stop(mock *server);

#endif

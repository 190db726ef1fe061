#include "mock.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

static void read_request(int client, char *request, size_t room)
{
    size_t size = 0;
    for (ssize_t got; (got = read(client, request + size, room - 1 - size)) > 0;) {
        request[size += (size_t)got] = '\0';
        if (strstr(request, request[0] == 'P' ? "</llsd>" : "\r\n\r\n"))
            return;
    }
}

static void answer(int client, mock_reply reply)
{
    char head[512];
    while (reply.silent && read(client, head, sizeof head) > 0)
        continue;
    if (!reply.status)
        return;
    int size = snprintf(head, sizeof head,
                        "HTTP/1.1 %d Scripted\r\nContent-Length: %zu\r\nConnection: close\r\n%s\r\n",
                        reply.status, reply.body.size, reply.headers ? reply.headers : "");
    send(client, head, (size_t)size, MSG_NOSIGNAL);
    if (reply.body.size)
        send(client, reply.body.data, reply.body.size - reply.withheld, MSG_NOSIGNAL);
}

/* A request past the script gets 418, which no test expects. */
static void *serve(void *user)
{
    mock *server = user;
    for (int client; (client = accept(server->listener, NULL, NULL)) >= 0; close(client)) {
        size_t turn = SC_MIN(server->heard, MOCK_MOST - 1);
        read_request(client, server->requests[turn], sizeof server->requests[turn]);
        mock_reply reply = turn < server->scripted ? server->replies[turn] : (mock_reply){.status = 418};
        server->heard++;
        answer(client, reply);
    }
    return NULL;
}

void mock_start(mock *server)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    *server = (mock){.listener = socket(AF_INET, SOCK_STREAM, 0)};
    assert_int_equal(bind(server->listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(server->listener, 8), 0);
    assert_int_equal(getsockname(server->listener, (struct sockaddr *)&address, &size), 0);
    snprintf(server->url, sizeof server->url, "http://127.0.0.1:%u/" MOCK_SECRET, ntohs(address.sin_port));
    snprintf(server->grant, sizeof server->grant,
             "<llsd><map><key>ViewerAsset</key><string>%s/assets</string><key>EventQueueGet</key><uri>%s/"
             "events</uri></map></llsd>",
             server->url, server->url);
    assert_int_equal(pthread_create(&server->thread, NULL, serve, server), 0);
}

void mock_add(mock *server, mock_reply reply)
{
    assert_true(server->scripted < MOCK_MOST);
    server->replies[server->scripted] = reply;
    server->scripted++;
}

void mock_stop(mock *server)
{
    shutdown(server->listener, SHUT_RDWR);
    pthread_join(server->thread, NULL);
    close(server->listener);
}

#include "http.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <strings.h>

#include <civetweb.h>

#include "base/error.h"
#include "base/os.h"

/* Sent with every reply. The policy keeps the page off the network; textures reach it as blobs. */
#define COMMON_HEADERS                                                                                      \
    "Content-Security-Policy: default-src 'self' blob: data:; script-src 'self' 'wasm-unsafe-eval' blob:; " \
    "object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r\n"                    \
    "Cross-Origin-Resource-Policy: same-origin\r\n"                                                         \
    "Referrer-Policy: no-referrer\r\n"                                                                      \
    "X-Content-Type-Options: nosniff"

enum { OK = 200, NO_CONTENT = 204, FORBIDDEN = 403, NOT_FOUND = 404, NOT_ALLOWED = 405, UNAVAILABLE = 503 };

/* Besides those of the sockets. A browser opens up to six connections, and each takes one. */
enum { PAGE_THREADS = 16 };

static int send_text(struct mg_connection *client, int status, const char *text)
{
    mg_printf(client,
              "HTTP/1.1 %d %s\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: %zu\r\n"
              "Connection: close\r\nCache-Control: no-store\r\n%s\r\n\r\n%s",
              status, mg_get_response_code_text(client, status), strlen(text), COMMON_HEADERS, text);
    return status;
}

static const char *media_type(const char *name)
{
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".css", "text/css"},
                                           {".js", "text/javascript"},
                                           {".wasm", "application/wasm"},
                                           {".json", "application/json"},
                                           {".map", "application/json"},
                                           {".svg", "image/svg+xml"},
                                           {".png", "image/png"},
                                           {".jpg", "image/jpeg"},
                                           {".ico", "image/x-icon"},
                                           {".woff2", "font/woff2"},
                                           {".env", "application/octet-stream"},
                                           {".hdr", "application/octet-stream"}};
    for (size_t i = 0; i < SC_COUNT(types); i++)
        if (sc_str_ends(sc_str_from(name), sc_str_from(types[i][0])))
            return types[i][1];
    return NULL;
}

/* The page's folder is flat, so no name with a slash is looked for. */
static int send_page_file(struct mg_connection *client, const serve_http *http, const char *uri)
{
    const char *name = strcmp(uri, "/") == 0 ? "index.html" : uri + 1, *type = media_type(name);
    char path[PATH_MAX];
    if (!type || *name == '.' || strpbrk(name, "/\\") ||
        snprintf(path, sizeof path, "%s/%s", http->page_folder, name) >= (int)sizeof path ||
        !sc_os_is_file(path))
        return send_text(client, NOT_FOUND,
                         uri[1] ? "Not found." : "The page is not built; `make web` builds it.");
    mg_send_mime_file2(client, path, type, COMMON_HEADERS);
    return OK;
}

/* A site that points its own name at this machine still sends that name. The port may be a tunnel's. */
static bool is_own_host(const serve_http *http, const char *host)
{
    char name[16];
    size_t size = host ? strcspn(host, ":") : sizeof name;
    if (size >= sizeof name)
        return false;
    snprintf(name, sizeof name, "%.*s", (int)size, host);
    return strcasecmp(name, "localhost") == 0 || strcmp(name, "127.0.0.1") == 0 ||
           strcmp(name, http->host) == 0 ||
           (strcmp(http->host, "0.0.0.0") == 0 && inet_pton(AF_INET, name, &(struct in_addr){0}) == 1);
}

/* Programs other than browsers send neither header. */
static bool is_from_another_site(const struct mg_connection *client, const char *host)
{
    const char *site = mg_get_header(client, "Sec-Fetch-Site"), *origin = mg_get_header(client, "Origin");
    if (site && strcmp(site, "same-origin") != 0 && strcmp(site, "none") != 0)
        return true;
    const char *authority = origin ? strstr(origin, "://") : NULL;
    return origin && (!authority || strcasecmp(authority + 3, host) != 0);
}

/* It takes as long however much of the token is right. */
static bool has_token(const serve_http *http, const char *query)
{
    char given[sizeof http->token] = {0};
    if (!query || mg_get_var(query, strlen(query), "token", given, sizeof given) < SERVE_LEAST_TOKEN)
        return false;
    unsigned difference = 0;
    for (size_t i = 0; i < sizeof given; i++)
        difference |= (unsigned char)(given[i] ^ http->token[i]);
    return !difference;
}

/* Returns 0 to let civetweb go on to the WebSocket's handshake. */
static int route(struct mg_connection *client)
{
    const struct mg_request_info *request = mg_get_request_info(client);
    serve_http *http = request->user_data;
    const char *uri = request->local_uri ? request->local_uri : "", *host = mg_get_header(client, "Host");
    bool is_rpc = strcmp(uri, "/rpc") == 0;
    /* Another site may link to the page, but not ask for anything else. */
    if (*uri != '/' || !is_own_host(http, host) || (uri[1] && is_from_another_site(client, host)))
        return send_text(client, FORBIDDEN, "Open the address that scrim printed.");
    if (strcmp(request->request_method, "GET") != 0)
        return send_text(client, NOT_ALLOWED, "Only GET is served.");
    if (!is_rpc && strcmp(uri, "/session") != 0)
        return send_page_file(client, http, uri);
    if (!has_token(http, request->query_string))
        return send_text(client, FORBIDDEN,
                         "The token is not this run's. Open the address that scrim printed.");
    if (!is_rpc)
        return send_text(client, NO_CONTENT, "");
    return serve_hub_is_full(&http->hub) ? send_text(client, UNAVAILABLE, "Too many clients are connected.")
                                         : 0;
}

static void opened(struct mg_connection *client, void *hub)
{
    serve_socket *socket = serve_socket_open(hub, client);
    mg_set_user_connection_data(client, socket);
    if (!socket)
        mg_websocket_write(client, MG_WEBSOCKET_OPCODE_CONNECTION_CLOSE, "\x03\xF5", 2); /* try again later */
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is civetweb's. */
static int received(struct mg_connection *client, int bits, char *data, size_t size, void *hub)
{
    (void)hub;
    serve_socket *socket = mg_get_user_connection_data(client);
    return socket && serve_socket_receive(socket, bits, (sc_str){data, size});
}

static void closed(const struct mg_connection *client, void *hub)
{
    (void)hub;
    serve_socket *socket = mg_get_user_connection_data(client);
    if (socket)
        serve_socket_close(socket);
}

scrim_status serve_http_start(serve_http *http, size_t most_message_bytes, scrim_error *error)
{
    if (inet_pton(AF_INET, http->host, &(struct in_addr){0}) != 1)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "--host takes an IPv4 address, not \"%s\"", http->host);
    if (!serve_hub_open(&http->hub, most_message_bytes))
        return sc_fail(error, SCRIM_ERROR_IO, "cannot start the server: too many files are open");
    char address[32], threads[16];
    snprintf(address, sizeof address, "%s:%u", http->host, http->port);
    snprintf(threads, sizeof threads, "%d", SERVE_MOST_CLIENTS + PAGE_THREADS);
    /* Pings find the clients that vanished without closing. */
    const char *settings[] = {"listening_ports",
                              address,
                              "num_threads",
                              threads,
                              "static_file_max_age",
                              "0",
                              "tcp_nodelay",
                              "1",
                              "enable_websocket_ping_pong",
                              "yes",
                              "websocket_timeout_ms",
                              "10000",
                              NULL};
    mg_init_library(MG_FEATURES_WEBSOCKET);
    http->threads = mg_start(&(struct mg_callbacks){.begin_request = route}, http, settings);
    struct mg_server_port bound;
    if (!http->threads || mg_get_server_ports(http->threads, 1, &bound) != 1) {
        serve_http_stop(http);
        return sc_fail(error, SCRIM_ERROR_IO, "cannot listen on port %u of %s; it may be in use", http->port,
                       http->host);
    }
    mg_set_websocket_handler(http->threads, "/rpc$", NULL, opened, received, closed, &http->hub);
    http->port = (unsigned)bound.port;
    return SCRIM_OK;
}

void serve_http_stop(serve_http *http)
{
    serve_hub_refuse(&http->hub);
    mg_stop(http->threads);
    mg_exit_library();
    serve_hub_close(&http->hub);
}

/* Routes: the page's files, /name, and /scene, which is extracted afresh for every request. No part of a
 * request ever becomes a file name. */
#include "server.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include <civetweb.h>

/* Sent with every reply. The policy keeps the page off the network; textures reach it as blobs. */
#define COMMON_HEADERS                                                                    \
    "Cache-Control: no-store\r\n"                                                         \
    "Content-Security-Policy: default-src 'self' blob: data:; frame-ancestors 'none'\r\n" \
    "Cross-Origin-Resource-Policy: same-origin\r\n"                                       \
    "X-Content-Type-Options: nosniff"

enum { OK = 200, FORBIDDEN = 403, NOT_FOUND = 404, NOT_ALLOWED = 405, UNPROCESSABLE = 422 };

static const struct page_file {
    const char *route, *name, *type;
} page_files[] = {
    {"/", "index.html", "text/html; charset=utf-8"},
    {"/page.css", "page.css", "text/css"},
    {"/page.js", "page.js", "text/javascript"},
    {"/worker.js", "worker.js", "text/javascript"},
};

enum { PAGE_FILE_COUNT = sizeof page_files / sizeof *page_files };

static bool locate(const char *folder, const struct page_file *file, char path[PATH_MAX])
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, file->name) < PATH_MAX && access(path, R_OK) == 0;
}

bool view_page_is_built(const char *folder)
{
    char path[PATH_MAX];
    for (size_t i = 0; i < PAGE_FILE_COUNT; i++)
        if (!locate(folder, &page_files[i], path))
            return false;
    return true;
}

/* Leaves the header section open for more lines. */
static void begin_reply(struct mg_connection *client, int status, const char *type, size_t size)
{
    mg_printf(client,
              "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\nConnection: close\r\n%s\r\n",
              status, mg_get_response_code_text(client, status), type, size, COMMON_HEADERS);
}

static int send_text(struct mg_connection *client, int status, const char *text)
{
    begin_reply(client, status, "text/plain; charset=utf-8", strlen(text));
    mg_printf(client, "\r\n%s", text);
    return status;
}

static bool send_bytes(void *client, const void *data, size_t size)
{
    const size_t most = 1 << 30; /* mg_write() counts in an int */
    for (size_t sent = 0; sent < size; sent += most) {
        size_t part = size - sent < most ? size - sent : most;
        if (mg_write(client, (const char *)data + sent, part) != (int)part)
            return false;
    }
    return true;
}

static bool count_bytes(void *total, const void *data, size_t size)
{
    (void)data;
    *(size_t *)total += size;
    return true;
}

/* The report, the commands and the data, end to end, as web/view/worker.ts reads them. */
static scrim_status send_extraction(struct mg_connection *client, const scrim_extraction *extraction,
                                    scrim_error *error)
{
    size_t report_size = 0;
    scrim_status status =
        scrim_extraction_write_report(extraction, (scrim_writer){count_bytes, &report_size}, error);
    if (status != SCRIM_OK)
        return status;
    scrim_bytes commands = scrim_extraction_commands(extraction), data = scrim_extraction_data(extraction);
    begin_reply(client, OK, "application/octet-stream", report_size + commands.size + data.size);
    mg_printf(client, "Scrim-Report-Length: %zu\r\nScrim-Commands-Length: %zu\r\n\r\n", report_size,
              commands.size);
    /* From here a failure means that the page has gone, so there is no one to tell. */
    if (scrim_extraction_write_report(extraction, (scrim_writer){send_bytes, client}, NULL) == SCRIM_OK &&
        send_bytes(client, commands.data, commands.size))
        send_bytes(client, data.data, data.size);
    return SCRIM_OK;
}

typedef struct scene_job {
    const view_site *site;
    scrim_extraction *extraction; /* NULL on failure */
    scrim_error error;
} scene_job;

static void *extract_scene(void *argument)
{
    scene_job *job = argument;
    const view_site *site = job->site;
    scrim_stage *stage;
    if (scrim_stage_open(site->context, site->file, site->stage_options, &stage, &job->error) == SCRIM_OK &&
        scrim_extract(stage, site->extract_options, &job->extraction, &job->error) != SCRIM_OK)
        job->extraction = NULL;
    scrim_stage_release(stage);
    return NULL;
}

/* On a thread of its own: civetweb's have stacks of about 100 KB, too small for a deeply nested stage. */
static int send_scene(struct mg_connection *client, const view_site *site)
{
    scene_job job = {.site = site, .error.message = "Cannot start a thread."};
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) == 0) {
        pthread_t thread;
        pthread_attr_setstacksize(&attributes, 8 << 20);
        if (pthread_create(&thread, &attributes, extract_scene, &job) == 0)
            pthread_join(thread, NULL);
        pthread_attr_destroy(&attributes);
    }
    bool sent = job.extraction && send_extraction(client, job.extraction, &job.error) == SCRIM_OK;
    scrim_extraction_release(job.extraction);
    return sent ? OK : send_text(client, UNPROCESSABLE, job.error.message);
}

/* A site that points its own name at 127.0.0.1 still sends that name. The port may be a tunnel's. */
static bool names_loopback(const char *host)
{
    size_t size = host ? strcspn(host, ":") : 0;
    return size == 9 && (strncmp(host, "127.0.0.1", size) == 0 || strncasecmp(host, "localhost", size) == 0);
}

static bool is_from_another_site(const struct mg_connection *client)
{
    const char *site = mg_get_header(client, "Sec-Fetch-Site");
    return site && strcmp(site, "same-origin") != 0 && strcmp(site, "none") != 0;
}

static int route(struct mg_connection *client)
{
    const struct mg_request_info *request = mg_get_request_info(client);
    const view_site *site = request->user_data;
    const char *uri = request->local_uri ? request->local_uri : "";
    /* Another site may link to the page, but not ask for anything else. */
    if (!names_loopback(mg_get_header(client, "Host")) ||
        (strcmp(uri, "/") != 0 && is_from_another_site(client)))
        return send_text(client, FORBIDDEN, "Open the address that scrim view printed.");
    if (strcmp(request->request_method, "GET") != 0)
        return send_text(client, NOT_ALLOWED, "Only GET is served.");
    if (strcmp(uri, "/scene") == 0)
        return send_scene(client, site);
    if (strcmp(uri, "/name") == 0) {
        const char *slash = strrchr(site->file, '/');
        return send_text(client, OK, slash ? slash + 1 : site->file);
    }
    char path[PATH_MAX];
    for (size_t i = 0; i < PAGE_FILE_COUNT; i++) {
        if (strcmp(uri, page_files[i].route) == 0 && locate(site->page_folder, &page_files[i], path)) {
            mg_send_mime_file2(client, path, page_files[i].type, COMMON_HEADERS);
            return OK;
        }
    }
    return send_text(client, NOT_FOUND, "Not found.");
}

struct mg_context *view_server_start(view_site *site, unsigned *port)
{
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%u", *port);
    /* Browsers open up to six connections, some of which stay idle, and each takes a thread. */
    const char *settings[] = {"listening_ports",     address, "num_threads", "8",
                              "static_file_max_age", "0",     NULL};
    mg_init_library(0);
    struct mg_context *server = mg_start(&(struct mg_callbacks){.begin_request = route}, site, settings);
    struct mg_server_port bound;
    if (!server || mg_get_server_ports(server, 1, &bound) != 1) {
        view_server_stop(server);
        return NULL;
    }
    *port = (unsigned)bound.port;
    return server;
}

void view_server_stop(struct mg_context *server)
{
    mg_stop(server);
    mg_exit_library();
}

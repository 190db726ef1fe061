/* Starting and stopping. */
#include "server.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "address.h"
#include "asset/address.h"
#include "base/os_write.h"
#include "browser.h"
#include "document/document.h"

#define PAGE_VARIABLE "SCRIM_VIEW_PAGE"
#define TOKEN_VARIABLE "SCRIM_TOKEN"

void serve_find_page(const char *self)
{
    char own[PATH_MAX], page[PATH_MAX + 8];
    snprintf(page, sizeof page, "%.*sview", app_own_folder(self, own), own);
    setenv(PAGE_VARIABLE, page, 0);
}

static scrim_status random_digits(char *digits, size_t count, scrim_error *error)
{
    int source = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
    bool filled = source >= 0 && read(source, digits, count) == (ssize_t)count;
    if (source >= 0)
        close(source);
    for (size_t i = 0; i < count; i++)
        digits[i] = SERVE_TOKEN_LETTERS[digits[i] & 15];
    return filled ? SCRIM_OK
                  : sc_fail(error, SCRIM_ERROR_IO, "/dev/urandom cannot be read, so no token can be made");
}

static scrim_status choose_token(serve_http *http, scrim_error *error)
{
    const char *given = getenv(TOKEN_VARIABLE);
    if (!given || !*given)
        return random_digits(http->token, 32, error);
    size_t size = strspn(given, SERVE_TOKEN_LETTERS);
    if (given[size] || size < SERVE_LEAST_TOKEN || size > SERVE_MOST_TOKEN)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, TOKEN_VARIABLE " must be %d to %d letters and digits",
                       SERVE_LEAST_TOKEN, SERVE_MOST_TOKEN);
    memcpy(http->token, given, size);
    unsetenv(TOKEN_VARIABLE);
    return SCRIM_OK;
}

static scrim_status take_folder(serve_server *server, app_run *run)
{
    SC_TRY(serve_find_folder(run->options.file, server->folder, &run->error));
    if (!run->options.assets.root_folder)
        run->options.assets.root_folder = server->folder;
    /* Saving writes a Twin's runtime layer, so one that was not read first would be lost. */
    run->options.edit.restore_runtime = true;
    return app_check_strict(run);
}

/* A file that cannot be opened at all is reported here, not in a browser. */
static scrim_status take_file(serve_server *server, app_run *run)
{
    SC_TRY(app_open_and_report(run));
    scrim_stage_release(run->stage);
    run->stage = NULL;
    const char *given = run->options.file;
    sc_str path = sc_str_from(given);
    if (*given != '/' && !strstr(given, "://") &&
        sc_os_working_directory(server->folder, sizeof server->folder))
        path = sc_token_str(run->context, sc_address_join(run->context, sc_str_from(server->folder), path));
    if (!path.size)
        return sc_fail(&run->error, SCRIM_ERROR_MEMORY, "out of memory");
    snprintf(server->file, sizeof server->file, "%s", path.data);
    snprintf(server->folder, sizeof server->folder, "%.*s", SC_STR_ARGS(sc_address_folder(path)));
    run->options.edit.no_journal = run->options.edit.no_runtime_write = true;
    return SCRIM_OK;
}

static scrim_status open_service(serve_server *server, app_run *run)
{
    const edit_method *const groups[] = {serve_session_methods, serve_file_methods, serve_upload_methods,
                                         serve_viewport_methods};
    edit_service *service = &server->service;
    SC_TRY(edit_service_open(service, run->context, &run->options, &run->error));
    /* With --root, a Twin above the folder can be read, but is not the server's to write. */
    service->registry->own_folder = server->folder;
    service->around = serve_guard;
    service->around_user = server;
    for (size_t i = 0; i < SC_COUNT(groups); i++)
        SC_TRY(edit_service_add(service, (edit_group){groups[i], server}, &run->error));
    return app_simulator_join(&server->simulator, service, &run->error);
}

/* Returns the file's stamp, or 0 if the folder cannot be written. The latest editor of a folder has it. */
static uint64_t leave_address(const serve_server *server, const char *url, char name[SC_OS_MAX_NAME])
{
    if (*server->file || serve_place_own(server->folder, SERVE_ADDRESS_FILE, name, NULL) != SCRIM_OK ||
        sc_os_make_folder_for(name, NULL) != SCRIM_OK)
        return 0;
    unlink(name);
    int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return 0;
    dprintf(file, "%s\n", url);
    close(file);
    return sc_os_stamp(name);
}

static void remove_address(char *name, uint64_t stamp)
{
    if (!stamp || sc_os_stamp(name) != stamp)
        return;
    unlink(name);
    *strrchr(name, '/') = '\0';
    rmdir(name); /* unless it holds more */
}

static scrim_status serve_until_interrupted(serve_server *server, app_run *run)
{
    const serve_http *http = &server->http;
    char url[SERVE_MOST_ADDRESS], address_file[SC_OS_MAX_NAME];
    snprintf(url, sizeof url, SERVE_ADDRESS_FORMAT,
             strcmp(http->host, "0.0.0.0") == 0 ? "127.0.0.1" : http->host, http->port, http->token);
    uint64_t stamp = leave_address(server, url, address_file);
    sc_text_format(&run->out, "%s at %s (Ctrl-C stops)\n", *server->file ? "Viewing" : "Editing", url);
    scrim_status status = sc_text_flush(&run->out);
    close(app_claim_standard_output());
    if (status == SCRIM_OK && !run->options.no_open)
        serve_open_browser(url);
    while (status == SCRIM_OK && !sc_cancelled(run->context))
        serve_turn(server);
    app_accept_interrupt(run);
    serve_drop_peers(server);
    remove_address(address_file, stamp);
    run->context->failures = 0; /* each refused allocation has failed its own request */
    return status;
}

static scrim_status prepare_http(serve_server *server, app_run *run)
{
    serve_http *http = &server->http;
    char index[PATH_MAX + 16];
    http->host = run->options.host ? run->options.host : "127.0.0.1";
    http->port = (unsigned)run->options.port;
    snprintf(http->page_folder, sizeof http->page_folder, "%s", sc_str_from(getenv(PAGE_VARIABLE)).data);
    snprintf(index, sizeof index, "%s/index.html", http->page_folder);
    if (!sc_os_is_file(index))
        app_warn(run, http->page_folder, "the page is not here; `make web` builds it");
    if (!sc_str_starts(sc_str_from(http->host), SC_STR("127.")))
        app_warn(run, "", "other machines can connect, and nothing is encrypted; an SSH tunnel is safer");
    SC_TRY(random_digits(server->run, sizeof server->run - 1, &run->error));
    return choose_token(http, &run->error);
}

scrim_status serve_run(app_run *run, bool viewer)
{
    serve_server server = {0};
    SC_TRY(viewer ? take_file(&server, run) : take_folder(&server, run));
    SC_TRY(prepare_http(&server, run));
    run->next_progress_ms = INFINITY; /* the page shows its own */
    scrim_status status = open_service(&server, run);
    if (status == SCRIM_OK)
        status = serve_http_start(&server.http, scrim_context_limit(run->context, SCRIM_LIMIT_MESSAGE_BYTES),
                                  &run->error);
    bool started = status == SCRIM_OK;
    if (started)
        status = serve_until_interrupted(&server, run);
    app_simulator_stop(&server.simulator);
    edit_service_close(&server.service); /* first, so that the next editor finds the journals free */
    if (started)
        serve_http_stop(&server.http);
    return status;
}

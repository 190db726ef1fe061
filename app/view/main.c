/* scrim-view: serves one stage to a browser until it is interrupted. */
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "run.h"
#include "server.h"

/* The environment variable that names the page's folder. The default is view/ beside this program. */
#define PAGE_VARIABLE "SCRIM_VIEW_PAGE"

extern char **environ;

/* Without a desktop, xdg-open would start a text browser in this terminal. */
static const char *browser_opener(void)
{
#if defined(__APPLE__)
    return "open";
#else
    return getenv("DISPLAY") || getenv("WAYLAND_DISPLAY") || getenv("BROWSER") ? "xdg-open" : NULL;
#endif
}

/* The browser is silenced, and has its own process group so that it outlives Ctrl-C. If it cannot be
 * started, the printed address remains. */
static void open_browser(const char *url)
{
    char *arguments[] = {(char *)browser_opener(), (char *)url, NULL};
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    if (!arguments[0] || posix_spawnattr_init(&attributes) != 0)
        return;
    if (posix_spawn_file_actions_init(&actions) == 0) {
        sigset_t none;
        sigemptyset(&none);
        posix_spawnattr_setsigmask(&attributes, &none);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
        for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
            posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
        pid_t child;
        posix_spawnp(&child, arguments[0], &actions, &attributes, arguments, environ);
        posix_spawn_file_actions_destroy(&actions);
    }
    posix_spawnattr_destroy(&attributes);
}

static scrim_status serve(app_run *run, view_site *site)
{
    /* Blocked first, so that the server's threads leave them to sigwait(). */
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);

    unsigned port = (unsigned)run->options.port;
    struct mg_context *server = view_server_start(site, &port);
    if (!server)
        return sc_fail(&run->error, SCRIM_ERROR_IO, "cannot listen on port %u; it may be in use", port);
    char url[32];
    snprintf(url, sizeof url, "http://127.0.0.1:%u/", port);
    sc_text_format(&run->out, "Viewing at %s (Ctrl-C stops)\n", url);
    scrim_status status = sc_text_flush(&run->out);
    if (status == SCRIM_OK) {
        if (!run->options.no_open)
            open_browser(url);
        sigwait(&stops, &(int){0});
    }
    scrim_context_cancel(run->context, true); /* ends any extraction in progress */
    view_server_stop(server);
    scrim_context_cancel(run->context, false);
    return status;
}

static scrim_status view(app_run *run)
{
    /* A file that cannot be opened at all is reported here, not in a browser. */
    SC_TRY(app_open_and_report(run));
    scrim_stage_release(run->stage);
    run->stage = NULL;
    run->next_progress_ms = INFINITY; /* the page shows its own */

    const char *folder = getenv(PAGE_VARIABLE);
    if (!folder || !view_page_is_built(folder))
        return sc_fail(&run->error, SCRIM_ERROR_NOT_FOUND,
                       "the viewer's page is not in %s; `make web` builds it", folder ? folder : "view");
    const app_options *options = &run->options;
    return serve(run, &(view_site){folder, run->context, options->file, &options->stage, &options->extract});
}

int main(int argc, char **argv)
{
    static const app_usage usage = {"view", "FILE", "Show a stage in the browser",
                                    FLAGS_STAGE | FLAGS_POSE | FLAGS_SERVER, false};
    char own[PATH_MAX], page[PATH_MAX + 8];
    snprintf(page, sizeof page, "%.*sview", app_own_folder(argv[0], own), own);
    setenv(PAGE_VARIABLE, page, 0);
    return app_main(&usage, view, argc - 1, argv + 1);
}

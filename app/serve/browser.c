#include "browser.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <unistd.h>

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
void serve_open_browser(const char *url)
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

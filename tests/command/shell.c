#include "shell.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void open_terminal(int ends[2])
{
    ends[0] = posix_openpt(O_RDWR | O_NOCTTY);
    if (ends[0] < 0 || grantpt(ends[0]) != 0 || unlockpt(ends[0]) != 0)
        skip();
    ends[1] = open(ptsname(ends[0]), O_RDWR | O_NOCTTY);
}

static void become(test_setting setting, const char *const *arguments, int out, int err)
{
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    if (setting.file_size_limit)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){setting.file_size_limit, setting.file_size_limit});
    if (setting.locale)
        setenv("LC_ALL", setting.locale, 1);
    execv(arguments[0], (char *const *)arguments);
    _exit(127);
}

/* Reads both to their ends, and keeps what fits. */
static void collect(test_result *result, int out, int err)
{
    struct pollfd streams[] = {{.fd = out, .events = POLLIN}, {.fd = err, .events = POLLIN}};
    char *next[] = {result->out, result->err};
    const char *ends[] = {result->out + sizeof result->out - 1, result->err + sizeof result->err - 1};
    while ((streams[0].fd >= 0 || streams[1].fd >= 0) && poll(streams, 2, -1) > 0) {
        for (size_t i = 0; i < 2; i++) {
            if (!streams[i].revents)
                continue;
            char piece[4096];
            ssize_t size = read(streams[i].fd, piece, sizeof piece);
            if (size > 0) {
                next[i] = mempcpy(next[i], piece, (size_t)SC_MIN(size, ends[i] - next[i]));
            } else {
                close(streams[i].fd);
                streams[i].fd = -1;
            }
        }
    }
    *next[0] = *next[1] = '\0';
}

const test_result *test_run(test_setting setting, const char *const *arguments)
{
    static test_result result;
    int out[2], err[2], status;
    if (setting.terminal)
        open_terminal(out);
    else
        assert_int_equal(pipe(out), 0);
    assert_int_equal(pipe(err), 0);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        become(setting, arguments, out[1], err[1]);
    close(out[1]);
    close(err[1]);
    collect(&result, out[0], err[0]);
    assert_int_equal(waitpid(child, &status, 0), child);
    if (!WIFEXITED(status) || strstr(result.err, "Sanitizer") || strstr(result.err, "runtime error"))
        fail_msg("%s crashed\n%s", arguments[0], result.err);
    result.code = WEXITSTATUS(status);
    return &result;
}

json_t *test_json(const test_result *result)
{
    json_error_t error;
    json_t *json = json_loads(result->out, 0, &error);
    if (!json)
        fail_msg("%s in %s%s", error.text, result->out, result->err);
    return json;
}

const char *test_member(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    assert_non_null(text);
    return text;
}

const char *test_contents(const char *name, size_t *size)
{
    static char bytes[1 << 16];
    FILE *file = fopen(name, "rb");
    if (!file)
        return NULL;
    size_t count = fread(bytes, 1, sizeof bytes - 1, file);
    fclose(file);
    bytes[count] = '\0';
    if (size)
        *size = count;
    return bytes;
}

size_t test_count_entries(const char *folder)
{
    DIR *listing = opendir(folder);
    assert_non_null(listing);
    size_t count = 0;
    while (readdir(listing))
        count++;
    closedir(listing);
    return count - 2;
}

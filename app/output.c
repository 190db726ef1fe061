#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

/* A signal handler has no other way to reach them. */
static _Atomic(app_output *) unfinished; /* NOLINT(*-non-const-global-variables) */

static scrim_status fail(scrim_error *error, const char *name, int cause)
{
    return sc_fail(error, SCRIM_ERROR_IO, "%s: cannot be written: %s", name, strerror(cause));
}

/* A file that is replaced keeps its permissions, and a link to it stays a link. */
static int create_temporary(app_output *output, const struct stat *old)
{
    char real[PATH_MAX];
    if (old && realpath(output->name, real))
        memcpy(output->name, real, strlen(real) + 1);
    const char *slash = strrchr(output->name, '/');
    int folder = slash ? (int)(slash - output->name) + 1 : 0, descriptor = -1;
    output->next = unfinished;
    unfinished = output;
    for (unsigned attempt = 0; descriptor < 0 && attempt < 1000 && (!attempt || errno == EEXIST); attempt++) {
        snprintf(output->temporary, sizeof output->temporary, "%.*s.scrim-%d-%u", folder, output->name,
                 (int)getpid(), attempt);
        descriptor = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    if (descriptor >= 0 && old)
        fchmod(descriptor, old->st_mode & 0777);
    return descriptor;
}

scrim_status app_output_open(app_output *output, const char *folder, const char *name, scrim_error *error)
{
    int size =
        snprintf(output->name, sizeof output->name, "%s%s%s", folder ? folder : "", folder ? "/" : "", name);
    if (size < 0 || (size_t)size >= sizeof output->name)
        return fail(error, name, ENAMETOOLONG);
    struct stat old;
    bool exists = stat(output->name, &old) == 0;
    output->descriptor = exists && !S_ISREG(old.st_mode) ? open(output->name, O_WRONLY | O_CLOEXEC)
                                                         : create_temporary(output, exists ? &old : NULL);
    output->open = output->descriptor >= 0;
    return output->open ? SCRIM_OK : fail(error, output->name, errno);
}

static bool write_fully(void *user, const void *data, size_t size)
{
    app_output *output = user;
    while (size && !output->failure) {
        ssize_t written = write(output->descriptor, data, size);
        if (written >= 0) {
            data = (const char *)data + written;
            size -= (size_t)written;
        } else if (errno != EINTR) {
            output->failure = errno;
        }
    }
    return !output->failure;
}

scrim_writer app_output_writer(app_output *output)
{
    return (scrim_writer){write_fully, output};
}

scrim_status app_outputs_finish(app_output *outputs, size_t count, scrim_status status, scrim_error *error)
{
    for (app_output *output = outputs; output < outputs + count; output++) {
        if (output->open && close(output->descriptor) != 0 && !output->failure)
            output->failure = errno;
        if (output->failure)
            status = fail(error, output->name, output->failure);
    }
    for (app_output *output = outputs; output < outputs + count; output++) {
        if (!output->open || !output->temporary[0])
            continue;
        if (status == SCRIM_OK && rename(output->temporary, output->name) != 0)
            status = fail(error, output->name, errno);
        if (status != SCRIM_OK)
            unlink(output->temporary);
    }
    unfinished = NULL;
    return status;
}

void app_outputs_abandon(void)
{
    for (const app_output *output = unfinished; output; output = output->next)
        unlink(output->temporary);
}

scrim_status app_make_folder(const char *name, scrim_error *error)
{
    char path[PATH_MAX];
    size_t size = strlen(name);
    if (size >= sizeof path)
        return fail(error, name, ENAMETOOLONG);
    struct stat info;
    for (size_t end = 1; end <= size; end++) {
        if (end < size && name[end] != '/')
            continue;
        memcpy(path, name, end);
        path[end] = '\0';
        if (stat(path, &info) != 0 && mkdir(path, 0777) != 0 && errno != EEXIST)
            return fail(error, path, errno);
    }
    return stat(name, &info) == 0 && S_ISDIR(info.st_mode) ? SCRIM_OK : fail(error, name, ENOTDIR);
}

#define _GNU_SOURCE /* NOLINT: the C library's own switch, for flock() */

#include "base/os_write.h"

#include "base/error.h"

#if defined(__wasm__)

uint64_t sc_os_stamp(const char *name)
{
    (void)name;
    return 0;
}

scrim_status sc_os_make_folder_for(const char *name, scrim_error *error)
{
    return sc_fail(error, SCRIM_ERROR_IO, "%s: there are no files to write here", name);
}

scrim_status sc_os_replace(const char *name, scrim_bytes bytes, sc_os_last_check check, void *user,
                           scrim_error *error)
{
    (void)bytes;
    (void)check;
    (void)user;
    return sc_os_make_folder_for(name, error);
}

#elif !defined(_WIN32) /* see os_windows_write.c */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"

#if defined(__APPLE__)
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

uint64_t sc_os_stamp(const char *name)
{
    struct stat info;
    if (stat(name, &info) != 0)
        return 0;
    int64_t facts[] = {(int64_t)info.st_ino, info.st_size,        info.st_mtim.tv_sec,
                       info.st_mtim.tv_nsec, info.st_ctim.tv_sec, info.st_ctim.tv_nsec};
    return sc_hash_bytes(0, facts, sizeof facts) | 1;
}

static scrim_status fail_errno(scrim_error *error, const char *name)
{
    const char *cause = errno == ENOSPC || errno == EDQUOT    ? "the disk is full"
                        : errno == EFBIG                      ? "it would pass the limit on a file's size"
                        : errno == EACCES || errno == EPERM   ? "permission denied"
                        : errno == EROFS                      ? "the disk is read-only"
                        : errno == ENOENT || errno == ENOTDIR ? "its folder does not exist"
                        : errno == EISDIR                     ? "it is not a regular file"
                        : errno == ENAMETOOLONG               ? "its name is too long"
                                                              : NULL;
    if (cause)
        return sc_fail(error, SCRIM_ERROR_IO, "%s: cannot be written: %s", name, cause);
    return sc_fail(error, SCRIM_ERROR_IO, "%s: cannot be written (system error %d)", name, errno);
}

scrim_status sc_os_make_folder_for(const char *name, scrim_error *error)
{
    char folder[SC_OS_MAX_NAME];
    for (size_t end = 1; name[end] && end < sizeof folder; end++) {
        if (name[end] != '/')
            continue;
        memcpy(folder, name, end);
        folder[end] = '\0';
        if (!sc_os_exists(folder) && mkdir(folder, 0777) != 0 && errno != EEXIST)
            return fail_errno(error, folder);
    }
    return SCRIM_OK;
}

static bool write_fully(int descriptor, scrim_bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(descriptor, (const char *)bytes.data + done, bytes.size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

/* Whether this process alone holds the draft. One that has just been renamed is no draft any more. */
static bool claim(int descriptor, const char *draft)
{
    struct stat held, named;
    return (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
           fstat(descriptor, &held) == 0 && lstat(draft, &named) == 0 && held.st_ino == named.st_ino;
}

static bool fill(int descriptor, const char *name, scrim_bytes bytes)
{
    struct stat old;
    if (stat(name, &old) == 0) {
        errno = EISDIR;
        if (!S_ISREG(old.st_mode) || access(name, W_OK) != 0)
            return false;
        fchmod(descriptor, old.st_mode & 0777);
    }
    return ftruncate(descriptor, 0) == 0 && write_fully(descriptor, bytes) && fsync(descriptor) == 0;
}

/* Makes a rename outlast a power cut. It has happened by now, so there is no failure to report. */
static void flush_folder(const char *folder)
{
    int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

scrim_status sc_os_replace(const char *name, scrim_bytes bytes, sc_os_last_check check, void *user,
                           scrim_error *error)
{
    /* The draft's name is fixed, so it serves as the lock, and one that a crash left is used again. */
    char draft[SC_OS_MAX_NAME];
    const char *slash = strrchr(name, '/');
    int folder = slash ? (int)(slash - name) + 1 : 0;
    int size = snprintf(draft, sizeof draft, "%.*s.%.200s.saving", folder, name, name + folder);
    errno = ENAMETOOLONG;
    int descriptor =
        (size_t)size < sizeof draft ? open(draft, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666) : -1;
    if (descriptor < 0)
        return fail_errno(error, name);
    if (!claim(descriptor, draft)) {
        close(descriptor);
        return sc_fail(error, SCRIM_ERROR_CONFLICT, "%s: another process is saving it", name);
    }
    scrim_status status = fill(descriptor, name, bytes) ? SCRIM_OK : fail_errno(error, name);
    if (status == SCRIM_OK && check)
        status = check(user, error);
    if (status == SCRIM_OK && rename(draft, name) != 0)
        status = fail_errno(error, name);
    if (status != SCRIM_OK)
        unlink(draft);
    close(descriptor);
    draft[folder] = '\0';
    if (status == SCRIM_OK)
        flush_folder(draft);
    return status;
}

#endif

#define _GNU_SOURCE /* NOLINT: the C library's own switch, for madvise() */

#include "base/os.h"

#include <time.h>

#include "base/context.h"
#include "base/error.h"

#if !defined(_WIN32) /* see os_windows.c */
double sc_os_milliseconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}
#endif

#if defined(__wasm__)

bool sc_os_exists(const char *name)
{
    (void)name;
    return false;
}

bool sc_os_is_file(const char *name)
{
    (void)name;
    return false;
}

scrim_status sc_os_open(scrim_context *context, const char *name, sc_os_file *file, scrim_error *error)
{
    (void)context;
    (void)file;
    return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s: no such file", name);
}

void sc_os_close(scrim_context *context, sc_os_file *file)
{
    (void)context;
    (void)file;
}

void sc_os_evict(const sc_os_file *file, scrim_bytes part)
{
    (void)file;
    (void)part;
}

bool sc_os_working_directory(char *buffer, size_t size)
{
    (void)buffer;
    (void)size;
    return false;
}

bool sc_os_real_name(const char *name, char real[SC_OS_MAX_NAME])
{
    (void)name;
    (void)real;
    return false;
}

bool sc_os_list_folder(const char *folder, bool (*visit)(void *user, const char *name, bool is_folder),
                       void *user)
{
    (void)folder;
    (void)visit;
    (void)user;
    return false;
}

#elif !defined(_WIN32)

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Below this, one read() is cheaper than a mapping, its faults and its removal. */
enum { MAP_FROM_SIZE = 256 * 1024 };

bool sc_os_exists(const char *name)
{
    struct stat info;
    return lstat(name, &info) == 0;
}

bool sc_os_is_file(const char *name)
{
    struct stat info;
    return stat(name, &info) == 0 && S_ISREG(info.st_mode);
}

static scrim_status fail_errno(scrim_error *error, const char *name)
{
    if (errno == ENOENT || errno == ENOTDIR)
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s: no such file", name);
    if (errno == EACCES)
        return sc_fail(error, SCRIM_ERROR_IO, "%s: permission denied", name);
    return sc_fail(error, SCRIM_ERROR_IO, "%s: cannot be read (system error %d)", name, errno);
}

static bool read_fully(int descriptor, char *data, size_t size)
{
    while (size) {
        errno = EIO; /* stands if the file has shrunk */
        ssize_t got = read(descriptor, data, size);
        if (got > 0) {
            data += got;
            size -= (size_t)got;
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

static scrim_status load(scrim_context *context, int descriptor, const char *name, sc_os_file *file,
                         scrim_error *error)
{
    struct stat info;
    if (fstat(descriptor, &info) != 0)
        return fail_errno(error, name);
    if (!S_ISREG(info.st_mode))
        return sc_fail(error, SCRIM_ERROR_IO, "%s: is %s", name,
                       S_ISDIR(info.st_mode) ? "a folder, not a file" : "not a regular file");
    size_t size = (size_t)info.st_size;
    void *data = size >= MAP_FROM_SIZE ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
    if (data != MAP_FAILED) {
        *file = (sc_os_file){{data, size}, true};
        return SCRIM_OK;
    }
    if (!(data = sc_alloc(context, size)))
        return SCRIM_ERROR_MEMORY;
    if (!read_fully(descriptor, data, size)) {
        scrim_status status = fail_errno(error, name);
        sc_free(context, data, size);
        return status;
    }
    *file = (sc_os_file){{data, size}, false};
    return SCRIM_OK;
}

scrim_status sc_os_open(scrim_context *context, const char *name, sc_os_file *file, scrim_error *error)
{
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    int descriptor = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return fail_errno(error, name);
    scrim_status status = load(context, descriptor, name, file, error);
    close(descriptor);
    return status;
}

void sc_os_close(scrim_context *context, sc_os_file *file)
{
    if (file->mapped)
        munmap((void *)file->bytes.data, file->bytes.size);
    else
        sc_free(context, (void *)file->bytes.data, file->bytes.size);
    *file = (sc_os_file){0};
}

void sc_os_evict(const sc_os_file *file, scrim_bytes part)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE), start = (uintptr_t)file->bytes.data;
    uintptr_t begin = (uintptr_t)part.data, end = begin + part.size;
    if (!file->mapped || begin < start || end > start + file->bytes.size)
        return;
    begin = (begin + page - 1) / page * page;
    end = end / page * page;
    if (begin < end)
        madvise((char *)file->bytes.data + (begin - start), end - begin, MADV_DONTNEED);
}

bool sc_os_working_directory(char *buffer, size_t size)
{
    return getcwd(buffer, size) != NULL;
}

bool sc_os_real_name(const char *name, char real[SC_OS_MAX_NAME])
{
    static_assert(PATH_MAX <= SC_OS_MAX_NAME, "realpath() may fill PATH_MAX bytes");
    return realpath(name, real) != NULL;
}

bool sc_os_list_folder(const char *folder, bool (*visit)(void *user, const char *name, bool is_folder),
                       void *user)
{
    DIR *stream = opendir(folder);
    if (!stream)
        return false;
    for (const struct dirent *entry; (entry = readdir(stream));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        struct stat info;
        bool is_folder = entry->d_type == DT_DIR;
        if (entry->d_type == DT_UNKNOWN &&
            fstatat(dirfd(stream), entry->d_name, &info, AT_SYMLINK_NOFOLLOW) == 0)
            is_folder = S_ISDIR(info.st_mode);
        if (!visit(user, entry->d_name, is_folder))
            break;
    }
    closedir(stream);
    return true;
}

#endif

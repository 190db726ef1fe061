/* All that the library asks of the operating system. In WebAssembly there are no files and one thread. */
#ifndef SC_OS_H
#define SC_OS_H

#include "base/base.h"

enum { SC_MAX_THREADS = 64, SC_OS_MAX_NAME = 4096 };

uint32_t sc_os_core_count(void);

/*
 * Calls `worker` on the calling thread and on up to `count` - 1 new ones, and waits for them. Linux may queue
 * a new thread behind its creator for milliseconds while another core idles; `spread` starts them on other
 * cores.
 */
void sc_os_run_threads(uint32_t count, bool spread, void (*worker)(void *data, uint32_t index), void *data);

/* Gives way to other threads, for longer as `waits`, the number of earlier tries, grows. */
void sc_os_wait(unsigned waits);

/* From a fixed but arbitrary moment. */
double sc_os_milliseconds(void);

/* A whole file in memory: mapped if it is large, read otherwise. */
typedef struct sc_os_file {
    scrim_bytes bytes;
    bool mapped;
} sc_os_file;

/* Whether anything has that name, even a link that leads nowhere. */
bool sc_os_exists(const char *name);

/* Whether `name` is a regular file, or a link to one. */
bool sc_os_is_file(const char *name);

SCRIM_NODISCARD scrim_status sc_os_open(scrim_context *context, const char *name, sc_os_file *file,
                                        scrim_error *error);
void sc_os_close(scrim_context *context, sc_os_file *file);

/* Lets the system drop the pages of `part`, which lies in `file`. They come back if they are read again. */
void sc_os_evict(const sc_os_file *file, scrim_bytes part);

/* The working directory; false if it does not fit. */
bool sc_os_working_directory(char *buffer, size_t size);

/* The absolute name of an existing file or folder, with every link followed. */
bool sc_os_real_name(const char *name, char real[SC_OS_MAX_NAME]);

/* Calls `visit` for each entry but `.` and `..`, in any order, while it returns true. A link is never a
 * folder. False if `folder` cannot be listed. */
bool sc_os_list_folder(const char *folder, bool (*visit)(void *user, const char *name, bool is_folder),
                       void *user);

#endif

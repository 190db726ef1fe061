/* Changing files, and telling when another program has. Like os.h, it finds no files in WebAssembly. */
#ifndef SC_OS_WRITE_H
#define SC_OS_WRITE_H

#include "base/os.h"

/* Differs after any change to the file, as far as the system's clock can tell. 0 if there is no such file. */
uint64_t sc_os_stamp(const char *name);

/* Makes the folder that is to hold a file, and those above it. */
SCRIM_NODISCARD scrim_status sc_os_make_folder_for(const char *name, scrim_error *error);

/* Asked once the new bytes are safely on disk. Anything but SCRIM_OK leaves the old file. */
typedef scrim_status (*sc_os_last_check)(void *user, scrim_error *error);

/* Writes a file whole or not at all, and waits for the disk. `name` is absolute, and no link. The file keeps
 * its permissions. Two processes never replace one file at once: the second gets SCRIM_ERROR_CONFLICT.
 * `check` may be NULL. */
SCRIM_NODISCARD scrim_status sc_os_replace(const char *name, scrim_bytes bytes, sc_os_last_check check,
                                           void *user, scrim_error *error);

#endif

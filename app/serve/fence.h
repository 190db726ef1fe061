/* Keeps the files that calls open and write within a project's folder, for `scrim serve` and `scrim mcp
 * --root`. `folder` has every link followed. What stages refer to is fenced by the registry's root folder. */
#ifndef SERVE_FENCE_H
#define SERVE_FENCE_H

#include "base/os.h"
#include "edit/method.h"

/* The real name of the folder that the user gave. */
SCRIM_NODISCARD scrim_status serve_find_folder(const char *given, char folder[SC_OS_MAX_NAME],
                                               scrim_error *error);

/* Fails if the call would open or write what it may not. Its relative paths then start from the folder. */
SCRIM_NODISCARD scrim_status serve_fence_call(const char *folder, edit_call *call);

/* The real name of a file that may not exist yet, given from the folder. It fails unless that lies in the
 * folder. */
SCRIM_NODISCARD scrim_status serve_place(const char *folder, const char *path, char real[SC_OS_MAX_NAME],
                                         scrim_error *error);

/* As that, for what a client writes. Hidden names are refused, because programs run what .git and its like
 * hold. */
SCRIM_NODISCARD scrim_status serve_place_visible(const char *folder, const char *path,
                                                 char real[SC_OS_MAX_NAME], scrim_error *error);

/* As that, for a file of the server's own, on the way to which there may be no link at all. */
SCRIM_NODISCARD scrim_status serve_place_own(const char *folder, const char *path, char real[SC_OS_MAX_NAME],
                                             scrim_error *error);

#endif

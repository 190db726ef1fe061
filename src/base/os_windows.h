/* What the two halves of the Windows port share. Names are UTF-8 with forward slashes, as everywhere else. */
#ifndef SC_OS_WINDOWS_H
#define SC_OS_WINDOWS_H

#include "base/os.h"

#if defined(_WIN32)

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

enum { SC_SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

/* The name as the system takes it, in `wide`. One that cannot be converted is empty, and so names nothing. */
const wchar_t *sc_os_widen(const char *name, wchar_t wide[SC_OS_MAX_NAME]);

/* Opens a file or a folder without keeping any other program from it. */
HANDLE sc_os_open_shared(const char *name, DWORD access);

#endif

#endif

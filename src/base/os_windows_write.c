/* os_write.h on Windows. */
#include "base/os_windows.h"

#if defined(_WIN32)

#include <stdio.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/os_write.h"

uint64_t sc_os_stamp(const char *name)
{
    HANDLE handle = sc_os_open_shared(name, 0);
    if (handle == INVALID_HANDLE_VALUE)
        return 0;
    BY_HANDLE_FILE_INFORMATION info = {0};
    GetFileInformationByHandle(handle, &info);
    CloseHandle(handle);
    info.ftLastAccessTime = (FILETIME){0};
    return sc_hash_bytes(0, &info, sizeof info) | 1;
}

static scrim_status fail_system(scrim_error *error, const char *name)
{
    DWORD code = GetLastError();
    const char *cause = code == ERROR_DISK_FULL           ? "the disk is full"
                        : code == ERROR_ACCESS_DENIED     ? "permission denied"
                        : code == ERROR_SHARING_VIOLATION ? "another program has it open"
                        : code == ERROR_PATH_NOT_FOUND    ? "its folder does not exist"
                                                          : NULL;
    if (cause)
        return sc_fail(error, SCRIM_ERROR_IO, "%s: cannot be written: %s", name, cause);
    return sc_fail(error, SCRIM_ERROR_IO, "%s: cannot be written (system error %lu)", name, code);
}

scrim_status sc_os_make_folder_for(const char *name, scrim_error *error)
{
    char folder[SC_OS_MAX_NAME];
    wchar_t wide[SC_OS_MAX_NAME];
    for (const char *slash = name; *slash && (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - name), name);
        if (!sc_os_exists(folder) && !CreateDirectoryW(sc_os_widen(folder, wide), NULL) &&
            GetLastError() != ERROR_ALREADY_EXISTS)
            return fail_system(error, folder);
    }
    return SCRIM_OK;
}

static bool fill(HANDLE handle, const char *data, size_t size)
{
    for (DWORD written; size; data += written, size -= written)
        if (!WriteFile(handle, data, (DWORD)SC_MIN(size, 1U << 30), &written, NULL))
            return false;
    return FlushFileBuffers(handle);
}

scrim_status sc_os_replace(const char *name, scrim_bytes bytes, sc_os_last_check check, void *user,
                           scrim_error *error)
{
    char draft_name[SC_OS_MAX_NAME];
    wchar_t draft[SC_OS_MAX_NAME], target[SC_OS_MAX_NAME];
    if ((size_t)snprintf(draft_name, sizeof draft_name, "%s.saving", name) >= sizeof draft_name)
        return sc_fail(error, SCRIM_ERROR_IO, "%s: cannot be written: its name is too long", name);
    /* While it is open the draft can be renamed but not written by another, so it serves as the lock. */
    HANDLE handle = CreateFileW(sc_os_widen(draft_name, draft), GENERIC_WRITE, FILE_SHARE_DELETE, NULL,
                                CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL, NULL);
    if (handle == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_SHARING_VIOLATION
                   ? sc_fail(error, SCRIM_ERROR_CONFLICT, "%s: another process is saving it", name)
                   : fail_system(error, name);
    scrim_status status = fill(handle, bytes.data, bytes.size) ? SCRIM_OK : fail_system(error, name);
    if (status == SCRIM_OK && check)
        status = check(user, error);
    if (status == SCRIM_OK &&
        !MoveFileExW(draft, sc_os_widen(name, target), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
        status = fail_system(error, name);
    if (status != SCRIM_OK)
        DeleteFileW(draft);
    CloseHandle(handle);
    return status;
}

#endif

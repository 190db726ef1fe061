/* os.h and os_library.h on Windows. */
#include "base/os_windows.h"

#if defined(_WIN32)

#include <process.h>
#include <wchar.h>

#include "base/context.h"
#include "base/error.h"
#include "base/os_library.h"

enum { MAP_FROM_SIZE = 64 * 1024, THREAD_STACK = 8 << 20, YIELDS_BEFORE_SLEEP = 2000 };

double sc_os_milliseconds(void)
{
    LARGE_INTEGER now, frequency;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&frequency);
    return (double)now.QuadPart * 1e3 / (double)frequency.QuadPart;
}

uint32_t sc_os_core_count(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors;
}

typedef struct thread {
    HANDLE handle;
    void (*worker)(void *data, uint32_t index);
    void *data;
    uint32_t index;
} thread;

static unsigned __stdcall thread_main(void *argument)
{
    const thread *self = argument;
    self->worker(self->data, self->index);
    return 0;
}

void sc_os_run_threads(uint32_t count, bool spread, void (*worker)(void *data, uint32_t index), void *data)
{
    (void)spread;
    thread threads[SC_MAX_THREADS];
    uint32_t started = 0;
    for (; started + 1 < SC_MIN(count, SC_MAX_THREADS); started++) {
        thread *t = &threads[started];
        *t = (thread){.worker = worker, .data = data, .index = started + 1};
        t->handle = (HANDLE)_beginthreadex(NULL, THREAD_STACK, thread_main, t,
                                           STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
        if (!t->handle)
            break;
    }
    worker(data, 0);
    while (started--) {
        WaitForSingleObject(threads[started].handle, INFINITE);
        CloseHandle(threads[started].handle);
    }
}

void sc_os_wait(unsigned waits)
{
    if (waits < YIELDS_BEFORE_SLEEP)
        SwitchToThread();
    else
        Sleep(1);
}

const wchar_t *sc_os_widen(const char *name, wchar_t wide[SC_OS_MAX_NAME])
{
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, name, -1, wide, SC_OS_MAX_NAME))
        wide[0] = 0;
    if (wide[0] && wide[1] == ':' && !wide[2]) /* alone, "C:" would be that drive's working folder */
        wcscpy(wide + 2, L"/");
    return wide;
}

static bool narrow(const wchar_t *wide, char *name, size_t size)
{
    if (!WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, -1, name, (int)size, NULL, NULL))
        return false;
    while ((name = strchr(name, '\\')))
        *name = '/';
    return true;
}

HANDLE sc_os_open_shared(const char *name, DWORD access)
{
    wchar_t wide[SC_OS_MAX_NAME];
    return CreateFileW(sc_os_widen(name, wide), access, SC_SHARE_ALL, NULL, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

bool sc_os_exists(const char *name)
{
    wchar_t wide[SC_OS_MAX_NAME];
    return GetFileAttributesW(sc_os_widen(name, wide)) != INVALID_FILE_ATTRIBUTES;
}

static bool is_regular(HANDLE handle, BY_HANDLE_FILE_INFORMATION *info)
{
    return GetFileType(handle) == FILE_TYPE_DISK && GetFileInformationByHandle(handle, info) &&
           !(info->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY);
}

bool sc_os_is_file(const char *name)
{
    HANDLE handle = sc_os_open_shared(name, 0);
    if (handle == INVALID_HANDLE_VALUE)
        return false;
    bool regular = is_regular(handle, &(BY_HANDLE_FILE_INFORMATION){0});
    CloseHandle(handle);
    return regular;
}

static scrim_status fail_system(scrim_error *error, const char *name)
{
    DWORD code = GetLastError();
    if (code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND || code == ERROR_INVALID_NAME)
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s: no such file", name);
    if (code == ERROR_ACCESS_DENIED)
        return sc_fail(error, SCRIM_ERROR_IO, "%s: permission denied", name);
    return sc_fail(error, SCRIM_ERROR_IO, "%s: cannot be read (system error %lu)", name, code);
}

static void *map(HANDLE handle)
{
    HANDLE mapping = CreateFileMappingW(handle, NULL, PAGE_READONLY, 0, 0, NULL);
    if (!mapping)
        return NULL;
    void *data = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0);
    CloseHandle(mapping);
    return data;
}

static bool read_fully(HANDLE handle, char *data, size_t size)
{
    for (DWORD got; size; data += got, size -= got) {
        SetLastError(ERROR_HANDLE_EOF); /* stands if the file has shrunk */
        if (!ReadFile(handle, data, (DWORD)SC_MIN(size, 1U << 30), &got, NULL) || !got)
            return false;
    }
    return true;
}

static scrim_status load(scrim_context *context, HANDLE handle, const char *name, sc_os_file *file,
                         scrim_error *error)
{
    BY_HANDLE_FILE_INFORMATION info = {0};
    if (!is_regular(handle, &info))
        return sc_fail(error, SCRIM_ERROR_IO, "%s: is %s", name,
                       info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? "a folder, not a file"
                                                                        : "not a regular file");
    size_t size = (size_t)SC_MIN((uint64_t)info.nFileSizeHigh << 32 | info.nFileSizeLow, SIZE_MAX);
    void *data = size >= MAP_FROM_SIZE ? map(handle) : NULL;
    if (data) {
        *file = (sc_os_file){{data, size}, true};
        return SCRIM_OK;
    }
    if (!(data = sc_alloc(context, size)))
        return SCRIM_ERROR_MEMORY;
    if (!read_fully(handle, data, size)) {
        scrim_status status = fail_system(error, name);
        sc_free(context, data, size);
        return status;
    }
    *file = (sc_os_file){{data, size}, false};
    return SCRIM_OK;
}

scrim_status sc_os_open(scrim_context *context, const char *name, sc_os_file *file, scrim_error *error)
{
    HANDLE handle = sc_os_open_shared(name, GENERIC_READ);
    if (handle == INVALID_HANDLE_VALUE)
        return fail_system(error, name);
    scrim_status status = load(context, handle, name, file, error);
    CloseHandle(handle);
    return status;
}

void sc_os_close(scrim_context *context, sc_os_file *file)
{
    if (file->mapped)
        UnmapViewOfFile(file->bytes.data);
    else
        sc_free(context, (void *)file->bytes.data, file->bytes.size);
    *file = (sc_os_file){0};
}

/* Unlocking pages that were never locked takes them out of the working set. */
void sc_os_evict(const sc_os_file *file, scrim_bytes part)
{
    uintptr_t start = (uintptr_t)file->bytes.data, begin = (uintptr_t)part.data;
    if (file->mapped && begin >= start && begin + part.size <= start + file->bytes.size)
        VirtualUnlock((void *)part.data, part.size);
}

bool sc_os_working_directory(char *buffer, size_t size)
{
    wchar_t wide[SC_OS_MAX_NAME];
    DWORD length = GetCurrentDirectoryW(SC_OS_MAX_NAME, wide);
    return length && length < SC_OS_MAX_NAME && narrow(wide, buffer, size);
}

bool sc_os_real_name(const char *name, char real[SC_OS_MAX_NAME])
{
    HANDLE handle = sc_os_open_shared(name, 0);
    if (handle == INVALID_HANDLE_VALUE)
        return false;
    wchar_t wide[SC_OS_MAX_NAME];
    DWORD length = GetFinalPathNameByHandleW(handle, wide, SC_OS_MAX_NAME, FILE_NAME_NORMALIZED);
    CloseHandle(handle);
    /* It starts with \\?\ and then a drive. A share that has no drive has no name that an address can hold.
     */
    return length > 5 && length < SC_OS_MAX_NAME && wide[5] == ':' && narrow(wide + 4, real, SC_OS_MAX_NAME);
}

bool sc_os_list_folder(const char *folder, bool (*visit)(void *user, const char *name, bool is_folder),
                       void *user)
{
    wchar_t pattern[SC_OS_MAX_NAME + 2];
    if (!*sc_os_widen(folder, pattern))
        return false;
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(wcscat(pattern, L"/*"), &entry);
    if (search == INVALID_HANDLE_VALUE)
        return false;
    bool wanted = true;
    do {
        char name[3 * MAX_PATH];
        DWORD kind = entry.dwFileAttributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT);
        if (narrow(entry.cFileName, name, sizeof name) && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            wanted = visit(user, name, kind == FILE_ATTRIBUTE_DIRECTORY);
    } while (wanted && FindNextFileW(search, &entry));
    FindClose(search);
    return true;
}

bool sc_os_find_function(const char *const *libraries, const char *name, void *function)
{
    HMODULE library = NULL;
    while (*libraries && !library) /* never from the working folder, which may be a stranger's */
        library = LoadLibraryExA(*libraries++, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    FARPROC address = library ? GetProcAddress(library, name) : NULL;
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

#endif

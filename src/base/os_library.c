#include "base/os_library.h"

#if !defined(__wasm__) && !defined(_WIN32)

#include <dlfcn.h>

bool sc_os_find_function(const char *const *libraries, const char *name, void *function)
{
    void *library = NULL;
    while (*libraries && !library)
        library = dlopen(*libraries++, RTLD_LAZY | RTLD_LOCAL);
    void *address = library ? dlsym(library, name) : NULL;
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

#endif

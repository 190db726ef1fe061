/* Shared libraries that few runs need, and so are not linked: loading them would slow every start. */
#ifndef SC_OS_LIBRARY_H
#define SC_OS_LIBRARY_H

#include "base/base.h"

/* Loads the first that is installed of `libraries`, which ends in NULL, and keeps it loaded. `function` is
 * the address of a function pointer. False without the library or the function. */
bool sc_os_find_function(const char *const *libraries, const char *name, void *function);

#endif

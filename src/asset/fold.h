/* File names as people mean them: the same whatever their letter case and Unicode normal form. */
#ifndef SC_FOLD_H
#define SC_FOLD_H

#include "base/base.h"

/* A hash that is equal for such names, and below 2^63. */
uint64_t sc_fold_hash(sc_str name);

/* Takes one character. A byte that starts no valid one comes back as U+DC80 to U+DCFF. */
uint32_t sc_fold_take(sc_str text, size_t *at);

#endif

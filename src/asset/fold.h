/* File names as people mean them: the same whatever their letter case and Unicode normal form. */
#ifndef SC_FOLD_H
#define SC_FOLD_H

#include "base/base.h"

/* A hash that is equal for such names, and below 2^63. */
uint64_t sc_fold_hash(sc_str name);

#endif

/* The functions that a membership expression may call between braces, such as `kind:component`. */
#ifndef SC_PREDICATE_H
#define SC_PREDICATE_H

#include "schema/read.h"

typedef struct sc_argument {
    const struct sc_argument *next;
    sc_token keyword; /* 0 for a positional one */
    sc_token value;
} sc_argument;

bool sc_is_predicate(sc_token function);

/* Whether a function that sc_is_predicate() accepts is true of the prim. */
bool sc_predicate_holds(const sc_reader *reader, sc_prim_at at, sc_token function,
                        const sc_argument *arguments);

/* With `*`, `?` and classes such as `[a-z_]`. As in OpenUSD, a class cannot be negated. */
bool sc_glob_matches(sc_str glob, sc_str name);

#endif

/* Path expressions, as text: patterns such as `/World//Lamp*`, joined by set operators. */
#ifndef SC_PATH_EXPRESSION_H
#define SC_PATH_EXPRESSION_H

#include "base/arena.h"
#include "base/path.h"

/* Where the pattern that starts at `at` ends; `at` itself if an operator or a space is there. */
size_t sc_path_pattern_end(sc_str text, size_t at);

typedef struct sc_expression_change {
    sc_path (*map)(const void *user, sc_path path); /* empty for a path that has no image; may be NULL */
    const void *user;
    const sc_str *weaker; /* takes the place of `%_`, unless it is NULL */
} sc_expression_change;

/* Maps the path that each pattern starts with, dropping patterns that have no image, and fills in `%_`. The
 * empty expression matches nothing. A malformed one is left as it is. False if the result is too long. */
bool sc_path_expression_change(sc_str *expression, sc_expression_change change, sc_arena *arena);

#endif

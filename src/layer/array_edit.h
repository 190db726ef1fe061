/* Array edits: instructions that make an array out of a weaker one. */
#ifndef SC_ARRAY_EDIT_H
#define SC_ARRAY_EDIT_H

#include "layer/value.h"

/* Numbered as crate files number them. */
typedef enum sc_edit_op {
    SC_EDIT_WRITE,
    SC_EDIT_COPY,
    SC_EDIT_INSERT,
    SC_EDIT_INSERT_COPY,
    SC_EDIT_ERASE,
    SC_EDIT_MIN_SIZE,
    SC_EDIT_MIN_SIZE_FILL,
    SC_EDIT_RESIZE,
    SC_EDIT_RESIZE_FILL,
    SC_EDIT_MAX_SIZE
} sc_edit_op;

static inline size_t sc_edit_operand_count(sc_edit_op op)
{
    return op < SC_EDIT_ERASE || op == SC_EDIT_MIN_SIZE_FILL || op == SC_EDIT_RESIZE_FILL ? 2 : 1;
}

/* Replaces `*value`, an edit, with its result over `weaker`, which counts as empty unless it is a loaded
 * array of the same type. Fails, before doing any of it, if the work is past SCRIM_LIMIT_EXPANDED_BYTES. */
SCRIM_NODISCARD scrim_status sc_array_edit_apply(sc_value *value, const sc_value *weaker, sc_arena *arena,
                                                 scrim_error *error);

#endif

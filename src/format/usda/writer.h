/* The text writer's state, and the parts that its files share. Layers can hold what text has no syntax for,
 * such as a list op in a dictionary; as in OpenUSD, that is left out. */
#ifndef SC_USDA_WRITER_H
#define SC_USDA_WRITER_H

#include "base/vec.h"
#include "layer/layer.h"
#include "layer/list_op.h"
#include "layer/spline.h"

typedef struct sc_usda_named {
    sc_token name;
    const void *item;
} sc_usda_named;

typedef struct sc_usda_writer {
    sc_text *out;
    uint32_t depth;
    bool one_line; /* lines are joined, as a knot's dictionary must be */

    /* These are unset while a lone value is written. */
    const sc_layer *layer;
    sc_arena scratch;
    SC_VEC(sc_usda_named) sorted; /* a stack of the lists being written in name order */
    scrim_error *error;
    scrim_status status;
    unsigned mark;
} sc_usda_writer;

/* write_value.c */

void sc_usda_put(sc_usda_writer *w, const char *text);

/* Ends the line, and starts the next at the current depth with `text`. */
void sc_usda_put_line(sc_usda_writer *w, const char *text);

/* The first writes `opener` and goes one level deeper; the second comes back, to write `closer` on a new
 * line. */
void sc_usda_put_open(sc_usda_writer *w, const char *opener);
void sc_usda_put_close(sc_usda_writer *w, const char *closer);

void sc_usda_put_name(sc_usda_writer *w, sc_token name);
void sc_usda_put_string(sc_usda_writer *w, sc_str text);
void sc_usda_put_token(sc_usda_writer *w, sc_token token);
void sc_usda_put_asset(sc_usda_writer *w, sc_str path);
void sc_usda_put_path(sc_usda_writer *w, sc_path path);
void sc_usda_put_element(sc_usda_writer *w, sc_type type, const void *element);

/* Loads the value first if it is stored. */
void sc_usda_put_value(sc_usda_writer *w, sc_value value);

/* write_lists.c */

/* One part of a list op: `None`, a lone item, or a list in brackets. */
void sc_usda_put_list(sc_usda_writer *w, const sc_value *list_op, sc_list_part part);

/* The `index`th part that takes a statement, in the order they are written; SC_LIST_PART_COUNT after the
 * last. */
sc_list_part sc_usda_written_part(const sc_value *list_op, size_t index);

/* `prepend ` or its like; nothing for an explicit list. */
void sc_usda_put_list_edit(sc_usda_writer *w, sc_list_part part);

/* `offsets` may be NULL. */
void sc_usda_put_sublayers(sc_usda_writer *w, const sc_value *paths, const sc_value *offsets);

/* write_spline.c and write_array_edit.c */

void sc_usda_put_spline(sc_usda_writer *w, const sc_spline *spline);
void sc_usda_put_array_edit(sc_usda_writer *w, const sc_array_edit *edit);

#endif

/* Reading crate files: a cursor that checks every step, and the tables that values refer to.
 *
 * The first failure is kept in the reader. After it, reads give zero or NULL and counts are zero, so a caller
 * checks only the pointers it is about to use. */
#ifndef SC_CRATE_READER_H
#define SC_CRATE_READER_H

#include "format/usdc/crate.h"
#include "layer/layer.h"

/* All that stored values need once the file is open. It lives in the layer's arena and never changes. */
typedef struct sc_crate {
    sc_layer_store store; /* first, so that a store is its crate */
    scrim_context *context;
    sc_token location;
    const uint8_t *data;
    size_t size;
    unsigned version; /* the minor one */
    uint32_t token_count, string_count;
    const sc_token *tokens, *strings;
} sc_crate;

/* An entry of the path tree. Entry 0 is the root, so 0 also means no child or sibling. */
typedef struct sc_crate_node {
    uint32_t parent, sibling;
    sc_token element;
    sc_path path;       /* 0 until a value asks for it */
    uint32_t field_set; /* of its spec */
    uint16_t depth;
    uint8_t spec_type; /* 0 if it has no spec */
    bool is_property;
} sc_crate_node;

/* The structural sections, checked against each other. They last only while the file is being opened. */
typedef struct sc_crate_tables {
    sc_arena arena;
    sc_arena scratch; /* reset between steps, as fresh pages are most of what opening costs */
    uint32_t field_count, set_size, path_count, node_count;
    const uint32_t *field_names; /* token indices */
    const sc_rep *field_reps;
    const uint32_t *sets; /* runs of field indices, each ended by SC_NONE */
    uint32_t *path_nodes; /* SC_NONE for the empty path */
    sc_crate_node *nodes; /* in preorder */
    sc_map shared;        /* rep to the sc_value that was decoded from it */
} sc_crate_tables;

typedef struct sc_crate_reader {
    scrim_context *context;
    const sc_crate *file;
    sc_crate_tables *tables; /* NULL when loading a stored value */
    sc_arena *arena;         /* for decoded values */
    size_t at, end;
    uint64_t budget; /* bytes it may yet read. Values can share parts, so a small file could take for ever */
    uint32_t depth;
    scrim_status status;
    scrim_error *error;
} sc_crate_reader;

/* The cursor. */

sc_crate_reader sc_crate_reader_of(const sc_crate *file, sc_arena *arena, scrim_error *error);

/* Records a fault at the cursor, unless there is one already. Returns NULL. */
SC_PRINTF(2, 3) void *sc_crate_fail(sc_crate_reader *r, const char *format, ...);

/* False, after failing, if `amount` is past the limit. `what` completes "... is too large". */
bool sc_crate_within(sc_crate_reader *r, scrim_limit limit, uint64_t amount, const char *what);

bool sc_crate_spend(sc_crate_reader *r, uint64_t work);
bool sc_crate_seek(sc_crate_reader *r, uint64_t offset);
const void *sc_crate_take(sc_crate_reader *r, uint64_t size);

/* An unsigned number of `size` bytes, at most 8. */
uint64_t sc_crate_number(sc_crate_reader *r, size_t size);
double sc_crate_double(sc_crate_reader *r);

/* Checks that `count` items of at least `size` bytes can follow the cursor. */
uint32_t sc_crate_fitting(sc_crate_reader *r, uint64_t count, size_t size);

/* Reads a 64-bit count of such items. */
uint32_t sc_crate_count(sc_crate_reader *r, size_t size);

void *sc_crate_alloc(sc_crate_reader *r, size_t count, size_t size);

/* Takes `count` items, in place if they are aligned to `alignment` and otherwise as a copy. */
const void *sc_crate_items(sc_crate_reader *r, uint32_t count, size_t size, size_t alignment);

/* Takes a compressed run that expands to exactly `size` bytes. */
void *sc_crate_expand(sc_crate_reader *r, uint64_t size);

/* Takes `count` compressed integers of `width` bytes, into a block of `count` * `room` bytes. */
void *sc_crate_integers(sc_crate_reader *r, uint64_t count, size_t width, size_t room);

/* The tables. */

/* Reads the header and the sections into `file` and `r->tables`. */
void sc_crate_read_tables(sc_crate_reader *r, sc_crate *file);

sc_token sc_crate_token(sc_crate_reader *r, uint64_t index);
sc_token sc_crate_string(sc_crate_reader *r, uint64_t index);
sc_path sc_crate_path(sc_crate_reader *r, uint64_t index);

/* Values. */

/* Decodes a rep in full, but for the values of time samples, and leaves the cursor where it was. An invalid
 * rep, which stands for an empty value, gives SC_TYPE_NONE. */
sc_value sc_crate_value(sc_crate_reader *r, sc_rep rep);

/* These read at the cursor. */
sc_value sc_crate_dictionary(sc_crate_reader *r);
sc_value sc_crate_spline(sc_crate_reader *r);
sc_value sc_crate_numbers(sc_crate_reader *r, sc_rep rep, uint64_t count);

#endif

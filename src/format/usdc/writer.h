/* Writing crate files. The file is built in memory, since its header states what only its end can tell.
 * Indices are given out in order of first use, so the bytes do not depend on token or path ids. */
#ifndef SC_CRATE_WRITER_H
#define SC_CRATE_WRITER_H

#include "base/vec.h"
#include "format/usdc/crate.h"
#include "layer/layer.h"

typedef SC_VEC(uint32_t) sc_crate_column;

/* Distinct ids in the order that they were first met. */
typedef struct sc_crate_table {
    sc_crate_column ids;
    sc_map indices;
} sc_crate_table;

typedef struct sc_crate_writer {
    scrim_context *context;
    const sc_layer *layer;
    const sc_spec *spec; /* the one at hand */
    sc_text out;
    unsigned version;
    sc_crate_table tokens, strings, paths;
    sc_map placed;    /* by content, the offset of each value written */
    sc_map converted; /* sc_value.stored to its rep in the new file */
    sc_arena scratch; /* for one stored value */
    scrim_status status;
    scrim_error *error;
} sc_crate_writer;

uint32_t sc_crate_token_index(sc_crate_writer *w, sc_token token);
uint32_t sc_crate_path_index(sc_crate_writer *w, sc_path path);

/* Writes what the value needs, unless equal bytes are in the file already. */
sc_rep sc_crate_pack(sc_crate_writer *w, const sc_value *value);

/* The low `size` bytes of `number`. */
void sc_crate_put(sc_text *out, uint64_t number, size_t size);

/* Each appends a compressed run, after its size. */
void sc_crate_put_compressed(sc_text *out, const void *data, size_t size);
void sc_crate_put_integers(sc_text *out, const void *integers, size_t count, size_t width);

/* Appends the elements of a numeric array in compressed form, if they have one that is smaller. */
bool sc_crate_put_elements(sc_text *out, const sc_value *array);

#endif

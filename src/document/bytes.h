/* Layers to and from bytes in memory. */
#ifndef SC_DOCUMENT_BYTES_H
#define SC_DOCUMENT_BYTES_H

#include "layer/layer.h"

bool sc_bytes_are_crate(sc_str bytes);

/* Reads a crate, or else text. The layer keeps no pointer to `bytes`. On failure `*layer` is NULL. */
SCRIM_NODISCARD scrim_status sc_layer_from_bytes(scrim_context *context, sc_token name, sc_str bytes,
                                                 sc_layer **layer, scrim_error *error);

/* Bytes from sc_alloc() with a NUL after them, or none. */
typedef struct sc_kept {
    char *data;
    size_t size;
} sc_kept;

/* Frees what was kept before. False on failure, which keeps nothing. */
bool sc_keep(scrim_context *context, sc_kept *kept, sc_str bytes);
void sc_kept_release(scrim_context *context, sc_kept *kept);

static inline sc_str sc_kept_str(sc_kept kept)
{
    return (sc_str){kept.data ? kept.data : "", kept.size};
}

#endif

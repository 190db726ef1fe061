/* The two facts that scrim takes from a Twin's `twin.toml`. */
#ifndef SC_MANIFEST_H
#define SC_MANIFEST_H

#include "base/token.h"

typedef struct sc_manifest {
    sc_token name, default_scene; /* 0 if it gives none */
} sc_manifest;

/* `name` is read at the top or in `[twin]`, and `default_scene` there or in `[usd]`. A `format` in `[scrim]`
 * must be 1. All else is skipped. */
SCRIM_NODISCARD scrim_status sc_manifest_read(scrim_context *context, const char *file, sc_str text,
                                              sc_manifest *manifest, scrim_error *error);

#endif

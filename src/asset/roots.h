/* Roots: folders with addresses of their own, such as `twin://moon/`, which nothing in them can leave. */
#ifndef SC_ROOTS_H
#define SC_ROOTS_H

#include "asset/assets.h"

typedef struct sc_root {
    sc_token prefix;
    sc_token folder; /* with every link followed */
    bool is_library; /* a path that starts with `/`, in a layer of any root, is tried here */
} sc_root;

/* Call it before anything is resolved. Roots with one prefix are tried in order. */
void sc_assets_add_root(sc_assets *assets, sc_token prefix, sc_token folder, bool is_library);

/* Whether the path is plain: not empty or absolute, and with no backslash and no empty, `.` or `..` part. */
bool sc_is_root_relative(sc_str path);

/* The identifier that a file at this address would have. It fails if no file there could be read. */
SCRIM_NODISCARD scrim_status sc_assets_place(const sc_assets *assets, const char *address,
                                             sc_token *identifier, scrim_error *error);

/* The folder of the first root that holds the file by its name, or 0. */
sc_token sc_assets_root_of(const sc_assets *assets, sc_str file);

#endif

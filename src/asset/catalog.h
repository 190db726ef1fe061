/* A set of file paths, found exactly or as a person might have meant them. Start it zeroed. */
#ifndef SC_CATALOG_H
#define SC_CATALOG_H

#include "base/map.h"
#include "base/token.h"
#include "base/vec.h"

typedef struct sc_catalog {
    SC_VEC(sc_token) paths;
    sc_map exact;
    sc_map loose, by_name; /* by folded hash; filled only once a file has been missed */
    size_t folded;         /* how many paths those two hold */
} sc_catalog;

/* False if it has the path already, and on failure. */
bool sc_catalog_add(scrim_context *context, sc_catalog *catalog, sc_token path);

/* How many were added before `path`, or SC_NONE. */
uint32_t sc_catalog_index(const sc_catalog *catalog, sc_token path);

/* The only path that equals `path` but for case and normal form; 0 if there is none or more than one. */
sc_token sc_catalog_find_loosely(scrim_context *context, sc_catalog *catalog, sc_str path);

/* The same, comparing last components alone and passing over `excluded`. */
sc_token sc_catalog_find_name(scrim_context *context, sc_catalog *catalog, sc_str path, sc_token excluded);

void sc_catalog_release(scrim_context *context, sc_catalog *catalog);

#endif

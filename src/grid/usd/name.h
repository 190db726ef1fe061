/* Names for what is made. */
#ifndef SC_GRID_NAME_H
#define SC_GRID_NAME_H

#include "base/hash.h"
#include "base/token.h"
#include "scrim/grid.h"

enum { SC_GRID_NAME_SIZE = 64 };

/* Holds an object's real name in a document, where no op can set displayName. */
#define SC_GRID_REAL_NAME "grid:name"

/* Version 5: the SHA-1 of the bytes, in scrim's namespace. */
scrim_uuid sc_grid_content_id(scrim_bytes bytes);

/* `text`, which may be NULL, as the UTF-8 that USD and JSON insist on: a byte that is not is taken for
 * Latin-1. 0 if it is empty or memory runs out. */
sc_token sc_grid_real_name(scrim_context *context, const char *text);

/* The letters and digits of `text`, which may be NULL, with `_` for each run of anything else and
 * before a leading digit. It suits a prim and a file alike. Gives `otherwise` if there are none. */
void sc_grid_plain_name(const char *text, const char *otherwise, char name[SC_GRID_NAME_SIZE]);

sc_digest sc_grid_material_digest(const scrim_grid_material *material);

#endif

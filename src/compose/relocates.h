/* The relocations of one layer stack: prims that it moves, renames or deletes. */
#ifndef SC_RELOCATES_H
#define SC_RELOCATES_H

#include "base/diagnostics.h"
#include "compose/path_map.h"
#include "layer/layer.h"

typedef struct sc_relocation {
    sc_path source, target; /* an empty target deletes the prim */
    sc_path origin;         /* the source as it was before any of its ancestors moved */
    sc_token file;
} sc_relocation;

/* Start it zeroed. */
typedef struct sc_relocates {
    SC_VEC(sc_relocation) items;
    sc_map facts; /* what is known of a path or a name */
} sc_relocates;

/* Add each layer, strongest first, and then finish. What is invalid or in conflict is reported and left out.
 */
void sc_relocates_add(sc_relocates *relocates, const sc_layer *layer, sc_diagnostics *diagnostics);
void sc_relocates_finish(scrim_context *context, sc_relocates *relocates, sc_diagnostics *diagnostics);
void sc_relocates_release(scrim_context *context, sc_relocates *relocates);

/* The relocation with that source, or that target; NULL if there is none. */
const sc_relocation *sc_relocation_from(const sc_relocates *relocates, sc_path source);
const sc_relocation *sc_relocation_to(const sc_relocates *relocates, sc_path target);

/* Quick ways to rule relocation out: whether any source or target ends in `name`, or lies at or under `path`.
 */
bool sc_relocates_use_name(const sc_relocates *relocates, sc_token name);
bool sc_relocates_reach(const sc_relocates *relocates, sc_path path);

/* Takes paths at and under `path` to where they are moved, and all others, deleted ones too, to themselves.
 */
sc_path_map sc_relocates_map(const sc_relocates *relocates, sc_path path, sc_arena *arena);

#endif

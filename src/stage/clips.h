/* Value clips: runs of files that supply the time samples of a prim and its descendants.
 *
 * Composing works out each clip set and finds its files, but reads none. A file is read when a value first
 * needs it, by whichever thread gets there first. */
#ifndef SC_CLIPS_H
#define SC_CLIPS_H

#include "base/lock.h"
#include "compose/index.h"
#include "compose/tracker.h"

typedef struct sc_clip_file {
    sc_token identifier;
    sc_lock lock;
    atomic_bool read;   /* the two below are final */
    sc_layer *layer;    /* NULL if it could not be read */
    scrim_error *error; /* why it could not */
} sc_clip_file;

/* They last as long as the stage, since values borrow from them. Start it zeroed. */
typedef struct sc_clip_files {
    sc_map by_identifier;
    sc_map shared; /* the addresses of those layers that are also composed or supplied, and so may change */
    SC_VEC(sc_clip_file *) all;
} sc_clip_files;

/* Piecewise linear, from stage time to clip time. Two equal stage times make a jump. */
typedef struct sc_clip_timing {
    double *stage, *clip;
    uint32_t count; /* 0 for the identity */
} sc_clip_timing;

/* Shared by all the prims for which it comes out the same. */
typedef struct sc_clip_set {
    sc_digest key;
    const sc_stack *stack; /* with `site` and `layer`, the spec that names the files */
    sc_path site;
    uint32_t layer;
    sc_path prim; /* what stands for `site` in the files */

    uint32_t count;       /* of clips; 0 if the set is unusable */
    double *starts;       /* stage times, increasing; the first and last clips reach on for ever */
    sc_clip_file **files; /* NULL for a missing one */
    sc_clip_timing timing;
    bool bridges_gaps;

    bool has_manifest;
    sc_clip_file *manifest; /* NULL if it is missing */

    /* In place of a manifest: the paths of the attributes that have samples in any clip, to 1 if they vary.
     */
    sc_lock lock;
    atomic_bool surveyed;
    sc_map sampled;
    sc_clip_file *unreadable; /* the first that the survey could not read */

    /* On a live stage it goes with the last prim that defines it. */
    sc_holding holding;
    size_t users;
    uint64_t frames; /* its share of sc_clip_sets.frames */
} sc_clip_set;

/* The sets that one prim defines, and through `outer` those of its ancestors. */
typedef struct sc_clip_scope {
    const struct sc_clip_scope *outer;
    uint32_t count;
    sc_clip_set *sets[];
} sc_clip_scope;

/* A set is just weaker than its `layer` in this node of the prim's graph. */
typedef struct sc_clip_use {
    sc_clip_set *set;
    uint32_t node;
} sc_clip_use;

/* The clips over one prim. Descendants that share its graph and add no set share this too. */
typedef struct sc_clips {
    const sc_clip_scope *scope;
    uint32_t count;
    sc_clip_use uses[]; /* strongest first */
} sc_clips;

/* The sets of one composition. Start it zeroed. */
typedef struct sc_clip_sets {
    sc_map by_key;
    uint64_t frames; /* that templates have named so far */
} sc_clip_sets;

typedef struct sc_clip_composer {
    sc_composer *composer;
    sc_clip_sets *sets;
    sc_clip_files *files;
} sc_clip_composer;

/* clip_files.c */

/* NULL for a muted file, and on failure. */
sc_clip_file *sc_clip_file_add(const sc_clip_composer *c, sc_token identifier);

/* Reads the file if need be. NULL, and a report, if it cannot be read. Accepts a NULL file. */
const sc_layer *sc_clip_file_layer(sc_clip_file *file, sc_assets *assets, scrim_context *context,
                                   sc_diagnostics *diagnostics);

void sc_clip_files_release(scrim_context *context, sc_clip_files *files);

/* clip_scope.c */

/* The sets that a prim defines, inside `outer`. If there are none, `outer` itself, which may be NULL. */
const sc_clip_scope *sc_clip_scope_compose(const sc_clip_composer *c, const sc_index *index,
                                           const sc_clip_scope *outer);

/* Places the sets among the opinions of a prim. NULL for a NULL scope. */
const sc_clips *sc_clips_place(sc_composer *composer, const sc_index *index, const sc_clip_scope *scope);

/* The prim's path in the files of one of its sets. */
sc_path sc_clip_use_path(const sc_clip_use *use, const sc_index *index);

void sc_clip_sets_release(scrim_context *context, sc_clip_sets *sets);

/* Whether a use is stronger than an opinion. */
static inline bool sc_clip_use_beats(const sc_clip_use *use, const sc_opinion *opinion)
{
    return use->node != opinion->node ? use->node < opinion->node : use->set->layer < opinion->layer;
}

#endif

/* Making one clip set out of its metadata. */
#ifndef SC_CLIP_SET_H
#define SC_CLIP_SET_H

#include "stage/clips.h"

/* In the order of their tokens, from SC_T_assetPaths, apart from `active`. */
typedef enum sc_clip_key {
    SC_CLIP_ASSET_PATHS,
    SC_CLIP_PRIM_PATH,
    SC_CLIP_TIMES,
    SC_CLIP_MANIFEST,
    SC_CLIP_INTERPOLATE,
    SC_CLIP_TEMPLATE,
    SC_CLIP_TEMPLATE_START,
    SC_CLIP_TEMPLATE_END,
    SC_CLIP_TEMPLATE_STRIDE,
    SC_CLIP_TEMPLATE_OFFSET,
    SC_CLIP_ACTIVE,
    SC_CLIP_KEY_COUNT
} sc_clip_key;

/* The strongest opinion of each key. */
typedef struct sc_clip_draft {
    sc_token name;
    uint32_t rank;            /* among the sets of the anchor's node */
    const sc_opinion *anchor; /* the strongest that names files, or NULL */
    const sc_value *values[SC_CLIP_KEY_COUNT];
    const sc_opinion *opinions[SC_CLIP_KEY_COUNT];
} sc_clip_draft;

/* Fills what the draft lacks from one opinion's dictionary for the set. */
void sc_clip_draft_add(sc_clip_draft *draft, const sc_opinion *opinion, const sc_value *dictionary,
                       uint32_t rank);

/* The set for an anchored draft. NULL if it has no clips, or is faulty, which is reported. */
sc_clip_set *sc_clip_set_get(const sc_clip_composer *c, const sc_index *index, const sc_clip_draft *draft);

#endif

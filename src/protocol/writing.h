/* What the files that write the command buffer share. */
#ifndef SC_WRITING_H
#define SC_WRITING_H

#include "protocol/packer.h"

/* What has been written for one model. */
typedef struct sc_model_state {
    uint32_t first; /* the placement that its Mesh or Analytic draws; the others are Instances of that */
    uint32_t submeshes_at; /* SC_NONE until they are */
} sc_model_state;

/* An Animation record that waits for the end of the buffer, and what its keys were made from. */
typedef struct sc_packed_track {
    sc_animation_record record;
    const float *values;
    uint32_t pose;
} sc_packed_track;

typedef struct sc_writing {
    sc_packer *packer;
    const sc_scene *scene;
    sc_text *commands;
    uint32_t record_count;
    scrim_extract_statistics *statistics;
    sc_arena arena, scratch;
    sc_map names;        /* from a token to its offset plus one */
    uint32_t *matrix_at; /* of each transform; SC_NONE until it is written */
    sc_model_state *models;
    uint8_t *alpha_needs; /* of each texture, as bits */

    /* These three are NULL in a scene without tracks. */
    const sc_track **node_tracks, **morph_tracks; /* the first of each, or NULL */
    const sc_keys **visibility;                   /* of each node with its ancestors; NULL if it is fixed */
    uint32_t morph_count;
    uint64_t matrix_bytes; /* in the keys of shearing transforms */
    bool coarse;           /* some of those had no room for more keys */
    SC_VEC(sc_packed_track) tracks;
    sc_map tracks_by_times; /* a position in `tracks`, plus one */
} sc_writing;

void sc_add_record(sc_writing *w, sc_opcode opcode, const void *payload, size_t size);
#define SC_ADD_RECORD(w, opcode, record) sc_add_record(w, opcode, &(record), sizeof(record))

sc_span sc_put_name(sc_writing *w, sc_token name);
uint32_t sc_put_matrix(sc_writing *w, const sc_matrix *matrix);

void sc_write_nodes(sc_writing *w);

/* The id of the node to attach a placement or a batch to. `space` is `node` but for a skin. */
uint32_t sc_holder_id(const sc_writing *w, uint32_t node, uint32_t space);

/* The id of the holder's child that mirrors a node's mirrored thin instances back. */
uint32_t sc_mirror_id(const sc_writing *w, uint32_t node);

/* False on failure. */
bool sc_index_tracks(sc_writing *w);

/* A track as it is to be written. */
typedef struct sc_track_order {
    sc_track track; /* with the id of a record for its index */
    /* If set, changes each key's value. What it does must follow from `pose`, an index of a transform. */
    void (*adjust)(const void *user, sc_property property, float *value);
    const void *user;
    uint32_t pose;
} sc_track_order;

/* A visibility track becomes a matrix that is the identity or scales to nothing. */
void sc_queue_track(sc_writing *w, const sc_track_order *order);

void sc_write_skeletons(sc_writing *w);
void sc_write_morphs(sc_writing *w, uint32_t mesh, const sc_model *model);
void sc_write_animations(sc_writing *w, sc_diagnostics *diagnostics);

#endif

/* A scene read back from protocol 5. Every index and span in it has been checked, so its users trust it. */
#ifndef SC_REPLAY_H
#define SC_REPLAY_H

#include "base/arena.h"
#include "base/map.h"
#include "base/math.h"
#include "base/vec.h"
#include "protocol/records.h"
#include "scrim/player.h"

typedef struct sc_replay_track {
    uint32_t kind, target; /* an SC_RECORD_ON_ value, and the index of that node, joint or morph */
    uint32_t property, group;
    uint32_t key_count, width;
    const float *times, *values;
} sc_replay_track;

struct scrim_replay {
    scrim_context *context;
    sc_arena arena;
    scrim_replay_summary summary;
    scrim_replay_texture *textures;
    scrim_replay_material *materials;
    scrim_replay_node *nodes;
    uint32_t *subtree_ends; /* for each node, the index after its last descendant */
    scrim_replay_skeleton *skeletons;
    SC_VEC(scrim_replay_joint) joints;
    SC_VEC(uint32_t) joint_skeletons;
    scrim_replay_geometry *geometries;
    scrim_replay_mesh *meshes;
    SC_VEC(scrim_replay_subset) subsets;
    scrim_replay_morph *morphs; /* by mesh */
    scrim_replay_draw *draws;   /* each mesh's own at its index, and then the instances */
    scrim_replay_group *groups;
    sc_replay_track *tracks; /* by kind and then by target */
    uint32_t track_count;
    sc_map built; /* what scrim_replay_build_subset() has made */
    scrim_player *players;
};

static inline sc_matrix sc_replay_widen(const float matrix[16])
{
    sc_matrix wide;
    for (int i = 0; i < 16; i++)
        wide.m[i / 4][i % 4] = matrix[i];
    return wide;
}

static inline void sc_replay_narrow(const sc_matrix *wide, float matrix[16])
{
    for (int i = 0; i < 16; i++)
        matrix[i] = (float)wide->m[i / 4][i % 4];
}

#endif

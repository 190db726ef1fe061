/* A player's state. The pose is a function of the playbacks and masks alone, never of earlier frames. */
#ifndef SC_PLAYER_H
#define SC_PLAYER_H

#include "replay/replay.h"

typedef float sc_float_matrix[16];

typedef struct sc_player_group {
    scrim_playback playback;
    bool changed; /* since the pose was made */
} sc_player_group;

struct scrim_player {
    scrim_replay *replay;
    scrim_player *next, **link; /* in the replay's list */
    sc_arena arena;
    sc_player_group *groups;
    bool *masked; /* for each track */
    sc_float_matrix *node_locals, *node_worlds;
    sc_float_matrix *joint_locals, *joint_worlds, *skin_matrices;
    float *morph_weights;
    uint32_t *moved; /* the nodes whose local matrix this frame changed */
    uint32_t moved_count;
    uint32_t *changed_nodes, *changed_skins, *changed_morphs; /* the arrays of `changes` */
    scrim_player_changes changes;
};

/* Starts the authored pose. */
void sc_pose_start(scrim_player *player);

/* Follows the groups that have changed, and adds to the player's changes. */
void sc_pose_update(scrim_player *player);

/* Blends the `count` tracks of one target with its authored matrix, or for a morph its one weight. */
void sc_pose_blend(const scrim_player *player, const sc_replay_track *tracks, size_t count,
                   const float *authored, float *out);

#endif

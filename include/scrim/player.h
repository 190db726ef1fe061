/**
 * The animation player: a pose of a replay, and the groups that move it.
 *
 * The controls only take note; scrim_player_advance() then makes the pose. A control does nothing to a group
 * that is not there, or with a number that is not finite. Each player has a pose of its own and may be used
 * on a thread of its own. None allocates after it is made.
 */
#ifndef SCRIM_PLAYER_H
#define SCRIM_PLAYER_H

#include "scrim/replay.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scrim_player scrim_player;

typedef enum scrim_play_state {
    SCRIM_PLAY_STOPPED, /**< The group has no part in the pose. Every group starts so. */
    SCRIM_PLAY_PAUSED,
    SCRIM_PLAY_PLAYING
} scrim_play_state;

/** Where a group stands. Only the library makes one, so later versions can append fields. */
typedef struct scrim_playback {
    scrim_play_state state;
    bool loops;           /**< At first true. Otherwise the group pauses at the end of its range. */
    double time;          /**< A time code within its range. */
    double speed, weight; /**< At first 1. */
} scrim_playback;

/** What one frame changed, as ascending indices. Later versions append fields. */
typedef struct scrim_player_changes {
    const uint32_t *nodes; /**< Those whose local or world matrix changed. */
    uint32_t node_count;
    const uint32_t *skins; /**< Skeletons whose skin matrices changed. */
    uint32_t skin_count;
    const uint32_t *morphs; /**< Meshes whose morph weights changed. */
    uint32_t morph_count;
} scrim_player_changes;

/** Starts in the authored pose. It and scrim_player_release() need the replay to themselves. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_player_create(scrim_replay *replay, scrim_player **player,
                                                           scrim_error *error);

/** Frees a player before its replay does. Accepts NULL. */
SCRIM_API void scrim_player_release(scrim_player *player);

/** NULL past the last group. */
SCRIM_API const scrim_playback *scrim_player_playback(const scrim_player *player, uint32_t group);

/** Carries on from the group's time, or starts again if it has run to its end. */
SCRIM_API void scrim_player_play(scrim_player *player, uint32_t group);

SCRIM_API void scrim_player_pause(scrim_player *player, uint32_t group);

/** Takes the group out of the pose, and rewinds it. */
SCRIM_API void scrim_player_stop(scrim_player *player, uint32_t group);

/** The time code is clamped to the group's range. A stopped group becomes paused, so that it shows. */
SCRIM_API void scrim_player_go_to(scrim_player *player, uint32_t group, double time_code);

SCRIM_API void scrim_player_set_loops(scrim_player *player, uint32_t group, bool loops);

/** Below 0 it plays backwards. */
SCRIM_API void scrim_player_set_speed(scrim_player *player, uint32_t group, double speed);

/**
 * Where the weights on a property add up to less than 1, the authored pose makes up the rest; where to more,
 * they are scaled down. A negative weight counts as 0.
 */
SCRIM_API void scrim_player_set_weight(scrim_player *player, uint32_t group, double weight);

typedef enum scrim_player_mask { SCRIM_PLAYER_MASK_EXCLUDE, SCRIM_PLAYER_MASK_INCLUDE } scrim_player_mask;

/**
 * Lets the group move only the nodes, joints and morphs of these names, or all but those. The names are not
 * kept. Excluding none removes the mask.
 */
SCRIM_API void scrim_player_set_mask(scrim_player *player, uint32_t group, scrim_player_mask mode,
                                     const char *const *names, size_t count);

/**
 * Moves the playing groups on, and makes the pose. Call it once a frame; 0 seconds applies the controls
 * alone. The result lasts until the next call, and is empty while all is paused.
 */
SCRIM_API const scrim_player_changes *scrim_player_advance(scrim_player *player, double seconds);

/* The pose. Each gives NULL for an index that is not there, and otherwise an address that never changes. */

/** To the node's parent's space. */
SCRIM_API const float *scrim_player_local_matrix(const scrim_player *player, uint32_t node);

/** To the stage's space. */
SCRIM_API const float *scrim_player_world_matrix(const scrim_player *player, uint32_t node);

/** To the space of the joint's skeleton, which is that of a skinned draw's node. */
SCRIM_API const float *scrim_player_joint_matrix(const scrim_player *player, uint32_t joint);

/** A matrix for each joint of the skeleton, which takes a vertex from the bind pose to this one. */
SCRIM_API const float *scrim_player_skin_matrices(const scrim_player *player, uint32_t skeleton);

/** A weight for each morph of the mesh. */
SCRIM_API const float *scrim_player_morph_weights(const scrim_player *player, uint32_t mesh);

/**
 * Morphs and skins `geometry`, which is the mesh's or one of its subsets', on the processor. `positions` and
 * `normals` each take 3 floats a vertex, in the space of the draw's node. `normals` may be NULL, and is left
 * alone if the geometry has none.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_player_deform(const scrim_player *player, uint32_t mesh,
                                                           const scrim_replay_geometry *geometry,
                                                           float *positions, float *normals,
                                                           scrim_error *error);

#ifdef __cplusplus
}
#endif

#endif

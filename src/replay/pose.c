/* Bringing a pose up to date, and listing what changed. Tracks are in the order of their targets and nodes
 * in depth-first order, so the lists come out sorted and only moved subtrees are visited. */
#include "replay/player.h"

static const sc_float_matrix identity = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};

/* Applies `a`, then `b`. */
static void multiply(const float *a, const float *b, sc_float_matrix out)
{
    sc_matrix first = sc_replay_widen(a), second = sc_replay_widen(b);
    sc_matrix product = sc_matrix_multiply(&first, &second);
    sc_replay_narrow(&product, out);
}

/* Whether the floats were different. */
static bool replace(float *kept, const float *fresh, size_t count)
{
    bool differs = false;
    for (size_t i = 0; i < count; i++) {
        differs |= kept[i] != fresh[i];
        kept[i] = fresh[i];
    }
    return differs;
}

static bool place_node(scrim_player *player, uint32_t node)
{
    uint32_t parent = player->replay->nodes[node].parent;
    sc_float_matrix world;
    multiply(player->node_locals[node], parent == SC_NONE ? identity : player->node_worlds[parent], world);
    return replace(player->node_worlds[node], world, 16);
}

static void place_joints(scrim_player *player, const scrim_replay_skeleton *skeleton)
{
    for (uint32_t i = skeleton->first_joint; i < skeleton->first_joint + skeleton->joint_count; i++) {
        const scrim_replay_joint *joint = &player->replay->joints.data[i];
        multiply(player->joint_locals[i],
                 joint->parent == SC_NONE ? identity : player->joint_worlds[joint->parent],
                 player->joint_worlds[i]);
        multiply(joint->inverse_bind, player->joint_worlds[i], player->skin_matrices[i]);
    }
}

void sc_pose_start(scrim_player *player)
{
    const scrim_replay *replay = player->replay;
    for (uint32_t i = 0; i < replay->summary.node_count; i++) {
        memcpy(player->node_locals[i], replay->nodes[i].matrix, sizeof(sc_float_matrix));
        place_node(player, i);
    }
    for (uint32_t i = 0; i < replay->summary.joint_count; i++)
        memcpy(player->joint_locals[i], replay->joints.data[i].rest, sizeof(sc_float_matrix));
    for (uint32_t i = 0; i < replay->summary.skeleton_count; i++)
        place_joints(player, &replay->skeletons[i]);
    for (uint32_t i = 0; i < replay->summary.morph_count; i++)
        player->morph_weights[i] = replay->morphs[i].weight;
}

static void list_once(uint32_t *list, uint32_t *count, uint32_t item)
{
    if (!*count || list[*count - 1] != item)
        list[(*count)++] = item;
}

static void update_target(scrim_player *player, const sc_replay_track *tracks, size_t count)
{
    const scrim_replay *replay = player->replay;
    uint32_t target = tracks->target;
    sc_float_matrix value;
    if (tracks->kind == SC_RECORD_ON_NODE) {
        sc_pose_blend(player, tracks, count, replay->nodes[target].matrix, value);
        if (replace(player->node_locals[target], value, 16))
            player->moved[player->moved_count++] = target;
    } else if (tracks->kind == SC_RECORD_ON_BONE) {
        sc_pose_blend(player, tracks, count, replay->joints.data[target].rest, value);
        if (replace(player->joint_locals[target], value, 16))
            list_once(player->changed_skins, &player->changes.skin_count,
                      replay->joint_skeletons.data[target]);
    } else {
        sc_pose_blend(player, tracks, count, &replay->morphs[target].weight, value);
        if (replace(&player->morph_weights[target], value, 1))
            list_once(player->changed_morphs, &player->changes.morph_count, replay->morphs[target].mesh);
    }
}

static void place_moved_nodes(scrim_player *player)
{
    for (uint32_t next = 0; next < player->moved_count;) {
        uint32_t top = player->moved[next];
        for (uint32_t node = top; node < player->replay->subtree_ends[top]; node++) {
            bool moved = next < player->moved_count && player->moved[next] == node;
            next += moved;
            if (place_node(player, node) || moved)
                player->changed_nodes[player->changes.node_count++] = node;
        }
    }
}

void sc_pose_update(scrim_player *player)
{
    const sc_replay_track *tracks = player->replay->tracks, *end = tracks + player->replay->track_count;
    player->moved_count = 0;
    for (const sc_replay_track *first = tracks, *last = tracks; first < end; first = last) {
        bool stale = false;
        for (; last < end && last->kind == first->kind && last->target == first->target; last++)
            stale |= player->groups[last->group].changed;
        if (stale)
            update_target(player, first, (size_t)(last - first));
    }
    place_moved_nodes(player);
    for (uint32_t i = 0; i < player->changes.skin_count; i++)
        place_joints(player, &player->replay->skeletons[player->changed_skins[i]]);
}

const float *scrim_player_local_matrix(const scrim_player *player, uint32_t node)
{
    return node < player->replay->summary.node_count ? player->node_locals[node] : NULL;
}

const float *scrim_player_world_matrix(const scrim_player *player, uint32_t node)
{
    return node < player->replay->summary.node_count ? player->node_worlds[node] : NULL;
}

const float *scrim_player_joint_matrix(const scrim_player *player, uint32_t joint)
{
    return joint < player->replay->summary.joint_count ? player->joint_worlds[joint] : NULL;
}

const float *scrim_player_skin_matrices(const scrim_player *player, uint32_t skeleton)
{
    const scrim_replay_skeleton *found = scrim_replay_get_skeleton(player->replay, skeleton);
    return found ? (const float *)(player->skin_matrices + found->first_joint) : NULL;
}

const float *scrim_player_morph_weights(const scrim_player *player, uint32_t mesh)
{
    const scrim_replay_mesh *found = scrim_replay_get_mesh(player->replay, mesh);
    return found ? player->morph_weights + found->first_morph : NULL;
}

/* Looking a replay's items up, and freeing it. */
#include "replay/replay.h"

void scrim_replay_release(scrim_replay **replay)
{
    scrim_replay *gone = replay ? *replay : NULL;
    if (!gone)
        return;
    *replay = NULL;
    while (gone->players)
        scrim_player_release(gone->players);
    SC_VEC_FREE(gone->context, &gone->joints);
    SC_VEC_FREE(gone->context, &gone->joint_skeletons);
    SC_VEC_FREE(gone->context, &gone->subsets);
    sc_map_release(gone->context, &gone->built);
    sc_arena_release(&gone->arena);
    sc_free(gone->context, gone, sizeof *gone);
}

const scrim_replay_summary *scrim_replay_get_summary(const scrim_replay *replay)
{
    return &replay->summary;
}

const scrim_replay_texture *scrim_replay_get_texture(const scrim_replay *replay, uint32_t index)
{
    return index < replay->summary.texture_count ? &replay->textures[index] : NULL;
}

const scrim_replay_material *scrim_replay_get_material(const scrim_replay *replay, uint32_t index)
{
    return index < replay->summary.material_count ? &replay->materials[index] : NULL;
}

const scrim_replay_node *scrim_replay_get_node(const scrim_replay *replay, uint32_t index)
{
    return index < replay->summary.node_count ? &replay->nodes[index] : NULL;
}

const scrim_replay_skeleton *scrim_replay_get_skeleton(const scrim_replay *replay, uint32_t index)
{
    return index < replay->summary.skeleton_count ? &replay->skeletons[index] : NULL;
}

const scrim_replay_joint *scrim_replay_get_joint(const scrim_replay *replay, uint32_t index)
{
    return index < replay->summary.joint_count ? &replay->joints.data[index] : NULL;
}

const scrim_replay_mesh *scrim_replay_get_mesh(const scrim_replay *replay, uint32_t index)
{
    return index < replay->summary.mesh_count ? &replay->meshes[index] : NULL;
}

const scrim_replay_subset *scrim_replay_get_subset(const scrim_replay *replay, uint32_t index)
{
    return index < replay->summary.subset_count ? &replay->subsets.data[index] : NULL;
}

const scrim_replay_morph *scrim_replay_get_morph(const scrim_replay *replay, uint32_t index)
{
    return index < replay->summary.morph_count ? &replay->morphs[index] : NULL;
}

const scrim_replay_draw *scrim_replay_get_draw(const scrim_replay *replay, uint32_t index)
{
    return index < replay->summary.draw_count ? &replay->draws[index] : NULL;
}

const scrim_replay_group *scrim_replay_get_group(const scrim_replay *replay, uint32_t index)
{
    return index < replay->summary.group_count ? &replay->groups[index] : NULL;
}

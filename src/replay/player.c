/* The player's controls and its clocks. */
#include "replay/player.h"

#include <math.h>

#include "base/error.h"

static void reserve(scrim_player *player)
{
    const scrim_replay_summary *summary = &player->replay->summary;
    sc_arena *arena = &player->arena;
    player->groups = SC_ARRAY(arena, sc_player_group, summary->group_count);
    player->masked = sc_arena_zeroed(arena, player->replay->track_count, sizeof(bool));
    player->node_locals = SC_ARRAY(arena, sc_float_matrix, summary->node_count);
    player->node_worlds = sc_arena_zeroed(arena, summary->node_count, sizeof(sc_float_matrix));
    player->joint_locals = SC_ARRAY(arena, sc_float_matrix, summary->joint_count);
    player->joint_worlds = SC_ARRAY(arena, sc_float_matrix, summary->joint_count);
    player->skin_matrices = SC_ARRAY(arena, sc_float_matrix, summary->joint_count);
    player->morph_weights = SC_ARRAY(arena, float, summary->morph_count);
    player->moved = SC_ARRAY(arena, uint32_t, summary->node_count);
    player->changes.nodes = player->changed_nodes = SC_ARRAY(arena, uint32_t, summary->node_count);
    player->changes.skins = player->changed_skins = SC_ARRAY(arena, uint32_t, summary->skeleton_count);
    player->changes.morphs = player->changed_morphs = SC_ARRAY(arena, uint32_t, summary->mesh_count);
}

scrim_status scrim_player_create(scrim_replay *replay, scrim_player **player, scrim_error *error)
{
    if (player)
        *player = NULL;
    if (!replay || !player)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "scrim_player_create needs a replay and a place for its result");
    unsigned mark = sc_mark(replay->context);
    scrim_player *made = sc_alloc(replay->context, sizeof *made);
    if (!made)
        return sc_check(replay->context, mark, SCRIM_ERROR_MEMORY, error);
    *made = (scrim_player){replay, replay->players, &replay->players, .arena = SC_ARENA(replay->context)};
    if (made->next)
        made->next->link = &made->next;
    replay->players = made;
    reserve(made);
    scrim_status status = sc_check(replay->context, mark, SCRIM_OK, error);
    if (status != SCRIM_OK) {
        scrim_player_release(made);
        return status;
    }
    for (uint32_t i = 0; i < replay->summary.group_count; i++)
        made->groups[i] = (sc_player_group){
            .playback = {.loops = true, .time = replay->groups[i].start, .speed = 1, .weight = 1}};
    sc_pose_start(made);
    *player = made;
    return SCRIM_OK;
}

void scrim_player_release(scrim_player *player)
{
    if (!player)
        return;
    *player->link = player->next;
    if (player->next)
        player->next->link = player->link;
    sc_arena_release(&player->arena);
    sc_free(player->replay->context, player, sizeof *player);
}

const scrim_playback *scrim_player_playback(const scrim_player *player, uint32_t group)
{
    return group < player->replay->summary.group_count ? &player->groups[group].playback : NULL;
}

/* The playback that a control is about to change, or NULL. */
static scrim_playback *control(scrim_player *player, uint32_t group)
{
    if (group >= player->replay->summary.group_count)
        return NULL;
    player->groups[group].changed = true;
    return &player->groups[group].playback;
}

static bool at_end(const scrim_playback *playback, const scrim_replay_group *range)
{
    return playback->speed < 0 ? playback->time <= range->start : playback->time >= range->end;
}

void scrim_player_play(scrim_player *player, uint32_t group)
{
    scrim_playback *playback = control(player, group);
    if (!playback)
        return;
    const scrim_replay_group *range = &player->replay->groups[group];
    if (at_end(playback, range))
        playback->time = playback->speed < 0 ? range->end : range->start;
    playback->state = SCRIM_PLAY_PLAYING;
}

void scrim_player_pause(scrim_player *player, uint32_t group)
{
    scrim_playback *playback = control(player, group);
    if (playback && playback->state == SCRIM_PLAY_PLAYING)
        playback->state = SCRIM_PLAY_PAUSED;
}

void scrim_player_stop(scrim_player *player, uint32_t group)
{
    scrim_playback *playback = control(player, group);
    if (!playback)
        return;
    playback->state = SCRIM_PLAY_STOPPED;
    playback->time = player->replay->groups[group].start;
}

void scrim_player_go_to(scrim_player *player, uint32_t group, double time_code)
{
    scrim_playback *playback = control(player, group);
    if (!playback || !isfinite(time_code))
        return;
    const scrim_replay_group *range = &player->replay->groups[group];
    playback->time = fmin(fmax(time_code, range->start), range->end);
    if (playback->state == SCRIM_PLAY_STOPPED)
        playback->state = SCRIM_PLAY_PAUSED;
}

void scrim_player_set_loops(scrim_player *player, uint32_t group, bool loops)
{
    scrim_playback *playback = control(player, group);
    if (playback)
        playback->loops = loops;
}

void scrim_player_set_speed(scrim_player *player, uint32_t group, double speed)
{
    scrim_playback *playback = control(player, group);
    if (playback && isfinite(speed))
        playback->speed = speed;
}

void scrim_player_set_weight(scrim_player *player, uint32_t group, double weight)
{
    scrim_playback *playback = control(player, group);
    if (playback && isfinite(weight))
        playback->weight = fmax(weight, 0);
}

static const char *target_name(const scrim_replay *replay, const sc_replay_track *track)
{
    return track->kind == SC_RECORD_ON_NODE   ? replay->nodes[track->target].name
           : track->kind == SC_RECORD_ON_BONE ? replay->joints.data[track->target].name
                                              : replay->morphs[track->target].name;
}

void scrim_player_set_mask(scrim_player *player, uint32_t group, scrim_player_mask mode,
                           const char *const *names, size_t count)
{
    if (!control(player, group))
        return;
    const scrim_replay *replay = player->replay;
    for (uint32_t i = 0; i < replay->track_count; i++) {
        if (replay->tracks[i].group != group)
            continue;
        bool named = false;
        for (size_t k = 0; k < count && !named; k++)
            named = strcmp(names[k], target_name(replay, &replay->tracks[i])) == 0;
        player->masked[i] = named != (mode == SCRIM_PLAYER_MASK_INCLUDE);
    }
}

static void run_clock(scrim_playback *playback, const scrim_replay_group *range, double time_codes)
{
    double time = playback->time + time_codes * playback->speed, length = range->end - range->start;
    if (!isfinite(time))
        return;
    if (playback->loops && length > 0 && (time < range->start || time > range->end)) {
        double past = fmod(time - range->start, length);
        time = (past < 0 ? range->end : range->start) + past;
    }
    playback->time = fmin(fmax(time, range->start), range->end);
    if (!playback->loops && at_end(playback, range))
        playback->state = SCRIM_PLAY_PAUSED;
}

const scrim_player_changes *scrim_player_advance(scrim_player *player, double seconds)
{
    const scrim_replay *replay = player->replay;
    bool changed = false;
    for (uint32_t i = 0; i < replay->summary.group_count; i++) {
        sc_player_group *group = &player->groups[i];
        if (group->playback.state == SCRIM_PLAY_PLAYING) {
            run_clock(&group->playback, &replay->groups[i], seconds * replay->summary.time_codes_per_second);
            group->changed = true;
        }
        changed |= group->changed;
    }
    player->changes.node_count = player->changes.skin_count = player->changes.morph_count = 0;
    if (changed)
        sc_pose_update(player);
    for (uint32_t i = 0; i < replay->summary.group_count; i++)
        player->groups[i].changed = false;
    return &player->changes;
}

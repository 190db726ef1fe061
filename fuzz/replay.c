/* Any bytes as the two protocol buffers: the size of the first, the first, then the second. Whatever is
 * accepted is built, played and deformed, since all of that trusts the reader's checks. */
#include <stdlib.h>
#include <string.h>

#include "scrim/player.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void deform_subset(scrim_replay *replay, const scrim_player *player, uint32_t subset)
{
    uint32_t mesh = scrim_replay_get_subset(replay, subset)->mesh;
    const scrim_replay_geometry *geometry;
    if (scrim_replay_get_mesh(replay, mesh)->tessellation > 32 /* slow, and no different */ ||
        scrim_replay_build_subset(replay, subset, &geometry, NULL) != SCRIM_OK)
        return;
    float *room = calloc(geometry->vertex_count + 1, sizeof(float[6]));
    if (scrim_player_deform(player, mesh, geometry, room, room + 3 * geometry->vertex_count, NULL) !=
        SCRIM_OK)
        abort();
    free(room);
}

static void play(scrim_replay *replay, scrim_player *player)
{
    const scrim_replay_summary *summary = scrim_replay_get_summary(replay);
    for (uint32_t i = 0; i < summary->group_count; i++) {
        scrim_player_play(player, i);
        scrim_player_set_weight(player, i, 1.0 / (1 + i % 3));
        scrim_player_set_mask(player, i, SCRIM_PLAYER_MASK_EXCLUDE, (const char *[]){"Other"}, 1);
    }
    for (int frame = 0; frame < 3; frame++)
        scrim_player_advance(player, 0.37);
    for (uint32_t i = 0; i < summary->subset_count && i < 64; i++)
        deform_subset(replay, player, i);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint32_t command_size;
    if (size < sizeof command_size)
        return 0;
    memcpy(&command_size, data, sizeof command_size);
    size -= sizeof command_size;
    if (command_size >= size)
        return 0;
    const uint8_t *commands = data + sizeof command_size;
    void *aligned = memcpy(malloc(size - command_size), commands + command_size, size - command_size);

    scrim_context *context = scrim_context_create(&SCRIM_CONTEXT_OPTIONS(.threads = 1));
    scrim_context_set_limit(context, SCRIM_LIMIT_MEMORY, 256 << 20);
    scrim_replay *replay;
    scrim_player *player;
    scrim_error error;
    if (scrim_replay_open(context, (scrim_bytes){commands, command_size},
                          (scrim_bytes){aligned, size - command_size}, &replay, &error) == SCRIM_OK &&
        scrim_player_create(replay, &player, &error) == SCRIM_OK)
        play(replay, player);
    scrim_replay_release(&replay);
    scrim_context_release(context);
    free(aligned);
    return 0;
}

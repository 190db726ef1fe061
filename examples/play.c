/* Loads a scene as an engine would, plays its animation for a second, and says what it would upload:
 * play FILE */
#include <stdio.h>

#include <scrim/scrim.h>

static scrim_status upload(scrim_replay *replay, scrim_error *error)
{
    const scrim_replay_subset *subset;
    for (uint32_t i = 0; (subset = scrim_replay_get_subset(replay, i)); i++) {
        const scrim_replay_geometry *geometry;
        if (scrim_replay_build_subset(replay, i, &geometry, error) != SCRIM_OK)
            return error->status;
        const scrim_replay_material *material = scrim_replay_get_material(replay, subset->material);
        printf("%s: %u vertices, %u triangles, in %s\n", scrim_replay_get_mesh(replay, subset->mesh)->name,
               geometry->vertex_count, geometry->index_count / 3, material ? material->name : "white");
    }
    return SCRIM_OK;
}

static void play(const scrim_replay *replay, scrim_player *player)
{
    scrim_player_play(player, 0);
    for (int frame = 0; frame < 10; frame++) {
        const scrim_player_changes *changes = scrim_player_advance(player, 0.1);
        printf("frame %d: %u nodes, %u skins and %u morphed meshes changed\n", frame, changes->node_count,
               changes->skin_count, changes->morph_count);
        if (changes->node_count) {
            const float *matrix = scrim_player_world_matrix(player, changes->nodes[0]);
            printf("  %s is at (%g, %g, %g)\n", scrim_replay_get_node(replay, changes->nodes[0])->name,
                   matrix[12], matrix[13], matrix[14]);
        }
    }
}

int main(int argc, char **argv)
{
    scrim_context *context = scrim_context_create(NULL);
    scrim_stage *stage = NULL;
    scrim_extraction *buffers = NULL;
    scrim_replay *replay = NULL;
    scrim_player *player = NULL;
    scrim_error error = {.message = "usage: play FILE"};
    bool loaded = argc == 2 && scrim_stage_open(context, argv[1], NULL, &stage, &error) == SCRIM_OK &&
                  scrim_extract(stage, NULL, &buffers, &error) == SCRIM_OK &&
                  scrim_replay_open(context, scrim_extraction_commands(buffers),
                                    scrim_extraction_data(buffers), &replay, &error) == SCRIM_OK &&
                  upload(replay, &error) == SCRIM_OK &&
                  scrim_player_create(replay, &player, &error) == SCRIM_OK;
    if (loaded)
        play(replay, player);
    else
        fprintf(stderr, "%s\n", error.message);

    scrim_replay_release(&replay); /* and its player */
    scrim_extraction_release(buffers);
    scrim_stage_release(stage);
    scrim_context_release(context);
    return loaded ? 0 : 1;
}

/* Plays a stage's buffers for compare_poses.py: pose_probe FILE TIME...
 * For each time code and each plain draw of triangles, a line: its name, a tab, and its points in the world.
 */
#include <stdio.h>
#include <stdlib.h>

#include <scrim/scrim.h>

static bool print_draw(const scrim_replay *replay, const scrim_player *player, const scrim_replay_draw *draw)
{
    const scrim_replay_geometry *geometry = scrim_replay_get_mesh(replay, draw->mesh)->geometry;
    if (!geometry || draw->instances)
        return true;
    float *points = calloc(geometry->vertex_count, sizeof(float[3]));
    bool posed = scrim_player_deform(player, draw->mesh, geometry, points, NULL, NULL) == SCRIM_OK;
    const float *world = scrim_player_world_matrix(player, draw->node);
    printf("%s\t", draw->name);
    for (size_t i = 0; posed && i < geometry->vertex_count; i++) {
        const float *p = points + 3 * i;
        for (size_t k = 0; k < 3; k++)
            printf(" %.9g", p[0] * world[k] + p[1] * world[4 + k] + p[2] * world[8 + k] + world[12 + k]);
    }
    putchar('\n');
    free(points);
    return posed;
}

int main(int argc, char **argv)
{
    scrim_context *context = scrim_context_create(NULL);
    scrim_stage *stage = NULL;
    scrim_extraction *buffers = NULL;
    scrim_replay *replay = NULL;
    scrim_player *player = NULL;
    scrim_error error = {.message = "usage: pose_probe FILE TIME..."};
    bool sound = argc > 2 && scrim_stage_open(context, argv[1], NULL, &stage, &error) == SCRIM_OK &&
                 scrim_extract(stage, NULL, &buffers, &error) == SCRIM_OK &&
                 scrim_replay_open(context, scrim_extraction_commands(buffers),
                                   scrim_extraction_data(buffers), &replay, &error) == SCRIM_OK &&
                 scrim_player_create(replay, &player, &error) == SCRIM_OK;
    if (!sound)
        fprintf(stderr, "%s\n", error.message);
    for (int i = 2; sound && i < argc; i++) {
        scrim_player_go_to(player, 0, strtod(argv[i], NULL));
        scrim_player_advance(player, 0);
        for (uint32_t k = 0; sound && scrim_replay_get_draw(replay, k); k++)
            sound = print_draw(replay, player, scrim_replay_get_draw(replay, k));
    }
    scrim_replay_release(&replay);
    scrim_extraction_release(buffers);
    scrim_stage_release(stage);
    scrim_context_release(context);
    return sound ? 0 : 1;
}

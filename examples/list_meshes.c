/* Walks a stage and prints its meshes: list_meshes FILE */
#include <stdio.h>

#include <scrim/scrim.h>

static size_t array_length(scrim_prim prim, const char *attribute)
{
    scrim_value *value;
    if (scrim_prim_get(prim, attribute, SCRIM_TIME_EARLIEST, &value, NULL) != SCRIM_OK)
        return 0;
    size_t count = value->count;
    scrim_value_release(value);
    return count;
}

int main(int argc, char **argv)
{
    scrim_context *context = scrim_context_create(NULL);
    scrim_stage *stage = NULL;
    scrim_error error = {.message = "usage: list_meshes FILE"};
    if (argc != 2 || scrim_stage_open(context, argv[1], NULL, &stage, &error) != SCRIM_OK) {
        fprintf(stderr, "%s\n", error.message);
        scrim_context_release(context);
        return 1;
    }

    for (scrim_prim prim = scrim_stage_prim(stage, "/"); scrim_prim_exists(prim);
         prim = scrim_prim_next(prim))
        if (scrim_prim_is_a(prim, "Mesh"))
            printf("%s: %zu points, %zu faces\n", scrim_prim_path(prim), array_length(prim, "points"),
                   array_length(prim, "faceVertexCounts"));

    scrim_stage_release(stage);
    scrim_context_release(context);
    return 0;
}

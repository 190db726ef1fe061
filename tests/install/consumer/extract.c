/* The main job, through the public API: extract FILE COMMANDS DATA */
#include <stdio.h>

#include <scrim/scrim.h>

static bool save(const char *name, scrim_bytes bytes)
{
    FILE *file = fopen(name, "wb");
    if (!file)
        return false;
    bool whole = fwrite(bytes.data, 1, bytes.size, file) == bytes.size;
    return fclose(file) == 0 && whole;
}

int main(int argc, char **argv)
{
    scrim_context *context = scrim_context_create(NULL);
    scrim_stage *stage = NULL;
    scrim_extraction *extraction = NULL;
    scrim_error error = {.message = "usage: extract FILE COMMANDS DATA, where both can be written"};
    bool done = argc == 4 && scrim_stage_open(context, argv[1], NULL, &stage, &error) == SCRIM_OK &&
                scrim_extract(stage, NULL, &extraction, &error) == SCRIM_OK &&
                save(argv[2], scrim_extraction_commands(extraction)) &&
                save(argv[3], scrim_extraction_data(extraction));
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    scrim_extraction_release(extraction);
    scrim_stage_release(stage);
    scrim_context_release(context);
    return !done;
}

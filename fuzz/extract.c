/* Opens the input as a stage and converts and extracts it, within small limits. The clients must accept the
 * result. */
#include <stdio.h>
#include <stdlib.h>

#include "small_stage.h"

static void convert(const scrim_stage *stage)
{
    scrim_gltf *gltf;
    if (scrim_gltf_convert(stage, NULL, &gltf, NULL) == SCRIM_OK &&
        scrim_gltf_write_binary(gltf, (scrim_writer){discard, NULL}, NULL) == SCRIM_ERROR_IO)
        abort();
    scrim_gltf_release(gltf);
}

static bool is_rejected(const scrim_extraction *extraction)
{
    scrim_context *context = scrim_context_create(NULL);
    scrim_replay *replay;
    scrim_error error;
    bool rejected =
        scrim_replay_open(context, scrim_extraction_commands(extraction), scrim_extraction_data(extraction),
                          &replay, &error) == SCRIM_ERROR_FORMAT;
    if (rejected)
        fprintf(stderr, "%s\n", error.message);
    scrim_replay_release(&replay);
    scrim_context_release(context);
    return rejected;
}

static void extract(const scrim_stage *stage)
{
    convert(stage);
    scrim_extraction *extraction;
    if (scrim_extract(stage, NULL, &extraction, NULL) != SCRIM_OK)
        return;
    if (scrim_extraction_statistics(extraction)->data_bytes != scrim_extraction_data(extraction).size ||
        scrim_extraction_write_report(extraction, (scrim_writer){discard, NULL}, NULL) == SCRIM_ERROR_IO ||
        is_rejected(extraction))
        abort();
    scrim_extraction_release(extraction);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    with_small_stage(data, size, extract);
    return 0;
}

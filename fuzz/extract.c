/* Opens the input as a stage and converts and extracts it, within small limits. */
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

static void extract(const scrim_stage *stage)
{
    convert(stage);
    scrim_extraction *extraction;
    if (scrim_extract(stage, NULL, &extraction, NULL) != SCRIM_OK)
        return;
    if (scrim_extraction_statistics(extraction)->data_bytes != scrim_extraction_data(extraction).size ||
        scrim_extraction_write_report(extraction, (scrim_writer){discard, NULL}, NULL) == SCRIM_ERROR_IO)
        abort();
    scrim_extraction_release(extraction);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    with_small_stage(data, size, extract);
    return 0;
}

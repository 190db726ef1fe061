/* Opens the input as a stage and extracts it, within small limits. */
#include <stdlib.h>

#include "scrim/extract.h"

static bool discard(void *user, const void *data, size_t size)
{
    (void)user, (void)data, (void)size;
    return true;
}

static void extract(const scrim_stage *stage)
{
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
    scrim_context *context = scrim_context_create(&SCRIM_CONTEXT_OPTIONS(.threads = 1));
    if (!context)
        return 0;
    scrim_context_set_limit(context, SCRIM_LIMIT_PRIMS, 2000);
    scrim_context_set_limit(context, SCRIM_LIMIT_ARCS, 200);
    scrim_context_set_limit(context, SCRIM_LIMIT_INSTANCES, 20000);
    scrim_context_set_limit(context, SCRIM_LIMIT_EXPANDED_BYTES, 4 << 20);
    scrim_context_set_limit(context, SCRIM_LIMIT_MEMORY, 128 << 20);

    scrim_file file = {"scene.usd", {data, size}};
    scrim_asset_options assets = SCRIM_ASSET_OPTIONS(.files = &file, .file_count = 1);
    scrim_stage *stage;
    if (scrim_stage_open(context, file.name, &SCRIM_STAGE_OPTIONS(.assets = &assets), &stage, NULL) ==
        SCRIM_OK)
        extract(stage);
    scrim_stage_release(stage);
    scrim_context_release(context);
    return 0;
}

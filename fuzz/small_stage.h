/* Opens a fuzzer's input as a stage, within limits small enough that every run is quick. */
#ifndef FUZZ_SMALL_STAGE_H
#define FUZZ_SMALL_STAGE_H

#include "scrim/scrim.h"

static inline bool discard(void *user, const void *data, size_t size)
{
    (void)user, (void)data, (void)size;
    return true;
}

static inline void with_small_stage(const uint8_t *data, size_t size, void (*use)(const scrim_stage *stage))
{
    scrim_context *context = scrim_context_create(&SCRIM_CONTEXT_OPTIONS(.threads = 1));
    if (!context)
        return;
    scrim_context_set_limit(context, SCRIM_LIMIT_PRIMS, 2000);
    scrim_context_set_limit(context, SCRIM_LIMIT_ARCS, 200);
    scrim_context_set_limit(context, SCRIM_LIMIT_INSTANCES, 20000);
    scrim_context_set_limit(context, SCRIM_LIMIT_FACES, 2000);
    scrim_context_set_limit(context, SCRIM_LIMIT_EXPANDED_BYTES, 4 << 20);
    scrim_context_set_limit(context, SCRIM_LIMIT_MEMORY, 128 << 20);

    scrim_file file = {"scene.usd", {data, size}};
    scrim_asset_options assets = SCRIM_ASSET_OPTIONS(.files = &file, .file_count = 1);
    scrim_stage *stage;
    if (scrim_stage_open(context, file.name, &SCRIM_STAGE_OPTIONS(.assets = &assets), &stage, NULL) ==
        SCRIM_OK)
        use(stage);
    scrim_stage_release(stage);
    scrim_context_release(context);
}

#endif

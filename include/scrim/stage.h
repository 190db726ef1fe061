/** Stages: a root layer composed with all that it refers to. Many threads may read one stage. */
#ifndef SCRIM_STAGE_H
#define SCRIM_STAGE_H

#include "scrim/assets.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scrim_stage scrim_stage;

typedef struct scrim_variant_choice {
    const char *prim; /**< Such as "/World/Chair". */
    const char *set;
    const char *choice;
} scrim_variant_choice;

/** Nothing here need outlive the call, other than the bytes of files in memory. */
typedef struct scrim_stage_options {
    uint32_t struct_size;
    bool no_payloads; /**< Leave payloads unloaded. */
    const scrim_asset_options *assets;
    const char *session_layer;            /**< A file whose opinions beat the root layer's. */
    const scrim_variant_choice *variants; /**< Selections that beat every authored one. */
    size_t variant_count;
} scrim_stage_options;

#define SCRIM_STAGE_OPTIONS(...) \
    ((scrim_stage_options){.struct_size = sizeof(scrim_stage_options), __VA_ARGS__})

/**
 * Opens and composes a stage. It fails only if `file` or the session layer cannot be read, or a limit is
 * passed. Any other fault, such as a broken reference, becomes a diagnostic. On failure `*stage` is NULL.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_stage_open(scrim_context *context, const char *file,
                                                        const scrim_stage_options *options,
                                                        scrim_stage **stage, scrim_error *error);

/** Accepts NULL. */
SCRIM_API void scrim_stage_release(scrim_stage *stage);

/** The problems met while composing, by index; NULL past the last. */
SCRIM_API const scrim_diagnostic *scrim_stage_diagnostic(const scrim_stage *stage, size_t index);

/** The identifiers of the files composed, the root layer first; NULL past the last. */
SCRIM_API const char *scrim_stage_layer(const scrim_stage *stage, size_t index);

/** The layers that were not found, as authored; NULL past the last. */
SCRIM_API const char *scrim_stage_missing_layer(const scrim_stage *stage, size_t index);

#ifdef __cplusplus
}
#endif

#endif

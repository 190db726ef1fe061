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

/** What to choose in a set that nothing selects. Of several for one set, the first that exists is taken. */
typedef struct scrim_variant_fallback {
    const char *set;
    const char *choice;
} scrim_variant_fallback;

/** Nothing here need outlive the call, other than the bytes of files in memory. */
typedef struct scrim_stage_options {
    uint32_t struct_size;
    bool no_payloads; /**< Leave payloads unloaded. */
    const scrim_asset_options *assets;
    const char *session_layer;            /**< A file whose opinions beat the root layer's. */
    const scrim_variant_choice *variants; /**< Selections that beat every authored one. */
    size_t variant_count;
    const scrim_variant_fallback *fallbacks;
    size_t fallback_count;
    const char *const
        *mask; /**< If there are any, only these prims, their ancestors and descendants are composed. */
    size_t mask_count;
    const char *const *muted_layers; /**< Files to treat as empty, by paths as `file` is given. */
    size_t muted_layer_count;
} scrim_stage_options;

#define SCRIM_STAGE_OPTIONS(...) SCRIM_SIZED_(scrim_stage_options, __VA_ARGS__)

/**
 * Opens and composes a stage. It fails only if `file` or the session layer cannot be read, or a limit is
 * passed. Any other fault, such as a broken reference, becomes a diagnostic. On failure `*stage` is NULL.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_stage_open(scrim_context *context, const char *file,
                                                        const scrim_stage_options *options,
                                                        scrim_stage **stage, scrim_error *error);

/** Accepts NULL. */
SCRIM_API void scrim_stage_release(scrim_stage *stage);

/*
 * The next two compose the stage again, so no other thread may be using it. A failure changes nothing. Prim
 * handles survive, but diagnostics do not.
 */

/** Loads or unloads the payloads of a prim and all its descendants. Loading also loads those of its
 * ancestors. A path where no prim is or comes to be gives SCRIM_ERROR_NOT_FOUND. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_stage_set_loaded(scrim_stage *stage, const char *prim,
                                                              bool loaded, scrim_error *error);

/** Treats a layer, named as scrim_stage_layer() names it, as empty, or stops doing so. Not for the root or
 * the session layer. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_stage_set_muted(scrim_stage *stage, const char *layer,
                                                             bool muted, scrim_error *error);

/** The problems met while composing, by index; NULL past the last. */
SCRIM_API const scrim_diagnostic *scrim_stage_diagnostic(const scrim_stage *stage, size_t index);

/** The identifiers of the layers composed, the root layer first; NULL past the last. */
SCRIM_API const char *scrim_stage_layer(const scrim_stage *stage, size_t index);

/** The layers that were not found, as authored; NULL past the last. */
SCRIM_API const char *scrim_stage_missing_layer(const scrim_stage *stage, size_t index);

#ifdef __cplusplus
}
#endif

#endif

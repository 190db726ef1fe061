/** Flattening: a composed stage as one layer. docs/values.md says what is kept. */
#ifndef SCRIM_FLATTEN_H
#define SCRIM_FLATTEN_H

#include "scrim/layer.h"
#include "scrim/stage.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scrim_flatten_options {
    uint32_t struct_size;
    /** The file that the layer will be saved as, which asset paths then start from. NULL makes them absolute,
     * or for files in memory starts them from the root layer. */
    const char *output;
    /** Hears of problems such as a clip that cannot be read. The diagnostic lasts only for the call. */
    void (*report)(void *user, const scrim_diagnostic *diagnostic);
    void *user;
} scrim_flatten_options;

#define SCRIM_FLATTEN_OPTIONS(...) SCRIM_SIZED_(scrim_flatten_options, __VA_ARGS__)

/**
 * Makes a layer that gives the stage's answers without any other layer. It shares the stage's arrays instead
 * of copying them, yet may outlive the stage. `options` may be NULL. On failure `*layer` is NULL.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_stage_flatten(const scrim_stage *stage,
                                                           const scrim_flatten_options *options,
                                                           scrim_layer **layer, scrim_error *error);

#ifdef __cplusplus
}
#endif

#endif

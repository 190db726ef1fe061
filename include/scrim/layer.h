/** Layers: single USD files, as they were authored. */
#ifndef SCRIM_LAYER_H
#define SCRIM_LAYER_H

#include "scrim/assets.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scrim_layer scrim_layer;

typedef enum scrim_format {
    SCRIM_FORMAT_USDA /**< Text. */
} scrim_format;

/**
 * Reads a text, crate or package file, choosing the format by content. `file` may name a package member, as
 * in "a.usdz[b.usda]". On failure `*layer` is NULL and `error` says what went wrong and where.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_layer_open(scrim_context *context, const char *file,
                                                        const scrim_asset_options *assets,
                                                        scrim_layer **layer, scrim_error *error);

/** Accepts NULL. */
SCRIM_API void scrim_layer_release(scrim_layer *layer);

SCRIM_API SCRIM_NODISCARD scrim_status scrim_layer_write(const scrim_layer *layer, scrim_format format,
                                                         scrim_writer writer, scrim_error *error);

#ifdef __cplusplus
}
#endif

#endif

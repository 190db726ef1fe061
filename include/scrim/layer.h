/** Layers: single USD files, as they were authored. */
#ifndef SCRIM_LAYER_H
#define SCRIM_LAYER_H

#include "scrim/assets.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scrim_layer scrim_layer;

typedef enum scrim_format {
    SCRIM_FORMAT_USDA, /**< Text. */
    SCRIM_FORMAT_USDC, /**< Crate. Only a library built with liblz4 writes it. */
    SCRIM_FORMAT_USDZ  /**< A package, as scrim_layer_write_package() writes it with no options. */
} scrim_format;

typedef struct scrim_package_options {
    uint32_t struct_size;
    /** Where dependencies are found. The default is what the layer, or the stage it came from, was opened
     * with. */
    const scrim_asset_options *assets;
    /** Hears of each file that is missing or was found by a repair. The diagnostic lasts only for the call.
     */
    void (*report)(void *user, const scrim_diagnostic *diagnostic);
    void *user;
} scrim_package_options;

#define SCRIM_PACKAGE_OPTIONS(...) SCRIM_SIZED_(scrim_package_options, __VA_ARGS__)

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

/**
 * Writes a USDZ package of the layer and every file that it needs, in any variant, with asset paths changed
 * to match. A missing file keeps its path and is reported; it does not fail the call.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_layer_write_package(const scrim_layer *layer,
                                                                 const scrim_package_options *options,
                                                                 scrim_writer writer, scrim_error *error);

#ifdef __cplusplus
}
#endif

#endif

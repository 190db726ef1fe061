/**
 * Between USD and the objects, materials, textures and meshes of Second Life and OpenSimulator. Link
 * `scrim::grid_usd`, which needs OpenJPEG and libuuid. docs/grid-usd.md says what becomes of each part.
 */
#ifndef SCRIM_GRID_USD_H
#define SCRIM_GRID_USD_H

#include "scrim/document.h"
#include "scrim/extract.h"
#include "scrim/grid.h"
#include "scrim/layer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- USD to grid ---- */

/** The files of a folder that `scrim grid serve` can serve, in memory. */
typedef struct scrim_grid_folder scrim_grid_folder;

typedef struct scrim_grid_export_options {
    uint32_t struct_size;
    uint32_t texture_size; /**< The longest side: a power of two from 4 to 4096. The default is 1024. */
    const scrim_extract_options *extract; /**< What is drawn, and at what time. */
} scrim_grid_export_options;

#define SCRIM_GRID_EXPORT_OPTIONS(...) SCRIM_SIZED_(scrim_grid_export_options, __VA_ARGS__)

/** The result does not depend on the stage, which may be released first. On failure `*folder` is NULL. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_export(const scrim_stage *stage,
                                                         const scrim_grid_export_options *options,
                                                         scrim_grid_folder **folder, scrim_error *error);

/** NULL past the last, which is the manifest. A name may start with "upload/". */
SCRIM_API const scrim_file *scrim_grid_folder_file(const scrim_grid_folder *folder, size_t index);

/** The stage's problems, and then what a grid cannot hold; NULL past the last. */
SCRIM_API const scrim_diagnostic *scrim_grid_folder_diagnostic(const scrim_grid_folder *folder, size_t index);

/** Accepts NULL. */
SCRIM_API void scrim_grid_folder_release(scrim_grid_folder *folder);

/* ---- Grid to USD ---- */

/** What is known of one region's objects. It takes news in any order, on one thread at a time. */
typedef struct scrim_grid_importer scrim_grid_importer;

typedef struct scrim_grid_importer_options {
    uint32_t struct_size;
    /** Gives a whole asset, which must last until the next fetch. A failure costs that asset and a warning,
     * unless it is SCRIM_ERROR_MEMORY or SCRIM_ERROR_CANCELLED. */
    scrim_status (*fetch)(void *user, scrim_grid_asset_kind kind, scrim_uuid id, scrim_bytes *asset,
                          scrim_error *error);
    /** Saves a file that the USD names: a texture or, for a document, a mesh. A failure fails the call. */
    scrim_status (*store)(void *user, const scrim_file *file, scrim_error *error);
    void (*report)(void *user, const scrim_diagnostic *diagnostic); /**< May be NULL. */
    void *user;
    const char *store_path; /**< The asset path of the stored files' folder. The default is "./textures". */
    const char *root;       /**< The name of the root prim that holds it all. The default is "Grid". */
} scrim_grid_importer_options;

#define SCRIM_GRID_IMPORTER_OPTIONS(...) SCRIM_SIZED_(scrim_grid_importer_options, __VA_ARGS__)

/** An object, as an ObjectUpdate has it: in metres, with Z up. */
typedef struct scrim_grid_update {
    uint32_t struct_size;
    uint32_t local_id; /**< From 1. */
    uint32_t parent;   /**< Whose position and rotation it follows, or 0. It shows once its parent does. */
    const char *name;  /**< May be NULL. */
    double position[3], rotation[4] /**< x, y, z, w */, scale[3];
    scrim_uuid mesh;               /**< Zero for none. */
    const scrim_grid_extra *extra; /**< Its materials and probe. NULL keeps those that it has. */
} scrim_grid_update;

#define SCRIM_GRID_UPDATE(...) SCRIM_SIZED_(scrim_grid_update, __VA_ARGS__)

/** On failure `*importer` is NULL. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_importer_create(scrim_context *context,
                                                                  const scrim_grid_importer_options *options,
                                                                  scrim_grid_importer **importer,
                                                                  scrim_error *error);

/** Accepts NULL. */
SCRIM_API void scrim_grid_importer_release(scrim_grid_importer *importer);

/* These four only take note, and fetch nothing. */

SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_importer_update(scrim_grid_importer *importer,
                                                                  const scrim_grid_update *update,
                                                                  scrim_error *error);

/** The object is found by its `local_id`. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_importer_override(scrim_grid_importer *importer,
                                                                    const scrim_grid_overrides *overrides,
                                                                    scrim_error *error);

/** Its children stop showing too. */
SCRIM_API void scrim_grid_importer_remove(scrim_grid_importer *importer, uint32_t local_id);

/** The objects and overrides in the text of a `manifest.json`. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_importer_read_manifest(scrim_grid_importer *importer,
                                                                         scrim_bytes manifest,
                                                                         scrim_error *error);

/* These two fetch what is needed. An asset that failed is tried again once an object that uses it has news.
 */

/** All the objects as a new layer. On failure `*layer` is NULL. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_importer_layer(scrim_grid_importer *importer,
                                                                 scrim_layer **layer, scrim_error *error);

/**
 * What has changed since the last call, as one batch of ops on the runtime layer. Always give the same
 * document. After a failure the document is as it was, and the changes wait for the next call.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_importer_apply(scrim_grid_importer *importer,
                                                                 scrim_document *document,
                                                                 scrim_error *error);

#ifdef __cplusplus
}
#endif

#endif

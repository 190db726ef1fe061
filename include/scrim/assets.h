/** Where the files that a layer names are found. docs/assets.md gives the rules. */
#ifndef SCRIM_ASSETS_H
#define SCRIM_ASSETS_H

#include "scrim/context.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A file in memory. `name` is its path from the root of the tree, such as "props/chair.usdc". */
typedef struct scrim_file {
    const char *name;
    scrim_bytes bytes; /**< Borrowed: keep them unchanged until all that was opened from them is released. */
} scrim_file;

/** Makes `name://a/b.usd` mean `folder/a/b.usd`. */
typedef struct scrim_scheme {
    const char *name;
    const char *folder;
} scrim_scheme;

/** The arrays and names are copied. */
typedef struct scrim_asset_options {
    uint32_t struct_size;
    bool no_name_fallback;   /**< Never look for a missing file by its name alone. */
    const scrim_file *files; /**< If there are any, they are the only files: the disk is not read. */
    size_t file_count;
    const char *const *search_paths; /**< Folders tried, in order, for paths that do not start with a dot. */
    size_t search_path_count;
    const scrim_scheme *schemes;
    size_t scheme_count;
    /** If set, no file outside this folder is read, even through a link, and a package reads only itself. */
    const char *root_folder;
} scrim_asset_options;

#define SCRIM_ASSET_OPTIONS(...) SCRIM_SIZED_(scrim_asset_options, __VA_ARGS__)

#ifdef __cplusplus
}
#endif

#endif

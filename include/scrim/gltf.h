/** A stage as glTF 2.0, in metres and with Y up. docs/gltf.md says what becomes of each part. */
#ifndef SCRIM_GLTF_H
#define SCRIM_GLTF_H

#include "scrim/extract.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scrim_gltf scrim_gltf;

typedef struct scrim_gltf_options {
    uint32_t struct_size;
    /** What is drawn, and at what time. Its `data_writer` is not used. With `node_paths`, each node has its
     * prim's path in `extras.primPath`. */
    const scrim_extract_options *extract;
    /** Each point instance gets a node, for readers that lack EXT_mesh_gpu_instancing. */
    bool no_instancing;
    /** Text of the caller's own, which is kept in `asset.extras.stamp`. */
    const char *stamp;
} scrim_gltf_options;

#define SCRIM_GLTF_OPTIONS(...) SCRIM_SIZED_(scrim_gltf_options, __VA_ARGS__)

/**
 * A bad mesh, material or image costs only itself and a diagnostic. The result does not depend on the stage,
 * which may be released first. On failure `*gltf` is NULL.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_gltf_convert(const scrim_stage *stage,
                                                          const scrim_gltf_options *options,
                                                          scrim_gltf **gltf, scrim_error *error);

/** Accepts NULL. */
SCRIM_API void scrim_gltf_release(scrim_gltf *gltf);

/** The stage's problems and then the conversion's own, by index; NULL past the last. */
SCRIM_API const scrim_diagnostic *scrim_gltf_diagnostic(const scrim_gltf *gltf, size_t index);

/** Writes one .glb file, which cannot pass 4 GiB. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_gltf_write_binary(const scrim_gltf *gltf, scrim_writer glb,
                                                               scrim_error *error);

/** Writes a .gltf file, and the file of geometry and images that it names, which must lie beside it. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_gltf_write_text(const scrim_gltf *gltf, scrim_writer text,
                                                             const char *buffer_name, scrim_writer buffer,
                                                             scrim_error *error);

#ifdef __cplusplus
}
#endif

#endif

/** Extraction: a stage as the two buffers of Babylon's command protocol 5. */
#ifndef SCRIM_EXTRACT_H
#define SCRIM_EXTRACT_H

#include "scrim/stage.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scrim_extraction scrim_extraction;

typedef enum scrim_purpose {
    SCRIM_PURPOSE_DEFAULT = 1,
    SCRIM_PURPOSE_RENDER = 2,
    SCRIM_PURPOSE_PROXY = 4,
    SCRIM_PURPOSE_GUIDE = 8
} scrim_purpose;

typedef struct scrim_extract_options {
    uint32_t struct_size;
    uint32_t purposes; /**< The scrim_purpose bits that draw. The default is DEFAULT and RENDER. */
    /** The time code to pose at. The default is `startTimeCode`, or else each attribute's earliest sample. */
    const double *time;
    /** If set, the data buffer streams here as it is made and is not kept, so memory follows the largest
     * meshes. */
    scrim_writer data_writer;
    /** How often to refine subdivision surfaces. The default, 0, draws their cages. */
    uint32_t subdivide;
    bool node_paths; /**< The description lists the prim path of every node. */
} scrim_extract_options;

#define SCRIM_EXTRACT_OPTIONS(...) SCRIM_SIZED_(scrim_extract_options, __VA_ARGS__)

/** Only the library makes one, so later versions can append fields. */
typedef struct scrim_extract_statistics {
    uint64_t nodes, meshes, analytic_primitives, instances, materials, textures;
    uint64_t vertices, triangles; /**< Shared geometry counts once. */
    uint64_t command_bytes, data_bytes;
    double bounds_min[3], bounds_max[3]; /**< Around all that is drawn, in stage units; zero if nothing is. */
    double open_ms, read_ms, preparation_ms, packing_ms;
} scrim_extract_statistics;

/**
 * A bad mesh, material or image costs only itself and a diagnostic. The result does not depend on the stage,
 * which may be released first. On failure `*extraction` is NULL.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_extract(const scrim_stage *stage,
                                                     const scrim_extract_options *options,
                                                     scrim_extraction **extraction, scrim_error *error);

/** Accepts NULL. */
SCRIM_API void scrim_extraction_release(scrim_extraction *extraction);

SCRIM_API scrim_bytes scrim_extraction_commands(const scrim_extraction *extraction);

/** Empty if it went to a `data_writer`. */
SCRIM_API scrim_bytes scrim_extraction_data(const scrim_extraction *extraction);

/** What protocol 5 cannot carry, as one JSON object: cameras, lights, variant sets and physics. It has a
 * `version`, now 1, and docs/description.md gives its keys. */
SCRIM_API scrim_bytes scrim_extraction_description(const scrim_extraction *extraction);

SCRIM_API const scrim_extract_statistics *scrim_extraction_statistics(const scrim_extraction *extraction);

/** The stage's problems and then the extraction's own, by index; NULL past the last. */
SCRIM_API const scrim_diagnostic *scrim_extraction_diagnostic(const scrim_extraction *extraction,
                                                              size_t index);

/** The layers and images that were not found, as authored, sorted and distinct; NULL past the last. */
SCRIM_API const char *scrim_extraction_missing_asset(const scrim_extraction *extraction, size_t index);

/**
 * Writes one JSON object: `version` (1); `timings` and `statistics`, with the keys that Babylon's clients
 * expect; `missingAssets`, strings; and `warnings`, objects with the fields of scrim_diagnostic.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_extraction_write_report(const scrim_extraction *extraction,
                                                                     scrim_writer writer, scrim_error *error);

#ifdef __cplusplus
}
#endif

#endif

/** The mesh assets of Second Life and OpenSimulator: a header, then compressed blocks. Link `scrim::grid`. */
#ifndef SCRIM_GRID_MESH_H
#define SCRIM_GRID_MESH_H

#include "scrim/llsd.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SCRIM_GRID_MESH_FACES 8          /**< The most in one level of detail. */
#define SCRIM_GRID_MESH_VERTICES 65535   /**< The most in one face. */
#define SCRIM_GRID_MESH_HEADER_SIZE 4096 /**< A prefix this long holds any header. */

/** The first five hold faces. */
typedef enum scrim_grid_block {
    SCRIM_GRID_BLOCK_HIGH,
    SCRIM_GRID_BLOCK_MEDIUM,
    SCRIM_GRID_BLOCK_LOW,
    SCRIM_GRID_BLOCK_LOWEST,
    SCRIM_GRID_BLOCK_PHYSICS_MESH,
    SCRIM_GRID_BLOCK_PHYSICS_CONVEX,
    SCRIM_GRID_BLOCK_SKIN
} scrim_grid_block;

#define SCRIM_GRID_BLOCKS 7

/** Its key in the header, such as "high_lod", or NULL past the last one. */
SCRIM_API const char *scrim_grid_block_name(scrim_grid_block block);

/** The triangles of one material. Numbers are stored in 16 bits across their range. Zeroed, it is empty. */
typedef struct scrim_grid_mesh_face {
    uint32_t vertex_count, index_count;
    const float *positions;    /**< Three for each vertex. By custom they fill the cube from -0.5 to 0.5. */
    const float *normals;      /**< Three for each vertex, or NULL. */
    const float *uvs;          /**< Two for each vertex, from the bottom left, or NULL. */
    const uint16_t *indices;   /**< Three for each triangle, counter-clockwise. */
    scrim_bytes weights;       /**< Skin weights, as they are stored. */
    float normalized_scale[3]; /**< The size before it was fitted to the cube, or zeros. */
    const void *reserved[4];   /**< NULL: room for the streams that grids add. */
} scrim_grid_mesh_face;

/** Zeroed, the block is absent. */
typedef struct scrim_grid_mesh_block {
    uint32_t face_count;
    const scrim_grid_mesh_face *faces;
    const scrim_llsd *value; /**< Instead of faces, for the convex hulls and the skin. */
} scrim_grid_mesh_block;

typedef struct scrim_grid_mesh {
    scrim_grid_mesh_block blocks[SCRIM_GRID_BLOCKS];
} scrim_grid_mesh;

typedef struct scrim_grid_mesh_header {
    int32_t version;
    struct {
        uint64_t offset, size; /**< From the start of the asset. An absent block has no size. */
    } blocks[SCRIM_GRID_BLOCKS];
} scrim_grid_mesh_header;

/** Reads a whole asset, and borrows nothing. On failure `*mesh` is NULL. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_mesh_read(scrim_context *context, scrim_bytes asset,
                                                            scrim_grid_mesh **mesh, scrim_error *error);

/** For fetching by ranges: the header from a prefix, and then a mesh that has one block from its bytes. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_mesh_read_header(scrim_context *context, scrim_bytes prefix,
                                                                   scrim_grid_mesh_header *header,
                                                                   scrim_error *error);
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_mesh_read_block(scrim_context *context, scrim_bytes bytes,
                                                                  scrim_grid_block block,
                                                                  scrim_grid_mesh **mesh, scrim_error *error);

/** Takes a mesh that was read, or NULL. */
SCRIM_API void scrim_grid_mesh_release(scrim_grid_mesh *mesh);

/** The faces of a block share one range of positions, so no cracks open between them. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_mesh_write(scrim_context *context,
                                                             const scrim_grid_mesh *mesh, scrim_writer writer,
                                                             scrim_error *error);

#ifdef __cplusplus
}
#endif

#endif

/**
 * Replay: the two buffers of protocol 5, checked and turned back into a scene for a native engine.
 *
 * Items refer to each other by index. Only the library makes their structs, so later versions can append
 * fields. They last as long as the replay, and their arrays of numbers lie in the caller's data buffer.
 *
 * All is in stage units. A matrix is 16 floats with the translation at 12 to 14. A UV is (s, 1 - t), so its
 * origin is an image's top left corner.
 */
#ifndef SCRIM_REPLAY_H
#define SCRIM_REPLAY_H

#include "scrim/context.h"

#ifdef __cplusplus
extern "C" {
#endif

/** In place of an index. */
#define SCRIM_REPLAY_NONE UINT32_MAX

typedef struct scrim_replay scrim_replay;

typedef struct scrim_replay_summary {
    bool z_up;
    float meters_per_unit, time_codes_per_second;
    uint32_t texture_count, material_count, node_count, skeleton_count, joint_count, mesh_count;
    uint32_t subset_count, morph_count, draw_count, group_count;
} scrim_replay_summary;

typedef enum scrim_replay_wrap {
    SCRIM_REPLAY_WRAP_CLAMP,
    SCRIM_REPLAY_WRAP_REPEAT,
    SCRIM_REPLAY_WRAP_MIRROR
} scrim_replay_wrap;

typedef struct scrim_replay_texture {
    const char *name;
    scrim_bytes image;      /**< A whole file, whose structure has been checked. */
    const char *media_type; /**< By its content: "image/png", "image/jpeg", "image/bmp" or "image/webp". */
    uint32_t width, height;
    bool srgb;
    scrim_replay_wrap wrap_s, wrap_t;
    const float *uv_transform; /**< Of (s, t): 2 scales, 2 offsets, and radians counter-clockwise. */
    const float *scale, *bias; /**< 4 floats each. A value is texel * scale + bias. */
} scrim_replay_texture;

typedef enum scrim_replay_slot {
    SCRIM_REPLAY_SLOT_BASE_COLOR,
    SCRIM_REPLAY_SLOT_OPACITY,
    SCRIM_REPLAY_SLOT_NORMAL,
    SCRIM_REPLAY_SLOT_METALLIC,
    SCRIM_REPLAY_SLOT_ROUGHNESS,
    SCRIM_REPLAY_SLOT_OCCLUSION,
    SCRIM_REPLAY_SLOT_EMISSIVE
} scrim_replay_slot;

typedef struct scrim_replay_material {
    const char *name;
    const float *base_color; /**< Linear RGBA. */
    const float *emissive;   /**< Linear RGB. */
    float metallic, roughness, normal_scale;
    float alpha_cutoff; /**< Above 0, it overrides `blends`. */
    bool double_sided, unlit, blends;
    uint32_t textures[7]; /**< By scrim_replay_slot; each replaces its constant, or is SCRIM_REPLAY_NONE. */
    uint32_t channels[7]; /**< 0 to 3 for R, G, B or A, and 4 for RGB. */
} scrim_replay_material;

/** Nodes are in depth-first order, so a parent comes before its children. */
typedef struct scrim_replay_node {
    const char *name;
    uint32_t parent;     /**< Or SCRIM_REPLAY_NONE. */
    const float *matrix; /**< To its parent's space, before playback. */
} scrim_replay_node;

typedef struct scrim_replay_skeleton {
    const char *name;
    uint32_t first_joint, joint_count;
} scrim_replay_skeleton;

typedef struct scrim_replay_joint {
    const char *name;
    uint32_t parent;        /**< An earlier joint of the replay, or SCRIM_REPLAY_NONE. */
    const float *rest;      /**< To its parent's space, before playback. */
    float inverse_bind[16]; /**< From the skeleton's space to the joint's, as bound. */
} scrim_replay_joint;

/** Triangles. A stream that is absent is NULL. */
typedef struct scrim_replay_geometry {
    uint32_t vertex_count, index_count;
    const uint32_t *indices;
    const float *positions;    /**< 3 floats a vertex. */
    const float *normals;      /**< 3. */
    const float *tangents;     /**< 4: along +s, and w such that w (N x T) is along +t. */
    const float *uvs;          /**< 2. */
    const float *colors;       /**< 4, linear. */
    const uint16_t *joints[2]; /**< 4 a vertex in each, counted from the skeleton's first joint. */
    const float *weights[2];   /**< Likewise. The second pair holds influences five to eight. */
    /** NULL, or the geometry that this is a compact part of, and each vertex's index there. */
    const struct scrim_replay_geometry *source;
    const uint32_t *source_vertices;
} scrim_replay_geometry;

typedef enum scrim_replay_shape {
    SCRIM_REPLAY_SHAPE_TRIANGLES,
    SCRIM_REPLAY_SHAPE_CUBE,
    SCRIM_REPLAY_SHAPE_SPHERE,
    SCRIM_REPLAY_SHAPE_CYLINDER,
    SCRIM_REPLAY_SHAPE_CONE
} scrim_replay_shape;

/** What can be drawn: triangles, or a shape centred on the origin. */
typedef struct scrim_replay_mesh {
    const char *name;
    const scrim_replay_geometry *geometry; /**< Meshes may share one. NULL for a shape. */
    uint32_t skeleton;                     /**< Or SCRIM_REPLAY_NONE. */
    uint32_t first_subset, subset_count;   /**< At least one. */
    uint32_t first_morph, morph_count;
    bool double_sided;
    bool left_handed; /**< Front faces are clockwise. */
    scrim_replay_shape shape;
    uint32_t axis;         /**< 0 to 2 for X, Y or Z. A cone's tip points along it. */
    float size, height;    /**< `size` is a cube's edge, or a radius. */
    uint32_t tessellation; /**< Segments around the axis. */
} scrim_replay_mesh;

/** The part of a mesh that has one material. */
typedef struct scrim_replay_subset {
    uint32_t mesh;
    uint32_t material;                 /**< Or SCRIM_REPLAY_NONE, for plain white. */
    uint32_t first_index, index_count; /**< In the mesh's geometry; 0 for a shape. */
} scrim_replay_subset;

/** A vertex is its base plus, for each morph, weight * (this - base). Morphs apply before skinning. */
typedef struct scrim_replay_morph {
    const char *name;
    uint32_t mesh;
    const float *positions, *normals; /**< For each vertex of the mesh. `normals` may be NULL. */
    float weight;                     /**< Before playback. */
} scrim_replay_morph;

/** A mesh under a node. Nothing else is drawn. */
typedef struct scrim_replay_draw {
    const char *name;
    uint32_t mesh, node;
    uint32_t instance_count;
    const float *instances; /**< A matrix for each, applied before the node's. NULL for one plain copy. */
} scrim_replay_draw;

/** Tracks that play together. */
typedef struct scrim_replay_group {
    const char *name;
    double start, end; /**< The time codes of its first and last keys. */
} scrim_replay_group;

/**
 * Reads the buffers, and fails with SCRIM_ERROR_FORMAT on all that either of Babylon's clients would reject.
 * The message names the record and the fault, and `error->offset` is the record's place in `commands`.
 *
 * The replay borrows `data`, which must be aligned to 4 and stay unchanged until the replay is released.
 * `commands` may be freed at once. On failure `*replay` is NULL.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_replay_open(scrim_context *context, scrim_bytes commands,
                                                         scrim_bytes data, scrim_replay **replay,
                                                         scrim_error *error);

/** Frees the replay, its geometry and its players, and sets `*replay` to NULL, so a repeat does nothing. */
SCRIM_API void scrim_replay_release(scrim_replay **replay);

SCRIM_API const scrim_replay_summary *scrim_replay_get_summary(const scrim_replay *replay);

/* Each gives NULL past the last item, and so for SCRIM_REPLAY_NONE. */
SCRIM_API const scrim_replay_texture *scrim_replay_get_texture(const scrim_replay *replay, uint32_t index);
SCRIM_API const scrim_replay_material *scrim_replay_get_material(const scrim_replay *replay, uint32_t index);
SCRIM_API const scrim_replay_node *scrim_replay_get_node(const scrim_replay *replay, uint32_t index);
SCRIM_API const scrim_replay_skeleton *scrim_replay_get_skeleton(const scrim_replay *replay, uint32_t index);
SCRIM_API const scrim_replay_joint *scrim_replay_get_joint(const scrim_replay *replay, uint32_t index);
SCRIM_API const scrim_replay_mesh *scrim_replay_get_mesh(const scrim_replay *replay, uint32_t index);
SCRIM_API const scrim_replay_subset *scrim_replay_get_subset(const scrim_replay *replay, uint32_t index);
SCRIM_API const scrim_replay_morph *scrim_replay_get_morph(const scrim_replay *replay, uint32_t index);
SCRIM_API const scrim_replay_draw *scrim_replay_get_draw(const scrim_replay *replay, uint32_t index);
SCRIM_API const scrim_replay_group *scrim_replay_get_group(const scrim_replay *replay, uint32_t index);

/**
 * A subset's triangles on their own, for an engine that has one material for each mesh. A subset that covers
 * its mesh gives the mesh's geometry; a smaller one gives a copy of only the vertices that it uses; a shape
 * is tessellated. The replay keeps the result, and equal requests share it, so upload each address once.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_replay_build_subset(scrim_replay *replay, uint32_t subset,
                                                                 const scrim_replay_geometry **geometry,
                                                                 scrim_error *error);

#ifdef __cplusplus
}
#endif

#endif

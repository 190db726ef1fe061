/**
 * What entities hold. Lengths are in metres, Y is up, and matrices are 16 numbers in rows.
 *
 * Only the library makes these, so later versions append fields. Equal meshes, materials and images are one
 * object, which never changes and lasts until the sink's `release` names its id: key GPU resources by that.
 */
#ifndef SCRIM_COMPONENTS_H
#define SCRIM_COMPONENTS_H

#include "scrim/context.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scrim_world_mesh {
    uint64_t id;
    uint32_t vertex_count, index_count, subset_count, morph_count;
    const float *positions, *normals;     /**< 3 floats a vertex. */
    const float *tangents, *uvs, *colors; /**< 4, 2 and 4, or NULL. UVs are USD's own, with t up. */
    const uint32_t *indices;              /**< Triangles. */
    const uint32_t *subset_starts;        /**< Each subset's first index, and then `index_count`. */
    const uint16_t *joints[2];            /**< Up to two sets of 4 a vertex; NULL where absent. */
    const float *weights[2];
    const float *const *morph_positions; /**< For each morph target, 3 floats to add to each vertex. */
    const float *const *morph_normals;   /**< Likewise; a target's may be NULL. */
    bool left_handed;                    /**< Front faces are clockwise. */
    double bounds_min[3], bounds_max[3]; /**< Before any skin or morph. */
    const float *second_uvs;             /**< Or NULL. */
} scrim_world_mesh;

typedef struct scrim_world_image {
    uint64_t id;
    scrim_bytes file; /**< PNG, JPEG, BMP or WebP. */
} scrim_world_image;

typedef enum scrim_world_wrap {
    SCRIM_WORLD_WRAP_REPEAT,
    SCRIM_WORLD_WRAP_MIRROR,
    SCRIM_WORLD_WRAP_CLAMP,
    SCRIM_WORLD_WRAP_BLACK
} scrim_world_wrap;

/** `value`, or with an image texel * scale + bias. */
typedef struct scrim_world_input {
    float value[3]; /**< A scalar is in the first. */
    const scrim_world_image *image;
    uint32_t channel; /**< A scalar's: 0 to 3 for red to alpha. */
    uint32_t uv_set;  /**< 0 or 1. */
    bool srgb;
    scrim_world_wrap wrap[2];
    float uv_scale[2], uv_radians, uv_translation[2]; /**< In that order, turning counter-clockwise. */
    float scale[4], bias[4];
} scrim_world_input;

/** Metallic and roughness, in linear colour. The mesh's colours multiply `base` and `opacity`. */
typedef struct scrim_world_material {
    uint64_t id;
    const scrim_world_input *base, *opacity, *normal, *metallic, *roughness, *occlusion, *emissive;
    float cutoff;        /**< Above 0, what is less opaque is cut away and the rest is solid. */
    bool vertex_opacity; /**< The mesh's colours are not all opaque. */
} scrim_world_material;

/** A mesh to draw in its entity's space. A point instancer has one for each part of each prototype. */
typedef struct scrim_world_drawing {
    const struct scrim_world_drawing *next;
    const scrim_world_mesh *mesh;
    const scrim_world_material *const *materials; /**< One for each subset. */
    bool double_sided;
    const float *instances; /**< NULL, or matrices to draw it through, each before the entity's transform. */
    size_t instance_count;
    const char *skeleton; /**< NULL, or the path of the entity whose space a skinned mesh is drawn in. */
    const float *joint_matrices; /**< From the mesh's vertices to that space, at the projection's time. */
    size_t joint_count;
    const float *morph_weights; /**< One for each of the mesh's targets. */
} scrim_world_drawing;

typedef enum scrim_world_light_kind {
    SCRIM_WORLD_LIGHT_DISTANT,
    SCRIM_WORLD_LIGHT_SPHERE,
    SCRIM_WORLD_LIGHT_RECT,
    SCRIM_WORLD_LIGHT_DISK,
    SCRIM_WORLD_LIGHT_CYLINDER,
    SCRIM_WORLD_LIGHT_DOME
} scrim_world_light_kind;

/** As in UsdLux. What a kind does not have is zero. */
typedef struct scrim_world_light {
    scrim_world_light_kind kind;
    double color[3];            /**< With its temperature applied. */
    double intensity;           /**< With its exposure applied. */
    double direction[3], up[3]; /**< In the entity's space. */
    double radius, width, height, length;
    double cone_degrees, cone_softness; /**< From the axis to the edge; 180 if nothing shapes it. */
    const char *texture;                /**< The file of a dome or a rectangle, or NULL. */
    bool normalize, casts_shadows;
    /** `intensity` for a renderer without area lights: lux if distant, nits for a dome, and otherwise
     * candelas along the axis, before the entity's scale. */
    double punctual_intensity;
} scrim_world_light;

typedef struct scrim_world_camera {
    double direction[3], up[3];                           /**< In the entity's space. */
    double focal_length, aperture[2], aperture_offset[2]; /**< Horizontal, then vertical. */
    double clipping_range[2];
    bool orthographic; /**< The aperture is then the size of the view. */
} scrim_world_camera;

#ifdef __cplusplus
}
#endif

#endif

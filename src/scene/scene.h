/* The render scene: what a stage draws, in USD's own conventions and with no format's quirks.
 *
 * Items refer to each other by index. Every number is finite and fits a float. Bulk data (vertices, image
 * files and instance matrices) is not here: it passes through an sc_sink as it is made. */
#ifndef SC_SCENE_H
#define SC_SCENE_H

#include "base/vec.h"
#include "geometry/shapes.h"
#include "image/image.h"
#include "scene/motion.h"

enum { SC_IDENTITY = 0, SC_DEFAULT_MATERIAL = 0 }; /* the first transform and the first material */

/* Nodes come in depth-first order. */
typedef struct sc_node {
    uint32_t parent; /* or SC_NONE */
    uint32_t transform;
    sc_token name;
    sc_path path;
    bool resets; /* its transform is from the scene's root, whatever its parent */
    bool hidden; /* it or an ancestor is invisible; what is placed there waits for a track to show it */
    bool extra;  /* not the prim at `path`, but a moving instance, a shape's size or a skeleton's stand-in */
} sc_node;

typedef struct sc_image {
    sc_token name;
    sc_image_info info;
} sc_image;

typedef enum sc_wrap { SC_WRAP_REPEAT, SC_WRAP_MIRROR, SC_WRAP_CLAMP, SC_WRAP_BLACK } sc_wrap;

/* UsdTransform2d: scale, then turn counter-clockwise, then move. */
typedef struct sc_uv_transform {
    float scale[2], translation[2], radians;
} sc_uv_transform;

/* Gives texel * scale + bias. */
typedef struct sc_texture {
    uint32_t image;
    sc_wrap wrap[2];
    uint32_t srgb;   /* 1 if the colour channels are encoded so */
    uint32_t uv_set; /* 1 if it reads the geometry's second UVs */
    sc_uv_transform uv;
    float scale[4], bias[4];
} sc_texture;

typedef enum sc_slot {
    SC_SLOT_BASE,
    SC_SLOT_OPACITY,
    SC_SLOT_NORMAL,
    SC_SLOT_METALLIC,
    SC_SLOT_ROUGHNESS,
    SC_SLOT_OCCLUSION,
    SC_SLOT_EMISSIVE,
    SC_SLOT_COUNT
} sc_slot;

typedef enum sc_channel { SC_CHANNEL_R, SC_CHANNEL_G, SC_CHANNEL_B, SC_CHANNEL_A, SC_CHANNEL_RGB } sc_channel;

/* 3 or 1. */
static inline size_t sc_slot_width(sc_slot slot)
{
    return slot == SC_SLOT_BASE || slot == SC_SLOT_NORMAL || slot == SC_SLOT_EMISSIVE ? 3 : 1;
}

typedef struct sc_material_input {
    float value[3];     /* without a texture; the geometry's colours multiply the base and the opacity */
    uint32_t texture;   /* or SC_NONE */
    sc_channel channel; /* RGB exactly if the slot is 3 wide */
} sc_material_input;

typedef struct sc_material {
    sc_material_input inputs[SC_SLOT_COUNT];
    float cutoff;            /* above 0, what is less opaque is cut away and the rest is solid */
    uint32_t vertex_opacity; /* 1 if the geometry's colours give the opacity */
    sc_token name;
} sc_material;

typedef struct sc_geometry {
    uint32_t vertex_count, index_count;
    const sc_index_range *ranges;
    uint32_t range_count;
    bool left_handed;
    sc_box bounds;        /* before any skin or morph */
    uint32_t influences;  /* as in sc_triangles */
    uint32_t morph_count; /* of targets */
    sc_box posed;         /* the bounds as the first skeleton to skin it stands before playback */
} sc_geometry;

/* Something to draw, however often: geometry or an analytic shape, with its materials. */
typedef struct sc_model {
    uint32_t geometry; /* SC_NONE for a shape */
    bool double_sided;
    const uint32_t *materials; /* one for each of the geometry's ranges, or one for the shape */
    sc_shape shape;            /* a cube, sphere, cylinder of one radius, or cone */
    uint32_t skeleton;         /* SC_NONE exactly if the geometry has no influences; never in a batch */
    uint32_t first_morph;      /* of a run in the scene, one for each of the geometry's targets */
} sc_model;

/* Draws a model at a node. These come in the order of their nodes, as do batches. */
typedef struct sc_placement {
    uint32_t node, model;
    uint32_t space; /* the node whose transform it takes: `node`, or for a skinned model its skeleton's */
} sc_placement;

/* A run of instance matrices. */
typedef struct sc_instance_set {
    uint32_t count;
    sc_axis axis;  /* of every model that it places; Y for one without an axis */
    sc_box bounds; /* around those models, once placed */
} sc_instance_set;

/* Draws a model through each matrix of a set, and then a node's transform. */
typedef struct sc_batch {
    uint32_t node, model, set;
    sc_token name;
    sc_path path; /* of the prim in the prototype */
} sc_batch;

typedef struct sc_scene {
    scrim_context *context;
    sc_arena arena;
    bool z_up;
    double meters_per_unit, time_codes_per_second;
    SC_VEC(sc_matrix) transforms;
    SC_VEC(sc_node) nodes;
    SC_VEC(sc_image) images;
    SC_VEC(sc_texture) textures;
    SC_VEC(sc_material) materials;
    SC_VEC(sc_geometry) geometries;
    SC_VEC(sc_model) models;
    SC_VEC(sc_placement) placements;
    SC_VEC(sc_instance_set) instance_sets;
    SC_VEC(sc_batch) batches;
    SC_VEC(sc_skeleton) skeletons;
    SC_VEC(sc_joint) joints;
    SC_VEC(sc_morph) morphs;
    SC_VEC(sc_track) tracks;
    double start_time, end_time;        /* of the animation, in time codes; every key lies within */
    struct sc_description *description; /* see description.h */
} sc_scene;

#define SC_SCENE(owner) ((sc_scene){.context = (owner), .arena = SC_ARENA(owner)})

void sc_scene_release(sc_scene *scene);

/* The node's transform and those of its ancestors. */
sc_matrix sc_node_world(const sc_scene *scene, uint32_t index);

sc_box sc_model_bounds(const sc_scene *scene, const sc_model *model);

/* Around all that is drawn before playback, or that waits there to be shown. */
sc_box sc_scene_bounds(const sc_scene *scene);

#endif

/* The records of Babylon's command protocol 5, as they lie in the command buffer. Fields called `*_at` are
 * byte offsets into the data buffer. SC_NONE is the protocol's "none" too. */
#ifndef SC_RECORDS_H
#define SC_RECORDS_H

#include "base/base.h"

enum { SC_PROTOCOL_MAGIC = 0x42445355, SC_PROTOCOL_VERSION = 5 };

typedef enum sc_opcode {
    SC_OP_SCENE = 1,
    SC_OP_TEXTURE = 2,
    SC_OP_MATERIAL = 3,
    SC_OP_NODE = 4,
    SC_OP_SKELETON = 5,
    SC_OP_GEOMETRY = 6,
    SC_OP_MESH = 7,
    SC_OP_INSTANCE = 8,
    SC_OP_ANIMATION = 9,
    SC_OP_ANALYTIC = 10,
    SC_OP_THIN_INSTANCES = 11,
    SC_OP_MORPH_TARGET = 12
} sc_opcode;

enum { SC_RECORD_CLAMP, SC_RECORD_REPEAT, SC_RECORD_MIRROR };
enum { SC_RECORD_RAW = 1, SC_RECORD_SRGB = 2 };
enum { SC_RECORD_ALPHA_BLEND = 4 };
enum { SC_RECORD_NORMALS = 1, SC_RECORD_TANGENTS = 2, SC_RECORD_UVS = 4, SC_RECORD_COLORS = 8 };
enum { SC_RECORD_SKIN0 = 16, SC_RECORD_SKIN1 = 32 };
enum { SC_RECORD_DOUBLE_SIDED = 1, SC_RECORD_LEFT_HANDED = 2 };
enum { SC_RECORD_CUBE, SC_RECORD_SPHERE, SC_RECORD_CYLINDER, SC_RECORD_CONE };
enum { SC_RECORD_ON_NODE, SC_RECORD_ON_BONE, SC_RECORD_ON_MORPH };
enum { SC_RECORD_POSITION, SC_RECORD_QUATERNION, SC_RECORD_SCALE, SC_RECORD_MATRIX, SC_RECORD_WEIGHT };

typedef struct sc_span {
    uint32_t at, size;
} sc_span;

typedef struct sc_protocol_header {
    uint32_t magic, version, record_count, zero;
} sc_protocol_header;

typedef struct sc_scene_record {
    uint32_t z_up;
    float meters_per_unit, time_codes_per_second;
} sc_scene_record;

typedef struct sc_texture_record {
    uint32_t id;
    sc_span name;
    uint32_t format;
    sc_span image;
    uint32_t uv_set, uv_transform_at, wrap[2], color_space, value_transform_at;
} sc_texture_record;

typedef struct sc_material_record {
    uint32_t id;
    sc_span name;
    uint32_t base_at, emissive_at;
    float metallic, roughness, normal_scale, cutoff;
    uint32_t flags, textures[7], channels[7];
} sc_material_record;

typedef struct sc_node_record {
    uint32_t id, parent;
    sc_span name;
    uint32_t matrix_at;
} sc_node_record;

/* In the data buffer. */
typedef struct sc_joint_record {
    uint32_t parent, bone;
    sc_span name;
    uint32_t rest_at, bind_at;
} sc_joint_record;

typedef struct sc_skeleton_record {
    uint32_t id;
    sc_span name;
    uint32_t joint_count, joints_at;
} sc_skeleton_record;

typedef struct sc_geometry_record {
    uint32_t id, vertex_count, index_count, flags;
    uint32_t positions_at, normals_at, tangents_at, uvs_at, colors_at, skin_at[4], indices_at, influences;
} sc_geometry_record;

/* In the data buffer. */
typedef struct sc_submesh {
    uint32_t material, first_index, index_count, first_vertex, vertex_count;
} sc_submesh;

typedef struct sc_mesh_record {
    uint32_t id, node, geometry, material;
    sc_span name;
    uint32_t flags, skeleton, submeshes_at, submesh_count;
} sc_mesh_record;

typedef struct sc_instance_record {
    uint32_t source, node;
    sc_span name;
} sc_instance_record;

typedef struct sc_analytic_record {
    uint32_t id, node, shape, material;
    sc_span name;
    uint32_t flags, axis;
    float size, height;
    uint32_t tessellation;
} sc_analytic_record;

typedef struct sc_thin_instances_record {
    uint32_t source, matrices_at, count;
} sc_thin_instances_record;

typedef struct sc_morph_record {
    uint32_t id, mesh;
    sc_span name;
    uint32_t vertex_count, positions_at, normals_at;
    float weight;
} sc_morph_record;

typedef struct sc_animation_record {
    uint32_t target_kind, target, property, group, key_count, times_at, values_at, width;
} sc_animation_record;

#endif

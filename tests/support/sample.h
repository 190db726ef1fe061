/* Protocol buffers built by hand, with every kind of record. A test changes a field and then opens them. */
#ifndef TEST_SAMPLE_H
#define TEST_SAMPLE_H

#include "protocol/records.h"
#include "scrim/player.h"
#include "support/scene.h"

enum { SAMPLE_TRACKS = 8, SAMPLE_RECORDS = 32 };

/* The ids. Nodes: Root at x = 10, its child Arm at y = 1, and Other. Joints: Hip at z = 1, and Knee. */
enum { ROOT = 10, ARM, OTHER, HIP = 20, KNEE, QUAD = 30, BALL, SMILE = 40 };

typedef struct sample_data {
    char names[48];
    unsigned char png[72];
    float uv_transform[5], value_transform[8], color[4];
    float nodes[3][16], rests[2][16], binds[2][16], instances[2][16];
    sc_joint_record joints[2];
    /* A unit square in two triangles. Its first two vertices follow Hip, the third both, the last Knee. */
    float positions[4][3], normals[4][3], tangents[4][4], uvs[4][2], colors[4][4], weights[2][4][4];
    uint16_t influences[2][4][4];
    uint32_t indices[6];
    sc_submesh submeshes[2];
    float morph_positions[4][3], morph_normals[4][3]; /* the last vertex rises to z = 2 */
    float times[SAMPLE_TRACKS][4], values[SAMPLE_TRACKS][64];
} sample_data;

#define SAMPLE_AT(field) ((uint32_t)offsetof(sample_data, field))

typedef struct sample_record {
    sc_opcode opcode;
    const void *payload;
    uint32_t size;
} sample_record;

typedef struct sample {
    scrim_context *context;
    sample_data data;
    sc_scene_record scene; /* 10 time codes a second */
    sc_texture_record texture;
    sc_material_record material;
    sc_node_record nodes[3]; /* Arm, Other, Root */
    sc_skeleton_record skeleton;
    sc_geometry_record geometry;
    sc_mesh_record mesh;
    sc_morph_record morph;
    sc_analytic_record analytic;
    sc_instance_record instance;
    sc_thin_instances_record thin;
    sc_animation_record tracks[SAMPLE_TRACKS];
    uint32_t track_count;
    sample_record records[SAMPLE_RECORDS];
    uint32_t record_count;
    unsigned char commands[2048];
    size_t command_size;
    scrim_replay *replay;
    scrim_player *player;
    scrim_error error;
} sample;

/* A test whose `*state` is a sample. */
#define SAMPLE_TEST(function) cmocka_unit_test_setup_teardown(function, sample_setup, sample_teardown)
int sample_setup(void **state);
int sample_teardown(void **state);

/* Back to sound buffers without tracks. */
void sample_reset(sample *s);

/* Appends a record again, or moves it to the end. */
void sample_repeat(sample *s, const void *payload);
void sample_delay(sample *s, const void *payload);

/* `keys` holds each key's time and then its value. The target's id tells its kind. */
void sample_add_track(sample *s, uint32_t group, uint32_t target, uint32_t property, const float *keys,
                      size_t count);

#define SAMPLE_TRACK(s, group, target, property, ...)                                      \
    sample_add_track(s, group, target, SC_RECORD_##property, (const float[]){__VA_ARGS__}, \
                     SC_COUNT(((const float[]){__VA_ARGS__})))

/* Fills `commands` from `records`. */
void sample_write(sample *s);

/* Opens `commands` as they are. */
scrim_status sample_read(sample *s);

/* Writes and opens, which must succeed, and makes a player. */
scrim_player *sample_open(sample *s);

#define TRANSLATION(x, y, z) 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1

#endif

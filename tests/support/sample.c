#include "support/sample.h"

#include <stdlib.h>

static const sample_data sound_data = {
    .names = "RootArmOtherHipKneeQuadBallSmileCopy",
    .png = {137, 80, 78, 71, 13, 10, 26,  10,  0,   0,   0, 13, 73, 72, 68, 82, 0,  0,  0,   2,   0,  0,  0,
            1,   8,  0,  0,  0,  0,  209, 73,  32,  86,  0, 0,  0,  11, 73, 68, 65, 84, 120, 156, 99, 96, 248,
            15,  0,  1,  2,  1,  0,  66,  190, 188, 104, 0, 0,  0,  0,  73, 69, 78, 68, 174, 66,  96, 130},
    .uv_transform = {2, 3, 0, 0, 0},
    .value_transform = {1, 1, 1, 1, 0.5F, 0, 0, 0},
    .color = {1, 0.5F, 0.25F, 1},
    .nodes = {{TRANSLATION(0, 1, 0)}, {TRANSLATION(0, 0, 0)}, {TRANSLATION(10, 0, 0)}},
    .rests = {{TRANSLATION(0, 0, 1)}, {TRANSLATION(0, 1, 0)}},
    .binds = {{TRANSLATION(0, 0, 1)}, {TRANSLATION(0, 1, 0)}},
    .instances = {{TRANSLATION(1, 0, 0)}, {TRANSLATION(2, 0, 0)}},
    .joints = {{SC_NONE, HIP, {12, 3}, SAMPLE_AT(rests[0]), SAMPLE_AT(binds[0])},
               {0, KNEE, {15, 4}, SAMPLE_AT(rests[1]), SAMPLE_AT(binds[1])}},
    .positions = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}},
    .normals = {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, 1}},
    .tangents = {{1, 0, 0, 1}, {1, 0, 0, 1}, {1, 0, 0, 1}, {1, 0, 0, -1}},
    .uvs = {{0, 1}, {1, 1}, {1, 0}, {0, 0}},
    .colors = {{1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 1}, {1, 1, 1, 1}},
    .weights = {{{1}, {1}, {0.5F}, {1}}, {{0}, {0}, {0, 0, 0, 0.5F}, {0}}},
    .influences = {{{0}, {0}, {0}, {1}}, {{0}, {0}, {0, 0, 0, 1}, {0}}},
    .indices = {0, 1, 2, 2, 3, 0},
    .submeshes = {{2, 0, 3, 0, 4}, {SC_NONE, 3, 3, 0, 4}},
    .morph_positions = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 2}},
    .morph_normals = {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {1, 0, 0}}};

static sc_span named(const char *name)
{
    return (sc_span){(uint32_t)(strstr(sound_data.names, name) - sound_data.names), (uint32_t)strlen(name)};
}

static void add(sample *s, sc_opcode opcode, const void *payload, uint32_t size)
{
    assert_true(s->record_count < SAMPLE_RECORDS);
    s->records[s->record_count++] = (sample_record){opcode, payload, size};
}

#define ADD(opcode, field, type, ...) \
    (s->field = (type){__VA_ARGS__}, add(s, opcode, &s->field, sizeof(type)))

void sample_reset(sample *s)
{
    const uint32_t none = SC_NONE;
    scrim_replay_release(&s->replay);
    *s = (sample){.context = s->context, .data = sound_data};
    ADD(SC_OP_SCENE, scene, sc_scene_record, 1, 0.01F, 10);
    ADD(SC_OP_TEXTURE, texture, sc_texture_record, 1, {0}, 1, {SAMPLE_AT(png), 68}, 0,
        SAMPLE_AT(uv_transform), {SC_RECORD_MIRROR, SC_RECORD_CLAMP}, SC_RECORD_RAW,
        SAMPLE_AT(value_transform));
    ADD(SC_OP_MATERIAL, material, sc_material_record, 2, {0}, SAMPLE_AT(color), SAMPLE_AT(color), 0.25F,
        0.75F, 1, 0, SC_RECORD_ALPHA_BLEND, {1, none, 1, none, 1, none, 1}, {4, none, 4, none, 1, none, 4});
    ADD(SC_OP_NODE, nodes[0], sc_node_record, ARM, ROOT, named("Arm"), SAMPLE_AT(nodes[0]));
    ADD(SC_OP_NODE, nodes[1], sc_node_record, OTHER, none, named("Other"), SAMPLE_AT(nodes[1]));
    ADD(SC_OP_NODE, nodes[2], sc_node_record, ROOT, none, named("Root"), SAMPLE_AT(nodes[2]));
    ADD(SC_OP_SKELETON, skeleton, sc_skeleton_record, 3, {0}, 2, SAMPLE_AT(joints));
    ADD(SC_OP_GEOMETRY, geometry, sc_geometry_record, 4, 4, 6, 63, SAMPLE_AT(positions), SAMPLE_AT(normals),
        SAMPLE_AT(tangents), SAMPLE_AT(uvs), SAMPLE_AT(colors),
        {SAMPLE_AT(influences[0]), SAMPLE_AT(weights[0]), SAMPLE_AT(influences[1]), SAMPLE_AT(weights[1])},
        SAMPLE_AT(indices), 8);
    ADD(SC_OP_MESH, mesh, sc_mesh_record, QUAD, ARM, 4, none, named("Quad"), SC_RECORD_LEFT_HANDED, 3,
        SAMPLE_AT(submeshes), 2);
    ADD(SC_OP_MORPH_TARGET, morph, sc_morph_record, SMILE, QUAD, named("Smile"), 4,
        SAMPLE_AT(morph_positions), SAMPLE_AT(morph_normals), 0);
    ADD(SC_OP_ANALYTIC, analytic, sc_analytic_record, BALL, OTHER, SC_RECORD_CONE, 2, named("Ball"), 0, 1, 1,
        3, 32);
    ADD(SC_OP_INSTANCE, instance, sc_instance_record, QUAD, OTHER, named("Copy"));
    ADD(SC_OP_THIN_INSTANCES, thin, sc_thin_instances_record, BALL, SAMPLE_AT(instances), 2);
}

int sample_setup(void **state)
{
    test_context_setup(state);
    sample *s = calloc(1, sizeof *s);
    if (!s)
        return -1;
    s->context = *state;
    sample_reset(s);
    *state = s;
    return 0;
}

int sample_teardown(void **state)
{
    sample *s = *state;
    scrim_replay_release(&s->replay);
    *state = s->context;
    free(s);
    return test_context_teardown(state);
}

/* The position in `records` of the one with this payload. */
static uint32_t find(const sample *s, const void *payload)
{
    uint32_t at = 0;
    while (at < s->record_count && s->records[at].payload != payload)
        at++;
    assert_true(at < s->record_count);
    return at;
}

void sample_repeat(sample *s, const void *payload)
{
    add(s, s->records[find(s, payload)].opcode, payload, s->records[find(s, payload)].size);
}

void sample_delay(sample *s, const void *payload)
{
    uint32_t at = find(s, payload);
    sample_repeat(s, payload);
    memmove(s->records + at, s->records + at + 1, (--s->record_count - at) * sizeof *s->records);
}

void sample_add_track(sample *s, uint32_t group, uint32_t target, uint32_t property, const float *keys,
                      size_t count)
{
    static const uint32_t widths[] = {3, 4, 3, 16, 1};
    uint32_t index = s->track_count++, width = widths[property], key_count = (uint32_t)count / (width + 1);
    assert_int_equal(key_count * (width + 1), count);
    for (uint32_t i = 0; i < key_count; i++, keys += width + 1) {
        s->data.times[index][i] = keys[0];
        memcpy(&s->data.values[index][i * width], keys + 1, width * sizeof *keys);
    }
    uint32_t kind = target >= SMILE ? SC_RECORD_ON_MORPH
                    : target >= HIP ? SC_RECORD_ON_BONE
                                    : SC_RECORD_ON_NODE;
    ADD(SC_OP_ANIMATION, tracks[index], sc_animation_record, kind, target, property, group, key_count,
        SAMPLE_AT(times) + index * sizeof s->data.times[0],
        SAMPLE_AT(values) + index * sizeof s->data.values[0], width);
}

static void put(sample *s, const void *bytes, size_t size)
{
    assert_true(s->command_size + size <= sizeof s->commands);
    memcpy(s->commands + s->command_size, bytes, size);
    s->command_size += size;
}

void sample_write(sample *s)
{
    s->command_size = 0;
    put(s, &(sc_protocol_header){SC_PROTOCOL_MAGIC, SC_PROTOCOL_VERSION, s->record_count, 0},
        sizeof(sc_protocol_header));
    for (const sample_record *record = s->records; record < s->records + s->record_count; record++) {
        put(s, (uint32_t[]){record->opcode, record->size}, 2 * sizeof(uint32_t));
        put(s, record->payload, record->size);
    }
}

scrim_status sample_read(sample *s)
{
    scrim_replay_release(&s->replay);
    return scrim_replay_open(s->context, (scrim_bytes){s->commands, s->command_size},
                             (scrim_bytes){&s->data, sizeof s->data}, &s->replay, &s->error);
}

scrim_player *sample_open(sample *s)
{
    sample_write(s);
    if (sample_read(s) != SCRIM_OK)
        fail_msg("%s", s->error.message);
    assert_int_equal(scrim_player_create(s->replay, &s->player, NULL), SCRIM_OK);
    return s->player;
}

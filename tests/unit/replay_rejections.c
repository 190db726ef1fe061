/* Every fault that fails a load in either of Babylon's clients fails it here, and for that reason. */
#include "support/sample.h"

#include <math.h>

static void assert_rejected(sample *s, const char *reason, const char *change)
{
    if (sample_read(s) != SCRIM_ERROR_FORMAT)
        fail_msg("accepted after %s", change);
    assert_null(s->replay);
    assert_contains(s->error.message, reason);
    sample_reset(s);
}

/* The change is made to the records, or else to the bytes that they became. */
#define REJECTS(reason, ...) ((__VA_ARGS__), sample_write(s), assert_rejected(s, reason, #__VA_ARGS__))
#define REJECTS_BYTES(reason, ...) (sample_write(s), (__VA_ARGS__), assert_rejected(s, reason, #__VA_ARGS__))
#define ACCEPTS(...) ((__VA_ARGS__), sample_open(s), sample_reset(s))

static void envelope(void **state)
{
    sample *s = *state;
    REJECTS_BYTES("not a command buffer", s->commands[0] = 'X');
    REJECTS_BYTES("the version is 4", s->commands[4] = 4);
    REJECTS_BYTES("opcode 0 is unknown", s->commands[36] = 0);
    REJECTS_BYTES("commands: byte 36: opcode 13 is unknown", s->commands[36] = 13);
    REJECTS_BYTES("Texture: its length is 52, not 48", s->commands[40] = 52);
    REJECTS_BYTES("ends before its last record", s->commands[8]++);
    REJECTS_BYTES("bytes follow", s->commands[8]--);
    REJECTS_BYTES("bytes follow", s->command_size++);
    sample_write(s);
    while (s->command_size-- > 0)
        assert_int_equal(sample_read(s), SCRIM_ERROR_FORMAT);
}

static void spans(void **state)
{
    sample *s = *state;
    REJECTS("matrix: outside", s->nodes[0].matrix_at = sizeof s->data - 60);
    REJECTS("matrix: not aligned", s->nodes[0].matrix_at += 2);
    REJECTS("name: outside", s->nodes[0].name.size = SC_NONE);
    REJECTS("image: outside", s->texture.image.size = SC_NONE);
    REJECTS("no image", s->texture.image = (sc_span){SC_NONE, SC_NONE});
    REJECTS("normals: outside", s->geometry.normals_at = SC_NONE);
    REJECTS("joints: not aligned", s->geometry.skin_at[0]++);
    REJECTS("positions: outside", s->geometry.vertex_count = 0x40000004);
    REJECTS("joints: outside", s->skeleton.joint_count = 0x20000002);
    REJECTS("submeshes: outside", s->mesh.submesh_count = 0x40000002);
    REJECTS("matrices: outside", s->thin.count = 0x10000002);
    ACCEPTS(s->nodes[0].matrix_at = sizeof s->data - 64);
}

static void scene(void **state)
{
    sample *s = *state;
    REJECTS("no Scene", s->record_count = 0);
    REJECTS("one Scene", sample_delay(s, &s->scene), s->record_count--);
    REJECTS("one Scene", sample_repeat(s, &s->scene));
    REJECTS("metres per unit", s->scene.meters_per_unit = 0);
    REJECTS("metres per unit", s->scene.meters_per_unit = NAN);
    REJECTS("up axis 2", s->scene.z_up = 2);
    REJECTS("time codes per second", s->scene.time_codes_per_second = -1);
    ACCEPTS(s->record_count = 1);
}

static void order(void **state)
{
    sample *s = *state;
    REJECTS("must come first", sample_delay(s, &s->scene));
    REJECTS("Material: texture 1 comes later", sample_delay(s, &s->texture));
    REJECTS("material 2 comes later", sample_delay(s, &s->material));
    REJECTS("node 11 comes later", sample_delay(s, &s->nodes[0]));
    REJECTS("skeleton 3 comes later", sample_delay(s, &s->skeleton));
    REJECTS("geometry 4 comes later", sample_delay(s, &s->geometry));
    REJECTS("MorphTarget: mesh 30 comes later", sample_delay(s, &s->mesh));
    REJECTS("ThinInstances: mesh 31 comes later", sample_delay(s, &s->analytic));
    REJECTS("Animation: morph target 40 comes later", SAMPLE_TRACK(s, 0, SMILE, WEIGHT, 0, 1),
            sample_delay(s, &s->morph));
    ACCEPTS(sample_delay(s, &s->nodes[2]));
}

static void ids(void **state)
{
    sample *s = *state;
    REJECTS("texture 1 is defined twice", sample_repeat(s, &s->texture));
    REJECTS("material 2 is defined twice", sample_repeat(s, &s->material));
    REJECTS("node 11 is defined twice", sample_repeat(s, &s->nodes[0]));
    REJECTS("skeleton 3 is defined twice", sample_repeat(s, &s->skeleton));
    REJECTS("bone 20 is defined twice", s->data.joints[1].bone = HIP);
    REJECTS("geometry 4 is defined twice", sample_repeat(s, &s->geometry));
    REJECTS("mesh 30 is defined twice", s->analytic.id = QUAD);
    REJECTS("morph target 40 is defined twice", sample_repeat(s, &s->morph));
    REJECTS("id is NONE", s->nodes[0].id = SC_NONE);
    REJECTS("no texture 9", s->material.textures[0] = 9);
    REJECTS("no material 9", s->data.submeshes[1].material = 9);
    REJECTS("no material 9", s->mesh.submesh_count = 1, s->mesh.material = 9);
    REJECTS("no material 9", s->analytic.material = 9);
    REJECTS("no geometry 9", s->mesh.geometry = 9);
    REJECTS("no skeleton 9", s->mesh.skeleton = 9);
    REJECTS("no node 9", s->mesh.node = 9);
    REJECTS("no node 9", s->instance.node = 9);
    REJECTS("needs a node", s->mesh.node = SC_NONE);
    REJECTS("no mesh 9", s->instance.source = 9);
    REJECTS("no mesh 9", s->thin.source = 9);
    REJECTS("no mesh 9", s->morph.mesh = 9);
    REJECTS("no parent 9", s->nodes[0].parent = 9);
    REJECTS("cycle", s->nodes[2].parent = ARM);
    REJECTS("cycle", s->nodes[1].parent = OTHER);
}

static void textures_and_materials(void **state)
{
    sample *s = *state;
    REJECTS("cannot be decoded", s->data.png[20] ^= 1);
    REJECTS("cannot be decoded", s->texture.image.size = 40, s->record_count = 2); /* although unused */
    REJECTS("format 0", s->texture.format = 0);
    REJECTS("format 5", s->texture.format = 5);
    REJECTS("UV set 1", s->texture.uv_set = 1);
    REJECTS("wrap 3", s->texture.wrap[0] = 3);
    REJECTS("wrap 3", s->texture.wrap[1] = 3);
    REJECTS("colour space 3", s->texture.color_space = 3);
    REJECTS("base colour needs the RGB", s->material.channels[0] = 0);
    REJECTS("normal needs the RGB", s->material.channels[2] = 3);
    REJECTS("emissive needs the RGB", s->material.channels[6] = SC_NONE);
    REJECTS("roughness needs one channel", s->material.channels[4] = 4);
    REJECTS("opacity has a channel but no texture", s->material.channels[1] = 3);
    ACCEPTS(s->texture.format = 2);
}

static void numbers_that_are_not_finite(void **state)
{
    sample *s = *state;
    sample_data *data = &s->data;
    float *const places[] = {&data->uv_transform[4],
                             &data->value_transform[7],
                             &data->color[3],
                             &s->material.metallic,
                             &s->material.roughness,
                             &s->material.normal_scale,
                             &s->material.cutoff,
                             &data->nodes[1][15],
                             &data->rests[1][15],
                             &data->binds[1][15],
                             &data->instances[1][15],
                             &data->positions[3][2],
                             &data->normals[3][2],
                             &data->tangents[3][3],
                             &data->uvs[3][1],
                             &data->colors[3][3],
                             &data->weights[0][3][3],
                             &data->weights[1][3][3],
                             &data->morph_positions[3][2],
                             &data->morph_normals[3][2],
                             &s->morph.weight,
                             &s->analytic.size,
                             &s->analytic.height,
                             &s->scene.time_codes_per_second,
                             &data->times[0][1],
                             &data->values[0][1]};
    for (size_t i = 0; i < 2 * SC_COUNT(places); i++)
        REJECTS("finite", SAMPLE_TRACK(s, 0, SMILE, WEIGHT, 0, 0, 1, 1),
                *places[i / 2] = i % 2 ? NAN : INFINITY);
}

static void meshes(void **state)
{
    sample *s = *state;
    REJECTS("Geometry: it is empty", s->geometry.vertex_count = 0);
    REJECTS("Geometry: it is empty", s->geometry.index_count = 0);
    REJECTS("5 indices are not whole triangles", s->geometry.index_count = 5);
    REJECTS("index 4 is past its 4 vertices", s->data.indices[5] = 4);
    REJECTS("no submesh", s->mesh.submesh_count = 0);
    REJECTS("submesh 1 is empty", s->data.submeshes[1].index_count = 0);
    REJECTS("not whole triangles", s->data.submeshes[0].index_count = 4);
    REJECTS("not whole triangles", s->data.submeshes[0].first_index = 1);
    REJECTS("outside its geometry", s->data.submeshes[1].index_count = 6);
    REJECTS("outside its geometry", s->data.submeshes[1].first_index = SC_NONE);
    REJECTS("outside its geometry", s->data.submeshes[1].first_vertex = 1);
    REJECTS("already has an Instance", s->thin.source = QUAD);
    REJECTS("already has ThinInstances", sample_repeat(s, &s->thin));
    ACCEPTS(sample_repeat(s, &s->instance));
}

static void shapes(void **state)
{
    sample *s = *state;
    REJECTS("shape 4", s->analytic.shape = 4);
    REJECTS("axis 3", s->analytic.axis = 3);
    REJECTS("the size", s->analytic.size = 0);
    REJECTS("the size", s->analytic.size = -1);
    REJECTS("the height", s->analytic.height = 0);
    REJECTS("the height", s->analytic.shape = SC_RECORD_CYLINDER, s->analytic.height = -1);
    REJECTS("tessellation 2 ", s->analytic.tessellation = 2);
    REJECTS("tessellation 513", s->analytic.tessellation = 513);
    ACCEPTS(s->analytic.shape = SC_RECORD_CUBE, s->analytic.tessellation = 0, s->analytic.height = 0);
    ACCEPTS(s->analytic.shape = SC_RECORD_SPHERE, s->analytic.tessellation = 512, s->analytic.height = 0);
}

static void scale_by(float matrix[16], float factor)
{
    matrix[0] = matrix[5] = matrix[10] = factor;
}

static void skins_and_morphs(void **state)
{
    sample *s = *state;
    REJECTS("Skeleton: it has no joints", s->skeleton.joint_count = 0);
    REJECTS("not an earlier one", s->data.joints[1].parent = 1);
    REJECTS("not an earlier one", s->data.joints[0].parent = 1);
    REJECTS("joint 0 cannot be inverted", scale_by(s->data.binds[0], 1e-4F));
    REJECTS("joint 1 cannot be inverted", scale_by(s->data.binds[0], 1e-2F),
            scale_by(s->data.binds[1], 1e-2F));
    ACCEPTS(scale_by(s->data.binds[0], 1e-3F));
    REJECTS("its geometry has no joints", s->geometry.flags &= ~16U);
    REJECTS("one is negative", s->data.weights[0][0][1] = -0.1F);
    REJECTS("no joint 2", s->data.influences[1][0][3] = 2); /* whose weight is 0 */
    REJECTS("9 influences", s->geometry.influences = 9);
    REJECTS("3 vertices, and its mesh 4", s->morph.vertex_count = 3);
    REJECTS("an Analytic cannot be morphed", s->morph.mesh = BALL, sample_delay(s, &s->morph));
}

static void tracks(void **state)
{
    sample *s = *state;
    sc_animation_record *track = &s->tracks[0];
#define MOVED SAMPLE_TRACK(s, 0, ARM, POSITION, 0, 0, 0, 0, 1, 0, 0, 0)
#define PLACED SAMPLE_TRACK(s, 1, ARM, MATRIX, 0, TRANSLATION(0, 0, 0))
    REJECTS("no keys", MOVED, track->key_count = 0);
    REJECTS("4 floats, not 3", MOVED, track->width = 4);
    REJECTS("kind 3", MOVED, track->target_kind = 3);
    REJECTS("property 5", MOVED, track->property = 5);
    REJECTS("has a weight", SAMPLE_TRACK(s, 0, ARM, WEIGHT, 0, 1));
    REJECTS("has a weight", SAMPLE_TRACK(s, 0, SMILE, SCALE, 0, 1, 1, 1));
    REJECTS("do not increase", MOVED, s->data.times[0][1] = 0);
    REJECTS("do not increase", MOVED, s->data.times[0][1] = -1);
    REJECTS("both for its matrix and for its parts", MOVED, PLACED);
    REJECTS("both for its matrix and for its parts", PLACED, MOVED);
    ACCEPTS(MOVED, track->target = 9);

    float time = 15;
    while (time / 10 != nextafterf(time, 16) / 10)
        time = nextafterf(time, 16);
    REJECTS("do not increase", SAMPLE_TRACK(s, 0, SMILE, WEIGHT, time, 0, nextafterf(time, 16), 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(envelope),
        SAMPLE_TEST(spans),
        SAMPLE_TEST(scene),
        SAMPLE_TEST(order),
        SAMPLE_TEST(ids),
        SAMPLE_TEST(textures_and_materials),
        SAMPLE_TEST(numbers_that_are_not_finite),
        SAMPLE_TEST(meshes),
        SAMPLE_TEST(shapes),
        SAMPLE_TEST(skins_and_morphs),
        SAMPLE_TEST(tracks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

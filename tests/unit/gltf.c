/* The conversion's API and its arithmetic. tests/browser/gltf.test.ts looks at what readers make of the
 * files. */
#include <math.h>
#include <stdlib.h>

#include "gltf/builder.h"
#include "support/composed.h"
#include "support/files.h"
#include "support/scene.h"

static void any_matrix_is_a_turn_and_a_transform(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        sc_matrix matrix = sc_matrix_identity();
        for (int i = 0; i < 12; i++) /* few values, so that many are flat or mirror */
            matrix.m[i / 3][i % 3] = (double)(test_random(&seed) % (round % 2 ? 3 : 1000)) - 1;
        sc_gltf_split split = sc_gltf_split_matrix(&matrix, (sc_quat){0.5, 0.5, -0.5, 0.5});
        sc_matrix turn = sc_matrix_from_quat(split.turn), rest = sc_trs_matrix(&split.trs);
        sc_matrix whole = sc_matrix_multiply(&turn, &rest);
        for (int i = 0; i < 16; i++)
            if (!(fabs(whole.m[i / 4][i % 4] - matrix.m[i / 4][i % 4]) < (round % 2 ? 1e-6 : 1e-3)))
                fail_msg("round %d differs at %d", round, i);
    }
}

static void one_orm_image_has_white_where_there_is_no_texture(void **state)
{
    sc_arena arena = SC_ARENA(*state);
    sc_pixels pixels = {1, 1, (uint8_t[][4]){{10, 20, 30, 255}}};
    scrim_bytes file;
    assert_true(sc_png_encode(&arena, &pixels, &file));
    sc_image image = {.info = {SC_IMAGE_PNG, 1, 1, 8, .channels = 3}};
    sc_texture texture = {.uv.scale = {1, 1}, .scale = {1, 0.5F, 1, 1}};
    sc_scene scene = {.images = {&image, 1, 1}, .textures = {&texture, 1, 1}};
    sc_material material = {0};
    for (size_t slot = 0; slot < SC_SLOT_COUNT; slot++)
        material.inputs[slot].texture = SC_NONE;
    material.inputs[SC_SLOT_ROUGHNESS] = (sc_material_input){.channel = SC_CHANNEL_G};

    sc_repacked plan = sc_repack_material(&scene, &material, 0);
    assert_true(plan.maps[SC_MAP_SURFACE].recipe.original == 0 && plan.roughness == 0.5F &&
                plan.metallic == 0);
    plan = sc_repack_material(&scene, &material, SC_REPACK_ONE_ORM);
    const sc_repack_recipe *recipe = &plan.maps[SC_MAP_SURFACE].recipe;
    uint32_t lost;
    assert_true(sc_repack_pixels(&arena, &file, recipe, &pixels, &lost, NULL) && lost == SC_NONE);
    assert_memory_equal(pixels.rgba, "\xff\x14\xff\xff", 4);
    file.size = 40;
    assert_true(sc_repack_pixels(&arena, &file, recipe, &pixels, &lost, NULL) && lost == 0);
    assert_memory_equal(pixels.rgba, "\xff\x80\xff\xff", 4);
    sc_arena_release(&arena);
}

static void the_result_outlives_its_stage(void **state)
{
    test_stage t;
    test_stage_open(&t, *state, LAYERS("root", "def Cube \"C\" {}\ndef DomeLight \"Sky\" {}\n"));
    scrim_gltf *gltf;
    assert_int_equal(scrim_gltf_convert(t.stage, &SCRIM_GLTF_OPTIONS(.stamp = "a\"b"), &gltf, NULL),
                     SCRIM_OK);
    test_stage_close(&t);
    assert_string_equal(scrim_gltf_diagnostic(gltf, 0)->path, "/Sky");
    assert_contains(scrim_gltf_diagnostic(gltf, 0)->file, "root");
    assert_null(scrim_gltf_diagnostic(gltf, 1));

    scrim_bytes glb = {0};
    assert_int_equal(scrim_gltf_write_binary(gltf, (scrim_writer){test_append, &glb}, NULL), SCRIM_OK);
    assert_memory_equal(glb.data, "glTF\2\0\0", 8);
    assert_int_equal(((const uint32_t *)glb.data)[2], glb.size);
    assert_non_null(memmem(glb.data, glb.size, "\"stamp\":\"a\\\"b\"", 14));
    assert_int_equal(scrim_gltf_write_binary(gltf, (scrim_writer){test_refuse, NULL}, NULL), SCRIM_ERROR_IO);
    assert_int_equal(scrim_gltf_write_binary(gltf, (scrim_writer){0}, NULL), SCRIM_ERROR_ARGUMENT);
    free((void *)glb.data);
    scrim_gltf_release(gltf);
}

static const char mixture[] =
    "(\nstartTimeCode = 0\nendTimeCode = 2\n)\n"
    "def Camera \"Eye\" {}\ndef RectLight \"Panel\" {}\n"
    "def PointInstancer \"I\" {\n rel prototypes = </I/C>\n int[] protoIndices = [0, 0, 0, 0, 0, 0]\n"
    " token visibility.timeSamples = {0: \"inherited\", 1: \"invisible\"}\n"
    " matrix4d xformOp:transform.timeSamples = {0: ((1, 1, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)),"
    " 2: ((1, 0, 0, 0), (1, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))}\n"
    " uniform token[] xformOpOrder = [\"xformOp:transform\"]\n"
    " point3f[] positions = [(0, 0, 0), (1, 0, 0), (2, 0, 0), (3, 0, 0), (4, 0, 0), (5, 0, 0)]\n"
    " def Cube \"C\" {}\n}\n";

static void nodes_for_instances_count_against_the_limit(void **state)
{
    test_stage t;
    test_stage_open(&t, *state, LAYERS("root", mixture));
    scrim_context_set_limit(*state, SCRIM_LIMIT_PRIMS, 9);
    scrim_gltf *gltf;
    assert_int_equal(scrim_gltf_convert(t.stage, NULL, &gltf, NULL), SCRIM_OK);
    scrim_gltf_release(gltf);
    assert_int_equal(scrim_gltf_convert(t.stage, &SCRIM_GLTF_OPTIONS(.no_instancing = true), &gltf, &t.error),
                     SCRIM_ERROR_LIMIT);
    assert_null(gltf);
    assert_contains(t.error.message, "too many nodes");
    test_stage_close(&t);
}

static scrim_status convert(const scrim_stage *stage)
{
    scrim_gltf *gltf;
    scrim_bytes out = {0};
    scrim_writer writer = {test_append, &out};
    SC_TRY(scrim_gltf_convert(stage, NULL, &gltf, NULL));
    scrim_status status = scrim_gltf_write_binary(gltf, writer, NULL);
    if (status == SCRIM_OK)
        status = scrim_gltf_write_text(gltf, writer, "a.bin", writer, NULL);
    scrim_gltf_release(gltf);
    free((void *)out.data);
    return status;
}

static scrim_status convert_text(scrim_context *context, const void *usda)
{
    test_stage t;
    scrim_status status = test_stage_try(&t, context, LAYERS("root", usda), NULL);
    if (status == SCRIM_OK)
        status = convert(t.stage);
    test_stage_close(&t);
    return status;
}

static scrim_status convert_file(scrim_context *context, const void *file)
{
    scrim_stage *stage;
    SC_TRY(scrim_stage_open(context, file, NULL, &stage, NULL));
    scrim_status status = convert(stage);
    scrim_stage_release(stage);
    return status;
}

static void converting_survives_every_refused_allocation(void **state)
{
    (void)state;
    test_every_allocation(convert_text, mixture);
    test_every_allocation(convert_file, SOURCE_DIR "/tests/data/field/packed-texture-channels/scene.usdz");
    test_every_allocation(convert_file, SOURCE_DIR "/tests/data/field/sparse-blend-shapes/scene.usda");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_matrix_is_a_turn_and_a_transform),
        CONTEXT_TEST(one_orm_image_has_white_where_there_is_no_texture),
        CONTEXT_TEST(the_result_outlives_its_stage),
        CONTEXT_TEST(nodes_for_instances_count_against_the_limit),
        cmocka_unit_test(converting_survives_every_refused_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

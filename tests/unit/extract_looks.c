/* MaterialX, OmniPBR, the specular workflow, UDIM sets, second UVs and transcoded images. */
#include "support/scene.h"

#include <stdlib.h>

#include "scrim/scrim.h"
#include "support/files.h"

#define UVS(name, values) "texCoord2f[] primvars:" name " = [" values "] (interpolation = \"vertex\")\n"
#define PANEL_WITH(uvs) TRIANGLE("Panel", uvs BIND("/M"))
#define PANEL PANEL_WITH(UVS("st", "(0, 0), (1, 0), (0, 1)"))
#define SET(type, input, value) type " inputs:" input " = " value "\n"
#define LINK_TO(input, node, output) "float inputs:" input ".connect = </M/" node ".outputs:" output ">\n"
#define LINK(input, node) LINK_TO(input, node, "out")
#define NODE(name, id, body) SHADER(name, "ND_" id, "float outputs:out\n" body)
#define IMAGE(name, type, file, body) NODE(name, "image_" type, SET("asset", "file", "@" file "@") body)
#define SURFACE(id, inputs, more)                                                                           \
    PRIM("Material", "M",                                                                                   \
         "token outputs:mtlx:surface.connect = </M/S.outputs:out>\n" NODE("S", id "_surfaceshader", inputs) \
             more)
#define STANDARD(inputs, more) SURFACE("standard_surface", inputs, more)
#define COLORED(file, body, more) STANDARD(LINK("base_color", "I"), IMAGE("I", "color3", file, body) more)
#define SOURCE(kind, file, inputs)                                                                          \
    PRIM("Material", "M",                                                                                   \
         "token outputs:" kind ":surface.connect = </M/S.outputs:out>\n" PRIM(                              \
             "Shader", "S",                                                                                 \
             "uniform token info:implementationSource = \"sourceAsset\"\ntoken outputs:out\nuniform asset " \
             "info:" kind ":sourceAsset = @" file "@\n" inputs))

/* Four scales, then four biases. */
static const float *numbers(const test_scene *s, int slot)
{
    return test_floats(s, test_texture(s, s->triangles, slot)->value_transform_at, 8);
}

static const float *emission(const test_scene *s)
{
    return test_floats(s, s->triangles->material->emissive_at, 3);
}

static bool is_srgb(const test_scene *s, int slot)
{
    return test_texture(s, s->triangles, slot)->color_space == SC_RECORD_SRGB;
}

static test_scene *load_clean(void **state, const char *usda)
{
    test_scene *s = test_scene_load(*state, usda);
    assert_int_equal(test_warning_count(s), 0);
    return s;
}

#define assert_metal_and_roughness(s, ...)                                                            \
    assert_near(((float[]){(s)->triangles->material->metallic, (s)->triangles->material->roughness}), \
                __VA_ARGS__)

#define assert_samples(s, slot, corner, ...)                     \
    do {                                                         \
        double st_[2];                                           \
        test_sample_point(s, (s)->triangles, slot, corner, st_); \
        assert_near(st_, __VA_ARGS__);                           \
    } while (0)

static void each_surface_has_its_own_defaults(void **state)
{
    test_scene *s = load_clean(state, PANEL STANDARD("", ""));
    assert_near(test_base_color(s, s->triangles), 0.8, 0.8, 0.8, 1);
    assert_metal_and_roughness(s, 0, 0.2);
    assert_near(emission(s), 0, 0, 0);
    load_clean(state, PANEL SURFACE("open_pbr_surface", "", ""));
    assert_metal_and_roughness(s, 0, 0.3);
    load_clean(state, PANEL SURFACE("gltf_pbr", SET("float", "alpha", "0.5"), ""));
    assert_near(test_base_color(s, s->triangles), 1, 1, 1, 1);
    assert_metal_and_roughness(s, 1, 1);
    load_clean(state, PANEL SURFACE("UsdPreviewSurface", SET("float", "metallic", "1"), ""));
    assert_near(test_base_color(s, s->triangles), 0.18, 0.18, 0.18, 1);
    assert_metal_and_roughness(s, 1, 0.5);
}

static void layers_and_weights_fold_into_the_slots(void **state)
{
    test_scene *s = load_clean(
        state, PANEL STANDARD(SET("float", "base", "0.5") SET("float", "coat", "0.5")
                                  SET("color3f", "coat_color", "(1, 0, 1)") SET("float", "emission", "2")
                                      SET("color3f", "emission_color", "(0, 1, 0)")
                                          SET("color3f", "opacity", "(0.5, 0.5, 0.5)"),
                              ""));
    assert_near(test_base_color(s, s->triangles), 0.4, 0.2, 0.4, 0.5);
    assert_near(emission(s), 0, 2, 0);
    load_clean(state, PANEL SURFACE("open_pbr_surface",
                                    SET("float", "transmission_weight", "1")
                                        SET("color3f", "transmission_color", "(0, 1, 0)"),
                                    ""));
    assert_near(test_base_color(s, s->triangles), 0, 1, 0, 0.3);
    load_clean(state,
               PANEL SURFACE("gltf_pbr", SET("int", "alpha_mode", "1") SET("float", "alpha", "0.75"), ""));
    assert_true(s->triangles->material->cutoff == 0.5F && test_base_color(s, s->triangles)[3] == 0.75F);
}

static void arithmetic_becomes_a_texture_s_scale_and_bias(void **state)
{
    test_scene *s = load_clean(
        state, PANEL STANDARD(
                   LINK("base_color", "Tint") LINK("specular_roughness", "Gloss") LINK("metalness", "Mix")
                       LINK("normal", "N"),
                   IMAGE("C", "color3", "rgb.png", "") IMAGE("D", "vector3", "rgba.png", "")
                       NODE("Tint", "multiply_color3", SET("color3f", "in1", "(1, 0.5, 0)") LINK("in2", "C"))
                           NODE("G", "extract_vector3", LINK("in", "D") SET("int", "index", "1"))
                               NODE("Gloss", "invert_float", LINK("in", "G")) NODE(
                                   "P", "separate3_vector3", LINK("in", "D") "float outputs:outz\n")
                                   NODE("Mix", "mix_float",
                                        SET("float", "bg", "0.25") SET("float", "fg", "0.75")
                                            LINK_TO("mix", "P", "outz"))
                                       NODE("N", "normalmap", LINK("in", "D") SET("float", "scale", "0.5"))));
    const uint32_t *channels = s->triangles->material->channels;
    assert_near(numbers(s, TEST_BASE), 1, 0.5, 0);
    assert_true(channels[TEST_ROUGHNESS] == 1 && channels[TEST_METALLIC] == 2);
    assert_near(numbers(s, TEST_ROUGHNESS), 1, -1, 1, 1, 0, 1, 0, 0);
    assert_near(numbers(s, TEST_METALLIC), 1, 1, 0.5, 1, 0, 0, 0.25, 0);
    assert_near(numbers(s, TEST_NORMAL), 1, 1, 2, 1, -0.5, -0.5, -1, 0);
    assert_true(is_srgb(s, TEST_BASE) && !is_srgb(s, TEST_NORMAL) && s->triangles->corners[0].tangent);
}

static void colour_spaces_are_heeded(void **state)
{
    test_scene *s = load_clean(
        state,
        PANEL STANDARD(
            LINK("base_color", "I") SET("float", "emission", "1")
                SET("color3f", "emission_color", "(0.5, 0.5, 0.5) (colorSpace = \"srgb_texture\")"),
            NODE("I", "image_color3", SET("asset", "file", "@rgb.png@ (colorSpace = \"lin_rec709\")"))));
    assert_false(is_srgb(s, TEST_BASE));
    assert_near(emission(s), 0.21404);
    load_clean(state,
               PANEL STANDARD(
                   SET("color3f", "base_color", "(0.6131, 0.0702, 0.0206) (colorSpace = \"acescg\")"), ""));
    assert_near(test_base_color(s, s->triangles), 1, 0, 0);
}

static void nodes_place_textures(void **state)
{
    test_scene *s = load_clean(
        state, PANEL COLORED("rgb.png", LINK("texcoord", "P") SET("string", "uaddressmode", "\"mirror\""),
                             NODE("P", "place2d_vector2",
                                  SET("float2", "pivot", "(0.5, 0.5)") SET("float2", "scale", "(0.5, 0.5)")
                                      SET("float", "rotate", "90") SET("float2", "offset", "(0.25, 0)"))));
    assert_samples(s, TEST_BASE, 1, -0.75, -0.5);
    assert_int_equal(test_texture(s, s->triangles, TEST_BASE)->wrap[0], SC_RECORD_MIRROR);
    load_clean(state, PANEL_WITH(UVS("UVMap", "(0, 0), (1, 0), (0, 1)"))
                          COLORED("rgb.png", LINK("texcoord", "X"),
                                  NODE("X", "multiply_vector2FA", SET("float", "in1", "3") LINK("in2", "T"))
                                      NODE("T", "texcoord_vector2", "")));
    assert_samples(s, TEST_BASE, 2, 0, 3);
    load_clean(state, PANEL SURFACE("gltf_pbr", LINK("base_color", "I"),
                                    NODE("I", "gltf_colorimage",
                                         SET("asset", "file", "@rgb.png@") SET("float2", "scale", "(2, 2)")
                                             SET("float2", "offset", "(0.5, 0.25)"))));
    assert_samples(s, TEST_BASE, 1, 2.5, -1.25);
}

static void primvars_can_be_scaled(void **state)
{
    test_scene *s =
        load_clean(state, PANEL_WITH("color3f primvars:paint = (1, 0.5, 0)\n") STANDARD(
                              LINK("base_color", "P") SET("float", "base", "0.5"),
                              NODE("P", "geompropvalue_color3", SET("string", "geomprop", "\"paint\""))));
    assert_near(test_base_color(s, s->triangles), 0.5, 0.25, 0, 1);
}

static void what_cannot_be_translated_is_named_once(void **state)
{
    test_scene *s = test_scene_load(*state, PANEL STANDARD(LINK("base_color", "N") LINK("metalness", "N"),
                                                           NODE("N", "noise3d_color3", "")));
    assert_near(test_base_color(s, s->triangles), 0.8);
    assert_one_warning(s, "unsupported-shader", "ND_noise3d_color3");
    test_scene_load(s, PANEL STANDARD(LINK("base_color", "H"), NODE("H", "hsvadjust_color3", LINK("in", "I"))
                                                                   IMAGE("I", "color3", "rgb.png", "")));
    assert_true(is_srgb(s, TEST_BASE));
    assert_one_warning(s, "unsupported-shader", "ND_hsvadjust_color3");
    test_scene_load(s, PANEL STANDARD(LINK("base_color", "X"),
                                      NODE("X", "multiply_color3FA", LINK("in1", "I") LINK("in2", "J")) IMAGE(
                                          "I", "color3", "rgb.png", "") IMAGE("J", "float", "grey.png", "")));
    assert_true(test_is_named(s, test_texture(s, s->triangles, TEST_BASE)->name, "rgb.png"));
    assert_one_warning(s, "approximate-texture", "the base colour");
    assert_one_warning(
        test_scene_load(s, PANEL STANDARD(LINK("base_color", "X"),
                                          NODE("X", "add_color3", LINK("in1", "X") LINK("in2", "X")))),
        "bad-connection", "cycle");
    assert_one_warning(test_scene_load(s, PANEL SOURCE("wgsl", "dust.wgsl", "")), "unsupported-shader",
                       "dust.wgsl");
}

static void a_referenced_document_draws_and_can_be_overridden(void **state)
{
    test_scene *s = test_scene_load_file(*state, "materialx/scene.usda");
    const test_triangle *oak = test_triangle_of(s, "Table"), *paint = test_triangle_of(s, "Pill");
    const sc_texture_record *grain = test_texture(s, oak, TEST_BASE);
    assert_int_equal(test_warning_count(s), 0);
    assert_true(test_is_named(s, grain->name, "grain_color.png") && grain->color_space == SC_RECORD_SRGB);
    assert_near(test_floats(s, grain->value_transform_at, 3), 0.5, 0.5, 0.5);
    assert_near(test_floats(s, grain->uv_transform_at, 5), 4, 2, 0, 0, 0);
    assert_true(oak->material->metallic == 0.25F && oak->material->roughness == 0.75F);
    assert_near(test_base_color(s, paint), 1, 0.21404, 0);
    assert_near(&paint->material->roughness, 0.21404);
}

static void omni_pbr_has_its_parameters(void **state)
{
    test_scene *s = load_clean(
        state,
        PANEL SOURCE("mdl", "OmniPBR.mdl",
                     SET("color3f", "diffuse_color_constant", "(1, 1, 0)")
                         SET("color3f", "diffuse_tint", "(0.5, 1, 1)") SET("float", "metallic_constant", "1")
                             SET("asset", "metallic_texture", "@unused.png@")
                                 SET("float", "opacity_constant", "0.5") SET("bool", "enable_emission", "1")
                                     SET("float", "emissive_intensity", "500")));
    assert_near(test_base_color(s, s->triangles), 0.5, 1, 0, 1);
    assert_metal_and_roughness(s, 1, 0.5);
    assert_near(emission(s), 0.5, 0.05, 0.05);
    load_clean(state,
               PANEL SOURCE(
                   "mdl", "./Base/OmniPBR_Opacity.mdl",
                   SET("asset", "diffuse_texture", "@rgb.png@") SET("asset", "normalmap_texture", "@rgb.png@")
                       SET("bool", "enable_ORM_texture", "1") SET("asset", "ORM_texture", "@rgba.png@")
                           SET("float", "reflection_roughness_texture_influence", "0.5")
                               SET("float2", "texture_scale", "(2, 3)") SET("bool", "enable_opacity", "1")
                                   SET("float", "opacity_constant", "0.5")));
    assert_true(is_srgb(s, TEST_BASE) && s->triangles->material->channels[TEST_ROUGHNESS] == 1);
    assert_near(numbers(s, TEST_ROUGHNESS), 1, 0.5, 1, 1, 0, 0.25);
    assert_near(numbers(s, TEST_NORMAL), 2, -2, 2, 1, -1, 1, -1);
    assert_near(test_base_color(s, s->triangles), 1, 1, 1, 0.5);
    assert_samples(s, TEST_BASE, 2, 0, 3);
}

#define SPECULAR(diffuse, specular)                                                       \
    PANEL MATERIAL("M",                                                                   \
                   SET("int", "useSpecularWorkflow", "1") SET("float", "metallic", "0.5") \
                       SET("color3f", "diffuseColor", diffuse) specular,                  \
                   IMAGE("I", "color3", "rgb.png", ""))

static void the_specular_workflow_becomes_metalness(void **state)
{
    test_scene *s =
        load_clean(state, SPECULAR("(0.5, 0, 0)", SET("color3f", "specularColor", "(0.04, 0.04, 0.04)")));
    assert_near(test_base_color(s, s->triangles), 0.5, 0, 0);
    assert_metal_and_roughness(s, 0);
    load_clean(state, SPECULAR("(0, 0, 0)", SET("color3f", "specularColor", "(1, 0.75, 0.25)")));
    assert_near(test_base_color(s, s->triangles), 1, 0.75, 0.25);
    assert_metal_and_roughness(s, 1);
    load_clean(state, SPECULAR("(0, 0, 0)", LINK("specularColor", "I")));
    assert_true(is_srgb(s, TEST_BASE) && s->triangles->material->metallic == 1);
}

/* Half of a square of two tiles by two, of which 1001 and 1002 have images. */
#define TILED                                       \
    PANEL_WITH(UVS("st", "(0, 0), (2, 0), (0, 2)")) \
    COLORED("tile.<UDIM>.png", SET("color3f", "default", "(0, 0, 1)"), "")

static void udim_tiles_cut_faces_and_have_a_material_each(void **state)
{
    test_scene *s = load_clean(state, TILED);
    double areas[3] = {0}, st[2];
    for (const test_triangle *t = s->triangles; t < s->triangles + s->triangle_count; t++) {
        if (t->material->textures[TEST_BASE] == SC_NONE) {
            assert_near(test_base_color(s, t), 0, 0, 1);
            areas[2] += t->front[2];
            continue;
        }
        int column = test_is_named(s, test_texture(s, t, TEST_BASE)->name, "tile.1002.png");
        areas[column] += t->front[2];
        for (int corner = 0; corner < 3; corner++) {
            test_sample_point(s, t, TEST_BASE, corner, st);
            assert_near(st, 2 * t->corners[corner].point[0] - column, 2 * t->corners[corner].point[1]);
        }
    }
    assert_near(areas, 0.25, 0.125, 0.125);
    load_clean(state, PANEL COLORED("tile.<UDIM>.png", LINK("texcoord", "A"),
                                    NODE("A", "add_vector2", SET("float2", "in2", "(1, 0)") LINK("in1", "T"))
                                        NODE("T", "texcoord_vector2", "")));
    assert_int_equal(s->triangle_count, 1);
    assert_true(test_is_named(s, test_texture(s, s->triangles, TEST_BASE)->name, "tile.1002.png"));
}

static void occlusion_on_second_uvs_is_left_out_of_the_protocol(void **state)
{
#define TWO_SETS                                                                                       \
    SURFACE("gltf_pbr", LINK("base_color", "I") LINK("occlusion", "O"),                                \
            IMAGE("I", "color3", "rgb.png", "") IMAGE("O", "float", "grey.png", LINK("texcoord", "T")) \
                NODE("T", "texcoord_vector2", SET("int", "index", "1")))
    test_scene *s = test_scene_load(*state, PANEL_WITH(UVS("st", "(0, 0), (1, 0), (0, 1)")
                                                           UVS("st1", "(5, 5), (6, 5), (5, 6)")) TWO_SETS);
    assert_samples(s, TEST_BASE, 1, 1, 0);
    assert_int_equal(s->triangles->material->textures[TEST_OCCLUSION], SC_NONE);
    assert_one_warning(s, "approximate-texture", "grey.png");
    test_scene_load(s, PANEL TWO_SETS);
    assert_samples(s, TEST_OCCLUSION, 1, 1, 0);
    assert_one_warning(s, "bad-primvar", "primvars:st1 is missing");
}

static void second_uvs_reach_gltf(void **state)
{
    static const float flipped[] = {5, -4, 6, -4, 5, -5};
    const test_scene *s = *state;
    scrim_stage *stage;
    scrim_gltf *gltf;
    scrim_bytes glb = {0};
    assert_int_equal(
        scrim_stage_open(s->context, SOURCE_DIR "/tests/data/materialx/two_uv_sets.usda", NULL, &stage, NULL),
        SCRIM_OK);
    assert_int_equal(scrim_gltf_convert(stage, NULL, &gltf, NULL), SCRIM_OK);
    assert_int_equal(scrim_gltf_write_binary(gltf, (scrim_writer){test_append, &glb}, NULL), SCRIM_OK);
    assert_non_null(memmem(glb.data, glb.size, "TEXCOORD_1", strlen("TEXCOORD_1")));
    assert_non_null(memmem(glb.data, glb.size, "\"texCoord\":1", strlen("\"texCoord\":1")));
    assert_non_null(memmem(glb.data, glb.size, flipped, sizeof flipped));
    free((void *)glb.data);
    scrim_gltf_release(gltf);
    scrim_stage_release(stage);
}

static void other_formats_become_png(void **state)
{
    test_scene *s = load_clean(state, PANEL STANDARD(LINK("base_color", "T") LINK("emission_color", "H")
                                                         SET("float", "emission", "0.5"),
                                                     IMAGE("T", "color3", "grey.tga", "")
                                                         IMAGE("H", "color3", "bright.hdr", "")));
    const sc_texture_record *tga = test_texture(s, s->triangles, TEST_BASE);
    assert_memory_equal(test_data(s, tga->image.at, 4), "\x89PNG", 4);
    assert_true(tga->format == 1 &&
                is_srgb(s, TEST_BASE)); /* it had three channels, though the PNG has one */
    assert_true(is_srgb(s, TEST_EMISSIVE));
    assert_near(numbers(s, TEST_EMISSIVE), 2, 2, 2);
    load_clean(state, PANEL STANDARD(LINK("metalness", "H"), IMAGE("H", "float", "bright.hdr", "")));
    assert_true(!is_srgb(s, TEST_METALLIC) && numbers(s, TEST_METALLIC)[0] == 1);
}

static scrim_status extract(scrim_context *context, const void *usda)
{
    scrim_extraction *extraction;
    scrim_status status = test_extract(context, usda, NULL, &extraction, NULL);
    scrim_extraction_release(extraction);
    return status;
}

static void every_allocation_may_fail(void **state)
{
    (void)state;
    test_every_allocation(extract, TILED);
    test_every_allocation(extract, PANEL COLORED("bright.hdr", "", ""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(each_surface_has_its_own_defaults),
        SCENE_TEST(layers_and_weights_fold_into_the_slots),
        SCENE_TEST(arithmetic_becomes_a_texture_s_scale_and_bias),
        SCENE_TEST(colour_spaces_are_heeded),
        SCENE_TEST(nodes_place_textures),
        SCENE_TEST(primvars_can_be_scaled),
        SCENE_TEST(what_cannot_be_translated_is_named_once),
        SCENE_TEST(a_referenced_document_draws_and_can_be_overridden),
        SCENE_TEST(omni_pbr_has_its_parameters),
        SCENE_TEST(the_specular_workflow_becomes_metalness),
        SCENE_TEST(udim_tiles_cut_faces_and_have_a_material_each),
        SCENE_TEST(occlusion_on_second_uvs_is_left_out_of_the_protocol),
        SCENE_TEST(second_uvs_reach_gltf),
        SCENE_TEST(other_formats_become_png),
        cmocka_unit_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

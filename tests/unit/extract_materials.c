/* UsdPreviewSurface networks, textures and images. */
#include "support/scene.h"

#define ST "texCoord2f[] primvars:st = [(0, 0), (1, 0), (0, 1)] (interpolation = \"vertex\")\n"
#define PANEL TRIANGLE("Panel", ST BIND("/M"))
#define FROM(input, source) "float inputs:" input ".connect = </M/" source ">\n"
#define OUTPUTS "float3 outputs:rgb\nfloat outputs:r\nfloat outputs:g\nfloat outputs:b\nfloat outputs:a\n"
#define TEXTURE(name, file, body) \
    SHADER(name, "UsdUVTexture", OUTPUTS "asset inputs:file = @" file "@\n" body)
#define READER(name, type, primvar, body)  \
    SHADER(name, "UsdPrimvarReader_" type, \
           "string inputs:varname = \"" primvar "\"\nfloat outputs:result\n" body)
#define PLACE(name, body) SHADER(name, "UsdTransform2d", "float2 outputs:result\n" body)
#define DIFFUSE(file, body) MATERIAL("M", FROM("diffuseColor", "T.outputs:rgb"), TEXTURE("T", file, body))

static const float *value_transform(const test_scene *s, int slot)
{
    return test_floats(s, test_texture(s, s->triangles, slot)->value_transform_at, 8);
}

static void unauthored_inputs_have_the_shader_s_fallbacks(void **state)
{
    test_scene *s = test_scene_load(*state, PANEL MATERIAL("M", "", ""));
    const sc_material_record *m = s->triangles[0].material;
    assert_near(test_base_color(s, s->triangles), 0.18, 0.18, 0.18, 1);
    assert_true(m->metallic == 0 && m->roughness == 0.5F && m->flags == 0 && test_is_named(s, m->name, "M"));
}

static void constants_are_finite_and_fractions_stay_in_range(void **state)
{
    test_scene *s = test_scene_load(
        *state, PANEL MATERIAL("M",
                               "color3f inputs:emissiveColor = (4, 1, 0)\ndouble inputs:metallic = 2\n"
                               "float inputs:roughness = nan\nhalf inputs:opacity = 0.5",
                               ""));
    const sc_material_record *m = s->triangles[0].material;
    assert_near(test_floats(s, m->emissive_at, 3), 4, 1, 0);
    assert_true(m->metallic == 1 && m->roughness == 0.5F && m->flags == SC_RECORD_ALPHA_BLEND);
    assert_one_warning(s, "bad-shader", "inputs:roughness");
}

static void values_come_through_interface_inputs_and_node_graphs(void **state)
{
    test_scene *s = test_scene_load(
        *state,
        PANEL MATERIAL("M",
                       FROM("diffuseColor", "G.outputs:tint")
                           FROM("roughness", "G.outputs:rough") "float inputs:metallic = 0.25\n" FROM(
                               "metallic", "G.inputs:unset"),
                       "color3f inputs:tint = (1, 0.5, 0)\nasset inputs:map = @grey.png@\n" PRIM(
                           "NodeGraph", "G",
                           "color3f inputs:tint = (0, 0, 0)\ncolor3f inputs:tint.connect = </M.inputs:tint>\n"
                           "float inputs:unset\ncolor3f outputs:tint.connect = </M/G.inputs:tint>\n"
                           "float outputs:rough.connect = </M/G/T.outputs:r>\n" SHADER(
                               "T", "UsdUVTexture", OUTPUTS "asset inputs:file.connect = </M.inputs:map>"))));
    assert_near(test_base_color(s, s->triangles), 1, 0.5, 0);
    assert_near(&s->triangles[0].material->metallic, 0.25);
    assert_true(test_is_named(s, test_texture(s, s->triangles, TEST_ROUGHNESS)->name, "grey.png"));
    assert_int_equal(test_warning_count(s), 0);
}

static void cycles_of_connections_end(void **state)
{
    test_scene *s = test_scene_load(
        *state, PANEL MATERIAL("M", FROM("diffuseColor", "G.inputs:a"),
                               PRIM("NodeGraph", "G", FROM("a", "G.inputs:b") FROM("b", "G.inputs:a"))));
    assert_near(test_base_color(s, s->triangles), 0.18);
    assert_one_warning(s, "bad-connection", "cycle");

    test_scene_load(s, PANEL MATERIAL("M", FROM("diffuseColor", "T.outputs:rgb"),
                                      TEXTURE("T", "rgb.png", FROM("st", "P.outputs:result"))
                                          PLACE("P", FROM("in", "P.outputs:result"))));
    assert_one_warning(s, "bad-shader", "cycle");
}

static void all_seven_slots_take_textures(void **state)
{
    test_scene *s = test_scene_load(
        *state,
        PANEL MATERIAL(
            "M",
            FROM("diffuseColor", "C.outputs:rgb") FROM("opacity", "C.outputs:a") FROM(
                "normal", "N.outputs:rgb") FROM("metallic", "D.outputs:b") FROM("roughness", "D.outputs:g")
                FROM("occlusion", "D.outputs:r") FROM("emissiveColor", "E.outputs:rgb"),
            TEXTURE("C", "rgba.png", "") TEXTURE("D", "rgb.png", "") TEXTURE(
                "N", "copy.png", "float4 inputs:scale = (2, 2, 2, 2)\nfloat4 inputs:bias = (-1, -1, -1, -1)")
                TEXTURE("E", "rgb.png", "float4 inputs:scale = (3, 2, 1, 1)")));
    assert_near(s->triangles[0].material->channels, 4, 3, 4, 2, 1, 0, 4);
    static const uint32_t spaces[] = {SC_RECORD_SRGB, SC_RECORD_SRGB, SC_RECORD_RAW, SC_RECORD_RAW,
                                      SC_RECORD_RAW,  SC_RECORD_RAW,  SC_RECORD_SRGB};
    for (int slot = 0; slot < 7; slot++)
        assert_int_equal(test_texture(s, s->triangles, slot)->color_space, spaces[slot]);
    assert_near(value_transform(s, TEST_NORMAL), 2, 2, 2, 1, -1, -1, -1, 0);
    assert_near(value_transform(s, TEST_EMISSIVE), 3, 2, 1, 1, 0, 0, 0, 0);
    assert_near(s->triangles[0].corners[0].tangent, 1, 0, 0, 1);
    assert_int_equal(s->counts[SC_OP_TEXTURE], 4);
    assert_int_equal(test_texture(s, s->triangles, TEST_NORMAL)->image.at,
                     test_texture(s, s->triangles, TEST_METALLIC)->image.at);
    assert_int_equal(test_warning_count(s), 0);
}

static void uvs_are_flipped_in_the_buffer(void **state)
{
    test_scene *s = test_scene_load(*state, PANEL DIFFUSE("rgb.png", ""));
    assert_near(test_floats(s, TEST_RECORD(s, sc_geometry_record, SC_OP_GEOMETRY, 0)->uvs_at, 6), 0, 1, 1, 1,
                0, 0);
}

static void an_authored_colour_space_wins_and_grey_is_raw(void **state)
{
    test_scene *s =
        test_scene_load(*state, PANEL DIFFUSE("rgb.png", "token inputs:sourceColorSpace = \"raw\""));
    assert_int_equal(test_texture(s, s->triangles, TEST_BASE)->color_space, SC_RECORD_RAW);
    test_scene_load(s, PANEL DIFFUSE("grey.png", ""));
    assert_int_equal(test_texture(s, s->triangles, TEST_BASE)->color_space, SC_RECORD_RAW);
    test_scene_load(s, PANEL DIFFUSE("grey.png", "token inputs:sourceColorSpace = \"sRGB\""));
    assert_int_equal(test_texture(s, s->triangles, TEST_BASE)->color_space, SC_RECORD_SRGB);
}

static void wrap_modes_map_to_the_nearest(void **state)
{
#define WRAP(s, t) PANEL DIFFUSE("rgb.png", "token inputs:wrapS = \"" s "\"\ntoken inputs:wrapT = \"" t "\"")
    test_scene *s = test_scene_load(*state, WRAP("mirror", "clamp"));
    assert_near(test_texture(s, s->triangles, TEST_BASE)->wrap, SC_RECORD_MIRROR, SC_RECORD_CLAMP);
    test_scene_load(s, WRAP("useMetadata", "black"));
    assert_near(test_texture(s, s->triangles, TEST_BASE)->wrap, SC_RECORD_REPEAT, SC_RECORD_CLAMP);
    assert_one_warning(s, "approximate-texture", "black border");
    assert_one_warning(test_scene_load(s, WRAP("tile", "repeat")), "bad-shader", "\"tile\"");
}

static void channels_of_the_wrong_width_are_repaired(void **state)
{
    test_scene *s = test_scene_load(
        *state, PANEL MATERIAL("M", FROM("roughness", "T.outputs:rgb"), TEXTURE("T", "rgb.png", "")));
    assert_int_equal(s->triangles[0].material->channels[TEST_ROUGHNESS], 0);
    assert_one_warning(s, "bad-shader", "red channel");
    test_scene_load(s, PANEL MATERIAL("M", FROM("diffuseColor", "T.outputs:r"),
                                      TEXTURE("T", "grey.png", "float4 inputs:scale = (0.5, 9, 9, 1)")));
    assert_near(value_transform(s, TEST_BASE), 0.5, 0.5, 0.5);
    assert_one_warning(s, "bad-shader", "grey");
    test_scene_load(s,
                    PANEL MATERIAL("M", FROM("diffuseColor", "T.outputs:a"), TEXTURE("T", "rgba.png", "")));
    assert_int_equal(s->counts[SC_OP_TEXTURE], 0);
    assert_one_warning(s, "bad-shader", "ignored");
}

static void a_normal_map_without_scale_or_bias_gets_them(void **state)
{
    test_scene *s = test_scene_load(
        *state, PANEL MATERIAL("M", FROM("normal", "T.outputs:rgb"), TEXTURE("T", "rgb.png", "")));
    assert_near(value_transform(s, TEST_NORMAL), 2, 2, 2, 1, -1, -1, -1, 0);
    assert_one_warning(s, "bad-shader", "normal map");
}

static void an_unusable_image_gives_way_to_the_fallback(void **state)
{
#define FALLING_BACK(file) PANEL DIFFUSE(file, "float4 inputs:fallback = (0, 1, 0.5, 1)")
    static const char *const cases[][3] = {{FALLING_BACK("absent.png"), "missing-asset", "absent.png"},
                                           {FALLING_BACK("corrupt.png"), "bad-image", "corrupt.png"},
                                           {FALLING_BACK("float.exr"), "bad-image", "float.exr"},
                                           {FALLING_BACK("t.<UDIM>.png"), "missing-asset", "UDIM"},
                                           {FALLING_BACK(""), "bad-shader", "no file"}};
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        test_scene *s = test_scene_load(*state, cases[i][0]);
        assert_int_equal(s->counts[SC_OP_TEXTURE], 0);
        assert_near(test_base_color(s, s->triangles), 0, 1, 0.5, 1);
        assert_one_warning(s, cases[i][1], cases[i][2]);
    }
    test_scene *s = test_scene_load(*state, PANEL DIFFUSE("absent.png", ""));
    assert_near(test_base_color(s, s->triangles), 0.18, 0.18, 0.18);
}

static void missing_assets_are_sorted_distinct_and_whole(void **state)
{
    test_scene *s = test_scene_load(
        *state, "def \"R\" (references = @gone.usda@) {}\n" PANEL MATERIAL(
                    "M",
                    FROM("diffuseColor", "A.outputs:rgb") FROM("metallic", "B.outputs:r")
                        FROM("roughness", "C.outputs:r"),
                    TEXTURE("A", "z.png", "") TEXTURE("B", "a, b.png", "") TEXTURE("C", "z.png", "")));
    assert_string_equal(scrim_extraction_missing_asset(s->extraction, 0), "a, b.png");
    assert_string_equal(scrim_extraction_missing_asset(s->extraction, 1), "gone.usda");
    assert_string_equal(scrim_extraction_missing_asset(s->extraction, 2), "z.png");
    assert_null(scrim_extraction_missing_asset(s->extraction, 3));
}

#define CHAIN(first, second)                                                                    \
    PANEL MATERIAL("M", FROM("diffuseColor", "T.outputs:rgb") FROM("roughness", "T.outputs:g"), \
                   TEXTURE("T", "rgb.png", FROM("st", "B.outputs:result"))                      \
                       PLACE("B", FROM("in", "A.outputs:result") second)                        \
                           PLACE("A", FROM("in", "U.outputs:result") first) READER("U", "float2", "st", ""))

static void chained_transforms_compose(void **state)
{
    double st[2];
    test_scene *s =
        test_scene_load(*state, CHAIN("float2 inputs:scale = (2, -3)\nfloat2 inputs:translation = (1, 0)",
                                      "float inputs:rotation = 90"));
    test_sample_point(s, s->triangles, TEST_BASE, 2, st);
    assert_near(st, 3, 1);
    assert_near(s->triangles[0].corners[2].st, 0, 1);
}

static void a_chain_that_shears_is_baked_into_the_uvs(void **state)
{
    double st[2];
    test_scene *s =
        test_scene_load(*state, CHAIN("float inputs:rotation = 45", "float2 inputs:scale = (2, 1)"));
    test_sample_point(s, s->triangles, TEST_BASE, 1, st);
    assert_near(st, 1.41421, 0.70711);
    test_sample_point(s, s->triangles, TEST_ROUGHNESS, 2, st);
    assert_near(st, -1.41421, 0.70711);
    assert_int_equal(test_warning_count(s), 0);
}

#define READING(material, primvar)                                                                  \
    MATERIAL(material, "color3f inputs:diffuseColor.connect = </" material "/T.outputs:rgb>",       \
             TEXTURE("T", "rgb.png", "float2 inputs:st.connect = </" material "/U.outputs:result>") \
                 READER("U", "float2", primvar, "float2 inputs:fallback = (0.5, 0.25)"))

static void each_subset_has_the_uvs_that_its_material_reads(void **state)
{
    test_scene *s = test_scene_load(
        *state,
        READING("A", "first") READING("B", "second")
            PRIM("Mesh", "Two",
                 "point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)]\n"
                 "int[] faceVertexCounts = [3, 3]\nint[] faceVertexIndices = [0, 1, 2, 2, 1, 3]\n"
                 "float2[] primvars:first = [(0, 0), (1, 0), (0, 1), (1, 1)] (interpolation = \"vertex\")\n"
                 "float2[] primvars:second = [(7, 8)] (interpolation = \"uniform\")\n"
                 "int[] primvars:second:indices = [0, 0]\n" BIND("/A")
                     PRIM("GeomSubset", "S",
                          "uniform token familyName = \"materialBind\"\nint[] indices = [1]\n" BIND("/B"))));
    assert_near(s->triangles[0].corners[1].st, 1, 0);
    assert_near(s->triangles[1].corners[1].st, 7, 8);
    assert_int_equal(test_warning_count(s), 0);
}

static void missing_uvs_are_replaced(void **state)
{
    test_scene *s = test_scene_load(*state, PANEL READING("M", "absent"));
    assert_near(s->triangles[0].corners[1].st, 1, 0);
    assert_one_warning(s, "bad-primvar", "primvars:st is used");
    test_scene_load(s, TRIANGLE("Bare", BIND("/M")) READING("M", "st"));
    assert_near(s->triangles[0].corners[1].st, 0.5, 0.25);
    assert_one_warning(s, "bad-primvar", "no UVs");
    test_scene_load(
        s,
        TRIANGLE("Short", BIND("/M") "float2[] primvars:st = [(1, 1), (2, 2)] (interpolation = \"vertex\")")
            READING("M", "st"));
    assert_near(s->triangles[0].corners[1].st, 0, 0);
    assert_one_warning(s, "repaired-mesh", "");
}

static void primvar_readers_feed_any_slot(void **state)
{
    test_scene *s = test_scene_load(
        *state, TRIANGLE("P", BIND("/M") "float primvars:wear = 0.75\n"
                                         "color3f[] primvars:paint = [(1, 0, 0), (0, 1, 0), (0, 0, 1)] "
                                         "(interpolation = \"vertex\")")
                    MATERIAL("M",
                             FROM("diffuseColor", "C.outputs:result") FROM("roughness", "W.outputs:result")
                                 FROM("metallic", "X.outputs:result"),
                             READER("C", "float3", "paint", "") READER("W", "float", "wear", "")
                                 READER("X", "float", "absent", "float inputs:fallback = 0.25")));
    assert_near(s->triangles[0].corners[1].color, 0, 1, 0, 1);
    assert_near(test_base_color(s, s->triangles), 1, 1, 1, 1);
    assert_true(s->triangles[0].material->roughness == 0.75F && s->triangles[0].material->metallic == 0.25F);
    assert_one_warning(s, "bad-primvar", "primvars:absent is missing");
}

static void a_textured_shape_becomes_a_mesh(void **state)
{
    test_scene *s = test_scene_load(*state, PRIM("Cube", "C", BIND("/M")) READING("M", "st"));
    assert_true(s->triangle_count == 12 && !s->shape_count && !test_warning_count(s));
    assert_int_equal(
        test_scene_load(s, PRIM("Cube", "C", BIND("/M")) DIFFUSE("corrupt.png", ""))->shape_count, 1);
}

static void another_kind_of_surface_gives_way_to_display_color(void **state)
{
#define MDL                                                            \
    "token outputs:mdl:surface.connect = </M/Mdl.outputs:out>\n" PRIM( \
        "Shader", "Mdl",                                               \
        "uniform token info:implementationSource = \"sourceAsset\"\n"  \
        "uniform asset info:mdl:sourceAsset = @OmniGlass.mdl@\ntoken outputs:out")
    test_scene *s =
        test_scene_load(*state, TRIANGLE("A", BIND("/M") "color3f[] primvars:displayColor = [(0, 1, 0)]")
                                    TRIANGLE("B", BIND("/M")) PRIM("Material", "M", MDL));
    assert_near(test_base_color(s, test_triangle_of(s, "A")), 0, 1, 0);
    assert_near(test_base_color(s, test_triangle_of(s, "B")), 1, 1, 1);
    assert_one_warning(s, "unsupported-shader", "OmniGlass.mdl");

    test_scene_load(s, PANEL PRIM("Material", "M",
                                  MDL "token outputs:web:surface.connect = </M/S.outputs:surface>\n" SHADER(
                                      "S", "UsdPreviewSurface", "token outputs:surface")));
    assert_near(test_base_color(s, s->triangles), 0.18);
    assert_int_equal(test_warning_count(s), 0);
}

static void a_cutoff_does_not_test_an_alpha_that_is_not_the_opacity(void **state)
{
#define CUT(file, inputs)                                                                                \
    PANEL MATERIAL("M",                                                                                  \
                   "float inputs:opacityThreshold = 0.5\n" FROM("diffuseColor", "T.outputs:rgb") inputs, \
                   TEXTURE("T", file, "") TEXTURE("U", "grey.png", ""))
    assert_near(value_transform(test_scene_load(*state, CUT("rgba.png", "")), TEST_BASE), 1, 1, 1, 0, 0, 0, 0,
                1);
    /* These need no baking. */
    static const char *const plain[] = {CUT("rgb.png", ""), CUT("rgba.png", FROM("opacity", "T.outputs:a")),
                                        CUT("rgba.png", FROM("opacity", "U.outputs:r"))};
    for (size_t i = 0; i < SC_COUNT(plain); i++)
        assert_near(value_transform(test_scene_load(*state, plain[i]), TEST_BASE), 1, 1, 1, 1, 0, 0, 0, 0);
}

static void an_unusable_image_does_not_choose_the_uvs(void **state)
{
    static const char usda[] = TRIANGLE("Panel", ST BIND("/M") "texCoord2f[] primvars:other = [(7, 8)]")
        MATERIAL("M", FROM("diffuseColor", "T.outputs:rgb") FROM("roughness", "U.outputs:r"),
                 TEXTURE("T", "float.exr", FROM("st", "A.outputs:result"))
                     TEXTURE("U", "grey.png", FROM("st", "B.outputs:result")) READER("A", "float2", "st", "")
                         READER("B", "float2", "other", ""));
    assert_near(test_scene_load(*state, usda)->triangles[0].corners[0].st, 7, 8);
}

static void a_colour_reader_without_a_name_reads_the_display_colour(void **state)
{
    static const char usda[] = TRIANGLE("Panel", BIND("/M") "color3f[] primvars:displayColor = [(0, 1, 0)]")
        MATERIAL("M", FROM("diffuseColor", "R.outputs:result"), READER("R", "float3", "", ""));
    test_scene *s = test_scene_load(*state, usda);
    assert_near(test_base_color(s, s->triangles), 0, 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(unauthored_inputs_have_the_shader_s_fallbacks),
        SCENE_TEST(constants_are_finite_and_fractions_stay_in_range),
        SCENE_TEST(values_come_through_interface_inputs_and_node_graphs),
        SCENE_TEST(cycles_of_connections_end),
        SCENE_TEST(all_seven_slots_take_textures),
        SCENE_TEST(uvs_are_flipped_in_the_buffer),
        SCENE_TEST(an_authored_colour_space_wins_and_grey_is_raw),
        SCENE_TEST(wrap_modes_map_to_the_nearest),
        SCENE_TEST(channels_of_the_wrong_width_are_repaired),
        SCENE_TEST(a_normal_map_without_scale_or_bias_gets_them),
        SCENE_TEST(an_unusable_image_gives_way_to_the_fallback),
        SCENE_TEST(missing_assets_are_sorted_distinct_and_whole),
        SCENE_TEST(chained_transforms_compose),
        SCENE_TEST(a_chain_that_shears_is_baked_into_the_uvs),
        SCENE_TEST(each_subset_has_the_uvs_that_its_material_reads),
        SCENE_TEST(missing_uvs_are_replaced),
        SCENE_TEST(primvar_readers_feed_any_slot),
        SCENE_TEST(a_textured_shape_becomes_a_mesh),
        SCENE_TEST(another_kind_of_surface_gives_way_to_display_color),
        SCENE_TEST(a_cutoff_does_not_test_an_alpha_that_is_not_the_opacity),
        SCENE_TEST(an_unusable_image_does_not_choose_the_uvs),
        SCENE_TEST(a_colour_reader_without_a_name_reads_the_display_colour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* `scrim grid export` and `scrim grid import`, as a person runs them. */
#include <stdio.h>

#include "command/shell.h"
#include "mock.h"
#include "region.h"

#define UUID_OF(number) "5c81000" #number "-0a1b-4c2d-8e3f-0123456789ab"

static void save_assets(test_region *region, scrim_context *context)
{
    test_region_start(region, context);
    test_save_bytes("wedge.llmesh", region->assets[REGION_MESH]);
    test_save_bytes("red.material", region->assets[REGION_RED]);
    test_save_bytes("tiled.material", region->assets[REGION_TILED]);
    test_save_bytes(UUID_OF(2) ".j2c", region->assets[REGION_TEXTURE]);
}

static double surface_input(scrim_context *context, const char *file, const char *face, const char *input)
{
    scrim_stage *stage;
    assert_ok(scrim_stage_open(context, file, NULL, &stage, NULL));
    assert_true(scrim_prim_exists(scrim_stage_prim(stage, face)));
    double number = test_number(test_shader(stage, face, "Surface"), input, 0);
    scrim_stage_release(stage);
    return number;
}

static void loose_files_go_to_usd_and_on_to_a_folder(void **state)
{
    test_region region;
    save_assets(&region, *state);
    test_save("patch.notation", "{'id':i99,'te':[i0],'od':[{'rf':r0.25}]}");
    assert_prints(RUN("grid", "import", "wedge.llmesh", "red.material", "red.material", "tiled.material",
                      "patch.notation", "-o", "out/a.usda", "--strict"),
                  0, "wrote out/a.usda with 1 texture\n");
    assert_close(surface_input(*state, "out/a.usda", "/Grid/wedge_1/Mesh/Face0", "inputs:roughness"), 0.25);
    assert_non_null(test_contents("out/textures/" UUID_OF(2) ".png", &(size_t){0}));

    assert_prints(RUN("grid", "export", "out/a.usda", "-o", "region/one", "--strict"), 0,
                  "wrote 2 materials, 1 texture and 1 mesh to region/one\n");
    assert_prints(RUN("grid", "import", "region/one", "-o", "b.usdz", "--strict"), 0, "with 1 texture");
    assert_close(surface_input(*state, "b.usdz", "/Grid/wedge_1/Mesh/Face1", "inputs:opacityThreshold"), 0.3);
    assert_prints(RUN("check", "b.usdz", "--strict"), 0, "");

    assert_prints(RUN("grid", "import", "red.material", "-o", "c.usdc"), 0, "with 0 textures");
    assert_close(surface_input(*state, "c.usdc", "/Grid/red_1/Mesh/Face5", "inputs:metallic"), 1);
    sc_arena_release(&region.arena);
}

static void assert_exported_name(const char *manifest, size_t index, const char *name)
{
    json_t *root = json_load_file(manifest, 0, NULL);
    assert_string_equal(test_member(json_array_get(json_object_get(root, "objects"), index), "name"), name);
    json_decref(root);
}

#define TEN_HAN "箱箱箱箱箱箱箱箱箱箱"

static void any_name_comes_back_from_usd(void **state)
{
    static const char *const names[][2] = {{"Старый ящик №2", "/Grid/Старый_ящик_2_1"},
                                           {"2 \"cafés\" — 椅子", "/Grid/_2_cafés_椅子_1"},
                                           {"🪑", "/Grid/Object_1"},
                                           {TEN_HAN TEN_HAN TEN_HAN, "/Grid/" TEN_HAN TEN_HAN "_1"}};
    test_region region;
    save_assets(&region, *state);
    for (size_t i = 0; i < SC_COUNT(names); i++) {
        char file[128];
        snprintf(file, sizeof file, "%s.llmesh", names[i][0]);
        test_save_bytes(file, region.assets[REGION_MESH]);
        assert_int_equal(RUN("grid", "import", file, "-o", "a.usda")->code, 0);
        assert_int_equal(RUN("tree", "a.usda", names[i][1])->code, 0);
        assert_int_equal(RUN("grid", "export", "a.usda", "-o", "one")->code, 0);
        assert_exported_name("one/manifest.json", 0, names[i][0]);
        assert_int_equal(RUN("grid", "import", "one", "-o", "b.usdz")->code, 0);
        assert_int_equal(RUN("grid", "export", "b.usdz", "-o", "two")->code, 0);
        assert_exported_name("two/manifest.json", 0, names[i][0]);
    }
    test_save_bytes("caf\xE9.llmesh", region.assets[REGION_MESH]);
    assert_int_equal(RUN("grid", "import", "caf\xE9.llmesh", "-o", "a.usda")->code, 0);
    assert_contains(test_contents("a.usda", &(size_t){0}), "displayName = \"café\"");
    sc_arena_release(&region.arena);
}

static void materials_and_probes_keep_their_names(void **state)
{
    test_save(
        "a.usda",
        "#usda 1.0\n"
        "def Cube \"Стол\" (apiSchemas = [\"MaterialBindingAPI\"]) {\nrel material:binding = </M>\n}\n"
        "def Material \"M\" (displayName = \"Дуб / ../светлый\") {\n"
        "token outputs:surface.connect = </M/S.outputs:surface>\n"
        "def Shader \"S\" {\nuniform token info:id = \"UsdPreviewSurface\"\ntoken outputs:surface\n}\n}\n"
        "def Xform \"Hall\" (displayName = \"Зал 1\") {\n"
        "def Xform \"Probe\" {\ncustom float grid:probe:ambiance = 1\n}\n}\n");
    assert_int_equal(RUN("grid", "export", "a.usda", "-o", "out")->code, 0);
    assert_exported_name("out/manifest.json", 0, "Стол");
    assert_exported_name("out/manifest.json", 1, "Зал 1");
    assert_prints(RUN_WITH((test_setting){0}, "/bin/sh", "-c", "cat out/upload/Дуб_светлый-*.gltf"), 0,
                  "\"name\": \"Дуб / ../светлый\"");
}

static void a_failure_says_why_and_leaves_nothing(void **state)
{
    test_region region;
    save_assets(&region, *state);
    test_save("cut.material", "<llsd><map>");
    test_save("lamp.usda", "#usda 1.0\ndef SphereLight \"Lamp\" {}\n");
    size_t entries = test_count_entries(".");
    assert_complains(RUN("grid", "import", "cut.material", "-o", "a.usda"), 1, "cut.material: byte ");
    assert_complains(RUN("grid", "import", UUID_OF(2) ".j2c", "-o", "a.usda"), 2, "no object to import");
    assert_complains(RUN("grid", "import", ".", "-o", "a.usda"), 1, "manifest.json");
    assert_complains(RUN("grid", "import", "red.material", "-o", "a.glb"), 2, "OUT.usda");
    assert_complains(
        RUN("grid", "import", "tiled.material", "material:" UUID_OF(5), "-o", "a.usda", "--strict"), 1,
        "/Grid/Object_2: material " UUID_OF(5) ": no file has that name");
    assert_complains(RUN("grid", "export", "lamp.usda", "-o", "out", "--strict"), 1, "lights, such as this");
    assert_complains(RUN("grid", "export", "lamp.usda"), 2, "-o FOLDER");
    assert_complains(RUN("grid", "export", "lamp.usda", "-o", "out", "--texture-size", "1000"), 2,
                     "power of two");
    assert_int_equal(test_count_entries("."), entries);
    sc_arena_release(&region.arena);
}

static void a_failing_server_costs_one_face_and_keeps_its_secret(void **state)
{
    static const char manifest[] =
        "{\"format\":\"scrim-grid\",\"version\":1,\"objects\":[{\"localId\":1,\"mesh\":\"" UUID_OF(
            1) "\",\"faces\":[{\"face\":0,\"material\":\"" UUID_OF(4) "\"},{\"face\":2,\"material\":"
                                                                      "\"" UUID_OF(3) "\"}]}]}";
    test_region region;
    test_region_start(&region, *state);
    mock server;
    mock_start(&server);
    char grant[512];
    snprintf(grant, sizeof grant,
             "<llsd><map><key>ViewerAsset</key><string>%s/a</string><key>ScrimManifest</key><string>%s/m</"
             "string></map></llsd>",
             server.url, server.url);
    mock_add(&server, (mock_reply){200, .body = TEXT_BYTES(grant)});
    mock_add(&server, (mock_reply){200, .body = TEXT_BYTES(manifest)});
    mock_add(&server, (mock_reply){200, .body = region.assets[REGION_MESH]});
    mock_add(&server, (mock_reply){.status = 503});
    mock_add(&server, (mock_reply){.status = 403});
    mock_add(&server, (mock_reply){200, .body = region.assets[REGION_RED]});
    const test_result *result = RUN("grid", "import", server.url, "-o", "a.usda");
    assert_complains(result, 0, "/Grid/Object_1: material " UUID_OF(4) ": ");
    assert_contains(result->err, "403");
    assert_null(strstr(result->err, MOCK_SECRET));
    assert_null(strstr(test_contents("a.usda", &(size_t){0}), MOCK_SECRET));
    assert_true(isnan(surface_input(*state, "a.usda", "/Grid/Object_1/Mesh/Face0", "inputs:metallic")));
    assert_close(surface_input(*state, "a.usda", "/Grid/Object_1/Mesh/Face2", "inputs:metallic"), 1);

    /* A real grid has no manifest. */
    mock_add(&server, (mock_reply){200, .body = TEXT_BYTES(server.grant)});
    assert_complains(RUN("grid", "import", server.url, "-o", "b.usda"), 1, "material:UUID");
    mock_add(&server, (mock_reply){200, .body = TEXT_BYTES(server.grant)});
    mock_add(&server, (mock_reply){.status = 404});
    result = RUN("grid", "import", server.url, "material:" UUID_OF(3), "-o", "b.usda", "--strict");
    assert_complains(result, 1, "error: the region: 1 warning");
    assert_null(strstr(result->err, MOCK_SECRET));
    mock_stop(&server);
    sc_arena_release(&region.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {FOLDER_TEST(loose_files_go_to_usd_and_on_to_a_folder),
                                       FOLDER_TEST(any_name_comes_back_from_usd),
                                       FOLDER_TEST(materials_and_probes_keep_their_names),
                                       FOLDER_TEST(a_failure_says_why_and_leaves_nothing),
                                       FOLDER_TEST(a_failing_server_costs_one_face_and_keeps_its_secret)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What entities hold, and which of it an edit changes. */
#include "support/world.h"

#define QUAD                                                                          \
    "int[] faceVertexCounts = [3, 3]\nint[] faceVertexIndices = [0, 1, 2, 0, 2, 3]\n" \
    "point3f[] points = [(0, 0, 0), (100, 0, 0), (100, 100, 0), (0, 100, 0)]\n"
#define MATERIAL(name, color)                                                                      \
    "def Material \"" name "\" {\ntoken outputs:surface.connect = </" name "/S.outputs:surface>\n" \
    "def Shader \"S\" {\nuniform token info:id = \"UsdPreviewSurface\"\ntoken outputs:surface\n"   \
    "color3f inputs:diffuseColor = " color "\n}\n}\n"

static void assert_near3(const double *v, double x, double y, double z)
{
    if (fabs(v[0] - x) + fabs(v[1] - y) + fabs(v[2] - z) > 1e-6)
        fail_msg("(%g, %g, %g) is not (%g, %g, %g)", v[0], v[1], v[2], x, y, z);
}

static float red_of(const test_world *t, const char *path, size_t subset)
{
    return test_entity(t, path)->drawing->materials[subset]->base->value[0];
}

static void every_transform_and_vertex_is_converted(void **state)
{
    test_world t;
    test_world_open(
        &t, *state,
        LAYERS("a.usda",
               "(upAxis = \"Z\")\ndef Xform \"A\" {\ndouble3 xformOp:translate = (100, 200, 300)\n"
               "uniform token[] xformOpOrder = [\"xformOp:translate\"]\n"
               "def Mesh \"M\" {\n" QUAD "}\ndef Camera \"C\" {\nfloat focalLength = 50\n}\n"
               "def SphereLight \"L\" {\nfloat inputs:radius = 10\nfloat inputs:exposure = 2\n}\n}\n"));
    assert_near3(test_entity(&t, "/A")->transform + 12, 1, 3, -2);
    assert_near3(test_entity(&t, "/A")->transform, 1, 0, 0);
    assert_near3(test_entity(&t, "/")->transform, 1, 0, 0);
    const scrim_world_mesh *mesh = test_entity(&t, "/A/M")->drawing->mesh;
    assert_near3(mesh->bounds_min, 0, 0, -1);
    assert_near3(mesh->bounds_max, 1, 0, 0);
    assert_near3((double[]){mesh->normals[0], mesh->normals[1], mesh->normals[2]}, 0, 1, 0);
    assert_near3(test_entity(&t, "/A/C")->camera->direction, 0, -1, 0);
    assert_near3(test_entity(&t, "/A/C")->camera->up, 0, 0, -1);
    assert_float_equal(test_entity(&t, "/A/C")->camera->focal_length, 0.05, 1e-6);
    assert_float_equal(test_entity(&t, "/A/L")->light->radius, 0.1, 1e-6);
    assert_float_equal(test_entity(&t, "/A/L")->light->intensity, 4, 1e-6);

    double world[16];
    assert_string_equal(EDIT(&t, .kind = SCRIM_OP_SET_TRANSLATE, .path = "/A/M", .vector = {1, 1, 1}),
                        "~/A/M:t");
    scrim_entity_world_transform(test_entity(&t, "/A/M"), world);
    assert_near3(world + 12, 2, 4, -1);
    assert_string_equal(SET(&t, "/A/L", "inputs:intensity", "float", "5"), "~/A/L:L");
    test_world_close(&t);
}

static void equal_meshes_are_one_until_the_last_user_goes(void **state)
{
    test_world t;
    test_world_open(&t, *state, LAYERS("a.usda", "def Sphere \"A\" {\n}\ndef Capsule \"B\" {\n}\n"));
    EDIT(&t, .kind = SCRIM_OP_ADD_PRIM, .path = "/", .name = "C", .type_name = "Sphere");
    assert_ptr_equal(test_entity(&t, "/A")->drawing->mesh, test_entity(&t, "/C")->drawing->mesh);
    assert_string_equal(SET(&t, "/A", "radius", "double", "2"), "~/A:m");
    assert_string_equal(SET(&t, "/C", "radius", "double", "2"), "~/C:m x");
    assert_near3(test_entity(&t, "/C")->drawing->mesh->bounds_max, 2, 2, 2);
    assert_string_equal(SET(&t, "/C", "unrelated", "double", "2"), "");
    test_world_close(&t);
}

static void a_material_reaches_just_the_meshes_bound_to_it(void **state)
{
    test_world t;
    test_world_open(&t, *state,
                    LAYERS("a.usda",
                           MATERIAL("Red", "(1, 0, 0)") MATERIAL(
                               "Grey", "(0.5, 0.5, 0.5)") "def Xform \"G\" {\nrel material:binding = "
                                                          "</Red>\ndef Cube \"A\" {\n}\n}\n"
                                                          "def Cube \"B\" {\n}\n"
                                                          "def Mesh \"M\" {\n" QUAD
                                                          "def GeomSubset \"S\" {\nint[] indices = [1]\n"
                                                          "uniform token familyName = \"materialBind\"\nrel "
                                                          "material:binding = </Grey>\n}\n}\n"));
    assert_string_equal(SET(&t, "/Red/S", "inputs:diffuseColor", "color3f", "(0.75, 0, 0)"), "~/G/A:l x");
    assert_true(red_of(&t, "/G/A", 0) == 0.75F);
    assert_string_equal(SET(&t, "/Grey/S", "inputs:diffuseColor", "color3f", "(0.25, 0, 0)"), "~/M:l x");
    assert_true(red_of(&t, "/M", 1) == 0.25F);
    assert_contains(SET(&t, "/M/S", "indices", "int[]", "[0, 1]"), "~/M:ml");

    /* A network that grows beyond its material is followed there. */
    EDIT(&t, .kind = SCRIM_OP_ADD_PRIM, .path = "/", .name = "N", .type_name = "NodeGraph");
    SET(&t, "/N", "inputs:c", "color3f", "(0.125, 0, 0)");
    EDIT(&t, .kind = SCRIM_OP_SET_CONNECTION, .path = "/Red/S", .name = "inputs:diffuseColor",
         .type_name = "color3f", .items = (const char *[]){"/N.inputs:c"}, .item_count = 1);
    SET(&t, "/N", "inputs:c", "color3f", "(0.375, 0, 0)");
    assert_true(red_of(&t, "/G/A", 0) == 0.375F);

    /* So is a material that goes and comes back. */
    assert_contains(EDIT(&t, .kind = SCRIM_OP_REMOVE_PRIM, .path = "/Red"), "~/G/A:l");
    assert_string_equal(scrim_projection_diagnostic(t.mount, 0)->code, "bad-binding");
    assert_int_equal(scrim_document_undo(t.document, NULL, NULL), SCRIM_OK);
    test_world_update(&t);
    assert_true(red_of(&t, "/G/A", 0) == 0.375F);
    test_world_assert_fresh(*state, t.mount);
    test_world_close(&t);
}

static void a_binding_follows_its_collection(void **state)
{
    test_world t;
    test_world_open(
        &t, *state,
        LAYERS("a.usda",
               MATERIAL("Red", "(0.5, 0, 0)") "def Scope \"Sets\" (apiSchemas = [\"CollectionAPI:c\"]) "
                                              "{\nrel collection:c:includes = </G/A>\n}\n"
                                              "def Xform \"G\" {\nrel material:binding:collection:c = "
                                              "[</Sets.collection:c>, </Red>]\n"
                                              "def Cube \"A\" {\n}\ndef Cube \"B\" {\n}\n}\n"));
    assert_true(red_of(&t, "/G/A", 0) == 0.5F);
    EDIT(&t, .kind = SCRIM_OP_SET_RELATIONSHIP, .path = "/Sets", .name = "collection:c:includes",
         .items = (const char *[]){"/G/B"}, .item_count = 1);
    assert_true(red_of(&t, "/G/A", 0) == 1 && red_of(&t, "/G/B", 0) == 0.5F);
    test_world_close(&t);
}

static void what_is_inherited_reaches_descendants(void **state)
{
    test_world t;
    test_world_open(
        &t, *state,
        LAYERS("a.usda", "def Xform \"G\" {\ndef Cube \"A\" {\n}\ndef RectLight \"L\" {\n}\n}\n"));
    SET(&t, "/G", "primvars:displayColor", "color3f[]", "[(0.5, 0, 0)]");
    assert_true(red_of(&t, "/G/A", 0) == 0.5F);
    SET(&t, "/G", "visibility", "token", "\"invisible\"");
    assert_false(test_entity(&t, "/G/A")->visible || test_entity(&t, "/G/A")->drawing ||
                 test_entity(&t, "/G/L")->light);
    SET(&t, "/G", "visibility", "token", "\"inherited\"");
    assert_true(test_entity(&t, "/G/A")->drawing && test_entity(&t, "/G/L")->light);
    SET(&t, "/G", "purpose", "token", "\"guide\"");
    assert_null(test_entity(&t, "/G/A")->drawing);
    test_world_close(&t);
}

static void an_instancer_follows_its_prototypes(void **state)
{
    test_world t;
    test_world_open(&t, *state,
                    LAYERS("a.usda",
                           "(upAxis = \"Z\")\ndef PointInstancer \"I\" {\nrel prototypes = </I/P>\nint[] "
                           "protoIndices = [0, 0]\n"
                           "point3f[] positions = [(0, 0, 0), (0, 0, 200)]\ndef Cube \"P\" {\n}\n}\n"));
    const scrim_world_drawing *drawing = test_entity(&t, "/I")->drawing;
    assert_int_equal(drawing->instance_count, 2);
    assert_float_equal(drawing->instances[16 + 13], 2, 1e-6);
    assert_null(test_entity(&t, "/I/P")->drawing);
    assert_string_equal(SET(&t, "/I/P", "size", "double", "4"), "~/I:m x");
    assert_near3(test_entity(&t, "/I")->drawing->mesh->bounds_max, 2, 2, 2);
    test_world_close(&t);
}

static void a_new_time_reads_only_what_is_animated(void **state)
{
    test_world t;
    test_world_open(
        &t, *state,
        LAYERS("a.usda",
               "(metersPerUnit = 1\nstartTimeCode = 0)\n" MATERIAL(
                   "M", "(0, 0, 0)\ncolor3f inputs:diffuseColor.timeSamples = {0: (0, 0, 0), 10: (1, 0, "
                        "0)}") "def Xform \"A\" {\nfloat xformOp:rotateY.timeSamples = {0: 0, 10: 360}\n"
                               "uniform token[] xformOpOrder = [\"xformOp:rotateY\"]\ndef Cube "
                               "\"Still\" {\n}\n}\n"
                               "def Cube \"B\" {\nrel material:binding = </M>\n}\n"
                               "def Cube \"C\" {\ntoken visibility.timeSamples = {0: \"inherited\", 4: "
                               "\"invisible\"}\n}\n"));
    assert_true(test_entity(&t, "/A")->components & SCRIM_COMPONENT_ANIMATION);
    assert_false(test_entity(&t, "/A/Still")->components & SCRIM_COMPONENT_ANIMATION);
    uint64_t before = t.info->prims_read;
    scrim_projection_set_time(t.mount, 5);
    test_world_update(&t);
    assert_int_equal(t.info->prims_read - before, 4);
    assert_near3(test_entity(&t, "/A")->transform, -1, 0, 0);
    assert_true(red_of(&t, "/B", 0) == 0.5F);
    assert_null(test_entity(&t, "/C")->drawing);
    test_world_assert_fresh(*state, t.mount);
    test_world_close(&t);
}

static void a_skin_is_posed_without_its_mesh_being_read(void **state)
{
    test_world t;
    test_world_open(
        &t, *state,
        LAYERS(
            "a.usda",
            "(startTimeCode = 0\nendTimeCode = 10)\ndef SkelRoot \"R\" {\n"
            "def Skeleton \"S\" (apiSchemas = [\"SkelBindingAPI\"]) {\nuniform token[] joints = [\"j\"]\n"
            "uniform matrix4d[] bindTransforms = [((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))]\n"
            "uniform matrix4d[] restTransforms = [((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))]\n"
            "rel skel:animationSource = </R/A>\n}\n"
            "def SkelAnimation \"A\" {\nuniform token[] joints = [\"j\"]\nquatf[] rotations = [(1, 0, 0, "
            "0)]\nhalf3[] scales = [(1, 1, 1)]\n"
            "float3[] translations.timeSamples = {0: [(0, 0, 0)], 10: [(200, 0, 0)]}\n}\n"
            "def Mesh \"M\" (apiSchemas = [\"SkelBindingAPI\"]) {\n" QUAD "rel skel:skeleton = </R/S>\n"
            "int[] primvars:skel:jointIndices = [0] (elementSize = 1)\nfloat[] primvars:skel:jointWeights = "
            "[1] (elementSize = 1)\n}\n}\n"));
    const scrim_world_drawing *drawing = test_entity(&t, "/R/M")->drawing;
    assert_int_equal(drawing->joint_count, 1);
    assert_string_equal(drawing->skeleton, "/R/S");
    scrim_projection_set_time(t.mount, 2.5);
    assert_string_equal(test_world_update(&t), "~/R/M:p");
    assert_ptr_equal(test_entity(&t, "/R/M")->drawing, drawing);
    assert_float_equal(drawing->joint_matrices[12], 0.5, 1e-6);
    EDIT(&t, .kind = SCRIM_OP_REMOVE_TIME_SAMPLE, .path = "/R/A", .name = "translations", .time = 0);
    assert_float_equal(test_entity(&t, "/R/M")->drawing->joint_matrices[12], 2, 1e-6);
    test_world_close(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(every_transform_and_vertex_is_converted),
        CONTEXT_TEST(equal_meshes_are_one_until_the_last_user_goes),
        CONTEXT_TEST(a_material_reaches_just_the_meshes_bound_to_it),
        CONTEXT_TEST(a_binding_follows_its_collection),
        CONTEXT_TEST(what_is_inherited_reaches_descendants),
        CONTEXT_TEST(an_instancer_follows_its_prototypes),
        CONTEXT_TEST(a_new_time_reads_only_what_is_animated),
        CONTEXT_TEST(a_skin_is_posed_without_its_mesh_being_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The description beside the two buffers: cameras, lights, variant sets and physics. */
#include <jansson.h>
#include <stdlib.h>

#include "support/scene.h"

#define APPLY(type, name, schemas, body) \
    "def " type " \"" name "\" (apiSchemas = [" schemas "]) {\n" body "\n}\n"

/* The part of the description at a route such as "cameras/0/path", as compact JSON; "" if there is none. */
static void assert_described(const test_scene *scene, const char *route, const char *expected)
{
    scrim_bytes text = scrim_extraction_description(scene->extraction);
    json_t *root = json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES, NULL), *part = root;
    assert_non_null(root);
    for (const char *step = route; *step; step += *step == '/') {
        size_t size = strcspn(step, "/");
        part = json_is_array(part) ? json_array_get(part, strtoul(step, NULL, 10))
                                   : json_object_getn(part, step, size);
        step += size;
    }
    char *found =
        part ? json_dumps(part, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(7)) : strdup("");
    for (char *quote = found; (quote = strchr(quote, '"'));)
        *quote = '\'';
    assert_string_equal(found, expected);
    free(found);
    json_decref(root);
}

static void a_camera_has_its_lens_and_its_place(void **state)
{
    test_scene *scene = test_scene_load(
        *state,
        PRIM("Xform", "Rig",
             MOVE("(1, 2, 3)") PRIM("Camera", "Eye",
                                    MOVE("(0, 0, 4)") "float focalLength.timeSamples = {2: 35, 3: 80}\n"
                                                      "string clippingRange = \"near\"")));
    assert_described(scene, "version", "1");
    assert_described(scene, "cameras/0/path", "'/Rig/Eye'");
    assert_described(scene, "cameras/0/node", "1");
    assert_described(scene, "cameras/0/world", "[1,0,0,0,0,1,0,0,0,0,1,0,1,2,7,1]");
    assert_described(scene, "cameras/0/focalLength", "35");
    assert_described(scene, "cameras/0/horizontalAperture", "20.955");
    assert_described(scene, "cameras/0/clippingRange", "[1,1000000]");
}

static const char lights[] =
    "def NodeGraph \"Rig\" {\n float inputs:power = 7\n"
    "def DistantLight \"Sun\" {\n token visibility = \"invisible\"\n}\n"
    "def SphereLight \"Spot\" (apiSchemas = [\"ShapingAPI\"]) {\n float inputs:shaping:cone:angle = 20\n"
    " float inputs:intensity.connect = </Rig.inputs:power>\n}\n"
    "def DomeLight \"Sky\" {\n asset inputs:texture:file = @rgb.png@\n}\n"
    "def RectLight \"Panel\" {\n asset inputs:texture:file = @gone.png@\n}\n}\n";

static void a_light_has_the_inputs_of_its_kind(void **state)
{
    test_scene *scene = test_scene_load(*state, lights);
    assert_described(scene, "lights/0/intensity", "50000");
    assert_described(scene, "lights/0/visible", "false");
    assert_described(scene, "lights/0/radius", "");
    assert_described(scene, "lights/1/type", "'SphereLight'");
    assert_described(scene, "lights/1/intensity", "7");
    assert_described(scene, "lights/1/shapingConeAngle", "20");
    assert_described(scene, "lights/2/textureFile", "'rgb.png'");
    assert_described(scene, "lights/2/textureData/offset", "0");
    assert_memory_equal(test_data(scene, 0, 4), "\x89PNG", 4);
    assert_described(scene, "lights/3/textureData", "");
    assert_one_warning(scene, "missing-asset", "gone.png");
}

static void only_an_image_is_copied_for_a_light(void **state)
{
    test_scene *scene = test_scene_load(*state, "def DomeLight \"Sky\" {\n asset inputs:texture:file = @"
                                                "scene.usda@\n}\n");
    assert_int_equal(test_warning_count(scene), 0);
    assert_described(scene, "lights/0/textureData", "");
}

static void variant_sets_are_listed_where_they_can_be_chosen(void **state)
{
    test_scene *scene = test_scene_load(
        *state, "class \"Kit\" {\n def Xform \"Part\" (variantSets = \"paint\"\n variants = {string paint = "
                "\"red\"}) {\n variantSet \"paint\" = {\n\"red\" {\n}\n\"blue\" {\n}\n}\n}\n}\n"
                "def \"Copy\" (references = </Kit>) {\n}\n"
                "def \"Instance\" (references = </Kit>\n instanceable = true) {\n}\n");
    assert_described(
        scene, "variants",
        "[{'path':'/Copy/Part','sets':[{'name':'paint','selection':'red','choices':['blue','red']}]}]");
}

static void references_to_one_asset_keep_their_own_selections(void **state)
{
#define COPY(name, choice) \
    "def \"" name "\" (references = </Kit>\n variants = {string v = \"" choice "\"}) {\n}\n"
    test_scene *scene = test_scene_load(
        *state,
        "class \"Kit\" (variantSets = \"v\") {\n variantSet \"v\" = {\n\"a\" {\n}\n\"b\" {\n}\n}\n}\n" COPY(
            "A", "a") COPY("B", "b") COPY("C", "a"));
    assert_described(scene, "variants/1/sets/0/selection", "'b'");
    assert_described(scene, "variants/2",
                     "{'path':'/C','sets':[{'name':'v','selection':'a','choices':['a','b']}]}");
}

static void node_paths_come_on_request(void **state)
{
    const char *usda = PRIM("Scope", "A", PRIM("Xform", "B", PRIM("Cube", "C", "")));
    test_scene *scene = test_scene_load(*state, usda);
    assert_described(scene, "nodePaths", "");
    scene->options.node_paths = true;
    assert_described(test_scene_load(scene, usda), "nodePaths", "['/A/B','/A/B/C']");
}

/* clang-format off */
static const char rover[] =
    PRIM("PhysicsScene", "World", "float physics:gravityMagnitude = 1.62")
    APPLY("Material", "Rubber", "\"PhysicsMaterialAPI\"", "float physics:dynamicFriction = 0.9")
    "class \"Kit\" {\n"
        APPLY("Xform", "Hull", "\"PhysicsRigidBodyAPI\", \"PhysicsMassAPI\", \"PhysicsFilteredPairsAPI\"",
              "float physics:mass = 40\n float physxRigidBody:linearDamping = 0.5\n"
              "rel physics:filteredPairs = </Kit/Wheel>\n"
              APPLY("Capsule", "Shell", "\"PhysicsCollisionAPI\"", "double radius = 2"))
        APPLY("Mesh", "Wheel", "\"PhysicsRigidBodyAPI\", \"PhysicsCollisionAPI\", \"PhysicsMeshCollisionAPI\"",
              TRIANGLE_BODY "token physics:approximation = \"convexHull\"")
        APPLY("PhysicsRevoluteJoint", "Axle", "\"PhysicsDriveAPI:angular\", \"PhysicsLimitAPI:rotX\"",
              "rel physics:body0 = </Kit/Hull/Shell>\n rel physics:body1 = </Kit/Wheel>\n"
              "quatf physics:localRot0 = (0, 1, 0, 0)\n float physics:upperLimit = 45\n"
              "float drive:angular:physics:damping = 3\n float limit:rotX:physics:low = -10")
        PRIM("PhysxPhysicsGearJoint", "Gear",
             "rel physxGearJoint:hinge0 = </Kit/Axle>\n float physxGearJoint:gearRatio = -1")
    "}\n"
    "def Xform \"A\" (references = </Kit>\n instanceable = true) {\n rel material:binding:physics = </Rubber>\n}\n"
    "def Xform \"B\" (references = </Kit>\n instanceable = true) {\n}\n"
    PRIM("PhysicsCollisionGroup", "Group",
         "rel collection:colliders:includes = </B>\n rel physics:filteredGroups = </Group>");
/* clang-format on */

static void colliders_find_their_bodies_and_materials(void **state)
{
    test_scene *scene = test_scene_load(*state, rover);
    assert_described(scene, "physics/scenes/0/gravityMagnitude", "1.62");
    assert_described(scene, "physics/materials/0/dynamicFriction", "0.9");
    assert_described(scene, "physics/bodies/2/linearDamping", "0.5");
    assert_described(scene, "physics/masses/1/mass", "40");
    assert_described(scene, "physics/masses/1/centerOfMass", "[null,null,null]");
    assert_described(scene, "physics/colliders/0/body", "'/A/Hull'");
    assert_described(scene, "physics/colliders/0/material", "'/Rubber'");
    assert_described(scene, "physics/colliders/0/radius", "2");
    assert_described(scene, "physics/colliders/3/body", "'/B/Wheel'");
    assert_described(scene, "physics/colliders/3/material", "null");
    assert_described(scene, "physics/colliders/3/approximation", "'convexHull'");
    assert_described(scene, "physics/collisionGroups/0/colliders", "['/B/Hull/Shell','/B/Wheel']");
    assert_described(scene, "physics/filteredPairs/1/filteredPairs", "['/B/Wheel']");
}

static void a_joint_stays_inside_its_instance(void **state)
{
    test_scene *scene = test_scene_load(*state, rover);
    assert_described(scene, "physics/joints/2/body0", "'/B/Hull/Shell'");
    assert_described(scene, "physics/joints/2/bodies", "['/B/Hull','/B/Wheel']");
    assert_described(scene, "physics/joints/2/localRot0", "[1,0,0,0]");
    assert_described(scene, "physics/joints/2/lowerLimit", "null");
    assert_described(scene, "physics/joints/2/upperLimit", "45");
    assert_described(scene, "physics/joints/2/limits", "[{'axis':'rotX','low':-10,'high':null}]");
    assert_described(scene, "physics/joints/2/drives/0/axis", "'angular'");
    assert_described(scene, "physics/joints/2/drives/0/damping", "3");
    assert_described(scene, "physics/joints/3/hinge0", "'/B/Axle'");
    assert_described(scene, "physics/joints/3/gearRatio", "-1");
}

static scrim_status describe(scrim_context *context, const void *usda)
{
    scrim_extraction *extraction;
    scrim_status status =
        test_extract(context, usda, &SCRIM_EXTRACT_OPTIONS(.node_paths = true), &extraction, NULL);
    scrim_extraction_release(extraction);
    return status;
}

static void describing_survives_every_refused_allocation(void **state)
{
    (void)state;
    test_every_allocation(describe, rover);
    test_every_allocation(describe, lights);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_camera_has_its_lens_and_its_place),
        SCENE_TEST(a_light_has_the_inputs_of_its_kind),
        SCENE_TEST(only_an_image_is_copied_for_a_light),
        SCENE_TEST(variant_sets_are_listed_where_they_can_be_chosen),
        SCENE_TEST(references_to_one_asset_keep_their_own_selections),
        SCENE_TEST(node_paths_come_on_request),
        SCENE_TEST(colliders_find_their_bodies_and_materials),
        SCENE_TEST(a_joint_stays_inside_its_instance),
        cmocka_unit_test(describing_survives_every_refused_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Which material a prim gets. The answers are OpenUSD's. */
#include "support/scene.h"

#define PAINTS PAINT("R", "(1, 0, 0)") PAINT("G", "(0, 1, 0)") PAINT("B", "(0, 0, 1)")
#define STRONG " (bindMaterialAs = \"strongerThanDescendants\")\n"
#define WITH_COLLECTIONS(body) \
    PAINTS "def Xform \"A\" (apiSchemas = [\"CollectionAPI:x\", \"CollectionAPI:y\"]) {\n" body "\n}"
#define BIND_COLLECTION(name, collection, material) \
    "rel material:binding:collection:" name " = [</A.collection:" collection ">, </" material ">]"

static void assert_bound(const test_scene *scene, const char *mesh, const char *material)
{
    if (!test_is_named(scene, test_triangle_of(scene, mesh)->material->name, material))
        fail_msg("%s is not bound to %s", mesh, material);
}

#define assert_unbound(scene, mesh) assert_bound(scene, mesh, "Default USD material")

static void the_nearest_binding_wins_unless_an_ancestor_s_is_stronger(void **state)
{
    test_scene *s = test_scene_load(
        *state,
        PAINTS PRIM("Xform", "A",
                    BIND("/R") TRIANGLE("Own", BIND("/G")) TRIANGLE("Cleared", "rel material:binding = None"))
            PRIM("Xform", "S", "rel material:binding = </B>" STRONG TRIANGLE("Overruled", BIND("/G"))));
    assert_bound(s, "Own", "G");
    assert_bound(s, "Cleared", "R");
    assert_bound(s, "Overruled", "B");
}

static void preview_bindings_beat_all_others(void **state)
{
    test_scene *s = test_scene_load(
        *state, PAINTS PRIM("Xform", "A", "rel material:binding:preview = </R>\n" TRIANGLE("Own", BIND("/G")))
                    TRIANGLE("Full", "rel material:binding:full = </B>"));
    assert_bound(s, "Own", "R");
    assert_unbound(s, "Full");
}

static void targets_are_forwarded_and_cycles_end(void **state)
{
    test_scene *s = test_scene_load(
        *state,
        PAINTS PRIM("Xform", "A",
                    "rel one = </A.two>\nrel two = [</A.one>, </G>]\n" TRIANGLE("T", BIND("/A.one"))));
    assert_bound(s, "T", "G");
}

static void a_binding_to_no_material_still_hides_its_ancestor_s(void **state)
{
    test_scene *s =
        test_scene_load(*state, PAINTS PRIM("Xform", "A", BIND("/R") TRIANGLE("T", BIND("/Absent"))));
    assert_unbound(s, "T");
    assert_one_warning(s, "bad-binding", "does not exist");
}

static void a_binding_with_two_materials_is_ignored(void **state)
{
    test_scene *s = test_scene_load(
        *state, PAINTS PRIM("Xform", "A", BIND("/R") TRIANGLE("T", "rel material:binding = [</G>, </B>]")));
    assert_bound(s, "T", "R");
    assert_one_warning(s, "bad-binding", "one material");
}

static void collections_include_exclude_and_beat_a_direct_binding_beside_them(void **state)
{
    test_scene *s = test_scene_load(
        *state, WITH_COLLECTIONS(BIND("/R") BIND_COLLECTION(
                    "x", "x", "G") "\n"
                                   "rel collection:x:includes = [</A>, </A/Out/Back>]\nrel "
                                   "collection:x:excludes = </A/Out>\n" TRIANGLE("In", "")
                                       TRIANGLE("Own", BIND("/B")) TRIANGLE("Out", TRIANGLE("Back", ""))));
    assert_bound(s, "In", "G");
    assert_bound(s, "Own", "B");
    assert_bound(s, "Out", "R");
    assert_bound(s, "Back", "G");
}

static void the_first_collection_in_property_order_wins(void **state)
{
#define TWO(order)                                                              \
    WITH_COLLECTIONS(order BIND_COLLECTION("b", "x", "R") "\n" BIND_COLLECTION( \
        "a", "x", "G") "\nuniform bool collection:x:includeRoot = true\n" TRIANGLE("T", ""))
    assert_bound(test_scene_load(*state, TWO("")), "T", "G");
    assert_bound(test_scene_load(*state, TWO("reorder properties = [\"material:binding:collection:b\"]\n")),
                 "T", "R");
}

static void strong_and_preview_collections_beat_descendants(void **state)
{
#define OVER_OWN(binding) \
    WITH_COLLECTIONS(binding "\nrel collection:x:includes = </A>\n" TRIANGLE("T", BIND("/B")))
    assert_bound(test_scene_load(*state, OVER_OWN(BIND_COLLECTION("x", "x", "G") STRONG)), "T", "G");
    assert_bound(test_scene_load(*state, OVER_OWN(BIND_COLLECTION("preview:x", "x", "G"))), "T", "G");
    assert_bound(test_scene_load(*state, OVER_OWN(BIND_COLLECTION("full:x", "x", "G") STRONG)), "T", "B");
}

static void nested_collections_keep_their_own_expansion_and_may_form_a_cycle(void **state)
{
    test_scene *s = test_scene_load(
        *state, WITH_COLLECTIONS(BIND_COLLECTION(
                    "x", "x", "G") "\nrel collection:x:includes = </A.collection:y>\n"
                                   "rel collection:y:includes = [</A/T>, </A.collection:x>]\n"
                                   "uniform token collection:y:expansionRule = \"explicitOnly\"\n" TRIANGLE(
                                       "T", TRIANGLE("Child", ""))));
    assert_bound(s, "T", "G");
    assert_unbound(s, "Child");
}

static void many_collections_on_one_prim_resolve_as_a_few_do(void **state)
{
#define WEAK(name) BIND_COLLECTION(name, "x", "G") "\n"
    test_scene *s = test_scene_load(
        *state, WITH_COLLECTIONS(
                    BIND("/B") BIND_COLLECTION("a", "y", "R") "\n" WEAK("b") WEAK("c") WEAK("d") WEAK("e")
                        WEAK("f") WEAK("g") WEAK("h") BIND_COLLECTION("i", "y", "R") STRONG
                    "rel collection:x:includes = [</A/X>, </A/P/Both>]\nrel collection:y:includes = </A/P>\n"
                    "rel collection:y:excludes = </A/P/Out>\n" TRIANGLE("X", "") PRIM(
                        "Xform", "P", TRIANGLE("Both", "") TRIANGLE("Own", BIND("/G")) TRIANGLE("Out", ""))));
    assert_bound(s, "X", "G");
    assert_bound(s, "Both", "R");
    assert_bound(s, "Own", "R");
    assert_bound(s, "Out", "B");
}

static void a_collection_must_be_applied(void **state)
{
    test_scene *s =
        test_scene_load(*state, WITH_COLLECTIONS(BIND_COLLECTION(
                                    "z", "z", "G") "\nrel collection:z:includes = </A>\n" TRIANGLE("T", "")));
    assert_unbound(s, "T");
    assert_one_warning(s, "bad-binding", "applied collection");
}

static void collections_reach_into_one_instance_of_several(void **state)
{
    test_scene *s = test_scene_load(
        *state, "class \"Part\" {\n" TRIANGLE("T", "") "}\n" WITH_COLLECTIONS(BIND_COLLECTION(
                    "x", "x", "G") "\nrel collection:x:includes = </A/Two/T>\n"
                                   "def \"One\" (references = </Part>; instanceable = true) {}\n"
                                   "def \"Two\" (references = </Part>; instanceable = true) {}"));
    assert_near(test_base_color(s, &s->triangles[0]), 1, 1, 1);
    assert_near(test_base_color(s, &s->triangles[1]), 0, 1, 0);
}

static void a_light_s_built_in_collection_can_be_bound(void **state)
{
    static const char usda[] =
        PAINTS "def SphereLight \"A\" {}\n" TRIANGLE("T", BIND_COLLECTION("x", "lightLink", "G"));
    assert_bound(test_scene_load(*state, usda), "T", "G");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(the_nearest_binding_wins_unless_an_ancestor_s_is_stronger),
        SCENE_TEST(preview_bindings_beat_all_others),
        SCENE_TEST(targets_are_forwarded_and_cycles_end),
        SCENE_TEST(a_binding_to_no_material_still_hides_its_ancestor_s),
        SCENE_TEST(a_binding_with_two_materials_is_ignored),
        SCENE_TEST(collections_include_exclude_and_beat_a_direct_binding_beside_them),
        SCENE_TEST(the_first_collection_in_property_order_wins),
        SCENE_TEST(strong_and_preview_collections_beat_descendants),
        SCENE_TEST(nested_collections_keep_their_own_expansion_and_may_form_a_cycle),
        SCENE_TEST(many_collections_on_one_prim_resolve_as_a_few_do),
        SCENE_TEST(a_collection_must_be_applied),
        SCENE_TEST(collections_reach_into_one_instance_of_several),
        SCENE_TEST(a_light_s_built_in_collection_can_be_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

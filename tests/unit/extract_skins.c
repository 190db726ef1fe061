/* Skeletons, skins and blend shapes. */
#include <math.h>

#include "support/motion.h"

#define ROOT(body) PRIM("SkelRoot", "R", body)
#define ON_KNEE INFLUENCES("0, 1, 0", "1, 1, 1", BY_POINT)
#define KICKER(skin) ROOT(LEG(ANIMATED) KICK SKIN(skin))

static void a_skeleton_without_animation_stands_at_rest(void **state)
{
    test_scene *s = test_scene_load(*state, ROOT(SKIN(ON_KNEE MOVE("(9, 9, 9)")) LEG(MOVE("(0, 2, 0)"))));
    assert_near(test_tip(s), 1, 2, 5);
    assert_near(scrim_extraction_statistics(s->extraction)->bounds_max, 1, 3, 5);
    assert_int_equal(s->counts[SC_OP_ANIMATION] + test_warning_count(s), 0);
}

static void joints_turn_between_keys_and_carry_their_children(void **state)
{
    test_scene *s = test_scene_load(*state, KICKER(ON_KNEE));
    assert_near(test_tip(test_scene_at(s, 10.0 / 3)), sqrt(0.75), 0.5, 5);
    assert_int_equal(s->counts[SC_OP_ANIMATION], 3);
    s->options.time = &(double){10};
    assert_near(test_tip(test_scene_load(s, KICKER(ON_KNEE))), 0, 1, 5);
}

static void a_mesh_has_its_own_joint_order_and_bind_transform(void **state)
{
    test_scene *s = test_scene_load(
        *state, KICKER(INFLUENCES("1, 0, 1", "1, 1, 1",
                                  BY_POINT) "uniform token[] skel:joints = [\"Hip/Knee\", \"Hip\"]\n"
                                            "matrix4d primvars:skel:geomBindTransform = ((2, 0, 0, 0), (0, "
                                            "0, 1, 0), (0, -1, 0, 0), (1, 0, 0, 1))"));
    assert_near(test_tip(s), 3, 0, 5);
    assert_near(s->triangles[0].corners[0].normal, 0, -1, 0);
}

static void rigid_bindings_are_inherited_by_meshes_and_shapes(void **state)
{
    test_scene *s =
        test_scene_load(*state, ROOT(LEG(ANIMATED) KICK BOUND("Xform", "X",
                                                              INFLUENCES("1", "1", "") TRIANGLE("T", "")
                                                                  PRIM("Cube", "C", "double size = 4"))));
    assert_near(test_tip(test_scene_at(s, 10)), 0, 1, 5);
    assert_non_null(test_corner_at(s, 2, 2, 7));
    assert_int_equal(s->counts[SC_OP_SKELETON], 1);
}

static void the_eight_strongest_influences_are_kept_and_normalised(void **state)
{
#define NINE(each) each ", " each ", " each ", " each ", " each ", " each ", " each ", " each ", " each
    test_scene *s = test_scene_load(
        *state,
        ROOT(
            BOUND("Skeleton", "S",
                  "uniform token[] joints = [\"a\", \"b\", \"c\", \"d\", \"e\", \"f\", \"g\", \"h\", \"i\"]\n"
                  "uniform matrix4d[] bindTransforms = [" NINE(
                      AT("0, 0, 0")) "]\n"
                                     "uniform matrix4d[] restTransforms = [" NINE(AT("0, 0, 2")) "]\n")
                SKIN(INFLUENCES("0, 1, 2, 3, 4, 5, 6, 7, 8", "0.5, 1, 1, 1, 1, 1, 1, 1, 3",
                                "elementSize = 9"))));
    const sc_geometry_record *geometry = TEST_RECORD(s, sc_geometry_record, SC_OP_GEOMETRY, 0);
    assert_int_equal(geometry->influences, 8);
    assert_near(test_floats(s, geometry->skin_at[1], 4), 0.3, 0.1, 0.1, 0.1);
    assert_near(test_tip(s), 1, 0, 2);
    assert_one_warning(s, "approximate-motion", "8 strongest");
}

static void a_tiny_bind_pose_is_enlarged_for_lite(void **state)
{
#define TINY "((1e-5, 0, 0, 0), (0, 1e-5, 0, 0), (0, 0, 1e-5, 0), (0, 0, 0, 1))"
    test_scene *s = test_scene_load(
        *state, ROOT(BOUND("Skeleton", "S",
                           "uniform token[] joints = [\"a\"]\nuniform matrix4d[] bindTransforms = [" TINY
                           "]\nuniform matrix4d[] restTransforms = [" AT("0, 0, 2") "]")
                         SKIN(INFLUENCES("0", "1", "") "matrix4d primvars:skel:geomBindTransform = " TINY)));
    assert_near(test_tip(s), 1, 0, 2);
}

static void a_bad_skin_costs_only_what_it_must(void **state)
{
#define RIG(skeleton) ROOT(BOUND("Skeleton", "S", skeleton) SKIN(ON_KNEE))
    static const struct {
        const char *usda, *code, *part;
        double tip[3];
    } cases[] = {
        {KICKER(INFLUENCES("0, 1", "1, 1", BY_POINT) MOVE("(0, 7, 0)")), "bad-skin", "3 points", {1, 7, 0}},
        {KICKER(INFLUENCES("0, 2, 0", "1, 1, 1", BY_POINT)), "bad-skin", "out of range", {1, 0, 0}},
        {KICKER(INFLUENCES("0, 1, 0", "1, 0, 1", BY_POINT)), "bad-skin", "no weight", {1, 0, 0}},
        {KICKER(INFLUENCES("1, 0", "1, -1", "elementSize = 2")), "bad-skin", "below zero", {0, 1, 5}},
        {KICKER(ON_KNEE "uniform token[] skel:joints = [\"Hip\", \"Tail\"]"), "bad-skin", "Tail", {1, 0, 0}},
        {KICKER(ON_KNEE "uniform token primvars:skel:skinningMethod = \"dualQuaternion\""),
         "approximate-motion",
         "dual",
         {0, 1, 5}},
        {ROOT(LEG("") TRIANGLE("M", ON_KNEE)), "bad-skeleton", "SkelBindingAPI", {1, 0, 0}},
        {ROOT(SKIN(ON_KNEE)), "bad-skeleton", "</R/S> is not a Skeleton", {1, 0, 0}},
        {RIG("uniform token[] joints = [\"a/b\", \"a\"]"), "bad-skeleton", "before its parent", {1, 0, 0}},
        {RIG("uniform token[] joints = [\"a\", \"b\"]"), "bad-skeleton", "bindTransforms", {1, 0, 0}},
        {ROOT(LEG(ANIMATED) SKIN(ON_KNEE) PRIM("SkelAnimation", "A", "uniform token[] joints = [\"Hip\"]")),
         "bad-skeleton",
         "translations",
         {1, 0, 5}},
    };
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        test_scene *s = test_scene_at(test_scene_load(*state, cases[i].usda), 10);
        assert_one_warning(s, cases[i].code, cases[i].part);
        assert_near(test_tip(s), cases[i].tip[0], cases[i].tip[1], cases[i].tip[2]);
    }
}

static void a_skin_is_hidden_with_its_mesh_and_not_its_skeleton(void **state)
{
    test_scene *s =
        test_scene_load(*state, ROOT(LEG("token visibility = \"invisible\"\n" MOVE("(0, 2, 0)"))
                                         SKIN(ON_KNEE SHOWN("0: \"inherited\", 5: \"invisible\""))));
    assert_near(test_tip(test_scene_at(s, 4)), 1, 2, 5);
    assert_int_equal(test_scene_at(s, 5)->triangle_count, 0);
}

#define COPY(name, body)   \
    "def SkelRoot \"" name \
    "\" (instanceable = true\nreferences = </R>\nprepend apiSchemas = [\"SkelBindingAPI\"]) {\n" body "}\n"

static void instanced_characters_share_geometry_and_may_move_apart(void **state)
{
    test_scene *s = test_scene_load(
        *state,
        "class \"R\" {\n" LEG("") SKIN(ON_KNEE) "}\n" KICK COPY("Still", "") COPY("Twin", MOVE("(10, 0, 0)"))
            COPY("Kicking", MOVE("(20, 0, 0)") "rel skel:animationSource = </A>\n"));
    assert_true(s->counts[SC_OP_GEOMETRY] == 1 && s->counts[SC_OP_SKELETON] == 2 &&
                s->counts[SC_OP_INSTANCE] == 1);
    assert_non_null(test_corner_at(test_scene_at(s, 10), 11, 0, 5));
    assert_non_null(test_corner_at(s, 20, 1, 5));
}

#define CROWD                                                                       \
    "over \"R\" {\n" LEG(ANIMATED MOVE("(0, 0, 1)")) KICK SKIN(ON_KNEE) "}\n" PRIM( \
        "PointInstancer", "I",                                                      \
        "rel prototypes = </I/P>\nint[] protoIndices = [0, 0]\n"                    \
        "point3f[] positions = [(10, 0, 0), (20, 0, 0)]\ndef SkelRoot \"P\" (references = </R>) {}")

static void skinned_prototypes_move_or_else_hold_their_pose(void **state)
{
    test_scene *s = test_scene_load(*state, CROWD);
    assert_true(s->counts[SC_OP_SKELETON] == 1 && s->counts[SC_OP_THIN_INSTANCES] == 0 &&
                s->triangle_count == 2);
    assert_non_null(test_corner_at(test_scene_at(s, 10), 20, 1, 6));
    scrim_context_set_limit(s->context, SCRIM_LIMIT_MOVING_INSTANCES, 6);
    assert_one_warning(test_scene_load(s, CROWD), "held-still", "moving-instances");
    assert_true(s->counts[SC_OP_SKELETON] == 0 && s->counts[SC_OP_THIN_INSTANCES] == 1);
    assert_non_null(test_corner_at(test_scene_at(s, 10), 21, 0, 6));
}

#define FACE(weights, shape, mesh)                                                               \
    ROOT(LEG(ANIMATED) PRIM("SkelAnimation", "A",                                                \
                            "uniform token[] blendShapes = [\"other\", \"smile\"]\n"             \
                            "float[] blendShapeWeights" weights)                                 \
             SKIN("rel skel:skeleton = </R/S>\nuniform token[] skel:blendShapes = [\"smile\"]\n" \
                  "rel skel:blendShapeTargets = </R/B>\n" mesh) PRIM("BlendShape", "B", shape))
#define SMILE "uniform int[] pointIndices = [1]\nuniform vector3f[] offsets = [(0, 0, 4)]\n"
#define RISING ".timeSamples = {0: [9, -1], 30: [9, 2]}"

static void a_sparse_blend_shape_has_its_weight_and_normals(void **state)
{
    test_scene *s = test_scene_load(
        *state, FACE(" = [9, 0.25]", SMILE "uniform vector3f[] normalOffsets = [(0, 1, -1)]", ""));
    const sc_morph_record *morph = TEST_RECORD(s, sc_morph_record, SC_OP_MORPH_TARGET, 0);
    assert_true(test_is_named(s, morph->name, "smile"));
    assert_near(test_floats(s, morph->normals_at, 6), 0, 0, 1, 0, 1, 0);
    assert_near(test_tip(s), 1, 0, 1);
    assert_int_equal(s->counts[SC_OP_SKELETON] + s->counts[SC_OP_ANIMATION], 0);
}

#define BETWEEN SMILE "uniform vector3f[] inbetweens:half = [(0, 2, 0)] (weight = 0.25)\n"

static void in_betweens_bend_the_path_and_the_ends_go_on(void **state)
{
    test_scene *s = test_scene_load(*state, FACE(RISING, BETWEEN, ""));
    assert_near(test_tip(s), 1, -8, 0);
    assert_near(test_tip(test_scene_at(s, 11.25)), 1, 1, 0);
    assert_near(test_tip(test_scene_at(s, 12.5)), 1, 2, 0);
    assert_near(test_tip(test_scene_at(s, 16.25)), 1, 1, 2);
    assert_near(test_tip(test_scene_at(s, 27.5)), 1, -2, 8);
}

#define TURNED_OVER                                                                      \
    "int[] primvars:skel:jointIndices = [1]\nfloat[] primvars:skel:jointWeights = [1]\n" \
    "matrix4d primvars:skel:geomBindTransform = ((1, 0, 0, 0), (0, -1, 0, 0), (0, 0, -1, 0), (0, 0, 0, 1))"

static void blend_shapes_apply_before_the_skin(void **state)
{
    assert_near(test_tip(test_scene_load(*state, FACE(" = [0, 1]", SMILE, TURNED_OVER))), 1, 0, 1);
}

static void blend_shapes_past_the_budget_are_baked(void **state)
{
    test_scene *s = *state;
    scrim_context_set_limit(s->context, SCRIM_LIMIT_ANIMATION_BYTES, 71);
    assert_one_warning(test_scene_load(s, FACE(RISING, SMILE, "")), "held-still", "animation-bytes");
    assert_near(test_tip(test_scene_at(s, 20)), 1, 0, -4);
}

static void a_blend_shape_that_does_not_fit_moves_nothing(void **state)
{
    test_scene *s = test_scene_load(
        *state,
        FACE(" = [0, 1]", "uniform int[] pointIndices = [3]\nuniform vector3f[] offsets = [(0, 0, 4)]", ""));
    assert_one_warning(s, "bad-blend-shape", "3 points");
    assert_near(test_tip(s), 1, 0, 0);
}

static void a_subdivided_skin_follows_its_cage(void **state)
{
    test_scene *s = *state;
    s->options.subdivide = 1;
    test_scene_load(s, KICKER(ON_KNEE));
    assert_non_null(test_corner_at(s, 0.5, 0, 2.5));
}

static void skins_fail_cleanly_at_every_allocation(void **state)
{
    test_every_allocation(test_extract_and_release, CROWD);
    test_every_allocation(test_extract_and_release, FACE(RISING, BETWEEN, TURNED_OVER));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_skeleton_without_animation_stands_at_rest),
        SCENE_TEST(joints_turn_between_keys_and_carry_their_children),
        SCENE_TEST(a_mesh_has_its_own_joint_order_and_bind_transform),
        SCENE_TEST(rigid_bindings_are_inherited_by_meshes_and_shapes),
        SCENE_TEST(the_eight_strongest_influences_are_kept_and_normalised),
        SCENE_TEST(a_tiny_bind_pose_is_enlarged_for_lite),
        SCENE_TEST(a_bad_skin_costs_only_what_it_must),
        SCENE_TEST(a_skin_is_hidden_with_its_mesh_and_not_its_skeleton),
        SCENE_TEST(instanced_characters_share_geometry_and_may_move_apart),
        SCENE_TEST(skinned_prototypes_move_or_else_hold_their_pose),
        SCENE_TEST(a_sparse_blend_shape_has_its_weight_and_normals),
        SCENE_TEST(in_betweens_bend_the_path_and_the_ends_go_on),
        SCENE_TEST(blend_shapes_apply_before_the_skin),
        SCENE_TEST(blend_shapes_past_the_budget_are_baked),
        SCENE_TEST(a_blend_shape_that_does_not_fit_moves_nothing),
        SCENE_TEST(a_subdivided_skin_follows_its_cage),
        SCENE_TEST(skins_fail_cleanly_at_every_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

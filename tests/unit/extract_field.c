/* Files with the traits that trip importers in the field. Each folder's EXPECT.md gives the right result. */
#include <math.h>

#include "support/scene.h"

typedef struct expectation {
    const char *file;
    size_t triangles;
    double area; /* 0 if it is not stated */
    size_t point_count;
    double points[4][3];
} expectation;

static const expectation places[] = {
    {"comments-and-strings/scene.usda", 2, 0, 2, {{1, 0, -0.25}, {3, 1, -0.25}}},
    {"concave-polygon/scene.usda", 6, 13.5},
    {"facevarying-normals/scene.usda", 3, 10.5},
    {"geomsubset-materials/scene.usda", 4, 5.5},
    {"guide-purpose-colliders/scene.usda", 4},
    {"indexed-facevarying-uv/scene.usda", 3, 4.5},
    {"instanceable-references/scene.usda", 8, 0, 4, {{7, 0, 1}, {5, 0, 4}, {0, 6, 1}, {-1, 4, 1}}},
    {"left-handed-facevarying-uv/scene.usda", 2, 3.5},
    {"pivot-invert-ops/scene.usda", 4, 0, 4, {{14, -2, 0}, {14, 0, 0}, {11, -2, 0}, {14, -2, 3}}},
    {"point-instancer-prototypes/scene.usda", 9, 0, 4, {{12, 0, 0}, {3, 10, 0}, {0, 12, 0}, {4, 0, 10}}},
    {"reset-xform-stack/scene.usda", 1, 0, 3, {{0, 2, 0}, {3, 2, 0}, {0, 3, 0}}},
    {"several-variant-sets/scene.usda", 4, 0, 2, {{3, 0, 5}, {1, 0, 8}}},
    {"sublayer-over-payload/scene.usda", 4, 0, 2, {{3, 0, 7}, {1, 0, 10}}},
    {"time-sampled-only-mesh/scene.usda", 2, 0, 2, {{3, 0, 0}, {2, 1, 0}}},
    {"usdz-reference-list/scene.usdz", 7},
    {"z-up-centimetres/scene.usda", 4, 0, 2, {{200, 50, 0}, {0, 50, 300}}},
};

static test_scene *load(void **state, const char *file)
{
    char path[200] = "field/";
    test_scene *s = test_scene_load_file(*state, strncat(path, file, 100));
    assert_int_equal(test_warning_count(s), 0);
    return s;
}

static void everything_is_drawn_in_its_place(void **state)
{
    for (const expectation *e = places; e < places + SC_COUNT(places); e++) {
        test_scene *s = load(state, e->file);
        double area = 0;
        for (size_t i = 0; i < s->triangle_count; i++)
            area +=
                hypot(hypot(s->triangles[i].front[0], s->triangles[i].front[1]), s->triangles[i].front[2]);
        if (s->triangle_count != e->triangles || (e->area && fabs(area - e->area) > 1e-6))
            fail_msg("%s has %zu triangles of area %g", e->file, s->triangle_count, area);
        for (size_t i = 0; i < e->point_count; i++)
            if (!test_corner_at(s, e->points[i][0], e->points[i][1], e->points[i][2]))
                fail_msg("%s lacks point %zu", e->file, i);
    }
}

static void concave_left_handed_and_mirrored_faces_keep_their_front(void **state)
{
    static const char *const files[] = {"concave-polygon/scene.usda", "left-handed-facevarying-uv/scene.usda",
                                        "mirrored-instancer/scene.usda"};
    for (size_t i = 0; i < SC_COUNT(files); i++) {
        test_scene *s = load(state, files[i]);
        for (size_t k = 0; k < s->triangle_count; k++)
            assert_true(s->triangles[k].front[2] > 0);
    }
    const scrim_extract_statistics *wings = scrim_extraction_statistics(((test_scene *)*state)->extraction);
    assert_true(wings->instances == 2 && wings->bounds_min[0] == -4 && wings->bounds_max[0] == 4);
}

static void corners_keep_their_own_uvs_and_normals(void **state)
{
    assert_near(test_corner_at(load(state, "left-handed-facevarying-uv/scene.usda"), 2, 1, 0)->st, 0.75, 0.5);
    assert_near(test_corner_at(load(state, "time-sampled-only-mesh/scene.usda"), 2, 1, 0)->st, 0.75, 0.5);
    test_scene *s = load(state, "indexed-facevarying-uv/scene.usda");
    assert_near(test_corner_at(s, 2, 0, 0)->st, 0.5, 0);
    assert_near(s->triangles[2].corners[0].st, 0.75, 0);
    load(state, "facevarying-normals/scene.usda");
    assert_near(test_corner_at(s, 3, 0, 0)->normal, 0.6, 0, 0.8);
    assert_near(s->triangles[2].corners[2].normal, 0.6, 0.8, 0);
}

static void subsets_and_descendants_get_their_materials(void **state)
{
    test_scene *s = load(state, "geomsubset-materials/scene.usda");
    double areas[3] = {0};
    for (size_t i = 0; i < 3 * s->triangle_count; i++)
        areas[i % 3] += test_base_color(s, &s->triangles[i / 3])[i % 3] * s->triangles[i / 3].front[2];
    assert_near(areas, 1.5, 3, 1);
    load(state, "inherited-material-binding/scene.usda");
    assert_near(test_base_color(s, test_triangle_of(s, "Sleeve")), 1, 0, 0);
    assert_near(test_base_color(s, test_triangle_of(s, "Badge")), 0, 1, 0);
}

static void a_threshold_cuts_out_and_does_not_blend(void **state)
{
    const sc_material_record *m = load(state, "alpha-cutout/scene.usda")->triangles[0].material;
    assert_true(m->cutoff == 0.4F && m->flags == 0 && m->channels[TEST_OPACITY] == 3);
}

static void packed_channels_are_read_raw(void **state)
{
    test_scene *s = load(state, "packed-texture-channels/scene.usdz");
    assert_near(s->triangles[0].material->channels + TEST_METALLIC, 0, 1, 2);
    assert_int_equal(test_texture(s, s->triangles, TEST_ROUGHNESS)->color_space, SC_RECORD_RAW);
}

static void a_transform_is_stated_by_its_own_values(void **state)
{
    test_scene *s = load(state, "texture-transform-2d/scene.usda");
    assert_near(test_floats(s, test_texture(s, s->triangles, TEST_BASE)->uv_transform_at, 5), 2, 3, 0.25, 0.5,
                M_PI / 2);
}

static void images_of_one_name_in_a_package_stay_apart(void **state)
{
    test_scene *s = load(state, "usdz-nested-layer-textures/scene.usdz");
    assert_int_not_equal(test_texture(s, s->triangles, TEST_BASE)->image.at,
                         test_texture(s, &s->triangles[s->triangle_count - 1], TEST_BASE)->image.at);
}

static void units_and_rates_are_the_stage_s(void **state)
{
    const sc_scene_record *header = test_record(load(state, "z-up-centimetres/scene.usda"), SC_OP_SCENE, 0);
    assert_true(header->z_up == 1 && header->meters_per_unit == 0.01F);
    header = test_record(load(state, "time-codes-per-second/scene.usda"), SC_OP_SCENE, 0);
    assert_true(header->time_codes_per_second == 120);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(everything_is_drawn_in_its_place),
        SCENE_TEST(concave_left_handed_and_mirrored_faces_keep_their_front),
        SCENE_TEST(corners_keep_their_own_uvs_and_normals),
        SCENE_TEST(subsets_and_descendants_get_their_materials),
        SCENE_TEST(a_threshold_cuts_out_and_does_not_blend),
        SCENE_TEST(packed_channels_are_read_raw),
        SCENE_TEST(a_transform_is_stated_by_its_own_values),
        SCENE_TEST(images_of_one_name_in_a_package_stay_apart),
        SCENE_TEST(units_and_rates_are_the_stage_s),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

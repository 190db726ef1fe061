/* From a grid's objects to a layer, and to a live document. */
#include <jansson.h>

#include "region.h"
#include "scrim/grid_mesh.h"

#define CRATE "/Grid/Old_crate_7"

typedef struct session {
    test_region region;
    scrim_context *context;
    scrim_grid_importer *importer;
} session;

static void start(session *s, scrim_context *context)
{
    s->context = context;
    test_region_start(&s->region, context);
    scrim_grid_importer_options options = test_region_options(&s->region);
    assert_ok(scrim_grid_importer_create(context, &options, &s->importer, NULL));
}

static void stop(session *s)
{
    scrim_grid_importer_release(s->importer);
    sc_arena_release(&s->region.arena);
}

static scrim_status add_crate(scrim_grid_importer *importer, unsigned first, unsigned third)
{
    scrim_grid_extra extra = {
        .materials = {test_uuid(first), [2] = test_uuid(third)}, .has_probe = true, .probe = {1.5F, 12, 3}};
    return scrim_grid_importer_update(importer,
                                      &SCRIM_GRID_UPDATE(.local_id = 7, .name = "Old \"crate\"",
                                                         .position = {1, 2, 3}, .rotation = {0, 0.6, 0, 0.8},
                                                         .scale = {2, 3, 4}, .mesh = test_uuid(REGION_MESH),
                                                         .extra = &extra),
                                      NULL);
}

static void override(session *s, uint32_t local_id, uint32_t face, scrim_grid_override patch)
{
    scrim_grid_overrides overrides = {.local_id = local_id, .listed = UINT64_C(1) << face};
    overrides.faces[face] = patch;
    assert_ok(scrim_grid_importer_override(s->importer, &overrides, NULL));
}

static scrim_stage *compose(session *s)
{
    scrim_layer *layer;
    scrim_error error;
    if (scrim_grid_importer_layer(s->importer, &layer, &error) != SCRIM_OK)
        fail_msg("%s", error.message);
    scrim_stage *stage = test_stage_of(s->context, layer);
    scrim_layer_release(layer);
    return stage;
}

static void each_part_has_its_place(void **state)
{
    session s;
    start(&s, *state);
    scrim_grid_override patch = {SCRIM_GRID_FIELD_ROUGHNESS, scrim_grid_material_default()};
    patch.values.roughness = 0.125F;
    override(&s, 7, 0, patch);
    assert_ok(add_crate(s.importer, REGION_RED, REGION_TILED));
    scrim_stage *stage = compose(&s);
    assert_int_equal(s.region.warning_count, 0);
    assert_int_equal(s.region.fetches, 4);

    assert_close(test_number(scrim_stage_prim(stage, CRATE), "xformOp:orient", 1), 0.6);
    assert_close(test_number(scrim_stage_prim(stage, CRATE "/Mesh"), "xformOp:scale", 2), 4);
    assert_close(test_number(scrim_stage_prim(stage, CRATE "/Mesh"), "primvars:st", 5), 1);
    assert_close(test_number(scrim_stage_prim(stage, CRATE "/Mesh/Face2"), "indices", 0), 1);
    assert_false(scrim_prim_exists(scrim_stage_prim(stage, CRATE "/Mesh/Face1")));
    assert_close(test_number(scrim_stage_prim(stage, CRATE "/Probe"), "grid:probe:clipDistance", 0), 12);

    scrim_prim surface = test_shader(stage, CRATE "/Mesh/Face0", "Surface");
    assert_close(test_number(surface, "inputs:roughness", 0), 0.125);
    assert_close(test_number(surface, "inputs:metallic", 0), 1);
    assert_close(test_number(surface, "inputs:diffuseColor", 1), 0);
    surface = test_shader(stage, CRATE "/Mesh/Face2", "Surface");
    assert_close(test_number(surface, "inputs:opacityThreshold", 0), 0.3);
    assert_contains(test_target(surface, "inputs:opacity"), "/BaseColor.outputs:a");
    assert_contains(test_target(surface, "inputs:occlusion"), "Metallic.outputs:r");
    assert_contains(test_target(surface, "inputs:metallic"), "Metallic.outputs:b");
    assert_close(
        test_number(test_shader(stage, CRATE "/Mesh/Face2", "OcclusionRoughnessMetallic"), "inputs:scale", 1),
        0.25);
    assert_close(test_number(test_shader(stage, CRATE "/Mesh/Face2", "Normal"), "inputs:bias", 1), -1);
    scrim_stage_release(stage);
    stop(&s);
}

/* Under an uneven scale, renderers would bend its normal map. */
static void a_sheet_is_scaled_evenly(void **state)
{
    session s;
    start(&s, *state);
    const scrim_grid_mesh_face face = {3, 3, (float[]){-0.5F, -0.5F, 0, 0.5F, -0.5F, 0, 0, 0.5F, 0},
                                       .indices = (uint16_t[]){0, 1, 2}, .normalized_scale = {4, 6, 0.06F}};
    assert_ok(scrim_grid_mesh_write(*state, &(scrim_grid_mesh){{{1, &face, NULL}}}, test_output(), NULL));
    s.region.assets[REGION_MESH] = test_written();
    assert_ok(add_crate(s.importer, REGION_RED, REGION_RED));
    scrim_stage *stage = compose(&s);
    for (size_t k = 0; k < 3; k++)
        assert_close(test_number(scrim_stage_prim(stage, CRATE "/Mesh"), "xformOp:scale", k), 0.5);
    assert_close(test_number(scrim_stage_prim(stage, CRATE "/Mesh"), "extent", 4), 3);
    scrim_stage_release(stage);
    stop(&s);
}

/* Imports each transform, and then exports the result. */
static void the_transform_vectors_hold_both_ways(void **state)
{
    session s;
    start(&s, *state);
    assert_ok(add_crate(s.importer, REGION_TILED, REGION_RED));
    json_t *root = json_load_file(VECTORS "usd/transform2d.json", 0, NULL),
           *cases = json_object_get(root, "cases");
    assert_true(json_array_size(cases) > 3);
    for (size_t i = 0; i < json_array_size(cases); i++) {
        double g[5], u[5];
        assert_ok(json_unpack(json_array_get(cases, i), "{s:{s:[FF],s:[FF],s:F},s:{s:[FF],s:[FF],s:F}}",
                              "grid", "offset", g, g + 1, "scale", g + 2, g + 3, "rotation", g + 4, "usd",
                              "translation", u, u + 1, "scale", u + 2, u + 3, "rotation", u + 4));
        scrim_grid_override patch = {0, scrim_grid_material_default()};
        patch.values.transforms[0] =
            (scrim_grid_transform){{(float)g[0], (float)g[1]}, {(float)g[2], (float)g[3]}, (float)g[4]};
        override(&s, 7, 0, patch);
        scrim_stage *stage = compose(&s);
        scrim_prim shader = test_shader(stage, CRATE "/Mesh/Face0", "BaseColorTransform");
        for (size_t k = 0; k < 5; k++) {
            const char *input =
                (const char *[]){"inputs:translation", "inputs:scale", "inputs:rotation"}[k / 2];
            assert_close(scrim_prim_exists(shader) ? test_number(shader, input, k % 2) : k / 2 == 1, u[k]);
        }

        scrim_grid_folder *folder;
        sc_grid_manifest manifest;
        assert_ok(scrim_grid_export(stage, NULL, &folder, NULL));
        test_read_manifest(&s.region.arena, folder, &manifest);
        const scrim_grid_override *back = manifest.objects[0].faces[0].patch;
        scrim_grid_transform t = back ? back->values.transforms[0] : (scrim_grid_transform){.scale = {1, 1}};
        for (size_t k = 0; k < 4; k++)
            assert_close(k < 2 ? t.offset[k] : t.scale[k - 2], g[k]);
        assert_close(t.rotation, g[4]);
        assert_close(manifest.objects[1].probe->ambiance, 1.5);
        assert_close(manifest.objects[1].scale[1], 3);
        scrim_grid_folder_release(folder);
        scrim_stage_release(stage);
    }
    json_decref(root);
    stop(&s);
}

static void a_missing_or_damaged_asset_costs_only_itself(void **state)
{
    session s;
    start(&s, *state);
    assert_ok(add_crate(s.importer, REGION_ABSENT, REGION_TILED));
    s.region.assets[REGION_TEXTURE].size /= 2;
    scrim_stage *stage = compose(&s);
    assert_int_equal(s.region.warning_count, 2);
    assert_contains(s.region.warning, CRATE ": texture 5c810002-0a1b-4c2d-8e3f-0123456789ab: byte ");
    assert_string_equal(test_target(scrim_stage_prim(stage, CRATE "/Mesh/Face0"), "material:binding"), "");
    scrim_prim surface = test_shader(stage, CRATE "/Mesh/Face2", "Surface");
    assert_close(test_number(surface, "inputs:diffuseColor", 1), 0.5);
    assert_close(test_number(surface, "inputs:emissiveColor", 1), 0);
    scrim_stage_release(stage);

    /* Another object's news brings the asset to both. */
    s.region.assets[REGION_ABSENT] = s.region.assets[REGION_RED];
    scrim_grid_extra extra = {.materials = {test_uuid(REGION_ABSENT)}};
    assert_ok(
        scrim_grid_importer_update(s.importer, &SCRIM_GRID_UPDATE(.local_id = 8, .extra = &extra), NULL));
    stage = compose(&s);
    assert_true(scrim_prim_exists(test_shader(stage, CRATE "/Mesh/Face0", "Surface")));
    assert_true(scrim_prim_exists(test_shader(stage, "/Grid/Object_8/Mesh/Face0", "Surface")));
    scrim_stage_release(stage);
    stop(&s);
}

static void random_news(session *s, uint64_t *seed)
{
    enum { IDS = 6 };
    /* Names that differ while their prims' do not, and ones that a document must quote. */
    static const char *const names[] = {"Б", "A", "A", "A!", "\"A\"\\\n", "A", "?", "Object"};
    uint32_t id = 1 + (uint32_t)(test_random(seed) % IDS);
    uint64_t dice = test_random(seed);
    if (dice % 8 == 0) {
        scrim_grid_importer_remove(s->importer, id);
    } else if (dice % 8 < 3) {
        scrim_grid_override patch = {SCRIM_GRID_FIELD_DOUBLE_SIDED | SCRIM_GRID_FIELD_ALPHA_MODE,
                                     scrim_grid_material_default()};
        patch.values.double_sided = dice >> 8 & 1;
        patch.values.alpha_mode = (scrim_grid_alpha_mode)((dice >> 9) % 3);
        patch.values.transforms[1].rotation = (float)(dice >> 12 & 1);
        override(s, id, dice >> 13 & 2, patch);
    } else {
        scrim_grid_extra extra = {.has_probe = dice >> 8 & 1, .probe = {(float)(dice >> 9 & 1), 2, 1}};
        for (size_t face = 0; face < 3; face++)
            if (test_random(seed) % 4)
                extra.materials[face] = test_uuid(REGION_RED + (unsigned)(test_random(seed) % 3));
        scrim_grid_update update =
            SCRIM_GRID_UPDATE(.local_id = id, .parent = dice >> 10 & 1 ? 0 : (uint32_t)((dice >> 32) % IDS),
                              .name = names[dice >> 11 & 7], .position = {(double)(dice >> 14 & 1), 2, -3},
                              .rotation = {0.1, 0.5, -0.7, 0.5},
                              .scale = {1, 2, (double)(3 + (dice >> 15 & 1))},
                              .mesh = dice >> 16 & 3 ? test_uuid(REGION_MESH) : (scrim_uuid){{0}},
                              .extra = dice >> 18 & 3 ? &extra : NULL);
        assert_ok(scrim_grid_importer_update(s->importer, &update, NULL));
    }
}

/* Exporting gives what a stage draws, in the grid's space, whatever its units and however it is composed. */
static void assert_same_look(session *s, const scrim_stage *live, const scrim_stage *whole)
{
    size_t live_count = 0, whole_count = 0;
    for (scrim_prim p = scrim_stage_prim(live, "/"); scrim_prim_exists(p = scrim_prim_next(p));)
        live_count++;
    for (scrim_prim p = scrim_stage_prim(whole, "/"); scrim_prim_exists(p = scrim_prim_next(p));
         whole_count++)
        assert_string_equal(scrim_prim_type(scrim_stage_prim(live, scrim_prim_path(p))), scrim_prim_type(p));
    assert_int_equal(live_count, whole_count);

    sc_grid_manifest m[2];
    for (size_t i = 0; i < 2; i++) {
        scrim_grid_folder *folder;
        assert_ok(scrim_grid_export(i ? live : whole, NULL, &folder, NULL));
        test_read_manifest(&s->region.arena, folder, &m[i]);
        scrim_grid_folder_release(folder);
    }
    assert_int_equal(m[0].object_count, m[1].object_count);
    for (const sc_grid_prim *a = m[0].objects; a < m[0].objects + m[0].object_count; a++) {
        bool found = false;
        for (const sc_grid_prim *b = m[1].objects; b < m[1].objects + m[1].object_count; b++) {
            bool same = strcmp(a->name, b->name) == 0 && sc_uuid_equal(a->mesh, b->mesh) &&
                        a->face_count == b->face_count && !a->probe == !b->probe &&
                        (!a->probe || a->probe->ambiance == b->probe->ambiance);
            double agreement = 0;
            for (size_t k = 0; k < 4; k++)
                agreement += a->rotation[k] * b->rotation[k];
            for (size_t k = 0; k < 3; k++)
                same &= fabs(a->position[k] - b->position[k]) + fabs(a->scale[k] - b->scale[k]) < 1e-4;
            for (size_t k = 0; same && k < a->face_count; k++)
                same = sc_uuid_equal(a->faces[k].material, b->faces[k].material) &&
                       !a->faces[k].patch == !b->faces[k].patch;
            found |= same && fabs(agreement) > 1 - 1e-6;
        }
        assert_true(found);
    }
}

static void follow(scrim_context *context, const char *metadata, uint64_t seed)
{
    session s;
    start(&s, context);
    scrim_registry *registry;
    scrim_document *document;
    test_save("live.usda", metadata);
    assert_ok(scrim_registry_create(context, NULL, &registry, NULL));
    assert_ok(scrim_document_open(registry, "live.usda", 0, &document, NULL));
    for (size_t step = 0; step < 20; step++) {
        for (uint64_t i = test_random(&seed) % 4; i < 4; i++)
            random_news(&s, &seed);
        scrim_error error;
        if (scrim_grid_importer_apply(s.importer, document, &error) != SCRIM_OK)
            fail_msg("%s", error.message);
        assert_null(scrim_stage_diagnostic(scrim_document_stage(document), 0));
        scrim_stage *whole = compose(&s);
        assert_same_look(&s, scrim_document_stage(document), whole);
        scrim_stage_release(whole);
    }
    assert_ok(scrim_document_text(document, SCRIM_LAYER_ROOT, test_output(), NULL));
    assert_null(strstr(test_written().data, "Grid"));
    scrim_registry_release(registry);
    stop(&s);
}

static void a_live_document_keeps_up_with_a_fresh_import(void **state)
{
    follow(*state, "#usda 1.0\n", 1);
    follow(*state, "#usda 1.0\n(\nupAxis = \"Z\"\nmetersPerUnit = 1\n)\n", 2);
    follow(*state, "#usda 1.0\n(\nupAxis = \"Z\"\nmetersPerUnit = 0.3048\n)\n", 3);
}

static void only_changes_become_ops(void **state)
{
    session s;
    start(&s, *state);
    scrim_registry *registry;
    scrim_document *document;
    test_save("live.usda", "#usda 1.0\n");
    assert_ok(scrim_registry_create(*state, NULL, &registry, NULL));
    assert_ok(scrim_document_open(registry, "live.usda", 0, &document, NULL));
    assert_ok(add_crate(s.importer, REGION_RED, REGION_TILED));
    assert_ok(scrim_grid_importer_apply(s.importer, document, NULL));
    uint64_t generation = scrim_document_generation(document);
    assert_ok(add_crate(s.importer, REGION_RED, REGION_TILED));
    assert_ok(scrim_grid_importer_apply(s.importer, document, NULL));
    assert_int_equal(scrim_document_generation(document), generation);
    assert_ok(add_crate(s.importer, REGION_TILED, REGION_TILED));
    assert_ok(scrim_grid_importer_apply(s.importer, document, NULL));
    assert_int_equal(scrim_document_generation(document),
                     generation + 3); /* a binding, and the red material goes */
    assert_int_equal(s.region.fetches, 4);
    stop(&s);

    /* A later session replaces what this one left. */
    start(&s, *state);
    assert_ok(scrim_grid_importer_apply(s.importer, document, NULL));
    assert_false(scrim_prim_exists(scrim_stage_prim(scrim_document_stage(document), CRATE)));
    stop(&s);
    start(&s, *state);
    assert_ok(scrim_document_create(registry, "own", BYTES("#usda 1.0\ndef \"Grid\" {}\n"), &document, NULL));
    assert_refused(scrim_grid_importer_apply(s.importer, document, &error), SCRIM_ERROR_CONFLICT,
                   "/Grid of its own");
    assert_ok(add_crate(s.importer, REGION_RED, REGION_RED));
    assert_ok(scrim_document_create(registry, "nowhere", (scrim_bytes){0}, &document, NULL));
    assert_refused(scrim_grid_importer_apply(s.importer, document, &error), SCRIM_ERROR_NOT_FOUND,
                   "must find the stored files");
    scrim_registry_release(registry);
    stop(&s);
}

static scrim_status import_both_ways(scrim_context *context, const void *region)
{
    scrim_grid_importer_options options = test_region_options((test_region *)region);
    scrim_grid_importer *importer;
    scrim_layer *layer = NULL;
    scrim_registry *registry = NULL;
    scrim_document *document;
    SC_TRY(scrim_grid_importer_create(context, &options, &importer, NULL));
    scrim_status status = add_crate(importer, REGION_RED, REGION_TILED);
    status = status ? status : scrim_grid_importer_layer(importer, &layer, NULL);
    status = status ? status : scrim_registry_create(context, NULL, &registry, NULL);
    status = status ? status : scrim_document_open(registry, "live.usda", 0, &document, NULL);
    assert_true(status != SCRIM_OK || !sc_mark(context));
    status = status ? status : scrim_grid_importer_apply(importer, document, NULL);
    /* A document does without what it allocates once a batch is in. */
    if (status == SCRIM_OK && sc_mark(context)) {
        assert_true(
            scrim_prim_exists(test_shader(scrim_document_stage(document), CRATE "/Mesh/Face2", "Emissive")));
        status = SCRIM_ERROR_MEMORY;
    }
    scrim_registry_release(registry);
    scrim_layer_release(layer);
    scrim_grid_importer_release(importer);
    return status;
}

static void any_allocation_may_be_refused(void **state)
{
    test_region region;
    test_region_start(&region, *state);
    test_save("live.usda", "#usda 1.0\n");
    test_every_allocation(import_both_ways, &region);
    assert_int_equal(region.warning_count, 0);
    sc_arena_release(&region.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {FOLDER_TEST(each_part_has_its_place),
                                       FOLDER_TEST(a_sheet_is_scaled_evenly),
                                       FOLDER_TEST(the_transform_vectors_hold_both_ways),
                                       FOLDER_TEST(a_missing_or_damaged_asset_costs_only_itself),
                                       FOLDER_TEST(a_live_document_keeps_up_with_a_fresh_import),
                                       FOLDER_TEST(only_changes_become_ops),
                                       FOLDER_TEST(any_allocation_may_be_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Which material each face has: extra parameters, an object's state, and a folder's manifest. */
#include "grid/folder.h"
#include "support.h"

static void extra_parameters_keep_unknown_records(void **state)
{
    (void)state;
    scrim_bytes mixed = test_load("grid/extra/mixed.bin");
    scrim_grid_extra extra;
    for (size_t size = 0; size < mixed.size; size++)
        assert_refused(scrim_grid_extra_read((scrim_bytes){mixed.data, size}, &extra, NULL, &error),
                       SCRIM_ERROR_FORMAT, "truncated");
    assert_ok(scrim_grid_extra_read(mixed, &extra, NULL, NULL));
    scrim_grid_record last = extra.records[3]; /* 0x80 still goes last */
    extra.records[3] = extra.records[2];
    extra.records[2] = last;
    assert_ok(scrim_grid_extra_write(&extra, test_output(), NULL));
    assert_same_bytes(test_written(), mixed);
    free((void *)mixed.data);
}

static void extra_parameters_stay_within_their_sizes(void **state)
{
    (void)state;
    scrim_grid_extra extra = {0};
    size_t consumed;
    for (unsigned face = 0; face < 14; face++)
        extra.materials[3 * face] = test_uuid(face);
    assert_ok(scrim_grid_extra_write(&extra, test_output(), NULL));
    assert_int_equal(test_written().size, 246);
    extra.materials[44] = test_uuid(44);
    assert_refused(scrim_grid_extra_write(&extra, test_output(), &error), SCRIM_ERROR_LIMIT, "263 bytes");

    assert_refused(scrim_grid_extra_read(BYTES("\1\x80\0\2\0\0\0\1\0"), &extra, NULL, &error),
                   SCRIM_ERROR_FORMAT, "byte 1: record 0x80");
    assert_refused(scrim_grid_extra_read(BYTES("\1\x90\0\1\0\0\0\1"), &extra, NULL, &error),
                   SCRIM_ERROR_FORMAT, "byte 1: record 0x90");
    assert_ok(scrim_grid_extra_read(BYTES("\1\x90\0\12\0\0\0\0\0\xC0\x7F\0\0\x80\x7F\4?rest"), &extra,
                                    &consumed, NULL));
    assert_int_equal(consumed, 17);
    assert_true(extra.has_probe && extra.probe.ambiance == 0 && extra.probe.clip_distance == 1024 &&
                extra.probe.flags == 4);
}

/* P gives parameters, A the asset, O overrides, and C other overrides that O must clear. */
static scrim_status tell(scrim_context *context, scrim_grid_library *library, scrim_grid_object *object,
                         const char *order)
{
    scrim_grid_material asset = scrim_grid_material_default();
    scrim_grid_extra extra = {.materials = {[1] = test_uuid(1), [2] = test_uuid(2), [44] = test_uuid(1)}};
    scrim_grid_overrides overrides;
    asset.metallic = asset.roughness = 0.5F;
    for (; *order; order++) {
        if (*order == 'P') {
            SC_TRY(scrim_grid_object_set_extra(object, &extra, NULL));
        } else if (*order == 'A') {
            SC_TRY(scrim_grid_library_set(library, test_uuid(1), &asset, NULL));
        } else {
            SC_TRY(scrim_grid_overrides_read(context,
                                             *order == 'O'
                                                 ? BYTES("{'id':i1,'te':[i44,i0],'od':[{'rf':r1},{'rf':r0}]}")
                                                 : BYTES("{'id':i1,'te':[i1],'od':[{'mf':r0}]}"),
                                             &overrides, NULL));
            SC_TRY(scrim_grid_object_set_overrides(object, &overrides, NULL));
        }
    }
    return SCRIM_OK;
}

static scrim_status end_alike(scrim_context *context, const void *order)
{
    scrim_grid_library *library = scrim_grid_library_create(context);
    scrim_grid_object *object = library ? scrim_grid_object_create(library) : NULL;
    scrim_status status = object ? tell(context, library, object, order) : SCRIM_ERROR_MEMORY;
    if (status == SCRIM_OK) {
        scrim_grid_material material;
        scrim_uuid id;
        assert_int_equal(scrim_grid_object_face(object, 44, NULL, &material), SCRIM_GRID_FACE_READY);
        assert_true(material.roughness == 1 && material.metallic == 0.5F);
        assert_int_equal(scrim_grid_object_face(object, 1, NULL, &material), SCRIM_GRID_FACE_READY);
        assert_true(material.roughness == 0.5F && material.metallic == 0.5F);
        assert_int_equal(scrim_grid_object_face(object, 2, &id, NULL), SCRIM_GRID_FACE_WAITING);
        assert_true(sc_uuid_equal(id, test_uuid(2)));
        assert_int_equal(scrim_grid_object_face(object, 0, NULL, NULL), SCRIM_GRID_FACE_CLASSIC);
        assert_int_equal(scrim_grid_object_face(object, 65, NULL, NULL), SCRIM_GRID_FACE_CLASSIC);
        assert_ok(scrim_grid_object_set_extra(object, &(scrim_grid_extra){0}, NULL));
        assert_int_equal(scrim_grid_object_face(object, 1, NULL, NULL), SCRIM_GRID_FACE_CLASSIC);
    }
    scrim_grid_object_release(object);
    scrim_grid_library_release(library);
    return status;
}

static void the_order_of_arrival_does_not_matter(void **state)
{
    static const char *const orders[] = {"PAO", "POA", "APO", "AOP", "OPA", "OAP", "PACO", "COAP", "OCOPAPA"};
    for (size_t i = 0; i < SC_COUNT(orders); i++)
        assert_ok(end_alike(*state, orders[i]));
    test_every_allocation(end_alike, "PACO");
}

static scrim_status rewrite_manifest(scrim_context *context, const void *text)
{
    sc_arena arena = SC_ARENA(context);
    sc_grid_manifest manifest;
    scrim_status status = sc_grid_manifest_read(&arena, *(const scrim_bytes *)text, &manifest, NULL);
    if (status == SCRIM_OK) {
        const scrim_grid_override *patch = manifest.objects[0].faces[0].patch;
        scrim_grid_extra extra;
        sc_grid_prim_extra(&manifest.objects[0], &extra);
        assert_true(sc_uuid_equal(extra.materials[3], test_uuid(0x41)) && !extra.has_probe);
        assert_true(patch->fields == (SCRIM_GRID_FIELD_METALLIC | SCRIM_GRID_FIELD_ROUGHNESS) &&
                    patch->values.metallic == 1);
        status = sc_grid_manifest_write(context, &manifest, test_output(), NULL);
    }
    sc_arena_release(&arena);
    return status;
}

static void a_manifest_is_rewritten_exactly(void **state)
{
    scrim_bytes text = test_load("grid/folder/manifest.json");
    assert_ok(rewrite_manifest(*state, &text));
    assert_same_bytes(test_written(), text);
    test_every_allocation(rewrite_manifest, &text);
    free((void *)text.data);
}

#define OBJECTS(list) "{\"format\":\"scrim-grid\",\"version\":1,\"objects\":[" list "]}"

static void a_bad_manifest_is_refused_with_its_place(void **state)
{
    static const char *const cases[][2] = {
        {"{\n]", "byte 3: JSON, line 2"},
        {"{}", "\"format\": \"scrim-grid\""},
        {"{\"format\":\"scrim-grid\",\"version\":2}", "version 2, and this scrim reads up to 1"},
        {OBJECTS("{\"localId\":1},{\"localId\":1}"), "objects[1]: localId"},
        {OBJECTS("{\"localId\":1,\"parent\":1}"), "objects[0]: parent"},
        {OBJECTS("{\"localId\":1,\"mesh\":\"../a\"}"), "mesh is not a UUID"},
        {OBJECTS("{\"localId\":1,\"scale\":[1,2]}"), "scale is not 3 numbers"},
        {OBJECTS("{\"localId\":1,\"probe\":{\"ambiance\":101}}"), "ambiance"},
        {OBJECTS("{\"localId\":1,\"faces\":[{\"face\":45}]}"), "objects[0]: faces[0]: face is not"},
        {OBJECTS("{\"localId\":1,\"faces\":[{\"face\":4},{\"face\":4}]}"),
         "faces[1]: face is missing or repeated"},
        {OBJECTS("{\"localId\":1,\"faces\":[{\"face\":4,\"override\":{}}]}"),
         "faces[0]: override: asset.version"},
    };
    sc_arena arena = SC_ARENA(*state);
    for (size_t i = 0; i < SC_COUNT(cases); i++)
        assert_refused(sc_grid_manifest_read(&arena, TEXT_BYTES(cases[i][0]), &(sc_grid_manifest){0}, &error),
                       SCRIM_ERROR_FORMAT, cases[i][1]);
    sc_arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extra_parameters_keep_unknown_records),
        cmocka_unit_test(extra_parameters_stay_within_their_sizes),
        CONTEXT_TEST(the_order_of_arrival_does_not_matter),
        CONTEXT_TEST(a_manifest_is_rewritten_exactly),
        CONTEXT_TEST(a_bad_manifest_is_refused_with_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Material assets and overrides, written and read back. command.c runs the vectors. */
#include <jansson.h>
#include <math.h>

#include "grid/gltf.h"
#include "support.h"

static float random_float(uint64_t *seed, float usual, bool unit)
{
    uint64_t bits = test_random(seed);
    float share = (float)(bits >> 40) / (1 << 24);
    return bits % 2 ? usual : unit ? share : ldexpf(share - 0.5F, (int)(bits >> 8 & 63) - 32);
}

static scrim_grid_override random_patch(uint64_t *seed)
{
    scrim_grid_override patch = {test_random(seed) % 128, scrim_grid_material_default()};
    scrim_grid_material *values = &patch.values;
    for (const sc_grid_factor *f = sc_grid_factors; f < sc_grid_factors + SC_GRID_FACTORS; f++)
        for (uint32_t i = 0; patch.fields & f->field && i < f->count; i++)
            sc_grid_numbers(values, f)[i] = random_float(seed, sc_grid_numbers(values, f)[i], f->count == 1);
    values->alpha_mode = patch.fields & SCRIM_GRID_FIELD_ALPHA_MODE ? test_random(seed) % 3 : 0;
    values->double_sided = patch.fields & SCRIM_GRID_FIELD_DOUBLE_SIDED && test_random(seed) % 2;
    for (size_t slot = 0; slot < SCRIM_GRID_SLOTS; slot++) {
        uint64_t choice = test_random(seed);
        if (choice & 1)
            values->textures[slot] = test_uuid(choice >> 48);
        if (choice & 2)
            values->transforms[slot] =
                (scrim_grid_transform){{random_float(seed, 0, false), random_float(seed, 0, false)},
                                       {random_float(seed, 1, false), random_float(seed, 1, false)},
                                       random_float(seed, 0, false)};
    }
    return patch;
}

static void assets_are_written_as_the_viewer_writes_them(void **state)
{
    scrim_bytes full = test_load("grid/material/full.bin");
    scrim_grid_material material = test_load_material(*state, "grid/material/full.bin");
    assert_ok(scrim_grid_material_write(*state, &material, test_output(), NULL));
    assert_same_bytes(test_written(), full);
    free((void *)full.data);

    scrim_grid_override patch = {.values = scrim_grid_material_default()};
    patch.values.transforms[SCRIM_GRID_SLOT_NORMAL] = (scrim_grid_transform){{1e-7F, 0}, {2, 2}, 0};
    assert_ok(scrim_grid_override_write_gltf(*state, &patch, test_output(), NULL));
    assert_contains((const char *)test_written().data, "\"uri\":\"00000000-0000-0000-0000-000000000000\"");
    assert_contains((const char *)test_written().data,
                    "{\"offset\":[1.0e-7,0.0],\"rotation\":0.0,\"scale\":[2.0,2.0]}");
    material.emissive[1] = NAN;
    assert_refused(scrim_grid_material_write(*state, &material, test_output(), &error), SCRIM_ERROR_ARGUMENT,
                   "emissiveFactor");
}

static void the_longest_material_fits_the_viewers_cap(void **state)
{
    const float longest = -1.23456789e-6F;
    scrim_grid_override patch = {127,
                                 {.base_color = {longest, longest, longest, longest},
                                  .emissive = {longest, longest, longest},
                                  .metallic = -longest,
                                  .roughness = -longest,
                                  .alpha_cutoff = -longest}};
    for (size_t slot = 0; slot < SCRIM_GRID_SLOTS; slot++)
        patch.values.transforms[slot] =
            (scrim_grid_transform){{longest, longest}, {longest, longest}, longest};
    assert_ok(scrim_grid_override_write_gltf(*state, &patch, test_output(), NULL));
    assert_in_range(test_written().size, 1500, 2048);
}

static void assert_same_faces(const scrim_grid_overrides *a, const scrim_grid_overrides *b)
{
    assert_int_equal(a->local_id, b->local_id);
    assert_int_equal(a->listed, b->listed);
    for (uint32_t face = 0; face < SCRIM_GRID_FACES; face++) {
        if (!(a->listed >> face & 1))
            continue;
        assert_int_equal(a->faces[face].fields, b->faces[face].fields);
        assert_same_material(&a->faces[face].values, &b->faces[face].values);
    }
}

static scrim_status through_an_event(scrim_context *context, const scrim_grid_overrides *sent,
                                     scrim_grid_overrides *read)
{
    scrim_llsd *reply;
    SC_TRY(scrim_grid_overrides_write_event(context, sent, 1, 7, test_output(), NULL));
    SC_TRY(scrim_llsd_read(context, test_written(), SCRIM_LLSD_AS_XML, &reply, NULL, NULL));
    const scrim_llsd *event = scrim_llsd_find(reply, "events")->items;
    assert_null(scrim_grid_event_message(event, 1));
    scrim_status status =
        scrim_grid_overrides_read(context, sc_llsd_bytes(scrim_grid_event_message(event, 0)), read, NULL);
    scrim_llsd_release(reply);
    return status;
}

static scrim_status through_every_form(scrim_context *context, const void *start)
{
    uint64_t seed = *(const uint64_t *)start;
    scrim_grid_overrides sent = {.local_id = (uint32_t)test_random(&seed),
                                 .object_id = test_uuid(9),
                                 .region_y = 256256},
                         read;
    uint32_t face = 0;
    for (int i = 0; i < 4; i++) {
        face = test_random(&seed) % SCRIM_GRID_FACES;
        sent.listed |= UINT64_C(1) << face;
        sent.faces[face] = random_patch(&seed);
    }
    SC_TRY(scrim_grid_overrides_write_compact(context, &sent, test_output(), NULL));
    SC_TRY(scrim_grid_overrides_read(context, test_written(), &read, NULL));
    assert_same_faces(&sent, &read);
    SC_TRY(through_an_event(context, &sent, &read));
    assert_same_faces(&sent, &read);
    assert_true(sc_uuid_equal(read.object_id, test_uuid(9)) && read.region_y == 256256);

    scrim_grid_material material;
    SC_TRY(scrim_grid_material_write(context, &sent.faces[face].values, test_output(), NULL));
    SC_TRY(scrim_grid_material_read(context, test_written(), &material, NULL));
    assert_same_material(&material, &sent.faces[face].values);
    return SCRIM_OK;
}

static void seeded_materials_survive_every_form(void **state)
{
    for (uint64_t seed = 0; seed < 500000; seed += 1000)
        assert_ok(through_every_form(*state, &seed));
    test_every_allocation(through_every_form, &(uint64_t){1});
}

static void an_override_past_one_is_not_lost_in_json(void **state)
{
    scrim_grid_overrides compact, event = {0};
    assert_ok(
        scrim_grid_overrides_read(*state, BYTES("{'id':i1,'te':[i0],'od':[{'mf':r1.5}]}"), &compact, NULL));
    assert_true(compact.faces[0].values.metallic == 1.5F);
    assert_ok(through_an_event(*state, &compact, &event));
    assert_int_equal(event.faces[0].fields, SCRIM_GRID_FIELD_METALLIC);
    assert_true(event.faces[0].values.metallic == 1);
}

static void scalars_of_the_wrong_type_are_passed_over(void **state)
{
    scrim_grid_overrides read;
    assert_ok(scrim_grid_overrides_read(
        *state,
        BYTES("{'id':i-1,'te':[i44],'od':[{'mf':i0,'ds':i1,'am':r1,'rf':rnan,'ac':r1e39,"
              "'bc':[r0,rinf,r0,r0],'new':!,'ti':[{'r':i1}]}]}"),
        &read, NULL));
    scrim_grid_material defaults = scrim_grid_material_default();
    assert_int_equal(read.local_id, UINT32_MAX);
    assert_int_equal(read.listed, UINT64_C(1) << 44);
    assert_int_equal(read.faces[44].fields, 0);
    assert_same_material(&read.faces[44].values, &defaults);
}

#define ASSET(data) "{'version':'1.1','type':'GLTF 2.0','data':'" data "'}"

static void malformed_materials_and_overrides_are_refused(void **state)
{
    static const char *const
        messages[][2] =
            {
                {"{'id':i1,'te':[i45],'od':[!]}", "byte 15: a face is not"},
                {"{'id':i1,'te':[i-1],'od':[!]}", "byte 15: a face is not"},
                {"{'id':i1,'te':[i0,i1],'od':[!]}", "byte 27: te has 2 items, but od has 1"},
                {"{'id':i1,'te':[i0],'od':[{'am':i3}]}", "byte 31: the alpha mode 3"},
                {"{'id':i1,'te':[i0],'od':[{'tex':[!,!,!,!,!]}]}", "byte 32: tex has more"},
                {"{'id':i1,'te':[i0],'od':[{'bc':[r1]}]}", "byte 31: 4 numbers"},
                {"{'te':[],'od':[]}", "no integer id"},
                {"{'sides':[],'gltf_json':[]}", "neither local_id nor object_id"},
                {"{'local_id':i1,'sides':[i0],'gltf_json':['{]']}", "byte 41: in gltf_json: byte 2: JSON"},
            },
        *const assets[][2] = {
            {"[]", "byte 0: a material asset is a map"},
            {"{'version':'1.1','type':'GLTF 3.0','data':''}", "byte 24: the material's type"},
            {ASSET("{}"), "byte 42: in data: asset.version"},
            {ASSET("{\"asset\":{\"version\":\"2.0\"},\"materials\":[{\"emissiveFactor\":[1,1]}]}"),
             "emissiveFactor is not 3"},
            {ASSET("{\"asset\":{\"version\":\"2.0\"},\"materials\":[{\"emissiveFactor\":[1,1,1e39]}]}"),
             "too large"},
        };
    scrim_grid_overrides read;
    for (size_t i = 0; i < SC_COUNT(messages); i++)
        assert_refused(scrim_grid_overrides_read(*state, TEXT_BYTES(messages[i][0]), &read, &error),
                       SCRIM_ERROR_FORMAT, messages[i][1]);
    for (size_t i = 0; i < SC_COUNT(assets); i++)
        assert_refused(
            scrim_grid_material_read(*state, TEXT_BYTES(assets[i][0]), &read.faces[0].values, &error),
            SCRIM_ERROR_FORMAT, assets[i][1]);
    assert_int_equal(scrim_grid_overrides_read(*state, BYTES("{'id':i1,'od':[]}"), &read, NULL),
                     SCRIM_ERROR_NOT_FOUND);

    uint64_t seed = 1;
    read = (scrim_grid_overrides){.listed = UINT64_MAX};
    for (uint32_t face = 0; face < SCRIM_GRID_FACES; face++)
        read.faces[face] = random_patch(&seed);
    assert_refused(scrim_grid_overrides_write_compact(*state, &read, test_output(), &error),
                   SCRIM_ERROR_LIMIT, "7168");
}

static void assert_near(const float *numbers, size_t count, const json_t *wanted)
{
    for (size_t i = 0; i < count; i++)
        assert_float_equal(numbers[i], json_number_value(count > 1 ? json_array_get(wanted, i) : wanted),
                           1e-5);
}

static void transforms_convert_as_the_vectors_say(void **state)
{
    (void)state;
    json_t *root = json_load_file(VECTORS "usd/transform2d.json", 0, NULL),
           *cases = json_object_get(root, "cases");
    assert_true(json_array_size(cases) >= 4);
    for (size_t i = 0; i < json_array_size(cases); i++) {
        json_t *grid, *usd, *samples;
        double n[5];
        assert_int_equal(json_unpack(json_array_get(cases, i), "{s:o,s:o,s:o}", "grid", &grid, "usd", &usd,
                                     "samples", &samples),
                         0);
        json_unpack(grid, "{s:[FF],s:[FF],s:F}", "offset", n, n + 1, "scale", n + 2, n + 3, "rotation",
                    n + 4);
        scrim_grid_usd_transform to =
            scrim_grid_transform_to_usd((scrim_grid_transform){{n[0], n[1]}, {n[2], n[3]}, n[4]});
        assert_near(to.translation, 2, json_object_get(usd, "translation"));
        assert_near(to.scale, 2, json_object_get(usd, "scale"));
        assert_near(&to.rotation, 1, json_object_get(usd, "rotation"));
        json_unpack(usd, "{s:[FF],s:[FF],s:F}", "translation", n, n + 1, "scale", n + 2, n + 3, "rotation",
                    n + 4);
        scrim_grid_transform from =
            scrim_grid_transform_from_usd((scrim_grid_usd_transform){{n[0], n[1]}, {n[2], n[3]}, n[4]});
        assert_near(from.offset, 2, json_object_get(grid, "offset"));
        assert_near(from.scale, 2, json_object_get(grid, "scale"));
        assert_near(&from.rotation, 1, json_object_get(grid, "rotation"));
        for (size_t k = 0; k < json_array_size(samples); k++) {
            json_t *lookup;
            json_unpack(json_array_get(samples, k), "{s:[FF],s:o}", "st", n, n + 1, "lookup", &lookup);
            double c = cos(to.rotation * M_PI / 180), s = sin(to.rotation * M_PI / 180),
                   x = to.scale[0] * n[0], y = to.scale[1] * n[1];
            assert_near((float[]){x * c - y * s + to.translation[0], x * s + y * c + to.translation[1]}, 2,
                        lookup);
            y = from.scale[1] * (1 - n[1]);
            assert_near((float[]){x * c + y * s + from.offset[0], 1 - (y * c - x * s + from.offset[1])}, 2,
                        lookup);
        }
    }
    json_decref(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(assets_are_written_as_the_viewer_writes_them),
        CONTEXT_TEST(the_longest_material_fits_the_viewers_cap),
        CONTEXT_TEST(seeded_materials_survive_every_form),
        CONTEXT_TEST(an_override_past_one_is_not_lost_in_json),
        CONTEXT_TEST(scalars_of_the_wrong_type_are_passed_over),
        CONTEXT_TEST(malformed_materials_and_overrides_are_refused),
        cmocka_unit_test(transforms_convert_as_the_vectors_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

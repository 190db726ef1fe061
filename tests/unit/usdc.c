/* Reading and writing crate files. The fixtures were written by OpenUSD: see tests/data/crate/make. */
#include <stdio.h>
#include <stdlib.h>

#include "format/usdc/crate.h"
#include "scrim/layer.h"
#include "support/files.h"
#include "support/text_layer.h"

static const char *const fixtures[] = {"crate/classic-0.0.1.usdc", "crate/classic-0.1.0.usdc",
                                       "crate/classic-0.4.0.usdc", "crate/classic-0.5.0.usdc",
                                       "crate/classic-0.6.0.usdc", "crate/classic-0.7.0.usdc",
                                       "crate/classic-0.8.0.usdc", "crate/modern.usdc"};
enum { OLDEST = 0, USUAL = 6, MODERN = 7 };

static sc_layer *open_layer(scrim_context *context, scrim_bytes bytes)
{
    sc_layer *layer;
    scrim_error error;
    if (test_open_bytes(context, bytes, &layer, &error) != SCRIM_OK)
        fail_msg("%s", error.message);
    return layer;
}

/* Opens a layer and writes it, which loads every stored value. */
static scrim_status convert(scrim_context *context, scrim_bytes in, scrim_format format, scrim_bytes *out,
                            scrim_error *error)
{
    sc_layer *layer;
    *out = (scrim_bytes){0};
    SC_TRY(test_open_bytes(context, in, &layer, error));
    scrim_status status = scrim_layer_write(layer, format, (scrim_writer){test_append, out}, error);
    sc_layer_release(layer);
    return status;
}

static scrim_status try_reading(scrim_context *context, scrim_bytes in, scrim_error *error)
{
    scrim_bytes out;
    scrim_status status = convert(context, in, SCRIM_FORMAT_USDA, &out, error);
    free((void *)out.data);
    return status;
}

static void assert_same_layer(scrim_context *context, scrim_bytes a, scrim_bytes b)
{
    scrim_bytes x, y;
    assert_int_equal(convert(context, a, SCRIM_FORMAT_USDA, &x, NULL), SCRIM_OK);
    assert_int_equal(convert(context, b, SCRIM_FORMAT_USDA, &y, NULL), SCRIM_OK);
    test_append(&x, "", 1), test_append(&y, "", 1);
    assert_string_equal(x.data, y.data);
    free((void *)x.data), free((void *)y.data);
}

static void every_version_reads_as_the_text_it_was_made_from(void **state)
{
    for (size_t i = 0; i < SC_COUNT(fixtures); i++) {
        scrim_bytes crate = test_load(fixtures[i]),
                    text = test_load(i == MODERN ? "crate/modern.usda" : "crate/classic.usda");
        assert_same_layer(*state, crate, text);
        free((void *)crate.data), free((void *)text.data);
    }
}

static void children_become_members_in_their_order(void **state)
{
    scrim_bytes bytes = test_load(fixtures[USUAL]);
    sc_layer *layer = open_layer(*state, bytes);
    sc_spec_list roots = sc_spec_members(&layer->root, SC_CHILDREN);
    assert_int_equal(roots.count, 2);
    assert_string_equal(sc_token_text(*state, roots.items[0]->name), "Zed");
    assert_string_equal(sc_token_text(*state, sc_spec_members(roots.items[0], SC_CHILDREN).items[0]->name),
                        "b");
    assert_null(test_field(layer, "/Zed", "primChildren"));
    assert_null(test_field(layer, "/Zed", "properties"));
    assert_true(sc_value_number(test_field(layer, "/Zed{look=red}{size=big}.n", "default"), 0) == 2);
    sc_layer_release(layer);
    free((void *)bytes.data);
}

static void arrays_stay_in_the_file_and_are_borrowed_only_if_aligned(void **state)
{
    scrim_bytes bytes = test_load(fixtures[USUAL]);
    char *moved = malloc(bytes.size + 1);
    sc_arena arena = SC_ARENA(*state);
    for (size_t shift = 0; shift < 2; shift++) {
        memcpy(moved + shift, bytes.data, bytes.size);
        sc_layer *layer = open_layer(*state, (scrim_bytes){moved + shift, bytes.size});
        sc_value points = *test_field(layer, "/Zed.points", "default");
        assert_true(points.flags & SC_VALUE_STORED);
        assert_int_equal(sc_layer_load(layer, &points, &arena, NULL), SCRIM_OK);
        assert_int_equal(points.count, 2);
        assert_memory_equal(points.data, ((float[]){1, 2, 3, 4, 5, 6.5F}), 24);
        assert_int_equal((uintptr_t)points.data - (uintptr_t)moved < bytes.size, shift == 0);
        assert_int_equal(test_field(layer, "/Zed.tokens", "default")->flags, SC_VALUE_ARRAY);
        sc_layer_release(layer);
    }
    sc_arena_release(&arena);
    free(moved), free((void *)bytes.data);
}

static void every_truncation_is_an_error_with_a_place(void **state)
{
    for (size_t i = OLDEST; i <= USUAL; i += USUAL) {
        scrim_bytes whole = test_load(fixtures[i]);
        for (size_t size = 1; size < whole.size; size++) {
            scrim_bytes cut = {0};
            scrim_error error;
            test_append(&cut, whole.data, size);
            assert_int_equal(try_reading(*state, cut, &error), SCRIM_ERROR_FORMAT);
            assert_contains(error.message, "f: byte ");
            free((void *)cut.data);
        }
        free((void *)whole.data);
    }
}

static void any_damaged_byte_reads_or_is_refused(void **state)
{
    static const size_t chosen[] = {OLDEST, USUAL, MODERN};
    size_t refused = 0;
    for (size_t i = 0; i < SC_COUNT(chosen); i++) {
        scrim_bytes bytes = test_load(fixtures[chosen[i]]);
        uint8_t *data = (uint8_t *)bytes.data;
        for (size_t at = 0; at < bytes.size; at++) {
            uint8_t flip = at % 3 ? (uint8_t)(1 << at % 7) : 0xFF;
            scrim_error error;
            data[at] ^= flip;
            scrim_status status = try_reading(*state, bytes, &error);
            data[at] ^= flip;
            assert_true(status == SCRIM_OK || status == SCRIM_ERROR_FORMAT || status == SCRIM_ERROR_LIMIT);
            refused += status != SCRIM_OK;
        }
        free(data);
    }
    assert_true(refused > 3000);
}

static void a_newer_version_is_named(void **state)
{
    scrim_bytes bytes = test_load(fixtures[MODERN]);
    scrim_error error;
    ((char *)bytes.data)[9] = 15;
    assert_int_equal(try_reading(*state, bytes, &error), SCRIM_ERROR_FORMAT);
    assert_contains(error.message, "f: byte 8: crate version 0.15.0 is newer");
    free((void *)bytes.data);
}

/* A version 0.1.0 file whose root has one dictionary, at offset 88, made of `words`. */
static scrim_bytes dictionary_file(const void *words, size_t size)
{
    static const struct {
        char name[16];
        uint32_t size, content[8];
    } sections[] = {{"TOKENS", 20, {1, 0, 2, 0, 'k'}},
                    {"STRINGS", 12, {1, 0, 0}},
                    {"FIELDS", 24, {1, 0, 0, 0, 88, SC_TYPE_DICTIONARY << 16}},
                    {"FIELDSETS", 16, {2, 0, 0, SC_NONE}},
                    {"PATHS", 20, {1, 0, 0, 0, 0}},
                    {"SPECS", 20, {1, 0, 0, 0, SC_SPEC_ROOT}}};
    scrim_bytes out = {0}, contents = {0};
    test_append(&out, (char[88]){"PXR-USDC\0\1"}, 88);
    test_append(&out, words, size);
    test_append(&contents, &(uint64_t){SC_COUNT(sections)}, 8);
    for (size_t i = 0; i < SC_COUNT(sections); i++) {
        test_append(&contents, sections[i].name, 16);
        test_append(&contents, (uint64_t[]){out.size, sections[i].size}, 16);
        test_append(&out, sections[i].content, sections[i].size);
    }
    memcpy((char *)out.data + 16, &(uint64_t){out.size}, 8);
    test_append(&out, contents.data, contents.size);
    free((void *)contents.data);
    return out;
}

static void dictionaries_that_loop_or_multiply_are_refused(void **state)
{
    enum { LEVELS = 60, DICTIONARY = SC_TYPE_DICTIONARY << 16 };
    uint32_t levels[LEVELS + 1][12] = {{0}};
    for (uint32_t i = 0, next = 88 + 48; i < LEVELS; i++, next += 48)
        memcpy(levels[i], (uint32_t[]){2, 0, 0, 8, 0, next, DICTIONARY, 0, 8, 0, next, DICTIONARY}, 48);
    scrim_error error;
    scrim_bytes doubling = dictionary_file(levels, sizeof levels);
    assert_int_equal(try_reading(*state, doubling, &error), SCRIM_ERROR_FORMAT);
    assert_contains(error.message, "values repeat one another");

    scrim_bytes loop = dictionary_file((uint32_t[]){1, 0, 0, 8, 0, 88, DICTIONARY}, 28);
    assert_int_equal(try_reading(*state, loop, &error), SCRIM_ERROR_LIMIT);
    assert_contains(error.message, "the nesting limit");
    free((void *)doubling.data), free((void *)loop.data);
}

static void expansion_obeys_its_limit(void **state)
{
    scrim_bytes bytes = test_load(fixtures[USUAL]);
    scrim_error error;
    scrim_context_set_limit(*state, SCRIM_LIMIT_EXPANDED_BYTES, 100);
    assert_int_equal(try_reading(*state, bytes, &error), SCRIM_ERROR_LIMIT);
    assert_contains(error.message, "the expanded-bytes limit is 100");
    free((void *)bytes.data);
}

static void other_files_are_named_for_what_they_are(void **state)
{
    static const char *const cases[][2] = {
        {"", "it is empty"},
        {"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
        {"\n<!DOCTYPE html>\n<html>", "an HTML page"},
        {"<?xml version=\"1.0\"?>\n<svg>", "XML"},
        {"glTF\2", "a glTF file"},
        {"# Blender\nv 1 2 3\n", "OBJ"},
        {"\x89PNG\r\n", "a PNG image"},
        {"def \"A\" {}", "neither #usda nor PXR-USDC"}};
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        scrim_error error;
        assert_int_equal(try_reading(*state, (scrim_bytes){cases[i][0], strlen(cases[i][0])}, &error),
                         SCRIM_ERROR_FORMAT);
        assert_contains(error.message, cases[i][1]);
    }
}

static scrim_status read_all(scrim_context *context, const void *bytes)
{
    return try_reading(context, *(const scrim_bytes *)bytes, NULL);
}

static void sweep_allocations(scrim_status (*work)(scrim_context *, const void *))
{
    static const size_t chosen[] = {OLDEST, USUAL, MODERN};
    for (size_t i = 0; i < SC_COUNT(chosen); i++) {
        scrim_bytes bytes = test_load(fixtures[chosen[i]]);
        test_every_allocation(work, &bytes);
        free((void *)bytes.data);
    }
}

static void reading_survives_every_failed_allocation(void **state)
{
    sweep_allocations(read_all);
}

#if defined(SCRIM_USDC_WRITER)

static scrim_bytes crate_of(scrim_context *context, scrim_bytes in)
{
    scrim_bytes out;
    assert_int_equal(convert(context, in, SCRIM_FORMAT_USDC, &out, NULL), SCRIM_OK);
    assert_same_layer(context, in, out);
    return out;
}

static void writing_keeps_everything_in_about_the_size_of_openusd(void **state)
{
    for (size_t i = USUAL; i <= MODERN; i++) {
        scrim_bytes theirs = test_load(fixtures[i]), ours = crate_of(*state, theirs);
        assert_true(ours.size <= theirs.size * 11 / 10);
        free((void *)theirs.data), free((void *)ours.data);
    }
}

static void writing_does_not_depend_on_token_ids(void **state)
{
    scrim_context *other = scrim_context_create(NULL);
    sc_path_parse(other, SC_STR("/Base/Inner/b.zTarget"));
    scrim_bytes text = test_load("crate/classic.usda"), a = crate_of(*state, text), b = crate_of(other, text);
    assert_int_equal(a.size, b.size);
    assert_memory_equal(a.data, b.data, a.size);
    scrim_context_release(other);
    free((void *)text.data), free((void *)a.data), free((void *)b.data);
}

static void writing_chooses_the_lowest_version_and_loses_no_bits(void **state)
{
    static const struct {
        int version;
        const char *property;
    } cases[] = {{8, "float3 a = (-0, 1, 2)"},
                 {8, "double a = 1e300"},
                 {8, "matrix2d a = ((1, -0), (0, 1))"},
                 {8, "float[] a = [-0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, nan, 3e9]"},
                 {9, "timecode a.timeSamples = {1: 2}"},
                 {10, "pathExpression[] a = [\"/A\"]"},
                 {12, "double a.spline = {1: 2}"},
                 {13, "double a.spline = {1: 2; pre (1, 0, custom)}"},
                 {14, "int[] a = edit [append 1]"}};
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        char text[200];
        size_t size =
            (size_t)snprintf(text, sizeof text, "#usda 1.2\ndef \"A\" {\n%s\n}\n", cases[i].property);
        scrim_bytes crate = crate_of(*state, (scrim_bytes){text, size});
        assert_int_equal(((const char *)crate.data)[9], cases[i].version);
        free((void *)crate.data);
    }
}

static void large_arrays_are_compressed_and_written_once(void **state)
{
    sc_text text;
    sc_text_init(&text, *state);
    sc_text_add(&text, SC_STR("#usda 1.0\n"));
    for (int prim = 0; prim < 30; prim++) {
        sc_text_format(&text, "def \"P%d\" {\nint[] ramp = [", prim);
        for (int i = 0; i < 5000; i++)
            sc_text_format(&text, "%d,", i * 1000 + prim);
        sc_text_add(&text, SC_STR("]\nfloat2[] same = ["));
        for (int i = 0; i < 500; i++)
            sc_text_format(&text, "(%d, 0.5),", i);
        sc_text_add(&text, SC_STR("]\n}\n"));
    }
    scrim_bytes crate = crate_of(*state, (scrim_bytes){text.data, text.size});
    assert_in_range(crate.size, 4000, 7500);
    free((void *)crate.data);
    sc_text_release(&text);
}

static scrim_status write_crate(scrim_context *context, const void *bytes)
{
    scrim_bytes out;
    scrim_status status = convert(context, *(const scrim_bytes *)bytes, SCRIM_FORMAT_USDC, &out, NULL);
    free((void *)out.data);
    return status;
}

static void writing_survives_every_failed_allocation(void **state)
{
    sweep_allocations(write_crate);
}

#endif

static void time_samples_in_another_field_are_refused(void **state)
{
    sc_layer *layer =
        test_read_text(*state, SC_STR("#usda 1.0\ndef \"A\" {\nint a.timeSamples = {1: 2}\n}"), NULL);
    assert_true(sc_spec_set_field(layer, &layer->root, SC_T_customLayerData,
                                  *test_field(layer, "/A.a", "timeSamples")));
    scrim_bytes bytes = {0};
    scrim_error error;
    assert_int_equal(sc_usdc_write(layer, (scrim_writer){test_append, &bytes}, NULL), SCRIM_OK);
    sc_layer_release(layer);
    assert_int_equal(test_open_bytes(*state, bytes, &layer, &error), SCRIM_ERROR_FORMAT);
    assert_contains(error.message, "`customLayerData` holds time samples");
    free((void *)bytes.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(every_version_reads_as_the_text_it_was_made_from),
        CONTEXT_TEST(children_become_members_in_their_order),
        CONTEXT_TEST(arrays_stay_in_the_file_and_are_borrowed_only_if_aligned),
        CONTEXT_TEST(every_truncation_is_an_error_with_a_place),
        CONTEXT_TEST(any_damaged_byte_reads_or_is_refused),
        CONTEXT_TEST(a_newer_version_is_named),
        CONTEXT_TEST(dictionaries_that_loop_or_multiply_are_refused),
        CONTEXT_TEST(expansion_obeys_its_limit),
        CONTEXT_TEST(other_files_are_named_for_what_they_are),
        cmocka_unit_test(reading_survives_every_failed_allocation),
#if defined(SCRIM_USDC_WRITER)
        CONTEXT_TEST(writing_keeps_everything_in_about_the_size_of_openusd),
        CONTEXT_TEST(writing_does_not_depend_on_token_ids),
        CONTEXT_TEST(writing_chooses_the_lowest_version_and_loses_no_bits),
        CONTEXT_TEST(large_arrays_are_compressed_and_written_once),
        cmocka_unit_test(writing_survives_every_failed_allocation),
#endif
        CONTEXT_TEST(time_samples_in_another_field_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

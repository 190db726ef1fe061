/* Text layers read and written again: whole, in other encodings, cut short, and short of memory. */
#include <iconv.h>

#include "base/os.h"
#include "support/test.h"
#include "support/text_layer.h"

/* The file that uses the whole grammar. */
static sc_str sample(void)
{
    static char text[8192];
    scrim_context *context = scrim_context_create(NULL);
    sc_os_file file;
    assert_int_equal(sc_os_open(context, SOURCE_DIR "/tests/data/usda/everything.usda", &file, NULL),
                     SCRIM_OK);
    assert_in_range(file.bytes.size, 1, sizeof text - 1);
    memcpy(text, file.bytes.data, file.bytes.size);
    sc_os_close(context, &file);
    scrim_context_release(context);
    return sc_str_from(text);
}

static void assert_writes(sc_layer *layer, const char *want)
{
    sc_text got;
    sc_text_init(&got, layer->context);
    assert_int_equal(test_write_text(layer, &got), SCRIM_OK);
    assert_string_equal(sc_text_str(&got).data, want);
    sc_text_release(&got);
    sc_layer_release(layer);
}

static void assert_means_the_sample(scrim_context *context, sc_str text)
{
    assert_true(sc_usda_sniff((scrim_bytes){text.data, text.size}));
    assert_writes(test_read_text(context, text, NULL), sample().data);
}

static void every_construct_comes_back_byte_for_byte(void **state)
{
    assert_means_the_sample(*state, sample());
}

static void line_ends_and_leading_blanks_change_nothing(void **state)
{
    static const char *const styles[][2] = {
        {"", "\r\n"}, {"", "\r"}, {"\xEF\xBB\xBF", "\n"}, {"\n \t\r\n", "\n"}};
    sc_str source = sample();
    for (size_t i = 0; i < SC_COUNT(styles); i++) {
        sc_text text;
        sc_text_init(&text, *state);
        sc_text_add(&text, sc_str_from(styles[i][0]));
        for (size_t at = 0; at < source.size - 2; at++) /* without the final line ends */
            sc_text_add(&text,
                        source.data[at] == '\n' ? sc_str_from(styles[i][1]) : (sc_str){source.data + at, 1});
        assert_means_the_sample(*state, sc_text_str(&text));
        sc_text_release(&text);
    }
}

static void utf16_is_read_with_or_without_a_mark(void **state)
{
    for (int big = 0; big < 2; big++) {
        char wide[16384], *out = wide + 2, *in = (char *)sample().data;
        size_t left = strlen(in), room = sizeof wide - 2;
        iconv_t converter = iconv_open(big ? "UTF-16BE" : "UTF-16LE", "UTF-8");
        assert_int_equal(iconv(converter, &in, &left, &out, &room), 0);
        iconv_close(converter);
        wide[big] = '\xFF';
        wide[!big] = '\xFE';
        assert_means_the_sample(*state, (sc_str){wide, (size_t)(out - wide)});
        assert_means_the_sample(*state, (sc_str){wide + 2, (size_t)(out - wide - 2)});
    }
}

static void other_files_are_not_taken_for_text(void **state)
{
    static const char *const starts[] = {"", "#usd", "\xFF\xFE", "\xEF\xBB\xBF", "PXR-USDC", "# #usda 1.0"};
    for (size_t i = 0; i < SC_COUNT(starts); i++)
        assert_false(sc_usda_sniff((scrim_bytes){starts[i], strlen(starts[i])}));
}

static void a_file_cut_inside_any_statement_is_refused(void **state)
{
    sc_str source = sample();
    for (size_t size = strlen("#usda 1.2\n("); size < source.size; size++) {
        size_t end = size;
        while (source.data[end - 1] == '\n')
            end--;
        sc_str kept = {source.data, end};
        bool complete = sc_str_ends(kept, SC_STR("\n)"))
                            ? sc_str_starts(sc_str_from(source.data + end), SC_STR("\n\n"))
                            : sc_str_ends(kept, SC_STR("\n}")) || sc_str_ends(kept, SC_STR("\"Base\"]"));
        scrim_error error;
        sc_layer *layer = test_read_text(*state, (sc_str){source.data, size}, &error);
        if (complete != (layer != NULL))
            fail_msg("wrong verdict on the first %zu bytes", size);
        assert_true(layer || (error.status == SCRIM_ERROR_FORMAT && error.line && error.offset <= size));
        sc_layer_release(layer);
    }
}

static scrim_status read_and_write(scrim_context *context, const void *input)
{
    scrim_error error;
    sc_layer *layer = test_read_text(context, sc_str_from(input), &error);
    if (!layer)
        return error.status;
    sc_text text;
    sc_text_init(&text, context);
    scrim_status status = test_write_text(layer, &text);
    if (status == SCRIM_OK)
        assert_string_equal(sc_text_str(&text).data, input);
    sc_text_release(&text);
    sc_layer_release(layer);
    return status;
}

static void any_allocation_may_fail(void **state)
{
    test_every_allocation(read_and_write, sample().data);
}

static void the_header_has_the_lowest_version_that_holds_the_data(void **state)
{
    static const char *const cases[][2] = {
        {"float a.spline = {1: 2}", "#usda 1.0\n"},
        {"float a.spline = {1: 2; pre (1, 1, autoEase)}", "#usda 1.1\n"},
        {"variantSet 'v' = {'x' {int[] a.timeSamples = {1: [], 2: edit []}}}", "#usda 1.2\n"},
    };
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        sc_text text;
        sc_text_init(&text, *state);
        sc_text_format(&text, "#usda 1.2\ndef 'A' {%s}", cases[i][0]);
        sc_layer *layer = test_read_text(*state, sc_text_str(&text), NULL);
        text.size = 0;
        assert_int_equal(test_write_text(layer, &text), SCRIM_OK);
        assert_contains(sc_text_str(&text).data, cases[i][1]);
        sc_layer_release(layer);
        sc_text_release(&text);
    }
}

/* Stands in for a crate file: each stored number is its own value, and 0 is corrupt. */
static scrim_status load_number(const sc_layer_store *store, uint64_t stored, sc_arena *arena,
                                sc_value *value, scrim_error *error)
{
    *value = sc_value_array(SC_TYPE_UINT64, sc_arena_copy(arena, &stored, 1, sizeof stored), 1);
    return stored ? SCRIM_OK : SCRIM_ERROR_FORMAT;
}

static sc_layer *layer_with_stored_default(scrim_context *context, uint64_t stored)
{
    static const sc_layer_store store = {load_number};
    sc_layer *layer = sc_layer_create(context, 0);
    layer->store = &store;
    sc_spec *prim = sc_spec_add(layer, &layer->root, SC_SPEC_PRIM, sc_token_from(context, SC_STR("A")));
    sc_spec *attribute = sc_spec_add(layer, prim, SC_SPEC_ATTRIBUTE, sc_token_from(context, SC_STR("a")));
    sc_value value = {SC_TYPE_UINT64, SC_VALUE_ARRAY | SC_VALUE_STORED, 0, {.stored = stored}};
    assert_true(sc_spec_set_field(layer, attribute, SC_T_default, value));
    return layer;
}

static void stored_values_load_and_missing_fields_get_defaults(void **state)
{
    assert_writes(layer_with_stored_default(*state, 7),
                  "#usda 1.0\n\nover \"A\"\n{\n    uint64[] a = [7]\n}\n\n");
}

static void a_name_that_text_cannot_state_is_an_error(void **state)
{
    sc_layer *layer = layer_with_stored_default(*state, 1);
    sc_spec *prim = sc_spec_members(&layer->root, SC_CHILDREN).items[0];
    assert_non_null(sc_spec_add(layer, prim, SC_SPEC_RELATIONSHIP, sc_token_from(*state, SC_STR("a b"))));
    sc_text text;
    sc_text_init(&text, *state);
    assert_int_equal(test_write_text(layer, &text), SCRIM_ERROR_FORMAT);
    sc_text_release(&text);
    sc_layer_release(layer);
}

static void an_odd_prim_type_is_written_as_metadata(void **state)
{
    static const char text[] = "#usda 1.0\n\ndef \"A\" (\n    typeName = \"a:b\"\n)\n{\n}\n\n";
    assert_writes(test_read_text(*state, sc_str_from(text), NULL), text);
}

static void a_failed_load_or_write_is_reported(void **state)
{
    for (uint64_t stored = 0; stored < 2; stored++) {
        sc_layer *layer = layer_with_stored_default(*state, stored);
        assert_int_equal(sc_usda_write(layer, (scrim_writer){test_refuse, NULL}, NULL),
                         stored ? SCRIM_ERROR_IO : SCRIM_ERROR_FORMAT);
        sc_layer_release(layer);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(every_construct_comes_back_byte_for_byte),
        CONTEXT_TEST(line_ends_and_leading_blanks_change_nothing),
        CONTEXT_TEST(utf16_is_read_with_or_without_a_mark),
        cmocka_unit_test(other_files_are_not_taken_for_text),
        CONTEXT_TEST(a_file_cut_inside_any_statement_is_refused),
        cmocka_unit_test(any_allocation_may_fail),
        CONTEXT_TEST(the_header_has_the_lowest_version_that_holds_the_data),
        CONTEXT_TEST(stored_values_load_and_missing_fields_get_defaults),
        CONTEXT_TEST(a_name_that_text_cannot_state_is_an_error),
        CONTEXT_TEST(an_odd_prim_type_is_written_as_metadata),
        CONTEXT_TEST(a_failed_load_or_write_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

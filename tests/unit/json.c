/* The JSON writer, read back by jansson. */
#include <jansson.h>
#include <math.h>

#include "base/json.h"
#include "support/test.h"

static void write_sample(sc_json *json)
{
    sc_json_begin_object(json);
    sc_json_string(sc_json_key(json, "a\"b"), "line\n\x01\\");
    sc_json_begin_array(sc_json_key(json, "list"));
    sc_json_double(json, 1e-7);
    sc_json_float(json, 0.1F);
    sc_json_double(json, INFINITY);
    sc_json_float(json, NAN);
    sc_json_begin_object(json);
    sc_json_end_object(json);
    sc_json_int(json, -3);
    sc_json_uint(json, 4);
    sc_json_end_array(json);
    sc_json_bool(sc_json_key(json, "yes"), true);
    sc_json_null(sc_json_key(json, "no"));
    sc_json_end_object(json);
}

static void compact_output_has_no_spaces(void **state)
{
    sc_text text;
    sc_text_init(&text, *state);
    write_sample(&SC_JSON(&text));
    assert_string_equal(sc_text_str(&text).data,
                        "{\"a\\\"b\":\"line\\n\\u0001\\\\\","
                        "\"list\":[1e-7,0.1,null,null,{},-3,4],\"yes\":true,\"no\":null}");
    sc_text_release(&text);
}

static void indented_output_is_laid_out_as_jansson_does(void **state)
{
    sc_text text;
    sc_text_init(&text, *state);
    write_sample(&SC_JSON_INDENTED(&text));
    json_t *value = json_loads(sc_text_str(&text).data, 0, NULL);
    assert_non_null(value);
    char want[256] = "";
    json_dumpb(value, want, sizeof want - 1, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    assert_string_equal(sc_text_str(&text).data, want);
    json_decref(value);
    sc_text_release(&text);
}

static void any_bytes_give_a_valid_string_and_utf8_is_kept(void **state)
{
    static const char alphabet[] = "a\"\\\n\x1F\x7F\x80\x8F\x90\x9F\xA0\xBF\xC0\xC2\xE0\xED\xEF\xF0\xF4\xF5";
    uint64_t seed = 1;
    for (int i = 0; i < 50000; i++) {
        char bytes[5];
        sc_str input = {bytes, test_random(&seed) % (sizeof bytes + 1)};
        for (size_t at = 0; at < input.size; at++)
            bytes[at] = alphabet[test_random(&seed) % sizeof alphabet];
        sc_text text;
        sc_text_init(&text, *state);
        sc_json_str(&SC_JSON(&text), input);
        json_t *read = json_loads(sc_text_str(&text).data, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        json_t *valid = json_stringn(input.data, input.size);
        assert_non_null(read);
        if (valid)
            assert_true(json_equal(read, valid));
        else
            assert_contains(text.data, "\xEF\xBF\xBD");
        json_decref(read);
        json_decref(valid);
        sc_text_release(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(compact_output_has_no_spaces),
        CONTEXT_TEST(indented_output_is_laid_out_as_jansson_does),
        CONTEXT_TEST(any_bytes_give_a_valid_string_and_utf8_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

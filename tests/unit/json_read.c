/* The JSON reader, held against jansson. */
#include "base/json_read.h"

#include <jansson.h>

#include "support/test.h"

static const char sample[] =
    " {\"a\": [1, -0.5e+2, 0, 1E-3, true, false, null, [], {}],\r\n\t\"\\u00e9\": "
    "\"\\\"\\\\\\/\\b\\f\\n\\r\\t \\u0000 \\uD83D\\ude00 \xE2\x82\xAC\", \"b\": {\"a\": 10}}";

static void assert_same(const sc_json_value *value, json_t *expected)
{
    static const sc_json_kind kinds[] = {
        [JSON_OBJECT] = SC_JSON_OBJECT, [JSON_ARRAY] = SC_JSON_ARRAY, [JSON_STRING] = SC_JSON_STRING,
        [JSON_REAL] = SC_JSON_NUMBER,   [JSON_TRUE] = SC_JSON_TRUE,   [JSON_FALSE] = SC_JSON_FALSE,
        [JSON_NULL] = SC_JSON_NULL};
    assert_non_null(expected);
    assert_int_equal(value->kind, kinds[json_typeof(expected)]);
    assert_int_equal(value->count,
                     json_array_size(expected) + json_object_size(expected) + json_string_length(expected));
    if (value->kind == SC_JSON_NUMBER)
        assert_true(value->number == json_real_value(expected));
    if (value->kind == SC_JSON_STRING)
        assert_memory_equal(value->text, json_string_value(expected), value->count + 1);
    for (size_t i = 0; value->kind >= SC_JSON_ARRAY && i < value->count; i++)
        assert_same(&value->items[i], value->kind == SC_JSON_ARRAY
                                          ? json_array_get(expected, i)
                                          : json_object_get(expected, value->items[i].key));
}

static void damaged_text_is_judged_as_jansson_judges_it(void **state)
{
    static const char alphabet[] = "\"\\{}[],:-+.0123456789eEudD8abtn \n\x7F\x80\xC3\xED";
    uint64_t seed = 1;
    size_t accepted = 0, rounds = 20000;
    for (size_t round = 0; round < rounds; round++) {
        char text[sizeof sample];
        memcpy(text, sample, sizeof sample);
        for (size_t i = 0; i < round % 3; i++)
            text[test_random(&seed) % (sizeof text - 1)] =
                alphabet[test_random(&seed) % (sizeof alphabet - 1)];
        sc_str cut = {text, round % 7 ? sizeof text - 1 : test_random(&seed) % sizeof text};
        json_t *expected = json_loadb(
            text, cut.size,
            JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, NULL);
        sc_arena arena = SC_ARENA(*state);
        const sc_json_value *value;
        if (sc_json_read(&arena, cut, &value, NULL) != (expected ? SCRIM_OK : SCRIM_ERROR_FORMAT))
            fail_msg("%.*s", SC_STR_ARGS(cut));
        if (expected)
            assert_same(value, expected);
        accepted += expected != NULL;
        json_decref(expected);
        sc_arena_release(&arena);
    }
    assert_in_range(accepted, rounds / 4, rounds * 3 / 4);
}

static void faults_name_their_byte(void **state)
{
    char deep[SC_JSON_MAX_DEPTH + 2] = {0};
    memset(deep, '[', sizeof deep - 1);
    const char *const cases[][2] = {{"", "byte 0: expected a value"},
                                    {"[1,]", "byte 3: expected a value"},
                                    {"01", "byte 1: expected the end of the text"},
                                    {"1e999", "byte 5: the number is too large"},
                                    {"{\"a\":1,\"b\":2,\"a\":3}", "byte 19: the object repeats a key"},
                                    {deep, "byte 129: arrays and objects are nested too deeply"}};
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        sc_arena arena = SC_ARENA(*state);
        const sc_json_value *value;
        scrim_error error;
        assert_int_equal(sc_json_read(&arena, sc_str_from(cases[i][0]), &value, &error), SCRIM_ERROR_FORMAT);
        assert_string_equal(error.message, cases[i][1]);
        sc_arena_release(&arena);
    }
}

static scrim_status read_sample(scrim_context *context, const void *text)
{
    sc_arena arena = SC_ARENA(context);
    const sc_json_value *value;
    scrim_status status = sc_json_read(&arena, sc_str_from(text), &value, NULL);
    if (status == SCRIM_OK)
        assert_true(sc_str_equal(sc_json_member(value, "b")->source, SC_STR("{\"a\": 10}")));
    sc_arena_release(&arena);
    return status;
}

static void reading_survives_every_refused_allocation(void **state)
{
    (void)state;
    test_every_allocation(read_sample, sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {CONTEXT_TEST(damaged_text_is_judged_as_jansson_judges_it),
                                       CONTEXT_TEST(faults_name_their_byte),
                                       cmocka_unit_test(reading_survives_every_refused_allocation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

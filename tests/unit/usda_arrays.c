/* The fast path for arrays of numbers, against the general one, which a comment in the array selects. */
#include "support/test.h"
#include "support/text_layer.h"

static void add_number(sc_text *text, bool whole, uint64_t *seed)
{
    uint64_t bits = test_random(seed);
    int digits = (int)(bits % 9), places = (int)(bits / 9 % 18);
    sc_text_add(text, bits >> 63 ? SC_STR("-") : SC_STR(""));
    for (int i = 0; i <= digits + (whole ? 0 : places); i++) {
        sc_text_add_char(text, (char)('0' + test_random(seed) % 10));
        if (!whole && i == digits && (places || bits >> 40 & 1))
            sc_text_add_char(text, '.');
    }
    if (!whole && (bits >> 32) % 16 == 0)
        sc_text_add(text, SC_STR("e-12"));
}

/* An element shaped like `form`, where N is a number and a space is any blanks. */
static void add_element(sc_text *text, const char *form, bool whole, uint64_t *seed)
{
    static const char *const blanks[] = {" ", " ", " ", " ", " ", "", "\r\n\t", "  "};
    for (; *form; form++) {
        if (*form == 'N')
            add_number(text, whole, seed);
        else
            sc_text_add(text, *form == ' ' ? sc_str_from(blanks[test_random(seed) % 8]) : (sc_str){form, 1});
    }
}

/* `start` opens the array's content and `end` closes it. */
static void make_layer(sc_text *text, const char *type, const char *form, int count, const char *start,
                       const char *end)
{
    uint64_t seed = (uint64_t)count + 1;
    sc_text_format(text, "#usda 1.0\ndef 'A' {\n%s[] a = [%s", type, start);
    for (int i = 0; i < count; i++) {
        add_element(text, i ? ", " : "", false, &seed);
        add_element(text, form, type[0] == 'i', &seed);
    }
    sc_text_format(text, "%s]}", end);
}

static scrim_context *context_with(uint32_t threads)
{
    return scrim_context_create(&SCRIM_CONTEXT_OPTIONS(.threads = threads));
}

static void assert_paths_agree(uint32_t threads, const char *type, const char *form, int count,
                               const char *end)
{
    scrim_context *context = context_with(threads);
    sc_layer *layers[2];
    for (int general = 0; general < 2; general++) {
        sc_text text;
        sc_text_init(&text, context);
        make_layer(&text, type, form, count, general ? "/**/" : "", end);
        layers[general] = test_read_text(context, sc_text_str(&text), NULL);
        sc_text_release(&text);
    }
    const sc_value *fast = test_field(layers[0], "/A.a", "default");
    assert_in_range(fast->count, count, count + 1);
    assert_true(sc_value_equal(fast, test_field(layers[1], "/A.a", "default")));
    sc_layer_release(layers[0]);
    sc_layer_release(layers[1]);
    scrim_context_release(context);
}

static void every_shape_reads_alike_on_both_paths(void **state)
{
    static const char *const shapes[][2] = {{"int", "N"},
                                            {"double", "N"},
                                            {"half", "N"},
                                            {"int2", "(N, N)"},
                                            {"point3f", "(N, N, N)"},
                                            {"quatd", "( N , N, N, N )"},
                                            {"matrix2d", "( (N, N), (N, N) )"}};
    for (size_t i = 0; i < SC_COUNT(shapes); i++) {
        for (int count = 1; count < 6; count++)
            assert_paths_agree(1, shapes[i][0], shapes[i][1], count, count % 2 ? " , " : "");
        assert_paths_agree(1 + i % 3, shapes[i][0], shapes[i][1], 25000, i % 2 ? ",\n" : "");
    }
}

static void an_oddity_late_in_a_long_array_is_still_read(void **state)
{
    for (uint32_t threads = 1; threads <= 4; threads += 3) {
        assert_paths_agree(threads, "int", "N", 50000, ", 1.5");
        assert_paths_agree(threads, "float2", "(N, N)", 20000, ", (1, 2,) # ]\n");
        assert_paths_agree(threads, "float2", "(N, N)", 20000, ", (1, 'inf')");
    }
}

static void the_first_error_is_the_same_at_any_thread_count(void **state)
{
    for (uint32_t threads = 1; threads <= 4; threads += 3) {
        scrim_context *context = context_with(threads);
        sc_text text;
        sc_text_init(&text, context);
        make_layer(&text, "float", "N", 50000, "", ", oops, 1] later errors [");
        scrim_error error;
        assert_null(test_read_text(context, sc_text_str(&text), &error));
        assert_contains(error.message, "expected a number, found `oops,`");
        assert_int_equal(error.offset, strstr(text.data, "oops") - text.data);
        sc_text_release(&text);
        scrim_context_release(context);
    }
}

static void count_evicted(void *source, scrim_bytes part)
{
    *(size_t *)source += part.size;
}

static void a_long_file_leaves_memory_as_it_is_read(void **state)
{
    sc_text text;
    sc_text_init(&text, *state);
    make_layer(&text, "int", "N", 100000, "", "");
    size_t evicted = 0;
    sc_layer *layer = sc_layer_create(*state, 0);
    layer->evict_source = count_evicted;
    layer->source = &evicted;
    assert_int_equal(sc_usda_read(layer, sc_text_str(&text), NULL), SCRIM_OK);
    assert_int_equal(evicted, text.size);
    sc_layer_release(layer);
    sc_text_release(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_reads_alike_on_both_paths),
        cmocka_unit_test(an_oddity_late_in_a_long_array_is_still_read),
        cmocka_unit_test(the_first_error_is_the_same_at_any_thread_count),
        CONTEXT_TEST(a_long_file_leaves_memory_as_it_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

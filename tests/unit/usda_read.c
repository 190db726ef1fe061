/* The corners of the text grammar, and the errors it reports. Expected values are OpenUSD's. */
#include "layer/list_op.h"
#include "layer/spline.h"
#include "support/test.h"
#include "support/text_layer.h"

#define LAYER(text) "#usda 1.0\n" text
#define BODY(text) LAYER("def \"A\" {\n" text "\n}")
#define METADATA(text) LAYER("def \"A\" (\n" text "\n) {}")

static sc_layer *read_layer(void **state, const char *text)
{
    return test_read_text(*state, sc_str_from(text), NULL);
}

/* A field's type, and its value in the writer's words. */
typedef struct field_case {
    const char *text, *path, *field;
    sc_type type;
    const char *value;
} field_case;

#define VALUE(text, type, value)                             \
    {                                                        \
        BODY(text), "/A.a", "default", SC_TYPE_##type, value \
    }
#define PROPERTY(text, field, type, value)               \
    {                                                    \
        BODY(text), "/A.a", field, SC_TYPE_##type, value \
    }
#define PRIM(text, field, type, value)                     \
    {                                                      \
        METADATA(text), "/A", field, SC_TYPE_##type, value \
    }
#define ROOT(text, field, type, value)                 \
    {                                                  \
        LAYER(text), "/", field, SC_TYPE_##type, value \
    }

static void check_fields(void **state, const field_case *cases, size_t count)
{
    for (const field_case *c = cases; c < cases + count; c++) {
        sc_layer *layer = read_layer(state, c->text);
        const sc_value *value = test_field(layer, c->path, c->field);
        sc_text shown;
        sc_text_init(&shown, *state);
        if (value)
            sc_usda_write_value(&shown, value);
        if (!value || value->type != c->type || strcmp(sc_text_str(&shown).data, c->value) != 0)
            fail_msg("%s\ngives `%s` of type %d", c->text, sc_text_str(&shown).data, value ? value->type : 0);
        sc_text_release(&shown);
        sc_layer_release(layer);
    }
}

static void numbers_convert_to_the_declared_type(void **state)
{
    static const field_case cases[] = {
        VALUE("double[] a = [.5, 5., 1e3, -0, -inf, nan, 010,]", DOUBLE, "[0.5, 5, 1000, -0, -inf, nan, 10]"),
        VALUE("int[] a = [1.5, -1.5, -2147483648, 2147483647]", INT, "[1, -1, -2147483648, 2147483647]"),
        VALUE("int64 a = -9223372036854775808", INT64, "-9223372036854775808"),
        VALUE("int64 a = 1e18", INT64, "1000000000000000000"),
        VALUE("uint a = -0.5", UINT, "0"),
        VALUE("uchar a = 255", UCHAR, "255"),
        VALUE("bool[] a = [true, False, 0.5, 0, \"yes\", no]", BOOL, "[1, 0, 1, 0, 1, 0]"),
        VALUE("float[] a = [1e39, \"-inf\"]", FLOAT, "[inf, -inf]"),
        VALUE("float a = 1.00000005960464477539062500001", FLOAT, "1"), /* rounded twice */
        VALUE("float[] a = [9007199791611905]", FLOAT, "[9.0072e15]"),  /* rounded once */
        VALUE("half2 a = (2049.0001, 1e9,)", VEC2H, "(2048, inf)"),
        VALUE("timecode a = 2", TIMECODE, "2"),
        VALUE("int [ ] a = [[1, 2], [3]]", INT, "[1, 2, 3]"),
        VALUE("PointFloat[] a = [(1, 2, 3)]", VEC3F, "[(1, 2, 3)]"),
        VALUE("int[] a = [1, # ]\n 2 /* , */, // ]\n 3]", INT, "[1, 2, 3]"),
        VALUE("float3[] a = [ ]", VEC3F, "[]"),
    };
    check_fields(state, cases, SC_COUNT(cases));
}

static void a_quaternion_is_held_with_its_real_part_last(void **state)
{
    sc_layer *layer = read_layer(state, BODY("quatf a = (4, 1, 2, 3)\nquatf[] b = [(4, 1, 2, 3)]"));
    static const float want[] = {1, 2, 3, 4};
    assert_memory_equal(test_field(layer, "/A.a", "default")->data, want, sizeof want);
    assert_memory_equal(test_field(layer, "/A.b", "default")->data, want, sizeof want);
    sc_layer_release(layer);
}

static void strings_and_assets_lose_their_escapes(void **state)
{
    static const char *const cases[][2] = {
        {BODY("string a = '\\x41\\101\\q\\n\\a\\x4g\\'\\\\'"), "AAq\n\a\x04g'\\"},
        {BODY("string a = \"\"\"a\"b\r\nc\rd\\r\"\"\""), "a\"b\nc\nd\r"},
        {BODY("string a = \"a\\0b\""), "a"},
        {BODY("string a = \"# // /*\""), "# // /*"},
        {BODY("token a = ''"), ""},
        {BODY("asset a = @c:\\new@"), "c:\\new"},
        {BODY("asset a = @@@a@b\\@@@c@@@@@"), "a@b@@@c@@"},
        {BODY("asset a = \"quoted\""), "quoted"},
        {BODY("pathExpression a = \"b ../c .//d . /e-f %g:h %_ ~(*[a-z]{x:'} y'})\""),
         "/A/b /c /A//d /A /e-/A/f %/A/g:h %_ ~(/A/*[a-z]{x:'} y'})"},
    };
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        sc_layer *layer = read_layer(state, cases[i][0]);
        assert_string_equal(sc_value_str(*state, test_field(layer, "/A.a", "default")).data, cases[i][1]);
        sc_layer_release(layer);
    }
}

static void statements_about_one_property_merge(void **state)
{
    static const field_case cases[] = {
        VALUE("int a = 1; int b = 2; int a = 3", INT, "3"),
        VALUE("int a = None", BLOCK, "None"),
        VALUE("float[] a = AnimationBlock", ANIMATION_BLOCK, "AnimationBlock"),
        PROPERTY("custom int a\nint a.connect = <.b>", "custom", BOOL, "1"),
        PROPERTY("config int a", "variability", VARIABILITY, "uniform"),
        PROPERTY("rel a", "variability", VARIABILITY, "uniform"),
        PROPERTY("varying rel a[</B>]", "variability", VARIABILITY, "varying"),
        PROPERTY("int a.timeSamples = {2: 1, 1: None, 2: 3}", "timeSamples", TIME_SAMPLES,
                 "{\n    1: None,\n    2: 3,\n}"),
        PROPERTY("append rel a = <B>\ndelete rel a = <../C.d>", "targetPaths", PATH_LIST_OP,
                 "delete </C.d>; append </A/B>"),
        PROPERTY("rel a = </B>\nprepend rel a = </C>", "targetPaths", PATH_LIST_OP, "prepend </C>"),
        PROPERTY("add rel a = </B>\nrel a = []", "targetPaths", PATH_LIST_OP, "None"),
        {BODY("int def = 1; rel rel:été"), "/A.def", "default", SC_TYPE_INT, "1"},
        {BODY("variantSet \"v\" = { \".1|x\" { rel a = <B> } }"), "/A{v=.1|x}.a", "targetPaths",
         SC_TYPE_PATH_LIST_OP, "</A/B>"},
    };
    check_fields(state, cases, SC_COUNT(cases));
}

static void registered_metadata_has_its_type_and_field_name(void **state)
{
    static const field_case cases[] = {
        PRIM("'note'", "comment", STRING, "\"note\""),
        PRIM("doc = 'd'", "documentation", STRING, "\"d\""),
        PRIM("kind = 'k'", "kind", TOKEN, "\"k\""),
        PRIM("inherits = <../B>", "inheritPaths", PATH_LIST_OP, "</B>"),
        PRIM("variantSets = 'v'", "variantSetNames", STRING_LIST_OP, "[\"v\"]"),
        PRIM("payload = @p@</P>", "payload", PAYLOAD_LIST_OP, "@p@</P>"),
        PRIM("relocates = {<B>: <C>}", "relocates", RELOCATES, "{\n    </A/B>: </A/C>\n}"),
        PRIM("symmetryFunction =\nkind = 'k'", "symmetryFunction", TOKEN, "\"\""),
        PRIM("variants = {string b = 'x'; string a = 'y'; string b = 'z'}", "variantSelection",
             VARIANT_SELECTIONS, "{\n    string a = \"y\"\n    string b = \"z\"\n}"),
        PRIM("customData = {int a = 1; color3f B = (1, 2, 3); int a = 2}", "customData", DICTIONARY,
             "{\n    float3 B = (1, 2, 3)\n    int a = 2\n}"),
        PROPERTY("int a (weight = 1)", "weight", FLOAT, "1"),
        ROOT("(metersPerUnit = 1)", "metersPerUnit", DOUBLE, "1"),
        ROOT("(subLayers = [@a@, @b@ (offset = 2)])", "subLayerOffsets", LAYER_OFFSET_VECTOR,
             "[(0, 1), (2, 1)]"),
        ROOT("(relocates = {<A/B>: <>})", "layerRelocates", RELOCATES, "{\n    </A/B>: <>\n}"),
        ROOT("reorder rootPrims = 'A'", "primOrder", TOKEN_VECTOR, "[\"A\"]"),
    };
    check_fields(state, cases, SC_COUNT(cases));
}

static void unknown_metadata_and_types_keep_their_text(void **state)
{
    static const field_case cases[] = {
        PRIM("x = [ # c\n 1 , ('a', @b@), ]", "x", UNREGISTERED, "[1, ('a', @b@)]"),
        PRIM("upAxis = 'Y'", "upAxis", UNREGISTERED, "'Y'"),
        PRIM("append x = [1, 2]; delete x = [3]", "x", UNREGISTERED, "delete [3]; append [1, 2]"),
        VALUE("thing[] a = [1, word]", UNREGISTERED, "[1, word]"),
        VALUE("token a = </B.c>", UNREGISTERED, "</B.c>"),
    };
    check_fields(state, cases, SC_COUNT(cases));
}

static void odd_spacing_is_forgiven(void **state)
{
    static const field_case cases[] = {
        {LAYER("def \"A\" { over \"B\" { float a = 1 } over \"C\" { int a = 2 float b } }"), "/A/C.a",
         "default", SC_TYPE_INT, "2"},
        PRIM("customData = { int a = 1 string b = 'x' }", "customData", DICTIONARY,
             "{\n    int a = 1\n    string b = \"x\"\n}"),
        VALUE("\u00A0uniform\u00A0int\u00A0a\u00A0= 1\u00A0", INT, "1"),
        VALUE("int[] a =\n[1\n, 2]", INT, "[1, 2]"),
    };
    check_fields(state, cases, SC_COUNT(cases));
}

static void knots_are_sorted_and_have_the_attributes_precision(void **state)
{
    sc_layer *layer =
        read_layer(state, BODY("float a.spline = {hermite, post: loop reset, 2: 0.1 & 5; pre (3), "
                               "1: 0; post curve (9, 4, autoEase), 2: 6}"));
    const sc_spline *spline = test_field(layer, "/A.a", "spline")->data;
    assert_true(spline->hermite && spline->type == SC_TYPE_FLOAT && spline->knot_count == 2);
    assert_true(spline->pre.mode == SC_EXTRAPOLATE_HELD && spline->post.mode == SC_EXTRAPOLATE_RESET);
    const sc_knot *first = &spline->knots[0], *second = &spline->knots[1];
    assert_true(first->time == 1 && first->next == SC_SEGMENT_CURVE && !first->dual);
    assert_true(first->post.width == 0 && first->post.slope == 4 && first->post.rule == SC_TANGENT_AUTO_EASE);
    assert_true(second->dual && second->pre_value == 0.1F && second->value == 5);
    assert_true(second->pre.slope == 3 && second->next == SC_SEGMENT_HELD);
    sc_layer_release(layer);
}

static void array_edits_are_encoded_as_in_crate_files(void **state)
{
    sc_layer *layer =
        read_layer(state, BODY("int[] a = edit [append 7; prepend 8\nerase [-1]; resize 3 fill 9]"));
    const sc_value *value = test_field(layer, "/A.a", "default");
    const sc_array_edit *edit = value->data;
    const int64_t op = INT64_C(1) << 56,
                  words[] = {2 * op + 2, 0, INT64_MIN, 1, 0, 4 * op + 1, -1, 8 * op + 1, 3, 2};
    const int32_t literals[] = {7, 8, 9};
    assert_true(value->type == SC_TYPE_INT && value->flags == SC_VALUE_EDIT);
    assert_int_equal(edit->instruction_count, SC_COUNT(words));
    assert_memory_equal(edit->instructions, words, sizeof words);
    assert_memory_equal(edit->literals.data, literals, sizeof literals);
    sc_layer_release(layer);
}

static void a_spec_can_gain_any_number_of_fields_in_any_order(void **state)
{
    sc_text text;
    sc_text_init(&text, *state);
    sc_text_add(&text, SC_STR(LAYER("def \"A\" {\n")));
    for (int i = 0; i < 600; i++)
        sc_text_format(&text, "int %c (k%d = %d)\n", 'a' + i % 2, i / 2 % 100, i);
    sc_text_add_char(&text, '}');
    sc_layer *layer = test_read_text(*state, sc_text_str(&text), NULL);
    assert_int_equal(sc_layer_find(layer, sc_path_parse(*state, SC_STR("/A.b")))->field_count, 103);
    assert_string_equal(sc_value_str(*state, test_field(layer, "/A.a", "k0")->data).data, "400");
    assert_string_equal(sc_value_str(*state, test_field(layer, "/A.b", "k99")->data).data, "599");
    sc_layer_release(layer);
    sc_text_release(&text);
}

static void errors_give_the_line_column_and_cause(void **state)
{
    static const char *const cases[][2] = {
        {"", "1:1: a text layer must start with `#usda 1.0`"},
        {"#usda 1.3", "1:7: the header gives version `1.3`"},
        {LAYER("deff \"A\" {}"), "2:1: expected `def`, `over` or `class`, found `deff`"},
        {LAYER("def \"A\" {"), "2:10: expected `}`, but the file ends here"},
        {LAYER("\r\r\n/* é"), "4:1: this comment is never closed"},
        {LAYER("def \"1\xFF\" {}"), "2:5: \"1?\" is not a valid prim name"},
        {LAYER("def \"A\" {}\nover \"A\" {}"), "3:6: there is already a prim named \"A\""},
        {LAYER("\x01"), "2:1: expected `def`, `over` or `class`, found the byte 0x01"},
        {BODY("string é = \"a\n\""), "3:12: this string is never closed"},
        {BODY("asset a = @b"), "3:11: this asset path has no closing `@`"},
        {BODY("token a = b"), "3:11: expected a string in quotes, found `b`"},
        {BODY("float a = 1f"), "3:11: expected a number, found `1f`"},
        {BODY("float a = 1 stray words"), "3:13: expected the end of the line, found `stray`"},
        {BODY("int[] a = [1, 2147483648]"), "3:15: this number is out of range for `int`"},
        {BODY("uchar a = -1"), "3:11: this number is out of range for `uchar`"},
        {BODY("int a = nan"), "3:9: this number is out of range for `int`"},
        {BODY("bool a = on"), "3:10: expected `true` or `false`, found `on`"},
        {BODY("int[] a = [1 2]"), "3:14: expected `,` or `]`, found `2]`"},
        {BODY("int[] a = [1,,2]"), "3:14: expected a number"},
        {BODY("int a = [1]"), "3:9: this is a list, but the attribute's type has no `[]`"},
        {BODY("int2[] a = [(1, 2, 3), (4)]"), "3:13: this tuple has more than the 2 items"},
        {BODY("float3 a = (1, 2)"), "3:12: this tuple has only 2 of the 3 items"},
        {BODY("int a\nfloat a"), "4:7: `a` is already declared as `int`"},
        {BODY("uniform custom int a"), "3:1: `custom` is out of place"},
        {BODY("opaque a = 1"), "3:12: an attribute of this type cannot have a value"},
        {BODY("int a.spline = {}"), "3:16: only a half, float, double or timecode attribute"},
        {BODY("int a.timeSamples = {nan: 1}"), "3:22: a time cannot be `nan`"},
        {BODY("add int a = 1"), "3:11: expected `.connect`"},
        {BODY("rel a = </B C>"), "3:9: </B C> is not a valid path"},
        {BODY("rel a = <../../B>"), "3:9: this path climbs above the root"},
        {BODY("rel a = </B{v=x}>"), "3:9: this path cannot hold a variant selection"},
        {BODY("variantSet \"v\" = { \"a b\" {} }"), "3:20: \"a b\" is not a valid variant name"},
        {METADATA("references = [@a@, @a@]"), "3:14: this list holds the same item twice"},
        {METADATA("references = @@"), "3:14: this asset path is empty"},
        {METADATA("references = @a@<B>"), "3:17: this must be the absolute path of a prim"},
        {METADATA("inherits = </B.c>"), "3:12: this must be the path of a prim"},
        {METADATA("specifier = 1"), "3:1: `specifier` cannot be set as metadata"},
        {METADATA("prepend kind = 'a'"), "3:1: `kind` is not a list that can be edited"},
        {METADATA("customData = { a = 1 }"), "3:16: a dictionary entry starts with its type"},
    };
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        scrim_error error;
        assert_null(test_read_text(*state, sc_str_from(cases[i][0]), &error));
        assert_int_equal(error.status, SCRIM_ERROR_FORMAT);
        if (!sc_str_starts(sc_str_from(error.message + strlen("test.usda:")), sc_str_from(cases[i][1])))
            fail_msg("%s\ngives %s", cases[i][0], error.message);
    }
}

static void every_kind_of_nesting_is_bounded(void **state)
{
    static const char *const cases[][2] = {
        {"", "def 'A' {"},
        {"def 'A' {", "variantSet 'v' = { 'x' {"},
        {"(customLayerData = {", "dictionary a = {"},
        {"(unknown = ", "[("},
        {"def 'A' { int[] a = ", "["},
    };
    scrim_context_set_limit(*state, SCRIM_LIMIT_NESTING, UINT32_MAX);
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        sc_text text;
        sc_text_init(&text, *state);
        sc_text_format(&text, LAYER("%s"), cases[i][0]);
        for (int level = 0; level < 5000; level++)
            sc_text_add(&text, sc_str_from(cases[i][1]));
        scrim_error error;
        assert_null(test_read_text(*state, sc_text_str(&text), &error));
        assert_int_equal(error.status, SCRIM_ERROR_LIMIT);
        assert_contains(error.message, "the nesting limit");
        assert_int_equal(error.line, 2);
        sc_text_release(&text);
    }
}

static void reading_can_be_cancelled(void **state)
{
    scrim_error error;
    scrim_context_cancel(*state, true);
    assert_null(test_read_text(*state, SC_STR(BODY("int a")), &error));
    assert_int_equal(error.status, SCRIM_ERROR_CANCELLED);
}

static void a_path_deeper_than_prims_may_nest_is_refused(void **state)
{
    scrim_error error;
    scrim_context_set_limit(*state, SCRIM_LIMIT_NESTING, 2);
    sc_layer_release(read_layer(state, BODY("rel r = </a/b.c[/d]>")));
    assert_null(test_read_text(*state, SC_STR(BODY("rel r = </a/b/c/d/e>")), &error));
    assert_int_equal(error.status, SCRIM_ERROR_LIMIT);
    assert_contains(error.message, "test.usda:3:9: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(numbers_convert_to_the_declared_type),
        CONTEXT_TEST(a_quaternion_is_held_with_its_real_part_last),
        CONTEXT_TEST(strings_and_assets_lose_their_escapes),
        CONTEXT_TEST(statements_about_one_property_merge),
        CONTEXT_TEST(registered_metadata_has_its_type_and_field_name),
        CONTEXT_TEST(unknown_metadata_and_types_keep_their_text),
        CONTEXT_TEST(odd_spacing_is_forgiven),
        CONTEXT_TEST(knots_are_sorted_and_have_the_attributes_precision),
        CONTEXT_TEST(array_edits_are_encoded_as_in_crate_files),
        CONTEXT_TEST(a_spec_can_gain_any_number_of_fields_in_any_order),
        CONTEXT_TEST(errors_give_the_line_column_and_cause),
        CONTEXT_TEST(every_kind_of_nesting_is_bounded),
        CONTEXT_TEST(reading_can_be_cancelled),
        CONTEXT_TEST(a_path_deeper_than_prims_may_nest_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

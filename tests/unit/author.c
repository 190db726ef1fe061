/* Authoring: what is set reads back, and a call that fails changes nothing. */
#include <stdio.h>
#include <stdlib.h>

#include "scrim/scrim.h"
#include "support/files.h"
#include "support/text_layer.h"

#define DEF SCRIM_SPECIFIER_DEF
#define ALWAYS SCRIM_TIME_DEFAULT
#define OK(call) assert_int_equal(call, SCRIM_OK)
#define STRINGS(...)                                            \
    SCRIM_MANY(STRING, 1, ((const char *const[]){__VA_ARGS__}), \
               SC_COUNT(((const char *const[]){__VA_ARGS__})))

static scrim_layer *create(scrim_context *context)
{
    scrim_layer *layer;
    OK(scrim_layer_create(context, NULL, &layer, NULL));
    return layer;
}

/* From malloc(). */
static char *text_of(const scrim_layer *layer)
{
    scrim_bytes bytes = {0};
    OK(scrim_layer_write(layer, SCRIM_FORMAT_USDA, (scrim_writer){test_append, &bytes}, NULL));
    test_append(&bytes, "", 1);
    return (char *)bytes.data;
}

static scrim_layer *copy_through(const scrim_layer *layer, scrim_format format, scrim_bytes *bytes)
{
    scrim_layer *copy;
    OK(scrim_layer_write(layer, format, (scrim_writer){test_append, bytes}, NULL));
    OK(test_open_bytes(layer->context, *bytes, &copy, NULL));
    return copy;
}

/* The layer says what `expected` does, and still does once it has been through either format. It is released.
 */
static void assert_layer(scrim_layer *layer, const char *expected)
{
    scrim_layer *reference = test_read_text(layer->context, sc_str_from(expected), NULL);
    char *wanted = text_of(reference);
    for (scrim_format format = SCRIM_FORMAT_USDA; format <= SCRIM_FORMAT_USDC; format++) {
        scrim_bytes bytes = {0};
        scrim_layer *copy = copy_through(layer, format, &bytes);
        char *got = text_of(copy);
        assert_string_equal(got, wanted);
        scrim_layer_release(copy);
        free(got);
        free((void *)bytes.data);
    }
    free(wanted);
    scrim_layer_release(reference);
    scrim_layer_release(layer);
}

/* One call of each kind. SCRIM_ERROR_NOT_FOUND past the last. */
static scrim_status take_step(scrim_layer *l, int step)
{
    switch (step) {
    case 0:
        return scrim_layer_define(l, "/W/A", DEF, "Xform", NULL);
    case 1:
        return scrim_layer_define(l, "/W/A{v=x}{w=y-1}B", SCRIM_SPECIFIER_OVER, NULL, NULL);
    case 2:
        return scrim_layer_define(l, "/Lib/K", SCRIM_SPECIFIER_CLASS, NULL, NULL);
    case 3:
        return scrim_layer_set(l, "/W/A.t", "custom uniform token[]", ALWAYS, STRINGS("a", "b"), NULL);
    case 4:
        return scrim_layer_set(l, "/W/A.c", "color3h", 2, SCRIM_ONE(DOUBLE, 3, ((double[]){1, 0.5, 0})),
                               NULL);
    case 5:
        return scrim_layer_block(l, "/W/A.c", -1, NULL);
    case 6:
        return scrim_layer_set_targets(l, "/W/A.c", SCRIM_TEXT("../Light.color"), NULL);
    case 7:
        return scrim_layer_set_targets(l, "/W/A{v=x}.r", STRINGS("B", "/Lib"), NULL);
    case 8:
        return scrim_layer_set_metadata(l, "/W/A", "apiSchemas", SCRIM_TEXT("MotionAPI"), NULL);
    case 9:
        return scrim_layer_set_metadata(l, "/W", "customData:lod:far", SCRIM_NUMBER(9), NULL);
    case 10:
        return scrim_layer_set_metadata(l, "/W", "asset customData:lod:card", SCRIM_TEXT("c.png"), NULL);
    case 11:
        return scrim_layer_set_metadata(l, "/W/A.t", "elementSize", SCRIM_NUMBER(2), NULL);
    case 12:
        return scrim_layer_set_metadata(l, "/", "doc", SCRIM_TEXT("two\n\"lines\""), NULL);
    case 13:
        return scrim_layer_add_arc(l, "/W", &SCRIM_ARC(.asset = "a.usd", .prim = "/P", .offset = 5), NULL);
    case 14:
        return scrim_layer_add_arc(l, "/W", &SCRIM_ARC(.prim = "/Lib/K"), NULL);
    case 15:
        return scrim_layer_add_arc(l, "/W", &SCRIM_ARC(.kind = SCRIM_ARC_PAYLOAD, .asset = "@.usd"), NULL);
    case 16:
        return scrim_layer_add_arc(l, "/W/A", &SCRIM_ARC(.kind = SCRIM_ARC_INHERIT, .prim = "/Lib/K"), NULL);
    case 17:
        return scrim_layer_add_arc(l, "/W/A", &SCRIM_ARC(.kind = SCRIM_ARC_SPECIALIZE, .prim = "/S"), NULL);
    case 18:
        return scrim_layer_add_arc(
            l, "/", &SCRIM_ARC(.kind = SCRIM_ARC_SUBLAYER, .asset = "s.usd", .scale = 2), NULL);
    case 19:
        return scrim_layer_select_variant(l, "/W/A", "v", "x", NULL);
    default:
        return SCRIM_ERROR_NOT_FOUND;
    }
}

static const char everything[] =
    "#usda 1.0\n(doc = 'two\\n\"lines\"'; subLayers = [@s.usd@ (scale = 2)])\n"
    "def \"W\" (customData = {dictionary lod = {double far = 9; asset card = @c.png@}}\n"
    "  prepend references = [@a.usd@</P> (offset = 5), </Lib/K>]; prepend payload = @@@@.usd@@@) {\n"
    "  def Xform \"A\" (prepend apiSchemas = \"MotionAPI\"; prepend inherits = </Lib/K>; prepend specializes "
    "= </S>\n"
    "    variants = {string v = \"x\"}; prepend variantSets = \"v\") {\n"
    "    custom uniform token[] t = [\"a\", \"b\"] (elementSize = 2)\n"
    "    color3h c.timeSamples = {-1: None, 2: (1, 0.5, 0)}; color3h c.connect = </W/Light.color>\n"
    "    variantSet \"v\" = { \"x\" (prepend variantSets = \"w\") {\n"
    "      rel r = [</W/A/B>, </Lib>]; variantSet \"w\" = { \"y-1\" { over \"B\" {} } } } } } }\n"
    "over \"Lib\" { class \"K\" {} }";

static void every_call_reads_back_and_can_be_repeated(void **state)
{
    scrim_layer *layer = create(*state);
    for (int round = 0; round < 2; round++)
        for (int step = 0; take_step(layer, step) == SCRIM_OK;)
            step++;
    assert_layer(layer, everything);
}

typedef struct stingy_heap {
    size_t countdown; /* refuses when it comes to 1 */
} stingy_heap;

static void *stingy_resize(void *user, void *memory, size_t old_size, size_t new_size)
{
    (void)old_size;
    stingy_heap *heap = user;
    if (new_size)
        return heap->countdown && !--heap->countdown ? NULL : realloc(memory, new_size);
    free(memory);
    return NULL;
}

/* Under a sanitizer each arena allocation is a separate one, so this reaches every place. */
static void a_call_that_runs_out_of_memory_changes_nothing(void **state)
{
    (void)state;
    stingy_heap heap = {0};
    scrim_context *context =
        scrim_context_create(&SCRIM_CONTEXT_OPTIONS(.threads = 1, .allocator = {stingy_resize, &heap}));
    scrim_layer *layer = create(context);
    scrim_status status = SCRIM_OK;
    size_t failures = 0;
    for (int step = 0; status == SCRIM_OK; step++) {
        char *before = text_of(layer);
        for (size_t turn = 1; heap.countdown = turn, (status = take_step(layer, step)) == SCRIM_ERROR_MEMORY;
             turn++, failures++) {
            char *after = text_of(layer);
            assert_string_equal(after, before);
            free(after);
        }
        heap.countdown = 0;
        free(before);
    }
    assert_true(failures > 0);
    assert_layer(layer, everything);
    scrim_context_release(context);
}

static void a_cancelled_call_changes_nothing(void **state)
{
    scrim_layer *layer = create(*state);
    for (int step = 0, more = true; more; step++) {
        char *before = text_of(layer);
        scrim_context_cancel(*state, true);
        assert_int_not_equal(take_step(layer, step), SCRIM_OK);
        scrim_context_cancel(*state, false);
        char *after = text_of(layer);
        assert_string_equal(after, before);
        free(before);
        free(after);
        more = take_step(layer, step) == SCRIM_OK;
    }
    assert_layer(layer, everything);
}

#define REFUSED(part, function, ...)                                          \
    do {                                                                      \
        scrim_error error;                                                    \
        assert_int_not_equal(function(layer, __VA_ARGS__, &error), SCRIM_OK); \
        assert_contains(error.message, part);                                 \
    } while (0)

static void what_would_not_read_back_is_refused(void **state)
{
    const char *text = "#usda 1.0\ndef \"A\" { uniform int u; float f; rel r }";
    scrim_layer *layer = test_read_text(*state, sc_str_from(text), NULL);
    REFUSED("not a valid path", scrim_layer_define, "/B/2nd", DEF, NULL);
    REFUSED("has a space in it", scrim_layer_define, "/B/My Ball", DEF, NULL);
    REFUSED("not an absolute path", scrim_layer_define, "B", DEF, NULL);
    REFUSED("not a valid path", scrim_layer_define, "/no\xc2\xa0space", DEF, NULL);
    REFUSED("not UTF-8", scrim_layer_define, "/caf\xe9", DEF, NULL);
    REFUSED("needs a layer and a path", scrim_layer_define, NULL, DEF, NULL);
    REFUSED("not the path of a prim", scrim_layer_define, "/B.x", DEF, NULL);
    REFUSED("has no name", scrim_layer_define, "/B{v=}", DEF, NULL);
    REFUSED("type name", scrim_layer_define, "/B", DEF, "My Type");
    REFUSED("define that first", scrim_layer_set, "/B.x", "int", ALWAYS, NULL);
    REFUSED("not in the layer", scrim_layer_set, "/A.x", NULL, ALWAYS, SCRIM_NUMBER(1));
    REFUSED("not a type", scrim_layer_set, "/A.x", "real", ALWAYS, NULL);
    REFUSED("already declared as `float`", scrim_layer_set, "/A.f", "double", ALWAYS, NULL);
    REFUSED("not an attribute", scrim_layer_set, "/A.r", "int", ALWAYS, NULL);
    REFUSED("takes an array", scrim_layer_set, "/A.x", "int[]", ALWAYS, SCRIM_NUMBER(1));
    REFUSED("of 3 numbers", scrim_layer_set, "/A.x", "float3", ALWAYS, SCRIM_NUMBER(1));
    REFUSED("of 1 string", scrim_layer_set, "/A.x", "token", ALWAYS, SCRIM_NUMBER(1));
    REFUSED("does not fit", scrim_layer_set, "/A.x", "int", ALWAYS, SCRIM_NUMBER(1.5));
    REFUSED("does not fit", scrim_layer_set, "/A.x", "uint64", ALWAYS, SCRIM_NUMBER(-1));
    REFUSED("does not fit", scrim_layer_set, "/A.x", "bool", ALWAYS, SCRIM_ONE(BOOL, 1, &(uint8_t){2}));
    REFUSED("does not fit", scrim_layer_set, "/A.x", "half", ALWAYS, SCRIM_NUMBER(1e5));
    REFUSED("control character", scrim_layer_set, "/A.x", "asset", ALWAYS, SCRIM_TEXT("a\nb"));
    REFUSED("is NULL", scrim_layer_set, "/A.x", "string", ALWAYS, SCRIM_TEXT(NULL));
    REFUSED("count or data", scrim_layer_set, "/A.x", "int[]", ALWAYS, SCRIM_MANY(INT32, 1, NULL, 2));
    REFUSED("must be finite", scrim_layer_set, "/A.x", "int", SCRIM_TIME_EARLIEST, SCRIM_NUMBER(1));
    REFUSED("uniform", scrim_layer_block, "/A.u", 1);
    REFUSED("twice", scrim_layer_set_targets, "/A.new", STRINGS("/A", "."));
    REFUSED("no variant selection", scrim_layer_set_targets, "/A.r", SCRIM_TEXT("/A{v=x}B"));
    REFUSED("not a standard field", scrim_layer_set_metadata, "/A", "upAxis", SCRIM_TEXT("Y"));
    REFUSED("cannot be set", scrim_layer_set_metadata, "/A", "references", SCRIM_TEXT("a.usd"));
    REFUSED("cannot be cleared", scrim_layer_set_metadata, "/A", "specifier", NULL);
    REFUSED("name an entry", scrim_layer_set_metadata, "/A", "customData", SCRIM_NUMBER(1));
    REFUSED("an asset or a prim", scrim_layer_add_arc, "/A", NULL);
    REFUSED("scale above zero", scrim_layer_add_arc, "/A", &SCRIM_ARC(.asset = "a", .scale = -1));
    REFUSED("only a prim", scrim_layer_add_arc, "/A", &SCRIM_ARC(.kind = SCRIM_ARC_INHERIT, .asset = "a"));
    REFUSED("added at", scrim_layer_add_arc, "/A", &SCRIM_ARC(.kind = SCRIM_ARC_SUBLAYER, .asset = "a"));
    REFUSED("not a valid selection", scrim_layer_select_variant, "/A", "v", "a b");
    REFUSED("root cannot", scrim_layer_remove, "/");
    scrim_context_set_limit(*state, SCRIM_LIMIT_NESTING, 3);
    REFUSED("nesting limit", scrim_layer_define, "/A/B/C/D", DEF, NULL);
    assert_layer(layer, text);
}

static void numbers_are_converted_and_inputs_copied(void **state)
{
    scrim_layer *layer = create(*state);
    char name[] = "oak";
    int64_t big[] = {INT64_MIN, INT64_MAX};
    OK(scrim_layer_define(layer, "/A", DEF, NULL, NULL));
    OK(scrim_layer_set(layer, "/A.s", "string", ALWAYS, SCRIM_TEXT(name), NULL));
    OK(scrim_layer_set(layer, "/A.big", "int64[]", ALWAYS, SCRIM_MANY(INT64, 1, big, 2), NULL));
    OK(scrim_layer_set(layer, "/A.u", "uint64", ALWAYS, SCRIM_ONE(INT64, 1, &big[1]), NULL));
    OK(scrim_layer_set(layer, "/A.i", "int2", ALWAYS, SCRIM_ONE(FLOAT, 2, ((float[]){-3, 4})), NULL));
    OK(scrim_layer_set(layer, "/A.q", "quatf", ALWAYS, SCRIM_ONE(INT32, 4, ((int32_t[]){1, 2, 3, 4})), NULL));
    OK(scrim_layer_set(layer, "/A.none", "float[]", ALWAYS, SCRIM_MANY(FLOAT, 1, NULL, 0), NULL));
    OK(scrim_layer_set_metadata(layer, "/A", "customData:v", SCRIM_ONE(FLOAT, 4, ((float[]){1, 2, 3, 4})),
                                NULL));
    name[0] = 'y';
    big[0] = 0;
    assert_layer(layer,
                 "#usda 1.0\ndef \"A\" (customData = {float4 v = (1, 2, 3, 4)}) { string s = \"oak\"; int2 i "
                 "= (-3, 4);"
                 "int64[] big = [-9223372036854775808, 9223372036854775807]; uint64 u = 9223372036854775807;"
                 "quatf q = (4, 1, 2, 3); float[] none = [] }");
}

static void editing_a_crate_leaves_what_its_specs_share_alone(void **state)
{
#define TWIN                                                                                               \
    "(kind = \"group\"; customData = {dictionary d = {int a = 1; int b = 2}}; references = </C>) { int[] " \
    "x.timeSamples = {1: [1], 3: [3]}; int y }"
    scrim_layer *text = test_read_text(*state, SC_STR("#usda 1.0\ndef \"A\"" TWIN " def \"B\"" TWIN), NULL);
    scrim_bytes bytes = {0};
    scrim_layer *layer = copy_through(text, SCRIM_FORMAT_USDC, &bytes);
    OK(scrim_layer_set(layer, "/B.x", NULL, 2, SCRIM_MANY(INT32, 1, &(int32_t){2}, 1), NULL));
    OK(scrim_layer_set_metadata(layer, "/B", "customData:d:a", NULL, NULL));
    OK(scrim_layer_set_metadata(layer, "/B", "kind", NULL, NULL));
    OK(scrim_layer_add_arc(layer, "/B", &SCRIM_ARC(.prim = "/D"), NULL));
    OK(scrim_layer_remove(layer, "/B.y", NULL));
    assert_layer(layer, "#usda 1.0\ndef \"A\"" TWIN
                        " def \"B\" (customData = {dictionary d = {int b = 2}}; references = [</C>, </D>])"
                        "{ int[] x.timeSamples = {1: [1], 2: [2], 3: [3]} }");
    scrim_layer_release(text);
    free((void *)bytes.data);
}

static void samples_stay_sorted_and_cost_their_number(void **state)
{
    enum { COUNT = 20000 };
    scrim_context *context = *state;
    const uint32_t strides[] = {1, COUNT - 1, 7919};
    for (size_t s = 0; s < SC_COUNT(strides); s++) {
        scrim_layer *layer = create(context);
        OK(scrim_layer_define(layer, "/A", DEF, NULL, NULL));
        size_t before = context->live_bytes;
        for (uint32_t i = 1; i <= COUNT + 1; i++)
            OK(scrim_layer_set(layer, "/A.x", "double", i * strides[s] % COUNT,
                               SCRIM_NUMBER(i * strides[s] % COUNT), NULL));
        assert_true(context->live_bytes - before < (size_t)COUNT * 400);
        const sc_samples *samples = test_field(layer, "/A.x", "timeSamples")->data;
        assert_int_equal(samples->count, COUNT);
        for (uint32_t i = 0; i < COUNT; i++)
            assert_true(samples->times[i] == i && samples->values[i].f64 == i);
        scrim_layer_release(layer);
    }
}

static void a_prim_among_many_can_be_removed_and_made_again(void **state)
{
    scrim_layer *layer = create(*state);
    char path[16];
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 200; i++) {
            snprintf(path, sizeof path, "/P%d", i % 100);
            OK(i < 100 ? scrim_layer_define(layer, path, DEF, NULL, NULL)
                       : scrim_layer_remove(layer, path, NULL));
            assert_int_equal(sc_layer_find(layer, sc_path_parse(*state, sc_str_from(path))) != NULL, i < 100);
        }
    }
    assert_layer(layer, "#usda 1.0\n");
}

static void a_new_layer_is_packaged_with_the_assets_beside_it(void **state)
{
    test_save("out/notes.txt", "beside the layer");
    scrim_layer *layer;
    scrim_bytes zip = {0};
    OK(scrim_layer_create(*state, "out/new.usdz", &layer, NULL));
    OK(scrim_layer_define(layer, "/A", DEF, NULL, NULL));
    OK(scrim_layer_set(layer, "/A.notes", "asset", ALWAYS, SCRIM_TEXT("./notes.txt"), NULL));
    scrim_layer *copy = copy_through(layer, SCRIM_FORMAT_USDZ, &zip);
    assert_non_null(test_field(copy, "/A.notes", "default"));
    assert_non_null(memmem(zip.data, zip.size, "beside the layer", 16));
    scrim_layer_release(copy);
    scrim_layer_release(layer);
    free((void *)zip.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(every_call_reads_back_and_can_be_repeated),
        CONTEXT_TEST(a_call_that_runs_out_of_memory_changes_nothing),
        CONTEXT_TEST(a_cancelled_call_changes_nothing),
        CONTEXT_TEST(what_would_not_read_back_is_refused),
        CONTEXT_TEST(numbers_are_converted_and_inputs_copied),
        CONTEXT_TEST(editing_a_crate_leaves_what_its_specs_share_alone),
        CONTEXT_TEST(samples_stay_sorted_and_cost_their_number),
        CONTEXT_TEST(a_prim_among_many_can_be_removed_and_made_again),
        FOLDER_TEST(a_new_layer_is_packaged_with_the_assets_beside_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The library gives the same bytes under a host that has set a locale. Turkish has a decimal comma, groups
 * its digits, and does not pair `I` with `i`. */
#include <ctype.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "scrim/scrim.h"
#include "support/files.h"

static const char scene[] =
    "#usda 1.0\n(metersPerUnit = 0.01\nsubLayers = [@./LIGHT.USDA@ (offset = 1234.5)])\n"
    "def Mesh \"Item\" (clips = {dictionary c = {string templateAssetPath = \"c.####.#.usda\"\n"
    "string primPath = \"/C\"\ndouble templateStartTime = 1000.5\ndouble templateEndTime = 1000.5\n"
    "double templateStride = 0.5}}) {\n"
    "point3f[] points = [(0, 0, 0), (1234.5, 0, 0), (0, 1.25e-7, 0.1)]\n"
    "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\nhalf h\n}\n";

/* The flattened text, the commands, the data and the messages, in a block from malloc(). */
static scrim_bytes outputs(scrim_context *context)
{
    scrim_bytes all = {0};
    scrim_stage *stage;
    scrim_layer *layer;
    scrim_extraction *extraction;
    assert_int_equal(scrim_stage_open(context, "scene.usda", NULL, &stage, NULL), SCRIM_OK);
    assert_int_equal(scrim_stage_flatten(stage, NULL, &layer, NULL), SCRIM_OK);
    assert_int_equal(scrim_layer_write(layer, SCRIM_FORMAT_USDA, (scrim_writer){test_append, &all}, NULL),
                     SCRIM_OK);
    assert_int_equal(scrim_extract(stage, NULL, &extraction, NULL), SCRIM_OK);
    const scrim_diagnostic *item;
    for (size_t i = 0; (item = scrim_extraction_diagnostic(extraction, i)); i++)
        test_append(&all, item->message, strlen(item->message));
    test_append(&all, "", 1);
    const scrim_bytes buffers[] = {scrim_extraction_commands(extraction), scrim_extraction_data(extraction)};
    for (size_t i = 0; i < SC_COUNT(buffers); i++)
        test_append(&all, buffers[i].data, buffers[i].size);
    scrim_extraction_release(extraction);
    scrim_layer_release(layer);
    scrim_stage_release(stage);
    return all;
}

/* Builds it in the working folder if the system lacks it. */
static bool enter_turkish(void)
{
    if (setlocale(LC_ALL, "tr_TR.ISO-8859-9"))
        return true;
    char folder[4096];
    /* NOLINTNEXTLINE(cert-env33-c): the command is a constant */
    return system("localedef -i tr_TR -f ISO-8859-9 ./tr_TEST >/dev/null 2>&1") == 0 &&
           realpath(".", folder) && setenv("LOCPATH", folder, 1) == 0 && setlocale(LC_ALL, "tr_TEST");
}

static void a_turkish_locale_changes_no_byte(void **state)
{
    test_save("scene.usda", scene);
    test_save("light.usda", "#usda 1.0\ndef Sphere \"S\" {\ndouble radius.timeSamples = {0.25: 1.5}\n}");
    test_save("c.1000.5.usda", "#usda 1.0\ndef \"C\" {\nhalf h.timeSamples = {1000.5: 0.75}\n}");
    scrim_bytes plain = outputs(*state);
    static const char *const parts[] = {"(1234.5, 0, 0)", "1234.75: 1.5", "1000.5: 0.75", "using light.usda"};
    for (size_t i = 0; i < SC_COUNT(parts); i++)
        assert_contains((const char *)plain.data, parts[i]);
    if (!enter_turkish()) {
        free((void *)plain.data);
        print_message("no Turkish locale, and localedef cannot build one: install `locales`\n");
        skip();
    }
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_int_not_equal(tolower('I'), 'i');
    scrim_bytes turkish = outputs(*state);
    assert_non_null(setlocale(LC_ALL, "C"));
    assert_int_equal(turkish.size, plain.size);
    assert_memory_equal(turkish.data, plain.data, plain.size);
    free((void *)plain.data);
    free((void *)turkish.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(a_turkish_locale_changes_no_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

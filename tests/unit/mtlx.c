/* Reading XML, checked against expat, and MaterialX documents as layers. */
#include "support/files.h"

#include <expat.h>
#include <stdlib.h>

#include "format/mtlx/xml.h"
#include "scrim/scrim.h"
#include "support/text_layer.h"

#define DOCUMENT(body) "<materialx version='1.38'>" body "</materialx>"
#define BYTES(literal) ((scrim_bytes){literal, sizeof(literal) - 1})

static void list_start(void *out, const char *tag, const char **attributes)
{
    sc_text_format(out, "(%s", tag);
    for (; *attributes; attributes += 2)
        sc_text_format(out, " %s=[%s]", attributes[0], attributes[1]);
}

static void list_end(void *out, const char *tag)
{
    (void)tag;
    sc_text_add_char(out, ')');
}

static void list_tree(sc_text *out, const sc_xml *element)
{
    for (; element; element = element->next) {
        sc_text_format(out, "(%.*s", SC_STR_ARGS(element->tag));
        for (const sc_xml_attribute *a = element->attributes; a; a = a->next)
            sc_text_format(out, " %.*s=[%s]", SC_STR_ARGS(a->name), a->value.data);
        list_tree(out, element->first_child);
        sc_text_add_char(out, ')');
    }
}

/* Whatever expat accepts must give the same tree. Says whether it did accept. */
static bool agrees_with_expat(scrim_context *context, sc_str text)
{
    sc_text theirs, ours;
    sc_text_init(&theirs, context);
    sc_text_init(&ours, context);
    XML_Parser expat = XML_ParserCreate("UTF-8");
    XML_SetUserData(expat, &theirs);
    XML_SetElementHandler(expat, list_start, list_end);
    bool accepted = XML_Parse(expat, text.data, (int)text.size, true) == XML_STATUS_OK;
    XML_ParserFree(expat);
    sc_arena arena = SC_ARENA(context);
    sc_xml *root;
    if (sc_xml_parse(&arena, text, "f", &root, NULL) == SCRIM_OK)
        list_tree(&ours, root);
    if (accepted)
        assert_string_equal(sc_text_str(&ours).data, sc_text_str(&theirs).data);
    sc_arena_release(&arena);
    sc_text_release(&theirs);
    sc_text_release(&ours);
    return accepted;
}

static void xml_reads_as_expat_reads_it(void **state)
{
    static const char sample[] =
        "<?xml version='1.0'?>\r\n<!DOCTYPE a [<!-- it's > --><!ELEMENT a ANY>]><!-- <x> -->"
        "<a p = \"1 &lt; &#50; &amp;&#x1F600;\" q='\"\xC3\xA9\"\t>\r\nz'>text <![CDATA[<y>]]><b/><?pi <z> "
        "?>\n"
        "<c:d e=''><f g='&quot;&apos;&gt;' /></c:d ></a> <!-- end -->";
    assert_true(agrees_with_expat(*state, SC_STR("<a/>")));
    assert_true(agrees_with_expat(*state, sc_str_from(sample)));
    uint64_t seed = 3;
    size_t accepted = 0;
    for (int round = 0; round < 20000; round++) {
        char bent[sizeof sample];
        memcpy(bent, sample, sizeof sample);
        for (int changes = 1 + round % 2; changes; changes--)
            bent[test_random(&seed) % (sizeof sample - 1)] = sample[test_random(&seed) % (sizeof sample - 1)];
        accepted += agrees_with_expat(*state, sc_str_from(bent));
    }
    assert_in_range(accepted, 1000, 19000);
}

static void faults_are_located(void **state)
{
    static const char *const cases[][2] = {
        {"<materialx>\n <a>\n</materialx>", "f:3:12: expected </a>, for the element on line 2"},
        {"<materialx>\n<a b=c/>", "f:2:6: expected a value in quotes"},
        {"<materialx a='1' a='2'/>", "`a` is given twice"},
        {"<materialx a='1/>", "never closed"},
        {"<materialx><a ", "but the file ends"},
        {"<materialx/><materialx/>", "a second element"},
        {DOCUMENT("\n<xi:include href='gone.mtlx'/>"),
         "f:2: the included file \"gone.mtlx\" cannot be found"}};
    sc_layer *layer;
    scrim_error error;
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        scrim_bytes bytes = {cases[i][0], strlen(cases[i][0])};
        assert_int_equal(test_open_bytes(*state, bytes, &layer, &error), SCRIM_ERROR_FORMAT);
        assert_contains(error.message, cases[i][1]);
    }
    scrim_context_set_limit(*state, SCRIM_LIMIT_NESTING, 2);
    assert_int_equal(test_open_bytes(*state, BYTES(DOCUMENT("<a><b></b></a>")), &layer, &error),
                     SCRIM_ERROR_LIMIT);
}

/* `lines` ends in NULL. */
static void assert_layer_has(scrim_context *context, scrim_bytes document, const char *const *lines)
{
    sc_layer *layer;
    scrim_error error;
    if (test_open_bytes(context, document, &layer, &error) != SCRIM_OK)
        fail_msg("%s", error.message);
    sc_text text;
    sc_text_init(&text, context);
    assert_int_equal(test_write_text(layer, &text), SCRIM_OK);
    for (; *lines; lines++)
        assert_contains(sc_text_str(&text).data, *lines);
    sc_layer_release(test_read_text(context, sc_text_str(&text), NULL));
    sc_layer_release(layer);
    sc_text_release(&text);
}

#define ASSERT_LAYER_HAS(document, ...) \
    assert_layer_has(*state, BYTES(document), (const char *const[]){__VA_ARGS__, NULL})

static void a_material_exposes_its_shader_s_inputs(void **state)
{
    ASSERT_LAYER_HAS(
        DOCUMENT(
            "<nodegraph name='G'><image name='I' type='color3'/><output name='o' type='color3' nodename='I'/>"
            "</nodegraph><standard_surface name='S' type='surfaceshader'>"
            "<input name='base' type='float' value='0.5'/><input name='base_color' type='color3' "
            "nodegraph='G'/>"
            "</standard_surface><surfacematerial name='M' type='material'>"
            "<input name='surfaceshader' type='surfaceshader' nodename='S'/></surfacematerial>"),
        "def Material \"M\"", "string config:mtlx:version = \"1.38\"", "float inputs:base = 0.5",
        "bool inputs:thin_walled\n",
        "token outputs:mtlx:surface.connect = </MaterialX/Materials/M/S.outputs:surface>",
        "prepend references = </MaterialX/Shaders/S>", "prepend references = </MaterialX/NodeGraphs/G>",
        "float inputs:coat.connect = </MaterialX/Materials/M.inputs:coat>",
        "color3f inputs:base_color.connect = </MaterialX/Materials/M/G.outputs:o>",
        "color3f outputs:o.connect = </MaterialX/NodeGraphs/G/I.outputs:out>",
        "uniform token info:id = \"ND_standard_surface_surfaceshader\"");
    ASSERT_LAYER_HAS(
        "<materialx version='1.37'><material name='Old'><shaderref name='R' node='standard_surface'>"
        "<bindinput name='metalness' type='float' value='1'/></shaderref></material></materialx>",
        "float inputs:metalness = 1", "\"ND_standard_surface_surfaceshader\"");
}

static void nodes_are_named_by_their_definitions(void **state)
{
    ASSERT_LAYER_HAS(
        DOCUMENT("<multiply name='a' type='color3'><input name='in2' type='float' value='2'/></multiply>"
                 "<extract name='b' type='float'><input name='in' type='vector3' value='1 2,3'/></extract>"
                 "<convert name='c' type='color3'><input name='in' type='float'/></convert>"
                 "<normalmap name='d' type='vector3'/><wobble name='e' type='float'/>"
                 "<nodedef name='Own' node='wobble'><output name='out' type='float'/></nodedef>"),
        "\"ND_multiply_color3FA\"", "\"ND_extract_vector3\"", "float3 inputs:in = (1, 2, 3)",
        "\"ND_convert_float_color3\"", "\"ND_normalmap\"", "info:id = \"Own\"");
}

static void files_load_however_they_were_saved(void **state)
{
    ASSERT_LAYER_HAS(
        "\xEF\xBB\xBF" DOCUMENT("<xi:include href='f'/><xi:include href='libraries/stdlib_defs.mtlx'/>"
                                "<image name='1 st' type='color3' fileprefix='R&D/'>"
                                "<input name='file' type='filename' value='caf\xE9.<UDIM>.png'/>"
                                "<input name='default' type='color3' value='red'/></image>"),
        "def Shader \"_1_st\"", "@R&D/caf\xC3\xA9.<UDIM>.png@", "string inputs:default = \"red\"");
    ASSERT_LAYER_HAS(DOCUMENT("<image name='I' type='color3' fileprefix='absent/'>"
                              "<input name='file' type='filename' value='./f'/></image>"),
                     "@./f@");
    ASSERT_LAYER_HAS("\xFF\xFE<\0m\0a\0t\0e\0r\0i\0a\0l\0x\0/\0>\0", "def \"MaterialX\"");
}

static void a_package_holds_the_images_that_a_document_names(void **state)
{
    scrim_layer *layer;
    scrim_bytes zip = {0};
    assert_int_equal(
        scrim_layer_open(*state, SOURCE_DIR "/tests/data/materialx/scene.usda", NULL, &layer, NULL),
        SCRIM_OK);
    assert_int_equal(scrim_layer_write(layer, SCRIM_FORMAT_USDZ, (scrim_writer){test_append, &zip}, NULL),
                     SCRIM_OK);
    scrim_layer_release(layer);

    scrim_asset_options assets = SCRIM_ASSET_OPTIONS(.files = &(scrim_file){"p.usdz", zip}, .file_count = 1);
    scrim_stage *stage;
    scrim_extraction *extraction;
    assert_int_equal(
        scrim_stage_open(*state, "p.usdz", &SCRIM_STAGE_OPTIONS(.assets = &assets), &stage, NULL), SCRIM_OK);
    assert_int_equal(scrim_extract(stage, NULL, &extraction, NULL), SCRIM_OK);
    scrim_bytes data = scrim_extraction_data(extraction),
                image = test_load("materialx/parts/grain_color.png");
    assert_non_null(memmem(data.data, data.size, image.data, image.size));
    scrim_extraction_release(extraction);
    scrim_stage_release(stage);
    free((void *)image.data);
    free((void *)zip.data);
}

static scrim_status open_sample(scrim_context *context, const void *unused)
{
    (void)unused;
    sc_assets *assets;
    sc_token identifier;
    sc_layer *layer;
    SC_TRY(sc_assets_create(context, NULL, SOURCE_DIR "/tests/data/materialx/looks.mtlx", &assets,
                            &identifier, NULL));
    scrim_status status = sc_layer_open(context, assets, identifier, &layer, NULL);
    sc_layer_release(layer);
    sc_assets_release(assets);
    return status;
}

static void every_allocation_may_fail(void **state)
{
    (void)state;
    test_every_allocation(open_sample, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(xml_reads_as_expat_reads_it),
        CONTEXT_TEST(faults_are_located),
        CONTEXT_TEST(a_material_exposes_its_shader_s_inputs),
        CONTEXT_TEST(nodes_are_named_by_their_definitions),
        CONTEXT_TEST(files_load_however_they_were_saved),
        CONTEXT_TEST(a_package_holds_the_images_that_a_document_names),
        cmocka_unit_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

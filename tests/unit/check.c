/* Each fault that a check finds, with its place and mend; and what must not be taken for one. */
#include <stdio.h>

#include "check/check.h"
#include "scrim/scrim.h"
#include "support/files.h"

#define HEAD "#usda 1.0\n"
#define QUAD                                                           \
    "point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)];" \
    "int[] faceVertexCounts = [3, 3]; int[] faceVertexIndices = [0, 1, 2, 0, 2, 3];"
#define MESH(body) "def Mesh \"M\" { " QUAD "\n" body " }"
#define BOUND "def Cube \"C\" (apiSchemas = \"MaterialBindingAPI\") {\n"
#define LOOKS " def \"Looks\" { def Material \"Steel\" { def Shader \"S\" { token outputs:surface } } }"
#define INSTANCER(body) "def PointInstancer \"I\" { rel prototypes = </I/P>; def Cube \"P\" {}\n" body " }"
#define SUBSET(name, indices) \
    "def GeomSubset \"" name "\" { token familyName = \"materialBind\"; int[] indices = " indices " }\n"

/* The root layer is HEAD and then `text`, so that starts on line 2. */
static scrim_status find(scrim_context *context, const char *text, sc_findings *findings)
{
    sc_text root;
    sc_text_init(&root, context);
    sc_text_format(&root, HEAD "%s", text);
    const scrim_file files[] = {
        {"a.usda", {root.data, root.size}},
        TEXT_FILE("chair.usda", HEAD
                  "def \"Chair\" { def Sphere \"Seat\" {\n double radius = 0\n rel up = </Chair/None> } }"),
        TEXT_FILE("table.usda", HEAD "def \"Table\" {\n asset file = @gone.png@ } def \"Plain\" {}"),
        TEXT_FILE("plain.usda", HEAD "def \"Plain\" { def \"Top\" {} }"),
        TEXT_FILE("cut.usda", HEAD "\ndef"),
        TEXT_FILE("maps/wood.1002.txt", "grain"),
        TEXT_FILE("maps/cut.png", "\x89PNG\r\n\x1a\n\0\0\0\rIHDR"),
        TEXT_FILE("maps/empty.1001.jpg", ""),
        TEXT_FILE("maps/big.bin", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n"),
    };
    scrim_stage *stage = NULL;
    scrim_asset_options assets = SCRIM_ASSET_OPTIONS(.files = files, .file_count = SC_COUNT(files));
    scrim_error error = {0};
    scrim_status status = root.status;
    if (status == SCRIM_OK)
        status = scrim_stage_open(context, "a.usda", &SCRIM_STAGE_OPTIONS(.assets = &assets), &stage, &error);
    if (status == SCRIM_ERROR_FORMAT)
        fail_msg("%s in\n%s", error.message, text);
    if (status == SCRIM_OK)
        status = sc_stage_find_faults(stage, NULL, findings, NULL);
    scrim_stage_release(stage);
    sc_text_release(&root);
    return status;
}

typedef struct example {
    const char *text;
    const char *finding; /* the start of "SEVERITY CODE FILE:LINE PATH: MESSAGE"; NULL for none */
    const char *mend;    /* a part of it, or NULL */
} example;

static void expect(scrim_context *context, const example *examples, size_t count)
{
    for (const example *e = examples; e < examples + count; e++) {
        sc_findings findings = SC_FINDINGS(context);
        assert_int_equal(find(context, e->text, &findings), SCRIM_OK);
        char all[2048] = "";
        for (size_t i = 0; i < findings.items.count; i++) {
            const scrim_diagnostic *d = &findings.items.data[i].about;
            snprintf(all + strlen(all), sizeof all - strlen(all), "%s %s %s:%u %s: %s\n",
                     d->severity == SCRIM_SEVERITY_ERROR ? "error" : "warning", d->code, d->file, d->line,
                     d->path, d->message);
        }
        if (findings.items.count != (e->finding != NULL) ||
            !sc_str_starts(sc_str_from(all), sc_str_from(e->finding)))
            fail_msg("%s\ngives\n%s", e->text, all);
        if (e->finding)
            assert_contains(findings.items.data[0].about.mend, e->mend ? e->mend : ".");
        sc_findings_release(&findings);
    }
}

static const example arcs[] = {
    {"def \"A\" (references = [@plain.usda@</Plain>,\n@chiar.usda@]) {}", "error missing-asset a.usda:3 /A",
     "@chair.usda@?"},
    {"(subLayers = [\n@plain.usda@,\n@plain.usdc@])", "error missing-asset a.usda:4 ", "@plain.usda@?"},
    {"def \"A\" (\npayload = @plain.usda@</plain/Topp>) {}", "error missing-prim a.usda:3 /A",
     "</Plain/Top>?"},
    {"def \"A\" (\nreferences = @plain.usda@) {}", "error no-default-prim a.usda:3 /A"},
    {"def \"A\" (references = @cut.usda@) {} def \"B\" (payload = @cut.usda@) {}",
     "error bad-layer cut.usda:3 : expected"},
    {"def \"A\" { def \"B\" (\ninherits = </A>) {} }", "error cycle a.usda:3 /A/B"},
    {"def \"A\" (references = @gone.usda@) { rel r = </A/Child> }", "error missing-asset"},
    {"def \"A\" (variantSets = \"v\"; variants = {string v = \"blu\"}) { variantSet \"v\" = { \"blue\" {} } "
     "}",
     "warning missing-variant a.usda:2 /A", "\"blue\"?"},
    {"class \"K\" {\nrel x } def \"A\" (inherits = </K>) { int x }", "error property-conflict a.usda:3 /A.x"},
    {"(defaultPrim = \"Wrld\") def \"World\" {}", "warning bad-default-prim", "\"World\"?"},
    {"(upAxis = \"X\")", "warning bad-units"},
    {"(framesPerSecond = 0)", "error bad-rate"},
    {"def XForm \"A\" {}", "warning unknown-type a.usda:2 /A", "Xform?"},
    {"def Sphere \"A\" { float radius = 1 }", "warning wrong-type a.usda:2 /A.radius", "`double`?"},
    {"def Spaceship \"A\" (inherits = </Later>) {} def Prim \"B\" {}"},
};

static const example assets[] = {
    {"def \"A\" { asset[] f = [@plain.usda@, @maps/cot.png@] }", "error missing-asset a.usda:2 /A.f",
     "@maps/cut.png@?"},
    {"def \"A\" { asset f.timeSamples = {1: @plain.usda@, 2: @x.txt@} }",
     "error missing-asset a.usda:2 /A.f: @x.txt@"},
    {"def \"A\" { asset f = @maps/oak.<UDIM>.txt@ }", "error missing-asset a.usda:2 /A.f: no tile"},
    {"def \"A\" { asset f = @maps/wood.<UDIM>.txt@; asset g = @@ }"},
    {"def \"A\" { asset f = @maps/empty.<UDIM>.jpg@ }",
     "error bad-image a.usda:2 /A.f: @maps/empty.1001.jpg@"},
    {"def \"A\" { asset f = @maps/cut.png@ }", "error bad-image a.usda:2 /A.f"},
    {"def \"A\" { asset f = @maps/big.bin@ }", "error bad-asset", "git lfs pull"},
    {"def \"A\" { asset f = @PLAIN.usda@ }", "warning repaired-asset-path a.usda:2 /A.f"},
    {"def \"A\" { asset f = @OmniPBR.mdl@ }", "warning unchecked-asset"},
    {"(expressionVariables = {string N = \"x\"}) def \"A\" { asset f = @`\"${N}.txt\"`@ }",
     "error missing-asset a.usda:2 /A.f: @x.txt@"},
    {"def \"A\" (references = @table.usda@</Table>) {}", "error missing-asset table.usda:3 /A.file"},
    {"def \"A\" (references = @table.usda@</Table>) { asset file = @plain.usda@ }",
     "warning missing-asset table.usda:3"},
    {"def \"A\" { variantSet \"v\" = { \"x\" (payload = @table.usda@) {} } }",
     "warning missing-asset table.usda:3"},
    {"def \"A\" (delete references = @gone.usda@; assetInfo = {asset identifier = @gone.usda@}) {}"},
    {"def \"A\" (clips = {dictionary d = {asset[] assetPaths = [@cut.usda@]; string primPath = \"/A\"; "
     "double2[] active = [(0, 0)]}}) {}",
     "error bad-layer cut.usda:3"},
    {"def \"A\" (clips = {dictionary d = {asset[] assetPaths = [@x.usda@]; string primPath = \"/A\"; "
     "double2[] active = [(0, 0)]}}) {}",
     "error missing-asset a.usda:2 /A"},
};

static const example geometry[] = {
    {MESH("float[] primvars:a = [1, 2] (interpolation = \"uniform\"); float[] primvars:list = [1, 2, 3];"
          "int[] primvars:b = [1, 2, 3, 4, 5, 6, 7, 8] (interpolation = \"vertex\"; elementSize = 2)")},
    {MESH("int[] faceVertexCounts = [3, 4]"),
     "error bad-mesh a.usda:2 /M.faceVertexCounts: faceVertexCounts adds up to 7"},
    {MESH("int[] faceVertexCounts = [7, -1]"),
     "error bad-mesh a.usda:2 /M.faceVertexCounts: element 1 is negative"},
    {MESH("int[] faceVertexIndices = [0, 1, 2, 0, 2, 4]"),
     "error bad-mesh a.usda:2 /M.faceVertexIndices: element 5 is 4"},
    {MESH("int[] faceVertexCounts = [4, 2]"), "warning degenerate-face"},
    {MESH("int[] holeIndices = [2]"), "error bad-mesh a.usda:3 /M.holeIndices"},
    {MESH("point3f[] points = None"), "error bad-mesh a.usda:2 /M.points: the mesh has faces but no points"},
    {"def Mesh \"M\" {}", "warning empty-mesh"},
    {"class Mesh \"K\" { int[] faceVertexCounts = [9] } over Mesh \"O\" {} def Mesh \"I\" (active = false) "
     "{}"},
    {"def Points \"P\" { point3f[] points.timeSamples = {1: [(0, 0, 0)], 2.5: [(0, nan, 0)]} }",
     "error not-finite a.usda:2 /P.points: element 0 is not finite (at time 2.5)"},
    {MESH("float[] primvars:a = [1, 2, 3, 4, 5, 6] (interpolation = \"vertex\")"),
     "error bad-primvar a.usda:3 /M.primvars:a: its length is 6, but vertex interpolation needs 4",
     "\"faceVarying\"?"},
    {MESH("normal3f[] normals = [(0, 0, 1), (0, 0, 1), (0, 0, 1)]"), "error bad-primvar a.usda:3 /M.normals"},
    {MESH("float[] primvars:a = [1] (interpolation = \"uniform\")\nint[] primvars:a:indices = [0, 1]"),
     "error bad-primvar a.usda:4 /M.primvars:a:indices: element 1"},
    {MESH("float[] primvars:a = [1] (interpolation = \"facevarying\")"), "error bad-primvar",
     "\"faceVarying\"?"},
    {MESH("float[] primvars:a = [1] (elementSize = 0)"), "error bad-primvar"},
    {MESH("float[] primvars:displayOpacity = [1, 1]"), "warning bad-primvar", "\"uniform\"?"},
    {MESH(SUBSET("A", "[0]") SUBSET("B", "[1]"))},
    {MESH(SUBSET("A", "[0]") SUBSET("B", "[2]")), "error bad-subset a.usda:4 /M/B.indices: element 0 is 2"},
    {MESH(SUBSET("A", "[0]") SUBSET("B", "[0]")),
     "error bad-subset a.usda:4 /M/B.indices: face 0 is also in the subset A"},
    {MESH("token subsetFamily:materialBind:familyType = \"partition\"\n" SUBSET("A", "[0]")),
     "warning bad-subset a.usda:3"},
    {"def BasisCurves \"C\" { int[] curveVertexCounts = [4]; point3f[] points = [(0, 0, 0)] }",
     "error bad-curves"},
    {"def Cone \"C\" { double height = -1 }", "warning bad-shape a.usda:2 /C"},
    {INSTANCER("int[] protoIndices = [1]; point3f[] positions = [(0, 0, 0)]"),
     "error bad-instancer a.usda:3 /I.protoIndices"},
    {INSTANCER("int[] protoIndices = [0, 0]; point3f[] positions = [(0, 0, 0)]"),
     "error bad-instancer a.usda:3 /I.positions"},
    {INSTANCER("over \"Hidden\" { def Mesh \"M\" {} }"), "warning empty-mesh a.usda:3 /I/Hidden/M"},
    {"def Xform \"X\" { float3 xformOp:scale = (1, 1, 1)\ntoken[] xformOpOrder = [\"xformOp:scal\"] }",
     "error bad-transform a.usda:3 /X.xformOpOrder", "\"xformOp:scale\"?"},
    {"def Xform \"X\" { token[] xformOpOrder = [\"xformOp:scale\"]\nfloat xformOp:scale = 2 }",
     "error bad-transform a.usda:3 /X.xformOp:scale"},
    {"def Xform \"X\" { token[] xformOpOrder = [\"!resetXformStack!\", \"xformOp:rotateX\"]\nfloat "
     "xformOp:rotateX.timeSamples = {0: 0, 1: inf} }",
     "error bad-transform a.usda:3 /X.xformOp:rotateX"},
    {"def Xform \"X\" { float3 xformOp:scale = (1, 1, 1) }", "warning unused-transform"},
};

static const example targets[] = {
    {BOUND "rel material:binding = </Looks/Steel>; rel r = </C.size> }" LOOKS},
    {BOUND "rel material:binding = None }"},
    {BOUND "rel material:binding = </Looks/Steal> }" LOOKS,
     "error dangling-binding a.usda:3 /C.material:binding", "</Looks/Steel>?"},
    {BOUND "rel material:binding:preview = </Materials/Steel> }" LOOKS, "error dangling-binding",
     "</Looks/Steel>?"},
    {BOUND "rel material:binding = </Looks> }" LOOKS, "error bad-binding a.usda:3"},
    {BOUND "rel material:binding:collection:x = </Looks/Steel> }" LOOKS, "error bad-binding a.usda:3"},
    {"def Cube \"C\" { rel material:binding = </Looks/Steel> }" LOOKS, "warning missing-api-schema"},
    {"def \"A\" { token x.connect = </Looks/Steel/Gone.outputs:surface> }" LOOKS,
     "error dangling-connection"},
    {"def \"A\" { token x.connect = </Looks/Steel/S.outputs:surfce> }" LOOKS, "warning dangling-connection",
     ".outputs:surface>?"},
    {"def \"R\" (apiSchemas = [\"LunCoRaycastAPI\"]) {}\n"
     "def \"A\" { float inputs:x.connect = [</R.outputs:ray_hit_normal_z>, </R.outputs:ray_distance>, "
     "</R.outputs:speed>] }",
     "warning dangling-connection a.usda:3 /A.inputs:x: the source </R.outputs:speed> is not a property of "
     "that prim"},
    {"def \"A\" { rel r = [</X>, </Y>] }",
     "warning dangling-target a.usda:2 /A.r: the target </X> does not exist (the first of 2"},
    {"class \"K\" {\nrel r = </X> } def \"A\" (inherits = </K>) { append rel r = </A> }",
     "warning dangling-target a.usda:3"},
    {"def PointInstancer \"I\" { rel prototypes = </X> }", "error dangling-target"},
};

static void finds_faulty_arcs_and_declarations(void **state)
{
    expect(*state, arcs, SC_COUNT(arcs));
}

static void finds_missing_and_damaged_assets(void **state)
{
    expect(*state, assets, SC_COUNT(assets));
}

static void finds_malformed_geometry(void **state)
{
    expect(*state, geometry, SC_COUNT(geometry));
}

static void finds_dangling_targets(void **state)
{
    expect(*state, targets, SC_COUNT(targets));
}

static void reports_a_fault_once_however_often_it_is_used(void **state)
{
    sc_text text;
    sc_text_init(&text, *state);
    for (int i = 0; i < 300; i++)
        sc_text_format(
            &text,
            "def \"C%d\" (references = @chair.usda@</Chair>; instanceable = %d) { asset f = @gone.png@ }\n",
            i, i % 2);
    sc_findings findings = SC_FINDINGS(*state);
    assert_int_equal(find(*state, sc_text_str(&text).data, &findings), SCRIM_OK);
    assert_int_equal(findings.items.count, 3);
    assert_int_equal(findings.items.data[0].count, 300);
    assert_string_equal(findings.items.data[1].spec, "/Chair/Seat");
    assert_string_equal(findings.items.data[2].spec, "/Chair/Seat.up");
    sc_findings_release(&findings);
    sc_text_release(&text);
}

static void lines_are_right_whatever_ends_them(void **state)
{
    const char *breaks[] = {"\n", "\r\n", "\r"};
    for (size_t i = 0; i < SC_COUNT(breaks); i++) {
        const char *end = breaks[i];
        sc_text text;
        sc_text_init(&text, *state);
        sc_text_format(&text, "#usda 1.0%s/* %s */ def \"A\" (doc = \"\"\"%s\"\"\") { int[] x = [", end, end,
                       end);
        for (int k = 0; k < 100000; k++)
            sc_text_format(&text, "%d,%s", k, end);
        sc_text_format(&text, "]%s rel r }", end);
        sc_layer *layer;
        assert_int_equal(test_open_bytes(*state, (scrim_bytes){text.data, text.size}, &layer, NULL),
                         SCRIM_OK);
        assert_int_equal(sc_layer_find(layer, sc_path_parse(*state, SC_STR("/A")))->line, 3);
        assert_int_equal(sc_layer_find(layer, sc_path_parse(*state, SC_STR("/A.r")))->line, 100005);
        sc_layer_release(layer);
        sc_text_release(&text);
    }
}

static scrim_status find_and_release(scrim_context *context, const void *text)
{
    sc_findings findings = SC_FINDINGS(context);
    scrim_status status = find(context, text, &findings);
    sc_findings_release(&findings);
    return status;
}

static void fails_cleanly_at_every_allocation(void **state)
{
    (void)state;
    test_every_allocation(
        find_and_release,
        MESH(SUBSET("A", "[0]") SUBSET("B", "[0]") "float[] primvars:a = [1] (interpolation = \"vertex\")")
            BOUND "rel material:binding = </Steel>; asset[] f = [@maps/cot.png@, @maps/cut.png@] }" LOOKS
                  " def \"A\" (references = [@chair.usda@</Chair>, @plain.usda@</Plan>, @cut.usda@]) {"
                  " variantSet \"v\" = { \"x\" (payload = @table.usda@) {} } }");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(finds_faulty_arcs_and_declarations),
        CONTEXT_TEST(finds_missing_and_damaged_assets),
        CONTEXT_TEST(finds_malformed_geometry),
        CONTEXT_TEST(finds_dangling_targets),
        CONTEXT_TEST(reports_a_fault_once_however_often_it_is_used),
        CONTEXT_TEST(lines_are_right_whatever_ends_them),
        CONTEXT_TEST(fails_cleanly_at_every_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

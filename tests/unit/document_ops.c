/* Each typed op: what it writes, when it is refused, and that undo and redo are exact. */
#include <stdlib.h>

#include "document/convert.h"
#include "schema/transform.h"
#include "support/documents.h"

#define ROOT SCRIM_LAYER_ROOT
#define RUNTIME SCRIM_LAYER_RUNTIME

static const char part[] = "#usda 1.0\n(\ndefaultPrim = \"Part\"\n)\n"
                           "def Xform \"Part\" (prepend apiSchemas = [\"PhysicsMassAPI\"]) {\n"
                           "  float3 xformOp:scale = (2, 2, 2)\n"
                           "  uniform token[] xformOpOrder = [\"xformOp:scale\"]\n"
                           "  def Sphere \"Ball\" {}\n"
                           "}\n";

static const char scene[] =
    "#usda 1.0\n(\nmetersPerUnit = 1\ndefaultPrim = \"World\"\n)\n"
    "def Xform \"World\" {\n"
    "  def Cube \"Box\" {\n"
    "    float3 xformOp:translate = (1, 1, 1)\n"
    "    uniform token[] xformOpOrder = [\"xformOp:translate\"]\n"
    "    prepend rel look = </World/Box/Lid>\n"
    "    def \"Lid\" {}\n"
    "  }\n"
    "  def \"Ref\" (references = @./part.usda@) {}\n"
    "  def \"Copy\" (instanceable = true; references = @./part.usda@) {}\n"
    "  def \"Car\" (variants = {string body = \"van\"\nstring paint = \"red\"}; variantSets = \"body\") {\n"
    "    variantSet \"body\" = {\n\"van\" { def \"Hold\" {} }\n\"bus\" { def \"Seats\" {} }\n}\n"
    "  }\n"
    "}\n";

static void start(test_editor *t, void **state, const char *text)
{
    test_save("part.usda", part);
    test_editor_start(t, *state, NULL, false);
    test_editor_open(t, "scene.usda", text);
}

/* Applies the ops, which must put `expected` in the layer, and checks undo and redo on the way. */
static void check(test_editor *t, scrim_edit_layer layer, const char *ops, const char *expected)
{
    char *before = test_document_text(t->document, layer);
    test_apply(t, layer, ops);
    const char *after = test_text(t, layer);
    assert_contains(after, expected);
    assert_string_not_equal(before, after);
    assert_ok(t, scrim_document_undo(t->document, NULL, &t->error));
    assert_string_equal(test_text(t, layer), before);
    assert_ok(t, scrim_document_redo(t->document, NULL, &t->error));
    assert_string_equal(test_text(t, layer), after);
    free(before);
}

static void prims_are_added_and_removed(void **state)
{
    test_editor t;
    start(&t, state, scene);
    check(&t, ROOT, "{'op':'AddPrim','parent_path':'/','name':'Top','type_name':'Scope'}",
          "def Scope \"Top\"");
    check(&t, RUNTIME,
          "{'op':'AddPrim','parent_path':'/World/Ref/Ball','name':'P','reference':'./part.usda'}",
          "prepend references = @./part.usda@");
    assert_true(test_has_prim(&t, "/World/Ref/Ball/P/Ball"));
    check(&t, ROOT,
          "{'op':'AddPrim','parent_path':'/Top','name':'B','reference':'@./part.usda@</Part/Ball>'}",
          "@./part.usda@</Part/Ball>");
    assert_string_equal(test_value(&t, "/Top/B", "radius"), "1");
    test_refused(&t, ROOT, "{'op':'AddPrim','parent_path':'/No','name':'A'}", "there is no prim at /No");
    test_refused(&t, ROOT, "{'op':'AddPrim','parent_path':'/','name':'A/B'}", "not a valid prim name");
    test_refused(&t, ROOT, "{'op':'AddPrim','parent_path':'World','name':'A'}", "not a prim path");
    test_refused(&t, ROOT, "{'op':'AddPrim','parent_path':'/','name':'A','type_name':'a b'}", "prim's type");

    check(&t, ROOT, "{'op':'RemovePrim','path':'/World/Box'}", "def Xform \"World\"\n{\n    def \"Ref\"");
    assert_false(test_has_prim(&t, "/World/Box/Lid"));
    test_refused(&t, RUNTIME, "{'op':'RemovePrim','path':'/World/Car'}", "@runtime@ does not author");
    test_refused(&t, ROOT, "{'op':'RemovePrim','path':'/World/Car/Hold'}", "outside a variant");
    test_refused(&t, ROOT, "{'op':'RemovePrim','path':'/World/Ref/Ball'}", "can only override");
    test_refused(&t, ROOT, "{'op':'RemovePrim','path':'/'}", "not a prim path");
    test_editor_stop(&t);
}

static void a_moved_prim_takes_its_layers_paths_along(void **state)
{
    test_editor t;
    start(&t, state, scene);
    check(&t, ROOT, "{'op':'MovePrim','from_path':'/World/Box','to_path':'/World/Car/Hold/Crate'}",
          "prepend rel look = </World/Car/Hold/Crate/Lid>");
    check(&t, ROOT, "{'op':'MovePrim','from_path':'/World','to_path':'/Moon'}", "defaultPrim = \"Moon\"");
    assert_true(test_has_prim(&t, "/Moon/Car/Hold/Crate/Lid") && !test_has_prim(&t, "/World"));
    test_refused(&t, ROOT, "{'op':'MovePrim','from_path':'/Moon','to_path':'/Moon/Car/M'}", "under itself");
    test_refused(&t, ROOT, "{'op':'MovePrim','from_path':'/Moon/Car','to_path':'/Moon/Ref/Ball'}", "already");
    test_refused(&t, ROOT, "{'op':'MovePrim','from_path':'/Moon/Car','to_path':'/No/Car'}", "no prim at /No");
    test_refused(&t, ROOT, "{'op':'MovePrim','from_path':'/Moon/Ref/Ball','to_path':'/B'}", "only override");
    scrim_context_set_limit(t.context, SCRIM_LIMIT_NESTING, 7);
    test_refused(&t, ROOT, "{'op':'MovePrim','from_path':'/Moon/Car','to_path':'/Moon/Ref/Ball/C'}",
                 "nesting");
    test_editor_stop(&t);
}

static void transforms_extend_the_composed_order_and_keep_their_precision(void **state)
{
    test_editor t;
    start(&t, state, scene);
    check(&t, RUNTIME, "{'op':'SetTranslate','path':'/World/Box','value':[0.1,2,3]}",
          "float3 xformOp:translate = (0.1, 2, 3)");
    assert_null(strstr(test_text(&t, RUNTIME), "xformOpOrder"));
    check(&t, RUNTIME, "{'op':'SetRotate','path':'/World/Ref','value':[0,90,0]}",
          "uniform token[] xformOpOrder = [\"xformOp:scale\", \"xformOp:rotateXYZ\"]");
    /* The base is saved without the runtime layer, so it must not take that one's order. */
    check(&t, ROOT, "{'op':'SetTranslate','path':'/World/Ref','value':[1,2,3]}",
          "xformOpOrder = [\"xformOp:scale\", \"xformOp:translate\"]");
    test_refused(&t, ROOT, "{'op':'SetTranslate','path':'/World/Box','value':[1e39,0,0]}", "too large");
    test_refused(&t, ROOT, "{'op':'SetTranslate','path':'/No','value':[0,0,0]}", "SetTranslate: there is no");
    test_refused(&t, ROOT, "{'op':'SetTranslate','path':'/World/Copy/Ball','value':[0,0,0]}", "an instance");
    scrim_op op = SCRIM_OP(.kind = SCRIM_OP_SET_ROTATE, .path = "/World", .vector = {NAN});
    assert_int_equal(
        scrim_document_apply(t.document, &SCRIM_BATCH(.layer = ROOT, .ops = &op, .op_count = 1), &t.error),
        SCRIM_ERROR_ARGUMENT);
    assert_string_equal(t.error.message, "SetRotate: `value` is not finite");
    test_editor_stop(&t);
}

#define SET(path, name, type, value) \
    "{'op':'SetAttribute','path':'" path "','name':'" name "','type_name':'" type "','value':'" value "'}"

static void attributes_take_literals_and_their_schemas_declarations(void **state)
{
    test_editor t;
    start(&t, state, scene);
    check(&t, ROOT, SET("/World/Box", "size", "double", "2.5"), "        double size = 2.5");
    check(&t, ROOT, SET("/World/Box", "purpose", "token", "`guide`"), "uniform token purpose = \"guide\"");
    check(&t, ROOT, SET("/World/Box", "note", "string", "say `hi`"), "custom string note = 'say \"hi\"'");
    check(&t, ROOT, SET("/World/Box", "map", "asset", "@a b.png@"), "custom asset map = @a b.png@");
    check(&t, ROOT, SET("/World/Box", "ids", "int[]", " [1, 2] "), "int[] ids = [1, 2]");
    check(&t, RUNTIME, SET("/World/Box", "size", "float", "None"), "double size = None");
    check(&t, RUNTIME, SET("/World/Ref/Ball", "radius", "double", "3"), "over \"Ball\"");
    check(&t, RUNTIME, SET("/World/Ref/Later", "mass", "float", "3"), "over \"Later\"");
    test_refused(&t, ROOT, SET("/World/Later", "mass", "float", "3"), "no prim");
    test_refused(&t, ROOT, SET("/World/Box", "size", "string", "big"), "declared as `double`, not `string`");
    test_refused(&t, RUNTIME, SET("/World/Box", "ids", "int", "1"), "declared as `int[]`");
    test_refused(&t, ROOT, SET("/World/Box", "look", "int", "1"), "declared as `rel`");
    test_refused(&t, ROOT, SET("/World/Box", "purpose", "token", "guide"), "value:1:1: expected");
    test_refused(&t, ROOT, SET("/World/Box", "size", "double", "1\ndef `Evil` {}"), "the end of the value");
    test_refused(&t, ROOT, SET("/World/Box", "size", "double", ""), "expected");
    test_refused(&t, ROOT, SET("/World/Box", "a", "uniform int", "1"), "not a type");
    test_refused(&t, ROOT, SET("/World/Box", "a.b", "int", "1"), "not a valid property name");
    test_refused(&t, ROOT, SET("/World/Box", "a", "opaque", "1"), "cannot have a value");
    test_editor_stop(&t);
}

#define KEY(time, value)                                                                         \
    "{'op':'SetTimeSample','path':'/World/Box','name':'size','type_name':'double','time':" #time \
    ",'value':'" #value "'}"
#define UNKEY(time) "{'op':'RemoveTimeSample','path':'/World/Box','name':'size','time':" #time "}"

static void keys_come_and_go(void **state)
{
    test_editor t;
    start(&t, state, METRES "def \"World\" { def Cube \"Box\" {} }");
    check(&t, ROOT, KEY(5, 1) "," KEY(2.5, 7), "2.5: 7,\n            5: 1,");
    check(&t, ROOT, KEY(5, 3), "5: 3,");
    test_refused(&t, RUNTIME, UNKEY(5), "@runtime@ has no key of `size`");
    test_refused(&t, ROOT, UNKEY(4), "no key");
    check(&t, ROOT, UNKEY(5) "," UNKEY(2.5), "double size\n");
    test_editor_stop(&t);
}

static void keys_keep_their_times_in_every_layer(void **state)
{
    test_editor t;
    start(&t, state,
          "#usda 1.0\n(\nmetersPerUnit = 1\nframesPerSecond = 60\n)\ndef \"World\" { def Cube \"Box\" {} }");
    for (scrim_edit_layer layer = ROOT; layer <= SCRIM_LAYER_VIEW; layer++) {
        check(&t, layer, KEY(7, 1), "7: 1,");
        scrim_value *times;
        scrim_prim box = scrim_stage_prim(scrim_document_stage(t.document), "/World/Box");
        assert_ok(&t, scrim_prim_times(box, "size", &times, &t.error));
        assert_true(times->count == 1 && *(const double *)times->data == 7);
        scrim_value_release(times);
    }
    test_editor_stop(&t);
}

static void lists_and_metadata_are_set(void **state)
{
    test_editor t;
    start(&t, state, scene);
    check(&t, ROOT,
          "{'op':'SetRelationship','path':'/World/Box','name':'look','targets':['../Ref','/World/Ref']}",
          "  rel look = </World/Ref>\n");
    check(&t, RUNTIME, "{'op':'SetRelationship','path':'/World/Box','name':'look','targets':[]}",
          "look = None");
    test_refused(&t, ROOT, "{'op':'SetRelationship','path':'/World','name':'r','targets':['/a b']}",
                 "\"/a b\"");
    check(&t, ROOT,
          "{'op':'SetConnection','path':'/World','name':'inputs:f','type_name':'float',"
          "'sources':['/World/Box.outputs:f']}",
          "float inputs:f.connect = </World/Box.outputs:f>");
    check(&t, ROOT,
          "{'op':'SetConnection','path':'/World','name':'inputs:f','type_name':'float','sources':[]}",
          "inputs:f.connect = None");

    check(&t, ROOT, "{'op':'SetApiSchemas','path':'/World/Ref','schemas':['PhysicsRigidBodyAPI']}",
          "prepend apiSchemas = [\"PhysicsRigidBodyAPI\"]");
    scrim_prim prim = scrim_stage_prim(scrim_document_stage(t.document), "/World/Ref");
    assert_true(scrim_prim_is_a(prim, "PhysicsMassAPI") && scrim_prim_is_a(prim, "PhysicsRigidBodyAPI"));
    check(&t, ROOT, "{'op':'SetVariantSelection','path':'/World/Car','variant_set':'body','variant':'bus'}",
          "string body = \"bus\"\n            string paint = \"red\"");
    assert_true(test_has_prim(&t, "/World/Car/Seats") && !test_has_prim(&t, "/World/Car/Hold"));
    check(&t, ROOT, "{'op':'SetPayload','path':'/World/Box','asset_paths':['./part.usda']}",
          " payload = @./part.usda@");
    assert_true(test_has_prim(&t, "/World/Box/Ball"));
    check(&t, RUNTIME, "{'op':'SetPayload','path':'/World/Box','asset_paths':[]}", "payload = None");
    assert_false(test_has_prim(&t, "/World/Box/Ball"));
    check(&t, SCRIM_LAYER_VIEW, "{'op':'SetActive','path':'/World','active':false}", "active = false");
    assert_false(test_has_prim(&t, "/World/Box"));
    check(&t, ROOT, SET("/World/Box", "size", "float", "4"),
          "        double size = 4"); /* though it is hidden */
    check(&t, ROOT, "{'op':'ReplaceSource','text':'#usda 1.0\ndef `New` {}'}", "def \"New\"");
    test_refused(&t, ROOT, "{'op':'ReplaceSource','text':'#usda 1.0\ndef `New` {'}",
                 "ReplaceSource: text:2:");
    test_editor_stop(&t);
}

static void an_arc_to_a_foreign_model_is_empty_and_reported(void **state)
{
    test_editor t;
    start(&t, state, scene);
    test_save("rock.obj", "v 0 0 0\n");
    test_apply(&t, ROOT, "{'op':'AddPrim','parent_path':'/','name':'Rock','reference':'./rock.obj'}");
    const scrim_diagnostic *problem = scrim_stage_diagnostic(scrim_document_stage(t.document), 0);
    assert_true(test_has_prim(&t, "/Rock") && problem);
    assert_contains(problem->message, "rock.obj");
    test_editor_stop(&t);
}

#define SHAPES "def Mesh \"M\" {}\ndef Camera \"C\" {}\ndef Sphere \"S\" {}\ndef \"Other\" {}\n"
#define Z_UP_CENTIMETRES "#usda 1.0\n(\nupAxis = \"Z\"\n)\n"

static void values_are_converted_to_the_stages_units(void **state)
{
    static const char *const cases[][4] = {
        {"/M", "points", SET("/M", "points", "point3f[]", "[(1, 2, 3)]"), "[(100, -300, 200)]"},
        {"/M", "normals", SET("/M", "normals", "normal3f[]", "[(0, 1, 0)]"), "[(0, 0, 1)]"},
        {"/M", "extent", SET("/M", "extent", "float3[]", "[(0, 0, 1), (1, 2, 3)]"),
         "[(0, -300, 0), (100, -100, 200)]"},
        {"/M", "tint", SET("/M", "tint", "color3f", "(1, 2, 3)"), "(1, 2, 3)"},
        {"/M", "xformOp:scale", SET("/M", "xformOp:scale", "float3", "(1, 2, 3)"), "(1, 3, 2)"},
        {"/M", "xformOp:orient", SET("/M", "xformOp:orient", "quatf", "(0, 0, 1, 0)"), "(0, 0, 0, 1)"},
        {"/S", "radius", SET("/S", "radius", "double", "0.5"), "50"},
        {"/S", "radius",
         "{'op':'SetAttribute','path':'/"
         "S','name':'radius','type_name':'double','value':'0.5','stage_units':true}",
         "0.5"},
        {"/Other", "radius", SET("/Other", "radius", "double", "0.5"), "0.5"},
        {"/C", "focalLength", SET("/C", "focalLength", "float", "0.035"), "35"},
        {"/C", "clippingRange", SET("/C", "clippingRange", "float2", "(1, 2)"), "(100, 200)"}};
    test_editor t;
    start(&t, state, Z_UP_CENTIMETRES SHAPES);
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        test_apply(&t, ROOT, cases[i][2]);
        assert_string_equal(test_value(&t, cases[i][0], cases[i][1]), cases[i][3]);
    }
    test_refused(&t, ROOT, SET("/M", "p", "point3h", "(1000, 0, 0)"), "too large for a `point3h`");
    test_apply(&t, ROOT, "{'op':'ReplaceSource','text':'#usda 1.0\n(\nupAxis = `X`\n)\ndef `M` {}'}");
    test_refused(&t, ROOT, "{'op':'SetTranslate','path':'/M','value':[0,0,0]}", "must be Y or Z");
    test_apply(&t, ROOT, SET("/M", "count", "int", "1"));
    test_editor_stop(&t);
}

static sc_matrix world_matrix(test_editor *t, const char *path)
{
    sc_arena arena = SC_ARENA(t->context);
    sc_reader reader = {.stage = scrim_document_stage(t->document), .time = SC_TIME_DEFAULT, .arena = &arena};
    sc_prim_at at = sc_stage_find(reader.stage, sc_path_parse(t->context, sc_str_from(path)));
    sc_units units;
    assert_ok(t, sc_stage_units(reader.stage, &units, &t->error));
    sc_matrix local = sc_transform_read(&reader, at).matrix, to = sc_units_to_world(units), from;
    assert_true(sc_matrix_invert(&to, &from));
    local = sc_matrix_multiply(&from, &local);
    sc_arena_release(&arena);
    return sc_matrix_multiply(&local, &to);
}

static void one_op_gives_one_world_pose_in_any_units(void **state)
{
    static const char *const poses[] = {
        "{'op':'SetTranslate','path':'/M','value':[1,2,3]},{'op':'SetRotate','path':'/M','value':[10,20,30]}",
        "{'op':'SetRotate','path':'/M','value':[15,0,90]}",
        "{'op':'SetRotate','path':'/M','value':[0,170,0]}",
        "{'op':'SetRotate','path':'/M','value':[25,180,90]}",
        "{'op':'SetRotate','path':'/M','value':[25,90,-90]}",
        SET("/M", "xformOp:transform", "matrix4d", "((1,2,3,0),(4,5,6,0),(7,8,10,0),(1,2,3,1))") "," SET(
            "/M", "xformOpOrder", "token[]", "[`xformOp:transform`]")};
    test_editor t;
    start(&t, state, METRES SHAPES);
    scrim_document *metres = t.document,
                   *centimetres = test_editor_open(&t, "z.usda", Z_UP_CENTIMETRES SHAPES);
    for (size_t i = 0; i < SC_COUNT(poses); i++) {
        t.document = metres;
        test_apply(&t, ROOT, poses[i]);
        sc_matrix expected = world_matrix(&t, "/M");
        t.document = centimetres;
        test_apply(&t, ROOT, poses[i]);
        sc_matrix got = world_matrix(&t, "/M");
        for (size_t k = 0; k < 16; k++)
            assert_true(fabs(got.m[k / 4][k % 4] - expected.m[k / 4][k % 4]) < 1e-9);
        assert_true(expected.m[3][2] == 3);
    }
    test_editor_stop(&t);
}

#define ATTACH(more) \
    "{'op':'AttachComponent','host_path':'/S','name':'Arm','asset':'./part.usda','placement':[1,2,3]" more "}"

static void components_attach_and_detach_in_one_step(void **state)
{
    test_editor t;
    start(&t, state, METRES SHAPES);
    char *before = test_document_text(t.document, ROOT);
    check(&t, ROOT, ATTACH(",'joint':'revolute','axis':'Y','rotation':[0,180,0]"),
          "def PhysicsRevoluteJoint \"Arm_Joint\"\n    {\n"
          "        uniform token physics:axis = \"Y\"\n"
          "        rel physics:body0 = </S>\n        rel physics:body1 = </S/Arm>\n"
          "        point3f physics:localPos0 = (1, 2, 3)\n        point3f physics:localPos1 = (0, 0, 0)\n"
          "        quatf physics:localRot0 = (0, 0, 1, 0)\n");
    assert_true(test_has_prim(&t, "/S/Arm/Ball"));
    assert_string_equal(test_value(&t, "/S/Arm", "xformOp:translate"), "(1, 2, 3)");
    test_refused(&t, ROOT, ATTACH(""), "already a prim at /S/Arm");
    check(&t, ROOT, "{'op':'DetachComponent','host_path':'/S','name':'Arm'}", before);
    test_refused(&t, ROOT, "{'op':'DetachComponent','host_path':'/S','name':'Arm'}",
                 "no prim at /S/Arm_Joint");

    test_editor_open(&t, "z.usda", Z_UP_CENTIMETRES SHAPES);
    test_apply(&t, RUNTIME, ATTACH(",'joint':'prismatic','axis':'Z'"));
    assert_string_equal(test_value(&t, "/S/Arm_Joint", "physics:localPos0"), "(100, -300, 200)");
    assert_string_equal(test_value(&t, "/S/Arm_Joint", "physics:axis"), "\"Y\"");
    assert_string_equal(test_value(&t, "/S/Arm_Joint", "physics:localRot0"), "(0, 1, 0, 0)");
    free(before);
    test_editor_stop(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(prims_are_added_and_removed),
        FOLDER_TEST(a_moved_prim_takes_its_layers_paths_along),
        FOLDER_TEST(transforms_extend_the_composed_order_and_keep_their_precision),
        FOLDER_TEST(attributes_take_literals_and_their_schemas_declarations),
        FOLDER_TEST(keys_come_and_go),
        FOLDER_TEST(keys_keep_their_times_in_every_layer),
        FOLDER_TEST(lists_and_metadata_are_set),
        FOLDER_TEST(an_arc_to_a_foreign_model_is_empty_and_reported),
        FOLDER_TEST(values_are_converted_to_the_stages_units),
        FOLDER_TEST(one_op_gives_one_world_pose_in_any_units),
        FOLDER_TEST(components_attach_and_detach_in_one_step)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

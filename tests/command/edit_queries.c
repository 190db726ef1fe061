/* Reading prims and entities through `scrim edit`. */
#include "editor.h"

#define LIGHT_IT "{'op': 'SetVariantSelection', 'path': '/World', 'variant_set': 'look', 'variant': 'lit'}"
#define MOVE(path, to) "{'op': 'SetTranslate', 'path': '" path "', 'value': " to "}"
#define KEY(time, size)                                                                                  \
    "{'op': 'SetTimeSample', 'path': '/World/Box', 'name': 'size', 'type_name': 'double', 'time': " time \
    ", 'value': '" size "'}"

static void prims_are_described_and_listed(void **state)
{
    START(NULL);
    OPEN_SCENE();
    GIVES("{'type_name': 'Xform', 'kind': 'assembly', 'flags': ['active', 'defined'], 'children': ['Box', "
          "'Part'], "
          "'api_schemas': [], 'variant_sets': {'look': {'selection': null, 'variants': ['lit', 'plain']}}}",
          "prim.get", "'doc': 1, 'path': '/World'");
    CALL(IN_ROOT("{'op': 'SetApiSchemas', 'path': '/World/Box', 'schemas': ['PhysicsRigidBodyAPI']}"));
    GIVES("{'properties': ['primvars:displayColor', 'size'], 'api_schemas': ['PhysicsRigidBodyAPI'], 'kind': "
          "null}",
          "prim.get", "'doc': 1, 'path': '/World/Box'");
    FAILS("not-found", "no prim at \"World//\"", "prim.get", "'doc': 1, 'path': 'World//'");
    GIVES("{'total': 4, 'prims': [{'path': '/World/Box'}, {'path': '/World/Part'}]}", "prim.list",
          "'doc': 1, 'offset': 1, 'limit': 2");
    GIVES("{'prims': [{'type_name': 'Cube'}, {'type_name': 'Sphere'}]}", "prim.list",
          "'doc': 1, 'schema': 'Gprim'");
    GIVES("{'total': 2}", "prim.list", "'doc': 1, 'path': '/World', 'depth': 1");
    GIVES("{'total': 0}", "prim.list", "'doc': 1, 'path': '/World/Box'");
    GIVES("{'value': 'World'}", "prim.metadata", "'doc': 1, 'path': '/', 'field': 'defaultPrim'");
    GIVES("{'value': null}", "prim.metadata",
          "'doc': 1, 'path': '/World/Box', 'name': 'size', 'field': 'doc'");
}

static void properties_are_read_as_json(void **state)
{
#define OF_BOX(name) "'doc': 1, 'path': '/World/Box', 'name': '" name "'"
#define SET(name, type, value)                                                             \
    "{'op': 'SetAttribute', 'path': '/World/Box', 'name': '" name "', 'type_name': '" type \
    "', 'value': '" value "'}"
    START(NULL);
    OPEN_SCENE();
    CALL(IN_ROOT(KEY("0", "2") ", " KEY("10", "4") ", " SET("ids", "int[]", "[5, -6, 7]") ", " SET(
        "note", "string", "a\\n\\'b") ", "
                                      "{'op': 'SetRelationship', 'path': '/World/Box', 'name': 'near', "
                                      "'targets': ['/World/Part']}, "
                                      "{'op': 'SetConnection', 'path': '/World/Box', 'name': 'inputs:a', "
                                      "'type_name': 'float', 'sources': ['/World.outputs:b']}"));
    GIVES("{'type_name': 'double', 'value': 1, 'times': [0, 10]}", BOX_SIZE);
    GIVES("{'value': 2.5}", BOX_SIZE ", 'time': 2.5");
    GIVES("{'value': [[1, 0, 0]], 'total': 1, 'times': []}", "attribute.get",
          OF_BOX("primvars:displayColor"));
    GIVES("{'value': [-6], 'total': 3}", "attribute.get", OF_BOX("ids") ", 'offset': 1, 'limit': 1");
    GIVES("{'value': 'a\\n\\'b'}", "attribute.get", OF_BOX("note"));
    GIVES("{'type_name': 'bool', 'value': false}", "attribute.get", OF_BOX("doubleSided"));
    GIVES("{'value': null, 'connections': ['/World.outputs:b']}", "attribute.get", OF_BOX("inputs:a"));
    GIVES("{'targets': ['/World/Part']}", "relationship.get", OF_BOX("near"));
    FAILS("not-found", "no attribute \"near\"", "attribute.get", OF_BOX("near"));
}

static void entities_follow_edits(void **state)
{
    START(NULL);
    OPEN_SCENE();
    FAILS("not-found", "nothing is mounted", "entity.list", " ");
    GIVES("{'doc': 1, 'state': 'ready', 'projection_ready': true, 'diagnostics': []}", "world.mount",
          "'doc': 1");
    json_t *box = GIVES("{'drawings': [{'triangles': 12, 'bounds_max': [0.5, 0.5, 0.5], 'materials': "
                        "[{'base': {'value': [1, 0, 0]}}]}]}",
                        "entity.get", "'path': '/World/Box'");
    long long id = json_integer_value(json_object_get(box, "entity"));
    CALL(IN_ROOT(MOVE("/World", "[1, 0, 0]") ", " MOVE("/World/Box", "[0, 2, 0]") ", " RESIZE(
        "4") ", " LIGHT_IT ", "
             "{'op': 'AddPrim', 'parent_path': '/World', 'name': 'Eye', 'type_name': 'Camera'}"));
    GIVES("{'path': '/World/Box', 'position': [1, 2, 0], 'drawings': [{'bounds_max': [2, 2, 2]}]}",
          "entity.get", "'entity': %lld", id);
    GIVES("{'light': {'kind': 'sphere', 'radius': 0.5}}", "entity.get", "'path': '/World/Lamp'");
    GIVES("{'camera': {'orthographic': false, 'direction': [0, 0, -1]}}", "entity.get",
          "'path': '/World/Eye'");
    GIVES("{'entities': [{'path': '/World/Box'}, {'path': '/World/Part/Ball'}]}", "entity.list",
          "'component': 'mesh'");
    GIVES("{'total': 2, 'entities': [{'path': '/World/Part'}]}", "entity.list",
          "'path': '/World/Part', 'limit': 1");
    CALL("document.undo", "'doc': 1");
    FAILS("not-found", "no entity at", "entity.get", "'path': '/World/Lamp'");
    FAILS("refused", "either", "entity.get", " ");
    CALL("world.unmount", " ");
    FAILS("not-found", "no entity", "entity.get", "'entity': %lld", id);
}

static void stage_options_apply_to_documents(void **state)
{
    test_save("session.usda", "#usda 1.0\nover \"World\" {\n over \"Box\" {\n double size = 8\n }\n}\n");
    START("--variant", "/World:look=lit", "--mute", "part.usda");
    OPEN_SCENE();
    GIVES("{'total': 1}", "prim.list", "'doc': 1, 'schema': 'SphereLight'");
    GIVES("{'children': []}", "prim.get", "'doc': 1, 'path': '/World/Part'");
    START("--session", "session.usda");
    OPEN_SCENE();
    GIVES("{'value': 8}", BOX_SIZE);
}

static void missing_scripts_are_found(void **state)
{
    START(NULL);
    OPEN_SCENE();
    GIVES("{'diagnostics': []}", "document.check", "'doc': 1");
    CALL(IN_ROOT(SET("info:sourceAsset", "asset", "@./drive.rhai@")));
    GIVES("{'diagnostics': [{'code': 'missing-asset', 'path': '/World/Box.info:sourceAsset'}]}",
          "document.check", "'doc': 1");
}

static void time_poses_entities(void **state)
{
    START("--time", "5");
    OPEN_SCENE();
    CALL(IN_ROOT(KEY("0", "2") ", " KEY("10", "6")));
    GIVES("{'time': 5}", "world.mount", "'doc': 1");
    GIVES("{'drawings': [{'bounds_max': [2, 2, 2]}]}", "entity.get", "'path': '/World/Box'");
    GIVES("{'time': 10}", "world.set_time", "'time': 10");
    GIVES("{'drawings': [{'bounds_max': [3, 3, 3]}]}", "entity.get", "'path': '/World/Box'");
}

static void previews_stand_apart_from_the_mount(void **state)
{
    START(NULL);
    OPEN_SCENE();
    CALL("world.mount", "'doc': 1");
    GIVES("{'preview': 2, 'state': 'ready'}", "preview.open", "'doc': 1, 'root': '/World/Part'");
    GIVES("{'preview': 3, 'state': 'failed', 'projection_ready': false}", "preview.open",
          "'doc': 1, 'root': '/None'");
    GIVES("{'total': 0}", "entity.list", "'preview': 3");
    GIVES("{'preview': 2}", "entity.get", "'preview': 2, 'path': '/World/Part/Ball'");
    assert_null(json_object_get(CALL("entity.get", "'path': '/World/Part/Ball'"), "preview"));
    GIVES("{'total': 1}", "entity.list", "'preview': 2, 'component': 'light'");
    FAILS("not-found", "preview 1 is not open", "preview.close", "'preview': 1");
    CALL("preview.close", "'preview': 3");
    GIVES("{'previews': [{'preview': 2}]}", "preview.list", " ");
    GIVES("{'state': 'ready'}", "world.describe", " ");
    CALL("document.close", "'doc': 1");
    GIVES("{'state': 'failed', 'doc': null, 'entity_count': 0}", "world.describe", " ");
}

static void subscribers_hear_of_entities(void **state)
{
    START(NULL);
    OPEN_SCENE();
    CALL("world.mount", "'doc': 1");
    CALL("world.subscribe", " ");
    CALL(IN_ROOT(MOVE("/World/Box", "[0, 2, 0]")));
    HEARS("{'method': 'world.changed', 'params': {'events': [{'event': 'change', 'path': '/World/Box', "
          "'components': ['transform']}]}}");
    CALL(IN_ROOT(LIGHT_IT));
    HEARS("{'params': {'events': [{'event': 'spawn', 'path': '/World/Lamp', 'components': ['transform', "
          "'light']}]}}");
    CALL(IN_ROOT("{'op': 'SetActive', 'path': '/World/Part', 'active': false}"));
    HEARS("{'params': {'events': [{'event': 'despawn'}, {'event': 'despawn'}]}}");
    CALL("world.unsubscribe", " ");
    CALL("document.undo", "'doc': 1");
}

static void a_viewer_finds_prims_and_the_sources_of_values(void **state)
{
    (void)state;
    START("--no-journal");
    OPEN_SCENE();
    CALL(IN_ROOT("{'op': 'AddPrim', 'parent_path': '/World', 'name': 'Eye', 'type_name': 'Camera'}"));
    GIVES("{'default_prim': 'World', 'up_axis': 'Y', 'start_time': null, 'time_codes_per_second': 24, "
          "'prim_count': 5, 'cameras': ['/World/Eye'], 'variant_prims': ['/World']}",
          "stage.describe", "'doc': 1");
    GIVES("{'prims': [{'path': '/World/Part', 'child_count': 1}]}", "prim.list", "'doc': 1, 'search': 'ART'");
    GIVES("{'prims': [{'path': '/World/Part/Ball'}]}", "prim.list", "'doc': 1, 'search': 'part/'");
    CALL("document.apply", "'doc': 1, 'layer': '@view@', 'ops': [" RESIZE("3") "]");
    GIVES(
        "{'properties': [{'name': 'primvars:displayColor'}, {'name': 'size', 'type': 'double', 'value': '3', "
        "'opinions': [{'layer': '@view@', 'wins': true}, {'says': 'default 1', 'wins': false}]}]}",
        "prim.properties", "'doc': 1, 'path': '/World/Box'");
    json_t *all = CALL("prim.properties", "'doc': 1, 'path': '/World/Box', 'fallbacks': true");
    assert_like(json_array_get(json_object_get(all, "properties"), 2),
                "{'name': 'doubleSided', 'source': 'fallback'}");
    json_t *file = CALL("document.export", "'doc': 1, 'format': 'glb'");
    assert_memory_equal(json_string_value(json_object_get(file, "data")), "Z2xURg", 6); /* "glTF" */
    FAILS("refused", "cannot carry binary", "patch.subscribe", "'preview': null");

    CALL("document.create", "'text': '#usda 1.0\\n(defaultPrim = \\'Gone\\')\\n'");
    GIVES("{'state': 'failed'}", "world.mount", "'doc': 2");
    GIVES("{'state': 'ready'}", "world.mount", "'doc': 2, 'root': '/'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EDITOR_TEST(a_viewer_finds_prims_and_the_sources_of_values),
        EDITOR_TEST(prims_are_described_and_listed),
        EDITOR_TEST(properties_are_read_as_json),
        EDITOR_TEST(entities_follow_edits),
        EDITOR_TEST(stage_options_apply_to_documents),
        EDITOR_TEST(missing_scripts_are_found),
        EDITOR_TEST(time_poses_entities),
        EDITOR_TEST(previews_stand_apart_from_the_mount),
        EDITOR_TEST(subscribers_hear_of_entities),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

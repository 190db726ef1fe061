/* `scrim edit` as JSON-RPC: its framing, its errors and its catalogue. */
#include <signal.h>
#include <stdlib.h>

#include "editor.h"

#define LIST "'jsonrpc': '2.0', 'method': 'twin.list'"

static void malformed_messages_get_errors_and_the_editor_goes_on(void **state)
{
    static const char *const cases[][2] = {
        {"{", "{'id': null, 'error': {'code': -32700}}"},
        {"{'a': '\xFF'}", "{'id': null, 'error': {'code': -32700}}"},
        {"{" LIST ", 'id': 1} 2", "{'id': null, 'error': {'code': -32700}}"},
        {"{" LIST ", 'id': 1, 'id': 2}", "{'id': null, 'error': {'code': -32700}}"},
        {"3", "{'id': null, 'error': {'code': -32600}}"},
        {"[]", "{'id': null, 'error': {'code': -32600}}"},
        {"{'id': 1, 'method': 'twin.list'}", "{'id': 1, 'error': {'code': -32600}}"},
        {"{'jsonrpc': '2.0', 'method': 1}", "{'id': null, 'error': {'code': -32600}}"},
        {"{" LIST ", 'id': {}}", "{'id': null, 'error': {'code': -32600}}"},
        {"{" LIST ", 'id': 1, 'params': 3}", "{'id': 1, 'error': {'code': -32600}}"},
        {"{'jsonrpc': '2.0', 'id': 'x', 'method': 'twin.list\\u0000'}",
         "{'id': 'x', 'error': {'code': -32600}}"},
        {"{'jsonrpc': '2.0', 'id': 'x', 'method': 'twin'}", "{'id': 'x', 'error': {'code': -32601}}"},
        {"{" LIST ", 'id': 1.5, 'params': [1]}", "{'id': 1.5, 'error': {'code': -32602}}"},
        {"{" LIST ", 'id': null, 'params': []}", "{'id': null, 'result': {'twins': []}}"},
        {"\xEF\xBB\xBF{" LIST ", 'id': '\\u00e9\\n'}\r\n \r\n", "{'id': '\xC3\xA9\\n', 'result': {}}"}};
    START(NULL);
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        editor_send(cases[i][0]);
        editor_send("\n");
        HEARS(cases[i][1]);
    }
    for (int i = 0; i < 1000; i++)
        editor_send("[[[[[[[[[[[[[[[[[[[[");
    editor_send("\n");
    HEARS("{'error': {'code': -32700}}");
}

static void parameters_are_checked_by_the_table(void **state)
{
    START(NULL);
    OPEN_SCENE();
    FAILS("parameters", "document.text needs `layer`", "document.text", "'doc': 1");
    FAILS("parameters", "document.undo needs `doc`", "document.undo", "'doc': null");
    FAILS("parameters", "takes no `parent`", "document.undo", "'doc': 1, 'parent': 0");
    FAILS("parameters", "`doc` must be a whole number", "document.undo", "'doc': '1'");
    FAILS("parameters", "`parent_gen` must be a whole number", "document.undo", "'doc': 1, 'parent_gen': -1");
    FAILS("parameters", "`parent_gen` must be a whole number", "document.undo",
          "'doc': 1, 'parent_gen': 1e99");
    FAILS("parameters", "true or false", "document.close", "'doc': 1, 'discard': 1");
    FAILS("parameters", "`path` must be a string", "document.open", "'path': 1");
    FAILS("parameters", "holds a NUL", "document.open", "'path': 'scene.usda\\u0000x'");
    FAILS("parameters", "\"@runtime@\" or \"@view@\"", "document.apply",
          "'doc': 1, 'layer': '@composed@', 'ops': []");
    FAILS("parameters", "ops[1]", IN_ROOT(RESIZE("2") ", {'op': 'Explode'}"));
    FAILS("not-found", "document 2 is not open", "document.undo", "'doc': 2");
    GIVES("{'generation': 0}", "document.describe", "'doc': 1.0");
}

static void batches_and_notifications(void **state)
{
    START(NULL);
    editor_send("{'jsonrpc': '2.0', 'method': 'document.create'}\n"
                "[{'jsonrpc': '2.0', 'method': 'unknown'}, {" LIST "}]\n"
                "[{" LIST "}, {'jsonrpc': '2.0', 'id': 1, 'method': 'document.list'}, 5, {" LIST "}]\n");
    HEARS("[{'id': 1, 'result': {'documents': [{'doc': 1}]}}, {'id': null, 'error': {'code': -32600}}]");
}

static void a_long_message_is_refused_before_it_ends(void **state)
{
    START("--limit", "message-bytes=1K");
    char spaces[1000] = "";
    memset(spaces, ' ', sizeof spaces - 1);
    editor_send(spaces);
    editor_send(spaces);
    editor_check_failure(editor_read(), "limit", "message-bytes");
    editor_send("{" LIST ", 'id': 1}\n");
    GIVES("{'twins': []}", "twin.list", " ");
}

static void running_out_of_memory_fails_only_that_request(void **state)
{
    START("--limit", "memory=4M");
    char spaces[4096] = "";
    memset(spaces, ' ', sizeof spaces - 1);
    for (int i = 0; i < 1100; i++)
        editor_send(spaces);
    editor_send("\n");
    editor_check_failure(editor_read(), "memory", "does not fit");
    OPEN_SCENE();
}

static void the_last_line_needs_no_break_and_a_signal_ends_the_editor(void **state)
{
    START(NULL);
    OPEN_SCENE();
    editor_kill(SIGTERM);
    START(NULL);
    CALL("document.create", " ");
    editor_send("{'jsonrpc': '2.0', 'method': 'document.save', 'params': {'doc': 1, 'path': 'new.usda'}}");
    editor_finish();
    assert_non_null(test_contents("new.usda", NULL));
    assert_complains(RUN("edit", "scene.usda"), 2, "one argument too many");
}

static void the_catalogue_is_true_and_the_manual_names_all_of_it(void **state)
{
    START(NULL);
    GIVES("{'methods': [{'name': 'document.undo', 'x-read-only': false, 'params': [{'name': 'doc', "
          "'required': true, "
          "'schema': {'type': 'integer'}}, {'name': 'parent_gen', 'required': false}]}]}",
          "rpc.discover", "'prefix': 'document.und'");
    json_t *methods = json_incref(json_object_get(CALL("rpc.discover", " "), "methods"));
    assert_true(json_array_size(methods) > 30);
    const char *manual = test_contents(SOURCE_DIR "/docs/edit.md", NULL);
    for (size_t i = 0; i < json_array_size(methods); i++) {
        const json_t *method = json_array_get(methods, i),
                     *first = json_array_get(json_object_get(method, "params"), 0);
        const char *name = test_member(method, "name");
        assert_contains(manual, name);
        if (json_is_true(json_object_get(first, "required")))
            FAILS("parameters", test_member(first, "name"), name, " ");
        else
            FAILS("parameters", "takes no `x`", name, "'x': 1");
    }
    json_decref(methods);

    char *apply = json_dumps(CALL("rpc.discover", "'prefix': 'document.apply'"), 0);
    assert_contains(apply, "[\"AttachComponent\"]");
    assert_contains(apply, "\"required\": [\"op\", \"from_path\", \"to_path\"]");
    free(apply);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EDITOR_TEST(malformed_messages_get_errors_and_the_editor_goes_on),
        EDITOR_TEST(parameters_are_checked_by_the_table),
        EDITOR_TEST(batches_and_notifications),
        EDITOR_TEST(a_long_message_is_refused_before_it_ends),
        EDITOR_TEST(running_out_of_memory_fails_only_that_request),
        EDITOR_TEST(the_last_line_needs_no_break_and_a_signal_ends_the_editor),
        EDITOR_TEST(the_catalogue_is_true_and_the_manual_names_all_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

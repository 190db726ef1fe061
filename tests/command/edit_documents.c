/* Documents through `scrim edit`: changes, files, and what outlives the process. */
#include <signal.h>
#include <stdlib.h>

#include "editor.h"

#define SMALL_SCENE "#usda 1.0\ndef \"World\" {\n def Cube \"Box\" {\n double size = 77\n }\n}\n"

static const char *text_of(int document, const char *layer)
{
    return test_member(CALL("document.text", "'doc': %d, 'layer': '%s'", document, layer), "text");
}

static void edits_undoes_and_saves(void **state)
{
    START(NULL);
    assert_like(OPEN_SCENE(), "{'doc': 1, 'generation': 0, 'dirty': false}");
    GIVES("{'doc': 1}", "document.open", "'path': './scene.usda'");
    GIVES("{'generation': 1}", IN_ROOT(RESIZE("2.5")) ", 'label': 'Grow', 'parent_gen': 0");
    GIVES("{'dirty': true, 'undo_label': 'Grow', 'redo_label': null}", "document.describe", "'doc': 1");
    FAILS("stale", "", IN_ROOT(RESIZE("3")) ", 'parent_gen': 0");
    FAILS("stale", "", "document.undo", "'doc': 1, 'parent_gen': 0");
    GIVES("{'generation': 2}", "document.undo", "'doc': 1");
    GIVES("{'value': 1}", BOX_SIZE);
    FAILS("not-found", "", "document.undo", "'doc': 1");
    GIVES("{'generation': 3}", "document.redo", "'doc': 1");
    CALL("document.apply", "'doc': 1, 'layer': '@view@', 'ops': [" RESIZE("9") "]");
    assert_contains(text_of(1, "@view@"), "size = 9");
    assert_contains(text_of(1, "@composed@"), "def Sphere \"Ball\"");
    GIVES("{'generation': 4, 'dirty': false}", "document.save", "'doc': 1");
    assert_contains(test_contents("scene.usda", NULL), "size = 2.5");
    CALL("document.close", "'doc': 1");
    GIVES("{'documents': []}", "document.list", " ");
}

static void a_refused_batch_changes_nothing(void **state)
{
    START(NULL);
    OPEN_SCENE();
    assert_non_null(json_object_get(editor_call(IN_ROOT(RESIZE("2") ", " RESIZE("big"))), "error"));
    GIVES("{'value': 1, 'generation': 0}", BOX_SIZE);
    GIVES("{'doc': 2, 'read_only': true}", "document.open", "'path': 'part.usda', 'read_only': true");
    FAILS("refused", "read-only", "document.apply",
          "'doc': 2, 'layer': '@root@', 'ops': [{'op': 'RemovePrim', 'path': '/Part'}]");
    FAILS("not-found", "none.usda", "document.open", "'path': 'none.usda'");
}

#define ADD_TYPED(name, type) \
    "{'op': 'AddPrim', 'parent_path': '/World', 'name': '" name "', 'type_name': '" type "'}"

static void a_prim_of_an_unknown_type_is_added_with_a_warning(void **state)
{
    START(NULL);
    OPEN_SCENE();
    assert_null(json_object_get(CALL(IN_ROOT(ADD_TYPED("A", "Sphere") ", " ADD_TYPED("B", ""))), "warnings"));
    GIVES("{'generation': 4, 'warnings': ["
          "{'code': 'unknown-type', 'path': '/World/C', 'mend': 'Did you mean Sphere?', "
          "'message': 'no standard schema is named Spehre, so the prim is not drawn'}, "
          "{'path': '/World/D', 'mend': 'Give a standard type, unless a plug-in defines this one.'}]}",
          IN_ROOT(ADD_TYPED("C", "Spehre") ", " ADD_TYPED("D", "LunCoPolicy")));
    assert_contains(text_of(1, "@root@"), "def Spehre \"C\"");
    GIVES("{'proposal': 1, 'warnings': [{'mend': 'Did you mean Cube?'}]}", "proposal.create",
          "'doc': 1, 'layer': '@root@', 'scope': 'Assembly', 'parent_gen': 4, 'ops': [" ADD_TYPED(
              "E", "cube") "]");
}

static void attaches_resolves_and_detaches(void **state)
{
    START(NULL);
    OPEN_SCENE();
    CALL(
        IN_ROOT("{'op': 'AttachComponent', 'host_path': '/World/Box', 'name': 'Wheel', 'asset': 'part.usda', "
                "'placement': [1, 0, 0], 'joint': 'revolute', 'axis': 'Z'}"));
#define RESOLVE(path) \
    "document.resolve", "'doc': 1, 'layer': '@root@', 'authored_children': true, 'path': '" path "'"
    GIVES("{'scope': 'local', 'authored_children': ['Wheel', 'Wheel_Joint']}", RESOLVE("/World/Box"));
    GIVES("{'scope': 'override_only', 'authored_children': []}", RESOLVE("/World/Box/Wheel/Ball"));
    CALL(IN_ROOT("{'op': 'DetachComponent', 'host_path': '/World/Box', 'name': 'Wheel'}"));
    GIVES("{'scope': 'missing'}", RESOLVE("/World/Box/Wheel"));
}

/* Gives document 2 the batches of a sync. */
static void feed_replica(json_t *sync)
{
    json_t *batches = json_incref(json_object_get(sync, "batches"));
    for (size_t i = 0; i < json_array_size(batches); i++) {
        json_t *batch = json_array_get(batches, i);
        json_object_set_new(batch, "doc", json_integer(2));
        char *members = json_dumps(batch, JSON_EMBED);
        CALL("document.apply", "%s", members);
        free(members);
    }
    json_decref(batches);
}

static void a_replica_follows_by_sync(void **state)
{
    START(NULL);
    OPEN_SCENE();
    GIVES("{'doc': 2, 'file': null, 'dirty': true, 'name': 'Copy'}", "document.create", "'name': 'Copy'");
    feed_replica(GIVES("{'snapshot': true, 'generation': 0}", "document.sync", "'doc': 1"));
    CALL(IN_ROOT("{'op': 'SetTranslate', 'path': '/World/Box', 'value': [1, 2, 3]}"));
    CALL(IN_ROOT("{'op': 'RemovePrim', 'path': '/World/Box'}"));
    CALL("document.undo", "'doc': 1");
    feed_replica(GIVES("{'snapshot': false, 'generation': 3}", "document.sync", "'doc': 1, 'generation': 0"));
    char *original = strdup(text_of(1, "@root@"));
    assert_string_equal(text_of(2, "@root@"), original);
    free(original);
    GIVES("{'batches': []}", "document.sync", "'doc': 1, 'generation': 3");
    FAILS("refused", "", "document.sync", "'doc': 1, 'generation': 4");
}

static void proposals_are_reviewed_and_conflict(void **state)
{
    START(NULL);
    OPEN_SCENE();
#define PROPOSE(size)  \
    "proposal.create", \
        "'doc': 1, 'layer': '@root@', 'scope': 'Assembly', 'parent_gen': 0, 'ops': [" RESIZE(size) "]"
    GIVES("{'proposal': 1}", PROPOSE("2"));
    GIVES("{'proposal': 2}", PROPOSE("3"));
    CALL("proposal.review", "'doc': 1, 'proposal': 2, 'action': 'mute'");
    GIVES("{'proposals': [{'muted': false, 'scope': 'Assembly', 'ops': [" RESIZE("2") "]}, {'muted': true}]}",
          "proposal.list", "'doc': 1");
    GIVES("{'value': 1}", BOX_SIZE);
    CALL("proposal.review", "'doc': 1, 'proposal': 2, 'action': 'unmute'");
    CALL("proposal.commit", "'doc': 1, 'proposal': 1");
    FAILS("conflict", "", "proposal.commit", "'doc': 1, 'proposal': 2");
    GIVES("{'value': 2}", BOX_SIZE);
    CALL("proposal.review", "'doc': 1, 'proposal': 2, 'action': 'reject'");
    GIVES("{'proposals': []}", "proposal.list", "'doc': 1");
}

static void twins_and_schemes_name_files(void **state)
{
    test_save("moon/twin.toml", "name = \"base\"\ndefault_scene = \"main.usda\"\n");
    test_save("moon/main.usda",
              "#usda 1.0\ndef \"A\" (references = [@kit://part.usda@, @lunco://none.usda@]) {\n}\n");
    START("--scheme", "kit=.");
    GIVES("{'name': 'base', 'default_scene': 'twin://base/main.usda'}", "twin.open", "'folder': 'moon'");
    GIVES("{'twins': [{'name': 'base'}]}", "twin.list", " ");
    GIVES("{'twin': 'base'}", "document.open", "'path': 'twin://base/main.usda'");
    GIVES("{'children': ['Ball']}", "prim.get", "'doc': 1, 'path': '/A'");
    GIVES("{'missing_layers': ['lunco://none.usda'], 'diagnostics': [{'severity': 'error'}]}",
          "document.diagnostics", "'doc': 1");
    assert_non_null(
        json_object_get(editor_call("document.open", "'path': 'twin://base/../scene.usda'"), "error"));
    CALL("twin.close", "'name': 'base'");
    GIVES("{'documents': []}", "document.list", " ");
}

static void a_requested_file_opens_after_the_reply(void **state)
{
    START("--limit", "prims=3");
    CALL("document.request", "'path': 'part.usda'");
    GIVES("{'documents': [{'doc': 1}], 'failure': null}", "document.list", " ");
    CALL("document.request", "'path': 'scene.usda'");
    assert_contains(test_member(CALL("document.list", " "), "failure"), "prims");
}

static void subscribers_hear_after_the_reply(void **state)
{
    START(NULL);
    OPEN_SCENE();
    CALL("document.open", "'path': 'part.usda'");
    for (int twice = 0; twice < 2; twice++)
        GIVES("{'generation': 0}", "document.subscribe", "'doc': 1");
    CALL(IN_ROOT(RESIZE("2")));
    HEARS("{'method': 'document.changed', 'params': {'doc': 1, 'generation': 1, 'resynced': [], 'changed': "
          "['/World/Box.size']}}");
    CALL("document.unsubscribe", "'doc': 1");
    CALL(IN_ROOT(RESIZE("3")));
    CALL("document.subscribe", "'doc': 1");
    CALL("document.apply",
         "'doc': 2, 'layer': '@root@', 'ops': [{'op': 'RemovePrim', 'path': '/Part/Ball'}]");
    HEARS("{'params': {'doc': 1, 'resynced': ['/World/Part/Ball']}}");
    CALL("document.close", "'doc': 1, 'discard': true");
    HEARS("{'method': 'document.closed', 'params': {'doc': 1}}");
}

static void a_changed_file_is_noticed_while_idle(void **state)
{
    START(NULL);
    OPEN_SCENE();
    CALL("document.subscribe", "'doc': 1");
    test_save("next.usda", SMALL_SCENE);
    assert_int_equal(rename("next.usda", "scene.usda"), 0);
    HEARS("{'method': 'document.changed', 'params': {'generation': 1, 'resynced': ['/']}}");
    GIVES("{'value': 77}", BOX_SIZE);
}

static void work_of_another_program_is_not_overwritten_unasked(void **state)
{
    START(NULL);
    OPEN_SCENE();
    CALL(IN_ROOT(RESIZE("2")));
    test_save("scene.usda", SMALL_SCENE);
    GIVES("{'documents': [{'changed_on_disk': true, 'dirty': true}]}", "document.poll", " ");
    FAILS("conflict", "", "document.save", "'doc': 1");
    FAILS("conflict", "", "document.reload", "'doc': 1");
    assert_string_equal(test_contents("scene.usda", NULL), SMALL_SCENE);
    CALL("document.save", "'doc': 1, 'overwrite': true");
    CALL(IN_ROOT(RESIZE("3")));
    CALL("document.reload", "'doc': 1, 'discard': true");
    GIVES("{'value': 2}", BOX_SIZE);
}

static void a_killed_editor_loses_no_acknowledged_edit(void **state)
{
    START(NULL);
    OPEN_SCENE();
    CALL(IN_ROOT(RESIZE("2")));
    CALL("document.apply", "'doc': 1, 'layer': '@runtime@', 'ops': [" RESIZE("3") "]");
    CALL("document.apply", "'doc': 1, 'layer': '@view@', 'ops': [" RESIZE("4") "]");
    editor_kill(SIGKILL);
    assert_contains(test_contents("scene.usda", NULL), "size = 1");

    START(NULL);
    assert_like(OPEN_SCENE(), "{'dirty': true, 'recovered': true}");
    GIVES("{'value': 3}", BOX_SIZE);
    CALL("document.undo", "'doc': 1");
    GIVES("{'value': 2}", BOX_SIZE);
    editor_kill(SIGKILL);

    START(NULL);
    OPEN_SCENE();
    CALL("document.undo", "'doc': 1");
    GIVES("{'value': 1}", BOX_SIZE);
}

/* Each round sends many edits and saves at once, and kills the editor among those not yet acknowledged. */
static void kills_among_edits_and_saves(void **state)
{
    const char *count = getenv("SCRIM_KILLS");
    uint64_t seed = 1;
    int sent = 1, acknowledged = 1;
    for (long round = count ? strtol(count, NULL, 10) : 5; round >= 0; round--) {
        START(NULL);
        OPEN_SCENE();
        assert_in_range(json_number_value(json_object_get(CALL(BOX_SIZE), "value")), acknowledged, sent);
        for (int i = 0; i < 40; i++) {
            char line[400];
            sent++;
            snprintf(line, sizeof line,
                     "{'jsonrpc': '2.0', 'id': %d, 'method': '%s', 'params': {'doc': 1, 'layer': '@root@', "
                     "'ops': [" RESIZE("%d") "]}}\n",
                     sent, "document.apply", sent);
            editor_send(line);
            if (test_random(&seed) % 4 == 0)
                editor_send("{'jsonrpc': '2.0', 'method': 'document.save', 'params': {'doc': 1}}\n");
        }
        for (uint64_t heard = 1 + test_random(&seed) % 20; heard; heard--)
            acknowledged = (int)json_integer_value(json_object_get(HEARS("{'result': {}}"), "id"));
        editor_kill(SIGKILL);
    }
}

static void two_editors_cannot_both_change_one_file(void **state)
{
    START(NULL);
    OPEN_SCENE();
    START(NULL);
    OPEN_SCENE();
    CALL(IN_ROOT(RESIZE("2")));
    editor_choose(0);
    FAILS("conflict", "", IN_ROOT(RESIZE("3")));
    editor_finish();
    editor_choose(1);
    editor_kill(SIGKILL);
    START(NULL);
    OPEN_SCENE();
    GIVES("{'value': 2}", BOX_SIZE);
}

static void the_journal_can_be_elsewhere_or_nowhere(void **state)
{
    START("--no-journal");
    OPEN_SCENE();
    CALL(IN_ROOT(RESIZE("2")));
    FAILS("conflict", "", "document.close", "'doc': 1");
    editor_finish();
    for (int run = 0; run < 2; run++) {
        assert_int_equal(test_count_entries("."), 2 + run);
        START("--journal", "kept");
        assert_like(OPEN_SCENE(), run ? "{'recovered': true}" : "{'recovered': false}");
        CALL(IN_ROOT(RESIZE("3")));
        editor_finish();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        EDITOR_TEST(edits_undoes_and_saves),
        EDITOR_TEST(a_refused_batch_changes_nothing),
        EDITOR_TEST(a_prim_of_an_unknown_type_is_added_with_a_warning),
        EDITOR_TEST(attaches_resolves_and_detaches),
        EDITOR_TEST(a_replica_follows_by_sync),
        EDITOR_TEST(proposals_are_reviewed_and_conflict),
        EDITOR_TEST(twins_and_schemes_name_files),
        EDITOR_TEST(a_requested_file_opens_after_the_reply),
        EDITOR_TEST(subscribers_hear_after_the_reply),
        EDITOR_TEST(a_changed_file_is_noticed_while_idle),
        EDITOR_TEST(work_of_another_program_is_not_overwritten_unasked),
        EDITOR_TEST(a_killed_editor_loses_no_acknowledged_edit),
        EDITOR_TEST(kills_among_edits_and_saves),
        EDITOR_TEST(two_editors_cannot_both_change_one_file),
        EDITOR_TEST(the_journal_can_be_elsewhere_or_nowhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Documents in a registry: batches, history, sync, proposals, subscriptions, and stages that share layers. */
#include <stdio.h>
#include <stdlib.h>

#include "document/op_read.h"
#include "support/documents.h"

#define ROOT SCRIM_LAYER_ROOT
#define RUNTIME SCRIM_LAYER_RUNTIME
#define VIEW SCRIM_LAYER_VIEW
#define MOVE(path, x) "{'op':'SetTranslate','path':'" path "','value':[" #x ",0,0]}"
#define ADD(parent, name) "{'op':'AddPrim','parent_path':'" parent "','name':'" name "'}"

static const char part[] = "#usda 1.0\n(\ndefaultPrim = \"Part\"\nmetersPerUnit = 1\n)\n"
                           "def Xform \"Part\" { def Sphere \"Ball\" {} }\n";
static const char scene[] = METRES "def Xform \"A\" { def \"Own\" {} }\n"
                                   "def \"One\" (references = @./part.usda@) { def \"Extra\" {} }\n"
                                   "def \"Two\" (references = @./part.usda@) {}\n";

static void start(test_editor *t, void **state)
{
    test_save("part.usda", part);
    test_editor_start(t, *state, NULL, false);
    test_editor_open(t, "scene.usda", scene);
}

static const scrim_document_info *info(const test_editor *t)
{
    return scrim_document_describe(t->document);
}

static const char *place(test_editor *t, const char *path)
{
    return test_value(t, path, "xformOp:translate");
}

typedef struct hearing {
    int calls;
    char text[256];
    scrim_status edit; /* what an edit from within the call gave */
} hearing;

static void hear(void *user, scrim_document *document, const scrim_change *change)
{
    hearing *h = user;
    h->calls++;
    int size =
        snprintf(h->text, sizeof h->text, "%s%d", change->closed ? "closed " : "", (int)change->generation);
    for (size_t i = 0; i < change->resynced_count; i++)
        size += snprintf(h->text + size, sizeof h->text - (size_t)size, " !%s", change->resynced[i]);
    for (size_t i = 0; i < change->changed_count; i++)
        size += snprintf(h->text + size, sizeof h->text - (size_t)size, " %s", change->changed[i]);
    h->edit = scrim_document_undo(document, NULL, NULL);
}

static void layers_are_ranked_and_named_explicitly(void **state)
{
    test_editor t;
    start(&t, state);
    assert_true(info(&t)->generation == 0 && !info(&t)->dirty);
    test_apply(&t, VIEW, MOVE("/A", 3));
    assert_false(info(&t)->dirty);
    test_apply(&t, RUNTIME, MOVE("/A", 2) "," MOVE("/One", 2));
    test_apply(&t, ROOT, MOVE("/A", 1) "," MOVE("/One", 1));
    assert_string_equal(place(&t, "/A"), "(3, 0, 0)");
    assert_string_equal(place(&t, "/One"), "(2, 0, 0)");
    assert_contains(test_text(&t, SCRIM_LAYER_COMPOSED), "def Sphere \"Ball\"");
    assert_true(info(&t)->generation == 5 && info(&t)->dirty);
    assert_int_equal(test_try(&t, 0, MOVE("/A", 1)), SCRIM_ERROR_ARGUMENT);
    assert_int_equal(test_try(&t, SCRIM_LAYER_COMPOSED, MOVE("/A", 1)), SCRIM_ERROR_ARGUMENT);
    assert_int_equal(scrim_document_apply(NULL, NULL, NULL), SCRIM_ERROR_ARGUMENT);
    test_editor_stop(&t);
}

static void a_batch_is_whole_or_nothing_and_is_heard_once(void **state)
{
    test_editor t;
    hearing h = {0};
    start(&t, state);
    assert_ok(&t, scrim_document_subscribe(t.document, hear, &h, &t.error));
#define SPAWN "{'op':'AddPrim','parent_path':'/A','name':'B','reference':'./part.usda'}," MOVE("/A/B/Ball", 1)
    test_refused(&t, ROOT, SPAWN "," MOVE("/No", 1), "ops[2]: SetTranslate: there is no prim at /No");
    assert_true(h.calls == 0 && info(&t)->undo_count == 0);
    test_apply(&t, ROOT, SPAWN "," MOVE("/One", 1));
    assert_true(h.calls == 1 && h.edit == SCRIM_ERROR_ARGUMENT && info(&t)->undo_count == 1);
    assert_string_equal(h.text, "3 !/A/B /One.xformOp:translate /One.xformOpOrder");
    assert_ok(&t, scrim_document_undo(t.document, NULL, &t.error));
    assert_true(h.calls == 2 && !test_has_prim(&t, "/A/B") && !info(&t)->dirty);
    scrim_document_unsubscribe(t.document, hear, &h);
    test_apply(&t, VIEW, MOVE("/A", 1));
    assert_int_equal(h.calls, 2);
    assert_ok(&t, scrim_document_subscribe(t.document, hear, &h, &t.error));
    test_editor_stop(&t);
    assert_string_equal(h.text, "closed 7");
}

static void generations_rise_and_guard_writes(void **state)
{
    test_editor t;
    test_editor_start(&t, *state, &SCRIM_REGISTRY_OPTIONS(.undo_steps = 2), false);
    test_editor_open(&t, "a.usda", METRES "def \"A\" {}");
    uint64_t parent = 0;
    /* Ops from a later version, which are longer. */
    struct {
        scrim_op op;
        double more;
    } ops[2] = {{SCRIM_OP(.kind = SCRIM_OP_SET_TRANSLATE, .path = "/A", .vector = {9}), 0}};
    ops[0].op.struct_size = sizeof ops[0];
    ops[1] = ops[0];
    ops[1].op.vector[0] = 1;
    scrim_batch batch = SCRIM_BATCH(.layer = ROOT, .ops = &ops[0].op, .op_count = 2, .label = "Drag",
                                    .parent_generation = &parent);
    assert_ok(&t, scrim_document_apply(t.document, &batch, &t.error));
    assert_string_equal(info(&t)->undo_label, "Drag");
    assert_int_equal(scrim_document_apply(t.document, &batch, &t.error), SCRIM_ERROR_STALE);
    assert_int_equal(scrim_document_undo(t.document, &parent, &t.error), SCRIM_ERROR_STALE);
    assert_int_equal(info(&t)->generation, 2);

    test_apply(&t, ROOT, MOVE("/A", 2));
    test_apply(&t, ROOT, MOVE("/A", 3));
    for (int i = 0; i < 2; i++)
        assert_ok(&t, scrim_document_undo(t.document, NULL, &t.error));
    assert_int_equal(scrim_document_undo(t.document, NULL, &t.error), SCRIM_ERROR_NOT_FOUND);
    assert_string_equal(place(&t, "/A"), "(1, 0, 0)");
    assert_true(info(&t)->generation == 6 && info(&t)->redo_count == 2);
    test_apply(&t, ROOT, MOVE("/A", 4));
    assert_int_equal(scrim_document_redo(t.document, NULL, &t.error), SCRIM_ERROR_NOT_FOUND);
    test_editor_stop(&t);
}

static void an_older_programs_shorter_op_applies(void **state)
{
    test_editor t;
    test_editor_start(&t, *state, NULL, false);
    test_editor_open(&t, "a.usda", METRES "def \"A\" {}");
    scrim_op op = SCRIM_OP(.kind = SCRIM_OP_SET_TRANSLATE, .path = "/A", .vector = {9});
    op.struct_size = SC_FIRST_SIZE(scrim_op);
    void *old = memcpy(malloc(op.struct_size), &op, op.struct_size); /* a sanitizer sees a read past it */
    scrim_batch batch = SCRIM_BATCH(.layer = ROOT, .ops = old, .op_count = 1);
    assert_ok(&t, scrim_document_apply(t.document, &batch, &t.error));
    assert_string_equal(test_value(&t, "/A", "xformOp:translate"), "(9, 0, 0)");
    free(old);
    op.struct_size--;
    batch.ops = &op;
    assert_int_equal(scrim_document_apply(t.document, &batch, &t.error), SCRIM_ERROR_ARGUMENT);
    test_editor_stop(&t);
}

static scrim_sync *sync_from(test_editor *t, uint64_t cursor, bool snapshot, size_t batches)
{
    scrim_sync *sync;
    assert_ok(t, scrim_document_sync(t->document, cursor, &sync, &t->error));
    assert_int_equal(sync->snapshot, snapshot);
    assert_int_equal(sync->batch_count, batches);
    assert_int_equal(sync->generation, info(t)->generation);
    return sync;
}

static void sync_gives_ops_while_it_can_and_then_a_snapshot(void **state)
{
    test_editor t;
    start(&t, state);
    test_apply(&t, ROOT, MOVE("/A", 1) "," ADD("/A", "B"));
    test_apply(&t, VIEW, ADD("/A", "Ribbon"));
    test_apply(&t, RUNTIME, MOVE("/A", 2));
    assert_ok(&t, scrim_document_undo(t.document, NULL, &t.error));
    scrim_sync *sync = sync_from(&t, 0, false, 3);
    assert_string_equal(scrim_batch_op(sync->batches[0], 1)->name, "B");
    assert_null(scrim_batch_op(sync->batches[0], sync->batches[0]->op_count));
    assert_true(sync->batches[1]->layer == RUNTIME && sync->batches[1]->ops->vector[0] == 2);
    assert_string_equal(sync->batches[2]->ops->text, "restore 1\nspec 0 /A\n#usda 1.0\n\n");
    scrim_sync_release(sync);
    scrim_sync_release(sync_from(&t, 5, false, 0));
    scrim_sync_release(sync_from(&t, SCRIM_SYNC_START, true, 2));
    assert_int_equal(scrim_document_sync(t.document, 6, &sync, &t.error), SCRIM_ERROR_ARGUMENT);

    for (int i = 0; i < 256; i++)
        test_apply(&t, ROOT, MOVE("/A", 1));
    scrim_sync_release(sync_from(&t, 5, false, 256));
    sync = sync_from(&t, 4, true, 2);
    assert_string_equal(sync->batches[0]->ops->text, test_text(&t, ROOT));
    scrim_sync_release(sync);
    test_apply(&t, ROOT, MOVE("/A/Ribbon", 1)); /* a replica has no such prim */
    scrim_sync_release(sync_from(&t, 261, true, 2));
    assert_ok(&t, scrim_document_reload(t.document, SCRIM_DOCUMENT_DISCARD, &t.error));
    scrim_sync_release(sync_from(&t, 262, true, 2));
    scrim_sync_release(sync_from(&t, 263, false, 0));

    test_refused(&t, ROOT, "{'op':'Restore','text':'restore 2\n#usda 1.0'}", "later version");
    test_refused(&t, ROOT, "{'op':'Restore','text':'restore 1\nspec 0 /A\nfield kind /A\n#usda 1.0'}",
                 "not fit");
    test_editor_stop(&t);
}

static void an_op_on_what_the_view_layer_brings_in_is_synced_by_snapshot(void **state)
{
    test_editor t;
    test_editor_start(&t, *state, NULL, false);
    test_editor_open(&t, "a.usda", METRES "class \"Kind\" {}\ndef \"A\" (inherits = </Kind>) {}");
    test_apply(&t, VIEW, ADD("/Kind", "Ribbon"));
    test_apply(&t, ROOT, MOVE("/A", 1));
    scrim_sync_release(sync_from(&t, 0, false, 1));
    test_apply(&t, ROOT, MOVE("/A/Ribbon", 1));
    scrim_sync_release(sync_from(&t, 2, true, 2));
    test_editor_stop(&t);
}

static scrim_edit_scope scope_of(test_editor *t, scrim_edit_layer layer, const char *path)
{
    scrim_edit_scope scope;
    assert_ok(t, scrim_document_resolve(t->document, layer, path, &scope, &t->error));
    return scope;
}

static void targets_resolve_to_scopes(void **state)
{
    test_editor t;
    start(&t, state);
    assert_int_equal(scope_of(&t, ROOT, "/One/Extra"), SCRIM_SCOPE_LOCAL);
    assert_int_equal(scope_of(&t, RUNTIME, "/One/Extra"), SCRIM_SCOPE_OVERRIDE_ONLY);
    assert_int_equal(scope_of(&t, ROOT, "/One/Ball"), SCRIM_SCOPE_OVERRIDE_ONLY);
    assert_int_equal(scope_of(&t, ROOT, "/One/Bell"), SCRIM_SCOPE_MISSING);
    assert_string_equal(scrim_document_authored_child(t.document, ROOT, "/One", 0), "Extra");
    assert_null(scrim_document_authored_child(t.document, ROOT, "/One", 1));
    test_apply(&t, ROOT, MOVE("/One/Ball", 1) ",{'op':'SetActive','path':'/One','active':false}");
    assert_int_equal(scope_of(&t, ROOT, "/One/Ball"), SCRIM_SCOPE_OVERRIDE_ONLY);
    test_editor_stop(&t);
}

/* 0 if it is refused. */
static uint64_t propose(test_editor *t, scrim_proposal_scope scope, scrim_edit_layer layer, const char *ops)
{
    sc_arena arena = SC_ARENA(t->context);
    uint64_t id = 0, generation = info(t)->generation;
    scrim_batch batch = test_batch(&arena, layer, ops);
    assert_int_equal(scrim_document_propose(t->document, scope, &batch, &id, NULL), SCRIM_ERROR_ARGUMENT);
    batch.parent_generation = &generation;
    scrim_status status = scrim_document_propose(t->document, scope, &batch, &id, &t->error);
    sc_arena_release(&arena);
    return status == SCRIM_OK ? id : 0;
}

static void proposals_keep_to_their_scopes(void **state)
{
    test_editor t;
    start(&t, state);
    assert_true(propose(&t, SCRIM_PROPOSAL_ASSEMBLY, RUNTIME, MOVE("/One", 1) "," MOVE("/One/Extra", 1)));
    assert_false(propose(&t, SCRIM_PROPOSAL_ASSEMBLY, ROOT, MOVE("/One/Ball", 1)));
    assert_contains(t.error.message, "only an instance override");
    assert_false(propose(&t, SCRIM_PROPOSAL_ASSEMBLY, ROOT, "{'op':'ReplaceSource','text':'#usda 1.0'}"));
    assert_true(propose(&t, SCRIM_PROPOSAL_SOURCE_ASSET, ROOT, "{'op':'ReplaceSource','text':'#usda 1.0'}"));
    assert_false(propose(&t, SCRIM_PROPOSAL_SOURCE_ASSET, RUNTIME, MOVE("/A", 1)));
    assert_true(
        propose(&t, SCRIM_PROPOSAL_INSTANCE_OVERRIDE, ROOT, MOVE("/One", 1) "," MOVE("/One/Ball", 1)));
    assert_false(
        propose(&t, SCRIM_PROPOSAL_INSTANCE_OVERRIDE, ROOT, MOVE("/One", 1) "," MOVE("/Two/Ball", 1)));
    assert_false(propose(&t, SCRIM_PROPOSAL_INSTANCE_OVERRIDE, ROOT, MOVE("/A", 1)));
    assert_false(propose(&t, SCRIM_PROPOSAL_ASSEMBLY, ROOT, MOVE("/No", 1)));
    assert_true(info(&t)->generation == 0 && !info(&t)->dirty && test_has_prim(&t, "/A"));
    assert_string_equal(place(&t, "/One"), "none");
    assert_true(scrim_document_proposal(t.document, 2) && !scrim_document_proposal(t.document, 3));
    test_editor_stop(&t);
}

static scrim_status review(test_editor *t, uint64_t id, scrim_review action)
{
    return scrim_document_review(t->document, id, action, &t->error);
}

static void proposals_land_on_the_same_state_or_conflict(void **state)
{
    test_editor t;
    start(&t, state);
    uint64_t first = propose(&t, SCRIM_PROPOSAL_ASSEMBLY, ROOT, ADD("/A", "B") "," MOVE("/A/B", 1));
    uint64_t second = propose(&t, SCRIM_PROPOSAL_ASSEMBLY, ROOT, MOVE("/A", 2));
    assert_ok(&t, review(&t, second, SCRIM_REVIEW_MUTE));
    assert_true(scrim_document_proposal(t.document, 1)->muted);
    assert_ok(&t, review(&t, second, SCRIM_REVIEW_UNMUTE));
    assert_ok(&t, review(&t, first, SCRIM_REVIEW_COMMIT));
    assert_string_equal(place(&t, "/A/B"), "(1, 0, 0)");
    assert_int_equal(info(&t)->undo_count, 1);
    assert_int_equal(review(&t, second, SCRIM_REVIEW_COMMIT), SCRIM_ERROR_CONFLICT);
    assert_string_equal(scrim_document_proposal(t.document, 0)->conflict, "the document has changed");
    assert_ok(&t, review(&t, second, SCRIM_REVIEW_REJECT));
    assert_int_equal(review(&t, second, SCRIM_REVIEW_COMMIT), SCRIM_ERROR_NOT_FOUND);

    uint64_t id = propose(&t, SCRIM_PROPOSAL_ASSEMBLY, ROOT, MOVE("/A", 2));
    test_save("scene.usda", METRES);
    assert_int_equal(review(&t, id, SCRIM_REVIEW_COMMIT), SCRIM_ERROR_CONFLICT);
    assert_contains(t.error.message, "changed on disk");
    id = propose(&t, SCRIM_PROPOSAL_ASSEMBLY, ROOT, MOVE("/A", 2));
    assert_ok(&t, scrim_document_save(t.document, "other.usda", 0, &t.error));
    assert_int_equal(review(&t, id, SCRIM_REVIEW_COMMIT), SCRIM_ERROR_CONFLICT);
    assert_contains(t.error.message, "another file");

    id = propose(&t, SCRIM_PROPOSAL_INSTANCE_OVERRIDE, ROOT, MOVE("/One/Ball", 2));
    scrim_document *assembly = t.document;
    test_editor_open(&t, "part.usda", NULL);
    test_apply(&t, ROOT, "{'op':'RemovePrim','path':'/Part/Ball'}");
    t.document = assembly;
    assert_int_equal(review(&t, id, SCRIM_REVIEW_COMMIT), SCRIM_ERROR_CONFLICT);
    assert_contains(t.error.message, "no prim at /One/Ball");
    test_editor_stop(&t);
}

static void edits_reach_the_stages_that_compose_the_file(void **state)
{
    test_editor t;
    hearing h = {0};
    start(&t, state);
    scrim_document *assembly = t.document, *asset = test_editor_open(&t, "part.usda", NULL);
    assert_ok(&t, scrim_document_subscribe(assembly, hear, &h, &t.error));
    test_apply(&t, ROOT,
               "{'op':'SetAttribute','path':'/Part/Ball','name':'radius','type_name':'double','value':'4'}");
    assert_string_equal(h.text, "0 /One/Ball.radius /Two/Ball.radius");
    test_apply(&t, RUNTIME, ADD("/Part", "Private"));
    assert_int_equal(h.calls, 1);
    test_editor_open(&t, "later.usda", scene);
    assert_string_equal(test_value(&t, "/Two/Ball", "radius"), "4");

    t.document = assembly;
    assert_string_equal(test_value(&t, "/Two/Ball", "radius"), "4");
    assert_int_equal(scrim_document_close(asset, 0, &t.error), SCRIM_ERROR_CONFLICT);
    assert_ok(&t, scrim_document_close(asset, SCRIM_DOCUMENT_DISCARD, &t.error));
    assert_string_equal(test_value(&t, "/Two/Ball", "radius"), "1");
    assert_true(h.calls == 2 && !info(&t)->dirty);
    test_editor_stop(&t);
}

/* Notes how many workers each parallel loop asks for, as a digit. */
static void count_workers(void *log, uint32_t count, void (*worker)(void *, uint32_t), void *data)
{
    char *digits = log;
    if (strlen(digits) < 7)
        digits[strlen(digits)] = (char)('0' + count);
    for (uint32_t i = 0; i < count; i++)
        worker(data, i);
}

#define PLACE(name, file)                                                                \
    "{'op':'AddPrim','parent_path':'/','name':'" name "','reference':'@" file "@</P>'}," \
    "{'op':'SetTranslate','path':'/" name "','value':[1,0,0]}"

static void the_references_of_a_batch_are_read_in_parallel(void **state)
{
    (void)state;
    test_save("a.usda", "#usda 1.0\ndef \"P\" (payload = @d.usda@</P>) {}\n");
    test_save("b.usda", "#usda 1.0\ndef \"P\" (payload = @e.usda@</P>) {}\n");
    test_save("c.usda", "#usda 1.0\ndef \"P\" { def \"InC\" {} }\n");
    test_save("d.usda", "#usda 1.0\ndef \"P\" { def \"InD\" {} }\n");
    test_save("e.usda", "#usda 1.0\ndef \"P\" { def \"InE\" {} }\n");
    for (int loads = 0; loads < 2; loads++) {
        char rounds[8] = "";
        scrim_context_options options =
            SCRIM_CONTEXT_OPTIONS(.threads = 8, .scheduler = {.run = count_workers, .user = rounds});
        scrim_context *context = scrim_context_create(&options);
        test_editor t;
        scrim_stage_options stage = SCRIM_STAGE_OPTIONS(.no_payloads = !loads);
        test_editor_start(&t, context, &SCRIM_REGISTRY_OPTIONS(.stage = &stage), false);
        test_editor_open(&t, "scene.usda", METRES);
        memset(rounds, 0, sizeof rounds);
        test_apply(&t, SCRIM_LAYER_ROOT,
                   PLACE("A", "a.usda") "," PLACE("B", "b.usda") "," PLACE("C", "c.usda") "," PLACE(
                       "D", "gone.usda"));
        assert_string_equal(rounds, loads ? "32" : "3");
        assert_true(test_has_prim(&t, "/C/InC"));
        assert_int_equal(test_has_prim(&t, "/A/InD") && test_has_prim(&t, "/B/InE"), loads);
        assert_string_equal(scrim_stage_missing_layer(scrim_document_stage(t.document), 0), "gone.usda");
        test_editor_stop(&t);
        scrim_context_release(context);
    }
}

static void malformed_json_ops_say_what_is_wrong(void **state)
{
    static const char *const cases[][2] = {
        {"{}", "`ops` must be an array"},
        {"[3]", "ops[0]: an op must be an object"},
        {"[{\"op\":\"Fly\"}]", "no op named \"Fly\""},
        {"[{\"op\":\"RemovePrim\"}]", "needs `path` to be a string"},
        {"[{\"op\":\"RemovePrim\",\"path\":\"/A\\u0000B\"}]", "without NUL"},
        {"[{\"op\":\"SetRotate\",\"path\":\"/A\",\"value\":[1,2,3,4]}]", "three numbers"},
        {"[{\"op\":\"SetPayload\",\"path\":\"/A\",\"asset_paths\":[1]}]", "array of strings"},
        {"[{\"op\":\"AddPrim\",\"parent_path\":\"/\",\"name\":\"A\",\"type\":\"Cube\"}]", "takes no `type`"}};
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        sc_arena arena = SC_ARENA(*state);
        const sc_json_value *ops;
        assert_int_equal(sc_json_read(&arena, sc_str_from(cases[i][0]), &ops, NULL), SCRIM_OK);
        scrim_batch batch;
        scrim_error error;
        assert_int_equal(sc_ops_from_json(ops, &arena, &batch, &error), SCRIM_ERROR_ARGUMENT);
        assert_contains(error.message, cases[i][1]);
        sc_arena_release(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(layers_are_ranked_and_named_explicitly),
        FOLDER_TEST(a_batch_is_whole_or_nothing_and_is_heard_once),
        FOLDER_TEST(generations_rise_and_guard_writes),
        FOLDER_TEST(an_older_programs_shorter_op_applies),
        FOLDER_TEST(sync_gives_ops_while_it_can_and_then_a_snapshot),
        FOLDER_TEST(an_op_on_what_the_view_layer_brings_in_is_synced_by_snapshot),
        FOLDER_TEST(targets_resolve_to_scopes),
        FOLDER_TEST(proposals_keep_to_their_scopes),
        FOLDER_TEST(proposals_land_on_the_same_state_or_conflict),
        FOLDER_TEST(edits_reach_the_stages_that_compose_the_file),
        FOLDER_TEST(the_references_of_a_batch_are_read_in_parallel),
        CONTEXT_TEST(malformed_json_ops_say_what_is_wrong)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

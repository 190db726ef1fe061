/* Properties that hold for any sequence of ops. SCRIM_TEST_OPS sets the length of a run. */
#include <stdlib.h>

#include "document/document.h"
#include "support/documents.h"
#include "support/live.h"
#include "support/random_ops.h"

enum { EDITS_IN_A_ROUND = 80 };

static void hash_layers(const scrim_document *document, uint64_t hashes[SC_EDIT_LAYERS])
{
    for (int layer = SCRIM_LAYER_ROOT; layer < SC_EDIT_LAYERS; layer++)
        hashes[layer] = test_layer_hash(document->layers[layer]);
}

static void check_fresh(const scrim_document *document, uint64_t seed)
{
    const char *fault = test_differs_from_fresh(document->stage);
    if (fault)
        fail_msg("at seed %llu: %s", (unsigned long long)seed, fault);
}

static void check_same(const scrim_document *a, const scrim_document *b)
{
    for (scrim_edit_layer layer = SCRIM_LAYER_ROOT; layer <= SCRIM_LAYER_RUNTIME; layer++) {
        char *first = test_document_text(a, layer), *second = test_document_text(b, layer);
        assert_string_equal(first, second);
        free(first);
        free(second);
    }
}

/* One in four rounds also edits a file that the scene references. A replica reads that from disk, so those
 * rounds have none. */
static size_t edit_a_round(scrim_context *context, uint64_t *seed, size_t round, size_t *deltas)
{
    test_editor t, copy;
    test_write_random_scene(seed);
    test_editor_start(&t, context, NULL, false);
    test_editor_start(&copy, context, NULL, false);
    scrim_document *scene = test_editor_open(&t, "scene.usda", NULL);
    scrim_document *part = round % 4 == 3 ? test_editor_open(&t, "part.usda", NULL) : NULL;
    test_editor_open(&copy, "replica.usda", METRES);
    uint64_t first[SC_EDIT_LAYERS] = {0}, before[SC_EDIT_LAYERS] = {0}, after[SC_EDIT_LAYERS] = {0};
    uint64_t cursor = SCRIM_SYNC_START;
    hash_layers(scene, first);
    size_t ops = 0;
    for (size_t i = 0; i < EDITS_IN_A_ROUND; i++) {
        hash_layers(scene, before);
        size_t taken = test_random_edit(seed, part && i % 4 == 0 ? part : scene);
        hash_layers(scene, after);
        if (!taken)
            assert_memory_equal(before, after, sizeof before);
        ops += taken;
        check_fresh(scene, *seed);
        if (!part && test_random(seed) % 3 == 0) {
            *deltas += !test_feed_replica(scene, copy.document, &cursor);
            check_same(scene, copy.document);
        }
    }

    size_t undone = 0;
    for (; scrim_document_undo(scene, NULL, NULL) == SCRIM_OK; undone++)
        check_fresh(scene, *seed);
    hash_layers(scene, before);
    assert_memory_equal(before, first, sizeof before);
    while (undone--)
        assert_ok(&t, scrim_document_redo(scene, NULL, &t.error));
    hash_layers(scene, before);
    assert_memory_equal(before, after, sizeof before);
    check_fresh(scene, *seed);
    if (!part) {
        test_feed_replica(scene, copy.document, &cursor);
        check_same(scene, copy.document);
    }
    test_editor_stop(&copy);
    test_editor_stop(&t);
    return ops;
}

static void stages_replicas_and_undo_stay_exact(void **state)
{
    uint64_t seed = 1;
    size_t deltas = 0, wanted = test_count("SCRIM_TEST_OPS", 600);
    for (size_t ops = 0, round = 0; ops < wanted; round++)
        ops += edit_a_round(*state, &seed, round, &deltas);
    assert_true(deltas > wanted / 10); /* or snapshots would hide every fault in the ops */
}

/* A second document takes the same steps, and never closes. */
static void a_journal_restores_any_history(void **state)
{
    uint64_t seed = UINT64_C(1) << 32;
    for (size_t ops = 0; ops < 300 + test_count("SCRIM_TEST_OPS", 0) / 20;) {
        test_editor t, steady;
        test_write_random_scene(&seed);
        test_editor_start(&t, *state, NULL, true);
        test_editor_start(&steady, *state, NULL, false);
        test_editor_open(&t, "scene.usda", NULL);
        test_editor_open(&steady, "scene.usda", NULL);
        test_apply(&t, SCRIM_LAYER_RUNTIME, "{'op':'AddPrim','parent_path':'/','name':'Kept'}");
        test_apply(&steady, SCRIM_LAYER_RUNTIME, "{'op':'AddPrim','parent_path':'/','name':'Kept'}");
        for (size_t i = 0; i < EDITS_IN_A_ROUND; i++, ops++) {
            uint64_t choice = test_random(&seed) % 20;
            sc_arena arena = SC_ARENA(*state);
            scrim_batch batch = test_random_batch(&seed, t.document, &arena);
            batch.layer = SC_MIN(batch.layer, SCRIM_LAYER_RUNTIME);
            if (choice == 0)
                assert_ok(&t, scrim_document_save(t.document, NULL, 0, &t.error));
            else if (choice == 1)
                t.document->log_headroom = 0; /* as after many edits */
            else if (choice < 5)
                assert_int_equal(scrim_document_redo(t.document, NULL, NULL),
                                 scrim_document_redo(steady.document, NULL, NULL));
            else if (choice < 10 && scrim_document_describe(steady.document)->undo_count > 1)
                assert_int_equal(scrim_document_undo(t.document, NULL, NULL),
                                 scrim_document_undo(steady.document, NULL, NULL));
            else
                assert_int_equal(scrim_document_apply(t.document, &batch, NULL),
                                 scrim_document_apply(steady.document, &batch, NULL));
            sc_arena_release(&arena);
            if (test_random(&seed) % 8 == 0) {
                bool dirty = scrim_document_describe(t.document)->dirty;
                sc_journal_end(t.document, true); /* as a crash would leave it */
                assert_ok(&t, scrim_document_close(t.document, SCRIM_DOCUMENT_DISCARD, &t.error));
                test_editor_open(&t, "scene.usda", NULL);
                assert_null(scrim_document_describe(t.document)->warning);
                assert_true(scrim_document_describe(t.document)->dirty || !dirty);
            }
            check_same(t.document, steady.document);
            check_fresh(t.document, seed);
        }
        assert_ok(&t, scrim_document_close(t.document, SCRIM_DOCUMENT_DISCARD, &t.error));
        test_editor_stop(&t);
        test_editor_stop(&steady);
    }
}

/* Each `@../` of the moved document must be the other's `@./`, and all else the same. */
static void check_moved(const scrim_document *moved, const scrim_document *steady, uint64_t seed)
{
    for (scrim_edit_layer layer = SCRIM_LAYER_ROOT; layer <= SCRIM_LAYER_VIEW; layer++) {
        char *text = test_document_text(moved, layer), *wanted = test_document_text(steady, layer);
        assert_null(strstr(text, "@./"));
        for (char *at; (at = strstr(text, "@../"));)
            memmove(at + 1, at + 2, strlen(at + 1));
        assert_string_equal(text, wanted);
        free(text);
        free(wanted);
    }
    check_fresh(moved, seed);
}

static void any_history_follows_into_another_folder(void **state)
{
    uint64_t seed = UINT64_C(2) << 32;
    test_save("below/scene.usda", "");
    for (size_t ops = 0; ops < 300 + test_count("SCRIM_TEST_OPS", 0) / 20;) {
        test_editor t, steady;
        test_write_random_scene(&seed);
        test_editor_start(&t, *state, NULL, false);
        test_editor_start(&steady, *state, NULL, false);
        test_editor_open(&t, "scene.usda", NULL);
        test_editor_open(&steady, "scene.usda", NULL);
        for (size_t i = 0; i < EDITS_IN_A_ROUND; i++, ops++) {
            uint64_t same = seed;
            assert_int_equal(test_random_edit(&same, t.document), test_random_edit(&seed, steady.document));
        }
        for (uint64_t back = test_random(&seed) % 8; back; back--)
            assert_int_equal(scrim_document_undo(t.document, NULL, NULL),
                             scrim_document_undo(steady.document, NULL, NULL));
        assert_ok(&t,
                  scrim_document_save(t.document, "below/scene.usda", SCRIM_DOCUMENT_OVERWRITE, &t.error));
        check_moved(t.document, steady.document, seed);
        for (int way = 0; way < 2; way++) {
            scrim_status (*turn)(scrim_document *, const uint64_t *, scrim_error *) =
                way ? scrim_document_redo : scrim_document_undo;
            while (turn(steady.document, NULL, NULL) == SCRIM_OK) {
                assert_ok(&t, turn(t.document, NULL, &t.error));
                check_moved(t.document, steady.document, seed);
            }
        }
        test_editor_stop(&t);
        test_editor_stop(&steady);
    }
}

static void memory_stays_flat(void **state)
{
    test_editor t;
    uint64_t seed = 2;
    test_write_random_scene(&seed);
    test_editor_start(&t, *state, &SCRIM_REGISTRY_OPTIONS(.undo_steps = 50), false);
    test_editor_open(&t, "scene.usda", NULL);
    scrim_op ops[] = {
        SCRIM_OP(.kind = SCRIM_OP_SET_TRANSLATE, .path = "/A/B"),
        SCRIM_OP(.kind = SCRIM_OP_ADD_PRIM, .path = "/A", .name = "New", .text = "./part.usda"),
        SCRIM_OP(.kind = SCRIM_OP_SET_VARIANT_SELECTION, .path = "/A/New", .name = "v", .text = "y"),
        SCRIM_OP(.kind = SCRIM_OP_SET_ATTRIBUTE, .path = "/A", .name = "note", .type_name = "string",
                 .text = "a"),
        SCRIM_OP(.kind = SCRIM_OP_REMOVE_PRIM, .path = "/A/New")};
    size_t count = 10 * test_count("SCRIM_TEST_OPS", 600), most[2] = {0};
    for (size_t i = 0; i < count; i++) {
        ops[0].vector[0] = (double)i;
        scrim_batch batch =
            SCRIM_BATCH(.layer = SCRIM_LAYER_ROOT, .ops = &ops[i % SC_COUNT(ops)], .op_count = 1);
        assert_ok(&t, scrim_document_apply(t.document, &batch, &t.error));
        size_t live = t.context->live_bytes, *part = &most[i >= SC_MIN(count / 2, 10000)];
        *part = SC_MAX(*part, live);
    }
    assert_in_range(most[1], 0, most[0] + 4096);
    test_editor_stop(&t);
}

/* Whatever call meets the refusal must leave the document whole. */
static scrim_status use_everything(scrim_context *context, scrim_registry *registry)
{
    scrim_document *document;
    SC_TRY(scrim_document_open(registry, "scene.usda", 0, &document, NULL));
    scrim_op ops[] = {
        SCRIM_OP(.kind = SCRIM_OP_ATTACH_COMPONENT, .path = "/A", .name = "Arm", .text = "./part.usda"),
        SCRIM_OP(.kind = SCRIM_OP_MOVE_PRIM, .path = "/A/B", .text = "/D/E")};
    uint64_t id, generation = 0, before[SC_EDIT_LAYERS] = {0}, after[SC_EDIT_LAYERS] = {0};
    scrim_batch batch = SCRIM_BATCH(.layer = SCRIM_LAYER_ROOT, .ops = ops, .op_count = SC_COUNT(ops),
                                    .label = "Arm", .parent_generation = &generation);
    hash_layers(document, before);
    SC_TRY(scrim_document_propose(document, SCRIM_PROPOSAL_ASSEMBLY, &batch, &id, NULL));
    scrim_status status = scrim_document_review(document, id, SCRIM_REVIEW_COMMIT, NULL);
    if (status == SCRIM_OK)
        SC_TRY(scrim_document_undo(document, NULL, NULL));
    if (sc_mark(context)) { /* hashing allocates, so it waits until the refusal has come */
        hash_layers(document, after);
        assert_memory_equal(before, after, sizeof before);
    }
    SC_TRY(status);
    scrim_sync *sync;
    SC_TRY(scrim_document_sync(document, 0, &sync, NULL));
    scrim_sync_release(sync);
    return scrim_document_save(document, "copies/saved.usda", SCRIM_DOCUMENT_OVERWRITE, NULL);
}

static scrim_status run_with_refusal(scrim_context *context, const void *input)
{
    (void)input;
    scrim_registry *registry;
    SC_TRY(scrim_registry_create(context, NULL, &registry, NULL));
    scrim_status status = use_everything(context, registry);
    scrim_registry_release(registry);
    /* Some refusals cost no call: sync falls back on a snapshot, for one. */
    return status == SCRIM_OK && sc_mark(context) ? SCRIM_ERROR_MEMORY : status;
}

static void refused_allocations_change_nothing(void **state)
{
    (void)state;
    uint64_t seed = 3;
    test_write_random_scene(&seed);
    test_save("copies/saved.usda", "");
    test_every_allocation(run_with_refusal, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(stages_replicas_and_undo_stay_exact), FOLDER_TEST(a_journal_restores_any_history),
        FOLDER_TEST(any_history_follows_into_another_folder), FOLDER_TEST(memory_stays_flat),
        FOLDER_TEST(refused_allocations_change_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The journal: nothing that was acknowledged is lost. SCRIM_TEST_KILLS sets how often an editor is killed. */
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/documents.h"

#define ROOT SCRIM_LAYER_ROOT
#define RUNTIME SCRIM_LAYER_RUNTIME
#define ADD(name) "{'op':'AddPrim','parent_path':'/','name':'" name "'}"
#define JOURNAL ".lunco/journal/a.usda.sqlite"

static const scrim_document_info *info(const test_editor *t)
{
    return scrim_document_describe(t->document);
}

static void start(test_editor *t, void **state, const char *text)
{
    test_editor_start(t, *state, NULL, true);
    test_editor_open(t, "a.usda", text);
}

static void restart(test_editor *t, void **state, const char *text)
{
    test_editor_stop(t);
    start(t, state, text);
}

/* The editor that is killed keeps prims P1 to Pn, every third of them in the runtime layer. */

static int count_prims(const scrim_document *document)
{
    int count = 0;
    for (scrim_prim prim = scrim_prim_first_child(scrim_stage_prim(scrim_document_stage(document), "/"));
         scrim_prim_exists(prim); prim = scrim_prim_next_sibling(prim))
        count++;
    return count;
}

static scrim_status add_prim(scrim_document *document, int number)
{
    char path[16];
    snprintf(path, sizeof path, "/P%d", number);
    scrim_op ops[] = {SCRIM_OP(.kind = SCRIM_OP_ADD_PRIM, .path = "/", .name = path + 1),
                      SCRIM_OP(.kind = SCRIM_OP_SET_ATTRIBUTE, .path = path, .name = "number",
                               .type_name = "int", .text = path + 2)};
    return scrim_document_apply(
        document, &SCRIM_BATCH(.layer = number % 3 == 1 ? RUNTIME : ROOT, .ops = ops, .op_count = 2), NULL);
}

/* Before each action it reports the count that it has, and so has acknowledged, and the one that it aims at.
 */
static void edit_until_killed(uint64_t seed, int reports)
{
    scrim_context *context = scrim_context_create(&SCRIM_CONTEXT_OPTIONS(.threads = 1));
    scrim_journal *journal;
    scrim_registry *registry;
    scrim_document *document;
    if (scrim_journal_create(context, NULL, &journal, NULL) ||
        scrim_registry_create(context, &SCRIM_REGISTRY_OPTIONS(.journal = journal), &registry, NULL) ||
        scrim_document_open(registry, "a.usda", 0, &document, NULL))
        _exit(1);
    for (int count = count_prims(document);;) {
        const scrim_document_info *about = scrim_document_describe(document);
        uint64_t choice = test_random(&seed) % 10;
        bool saving = choice < 2, undoing = !saving && choice < 5 && count > 1 && about->undo_count > 1;
        int report[2] = {count, saving ? count : undoing ? count - 1 : count + 1};
        if (write(reports, report, sizeof report) != sizeof report ||
            (saving                            ? scrim_document_save(document, NULL, 0, NULL)
             : undoing                         ? scrim_document_undo(document, NULL, NULL)
             : choice < 7 && about->redo_count ? scrim_document_redo(document, NULL, NULL)
                                               : add_prim(document, count + 1)))
            _exit(1);
        count = report[1];
    }
}

static void kill_an_editor(uint64_t *seed, int last[2])
{
    int ends[2], status = 0;
    assert_int_equal(pipe(ends), 0);
    uint64_t own_seed = test_random(seed);
    pid_t child = fork();
    if (child == 0)
        edit_until_killed(own_seed, ends[1]);
    close(ends[1]);
    for (uint64_t reports = test_random(seed) % 8; reports; reports--) /* with none, it may die recovering */
        assert_int_equal(read(ends[0], last, 2 * sizeof *last), 2 * sizeof *last);
    usleep((useconds_t)(test_random(seed) % 3000));
    assert_true(child > 0 && kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child);
    assert_true(WIFSIGNALED(status));
    while (read(ends[0], last, 2 * sizeof *last) > 0)
        continue;
    close(ends[0]);
}

static void check_prims(test_editor *t, int count)
{
    assert_int_equal(count_prims(t->document), count);
    for (int number = 1; number <= count; number++) {
        char path[16];
        snprintf(path, sizeof path, "/P%d", number);
        assert_string_equal(test_value(t, path, "number"), path + 2);
    }
}

static void kills_lose_no_acknowledged_edit(void **state)
{
    test_editor t;
    start(&t, state, "#usda 1.0\n");
    assert_int_equal(add_prim(t.document, 1), SCRIM_OK);
    test_editor_stop(&t);
    uint64_t seed = 1;
    size_t kills = test_count("SCRIM_TEST_KILLS", 20), in_saves = 0;
    for (size_t i = 0, count = 1; i < kills; i++) {
        int last[2] = {(int)count, -1};
        kill_an_editor(&seed, last);
        in_saves += last[0] == last[1];

        start(&t, state, NULL);
        int found = count_prims(t.document);
        assert_true(found == last[0] || found == last[1]);
        assert_true(info(&t)->recovered && !info(&t)->warning && !info(&t)->changed_on_disk);
        check_prims(&t, found);
        assert_ok(&t, scrim_document_undo(t.document, NULL, &t.error));
        check_prims(&t, found - 1);
        assert_ok(&t, scrim_document_redo(t.document, NULL, &t.error));
        if (!info(&t)->dirty && found > 1)
            assert_string_equal(test_file_text(&t, "a.usda"), test_text(&t, ROOT));
        test_editor_stop(&t);
        count = (size_t)found;
    }
    print_message("%zu of %zu kills came during a save\n", in_saves, kills);
}

static void unsaved_edits_come_back_dirty_and_saved_ones_leave_no_journal(void **state)
{
    test_editor t;
    start(&t, state, METRES);
    assert_int_not_equal(access(".lunco", F_OK), 0);
    test_apply(&t, ROOT, ADD("A"));
    test_apply(&t, RUNTIME, ADD("B"));
    test_apply(&t, SCRIM_LAYER_VIEW, ADD("C"));
    restart(&t, state, NULL);
    assert_true(test_has_prim(&t, "/A") && test_has_prim(&t, "/B") && !test_has_prim(&t, "/C"));
    assert_true(info(&t)->dirty && info(&t)->recovered && info(&t)->generation == 3);
    assert_string_equal(test_file_text(&t, "a.usda"), METRES);

    assert_ok(&t, scrim_document_save(t.document, "b.usda", 0, &t.error));
    restart(&t, state, NULL);
    assert_true(!test_has_prim(&t, "/A") && !info(&t)->recovered);
    test_editor_open(&t, "b.usda", NULL);
    assert_true(test_has_prim(&t, "/A") && test_has_prim(&t, "/B") && !info(&t)->dirty);
    assert_ok(&t, scrim_document_undo(t.document, NULL, &t.error));
    assert_ok(&t, scrim_document_save(t.document, NULL, 0, &t.error));
    test_editor_stop(&t);
    assert_int_not_equal(access(".lunco", F_OK), 0);
}

static void a_file_changed_meanwhile_keeps_both_sides(void **state)
{
    test_editor t;
    start(&t, state, METRES "def \"Old\" {}");
    test_apply(&t, ROOT, "{'op':'AddPrim','parent_path':'/Old','name':'Mine'}");
    test_apply(&t, RUNTIME, ADD("Spawned"));
    restart(&t, state, METRES "def \"Theirs\" {}");
    assert_true(test_has_prim(&t, "/Old/Mine") && info(&t)->dirty && info(&t)->changed_on_disk);
    assert_int_equal(scrim_document_save(t.document, NULL, 0, &t.error), SCRIM_ERROR_CONFLICT);
    assert_contains(test_file_text(&t, "a.usda"), "Theirs");
    assert_ok(&t, scrim_document_save(t.document, NULL, SCRIM_DOCUMENT_OVERWRITE, &t.error));

    restart(&t, state, METRES "def \"Later\" {}"); /* with nothing unsaved, their file simply wins */
    assert_true(test_has_prim(&t, "/Later") && test_has_prim(&t, "/Spawned") && !test_has_prim(&t, "/Old"));
    assert_true(!info(&t)->changed_on_disk && !info(&t)->undo_count);
    test_apply(&t, ROOT, ADD("More"));
    restart(&t, state, NULL);
    assert_true(test_has_prim(&t, "/Later") && test_has_prim(&t, "/More"));
    test_editor_stop(&t);
}

static void a_full_disk_refuses_the_edit_and_keeps_the_rest(void **state)
{
    test_editor t;
    start(&t, state, METRES);
    test_limit_file_size(100);
    scrim_status first = test_try(&t, ROOT, ADD("Lost"));
    test_limit_file_size(0);
    test_apply(&t, ROOT, ADD("Kept"));
    test_limit_file_size(10);
    scrim_status saved = scrim_document_save(t.document, NULL, 0, NULL);
    scrim_status undone = scrim_document_undo(t.document, NULL, NULL),
                 edited = test_try(&t, ROOT, ADD("Lost"));
    test_limit_file_size(0);
    assert_true(first == SCRIM_ERROR_IO && saved == first && undone == first && edited == first);
    assert_true(test_has_prim(&t, "/Kept") && !test_has_prim(&t, "/Lost") && info(&t)->generation == 1);
    test_apply(&t, ROOT, ADD("Later"));
    restart(&t, state, NULL);
    assert_true(test_has_prim(&t, "/Kept") && test_has_prim(&t, "/Later") && !test_has_prim(&t, "/Lost"));
    test_editor_stop(&t);
}

static void edits_need_no_room_for_a_copy_of_the_file(void **state)
{
    static char text[200000] = "#usda 1.0\n(\n\"";
    size_t size = strlen(text);
    memset(text + size, 'a', sizeof text - size);
    memcpy(text + sizeof text - sizeof "\")", "\")", sizeof "\")");
    test_editor t;
    start(&t, state, text);
    test_limit_file_size(sizeof text / 2);
    scrim_status edited = test_try(&t, ROOT, ADD("Kept")),
                 saved = scrim_document_save(t.document, NULL, 0, NULL);
    test_limit_file_size(0);
    assert_true(edited == SCRIM_OK && saved == SCRIM_ERROR_IO);
    restart(&t, state, NULL);
    assert_true(test_has_prim(&t, "/Kept") && info(&t)->dirty);
    restart(&t, state, METRES); /* the edit has lost what it was made on */
    assert_contains(info(&t)->warning, "changed it since its journal began; the journal is kept as");
    test_editor_stop(&t);
}

static void one_process_at_a_time_holds_a_journal(void **state)
{
    int ends[2], report[2];
    test_editor t;
    test_save("a.usda", METRES);
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]); /* so that it ends when this test does */
        edit_until_killed(1, ends[1]);
    }
    close(ends[1]);
    do
        assert_int_equal(read(ends[0], report, sizeof report), sizeof report);
    while (report[0] < 2);
    start(&t, state, NULL);
    scrim_status during = test_try(&t, ROOT, ADD("Second"));
    assert_true(child > 0 && kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child);
    close(ends[0]);
    assert_int_equal(during, SCRIM_ERROR_CONFLICT);
    assert_contains(info(&t)->warning, "another process is editing");
    test_refused(&t, ROOT, ADD("Second"), "open the file afresh");
    restart(&t, state, NULL);
    assert_true(test_has_prim(&t, "/P1") && !info(&t)->warning);
    test_apply(&t, ROOT, ADD("Second"));
    test_editor_stop(&t);
}

static void tamper(const char *sql)
{
    sqlite3 *database;
    assert_int_equal(sqlite3_open(JOURNAL, &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
}

static void a_newer_or_damaged_journal_is_never_destroyed(void **state)
{
    test_editor t;
    start(&t, state, METRES);
    test_apply(&t, ROOT, ADD("A"));
    test_editor_stop(&t);
    tamper("PRAGMA user_version = 2");
    start(&t, state, NULL);
    assert_contains(info(&t)->warning, "format version 2");
    test_refused(&t, ROOT, ADD("B"), "format version 2");
    test_editor_stop(&t);
    tamper("PRAGMA user_version = 1");
    start(&t, state, NULL);
    assert_true(test_has_prim(&t, "/A"));
    test_apply(&t, ROOT, ADD("B"));
    test_editor_stop(&t);

    tamper("UPDATE records SET forward = 'nonsense' WHERE kind = 2");
    start(&t, state, NULL);
    assert_contains(info(&t)->warning, JOURNAL ".unusable-1");
    assert_true(!test_has_prim(&t, "/A") && !info(&t)->dirty && !info(&t)->undo_count);
    test_editor_stop(&t);
    test_save(JOURNAL, "This is no database, though it is long enough to be taken for one.");
    start(&t, state, NULL);
    assert_contains(test_file_text(&t, JOURNAL ".unusable-2"), "no database");
    test_apply(&t, ROOT, ADD("C"));
    test_editor_stop(&t);
}

static void the_journal_does_not_grow_with_the_edits(void **state)
{
    test_editor t;
    test_editor_start(&t, *state, &SCRIM_REGISTRY_OPTIONS(.undo_steps = 3), true);
    test_editor_open(&t, "a.usda", METRES "def \"A\" {}");
    static char text[1 << 16];
    scrim_op op = SCRIM_OP(.kind = SCRIM_OP_SET_ATTRIBUTE, .path = "/A", .name = "s", .type_name = "string",
                           .text = text);
    for (int i = 0; i < 104; i++) { /* 20 MB of records */
        memset(text, 'a' + i % 26, sizeof text - 1);
        assert_ok(&t, scrim_document_apply(t.document, &SCRIM_BATCH(.layer = ROOT, .ops = &op, .op_count = 1),
                                           &t.error));
    }
    restart(&t, state, NULL);
    struct stat about;
    assert_true(stat(JOURNAL, &about) == 0 && about.st_size < 8 << 20);
    assert_ok(&t, scrim_document_undo(t.document, NULL, &t.error));
    assert_int_equal(test_value(&t, "/A", "s")[1], 'y');
    test_editor_stop(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(kills_lose_no_acknowledged_edit),
        FOLDER_TEST(unsaved_edits_come_back_dirty_and_saved_ones_leave_no_journal),
        FOLDER_TEST(a_file_changed_meanwhile_keeps_both_sides),
        FOLDER_TEST(a_full_disk_refuses_the_edit_and_keeps_the_rest),
        FOLDER_TEST(edits_need_no_room_for_a_copy_of_the_file),
        FOLDER_TEST(one_process_at_a_time_holds_a_journal),
        FOLDER_TEST(a_newer_or_damaged_journal_is_never_destroyed),
        FOLDER_TEST(the_journal_does_not_grow_with_the_edits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

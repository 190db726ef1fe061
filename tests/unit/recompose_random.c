/* Random changes to random projects. SCRIM_PROJECTS sets how many, and SCRIM_FIRST_PROJECT where to start. */
#include <stdio.h>
#include <stdlib.h>

#include "support/live.h"
#include "support/random_changes.h"
#include "support/text_layer.h"

enum { ROUNDS = 40, HISTORY = 6, STAGES = 2 };

typedef struct entry {
    sc_changes changes;
    uint64_t before, after; /* hashes of all the layers */
} entry;

typedef struct run {
    test_project project;
    uint64_t seed;
    sc_stage *stages[STAGES];
    sc_notice notices[STAGES];
    test_snapshot snapshots[STAGES];
    entry history[HISTORY];
    size_t done, count; /* entries that are applied, and in all */
    size_t round;
    size_t partial; /* how many checks followed an update of less than everything */
} run;

static uint64_t hash_layers(const run *r)
{
    uint64_t hash = 0;
    for (int i = 0; i < TEST_LAYERS; i++)
        hash = sc_hash_mix(hash, test_layer_hash(r->project.layers[i]));
    return hash;
}

/* False if a stage went past a limit, as random arcs can multiply without end. */
static bool update(run *r, const sc_changes *changes, size_t first)
{
    bool within = true;
    for (int i = 0; i < STAGES; i++) {
        scrim_status status = sc_stage_update(r->stages[i], changes, first, &r->notices[i], NULL);
        within &= status == SCRIM_OK;
        assert_true(status == SCRIM_OK || status == SCRIM_ERROR_LIMIT);
    }
    return within;
}

static void explain(const run *r, const sc_changes *changes)
{
    scrim_context *context = r->project.context;
    for (int i = 0; i < TEST_LAYERS; i++) {
        sc_text text;
        sc_text_init(&text, context);
        (void)test_write_text(r->project.layers[i], &text);
        printf("== %s\n%s", sc_token_text(context, r->project.layers[i]->identifier),
               sc_text_str(&text).data);
        sc_text_release(&text);
    }
    for (const sc_step *step = changes->steps.data; step < changes->steps.data + changes->steps.count; step++)
        printf("%s in %s: <%s> <%s> %s\n", changes->rolled_back ? "undone" : "done",
               sc_token_text(context, step->layer->identifier), sc_path_text(context, step->path),
               sc_path_text(context, step->to), sc_token_text(context, step->name));
}

static void check(run *r, const sc_changes *changes)
{
    scrim_context *context = r->project.context;
    for (int i = 0; i < STAGES; i++) {
        test_snapshot now = {0};
        test_snapshot_take(&now, r->stages[i]);
        sc_notice_settle(context, &r->notices[i]);
        const char *fault = test_differs_from_fresh(r->stages[i]);
        const char *missed = test_notice_misses(context, &r->notices[i], &r->snapshots[i], &now);
        if (fault || missed) {
            explain(r, changes);
            (void)fflush(stdout);
            fail_msg("project %d, round %d, stage %d: %s%s", (int)r->seed, (int)r->round, i,
                     fault ? "" : "not in the notice: ", fault ? fault : missed);
        }
        r->partial += r->notices[i].resynced.count > 0;
        sc_notice_clear(&r->notices[i]);
        test_snapshot_release(context, &r->snapshots[i]);
        r->snapshots[i] = now;
    }
}

static const sc_changes *undo(run *r)
{
    entry *latest = &r->history[--r->done];
    sc_changes_roll_back(&latest->changes);
    assert_int_equal(hash_layers(r), latest->before);
    assert_true(update(r, &latest->changes, 0));
    return &latest->changes;
}

static const sc_changes *redo(run *r)
{
    entry *next = &r->history[r->done++];
    sc_changes_reapply(&next->changes);
    assert_int_equal(hash_layers(r), next->after);
    assert_true(update(r, &next->changes, 0));
    return &next->changes;
}

/* A batch is shown to the stages at its end, or change by change. */
static const sc_changes *edit(run *r)
{
    for (size_t i = r->done; i < r->count; i++)
        sc_changes_release(&r->history[i].changes);
    if (r->done == HISTORY) {
        sc_changes_release(&r->history[0].changes);
        memmove(r->history, r->history + 1, --r->done * sizeof(entry));
    }
    entry *made = &r->history[r->done];
    r->count = ++r->done;
    *made = (entry){SC_CHANGES(r->project.context), hash_layers(r), 0};
    size_t shown = 0;
    bool accepted = true;
    for (uint32_t i = test_project_below(&r->project, 2) ? 1 : 2 + test_project_below(&r->project, 6);
         accepted && i--;) {
        test_project_change(&r->project, &made->changes);
        if (!i || !test_project_below(&r->project, 4)) {
            accepted = update(r, &made->changes, shown);
            shown = made->changes.steps.count;
        }
    }
    made->after = hash_layers(r);
    if (!accepted) {
        undo(r);
        sc_changes_release(&made->changes);
        r->count--;
    }
    return &made->changes;
}

static size_t run_project(scrim_context *context, uint64_t seed)
{
    run r = {.seed = seed};
    test_project_create(&r.project, context, seed);
    bool opened = true;
    for (int i = 0; i < STAGES && opened; i++) {
        scrim_status status = test_project_open(&r.project, i ? TEST_SET : TEST_ROOT, &r.stages[i]);
        if ((opened = status == SCRIM_OK))
            test_snapshot_take(&r.snapshots[i], r.stages[i]);
        assert_true(opened || status == SCRIM_ERROR_LIMIT);
    }
    for (; opened && r.round < ROUNDS; r.round++) {
        uint32_t choice = test_project_below(&r.project, 10);
        check(&r, choice < 3 && r.done ? undo(&r) : choice < 6 && r.done < r.count ? redo(&r) : edit(&r));
    }
    while (r.done)
        check(&r, undo(&r));
    for (int i = 0; i < STAGES; i++) {
        sc_stage_release(r.stages[i]);
        sc_notice_release(context, &r.notices[i]);
        test_snapshot_release(context, &r.snapshots[i]);
    }
    while (r.count)
        sc_changes_release(&r.history[--r.count].changes);
    test_project_release(&r.project);
    return r.partial;
}

static uint64_t setting(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

static void live_stages_equal_fresh_ones_after_any_change(void **state)
{
    uint64_t first = setting("SCRIM_FIRST_PROJECT", 0), count = setting("SCRIM_PROJECTS", 25);
    scrim_context_set_limit(*state, SCRIM_LIMIT_NESTING, 16);
    scrim_context_set_limit(*state, SCRIM_LIMIT_ARC_DEPTH, 24);
    size_t partial = 0;
    for (uint64_t seed = first; seed < first + count; seed++)
        partial += run_project(*state, seed);
    assert_true(partial >= count); /* composing everything again would pass the other checks */
}

int main(void)
{
    const struct CMUnitTest tests[] = {CONTEXT_TEST(live_stages_equal_fresh_ones_after_any_change)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Applying, undoing and redoing batches. */
#include "base/error.h"
#include "document/editor.h"
#include "document/op_forms.h"
#include "document/patch.h"

static scrim_status check_writable(const sc_document *document, const uint64_t *parent_generation,
                                   scrim_error *error)
{
    SC_TRY(sc_document_enter(document, error));
    const char *name = sc_token_text(document->context, document->name);
    if (document->read_only)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "%s: the document is read-only", name);
    if (parent_generation && *parent_generation != document->generation)
        return sc_fail(error, SCRIM_ERROR_STALE,
                       "%s: the write is stale: it was made for generation %llu, but the document is at %llu",
                       name, (unsigned long long)*parent_generation,
                       (unsigned long long)document->generation);
    return SCRIM_OK;
}

/* An older program's ops are shorter than this version's, so the batch is given whole copies. */
static scrim_status widen_ops(sc_registry *registry, scrim_batch *batch, scrim_error *error)
{
    unsigned mark = sc_mark(registry->context);
    if (!SC_RESERVE(registry->context, &registry->widened, batch->op_count))
        return sc_check(registry->context, mark, SCRIM_ERROR_MEMORY, error);
    for (size_t i = 0; i < batch->op_count; i++)
        SC_TRY(SC_COPY_SIZED(scrim_op, &registry->widened.data[i], scrim_batch_op(batch, i), error));
    batch->ops = registry->widened.data;
    return SCRIM_OK;
}

scrim_status sc_batch_check(const sc_document *document, const scrim_batch *given, scrim_batch *batch,
                            scrim_error *error)
{
    SC_TRY(SC_COPY_SIZED(scrim_batch, batch, given, error));
    SC_TRY(check_writable(document, batch->parent_generation, error));
    if (batch->layer < SCRIM_LAYER_ROOT || batch->layer > SCRIM_LAYER_VIEW)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "a batch's layer must be @root@, @runtime@ or @view@");
    if (batch->op_count && (!batch->ops || batch->ops->struct_size < SC_FIRST_SIZE(scrim_op)))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "a batch's ops must be filled through SCRIM_OP()");
    if (batch->op_count && batch->ops->struct_size < sizeof(scrim_op))
        SC_TRY(widen_ops(document->registry, batch, error));
    if (batch->op_count && sc_document_is_unparsed(document) &&
        (batch->layer != SCRIM_LAYER_ROOT || batch->ops->kind != SCRIM_OP_REPLACE_SOURCE))
        return sc_fail(error, SCRIM_ERROR_FORMAT, "%s; only ReplaceSource on @root@ can mend the document",
                       document->source_error.data);
    return SCRIM_OK;
}

/* Puts the op that was refused in front of the cause. */
static scrim_status blame(const scrim_batch *batch, size_t index, scrim_status status, scrim_error *error)
{
    const char *name = scrim_op_name(scrim_batch_op(batch, index)->kind);
    if (!error || !name || status == SCRIM_ERROR_MEMORY)
        return status;
    scrim_error cause = *error;
    if (batch->op_count > 1)
        sc_fail(error, status, "ops[%zu]: %s: %s", index, name, cause.message);
    else
        sc_fail(error, status, "%s: %s", name, cause.message);
    error->line = cause.line;
    error->column = cause.column;
    error->offset = cause.offset;
    return status;
}

static scrim_status make_changes(sc_editor *e, const scrim_batch *batch, unsigned mark)
{
    SC_TRY(sc_editor_read_ahead(e, batch));
    for (size_t i = 0; i < batch->op_count; i++) {
        scrim_status status =
            sc_check(e->context, mark, sc_editor_run(e, scrim_batch_op(batch, i)), e->error);
        if (status != SCRIM_OK)
            return blame(batch, i, status, e->error);
    }
    return sc_stages_update(e->document, e->changes, e->seen, e->error);
}

static void exchange_revision(sc_document *document, sc_history_step *step)
{
    uint64_t revision = document->revisions[step->layer];
    document->revisions[step->layer] = step->other_revision;
    step->other_revision = revision;
}

/* Nothing here can fail. */
static void accept_batch(const sc_editor *e, sc_history_step *step)
{
    sc_document *document = e->document;
    const sc_registry *registry = document->registry;
    for (size_t i = 0; i < step->op_count; i++)
        sc_sync_add(document, step->layer, registry->ops.data[i], ++document->generation, i == 0);
    if (e->leans_on_view)
        sc_sync_break(document);
    step->other_revision = ++document->last_revision;
    exchange_revision(document, step);
    step->changes = document->working;
    step->has_changes = true;
    document->working = SC_CHANGES(e->context);
    sc_history_push(e->context, &document->history, step);
    sc_history_trim(e->context, &document->history, registry->options.undo_steps, &document->working);
}

/* If the stages cannot follow even this, they stay empty until the next change, which tries again. */
static void abandon(sc_document *document, const sc_changes *changes)
{
    document->units.meters = 0;
    scrim_status followed = sc_stages_update(document, changes, 0, NULL);
    (void)followed;
    sc_registry_notify(document->registry, NULL, true);
}

static scrim_status prepare_step(const sc_editor *e, const scrim_batch *batch, sc_history_step *step)
{
    step->op_count = e->document->registry->ops.count;
    if (!sc_history_reserve(e->context, &e->document->history) ||
        (batch->label && !sc_keep(e->context, &step->label, sc_str_from(batch->label))))
        return SCRIM_ERROR_MEMORY;
    return sc_journal_batch(e->document, batch, step, e->error);
}

scrim_status sc_batch_run(sc_document *document, const scrim_batch *batch, scrim_proposal_scope scope,
                          bool trial, scrim_error *error)
{
    sc_registry *registry = document->registry;
    scrim_context *context = document->context;
    if (!batch->op_count)
        return SCRIM_OK;
    if (!trial && batch->layer != SCRIM_LAYER_VIEW)
        SC_TRY(sc_journal_begin(document, error));
    unsigned mark = sc_mark(context);
    sc_arena_reset(&registry->scratch->arena);
    registry->ops.count = 0;
    sc_editor e = {.document = document,
                   .context = context,
                   .target = batch->layer,
                   .layer = document->layers[batch->layer],
                   .changes = &document->working,
                   .scratch = &registry->scratch->arena,
                   .error = error,
                   .scope = scope};
    sc_history_step step = {.changes = SC_CHANGES(context), .layer = batch->layer};
    scrim_status status = make_changes(&e, batch, mark);
    if (status == SCRIM_OK && !trial)
        status = prepare_step(&e, batch, &step);
    if (status == SCRIM_OK && !trial) {
        accept_batch(&e, &step);
        sc_journal_tidy(document);
        sc_registry_notify(registry, document, false);
        return SCRIM_OK;
    }
    status = sc_check(context, mark, status, error);
    sc_changes_roll_back(e.changes);
    abandon(document, e.changes);
    sc_changes_release(e.changes);
    sc_history_step_release(context, &step);
    return status;
}

scrim_status scrim_document_apply(scrim_document *document, const scrim_batch *batch, scrim_error *error)
{
    scrim_batch checked;
    SC_TRY(sc_batch_check(document, batch, &checked, error));
    return sc_batch_run(document, &checked, 0, false, error);
}

/* Sync gets the state that the turn led to, as no typed op could give it exactly. */
static void sync_turn(sc_document *document, const sc_history_step *step, sc_kept known)
{
    if (step->layer == SCRIM_LAYER_VIEW)
        return;
    sc_text patch;
    sc_text_init(&patch, document->context);
    bool whole = false; /* a whole layer is as well sent in a snapshot, if anyone asks */
    for (size_t i = 0; i < step->changes.steps.count; i++)
        whole |= step->changes.steps.data[i].kind == SC_STEP_CONTENT;
    if (known.data ||
        (!whole && sc_patch_write(&step->changes, document->layers[step->layer], &patch, NULL) == SCRIM_OK))
        sc_sync_add(
            document, step->layer,
            &SCRIM_OP(.kind = SCRIM_OP_RESTORE, .text = known.data ? known.data : sc_text_str(&patch).data),
            document->generation, true);
    else
        sc_sync_break(document);
    sc_text_release(&patch);
}

/* The journal may need a checkpoint for this turn, so the document shows it first. */
static scrim_status record_turn(sc_document *document, sc_history_step *step, bool undo, scrim_error *error)
{
    size_t next = document->history.next;
    document->history.next = undo ? next - 1 : next + 1;
    document->generation += step->op_count;
    exchange_revision(document, step);
    scrim_status status = sc_journal_turn(document, step, undo, error);
    if (status != SCRIM_OK) {
        document->history.next = next;
        document->generation -= step->op_count;
        exchange_revision(document, step);
    }
    return status;
}

static scrim_status turn(sc_document *document, const uint64_t *parent_generation, bool undo,
                         scrim_error *error)
{
    SC_TRY(check_writable(document, parent_generation, error));
    sc_history_step *step =
        undo ? sc_history_to_undo(&document->history) : sc_history_to_redo(&document->history);
    if (!step)
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s: there is nothing to %s",
                       sc_token_text(document->context, document->name), undo ? "undo" : "redo");
    if (step->layer != SCRIM_LAYER_VIEW)
        SC_TRY(sc_journal_begin(document, error));
    sc_kept patch = undo ? step->inverse : step->forward;
    scrim_status status = SCRIM_OK;
    if (step->has_changes)
        sc_history_turn_over(step);
    else
        status = sc_patch_apply(&step->changes, document->layers[step->layer], sc_kept_str(patch), error);
    document->units.meters = 0;
    if (status == SCRIM_OK)
        status = sc_stages_update(document, &step->changes, 0, error);
    if (status == SCRIM_OK)
        status = record_turn(document, step, undo, error);
    if (status != SCRIM_OK) {
        sc_history_turn_over(step);
        abandon(document, &step->changes);
        if (!step->has_changes)
            sc_changes_clear(&step->changes);
        return status;
    }
    step->has_changes = true;
    sync_turn(document, step, patch);
    sc_journal_tidy(document);
    sc_registry_notify(document->registry, document, false);
    return SCRIM_OK;
}

scrim_status scrim_document_undo(scrim_document *document, const uint64_t *parent_generation,
                                 scrim_error *error)
{
    return turn(document, parent_generation, true, error);
}

scrim_status scrim_document_redo(scrim_document *document, const uint64_t *parent_generation,
                                 scrim_error *error)
{
    return turn(document, parent_generation, false, error);
}

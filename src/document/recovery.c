/* Bringing a document back from its log.
 *
 * The records are first walked without touching a layer. That gives the history, the patches that led to the
 * last state, and the latest point at which the base layer was what the file holds now. The base is replayed
 * from there, or from the checkpoint's copy if another program has changed the file. */
#include "base/error.h"
#include "document/document.h"
#include "document/patch.h"

typedef struct replayed {
    scrim_edit_layer layer;
    sc_str patch;
} replayed;

typedef struct recovery {
    sc_document *document;
    scrim_context *context;
    sc_arena arena;
    size_t records;
    uint64_t weight, generation;
    sc_str copies[SC_EDIT_LAYERS]; /* the checkpoint's layers */
    SC_VEC(replayed) patches;

    sc_digest known;  /* the file, as last read or saved */
    sc_digest saving; /* what a save was about to make it */
    bool from_file;
    size_t file_patches; /* how many of them the file already shows */
} recovery;

static scrim_status damaged(scrim_error *error)
{
    return sc_fail(error, SCRIM_ERROR_FORMAT, "the journal's records make no sense");
}

static bool is_on_disk(const recovery *r, sc_digest digest)
{
    return sc_digests_equal(digest, r->document->watermark.digest);
}

static scrim_status take_checkpoint(recovery *r, const sc_record *record)
{
    scrim_edit_layer layer = record->kind == SC_RECORD_BASE ? SCRIM_LAYER_ROOT : SCRIM_LAYER_RUNTIME;
    r->document->saved_revisions[layer] = record->count ? SC_NEVER_SAVED : 0;
    if (layer == SCRIM_LAYER_ROOT) {
        r->known = record->digest;
        r->from_file = !record->count && is_on_disk(r, record->digest);
        if (r->from_file)
            return SCRIM_OK;
    }
    r->copies[layer] = sc_arena_str(&r->arena, record->forward);
    return r->copies[layer].data ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}

/* Takes a step in either direction. */
static scrim_status take(recovery *r, sc_history_step *step, bool back)
{
    uint64_t *revision = &r->document->revisions[step->layer], other = step->other_revision;
    step->other_revision = *revision;
    *revision = other;
    replayed next = {step->layer, sc_arena_str(&r->arena, sc_kept_str(back ? step->inverse : step->forward))};
    return next.patch.data && SC_PUSH(r->context, &r->patches, next) ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}

static scrim_status add_step(recovery *r, const sc_record *record, scrim_error *error)
{
    sc_history *history = &r->document->history;
    if ((record->layer != SCRIM_LAYER_ROOT && record->layer != SCRIM_LAYER_RUNTIME) || !record->count)
        return damaged(error);
    sc_history_step step = {.changes = SC_CHANGES(r->context),
                            .layer = record->layer,
                            .op_count = record->count,
                            .other_revision = ++r->document->last_revision};
    if (!sc_keep(r->context, &step.label, record->label) ||
        !sc_keep(r->context, &step.forward, record->forward) ||
        !sc_keep(r->context, &step.inverse, record->inverse) || !sc_history_reserve(r->context, history)) {
        sc_history_step_release(r->context, &step);
        return SCRIM_ERROR_MEMORY;
    }
    if (record->kind == SC_RECORD_UNDONE)
        history->steps.data[history->steps.count++] = step;
    else
        sc_history_push(r->context, history, &step);
    return record->kind == SC_RECORD_APPLY ? take(r, sc_history_to_undo(history), false) : SCRIM_OK;
}

static scrim_status take_turn(recovery *r, bool undo, scrim_error *error)
{
    sc_history *history = &r->document->history;
    sc_history_step *step = undo ? sc_history_to_undo(history) : sc_history_to_redo(history);
    if (!step)
        return damaged(error);
    history->next = undo ? history->next - 1 : history->next + 1;
    return take(r, step, undo);
}

static void take_save(recovery *r)
{
    r->known = r->saving;
    memcpy(r->document->saved_revisions, r->document->revisions, sizeof r->document->revisions);
    if (is_on_disk(r, r->saving)) {
        r->from_file = true;
        r->file_patches = r->patches.count;
    }
}

static scrim_status visit(void *user, const sc_record *record, scrim_error *error)
{
    recovery *r = user;
    r->generation = record->generation;
    r->weight += record->forward.size + record->inverse.size;
    if (++r->records <= SC_RECORD_RUNTIME)
        return record->kind == r->records ? take_checkpoint(r, record) : damaged(error);
    switch (record->kind) {
    case SC_RECORD_DONE:
    case SC_RECORD_UNDONE:
    case SC_RECORD_APPLY:
        return add_step(r, record, error);
    case SC_RECORD_UNDO:
    case SC_RECORD_REDO:
        return take_turn(r, record->kind == SC_RECORD_UNDO, error);
    case SC_RECORD_SAVING:
        r->saving = record->digest;
        if (is_on_disk(r, r->saving)) /* so it happened, whether or not the process lived to say so */
            take_save(r);
        return SCRIM_OK;
    case SC_RECORD_SAVED:
        take_save(r);
        return SCRIM_OK;
    default:
        return record->kind == SC_RECORD_GENERATION ? SCRIM_OK : damaged(error);
    }
}

static scrim_status restore_copy(const recovery *r, scrim_edit_layer layer, scrim_error *error)
{
    sc_document *document = r->document;
    sc_layer *copy;
    if (!r->copies[layer].size)
        return sc_fail(error, SCRIM_ERROR_FORMAT,
                       "%s: another program has changed it since its journal began",
                       sc_token_text(r->context, document->file));
    SC_TRY(sc_layer_from_bytes(r->context, sc_token_from(r->context, SC_STR("journal")), r->copies[layer],
                               &copy, error));
    return sc_change_content(&document->working, document->layers[layer], copy) ? SCRIM_OK
                                                                                : SCRIM_ERROR_MEMORY;
}

/* With no unsaved edit to keep, a file that has changed is simply the document's new base. */
static scrim_status replay(const recovery *r, bool keep_base, scrim_error *error)
{
    sc_document *document = r->document;
    if (keep_base && !r->from_file)
        SC_TRY(restore_copy(r, SCRIM_LAYER_ROOT, error));
    SC_TRY(restore_copy(r, SCRIM_LAYER_RUNTIME, error));
    for (size_t i = 0; i < r->patches.count; i++) {
        replayed each = r->patches.data[i];
        if (each.layer == SCRIM_LAYER_RUNTIME || (keep_base && i >= r->file_patches))
            SC_TRY(sc_patch_apply(&document->working, document->layers[each.layer], each.patch, error));
    }
    return SCRIM_OK;
}

static void settle(const recovery *r, bool keep_base)
{
    sc_document *document = r->document;
    if (!keep_base) {
        sc_history_release(r->context, &document->history);
        document->log_is_behind = true;
    } else if (!is_on_disk(r, r->known)) {
        document->watermark.digest = r->known;
        document->changed_on_disk = true;
    }
    if (keep_base && (!r->from_file || r->file_patches))
        document->unparsed_revision =
            r->from_file ? document->saved_revisions[SCRIM_LAYER_ROOT] : SC_NEVER_SAVED;
    else if (!keep_base)
        document->unparsed_revision = document->revisions[SCRIM_LAYER_ROOT];
    sc_history_trim(r->context, &document->history, document->registry->options.undo_steps,
                    &document->working);
    bool has_runtime = !sc_layer_is_empty(document->layers[SCRIM_LAYER_RUNTIME]);
    document->recovered = has_runtime || scrim_document_describe(document)->dirty;
    document->generation = document->recovered ? r->generation + !keep_base : 0;
    document->written_runtime = has_runtime ? SC_NEVER_SAVED : document->saved_revisions[SCRIM_LAYER_RUNTIME];
    document->log_headroom = r->weight / 2;
}

static scrim_status recover(recovery *r, scrim_error *error)
{
    sc_document *document = r->document;
    SC_TRY(document->registry->options.journal->read(document->log, visit, r, error));
    if (!r->records) {
        sc_journal_end(document, false);
        return SCRIM_OK;
    }
    bool keep_base = is_on_disk(r, r->known) || sc_document_has_unsaved(document, SCRIM_LAYER_ROOT);
    scrim_status status = replay(r, keep_base, error);
    if (status != SCRIM_OK)
        sc_changes_roll_back(&document->working);
    sc_changes_release(&document->working);
    if (status == SCRIM_OK)
        settle(r, keep_base);
    return status;
}

scrim_status sc_journal_recover(sc_document *document, scrim_error *error)
{
    scrim_journal *journal = document->registry->options.journal;
    scrim_context *context = document->context;
    if (!journal)
        return SCRIM_OK;
    unsigned mark = sc_mark(context);
    recovery r = {.document = document, .context = context, .arena = SC_ARENA(context)};
    scrim_error cause;
    scrim_status status =
        journal->open(journal, sc_token_text(context, document->file), false, &document->log, &cause);
    if (document->log)
        status = recover(&r, &cause);
    sc_arena_release(&r.arena);
    SC_VEC_FREE(context, &r.patches);
    if ((status = sc_check(context, mark, status, &cause)) == SCRIM_OK)
        return SCRIM_OK;
    if (status != SCRIM_ERROR_FORMAT && status != SCRIM_ERROR_CONFLICT && status != SCRIM_ERROR_IO)
        return sc_fail(error, status, "%s", cause.message);

    if (document->log && status == SCRIM_ERROR_FORMAT)
        journal->set_aside(document->log, &cause);
    else
        sc_journal_end(document, true);
    document->log = NULL;
    sc_history_release(context, &document->history);
    memset(document->revisions, 0, sizeof document->revisions);
    memset(document->saved_revisions, 0, sizeof document->saved_revisions);
    sc_document_warn(document, &cause);
    return SCRIM_OK;
}

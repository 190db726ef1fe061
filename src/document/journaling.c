/* Keeping a document's log level with it.
 *
 * The log is a checkpoint of the layers and the history, and then a record of each thing that happened. Steps
 * are kept as patches, so replaying them needs no stage and no other file. Once the records outweigh the
 * checkpoint a new one takes their place, which bounds the log however long the document stays unsaved. */
#include "base/error.h"
#include "document/document.h"
#include "document/op_json.h"
#include "document/patch.h"
#include "format/format.h"

enum {
    LEAST_HEADROOM = 4 << 20,
    RECORD_OVERHEAD = 64,
    /* An unedited base is copied in case another program changes the file. A larger one is not worth the
       wait. */
    MOST_SPARE_COPY = 64 << 20
};

typedef SC_VEC(sc_record) record_list;

static scrim_journal *journal_of(const sc_document *document)
{
    return document->registry->options.journal;
}

static uint64_t weight_of(const sc_record *record)
{
    return RECORD_OVERHEAD + record->label.size + record->ops.size + record->forward.size +
           record->inverse.size;
}

static scrim_status append(sc_document *document, const sc_record *record, scrim_error *error)
{
    SC_TRY(journal_of(document)->append(document->log, record, error));
    document->log_headroom -= SC_MIN(document->log_headroom, weight_of(record));
    return SCRIM_OK;
}

static sc_record record_of(const sc_history_step *step, sc_record_kind kind, uint64_t generation)
{
    return (sc_record){.kind = kind,
                       .layer = step->layer,
                       .generation = generation,
                       .count = step->op_count,
                       .label = sc_kept_str(step->label),
                       .forward = sc_kept_str(step->forward),
                       .inverse = sc_kept_str(step->inverse)};
}

/* A step from before the document had a journal has no patches, and cuts off all that lies beyond it. */
static bool bars_the_way(const sc_history_step *step)
{
    return step->layer != SCRIM_LAYER_VIEW && !step->forward.data;
}

static void list_history(const sc_document *document, record_list *records)
{
    const sc_history *history = &document->history;
    const sc_history_step *steps = history->steps.data;
    size_t at = history->next;
    while (at > history->first && !bars_the_way(&steps[at - 1]))
        at--;
    for (; at < history->steps.count && !bars_the_way(&steps[at]); at++)
        if (steps[at].layer != SCRIM_LAYER_VIEW)
            (void)SC_PUSH(document->context, records,
                          record_of(&steps[at], at < history->next ? SC_RECORD_DONE : SC_RECORD_UNDONE,
                                    document->generation));
}

static scrim_status copy_base(const sc_document *document, sc_text *out, scrim_error *error)
{
    const sc_layer *base = document->layers[SCRIM_LAYER_ROOT];
    if (!sc_document_has_unsaved(document, SCRIM_LAYER_ROOT) &&
        (document->watermark.size > MOST_SPARE_COPY || sc_document_is_unparsed(document)))
        return SCRIM_OK;
#if defined(SCRIM_USDC_WRITER)
    if (document->crate)
        return sc_usdc_write(base, sc_text_writer(out), error);
#endif
    return sc_usda_write(base, sc_text_writer(out), error);
}

static scrim_status write_checkpoint(sc_document *document, sc_text layers[2], record_list *records,
                                     scrim_error *error)
{
    unsigned mark = sc_mark(document->context);
    SC_TRY(copy_base(document, &layers[0], error));
    SC_TRY(sc_usda_write(document->layers[SCRIM_LAYER_RUNTIME], sc_text_writer(&layers[1]), error));
    for (size_t i = 0; i < 2; i++) {
        scrim_edit_layer layer = i ? SCRIM_LAYER_RUNTIME : SCRIM_LAYER_ROOT;
        sc_record record = {i ? SC_RECORD_RUNTIME : SC_RECORD_BASE,
                            layer,
                            document->generation,
                            sc_document_has_unsaved(document, layer),
                            document->watermark.digest,
                            .forward = sc_text_str(&layers[i])};
        (void)SC_PUSH(document->context, records, record);
    }
    list_history(document, records);
    SC_TRY(sc_check(document->context, mark, SCRIM_OK, error));
    scrim_status status = journal_of(document)->replace(document->log, records->data, records->count, error);
    /* On a disk that is nearly full, the edits come before a copy of what the file has. */
    if (status == SCRIM_ERROR_IO && !sc_document_has_unsaved(document, SCRIM_LAYER_ROOT)) {
        records->data[0].forward = SC_STR("");
        status = journal_of(document)->replace(document->log, records->data, records->count, error);
    }
    SC_TRY(status);
    document->log_is_behind = false;
    for (size_t i = 0; i < records->count; i++)
        document->log_headroom += weight_of(&records->data[i]);
    return SCRIM_OK;
}

static scrim_status checkpoint(sc_document *document, scrim_error *error)
{
    scrim_context *context = document->context;
    unsigned mark = sc_mark(context);
    sc_text layers[2];
    record_list records = {0};
    sc_text_init(&layers[0], context);
    sc_text_init(&layers[1], context);
    document->log_headroom = LEAST_HEADROOM + document->watermark.size; /* also the wait after a failure */
    scrim_status status = write_checkpoint(document, layers, &records, error);
    sc_text_release(&layers[0]);
    sc_text_release(&layers[1]);
    SC_VEC_FREE(context, &records);
    return status == SCRIM_OK ? status : sc_check(context, mark, status, error);
}

static scrim_status refuse_record(void *file, const sc_record *record, scrim_error *error)
{
    (void)record;
    return sc_fail(error, SCRIM_ERROR_CONFLICT,
                   "%s: another process left edits in its journal; open the file afresh to recover them",
                   (const char *)file);
}

/* Opens a log that has no records, unless they are to be ignored. */
static scrim_status open_empty(const sc_registry *registry, sc_token file, bool create, bool ignore,
                               sc_log **log, scrim_error *error)
{
    scrim_journal *journal = registry->options.journal;
    const char *name = sc_token_text(registry->context, file);
    scrim_status status = journal->open(journal, name, create, log, error);
    if (status == SCRIM_ERROR_FORMAT) /* it has been moved out of the way */
        status = journal->open(journal, name, create, log, error);
    if (status != SCRIM_OK || !*log || ignore)
        return status;
    if ((status = journal->read(*log, refuse_record, (void *)name, error)) != SCRIM_OK) {
        journal->close(*log);
        *log = NULL;
    }
    return status;
}

scrim_status sc_journal_vacate(sc_registry *registry, sc_token file, bool discard, scrim_error *error)
{
    sc_log *log = NULL;
    if (registry->options.journal)
        SC_TRY(open_empty(registry, file, false, discard, &log, error));
    if (log)
        registry->options.journal->remove(log);
    return SCRIM_OK;
}

scrim_status sc_journal_begin(sc_document *document, scrim_error *error)
{
    if (document->log)
        return document->log_is_behind ? checkpoint(document, error) : SCRIM_OK;
    if (!journal_of(document) || !document->file || document->is_member)
        return SCRIM_OK;
    SC_TRY(open_empty(document->registry, document->file, true, false, &document->log, error));
    scrim_status status = checkpoint(document, error);
    if (status != SCRIM_OK)
        sc_journal_end(document, false);
    return status;
}

static scrim_status keep_patch(const sc_document *document, scrim_edit_layer layer, sc_kept *kept,
                               scrim_error *error)
{
    sc_text text;
    sc_text_init(&text, document->context);
    scrim_status status = sc_patch_write(&document->working, document->layers[layer], &text, error);
    if (status == SCRIM_OK && !sc_keep(document->context, kept, sc_text_str(&text)))
        status = SCRIM_ERROR_MEMORY;
    sc_text_release(&text);
    return status;
}

scrim_status sc_journal_batch(sc_document *document, const scrim_batch *batch, sc_history_step *step,
                              scrim_error *error)
{
    uint64_t generation = document->generation + step->op_count;
    if (!document->log)
        return SCRIM_OK;
    if (step->layer == SCRIM_LAYER_VIEW) {
        sc_journal_note(document, (sc_record){.kind = SC_RECORD_GENERATION, .generation = generation});
        return SCRIM_OK;
    }
    SC_TRY(keep_patch(document, step->layer, &step->forward, error));
    sc_changes_roll_back(&document->working);
    scrim_status status = keep_patch(document, step->layer, &step->inverse, error);
    sc_changes_reapply(&document->working);
    SC_TRY(status);

    sc_text ops;
    sc_text_init(&ops, document->context);
    sc_ops_write_json(&SC_JSON(&ops), batch);
    sc_record record = record_of(step, SC_RECORD_APPLY, generation);
    record.ops = sc_text_str(&ops);
    status = ops.status == SCRIM_OK ? append(document, &record, error) : ops.status;
    sc_text_release(&ops);
    return status;
}

scrim_status sc_journal_turn(sc_document *document, const sc_history_step *step, bool undone,
                             scrim_error *error)
{
    if (!document->log)
        return SCRIM_OK;
    if (bars_the_way(step))
        return checkpoint(document, error);
    sc_record record = {.kind = undone ? SC_RECORD_UNDO : SC_RECORD_REDO, .generation = document->generation};
    if (step->layer != SCRIM_LAYER_VIEW)
        return append(document, &record, error);
    sc_journal_note(document, (sc_record){.kind = SC_RECORD_GENERATION});
    return SCRIM_OK;
}

void sc_journal_note(sc_document *document, sc_record record)
{
    record.generation = SC_MAX(record.generation, document->generation);
    if (document->log && !document->log_is_behind && append(document, &record, NULL) != SCRIM_OK)
        document->log_is_behind = true;
}

void sc_journal_tidy(sc_document *document)
{
    scrim_error cause;
    if (document->log && (document->log_is_behind || !document->log_headroom) &&
        checkpoint(document, &cause) != SCRIM_OK)
        sc_document_warn(document, &cause);
}

void sc_journal_end(sc_document *document, bool keep)
{
    if (document->log)
        (keep ? journal_of(document)->close : journal_of(document)->remove)(document->log);
    document->log = NULL;
}

/* A document's life: opening, describing and closing it. */
#include "asset/address.h"
#include "base/error.h"
#include "document/document.h"
#include "format/format.h"
#include "stage/flatten.h"

scrim_status sc_document_enter(const sc_document *document, scrim_error *error)
{
    if (!document)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "the call needs a document");
    return sc_registry_enter(document->registry, error);
}

sc_str sc_document_title(sc_str identifier)
{
    sc_str outer = identifier;
    (void)sc_address_take_inner(&outer);
    return sc_str_slice(identifier, outer.size - sc_address_name(outer).size, identifier.size);
}

void sc_document_warn(sc_document *document, const scrim_error *cause)
{
    (void)sc_keep(document->context, &document->warning, sc_str_from(cause->message));
}

static void release(sc_document *document)
{
    scrim_context *context = document->context;
    sc_stage_release(document->stage);
    sc_proposals_release(document);
    sc_history_release(context, &document->history);
    sc_changes_release(&document->working);
    sc_sync_log_release(document);
    for (int layer = SCRIM_LAYER_ROOT; layer < SC_EDIT_LAYERS; layer++)
        sc_layer_release(document->layers[layer]);
    sc_notice_release(context, &document->notice);
    sc_map_release(context, &document->stamps);
    SC_VEC_FREE(context, &document->subscribers);
    sc_kept_release(context, &document->warning);
    sc_kept_release(context, &document->unparsed);
    sc_kept_release(context, &document->source_error);
    sc_free(context, document, sizeof *document);
}

static sc_document *create(sc_registry *registry, sc_str name)
{
    scrim_context *context = registry->context;
    sc_document *document = sc_alloc(context, sizeof *document);
    if (document)
        *document = (sc_document){.registry = registry,
                                  .context = context,
                                  .name = sc_token_from(context, name),
                                  .working = SC_CHANGES(context)};
    return document;
}

/* Gives the document its three layers, from a source that was read with `status`. */
static scrim_status take_source(sc_document *document, sc_token identifier, sc_source_file source,
                                scrim_status status, const scrim_error *cause)
{
    scrim_context *context = document->context;
    document->watermark = source.watermark;
    document->crate = source.crate;
    document->unparsed = source.unparsed;
    if (status != SCRIM_OK && !source.unparsed.data)
        return status;
    if (status != SCRIM_OK && sc_keep(context, &document->source_error, sc_str_from(cause->message)))
        source.layer = sc_layer_create(context, identifier);
    if (!(document->layers[SCRIM_LAYER_ROOT] = source.layer))
        return SCRIM_ERROR_MEMORY;
    for (scrim_edit_layer layer = SCRIM_LAYER_RUNTIME; layer <= SCRIM_LAYER_VIEW; layer++) {
        sc_token name = sc_token_from(context, sc_str_from(scrim_edit_layer_name(layer)));
        if (!(document->layers[layer] = sc_layer_create(context, name)))
            return SCRIM_ERROR_MEMORY;
        document->layers[layer]->location = source.layer->location;
    }
    return SCRIM_OK;
}

static void restore_runtime(sc_document *document)
{
    sc_token file = sc_twin_runtime_file(document);
    if (!file || !sc_os_exists(sc_token_text(document->context, file)))
        return;
    sc_source_file source;
    scrim_error cause;
    if (sc_source_file_read(document->registry, file, &source, &cause) != SCRIM_OK)
        sc_document_warn(document, &cause);
    else if (sc_change_content(&document->working, document->layers[SCRIM_LAYER_RUNTIME], source.layer))
        document->generation++;
    sc_changes_clear(&document->working);
    sc_kept_release(document->context, &source.unparsed);
    document->log_is_behind = true;
}

static scrim_status load(sc_document *document, sc_token identifier, scrim_error *error)
{
    sc_source_file source;
    scrim_status status = sc_source_file_read(document->registry, identifier, &source, error);
    SC_TRY(take_source(document, identifier, source, status, error));
    if (!document->read_only && !document->is_member)
        SC_TRY(sc_journal_recover(document, error));
    if (document->registry->options.restore_runtime && !document->log)
        restore_runtime(document);
    return SCRIM_OK;
}

/* Opens the stage of a document that was filled with `status`, and lists it; or else releases it. */
static scrim_status admit(sc_document *made, unsigned mark, scrim_status status, scrim_error *cause,
                          scrim_document **document)
{
    sc_registry *registry = made->registry;
    if (status == SCRIM_OK && SC_RESERVE(made->context, &registry->documents, 1))
        status = sc_document_open_stage(made, cause);
    if ((status = sc_check(made->context, mark, status, cause)) != SCRIM_OK) {
        sc_journal_end(made, true);
        release(made);
        return status;
    }
    sc_sync_break(made);
    made->id = ++registry->last_id;
    *document = registry->documents.data[registry->documents.count++] = made;
    sc_stages_refresh(registry, made->layers[SCRIM_LAYER_ROOT]->identifier);
    sc_registry_notify(registry, NULL, false);
    return SCRIM_OK;
}

static scrim_status begin(const sc_registry *registry, const char *name, scrim_document **document,
                          scrim_error *error)
{
    if (document)
        *document = NULL;
    if (!name || !document)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "a new document needs a name and a result");
    return sc_registry_enter(registry, error);
}

static scrim_status report(scrim_status status, const scrim_error *cause, scrim_error *error)
{
    if (status != SCRIM_OK && error)
        *error = *cause;
    return status;
}

scrim_status scrim_document_open(scrim_registry *registry, const char *address, unsigned flags,
                                 scrim_document **document, scrim_error *error)
{
    sc_whereabouts at;
    SC_TRY(begin(registry, address, document, error));
    SC_TRY(sc_registry_locate(registry, address, true, &at, error));
    if ((*document = sc_registry_document_at(registry, at.file)))
        return SCRIM_OK;
    scrim_context *context = registry->context;
    unsigned mark = sc_mark(context);
    sc_twin_discover(registry, at.file);
    sc_document *made = create(registry, sc_document_title(sc_token_str(context, at.identifier)));
    if (!made)
        return sc_check(context, mark, SCRIM_ERROR_MEMORY, error);
    made->file = at.file;
    made->is_member = sc_registry_on_disk(registry) && sc_outer_file(context, at.file) != at.file;
    made->owner = sc_twin_holding(registry, at.file);
    made->read_only = flags & SCRIM_DOCUMENT_READ_ONLY;
    scrim_error cause;
    return report(admit(made, mark, load(made, at.identifier, &cause), &cause, document), &cause, error);
}

/* On disk it lies in a folder that does not exist, so that no relative path leads to the working directory.
 */
static sc_token untitled_identifier(const sc_registry *registry, const char *name)
{
    sc_text out;
    sc_text_init(&out, registry->context);
    sc_text_format(&out, sc_registry_on_disk(registry) ? "/<untitled %llu>/%s" : "<untitled %llu> %s",
                   (unsigned long long)registry->last_id + 1, sc_address_name(sc_str_from(name)).data);
    return sc_text_finish_token(&out);
}

scrim_status scrim_document_create(scrim_registry *registry, const char *name, scrim_bytes bytes,
                                   scrim_document **document, scrim_error *error)
{
    SC_TRY(begin(registry, name, document, error));
    scrim_context *context = registry->context;
    unsigned mark = sc_mark(context);
    sc_document *made = create(registry, sc_str_from(name));
    if (!made)
        return sc_check(context, mark, SCRIM_ERROR_MEMORY, error);
    made->saved_revisions[SCRIM_LAYER_ROOT] = SC_NEVER_SAVED;
    sc_str text = bytes.size && bytes.data ? (sc_str){bytes.data, bytes.size}
                                           : SC_STR("#usda 1.0\n(\nmetersPerUnit = 1\nupAxis = \"Y\"\n)\n");
    sc_token identifier = untitled_identifier(registry, name);
    sc_source_file source = {.crate = sc_bytes_are_crate(text)};
    scrim_error cause;
    scrim_status status = sc_layer_from_bytes(context, made->name, text, &source.layer, &cause);
    if (source.layer)
        source.layer->identifier = source.layer->location = identifier;
    if (status == SCRIM_ERROR_FORMAT && sc_usda_sniff((scrim_bytes){text.data, text.size}))
        (void)sc_keep(context, &source.unparsed, text);
    status = take_source(made, identifier, source, status, &cause);
    return report(admit(made, mark, status, &cause, document), &cause, error);
}

static bool is_dirty(const sc_document *document)
{
    return sc_document_has_unsaved(document, SCRIM_LAYER_ROOT) ||
           sc_document_has_unsaved(document, SCRIM_LAYER_RUNTIME);
}

void sc_document_destroy(sc_document *document, bool discard)
{
    sc_registry *registry = document->registry;
    sc_document_notify_closed(document);
    bool runtime_is_filed = !discard && sc_twin_runtime_file(document) &&
                            !registry->options.no_runtime_write &&
                            sc_document_write_runtime(document, NULL) == SCRIM_OK;
    bool runtime_needs_log = !runtime_is_filed && !sc_layer_is_empty(document->layers[SCRIM_LAYER_RUNTIME]);
    sc_journal_end(document, !discard && (is_dirty(document) || runtime_needs_log));

    size_t kept = 0;
    for (size_t i = 0; i < registry->documents.count; i++)
        if (registry->documents.data[i] != document)
            registry->documents.data[kept++] = registry->documents.data[i];
    registry->documents.count = kept;
    sc_stages_refresh(registry, document->layers[SCRIM_LAYER_ROOT]->identifier);
    release(document);
    sc_registry_notify(registry, NULL, false);
}

scrim_status scrim_document_close(scrim_document *document, unsigned flags, scrim_error *error)
{
    SC_TRY(sc_document_enter(document, error));
    bool discard = flags & SCRIM_DOCUMENT_DISCARD;
    if (!discard && is_dirty(document) && !document->log)
        return sc_fail(error, SCRIM_ERROR_CONFLICT, "%s: it has unsaved edits; save or discard them",
                       sc_token_text(document->context, document->name));
    sc_document_destroy(document, discard);
    return SCRIM_OK;
}

static const char *label_of(const sc_history_step *step)
{
    return step ? sc_kept_str(step->label).data : NULL;
}

const scrim_document_info *scrim_document_describe(scrim_document *document)
{
    if (!document)
        return NULL;
    const sc_history *history = &document->history;
    document->info = (scrim_document_info){
        .id = document->id,
        .generation = document->generation,
        .name = sc_token_text(document->context, document->name),
        .file = document->file ? sc_token_text(document->context, document->file) : NULL,
        .twin = document->owner ? document->owner->name : NULL,
        .source_error = sc_document_is_unparsed(document) ? document->source_error.data : NULL,
        .warning = document->warning.data,
        .undo_count = history->next - history->first,
        .redo_count = history->steps.count - history->next,
        .undo_label = label_of(sc_history_to_undo(history)),
        .redo_label = label_of(sc_history_to_redo(history)),
        .dirty = is_dirty(document),
        .read_only = document->read_only,
        .recovered = document->recovered,
        .changed_on_disk = document->changed_on_disk};
    return &document->info;
}

uint64_t scrim_document_generation(const scrim_document *document)
{
    return document ? document->generation : 0;
}

const scrim_stage *scrim_document_stage(const scrim_document *document)
{
    return document ? document->stage : NULL;
}

static scrim_status write_composed(const sc_document *document, scrim_writer writer, scrim_error *error)
{
    sc_diagnostics diagnostics = SC_DIAGNOSTICS(document->context);
    sc_layer *flat = NULL;
    const char *home = document->file ? sc_token_text(document->context, document->file) : NULL;
    scrim_status status = sc_stage_flatten(document->stage, home, &diagnostics, &flat, error);
    if (status == SCRIM_OK)
        status = sc_usda_write(flat, writer, error);
    sc_layer_release(flat);
    sc_diagnostics_release(&diagnostics);
    return status;
}

scrim_status scrim_document_text(const scrim_document *document, scrim_edit_layer layer, scrim_writer writer,
                                 scrim_error *error)
{
    if (!document || !writer.write || !scrim_edit_layer_name(layer))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "scrim_document_text needs a document, a layer and a writer");
    if (layer == SCRIM_LAYER_COMPOSED)
        return write_composed(document, writer, error);
    if (layer != SCRIM_LAYER_ROOT || !sc_document_is_unparsed(document))
        return sc_usda_write(document->layers[layer], writer, error);
    if (writer.write(writer.user, document->unparsed.data, document->unparsed.size))
        return SCRIM_OK;
    return sc_fail(error, SCRIM_ERROR_IO, "the text of %s could not be written",
                   sc_token_text(document->context, document->name));
}

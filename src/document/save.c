/* A document and its file: saving, saving elsewhere, and reloading. */
#include "asset/address.h"
#include "asset/zip.h"
#include "base/error.h"
#include "base/os_write.h"
#include "document/anchors.h"
#include "scrim/layer.h"

typedef struct saving {
    sc_document *document;
    sc_whereabouts to;
    bool elsewhere, overwrite;
    sc_watermark found;   /* on disk, by the latest look */
    sc_watermark written; /* but for its stamp */
} saving;

scrim_status sc_document_write_runtime(sc_document *document, scrim_error *error)
{
    scrim_context *context = document->context;
    unsigned mark = sc_mark(context);
    if (document->registry->options.no_runtime_write || !document->owner ||
        document->written_runtime == document->revisions[SCRIM_LAYER_RUNTIME])
        return SCRIM_OK;
    const char *file = sc_token_text(context, sc_twin_runtime_file(document));
    if (!*file)
        return sc_check(context, mark, SCRIM_OK, error);
    sc_text text;
    sc_text_init(&text, context);
    scrim_status status = scrim_document_text(document, SCRIM_LAYER_RUNTIME, sc_text_writer(&text), error);
    if ((status = sc_check(context, mark, status, error)) == SCRIM_OK)
        status = sc_os_make_folder_for(file, error);
    if (status == SCRIM_OK)
        status = sc_os_replace(file, (scrim_bytes){text.data, text.size}, NULL, NULL, error);
    if (status == SCRIM_OK)
        document->written_runtime = document->revisions[SCRIM_LAYER_RUNTIME];
    sc_text_release(&text);
    return status;
}

static scrim_status check_disk(saving *s, scrim_error *error)
{
    sc_document *document = s->document;
    const char *name = sc_token_text(document->context, s->to.file);
    if (s->overwrite)
        return SCRIM_OK;
    SC_TRY(sc_watermark_read(document->context, s->to.file, &s->found, error));
    if (s->found.stamp && s->elsewhere)
        return sc_fail(error, SCRIM_ERROR_CONFLICT, "%s: it exists already; ask to overwrite it", name);
    if (!s->found.stamp || sc_digests_equal(s->found.digest, document->watermark.digest))
        return SCRIM_OK;
    document->changed_on_disk = true;
    return sc_fail(error, SCRIM_ERROR_CONFLICT,
                   "%s: another program has changed it; reload it, save elsewhere, or ask to overwrite it",
                   name);
}

/* The journal learns what the file will hold before it does, so recovery knows the file on either side of the
 * rename. */
static scrim_status before_rename(void *user, scrim_error *error)
{
    saving *s = user;
    if (!s->elsewhere)
        sc_journal_note(s->document, (sc_record){.kind = SC_RECORD_SAVING, .digest = s->written.digest});
    return check_disk(s, error);
}

/* In the format that the name asks for; `.usd` stays as it was. */
static scrim_status write_base(const saving *s, sc_text *out, scrim_error *error)
{
    const sc_document *document = s->document;
    sc_layer *base = document->layers[SCRIM_LAYER_ROOT];
    sc_str name = sc_token_str(document->context, s->to.identifier);
    if (sc_document_is_unparsed(document) || sc_address_has_extension(name, ".usda "))
        return scrim_document_text(document, SCRIM_LAYER_ROOT, sc_text_writer(out), error);
    if (sc_address_has_extension(name, ".mtlx "))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "%s: MaterialX cannot be written; save it as a .usda file", name.data);
    bool crate = document->crate || sc_address_has_extension(name, ".usdc ");
    scrim_format format = sc_address_has_extension(name, ".usdz ") ? SCRIM_FORMAT_USDZ
                          : crate                                  ? SCRIM_FORMAT_USDC
                                                                   : SCRIM_FORMAT_USDA;
    struct sc_assets *own = base->assets;
    base->assets = document->stage->assets; /* lent, for a package's dependencies */
    scrim_status status = scrim_layer_write(base, format, sc_text_writer(out), error);
    base->assets = own;
    return status;
}

/* Release the zip whatever the outcome. */
static scrim_status list_package(const char *file, const scrim_asset_options *options, sc_zip *zip,
                                 scrim_error *error)
{
    sc_assets *assets;
    SC_TRY(sc_assets_create(zip->context, options, file, &assets, &zip->identifier, error));
    scrim_status status = sc_assets_open(assets, zip->identifier, &zip->blob, error);
    sc_assets_release(assets);
    return status == SCRIM_OK ? sc_zip_read(zip, error) : status;
}

/* The root layer is written under a name of its own, which leaves one of the old layers behind. */
static sc_token first_lost(const sc_zip *before, const sc_zip *after)
{
    bool is_renamed = sc_catalog_index(&before->names, after->names.paths.data[0]) == SC_NONE;
    for (size_t i = 0; i < before->names.paths.count; i++) {
        sc_token name = before->names.paths.data[i];
        if (sc_catalog_index(&after->names, name) != SC_NONE)
            continue;
        if (!is_renamed ||
            !sc_address_has_extension(sc_token_str(before->context, name), ".usd .usda .usdc "))
            return name;
        is_renamed = false;
    }
    return 0;
}

/* A package is written afresh from what its layers use, and may have held more. */
static scrim_status check_members(const saving *s, scrim_bytes bytes, scrim_error *error)
{
    scrim_context *context = s->document->context;
    const char *name = sc_token_text(context, s->to.file);
    if (!s->found.stamp || !sc_zip_sniff(bytes))
        return SCRIM_OK;
    const scrim_file draft = {"draft.usdz", bytes};
    sc_zip before = {.context = context}, after = before;
    scrim_status status = list_package(name, NULL, &before, error);
    if (status == SCRIM_OK)
        status =
            list_package(draft.name, &SCRIM_ASSET_OPTIONS(.files = &draft, .file_count = 1), &after, error);
    sc_token lost = status == SCRIM_OK ? first_lost(&before, &after) : 0;
    if (lost)
        status =
            sc_fail(error, SCRIM_ERROR_CONFLICT,
                    "%s: saving would drop %s, which no layer uses; save elsewhere, or ask to overwrite it",
                    name, sc_token_text(context, lost));
    sc_zip_release(&before);
    sc_zip_release(&after);
    return status;
}

static scrim_status replace_file(saving *s, scrim_error *error)
{
    sc_document *document = s->document;
    unsigned mark = sc_mark(document->context);
    sc_text bytes;
    sc_text_init(&bytes, document->context);
    scrim_status status = sc_check(document->context, mark, write_base(s, &bytes, error), error);
    if (status == SCRIM_OK)
        status = check_members(s, (scrim_bytes){bytes.data, bytes.size}, error);
    if (status == SCRIM_OK) {
        /* With no stamp, the next poll reads the file: another program may be at it already. */
        s->written = sc_watermark_of(sc_text_str(&bytes), 0);
        status = sc_os_replace(sc_token_text(document->context, s->to.file),
                               (scrim_bytes){bytes.data, bytes.size}, before_rename, s, error);
    }
    if (status == SCRIM_OK) {
        document->watermark = s->written;
        document->crate = sc_bytes_are_crate(sc_text_str(&bytes));
    }
    sc_text_release(&bytes);
    return status;
}

static void mark_saved(sc_document *document)
{
    memcpy(document->saved_revisions, document->revisions, sizeof document->revisions);
    document->changed_on_disk = false;
}

static scrim_status save_in_place(saving *s, scrim_error *error)
{
    sc_document *document = s->document;
    SC_TRY(check_disk(s, error));
    SC_TRY(sc_document_write_runtime(document, error));
    /* A file that needs no change keeps its comments and layout. */
    if (s->found.stamp && !sc_document_has_unsaved(document, SCRIM_LAYER_ROOT))
        sc_journal_note(document, (sc_record){.kind = SC_RECORD_SAVING, .digest = s->found.digest});
    else
        SC_TRY(replace_file(s, error));
    mark_saved(document);
    sc_journal_note(document, (sc_record){.kind = SC_RECORD_SAVED});
    sc_journal_tidy(document);
    return SCRIM_OK;
}

static scrim_status check_vacant(const saving *s, scrim_error *error)
{
    const sc_document *document = s->document;
    const char *name = sc_token_text(document->context, s->to.identifier), *used;
    if (sc_registry_document_at(document->registry, s->to.file))
        return sc_fail(error, SCRIM_ERROR_CONFLICT, "%s: it is open as another document", name);
    for (size_t i = 0; (used = scrim_stage_layer(document->stage, i)); i++)
        if (strcmp(used, name) == 0)
            return sc_fail(error, SCRIM_ERROR_CONFLICT, "%s: the document composes that file", name);
    return SCRIM_OK;
}

/* A document with no file has no folder to leave, and a package takes along all that an earlier one held. */
static bool changes_anchor(const saving *s)
{
    const sc_document *document = s->document;
    const sc_layer *base = document->layers[SCRIM_LAYER_ROOT];
    sc_str from = sc_token_str(document->context, base->location);
    sc_str to = sc_token_str(document->context, s->to.identifier);
    if (!document->file)
        return false;
    if (sc_address_split(document->context, base->location).package)
        return !sc_address_has_extension(to, ".usdz ");
    return !sc_str_equal(sc_address_folder(from), sc_address_folder(to));
}

/* The new file's Twin is found first, as it decides which paths will hold there. */
static scrim_status write_elsewhere(saving *s, scrim_error *error)
{
    sc_document *document = s->document;
    sc_anchoring anchoring = {0};
    sc_twin_discover(document->registry, s->to.file);
    scrim_status status =
        changes_anchor(s) ? sc_anchoring_begin(&anchoring, document, s->to.identifier, error) : SCRIM_OK;
    if (status == SCRIM_OK)
        status = replace_file(s, error);
    sc_anchoring_end(&anchoring, status == SCRIM_OK);
    if (status != SCRIM_OK)
        sc_registry_notify(document->registry, NULL, true);
    return status;
}

static scrim_status save_elsewhere(saving *s, scrim_error *error)
{
    sc_document *document = s->document;
    sc_registry *registry = document->registry;
    SC_TRY(check_vacant(s, error));
    SC_TRY(check_disk(s, error));
    SC_TRY(sc_journal_vacate(registry, s->to.file, s->overwrite, error));
    SC_TRY(write_elsewhere(s, error));

    /* The old log goes only once the new one has the runtime layer. */
    sc_log *old_log = document->log;
    document->log = NULL;
    document->file = s->to.file;
    document->name =
        sc_token_from(document->context, sc_address_name(sc_token_str(document->context, s->to.identifier)));
    document->read_only = document->is_member = false;
    document->owner = sc_twin_holding(registry, document->file);
    mark_saved(document);
    scrim_error cause;
    bool has_runtime = !sc_layer_is_empty(document->layers[SCRIM_LAYER_RUNTIME]);
    document->written_runtime = has_runtime ? SC_NEVER_SAVED : document->revisions[SCRIM_LAYER_RUNTIME];
    if (has_runtime && (sc_journal_begin(document, &cause) != SCRIM_OK ||
                        sc_document_write_runtime(document, &cause) != SCRIM_OK)) {
        document->saved_revisions[SCRIM_LAYER_RUNTIME] = SC_NEVER_SAVED;
        sc_document_warn(document, &cause);
    }
    if (old_log)
        registry->options.journal->remove(old_log);
    sc_document_rename(document, s->to.identifier);
    sc_stages_retry(registry);
    sc_registry_notify(registry, NULL, false);
    return SCRIM_OK;
}

scrim_status scrim_document_save(scrim_document *document, const char *address, unsigned flags,
                                 scrim_error *error)
{
    SC_TRY(sc_document_enter(document, error));
    const char *name = sc_token_text(document->context, document->name);
    if (!sc_registry_on_disk(document->registry))
        return sc_fail(error, SCRIM_ERROR_IO, "%s: files in memory cannot be saved; ask for the text", name);
    if (!address && !document->file)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "%s: it has no file yet, so name one", name);
    saving s = {document,
                {document->layers[SCRIM_LAYER_ROOT]->identifier, document->file},
                .overwrite = flags & SCRIM_DOCUMENT_OVERWRITE};
    if (address)
        SC_TRY(sc_registry_locate(document->registry, address, false, &s.to, error));
    if ((s.elsewhere = s.to.file != document->file))
        return save_elsewhere(&s, error);
    if (document->read_only)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "%s: the document is read-only", name);
    if (document->is_member)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "%s: a package's member cannot be written; save it elsewhere", name);
    return save_in_place(&s, error);
}

static scrim_status swap_base(sc_document *document, sc_layer *source, scrim_error *error)
{
    unsigned mark = sc_mark(document->context);
    sc_changes *changes = &document->working;
    sc_document_look_afresh(document, false);
    scrim_status status = sc_change_content(changes, document->layers[SCRIM_LAYER_ROOT], source)
                              ? sc_stages_update(document, changes, 0, error)
                              : sc_check(document->context, mark, SCRIM_ERROR_MEMORY, error);
    if (status != SCRIM_OK) {
        sc_changes_roll_back(changes);
        scrim_status followed = sc_stages_update(document, changes, 0, NULL);
        (void)followed;
        sc_registry_notify(document->registry, NULL, true);
    }
    sc_changes_clear(changes);
    return status;
}

scrim_status scrim_document_reload(scrim_document *document, unsigned flags, scrim_error *error)
{
    SC_TRY(sc_document_enter(document, error));
    scrim_context *context = document->context;
    const char *name = sc_token_text(context, document->name);
    if (!document->file)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "%s: it has no file to reload", name);
    if (sc_document_has_unsaved(document, SCRIM_LAYER_ROOT) && !(flags & SCRIM_DOCUMENT_DISCARD))
        return sc_fail(error, SCRIM_ERROR_CONFLICT, "%s: it has unsaved edits; save or discard them", name);
    sc_source_file source;
    scrim_status status = sc_source_file_read(document->registry,
                                              document->layers[SCRIM_LAYER_ROOT]->identifier, &source, error);
    sc_kept_release(context, &source.unparsed);
    SC_TRY(status);
    SC_TRY(swap_base(document, source.layer, error));

    sc_history_release(context, &document->history);
    sc_kept_release(context, &document->unparsed);
    sc_kept_release(context, &document->source_error);
    document->saved_revisions[SCRIM_LAYER_ROOT] = document->revisions[SCRIM_LAYER_ROOT] =
        ++document->last_revision;
    document->watermark = source.watermark;
    document->crate = source.crate;
    document->changed_on_disk = false;
    document->units.meters = 0;
    document->generation++;
    document->notice.everything = true;
    document->log_is_behind = true;
    sc_sync_break(document);
    sc_journal_tidy(document);
    sc_registry_notify(document->registry, document, false);
    return SCRIM_OK;
}

/* Methods that open, describe, save and close documents. */
#include "check/check.h"
#include "method.h"

static void put_description(sc_json *json, scrim_document *document)
{
    const scrim_document_info *info = scrim_document_describe(document);
    edit_put_count(json, "doc", info->id);
    edit_put_count(json, "generation", info->generation);
    edit_put_string(json, "name", info->name);
    edit_put_string(json, "file", info->file);
    edit_put_string(json, "twin", info->twin);
    edit_put_bool(json, "dirty", info->dirty);
    edit_put_bool(json, "read_only", info->read_only);
    edit_put_bool(json, "recovered", info->recovered);
    edit_put_bool(json, "changed_on_disk", info->changed_on_disk);
    edit_put_count(json, "undo_count", info->undo_count);
    edit_put_count(json, "redo_count", info->redo_count);
    edit_put_string(json, "undo_label", info->undo_label);
    edit_put_string(json, "redo_label", info->redo_label);
    edit_put_string(json, "source_error", info->source_error);
    edit_put_string(json, "warning", info->warning);
}

static scrim_status describe(edit_call *call)
{
    put_description(&call->result, call->document);
    return SCRIM_OK;
}

static unsigned flags_of(const edit_call *call)
{
    return (edit_bool(call, "read_only") ? SCRIM_DOCUMENT_READ_ONLY : 0U) |
           (edit_bool(call, "overwrite") ? SCRIM_DOCUMENT_OVERWRITE : 0U) |
           (edit_bool(call, "discard") ? SCRIM_DOCUMENT_DISCARD : 0U);
}

static scrim_status open_document(edit_call *call)
{
    SC_TRY(scrim_document_open(call->service->registry, edit_string(call, "path"), flags_of(call),
                               &call->document, &call->error));
    return describe(call);
}

static scrim_status request(edit_call *call)
{
    call->service->next_poll_ms = 0;
    call->service->poll_failure.status = SCRIM_OK;
    return scrim_registry_request(call->service->registry, edit_string(call, "path"), &call->error);
}

static scrim_status create(edit_call *call)
{
    sc_str text = sc_str_from(edit_string(call, "text"));
    const char *name = edit_has(call, "name") ? edit_string(call, "name") : "Untitled";
    SC_TRY(scrim_document_create(call->service->registry, name, (scrim_bytes){text.data, text.size},
                                 &call->document, &call->error));
    return describe(call);
}

static scrim_status list(edit_call *call)
{
    sc_json *json = &call->result;
    scrim_document *document;
    sc_json_begin_array(sc_json_key(json, "documents"));
    for (size_t i = 0; (document = scrim_registry_document(call->service->registry, i)); i++) {
        sc_json_begin_object(json);
        put_description(json, document);
        sc_json_end_object(json);
    }
    sc_json_end_array(json);
    const scrim_error *failure = &call->service->poll_failure;
    edit_put_string(json, "failure", failure->status == SCRIM_OK ? NULL : failure->message);
    return SCRIM_OK;
}

static scrim_status poll_disk(edit_call *call)
{
    call->service->poll_failure.status = SCRIM_OK;
    SC_TRY(scrim_registry_poll(call->service->registry, &call->error));
    return list(call);
}

static scrim_status save(edit_call *call)
{
    SC_TRY(scrim_document_save(call->document, edit_string(call, "path"), flags_of(call), &call->error));
    return describe(call);
}

static scrim_status reload(edit_call *call)
{
    SC_TRY(scrim_document_reload(call->document, flags_of(call), &call->error));
    return describe(call);
}

static scrim_status close_document(edit_call *call)
{
    return scrim_document_close(call->document, flags_of(call), &call->error);
}

static scrim_status text(edit_call *call)
{
    scrim_context *context = call->service->context;
    unsigned mark = sc_mark(context);
    sc_text usda;
    sc_text_init(&usda, context);
    scrim_edit_layer layer = (scrim_edit_layer)(SCRIM_LAYER_ROOT + edit_choice(call, "layer"));
    scrim_status status = scrim_document_text(call->document, layer, sc_text_writer(&usda), &call->error);
    sc_json_str(sc_json_key(&call->result, "text"), sc_text_str(&usda));
    sc_text_release(&usda);
    edit_put_generation(call);
    return sc_check(context, mark, status, &call->error);
}

static void put_names(sc_json *json, const char *key, const scrim_stage *stage,
                      const char *(*name_at)(const scrim_stage *stage, size_t index))
{
    sc_json_begin_array(sc_json_key(json, key));
    for (size_t i = 0; name_at(stage, i); i++)
        sc_json_string(json, name_at(stage, i));
    sc_json_end_array(json);
}

static scrim_status diagnostics(edit_call *call)
{
    sc_json *json = &call->result;
    const scrim_stage *stage = scrim_document_stage(call->document);
    sc_json_begin_array(sc_json_key(json, "diagnostics"));
    for (size_t i = 0; scrim_stage_diagnostic(stage, i); i++)
        edit_write_diagnostic(json, scrim_stage_diagnostic(stage, i));
    sc_json_end_array(json);
    put_names(json, "layers", stage, scrim_stage_layer);
    put_names(json, "missing_layers", stage, scrim_stage_missing_layer);
    return SCRIM_OK;
}

static scrim_status check(edit_call *call)
{
    sc_json *json = &call->result;
    sc_findings findings = SC_FINDINGS(call->service->context);
    scrim_status status =
        sc_stage_find_faults(scrim_document_stage(call->document), NULL, &findings, &call->error);
    edit_put_count(json, "errors", findings.errors);
    edit_put_count(json, "warnings", findings.warnings);
    sc_json_begin_array(sc_json_key(json, "diagnostics"));
    for (size_t i = 0; status == SCRIM_OK && i < findings.items.count; i++)
        edit_write_diagnostic(json, &findings.items.data[i].about);
    sc_json_end_array(json);
    sc_findings_release(&findings);
    return status;
}

static scrim_status subscribe(edit_call *call)
{
    edit_put_generation(call);
    return edit_client_subscribe(call->client, call->document, &call->error);
}

static scrim_status unsubscribe(edit_call *call)
{
    edit_client_unsubscribe(call->client, call->document);
    return SCRIM_OK;
}

static const char *const readable_layers[] = {"@root@", "@runtime@", "@view@", "@composed@", NULL};

/* clang-format off */
#define ADDRESS EDIT_NEEDS("path", STRING, "A file, or a lunco:// or twin:// address.")
#define DISCARD EDIT_TAKES("discard", BOOL, "Give up unsaved edits.")
#define DESCRIPTION "As document.describe."

const edit_method edit_document_methods[] = {
    {"document.open", open_document, EDIT_WRITES,
     "Opens a file, with any unsaved edits from its journal. An open file gives the same document.",
     DESCRIPTION, {ADDRESS, EDIT_TAKES("read_only", BOOL, "Refuse every change.")}},
    {"document.request", request, EDIT_WRITES,
     "Replies at once, and then opens a file. document.list shows the outcome.", "Nothing.", {ADDRESS}},
    {"document.create", create, EDIT_WRITES, "Makes a document that has no file yet.", DESCRIPTION,
     {EDIT_TAKES("name", STRING, "For a title."),
      EDIT_TAKES("text", STRING, "USDA. The default is an empty layer in metres.")}},
    {"document.list", list, EDIT_READS, "Describes the open documents.",
     "documents; failure, which is the latest of a request or of an automatic reload, or null.", {{0}}},
    {"document.poll", poll_disk, EDIT_WRITES, "Looks now for files that other programs have changed.",
     "As document.list.", {{0}}},
    {"document.describe", describe, EDIT_READS, "Gives a document's state.",
     "doc, generation, name, file, twin, dirty, read_only, recovered, changed_on_disk, undo_count, "
     "redo_count, undo_label, redo_label, source_error, warning.", {EDIT_DOC}},
    {"document.text", text, EDIT_READS, "Gives a layer, or the composed stage, as USDA.", "text, generation.",
     {EDIT_DOC, {"layer", EDIT_CHOICE, true, "What to write.", readable_layers}}},
    {"document.diagnostics", diagnostics, EDIT_READS, "Lists the problems and the files of the stage.",
     "diagnostics, layers, missing_layers.", {EDIT_DOC}},
    {"document.check", check, EDIT_READS,
     "Looks through the stage for all faults, such as missing images and scripts, as `scrim check` does.",
     "errors, warnings, diagnostics.", {EDIT_DOC}},
    {"document.save", save, EDIT_WRITES, "Writes the base layer, whole or not at all.", DESCRIPTION,
     {EDIT_DOC, EDIT_TAKES("path", STRING, "Where, if not to its own file. This becomes its file."),
      EDIT_TAKES("overwrite", BOOL, "Replace a file that holds another program's work.")}},
    {"document.reload", reload, EDIT_WRITES, "Reads the base layer again, and forgets undo and redo.",
     DESCRIPTION, {EDIT_DOC, DISCARD}},
    {"document.close", close_document, EDIT_WRITES,
     "Closes a document. Unsaved edits stay in its journal; without one, it refuses.", "Nothing.",
     {EDIT_DOC, DISCARD}},
    {"document.subscribe", subscribe, EDIT_READS,
     "Asks for the notifications document.changed and document.closed.", "generation.", {EDIT_DOC}},
    {"document.unsubscribe", unsubscribe, EDIT_READS, "Ends a subscription.", "Nothing.", {EDIT_DOC}},
    {0}};
/* clang-format on */

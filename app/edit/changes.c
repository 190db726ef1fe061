/* Methods that change a document's layers, or tell of changes: ops, undo, sync and proposals. */
#include "document/op_json.h"
#include "method.h"

/* Each is in the order of its enumeration. */
static const char *const layers[] = {"@root@", "@runtime@", "@view@", NULL};
static const char *const edit_scopes[] = {"missing", "local", "override_only"};
static const char *const proposal_scopes[] = {"SourceAsset", "Assembly", "InstanceOverride", NULL};
static const char *const verdicts[] = {"mute", "unmute", "reject", NULL};

static scrim_edit_layer layer_of(const edit_call *call)
{
    return (scrim_edit_layer)(SCRIM_LAYER_ROOT + edit_choice(call, "layer"));
}

/* NULL if the call has none. */
static const uint64_t *parent_of(const edit_call *call, uint64_t *room)
{
    *room = edit_count(call, "parent_gen", 0);
    return edit_has(call, "parent_gen") ? room : NULL;
}

static scrim_batch batch_of(const edit_call *call, uint64_t *parent)
{
    scrim_batch batch = call->batch;
    batch.layer = layer_of(call);
    batch.label = edit_string(call, "label");
    batch.parent_generation = parent_of(call, parent);
    return batch;
}

static scrim_status with_generation(edit_call *call, scrim_status status)
{
    edit_put_generation(call);
    return status;
}

static scrim_status apply(edit_call *call)
{
    uint64_t parent;
    scrim_batch batch = batch_of(call, &parent);
    SC_TRY(scrim_document_apply(call->document, &batch, &call->error));
    edit_put_generation(call);
    edit_put_warnings(call);
    return SCRIM_OK;
}

static scrim_status undo(edit_call *call)
{
    uint64_t parent;
    return with_generation(call, scrim_document_undo(call->document, parent_of(call, &parent), &call->error));
}

static scrim_status redo(edit_call *call)
{
    uint64_t parent;
    return with_generation(call, scrim_document_redo(call->document, parent_of(call, &parent), &call->error));
}

static void put_batch(sc_json *json, const scrim_batch *batch)
{
    edit_put_string(json, "layer", scrim_edit_layer_name(batch->layer));
    edit_put_string(json, "label", batch->label);
    sc_ops_write_json(sc_json_key(json, "ops"), batch);
}

static scrim_status sync_since(edit_call *call)
{
    sc_json *json = &call->result;
    scrim_sync *since;
    SC_TRY(scrim_document_sync(call->document, edit_count(call, "generation", SCRIM_SYNC_START), &since,
                               &call->error));
    edit_put_count(json, "generation", since->generation);
    edit_put_bool(json, "snapshot", since->snapshot);
    sc_json_begin_array(sc_json_key(json, "batches"));
    for (size_t i = 0; i < since->batch_count; i++) {
        sc_json_begin_object(json);
        put_batch(json, since->batches[i]);
        sc_json_end_object(json);
    }
    sc_json_end_array(json);
    scrim_sync_release(since);
    return SCRIM_OK;
}

static scrim_status resolve(edit_call *call)
{
    const char *path = edit_string(call, "path"), *child;
    scrim_edit_layer layer = layer_of(call);
    scrim_edit_scope scope;
    SC_TRY(scrim_document_resolve(call->document, layer, path, &scope, &call->error));
    edit_put_string(&call->result, "scope", edit_scopes[scope]);
    if (edit_bool(call, "authored_children")) {
        sc_json_begin_array(sc_json_key(&call->result, "authored_children"));
        for (size_t i = 0; (child = scrim_document_authored_child(call->document, layer, path, i)); i++)
            sc_json_string(&call->result, child);
        sc_json_end_array(&call->result);
    }
    return with_generation(call, SCRIM_OK);
}

static scrim_status propose(edit_call *call)
{
    uint64_t parent, id;
    scrim_batch batch = batch_of(call, &parent);
    scrim_proposal_scope scope =
        (scrim_proposal_scope)(SCRIM_PROPOSAL_SOURCE_ASSET + edit_choice(call, "scope"));
    SC_TRY(scrim_document_propose(call->document, scope, &batch, &id, &call->error));
    edit_put_count(&call->result, "proposal", id);
    edit_put_warnings(call);
    return SCRIM_OK;
}

static scrim_status list_proposals(edit_call *call)
{
    sc_json *json = &call->result;
    const scrim_proposal *proposal;
    sc_json_begin_array(sc_json_key(json, "proposals"));
    for (size_t i = 0; (proposal = scrim_document_proposal(call->document, i)); i++) {
        sc_json_begin_object(json);
        edit_put_count(json, "proposal", proposal->id);
        edit_put_string(json, "scope", proposal_scopes[proposal->scope - SCRIM_PROPOSAL_SOURCE_ASSET]);
        edit_put_count(json, "parent_gen", *proposal->batch->parent_generation);
        edit_put_bool(json, "muted", proposal->muted);
        edit_put_string(json, "conflict", proposal->conflict);
        put_batch(json, proposal->batch);
        sc_json_end_object(json);
    }
    sc_json_end_array(json);
    return SCRIM_OK;
}

static scrim_status decide(edit_call *call, scrim_review verdict)
{
    return with_generation(
        call, scrim_document_review(call->document, edit_count(call, "proposal", 0), verdict, &call->error));
}

static scrim_status review(edit_call *call)
{
    return decide(call, (scrim_review)(SCRIM_REVIEW_MUTE + edit_choice(call, "action")));
}

static scrim_status commit(edit_call *call)
{
    return decide(call, SCRIM_REVIEW_COMMIT);
}

/* clang-format off */
#define LAYER {"layer", EDIT_CHOICE, true, "The base, the durable overlay, or the one never saved.", layers}
#define OPS EDIT_NEEDS("ops", OPS, "They apply together or not at all. Lengths are in metres, with Y up.")
#define LABEL EDIT_TAKES("label", STRING, "For an undo menu.")
#define PARENT EDIT_TAKES("parent_gen", COUNT, "Refuse as stale at any other generation.")
#define PROPOSAL EDIT_NEEDS("proposal", COUNT, "As proposal.create gave it.")

const edit_method edit_change_methods[] = {
    {"document.apply", apply, EDIT_WRITES,
     "Applies ops as one undo step. The reply comes once the journal holds them.",
     "generation; warnings, if an op is likely a slip, such as a prim of an unknown type.",
     {EDIT_DOC, LAYER, OPS, LABEL, PARENT}},
    {"document.undo", undo, EDIT_WRITES, "Takes the last step back.", "generation.", {EDIT_DOC, PARENT}},
    {"document.redo", redo, EDIT_WRITES, "Repeats the last step undone.", "generation.", {EDIT_DOC, PARENT}},
    {"document.sync", sync_since, EDIT_READS, "Gives what brings a replica up to date.",
     "generation; snapshot; batches, each with the layer, label and ops to give document.apply.",
     {EDIT_DOC, EDIT_TAKES("generation", COUNT, "From the last sync. Without it, a snapshot comes.")}},
    {"document.resolve", resolve, EDIT_READS, "Tells what a layer may do to a prim.",
     "scope, which is local, override_only or missing; authored_children, if asked for; generation.",
     {EDIT_DOC, LAYER, EDIT_NEEDS("path", STRING, "A prim's path."),
      EDIT_TAKES("authored_children", BOOL, "Also list the children that this layer authors.")}},
    {"proposal.create", propose, EDIT_WRITES, "Checks ops and lists them for review, without applying them.",
     "proposal; warnings, as document.apply gives them.",
     {EDIT_DOC, LAYER, OPS, {"scope", EDIT_CHOICE, true, "What the ops may touch.", proposal_scopes},
      EDIT_NEEDS("parent_gen", COUNT, "The generation that the ops were made for."), LABEL}},
    {"proposal.list", list_proposals, EDIT_READS, "Lists a document's proposals.",
     "proposals, each with proposal, scope, parent_gen, muted, conflict, layer, label and ops.", {EDIT_DOC}},
    {"proposal.review", review, EDIT_WRITES, "Mutes, unmutes or rejects a proposal.", "generation.",
     {EDIT_DOC, PROPOSAL, {"action", EDIT_CHOICE, true, "Only rejecting removes it.", verdicts}}},
    {"proposal.commit", commit, EDIT_WRITES,
     "Applies a proposal, unless the document or its file has changed since.", "generation.",
     {EDIT_DOC, PROPOSAL}},
    {0}};
/* clang-format on */

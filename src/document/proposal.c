/* Batches that await review. Nothing is rebased: one lands on the very state that it was checked against, or
 * not at all. */
#include "base/error.h"
#include "document/document.h"
#include "document/op_forms.h"

typedef struct sc_proposal {
    scrim_proposal shown;
    scrim_batch batch;
    sc_arena arena;
    uint64_t generation, revision;
    sc_token file;
    sc_digest on_disk;
    sc_kept conflict;
} sc_proposal;

static void release(scrim_context *context, sc_proposal *proposal)
{
    sc_arena_release(&proposal->arena);
    sc_kept_release(context, &proposal->conflict);
    sc_free(context, proposal, sizeof *proposal);
}

void sc_proposals_release(sc_document *document)
{
    for (size_t i = 0; i < document->proposals.count; i++)
        release(document->context, document->proposals.data[i]);
    SC_VEC_FREE(document->context, &document->proposals);
}

static scrim_status digest_on_disk(const sc_document *document, sc_digest *digest, scrim_error *error)
{
    sc_watermark now = {0};
    if (document->file && sc_registry_on_disk(document->registry))
        SC_TRY(sc_watermark_read(document->context, document->file, &now, error));
    *digest = now.digest;
    return SCRIM_OK;
}

static scrim_status copy_batch(sc_proposal *proposal, const scrim_batch *batch)
{
    scrim_op *ops = SC_ARRAY(&proposal->arena, scrim_op, batch->op_count);
    for (size_t i = 0; i < batch->op_count; i++) {
        void *block = sc_arena_alloc(&proposal->arena, sc_op_copy_size(scrim_batch_op(batch, i)));
        if (!block || !ops)
            return SCRIM_ERROR_MEMORY;
        ops[i] = *sc_op_copy(scrim_batch_op(batch, i), block);
    }
    const char *label = batch->label ? sc_arena_str(&proposal->arena, sc_str_from(batch->label)).data : NULL;
    proposal->batch = SCRIM_BATCH(.layer = batch->layer, .ops = ops, .op_count = batch->op_count,
                                  .label = label, .parent_generation = &proposal->generation);
    return SCRIM_OK;
}

scrim_status scrim_document_propose(scrim_document *document, scrim_proposal_scope scope,
                                    const scrim_batch *batch, uint64_t *id, scrim_error *error)
{
    scrim_batch checked;
    sc_digest on_disk;
    SC_TRY(sc_batch_check(document, batch, &checked, error));
    if (!id || !checked.parent_generation || !checked.op_count || scope < SCRIM_PROPOSAL_SOURCE_ASSET ||
        scope > SCRIM_PROPOSAL_INSTANCE_OVERRIDE)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "a proposal needs ops, a generation and a scope");
    SC_TRY(sc_batch_run(document, &checked, scope, true, error));
    SC_TRY(digest_on_disk(document, &on_disk, error));

    scrim_context *context = document->context;
    unsigned mark = sc_mark(context);
    sc_proposal *made = SC_RESERVE(context, &document->proposals, 1) ? sc_alloc(context, sizeof *made) : NULL;
    if (!made)
        return sc_check(context, mark, SCRIM_ERROR_MEMORY, error);
    *made = (sc_proposal){.shown = {.scope = scope, .batch = &made->batch},
                          .arena = SC_ARENA(context),
                          .generation = document->generation,
                          .revision = document->revisions[checked.layer],
                          .file = document->file,
                          .on_disk = on_disk};
    scrim_status status = sc_check(context, mark, copy_batch(made, &checked), error);
    if (status != SCRIM_OK) {
        release(context, made);
        return status;
    }
    *id = made->shown.id = ++document->last_proposal;
    document->proposals.data[document->proposals.count++] = made;
    return SCRIM_OK;
}

const scrim_proposal *scrim_document_proposal(const scrim_document *document, size_t index)
{
    return document && index < document->proposals.count ? &document->proposals.data[index]->shown : NULL;
}

static scrim_status conflict(const sc_document *document, sc_proposal *proposal, const char *why,
                             scrim_error *error)
{
    if (!proposal->shown.conflict)
        proposal->shown.conflict = sc_keep(document->context, &proposal->conflict, sc_str_from(why))
                                       ? proposal->conflict.data
                                       : "it no longer applies";
    return sc_fail(error, SCRIM_ERROR_CONFLICT, "proposal %llu is in conflict, so make a new one: %s",
                   (unsigned long long)proposal->shown.id, proposal->shown.conflict);
}

static scrim_status commit(sc_document *document, sc_proposal *proposal, scrim_error *error)
{
    sc_digest on_disk;
    SC_TRY(digest_on_disk(document, &on_disk, error));
    const char *why = proposal->shown.conflict                       ? proposal->shown.conflict
                      : document->generation != proposal->generation ? "the document has changed"
                      : document->revisions[proposal->batch.layer] != proposal->revision
                          ? "its layer has changed"
                      : document->file != proposal->file              ? "the document has another file now"
                      : !sc_digests_equal(on_disk, proposal->on_disk) ? "the file has changed on disk"
                                                                      : NULL;
    if (why)
        return conflict(document, proposal, why, error);
    scrim_error cause;
    scrim_status status = sc_batch_run(document, &proposal->batch, proposal->shown.scope, false, &cause);
    if (status == SCRIM_ERROR_ARGUMENT || status == SCRIM_ERROR_NOT_FOUND)
        return conflict(document, proposal, cause.message, error);
    if (status != SCRIM_OK && error)
        *error = cause;
    return status;
}

scrim_status scrim_document_review(scrim_document *document, uint64_t id, scrim_review review,
                                   scrim_error *error)
{
    SC_TRY(sc_document_enter(document, error));
    size_t at = 0;
    while (at < document->proposals.count && document->proposals.data[at]->shown.id != id)
        at++;
    if (at == document->proposals.count)
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "there is no proposal %llu", (unsigned long long)id);
    sc_proposal **slot = &document->proposals.data[at];
    if (review == SCRIM_REVIEW_MUTE || review == SCRIM_REVIEW_UNMUTE) {
        (*slot)->shown.muted = review == SCRIM_REVIEW_MUTE;
        return SCRIM_OK;
    }
    if (review == SCRIM_REVIEW_COMMIT)
        SC_TRY(commit(document, *slot, error));
    else if (review != SCRIM_REVIEW_REJECT)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "a review must mute, unmute, reject or commit");
    release(document->context, *slot);
    memmove((void *)slot, (const void *)(slot + 1), (--document->proposals.count - at) * sizeof *slot);
    return SCRIM_OK;
}

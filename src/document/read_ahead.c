/* Reading the files that a batch's arcs name, all at once. Left to its ops, each that looks at the stage
 * would wait for those of the ops before it, one after another. */
#include "document/editor.h"
#include "stage/preload.h"

/* The arcs that an op adds, as it gives them. */
static size_t arcs_of(const sc_editor *e, const scrim_op *op, const char *const **arcs)
{
    *arcs = op->kind == SCRIM_OP_SET_PAYLOAD ? op->items : &op->text;
    if (op->kind == SCRIM_OP_SET_PAYLOAD)
        return op->items && !e->document->stage->scope.rules.count ? op->item_count : 0;
    return (op->kind == SCRIM_OP_ADD_PRIM || op->kind == SCRIM_OP_ATTACH_COMPONENT) && op->text;
}

/* What is no arc is left for its op to refuse. */
static void want_arcs(const sc_editor *e, const scrim_op *op, sc_preload *preload)
{
    const char *const *arcs;
    size_t count = arcs_of(e, op, &arcs);
    sc_reference arc;
    for (size_t i = 0; i < count; i++)
        if (arcs[i] && sc_arc_from_text(e->context, arcs[i], &arc))
            sc_preload_add(preload, e->layer, arc.asset);
}

scrim_status sc_editor_read_ahead(const sc_editor *e, const scrim_batch *batch)
{
    const char *const *arcs;
    size_t count = 0;
    for (size_t i = 0; i < batch->op_count; i++)
        count += arcs_of(e, scrim_batch_op(batch, i), &arcs);
    if (count < 2)
        return SCRIM_OK;
    sc_stage *stage = e->document->stage;
    sc_preload preload = sc_preload_begin(stage);
    for (size_t i = 0; i < batch->op_count; i++)
        want_arcs(e, scrim_batch_op(batch, i), &preload);
    /* Later rounds follow payloads too, which a stage that leaves some out must not wait for. */
    size_t rounds = stage->scope.rules.count ? 1 : SIZE_MAX;
    scrim_status status = SCRIM_OK;
    while (status == SCRIM_OK && sc_preload_next(&preload) && rounds--)
        status = sc_preload_read(&preload, e->error);
    sc_preload_release(&preload);
    return status;
}

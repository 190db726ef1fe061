/* The steps that undo and redo go through. */
#ifndef SC_HISTORY_H
#define SC_HISTORY_H

#include "document/bytes.h"
#include "layer/change.h"
#include "scrim/op.h"

/* One batch. A step from the journal has only its patches, until it is first taken. */
typedef struct sc_history_step {
    sc_changes changes; /* turning them over, whichever way they lie, undoes or redoes the step */
    bool has_changes;
    scrim_edit_layer layer;
    uint64_t op_count;
    uint64_t other_revision; /* the layer's, on the other side of the step */
    sc_kept label;
    sc_kept forward, inverse; /* only if it was journaled, or its asset paths were restated */
} sc_history_step;

/* Start it zeroed. The steps from `first` to `next` can be undone, and the rest redone. */
typedef struct sc_history {
    SC_VEC(sc_history_step) steps;
    size_t first, next;
} sc_history;

static inline sc_history_step *sc_history_to_undo(const sc_history *history)
{
    return history->next > history->first ? &history->steps.data[history->next - 1] : NULL;
}

static inline sc_history_step *sc_history_to_redo(const sc_history *history)
{
    return history->next < history->steps.count ? &history->steps.data[history->next] : NULL;
}

/* Takes the step's changes the other way. */
void sc_history_turn_over(sc_history_step *step);

/* Makes room for one more step. False on failure. */
bool sc_history_reserve(scrim_context *context, sc_history *history);

/* Takes over a step that was just made, in place of all that could be redone. Room has been reserved. */
void sc_history_push(scrim_context *context, sc_history *history, const sc_history_step *step);

/* Drops the oldest steps until `most` can be undone. `spare` is an empty list, which may be given their room.
 */
void sc_history_trim(scrim_context *context, sc_history *history, size_t most, sc_changes *spare);

void sc_history_step_release(scrim_context *context, sc_history_step *step);

/* Leaves it empty. */
void sc_history_release(scrim_context *context, sc_history *history);

#endif

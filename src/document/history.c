#include "document/history.h"

enum { MOST_SPARE_STEPS = 16 }; /* or the room of one huge batch would be handed on for ever */

void sc_history_step_release(scrim_context *context, sc_history_step *step)
{
    sc_changes_release(&step->changes);
    sc_kept_release(context, &step->label);
    sc_kept_release(context, &step->forward);
    sc_kept_release(context, &step->inverse);
}

void sc_history_turn_over(sc_history_step *step)
{
    if (step->changes.rolled_back)
        sc_changes_reapply(&step->changes);
    else
        sc_changes_roll_back(&step->changes);
}

bool sc_history_reserve(scrim_context *context, sc_history *history)
{
    if (history->first > history->steps.count / 2) {
        history->steps.count -= history->first;
        history->next -= history->first;
        memmove(history->steps.data, history->steps.data + history->first,
                history->steps.count * sizeof(sc_history_step));
        history->first = 0;
    }
    return SC_RESERVE(context, &history->steps, 1);
}

void sc_history_push(scrim_context *context, sc_history *history, const sc_history_step *step)
{
    while (history->steps.count > history->next)
        sc_history_step_release(context, &history->steps.data[--history->steps.count]);
    history->steps.data[history->next++] = *step;
    history->steps.count++;
}

void sc_history_trim(scrim_context *context, sc_history *history, size_t most, sc_changes *spare)
{
    while (history->next - history->first > most) {
        sc_history_step *step = &history->steps.data[history->first++];
        if (!spare->steps.capacity && step->changes.steps.capacity <= MOST_SPARE_STEPS) {
            sc_changes_clear(&step->changes);
            *spare = step->changes;
            step->changes = SC_CHANGES(context);
        }
        sc_history_step_release(context, step);
    }
}

void sc_history_release(scrim_context *context, sc_history *history)
{
    for (size_t i = history->first; i < history->steps.count; i++)
        sc_history_step_release(context, &history->steps.data[i]);
    SC_VEC_FREE(context, &history->steps);
    *history = (sc_history){0};
}

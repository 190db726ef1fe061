#include "sim/sim.h"

enum { MOST_IN_A_TICK = 10000 };

bool sc_sim_emit(scrim_sim *sim, sc_path prim, const char *name, const char *severity, const char *text)
{
    if (sim->events.count >= MOST_IN_A_TICK)
        return false;
    sc_arena *arena = &sim->event_texts;
    scrim_sim_event event = {scrim_sim_time(sim), sc_path_text(sim->context, prim),
                             sc_arena_str(arena, sc_str_from(name)).data,
                             sc_arena_str(arena, sc_str_from(severity && *severity ? severity : "info")).data,
                             sc_arena_str(arena, sc_str_from(text)).data};
    return event.name && event.severity && event.text && SC_PUSH(sim->context, &sim->events, event);
}

void sc_triggers_check(sc_sim *sim)
{
    double now = scrim_sim_time(sim);
    for (size_t i = 0; i < sim->wiring.triggers.count; i++) {
        sc_trigger *t = &sim->wiring.triggers.data[i];
        bool up = sc_terminal_value(sim, t->terminal) >= 0.5;
        t->since = !up ? (double)NAN : isnan(t->since) ? now : t->since;
        t->fired &= up || t->latched;
        if (up && !t->fired && now - t->since >= t->qualification - 1e-9)
            t->fired = sc_sim_emit(sim, t->prim, sc_token_text(sim->context, t->name),
                                   sc_token_text(sim->context, t->severity), "");
    }
}

/* What a script raises on hearing an event waits for the next turn, so two scripts cannot hold a tick for
 * ever. */
void sc_events_deliver(sc_sim *sim)
{
    size_t count = sim->events.count;
    const scrim_sim_event *events =
        count ? sc_arena_copy(&sim->event_texts, sim->events.data, count, sizeof *events) : NULL;
    if (!events)
        return;
    sc_arena texts = sim->event_texts;
    sim->event_texts = SC_ARENA(sim->context);
    sim->events.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (sim->options.on_event)
            sim->options.on_event(sim->options.user, &events[i]);
        if (strcmp(events[i].name, "print") != 0)
            sc_programs_hear(sim, &events[i]);
    }
    sc_arena_release(&texts);
}

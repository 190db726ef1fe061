/* Each tick reads every source and only then writes every input, so wires may form loops. A connected output
 * has no state, and passes its source on at once. */
#include "sim/sim.h"

enum { MOST_FORWARDS = 256 };

static double value_of(sc_sim *sim, uint32_t index, unsigned depth);

static double sum_of_wires(sc_sim *sim, const sc_terminal *t, unsigned depth)
{
    double sum = 0;
    for (uint32_t i = 0; i < t->source_count; i++)
        sum += value_of(sim, sim->wiring.sources.data[t->first_source + i], depth) * t->factor + t->offset;
    return sum;
}

static double constant_of(const sc_sim *sim, const sc_terminal *t)
{
    const sc_prim *prim =
        t->varies ? sc_stage_find(sim->reader.stage, sc_path_parent(sim->context, t->path)).prim : NULL;
    return prim ? sc_read_number(&sim->reader, prim, sc_path_name(sim->context, t->path), NAN) : t->constant;
}

static double work_out(sc_sim *sim, const sc_terminal *output, unsigned depth)
{
    if (output->source_count)
        return sum_of_wires(sim, output, depth + 1);
    if (output->variable && !isnan(output->variable->value))
        return output->variable->value;
    return output->builtin.kind ? sc_builtin_read(sim, &output->builtin) : constant_of(sim, output);
}

/* The stamp is set first, so a loop of outputs ends on the value from before. */
static double value_of(sc_sim *sim, uint32_t index, unsigned depth)
{
    sc_terminal *t = &sim->wiring.terminals.data[index];
    if (!t->is_input && t->stamp != sim->stamp && depth < MOST_FORWARDS) {
        t->stamp = sim->stamp;
        t->value = work_out(sim, t, depth);
    }
    return isnan(t->value) ? 0 : t->value;
}

double sc_terminal_value(sc_sim *sim, uint32_t terminal)
{
    return value_of(sim, terminal, 0);
}

void sc_wires_carry(sc_sim *sim)
{
    sc_terminal *all = sim->wiring.terminals.data;
    size_t count = sim->wiring.terminals.count;
    double now = scrim_sim_time(sim) + 1e-9;
    sim->stamp++;
    for (size_t i = 0; i < count; i++) {
        sc_terminal *t = &all[i];
        if (t->is_input)
            t->next = now < t->forced_until ? t->forced
                      : t->source_count     ? sum_of_wires(sim, t, 0)
                                            : constant_of(sim, t);
    }
    for (size_t i = 0; i < count; i++) {
        if (all[i].is_input && isinf(all[i].next))
            SC_SIM_WARN(sim, "bad-wire", all[i].path, "its value is not finite, so it is given none");
        if (all[i].is_input)
            all[i].value = isinf(all[i].next) ? (double)NAN : all[i].next;
    }
    sim->stamp++;
}

/* A model's input takes the value in place of the body's of that name. */
void sc_wires_act(sc_sim *sim)
{
    for (size_t i = 0; i < sim->wiring.terminals.count; i++) {
        sc_terminal *t = &sim->wiring.terminals.data[i];
        if (!t->is_input || !t->builtin.kind || (t->variable && t->variable->known))
            continue;
        if (!isnan(t->value) || t->was_written)
            sc_builtin_write(sim, &t->builtin, t->value);
        t->was_written = !isnan(t->value);
    }
}

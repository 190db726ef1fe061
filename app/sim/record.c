#include "base/number.h"
#include "results.h"
#include "sim/sim.h"

static void choose_usual(app_record *record, scrim_sim *sim)
{
    scrim_context *context = record->run->context;
    const scrim_physics *physics = sim->bodies->mechanism.physics;
    const char *name;
    for (size_t i = 0; (name = scrim_sim_port(sim, i)); i++) {
        sc_path path = sc_path_parse(context, sc_str_from(name));
        uint32_t index = strstr(name, ".outputs:") ? sc_terminal_at(sim, path) : SC_NONE;
        bool is_position = strstr(name, ".outputs:position_") && physics->body_count;
        if (index != SC_NONE && (is_position || sim->wiring.terminals.data[index].declared))
            (void)SC_PUSH(context, &record->ports, name);
    }
}

scrim_status app_record_choose(app_record *record, scrim_sim *sim)
{
    app_run *run = record->run;
    double value;
    if (!run->options.sim.record_count)
        choose_usual(record, sim);
    for (size_t i = 0; i < run->options.sim.record_count; i++) {
        SC_TRY(scrim_sim_get(sim, run->options.sim.records[i], &value, &run->error));
        (void)SC_PUSH(run->context, &record->ports, run->options.sim.records[i]);
    }
    return SCRIM_OK;
}

/* A port's name is a path: it starts with a slash and holds no comma or quote, so it is plain text to a
 * spreadsheet. */
void app_record_header(const app_record *record)
{
    if (!record->csv)
        return;
    sc_text_add(record->csv, SC_STR("time"));
    for (size_t i = 0; i < record->ports.count; i++)
        sc_text_format(record->csv, ",%s", record->ports.data[i]);
    sc_text_add_char(record->csv, '\n');
}

/* A port that an edit has taken away leaves its cells empty. */
void app_record_row(app_record *record, scrim_sim *sim)
{
    for (size_t i = 0; i <= record->ports.count; i++) {
        double value = scrim_sim_time(sim);
        if (i && scrim_sim_get(sim, record->ports.data[i - 1], &value, NULL) != SCRIM_OK)
            value = NAN;
        if (record->run->options.sim.plot)
            (void)SC_PUSH(record->run->context, &record->values, value);
        if (record->csv && !isnan(value))
            sc_text_add_double(record->csv, value + 0.0);
        if (record->csv)
            sc_text_add_char(record->csv, i < record->ports.count ? ',' : '\n');
    }
}

void app_record_release(app_record *record)
{
    SC_VEC_FREE(record->run->context, &record->ports);
    SC_VEC_FREE(record->run->context, &record->values);
}

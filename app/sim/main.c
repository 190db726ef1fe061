/* scrim-run: simulates a stage for a while, and records it. The file is never changed. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/number.h"
#include "output.h"
#include "results.h"
#include "simulator.h"

enum { CSV, PLOT, BAKE, OUTPUTS };

typedef struct job {
    app_run *run;
    edit_service service;
    app_simulator simulator;
    scrim_document *document;
    scrim_sim *sim;
    size_t reported;
    app_output outputs[OUTPUTS];
    sc_text csv;
    app_record record;
    app_bake bake;
} job;

static void report(job *j)
{
    for (const scrim_diagnostic *d; (d = scrim_sim_diagnostic(j->sim, j->reported)); j->reported++)
        app_report(j->run, d);
}

/* Lua's print() puts tabs between its arguments. */
static void add_printed(sc_text *line, const char *text)
{
    sc_text spaced;
    sc_text_init(&spaced, line->context);
    for (; *text; text++)
        sc_text_add(&spaced, *text == '\t' ? SC_STR("  ") : (sc_str){text, 1});
    app_add_printable(line, sc_text_str(&spaced).data);
    sc_text_release(&spaced);
}

static void show_event(void *user, const scrim_sim_event *event)
{
    app_run *run = ((job *)user)->run;
    sc_text line;
    sc_text_init(&line, run->context);
    char time[SC_NUMBER_SIZE];
    snprintf(time, sizeof time, "%8.3f", event->time);
    sc_text_format(&line, "%s s  %s: ", time, event->prim);
    if (strcmp(event->name, "print") != 0) {
        app_add_printable(&line, event->name);
        sc_text_add(&line, *event->text ? SC_STR(": ") : SC_STR(""));
    }
    add_printed(&line, event->text);
    if (!run->options.quiet)
        fprintf(stderr, "%s%s\n", run->progress_shown ? "\r\033[K" : "", sc_text_str(&line).data);
    sc_text_release(&line);
}

static scrim_status mount(job *j)
{
    app_run *run = j->run;
    scrim_projection *projection;
    run->options.edit.no_journal = run->options.edit.no_runtime_write = true;
    SC_TRY(edit_service_open(&j->service, run->context, &run->options, &run->error));
    SC_TRY(app_simulator_join(&j->simulator, &j->service, &run->error));
    j->simulator.on_event = show_event;
    j->simulator.user = j;
    SC_TRY(scrim_document_open(j->service.registry, run->options.file, 0, &j->document, &run->error));
    const scrim_diagnostic *d;
    for (size_t i = 0; (d = scrim_stage_diagnostic(scrim_document_stage(j->document), i)); i++)
        app_report(run, d);
    /* No purpose is drawn, since nothing here looks at meshes. */
    return scrim_world_project(j->service.world, j->document, &SCRIM_PROJECTION_OPTIONS(.purposes = 1 << 8),
                               &projection, &run->error);
}

static scrim_status apply_settings(job *j)
{
    const app_sim_flags *flags = &j->run->options.sim;
    for (size_t i = 0; i < flags->setting_count; i++) {
        const char *port = flags->settings[i];
        double value = 0;
        sc_parse_double(sc_str_from(port + strlen(port) + 1), &value);
        SC_TRY(scrim_sim_set(j->sim, port, value, INFINITY, &j->run->error));
    }
    return SCRIM_OK;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat x, y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

static scrim_status open_outputs(job *j, int standard_output)
{
    app_run *run = j->run;
    const char *names[] = {run->options.output, run->options.sim.plot, run->options.sim.bake};
    for (size_t i = 0; i < OUTPUTS; i++) {
        if (names[i] && is_same_file(names[i], run->options.file))
            return sc_fail(&run->error, SCRIM_ERROR_ARGUMENT,
                           "%s: an output cannot replace the file that is run", names[i]);
        if (names[i])
            SC_TRY(app_output_open(&j->outputs[i], NULL, names[i], &run->error));
    }
    if (!names[CSV] && !names[PLOT] && !names[BAKE])
        j->outputs[CSV] =
            (app_output){.open = true, .descriptor = standard_output, .name = "standard output"};
    sc_text_init_stream(&j->csv, run->context, app_output_writer(&j->outputs[CSV]));
    j->record.csv = j->outputs[CSV].open ? &j->csv : NULL;
    return SCRIM_OK;
}

static scrim_status tick_through(job *j, double tick_rate)
{
    app_run *run = j->run;
    uint64_t ticks = (uint64_t)ceil(run->options.sim.seconds * tick_rate - 1e-6);
    double start = sc_os_milliseconds();
    app_record_header(&j->record);
    for (uint64_t tick = 0; tick <= ticks && j->csv.status == SCRIM_OK; tick++) {
        if (tick)
            SC_TRY(scrim_sim_step(j->sim, &run->error));
        app_record_row(&j->record, j->sim);
        if (run->options.sim.bake)
            app_bake_sample(&j->bake, j->sim);
        report(j);
        SC_TRY(sc_check(run->context, 0, app_check_strict(run), &run->error));
        sc_report_progress(run->context, "Ticks", tick, ticks);
    }
    double took = (sc_os_milliseconds() - start) / 1000, simulated = scrim_sim_time(j->sim);
    if (!run->options.quiet)
        fprintf(stderr, "%sRan %g s in %.3f s, %.0f times real time\n", run->progress_shown ? "\r\033[K" : "",
                simulated, took, simulated / fmax(took, 1e-6));
    return sc_text_flush(&j->csv);
}

static scrim_status write_pictures(job *j)
{
    if (j->outputs[BAKE].open)
        SC_TRY(app_bake_write(&j->bake, scrim_document_stage(j->document),
                              app_output_writer(&j->outputs[BAKE])));
    sc_text svg;
    sc_text_init_stream(&svg, j->run->context, app_output_writer(&j->outputs[PLOT]));
    if (j->outputs[PLOT].open)
        app_plot(&j->record, &svg);
    scrim_status status = sc_text_flush(&svg);
    sc_text_release(&svg);
    return status;
}

static scrim_status simulate(job *j)
{
    app_run *run = j->run;
    SC_TRY(mount(j));
    scrim_status status = open_outputs(j, dup(STDOUT_FILENO));
    close(app_claim_standard_output()); /* after the outputs, one of which may be /dev/stdout */
    SC_TRY(status);
    SC_TRY(app_simulator_start(&j->simulator, &run->error));
    j->sim = j->simulator.sim;
    report(j);
    SC_TRY(apply_settings(j));
    SC_TRY(app_record_choose(&j->record, j->sim));
    SC_TRY(tick_through(j, run->options.sim.tick_rate));
    SC_TRY(write_pictures(j));
    return app_check_strict(run);
}

static scrim_status run_stage(app_run *run)
{
    job j = {.run = run, .record = {.run = run}, .bake = {.run = run}};
    sc_text_init(&j.csv, run->context);
    scrim_status status = simulate(&j);
    app_simulator_stop(&j.simulator);
    status =
        app_outputs_finish(j.outputs, OUTPUTS, sc_check(run->context, 0, status, &run->error), &run->error);
    app_bake_release(&j.bake);
    app_record_release(&j.record);
    sc_text_release(&j.csv);
    edit_service_close(&j.service);
    return status;
}

int main(int argc, char **argv)
{
    static const app_usage usage = {"run", "FILE --seconds N [--record /Prim.port...] [-o OUT.csv]",
                                    "Simulate a stage, and record its ports",
                                    FLAGS_STAGE | FLAGS_OUTPUT | FLAGS_SIM | FLAGS_RUN, false};
    return app_main(&usage, run_stage, argc - 1, argv + 1);
}

#include "running.h"

#include <stdio.h>
#include <stdlib.h>

static void note_event(void *user, const scrim_sim_event *event)
{
    test_sim *t = user;
    size_t used = strlen(t->events);
    snprintf(t->events + used, sizeof t->events - used, "%s:%s ", event->name, event->text);
}

void test_sim_open(test_sim *t, scrim_context *context, const char *const *layers,
                   const scrim_sim_options *options)
{
    const scrim_engine *engines[] = {
        scrim_engine_ode(),
        scrim_engine_lua(),
#ifdef SCRIM_HAS_PYTHON
        scrim_engine_python(),
#endif
    };
    scrim_sim_options all = options ? *options : SCRIM_SIM_OPTIONS(.tick_rate = 0);
    all.engines = engines;
    all.engine_count = SC_COUNT(engines);
    all.user = t;
    all.on_event = note_event;
    *t->events = 0;
    scrim_error error;
    assert_int_equal(test_world_try(&t->world, context, layers), SCRIM_OK);
    if (scrim_sim_create(t->world.world, &all, &t->sim, &error) != SCRIM_OK)
        fail_msg("%s", error.message);
}

void test_sim_close(test_sim *t)
{
    scrim_sim_release(t->sim);
    test_world_close(&t->world);
}

void test_sim_run(test_sim *t, double seconds)
{
    scrim_error error;
    for (double end = scrim_sim_time(t->sim) + seconds - 1e-6; scrim_sim_time(t->sim) < end;
         *t->world.heard = 0)
        if (scrim_sim_step(t->sim, &error) != SCRIM_OK)
            fail_msg("%s", error.message);
}

double test_port(test_sim *t, const char *port)
{
    scrim_error error;
    double value = NAN;
    if (scrim_sim_get(t->sim, port, &value, &error) != SCRIM_OK)
        fail_msg("%s", error.message);
    return value;
}

void test_set_port(test_sim *t, const char *port, double value, double seconds)
{
    scrim_error error;
    if (scrim_sim_set(t->sim, port, value, seconds, &error) != SCRIM_OK)
        fail_msg("%s", error.message);
}

const char *test_faults(test_sim *t)
{
    const scrim_diagnostic *d;
    *t->faults = 0;
    for (size_t i = 0; (d = scrim_sim_diagnostic(t->sim, i)); i++)
        snprintf(t->faults + strlen(t->faults), sizeof t->faults - strlen(t->faults), "%s %s: %s\n", d->code,
                 d->path, d->message);
    return t->faults;
}

double test_cell(const char *file, const char *time, size_t column)
{
    char line[1024], *at = line;
    FILE *csv = fopen(file, "r");
    bool found = false;
    while (csv && !found && fgets(line, sizeof line, csv))
        found = strncmp(line, time, strlen(time)) == 0 && line[strlen(time)] == ',';
    if (csv)
        fclose(csv);
    while (found && column--)
        at += strcspn(at, ",") + 1;
    return found ? strtod(at, NULL) : (double)NAN;
}

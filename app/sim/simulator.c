#include "simulator.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/os.h"
#include "edit/dispatch.h"

enum { MOST_MS_AT_A_TIME = 20 }; /* of ticking, before clients are heard again */

/* None of these opens, saves or closes anything, or reaches the simulation that the script is in. */
static bool is_for_scripts(const char *method)
{
    static const char *const allowed[] = {"document.apply",    "document.undo", "document.redo",
                                          "document.describe", "document.text", "document.resolve",
                                          "proposal.create",   "proposal.list", "prim.",
                                          "attribute.",        "relationship.", "entity.",
                                          "rpc.discover"};
    for (size_t i = 0; i < SC_COUNT(allowed); i++)
        if (strncmp(method, allowed[i], strlen(allowed[i])) == 0)
            return true;
    return false;
}

static scrim_status call_for_script(void *user, const char *method, const char *params, scrim_writer writer,
                                    scrim_error *error)
{
    app_simulator *s = user;
    if (!is_for_scripts(method))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "a script may not call %s", method);
    sc_arena arena = SC_ARENA(s->service->context);
    const sc_json_value *parameters;
    sc_text result;
    sc_text_init(&result, s->service->context);
    bool done = sc_json_read(&arena, sc_str_from(params), &parameters, error) == SCRIM_OK &&
                !edit_invoke(&s->scripts, method, sc_json_is(parameters, SC_JSON_OBJECT) ? parameters : NULL,
                             &result, error)
                     .code &&
                writer.write(writer.user, result.data, result.size);
    sc_text_release(&result);
    sc_arena_release(&arena);
    return done ? SCRIM_OK : SCRIM_ERROR_ARGUMENT;
}

static void keep_event(void *user, const scrim_sim_event *event)
{
    app_simulator *s = user;
    app_kept_event *kept = &s->events[s->event_count++ % APP_EVENTS_KEPT];
    *kept = (app_kept_event){.time = event->time, .prim = event->prim};
    snprintf(kept->name, sizeof kept->name, "%s", event->name);
    snprintf(kept->severity, sizeof kept->severity, "%s", event->severity);
    snprintf(kept->text, sizeof kept->text, "%s", event->text);
    if (s->on_event)
        s->on_event(s->user, event);
}

scrim_status app_simulator_join(app_simulator *simulator, edit_service *service, scrim_error *error)
{
    *simulator = (app_simulator){.service = service, .scripts = {.service = service}, .speed = 1};
    return edit_service_add(service, (edit_group){app_sim_methods, simulator}, error);
}

static uint64_t mount_of(const app_simulator *s)
{
    const scrim_projection *mount = scrim_world_mount(s->service->world);
    return mount && scrim_projection_describe(mount)->document ? scrim_projection_describe(mount)->id : 0;
}

scrim_status app_simulator_start(app_simulator *simulator, scrim_error *error)
{
    const scrim_engine *engines[] = {
#ifdef SCRIM_HAS_ODE
        scrim_engine_ode(),
#endif
#ifdef SCRIM_HAS_LUA
        scrim_engine_lua(),
#endif
#ifdef SCRIM_HAS_MODELICA
        scrim_engine_modelica(),
#endif
#ifdef SCRIM_HAS_PYTHON
        scrim_engine_python(),
#endif
        NULL};
    if (simulator->sim && simulator->mount == mount_of(simulator))
        return SCRIM_OK;
    app_simulator_stop(simulator);
    if (!(simulator->mount = mount_of(simulator)))
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "nothing is mounted; world.mount comes first");
    const app_sim_flags *flags = &simulator->service->options->sim;
    scrim_sim_options options =
        SCRIM_SIM_OPTIONS(.engines = engines, .engine_count = SC_COUNT(engines) - 1,
                          .tick_rate = flags->tick_rate, .allow_native = flags->allow_native,
                          .lenient = flags->lenient, .cache = flags->cache, .user = simulator,
                          .on_event = keep_event, .call = call_for_script);
    return scrim_sim_create(simulator->service->world, &options, &simulator->sim, error);
}

void app_simulator_stop(app_simulator *simulator)
{
    scrim_sim_release(simulator->sim);
    simulator->sim = NULL;
    simulator->playing = false;
    simulator->failure.status = SCRIM_OK;
}

/* A simulation that cannot keep up runs slow, and does not catch up later. */
int app_simulator_idle(app_simulator *simulator)
{
    app_simulator *s = simulator;
    if (s->sim && s->mount != mount_of(s))
        app_simulator_stop(s);
    double start = sc_os_milliseconds(), now = start;
    bool ticks = s->playing && s->due_ms <= start;
    while (s->playing && s->due_ms <= now && now < start + MOST_MS_AT_A_TIME) {
        s->playing = scrim_sim_step(s->sim, &s->failure) == SCRIM_OK;
        now = sc_os_milliseconds();
        s->due_ms = fmax(s->due_ms + 1000 / (s->service->options->sim.tick_rate * s->speed),
                         now - 5 * MOST_MS_AT_A_TIME);
    }
    if (ticks) {
        edit_service_settle(s->service);
        edit_service_notify(s->service);
    }
    int wait = edit_service_idle(s->service);
    return s->playing ? (int)fmax(0, fmin(wait, ceil(s->due_ms - now))) : wait;
}

int app_claim_standard_output(void)
{
    int real = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (real >= 0 && nowhere >= 0)
        dup2(nowhere, STDOUT_FILENO);
    if (nowhere >= 0)
        close(nowhere);
    return real >= 0 ? real : STDOUT_FILENO;
}

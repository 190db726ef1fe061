/* Methods that play, pause and step the mount, and reach its ports. */
#include "base/os.h"
#include "simulator.h"

enum { MOST_TICKS = 1000000 }; /* in one call, during which no other is answered */

static scrim_status put_state(edit_call *call)
{
    const app_simulator *s = call->state;
    edit_service_settle(call->service);
    edit_put_string(&call->result, "state", !s->sim ? "stopped" : s->playing ? "playing" : "paused");
    edit_put_number(&call->result, "time", s->sim ? scrim_sim_time(s->sim) : 0);
    edit_put_string(&call->result, "failure", s->failure.status ? s->failure.message : NULL);
    sc_json_begin_array(sc_json_key(&call->result, "diagnostics"));
    for (size_t i = 0; s->sim && scrim_sim_diagnostic(s->sim, i); i++)
        edit_write_diagnostic(&call->result, scrim_sim_diagnostic(s->sim, i));
    sc_json_end_array(&call->result);
    return SCRIM_OK;
}

static scrim_status start(edit_call *call)
{
    scrim_projection *mount = scrim_world_mount(call->service->world);
    if (call->document && (!mount || scrim_projection_describe(mount)->document != call->document))
        SC_TRY(scrim_world_project(call->service->world, call->document, NULL, &mount, &call->error));
    return app_simulator_start(call->state, &call->error);
}

static scrim_status play(edit_call *call)
{
    app_simulator *s = call->state;
    double speed = edit_number(call, "speed", 1);
    if (!(speed > 0))
        return sc_fail(&call->error, SCRIM_ERROR_ARGUMENT, "the speed must be above 0");
    SC_TRY(start(call));
    s->speed = speed;
    s->due_ms = sc_os_milliseconds();
    s->playing = true;
    s->failure.status = SCRIM_OK;
    return put_state(call);
}

static scrim_status pause_playing(edit_call *call)
{
    ((app_simulator *)call->state)->playing = false;
    return put_state(call);
}

static scrim_status step(edit_call *call)
{
    app_simulator *s = call->state;
    uint64_t ticks = edit_count(call, "ticks", 1);
    if (ticks > MOST_TICKS)
        return sc_fail(&call->error, SCRIM_ERROR_LIMIT, "one call runs at most %d ticks", MOST_TICKS);
    SC_TRY(start(call));
    s->playing = false;
    while (ticks--)
        SC_TRY(scrim_sim_step(s->sim, &call->error));
    return put_state(call);
}

static scrim_status stop(edit_call *call)
{
    app_simulator_stop(call->state);
    return put_state(call);
}

static scrim_status describe(edit_call *call)
{
    const app_simulator *s = call->state;
    uint64_t oldest = s->event_count - SC_MIN(s->event_count, APP_EVENTS_KEPT);
    sc_json_begin_array(sc_json_key(&call->result, "events"));
    for (uint64_t i = SC_MAX(oldest, edit_count(call, "since", 0)); i < s->event_count; i++) {
        const app_kept_event *event = &s->events[i % APP_EVENTS_KEPT];
        sc_json_begin_object(&call->result);
        edit_put_number(&call->result, "time", event->time);
        edit_put_string(&call->result, "prim", event->prim);
        edit_put_string(&call->result, "name", event->name);
        edit_put_string(&call->result, "severity", event->severity);
        edit_put_string(&call->result, "text", event->text);
        sc_json_end_object(&call->result);
    }
    sc_json_end_array(&call->result);
    edit_put_count(&call->result, "event_count", s->event_count);
    return put_state(call);
}

/* Reading a port must not be what starts programs. */
static scrim_status running(edit_call *call, scrim_sim **sim)
{
    *sim = ((app_simulator *)call->state)->sim;
    return *sim ? SCRIM_OK
                : sc_fail(&call->error, SCRIM_ERROR_NOT_FOUND,
                          "nothing is being simulated; sim.play or sim.step comes first");
}

static scrim_status list_ports(edit_call *call)
{
    scrim_sim *sim;
    const char *name;
    size_t count = 0;
    SC_TRY(running(call, &sim));
    sc_json_begin_array(sc_json_key(&call->result, "ports"));
    for (; (name = scrim_sim_port(sim, count)); count++)
        if (edit_in_page(call, count))
            sc_json_string(&call->result, name);
    sc_json_end_array(&call->result);
    edit_put_count(&call->result, "count", count);
    return SCRIM_OK;
}

static scrim_status get(edit_call *call)
{
    scrim_sim *sim;
    double value;
    SC_TRY(running(call, &sim));
    SC_TRY(scrim_sim_get(sim, edit_string(call, "port"), &value, &call->error));
    edit_put_number(&call->result, "value", value);
    edit_put_number(&call->result, "time", scrim_sim_time(sim));
    return SCRIM_OK;
}

static scrim_status set(edit_call *call)
{
    scrim_sim *sim;
    SC_TRY(running(call, &sim));
    return scrim_sim_set(sim, edit_string(call, "port"), edit_number(call, "value", 0),
                         edit_number(call, "seconds", 0), &call->error);
}

/* clang-format off */
#define DOC EDIT_TAKES("doc", DOCUMENT, "A document to mount first, unless it is the mount.")
#define PORT EDIT_NEEDS("port", STRING, "Such as /Lander.position_y or /Lander.inputs:force_y.")
#define STATE "state (stopped, paused or playing), time, failure, diagnostics."

const edit_method app_sim_methods[] = {
    {"sim.play", play, EDIT_WRITES, "Runs the mount in real time, starting its programs if need be.", STATE,
     {DOC, EDIT_TAKES("speed", NUMBER, "Simulated seconds in a real one. The default is 1.")}},
    {"sim.pause", pause_playing, EDIT_WRITES, "Holds the simulation where it is.", STATE, {{0}}},
    {"sim.step", step, EDIT_WRITES, "Runs some ticks, and pauses.", STATE,
     {DOC, EDIT_TAKES("ticks", COUNT, "The default is 1; 0 only starts the programs.")}},
    {"sim.stop", stop, EDIT_WRITES, "Ends the simulation, and puts bodies back.", STATE, {{0}}},
    {"sim.describe", describe, EDIT_READS, "Gives the simulation's state and its latest events.",
     "events, event_count; " STATE, {EDIT_TAKES("since", COUNT, "An earlier event_count.")}},
    {"sim.ports", list_ports, EDIT_READS, "Lists the declared and built-in ports.", "ports, count.",
     {EDIT_PAGE}},
    {"sim.get", get, EDIT_READS, "Reads a port.", "value, time.", {PORT}},
    {"sim.set", set, EDIT_WRITES, "Overrides an input for a while.", "Nothing.",
     {PORT, EDIT_NEEDS("value", NUMBER, "In SI units."),
      EDIT_TAKES("seconds", NUMBER, "Simulated ones. The default is 2; below 0 ends an override.")}},
    {0}};
/* clang-format on */

#include "sim/sim.h"

#include "base/error.h"
#include "document/listener.h"
#include "stage/notice.h"

sc_projection *sc_sim_mount(const sc_sim *sim)
{
    sc_projection *mount = scrim_world_mount(sim->world);
    return mount && mount->info.id == sim->mount ? mount : NULL;
}

uint64_t sc_sim_document(const scrim_sim *sim)
{
    return sim->document ? scrim_document_describe(sim->document)->id : 0;
}

double scrim_sim_time(const scrim_sim *sim)
{
    return (double)sim->tick / sim->options.tick_rate;
}

static bool starts_with_any(const sc_sim *sim, sc_token name, const char *const *prefixes)
{
    while (*prefixes && !sc_name_starts(&sim->reader, name, *prefixes))
        prefixes++;
    return *prefixes;
}

static void hear_value(sc_sim *sim, sc_path path, sc_token name)
{
    static const char *const of_wiring[] = {
        "inputs:", "outputs:", "connectors:", "lunco:", "info:", "collection:", NULL};
    static const char *const of_physics[] = {
        "physics:", "physx", "drive:", "limit:", "collection:", "material:binding", NULL};
    const sc_physics *physics = sim->bodies->physics;
    const sc_prim *prim = sc_stage_find(sim->reader.stage, path).prim;
    if (sc_name_starts(&sim->reader, name, "xformOp") && sc_map_find(&physics->reach, path)) {
        sim->rebuild |= !sc_physics_find(physics, SC_FEATURE_BODY, path);
        (void)SC_PUSH(sim->context, &sim->moved, path);
    } else if (starts_with_any(sim, name, of_physics) || path == SC_PATH_ROOT) {
        sim->rebuild = true;
    } else if (starts_with_any(sim, name, of_wiring)) {
        sim->rewire |= !prim || !sc_is_shading_prim(&sim->reader, prim);
    } else if (name && !sc_is_inherited(sim->context, name)) {
        sim->rebuild |= sc_physics_find(physics, SC_FEATURE_COLLIDER, path) != NULL;
    }
    if (starts_with_any(sim, name,
                        (const char *const[]){"physics:velocity", "physics:angularVelocity", NULL}))
        (void)SC_PUSH(sim->context, &sim->pushed, path);
}

static bool holds_physics(const sc_sim *sim, sc_path path)
{
    const sc_stage *stage = sim->reader.stage;
    for (sc_prim_at at = sc_stage_find(stage, path);
         at.prim && sc_path_has_prefix(sim->context, at.path, path); at = sc_stage_next(stage, at, true))
        if (sc_prim_features(sim->context, at.prim) >> SC_FEATURE_PHYSICS_SCENE)
            return true;
    return sc_map_find(&sim->bodies->physics->reach, path);
}

/* An edit may come from a script in the middle of a tick, so it is only noted. */
static void hear_change(void *user, const sc_notice *notice)
{
    sc_sim *sim = user;
    if (!notice || notice->everything || !sim->bodies) {
        sim->rebuild = true;
        return;
    }
    sim->rewire |= notice->resynced.count > 0;
    for (size_t i = 0; i < notice->resynced.count && !sim->rebuild; i++)
        sim->rebuild = holds_physics(sim, notice->resynced.data[i]);
    for (size_t i = 0; i < notice->info.count; i++)
        hear_value(sim, notice->info.data[i].prim, notice->info.data[i].property);
}

static void hear_close(void *user)
{
    ((sc_sim *)user)->document = NULL;
}

static scrim_status load_mount(sc_sim *sim, scrim_error *error)
{
    sc_projection *mount = sc_sim_mount(sim);
    if (!mount || !sim->document)
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "the mount that was being simulated has closed");
    sc_projection_sync(mount, SIZE_MAX);
    if (mount->info.failure)
        return sc_fail(error, mount->failure.status, "%s", mount->info.failure);
    sim->units = mount->units;
    return SCRIM_OK;
}

static scrim_status take_edits(sc_sim *sim, scrim_error *error)
{
    SC_TRY(load_mount(sim, error));
    bool rebuild = sim->rebuild, rewire = sim->rewire || rebuild, moves = sim->moved.count;
    if (rebuild)
        SC_TRY(sc_bodies_build(sim, error));
    sim->rebuild = sim->rewire = false;
    sc_bodies_take_moves(sim);
    if (rewire)
        sc_wiring_build(sim);
    if (rebuild || moves)
        sc_bodies_show(sim);
    sc_arena_reset(&sim->scratch);
    return SCRIM_OK;
}

/* Does nothing when a script is calling. A failure leaves all to be built again. */
static scrim_status catch_up(sc_sim *sim, scrim_error *error)
{
    unsigned mark = sc_mark(sim->context);
    if (sim->busy)
        return SCRIM_OK;
    sim->busy = true;
    scrim_status status = sc_check(sim->context, mark, take_edits(sim, error), error);
    sim->busy = false;
    sim->rebuild |= status != SCRIM_OK;
    return status;
}

static void set_clock(sc_sim *sim)
{
    sim->reader.time =
        sim->start_time + scrim_sim_time(sim) * sc_stage_time_codes_per_second(sim->reader.stage);
    sim->stamp++;
}

scrim_status scrim_sim_step(scrim_sim *sim, scrim_error *error)
{
    if (sim->busy)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "a simulation cannot be stepped from within its own tick");
    SC_TRY(catch_up(sim, error));
    unsigned mark = sc_mark(sim->context);
    sim->busy = true;
    sc_bodies_follow_drives(sim);
    sc_events_deliver(sim); /* those of programs that have just started */
    sc_wires_carry(sim);
    sc_triggers_check(sim);
    sc_wires_act(sim);
    sc_programs_step(sim);
    sim->tick++;
    set_clock(sim);
    if (sim->document && sc_sim_mount(sim)) {
        sc_bodies_step(sim);
        scrim_projection_set_time(sc_sim_mount(sim), sim->reader.time);
        sc_bodies_show(sim);
    }
    sim->stamp++;
    sc_events_deliver(sim);
    sim->busy = false;
    sc_arena_reset(&sim->scratch);
    return sc_check(sim->context, mark, SCRIM_OK, error);
}

static scrim_status take_options(sc_sim *sim, scrim_error *error)
{
    scrim_sim_options *o = &sim->options;
    o->tick_rate = o->tick_rate == 0 ? 60 : o->tick_rate;
    if (!(o->tick_rate >= 1 && o->tick_rate <= 10000))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "the tick rate must be from 1 to 10,000");
    o->engines =
        o->engine_count ? sc_arena_copy(&sim->arena, o->engines, o->engine_count, sizeof *o->engines) : NULL;
    o->cache = o->cache ? sc_arena_str(&sim->arena, sc_str_from(o->cache)).data : NULL;
    if (o->engine_count && !o->engines)
        return SCRIM_ERROR_MEMORY;
    for (size_t i = 0; i < o->engine_count; i++)
        sim->solver = o->engines[i]->solver ? o->engines[i]->solver : sim->solver;
    return SCRIM_OK;
}

static scrim_status start(sc_sim *sim, const sc_projection *mount, scrim_error *error)
{
    SC_TRY(take_options(sim, error));
    if (mount->info.document &&
        !sc_document_listen(mount->info.document, (sc_listener){hear_change, hear_close, sim}))
        return SCRIM_ERROR_MEMORY;
    sim->document = mount->info.document;
    SC_TRY(load_mount(sim, error));
    double first = sc_projection_default_time(mount);
    sim->start_time = isfinite(first) ? first : 0;
    sim->reader = (sc_reader){mount->stage, 0, &sim->scratch, &sim->diagnostics};
    set_clock(sim);
    return catch_up(sim, error);
}

scrim_status scrim_sim_create(scrim_world *world, const scrim_sim_options *options, scrim_sim **sim,
                              scrim_error *error)
{
    if (sim)
        *sim = NULL;
    const sc_projection *mount = world ? scrim_world_mount(world) : NULL;
    if (!mount || !sim)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "scrim_sim_create needs a world with a mount and a place for its result");
    scrim_context *context = world->context;
    scrim_sim_options given;
    SC_TRY(SC_COPY_SIZED(scrim_sim_options, &given, options, error));
    unsigned mark = sc_mark(context);
    sc_sim *made = sc_alloc(context, sizeof *made);
    if (made)
        *made = (sc_sim){.context = context,
                         .options = given,
                         .arena = SC_ARENA(context),
                         .scratch = SC_ARENA(context),
                         .event_texts = SC_ARENA(context),
                         .world = world,
                         .mount = mount->info.id,
                         .diagnostics = SC_DIAGNOSTICS(context),
                         .rebuild = true};
    scrim_status status =
        sc_check(context, mark, made ? start(made, mount, error) : SCRIM_ERROR_MEMORY, error);
    if (status == SCRIM_OK)
        *sim = made;
    else
        scrim_sim_release(made);
    return status;
}

void scrim_sim_release(scrim_sim *sim)
{
    if (!sim)
        return;
    scrim_context *context = sim->context;
    sim->busy = true;
    sc_programs_release(sim);
    sc_events_deliver(sim);
    if (sim->document)
        sc_document_unlisten(sim->document, sim);
    sc_bodies_release(sim);
    if (sc_sim_mount(sim))
        scrim_projection_set_time(sc_sim_mount(sim), NAN);
    sc_wiring_release(context, &sim->wiring);
    SC_VEC_FREE(context, &sim->events);
    SC_VEC_FREE(context, &sim->moved);
    SC_VEC_FREE(context, &sim->pushed);
    sc_diagnostics_release(&sim->diagnostics);
    sc_arena_release(&sim->event_texts);
    sc_arena_release(&sim->scratch);
    sc_arena_release(&sim->arena);
    sc_free(context, sim, sizeof *sim);
}

static scrim_status find_port(sc_sim *sim, const char *text, bool to_write, uint32_t *terminal,
                              scrim_error *error)
{
    scrim_context *context = sim->context;
    SC_TRY(catch_up(sim, error));
    sc_path path = sc_path_parse(context, sc_str_from(text)), prim = sc_path_parent(context, path);
    if (!sc_path_is(context, path, SC_PATH_PROPERTY) || sc_path_get(context, path)->flags || !sim->document)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "\"%s\" does not name a port, as /Prim.name does",
                       text ? text : "");
    sc_str name = sc_token_str(context, sc_path_name(context, path));
    *terminal = sc_terminal_at(sim, path);
    for (int is_input = to_write; *terminal == SC_NONE && is_input < 2; is_input++)
        *terminal = sc_terminal_at(sim, sc_port_path(context, prim, is_input, name));
    if (*terminal != SC_NONE && (!to_write || sim->wiring.terminals.data[*terminal].is_input))
        return SCRIM_OK;
    if (!sc_stage_find(sim->reader.stage, prim).prim)
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s: there is no such prim", text);
    return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s: the prim has no such %s", text,
                   to_write ? "input" : "port");
}

scrim_status scrim_sim_get(scrim_sim *sim, const char *port, double *value, scrim_error *error)
{
    uint32_t terminal = SC_NONE;
    SC_TRY(find_port(sim, port, false, &terminal, error));
    *value = sc_terminal_value(sim, terminal);
    return SCRIM_OK;
}

scrim_status scrim_sim_set(scrim_sim *sim, const char *port, double value, double seconds, scrim_error *error)
{
    uint32_t index = SC_NONE;
    if (!isfinite(value) || isnan(seconds))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "%s: a port takes only finite numbers", port ? port : "");
    SC_TRY(find_port(sim, port, true, &index, error));
    sc_terminal *terminal = &sim->wiring.terminals.data[index];
    if (terminal->compiled || (terminal->variable && terminal->variable->fixed))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "%s: the model takes it only as it starts, so edit the attribute instead", port);
    terminal->forced = value;
    terminal->forced_until = scrim_sim_time(sim) + (seconds == 0 ? 2 : seconds);
    terminal->value = seconds >= 0 ? value : terminal->value;
    sim->stamp++;
    return SCRIM_OK;
}

static int path_order(const void *a, const void *b, void *context)
{
    return sc_path_compare(context, *(const sc_path *)a, *(const sc_path *)b);
}

const char *scrim_sim_port(scrim_sim *sim, size_t index)
{
    sc_wiring *w = &sim->wiring;
    if (catch_up(sim, NULL) != SCRIM_OK || !sim->document)
        return NULL;
    if (!w->listed.count) {
        for (size_t i = 0; i < w->port_owners.count; i++)
            sc_builtins_list(sim, w->port_owners.data[i]);
        for (size_t i = 0; i < w->terminals.count; i++)
            if (w->terminals.data[i].declared)
                (void)SC_PUSH(sim->context, &w->listed, w->terminals.data[i].path);
        w->listed.count =
            sc_sort_distinct(w->listed.data, w->listed.count, sizeof(sc_path), path_order, sim->context);
    }
    return index < w->listed.count ? sc_path_text(sim->context, w->listed.data[index]) : NULL;
}

const scrim_diagnostic *scrim_sim_diagnostic(const scrim_sim *sim, size_t index)
{
    return index < sim->diagnostics.items.count ? &sim->diagnostics.items.data[index] : NULL;
}

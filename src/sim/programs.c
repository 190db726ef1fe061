/* A program that is the same after an edit runs on, or stays failed. Any other is stopped, and started
 * afresh. */
#include "base/error.h"
#include "sim/sim.h"

enum { LONGEST_PERIOD = 10 }; /* ticks */

/* The one place that says what may reach the machine. */
static const struct dialect {
    const char *extension, *title, *engine;
    bool native, is_script;
    double period; /* seconds, unless it is authored */
} dialects[] = {{"lua", "Lua", "Lua", false, true, 0},
                {"py", "Python", "Python", true, true, 0.1},
                {"mo", "Modelica", "Modelica", true, false, 0.1},
                {"fmu", "An FMU", "Modelica", true, false, 0.1},
                {"rhai", "Rhai", NULL, false, true, 0},
                {"btxml", "A behaviour tree", NULL, false, true, 0}};

static void report_failure(sc_sim *sim, sc_running *r, const scrim_error *error)
{
    SC_SIM_FAULT(sim, "program-failed", r->program.prim, "%s", error->message);
    r->failed = true;
    for (size_t i = 0; i < r->program.variable_count; i++) {
        r->program.variables[i].value = NAN;
        r->program.variables[i].known = false;
    }
}

static void stop(sc_sim *sim, sc_running *r)
{
    scrim_error error;
    if (r->started && r->language->stop(&r->program, !r->failed, &error) != SCRIM_OK)
        report_failure(sim, r, &error);
    r->started = false;
}

static void settle(sc_sim *sim, sc_running *r, scrim_status status, const scrim_error *error)
{
    sim->stamp++;
    if (status == SCRIM_OK)
        return;
    report_failure(sim, r, error);
    stop(sim, r);
}

static void discard(sc_sim *sim, sc_running *r)
{
    sc_arena_release(&r->arena);
    sc_free(sim->context, r, sizeof *r);
}

static bool choose_language(sc_sim *sim, sc_running *r, sc_str extension, double *period)
{
    const struct dialect *d = dialects;
    while (d < dialects + SC_COUNT(dialects) && !sc_str_equal(extension, sc_str_from(d->extension)))
        d++;
    sc_path prim = r->program.prim;
    if (d == dialects + SC_COUNT(dialects)) {
        SC_SIM_FAULT(sim, "unsupported-program", prim, "\".%s\" names no language, so it does not run",
                     extension.data);
        return false;
    }
    for (size_t i = 0; d->engine && i < sim->options.engine_count; i++)
        if (strcmp(sim->options.engines[i]->name, d->engine) == 0)
            r->language = sim->options.engines[i]->language;
    bool forbidden = d->native && !sim->options.allow_native;
    if (!d->engine)
        SC_SIM_FAULT(sim, "unsupported-program", prim, "%s is not supported, so it does not run", d->title);
    else if (forbidden)
        SC_SIM_FAULT(sim, "native-program", prim,
                     "%s can reach this machine, so it runs only if native programs are allowed", d->title);
    else if (!r->language)
        SC_SIM_FAULT(sim, "missing-engine", prim, "%s is not built in, so it does not run", d->engine);
    r->is_script = d->is_script;
    *period = d->period;
    return r->language && !forbidden;
}

static bool read_period(sc_sim *sim, sc_running *r, sc_targets prims, double usual)
{
    double rate = sim->options.tick_rate,
           otherwise = fmax(1, fmin(round(usual * rate), LONGEST_PERIOD)) / rate;
    for (uint32_t i = 0; i < prims.count; i++) {
        const sc_prim *prim = sc_stage_find(sim->reader.stage, prims.items[i]).prim;
        double ticks =
            sc_read_named_number(&sim->reader, prim, "lunco:program:communicationPeriod", otherwise) * rate;
        if (!(fabs(ticks - round(ticks)) < 0.01 && ticks > 0.5 && ticks < LONGEST_PERIOD + 0.5)) {
            SC_SIM_FAULT(sim, "bad-program", prims.items[i],
                         "the communication period must be 1 to %d whole ticks", LONGEST_PERIOD);
            return false;
        }
        if (i && r->period != (uint64_t)round(ticks)) {
            SC_SIM_FAULT(sim, "bad-network", r->program.prim,
                         "its members have different communication periods");
            return false;
        }
        r->period = (uint64_t)round(ticks);
    }
    return true;
}

bool sc_read_program_file(sc_sim *sim, sc_path prim, const sc_program_source *source, sc_arena *arena,
                          sc_token *file, sc_str *text)
{
    sc_assets *assets = sim->reader.stage->assets;
    sc_blob *blob = NULL;
    scrim_error error;
    *file = sc_assets_resolve(assets, source->anchor, source->text, &sim->diagnostics);
    if (!*file) {
        sc_absence why = sc_assets_absence(assets, source->anchor, source->text);
        SC_SIM_FAULT(sim, why.code, prim, "the program @%s@ %s", source->text.data, why.words);
        return false;
    }
    if (sc_assets_open(assets, *file, &blob, &error) != SCRIM_OK) {
        SC_SIM_FAULT(sim, "bad-program", prim, "%s", error.message);
        return false;
    }
    sc_str bytes = {sc_blob_bytes(blob).data, sc_blob_bytes(blob).size};
    *text = sc_arena_str(
        arena, sc_str_starts(bytes, SC_STR("\xEF\xBB\xBF")) ? sc_str_slice(bytes, 3, bytes.size) : bytes);
    *file = sc_assets_absolute(assets, *file);
    sc_blob_release(blob);
    return text->data;
}

void sc_add_variable(sc_sim *sim, sc_variable_list *variables, uint32_t terminal, sc_token name)
{
    const sc_terminal *t = &sim->wiring.terminals.data[terminal];
    sc_variable variable = {
        .port = t->path, .name = name, .is_input = t->is_input, .wired = t->source_count > 0, .value = NAN};
    (void)SC_PUSH(sim->context, variables, variable);
}

static void add_own_ports(sc_sim *sim, sc_path prim, sc_variable_list *variables)
{
    for (uint32_t i = 0; i < sim->wiring.terminals.count; i++) {
        const sc_terminal *t = &sim->wiring.terminals.data[i];
        bool is_own = (t->declared || !t->builtin.kind) && (t->is_input || !t->source_count);
        if (is_own && sc_path_parent(sim->context, t->path) == prim)
            sc_add_variable(sim, variables, i,
                            sc_token_from(sim->context, sc_port_name(sim->context, t->path)));
    }
}

static bool plan_single(sc_sim *sim, sc_running *r, sc_variable_list *variables)
{
    sc_program *p = &r->program;
    sc_program_source source =
        sc_program_source_read(&sim->reader, sc_stage_find(sim->reader.stage, p->prim).prim);
    double period;
    if (source.form == SC_PROGRAM_ID)
        SC_SIM_WARN(sim, "unsupported-program", p->prim, "there is no built-in program named \"%s\"",
                    source.text.data);
    else if (!source.text.size)
        SC_SIM_FAULT(sim, "bad-program", p->prim, "it has no source, so it does not run");
    if (source.form == SC_PROGRAM_ID || !source.text.size ||
        !choose_language(sim, r, source.language, &period) ||
        !read_period(sim, r, (sc_targets){&p->prim, 1}, period))
        return false;
    p->class_name = source.class_name;
    if (source.form == SC_PROGRAM_CODE)
        p->source = sc_arena_str(&r->arena, source.text);
    else if (!sc_read_program_file(sim, p->prim, &source, &r->arena, &p->file, &p->source))
        return false;
    add_own_ports(sim, p->prim, variables);
    if (!r->is_script && !variables->count)
        SC_SIM_WARN(sim, "bad-program", p->prim, "it has no ports, so the model is not stepped");
    return p->source.data && (r->is_script || variables->count);
}

static bool plan_wrench(sc_sim *sim, sc_running *r, sc_targets actuators, sc_variable_list *variables)
{
    r->language = &sc_wrench_language;
    r->is_script = true;
    r->period = 1;
    r->program.parts = sc_arena_copy(&r->arena, actuators.items, actuators.count, sizeof(sc_path));
    r->program.part_count = actuators.count;
    r->program.source = SC_STR("");
    add_own_ports(sim, r->program.prim, variables);
    return r->program.parts;
}

static bool plan_network(sc_sim *sim, sc_running *r, sc_targets members, sc_variable_list *variables)
{
    sc_path root = r->program.prim;
    sc_str kind =
        sc_read_named_text(&sim->reader, sc_stage_find(sim->reader.stage, root).prim, "lunco:synthesizer");
    double period;
    sc_targets actuators = sc_network_actuators(&sim->reader, sc_stage_find(sim->reader.stage, root));
    if (actuators.count && (!members.count || sc_str_equal(kind, SC_STR("actuator-wrench"))))
        return plan_wrench(sim, r, actuators, variables);
    if (kind.size && !sc_str_equal(kind, SC_STR("acausal-network"))) {
        SC_SIM_FAULT(sim, "unsupported-program", root,
                     "the synthesizer \"%s\" is unknown or has no actuators, so it does not run", kind.data);
        return false;
    }
    if (!members.count)
        SC_SIM_FAULT(sim, "bad-network", root, "it has no programs among its components, so it does not run");
    return members.count && choose_language(sim, r, SC_STR("mo"), &period) &&
           read_period(sim, r, members, period) && sc_network_write(sim, root, members, r, variables);
}

static void sign(sc_running *r)
{
    const sc_program *p = &r->program;
    const uint64_t facts[] = {p->prim, p->file, p->class_name, r->period};
    sc_digest_add(&r->signature, facts, sizeof facts);
    sc_digest_add(&r->signature, p->source.data, p->source.size);
    for (size_t i = 0; !r->is_script && i < p->variable_count; i++)
        sc_digest_add(&r->signature, (const uint32_t[]){p->variables[i].port, p->variables[i].wired},
                      sizeof(uint32_t[2]));
}

/* `members` is NULL unless the prim is a network's root. */
static void plan(sc_sim *sim, sc_path prim, const sc_targets *members)
{
    sc_running *r = sc_alloc(sim->context, sizeof *r);
    if (!r)
        return;
    *r = (sc_running){.program = {sim, sim->context, &sim->options, .prim = prim},
                      .arena = SC_ARENA(sim->context)};
    sc_variable_list variables = {0};
    bool runs = members ? plan_network(sim, r, *members, &variables) : plan_single(sim, r, &variables);
    r->program.variables = SC_ARRAY(&r->arena, sc_variable, variables.count);
    for (size_t i = 0; r->program.variables && i < variables.count; i++)
        r->program.variables[r->program.variable_count++] = variables.data[i];
    SC_VEC_FREE(sim->context, &variables);
    if (runs && r->program.variables && SC_PUSH(sim->context, &sim->programs, r))
        sign(r);
    else
        discard(sim, r);
}

static void plan_all(sc_sim *sim)
{
    const sc_wiring *w = &sim->wiring;
    sc_targets programs = {w->programs.data, (uint32_t)w->programs.count};
    sc_map taken = {0};
    for (size_t i = 0; i < w->networks.count; i++) {
        sc_targets members;
        sc_path root = w->networks.data[i], missing;
        if (sc_network_members(&sim->reader, sc_stage_find(sim->reader.stage, root), programs, &members,
                               &missing))
            plan(sim, root, &members);
        else if (missing)
            SC_SIM_FAULT(sim, "bad-network", root, "its component <%s> does not exist, so it does not run",
                         sc_path_text(sim->context, missing));
        else
            SC_SIM_FAULT(sim, "bad-network", root, "it lacks CollectionAPI:components, so it does not run");
        for (uint32_t k = 0; k < members.count; k++)
            (void)sc_map_insert(sim->context, &taken, members.items[k]);
    }
    for (uint32_t i = 0; i < programs.count; i++)
        if (!sc_map_find(&taken, programs.items[i]))
            plan(sim, programs.items[i], NULL);
    sc_map_release(sim->context, &taken);
}

static sc_terminal *terminal_of(sc_sim *sim, const sc_variable *variable)
{
    return &sim->wiring.terminals.data[sc_terminal_at(sim, variable->port)];
}

static bool is_same(sc_sim *sim, const sc_running *old, const sc_running *r)
{
    if (memcmp(&old->signature, &r->signature, sizeof r->signature) != 0)
        return false;
    for (size_t i = 0; !r->is_script && i < r->program.variable_count; i++) {
        const sc_variable *was = &old->program.variables[i];
        if (was->fixed && memcmp(&was->value, &terminal_of(sim, was)->constant, sizeof(double)) != 0)
            return false;
    }
    return true;
}

/* The language's state moves to the new plan, whose variables take the old ones' values. */
static void take_over(sc_running *r, sc_running *old)
{
    r->program.state = old->program.state;
    r->started = old->started;
    r->failed = old->failed;
    r->first_tick = old->first_tick;
    old->started = false;
    for (size_t i = 0; i < r->program.variable_count; i++)
        for (size_t k = 0; k < old->program.variable_count; k++)
            if (old->program.variables[k].port == r->program.variables[i].port)
                r->program.variables[i] = old->program.variables[k];
}

static void sample(sc_sim *sim, sc_running *r)
{
    for (sc_variable *v = r->program.variables; v < r->program.variables + r->program.variable_count; v++)
        if (v->is_input && !v->fixed)
            v->value = terminal_of(sim, v)->value;
}

static void check_bindings(sc_sim *sim, sc_running *r)
{
    for (sc_variable *v = r->program.variables; v < r->program.variables + r->program.variable_count; v++) {
        if (v->known || terminal_of(sim, v)->builtin.kind)
            continue;
        const char *name = sc_token_text(sim->context, v->name);
        if (v->wired) {
            scrim_error error;
            sc_fail(&error, SCRIM_ERROR_NOT_FOUND,
                    "inputs:%s is wired, but the model has no input Real of that name", name);
            settle(sim, r, error.status, &error);
            return;
        }
        SC_SIM_WARN(sim, "unbound-port", v->port, "the model has no variable named %s", name);
    }
}

static void start(sc_sim *sim, sc_running *r)
{
    scrim_error error;
    sample(sim, r);
    r->started = true;
    r->first_tick = sim->tick;
    settle(sim, r, r->language->start(&r->program, scrim_sim_time(sim), &error), &error);
    if (!r->failed && !r->is_script)
        check_bindings(sim, r);
}

static int by_path(const void *a, const void *b, void *context)
{
    return sc_path_compare(context, (*(sc_running *const *)a)->program.prim,
                           (*(sc_running *const *)b)->program.prim);
}

void sc_programs_build(sc_sim *sim)
{
    size_t old = sim->programs.count;
    plan_all(sim);
    sc_running **all = sim->programs.data;
    for (size_t i = old; i < sim->programs.count; i++) {
        for (size_t k = 0; k < old; k++)
            if (is_same(sim, all[k], all[i]))
                take_over(all[i], all[k]);
        for (size_t k = 0; k < all[i]->program.variable_count; k++)
            terminal_of(sim, &all[i]->program.variables[k])->variable = &all[i]->program.variables[k];
    }
    sc_wires_carry(sim);
    for (size_t k = 0; k < old; k++) {
        stop(sim, all[k]);
        discard(sim, all[k]);
    }
    sim->programs.count -= old;
    if (sim->programs.count)
        memmove(all, all + old, sim->programs.count * sizeof *all);
    sc_sort(all, sim->programs.count, sizeof *all, by_path, sim->context);
    for (size_t i = 0; i < sim->programs.count && !sc_cancelled(sim->context); i++)
        if (!all[i]->started && !all[i]->failed)
            start(sim, all[i]);
    if (!sim->tick)
        sc_wires_carry(sim);
}

/* Inputs are sampled as a period begins, and the outputs for its end appear as it ends. */
void sc_programs_step(sc_sim *sim)
{
    double rate = sim->options.tick_rate;
    for (size_t i = 0; i < sim->programs.count; i++) {
        sc_running *r = sim->programs.data[i];
        uint64_t phase = (sim->tick - r->first_tick) % r->period;
        scrim_error error;
        if (r->started && phase == 0)
            sample(sim, r);
        if (r->started && phase == r->period - 1)
            settle(sim, r,
                   r->language->step(&r->program, (double)(sim->tick - phase) / rate,
                                     (double)r->period / rate, &error),
                   &error);
    }
}

void sc_programs_hear(sc_sim *sim, const scrim_sim_event *event)
{
    for (size_t i = 0; i < sim->programs.count; i++) {
        sc_running *r = sim->programs.data[i];
        scrim_error error;
        if (r->started && r->language->event)
            settle(sim, r, r->language->event(&r->program, event, &error), &error);
    }
}

void sc_programs_release(sc_sim *sim)
{
    for (size_t i = 0; i < sim->programs.count; i++)
        stop(sim, sim->programs.data[i]);
    for (size_t i = 0; i < sim->wiring.terminals.count; i++)
        sim->wiring.terminals.data[i].variable = NULL;
    for (size_t i = 0; i < sim->programs.count; i++)
        discard(sim, sim->programs.data[i]);
    SC_VEC_FREE(sim->context, &sim->programs);
}

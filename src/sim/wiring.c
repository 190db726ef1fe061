#include "sim/sim.h"

sc_path sc_port_path(scrim_context *context, sc_path prim, bool is_input, sc_str name)
{
    return sc_path_property(context, prim,
                            sc_token_join(context, is_input ? SC_STR("inputs:") : SC_STR("outputs:"), name));
}

static bool is_port_name(const sc_sim *sim, sc_token name)
{
    return sc_name_starts(&sim->reader, name, "inputs:") || sc_name_starts(&sim->reader, name, "outputs:");
}

static uint32_t add_terminal(sc_sim *sim, sc_path port)
{
    sc_wiring *w = &sim->wiring;
    bool is_input = sc_name_starts(&sim->reader, sc_path_name(sim->context, port), "inputs:");
    sc_terminal terminal = {.path = port,
                            .is_input = is_input,
                            .constant = NAN,
                            .factor = 1,
                            .value = NAN,
                            .forced_until = -1,
                            .builtin = sc_builtin_find(sim, port, is_input)};
    sc_map_value *slot =
        SC_RESERVE(sim->context, &w->terminals, 1) ? sc_map_insert(sim->context, &w->by_path, port) : NULL;
    if (!slot)
        return SC_NONE;
    w->terminals.data[w->terminals.count] = terminal;
    slot->number = ++w->terminals.count;
    return (uint32_t)slot->number - 1;
}

uint32_t sc_terminal_at(sc_sim *sim, sc_path port)
{
    const sc_map_value *known = sc_map_find(&sim->wiring.by_path, port);
    if (known)
        return (uint32_t)known->number - 1;
    sc_token name = sc_path_name(sim->context, port);
    bool built_in = sc_path_is(sim->context, port, SC_PATH_PROPERTY) && is_port_name(sim, name) &&
                    sc_builtin_find(sim, port, sc_name_starts(&sim->reader, name, "inputs:")).kind;
    return built_in ? add_terminal(sim, port) : SC_NONE;
}

static bool is_scalar(const sc_sim *sim, const sc_prim *prim, sc_token name)
{
    static const char *const types[] = {"float", "double", "half",  "int", "uint",
                                        "int64", "uint64", "uchar", "bool"};
    sc_str type = sc_value_str(sim->context, sc_property_metadata(prim, name, SC_T_typeName));
    for (size_t i = 0; i < SC_COUNT(types); i++)
        if (sc_str_equal(type, sc_str_from(types[i])))
            return true;
    return false;
}

static double read_beside(const sc_sim *sim, sc_prim_at at, sc_str prefix, sc_path port, double otherwise)
{
    sc_token name = sc_token_join(sim->context, prefix, sc_port_name(sim->context, port));
    double value = sc_read_number(&sim->reader, at.prim, name, otherwise);
    return isfinite(value) ? value : otherwise;
}

static void declare_ports(sc_sim *sim, sc_prim_at at)
{
    sc_list names = sc_prim_properties(&sim->reader, at.prim);
    for (uint32_t i = 0; i < names.count; i++) {
        sc_token name = (sc_token)names.items[i].key;
        uint32_t index = is_port_name(sim, name) && is_scalar(sim, at.prim, name)
                             ? add_terminal(sim, sc_path_property(sim->context, at.path, name))
                             : SC_NONE;
        if (index == SC_NONE)
            continue;
        sc_terminal *t = &sim->wiring.terminals.data[index];
        t->declared = true;
        t->constant = sc_read_number(&sim->reader, at.prim, name, NAN);
        t->varies = sc_attribute_source(&sim->reader, at.prim, name).kind > SC_SOURCE_DEFAULT;
        t->factor = read_beside(sim, at, SC_STR("lunco:factor:"), t->path, 1);
        t->offset = read_beside(sim, at, SC_STR("lunco:offset:"), t->path, 0);
        t->value = t->constant;
    }
}

static void add_trigger(sc_sim *sim, sc_prim_at at)
{
    const sc_reader *reader = &sim->reader;
    sc_token name = sc_token_from(sim->context, sc_read_named_text(reader, at.prim, "lunco:event:name"));
    sc_trigger trigger = {
        .prim = at.path,
        .terminal = sc_terminal_at(sim, sc_port_path(sim->context, at.path, true, SC_STR("trigger"))),
        .name = name ? name : at.prim->name,
        .severity = sc_token_from(sim->context, sc_read_named_text(reader, at.prim, "lunco:event:severity")),
        .qualification = sc_read_named_number(reader, at.prim, "lunco:event:qualificationTime", 0),
        .since = NAN,
        .latched = sc_read_named_number(reader, at.prim, "lunco:event:latched", 0) != 0};
    if (trigger.terminal == SC_NONE)
        SC_SIM_WARN(sim, "bad-wire", at.path, "the event has no inputs:trigger, so it never fires");
    else
        (void)SC_PUSH(sim->context, &sim->wiring.triggers, trigger);
}

static void survey_prim(sc_sim *sim, sc_prim_at at)
{
    const sc_reader *reader = &sim->reader;
    sc_wiring *w = &sim->wiring;
    if (sc_has_property_in(sim->context, at.prim, SC_STR("inputs:")) ||
        sc_has_property_in(sim->context, at.prim, SC_STR("outputs:")))
        declare_ports(sim, at);
    bool mounted = sc_has_mounted_ports(reader, at.prim);
    if (mounted || sc_prim_features(sim->context, at.prim) >> SC_FEATURE_BODY)
        (void)SC_PUSH(sim->context, &w->port_owners, at.path);
    for (sc_path up = at.path; mounted && up; up = sc_path_parent(sim->context, up))
        (void)sc_map_insert(sim->context, &sim->bodies->physics->reach, up); /* so that moving it is heard */
    const char *retired = sc_retired_spelling(reader, at.prim);
    if (retired)
        SC_SIM_FAULT(sim, "unsupported-program", at.path,
                     "%s is no longer read, so nothing runs; use LunCoProgramAPI and info:sourceAsset",
                     retired);
    else if (sc_is_program(reader, at.prim))
        (void)SC_PUSH(sim->context, &w->programs, at.path);
    if (sc_is_network_root(reader, at.prim))
        (void)SC_PUSH(sim->context, &w->networks, at.path);
    if (at.prim->type && at.prim->type == sc_named(reader, "LunCoEvent"))
        add_trigger(sim, at);
}

static void survey(sc_sim *sim)
{
    const sc_stage *stage = sim->reader.stage;
    sc_prim_at at = {stage->root, SC_PATH_ROOT};
    for (bool descend = true; (at = sc_stage_next(stage, at, descend)).prim;) {
        descend = sc_prim_is_shown(at.prim) && !sc_is_shading_prim(&sim->reader, at.prim) &&
                  at.prim->type != SC_T_PointInstancer;
        if (descend)
            survey_prim(sim, at);
        sc_arena_reset(&sim->scratch);
    }
}

/* SC_NONE, with a warning, if the wire leads to no port. */
static uint32_t source_at(sc_sim *sim, sc_path sink, sc_path source)
{
    uint32_t index = sc_terminal_at(sim, source);
    if (index != SC_NONE)
        return index;
    sc_targets programs = {sim->wiring.programs.data, (uint32_t)sim->wiring.programs.count};
    bool of_model = sc_name_starts(&sim->reader, sc_path_name(sim->context, source), "outputs:") &&
                    sc_targets_hold(programs, sc_path_parent(sim->context, source));
    const char *text = sc_path_text(sim->context, source);
    if (of_model && sim->options.lenient) {
        SC_SIM_WARN(sim, "undeclared-port", sink, "<%s> is not declared, but is read from the program", text);
        return add_terminal(sim, source);
    }
    if (of_model)
        SC_SIM_WARN(sim, "undeclared-port", sink,
                    "<%s> is not declared, so the wire carries nothing; declare it, or run leniently", text);
    else
        SC_SIM_WARN(sim, "bad-wire", sink, "<%s> is not a port, so the wire carries nothing", text);
    return SC_NONE;
}

static void lay_wires(sc_sim *sim, uint32_t index)
{
    sc_wiring *w = &sim->wiring;
    sc_path port = w->terminals.data[index].path;
    sc_prim_at at = sc_stage_find(sim->reader.stage, sc_path_parent(sim->context, port));
    sc_list sources = sc_property_targets(&sim->reader, at, sc_path_name(sim->context, port));
    uint32_t first = (uint32_t)w->sources.count;
    for (uint32_t i = 0; i < sources.count; i++) {
        uint32_t source = source_at(sim, port, (sc_path)sources.items[i].key);
        if (source != SC_NONE)
            (void)SC_PUSH(sim->context, &w->sources, source);
    }
    w->terminals.data[index].first_source = first;
    w->terminals.data[index].source_count = (uint32_t)w->sources.count - first;
    sc_arena_reset(&sim->scratch);
}

static void carry_over(sc_sim *sim, const sc_wiring *old)
{
    sc_wiring *w = &sim->wiring;
    for (const sc_terminal *was = old->terminals.data;
         was && was < old->terminals.data + old->terminals.count; was++) {
        uint32_t index = was->is_input ? sc_terminal_at(sim, was->path) : SC_NONE;
        sc_terminal *t = index == SC_NONE ? NULL : &w->terminals.data[index];
        if (!t)
            continue;
        t->forced = was->forced;
        t->forced_until = was->forced_until;
        t->was_written = was->was_written;
        t->value = t->source_count ? was->value : t->value;
    }
    for (size_t i = 0; i < w->triggers.count; i++)
        for (size_t k = 0; k < old->triggers.count; k++)
            if (old->triggers.data[k].prim == w->triggers.data[i].prim) {
                w->triggers.data[i].since = old->triggers.data[k].since;
                w->triggers.data[i].fired = old->triggers.data[k].fired;
            }
}

/* On a body, a wire into a misspelt port would otherwise do nothing without a word. */
static void warn_if_unread(sc_sim *sim, uint32_t index)
{
    const sc_wiring *w = &sim->wiring;
    const sc_terminal *t = &w->terminals.data[index];
    sc_path prim = sc_path_parent(sim->context, t->path);
    if (!t->is_input || !t->source_count || t->builtin.kind ||
        !sc_physics_find(sim->bodies->physics, SC_FEATURE_BODY, prim) ||
        sc_targets_hold((sc_targets){w->programs.data, (uint32_t)w->programs.count}, prim) ||
        sc_targets_hold((sc_targets){w->networks.data, (uint32_t)w->networks.count}, prim))
        return;
    for (size_t i = 0; i < w->sources.count; i++)
        if (w->sources.data[i] == index)
            return;
    SC_SIM_WARN(sim, "bad-wire", t->path,
                "the body has no such input and no wire reads it, so it does nothing");
}

void sc_wiring_build(sc_sim *sim)
{
    sc_wiring old = sim->wiring;
    sim->wiring = (sc_wiring){0};
    survey(sim);
    for (uint32_t i = 0, declared = (uint32_t)sim->wiring.terminals.count; i < declared; i++)
        lay_wires(sim, i);
    for (uint32_t i = 0; i < sim->wiring.terminals.count; i++)
        warn_if_unread(sim, i);
    carry_over(sim, &old);
    sc_wiring_release(sim->context, &old);
    sc_programs_build(sim);
}

void sc_wiring_release(scrim_context *context, sc_wiring *wiring)
{
    SC_VEC_FREE(context, &wiring->terminals);
    SC_VEC_FREE(context, &wiring->sources);
    sc_map_release(context, &wiring->by_path);
    SC_VEC_FREE(context, &wiring->triggers);
    SC_VEC_FREE(context, &wiring->programs);
    SC_VEC_FREE(context, &wiring->networks);
    SC_VEC_FREE(context, &wiring->port_owners);
    SC_VEC_FREE(context, &wiring->listed);
}

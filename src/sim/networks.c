/* Writes one Modelica model for a network. Each member is an instance. Its constants, and the wires that come
 * to it from other members, are modifiers; its connectors' links are equations. A port outside the members
 * that one of them reads, such as an input of the root, is an input of the model. */
#include "base/number.h"
#include "sim/modelica_text.h"
#include "sim/sim.h"

typedef struct network {
    sc_sim *sim;
    sc_path root;
    sc_targets members;
    sc_variable_list *variables;
    sc_text declarations, equations;
    bool failed;
} network;

SC_PRINTF(3, 4) static void refuse(network *n, sc_path place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sc_vreport(&n->sim->diagnostics, SCRIM_SEVERITY_ERROR, "bad-network", sc_place_at(place), format,
               arguments);
    va_end(arguments);
    n->failed = true;
}

static sc_str checked(network *n, sc_path place, sc_str name)
{
    if (!sc_is_modelica_name(name, false))
        refuse(n, place, "\"%.*s\" cannot be a name in Modelica", SC_STR_ARGS(name));
    return name;
}

static sc_str instance_name(network *n, sc_path member)
{
    return checked(n, member, sc_token_str(n->sim->context, sc_path_name(n->sim->context, member)));
}

static bool is_inside(const network *n, sc_path port)
{
    return sc_targets_hold(n->members, sc_path_parent(n->sim->context, port));
}

/* "Battery.soc" */
static sc_token inner_name(network *n, sc_path port)
{
    scrim_context *context = n->sim->context;
    sc_token instance = sc_token_join(context, instance_name(n, sc_path_parent(context, port)), SC_STR("."));
    return sc_token_join(context, sc_token_str(context, instance),
                         checked(n, port, sc_port_name(context, port)));
}

/* The model's input for a port that the simulation feeds, declared when it is first needed. */
static sc_token boundary_name(network *n, uint32_t terminal)
{
    scrim_context *context = n->sim->context;
    sc_path port = n->sim->wiring.terminals.data[terminal].path;
    for (size_t i = 0; i < n->variables->count; i++)
        if (n->variables->data[i].port == port)
            return n->variables->data[i].name;
    sc_text name;
    sc_text_init(&name, context);
    sc_text_format(&name, "scrim_input_%zu", n->variables->count);
    sc_token token = sc_text_finish_token(&name);
    sc_add_variable(n->sim, n->variables, terminal, token);
    return token;
}

static void add_number(network *n, sc_path port, double number)
{
    if (!isfinite(number))
        refuse(n, port, "a constant in a network must be finite");
    sc_text_add_double(&n->declarations, number);
}

static bool is_inner_source(const network *n, const sc_terminal *source)
{
    return source->is_input ? sc_path_parent(n->sim->context, source->path) == n->root
                            : is_inside(n, source->path) && !source->source_count && !source->builtin.kind;
}

static void add_binding(network *n, uint32_t index)
{
    const sc_wiring *w = &n->sim->wiring;
    sc_terminal *t = &w->terminals.data[index];
    const sc_terminal *source = t->source_count ? &w->terminals.data[w->sources.data[t->first_source]] : NULL;
    const sc_prim *prim = sc_stage_find(n->sim->reader.stage, sc_path_parent(n->sim->context, t->path)).prim;
    sc_str type = sc_value_str(
        n->sim->context, sc_property_metadata(prim, sc_path_name(n->sim->context, t->path), SC_T_typeName));
    t->compiled = source ? is_inner_source(n, source) : !t->varies;
    if (t->source_count > 1)
        refuse(n, t->path, "an input in a network takes only one wire");
    if (!source && !t->varies && sc_str_equal(type, SC_STR("bool"))) {
        sc_text_add(&n->declarations, t->constant != 0 ? SC_STR("true") : SC_STR("false"));
    } else if (!source && !t->varies) {
        add_number(n, t->path, t->constant);
    } else if (!source || !is_inner_source(n, source)) {
        sc_text_add(&n->declarations, sc_token_str(n->sim->context, boundary_name(n, index)));
    } else {
        sc_token name = source->is_input ? boundary_name(n, w->sources.data[t->first_source])
                                         : inner_name(n, source->path);
        sc_text_format(&n->declarations, "%s * (", sc_token_text(n->sim->context, name));
        add_number(n, t->path, t->factor);
        sc_text_add(&n->declarations, SC_STR(") + ("));
        add_number(n, t->path, t->offset);
        sc_text_add_char(&n->declarations, ')');
    }
}

static void add_instance(network *n, sc_path member, sc_token class_name)
{
    scrim_context *context = n->sim->context;
    const char *separator = "";
    /* The leading dot keeps an instance from hiding a class of its own name. */
    sc_text_format(&n->declarations, "  .%s %s(", sc_token_text(context, class_name),
                   instance_name(n, member).data);
    for (uint32_t i = 0; i < n->sim->wiring.terminals.count; i++) {
        const sc_terminal *t = &n->sim->wiring.terminals.data[i];
        if (sc_path_parent(context, t->path) != member || t->builtin.kind)
            continue;
        if (!t->is_input && !t->source_count)
            sc_add_variable(n->sim, n->variables, i, inner_name(n, t->path));
        if (!t->is_input || (!t->source_count && isnan(t->constant)))
            continue;
        sc_text_format(&n->declarations, "%s%s = ", separator,
                       checked(n, t->path, sc_port_name(context, t->path)).data);
        add_binding(n, i);
        separator = ", ";
    }
    sc_text_add(&n->declarations, SC_STR(");\n"));
}

static void add_links(network *n, sc_prim_at member)
{
    const sc_reader *reader = &n->sim->reader;
    scrim_context *context = n->sim->context;
    sc_list names = sc_prim_properties(reader, member.prim);
    for (uint32_t i = 0; i < names.count; i++) {
        sc_token name = (sc_token)names.items[i].key;
        sc_path own = sc_path_property(context, member.path, name);
        sc_list links = sc_name_starts(reader, name, "connectors:")
                            ? sc_property_targets(reader, member, name)
                            : (sc_list){0};
        for (uint32_t k = 0; k < links.count; k++) {
            sc_path other = (sc_path)links.items[k].key;
            if (is_inside(n, other))
                sc_text_format(&n->equations, "  connect(%s, %s);\n",
                               sc_token_text(context, inner_name(n, own)),
                               sc_token_text(context, inner_name(n, other)));
            else
                refuse(n, own, "<%s> is outside the network", sc_path_text(context, other));
        }
    }
}

static sc_token add_member(network *n, uint32_t index)
{
    sc_sim *sim = n->sim;
    sc_prim_at at = sc_stage_find(sim->reader.stage, n->members.items[index]);
    sc_program_source source = sc_program_source_read(&sim->reader, at.prim);
    sc_token file = 0, class_name = 0;
    sc_str text;
    for (uint32_t i = 0; i < index; i++)
        if (sc_path_name(sim->context, n->members.items[i]) == at.prim->name)
            refuse(n, at.path, "<%s> has the same name", sc_path_text(sim->context, n->members.items[i]));
    if (!sc_is_modelica_asset(&source))
        refuse(n, at.path, "a member of a network must be a .mo file");
    else if (!sc_read_program_file(sim, at.path, &source, &sim->scratch, &file, &text))
        n->failed = true;
    else if (!(class_name = sc_modelica_class(sim->context, text, source.class_name)))
        refuse(n, at.path, "@%s@ holds no Modelica class", source.text.data);
    add_instance(n, at.path, class_name);
    add_links(n, at);
    return file;
}

bool sc_network_write(sc_sim *sim, sc_path root, sc_targets members, sc_running *running,
                      sc_variable_list *variables)
{
    network n = {.sim = sim, .root = root, .members = members, .variables = variables};
    sc_token *parts = SC_ARRAY(&running->arena, sc_token, members.count);
    if (!parts)
        return false;
    sc_text_init(&n.declarations, sim->context);
    sc_text_init(&n.equations, sim->context);
    sc_text_add(&n.declarations, SC_STR("model ScrimNetwork\n"));
    for (uint32_t i = 0; i < members.count; i++)
        parts[i] = add_member(&n, i);
    for (size_t i = 0; i < variables->count; i++)
        if (variables->data[i].is_input)
            sc_text_format(&n.declarations, "  input Real %s;\n",
                           sc_token_text(sim->context, variables->data[i].name));
    sc_text_format(&n.declarations, "equation\n%send ScrimNetwork;\n", sc_text_str(&n.equations).data);
    running->program.source = sc_arena_str(&running->arena, sc_text_str(&n.declarations));
    running->program.parts = parts;
    running->program.part_count = members.count;
    sc_text_release(&n.declarations);
    sc_text_release(&n.equations);
    if (n.failed)
        SC_SIM_FAULT(sim, "bad-network", root, "a member is at fault, so the network does not run");
    return !n.failed && running->program.source.data;
}

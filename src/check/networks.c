/* Mistakes that keep a network of Modelica programs from becoming one model. */
#include "check/lint.h"

enum { MOST_FORWARDS = 64 };

static sc_list targets_in(const sc_linter *l, sc_prim_at at, sc_token name, const char *space)
{
    return sc_name_starts(&l->reader, name, space) ? sc_property_targets(&l->reader, at, name) : (sc_list){0};
}

static const char *text_of(const sc_linter *l, sc_path path)
{
    return sc_path_text(l->checker->context, path);
}

static void lint_member(sc_linter *l, sc_prim_at at, sc_targets members)
{
    scrim_context *context = l->checker->context;
    sc_list names = sc_prim_properties(&l->reader, at.prim);
    for (uint32_t i = 0; i < names.count; i++) {
        sc_token name = (sc_token)names.items[i].key;
        sc_list links = targets_in(l, at, name, "connectors:");
        for (uint32_t k = 0; k < links.count; k++)
            if (!sc_targets_hold(members, sc_path_prim(context, (sc_path)links.items[k].key)))
                sc_lint(
                    l,
                    SC_ERROR("dangling-network-connector", "Add the other prim to the network's components."),
                    at, "%s leads to <%s>, which is outside the network", sc_token_text(context, name),
                    text_of(l, (sc_path)links.items[k].key));
        if (targets_in(l, at, name, "inputs:").count > 1)
            sc_lint(l, SC_ERROR("invalid-modelica-causal-cardinality", "Keep one source."), at,
                    "%s has several sources", sc_token_text(context, name));
    }
}

/* Where a port's value comes from in the end; 0 if it has no one source. */
static sc_path origin_of(const sc_linter *l, sc_path port)
{
    scrim_context *context = l->checker->context;
    for (unsigned hops = 0; hops < MOST_FORWARDS; hops++) {
        sc_prim_at at = sc_stage_find(l->reader.stage, sc_path_prim(context, port));
        sc_list sources =
            at.prim ? sc_property_targets(&l->reader, at, sc_path_name(context, port)) : (sc_list){0};
        if (sources.count != 1)
            return hops ? port : 0;
        port = (sc_path)sources.items[0].key;
    }
    return 0;
}

static void lint_boundary(sc_linter *l, sc_prim_at root)
{
    scrim_context *context = l->checker->context;
    sc_list names = sc_prim_properties(&l->reader, root.prim);
    sc_path *origins = sc_arena_zeroed(l->reader.arena, names.count, sizeof *origins);
    for (uint32_t i = 0; origins && i < names.count; i++) {
        sc_token name = (sc_token)names.items[i].key;
        bool is_input = sc_name_starts(&l->reader, name, "inputs:"),
             is_output = sc_name_starts(&l->reader, name, "outputs:");
        uint32_t count = sc_property_targets(&l->reader, root, name).count;
        if ((is_input && count > 1) || (is_output && count != 1))
            sc_lint(l, SC_ERROR("invalid-modelica-causal-cardinality", "Connect it to one source."), root,
                    "%s has %s", sc_token_text(context, name), count ? "several sources" : "no source");
        origins[i] = is_input ? origin_of(l, sc_path_property(context, root.path, name)) : 0;
        if (origins[i] && sc_targets_hold((sc_targets){origins, i}, origins[i]))
            sc_lint(l,
                    SC_ERROR("ambiguous-modelica-boundary",
                             "Keep one of the inputs, and wire its members to that."),
                    root, "%s and another input both come from <%s>", sc_token_text(context, name),
                    text_of(l, origins[i]));
    }
}

static bool is_modelica(const sc_linter *l, const sc_prim *prim)
{
    sc_program_source source = sc_program_source_read(&l->reader, prim);
    return sc_is_program(&l->reader, prim) && sc_is_modelica_asset(&source);
}

static void lint_network(sc_linter *l, sc_prim_at root)
{
    sc_targets members;
    sc_path missing;
    bool expands = sc_network_members(
        &l->reader, root, (sc_targets){l->programs.data, (uint32_t)l->programs.count}, &members, &missing);
    if (missing)
        sc_lint(l, SC_ERROR("invalid-component-collection", "Correct the path."), root,
                "the component <%s> does not exist", text_of(l, missing));
    else if (!expands)
        sc_lint(l, SC_ERROR("invalid-component-collection", "Apply CollectionAPI:components."), root,
                "its components cannot be listed");
    size_t models = 0;
    for (uint32_t i = 0; i < members.count; i++) {
        sc_prim_at at = sc_stage_find(l->reader.stage, members.items[i]);
        (void)sc_map_insert(l->checker->context, &l->networked, at.path);
        models += is_modelica(l, at.prim);
        if (!is_modelica(l, at.prim))
            sc_lint(l, SC_ERROR("invalid-network-program-source", "Name a .mo file in info:sourceAsset."), at,
                    "it is in the network <%s>, but is not a Modelica file", text_of(l, root.path));
        lint_member(l, at, members);
    }
    if (!models && sc_network_actuators(&l->reader, root).count) /* it makes the root's outputs itself */
        return;
    if (expands && !models)
        sc_lint(l,
                SC_ERROR("empty-component-network", "List its programs in collection:components:includes."),
                root, "the network has no Modelica members");
    lint_boundary(l, root);
}

static void lint_connectors(sc_linter *l, sc_prim_at at)
{
    sc_list names = sc_prim_properties(&l->reader, at.prim);
    bool linked = false;
    for (uint32_t i = 0; i < names.count; i++)
        linked |= targets_in(l, at, (sc_token)names.items[i].key, "connectors:").count > 0;
    if (!is_modelica(l, at.prim))
        sc_lint(l,
                SC_ERROR("connector-requires-modelica",
                         "Use inputs: and outputs:, or make the program a .mo file."),
                at, "it has connectors, but is not a Modelica program");
    else if (linked && !sc_map_find(&l->networked, at.path))
        sc_lint(l,
                SC_ERROR("connector-requires-network-scope",
                         "List it in a network's collection:components:includes."),
                at, "its connectors are linked, but it is in no network");
}

void sc_lint_networks(sc_linter *l)
{
    for (size_t i = 0; i < l->roots.count; i++)
        lint_network(l, l->roots.data[i]);
    for (size_t i = 0; i < l->connected.count; i++)
        lint_connectors(l, l->connected.data[i]);
}

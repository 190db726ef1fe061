/* Graphs, nodes and materials to prims. */
#include "format/mtlx/reader.h"

#define SHADER_TYPES "surfaceshader displacementshader volumeshader "

typedef struct converter {
    const sc_mtlx *m;
    sc_spec *root;
    sc_map open_graphs;         /* the names of those that reach outside themselves */
    sc_spec *material, *shader; /* being made */
} converter;

static sc_str name_of(const sc_xml *element)
{
    return sc_xml_get(element, "name");
}

static sc_str type_of(const sc_xml *element)
{
    return sc_xml_get(element, "type");
}

static bool is_input(const sc_xml *element)
{
    return sc_mtlx_is_among(element->tag, "input parameter bindinput bindparam ");
}

static bool is_node(const sc_xml *element)
{
    return type_of(element).size && !is_input(element) &&
           !sc_mtlx_is_among(element->tag, "output nodedef nodegraph token geompropdef attributedef ");
}

static bool is_top(const sc_xml *element)
{
    return !element->parent || !element->parent->parent;
}

/* One of the three children of /MaterialX, which come in the order in which they are first needed. */
static sc_spec *section(const converter *c, const char *name)
{
    return sc_mtlx_prim(c->m, c->root, sc_mtlx_name(c->m, "", sc_str_from(name)), 0, c->m->document);
}

static sc_token shader_type(const converter *c)
{
    return sc_token_from(c->m->context, SC_STR("Shader"));
}

/* The graph that implements a definition takes its name. */
static sc_token prim_name(const sc_mtlx *m, const sc_xml *element)
{
    sc_str nodedef = sc_mtlx_is(element->tag, "nodegraph") ? sc_xml_get(element, "nodedef") : SC_STR("");
    return sc_mtlx_name(m, "", nodedef.size ? nodedef : name_of(element));
}

/* What an input or output is connected to: a property of a node or graph. */
typedef struct source {
    const sc_xml *owner; /* NULL if there is none */
    sc_token property;
} source;

static source source_in(const sc_mtlx *m, const sc_xml *owner, sc_str output)
{
    bool is_graph = owner && sc_mtlx_is(owner->tag, "nodegraph");
    for (const sc_xml *child = is_graph ? owner->first_child : NULL; child && !output.size;
         child = child->next)
        if (sc_mtlx_is(child->tag, "output"))
            output = name_of(child);
    return (source){owner, sc_mtlx_name(m, "outputs:", output.size ? output : SC_STR("out"))};
}

/* `scope` is the graph or document whose names the port uses. */
static source source_of(const sc_mtlx *m, const sc_xml *scope, const sc_xml *port)
{
    sc_str interface = sc_xml_get(port, "interfacename"), output = sc_xml_get(port, "output");
    if (interface.size && scope->parent)
        return (source){scope, sc_mtlx_name(m, "inputs:", interface)};
    sc_str node = sc_xml_get(port, "nodename"), graph = sc_xml_get(port, "nodegraph");
    if (!node.size && !graph.size) { /* it may name one of the document's own outputs */
        port = sc_mtlx_find(m, m->document, output);
        scope = m->document;
        node = sc_xml_get(port, "nodename");
        output = sc_xml_get(port, "output");
    }
    const sc_xml *owner = sc_mtlx_find(m, scope, node.size ? node : graph);
    return source_in(m, owner ? owner : sc_mtlx_find(m, m->document, graph), output);
}

/* Its prim's path, where the document's own elements are the children of `graphs`. */
static sc_path path_of(const sc_mtlx *m, sc_path graphs, const sc_xml *element)
{
    sc_path parent = is_top(element) ? graphs : path_of(m, graphs, element->parent);
    return sc_path_child(m->context, parent, prim_name(m, element));
}

static sc_path source_path(const sc_mtlx *m, sc_path graphs, source from)
{
    return from.owner ? sc_path_property(m->context, path_of(m, graphs, from.owner), from.property) : 0;
}

static const sc_xml *top_of(const sc_xml *element)
{
    while (!is_top(element))
        element = element->parent;
    return element;
}

/* An input that names one of the document's own has that one's value. */
static void set_value(const sc_mtlx *m, sc_spec *attribute, const sc_xml *scope, const sc_xml *port)
{
    const sc_xml *shared = scope->parent ? NULL : sc_mtlx_find(m, scope, sc_xml_get(port, "interfacename"));
    sc_mtlx_set_value(m, attribute, shared ? shared : port);
}

static void add_port(converter *c, sc_spec *prim, const sc_xml *scope, const sc_xml *port)
{
    const sc_mtlx *m = c->m;
    sc_token name = sc_mtlx_name(m, is_input(port) ? "inputs:" : "outputs:", name_of(port));
    sc_spec *attribute = sc_mtlx_attribute(m, prim, name, type_of(port)), *graphs = section(c, "NodeGraphs");
    source from = source_of(m, scope, port);
    set_value(m, attribute, scope, port);
    if (!from.owner || !graphs)
        return;
    sc_mtlx_connect(m, attribute, source_path(m, sc_spec_path(m->context, graphs), from));
    if (top_of(from.owner) != top_of(port))
        (void)sc_map_insert(m->context, &c->open_graphs, prim_name(m, top_of(port)));
}

static void set_identity(const sc_mtlx *m, sc_spec *shader, const sc_xml *node)
{
    const sc_xml *nodedef = sc_mtlx_find_nodedef(m, node);
    sc_str id = nodedef ? name_of(nodedef) : sc_xml_get(node, "nodedef");
    sc_mtlx_set_text(m, shader, "info:id", SC_TYPE_TOKEN,
                     id.size ? id : sc_token_str(m->context, sc_mtlx_standard_id(m, node)));
}

/* A node with several outputs has them from its definition, or else by the standard library's habit. */
static void add_outputs(const sc_mtlx *m, sc_spec *shader, const sc_xml *node)
{
    static const struct {
        const char *category, *output, *type;
    } standard[] = {{"UsdUVTexture", "rgb", "color3"},   {"UsdUVTexture", "r", "float"},
                    {"UsdUVTexture", "g", "float"},      {"UsdUVTexture", "b", "float"},
                    {"UsdUVTexture", "a", "float"},      {"gltf_colorimage", "outcolor", "color3"},
                    {"gltf_colorimage", "outa", "float"}};
    const sc_xml *nodedef = sc_mtlx_find_nodedef(m, node);
    if (!sc_mtlx_is(type_of(node), "multioutput"))
        sc_mtlx_attribute(m, shader, sc_mtlx_name(m, "outputs:", SC_STR("out")), type_of(node));
    for (const sc_xml *port = (nodedef ? nodedef : node)->first_child; port; port = port->next)
        if (sc_mtlx_is(port->tag, "output"))
            sc_mtlx_attribute(m, shader, sc_mtlx_name(m, "outputs:", name_of(port)), type_of(port));
    for (size_t i = 0; i < SC_COUNT(standard); i++)
        if (sc_mtlx_is(node->tag, standard[i].category))
            sc_mtlx_attribute(m, shader, sc_mtlx_name(m, "outputs:", sc_str_from(standard[i].output)),
                              sc_str_from(standard[i].type));
    size_t parts =
        sc_mtlx_is_among(node->tag, "separate2 separate3 separate4 ") ? (size_t)(node->tag.data[8] - '0') : 0;
    const char *letters =
        sc_str_starts(type_of(sc_mtlx_find(m, node, SC_STR("in"))), SC_STR("color")) ? "rgba" : "xyzw";
    for (size_t k = 0; k < parts; k++)
        sc_mtlx_attribute(m, shader, sc_mtlx_name(m, "outputs:out", (sc_str){letters + k, 1}),
                          SC_STR("float"));
}

static void add_node(converter *c, sc_spec *parent, const sc_xml *node)
{
    sc_spec *shader = sc_mtlx_prim(c->m, parent, prim_name(c->m, node), shader_type(c), node);
    set_identity(c->m, shader, node);
    for (const sc_xml *port = node->first_child; port; port = port->next)
        if (is_input(port))
            add_port(c, shader, node->parent, port);
    add_outputs(c->m, shader, node);
}

static void add_graph(converter *c, sc_spec *parent, const sc_xml *graph)
{
    const sc_mtlx *m = c->m;
    sc_spec *prim = sc_mtlx_prim(m, parent, prim_name(m, graph), SC_T_NodeGraph, graph);
    const sc_xml *nodedef = sc_mtlx_find(m, m->document, sc_xml_get(graph, "nodedef"));
    for (const sc_xml *port = nodedef ? nodedef->first_child : NULL; port; port = port->next)
        if (is_input(port))
            sc_mtlx_set_value(
                m, sc_mtlx_attribute(m, prim, sc_mtlx_name(m, "inputs:", name_of(port)), type_of(port)),
                port);
    for (const sc_xml *child = graph->first_child; child; child = child->next)
        if (is_input(child) || sc_mtlx_is(child->tag, "output"))
            add_port(c, prim, is_input(child) ? graph->parent : graph, child);
        else if (sc_mtlx_is(child->tag, "nodegraph"))
            add_graph(c, prim, child);
        else if (is_node(child))
            add_node(c, prim, child);
}

/* Brings the source into the material: with its own graph if that is enough, or else with them all. */
static sc_path borrow(const converter *c, source from)
{
    const sc_mtlx *m = c->m;
    sc_spec *graphs = section(c, "NodeGraphs");
    if (!graphs)
        return 0;
    sc_token name = prim_name(m, top_of(from.owner));
    bool alone = sc_mtlx_is(top_of(from.owner)->tag, "nodegraph") && !sc_map_find(&c->open_graphs, name);
    sc_spec *copy = sc_mtlx_prim(m, c->material, alone ? name : graphs->name, 0, from.owner);
    sc_mtlx_reference(m, copy, alone ? sc_spec_find(m->layer, graphs, SC_CHILDREN, name) : graphs);
    return copy ? source_path(m, sc_spec_path(m->context, alone ? c->material : copy), from) : 0;
}

/* A shader's input takes its value from the material's of the same name, where stronger layers can set it. */
static void expose(void *user, sc_str name, sc_str type)
{
    const converter *c = user;
    sc_token input = sc_mtlx_name(c->m, "inputs:", name);
    sc_spec *outer = sc_mtlx_attribute(c->m, c->material, input, type);
    if (outer)
        sc_mtlx_connect(c->m, sc_mtlx_attribute(c->m, c->shader, input, type),
                        sc_spec_path(c->m->context, outer));
}

static void add_shader_inputs(converter *c, const sc_xml *node)
{
    const sc_mtlx *m = c->m;
    const sc_xml *nodedef = sc_mtlx_find_nodedef(m, node);
    sc_mtlx_standard_inputs(sc_mtlx_category(node), expose, c);
    for (const sc_xml *port = nodedef ? nodedef->first_child : NULL; port; port = port->next)
        if (is_input(port))
            expose(c, name_of(port), type_of(port));
    for (const sc_xml *port = node->first_child; port; port = port->next) {
        if (!is_input(port))
            continue;
        sc_token input = sc_mtlx_name(m, "inputs:", name_of(port));
        source from = source_of(m, m->document, port);
        expose(c, name_of(port), type_of(port));
        if (from.owner)
            sc_mtlx_connect(m, sc_mtlx_attribute(m, c->shader, input, type_of(port)), borrow(c, from));
        else
            set_value(m, sc_mtlx_attribute(m, c->material, input, type_of(port)), m->document, port);
    }
}

/* `role` is "surface", "displacement" or "volume". */
static void add_shader(converter *c, source from, sc_str role)
{
    const sc_mtlx *m = c->m;
    sc_spec *terminal = sc_mtlx_attribute(m, c->material, sc_mtlx_name(m, "outputs:mtlx:", role), SC_STR(""));
    if (sc_mtlx_is(from.owner->tag, "nodegraph")) {
        sc_mtlx_connect(m, terminal, borrow(c, from));
        return;
    }
    sc_token name = prim_name(m, from.owner);
    sc_spec *shared = sc_mtlx_prim(m, section(c, "Shaders"), name, shader_type(c), from.owner);
    sc_token output = sc_mtlx_name(m, "outputs:", role);
    set_identity(m, shared, from.owner);
    sc_mtlx_attribute(m, shared, output, SC_STR(""));
    if (!(c->shader = sc_mtlx_prim(m, c->material, name, shader_type(c), from.owner)))
        return;
    sc_mtlx_reference(m, c->shader, shared);
    sc_mtlx_connect(m, terminal, sc_path_property(m->context, sc_spec_path(m->context, c->shader), output));
    add_shader_inputs(c, from.owner);
}

static void add_material(converter *c, const sc_xml *node)
{
    const sc_mtlx *m = c->m;
    c->material = sc_mtlx_prim(m, section(c, "Materials"), prim_name(m, node), SC_T_Material, node);
    sc_mtlx_apply_schema(m, c->material, "MaterialXConfigAPI");
    sc_mtlx_set_text(m, c->material, "config:mtlx:version", SC_TYPE_STRING,
                     sc_xml_get(m->document, "version"));
    for (const sc_xml *child = node->first_child; child; child = child->next) {
        sc_str name = name_of(child);
        source from = source_of(m, m->document, child);
        if (sc_mtlx_is(child->tag, "shaderref")) /* as before version 1.38 */
            add_shader(c, (source){child, 0}, SC_STR("surface"));
        else if (from.owner && sc_mtlx_is_among(name, SHADER_TYPES))
            add_shader(c, from, sc_str_slice(name, 0, name.size - strlen("shader")));
    }
}

static bool is_material(const sc_xml *element)
{
    return sc_mtlx_is_among(element->tag, "surfacematerial volumematerial material ");
}

void sc_mtlx_convert(const sc_mtlx *m)
{
    const sc_xml *document = m->document;
    converter c = {
        m, .root = sc_mtlx_prim(m, &m->layer->root, sc_mtlx_name(m, "", SC_STR("MaterialX")), 0, document)};
    for (const sc_xml *element = document->first_child; element; element = element->next)
        if (sc_mtlx_is(element->tag, "nodegraph"))
            add_graph(&c, section(&c, "NodeGraphs"), element);
        else if (is_node(element) && !is_material(element) &&
                 !sc_mtlx_is_among(type_of(element), SHADER_TYPES))
            add_node(&c, section(&c, "NodeGraphs"), element);
    for (const sc_xml *element = document->first_child; element; element = element->next)
        if (is_material(element))
            add_material(&c, element);
    sc_map_release(m->context, &c.open_graphs);
}

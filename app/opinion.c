#include "opinion.h"

#include "base/number.h"
#include "compose/node.h"

/* An arc as it was authored, which may have been on an ancestor of the prim. */
typedef struct arc {
    const char *kind;
    sc_token layer;
    sc_path target;
    sc_time_map time; /* its own share of the offset */
    bool ancestral;
} arc;

static arc describe(scrim_context *context, const sc_index *index, uint32_t node)
{
    const sc_graph_node *here = &index->graph->nodes[node], *parent = &index->graph->nodes[here->parent];
    sc_path target = here->site.path;
    uint32_t depth = sc_namespace_depth(context, parent->site.path);
    bool ancestral = depth > here->site.depth || index->graph->path != index->path;
    for (; depth > here->site.depth; depth--) {
        while (sc_path_is(context, target, SC_PATH_VARIANT))
            target = sc_path_parent(context, target);
        target = sc_path_parent(context, target);
    }
    sc_time_map time = {(here->time.offset - parent->time.offset) / parent->time.scale,
                        here->time.scale / parent->time.scale};
    return (arc){sc_arc_name((sc_arc)here->site.arc), here->site.stack->root->identifier, target, time,
                 ancestral};
}

void app_add_spec(sc_text *out, const sc_layer *layer, const sc_spec *spec)
{
    app_add_place(out, sc_token_text(out->context, layer->identifier), spec->line);
    sc_text_add(out, SC_STR(" <"));
    app_add_printable(out, sc_path_text(out->context, sc_spec_path(out->context, spec)));
    sc_text_add_char(out, '>');
}

static void add_time(sc_text *out, const char *before, sc_time_map time, const char *after)
{
    if (time.offset == 0 && time.scale == 1)
        return;
    sc_text_format(out, "%soffset ", before);
    sc_text_add_double(out, time.offset);
    sc_text_add(out, SC_STR(", scale "));
    sc_text_add_double(out, time.scale);
    sc_text_add(out, sc_str_from(after));
}

/* The limit on the depth of arcs bounds the recursion. */
static void add_arcs(sc_text *out, const sc_index *index, uint32_t node)
{
    if (!node)
        return;
    add_arcs(out, index, index->graph->nodes[node].parent);
    arc step = describe(out->context, index, node);
    sc_text_format(out, "       through %s ", step.kind);
    sc_arc kind = (sc_arc)index->graph->nodes[node].site.arc;
    if (kind == SC_ARC_REFERENCE || kind == SC_ARC_PAYLOAD) {
        sc_text_add_char(out, '@');
        app_add_printable(out, sc_token_text(out->context, step.layer));
        sc_text_add_char(out, '@');
    }
    sc_text_add_char(out, '<');
    app_add_printable(out, sc_path_text(out->context, step.target));
    sc_text_add(out, step.ancestral ? SC_STR("> of an ancestor") : SC_STR(">"));
    add_time(out, " (", step.time, ")");
    sc_text_add_char(out, '\n');
}

void app_add_route(sc_text *out, const sc_index *index, const sc_opinion *opinion)
{
    add_arcs(out, index, opinion->node);
    add_time(out, "       its times reach the stage with ", sc_opinion_time(index, opinion), "\n");
}

void app_json_path(sc_json *json, sc_path path)
{
    sc_text text;
    sc_text_init(&text, json->out->context);
    sc_path_write(&text, path);
    sc_json_str(json, sc_text_str(&text));
    sc_text_release(&text);
}

static void add_time_json(sc_json *json, sc_time_map time)
{
    sc_json_double(sc_json_key(json, "offset"), time.offset);
    sc_json_double(sc_json_key(json, "scale"), time.scale);
}

static void add_arcs_json(sc_json *json, const sc_index *index, uint32_t node)
{
    if (!node)
        return;
    add_arcs_json(json, index, index->graph->nodes[node].parent);
    arc step = describe(json->out->context, index, node);
    sc_json_begin_object(json);
    sc_json_string(sc_json_key(json, "arc"), step.kind);
    sc_json_str(sc_json_key(json, "layer"), sc_token_str(json->out->context, step.layer));
    app_json_path(sc_json_key(json, "path"), step.target);
    sc_json_bool(sc_json_key(json, "ancestral"), step.ancestral);
    add_time_json(json, step.time);
    sc_json_end_object(json);
}

void app_json_route(sc_json *json, const sc_index *index, const sc_opinion *opinion)
{
    sc_json_begin_array(sc_json_key(json, "arcs"));
    add_arcs_json(json, index, opinion->node);
    sc_json_end_array(json);
    add_time_json(json, sc_opinion_time(index, opinion));
}

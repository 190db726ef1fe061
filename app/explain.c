/* scrim explain: where each prim's opinions come from. */
#include "base/json.h"
#include "base/number.h"
#include "commands.h"
#include "stage/resolve.h"

static void add_json_path(sc_json *json, sc_path path)
{
    sc_text text;
    sc_text_init(&text, json->out->context);
    sc_path_write(&text, path);
    sc_json_str(sc_json_key(json, "path"), sc_text_str(&text));
    sc_text_release(&text);
}

static void add_prim_json(sc_text *out, sc_prim_at at)
{
    const sc_index *index = &at.prim->index;
    sc_json json = SC_JSON(out);
    sc_json_begin_object(&json);
    add_json_path(&json, at.path);
    sc_json_begin_array(sc_json_key(&json, "opinions"));
    for (const sc_opinion *opinion = index->opinions; opinion < index->opinions + index->count; opinion++) {
        sc_json_begin_object(&json);
        sc_json_str(sc_json_key(&json, "layer"),
                    sc_token_str(out->context, sc_opinion_layer(index, opinion)->identifier));
        add_json_path(&json, sc_spec_path(out->context, opinion->spec));
        sc_json_end_object(&json);
    }
    sc_json_end_array(&json);
    sc_json_end_object(&json);
    sc_text_add_char(out, '\n');
}

/* The arcs from the prim to a node, as "reference > variant". */
static void add_arcs(sc_text *out, const sc_graph *graph, uint32_t node)
{
    const sc_graph_node *here = &graph->nodes[node];
    if (here->parent != 0) {
        add_arcs(out, graph, here->parent);
        sc_text_add(out, SC_STR(" > "));
    }
    sc_text_add(out, sc_str_from(sc_arc_name((sc_arc)here->site.arc)));
}

static void add_opinion(sc_text *out, const sc_index *index, const sc_opinion *opinion)
{
    scrim_context *context = out->context;
    sc_text_add(out, SC_STR("  "));
    app_add_printable(out, sc_token_text(context, sc_opinion_layer(index, opinion)->identifier));
    sc_text_add(out, SC_STR(" <"));
    app_add_printable(out, sc_path_text(context, sc_spec_path(context, opinion->spec)));
    sc_text_add(out, SC_STR(">  "));
    if (opinion->node)
        add_arcs(out, index->graph, opinion->node);
    else
        sc_text_add(out, SC_STR("local"));
    sc_time_map time = sc_opinion_time(index, opinion);
    if (time.offset != 0 || time.scale != 1) {
        sc_text_add(out, SC_STR(", time offset "));
        sc_text_add_double(out, time.offset);
        sc_text_add(out, SC_STR(" and scale "));
        sc_text_add_double(out, time.scale);
    }
    sc_text_add_char(out, '\n');
}

static void add_prim_text(sc_text *out, sc_prim_at at)
{
    app_add_printable(out, sc_path_text(out->context, at.path));
    sc_text_add_char(out, '\n');
    for (uint32_t i = 0; i < at.prim->index.count; i++)
        add_opinion(out, &at.prim->index, &at.prim->index.opinions[i]);
}

scrim_status app_explain(app_run *run)
{
    scrim_prim prim;
    SC_TRY(app_open_and_report(run));
    SC_TRY(app_find_prim(run, run->options.path, &prim));
    void (*add_prim)(sc_text *, sc_prim_at) = run->options.json ? add_prim_json : add_prim_text;
    sc_prim_at at = sc_stage_find(run->stage, prim.id);
    if (at.path != SC_PATH_ROOT) {
        add_prim(&run->out, at);
        return SCRIM_OK;
    }
    SC_TRY(app_check_listing(run));
    while ((at = sc_stage_next(run->stage, at, true)).prim && run->out.status == SCRIM_OK &&
           !sc_cancelled(run->context))
        add_prim(&run->out, at);
    return SCRIM_OK;
}

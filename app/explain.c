/* scrim explain: where each prim's opinions come from. */
#include "base/error.h"
#include "commands.h"
#include "opinion.h"

static void add_prim_json(sc_text *out, sc_prim_at at)
{
    const sc_index *index = &at.prim->index;
    sc_json json = SC_JSON(out);
    sc_json_begin_object(&json);
    app_json_path(sc_json_key(&json, "path"), at.path);
    sc_json_begin_array(sc_json_key(&json, "opinions"));
    for (const sc_opinion *opinion = index->opinions; opinion < index->opinions + index->count; opinion++) {
        sc_json_begin_object(&json);
        sc_json_str(sc_json_key(&json, "layer"),
                    sc_token_str(out->context, sc_opinion_layer(index, opinion)->identifier));
        app_json_path(sc_json_key(&json, "path"), sc_spec_path(out->context, opinion->spec));
        sc_json_end_object(&json);
    }
    sc_json_end_array(&json);
    sc_json_end_object(&json);
    sc_text_add_char(out, '\n');
}

static void add_prim_text(sc_text *out, sc_prim_at at)
{
    const sc_index *index = &at.prim->index;
    app_add_printable(out, sc_path_text(out->context, at.path));
    sc_text_add_char(out, '\n');
    for (uint32_t i = 0; i < index->count; i++) {
        sc_text_format(out, "%3u. ", i + 1);
        app_add_spec(out, sc_opinion_layer(index, &index->opinions[i]), index->opinions[i].spec);
        sc_text_add_char(out, '\n');
        app_add_route(out, index, &index->opinions[i]);
    }
}

/* Nothing is printed until --strict has heard of the problems. */
static scrim_status print_property(app_run *run, sc_prim_at at, sc_token name)
{
    double start = sc_value_number(sc_stage_metadata(run->stage, SC_T_startTimeCode), SC_TIME_EARLIEST);
    sc_arena arena = SC_ARENA(run->context);
    sc_diagnostics heard = SC_DIAGNOSTICS(run->context);
    sc_reader reader = {run->stage, run->options.extract.time ? run->options.time : start, &arena, &heard};
    sc_text text;
    sc_text_init(&text, run->context);
    if (run->options.json) {
        sc_json json = SC_JSON(&text);
        sc_json_begin_object(&json);
        app_json_property(&json, &reader, at, name);
        sc_json_end_object(&json);
        sc_text_add_char(&text, '\n');
    } else {
        app_add_property(&text, &reader, at, name);
    }
    sc_stage_locate(run->stage, &heard);
    for (size_t i = 0; i < heard.items.count; i++)
        app_report(run, &heard.items.data[i]);
    scrim_status status = app_check_strict(run);
    if (status == SCRIM_OK)
        sc_text_add(&run->out, sc_text_str(&text));
    sc_text_release(&text);
    sc_diagnostics_release(&heard);
    sc_arena_release(&arena);
    return status;
}

static scrim_status explain_property(app_run *run, sc_path path)
{
    scrim_prim prim;
    const char *owner = sc_path_text(run->context, sc_path_parent(run->context, path));
    SC_TRY(app_find_prim(run, owner, &prim));
    sc_prim_at at = sc_stage_find(run->stage, prim.id);
    sc_token name = sc_path_name(run->context, path);
    if (sc_prim_has_property(at.prim, name))
        return print_property(run, at, name);
    return sc_fail(&run->error, SCRIM_ERROR_NOT_FOUND, "%s: %s has no property named %s", run->options.file,
                   owner, sc_token_text(run->context, name));
}

scrim_status app_explain(app_run *run)
{
    SC_TRY(app_open_and_report(run));
    sc_path path = sc_path_parse(run->context, sc_str_from(run->options.path));
    if (sc_path_is(run->context, path, SC_PATH_PROPERTY))
        return explain_property(run, path);
    scrim_prim prim;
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

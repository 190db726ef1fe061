/* scrim explain, for a property: what each opinion says, which one wins, and the result. */
#include "base/number.h"
#include "format/format.h"
#include "format/usda/syntax.h"
#include "layer/spline.h"
#include "opinion.h"
#include "stage/clip_values.h"

enum { MOST_ELEMENTS = 8 };

typedef enum reason { NO_VALUE, FALLBACK, DEFAULT, SAMPLES, SPLINE, CLIPS, BLOCK, EDIT } reason;

static const struct {
    const char *name, *sentence;
} reasons[] = {
    [NO_VALUE] = {"none", "no opinion gives a value, and no schema has a fallback"},
    [FALLBACK] = {"fallback", "no opinion gives a value, so the schema's fallback is used"},
    [DEFAULT] = {"default", "it is the strongest with a value, and that is a default"},
    [SAMPLES] = {"timeSamples",
                 "it is the strongest with a value, and its time samples beat any default of its own"},
    [SPLINE] = {"spline", "it is the strongest with a value, and its spline beats any default of its own"},
    [CLIPS] = {"clips", "value clips are stronger than every opinion with a value"},
    [BLOCK] = {"block", "its None blocks all weaker opinions, which leaves only a schema's fallback"},
    [EDIT] = {"edit", "it is the strongest with a value, and that edits the value of the weaker ones"},
};

typedef struct explanation {
    sc_reader reader;
    sc_prim_at at;
    sc_token name;
    bool is_attribute;
    sc_source source;
    reason why;
    const sc_opinion *winner; /* NULL if no opinion decides the value */
    sc_value value;
    sc_list targets;
    sc_text scratch;
} explanation;

static void add_value(sc_text *out, const sc_value *value)
{
    sc_value shown = *value;
    bool cut =
        (value->flags & SC_VALUE_ARRAY) && !(value->flags & SC_VALUE_EDIT) && value->count > MOST_ELEMENTS;
    shown.count = cut ? MOST_ELEMENTS : value->count;
    sc_usda_write_value(out, &shown);
    if (cut && out->status == SCRIM_OK) {
        out->size--;
        sc_text_format(out, ", ... %u more]", value->count - MOST_ELEMENTS);
    }
}

static void add_list_op(sc_text *out, const sc_value *targets, const char *verb)
{
    const sc_list_op *op = targets->data;
    for (uint32_t part = 0; part < SC_LIST_PART_COUNT; part++) {
        if (op->is_explicit ? part != SC_LIST_EXPLICIT : !op->counts[part])
            continue;
        sc_str edit = part ? sc_usda_word(SC_USDA_LIST_EDITS, part - SC_LIST_ADDED) : SC_STR("");
        sc_text_format(out, "%s%.*s%s%s ", out->size ? "; " : "", SC_STR_ARGS(edit), part ? " " : "", verb);
        sc_value paths = sc_value_array(SC_TYPE_PATH_VECTOR, op->items[part], op->counts[part]);
        add_value(out, &paths);
    }
}

static void add_samples(sc_text *out, const sc_samples *samples)
{
    sc_text_add(out, out->size ? SC_STR("; ") : SC_STR(""));
    app_add_count(out, samples->count, "time sample at ", "time samples from ");
    sc_text_add_double(out, samples->times[0]);
    if (samples->count > 1) {
        sc_text_add(out, SC_STR(" to "));
        sc_text_add_double(out, samples->times[samples->count - 1]);
    }
}

/* What a spec says, in its own layer's terms. The text lasts until `scratch` is used again. */
static const char *summarize(explanation *e, const sc_layer *layer, const sc_spec *spec)
{
    sc_text *out = &e->scratch;
    out->size = 0;
    const sc_value *field = sc_spec_field(spec, SC_T_default);
    if (field) {
        sc_value value = *field;
        sc_reader_load(&e->reader, layer, &value);
        sc_text_add(out, SC_STR("default "));
        if (value.type && !(value.flags & SC_VALUE_STORED))
            add_value(out, &value);
    }
    field = sc_spec_typed_field(spec, SC_T_timeSamples, SC_TYPE_TIME_SAMPLES);
    if (field && ((const sc_samples *)field->data)->count)
        add_samples(out, field->data);
    if ((field = sc_spec_typed_field(spec, SC_T_spline, SC_TYPE_SPLINE))) {
        sc_text_add(out, out->size ? SC_STR("; a spline of ") : SC_STR("a spline of "));
        app_add_count(out, ((const sc_spline *)field->data)->knot_count, "knot", "knots");
    }
    if ((field = sc_spec_typed_field(spec, e->is_attribute ? SC_T_connectionPaths : SC_T_targetPaths,
                                     SC_TYPE_PATH_LIST_OP)))
        add_list_op(out, field, e->is_attribute ? "connections" : "targets");
    return out->size ? sc_text_str(out).data : "no value";
}

static const char *value_text(explanation *e)
{
    e->scratch.size = 0;
    add_value(&e->scratch, &e->value);
    return sc_text_str(&e->scratch).data;
}

static const sc_opinion *find_block(const explanation *e)
{
    const sc_index *index = &e->at.prim->index;
    for (const sc_opinion *o = index->opinions; o < index->opinions + index->count; o++) {
        const sc_spec *spec = sc_opinion_property(index, o, e->name);
        if (spec && sc_spec_typed_field(spec, SC_T_default, SC_TYPE_BLOCK))
            return o;
    }
    return NULL;
}

static void resolve(explanation *e)
{
    static const reason by_kind[] = {
        [SC_SOURCE_NONE] = NO_VALUE,   [SC_SOURCE_FALLBACK] = FALLBACK, [SC_SOURCE_DEFAULT] = DEFAULT,
        [SC_SOURCE_SAMPLES] = SAMPLES, [SC_SOURCE_SPLINE] = SPLINE,     [SC_SOURCE_CLIPS] = CLIPS};
    const sc_prim *prim = e->at.prim;
    const sc_spec *spec = sc_property_spec(prim, e->name);
    e->is_attribute =
        (spec ? spec : sc_definition_property(prim->definition, e->name))->type == SC_SPEC_ATTRIBUTE;
    e->targets = sc_property_targets(&e->reader, e->at, e->name);
    if (!e->is_attribute)
        return;
    e->source = sc_attribute_source(&e->reader, prim, e->name);
    e->why = e->source.field && (e->source.field->flags & SC_VALUE_EDIT) ? EDIT : by_kind[e->source.kind];
    e->winner = e->source.opinion;
    if (e->source.blocked && (e->winner = find_block(e)))
        e->why = BLOCK;
    sc_source_value(&e->reader, &e->source, &e->value);
}

static const char *type_name(const explanation *e)
{
    return e->is_attribute
               ? sc_value_str(e->scratch.context, sc_property_metadata(e->at.prim, e->name, SC_T_typeName))
                     .data
               : "rel";
}

/* A value may take several lines of text, which must not pass for control characters. */
static void add_lines(sc_text *out, const char *text)
{
    for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
        app_add_printable(
            out,
            sc_token_text(out->context, sc_token_from(out->context, (sc_str){text, (size_t)(end - text)})));
        sc_text_add(out, SC_STR("\n       "));
    }
    app_add_printable(out, text);
    sc_text_add_char(out, '\n');
}

/* Returns the winner's number, or 0. */
static uint32_t add_opinions_text(sc_text *out, explanation *e)
{
    const sc_index *index = &e->at.prim->index;
    uint32_t number = 0, winner = 0;
    for (const sc_opinion *o = index->opinions; o < index->opinions + index->count; o++) {
        const sc_spec *spec = sc_opinion_property(index, o, e->name);
        if (!spec)
            continue;
        sc_text_format(out, "%3u. ", ++number);
        winner = o == e->winner ? number : winner;
        app_add_spec(out, sc_opinion_layer(index, o), spec);
        sc_text_add(out, o == e->winner ? SC_STR("  [wins]\n") : SC_STR("\n"));
        app_add_route(out, index, o);
        sc_text_add(out, SC_STR("       "));
        add_lines(out, summarize(e, sc_opinion_layer(index, o), spec));
    }
    return winner;
}

/* The prim that names the clips. */
static sc_authored clips_author(const explanation *e)
{
    const sc_clip_set *set = e->source.clips->set;
    const sc_layer *layer = set->stack->layers[set->layer].layer;
    const sc_spec *spec = sc_layer_find(layer, set->site);
    return (sc_authored){layer, spec ? spec : &layer->root};
}

/* The file that gives the value at this time; NULL if none does. */
static const char *active_clip(const explanation *e)
{
    const sc_layer *clip = NULL;
    sc_clips_span(&e->reader, &e->source, &clip);
    return clip ? sc_token_text(e->scratch.context, clip->identifier) : NULL;
}

static void add_clips_text(sc_text *out, const explanation *e)
{
    sc_authored author = clips_author(e);
    const char *clip = active_clip(e);
    sc_text_add(out, SC_STR("clips: "));
    app_add_spec(out, author.layer, author.spec);
    sc_text_add(out, clip ? SC_STR("  [wins]\n       now from ") : SC_STR("  [wins]"));
    add_lines(out, clip ? clip : "");
}

static void add_clips_json(sc_json *json, const explanation *e)
{
    sc_authored author = clips_author(e);
    const char *clip = active_clip(e);
    sc_json_begin_object(json);
    sc_json_string(sc_json_key(json, "layer"), sc_token_text(json->out->context, author.layer->identifier));
    app_json_path(sc_json_key(json, "path"), sc_spec_path(json->out->context, author.spec));
    app_json_line(json, author.spec->line);
    if (clip)
        sc_json_string(sc_json_key(json, "clip"), clip);
    sc_json_end_object(json);
}

static void add_value_text(sc_text *out, explanation *e, uint32_t winner)
{
    sc_text_add(out, SC_STR("value"));
    if (e->source.kind > SC_SOURCE_DEFAULT && isfinite(e->reader.time)) {
        sc_text_add(out, SC_STR(" at time "));
        sc_text_add_double(out, e->reader.time);
    } else if (e->source.kind > SC_SOURCE_DEFAULT) {
        sc_text_add(out, SC_STR(" at the earliest time"));
    }
    sc_text_add(out, SC_STR(": "));
    add_lines(out, e->value.type ? value_text(e) : "none");
    if (winner)
        sc_text_format(out, "why: opinion %u wins: %s\n", winner, reasons[e->why].sentence);
    else
        sc_text_format(out, "why: %s\n", reasons[e->why].sentence);
}

static void add_text(sc_text *out, explanation *e)
{
    app_add_printable(out, sc_path_text(out->context, sc_path_property(out->context, e->at.path, e->name)));
    sc_text_add(out, SC_STR("  "));
    add_lines(out, type_name(e));
    uint32_t winner = add_opinions_text(out, e);
    if (e->source.clips)
        add_clips_text(out, e);
    if (e->is_attribute)
        add_value_text(out, e, winner);
    if (e->targets.count || !e->is_attribute)
        sc_text_format(out, "%s:%s\n", e->is_attribute ? "connections" : "targets",
                       e->targets.count ? "" : " none");
    for (uint32_t i = 0; i < e->targets.count; i++) {
        sc_text_add(out, SC_STR("  "));
        add_lines(out, sc_path_text(out->context, (sc_path)e->targets.items[i].key));
    }
}

static void add_opinions_json(sc_json *json, explanation *e)
{
    const sc_index *index = &e->at.prim->index;
    scrim_context *context = json->out->context;
    sc_json_begin_array(json);
    for (const sc_opinion *o = index->opinions; o < index->opinions + index->count; o++) {
        const sc_spec *spec = sc_opinion_property(index, o, e->name);
        if (!spec)
            continue;
        const sc_layer *layer = sc_opinion_layer(index, o);
        sc_json_begin_object(json);
        sc_json_str(sc_json_key(json, "layer"), sc_token_str(context, layer->identifier));
        app_json_path(sc_json_key(json, "path"), sc_spec_path(context, spec));
        app_json_line(json, spec->line);
        app_json_route(json, index, o);
        sc_json_string(sc_json_key(json, "says"), summarize(e, layer, spec));
        sc_json_bool(sc_json_key(json, "wins"), o == e->winner);
        sc_json_end_object(json);
    }
    sc_json_end_array(json);
}

static void add_json(sc_json *json, explanation *e)
{
    app_json_path(sc_json_key(json, "path"), sc_path_property(json->out->context, e->at.path, e->name));
    sc_json_string(sc_json_key(json, "type"), type_name(e));
    add_opinions_json(sc_json_key(json, "opinions"), e);
    if (e->source.clips)
        add_clips_json(sc_json_key(json, "clips"), e);
    if (e->is_attribute) {
        sc_json_double(sc_json_key(json, "time"), e->reader.time);
        sc_json_string(sc_json_key(json, "source"), reasons[e->why].name);
        if (e->value.type)
            sc_json_string(sc_json_key(json, "value"), value_text(e));
        else
            sc_json_null(sc_json_key(json, "value"));
    }
    sc_json_begin_array(sc_json_key(json, "targets"));
    for (uint32_t i = 0; i < e->targets.count; i++)
        app_json_path(json, (sc_path)e->targets.items[i].key);
    sc_json_end_array(json);
}

void app_add_property(sc_text *out, const sc_reader *reader, sc_prim_at at, sc_token name)
{
    explanation e = {.reader = *reader, .at = at, .name = name};
    sc_text_init(&e.scratch, out->context);
    resolve(&e);
    add_text(out, &e);
    sc_text_release(&e.scratch);
}

void app_json_property(sc_json *json, const sc_reader *reader, sc_prim_at at, sc_token name)
{
    explanation e = {.reader = *reader, .at = at, .name = name};
    sc_text_init(&e.scratch, json->out->context);
    resolve(&e);
    add_json(json, &e);
    sc_text_release(&e.scratch);
}

/* Attribute values: which opinion wins, and what it gives at a time. */
#include "base/error.h"
#include "layer/array_edit.h"
#include "layer/spline.h"
#include "stage/clip_values.h"
#include "stage/origin.h"

static sc_source fallback(sc_source source)
{
    const sc_spec *spec = sc_definition_property(source.prim->definition, source.name);
    source.field = spec ? sc_spec_field(spec, SC_T_default) : NULL;
    if (source.field) {
        source.kind = SC_SOURCE_FALLBACK;
        source.layer = source.prim->definition->layer;
    }
    return source;
}

static sc_source authored(sc_source source, sc_source_kind kind, const sc_opinion *opinion,
                          const sc_value *field)
{
    source.kind = kind;
    source.opinion = opinion;
    source.layer = sc_opinion_layer(&source.prim->index, opinion);
    source.field = field;
    source.time = sc_opinion_time(&source.prim->index, opinion);
    source.layered = kind == SC_SOURCE_SAMPLES
                         ? ((const sc_samples *)field->data)->has_edits
                         : (field->flags & SC_VALUE_EDIT) || field->type == SC_TYPE_PATH_EXPRESSION;
    return source;
}

/* A place in the order of strength. */
typedef struct cursor {
    uint32_t opinion, clips;
    bool animated; /* false at the default time, and past an AnimationBlock */
} cursor;

/* Tries the clip sets that are stronger than `opinion`, or all that are left if that is NULL. */
static bool find_clips(const sc_reader *reader, sc_source *source, cursor *at, const sc_opinion *opinion)
{
    const sc_prim *prim = source->prim;
    for (; at->clips < prim->clips->count; at->clips++) {
        const sc_clip_use *use = &prim->clips->uses[at->clips];
        if (opinion && !sc_clip_use_beats(use, opinion))
            return false;
        if (!sc_prim_has_property(prim, source->name)) /* clips give values, but make no attributes */
            return false;
        sc_path path =
            sc_path_property(reader->stage->context, sc_clip_use_path(use, &prim->index), source->name);
        if (sc_clips_declare(reader, use->set, path)) {
            source->kind = SC_SOURCE_CLIPS;
            source->layer = use->set->stack->layers[use->set->layer].layer;
            source->clips = use;
            source->clip_path = path;
            return true;
        }
    }
    return false;
}

/* The strongest source from `at` on. An opinion that is found is stepped over. */
static sc_source next_source(const sc_reader *reader, const sc_prim *prim, sc_token name, cursor *at)
{
    sc_source source = {.name = name, .prim = prim, .time = SC_TIME_IDENTITY};
    while (at->opinion < prim->index.count) {
        const sc_opinion *opinion = &prim->index.opinions[at->opinion++];
        const sc_spec *spec = sc_opinion_property(&prim->index, opinion, name);
        if (!spec)
            continue;
        if (prim->clips && at->animated && find_clips(reader, &source, at, opinion))
            return source;
        const sc_value *field;
        if (at->animated && (field = sc_spec_samples(spec)))
            return authored(source, SC_SOURCE_SAMPLES, opinion, field);
        if (at->animated && (field = sc_spec_typed_field(spec, SC_T_spline, SC_TYPE_SPLINE)))
            return authored(source, SC_SOURCE_SPLINE, opinion, field);
        if (!(field = sc_spec_field(spec, SC_T_default)))
            continue;
        /* The specification gives the fallback at the default time too; OpenUSD does not. */
        if ((source.blocked = field->type == SC_TYPE_BLOCK))
            return isnan(reader->time) ? source : fallback(source);
        if (field->type != SC_TYPE_ANIMATION_BLOCK)
            return authored(source, SC_SOURCE_DEFAULT, opinion, field);
        at->animated = false;
    }
    return prim->clips && at->animated && find_clips(reader, &source, at, NULL) ? source : fallback(source);
}

static cursor strongest(const sc_reader *reader)
{
    return (cursor){.animated = !isnan(reader->time)};
}

static bool names_assets(const sc_reader *reader, const sc_prim *prim, sc_token name)
{
    return sc_str_starts(
        sc_value_str(reader->stage->context, sc_property_metadata(prim, name, SC_T_typeName)),
        SC_STR("asset"));
}

sc_source sc_attribute_source(const sc_reader *reader, const sc_prim *prim, sc_token name)
{
    cursor at = strongest(reader);
    sc_source source = next_source(reader, prim, name, &at);
    if (source.clips && names_assets(reader, prim, name))
        sc_clips_span(reader, &source, &source.layer);
    if (!source.layered || !(source.field->flags & SC_VALUE_EDIT))
        return source;
    /* An edit of an array that is animated is animated too. */
    for (sc_source weaker = source; weaker.layered && source.kind == SC_SOURCE_DEFAULT;)
        if ((weaker = next_source(reader, prim, name, &at)).kind > SC_SOURCE_DEFAULT)
            source.kind = SC_SOURCE_SAMPLES;
    return source;
}

sc_source_key sc_source_identity(const sc_source *source)
{
    sc_source_key key = {{(uintptr_t)source->field, source->kind}};
    if (source->clips) {
        key.words[0] = (uintptr_t)source->clips->set;
        key.words[2] = source->clip_path;
    } else if (source->layered) {
        key.words[1] |= UINT64_C(1) << 32;
        key.words[2] = (uintptr_t)source->prim;
        key.words[3] = source->name;
    } else if (source->kind > SC_SOURCE_DEFAULT ||
               (source->field && source->field->type == SC_TYPE_TIMECODE)) {
        memcpy(&key.words[2], &source->time, sizeof source->time);
    }
    return key;
}

void sc_source_fault(const sc_reader *reader, const sc_source *source, const char *message)
{
    scrim_context *context = reader->stage->context;
    scrim_error cause;
    sc_fail(&cause, SCRIM_ERROR_LIMIT, "%.300s: %.300s.%.200s: %s",
            sc_token_text(context, source->layer ? source->layer->identifier : 0),
            sc_path_text(context, source->prim->index.path), sc_token_text(context, source->name), message);
    sc_report_loss(reader->diagnostics, &cause);
}

static sc_origin origin_of(const sc_source *source, const sc_asset_rewriter *assets)
{
    uint32_t node = source->clips ? source->clips->node : source->opinion ? source->opinion->node : 0;
    return (sc_origin){&source->prim->index, node, source->layer, source->time, source->name, assets};
}

static sc_value spline_value(const sc_spline *spline, double time)
{
    double number;
    return sc_spline_evaluate(spline, time, &number) ? sc_value_real(spline->type, number) : (sc_value){0};
}

/* What one source says, in the stage's terms, before any weaker source is consulted. */
static sc_span own_span(const sc_reader *reader, const sc_source *source, const sc_asset_rewriter *assets)
{
    sc_span span = {0};
    if (source->kind == SC_SOURCE_NONE)
        return span;
    sc_origin origin = origin_of(source, assets);
    if (source->kind == SC_SOURCE_CLIPS) {
        span = sc_clips_span(reader, source, &origin.layer);
        if (span.before.type != SC_TYPE_ASSET) /* no arc leads to a clip, so its paths stand as they are */
            return span;
    } else if (source->kind == SC_SOURCE_SAMPLES) {
        span = sc_samples_span(reader, source->layer, source->field->data, reader->time, source->time);
    } else if (source->kind == SC_SOURCE_SPLINE) {
        span.before =
            spline_value(source->field->data, (reader->time - source->time.offset) / source->time.scale);
    } else {
        span.before = *source->field;
        if (!sc_reader_load(reader, source->layer, &span.before))
            return (sc_span){0};
    }
    sc_origin_export(reader, &origin, &span.before);
    if (span.after.type)
        sc_origin_export(reader, &origin, &span.after);
    return span;
}

static bool needs_weaker(const sc_value *value)
{
    if (value->flags & SC_VALUE_EDIT)
        return true;
    for (uint32_t i = 0; value->type == SC_TYPE_PATH_EXPRESSION && i < value->count; i++)
        if (strstr(((const sc_str *)value->data)[i].data, "%_"))
            return true;
    return false;
}

static void lay_over(const sc_reader *reader, const sc_source *source, sc_value *value,
                     const sc_value *weaker)
{
    if (value->flags & SC_VALUE_EDIT) {
        scrim_error error;
        scrim_status status = sc_array_edit_apply(value, weaker, reader->arena, &error);
        if (status == SCRIM_ERROR_LIMIT)
            sc_source_fault(reader, source, error.message);
        if (status != SCRIM_OK)
            *value = (sc_value){0};
    } else if (value->type == weaker->type && value->count == weaker->count) {
        sc_value_change_expressions(reader, value, (sc_expression_change){.weaker = weaker->data});
    }
}

typedef struct level {
    sc_span span;
    struct level *stronger;
} level;

/* Goes down to a value that stands alone, and lays the stronger ones over it in turn. */
static sc_value layered_value(const sc_reader *reader, const sc_source *top, const sc_asset_rewriter *assets)
{
    cursor at = strongest(reader);
    level *weakest = NULL;
    for (bool more = true; more;) {
        sc_source source = next_source(reader, top->prim, top->name, &at);
        level *added = SC_NEW(reader->arena, level);
        if (!added)
            return (sc_value){0};
        *added = (level){own_span(reader, &source, assets), weakest};
        weakest = added;
        more = source.layered && (needs_weaker(&added->span.before) || needs_weaker(&added->span.after));
    }
    sc_value value = {0};
    for (level *next = weakest; next; next = next->stronger) {
        lay_over(reader, top, &next->span.before, &value);
        lay_over(reader, top, &next->span.after, &value);
        value = sc_span_value(&next->span, reader->arena);
    }
    return value;
}

bool sc_source_rewrite(const sc_reader *reader, const sc_source *source, const sc_asset_rewriter *assets,
                       sc_value *value)
{
    if (source->layered) {
        *value = layered_value(reader, source, assets);
    } else {
        sc_span span = own_span(reader, source, assets);
        *value = sc_span_value(&span, reader->arena);
        if (value->flags & SC_VALUE_EDIT) /* in a clip, where there is nothing weaker */
            lay_over(reader, source, value, &(sc_value){0});
    }
    return value->type != SC_TYPE_NONE;
}

bool sc_source_value(const sc_reader *reader, const sc_source *source, sc_value *value)
{
    return sc_source_rewrite(reader, source, NULL, value);
}

static size_t own_times(const sc_reader *reader, const sc_source *source, const double **times)
{
    *times = NULL;
    if (source->kind == SC_SOURCE_CLIPS)
        return sc_clips_times(reader, source, times);
    if (source->kind != SC_SOURCE_SAMPLES)
        return 0;
    const sc_samples *samples = source->field->data;
    sc_value own = sc_value_array(SC_TYPE_TIMECODE, samples->times, samples->count);
    sc_value_retime(&own, source->time, reader->arena);
    *times = own.data;
    /* An extreme layer offset can round neighbours together. */
    return own.data == samples->times ? own.count : sc_times_settle((double *)own.data, own.count);
}

size_t sc_source_times(const sc_reader *reader, const sc_source *source, const double **times)
{
    if (!source->layered || source->kind == SC_SOURCE_DEFAULT)
        return own_times(reader, source, times);
    scrim_context *context = reader->stage->context;
    SC_VEC(double) all = {0};
    cursor at = {.animated = true};
    for (sc_source each = *source; each.layered;) {
        each = next_source(reader, source->prim, source->name, &at);
        for (size_t count = own_times(reader, &each, times), i = 0; i < count; i++)
            (void)SC_PUSH(context, &all, (*times)[i]);
    }
    size_t count = sc_times_settle(all.data, all.count);
    *times = sc_arena_copy(reader->arena, all.data, count, sizeof(double));
    SC_VEC_FREE(context, &all);
    return *times ? count : 0;
}

bool sc_attribute_get(const sc_reader *reader, const sc_prim *prim, sc_token name, sc_value *value)
{
    sc_source source = sc_attribute_source(reader, prim, name);
    return sc_source_value(reader, &source, value);
}

sc_str sc_source_asset_path(const sc_reader *reader, const sc_source *source, sc_str authored)
{
    sc_origin origin = origin_of(source, NULL);
    return sc_origin_asset_path(reader, &origin, authored);
}

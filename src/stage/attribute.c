/* Attribute values: which opinion wins, and what it gives at a time. */
#include "stage/samples.h"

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
    return source;
}

static const sc_value *samples_of(const sc_spec *spec)
{
    const sc_value *field = sc_spec_typed_field(spec, SC_T_timeSamples, SC_TYPE_TIME_SAMPLES);
    return field && ((const sc_samples *)field->data)->count ? field : NULL;
}

sc_source sc_attribute_source(const sc_reader *reader, const sc_prim *prim, sc_token name)
{
    sc_source source = {.name = name, .prim = prim, .time = SC_TIME_IDENTITY};
    bool animated = !isnan(reader->time);
    for (uint32_t i = 0; i < prim->index.count; i++) {
        const sc_opinion *opinion = &prim->index.opinions[i];
        const sc_spec *spec = sc_opinion_property(&prim->index, opinion, name);
        if (!spec)
            continue;
        const sc_value *field = animated ? samples_of(spec) : NULL;
        if (field)
            return authored(source, SC_SOURCE_SAMPLES, opinion, field);
        if (!(field = sc_spec_field(spec, SC_T_default)))
            continue;
        /* The specification gives the fallback at the default time too; OpenUSD does not. */
        if (field->type == SC_TYPE_BLOCK)
            return isnan(reader->time) ? source : fallback(source);
        if (field->type != SC_TYPE_ANIMATION_BLOCK)
            return authored(source, SC_SOURCE_DEFAULT, opinion, field);
        animated = false;
    }
    return fallback(source);
}

sc_source_key sc_source_identity(const sc_source *source)
{
    sc_source_key key = {{(uintptr_t)source->field, source->kind}};
    if (source->kind > SC_SOURCE_DEFAULT || (source->field && source->field->type == SC_TYPE_TIMECODE))
        memcpy(&key.words[2], &source->time, sizeof source->time);
    return key;
}

bool sc_source_value(const sc_reader *reader, const sc_source *source, sc_value *value)
{
    bool found = false;
    if (source->kind == SC_SOURCE_SAMPLES) {
        double time = (reader->time - source->time.offset) / source->time.scale;
        found = sc_samples_evaluate(reader, source->layer, source->field->data, time, value);
    } else if (source->kind != SC_SOURCE_NONE) {
        *value = *source->field;
        found = sc_reader_load(reader, source->layer, value);
    }
    if (!found || (value->flags & SC_VALUE_EDIT)) {
        *value = (sc_value){0};
        return false;
    }
    sc_value_retime(value, source->time, reader->arena);
    return true;
}

size_t sc_source_times(const sc_reader *reader, const sc_source *source, const double **times)
{
    *times = NULL;
    if (source->kind != SC_SOURCE_SAMPLES)
        return 0;
    const sc_samples *samples = source->field->data;
    sc_value own = sc_value_array(SC_TYPE_TIMECODE, samples->times, samples->count);
    sc_value_retime(&own, source->time, reader->arena);
    *times = own.data;
    return own.count;
}

bool sc_attribute_get(const sc_reader *reader, const sc_prim *prim, sc_token name, sc_value *value)
{
    sc_source source = sc_attribute_source(reader, prim, name);
    return sc_source_value(reader, &source, value);
}

sc_str sc_source_asset_path(const sc_reader *reader, const sc_source *source, sc_str authored)
{
    if (!source->opinion || !sc_is_expression(authored))
        return authored;
    const sc_index *index = &source->prim->index;
    const sc_stack *stack = index->graph->nodes[source->opinion->node].site.stack;
    sc_str path;
    const char *fault = sc_expression_string(reader->arena, stack->variables, authored, &path);
    if (fault) {
        sc_place place = {source->layer->identifier,
                          sc_path_property(reader->arena->context, index->path, source->name)};
        sc_report(reader->diagnostics, "bad-expression", place, "cannot evaluate %.*s: %s",
                  SC_STR_ARGS(authored), fault);
    }
    return path;
}

/* The fields of a flattened spec: its composed metadata, values and targets. */
#include "layer/spline.h"
#include "layer/type_names.h"
#include "stage/flatten.h"
#include "stage/samples.h"

static const sc_value blocked = {SC_TYPE_BLOCK, 0, 1, {NULL}};

static void add(sc_flattener *f, sc_token name, sc_value value)
{
    if (value.type || (value.flags & SC_VALUE_STORED))
        (void)SC_PUSH(f->context, &f->fields, (sc_field){name, value});
}

static void finish(sc_flattener *f, sc_spec *spec)
{
    const sc_field *fields = sc_arena_copy(&f->layer->arena, f->fields.data, f->fields.count, sizeof *fields);
    if (fields)
        sc_spec_set_fields(spec, fields, (uint32_t)f->fields.count);
    f->fields.count = 0;
}

/* False for fields that composition has used up, and those that have code of their own below. */
static bool carries_over(sc_token field)
{
    switch (field) {
    case SC_T_subLayers:
    case SC_T_subLayerOffsets:
    case SC_T_layerRelocates:
    case SC_T_relocates:
    case SC_T_references:
    case SC_T_payload:
    case SC_T_inheritPaths:
    case SC_T_specializes:
    case SC_T_variantSetNames:
    case SC_T_variantSelection:
    case SC_T_primOrder:
    case SC_T_clips:
    case SC_T_clipSets:
    case SC_T_specifier:
    case SC_T_typeName:
    case SC_T_variability:
    case SC_T_targetPaths:
    case SC_T_connectionPaths:
        return false;
    default:
        return true;
    }
}

static void add_composed(sc_flattener *f, const sc_prim *prim, sc_token property, sc_token field)
{
    sc_value value;
    if (sc_compose_metadata(&f->reader, prim, property, field, &f->assets, &value))
        add(f, field, value);
}

static void add_metadata(sc_flattener *f, const sc_prim *prim, sc_token property)
{
    sc_map_clear(f->context, &f->field_names);
    for (uint32_t i = 0; i < prim->index.count; i++) {
        const sc_spec *spec = sc_object_spec(f->stage, prim, property, i);
        for (uint32_t k = 0; spec && k < spec->field_count; k++) {
            sc_token field = spec->fields[k].name;
            sc_map_value *seen =
                carries_over(field) ? sc_map_insert(f->context, &f->field_names, field) : NULL;
            if (seen && !seen->number++)
                add_composed(f, prim, property, field);
        }
    }
}

/* `items` live in the layer, and are NULL after a failure. */
static void add_list(sc_flattener *f, sc_token field, sc_type type, const void *items, uint32_t count)
{
    sc_list_op *op = items ? SC_NEW(&f->layer->arena, sc_list_op) : NULL;
    if (op) {
        *op = (sc_list_op){true, {[SC_LIST_EXPLICIT] = count}, {[SC_LIST_EXPLICIT] = items}};
        add(f, field, sc_value_pointing(type, op, 1));
    }
}

void sc_flatten_prim_fields(sc_flattener *f, const sc_prim *prim, sc_path reference, sc_spec *spec)
{
    if (spec->type == SC_SPEC_PRIM)
        add(f, SC_T_specifier, sc_value_u32(SC_TYPE_SPECIFIER, prim ? prim->specifier : SC_SPECIFIER_OVER));
    if (prim && prim->type)
        add(f, SC_T_typeName, sc_value_u32(SC_TYPE_TOKEN, prim->type));
    if (prim)
        add_metadata(f, prim, 0);
    if (reference) {
        sc_reference arc = {.prim = reference, .time = SC_TIME_IDENTITY};
        add_list(f, SC_T_references, SC_TYPE_REFERENCE_LIST_OP,
                 sc_arena_copy(&f->layer->arena, &arc, 1, sizeof arc), 1);
    }
    finish(f, spec);
}

static void add_targets(sc_flattener *f, const sc_prim *prim, sc_token name, sc_token field)
{
    if (!sc_property_metadata(prim, name, field))
        return;
    sc_reader reader = f->reader;
    reader.arena = &f->scratch;
    sc_list targets = sc_property_targets(&reader, (sc_prim_at){prim, prim->index.path}, name);
    sc_path *paths = SC_ARRAY(&f->layer->arena, sc_path, targets.count);
    for (uint32_t i = 0; paths && i < targets.count; i++)
        paths[i] = sc_flatten_path(f, (sc_path)targets.items[i].key);
    add_list(f, field, SC_TYPE_PATH_LIST_OP, paths, targets.count);
}

static sc_path to_layer(const void *flattener, sc_path path)
{
    return sc_flatten_path((sc_flattener *)flattener, path);
}

/* Whether text that states one of these can be read as the other. */
static bool is_compatible(sc_attribute_type a, sc_attribute_type b)
{
    const sc_type_info *x = sc_type_describe(a.type), *y = sc_type_describe(b.type);
    bool quaternions[] = {sc_type_is_rotation(a.type), sc_type_is_rotation(b.type)};
    bool matrices[] = {a.type == SC_TYPE_MATRIX2D, b.type == SC_TYPE_MATRIX2D};
    return a.array == b.array &&
           (a.type == b.type ||
            (sc_type_blends(a.type) && sc_type_blends(b.type) && x->components == y->components &&
             quaternions[0] == quaternions[1] && matrices[0] == matrices[1]));
}

static bool fits(const sc_value *value, sc_attribute_type type)
{
    return !type.type ||
           is_compatible(
               (sc_attribute_type){(sc_type)value->type, SC_ROLE_NONE, value->flags & SC_VALUE_ARRAY}, type);
}

/* A block if the source gives nothing, or what the attribute cannot hold. */
static sc_value resolve(sc_flattener *f, const sc_source *source, double time, sc_attribute_type type)
{
    sc_reader reader = f->reader;
    reader.time = time;
    sc_value value;
    if (!sc_source_rewrite(&reader, source, &f->assets, &value) || !fits(&value, type))
        return blocked;
    if (f->prototype)
        sc_value_change_expressions(&reader, &value, (sc_expression_change){to_layer, f, NULL});
    return value;
}

/* Whether a source's values mean the same in any layer. */
static bool can_borrow(const sc_source *source, sc_attribute_type type)
{
    return source->opinion && !source->layered && type.type != SC_TYPE_ASSET &&
           type.type != SC_TYPE_PATH_EXPRESSION &&
           (type.type != SC_TYPE_TIMECODE || sc_time_is_identity(source->time));
}

static sc_value default_of(sc_flattener *f, const sc_source *source, sc_attribute_type type)
{
    if (source->kind != SC_SOURCE_DEFAULT)
        return source->blocked ? blocked : (sc_value){0};
    if (can_borrow(source, type) && fits(source->field, type))
        return sc_flat_borrow_value(f->layer, source->layer, *source->field);
    return resolve(f, source, SC_TIME_DEFAULT, type);
}

static sc_value samples_of(sc_flattener *f, const sc_source *source, sc_attribute_type type)
{
    const sc_samples *own = can_borrow(source, type) ? source->field->data : NULL;
    sc_samples *samples = SC_NEW(&f->layer->arena, sc_samples);
    if (!samples)
        return (sc_value){0};
    samples->count = (uint32_t)sc_source_times(&f->reader, source, &samples->times);
    if (own && (own->count != samples->count || source->time.scale < 0))
        own = NULL;
    if (own && own->values) {
        samples->values = own->values;
        return sc_value_pointing(SC_TYPE_TIME_SAMPLES, samples, 1);
    }
    sc_value *values = SC_ARRAY(&f->layer->arena, sc_value, samples->count);
    for (uint32_t i = 0; values && i < samples->count && !sc_stopped(f->context, f->mark); i++)
        values[i] = own ? sc_flat_borrow_value(f->layer, source->layer, sc_samples_value(own, i))
                        : resolve(f, source, samples->times[i], type);
    samples->values = values;
    return sc_value_pointing(SC_TYPE_TIME_SAMPLES, samples, 1);
}

static sc_attribute_type type_named(const sc_flattener *f, sc_token name)
{
    sc_attribute_type type = {0};
    sc_type_from_name(sc_token_str(f->context, name), &type);
    return type;
}

/* The composed type, unless the winning value was authored as another: it must still read back as itself. */
static sc_token choose_type(const sc_flattener *f, const sc_source *source)
{
    const sc_prim *prim = source->prim;
    sc_token composed = sc_value_token(f->context, sc_property_metadata(prim, source->name, SC_T_typeName));
    const sc_spec *spec = source->opinion ? sc_opinion_property(&prim->index, source->opinion, source->name)
                                          : sc_property_spec(prim, source->name);
    sc_token authored = spec ? sc_value_token(f->context, sc_spec_field(spec, SC_T_typeName)) : 0;
    if (!authored || authored == composed)
        return composed;
    if (sc_definition_property(prim->definition, source->name))
        return authored;
    return !source->opinion || is_compatible(type_named(f, composed), type_named(f, authored)) ? composed
                                                                                               : authored;
}

static void add_values(sc_flattener *f, const sc_prim *prim, sc_token name)
{
    sc_reader timeless = f->reader;
    timeless.time = SC_TIME_DEFAULT;
    sc_source still = sc_attribute_source(&timeless, prim, name),
              moving = sc_attribute_source(&f->reader, prim, name);
    sc_token type_name = choose_type(f, &moving);
    sc_attribute_type type = type_named(f, type_name);
    if (type_name)
        add(f, SC_T_typeName, sc_value_u32(SC_TYPE_TOKEN, type_name));
    add(f, SC_T_default, default_of(f, &still, type));
    if (moving.kind == SC_SOURCE_SPLINE) {
        const sc_spline *spline = moving.field->data;
        if (!sc_time_is_identity(moving.time))
            spline = sc_spline_retime(spline, moving.time, &f->layer->arena);
        add(f, SC_T_spline, sc_value_pointing(SC_TYPE_SPLINE, spline, 1));
    } else if (moving.kind > SC_SOURCE_DEFAULT) {
        add(f, SC_T_timeSamples, samples_of(f, &moving, type));
    }
}

static void add_property(sc_flattener *f, const sc_prim *prim, sc_token name, sc_spec *owner)
{
    const sc_spec *defining = sc_definition_property(prim->definition, name);
    defining = defining ? defining : sc_property_spec(prim, name);
    sc_spec *spec = sc_spec_add(f->layer, owner, (sc_spec_type)defining->type, name);
    if (!spec)
        return;
    add_composed(f, prim, name, SC_T_variability);
    add_metadata(f, prim, name);
    if (spec->type == SC_SPEC_ATTRIBUTE)
        add_values(f, prim, name);
    add_targets(f, prim, name, spec->type == SC_SPEC_ATTRIBUTE ? SC_T_connectionPaths : SC_T_targetPaths);
    finish(f, spec);
}

/* Attributes that only the schema declares, but that clips animate. */
static void add_clipped(sc_flattener *f, const sc_prim *prim, sc_spec *spec)
{
    const sc_map *defined = &prim->definition->properties;
    sc_token *names = SC_ARRAY(&f->scratch, sc_token, defined->count);
    size_t count = 0;
    for (size_t i = 0; names && i < defined->capacity; i++)
        if (defined->entries[i].key)
            names[count++] = (sc_token)(defined->entries[i].key - 1);
    sc_sort(names, count, sizeof *names, sc_token_dictionary_order, f->context);
    for (size_t i = 0; i < count; i++)
        if (!sc_property_spec(prim, names[i]) && sc_attribute_source(&f->reader, prim, names[i]).clips)
            add_property(f, prim, names[i], spec);
}

void sc_flatten_properties(sc_flattener *f, const sc_prim *prim, sc_spec *spec)
{
    sc_arena_reset(&f->scratch);
    sc_list names = sc_prim_properties(&(sc_reader){.stage = f->stage, .arena = &f->scratch}, prim);
    if (names.count && !sc_spec_reserve(f->layer, spec, SC_PROPERTIES, names.count))
        return;
    for (uint32_t i = 0; i < names.count && !sc_stopped(f->context, f->mark); i++)
        add_property(f, prim, (sc_token)names.items[i].key, spec);
    if (prim->clips && prim->definition)
        add_clipped(f, prim, spec);
}

/* Queries that give a scrim_value. Each result has an arena of its own, and may borrow from the stage's
 * layers. */
#include "api/prim.h"

#include "base/error.h"
#include "format/format.h"

typedef struct result {
    scrim_value value; /* first, so that releasing can find the arena */
    sc_arena arena;
} result;

typedef struct query {
    sc_reader reader;
    sc_prim_at at;
    sc_token name; /* of the property or variant set */
    sc_token field;
    scrim_value *value;
} query;

/* Makes the value `count` elements of `components` strings, and returns them to be filled; NULL on failure.
 */
static const char **give_strings(const query *q, size_t count, uint32_t components)
{
    const char **strings = sc_arena_array(q->reader.arena, count, components * sizeof *strings);
    *q->value = (scrim_value){SCRIM_SCALAR_STRING, components, true, count, strings, NULL};
    return strings;
}

static bool give_tokens(const query *q, sc_list list)
{
    const char **strings = give_strings(q, list.count, 1);
    for (uint32_t i = 0; strings && i < list.count; i++)
        strings[i] = sc_token_text(q->reader.stage->context, (sc_token)list.items[i].key);
    return true;
}

static void give_numbers(const query *q, const sc_value *value, const sc_type_info *info)
{
    static const scrim_scalar scalars[] = {
        [SC_TYPE_BOOL] = SCRIM_SCALAR_BOOL,     [SC_TYPE_UCHAR] = SCRIM_SCALAR_UINT8,
        [SC_TYPE_INT] = SCRIM_SCALAR_INT32,     [SC_TYPE_UINT] = SCRIM_SCALAR_UINT32,
        [SC_TYPE_INT64] = SCRIM_SCALAR_INT64,   [SC_TYPE_UINT64] = SCRIM_SCALAR_UINT64,
        [SC_TYPE_HALF] = SCRIM_SCALAR_FLOAT,    [SC_TYPE_FLOAT] = SCRIM_SCALAR_FLOAT,
        [SC_TYPE_DOUBLE] = SCRIM_SCALAR_DOUBLE,
    };
    const void *data = sc_value_data(value);
    if (info->scalar == SC_TYPE_HALF) {
        size_t count = (size_t)value->count * info->components;
        float *widened = SC_ARRAY(q->reader.arena, float, count);
        for (size_t i = 0; widened && i < count; i++)
            widened[i] = (float)sc_value_component(value, i);
        data = widened;
    } else if (value->flags & SC_VALUE_INLINE) {
        data = sc_arena_copy(q->reader.arena, data, 1, info->size);
    }
    *q->value = (scrim_value){
        scalars[info->scalar], info->components, value->flags & SC_VALUE_ARRAY, value->count, data, NULL};
}

static void give_text(const query *q, const sc_value *value)
{
    sc_text text;
    sc_text_init(&text, q->reader.stage->context);
    sc_usda_write_value(&text, value);
    const char **string = give_strings(q, 1, 1);
    if (string)
        *string = sc_arena_str(q->reader.arena, sc_text_str(&text)).data;
    q->value->is_array = false;
    sc_text_release(&text);
}

static bool give_value(const query *q, const sc_value *value)
{
    const sc_type_info *info = sc_type_describe((sc_type)value->type);
    bool tokens = value->type == SC_TYPE_TOKEN || value->type == SC_TYPE_TOKEN_VECTOR;
    bool vector = value->type == SC_TYPE_TOKEN_VECTOR || value->type == SC_TYPE_STRING_VECTOR;
    if (value->flags & SC_VALUE_EDIT) {
        give_text(q, value);
    } else if (info->scalar) {
        give_numbers(q, value, info);
    } else if (tokens || vector || value->type == SC_TYPE_STRING || value->type == SC_TYPE_ASSET ||
               value->type == SC_TYPE_PATH_EXPRESSION) {
        const char **strings = give_strings(q, value->count, 1);
        for (uint32_t i = 0; strings && i < value->count; i++)
            strings[i] =
                tokens ? sc_token_text(q->reader.stage->context, ((const sc_token *)sc_value_data(value))[i])
                       : ((const sc_str *)value->data)[i].data;
        q->value->is_array = vector || (value->flags & SC_VALUE_ARRAY);
    } else {
        give_text(q, value);
    }
    return true;
}

static void resolve_assets(const query *q, const sc_source *source, const sc_value *value)
{
    const sc_stage *stage = q->reader.stage;
    const char **files = SC_ARRAY(q->reader.arena, const char *, value->count);
    for (uint32_t i = 0; files && i < value->count; i++) {
        sc_str path = sc_source_asset_path(&q->reader, source, ((const sc_str *)value->data)[i]);
        sc_token file = path.size ? sc_assets_resolve(stage->assets, source->layer->location, path, NULL) : 0;
        files[i] = sc_token_text(stage->context, file);
    }
    q->value->resolved = files;
}

static bool answer_get(const query *q)
{
    sc_source source = sc_attribute_source(&q->reader, q->at.prim, q->name);
    sc_value value;
    if (!sc_source_value(&q->reader, &source, &value))
        return false;
    give_value(q, &value);
    if (value.type == SC_TYPE_ASSET)
        resolve_assets(q, &source, &value);
    return true;
}

static bool has_property(const query *q)
{
    return sc_property_spec(q->at.prim, q->name) || sc_definition_property(q->at.prim->definition, q->name);
}

static bool answer_times(const query *q)
{
    sc_source source = sc_attribute_source(&q->reader, q->at.prim, q->name);
    const double *times;
    size_t count = sc_source_times(&q->reader, &source, &times);
    *q->value = (scrim_value){SCRIM_SCALAR_DOUBLE, 1, true, count, times, NULL};
    return has_property(q);
}

static bool answer_targets(const query *q)
{
    sc_list targets = sc_property_targets(&q->reader, q->at, q->name);
    const char **paths = give_strings(q, targets.count, 1);
    for (uint32_t i = 0; paths && i < targets.count; i++)
        paths[i] = sc_path_text(q->reader.stage->context, (sc_path)targets.items[i].key);
    return has_property(q);
}

static bool answer_property_metadata(const query *q)
{
    const sc_value *field = sc_property_metadata(q->at.prim, q->name, q->field);
    return field && q->field != SC_T_default && q->field != SC_T_timeSamples && give_value(q, field);
}

static bool answer_prim_metadata(const query *q)
{
    const sc_value *field = q->at.path == SC_PATH_ROOT ? sc_stage_metadata(q->reader.stage, q->field)
                                                       : sc_prim_metadata(q->at.prim, q->field);
    if (sc_value_is(field, SC_TYPE_TOKEN_LIST_OP))
        return give_tokens(q, sc_prim_list(&q->reader, q->at.prim, q->field));
    return field && give_value(q, field);
}

static bool answer_properties(const query *q)
{
    return give_tokens(q, sc_prim_properties(&q->reader, q->at.prim));
}

static bool answer_variant_sets(const query *q)
{
    const sc_variant_set *sets;
    size_t count = sc_prim_variant_sets(&q->reader, q->at.prim, &sets);
    const char **strings = give_strings(q, count, 2);
    for (size_t i = 0; strings && i < count; i++) {
        strings[2 * i] = sc_token_text(q->reader.stage->context, sets[i].name);
        strings[2 * i + 1] = sc_token_text(q->reader.stage->context, sets[i].selection);
    }
    return true;
}

static bool answer_variants(const query *q)
{
    const sc_variant_set *sets;
    for (size_t i = sc_prim_variant_sets(&q->reader, q->at.prim, &sets); i--;)
        if (sets[i].name == q->name)
            return give_tokens(q, sets[i].choices);
    return false;
}

/* Reporting a value that cannot be decoded as absent would be a silent misreading. */
static scrim_status first_fault(const sc_diagnostics *diagnostics, scrim_error *error)
{
    for (size_t i = 0; i < diagnostics->items.count; i++)
        if (strcmp(diagnostics->items.data[i].code, "bad-value") == 0)
            return sc_fail(error, SCRIM_ERROR_FORMAT, "%s", diagnostics->items.data[i].message);
    return SCRIM_OK;
}

typedef struct question {
    bool (*answer)(const query *q);
    const char *name, *field;
    double time;
} question;

static scrim_status ask(scrim_prim prim, question what, scrim_value **value, scrim_error *error)
{
    if (!value)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "a query needs a place for its result");
    *value = NULL;
    if (!prim.stage)
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "there is no such prim");
    scrim_context *context = prim.stage->context;
    unsigned mark = sc_mark(context);
    result *made = sc_alloc(context, sizeof *made);
    if (!made)
        return sc_check(context, mark, SCRIM_ERROR_MEMORY, error);
    made->arena = SC_ARENA(context);
    sc_diagnostics diagnostics = SC_DIAGNOSTICS(context);
    query q = {{prim.stage, what.time, &made->arena, &diagnostics},
               sc_prim_of(prim),
               sc_token_find(context, sc_str_from(what.name)),
               sc_token_find(context, sc_str_from(what.field)),
               &made->value};
    bool found = q.at.prim && what.answer(&q);
    scrim_status status = first_fault(&diagnostics, error);
    if (status == SCRIM_OK && !found)
        status = sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s%s%s has no %s", scrim_prim_path(prim),
                         what.name ? "." : "", what.name ? what.name : "",
                         !q.at.prim   ? "prim"
                         : what.field ? what.field
                                      : "value");
    sc_diagnostics_release(&diagnostics);
    if ((status = sc_check(context, mark, status, error)) == SCRIM_OK)
        *value = &made->value;
    else
        scrim_value_release(&made->value);
    return status;
}

scrim_status scrim_prim_get(scrim_prim prim, const char *attribute, double time, scrim_value **value,
                            scrim_error *error)
{
    return ask(prim, (question){answer_get, attribute, .time = time}, value, error);
}

scrim_status scrim_prim_times(scrim_prim prim, const char *attribute, scrim_value **value, scrim_error *error)
{
    return ask(prim, (question){answer_times, .name = attribute}, value, error);
}

scrim_status scrim_prim_targets(scrim_prim prim, const char *property, scrim_value **value,
                                scrim_error *error)
{
    return ask(prim, (question){answer_targets, .name = property}, value, error);
}

scrim_status scrim_prim_metadata(scrim_prim prim, const char *property, const char *field,
                                 scrim_value **value, scrim_error *error)
{
    return ask(prim,
               (question){property ? answer_property_metadata : answer_prim_metadata, property, field, 0},
               value, error);
}

scrim_status scrim_prim_properties(scrim_prim prim, scrim_value **value, scrim_error *error)
{
    return ask(prim, (question){.answer = answer_properties}, value, error);
}

scrim_status scrim_prim_variant_sets(scrim_prim prim, scrim_value **value, scrim_error *error)
{
    return ask(prim, (question){.answer = answer_variant_sets}, value, error);
}

scrim_status scrim_prim_variants(scrim_prim prim, const char *set, scrim_value **value, scrim_error *error)
{
    return ask(prim, (question){answer_variants, .name = set}, value, error);
}

void scrim_value_release(scrim_value *value)
{
    if (!value)
        return;
    result *made = (result *)value;
    scrim_context *context = made->arena.context;
    sc_arena_release(&made->arena);
    sc_free(context, made, sizeof *made);
}

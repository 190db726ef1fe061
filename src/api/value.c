/* Queries that give a scrim_value. Each result has an arena of its own, and may borrow from the stage's
 * layers. */
#include "api/prim.h"

#include "base/error.h"
#include "format/format.h"
#include "layer/dictionary.h"
#include "stage/samples.h"

typedef struct result {
    scrim_value value; /* first, so that releasing can find the arena */
    sc_arena arena;
} result;

typedef struct query {
    sc_reader reader;
    sc_prim_at at;
    sc_token name; /* of the property or variant set */
    sc_str field;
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

static bool give_paths(const query *q, const sc_path *paths, uint32_t count)
{
    const char **strings = give_strings(q, count, 1);
    for (uint32_t i = 0; strings && i < count; i++)
        strings[i] =
            sc_path_text(q->reader.stage->context, sc_path_seen_from(q->reader.stage, q->at, paths[i]));
    return true;
}

/* The items of a composed list op as an array, where they have such a form; any other value as it is. */
static sc_value unlisted(const sc_value *value, sc_arena *arena)
{
    static const uint8_t elements[SC_TYPE_COUNT] = {
        [SC_TYPE_TOKEN_LIST_OP] = SC_TYPE_TOKEN,      [SC_TYPE_STRING_LIST_OP] = SC_TYPE_TOKEN,
        [SC_TYPE_PATH_LIST_OP] = SC_TYPE_PATH_VECTOR, [SC_TYPE_INT_LIST_OP] = SC_TYPE_INT,
        [SC_TYPE_INT64_LIST_OP] = SC_TYPE_INT64,      [SC_TYPE_UINT_LIST_OP] = SC_TYPE_UINT,
        [SC_TYPE_UINT64_LIST_OP] = SC_TYPE_UINT64,    [SC_TYPE_UNREGISTERED_LIST_OP] = SC_TYPE_STRING};
    const sc_list_op *op = elements[value->type] ? value->data : NULL;
    if (!op || !op->is_explicit)
        return *value;
    sc_value items = sc_value_array((sc_type)elements[value->type], op->items[SC_LIST_EXPLICIT],
                                    op->counts[SC_LIST_EXPLICIT]);
    if (value->type != SC_TYPE_UNREGISTERED_LIST_OP)
        return items;
    sc_str *texts = SC_ARRAY(arena, sc_str, items.count);
    for (uint32_t i = 0; texts && i < items.count; i++)
        texts[i] = sc_value_str(arena->context, (const sc_value *)items.data + i);
    return sc_value_array(SC_TYPE_STRING, texts, texts ? items.count : 0);
}

static bool give_value(const query *q, const sc_value *value)
{
    if (value->type == SC_TYPE_PATH_VECTOR)
        return give_paths(q, value->data, value->count);
    const sc_type_info *info = sc_type_describe((sc_type)value->type);
    bool tokens = value->type == SC_TYPE_TOKEN || value->type == SC_TYPE_TOKEN_VECTOR;
    bool vector = value->type == SC_TYPE_TOKEN_VECTOR || value->type == SC_TYPE_STRING_VECTOR;
    if ((value->flags & SC_VALUE_EDIT) ||
        !(info->scalar || tokens || sc_type_is_text((sc_type)value->type))) {
        give_text(q, value);
    } else if (info->scalar) {
        give_numbers(q, value, info);
    } else {
        const char **strings = give_strings(q, value->count, 1);
        for (uint32_t i = 0; strings && i < value->count; i++)
            strings[i] =
                tokens ? sc_token_text(q->reader.stage->context, ((const sc_token *)sc_value_data(value))[i])
                       : ((const sc_str *)value->data)[i].data;
        q->value->is_array = vector || (value->flags & SC_VALUE_ARRAY);
    }
    return true;
}

static sc_token find_asset(void *assets, const sc_layer *layer, sc_str path)
{
    return sc_assets_resolve(assets, layer->location, path, NULL);
}

/* A value, with its asset paths rewritten unless `assets` is NULL. */
typedef bool (*getter)(const query *q, const sc_asset_rewriter *assets, sc_value *value);

static sc_path seen_from(const void *asked, sc_path path)
{
    const query *q = asked;
    return sc_path_seen_from(q->reader.stage, q->at, path);
}

static bool give_resolved(const query *q, getter get)
{
    sc_value value, files;
    if (!get(q, NULL, &value))
        return false;
    if (q->at.path != q->at.prim->index.path)
        sc_value_change_expressions(&q->reader, &value, (sc_expression_change){seen_from, q, NULL});
    value = unlisted(&value, q->reader.arena);
    give_value(q, &value);
    if (value.type == SC_TYPE_ASSET &&
        get(q, &(sc_asset_rewriter){find_asset, q->reader.stage->assets}, &files)) {
        const char **resolved = SC_ARRAY(q->reader.arena, const char *, files.count);
        for (uint32_t i = 0; resolved && !(files.flags & SC_VALUE_EDIT) && i < files.count; i++)
            resolved[i] = ((const sc_str *)files.data)[i].data;
        q->value->resolved = files.flags & SC_VALUE_EDIT ? NULL : resolved;
    }
    return true;
}

static bool get_attribute(const query *q, const sc_asset_rewriter *assets, sc_value *value)
{
    sc_source source = sc_attribute_source(&q->reader, q->at.prim, q->name);
    return sc_source_rewrite(&q->reader, &source, assets, value);
}

static bool answer_get(const query *q)
{
    return give_resolved(q, get_attribute);
}

static bool answer_times(const query *q)
{
    sc_source source = sc_attribute_source(&q->reader, q->at.prim, q->name);
    const double *times;
    size_t count = sc_source_times(&q->reader, &source, &times);
    *q->value = (scrim_value){SCRIM_SCALAR_DOUBLE, 1, true, count, times, NULL};
    return sc_prim_has_property(q->at.prim, q->name);
}

static bool answer_targets(const query *q)
{
    sc_list targets = sc_property_targets(&q->reader, q->at, q->name);
    const char **paths = give_strings(q, targets.count, 1);
    for (uint32_t i = 0; paths && i < targets.count; i++)
        paths[i] = sc_path_text(q->reader.stage->context, (sc_path)targets.items[i].key);
    return sc_prim_has_property(q->at.prim, q->name);
}

static bool get_metadata(const query *q, const sc_asset_rewriter *assets, sc_value *value)
{
    scrim_context *context = q->reader.stage->context;
    size_t end = strcspn(q->field.data, ":");
    sc_token field = sc_token_find(context, sc_str_slice(q->field, 0, end));
    if (!field || !sc_compose_metadata(&q->reader, q->at.prim, q->name, field, assets, value))
        return false;
    if (sc_value_is(value, SC_TYPE_UNREGISTERED))
        *value = *(const sc_value *)value->data;
    if (end == q->field.size)
        return true;
    const sc_value *entry =
        sc_dictionary_find_path(context, value, sc_str_slice(q->field, end + 1, q->field.size));
    if (entry)
        *value = *entry;
    return entry;
}

static bool answer_prim_metadata(const query *q)
{
    return give_resolved(q, get_metadata);
}

static bool answer_property_metadata(const query *q)
{
    return q->name && give_resolved(q, get_metadata);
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
               sc_str_from(what.field),
               &made->value};
    bool found = q.at.prim && what.answer(&q);
    scrim_status status = sc_first_loss(&diagnostics, error);
    if (!q.at.prim)
        status = sc_fail(error, SCRIM_ERROR_NOT_FOUND, "there is no prim at %s",
                         *scrim_prim_path(prim) ? scrim_prim_path(prim) : "that path");
    else if (status == SCRIM_OK && !found)
        status = sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s%s%s has no %s", scrim_prim_path(prim),
                         what.name ? "." : "", what.name ? what.name : "", what.field ? what.field : "value");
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

/* Authoring what specs hold: attribute values, targets and metadata. */
#include "api/given.h"
#include "base/error.h"
#include "format/usda/syntax.h"
#include "scrim/author.h"

enum { MOST_KEYS = 32 };

static bool take_word(sc_str *text, sc_str word)
{
    bool found = sc_str_starts(*text, word);
    if (found)
        *text = sc_str_slice(*text, word.size, text->size);
    return found;
}

static scrim_status add_property(sc_request *r, sc_spec_type type)
{
    sc_layer *layer = r->edit.layer;
    if (!sc_path_is(layer->context, r->path, SC_PATH_PROPERTY))
        return sc_given_refuse(&r->given, "this is not the path of a property");
    sc_spec *prim = sc_layer_find(layer, sc_path_parent(layer->context, r->path));
    if (!prim || prim->type == SC_SPEC_VARIANT_SET)
        return sc_fail(r->given.error, SCRIM_ERROR_NOT_FOUND,
                       "%s: its prim is not in the layer; define that first", r->given.place);
    r->spec = sc_edit_add(&r->edit, prim, type, sc_path_name(layer->context, r->path));
    return r->spec ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}

static bool is_uniform(const sc_spec *attribute)
{
    const sc_value *variability = sc_spec_typed_field(attribute, SC_T_variability, SC_TYPE_VARIABILITY);
    return variability && variability->u32;
}

static sc_str type_name_of(const sc_request *r)
{
    return sc_value_str(r->edit.layer->context, sc_spec_field(r->spec, SC_T_typeName));
}

/* An attribute that exists keeps its type, since its other values have it. */
static scrim_status declare(sc_request *r, const char *declaration)
{
    sc_str name = sc_str_from(declaration);
    bool custom = take_word(&name, SC_STR("custom ")), uniform = take_word(&name, SC_STR("uniform "));
    sc_attribute_type type, old;
    if (!sc_type_from_name(name, &type) || (!type.type && type.array))
        return sc_given_refuse(&r->given, "\"%s\" is not a type of attribute", name.data);
    if (!r->spec) {
        SC_TRY(add_property(r, SC_SPEC_ATTRIBUTE));
        sc_edit_set(&r->edit, r->spec, SC_T_typeName,
                    sc_value_u32(SC_TYPE_TOKEN, sc_type_name_token(r->edit.layer->context, type)));
        sc_edit_set(&r->edit, r->spec, SC_T_custom, sc_value_u32(SC_TYPE_BOOL, custom));
        sc_edit_set(&r->edit, r->spec, SC_T_variability, sc_value_u32(SC_TYPE_VARIABILITY, uniform));
        return SCRIM_OK;
    }
    if (!sc_type_from_name(type_name_of(r), &old) || old.type != type.type || old.role != type.role ||
        old.array != type.array || (uniform && !is_uniform(r->spec)))
        return sc_given_refuse(&r->given, "it is already declared as `%s`; remove it to change that",
                               type_name_of(r).data);
    if (custom && sc_value_number(sc_spec_field(r->spec, SC_T_custom), 0) == 0)
        sc_edit_set(&r->edit, r->spec, SC_T_custom, sc_value_u32(SC_TYPE_BOOL, true));
    return SCRIM_OK;
}

static scrim_status find_attribute(sc_request *r, const char *declaration, sc_attribute_type *type)
{
    if (r->spec && r->spec->type != SC_SPEC_ATTRIBUTE)
        return sc_given_refuse(&r->given, "this is not an attribute");
    SC_TRY(declaration ? declare(r, declaration) : sc_request_find(r));
    sc_type_from_name(type_name_of(r), type);
    return SCRIM_OK;
}

static scrim_status store(sc_request *r, double time, sc_value value)
{
    if (isnan(time))
        sc_edit_set(&r->edit, r->spec, SC_T_default, value);
    else if (isinf(time))
        return sc_given_refuse(&r->given, "a sample's time must be finite");
    else if (is_uniform(r->spec))
        return sc_given_refuse(&r->given, "a uniform attribute cannot have time samples");
    else
        sc_edit_set_sample(&r->edit, r->spec, time + 0.0, value);
    return SCRIM_OK;
}

static scrim_status set_value(sc_request *r, const char *declaration, double time, const scrim_value *given)
{
    sc_attribute_type type = {0};
    sc_value value;
    SC_TRY(find_attribute(r, declaration, &type));
    if (!given)
        return SCRIM_OK;
    SC_TRY(sc_given_value(&r->given, given, type, &value));
    return store(r, time, value);
}

scrim_status scrim_layer_set(scrim_layer *layer, const char *attribute, const char *type, double time,
                             const scrim_value *value, scrim_error *error)
{
    sc_request r;
    scrim_status status = sc_request_begin(&r, layer, attribute, error);
    return sc_request_end(&r, status == SCRIM_OK ? set_value(&r, type, time, value) : status);
}

scrim_status scrim_layer_block(scrim_layer *layer, const char *attribute, double time, scrim_error *error)
{
    sc_request r;
    scrim_status status = sc_request_begin(&r, layer, attribute, error);
    if (status == SCRIM_OK)
        status = find_attribute(&r, NULL, &(sc_attribute_type){0});
    return sc_request_end(&r, status == SCRIM_OK ? store(&r, time, sc_value_pointing(SC_TYPE_BLOCK, NULL, 1))
                                                 : status);
}

/* A list takes one item as readily as an array. */
static scrim_status read_items(const sc_request *r, const scrim_value *given, sc_type type, sc_value *items)
{
    scrim_value list = {given->scalar, given->components, true, given->count, given->data, NULL};
    return sc_given_value(&r->given, &list, (sc_attribute_type){.type = type, .array = true}, items);
}

static bool is_repeat(sc_map *seen, scrim_context *context, uint64_t item, bool *seen_largest)
{
    if (item == UINT64_MAX) { /* a map cannot hold it */
        bool repeat = *seen_largest;
        *seen_largest = true;
        return repeat;
    }
    sc_map_value *visits = sc_map_insert(context, seen, item);
    return visits && visits->number++;
}

/* The items are tokens, paths or integers. */
static scrim_status set_list(sc_request *r, sc_token field, sc_type type, sc_list_part part, sc_value items)
{
    scrim_context *context = r->edit.layer->context;
    size_t size = sc_list_op_item_size(type);
    sc_map seen = {0};
    bool repeated = false, seen_largest = false;
    for (uint32_t i = 0; items.count > 1 && i < items.count && !repeated; i++) {
        uint64_t item = 0;
        memcpy(&item, (const char *)items.data + i * size, size);
        repeated = is_repeat(&seen, context, item, &seen_largest);
    }
    sc_map_release(context, &seen);
    if (repeated)
        return sc_given_refuse(&r->given, "the list holds the same item twice");
    sc_list_op *op = SC_NEW(&r->edit.layer->arena, sc_list_op);
    if (!op)
        return SCRIM_ERROR_MEMORY;
    op->is_explicit = part == SC_LIST_EXPLICIT || !items.count;
    op->counts[part] = items.count;
    op->items[part] = items.data;
    sc_edit_set(&r->edit, r->spec, field, sc_value_pointing(type, op, 1));
    return SCRIM_OK;
}

static scrim_status set_targets(sc_request *r, const scrim_value *given)
{
    scrim_context *context = r->edit.layer->context;
    if (!given || !sc_path_is(context, r->path, SC_PATH_PROPERTY))
        return sc_given_refuse(&r->given, "targets need the path of a property, and a list");
    sc_value items;
    SC_TRY(read_items(r, given, SC_TYPE_TOKEN, &items));
    sc_path anchor = sc_path_strip_variants(context, sc_path_parent(context, r->path));
    for (sc_path *item = (sc_path *)items.data; item < (sc_path *)items.data + items.count; item++) {
        SC_TRY(sc_given_path(&r->given, sc_token_text(context, *item), anchor, item)); /* a token until now */
        if (*item == SC_PATH_ROOT || sc_path_has_variant(context, *item))
            return sc_given_refuse(&r->given,
                                   "a target must be a prim or a property, with no variant selection");
    }
    if (!r->spec) {
        SC_TRY(add_property(r, SC_SPEC_RELATIONSHIP));
        sc_edit_set(&r->edit, r->spec, SC_T_variability, sc_value_u32(SC_TYPE_VARIABILITY, 1));
    }
    return set_list(r, r->spec->type == SC_SPEC_ATTRIBUTE ? SC_T_connectionPaths : SC_T_targetPaths,
                    SC_TYPE_PATH_LIST_OP, SC_LIST_EXPLICIT, items);
}

scrim_status scrim_layer_set_targets(scrim_layer *layer, const char *property, const scrim_value *paths,
                                     scrim_error *error)
{
    sc_request r;
    scrim_status status = sc_request_begin(&r, layer, property, error);
    return sc_request_end(&r, status == SCRIM_OK ? set_targets(&r, paths) : status);
}

/* Cuts off the text up to `separator`, or all of it. */
static sc_str take_until(sc_str *text, char separator)
{
    const char *end = memchr(text->data, separator, text->size);
    sc_str part = sc_str_slice(*text, 0, end ? (size_t)(end - text->data) : text->size);
    *text = sc_str_slice(*text, part.size + (end != NULL), text->size);
    return part;
}

static scrim_status set_entry(sc_request *r, sc_token field, sc_str key_path, sc_str type_name,
                              const scrim_value *given)
{
    scrim_context *context = r->edit.layer->context;
    sc_token keys[MOST_KEYS];
    size_t count = 0;
    while (key_path.size && count < MOST_KEYS)
        keys[count++] = sc_token_from(context, take_until(&key_path, ':'));
    if (key_path.size || sc_path_depth(context, r->path) + count >= context->limits[SCRIM_LIMIT_NESTING])
        return sc_given_refuse(&r->given, "the entry is nested too deeply");
    sc_value value = {0};
    if (given) {
        sc_attribute_type type = sc_given_natural_type(given);
        if (type_name.size ? !sc_type_from_name(type_name, &type) : !type.type)
            return sc_given_refuse(&r->given, "the entry needs a known type in front of its name");
        SC_TRY(sc_given_value(&r->given, given, type, &value));
    }
    if (given || sc_spec_typed_field(r->spec, field, SC_TYPE_DICTIONARY))
        sc_edit_set_entry(&r->edit, r->spec, field, keys, count, value);
    return SCRIM_OK;
}

static scrim_status clear_field(sc_request *r, sc_token field, sc_usda_key key)
{
    bool holds_values = field == SC_T_default || field == SC_T_timeSamples || field == SC_T_spline ||
                        field == SC_T_targetPaths || field == SC_T_connectionPaths;
    if (key.form == SC_USDA_RESERVED && !holds_values)
        return sc_given_refuse(&r->given, "`%s` cannot be cleared",
                               sc_token_text(r->edit.layer->context, field));
    sc_edit_set(&r->edit, r->spec, field, (sc_value){0});
    if (field == SC_T_subLayers)
        sc_edit_set(&r->edit, r->spec, SC_T_subLayerOffsets, (sc_value){0});
    return SCRIM_OK;
}

static scrim_status set_field(sc_request *r, sc_token field, sc_usda_key key, const scrim_value *given)
{
    const char *name = sc_token_text(r->edit.layer->context, field);
    sc_value value;
    if (key.type == SC_TYPE_UNREGISTERED)
        return sc_given_refuse(
            &r->given, "`%s` is not a standard field here; other data goes in customData or customLayerData",
            name);
    if (key.type == SC_TYPE_TOKEN_LIST_OP || key.type == SC_TYPE_INT64_LIST_OP || field == SC_T_clipSets) {
        SC_TRY(
            read_items(r, given, key.type == SC_TYPE_INT64_LIST_OP ? SC_TYPE_INT64 : SC_TYPE_TOKEN, &value));
        return set_list(r, field, key.type, SC_LIST_PREPENDED, value);
    }
    if (key.type == SC_TYPE_DICTIONARY)
        return sc_given_refuse(&r->given, "`%s` is a dictionary; name an entry, as in `%s:key`", name, name);
    if (key.type > SC_TYPE_VEC4I || key.form > SC_USDA_ARRAY || field == SC_T_typeName)
        return sc_given_refuse(&r->given, "`%s` cannot be set as metadata", name);
    SC_TRY(sc_given_value(&r->given, given,
                          (sc_attribute_type){.type = key.type, .array = key.form == SC_USDA_ARRAY}, &value));
    sc_edit_set(&r->edit, r->spec, field, value);
    return SCRIM_OK;
}

static scrim_status set_metadata(sc_request *r, const char *text, const scrim_value *given)
{
    scrim_context *context = r->edit.layer->context;
    SC_TRY(sc_request_find(r));
    SC_TRY(sc_given_text(&r->given, text, false));
    sc_str rest = sc_str_from(text);
    sc_str type_name = text[strcspn(text, " :")] == ' ' ? take_until(&rest, ' ') : SC_STR("");
    sc_spec_type owner = (sc_spec_type)r->spec->type;
    sc_token field = sc_usda_field_for_keyword(context, take_until(&rest, ':'), owner);
    sc_usda_key key = sc_usda_describe_field(sc_token_str(context, field), owner);
    if (owner == SC_SPEC_VARIANT_SET)
        return sc_given_refuse(&r->given, "a variant set has no metadata");
    if (!rest.size && !type_name.size)
        return given ? set_field(r, field, key, given) : clear_field(r, field, key);
    if (!rest.size || key.type != SC_TYPE_DICTIONARY || key.form != SC_USDA_PLAIN)
        return sc_given_refuse(&r->given, "\"%s\" names no entry of a standard dictionary", text);
    return set_entry(r, field, rest, type_name, given);
}

scrim_status scrim_layer_set_metadata(scrim_layer *layer, const char *path, const char *field,
                                      const scrim_value *value, scrim_error *error)
{
    sc_request r;
    scrim_status status = sc_request_begin(&r, layer, path, error);
    return sc_request_end(&r, status == SCRIM_OK ? set_metadata(&r, field, value) : status);
}

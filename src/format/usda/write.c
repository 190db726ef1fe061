/* Writing a text layer, laid out as OpenUSD lays it out: metadata, properties and variants in name order. */
#include "base/error.h"
#include "format/format.h"
#include "format/usda/syntax.h"
#include "format/usda/writer.h"
#include "layer/type_names.h"

static bool is_going(const sc_usda_writer *w)
{
    return w->status == SCRIM_OK && w->out->status == SCRIM_OK && !sc_stopped(w->out->context, w->mark);
}

static bool is_name(const sc_usda_writer *w, sc_token name, char joiner)
{
    sc_str text = sc_token_str(w->out->context, name);
    return name && sc_usda_name_size(text, joiner) == text.size;
}

/* Crate files can hold names that would make the text unreadable. */
static void require_name(sc_usda_writer *w, const sc_spec *spec, sc_token name, bool valid)
{
    scrim_context *context = w->out->context;
    if (!valid && w->status == SCRIM_OK)
        w->status =
            sc_fail(w->error, SCRIM_ERROR_FORMAT, "%s: <%s>: the name \"%s\" cannot be written as text",
                    sc_token_text(context, w->layer->identifier),
                    sc_path_text(context, sc_spec_path(context, spec)), sc_token_text(context, name));
}

static void push_named(sc_usda_writer *w, sc_token name, const void *item)
{
    (void)SC_PUSH(w->out->context, &w->sorted, (sc_usda_named){name, item});
}

static void sort_from(sc_usda_writer *w, size_t base)
{
    if (w->sorted.count > base)
        sc_sort(&w->sorted.data[base], w->sorted.count - base, sizeof(sc_usda_named),
                sc_token_dictionary_order, w->out->context);
}

/* Calls `put` for each member, in name order. */
static void put_sorted(sc_usda_writer *w, sc_spec_list members,
                       void (*put)(sc_usda_writer *, const sc_spec *))
{
    size_t base = w->sorted.count;
    for (uint32_t i = 0; i < members.count; i++)
        push_named(w, members.items[i]->name, members.items[i]);
    sort_from(w, base);
    for (size_t i = base; i < w->sorted.count && is_going(w); i++)
        put(w, w->sorted.data[i].item);
    w->sorted.count = base;
}

static sc_token token_field(const sc_usda_writer *w, const sc_spec *spec, sc_token field)
{
    return sc_value_token(w->out->context, sc_spec_field(spec, field));
}

static sc_usda_key key_of(const sc_usda_writer *w, const sc_spec *spec, sc_token field)
{
    return sc_usda_describe_field(sc_token_str(w->out->context, field), (sc_spec_type)spec->type);
}

/* The list op that a field holds, registered or not; else NULL. */
static const sc_value *list_op_in(const sc_value *value)
{
    if (sc_value_is(value, SC_TYPE_UNREGISTERED))
        value = value->data;
    return sc_list_op_item_size((sc_type)value->type) ? value : NULL;
}

static bool is_metadata(const sc_usda_writer *w, const sc_spec *spec, const sc_field *field)
{
    const sc_value *list_op = list_op_in(&field->value);
    if (list_op && sc_usda_written_part(list_op, 0) == SC_LIST_PART_COUNT)
        return false;
    if (field->name == SC_T_typeName && spec->type == SC_SPEC_PRIM) {
        sc_token type = token_field(w, spec, SC_T_typeName);
        return type && !is_name(w, type, '.'); /* any other goes after the specifier */
    }
    return field->name && field->value.type && key_of(w, spec, field->name).form != SC_USDA_RESERVED;
}

static void put_substitutions(sc_usda_writer *w, const sc_value *dictionary)
{
    const sc_field *entries = dictionary->data;
    sc_usda_put_open(w, "{");
    for (uint32_t i = 0; i < dictionary->count; i++) {
        sc_usda_put_line(w, "");
        sc_usda_put_token(w, entries[i].name);
        sc_usda_put(w, ": ");
        sc_usda_put_string(w, sc_value_str(w->out->context, &entries[i].value));
        sc_usda_put(w, i + 1 < dictionary->count ? "," : "");
    }
    sc_usda_put_close(w, "}");
}

static void put_field_value(sc_usda_writer *w, const sc_spec *spec, const sc_field *field)
{
    const sc_value *value = &field->value;
    sc_usda_key key = key_of(w, spec, field->name);
    if (sc_value_is(value, SC_TYPE_BOOL))
        sc_usda_put(w, value->boolean ? "true" : "false");
    else if (key.form == SC_USDA_BARE)
        sc_text_add(w->out, sc_value_str(w->out->context, value));
    else if (key.form == SC_USDA_SUBSTITUTIONS && sc_value_is(value, SC_TYPE_DICTIONARY))
        put_substitutions(w, value);
    else if (key.type == SC_TYPE_STRING_VECTOR && sc_value_is(value, SC_TYPE_STRING_VECTOR))
        sc_usda_put_sublayers(w, value,
                              sc_spec_typed_field(spec, SC_T_subLayerOffsets, SC_TYPE_LAYER_OFFSET_VECTOR));
    else
        sc_usda_put_value(w, *value);
}

/* The start of a metadata statement. */
static void put_keyword(sc_usda_writer *w, const sc_spec *spec, sc_token field, sc_list_part part)
{
    sc_usda_put_line(w, "");
    sc_usda_put_list_edit(w, part);
    sc_text_add(w->out, sc_usda_keyword_for_field(w->out->context, field, (sc_spec_type)spec->type));
    sc_usda_put(w, " = ");
}

static void put_field(sc_usda_writer *w, const sc_spec *spec, const sc_field *field)
{
    const sc_value *list_op = list_op_in(&field->value);
    require_name(w, spec, field->name, is_name(w, field->name, ':'));
    if (!list_op) {
        put_keyword(w, spec, field->name, SC_LIST_EXPLICIT);
        put_field_value(w, spec, field);
    }
    sc_list_part part;
    for (size_t i = 0; (part = sc_usda_written_part(list_op, i)) != SC_LIST_PART_COUNT; i++) {
        const sc_list_op *op = list_op->data;
        put_keyword(w, spec, field->name, part);
        if (field->name == SC_T_variantSetNames && list_op->type == SC_TYPE_STRING_LIST_OP &&
            op->counts[part] == 1)
            sc_usda_put_token(w, *(const sc_token *)op->items[part]);
        else
            sc_usda_put_list(w, list_op, part);
    }
}

static bool has_metadata(const sc_usda_writer *w, const sc_spec *spec)
{
    for (uint32_t i = 0; i < spec->field_count; i++)
        if (is_metadata(w, spec, &spec->fields[i]))
            return true;
    return false;
}

static void put_metadata(sc_usda_writer *w, const sc_spec *spec)
{
    const sc_value *comment = sc_spec_typed_field(spec, SC_T_comment, SC_TYPE_STRING);
    size_t base = w->sorted.count;
    for (const sc_field *field = spec->fields; field && field < spec->fields + spec->field_count; field++)
        if (field->name != SC_T_comment && is_metadata(w, spec, field))
            push_named(w, field->name, field);
    if (!comment && w->sorted.count == base)
        return;
    sort_from(w, base);
    sc_usda_put_open(w, spec->type == SC_SPEC_ROOT ? "\n(" : " (");
    if (comment) {
        sc_usda_put_line(w, "");
        sc_usda_put_value(w, *comment);
    }
    for (size_t i = base; i < w->sorted.count; i++)
        put_field(w, spec, w->sorted.data[i].item);
    w->sorted.count = base;
    sc_usda_put_close(w, ")");
}

/* An attribute that lacks a type name is given its default's. */
static sc_token type_name_of(const sc_usda_writer *w, const sc_spec *attribute)
{
    sc_token name = token_field(w, attribute, SC_T_typeName);
    const sc_value *value = sc_spec_field(attribute, SC_T_default);
    if (!name && value)
        name = sc_type_name_token(w->out->context,
                                  (sc_attribute_type){(sc_type)value->type, SC_ROLE_NONE,
                                                      value->flags & (SC_VALUE_ARRAY | SC_VALUE_EDIT)});
    return name ? name : sc_token_from(w->out->context, SC_STR("unknown"));
}

/* The start of a statement about a property, up to the end of its name. */
static void put_property_name(sc_usda_writer *w, const sc_spec *property, sc_list_part part, bool custom)
{
    const sc_value *variability = sc_spec_typed_field(property, SC_T_variability, SC_TYPE_VARIABILITY);
    bool uniform = variability && variability->u32;
    sc_usda_put_line(w, custom ? "custom " : "");
    sc_usda_put_list_edit(w, part);
    if (property->type == SC_SPEC_RELATIONSHIP) {
        sc_usda_put(w, uniform ? "rel" : "varying rel");
    } else {
        sc_usda_put(w, uniform ? "uniform " : "");
        sc_usda_put_name(w, type_name_of(w, property));
    }
    sc_usda_put(w, " ");
    sc_usda_put_name(w, property->name);
}

static void put_suffixed(sc_usda_writer *w, const sc_spec *property, const char *suffix,
                         const sc_value *value)
{
    if (value) {
        put_property_name(w, property, SC_LIST_EXPLICIT, false);
        sc_usda_put(w, suffix);
        sc_usda_put_value(w, *value);
    }
}

static void put_targets(sc_usda_writer *w, const sc_spec *property, const char *suffix,
                        const sc_value *targets)
{
    sc_list_part part;
    for (size_t i = 0; (part = sc_usda_written_part(targets, i)) != SC_LIST_PART_COUNT; i++) {
        put_property_name(w, property, part, false);
        sc_usda_put(w, suffix);
        sc_usda_put_list(w, targets, part);
    }
}

/* The main statement, with `value` if there is one. It is left out if it would add nothing to the others. */
static void put_declaration(sc_usda_writer *w, const sc_spec *property, const sc_value *value,
                            bool has_others)
{
    bool custom = sc_value_number(sc_spec_field(property, SC_T_custom), 0) != 0;
    if (!value && has_others && !custom && !has_metadata(w, property))
        return;
    put_property_name(w, property, SC_LIST_EXPLICIT, custom);
    if (value) {
        sc_usda_put(w, " = ");
        sc_usda_put_value(w, *value);
    }
    put_metadata(w, property);
}

static void put_property(sc_usda_writer *w, const sc_spec *property)
{
    bool relationship = property->type == SC_SPEC_RELATIONSHIP;
    const sc_value *value = sc_spec_field(property, SC_T_default);
    const sc_value *targets = sc_spec_typed_field(
        property, relationship ? SC_T_targetPaths : SC_T_connectionPaths, SC_TYPE_PATH_LIST_OP);
    sc_list_part first = sc_usda_written_part(targets, 0);
    require_name(w, property, property->name, is_name(w, property->name, ':'));
    if (relationship) {
        put_declaration(w, property, first == SC_LIST_EXPLICIT ? targets : NULL, first != SC_LIST_PART_COUNT);
        put_targets(w, property, " = ", first == SC_LIST_EXPLICIT ? NULL : targets);
        put_suffixed(w, property, ".default = ", value);
        return;
    }
    sc_token type = type_name_of(w, property);
    require_name(w, property, type, sc_usda_is_type_name(sc_token_str(w->out->context, type)));
    const sc_value *samples = sc_spec_typed_field(property, SC_T_timeSamples, SC_TYPE_TIME_SAMPLES);
    const sc_value *spline = sc_spec_typed_field(property, SC_T_spline, SC_TYPE_SPLINE);
    put_declaration(w, property, value && value->type ? value : NULL,
                    samples || spline || first != SC_LIST_PART_COUNT);
    put_suffixed(w, property, ".timeSamples = ", samples);
    put_suffixed(w, property, ".spline = ", spline);
    put_targets(w, property, ".connect = ", targets);
}

static void put_order(sc_usda_writer *w, const sc_spec *spec, sc_token field, const char *statement)
{
    const sc_value *names = sc_spec_typed_field(spec, field, SC_TYPE_TOKEN_VECTOR);
    if (names && names->count) {
        sc_usda_put_line(w, statement);
        sc_usda_put_value(w, *names);
    }
}

static void put_body(sc_usda_writer *w, const sc_spec *prim);

static void put_prim(sc_usda_writer *w, const sc_spec *prim)
{
    const sc_value *specifier = sc_spec_typed_field(prim, SC_T_specifier, SC_TYPE_SPECIFIER);
    sc_token type = token_field(w, prim, SC_T_typeName);
    sc_usda_put_line(w, "");
    sc_usda_put_value(w, specifier ? *specifier : sc_value_u32(SC_TYPE_SPECIFIER, SC_SPECIFIER_OVER));
    if (is_name(w, type, '.')) {
        sc_usda_put(w, " ");
        sc_usda_put_name(w, type);
    }
    require_name(w, prim, prim->name, sc_is_identifier(sc_token_str(w->out->context, prim->name)));
    sc_usda_put(w, " ");
    sc_usda_put_token(w, prim->name);
    put_metadata(w, prim);
    sc_usda_put_line(w, "");
    sc_usda_put_open(w, "{");
    put_body(w, prim);
    sc_usda_put_close(w, "}");
}

static void put_children(sc_usda_writer *w, const sc_spec *parent, bool after_something)
{
    sc_spec_list children = sc_spec_members(parent, SC_CHILDREN);
    for (uint32_t i = 0; i < children.count && is_going(w); i++) {
        sc_usda_put(w, i || after_something ? "\n" : "");
        put_prim(w, children.items[i]);
    }
}

static void put_variant_name(sc_usda_writer *w, const sc_spec *spec)
{
    require_name(w, spec, spec->name, sc_usda_is_variant_name(sc_token_str(w->out->context, spec->name)));
    sc_usda_put_token(w, spec->name);
}

static void put_variant(sc_usda_writer *w, const sc_spec *variant)
{
    sc_usda_put_line(w, "");
    put_variant_name(w, variant);
    put_metadata(w, variant);
    sc_usda_put_open(w, " {");
    put_body(w, variant);
    sc_usda_put(w, "\n");
    sc_usda_put_close(w, "}");
}

static void put_body(sc_usda_writer *w, const sc_spec *prim)
{
    put_order(w, prim, SC_T_propertyOrder, "reorder properties = ");
    put_order(w, prim, SC_T_primOrder, "reorder nameChildren = ");
    sc_spec_list properties = sc_spec_members(prim, SC_PROPERTIES),
                 sets = sc_spec_members(prim, SC_VARIANT_SETS);
    put_sorted(w, properties, put_property);
    put_children(w, prim, properties.count > 0);
    for (uint32_t i = 0; i < sets.count; i++) {
        sc_spec_list variants = sc_spec_members(sets.items[i], SC_CHILDREN);
        if (!variants.count)
            continue;
        sc_usda_put_line(w, "variantSet ");
        put_variant_name(w, sets.items[i]);
        sc_usda_put_open(w, " = {");
        put_sorted(w, variants, put_variant);
        sc_usda_put_close(w, "}");
    }
}

static bool holds_array_edit(const sc_spec *attribute)
{
    const sc_value *value = sc_spec_field(attribute, SC_T_default);
    const sc_value *samples = sc_spec_typed_field(attribute, SC_T_timeSamples, SC_TYPE_TIME_SAMPLES);
    return (value && (value->flags & SC_VALUE_EDIT)) ||
           (samples && ((const sc_samples *)samples->data)->has_edits);
}

static bool holds_tangent_rule(const sc_spec *attribute)
{
    const sc_value *value = sc_spec_typed_field(attribute, SC_T_spline, SC_TYPE_SPLINE);
    const sc_spline *spline = value ? value->data : NULL;
    for (uint32_t i = 0; spline && i < spline->knot_count; i++)
        if (spline->knots[i].pre.rule || spline->knots[i].post.rule)
            return true;
    return false;
}

/* The lowest that can state the spec and all below it, so that old readers take as many files as they can. */
static int minor_version(const sc_spec *spec)
{
    int version = 0;
    if (spec->type == SC_SPEC_ATTRIBUTE)
        version = holds_array_edit(spec) ? 2 : holds_tangent_rule(spec);
    for (size_t kind = 0; spec->members && kind < SC_MEMBER_KINDS; kind++) {
        sc_spec_list members = spec->members->lists[kind];
        for (uint32_t i = 0; i < members.count; i++) {
            int needed = minor_version(members.items[i]);
            version = SC_MAX(version, needed);
        }
    }
    return version;
}

scrim_status sc_usda_write(const sc_layer *layer, scrim_writer writer, scrim_error *error)
{
    scrim_context *context = layer->context;
    sc_text out;
    sc_text_init_stream(&out, context, writer);
    sc_usda_writer w = {
        .out = &out, .layer = layer, .scratch = SC_ARENA(context), .error = error, .mark = sc_mark(context)};
    sc_usda_put(&w, "#usda 1.");
    sc_text_add_char(&out, (char)('0' + minor_version(&layer->root)));
    put_metadata(&w, &layer->root);
    put_order(&w, &layer->root, SC_T_primOrder, "\nreorder rootPrims = ");
    put_children(&w, &layer->root, true);
    sc_usda_put(&w, "\n\n");
    if (w.status == SCRIM_OK && sc_text_flush(&out) != SCRIM_OK)
        w.status = sc_fail(error, out.status, "the text of %s could not be written",
                           sc_token_text(context, layer->identifier));
    sc_text_release(&out);
    sc_arena_release(&w.scratch);
    SC_VEC_FREE(context, &w.sorted);
    return sc_check(context, w.mark, w.status, error);
}

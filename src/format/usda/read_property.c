/* Attributes and relationships in text. Several statements may each add to one property. */
#include "format/usda/reader.h"
#include "format/usda/syntax.h"

/* What comes before a property's name. */
typedef struct declaration {
    sc_list_part part;
    uint32_t line;
    bool custom, uniform;
    sc_token type_name; /* 0 for a relationship */
    sc_attribute_type type;
} declaration;

typedef struct sample {
    double time;
    sc_value value;
} sample;

static sc_value read_attribute_value(sc_usda_reader *r, sc_attribute_type type)
{
    if (sc_usda_is_letter(sc_usda_peek(r))) {
        if (sc_usda_accept_word(r, "None"))
            return sc_value_pointing(SC_TYPE_BLOCK, NULL, 1);
        if (sc_usda_accept_word(r, "AnimationBlock"))
            return sc_value_pointing(SC_TYPE_ANIMATION_BLOCK, NULL, 1);
        if (type.array && type.type && sc_usda_accept_word(r, "edit"))
            return sc_usda_array_edit(r, type.type);
    }
    if (type.role == SC_ROLE_OPAQUE || type.role == SC_ROLE_GROUP)
        sc_usda_fail(r, r->at, "an attribute of this type cannot have a value");
    if (type.type && !type.array && sc_usda_peek(r) == '[')
        sc_usda_fail(r, r->at, "this is a list, but the attribute's type has no `[]`");
    /* Old files give some attributes a path for a value, which OpenUSD lets through. */
    bool typed = type.type && sc_usda_peek(r) != '<';
    return typed ? sc_usda_value(r, type.type, type.array) : sc_usda_unregistered(r);
}

static sc_value read_time_samples(sc_usda_reader *r, sc_attribute_type type)
{
    size_t base = r->stack.count;
    sc_usda_expect(r, '{');
    for (size_t i = 0; sc_usda_next_item(r, '}', i); i++) {
        sample next = {.time = sc_usda_time(r)};
        sc_usda_expect(r, ':');
        next.value = read_attribute_value(r, type);
        sc_usda_push(r, &next, sizeof next);
    }
    sc_usda_sort(r, base, sizeof(sample), sc_double_order, true);
    size_t count = (r->stack.count - base) / sizeof(sample);
    r->stack.count = base;
    double *times = SC_ARRAY(&r->layer->arena, double, count);
    sc_value *values = SC_ARRAY(&r->layer->arena, sc_value, count);
    sc_samples samples = {.count = (uint32_t)count, .times = times, .values = values};
    for (size_t i = 0; times && values && i < count; i++) {
        const sample *next = (const sample *)(r->stack.data + base) + i;
        times[i] = next->time;
        values[i] = next->value;
        samples.has_edits |= (next->value.flags & SC_VALUE_EDIT) != 0;
    }
    return sc_usda_keep(r, SC_TYPE_TIME_SAMPLES, &samples, sizeof samples);
}

static void read_spline(sc_usda_reader *r, sc_spec *attribute, sc_attribute_type type)
{
    const sc_type_info *info = sc_type_describe(type.type);
    if (type.array || info->components != 1 || info->scalar < SC_TYPE_HALF)
        sc_usda_fail(r, r->at, "only a half, float, double or timecode attribute can have a spline");
    sc_usda_set(r, attribute, SC_T_spline, sc_usda_spline(r, type.type));
}

static void read_attribute(sc_usda_reader *r, sc_spec *attribute, const declaration *d)
{
    enum { DEFAULT = -1, CONNECT, TIME_SAMPLES };
    int suffix = sc_usda_accept(r, '.') ? sc_usda_choice(r, "connect timeSamples spline ",
                                                         "`connect`, `timeSamples` or `spline`")
                                        : DEFAULT;
    if (d->part != SC_LIST_EXPLICIT && suffix != CONNECT)
        sc_usda_expected(r, "`.connect`, as only an attribute's connections can be list-edited");
    if (suffix == DEFAULT) {
        if (sc_usda_accept(r, '=')) {
            sc_value value = read_attribute_value(r, d->type);
            sc_usda_anchor_expressions(r, value);
            sc_usda_set(r, attribute, SC_T_default, value);
        }
        return;
    }
    sc_usda_expect(r, '=');
    if (suffix == CONNECT)
        sc_usda_list_op(r, attribute, SC_T_connectionPaths, SC_TYPE_PATH_LIST_OP, d->part);
    else if (suffix == TIME_SAMPLES)
        sc_usda_set(r, attribute, SC_T_timeSamples, read_time_samples(r, d->type));
    else
        read_spline(r, attribute, d->type);
}

static void read_relationship(sc_usda_reader *r, sc_spec *relationship, sc_list_part part)
{
    if (sc_usda_accept(r, '=')) {
        sc_usda_list_op(r, relationship, SC_T_targetPaths, SC_TYPE_PATH_LIST_OP, part);
    } else if (sc_usda_accept(r, '.')) { /* legacy, and without effect on a stage */
        sc_usda_choice(r, "default ", "`default`");
        sc_usda_expect(r, '=');
        sc_usda_set(r, relationship, SC_T_default, sc_usda_unregistered(r));
    } else if (sc_usda_accept(r, '[')) { /* legacy: OpenUSD, too, keeps nothing of it */
        sc_usda_path(r);
        sc_usda_expect(r, ']');
    }
}

static declaration read_declaration(sc_usda_reader *r, sc_list_part part)
{
    const char *where = r->at;
    bool set_apart = r->previous[-1] == ';' || r->previous[-1] == '{' || sc_usda_on_new_line(r);
    declaration d = {.part = part, .line = sc_usda_line(r)};
    d.custom = sc_usda_accept_word(r, "custom");
    int variability = sc_usda_accept_choice(r, SC_USDA_VARIABILITIES);
    bool relationship = sc_usda_accept_word(r, "rel");
    d.uniform = variability < 0 ? relationship : variability > 0;
    if (relationship)
        return d;
    sc_str name = sc_usda_type_name(r);
    d.type_name = sc_token_from(r->context, name);
    if (sc_type_from_name(name, &d.type))
        return d;
    if (!sc_usda_is_type_name(name))
        sc_usda_fail(r, where, "`%.*s` is out of place; the order is `custom uniform TYPE NAME`",
                     SC_STR_ARGS(name));
    /* Otherwise stray words after a value would pass for an attribute of unknown type. */
    if (!set_apart && name.data == where && part == SC_LIST_EXPLICIT)
        sc_usda_fail(r, where, "expected the end of the line, found `%.*s`", SC_STR_ARGS(name));
    return d;
}

static sc_spec *add_property(sc_usda_reader *r, sc_spec *prim, sc_token name, const declaration *d)
{
    sc_spec *property =
        sc_usda_add_spec(r, prim, d->type_name ? SC_SPEC_ATTRIBUTE : SC_SPEC_RELATIONSHIP, name, d->line);
    if (!property)
        return NULL;
    if (d->type_name)
        sc_usda_set(r, property, SC_T_typeName, sc_value_u32(SC_TYPE_TOKEN, d->type_name));
    if (d->type_name || d->custom) /* the fields that OpenUSD sets */
        sc_usda_set(r, property, SC_T_custom, sc_value_u32(SC_TYPE_BOOL, d->custom));
    sc_usda_set(r, property, SC_T_variability, sc_value_u32(SC_TYPE_VARIABILITY, d->uniform));
    return property;
}

static void declare_again(sc_usda_reader *r, sc_spec *property, const declaration *d, const char *where)
{
    sc_token before = sc_value_token(r->context, sc_spec_field(property, SC_T_typeName));
    if (before != d->type_name)
        sc_usda_fail(r, where, "`%s` is already declared as `%s`", sc_token_text(r->context, property->name),
                     before ? sc_token_text(r->context, before) : "rel");
    if (d->custom)
        sc_usda_set(r, property, SC_T_custom, sc_value_u32(SC_TYPE_BOOL, true));
    if (!d->type_name)
        sc_usda_set(r, property, SC_T_variability, sc_value_u32(SC_TYPE_VARIABILITY, d->uniform));
}

void sc_usda_property(sc_usda_reader *r, sc_spec *prim, sc_list_part part)
{
    declaration d = read_declaration(r, part);
    const char *where = r->at;
    sc_token name = sc_token_from(r->context, sc_usda_name(r, ':', "a property name"));
    sc_spec *property = sc_spec_find(r->layer, prim, SC_PROPERTIES, name);
    if (property)
        declare_again(r, property, &d, where);
    else if (!(property = add_property(r, prim, name, &d)))
        return;
    if (d.type_name)
        read_attribute(r, property, &d);
    else
        read_relationship(r, property, part);
    sc_usda_metadata(r, property);
}

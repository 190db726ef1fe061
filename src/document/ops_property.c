/* The ops on attributes and relationships. A property keeps the type, variability and customness that it has
 * on the stage; a new one takes them from its schema. */
#include "base/error.h"
#include "document/convert.h"
#include "document/editor.h"
#include "format/usda/literal.h"
#include "format/usda/syntax.h"
#include "stage/resolve.h"

/* The prim that an op is about. */
typedef struct subject {
    sc_path path;
    sc_spec *own;        /* in the edited layer, once it has one */
    const sc_prim *prim; /* NULL if the stage lacks it, as it does under an inactive prim */
    sc_token type;
    const sc_definition *definition;
} subject;

typedef struct declaration {
    sc_token name;
    sc_token type_name; /* 0 for a relationship */
    sc_attribute_type type;
    bool uniform, custom;
} declaration;

/* Whether the document puts a reference or a payload on an ancestor, which may bring the prim in one day. */
static bool lies_under_arc(const sc_editor *e, sc_path path)
{
    while ((path = sc_path_parent(e->context, path)))
        for (int layer = SCRIM_LAYER_ROOT; layer < SC_EDIT_LAYERS; layer++) {
            const sc_spec *spec = sc_layer_find(e->document->layers[layer], path);
            if (spec && (sc_spec_field(spec, SC_T_references) || sc_spec_field(spec, SC_T_payload)))
                return true;
        }
    return false;
}

static scrim_status find_subject(sc_editor *e, const scrim_op *op, sc_path path, subject *s)
{
    *s = (subject){.path = path, .own = sc_layer_find(e->layer, path)};
    scrim_status found = s->own ? SCRIM_OK : sc_editor_require(e, path);
    if (found == SCRIM_ERROR_NOT_FOUND && op->kind == SCRIM_OP_SET_ATTRIBUTE && lies_under_arc(e, path))
        found = sc_editor_check_depth(e, path, 0);
    SC_TRY(found);
    SC_TRY(sc_editor_find(e, path, &s->prim));
    if (s->prim) {
        s->type = s->prim->type;
        s->definition = s->prim->definition;
        return SCRIM_OK;
    }
    for (int layer = SCRIM_LAYER_VIEW; layer && !s->type; layer--) {
        const sc_spec *spec = sc_layer_find(e->document->layers[layer], path);
        s->type = spec ? sc_value_token(e->context, sc_spec_field(spec, SC_T_typeName)) : 0;
    }
    s->definition = sc_definitions_get(&e->document->stage->definitions, s->type, (sc_list){0});
    return SCRIM_OK;
}

/* Whether the edited layer's opinions are weaker than this layer's. */
static bool is_above(const sc_editor *e, const sc_layer *layer)
{
    for (int above = (int)e->target + 1; above < SC_EDIT_LAYERS; above++)
        if (e->document->layers[above] == layer)
            return true;
    return false;
}

/* The strongest spec of a property. With `for_default`, it has one and is no stronger than the edited layer:
 * what stronger layers say must not leak into a weaker one, which is saved without them. */
static sc_authored find_property(const sc_editor *e, const subject *s, sc_token name, bool for_default)
{
    uint32_t count = s->prim ? s->prim->index.count : SCRIM_LAYER_VIEW;
    for (uint32_t i = 0; i < count; i++) {
        sc_authored found;
        if (s->prim) {
            const sc_index *index = &s->prim->index;
            found.layer = sc_opinion_layer(index, &index->opinions[i]);
            found.spec = sc_opinion_property(index, &index->opinions[i], name);
        } else {
            found.layer = e->document->layers[SCRIM_LAYER_VIEW - i];
            found.spec = sc_spec_find(found.layer, sc_layer_find(found.layer, s->path), SC_PROPERTIES, name);
        }
        if (found.spec &&
            (!for_default || (sc_spec_field(found.spec, SC_T_default) && !is_above(e, found.layer))))
            return found;
    }
    return (sc_authored){0};
}

/* Schemas leave these families open, and do not mark their members as custom. */
static bool is_in_open_namespace(sc_str name)
{
    static const char *const prefixes[] = {"xformOp", "primvars:", "inputs:", "outputs:", "material:binding"};
    for (size_t i = 0; i < SC_COUNT(prefixes); i++)
        if (sc_str_starts(name, sc_str_from(prefixes[i])))
            return true;
    return false;
}

/* Whether the two differ at most in precision and role, so that a literal of one is a literal of the other.
 */
static bool are_alike(sc_attribute_type a, sc_attribute_type b)
{
    const sc_type_info *x = sc_type_describe(a.type), *y = sc_type_describe(b.type);
    bool reals = x->scalar >= SC_TYPE_HALF && x->scalar <= SC_TYPE_DOUBLE && y->scalar >= SC_TYPE_HALF &&
                 y->scalar <= SC_TYPE_DOUBLE;
    return a.array == b.array &&
           (a.type == b.type || (reals && x->components == y->components &&
                                 sc_usda_is_quaternion(a.type) == sc_usda_is_quaternion(b.type) &&
                                 sc_usda_matrix_rows(a.type) == sc_usda_matrix_rows(b.type)));
}

/* Settles `d`, which says what the op asks for, against what is there. */
static scrim_status reconcile(const sc_editor *e, const subject *s, declaration *d)
{
    const sc_spec *schema = sc_definition_property(s->definition, d->name);
    const sc_spec *known = sc_spec_find(e->layer, s->own, SC_PROPERTIES, d->name);
    if (!known)
        known = find_property(e, s, d->name, false).spec;
    d->custom = !schema && (known ? sc_value_number(sc_spec_field(known, SC_T_custom), 0) != 0
                                  : !is_in_open_namespace(sc_token_str(e->context, d->name)));
    d->uniform = !d->type_name || d->name == SC_T_xformOpOrder;
    if (!known && !(known = schema))
        return SCRIM_OK;

    const sc_value *variability =
        sc_spec_typed_field(schema ? schema : known, SC_T_variability, SC_TYPE_VARIABILITY);
    d->uniform |= variability && variability->u32;
    sc_token type_name = sc_value_token(e->context, sc_spec_field(known, SC_T_typeName));
    bool is_relationship = known->type == SC_SPEC_RELATIONSHIP;
    if (is_relationship ? !d->type_name : type_name && type_name == d->type_name)
        return SCRIM_OK;
    sc_attribute_type type;
    if (is_relationship || !d->type_name || !sc_type_from_name(sc_token_str(e->context, type_name), &type) ||
        !are_alike(type, d->type))
        return sc_editor_refuse(e, "`%s` is declared as `%s`, not `%s`", sc_token_text(e->context, d->name),
                                is_relationship ? "rel" : sc_token_text(e->context, type_name),
                                d->type_name ? sc_token_text(e->context, d->type_name) : "rel");
    d->type_name = type_name;
    d->type = type;
    return SCRIM_OK;
}

static scrim_status read_declaration(const sc_editor *e, const subject *s, const scrim_op *op, declaration *d)
{
    sc_str name = sc_str_from(op->name);
    if (!name.size || sc_usda_name_size(name, ':') != name.size)
        return sc_editor_refuse(e, "\"%s\" is not a valid property name", op->name);
    *d = (declaration){.name = sc_token_from(e->context, name)};
    if (op->kind != SCRIM_OP_SET_RELATIONSHIP) {
        if (!sc_type_from_name(sc_str_from(op->type_name), &d->type))
            return sc_editor_refuse(e, "\"%s\" is not a type of attribute, such as double or point3f[]",
                                    op->type_name);
        d->type_name = sc_token_from(e->context, sc_str_from(op->type_name));
    }
    return reconcile(e, s, d);
}

/* The property's spec in the edited layer, with the fields that the text reader would give a new one. */
static sc_spec *declare(sc_editor *e, subject *s, const declaration *d)
{
    if (!s->own)
        s->own = sc_change_over(e->changes, e->layer, s->path);
    sc_spec *spec = sc_spec_find(e->layer, s->own, SC_PROPERTIES, d->name);
    if (spec)
        return spec;
    spec = sc_change_add(e->changes, e->layer, s->own,
                         d->type_name ? SC_SPEC_ATTRIBUTE : SC_SPEC_RELATIONSHIP, d->name);
    if (d->type_name)
        sc_editor_set(e, spec, SC_T_typeName, sc_value_u32(SC_TYPE_TOKEN, d->type_name));
    if (d->type_name || d->custom)
        sc_editor_set(e, spec, SC_T_custom, sc_value_u32(SC_TYPE_BOOL, d->custom));
    sc_editor_set(e, spec, SC_T_variability, sc_value_u32(SC_TYPE_VARIABILITY, d->uniform));
    return spec;
}

static void set_default(sc_editor *e, subject *s, const declaration *d, sc_value value)
{
    sc_change_field_at(e->changes, e->layer, declare(e, s, d), sc_path_property(e->context, s->path, d->name),
                       SC_T_default, &value);
}

static scrim_status refuse_size(const sc_editor *e, const declaration *d)
{
    return sc_editor_refuse(e, "in the stage's units, the value is too large for a `%s`",
                            sc_token_text(e->context, d->type_name));
}

static scrim_status convert(sc_editor *e, sc_quantity quantity, const declaration *d, sc_value *value)
{
    sc_units units;
    if (!quantity)
        return SCRIM_OK;
    SC_TRY(sc_editor_units(e, &units));
    return sc_convert_to_stage(units, quantity, value) ? SCRIM_OK : refuse_size(e, d);
}

/* The order with `name` at its end, or no value if it is listed already. */
static scrim_status extend_order(sc_editor *e, const subject *s, sc_token name, sc_value *extended)
{
    sc_authored found = find_property(e, s, SC_T_xformOpOrder, true);
    sc_value order = found.spec ? *sc_spec_field(found.spec, SC_T_default) : (sc_value){0};
    if (order.flags & SC_VALUE_STORED)
        SC_TRY(sc_layer_load(found.layer, &order, e->scratch, e->error));
    sc_reader reader = {.stage = e->document->stage, .time = SC_TIME_DEFAULT, .arena = e->scratch};
    if ((order.flags & SC_VALUE_EDIT) &&
        !(s->prim && sc_attribute_get(&reader, s->prim, SC_T_xformOpOrder, &order)))
        order = (sc_value){0};
    uint32_t count = order.type == SC_TYPE_TOKEN ? order.count : 0;
    const sc_token *listed = sc_value_data(&order);
    for (uint32_t i = 0; i < count; i++)
        if (listed[i] == name)
            return SCRIM_OK;
    sc_token *names = SC_ARRAY(e->scratch, sc_token, (size_t)count + 1);
    if (!names)
        return SCRIM_ERROR_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        names[i] = listed[i];
    names[count] = name;
    *extended = sc_value_array(SC_TYPE_TOKEN, names, count + 1);
    return SCRIM_OK;
}

scrim_status sc_op_set_transform(sc_editor *e, const scrim_op *op, sc_path path)
{
    const sc_registry *registry = e->document->registry;
    bool turning = op->kind == SCRIM_OP_SET_ROTATE;
    declaration d = {turning ? registry->rotate : registry->translate, registry->double3,
                     .type = {.type = SC_TYPE_VEC3D}};
    declaration order = {.name = SC_T_xformOpOrder, .type = {.type = SC_TYPE_TOKEN, .array = true}};
    subject s;
    SC_TRY(find_subject(e, op, path, &s));
    SC_TRY(reconcile(e, &s, &d));

    double exact[3] = {op->vector[0], op->vector[1], op->vector[2]}, stored[3];
    sc_value value = sc_value_pointing(SC_TYPE_VEC3D, exact, 1), names = {0};
    SC_TRY(convert(e, turning ? SC_QUANTITY_EULER : SC_QUANTITY_POSITION, &d, &value));
    for (size_t i = 0; i < 3; i++)
        if (!sc_store_real((sc_type)sc_type_describe(d.type.type)->scalar, stored, i, exact[i]))
            return refuse_size(e, &d);
    SC_TRY(extend_order(e, &s, d.name, &names));
    if (names.type) {
        order.type_name = sc_type_name_token(e->context, order.type);
        SC_TRY(reconcile(e, &s, &order));
    }
    set_default(e, &s, &d, sc_value_of(d.type.type, stored));
    if (names.type)
        set_default(e, &s, &order, names);
    return SCRIM_OK;
}

/* A layer that states no rate has 24 time codes a second, and its keys would be stretched to the stage's. */
static void adopt_stage_rate(sc_editor *e)
{
    double rate = sc_stage_time_codes_per_second(e->document->stage);
    if (e->target == SCRIM_LAYER_ROOT || rate == sc_layer_time_codes_per_second(e->layer) ||
        sc_spec_field(&e->layer->root, SC_T_timeCodesPerSecond) ||
        sc_spec_field(&e->layer->root, SC_T_framesPerSecond))
        return;
    sc_editor_set(e, &e->layer->root, SC_T_timeCodesPerSecond, sc_value_of(SC_TYPE_DOUBLE, &rate));
}

scrim_status sc_op_set_value(sc_editor *e, const scrim_op *op, sc_path path)
{
    bool is_default = op->kind == SCRIM_OP_SET_ATTRIBUTE;
    subject s;
    declaration d = {0};
    SC_TRY(find_subject(e, op, path, &s));
    SC_TRY(read_declaration(e, &s, op, &d));
    if (!d.type.type)
        return sc_editor_refuse(e, "an attribute of type `%s` cannot have a value", op->type_name);

    sc_str text = sc_str_from(op->text);
    sc_value value = sc_value_pointing(SC_TYPE_STRING, &text, 1);
    if (!is_default || d.type.type != SC_TYPE_STRING || d.type.array)
        SC_TRY(sc_usda_read_literal(e->document->registry->scratch, text, d.type, path, &value, e->error));
    sc_quantity quantity = sc_quantity_of(sc_token_str(e->context, s.type), sc_str_from(op->name), d.type);
    SC_TRY(convert(e, op->stage_units ? SC_QUANTITY_NONE : quantity, &d, &value));
    if (!is_default || d.type.type == SC_TYPE_TIMECODE)
        adopt_stage_rate(e);
    if (is_default)
        set_default(e, &s, &d, value);
    else
        sc_change_sample(e->changes, e->layer, declare(e, &s, &d), op->time, &value);
    return SCRIM_OK;
}

scrim_status sc_op_remove_time_sample(sc_editor *e, const scrim_op *op, sc_path path)
{
    sc_spec *spec = sc_spec_find(e->layer, sc_layer_find(e->layer, path), SC_PROPERTIES,
                                 sc_token_find(e->context, sc_str_from(op->name)));
    size_t before = e->changes->steps.count;
    sc_change_sample(e->changes, e->layer, spec, op->time, NULL);
    if (e->changes->steps.count > before)
        return SCRIM_OK;
    return sc_fail(e->error, SCRIM_ERROR_NOT_FOUND, "%s has no key of `%s` at that time",
                   scrim_edit_layer_name(e->target), op->name);
}

scrim_status sc_op_set_targets(sc_editor *e, const scrim_op *op, sc_path path)
{
    subject s;
    declaration d = {0};
    SC_TRY(find_subject(e, op, path, &s));
    SC_TRY(read_declaration(e, &s, op, &d));
    sc_path *targets = SC_ARRAY(e->scratch, sc_path, op->item_count);
    if (!targets)
        return SCRIM_ERROR_MEMORY;
    for (size_t i = 0; i < op->item_count; i++) {
        sc_path target = sc_path_parse(e->context, sc_str_from(op->items[i]));
        targets[i] = sc_path_absolute(e->context, target, path);
        const sc_path_node *last = sc_path_get(e->context, targets[i]);
        if (last->flags || (last->kind != SC_PATH_PRIM && last->kind != SC_PATH_PROPERTY) ||
            last->depth > e->context->limits[SCRIM_LIMIT_NESTING])
            return sc_editor_refuse(e, "\"%s\" is not the path of a prim or a property", op->items[i]);
    }
    sc_editor_set_list(e, declare(e, &s, &d), d.type_name ? SC_T_connectionPaths : SC_T_targetPaths,
                       SC_TYPE_PATH_LIST_OP, sc_explicit_list(targets, op->item_count));
    return SCRIM_OK;
}

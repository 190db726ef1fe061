/* Specs and values from MaterialX's names, types and text. */
#include "asset/address.h"
#include "base/number.h"
#include "format/mtlx/reader.h"
#include "layer/list_op.h"
#include "layer/type_names.h"

static sc_attribute_type usd_type(sc_str name)
{
    static const struct {
        const char *name;
        uint8_t type, role;
    } types[] = {{"float", SC_TYPE_FLOAT, 0},       {"color3", SC_TYPE_VEC3F, SC_ROLE_COLOR},
                 {"vector2", SC_TYPE_VEC2F, 0},     {"color4", SC_TYPE_VEC4F, SC_ROLE_COLOR},
                 {"vector3", SC_TYPE_VEC3F, 0},     {"vector4", SC_TYPE_VEC4F, 0},
                 {"integer", SC_TYPE_INT, 0},       {"boolean", SC_TYPE_BOOL, 0},
                 {"matrix33", SC_TYPE_MATRIX3D, 0}, {"matrix44", SC_TYPE_MATRIX4D, 0},
                 {"string", SC_TYPE_STRING, 0},     {"geomname", SC_TYPE_STRING, 0},
                 {"filename", SC_TYPE_ASSET, 0}};
    for (size_t i = 0; i < SC_COUNT(types); i++)
        if (sc_mtlx_is(name, types[i].name))
            return (sc_attribute_type){types[i].type, types[i].role, false};
    return (sc_attribute_type){.type = SC_TYPE_TOKEN};
}

sc_token sc_mtlx_name(const sc_mtlx *m, const char *prefix, sc_str name)
{
    sc_text text;
    sc_text_init(&text, m->context);
    sc_text_add(&text, sc_str_from(prefix));
    if (!name.size || (name.data[0] >= '0' && name.data[0] <= '9'))
        sc_text_add_char(&text, '_');
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        bool allowed = (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c & 0x80;
        sc_text_add_char(&text, allowed ? c : '_');
    }
    return sc_text_finish_token(&text);
}

static void set_field(const sc_mtlx *m, sc_spec *spec, sc_token field, sc_value value)
{
    if (spec && (value.flags & SC_VALUE_INLINE || value.data))
        (void)sc_spec_set_field(m->layer, spec, field, value);
}

static void set_token(const sc_mtlx *m, sc_spec *spec, sc_token field, sc_token token)
{
    if (token)
        set_field(m, spec, field, sc_value_u32(SC_TYPE_TOKEN, token));
}

sc_spec *sc_mtlx_prim(const sc_mtlx *m, sc_spec *parent, sc_token name, sc_token type, const sc_xml *source)
{
    sc_spec *prim = sc_spec_find(m->layer, parent, SC_CHILDREN, name);
    if (prim || !parent || !name || !(prim = sc_spec_add(m->layer, parent, SC_SPEC_PRIM, name)))
        return prim;
    prim->line = source->line < SC_MAX_LINE ? source->line & SC_MAX_LINE : 0;
    set_field(m, prim, SC_T_specifier, sc_value_u32(SC_TYPE_SPECIFIER, SC_SPECIFIER_DEF));
    set_token(m, prim, SC_T_typeName, type);
    return prim;
}

static void set_type(const sc_mtlx *m, sc_spec *attribute, sc_attribute_type type)
{
    set_token(m, attribute, SC_T_typeName, sc_type_name_token(m->context, type));
}

static sc_spec *add_attribute(const sc_mtlx *m, sc_spec *prim, sc_token name, sc_attribute_type type)
{
    sc_spec *attribute = sc_spec_find(m->layer, prim, SC_PROPERTIES, name);
    if (attribute || !prim || !name || !(attribute = sc_spec_add(m->layer, prim, SC_SPEC_ATTRIBUTE, name)))
        return attribute;
    attribute->line = prim->line;
    set_type(m, attribute, type);
    return attribute;
}

sc_spec *sc_mtlx_attribute(const sc_mtlx *m, sc_spec *prim, sc_token name, sc_str mtlx_type)
{
    return add_attribute(m, prim, name, usd_type(mtlx_type));
}

static void set_text(const sc_mtlx *m, sc_spec *attribute, sc_type type, sc_str text)
{
    sc_token token = sc_token_from(m->context, text);
    sc_str kept = sc_token_str(m->context, token);
    set_type(m, attribute, (sc_attribute_type){.type = type});
    set_field(m, attribute, SC_T_default,
              type == SC_TYPE_TOKEN
                  ? sc_value_u32(type, token)
                  : sc_value_pointing(type, sc_arena_copy(&m->layer->arena, &kept, 1, sizeof kept), 1));
}

void sc_mtlx_set_text(const sc_mtlx *m, sc_spec *prim, const char *name, sc_type type, sc_str text)
{
    sc_token token = sc_token_from(m->context, sc_str_from(name));
    sc_spec *attribute = add_attribute(m, prim, token, (sc_attribute_type){.type = type});
    set_text(m, attribute, type, text);
    if (type != SC_TYPE_STRING)
        set_field(m, attribute, SC_T_variability, sc_value_u32(SC_TYPE_VARIABILITY, 1));
}

/* Numbers are parted by commas or blanks, and one stands for all. */
static bool parse_numbers(sc_str text, double *numbers, size_t count)
{
    size_t found = 0;
    for (size_t at = 0; (at += strspn(text.data + at, ", ")) < text.size; found++) {
        size_t end = at + strcspn(text.data + at, ", ");
        sc_str word = sc_str_slice(text, at, end);
        if (found == count)
            return false;
        if (sc_mtlx_is_among(word, "true false "))
            numbers[found] = word.data[0] == 't';
        else if (!sc_parse_double(word, &numbers[found]))
            return false;
        at = end;
    }
    for (size_t k = 1; found == 1 && k < count; k++)
        numbers[k] = numbers[0];
    return found == 1 || found == count;
}

static bool set_numbers(const sc_mtlx *m, sc_spec *attribute, sc_attribute_type type, sc_str text)
{
    const sc_type_info *info = sc_type_describe(type.type);
    double numbers[16] = {0};
    if (!parse_numbers(text, numbers, info->components) ||
        (info->scalar == SC_TYPE_INT && !(numbers[0] >= INT32_MIN && numbers[0] <= INT32_MAX)))
        return false;
    void *element = sc_arena_alloc(&m->layer->arena, info->size);
    for (size_t k = 0; element && k < info->components; k++)
        if (info->scalar == SC_TYPE_FLOAT)
            ((float *)element)[k] = (float)numbers[k];
        else if (info->scalar == SC_TYPE_DOUBLE)
            ((double *)element)[k] = numbers[k];
        else if (info->scalar == SC_TYPE_INT)
            ((int32_t *)element)[k] = (int32_t)numbers[k];
        else
            ((uint8_t *)element)[k] = numbers[k] != 0;
    set_type(m, attribute, type);
    if (element)
        set_field(m, attribute, SC_T_default, sc_value_of(type.type, element));
    return true;
}

/* A file's space is stated even where it is the document's, so that it outlasts flattening. */
static void set_color_space(const sc_mtlx *m, sc_spec *attribute, const sc_xml *element,
                            sc_attribute_type type)
{
    sc_str space = sc_mtlx_inherited(element, "colorspace");
    bool is_data = sc_mtlx_is_among(sc_xml_get(element->parent, "type"), "float vector2 vector3 vector4 ");
    if (type.type == SC_TYPE_ASSET ? !is_data
                                   : type.role == SC_ROLE_COLOR && !sc_mtlx_is(space, "lin_rec709"))
        set_token(m, attribute, SC_T_colorSpace, sc_token_from(m->context, space));
}

static bool exists(const sc_mtlx *m, sc_str path)
{
    return m->assets && sc_assets_resolve(m->assets, m->layer->location, path, NULL);
}

/* Some published documents state a prefix that their file names have already. */
static sc_str with_prefix(const sc_mtlx *m, const sc_xml *element, sc_str file)
{
    sc_str prefix = sc_mtlx_inherited(element, "fileprefix");
    sc_str whole = sc_token_str(m->context, sc_token_join(m->context, prefix, file));
    return prefix.size && !exists(m, whole) && exists(m, file) ? file : whole;
}

void sc_mtlx_set_value(const sc_mtlx *m, sc_spec *attribute, const sc_xml *element)
{
    sc_str text = sc_xml_get(element, "value");
    sc_attribute_type type = usd_type(sc_xml_get(element, "type"));
    if (!text.size)
        return;
    if (type.type == SC_TYPE_ASSET && !sc_address_is_absolute(text))
        text = with_prefix(m, element, text);
    if (!sc_type_describe(type.type)->scalar)
        set_text(m, attribute, type.type, text);
    else if (!set_numbers(m, attribute, type, text))
        set_text(m, attribute, SC_TYPE_STRING, text); /* nothing is lost, and whatever reads it will warn */
    set_color_space(m, attribute, element, type);
}

static void set_list(const sc_mtlx *m, sc_spec *spec, sc_token field, sc_type type, sc_list_part part,
                     const void *item)
{
    sc_list_op *op = SC_NEW(&m->layer->arena, sc_list_op);
    if (!op || !(op->items[part] = sc_arena_copy(&m->layer->arena, item, 1, sc_list_op_item_size(type))))
        return;
    op->is_explicit = part == SC_LIST_EXPLICIT;
    op->counts[part] = 1;
    set_field(m, spec, field, sc_value_pointing(type, op, 1));
}

void sc_mtlx_connect(const sc_mtlx *m, sc_spec *attribute, sc_path source)
{
    if (source)
        set_list(m, attribute, SC_T_connectionPaths, SC_TYPE_PATH_LIST_OP, SC_LIST_EXPLICIT, &source);
}

void sc_mtlx_reference(const sc_mtlx *m, sc_spec *prim, const sc_spec *target)
{
    if (target)
        set_list(m, prim, SC_T_references, SC_TYPE_REFERENCE_LIST_OP, SC_LIST_PREPENDED,
                 &(sc_reference){.prim = sc_spec_path(m->context, target), .time = SC_TIME_IDENTITY});
}

void sc_mtlx_apply_schema(const sc_mtlx *m, sc_spec *prim, const char *schema)
{
    sc_token name = sc_token_from(m->context, sc_str_from(schema));
    set_list(m, prim, SC_T_apiSchemas, SC_TYPE_TOKEN_LIST_OP, SC_LIST_PREPENDED, &name);
}

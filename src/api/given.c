#include "api/given.h"

#include <float.h>

#include "base/error.h"
#include "base/half.h"
#include "base/utf8.h"
#include "format/usda/syntax.h"

/* In the order of scrim_scalar. */
static const uint8_t scalar_types[] = {SC_TYPE_BOOL,  SC_TYPE_UCHAR,  SC_TYPE_INT,
                                       SC_TYPE_UINT,  SC_TYPE_INT64,  SC_TYPE_UINT64,
                                       SC_TYPE_FLOAT, SC_TYPE_DOUBLE, SC_TYPE_STRING};

scrim_status sc_given_refuse(const sc_given *given, const char *format, ...)
{
    scrim_error cause;
    va_list arguments;
    va_start(arguments, format);
    sc_vfail(&cause, SCRIM_ERROR_ARGUMENT, format, arguments);
    va_end(arguments);
    return sc_fail(given->error, SCRIM_ERROR_ARGUMENT, "%.300s: %s", given->place, cause.message);
}

scrim_status sc_given_text(const sc_given *given, const char *text, bool is_asset)
{
    if (!text)
        return sc_given_refuse(given, "a string is NULL");
    sc_str all = sc_str_from(text);
    for (size_t at = 0, size; at < all.size; at += size) {
        if (!(size = sc_utf8_size(all, at)))
            return sc_given_refuse(given, "a string is not UTF-8 at byte %zu", at);
        const unsigned char *bytes = (const unsigned char *)text + at;
        if (is_asset && (bytes[0] < ' ' || bytes[0] == 0x7F || (bytes[0] == 0xC2 && bytes[1] < 0xA0)))
            return sc_given_refuse(given, "an asset path has a control character at byte %zu", at);
    }
    return SCRIM_OK;
}

static bool is_well_named(const scrim_context *context, const sc_path_node *element)
{
    sc_str name = sc_token_str(context, element->name);
    if (element->kind != SC_PATH_VARIANT)
        return element->kind != SC_PATH_TARGET && sc_usda_name_size(name, ':') == name.size;
    return sc_is_identifier(name) &&
           (!element->extra || sc_usda_is_variant_name(sc_token_str(context, element->extra)));
}

scrim_status sc_given_path(const sc_given *given, const char *text, sc_path anchor, sc_path *path)
{
    scrim_context *context = given->layer->context;
    *path = 0;
    SC_TRY(sc_given_text(given, text, false));
    *path = sc_path_parse(context, sc_str_from(text));
    if (sc_path_get(context, *path)->flags & SC_PATH_IS_RELATIVE)
        *path = anchor ? sc_path_absolute(context, *path, anchor) : 0;
    bool sound = *path;
    for (sc_path at = *path; sound && at != SC_PATH_ROOT; at = sc_path_parent(context, at))
        sound = is_well_named(context, sc_path_get(context, at));
    if (sound)
        return SCRIM_OK;
    if (!anchor && text[0] != '/')
        return sc_given_refuse(given, "\"%s\" is not an absolute path: it must start with `/`", text);
    return sc_given_refuse(given, "\"%s\" %s; names have letters, digits and `_`, and no digit first", text,
                           strchr(text, ' ') ? "has a space in it" : "is not a valid path");
}

scrim_status sc_request_begin(sc_request *request, sc_layer *layer, const char *path, scrim_error *error)
{
    *request = (sc_request){0};
    if (!layer || !path)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "an edit needs a layer and a path");
    request->edit = sc_edit_begin(layer);
    request->given = (sc_given){layer, sc_token_text(layer->context, layer->identifier), error};
    SC_TRY(sc_given_path(&request->given, path, 0, &request->path));
    request->given.place = path;
    request->spec = sc_layer_find(layer, request->path);
    return SCRIM_OK;
}

scrim_status sc_request_end(sc_request *request, scrim_status status)
{
    return request->edit.layer ? sc_edit_end(&request->edit, status, request->given.error) : status;
}

scrim_status sc_request_find(const sc_request *request)
{
    if (!request->spec)
        sc_fail(request->given.error, SCRIM_ERROR_NOT_FOUND, "%s is not in the layer", request->given.place);
    return request->spec ? SCRIM_OK : SCRIM_ERROR_NOT_FOUND;
}

/* A whole number as its sign and its 64 bits, so that none is lost through a double. */
static bool read_whole(const sc_value *from, size_t index, bool *negative, uint64_t *bits)
{
    double number = sc_value_component(from, index);
    *negative = number < 0;
    if (from->type == SC_TYPE_INT64 || from->type == SC_TYPE_UINT64)
        memcpy(bits, (const char *)from->data + index * sizeof *bits, sizeof *bits);
    else if (number >= -0x1p63 && number < 0x1p64 && number == trunc(number))
        *bits = *negative ? (uint64_t)(int64_t)number : (uint64_t)number;
    else
        return false;
    return true;
}

static bool convert_whole(const sc_value *from, size_t index, sc_type scalar, void *out)
{
    static const struct {
        int64_t least;
        uint64_t most;
    } ranges[] = {[SC_TYPE_BOOL] = {0, 1},
                  [SC_TYPE_UCHAR] = {0, UINT8_MAX},
                  [SC_TYPE_INT] = {INT32_MIN, INT32_MAX},
                  [SC_TYPE_UINT] = {0, UINT32_MAX},
                  [SC_TYPE_INT64] = {INT64_MIN, INT64_MAX},
                  [SC_TYPE_UINT64] = {0, UINT64_MAX}};
    bool negative;
    uint64_t bits;
    if (!read_whole(from, index, &negative, &bits) ||
        (negative ? (int64_t)bits < ranges[scalar].least : bits > ranges[scalar].most))
        return false;
    memcpy(out, &bits, sc_type_describe(scalar)->size); /* little-endian, as crate files are */
    return true;
}

/* A real number may be rounded, but must not become infinite. */
static bool convert_number(const sc_value *from, size_t index, sc_type scalar, void *out)
{
    if (scalar < SC_TYPE_HALF)
        return convert_whole(from, index, scalar, out);
    double number = sc_value_component(from, index);
    if (scalar == SC_TYPE_DOUBLE)
        memcpy(out, &number, sizeof number);
    else if (isfinite(number) && fabs(number) > (scalar == SC_TYPE_FLOAT ? (double)FLT_MAX : 65504))
        return false;
    else if (scalar == SC_TYPE_FLOAT)
        memcpy(out, &(float){(float)number}, sizeof(float));
    else
        memcpy(out, &(uint16_t){sc_half_from_float((float)number)}, sizeof(uint16_t));
    return true;
}

static scrim_status copy_numbers(const sc_given *given, const scrim_value *value, sc_type scalar, char *out)
{
    sc_value from = sc_value_array((sc_type)scalar_types[value->scalar], value->data, 0);
    size_t count = value->count * value->components, size = sc_type_describe(scalar)->size;
    if (from.type == scalar && scalar != SC_TYPE_BOOL && count) {
        memcpy(out, value->data, count * size);
        return SCRIM_OK;
    }
    for (size_t i = 0; i < count; i++)
        if (!convert_number(&from, i, scalar, out + i * size))
            return sc_given_refuse(given, "element %zu does not fit the type %s", i / value->components,
                                   sc_type_name(scalar, SC_ROLE_NONE));
    return SCRIM_OK;
}

static scrim_status copy_strings(const sc_given *given, const scrim_value *value, sc_type type, void *out)
{
    for (size_t i = 0; i < value->count; i++) {
        const char *text = ((const char *const *)value->data)[i];
        SC_TRY(sc_given_text(given, text, type == SC_TYPE_ASSET));
        if (type == SC_TYPE_TOKEN)
            ((sc_token *)out)[i] = sc_token_from(given->layer->context, sc_str_from(text));
        else if (!(((sc_str *)out)[i] = sc_arena_str(&given->layer->arena, sc_str_from(text))).data)
            return SCRIM_ERROR_MEMORY;
    }
    return SCRIM_OK;
}

static scrim_status check_shape(const sc_given *given, const scrim_value *value, sc_attribute_type type)
{
    const sc_type_info *info = sc_type_describe(type.type);
    uint32_t components = info->scalar ? info->components : 1;
    if (!type.type)
        return sc_given_refuse(given, "nothing of this type has a value");
    if ((size_t)value->scalar >= SC_COUNT(scalar_types) || value->count > INT32_MAX ||
        (value->count && !value->data) || (!value->is_array && value->count != 1))
        return sc_given_refuse(given, "the value's scalar, count or data is wrong");
    if (value->is_array == type.array && value->components == components &&
        (value->scalar == SCRIM_SCALAR_STRING) == !info->scalar)
        return SCRIM_OK;
    return sc_given_refuse(given, "the type %s%s takes %s of %u %s%s", sc_type_name(type.type, type.role),
                           type.array ? "[]" : "", type.array ? "an array, with elements" : "one element",
                           components, info->scalar ? "number" : "string", components == 1 ? "" : "s");
}

scrim_status sc_given_value(const sc_given *given, const scrim_value *value, sc_attribute_type type,
                            sc_value *out)
{
    SC_TRY(check_shape(given, value, type));
    const sc_type_info *info = sc_type_describe(type.type);
    sc_token small[2] = {0};
    bool is_inline =
        !type.array && info->size <= sizeof small && (info->scalar || type.type == SC_TYPE_TOKEN);
    void *elements = is_inline ? small : sc_arena_array(&given->layer->arena, value->count, info->size);
    if (!elements)
        return SCRIM_ERROR_MEMORY;
    SC_TRY(info->scalar ? copy_numbers(given, value, (sc_type)info->scalar, elements)
                        : copy_strings(given, value, type.type, elements));
    *out = type.array ? sc_value_array(type.type, elements, (uint32_t)value->count)
                      : sc_value_of(type.type, elements);
    return SCRIM_OK;
}

sc_attribute_type sc_given_natural_type(const scrim_value *value)
{
    sc_attribute_type type = {.array = value->is_array};
    if ((size_t)value->scalar >= SC_COUNT(scalar_types))
        return type;
    type.type = value->components == 1 ? (sc_type)scalar_types[value->scalar] : SC_TYPE_NONE;
    for (unsigned other = SC_TYPE_VEC4I; !type.type && other >= SC_TYPE_MATRIX2D;
         other--) { /* vectors first */
        const sc_type_info *info = sc_type_describe((sc_type)other);
        if (info->scalar == scalar_types[value->scalar] && info->components == value->components)
            type.type = (sc_type)other;
    }
    return type;
}

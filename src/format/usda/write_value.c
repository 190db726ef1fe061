/* Values as text. */
#include "base/number.h"
#include "base/utf8.h"
#include "format/format.h"
#include "format/usda/syntax.h"
#include "format/usda/writer.h"
#include "layer/type_names.h"

void sc_usda_put(sc_usda_writer *w, const char *text)
{
    sc_text_add(w->out, sc_str_from(text));
}

void sc_usda_put_line(sc_usda_writer *w, const char *text)
{
    size_t size = w->one_line ? 1 : 1 + 4 * (size_t)w->depth;
    char *room = sc_text_reserve(w->out, size);
    if (room) {
        memset(room, ' ', size);
        room[0] = w->one_line ? ' ' : '\n';
        w->out->size += size;
    }
    sc_usda_put(w, text);
}

void sc_usda_put_open(sc_usda_writer *w, const char *opener)
{
    sc_usda_put(w, opener);
    w->depth++;
}

void sc_usda_put_close(sc_usda_writer *w, const char *closer)
{
    w->depth--;
    sc_usda_put_line(w, closer);
}

void sc_usda_put_name(sc_usda_writer *w, sc_token name)
{
    sc_text_add(w->out, sc_token_str(w->out->context, name));
}

static bool holds(sc_str text, char c)
{
    return text.size && memchr(text.data, c, text.size);
}

static void put_escaped(sc_usda_writer *w, unsigned char byte)
{
    static const char hex[] = "0123456789abcdef";
    char escape[] = {'\\', 'x', hex[byte / 16], hex[byte % 16], '\0'};
    if (byte == '\r' || byte == '\t' || (byte >= ' ' && byte < 0x7F)) {
        escape[1] = (char)(byte == '\r' ? 'r' : byte == '\t' ? 't' : byte);
        escape[2] = '\0';
    }
    sc_usda_put(w, escape);
}

void sc_usda_put_string(sc_usda_writer *w, sc_str text)
{
    sc_str quotes = {holds(text, '"') && !holds(text, '\'') ? "'''" : "\"\"\"", holds(text, '\n') ? 3 : 1};
    sc_text_add(w->out, quotes);
    size_t plain = 0;
    for (size_t at = 0; at < text.size;) {
        unsigned char byte = (unsigned char)text.data[at];
        bool special =
            (byte < ' ' && byte != '\n') || byte == 0x7F || byte == '\\' || text.data[at] == quotes.data[0];
        size_t size = special ? 0 : sc_utf8_size(text, at);
        at += size;
        if (!size) {
            sc_text_add(w->out, sc_str_slice(text, plain, at));
            put_escaped(w, byte);
            plain = ++at;
        }
    }
    if (plain < text.size)
        sc_text_add(w->out, sc_str_slice(text, plain, text.size));
    sc_text_add(w->out, quotes);
}

void sc_usda_put_token(sc_usda_writer *w, sc_token token)
{
    sc_usda_put_string(w, sc_token_str(w->out->context, token));
}

/* Whether `@` signs cannot state the path: it has a line break, or a backslash that would escape the end. */
static bool needs_quotes(sc_str path)
{
    size_t end = path.size;
    while (end && path.size - end < 2 && path.data[end - 1] == '@')
        end--;
    return holds(path, '\n') || holds(path, '\r') || (holds(path, '@') && end && path.data[end - 1] == '\\');
}

void sc_usda_put_asset(sc_usda_writer *w, sc_str path)
{
    if (needs_quotes(path)) {
        sc_usda_put_string(w, path);
        return;
    }
    const char *signs = holds(path, '@') ? "@@@" : "@";
    sc_usda_put(w, signs);
    for (size_t at = 0; at < path.size; at++) {
        if (sc_str_starts(sc_str_slice(path, at, path.size), SC_STR("@@@"))) {
            sc_usda_put(w, "\\@@");
            at += 2;
        }
        sc_text_add_char(w->out, path.data[at]);
    }
    sc_usda_put(w, signs);
}

void sc_usda_put_path(sc_usda_writer *w, sc_path path)
{
    sc_usda_put(w, "<");
    sc_path_write(w->out, path);
    sc_usda_put(w, ">");
}

static size_t format_scalar(char *out, sc_type type, const char *bytes)
{
    union {
        double f64;
        float f32;
        int32_t i32;
        int64_t i64;
        uint64_t u64; /* little-endian, so it also widens the narrower unsigned types */
    } number = {.u64 = 0};
    memcpy(&number, bytes, sc_type_describe(type)->size);
    switch (type) {
    case SC_TYPE_DOUBLE:
        return sc_format_double(out, number.f64);
    case SC_TYPE_FLOAT:
        return sc_format_float(out, number.f32);
    case SC_TYPE_HALF:
        return sc_format_half(out, (uint16_t)number.u64);
    case SC_TYPE_INT:
        return sc_format_int(out, number.i32);
    case SC_TYPE_INT64:
        return sc_format_int(out, number.i64);
    default:
        return sc_format_uint(out, number.u64);
    }
}

static char *append(char *at, sc_str text)
{
    memcpy(at, text.data, text.size);
    return at + text.size;
}

static void put_numbers(sc_usda_writer *w, sc_type type, const char *element)
{
    const sc_type_info *info = sc_type_describe(type);
    size_t count = info->components, rows = sc_usda_matrix_rows(type),
           size = sc_type_describe((sc_type)info->scalar)->size;
    char *room = sc_text_reserve(w->out, count * (SC_NUMBER_SIZE + 4)), *at = room;
    if (!room)
        return;
    if (count > 1)
        at = rows ? append(at, SC_STR("( (")) : append(at, SC_STR("("));
    for (size_t i = 0; i < count; i++) {
        if (i)
            at = rows && i % rows == 0 ? append(at, SC_STR("), (")) : append(at, SC_STR(", "));
        size_t component = sc_usda_is_quaternion(type) ? (i + 3) % 4 : i;
        at += format_scalar(at, (sc_type)info->scalar, element + component * size);
    }
    if (count > 1)
        at = rows ? append(at, SC_STR(") )")) : append(at, SC_STR(")"));
    w->out->size += (size_t)(at - room);
}

void sc_usda_put_element(sc_usda_writer *w, sc_type type, const void *element)
{
    if (sc_type_describe(type)->scalar)
        put_numbers(w, type, element);
    else if (type == SC_TYPE_TOKEN)
        sc_usda_put_token(w, *(const sc_token *)element);
    else if (type == SC_TYPE_PATH_VECTOR)
        sc_usda_put_path(w, *(const sc_path *)element);
    else if (type == SC_TYPE_ASSET)
        sc_usda_put_asset(w, *(const sc_str *)element);
    else
        sc_usda_put_string(w, *(const sc_str *)element);
}

/* Text has one syntax for arrays and vectors. */
static sc_value as_array(sc_value value)
{
    switch (value.type) {
    case SC_TYPE_TOKEN_VECTOR:
        return sc_value_array(SC_TYPE_TOKEN, value.data, value.count);
    case SC_TYPE_STRING_VECTOR:
        return sc_value_array(SC_TYPE_STRING, value.data, value.count);
    case SC_TYPE_DOUBLE_VECTOR:
        return sc_value_array(SC_TYPE_DOUBLE, value.data, value.count);
    case SC_TYPE_LAYER_OFFSET_VECTOR:
        return sc_value_array(SC_TYPE_VEC2D, value.data, value.count);
    case SC_TYPE_PATH_VECTOR:
        return sc_value_array(SC_TYPE_PATH_VECTOR, value.data, value.count);
    default:
        return value;
    }
}

static void put_array(sc_usda_writer *w, const sc_value *array)
{
    size_t size = sc_type_describe((sc_type)array->type)->size;
    sc_usda_put(w, "[");
    for (size_t i = 0; i < array->count && w->out->status == SCRIM_OK && !sc_cancelled(w->out->context);
         i++) {
        if (i)
            sc_text_add(w->out, SC_STR(", "));
        sc_usda_put_element(w, (sc_type)array->type, (const char *)array->data + i * size);
    }
    sc_usda_put(w, "]");
}

static void put_key(sc_usda_writer *w, sc_token key)
{
    sc_str text = sc_token_str(w->out->context, key);
    bool ascii = true; /* OpenUSD takes only some other characters for letters */
    for (size_t i = 0; i < text.size; i++)
        ascii &= (unsigned char)text.data[i] < 0x80;
    if (ascii && sc_is_identifier(text))
        sc_text_add(w->out, text);
    else
        sc_usda_put_string(w, text);
    sc_usda_put(w, " = ");
}

static void put_dictionary(sc_usda_writer *w, const sc_field *entries, uint32_t count)
{
    sc_usda_put_open(w, "{");
    for (uint32_t i = 0, written = 0; i < count; i++) {
        sc_value value = as_array(entries[i].value);
        const char *type =
            value.type == SC_TYPE_DICTIONARY ? "dictionary" : sc_type_name((sc_type)value.type, SC_ROLE_NONE);
        if (!type || (value.flags & SC_VALUE_EDIT))
            continue;
        sc_usda_put(w, written++ && w->one_line ? ";" : "");
        sc_usda_put_line(w, type);
        sc_usda_put(w, value.flags & SC_VALUE_ARRAY ? "[] " : " ");
        put_key(w, entries[i].name);
        sc_usda_put_value(w, value);
    }
    sc_usda_put_close(w, "}");
}

static void put_variant_selections(sc_usda_writer *w, const sc_variant_selection *selections, uint32_t count)
{
    sc_usda_put_open(w, "{");
    for (uint32_t i = 0; i < count; i++) {
        sc_usda_put_line(w, "string ");
        put_key(w, selections[i].set);
        sc_usda_put_token(w, selections[i].choice);
    }
    sc_usda_put_close(w, "}");
}

static void put_relocates(sc_usda_writer *w, const sc_relocate *relocates, uint32_t count)
{
    sc_usda_put_open(w, "{");
    for (uint32_t i = 0; i < count; i++) {
        sc_usda_put_line(w, "");
        sc_usda_put_path(w, relocates[i].source);
        sc_usda_put(w, ": ");
        sc_usda_put_path(w, relocates[i].target);
        sc_usda_put(w, i + 1 < count ? "," : "");
    }
    sc_usda_put_close(w, "}");
}

static void put_samples(sc_usda_writer *w, sc_samples samples)
{
    sc_usda_put_open(w, "{");
    for (uint32_t i = 0; i < samples.count && w->status == SCRIM_OK; i++) {
        sc_usda_put_line(w, "");
        sc_text_add_double(w->out, samples.times[i]);
        sc_usda_put(w, ": ");
        sc_usda_put_value(w, sc_samples_value(&samples, i));
        sc_usda_put(w, ",");
    }
    sc_usda_put_close(w, "}");
}

/* In a layer each part is a statement of its own; this form is for showing a lone value. */
static void put_list_op(sc_usda_writer *w, const sc_value *list_op)
{
    sc_list_part part;
    for (size_t i = 0; (part = sc_usda_written_part(list_op, i)) != SC_LIST_PART_COUNT; i++) {
        sc_usda_put(w, i ? "; " : "");
        sc_usda_put_list_edit(w, part);
        sc_usda_put_list(w, list_op, part);
    }
}

static void put_structure(sc_usda_writer *w, const sc_value *value)
{
    switch (value->type) {
    case SC_TYPE_DICTIONARY:
        put_dictionary(w, value->data, value->count);
        break;
    case SC_TYPE_VARIANT_SELECTIONS:
        put_variant_selections(w, value->data, value->count);
        break;
    case SC_TYPE_RELOCATES:
        put_relocates(w, value->data, value->count);
        break;
    case SC_TYPE_TIME_SAMPLES:
        put_samples(w, *(const sc_samples *)value->data);
        break;
    case SC_TYPE_SPLINE:
        sc_usda_put_spline(w, value->data);
        break;
    case SC_TYPE_SPECIFIER:
        sc_text_add(w->out, sc_usda_word(SC_USDA_SPECIFIERS, SC_MIN(value->u32, SC_SPECIFIER_CLASS)));
        break;
    case SC_TYPE_PERMISSION:
        sc_text_add(w->out, sc_usda_word(SC_USDA_PERMISSIONS, value->u32 != 0));
        break;
    case SC_TYPE_VARIABILITY:
        sc_text_add(w->out, sc_usda_word(SC_USDA_VARIABILITIES, value->u32 != 0));
        break;
    default:
        sc_usda_put(w, value->type == SC_TYPE_ANIMATION_BLOCK ? "AnimationBlock" : "None");
    }
}

static void put_loaded(sc_usda_writer *w, sc_value value)
{
    if (value.type == SC_TYPE_UNREGISTERED) {
        value = *(const sc_value *)value.data;
        if (sc_value_is(&value, SC_TYPE_STRING)) {
            sc_str source = *(const sc_str *)value.data;
            sc_text_add(w->out, source.size ? source : SC_STR("None"));
            return;
        }
    }
    value = as_array(value);
    if (value.flags & SC_VALUE_EDIT)
        sc_usda_put_array_edit(w, value.data);
    else if (value.flags & SC_VALUE_ARRAY)
        put_array(w, &value);
    else if (value.type != SC_TYPE_NONE &&
             (value.type < SC_TYPE_DICTIONARY || value.type == SC_TYPE_TIMECODE ||
              value.type == SC_TYPE_PATH_EXPRESSION))
        sc_usda_put_element(w, (sc_type)value.type, sc_value_data(&value));
    else if (sc_list_op_item_size((sc_type)value.type))
        put_list_op(w, &value);
    else
        put_structure(w, &value);
}

/* False on failure. The value lasts until the next load. */
static bool load(sc_usda_writer *w, sc_value *value)
{
    if ((value->flags & SC_VALUE_STORED) && w->status == SCRIM_OK) {
        sc_arena_reset(&w->scratch);
        w->status = sc_layer_load(w->layer, value, &w->scratch, w->error);
    }
    return w->status == SCRIM_OK;
}

void sc_usda_put_value(sc_usda_writer *w, sc_value value)
{
    bool stored = value.flags & SC_VALUE_STORED;
    if (stored && !w->layer) {
        sc_usda_put(w, "...");
    } else if (load(w, &value)) {
        put_loaded(w, value);
        if (stored)
            sc_layer_evict(w->layer, &value);
    }
}

void sc_usda_write_value(sc_text *out, const sc_value *value)
{
    sc_usda_put_value(&(sc_usda_writer){.out = out}, *value);
}

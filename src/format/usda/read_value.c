/* Values in text: numbers, tuples, strings, arrays, dictionaries, and those of unknown type. */
#include <math.h>

#include "base/half.h"
#include "base/number.h"
#include "format/usda/reader.h"
#include "format/usda/syntax.h"

static sc_number read_number(sc_usda_reader *r)
{
    sc_number number;
    const char *end = r->at + sc_number_parse((sc_str){r->at, (size_t)(r->end - r->at)}, &number);
    if (end == r->at || sc_usda_continues_name(end, r->end) || (end < r->end && *end == '.'))
        sc_usda_expected(r, "a number");
    sc_usda_advance(r, end);
    return number;
}

/* Infinities and NaN may be in quotes. */
static sc_number read_real(sc_usda_reader *r)
{
    if (!sc_usda_at_string(r))
        return read_number(r);
    const char *where = r->at;
    sc_number number = {0};
    if (!sc_parse_double(sc_usda_string(r), &number.value) || isfinite(number.value))
        sc_usda_fail(r, where, "expected a number, found a string");
    return number;
}

double sc_usda_double(sc_usda_reader *r)
{
    return read_real(r).value;
}

double sc_usda_time(sc_usda_reader *r)
{
    const char *where = r->at;
    double time = read_number(r).value;
    if (isnan(time))
        sc_usda_fail(r, where, "a time cannot be `nan`");
    return time;
}

/* As in OpenUSD, a whole number is rounded once, and any other by way of a double. */
static float read_float(sc_usda_reader *r)
{
    sc_number number = read_real(r);
    if (!number.whole)
        return (float)number.value;
    return number.negative ? -(float)number.magnitude : (float)number.magnitude;
}

/* In two's complement. A fraction is cut off. */
static uint64_t read_integer(sc_usda_reader *r, sc_type type)
{
    const char *where = r->at;
    sc_number number = read_number(r);
    bool fits = number.whole || fabs(number.value) < 0x1p64;
    uint64_t magnitude = number.whole || !fits ? number.magnitude : (uint64_t)fabs(number.value);
    uint64_t most = UINT64_MAX >> (64 - 8 * sc_type_describe(type)->size);
    if (type == SC_TYPE_INT || type == SC_TYPE_INT64)
        most = most / 2 + number.negative;
    else if (number.negative)
        most = 0;
    if (!fits || magnitude > most)
        sc_usda_fail(r, where, "this number is out of range for `%s`", sc_type_name(type, SC_ROLE_NONE));
    return number.negative ? 0 - magnitude : magnitude;
}

static bool is_in_any_case(sc_str text, sc_str lower)
{
    for (size_t i = 0; i < text.size; i++)
        if (i == lower.size || (text.data[i] | 0x20) != lower.data[i])
            return false;
    return text.size == lower.size;
}

static bool read_bool(sc_usda_reader *r)
{
    const char *where = r->at;
    if (!sc_usda_at_string(r) && !sc_usda_is_letter(sc_usda_peek(r)))
        return read_number(r).value != 0;
    sc_str word = sc_usda_at_string(r) ? sc_usda_string(r) : sc_usda_name(r, 0, "a bool");
    for (uint32_t i = 0; i < 6; i++)
        if (is_in_any_case(word, sc_usda_word("false true no yes 0 1 ", i)))
            return i % 2;
    sc_usda_fail(r, where, "expected `true` or `false`, found `%.*s`", SC_STR_ARGS(word));
    return false;
}

static void read_scalar(sc_usda_reader *r, sc_type type, void *out)
{
    if (type == SC_TYPE_DOUBLE)
        memcpy(out, &(double){sc_usda_double(r)}, sizeof(double));
    else if (type == SC_TYPE_FLOAT)
        memcpy(out, &(float){read_float(r)}, sizeof(float));
    else if (type == SC_TYPE_HALF)
        memcpy(out, &(uint16_t){sc_half_from_float(read_float(r))}, sizeof(uint16_t));
    else /* little-endian, as crate files are */
        memcpy(out, &(uint64_t){type == SC_TYPE_BOOL ? read_bool(r) : read_integer(r, type)},
               sc_type_describe(type)->size);
}

/* `count` numbers or, if `nested`, that many tuples of as many numbers. */
static void read_tuple(sc_usda_reader *r, sc_type scalar, size_t count, bool nested, char *out)
{
    const char *where = r->at;
    size_t size = sc_type_describe(scalar)->size * (nested ? count : 1), found = 0;
    sc_usda_expect(r, '(');
    for (; sc_usda_next_item(r, ')', found); found++) {
        if (found == count)
            sc_usda_fail(r, where, "this tuple has more than the %zu items of its type", count);
        else if (nested)
            read_tuple(r, scalar, count, false, out + found * size);
        else
            read_scalar(r, scalar, out + found * size);
    }
    if (found < count)
        sc_usda_fail(r, where, "this tuple has only %zu of the %zu items of its type", found, count);
}

static sc_str keep_text(sc_usda_reader *r, sc_str text)
{
    sc_str copy = sc_arena_str(&r->layer->arena, text);
    return copy.data ? copy : SC_STR("");
}

void sc_usda_element(sc_usda_reader *r, sc_type type, void *out)
{
    const sc_type_info *info = sc_type_describe(type);
    if (type == SC_TYPE_TOKEN) {
        memcpy(out, &(sc_token){sc_usda_token(r)}, sizeof(sc_token));
    } else if (!info->scalar) {
        sc_str text = keep_text(r, type == SC_TYPE_ASSET ? sc_usda_asset(r) : sc_usda_string(r));
        memcpy(out, &text, sizeof text);
    } else if (info->components == 1) {
        read_scalar(r, (sc_type)info->scalar, out);
    } else {
        size_t rows = sc_usda_matrix_rows(type);
        read_tuple(r, (sc_type)info->scalar, rows ? rows : info->components, rows > 0, out);
        if (sc_usda_is_quaternion(type))
            sc_usda_move_real_last(out, info->size / 4U);
    }
}

/* Old files nest lists to give an array a shape, which is dropped. */
static void push_elements(sc_usda_reader *r, sc_type type)
{
    if (!sc_usda_enter(r, '['))
        return;
    sc_usda_any_element element = {0};
    for (size_t i = 0; sc_usda_next_item(r, ']', i); i++) {
        if (sc_usda_peek(r) == '[') {
            push_elements(r, type);
        } else {
            sc_usda_element(r, type, &element);
            sc_usda_push(r, &element, sc_type_describe(type)->size);
        }
    }
    r->depth--;
}

sc_value sc_usda_value(sc_usda_reader *r, sc_type type, bool array)
{
    size_t size = sc_type_describe(type)->size, base = r->stack.count;
    sc_value value;
    if (array) {
        if (sc_usda_number_array(r, type, &value))
            return value;
        push_elements(r, type);
        value = sc_usda_pop(r, base, size, type);
        value.flags = SC_VALUE_ARRAY;
        return value;
    }
    sc_usda_any_element element = {0};
    sc_usda_element(r, type, &element);
    value = sc_value_of(type, &element);
    return value.flags & SC_VALUE_INLINE ? value : sc_usda_keep(r, type, &element, size);
}

sc_str sc_usda_type_name(sc_usda_reader *r)
{
    sc_str name = sc_usda_name(r, 0, "a type name");
    if (!sc_usda_accept(r, '['))
        return name;
    sc_usda_expect(r, ']');
    if (r->status == SCRIM_OK && r->previous == name.data + name.size + 2)
        return (sc_str){name.data, name.size + 2};
    return sc_token_str(r->context, sc_token_join(r->context, name, SC_STR("[]")));
}

static sc_field read_entry(sc_usda_reader *r)
{
    const char *where = r->at;
    sc_attribute_type type = {SC_TYPE_DICTIONARY, SC_ROLE_NONE, false};
    if (!sc_usda_accept_word(r, "dictionary")) {
        sc_str name = sc_usda_type_name(r);
        if (!sc_type_from_name(name, &type) || !type.type) {
            sc_usda_fail(r, where, "a dictionary entry starts with its type, and `%.*s` is not one",
                         SC_STR_ARGS(name));
            return (sc_field){0};
        }
    }
    sc_field entry = {.name = sc_usda_key_token(r)};
    sc_usda_expect(r, '=');
    entry.value =
        type.type == SC_TYPE_DICTIONARY ? sc_usda_dictionary(r) : sc_usda_value(r, type.type, type.array);
    return entry;
}

sc_value sc_usda_dictionary(sc_usda_reader *r)
{
    size_t base = r->stack.count;
    if (sc_usda_enter(r, '{')) {
        while (sc_usda_next_statement(r, '}')) {
            sc_field entry = read_entry(r);
            sc_usda_push(r, &entry, sizeof entry);
            sc_usda_accept(r, ',');
        }
        r->depth--;
    }
    sc_usda_sort(r, base, sizeof(sc_field), sc_token_byte_order, true);
    return sc_usda_pop(r, base, sizeof(sc_field), SC_TYPE_DICTIONARY);
}

/* Line ends inside a string become LF. */
static void copy_token(sc_usda_reader *r, sc_text *out)
{
    const char *begin = r->at;
    char first = sc_usda_peek(r);
    if (first == '@' || sc_usda_at_string(r))
        sc_usda_asset(r);
    else if (first == '<')
        sc_usda_path(r);
    else if (sc_usda_is_digit(first) || first == '-' || first == '+' || first == '.')
        read_number(r);
    else
        sc_usda_name(r, 0, "a value");
    for (const char *at = begin; r->status == SCRIM_OK && at < r->previous; at++)
        if (*at != '\r' || at[1] != '\n')
            sc_text_add_char(out, (char)(*at == '\r' ? '\n' : *at));
}

static void copy_value(sc_usda_reader *r, sc_text *out)
{
    char opener = sc_usda_peek(r), closer = opener == '[' ? ']' : ')';
    if (opener != '[' && opener != '(') {
        copy_token(r, out);
    } else if (sc_usda_enter(r, opener)) {
        sc_text_add_char(out, opener);
        for (size_t i = 0; sc_usda_next_item(r, closer, i); i++) {
            sc_text_add(out, i ? SC_STR(", ") : SC_STR(""));
            copy_value(r, out);
        }
        sc_text_add_char(out, closer);
        r->depth--;
    }
}

sc_value sc_usda_source_text(sc_usda_reader *r)
{
    sc_text source;
    sc_text_init(&source, r->context);
    copy_value(r, &source);
    sc_str text = keep_text(r, sc_text_str(&source));
    sc_text_release(&source);
    return sc_usda_keep(r, SC_TYPE_STRING, &text, sizeof text);
}

sc_value sc_usda_unregistered(sc_usda_reader *r)
{
    sc_value inner = sc_usda_peek(r) == '{' ? sc_usda_dictionary(r) : sc_usda_source_text(r);
    return sc_usda_keep(r, SC_TYPE_UNREGISTERED, &inner, sizeof inner);
}

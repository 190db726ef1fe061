#include "base/json_read.h"

#include <math.h>

#include "base/error.h"
#include "base/number.h"
#include "base/utf8.h"
#include "base/vec.h"

typedef struct reader {
    sc_arena *arena;
    sc_str text;
    size_t at;
    SC_VEC(sc_json_value) open; /* the items so far of every open array and object */
    const char *fault;          /* NULL if it was memory that failed */
} reader;

static bool refuse(reader *r, const char *fault)
{
    r->fault = fault;
    return false;
}

/* 0 at the end. */
static char peek(const reader *r)
{
    return r->at < r->text.size ? r->text.data[r->at] : '\0';
}

static bool take(reader *r, char wanted)
{
    bool found = peek(r) == wanted;
    r->at += found;
    return found;
}

static void skip_space(reader *r)
{
    while (peek(r) && strchr(" \t\r\n", peek(r)))
        r->at++;
}

static bool take_mark(reader *r, char wanted)
{
    skip_space(r);
    return take(r, wanted);
}

static bool take_digits(reader *r)
{
    size_t start = r->at;
    while (peek(r) >= '0' && peek(r) <= '9')
        r->at++;
    return r->at > start;
}

static bool read_number(reader *r, sc_json_value *value)
{
    size_t start = r->at;
    take(r, '-');
    if (!take(r, '0') && !take_digits(r))
        return refuse(r, "expected a value");
    if (take(r, '.') && !take_digits(r))
        return refuse(r, "expected a digit");
    if (take(r, 'e') || take(r, 'E')) {
        if (!take(r, '+'))
            take(r, '-');
        if (!take_digits(r))
            return refuse(r, "expected a digit");
    }
    value->kind = SC_JSON_NUMBER;
    return (sc_parse_double(sc_str_slice(r->text, start, r->at), &value->number) &&
            isfinite(value->number)) ||
           refuse(r, "the number is too large");
}

static bool take_code_unit(reader *r, uint32_t *unit)
{
    static const char digits[] = "0123456789abcdef0123456789ABCDEF";
    *unit = 0;
    for (int i = 0; i < 4; i++, r->at++) {
        const char *digit = peek(r) ? strchr(digits, peek(r)) : NULL;
        if (!digit)
            return false;
        *unit = *unit << 4 | (uint32_t)(digit - digits) % 16;
    }
    return true;
}

/* Reads what follows a backslash. Returns the size written, or 0 if it is no escape. */
static size_t unescape(reader *r, char *out)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    for (size_t i = 0; letters[i]; i++) {
        if (take(r, letters[i])) {
            *out = meanings[i];
            return 1;
        }
    }
    uint32_t high, low;
    if (!take(r, 'u') || !take_code_unit(r, &high) || high >> 10 == 0xDC00 >> 10)
        return 0;
    if (high >> 10 != 0xD800 >> 10)
        return sc_utf8_encode(out, high);
    if (!take(r, '\\') || !take(r, 'u') || !take_code_unit(r, &low) || low >> 10 != 0xDC00 >> 10)
        return 0;
    return sc_utf8_encode(out, 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF)));
}

/* After the opening quote. No escape is shorter than what it stands for. */
static bool read_string(reader *r, sc_json_value *value)
{
    size_t end = r->at, size = 0;
    while (end < r->text.size && r->text.data[end] != '"')
        end += r->text.data[end] == '\\' ? 2 : 1;
    if (end >= r->text.size)
        return refuse(r, "the string never ends");
    char *out = sc_arena_alloc(r->arena, end - r->at + 1);
    if (!out)
        return false;
    for (size_t added; r->at < end; size += added) {
        if (take(r, '\\')) {
            if (!(added = unescape(r, out + size)))
                return refuse(r, "a bad escape");
        } else if ((unsigned char)peek(r) < ' ') {
            return refuse(r, "a control character must be escaped");
        } else if (!(added = sc_utf8_size(r->text, r->at))) {
            return refuse(r, "the text is not UTF-8");
        } else {
            memcpy(out + size, r->text.data + r->at, added);
            r->at += added;
        }
    }
    r->at++;
    out[size] = 0;
    *value = (sc_json_value){.kind = SC_JSON_STRING, .count = (uint32_t)size, .text = out};
    return true;
}

static bool read_value(reader *r, unsigned depth, sc_json_value *value);

static bool read_member(reader *r, unsigned depth, sc_json_value *member)
{
    sc_json_value key;
    if (!take_mark(r, '"'))
        return refuse(r, "expected a key in double quotes");
    if (!read_string(r, &key))
        return false;
    if (!sc_json_text(&key))
        return refuse(r, "a key holds a NUL");
    if (!take_mark(r, ':'))
        return refuse(r, "expected \":\"");
    bool read = read_value(r, depth, member);
    member->key = key.text;
    return read;
}

static int key_order(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strcmp(((const sc_json_value *)a)->key, ((const sc_json_value *)b)->key);
}

/* After the opening bracket. */
static bool read_items(reader *r, unsigned depth, sc_json_kind kind, sc_json_value *value)
{
    bool keyed = kind == SC_JSON_OBJECT;
    char closer = keyed ? '}' : ']';
    size_t first = r->open.count;
    *value = (sc_json_value){.kind = kind};
    if (depth > SC_JSON_MAX_DEPTH)
        return refuse(r, "arrays and objects are nested too deeply");
    if (take_mark(r, closer))
        return true;
    do {
        sc_json_value item;
        if (!(keyed ? read_member : read_value)(r, depth, &item) ||
            !SC_PUSH(r->arena->context, &r->open, item))
            return false;
    } while (take_mark(r, ','));
    if (!take(r, closer))
        return refuse(r, keyed ? "expected \",\" or \"}\"" : "expected \",\" or \"]\"");
    sc_json_value *items = r->open.data + first;
    value->count = (uint32_t)(r->open.count - first);
    r->open.count = first;
    if (!(value->items = sc_arena_copy(r->arena, items, value->count, sizeof *items)))
        return false;
    return !keyed || sc_sort_distinct(items, value->count, sizeof *items, key_order, NULL) == value->count ||
           refuse(r, "the object repeats a key");
}

static bool read_word(reader *r, sc_json_value *value)
{
    static const char *const words[] = {[SC_JSON_NULL] = "null", "false", "true"};
    for (value->kind = SC_JSON_NULL; value->kind <= SC_JSON_TRUE; value->kind++) {
        if (sc_str_starts(sc_str_slice(r->text, r->at, r->text.size), sc_str_from(words[value->kind]))) {
            r->at += strlen(words[value->kind]);
            return true;
        }
    }
    return false;
}

static bool read_value(reader *r, unsigned depth, sc_json_value *value)
{
    skip_space(r);
    size_t start = r->at;
    *value = (sc_json_value){0};
    bool read = take(r, '"')   ? read_string(r, value)
                : take(r, '[') ? read_items(r, depth + 1, SC_JSON_ARRAY, value)
                : take(r, '{') ? read_items(r, depth + 1, SC_JSON_OBJECT, value)
                               : read_word(r, value) || read_number(r, value);
    value->source = sc_str_slice(r->text, start, r->at);
    return read;
}

scrim_status sc_json_read(sc_arena *arena, sc_str text, const sc_json_value **value, scrim_error *error)
{
    *value = NULL;
    if (text.size >= UINT32_MAX)
        return sc_fail(error, SCRIM_ERROR_LIMIT, "JSON text cannot reach 4 GiB");
    unsigned mark = sc_mark(arena->context);
    reader r = {.arena = arena, .text = text.size ? text : SC_STR("")};
    sc_json_value *root = SC_NEW(arena, sc_json_value);
    bool read = root && read_value(&r, 0, root);
    SC_VEC_FREE(arena->context, &r.open);
    if (read)
        skip_space(&r);
    if (read && r.at < text.size)
        read = refuse(&r, "expected the end of the text");
    if (r.fault)
        return sc_fail(error, SCRIM_ERROR_FORMAT, "byte %zu: %s", r.at, r.fault);
    if (!read)
        return sc_check(arena->context, mark, SCRIM_ERROR_MEMORY, error);
    *value = root;
    return SCRIM_OK;
}

const sc_json_value *sc_json_member(const sc_json_value *object, const char *key)
{
    for (size_t i = 0; sc_json_is(object, SC_JSON_OBJECT) && i < object->count; i++)
        if (strcmp(object->items[i].key, key) == 0)
            return &object->items[i];
    return NULL;
}

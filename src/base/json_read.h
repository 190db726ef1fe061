/* Reads strict JSON (RFC 8259) into an arena. An object that repeats a key is refused. */
#ifndef SC_JSON_READ_H
#define SC_JSON_READ_H

#include "base/arena.h"

enum { SC_JSON_MAX_DEPTH = 128 };

typedef enum sc_json_kind {
    SC_JSON_NULL,
    SC_JSON_FALSE,
    SC_JSON_TRUE,
    SC_JSON_NUMBER,
    SC_JSON_STRING,
    SC_JSON_ARRAY,
    SC_JSON_OBJECT
} sc_json_kind;

typedef struct sc_json_value {
    sc_json_kind kind;
    uint32_t count;  /* of items or members, or of a string's bytes */
    const char *key; /* of an object's member */
    sc_str source;   /* the value as it was written, borrowed from the text */
    union {
        double number;
        const char *text; /* it ends in a NUL, and may hold others */
        const struct sc_json_value *items;
    };
} sc_json_value;

/* SCRIM_ERROR_FORMAT says at which byte. On failure `*value` is NULL. */
SCRIM_NODISCARD scrim_status sc_json_read(sc_arena *arena, sc_str text, const sc_json_value **value,
                                          scrim_error *error);

/* These accept NULL and values of other kinds, and then find nothing. */

static inline bool sc_json_is(const sc_json_value *value, sc_json_kind kind)
{
    return value && value->kind == kind;
}

/* Of an array. */
static inline size_t sc_json_count(const sc_json_value *array)
{
    return sc_json_is(array, SC_JSON_ARRAY) ? array->count : 0;
}

static inline const sc_json_value *sc_json_item(const sc_json_value *array, size_t index)
{
    return index < sc_json_count(array) ? &array->items[index] : NULL;
}

/* NULL unless it is a string that C can hold whole. */
static inline const char *sc_json_text(const sc_json_value *value)
{
    return sc_json_is(value, SC_JSON_STRING) && strlen(value->text) == value->count ? value->text : NULL;
}

const sc_json_value *sc_json_member(const sc_json_value *object, const char *key);

#endif

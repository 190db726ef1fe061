/* Writes JSON as it goes, adding the commas and line breaks. Failures are the text's to remember. */
#ifndef SC_JSON_H
#define SC_JSON_H

#include "base/text.h"

/* Start with SC_JSON(text) or SC_JSON_INDENTED(text). Nothing separates values at the top level. */
typedef struct sc_json {
    sc_text *out;
    bool indented;
    bool has_items; /* the open object or array is not empty */
    bool has_key;   /* a key awaits its value */
    uint32_t depth;
} sc_json;

#define SC_JSON(text) ((sc_json){.out = (text)})
#define SC_JSON_INDENTED(text) ((sc_json){.out = (text), .indented = true})

void sc_json_begin_object(sc_json *json);
void sc_json_end_object(sc_json *json);
void sc_json_begin_array(sc_json *json);
void sc_json_end_array(sc_json *json);

/* Returns `json`, so that a member takes one line: sc_json_int(sc_json_key(json, "count"), 3). */
sc_json *sc_json_key(sc_json *json, const char *key);

/* Bytes that are not UTF-8 become U+FFFD. */
void sc_json_str(sc_json *json, sc_str text);
void sc_json_string(sc_json *json, const char *text);

/* Infinities and NaN become null. */
void sc_json_double(sc_json *json, double value);
void sc_json_float(sc_json *json, float value);
void sc_json_floats(sc_json *json, const float *numbers, size_t count); /* as an array */

void sc_json_int(sc_json *json, int64_t value);
void sc_json_uint(sc_json *json, uint64_t value);
void sc_json_bool(sc_json *json, bool value);
void sc_json_null(sc_json *json);

/* A value that is already JSON. */
void sc_json_raw(sc_json *json, sc_str text);

#endif

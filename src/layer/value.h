/* The values that fields hold. A value is 16 bytes and owns nothing: what it points to belongs to a layer, a
 * mapped file or an arena. */
#ifndef SC_VALUE_H
#define SC_VALUE_H

#include "base/arena.h"
#include "base/path.h"

/* Numbered as crate files number them. The comment gives the C type of one element. */
typedef enum sc_type {
    SC_TYPE_NONE,
    SC_TYPE_BOOL, /* uint8_t, 0 or 1 */
    SC_TYPE_UCHAR,
    SC_TYPE_INT,
    SC_TYPE_UINT,
    SC_TYPE_INT64,
    SC_TYPE_UINT64,
    SC_TYPE_HALF, /* uint16_t */
    SC_TYPE_FLOAT,
    SC_TYPE_DOUBLE,
    SC_TYPE_STRING, /* sc_str that ends in a NUL; not interned, so that edits can free it */
    SC_TYPE_TOKEN,  /* sc_token */
    SC_TYPE_ASSET,  /* as SC_TYPE_STRING */
    SC_TYPE_MATRIX2D,
    SC_TYPE_MATRIX3D,
    SC_TYPE_MATRIX4D,
    SC_TYPE_QUATD, /* x, y, z, w */
    SC_TYPE_QUATF,
    SC_TYPE_QUATH,
    SC_TYPE_VEC2D,
    SC_TYPE_VEC2F,
    SC_TYPE_VEC2H,
    SC_TYPE_VEC2I,
    SC_TYPE_VEC3D,
    SC_TYPE_VEC3F,
    SC_TYPE_VEC3H,
    SC_TYPE_VEC3I,
    SC_TYPE_VEC4D,
    SC_TYPE_VEC4F,
    SC_TYPE_VEC4H,
    SC_TYPE_VEC4I,
    SC_TYPE_DICTIONARY,           /* `count` sc_field, in the byte order of their distinct names */
    SC_TYPE_TOKEN_LIST_OP,        /* sc_list_op of sc_token */
    SC_TYPE_STRING_LIST_OP,       /* sc_list_op of sc_token, too */
    SC_TYPE_PATH_LIST_OP,         /* sc_list_op of sc_path */
    SC_TYPE_REFERENCE_LIST_OP,    /* sc_list_op of sc_reference */
    SC_TYPE_INT_LIST_OP,          /* sc_list_op of int32_t */
    SC_TYPE_INT64_LIST_OP,        /* sc_list_op of int64_t */
    SC_TYPE_UINT_LIST_OP,         /* sc_list_op of uint32_t */
    SC_TYPE_UINT64_LIST_OP,       /* sc_list_op of uint64_t */
    SC_TYPE_PATH_VECTOR,          /* `count` sc_path */
    SC_TYPE_TOKEN_VECTOR,         /* `count` sc_token */
    SC_TYPE_SPECIFIER,            /* uint32_t: sc_specifier */
    SC_TYPE_PERMISSION,           /* uint32_t: 0 public, 1 private */
    SC_TYPE_VARIABILITY,          /* uint32_t: 0 varying, 1 uniform */
    SC_TYPE_VARIANT_SELECTIONS,   /* `count` sc_variant_selection, in the byte order of their sets */
    SC_TYPE_TIME_SAMPLES,         /* sc_samples */
    SC_TYPE_PAYLOAD,              /* only in old crate files; read as a SC_TYPE_PAYLOAD_LIST_OP */
    SC_TYPE_DOUBLE_VECTOR,        /* `count` double */
    SC_TYPE_LAYER_OFFSET_VECTOR,  /* `count` sc_time_map */
    SC_TYPE_STRING_VECTOR,        /* `count` sc_str */
    SC_TYPE_BLOCK,                /* nothing: `None` */
    SC_TYPE_NESTED,               /* only in crate files; read as the value inside */
    SC_TYPE_UNREGISTERED,         /* sc_value: a dictionary, the next type, or a string of source text */
    SC_TYPE_UNREGISTERED_LIST_OP, /* sc_list_op of sc_value, each a string of source text */
    SC_TYPE_PAYLOAD_LIST_OP,      /* sc_list_op of sc_reference */
    SC_TYPE_TIMECODE,             /* double */
    SC_TYPE_PATH_EXPRESSION,      /* as SC_TYPE_STRING */
    SC_TYPE_RELOCATES,            /* `count` sc_relocate */
    SC_TYPE_SPLINE,               /* sc_spline */
    SC_TYPE_ANIMATION_BLOCK,      /* nothing */
    SC_TYPE_COUNT
} sc_type;

enum {
    SC_VALUE_ARRAY = 1,  /* `count` elements at `data` */
    SC_VALUE_INLINE = 2, /* one element of at most 8 bytes, in the union itself */
    SC_VALUE_STORED = 4, /* still in its file, at `stored`: see sc_layer_load(). `count` is unknown */
    SC_VALUE_EDIT = 8    /* an sc_array_edit at `data`; `type` is the element type */
};

typedef struct sc_value {
    uint8_t type; /* sc_type */
    uint8_t flags;
    uint32_t count; /* 1 unless it is an array or the type says `count` */
    union {
        const void *data;
        uint64_t stored;
        uint8_t boolean;
        uint32_t u32; /* tokens and the three enumerations */
        double f64;
    };
} sc_value;

/* A spec's field, or an entry in a dictionary. */
typedef struct sc_field {
    sc_token name;
    sc_value value;
} sc_field;

typedef enum sc_specifier { SC_SPECIFIER_DEF, SC_SPECIFIER_OVER, SC_SPECIFIER_CLASS } sc_specifier;

/* A layer offset: outer time = inner time * scale + offset. */
typedef struct sc_time_map {
    double offset, scale;
} sc_time_map;

#define SC_TIME_IDENTITY ((sc_time_map){0, 1})

/* A reference or a payload. */
typedef struct sc_reference {
    sc_token asset; /* 0 for an internal one */
    sc_path prim;   /* 0 for the default prim */
    sc_time_map time;
    sc_value custom_data; /* a dictionary, or no value */
} sc_reference;

typedef struct sc_variant_selection {
    sc_token set, choice;
} sc_variant_selection;

typedef struct sc_relocate {
    sc_path source, target; /* an empty target deletes the prim */
} sc_relocate;

/* Read values through sc_samples_value(). */
typedef struct sc_samples {
    uint32_t count;
    bool has_edits;      /* some value is an array edit */
    const double *times; /* strictly increasing */
    const sc_value *values;
    const unsigned char *stored; /* instead of `values`: 8 unaligned bytes each, for sc_value.stored */
} sc_samples;

/* Instructions are kept as crate files keep them: a word with the op in its top 8 bits and a repeat count
 * below, then the operands of each repeat. */
typedef struct sc_array_edit {
    sc_value literals; /* an array */
    const int64_t *instructions;
    uint32_t instruction_count;
} sc_array_edit;

typedef struct sc_type_info {
    uint8_t size;       /* of one element; 0 where `data` is no plain run of elements */
    uint8_t scalar;     /* sc_type of one component of a number, vector, quaternion or matrix; else 0 */
    uint8_t components; /* 1 to 16 where `scalar` is set */
} sc_type_info;

const sc_type_info *sc_type_describe(sc_type type);

/* Whether an element is an sc_str. */
static inline bool sc_type_is_text(sc_type type)
{
    return type == SC_TYPE_STRING || type == SC_TYPE_ASSET || type == SC_TYPE_PATH_EXPRESSION ||
           type == SC_TYPE_STRING_VECTOR;
}

/* The first element, wherever it is kept. The pointer may be into `value` itself. */
static inline const void *sc_value_data(const sc_value *value)
{
    return value->flags & SC_VALUE_INLINE ? (const void *)&value->stored : value->data;
}

/* A single value from an element of a type that has a size. Up to 8 bytes of a number, token or enumeration
 * are copied in; anything else is pointed to. */
sc_value sc_value_of(sc_type type, const void *element);

static inline sc_value sc_value_u32(sc_type type, uint32_t number)
{
    sc_value value = {(uint8_t)type, SC_VALUE_INLINE, 1, {.stored = 0}};
    value.u32 = number;
    return value;
}

static inline sc_value sc_value_array(sc_type type, const void *elements, uint32_t count)
{
    return (sc_value){(uint8_t)type, SC_VALUE_ARRAY, count, {.data = elements}};
}

/* A value of a structured type: `count` is 1 unless the type says otherwise. */
static inline sc_value sc_value_pointing(sc_type type, const void *data, uint32_t count)
{
    return (sc_value){(uint8_t)type, 0, count, {.data = data}};
}

/* Whether `value`, which may be NULL, is a single loaded value of that type. */
static inline bool sc_value_is(const sc_value *value, sc_type type)
{
    return value && value->type == type &&
           !(value->flags & (SC_VALUE_ARRAY | SC_VALUE_STORED | SC_VALUE_EDIT));
}

static inline sc_value sc_samples_value(const sc_samples *samples, uint32_t index)
{
    if (samples->values)
        return samples->values[index];
    sc_value value = {.flags = SC_VALUE_STORED};
    memcpy(&value.stored, samples->stored + (size_t)index * 8, 8);
    return value;
}

/* How many of the increasing `times` are at or before `time`. */
uint32_t sc_times_up_to(const double *times, uint32_t count, double time);

/* The readers below accept NULL and any type, as files hold whatever their authors wrote. */

/* Component `index` of a loaded numeric value, counting across the elements of an array. Unchecked. */
double sc_value_component(const sc_value *value, size_t index);

/* Converts a single number, vector, quaternion or matrix of exactly `count` components, of any precision. */
bool sc_value_doubles(const sc_value *value, double *out, size_t count);

/* A single number or bool, else `otherwise`. */
double sc_value_number(const sc_value *value, double otherwise);

/* The text of a single string, token, asset or path expression, ending in a NUL; else empty. */
sc_str sc_value_str(const scrim_context *context, const sc_value *value);

/* The same, as a token. */
sc_token sc_value_token(scrim_context *context, const sc_value *value);

/* The entry of a dictionary, or NULL. */
const sc_value *sc_dictionary_find(const scrim_context *context, const sc_value *dictionary, sc_token name);

/* Deep equality of loaded values, with numbers compared by their bits. */
bool sc_value_equal(const sc_value *a, const sc_value *b);

static inline double sc_time_apply(sc_time_map map, double inner)
{
    return inner * map.scale + map.offset;
}

static inline bool sc_time_is_identity(sc_time_map map)
{
    return map.offset == 0 && map.scale == 1;
}

/* The map that applies `inner` and then `outer`. */
static inline sc_time_map sc_time_compose(sc_time_map outer, sc_time_map inner)
{
    return (sc_time_map){sc_time_apply(outer, inner.offset), outer.scale * inner.scale};
}

#endif

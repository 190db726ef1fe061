/* What the text reader and writer agree on: keywords, and the types of registered metadata. */
#ifndef SC_USDA_SYNTAX_H
#define SC_USDA_SYNTAX_H

#include "layer/layer.h"

/* Lists of words, each ending in a space, in the order of the enumeration that they name. */
#define SC_USDA_SPECIFIERS "def over class "
#define SC_USDA_PERMISSIONS "public private "
#define SC_USDA_VARIABILITIES "varying uniform config "
#define SC_USDA_LIST_EDITS "add prepend append delete reorder " /* from SC_LIST_ADDED */
#define SC_USDA_SEGMENTS "none held linear curve "
#define SC_USDA_EXTRAPOLATIONS "none held linear sloped loop "
#define SC_USDA_LOOPS "repeat reset oscillate "  /* from SC_EXTRAPOLATE_REPEAT */
#define SC_USDA_TANGENT_RULES "custom autoEase " /* from SC_TANGENT_CUSTOM */
#define SC_USDA_CURVES "bezier hermite "

/* Empty past the end of the list. */
sc_str sc_usda_word(const char *words, uint32_t index);

static inline bool sc_usda_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Whether a name can start with it. Any non-ASCII character counts. */
static inline bool sc_usda_is_letter(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || (unsigned char)c >= 0x80;
}

/* Text pasted from a web page has them for spaces. */
static inline bool sc_usda_is_no_break_space(const char *at, const char *end)
{
    return at[0] == '\xC2' && at + 1 < end && at[1] == '\xA0';
}

static inline bool sc_usda_continues_name(const char *at, const char *end)
{
    return at < end && (sc_usda_is_letter(*at) || sc_usda_is_digit(*at)) &&
           !sc_usda_is_no_break_space(at, end);
}

/* The length of the identifier that starts the text. Its parts may be joined by `joiner`, unless that is 0.
 */
size_t sc_usda_name_size(sc_str text, char joiner);

bool sc_usda_is_variant_name(sc_str name);

/* Whether an attribute's type could have this name, known or not. */
bool sc_usda_is_type_name(sc_str name);

/* 0 for any other type. */
static inline size_t sc_usda_matrix_rows(sc_type type)
{
    return type >= SC_TYPE_MATRIX2D && type <= SC_TYPE_MATRIX4D ? (size_t)(type - SC_TYPE_MATRIX2D) + 2 : 0;
}

static inline bool sc_usda_is_quaternion(sc_type type)
{
    return type >= SC_TYPE_QUATD && type <= SC_TYPE_QUATH;
}

typedef enum sc_usda_form {
    SC_USDA_PLAIN,
    SC_USDA_ARRAY,
    SC_USDA_BARE,          /* a token without quotes */
    SC_USDA_SUBSTITUTIONS, /* a dictionary written `{"a": "b"}` */
    SC_USDA_RESERVED       /* a field with syntax of its own, which metadata cannot set */
} sc_usda_form;

typedef struct sc_usda_key {
    sc_type type; /* SC_TYPE_UNREGISTERED for an unknown key */
    sc_usda_form form;
} sc_usda_key;

/* What a field holds on that type of spec. */
sc_usda_key sc_usda_describe_field(sc_str field, sc_spec_type owner);

/* Text calls a few fields by other names: `doc`, `inherits`, `variants`. */
sc_token sc_usda_field_for_keyword(scrim_context *context, sc_str keyword, sc_spec_type owner);
sc_str sc_usda_keyword_for_field(const scrim_context *context, sc_token field, sc_spec_type owner);

#endif

/* The type names of attributes, such as `point3f[]`. */
#ifndef SC_TYPE_NAMES_H
#define SC_TYPE_NAMES_H

#include "layer/value.h"

/* What a type's numbers mean. Only its name records this; values do not. */
typedef enum sc_role {
    SC_ROLE_NONE,
    SC_ROLE_POINT,
    SC_ROLE_NORMAL,
    SC_ROLE_VECTOR,
    SC_ROLE_COLOR,
    SC_ROLE_TEXCOORD,
    SC_ROLE_FRAME,
    SC_ROLE_OPAQUE, /* this and the next have no values: their type is SC_TYPE_NONE */
    SC_ROLE_GROUP
} sc_role;

typedef struct sc_attribute_type {
    sc_type type;
    sc_role role;
    bool array;
} sc_attribute_type;

/* Also knows legacy names such as `Vec3f`. For an unknown name it returns false, and sets only `array`. */
bool sc_type_from_name(sc_str name, sc_attribute_type *type);

/* The current name, without `[]`. NULL if there is no such type of attribute. */
const char *sc_type_name(sc_type type, sc_role role);

/* The same as a token, with `[]` for an array. 0 if there is no such type. */
sc_token sc_type_name_token(scrim_context *context, sc_attribute_type type);

#endif

/* The values of ops, from metres with Y up to a stage's own units. */
#ifndef SC_CONVERT_H
#define SC_CONVERT_H

#include "document/units.h"
#include "layer/type_names.h"

typedef enum sc_quantity {
    SC_QUANTITY_NONE,
    SC_QUANTITY_LENGTH,   /* every component, whatever its direction */
    SC_QUANTITY_LENS,     /* a length that is stored in tenths of a unit */
    SC_QUANTITY_POSITION, /* or a velocity, or anything else with a direction and a length */
    SC_QUANTITY_DIRECTION,
    SC_QUANTITY_EXTENT, /* pairs of a least and a greatest corner */
    SC_QUANTITY_SCALE,  /* a factor for each axis */
    SC_QUANTITY_EULER,  /* degrees about X, then Y, then Z */
    SC_QUANTITY_QUATERNION,
    SC_QUANTITY_MATRIX
} sc_quantity;

/* What an attribute measures, by its prim's type and its name, or else by its own type. */
sc_quantity sc_quantity_of(sc_str prim_type, sc_str name, sc_attribute_type type);

/* Converts a loaded value in place; its memory must be the caller's to write. False if a finite number would
 * not fit its type. */
bool sc_convert_to_stage(sc_units units, sc_quantity quantity, sc_value *value);

/* Stores a number as a half, float or double. False if it is finite, and the result would not be. */
bool sc_store_real(sc_type scalar, void *components, size_t index, double number);

sc_quat sc_quat_from_euler(const double degrees[3]);

#endif

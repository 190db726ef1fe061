/* Values in USDA's syntax, outside any file. */
#ifndef SC_USDA_LITERAL_H
#define SC_USDA_LITERAL_H

#include "layer/layer.h"
#include "layer/type_names.h"

/* Reads all of `text` as `None` or a value of a type that has values. The result is in the layer's arena, and
 * an error names the layer's location. Relative path expressions are anchored at `prim`. */
SCRIM_NODISCARD scrim_status sc_usda_read_literal(sc_layer *layer, sc_str text, sc_attribute_type type,
                                                  sc_path prim, sc_value *value, scrim_error *error);

#endif

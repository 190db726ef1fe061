/* Layers to and from text, for tests. */
#ifndef TEXT_LAYER_H
#define TEXT_LAYER_H

#include "format/format.h"

/* Reads a copy of exactly `text`, so that a sanitizer sees any overrun, as the layer "test.usda". NULL on
 * failure; if `error` is NULL, that fails the test. */
sc_layer *test_read_text(scrim_context *context, sc_str text, scrim_error *error);

/* Appends the layer's text. */
scrim_status test_write_text(const sc_layer *layer, sc_text *out);

/* NULL if there is no such spec or field. */
const sc_value *test_field(const sc_layer *layer, const char *path, const char *field);

#endif

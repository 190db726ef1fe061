/* Checking what a caller gives for a layer, and copying it there. Each failure's message starts with `place`.
 */
#ifndef SC_GIVEN_H
#define SC_GIVEN_H

#include "layer/edit.h"
#include "layer/type_names.h"
#include "scrim/prim.h"

typedef struct sc_given {
    sc_layer *layer;
    const char *place;
    scrim_error *error;
} sc_given;

/* One public call: an edit of the spec at `path`, which is NULL if there is none yet. */
typedef struct sc_request {
    sc_given given;
    sc_edit edit;
    sc_path path;
    sc_spec *spec;
} sc_request;

/* Whatever the outcome, the request must end with sc_request_end(). */
SCRIM_NODISCARD scrim_status sc_request_begin(sc_request *request, sc_layer *layer, const char *path,
                                              scrim_error *error);
SCRIM_NODISCARD scrim_status sc_request_end(sc_request *request, scrim_status status);

/* Fails with SCRIM_ERROR_NOT_FOUND unless the spec exists. */
SCRIM_NODISCARD scrim_status sc_request_find(const sc_request *request);

/* Fails with SCRIM_ERROR_ARGUMENT. */
SC_PRINTF(2, 3) SCRIM_NODISCARD scrim_status sc_given_refuse(const sc_given *given, const char *format, ...);

/* It must be UTF-8, and an asset path must have no control characters. */
SCRIM_NODISCARD scrim_status sc_given_text(const sc_given *given, const char *text, bool is_asset);

/* Absolute, or relative to `anchor` unless that is 0; a target path such as /A.b[/C] is refused. */
SCRIM_NODISCARD scrim_status sc_given_path(const sc_given *given, const char *text, sc_path anchor,
                                           sc_path *path);

/* Converts a value to that type, in the layer's memory. */
SCRIM_NODISCARD scrim_status sc_given_value(const sc_given *given, const scrim_value *value,
                                            sc_attribute_type type, sc_value *out);

/* The plainest type that holds the value; SC_TYPE_NONE if there is none. */
sc_attribute_type sc_given_natural_type(const scrim_value *value);

#endif

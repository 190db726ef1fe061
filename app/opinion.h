/* Describing one opinion: where it is, and the arcs that lead to it. */
#ifndef APP_OPINION_H
#define APP_OPINION_H

#include "stage/resolve.h"
#include "wording.h"

/* Appends "FILE:LINE <PATH>". */
void app_add_spec(sc_text *out, const sc_layer *layer, const sc_spec *spec);

/* Appends a line for each arc from the prim down to the opinion, and one for its time offset. */
void app_add_route(sc_text *out, const sc_index *index, const sc_opinion *opinion);

/* Adds the members `arcs`, `offset` and `scale`. */
void app_json_route(sc_json *json, const sc_index *index, const sc_opinion *opinion);

/* Adds a path as a string. */
void app_json_path(sc_json *json, sc_path path);

/* Each explains a property of a prim: in lines of text, or as members of the open object. */
void app_add_property(sc_text *out, const sc_reader *reader, sc_prim_at at, sc_token name);
void app_json_property(sc_json *json, const sc_reader *reader, sc_prim_at at, sc_token name);

#endif

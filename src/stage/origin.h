/* Bringing a value out of the layer that holds it: time codes go to stage time, and path expressions to the
 * stage's namespace, also inside dictionaries and array edits. */
#ifndef SC_ORIGIN_H
#define SC_ORIGIN_H

#include "stage/resolve.h"

typedef struct sc_origin {
    const sc_index *index;
    uint32_t node;
    const sc_layer *layer;
    sc_time_map time;
    sc_token property;               /* for messages; may be 0 */
    const sc_asset_rewriter *assets; /* may be NULL */
} sc_origin;

/* `value` is loaded. What changes is copied first. */
void sc_origin_export(const sc_reader *reader, const sc_origin *origin, sc_value *value);

/* The text of an asset path, with any expression evaluated. */
sc_str sc_origin_asset_path(const sc_reader *reader, const sc_origin *origin, sc_str authored);

#endif

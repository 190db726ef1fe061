/* What the standard schemas say about a prim: the types it derives from, and its properties with their
 * fallbacks. The facts are a small layer built into the library, schemas.usda. */
#ifndef SC_DEFINITIONS_H
#define SC_DEFINITIONS_H

#include "layer/layer.h"
#include "layer/list_op.h"

enum { SC_MAX_SCHEMA_BASES = 8 };

/* Shared by all prims with one type and one list of applied API schemas. */
typedef struct sc_definition {
    const sc_layer *layer;
    sc_token lineage[SC_MAX_SCHEMA_BASES]; /* the type and its bases, then zeros */
    sc_list applied;                       /* the known API schemas, built-in ones first */
    sc_map properties;                     /* name to spec */
    struct sc_definition *next;
} sc_definition;

typedef struct sc_definitions {
    sc_layer *layer;
    sc_map known;
    sc_definition *last;
} sc_definitions;

/* `definitions` starts zeroed, and must be released even if this fails. */
SCRIM_NODISCARD scrim_status sc_definitions_init(scrim_context *context, sc_definitions *definitions,
                                                 scrim_error *error);
void sc_definitions_release(sc_definitions *definitions);

bool sc_definitions_know(const sc_definitions *definitions, sc_token type);

/* NULL on failure. Unknown types and schemas add nothing. */
const sc_definition *sc_definitions_get(sc_definitions *definitions, sc_token type, sc_list applied);

/* Accepts a NULL definition. */
static inline const sc_spec *sc_definition_property(const sc_definition *definition, sc_token name)
{
    const sc_map_value *found = definition ? sc_map_find(&definition->properties, name) : NULL;
    return found ? found->pointer : NULL;
}

#endif

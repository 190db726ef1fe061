/* A MaterialX document as a layer, laid out as OpenUSD's usdMtlx lays it out:
 *
 *   /MaterialX/Materials/M    the shaders' inputs as its own, and references to its shaders and graphs
 *   /MaterialX/Shaders/S      each such shader's id and output
 *   /MaterialX/NodeGraphs/G   each graph, beside the nodes that are in none
 *
 * The functions that make specs accept NULL for one that could not be made. */
#ifndef SC_MTLX_READER_H
#define SC_MTLX_READER_H

#include "format/format.h"
#include "format/mtlx/xml.h"

typedef struct sc_mtlx {
    scrim_context *context;
    sc_layer *layer;
    sc_assets *assets; /* may be NULL */
    sc_arena arena;    /* of the elements */
    const sc_xml *document;
    sc_map elements; /* by parent and name */
    sc_map nodedefs; /* the document's own, by category and type */
} sc_mtlx;

static inline bool sc_mtlx_is(sc_str text, const char *word)
{
    return sc_str_equal(text, sc_str_from(word));
}

/* Whether `word` is among those listed as in "a b ". */
bool sc_mtlx_is_among(sc_str word, const char *list);

/* An attribute of the element, or else of the nearest ancestor that has it. */
sc_str sc_mtlx_inherited(const sc_xml *element, const char *attribute);

/* The child with that name, or NULL. */
const sc_xml *sc_mtlx_find(const sc_mtlx *m, const sc_xml *parent, sc_str name);

/* The document's own definition of a node, or NULL. */
const sc_xml *sc_mtlx_find_nodedef(const sc_mtlx *m, const sc_xml *node);

/* The `node` of an old document's shaderref, or else the tag. */
sc_str sc_mtlx_category(const sc_xml *node);

/* `prefix`, and a MaterialX name with all that USD forbids in a name replaced. */
sc_token sc_mtlx_name(const sc_mtlx *m, const char *prefix, sc_str name);

/* Gives the one that exists, if any. */
sc_spec *sc_mtlx_prim(const sc_mtlx *m, sc_spec *parent, sc_token name, sc_token type, const sc_xml *source);
sc_spec *sc_mtlx_attribute(const sc_mtlx *m, sc_spec *prim, sc_token name, sc_str mtlx_type);

/* Makes the attribute uniform unless it is a string. `type` is USD's. */
void sc_mtlx_set_text(const sc_mtlx *m, sc_spec *prim, const char *name, sc_type type, sc_str text);

/* Gives the attribute the element's value and colour space, if it has any. */
void sc_mtlx_set_value(const sc_mtlx *m, sc_spec *attribute, const sc_xml *element);

/* Each sets a list op of one item. */
void sc_mtlx_connect(const sc_mtlx *m, sc_spec *attribute, sc_path source);
void sc_mtlx_reference(const sc_mtlx *m, sc_spec *prim, const sc_spec *target);
void sc_mtlx_apply_schema(const sc_mtlx *m, sc_spec *prim, const char *schema);

/* The name of the standard library's definition of a node. */
sc_token sc_mtlx_standard_id(const sc_mtlx *m, const sc_xml *node);

/* Calls `visit` for each input that the standard library gives a surface shader. */
void sc_mtlx_standard_inputs(sc_str category, void (*visit)(void *user, sc_str name, sc_str type),
                             void *user);

/* Fills the layer from the document. */
void sc_mtlx_convert(const sc_mtlx *m);

#endif

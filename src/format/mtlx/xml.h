/* As much of XML as MaterialX needs: elements and their attributes. Text, comments, processing instructions
 * and a document type are passed over. Like MaterialX's own reader it lets `<` and a bare `&` stand in a
 * value, where tools write `<UDIM>`, and takes bytes that are not UTF-8 as Latin-1. */
#ifndef SC_XML_H
#define SC_XML_H

#include "base/arena.h"

typedef struct sc_xml_attribute {
    struct sc_xml_attribute *next;
    sc_str name;
    sc_str value; /* ends in a NUL */
} sc_xml_attribute;

typedef struct sc_xml {
    struct sc_xml *parent, *first_child, *next;
    sc_xml_attribute *attributes;
    sc_str tag;
    uint32_t line;
} sc_xml;

/* The tree borrows from `text` and `arena`. Errors name `file`. */
SCRIM_NODISCARD scrim_status sc_xml_parse(sc_arena *arena, sc_str text, const char *file, sc_xml **root,
                                          scrim_error *error);

/* The tag of the first element; empty if the text does not start as XML does. */
sc_str sc_xml_first_tag(sc_str text);

/* Empty if it is absent. Accepts a NULL element. */
sc_str sc_xml_get(const sc_xml *element, const char *attribute);

#endif

/* A collection's membership expression, such as `/World//Lamp*{kind:component} - %:broken`, as a tree. */
#ifndef SC_MEMBERSHIP_H
#define SC_MEMBERSHIP_H

#include "schema/predicate.h"

typedef enum sc_term_kind {
    SC_TERM_ANY, /* of its parts; so without any it is false */
    SC_TERM_ALL,
    SC_TERM_NOT,
    SC_TERM_PATTERN, /* `prefix`, and then its parts, which are of the next three kinds */
    SC_TERM_DESCEND, /* any number of levels, or none */
    SC_TERM_CHILD,   /* one level, whose name matches the glob `name` */
    SC_TERM_TEST,    /* no level: its part must be true of the prim that has been reached */
    SC_TERM_CALL     /* of the predicate `name` */
} sc_term_kind;

typedef struct sc_term {
    sc_term_kind kind;
    sc_token name;
    sc_path prefix;
    const sc_argument *arguments;
    struct sc_term *parts, *next;
} sc_term;

/* Reads the expression of the collection at </Prim.collection:name> into `arena`, with those that it refers
 * to in their places. NULL if there is none, or, with a warning, if it cannot be used. */
sc_term *sc_membership_read(const sc_reader *reader, sc_path collection, sc_arena *arena);

bool sc_membership_holds(const sc_reader *reader, const sc_term *expression, sc_path prim);

#endif

/* The checks of what a stage simulates. lint.c finds the prims, mechanics.c checks physics and networks.c
 * programs. */
#ifndef SC_LINT_H
#define SC_LINT_H

#include "check/checker.h"
#include "schema/program.h"

typedef struct sc_linter {
    sc_checker *checker;
    sc_reader reader;
    SC_VEC(sc_prim_at) mechanical, roots, connected; /* the last have connectors */
    SC_VEC(sc_path) programs;
    sc_map jointed, networked; /* bodies that a joint names; programs that are in a network */
} sc_linter;

SC_PRINTF(4, 5) void sc_lint(sc_linter *l, sc_fault fault, sc_prim_at at, const char *format, ...);

void sc_lint_mechanics(sc_linter *l);
void sc_lint_networks(sc_linter *l);

#endif

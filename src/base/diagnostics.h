/* A list of problems that did not stop the work. One thread adds at a time, in an order that does not depend
 * on timing. Repeats are dropped, and so is all past a fixed count, so that a bad file cannot flood a log. */
#ifndef SC_DIAGNOSTICS_H
#define SC_DIAGNOSTICS_H

#include <stdarg.h>

#include "base/arena.h"
#include "base/map.h"
#include "base/vec.h"

/* Start with SC_DIAGNOSTICS(context). */
typedef struct sc_diagnostics {
    sc_arena arena;
    SC_VEC(scrim_diagnostic) items;
    sc_map seen;
    uint64_t offered;  /* by sc_warn() and its like, with those that were dropped */
    scrim_status loss; /* why a value was first lost, which is kept however full the list is */
    const char *loss_message;
} sc_diagnostics;

#define SC_DIAGNOSTICS(context) ((sc_diagnostics){.arena = SC_ARENA(context)})

/* Where a problem is: a layer's identifier and a path, either of which may be 0. */
typedef struct sc_place {
    sc_token file;
    sc_path path;
} sc_place;

/* A warning, and an error. `code` must be a string constant, with a mend in mends.c. A message about an arc
 * quotes it as @asset@ or <path>, which is how its line is found. A NULL list discards the report. */
SC_PRINTF(4, 5) void sc_warn(sc_diagnostics *list, const char *code, sc_place place, const char *format, ...);
SC_PRINTF(4, 5)
void sc_report(sc_diagnostics *list, const char *code, sc_place place, const char *format, ...);

SC_PRINTF(5, 0)
void sc_vreport(sc_diagnostics *list, scrim_severity severity, const char *code, sc_place place,
                const char *format, va_list arguments);

/* Reports a value that is in the files but cannot be had, for the reason in `cause`. */
void sc_report_loss(sc_diagnostics *list, const scrim_error *cause);

/* Fails as the first loss did, for work in which calling a lost value absent would be a silent misreading. */
SCRIM_NODISCARD scrim_status sc_first_loss(const sc_diagnostics *list, scrim_error *error);

/* Copies the path and message; the other strings must last. */
void sc_diagnostics_add(sc_diagnostics *list, scrim_diagnostic item);

/* The first thing that a message quotes between those signs; empty if there is none. */
sc_str sc_quoted(const char *message, char opener, char closer);

/* What usually mends that kind of problem; "" if nothing in the files can. */
const char *sc_usual_mend(const char *code);

/* Appends all of `from` and empties it: parallel or tentative work reports to a list of its own first. */
void sc_diagnostics_take(sc_diagnostics *list, sc_diagnostics *from);

/* Leaves an empty list that can be used again. */
void sc_diagnostics_release(sc_diagnostics *list);

#endif

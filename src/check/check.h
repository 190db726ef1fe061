/* Looking for all that is wrong with a stage. docs/check.md lists the faults. */
#ifndef SC_CHECK_H
#define SC_CHECK_H

#include "stage/stage.h"

enum { SC_MAX_FINDINGS = 10000 };

typedef struct sc_finding {
    scrim_diagnostic about; /* its path is on the stage, where it has a place there */
    const char *spec;       /* the path in the file */
    uint64_t count;         /* how many statements in the file name the same faulty asset; else 1 */
} sc_finding;

/* Start with SC_FINDINGS(context). */
typedef struct sc_findings {
    sc_arena arena;
    SC_VEC(sc_finding) items; /* by file and line, and at most SC_MAX_FINDINGS */
    size_t errors, warnings;  /* those past the most included */
} sc_findings;

#define SC_FINDINGS(context) ((sc_findings){.arena = SC_ARENA(context)})

/* Looks at every time sample, or only at `time` if that is set. It fails only for want of memory, or if
 * cancelled. */
SCRIM_NODISCARD scrim_status sc_stage_find_faults(const sc_stage *stage, const double *time,
                                                  sc_findings *findings, scrim_error *error);

/* The finding for a stage that could not be opened, or extracted, at all. */
void sc_findings_add_failure(sc_findings *findings, const char *file, const scrim_error *failure);

void sc_findings_release(sc_findings *findings);

#endif

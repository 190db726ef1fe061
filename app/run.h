/* One run of a command: its context, and how it speaks to the person at the terminal. */
#ifndef APP_RUN_H
#define APP_RUN_H

#include <limits.h>
#include <stdio.h>

#include "base/json.h"
#include "base/lock.h"
#include "base/text.h"
#include "options.h"
#include "wording.h"

typedef struct app_run {
    app_options options;
    scrim_context *context;
    scrim_stage *stage;   /* once opened */
    scrim_error error;    /* why the command failed */
    size_t problems;      /* diagnostics seen so far */
    bool found_fault;     /* the command did its work, but the exit code must say that the input is bad */
    sc_text out;          /* standard output */
    app_utf8_state shown; /* of `out`, if it is a terminal */

    sc_lock progress_lock;
    double next_progress_ms;
    bool progress_shown;
} app_run;

/* Parses the arguments, runs `command`, reports its failure and returns the exit code. Interrupting the
 * process cancels the context, so that the command can clear up. */
int app_main(const app_usage *usage, scrim_status (*command)(app_run *run), int argc, char **argv);

/* For a command that an interrupt ends in the ordinary way: the context works again, and the exit code is its
 * own. */
void app_accept_interrupt(app_run *run);

/* Finds this program, which was started as `self`. Returns the length of its folder in `path`, with the last
 * slash, or 0 if it is unknown. */
int app_own_folder(const char *self, char path[PATH_MAX]);

/* Opens `run->stage` as the options say. Its diagnostics are left for the caller to report. */
scrim_status app_open_stage(app_run *run);

void app_clear_progress(app_run *run);

/* Prints a diagnostic to standard error. */
void app_report(app_run *run, const scrim_diagnostic *diagnostic);

/* The same, for a problem that the command itself finds. `file` may be "". */
SC_PRINTF(3, 4) void app_warn(app_run *run, const char *file, const char *format, ...);

/* Fails if anything was reported and --strict is set. Call it before any output appears. */
scrim_status app_check_strict(app_run *run);

/* app_open_stage(), then its diagnostics, then app_check_strict(). */
scrim_status app_open_and_report(app_run *run);

#endif

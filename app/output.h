/* Output files that appear whole or not at all: each is written beside its place, and renamed at the end. */
#ifndef APP_OUTPUT_H
#define APP_OUTPUT_H

#include <limits.h>

#include "scrim/context.h"

/* Start it zeroed. */
typedef struct app_output {
    bool open;
    int descriptor;
    int failure; /* the errno of the first write that failed */
    char name[PATH_MAX];
    char temporary[PATH_MAX + 32]; /* empty for a device or a pipe, which is written directly */
    struct app_output *next;       /* among those that are unfinished */
} app_output;

/* `folder` may be NULL. */
scrim_status app_output_open(app_output *output, const char *folder, const char *name, scrim_error *error);

scrim_writer app_output_writer(app_output *output);

/* Takes every output that is open. Puts them in place if `status`, how the work went, is SCRIM_OK and every
 * write succeeded; otherwise removes them. Returns the outcome. */
scrim_status app_outputs_finish(app_output *outputs, size_t count, scrim_status status, scrim_error *error);

/* Removes the files that are being written. It is safe in a signal handler. */
void app_outputs_abandon(void);

/* Makes a folder and any missing above it. */
scrim_status app_make_folder(const char *name, scrim_error *error);

#endif

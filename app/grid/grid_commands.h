/* The commands of scrim-grid, and the reading that they share. */
#ifndef GRID_COMMANDS_H
#define GRID_COMMANDS_H

#include "base/vec.h"
#include "grid/grid.h"
#include "run.h"

scrim_status grid_convert(app_run *run);
scrim_status grid_dump(app_run *run);
scrim_status grid_export(app_run *run);
scrim_status grid_import(app_run *run);
scrim_status grid_serve(app_run *run);

/* Writes a file whole or not at all, and makes the folders that it needs. */
scrim_status grid_save(app_run *run, const char *folder, const scrim_file *file);

/* Calls `use` with a file's bytes, and puts the file's name in front of its failure. */
scrim_status grid_with_file(app_run *run, const char *name,
                            scrim_status (*use)(app_run *run, scrim_bytes bytes, void *user), void *user);

/* Warns of bytes after the first `consumed`, unless they are white space or NULs. */
void grid_warn_of_rest(app_run *run, scrim_bytes bytes, size_t consumed);

typedef SC_VEC(scrim_grid_overrides) grid_messages;

/* Appends one message, or all those of an EventQueueGet reply. */
scrim_status grid_read_messages(app_run *run, scrim_bytes bytes, grid_messages *messages, bool *compact);

#endif

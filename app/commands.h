/* The commands built into `scrim`, one to a file. */
#ifndef APP_COMMANDS_H
#define APP_COMMANDS_H

#include "run.h"
#include "stage/resolve.h"

scrim_status app_cat(app_run *run);
scrim_status app_check(app_run *run);
scrim_status app_convert(app_run *run);
scrim_status app_explain(app_run *run);
scrim_status app_extract(app_run *run);
scrim_status app_info(app_run *run);
scrim_status app_tree(app_run *run);

/* The prim that the PATH argument names, or the root if there is none. */
scrim_status app_find_prim(app_run *run, const char *path, scrim_prim *prim);

/* Fails if a list of every prim, with those inside each instance, would be past the limit on prims. */
scrim_status app_check_listing(app_run *run);

/* The next prim in stage order, going into a prototype only through the instance that it was composed for. */
sc_prim_at app_next_distinct_prim(const sc_stage *stage, sc_prim_at at);

/* Calls `visit` with the identifier of each file that a prim's attributes name, or with the path as authored
 * if there is no such file. */
void app_visit_assets(const sc_reader *reader, const sc_prim *prim,
                      void (*visit)(void *user, sc_token name, bool found), void *user);

/* Extracts the open stage and reports every diagnostic. */
scrim_status app_extract_stage(app_run *run, scrim_writer data, scrim_extraction **extraction);

/* Appends what an extraction draws, as indented lines. */
void app_add_statistics(sc_text *out, const scrim_extract_statistics *statistics);

#endif

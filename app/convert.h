/* The parts of scrim convert. */
#ifndef APP_CONVERT_H
#define APP_CONVERT_H

#include "base/arena.h"
#include "base/vec.h"
#include "run.h"

/* Converts `run->options.file`, to text if `output` ends in .gltf. Unless `skipped` is NULL, an output that
 * is already finished is left alone. */
scrim_status app_convert_file(app_run *run, const char *output, bool *skipped);

/* Converts every input of this shard into the output folder. */
scrim_status app_convert_batch(app_run *run);

typedef SC_VEC(const char *) app_inputs;

/* Appends the arguments, and then the lines of --files-from, which go in `arena`. Free `inputs` even on
 * failure. */
scrim_status app_gather_inputs(app_run *run, sc_arena *arena, app_inputs *inputs);

typedef struct app_job {
    const char *input;
    const char *name; /* of its output, without an extension */
} app_job;

/* Gives each distinct input a name that no other has, even where case is ignored, and sorts them by it. The
 * result does not depend on the order of the inputs. Returns how many there are; 0 if memory runs out. */
size_t app_name_outputs(sc_arena *arena, const char *const *inputs, size_t count, app_job **jobs);

#endif

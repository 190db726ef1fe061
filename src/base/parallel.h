/* Work on all cores, through the host's scheduler or the default one. Calls may nest. */
#ifndef SC_PARALLEL_H
#define SC_PARALLEL_H

#include "base/context.h"

/* Calls `task` for each index below `count`, in any order. Starting a thread takes tens of microseconds, so
 * callers run small work directly. */
void sc_parallel_for(scrim_context *context, size_t count, void (*task)(void *data, size_t index),
                     void *data);

/* Builds items in parallel and commits them one at a time, in order, so that output does not depend on timing
 * and only `slot_count` results exist at once. Item i has slot i % slot_count from its build to its commit.
 * When `commit` returns false the rest are skipped, though some may have been built. */
typedef struct sc_pipeline {
    size_t count;
    size_t slot_count; /* 1 runs on the calling thread alone; at most sc_pipeline_slots() */
    void (*build)(void *data, size_t index, size_t slot);
    bool (*commit)(void *data, size_t index, size_t slot);
    void *data;
} sc_pipeline;

/* How many slots keep every thread busy. */
size_t sc_pipeline_slots(const scrim_context *context);

/* False if a commit did. */
bool sc_pipeline_run(scrim_context *context, const sc_pipeline *pipeline);

#endif

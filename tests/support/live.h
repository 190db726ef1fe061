/* Checks for live stages: that they equal a fresh composition, and that their notices leave nothing out. */
#ifndef TEST_LIVE_H
#define TEST_LIVE_H

#include "stage/live.h"
#include "support/test.h"

/* What a stage composes to, as hashes by path. Start it zeroed. */
typedef struct test_snapshot {
    sc_map facts;    /* by path and property, or by path and one of the aspects in live.c */
    sc_map children; /* by path, to the position among its siblings */
} test_snapshot;

void test_snapshot_take(test_snapshot *snapshot, const sc_stage *stage);
void test_snapshot_release(scrim_context *context, test_snapshot *snapshot);

/* These return NULL, or else the first fault, in text that lasts as long as the context. */

/* Compares prims, their order, opinions, values, metadata, prototypes, layers and diagnostics. */
const char *test_differs_from_fresh(const sc_stage *live);

/* Whether a settled notice misses something that differs between two snapshots. */
const char *test_notice_misses(scrim_context *context, const sc_notice *notice, const test_snapshot *before,
                               const test_snapshot *after);

/* Of specs, fields and values with their order. It fails the test if a spec is not found under its name. */
uint64_t test_layer_hash(const sc_layer *layer);

#endif

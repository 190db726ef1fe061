/* A few layers that refer to each other, and seeded changes to them of every kind. Names are drawn from small
 * sets, so that arcs, overrides and relocations keep meeting. */
#ifndef TEST_RANDOM_CHANGES_H
#define TEST_RANDOM_CHANGES_H

#include "stage/live.h"

/* Arcs to other files lead down this list. */
enum {
    TEST_VIEW,
    TEST_RUNTIME,
    TEST_ROOT,
    TEST_SUBLAYER,
    TEST_SET,
    TEST_PROP,
    TEST_PART,
    TEST_CLIP,
    TEST_LAYERS
};

typedef struct test_project {
    scrim_context *context;
    uint64_t seed;
    uint32_t kinds; /* a bit for each kind of change that this project makes */
    sc_assets *assets;
    sc_layer *layers[TEST_LAYERS];
} test_project;

/* The layers start with random content, some read from text and some from crate files. */
void test_project_create(test_project *project, scrim_context *context, uint64_t seed);
void test_project_release(test_project *project);

/* A live stage on one of the layers, which shares the others. That on TEST_ROOT has the overlays. */
scrim_status test_project_open(test_project *project, int root, sc_stage **stage);

/* It may make no step, or several. */
void test_project_change(test_project *project, sc_changes *changes);

uint32_t test_project_below(test_project *project, uint32_t limit);

#endif

/* Random typed ops, and a scene of many layers to try them on. */
#ifndef TEST_RANDOM_OPS_H
#define TEST_RANDOM_OPS_H

#include "base/arena.h"
#include "scrim/document.h"

/* Writes "scene.usda" and the files that it composes, "part.usda" among them, into the working directory. The
 * seed picks the units. */
void test_write_random_scene(uint64_t *seed);

/* One to three ops of any kind, on any layer, mostly about prims that the document's stage has. Some batches
 * are refused. All that it points to is in `arena`. */
scrim_batch test_random_batch(uint64_t *seed, const scrim_document *document, sc_arena *arena);

/* Applies a random batch, or now and then undoes or redoes. Returns how many ops that took; 0 if refused. */
size_t test_random_edit(uint64_t *seed, scrim_document *document);

#endif

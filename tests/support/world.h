/* A document in memory with a world over it, and a sink that checks the order of what it hears. */
#ifndef TEST_WORLD_H
#define TEST_WORLD_H

#include "scrim/world.h"
#include "support/composed.h"

typedef struct test_world {
    scrim_context *context;
    scrim_registry *registry;
    scrim_document *document;
    scrim_world *world;
    scrim_projection *mount;
    const scrim_projection_info *info;
    scrim_file files[8];
    size_t alive;
    char heard[4096]; /* "+/A ~/B:tm -/C x": spawned, changed (transform, mesh, look, light, camera, pose),
                         despawned, released */
} test_world;

/* Mounts the first of LAYERS(), without updating. Text that does not start with its own metadata is in
 * metres. */
scrim_status test_world_try(test_world *t, scrim_context *context, const char *const *layers);

/* The same, and updates. */
void test_world_open(test_world *t, scrim_context *context, const char *const *layers);
void test_world_close(test_world *t);

/* Applies an op to the base layer. */
void test_world_apply(test_world *t, scrim_op op);

/* Updates, and gives what the sink heard meanwhile. */
const char *test_world_update(test_world *t);

#define EDIT(t, ...) (test_world_apply(t, SCRIM_OP(__VA_ARGS__)), test_world_update(t))
#define SET(t, prim, attribute, type, value)                                                          \
    EDIT(t, .kind = SCRIM_OP_SET_ATTRIBUTE, .path = (prim), .name = (attribute), .type_name = (type), \
         .text = (value))

/* Fails unless there is one. */
const scrim_entity *test_entity(const test_world *t, const char *path);

/* Fails unless the projection, which is the mount, equals a fresh one of its document. */
void test_world_assert_fresh(scrim_context *context, const scrim_projection *projection);

#endif

/* After any edits, a live world is the one that a fresh projection gives. SCRIM_TEST_OPS sets how many ops to
 * try. */
#include <stdlib.h>

#include "support/files.h"
#include "support/random_ops.h"
#include "support/world.h"

enum { EDITS_PER_SCENE = 150 };

static size_t try_scene(scrim_context *context, uint64_t seed)
{
    scrim_registry *registry;
    scrim_document *documents[2];
    scrim_world *world;
    scrim_projection *mount;
    size_t ops = 0;
    test_write_random_scene(&seed);
    assert_int_equal(scrim_registry_create(context, NULL, &registry, NULL), SCRIM_OK);
    assert_int_equal(scrim_document_open(registry, "scene.usda", 0, &documents[0], NULL), SCRIM_OK);
    assert_int_equal(scrim_document_open(registry, "part.usda", 0, &documents[1], NULL), SCRIM_OK);
    assert_int_equal(scrim_world_create(context, NULL, &world, NULL), SCRIM_OK);
    assert_int_equal(scrim_world_project(world, documents[0], NULL, &mount, NULL), SCRIM_OK);
    for (size_t i = 0; i < EDITS_PER_SCENE; i++) {
        uint64_t dice = test_random(&seed);
        ops += test_random_edit(&seed, documents[dice % 5 == 0]);
        if (dice / 5 % 8 == 0)
            scrim_projection_set_time(mount, (double)(dice >> 32 & 15) / 2);
        /* Some frames leave work over, for the next edit to meet. */
        if (scrim_world_update(world, dice / 40 % 4 ? 0 : 1 + (dice >> 40 & 7)))
            test_world_assert_fresh(context, mount);
    }
    scrim_world_release(world);
    scrim_registry_release(registry);
    return ops;
}

static void a_live_world_equals_a_fresh_one(void **state)
{
    const char *given = getenv("SCRIM_TEST_OPS");
    size_t wanted = given ? strtoul(given, NULL, 10) : 600, ops = 0;
    for (uint64_t seed = 1; ops < wanted; seed++)
        ops += try_scene(*state, seed);
    print_message("%zu ops\n", ops);
}

int main(void)
{
    const struct CMUnitTest tests[] = {FOLDER_TEST(a_live_world_equals_a_fresh_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

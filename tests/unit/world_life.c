/* How projections load, fail and close, and how entities come and go. */
#include <stdio.h>
#include <stdlib.h>

#include "support/world.h"

#define PART                                                                                                \
    "(defaultPrim = \"P\"\nmetersPerUnit = 1)\ndef Xform \"P\" (variantSets = \"v\"\nvariants = {string v " \
    "= \"a\"}) {\n"                                                                                         \
    "variantSet \"v\" = {\n\"a\" {\ndef Cube \"A\" {\n}\n}\n\"b\" {\ndef Cone \"B\" {\n}\n}\n}\n}\n"

static void the_budget_spreads_a_load_over_frames(void **state)
{
    test_world t;
    assert_int_equal(test_world_try(&t, *state,
                                    LAYERS("a.usda", "def \"A\" {\ndef Cube \"B\" {\n}\n}\ndef \"C\" {\n}\n"
                                                     "class \"No\" {\n}\nover \"Nor\" {\n}\n")),
                     SCRIM_OK);
    for (size_t frame = 1; frame <= 4; frame++) {
        assert_int_equal(t.info->state, SCRIM_PROJECTION_LOADING);
        assert_int_equal(scrim_world_update(t.world, 1), frame == 4);
        assert_int_equal(t.alive, frame);
    }
    assert_int_equal(t.info->state, SCRIM_PROJECTION_READY);
    assert_string_equal(t.heard, "+/ +/A +/C +/A/B");
    test_world_close(&t);
}

static void an_edit_during_a_load_is_not_lost(void **state)
{
    for (size_t frames = 0; frames < 5; frames++) {
        test_world t;
        assert_int_equal(
            test_world_try(&t, *state, LAYERS("a.usda", "def \"A\" {\ndef Cube \"B\" {\n}\n}\n")), SCRIM_OK);
        for (size_t i = 0; i < frames; i++)
            scrim_world_update(t.world, 1);
        test_world_apply(&t, SCRIM_OP(.kind = SCRIM_OP_ADD_PRIM, .path = "/A/B", .name = "C"));
        test_world_apply(&t, SCRIM_OP(.kind = SCRIM_OP_MOVE_PRIM, .path = "/A/B", .text = "/B"));
        test_world_update(&t);
        test_world_assert_fresh(*state, t.mount);
        assert_int_equal(t.info->generation, 2);
        test_world_close(&t);
    }
}

static void entities_keep_their_ids_while_their_prims_stay(void **state)
{
    test_world t;
    test_world_open(&t, *state, LAYERS("a.usda", "", "p.usda", PART));
    assert_string_equal(EDIT(&t, .kind = SCRIM_OP_ADD_PRIM, .path = "/", .name = "X", .text = "p.usda"),
                        "+/X +/X/A");
    uint64_t kept = test_entity(&t, "/X")->id, lost = test_entity(&t, "/X/A")->id;
    assert_string_equal(
        EDIT(&t, .kind = SCRIM_OP_SET_VARIANT_SELECTION, .path = "/X", .name = "v", .text = "b"),
        "-/X/A +/X/B x");
    assert_ptr_equal(scrim_world_entity(t.world, kept), test_entity(&t, "/X"));
    assert_null(scrim_world_entity(t.world, lost));
    assert_null(scrim_projection_find(t.mount, "/X/A"));
    assert_string_equal(EDIT(&t, .kind = SCRIM_OP_SET_ACTIVE, .path = "/X", .active = false),
                        "-/X/B -/X x x");
    test_world_close(&t);
}

static void an_edit_of_another_document_reaches_each_instance(void **state)
{
    test_world t;
    test_world_open(&t, *state,
                    LAYERS("a.usda",
                           "def \"X\" (references = @p.usda@\ninstanceable = true) {\n}\n"
                           "def \"Y\" (references = @p.usda@\ninstanceable = true) {\n}\n",
                           "p.usda", PART));
    assert_int_equal(scrim_document_open(t.registry, "p.usda", 0, &t.document, NULL), SCRIM_OK);
    test_world_update(&t);
    assert_string_equal(EDIT(&t, .kind = SCRIM_OP_SET_TRANSLATE, .path = "/P/A", .vector = {1, 0, 0}),
                        "~/X/A:t ~/Y/A:t");
    test_world_close(&t);
}

static void a_frame_costs_what_changed(void **state)
{
    enum { PRIMS = 2000 };
    char text[PRIMS * 32], *end = text;
    for (int i = 0; i < PRIMS; i++)
        end += sprintf(end, "def Cube \"C%d\" {\n}\n", i);
    test_world t;
    test_world_open(&t, *state, LAYERS("a.usda", text));
    assert_int_equal(t.info->prims_read, PRIMS + 1);
    assert_string_equal(test_world_update(&t), "");
    scrim_projection_set_time(t.mount, 3);
    assert_string_equal(test_world_update(&t), "");
    assert_int_equal(t.info->prims_read, PRIMS + 1);
    EDIT(&t, .kind = SCRIM_OP_SET_TRANSLATE, .path = "/C7", .vector = {1, 0, 0});
    EDIT(&t, .kind = SCRIM_OP_ADD_PRIM, .path = "/", .name = "New");
    EDIT(&t, .kind = SCRIM_OP_REMOVE_PRIM, .path = "/C9");
    assert_int_equal(t.info->prims_read, PRIMS + 4);
    test_world_close(&t);
}

static const char *failure_of(const scrim_projection_info *info)
{
    return info->failure ? info->failure : "";
}

static void a_failed_mount_is_cleared_and_can_recover(void **state)
{
    test_world t;
    test_world_open(&t, *state, LAYERS("a.usda", "def \"A\" {\n}\n"));
    assert_string_equal(EDIT(&t, .kind = SCRIM_OP_REPLACE_SOURCE,
                             .text = "#usda 1.0\n(metersPerUnit = -1)\ndef \"A\" {\n}\n"),
                        "-/A -/");
    assert_int_equal(t.info->state, SCRIM_PROJECTION_FAILED);
    assert_contains(failure_of(t.info), "metersPerUnit");
    assert_int_equal(t.info->generation, 0);
    EDIT(&t, .kind = SCRIM_OP_REPLACE_SOURCE, .text = "#usda 1.0\n(defaultPrim = \"Gone\")\n");
    assert_contains(failure_of(t.info), "the default prim \"Gone\" does not exist");
    assert_string_equal(EDIT(&t, .kind = SCRIM_OP_ADD_PRIM, .path = "/", .name = "Gone"), "+/ +/Gone");
    assert_null(t.info->failure);

    assert_int_equal(scrim_document_close(t.document, SCRIM_DOCUMENT_DISCARD, NULL), SCRIM_OK);
    assert_int_equal(t.alive, 0);
    assert_contains(failure_of(t.info), "closed");
    assert_true(scrim_world_update(t.world, 0));
    test_world_close(&t);
}

static const scrim_projection_info *preview(test_world *t, const char *root, scrim_projection **made)
{
    assert_int_equal(scrim_world_project(t->world, t->document,
                                         &SCRIM_PROJECTION_OPTIONS(.preview = true, .root = root), made,
                                         NULL),
                     SCRIM_OK);
    test_world_update(t);
    return scrim_projection_describe(*made);
}

static void previews_are_marked_and_lit_apart_from_the_mount(void **state)
{
    test_world t;
    test_world_open(&t, *state,
                    LAYERS("a.usda",
                           "def \"W\" {\ndef DistantLight \"Sun\" {\n}\ndef DomeLight \"Sky\" {\n}\n"
                           "def SphereLight \"Bulb\" {\n}\n}\ndef \"Other\" {\n}\n"));
    scrim_projection *p, *bad;
    const scrim_projection_info *info = preview(&t, "/W", &p);
    assert_int_equal(info->entity_count, 5);
    size_t lights = 0;
    for (const scrim_entity *e = info->root->first_child; e; e = e->next_sibling) {
        assert_true(e->preview);
        lights += e->light != NULL;
    }
    assert_int_equal(lights, 2);
    assert_non_null(scrim_projection_find(p, "/W/Bulb")->light);
    assert_true(test_entity(&t, "/W/Sun")->light && !test_entity(&t, "/W/Sun")->preview);
    assert_string_equal(EDIT(&t, .kind = SCRIM_OP_SET_TRANSLATE, .path = "/W/Bulb", .vector = {0, 1, 0}),
                        "~/W/Bulb:t ~/W/Bulb:t");
    assert_string_equal(EDIT(&t, .kind = SCRIM_OP_ADD_PRIM, .path = "/Other", .name = "A"), "+/Other/A");

    assert_contains(failure_of(preview(&t, "/Missing", &bad)), "no active, defined prim at /Missing");
    assert_int_equal(
        scrim_world_project(t.world, t.document, &SCRIM_PROJECTION_OPTIONS(.root = "/W.size"), &bad, NULL),
        SCRIM_ERROR_ARGUMENT);
    assert_ptr_equal(scrim_world_mount(t.world), t.mount);
    assert_int_equal(t.info->state, SCRIM_PROJECTION_READY);
    test_world_close(&t);
}

static void edits_leave_memory_flat(void **state)
{
    scrim_context *context = *state;
    const char *given = getenv("SCRIM_TEST_EDITS");
    size_t rounds = (given ? strtoul(given, NULL, 10) : 12000) / 4, settled = 0;
    test_world t;
    test_world_open(&t, context,
                    LAYERS("a.usda", "def \"X\" (references = @p.usda@) {\n}\n", "p.usda", PART));
    for (size_t i = 0; i < rounds; i++) {
        EDIT(&t, .kind = SCRIM_OP_SET_TRANSLATE, .path = "/X", .vector = {(double)i, 0, 0});
        EDIT(&t, .kind = SCRIM_OP_ADD_PRIM, .path = "/", .name = "Y", .text = "p.usda");
        EDIT(&t, .kind = SCRIM_OP_SET_VARIANT_SELECTION, .path = "/X", .name = "v",
             .text = i % 2 ? "a" : "b");
        EDIT(&t, .kind = SCRIM_OP_REMOVE_PRIM, .path = "/Y");
        if (i < 1500)
            settled = SC_MAX(settled, context->live_bytes);
    }
    print_message("heap: %zu bytes when settled, %zu after %zu edits\n", settled, (size_t)context->live_bytes,
                  4 * rounds);
    assert_in_range(context->live_bytes, 1, settled + settled / 50);
    test_world_close(&t);
}

/* Memory that runs out fails the projection, and leaks nothing. */
static scrim_status load(scrim_context *context, const void *input)
{
    test_world t;
    scrim_status status = test_world_try(&t, context, input);
    if (status == SCRIM_OK && scrim_world_update(t.world, 0) && (t.info->failure || sc_mark(context)))
        status = SCRIM_ERROR_MEMORY;
    test_world_close(&t);
    return status;
}

static void a_load_fails_cleanly_at_every_allocation(void **state)
{
    (void)state;
    test_every_allocation(
        load, LAYERS("a.usda", "def Material \"M\" {\n}\ndef Plane \"A\" {\nrel material:binding = </M>\n}\n"
                               "def Camera \"C\" {\n}\ndef PointInstancer \"I\" {\nrel prototypes = </A>\n"
                               "int[] protoIndices = [0]\npoint3f[] positions = [(0, 0, 0)]\n}\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(the_budget_spreads_a_load_over_frames),
        CONTEXT_TEST(an_edit_during_a_load_is_not_lost),
        CONTEXT_TEST(entities_keep_their_ids_while_their_prims_stay),
        CONTEXT_TEST(an_edit_of_another_document_reaches_each_instance),
        CONTEXT_TEST(a_frame_costs_what_changed),
        CONTEXT_TEST(a_failed_mount_is_cleared_and_can_recover),
        CONTEXT_TEST(previews_are_marked_and_lit_apart_from_the_mount),
        CONTEXT_TEST(edits_leave_memory_flat),
        cmocka_unit_test(a_load_fails_cleanly_at_every_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

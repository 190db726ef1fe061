/* Layer changes on their own: what they copy, restore and free. */
#include <stdio.h>

#include "layer/change.h"
#include "support/live.h"
#include "support/text_layer.h"

static const char every_kind[] =
    "#usda 1.2\n"
    "(\n subLayers = [@a.usda@ (offset = 2)]\n relocates = {</A/b>: </A/c>}\n)\n"
    "def Xform \"A\" (\n"
    " customData = {string s = \"x\"\n dictionary d = {string[] t = [\"a\", \"\", \"ccc\"]\n int[] none = "
    "[]}}\n"
    " prepend references = [@b.usda@</B> (customData = {string why = \"so\"}), </C>]\n"
    " delete inherits = </K>\n variants = {string v = \"x\"}\n unknown = {string u = \"v\"}\n"
    " prepend strange = [1, 2]\n) {\n"
    " asset[] files = [@one@, @two@]\n"
    " int[] edited = edit [append 3; write 4 to [0]]\n"
    " float blocked = None\n"
    " string s.timeSamples = {1: \"one\", 2: None, 3: \"three\"}\n"
    " double d.spline = {1: 5; post held; {string note = \"k\"}, 2: 6}\n"
    " rel r = [</A>, </B.c>]\n"
    " variantSet \"v\" = {\"x\" {\n def \"In\" {}\n}}\n"
    "}\n";

static sc_token token(const sc_layer *layer, const char *text)
{
    return sc_token_from(layer->context, sc_str_from(text));
}

static sc_spec *find(const sc_layer *layer, const char *path)
{
    return sc_layer_find(layer, sc_path_parse(layer->context, sc_str_from(path)));
}

static void copy_spec(sc_changes *changes, sc_layer *layer, sc_spec *to, const sc_spec *from)
{
    for (uint32_t i = 0; i < from->field_count; i++)
        sc_change_field(changes, layer, to, from->fields[i].name, &from->fields[i].value);
    for (int kind = 0; kind < SC_MEMBER_KINDS; kind++) {
        sc_spec_list members = sc_spec_members(from, (sc_member_kind)kind);
        for (uint32_t i = 0; i < members.count; i++)
            copy_spec(changes, layer,
                      sc_change_add(changes, layer, to, (sc_spec_type)members.items[i]->type,
                                    members.items[i]->name),
                      members.items[i]);
    }
}

static sc_token text_of(const sc_layer *layer)
{
    sc_text text;
    sc_text_init(&text, layer->context);
    assert_int_equal(test_write_text(layer, &text), SCRIM_OK);
    return sc_text_finish_token(&text);
}

static void values_of_every_kind_outlive_their_source(void **state)
{
    sc_layer *copy = test_read_text(*state, SC_STR("#usda 1.0\n"), NULL);
    sc_layer *source = test_read_text(*state, sc_str_from(every_kind), NULL);
    sc_token wanted = text_of(source), empty = text_of(copy);
    sc_changes changes = SC_CHANGES(*state);
    copy_spec(&changes, copy, &copy->root, &source->root);
    sc_layer_release(source);
    assert_int_equal(text_of(copy), wanted);
    sc_changes_roll_back(&changes);
    assert_int_equal(text_of(copy), empty);
    sc_changes_reapply(&changes);
    assert_int_equal(text_of(copy), wanted);

    sc_changes_roll_back(&changes);
    sc_changes_release(&changes);
    assert_int_equal(copy->spec_count, 0);
    assert_int_equal(copy->long_lists.count, 0);
    assert_int_equal(copy->blocks.count, 3); /* the root's fields, its members and its list of children */
    sc_layer_release(copy);
}

static sc_token numbered(const sc_layer *layer, uint32_t number)
{
    char name[16];
    (void)snprintf(name, sizeof name, "n%u", (unsigned)number);
    return token(layer, name);
}

/* The lists cross the length at which they are indexed, in both directions. */
static void long_lists_come_back_in_order_without_memory(void **state)
{
    scrim_context *context = *state;
    sc_layer *layer = test_read_text(context, SC_STR("#usda 1.0\ndef \"A\" {}\ndef \"B\" {}\n"), NULL);
    sc_spec *parents[] = {find(layer, "/A"), find(layer, "/B")};
    uint64_t before = test_layer_hash(layer), seed = 0;
    sc_changes changes = SC_CHANGES(context);
    for (int i = 0; i < 3000; i++) {
        sc_spec *parent = parents[test_random(&seed) % 2], *other = parents[test_random(&seed) % 2];
        sc_token name = numbered(layer, test_random(&seed) % 40),
                 renamed = numbered(layer, test_random(&seed) % 40);
        sc_spec *spec = sc_spec_find(layer, parent, SC_CHILDREN, name);
        if (!spec)
            assert_non_null(sc_change_add(&changes, layer, parent, SC_SPEC_PRIM, name));
        else if (sc_spec_find(layer, other, SC_CHILDREN, renamed))
            assert_true(sc_change_remove(&changes, layer, spec));
        else
            assert_true(sc_change_move(&changes, layer, spec, other, renamed, test_random(&seed) % 30));
        test_layer_hash(layer);
    }
    uint64_t after = test_layer_hash(layer);
    unsigned mark = sc_mark(context);
    scrim_context_set_limit(context, SCRIM_LIMIT_MEMORY, 1);
    sc_changes_roll_back(&changes);
    assert_int_equal(test_layer_hash(layer), before);
    sc_changes_reapply(&changes);
    assert_int_equal(test_layer_hash(layer), after);
    assert_int_equal(sc_mark(context), mark);
    sc_changes_release(&changes);
    sc_layer_release(layer);
}

static void a_rename_keeps_its_place_and_a_move_goes_last(void **state)
{
    sc_layer *layer = test_read_text(
        *state, SC_STR("#usda 1.0\ndef \"A\" {\ndef \"X\" {}\n}\ndef \"B\" {}\ndef \"C\" {}\n"), NULL);
    sc_changes changes = SC_CHANGES(*state);
    sc_change_move(&changes, layer, find(layer, "/A"), &layer->root, token(layer, "Z"), SC_NONE);
    sc_change_move(&changes, layer, find(layer, "/B"), find(layer, "/Z"), token(layer, "B"), SC_NONE);
    assert_ptr_equal(sc_spec_members(&layer->root, SC_CHILDREN).items[0], find(layer, "/Z"));
    assert_ptr_equal(sc_spec_members(find(layer, "/Z"), SC_CHILDREN).items[1], find(layer, "/Z/B"));
    assert_null(find(layer, "/A"));
    assert_null(find(layer, "/B"));
    sc_changes_release(&changes);
    sc_layer_release(layer);
}

static void the_last_sample_takes_its_field_along(void **state)
{
    sc_layer *layer = test_read_text(
        *state, SC_STR("#usda 1.0\ndef \"A\" {\ndouble d.timeSamples = {1: 1, 3: 3}\n}\n"), NULL);
    sc_spec *attribute = find(layer, "/A.d");
    uint64_t before = test_layer_hash(layer);
    sc_changes changes = SC_CHANGES(*state);
    sc_value value = sc_value_of(SC_TYPE_DOUBLE, &(double){20});
    sc_change_sample(&changes, layer, attribute, 2, &value);
    sc_change_sample(&changes, layer, attribute, 3, &value);
    sc_change_sample(&changes, layer, attribute, 9, NULL);
    assert_contains(sc_token_text(*state, text_of(layer)), "1: 1,\n        2: 20,\n        3: 20,");
    assert_int_equal(changes.steps.count, 2);
    for (int time = 1; time <= 3; time++)
        sc_change_sample(&changes, layer, attribute, time, NULL);
    assert_null(sc_spec_field(attribute, SC_T_timeSamples));
    sc_changes_roll_back(&changes);
    assert_int_equal(test_layer_hash(layer), before);
    sc_changes_release(&changes);
    sc_layer_release(layer);
}

/* The first list holds specs of a content that the second has replaced. */
static void lists_are_released_in_any_order(void **state)
{
    for (int order = 0; order < 8; order++) {
        sc_layer *layer = test_read_text(*state, sc_str_from(every_kind), NULL);
        sc_changes lists[] = {SC_CHANGES(*state), SC_CHANGES(*state), SC_CHANGES(*state)};
        sc_change_over(&lists[0], layer, sc_path_parse(*state, SC_STR("/A{v=y}New")));
        sc_change_remove(&lists[0], layer, find(layer, "/A"));
        sc_change_content(&lists[1], layer, test_read_text(*state, sc_str_from(every_kind), NULL));
        sc_change_remove(&lists[2], layer, find(layer, "/A.s"));
        for (int i = 3; order >= 4 && i--;)
            sc_changes_roll_back(&lists[i]);
        uint64_t hash = test_layer_hash(layer);
        for (int i = 0; i < 3; i++)
            sc_changes_release(&lists[(order + (order & 1 ? i : 2 * i)) % 3]);
        assert_int_equal(test_layer_hash(layer), hash);
        assert_true((find(layer, "/A.s") != NULL) == (order >= 4));
        sc_layer_release(layer);
    }
}

static scrim_status change_and_roll_back(scrim_context *context, const void *unused)
{
    (void)unused;
    scrim_error error;
    sc_layer *layer = test_read_text(context, sc_str_from(every_kind), &error);
    sc_changes changes = SC_CHANGES(context);
    sc_spec *prim = layer ? find(layer, "/A") : NULL;
    if (prim) {
        sc_spec *copy = sc_change_add(&changes, layer, &layer->root, SC_SPEC_PRIM, SC_T_kind);
        copy_spec(&changes, layer, copy, prim);
        sc_change_sample(&changes, layer, find(layer, "/A.s"), 5, sc_spec_field(prim, SC_T_typeName));
        sc_change_move(&changes, layer, prim, copy, SC_T_active, SC_NONE);
        sc_change_content(&changes, layer, sc_layer_create(context, 0));
        sc_changes_roll_back(&changes);
        assert_int_equal(sc_spec_members(&layer->root, SC_CHILDREN).count, 1);
        assert_ptr_equal(prim->parent, &layer->root);
    }
    sc_changes_release(&changes);
    sc_layer_release(layer);
    return sc_check(context, 0, SCRIM_OK, NULL);
}

static void changes_fail_cleanly_at_every_allocation(void **state)
{
    (void)state;
    test_every_allocation(change_and_roll_back, NULL);
}

static uint64_t colliding_hash(sc_map_value value)
{
    return value.number % 3 * 4;
}

static bool is_number(sc_map_value value, const void *wanted)
{
    return value.number == *(const uint64_t *)wanted;
}

static void removal_leaves_colliding_entries_in_reach(void **state)
{
    enum { COUNT = 200 };
    sc_map map = {0};
    bool present[COUNT] = {0};
    size_t count = 0;
    for (uint64_t seed = 0; seed < 5000;) {
        sc_map_value value = {test_random(&seed) % COUNT + 1};
        sc_map_value *found =
            sc_map_insert_hashed(*state, &map, colliding_hash(value), is_number, &value.number);
        bool *held = &present[value.number - 1];
        assert_int_equal(found->number != 0, *held);
        *found = value;
        if (*held)
            sc_map_remove_hashed(*state, &map, value, colliding_hash);
        count = *held ? count - 1 : count + 1;
        *held = !*held;
        assert_int_equal(map.count, count);
    }
    sc_map_release(*state, &map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(values_of_every_kind_outlive_their_source),
        CONTEXT_TEST(long_lists_come_back_in_order_without_memory),
        CONTEXT_TEST(a_rename_keeps_its_place_and_a_move_goes_last),
        CONTEXT_TEST(the_last_sample_takes_its_field_along),
        CONTEXT_TEST(lists_are_released_in_any_order),
        cmocka_unit_test(changes_fail_cleanly_at_every_allocation),
        CONTEXT_TEST(removal_leaves_colliding_entries_in_reach),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

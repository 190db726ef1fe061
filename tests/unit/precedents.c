/* Prims that refer to one asset alike share the work of composing, and must not share more than that. */
#include "support/composed.h"

#define ASSET                                                                                      \
    "(defaultPrim = \"P\")\nclass \"_P\" {\n}\n"                                                   \
    "def \"P\" (inherits = </_P>\nvariantSets = \"v\"\nvariants = {string v = \"a\"}) {\nrel r = " \
    "[</P/K>]\ndef \"K\" {\n}\n"                                                                   \
    "variantSet \"v\" = {\n\"a\" {\ndouble x = 1\n}\n\"b\" {\ndouble x = 2\n}\n}\n}\n"
#define PLACE(name, more, body) "def \"" name "\" (references = @p.usda@" more ") {\n" body "}\n"

static void a_copy_has_its_own_path_opinions_and_choices(void **state)
{
    test_stage t;
    test_stage_open(
        &t, *state,
        LAYERS("root.usda",
               PLACE("A", "", "") PLACE("B", "", "") PLACE("C", "", "double x = 9\n")
                   PLACE("D", "\nvariants = {string v = \"b\"}", "") "class \"_P\" {\ndouble y = 4\n}\n",
               "p.usda", ASSET));
    assert_string_equal(test_targets(&t, "/B", "r"), "/B/K");
    assert_true(test_double(&t, "/B", "x", 0) == 1 && test_double(&t, "/B", "y", 0) == 4);
    assert_true(test_double(&t, "/C", "x", 0) == 9 && test_double(&t, "/D", "x", 0) == 2);
    test_stage_close(&t);
}

static void a_prim_that_its_arcs_lead_back_to_is_composed_by_itself(void **state)
{
    test_stage t;
    test_stage_open(
        &t, *state,
        LAYERS("root.usda",
               "def \"T\" {\ndef \"Own\" (references = </T>) {\n}\n}\n"
               "def \"U\" {\ndef \"A\" (references = </T/Leaf>) {\n}\ndef \"B\" (references = </V>) {\n}\n}\n"
               "def \"V\" {\ndouble x = 1\ndef \"C\" (references = </V>) {\n}\n}\n"));
    assert_true(test_double(&t, "/U/B", "x", 0) == 1);
    assert_true(isnan(test_double(&t, "/V/C", "x", 0)));
    test_stage_close(&t);
}

static void a_fault_is_reported_at_every_prim(void **state)
{
    test_stage t;
    test_stage_open(
        &t, *state,
        LAYERS(
            "root.usda",
            "def \"A\" (references = [@no.usda@, @p.usda@]) {\n}\ndef \"B\" (references = [@no.usda@, "
            "@p.usda@]) {\n}\n"
            "def \"C\" (references = [@p.usda@</No>]) {\n}\ndef \"D\" (references = [@p.usda@</No>]) {\n}\n",
            "p.usda", ASSET));
    assert_contains(test_codes(&t), "missing-prim missing-prim");
    test_stage_close(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(a_copy_has_its_own_path_opinions_and_choices),
        CONTEXT_TEST(a_prim_that_its_arcs_lead_back_to_is_composed_by_itself),
        CONTEXT_TEST(a_fault_is_reported_at_every_prim),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

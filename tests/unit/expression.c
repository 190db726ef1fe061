/* Variable expressions. The right values are OpenUSD's. */
#include "compose/expression.h"
#include "support/test.h"
#include "support/text_layer.h"

static const char variables[] = "#usda 1.0\n(expressionVariables = {\n"
                                "string B = 'x'; string E = '`\"${B}y\"`'; string SELF = '`${SELF}`'\n"
                                "int I = 3; bool T = true; string[] L = ['p', 'q']; double D = 1\n})";

static void expressions_give_a_string_or_a_reason(void **state)
{
    static const struct {
        const char *expression, *value, *fault;
    } cases[] = {
        {"`\"a${B}c\"`", "axc", NULL},
        {"`${E}`", "xy", NULL},
        {"`'a\\'b\\${B}'`", "a'b${B}", NULL},
        {"`\"${N}\"`", "N", NULL},
        {"`None`", "", NULL},
        {"`if(False, 'a')`", "", NULL},
        {"`if(true, 'a', ${N})`", "a", NULL},
        {"`if(and(${T}, gt(${I}, 2), leq(-1, -1)), 'yes', 'no')`", "yes", NULL},
        {"`if(or(not(${T}), neq('a', 'a'), lt('b', 'a')), 'yes', 'no')`", "no", NULL},
        {"`if(defined('B', 'N'), 'yes', 'no')`", "no", NULL},
        {"`if(contains(${L}, 'q'), at(${L}, -2), 'no')`", "p", NULL},
        {"`if(contains('abc', 'bc'), at('abc', len([1, 2])), 'no')`", "c", NULL},
        {"`${N}`", NULL, "\"N\" is not among"},
        {"`\"${I}\"`", NULL, "is not one"},
        {"`${D}`", NULL, "is not a string, an integer"},
        {"`${I}`", NULL, "does not give a string"},
        {"`${SELF}`", NULL, "defined by itself"},
        {"`if(eq(1, 'a'), 'a')`", NULL, "can be compared"},
        {"`if(true, 'a', 1)`", NULL, "differ in type"},
        {"`at('abc', 3)`", NULL, "out of range"},
        {"`at('abc')`", NULL, "wrong number"},
        {"`upper('a')`", NULL, "not a function"},
        {"`'a`", NULL, "not closed"},
        {"`'a' 'b'`", NULL, "follows"},
        {"`at('a', 99999999999999999999)`", NULL, "too large"},
    };
    sc_layer *layer = test_read_text(*state, sc_str_from(variables), NULL);
    sc_variables set = {NULL, test_field(layer, "/", "expressionVariables"), 1};
    sc_arena arena = SC_ARENA(*state);
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        sc_str value;
        const char *fault = sc_expression_string(&arena, &set, sc_str_from(cases[i].expression), &value);
        if (cases[i].fault)
            assert_contains(fault ? fault : "no fault", cases[i].fault);
        else if (fault || !sc_str_equal(value, sc_str_from(cases[i].value)))
            fail_msg("%s gave \"%.*s\" (%s)", cases[i].expression, SC_STR_ARGS(value), fault ? fault : "");
    }
    sc_arena_release(&arena);
    sc_layer_release(layer);
}

static void variables_that_double_at_each_step_are_cut_short(void **state)
{
    sc_text text;
    sc_text_init(&text, *state);
    sc_text_add(&text, SC_STR("#usda 1.0\n(expressionVariables = {string V0 = 'x'\n"));
    for (int i = 1; i < 60; i++)
        sc_text_format(&text, "string V%d = '`\"${V%d}${V%d}\"`'\n", i, i - 1, i - 1);
    sc_text_add(&text, SC_STR("})"));
    sc_layer *layer = test_read_text(*state, sc_text_str(&text), NULL);
    sc_variables set = {NULL, test_field(layer, "/", "expressionVariables"), 1};
    sc_arena arena = SC_ARENA(*state);
    sc_str value;
    const char *fault = sc_expression_string(&arena, &set, SC_STR("`${V59}`"), &value);
    assert_contains(fault ? fault : "no fault", "too large");
    sc_arena_release(&arena);
    sc_layer_release(layer);
    sc_text_release(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(expressions_give_a_string_or_a_reason),
        CONTEXT_TEST(variables_that_double_at_each_step_are_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

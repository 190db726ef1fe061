/* Bindings through membership expressions. The answers are OpenUSD's, where it gives one. */
#include <stdio.h>
#include <stdlib.h>

#include "support/scene.h"

static const char paint[] = PAINT("M", "(1, 0, 0)");

/* Every prim that is drawn has a name of one letter. */
static const char world[] =
    "class Mesh \"T\" {\n" TRIANGLE_BODY "}\n"
    "class \"Part\" {\n"
    "def \"p\" (references = </T>; kind = \"component\") {}\n"
    "}\n"
    "def Xform \"A\" (apiSchemas = [\"CollectionAPI:x\", \"CollectionAPI:y\"]; kind = \"assembly\") {\n"
    "rel material:binding:collection:x = [</A.collection:x>, </M>]\n"
    "def \"g\" (references = </T>; kind = \"component\"; variants = {string v = \"red\"}) {\n"
    "def \"a\" (references = </T>; kind = \"subcomponent\"; apiSchemas = [\"CollectionAPI:q\"]) {}\n"
    "def \"b\" (references = </T>; kind = \"component\"; apiSchemas = [\"ShadowAPI\"]) {}\n"
    "}\n"
    "def Scope \"Holder12\" {\n"
    "def \"c\" (references = </T>; variants = {string v = \"red\"}; variantSets = \"v\") {\n"
    "variantSet \"v\" = {\n\"red\" {}\n}\n}\n"
    "}\n"
    "def \"I\" (references = </Part>; instanceable = true; kind = \"group\") {}\n";

/* `more` goes inside </A>. The caller frees the text. */
static char *stage_with(const char *expression, const char *more)
{
    char *usda;
    assert_true(asprintf(&usda,
                         "%s%suniform pathExpression collection:x:membershipExpression = \"%s\"\n%s\n}",
                         paint, world, expression, more) > 0);
    return usda;
}

static void assert_members(test_scene *scene, const char *expression, const char *more, const char *wanted)
{
    char *usda = stage_with(expression, more), found[8] = "";
    test_scene_load(scene, usda);
    free(usda);
    for (const char *name = "gabcp"; *name; name++)
        if (test_is_named(scene, test_triangle_of(scene, (char[]){*name, 0})->material->name, "M"))
            found[strlen(found)] = *name;
    if (strcmp(found, wanted) != 0)
        fail_msg("%.80s holds \"%s\", not \"%s\"", expression, found, wanted);
}

#define assert_each(state, ...)                                     \
    do {                                                            \
        static const char *const cases[][2] = {__VA_ARGS__};        \
        for (size_t i = 0; i < SC_COUNT(cases); i++) {              \
            assert_members(*(state), cases[i][0], "", cases[i][1]); \
            assert_int_equal(test_warning_count(*(state)), 0);      \
        }                                                           \
    } while (0)

static void patterns_match_whole_paths(void **state)
{
    assert_each(state, {"/A/g", "g"}, {"/A/g//", "gab"}, {"/A/g//*", "ab"}, {"//", "gabcp"}, {"/A/*", "g"},
                {"g/?", "ab"}, {"../A/g/a", "a"}, {".//c", "c"}, {"/A/H*r?[0-2]/c", "c"}, {"/A/H*1/c", ""},
                {"/A/Holder1[!3]/c", ""}, {"/A//g//b", "b"}, {"//g//g", ""}, {"/A/I/p", "p"}, {"/A/g.*", ""},
                {"/", ""}, {"", ""});
}

static void set_operators_have_their_precedence(void **state)
{
    assert_each(state, {"//a //c", "ac"}, {"~/A/g//", "cp"}, {"//a + //c & /A/g//", "a"},
                {"//a + (//c & /A/g//)", "a"}, {"// - /A/g// - //c", "p"}, {"// - //a & //a //b", "gbcp"},
                {"~(//a //b) & /A/g//", "g"}, {"//a %_", "a"});
}

static void predicates_test_the_prim_that_is_reached(void **state)
{
    assert_each(state, {"//{kind:component}", "gbp"}, {"//{kind:model,subcomponent}", "gabp"},
                {"//{kind(model, strict=true)}", ""}, {"//{kind('group')}/*", "gp"}, {"//{model}", "gp"},
                {"//{model:false}", "abc"}, {"//{group}", ""}, {"/A/g//{kind:component}", "gb"},
                {"/A/{isa:Scope}/c", "c"}, {"//{isa:Gprim}", "gabcp"}, {"//{isa:Typed}", "gabcp"},
                {"//{isa(Gprim, strict=true)}", ""}, {"//{hasAPI:ShadowAPI,CollectionAPI}", "ab"},
                {"//{hasAPI(CollectionAPI, instanceName=q)}", "a"},
                {"//{hasAPI(CollectionAPI, instanceName=z)}", ""}, {"//a{specifier:def}", "a"},
                {"//{specifier:over,class}", ""}, {"//a{defined not abstract}", "a"},
                {"//{variant(v='r*')}", "c"}, {"//{kind:subcomponent or model and isa:Scope}", "a"},
                {"//{not (model or hasAPI:ShadowAPI)}", "ac"});
}

#define OTHER(expression) "uniform pathExpression collection:y:membershipExpression = \"" expression "\""

static void references_are_followed_and_cycles_end(void **state)
{
    assert_members(*state, "%/A:y //b", OTHER("//c"), "bc");
    assert_members(*state, "%:y //b", OTHER("//c %:x"), "bc");
    assert_members(*state, "// - %:y", OTHER("//c //a"), "gbp");
    assert_members(*state, "%:absent //b", "", "b");
}

static void rules_take_the_place_of_an_expression(void **state)
{
    assert_members(*state, "//a", "rel collection:x:includes = </A/Holder12>", "c");
    assert_members(*state, "//a", "rel collection:x:excludes = </A/Holder12>", "");
    assert_members(*state, "", "rel collection:x:includes = </A.collection:y>\n" OTHER("//c"), "");
}

static void expressions_are_found_among_many_bindings(void **state)
{
#define IDLE(name) "rel material:binding:collection:" name " = [</A.collection:y>, </M>]\n"
    static const char many[] =
        IDLE("a") IDLE("b") IDLE("c") IDLE("d") IDLE("e") IDLE("f") IDLE("g") IDLE("h");
    assert_members(*state, "/A/g/* /A/I//", many, "abp");
    assert_members(*state, "~/A/g// - //p", many, "c");
}

static void each_instance_follows_its_own_copy_of_an_expression(void **state)
{
    test_scene *s = test_scene_load(
        *state,
        PAINT("M", "(1, 0, 0)") "class \"Part\" {\ndef \"In\" (apiSchemas = [\"CollectionAPI:x\"]) {\n"
                                "uniform pathExpression collection:x:membershipExpression = \"T*\"\n"
                                "rel material:binding:collection:x = [<.collection:x>, </M>]\n"
                                "def Mesh \"T\" {\n" TRIANGLE_BODY "}\n}\n}\n"
                                "def \"One\" (references = </Part>; instanceable = true) {}\n"
                                "def \"Two\" (references = </Part>; instanceable = true) {}");
    assert_near(test_base_color(s, &s->triangles[0]), 1, 0, 0);
    assert_near(test_base_color(s, &s->triangles[1]), 1, 0, 0);
}

static void a_faulty_expression_holds_nothing(void **state)
{
    static const char *const cases[][2] = {{"//a (", "malformed"},        {"//a )", "malformed"},
                                           {"//a -", "malformed"},        {"//{kind:", "malformed"},
                                           {"//{kind('a}", "malformed"},  {"//a }", "malformed"},
                                           {"//a //{shiny}", "predicate"}};
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        assert_members(*state, cases[i][0], "", "");
        assert_one_warning(*state, "bad-collection", cases[i][1]);
    }
    char deep[1000] = "";
    memset(deep, '~', sizeof deep - 1);
    assert_members(*state, deep, "", "");
    assert_one_warning(*state, "bad-collection", "deeply");
}

static void references_that_double_at_each_level_are_refused(void **state)
{
    char more[4096] = "";
    for (int i = 0; i < 40; i++)
        snprintf(more + strlen(more), sizeof more - strlen(more),
                 "uniform pathExpression collection:c%d:membershipExpression = \"%%:c%d %%:c%d\"\n", i, i + 1,
                 i + 1);
    assert_members(*state, "%:c0", more, "");
    assert_one_warning(*state, "bad-collection", "64 KiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(patterns_match_whole_paths),
        SCENE_TEST(set_operators_have_their_precedence),
        SCENE_TEST(predicates_test_the_prim_that_is_reached),
        SCENE_TEST(references_are_followed_and_cycles_end),
        SCENE_TEST(rules_take_the_place_of_an_expression),
        SCENE_TEST(expressions_are_found_among_many_bindings),
        SCENE_TEST(each_instance_follows_its_own_copy_of_an_expression),
        SCENE_TEST(a_faulty_expression_holds_nothing),
        SCENE_TEST(references_that_double_at_each_level_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

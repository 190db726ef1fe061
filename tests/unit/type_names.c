/* Attribute type names. */
#include "layer/type_names.h"
#include "support/test.h"

static void a_name_gives_type_role_and_shape(void **state)
{
    sc_attribute_type type;
    assert_true(sc_type_from_name(SC_STR("point3f[]"), &type));
    assert_true(type.type == SC_TYPE_VEC3F && type.role == SC_ROLE_POINT && type.array);
    assert_true(sc_type_from_name(SC_STR("group"), &type));
    assert_true(type.type == SC_TYPE_NONE && type.role == SC_ROLE_GROUP && !type.array);
    assert_false(sc_type_from_name(SC_STR("point4f[]"), &type));
    assert_true(type.type == SC_TYPE_NONE && type.array);
    assert_false(sc_type_from_name(SC_STR("[]"), &type));
}

static void a_legacy_name_comes_back_as_the_current_one(void **state)
{
    static const char *const names[][2] = {
        {"Vec3f[]", "float3[]"}, {"Color", "color3d"}, {"Frame", "frame4d"}, {"Quath", "quath"}};
    for (size_t i = 0; i < SC_COUNT(names); i++) {
        sc_attribute_type type;
        assert_true(sc_type_from_name(sc_str_from(names[i][0]), &type));
        assert_string_equal(sc_token_text(*state, sc_type_name_token(*state, type)), names[i][1]);
    }
}

static void exactly_the_attribute_types_have_names_that_lead_back(void **state)
{
    for (sc_type t = SC_TYPE_NONE; t < SC_TYPE_COUNT; t++) {
        const char *name = sc_type_name(t, SC_ROLE_NONE);
        sc_attribute_type type;
        assert_int_equal(name != NULL,
                         (t && t <= SC_TYPE_VEC4I) || t == SC_TYPE_TIMECODE || t == SC_TYPE_PATH_EXPRESSION);
        assert_true(!name || (sc_type_from_name(sc_str_from(name), &type) && type.type == t));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_gives_type_role_and_shape),
        CONTEXT_TEST(a_legacy_name_comes_back_as_the_current_one),
        cmocka_unit_test(exactly_the_attribute_types_have_names_that_lead_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

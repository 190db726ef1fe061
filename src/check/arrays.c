/* Looking through an array for an element that cannot be right. */
#include "check/checker.h"

static size_t first_not_finite(const sc_value *value)
{
    const sc_type_info *type = sc_type_describe((sc_type)value->type);
    size_t count = (size_t)value->count * type->components, at = 0;
    if (type->scalar == SC_TYPE_FLOAT) {
        for (const float *floats = sc_value_data(value); at < count && isfinite(floats[at]);)
            at++;
    } else if (type->scalar == SC_TYPE_DOUBLE || type->scalar == SC_TYPE_HALF) {
        while (at < count && isfinite(sc_value_component(value, at)))
            at++;
    } else {
        return value->count;
    }
    return at / type->components;
}

bool sc_check_finite(sc_checker *c, sc_fault fault, sc_token attribute, const sc_value *value)
{
    size_t at = first_not_finite(value);
    if (at < value->count)
        sc_checker_report(c, fault, sc_checker_blame(c, attribute), "element %zu is not finite", at);
    return at == value->count;
}

bool sc_check_indices(sc_checker *c, sc_fault fault, sc_token attribute, sc_ints indices, size_t limit,
                      const char *things)
{
    size_t at = 0;
    while (at < indices.count && indices.data[at] >= 0 && (size_t)indices.data[at] < limit)
        at++;
    if (at < indices.count)
        sc_checker_report(c, fault, sc_checker_blame(c, attribute),
                          "element %zu is %d, but the number of %s is %zu", at, (int)indices.data[at], things,
                          limit);
    return at == indices.count;
}

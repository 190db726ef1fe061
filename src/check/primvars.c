/* Primvars, with `normals` and `widths`: their interpolation, length, indices and numbers. */
#include "check/checker.h"

enum { VALUES, INDICES, BASIS, ATTRIBUTE_COUNT };

typedef struct primvar_test {
    sc_test test; /* first */
    sc_token interpolation;
    uint64_t element_size;
} primvar_test;

static const sc_token interpolations[] = {SC_T_constant, SC_T_uniform, SC_T_vertex, SC_T_varying,
                                          SC_T_faceVarying};

/* The array that has an element for each of the primvar's; 0 where no array does. */
static sc_token basis_of(const sc_prim *prim, sc_token interpolation)
{
    if (interpolation == SC_T_constant)
        return 0;
    if (prim->type == SC_T_Mesh)
        return interpolation == SC_T_uniform       ? SC_T_faceVertexCounts
               : interpolation == SC_T_faceVarying ? SC_T_faceVertexIndices
                                                   : SC_T_points;
    if (sc_prim_is_a(prim, SC_T_Curves))
        return interpolation == SC_T_uniform  ? SC_T_curveVertexCounts
               : interpolation == SC_T_vertex ? SC_T_points
                                              : 0;
    if (interpolation == SC_T_uniform)
        return 0;
    return prim->type == SC_T_PointInstancer ? SC_T_protoIndices
           : prim->type == SC_T_Points       ? SC_T_points
                                             : 0;
}

/* The length often gives the right interpolation away. */
static void suggest_interpolation(sc_checker *c, sc_finding *finding, uint64_t length)
{
    for (size_t i = 0; finding && i < SC_COUNT(interpolations); i++) {
        sc_token basis = basis_of(c->at.prim, interpolations[i]);
        if ((basis || i == 0) && length == (basis ? sc_checker_value(c, basis).count : 1)) {
            sc_checker_suggest(c, finding, "interpolation = \"", sc_checker_text(c, interpolations[i]), "\"");
            return;
        }
    }
}

static bool is_drawn(sc_token name)
{
    return name == SC_T_primvars_st || name == SC_T_primvars_normals || name == SC_T_primvars_displayColor ||
           name == SC_T_primvars_displayOpacity;
}

static void check_length(sc_checker *c, const primvar_test *p, sc_token measured, uint64_t length)
{
    sc_token basis = p->test.attributes[BASIS];
    sc_finding *finding = NULL;
    if (basis) {
        uint64_t elements = sc_checker_value(c, basis).count, needed = elements * p->element_size;
        /* Programs differ on whether an index stands for one value or for `elementSize` of them. */
        if (length != needed && (measured == p->test.attributes[VALUES] || length != elements))
            finding = sc_checker_report(
                c, SC_ERROR("bad-primvar", "Give it a value for each element, or correct its interpolation."),
                sc_checker_blame(c, measured), "its length is %llu, but %s interpolation needs %llu",
                (unsigned long long)length, sc_checker_text(c, p->interpolation), (unsigned long long)needed);
    } else if (p->interpolation == SC_T_constant && length > p->element_size &&
               is_drawn(p->test.attributes[VALUES])) {
        finding =
            sc_checker_report(c, SC_WARNING("bad-primvar", "Give it one value, or another interpolation."),
                              sc_checker_blame(c, measured),
                              "its length is %llu, but constant interpolation uses only the first value",
                              (unsigned long long)length);
    }
    suggest_interpolation(c, finding, length / p->element_size);
}

static void test_primvar(sc_checker *c, const sc_test *test)
{
    const sc_token *names = test->attributes;
    sc_value values = sc_checker_value(c, names[VALUES]);
    sc_ints indices = sc_checker_ints(c, names[INDICES]);
    if (!values.count && !indices.count)
        return;
    check_length(c, (const primvar_test *)test, names[indices.count ? INDICES : VALUES],
                 indices.count ? indices.count : values.count);
    if (values.type)
        sc_check_indices(c, SC_ERROR("bad-primvar", "Keep each index below the number of values."),
                         names[INDICES], indices, values.count, "values");
    sc_check_finite(c, SC_WARNING("not-finite", "Replace the NaN or infinity with a number."), names[VALUES],
                    &values);
}

static bool is_interpolation(sc_checker *c, sc_token name, sc_token interpolation)
{
    for (size_t i = 0; i < SC_COUNT(interpolations); i++)
        if (interpolation == interpolations[i])
            return true;
    sc_finding *finding = sc_checker_report(
        c, SC_ERROR("bad-primvar", "Use constant, uniform, vertex, varying or faceVarying."),
        sc_checker_blame(c, name), "\"%s\" is not an interpolation", sc_checker_text(c, interpolation));
    sc_guess guess = {.checker = c, .wrong = sc_token_str(c->context, interpolation)};
    for (size_t i = 0; finding && i < SC_COUNT(interpolations); i++)
        sc_guess_consider(&guess, interpolations[i]);
    sc_checker_suggest(c, finding, "\"", sc_checker_text(c, guess.best), "\"");
    return false;
}

static void check_primvar(sc_checker *c, sc_token name, bool built_in)
{
    const sc_prim *prim = c->at.prim;
    sc_token interpolation = sc_value_token(c->context, sc_property_metadata(prim, name, SC_T_interpolation));
    if (!interpolation)
        interpolation = built_in ? SC_T_vertex : SC_T_constant;
    if (!sc_has_authored_value(&c->reader, prim, name) || !is_interpolation(c, name, interpolation))
        return;
    double size = sc_value_number(sc_property_metadata(prim, name, SC_T_elementSize), 1);
    if (!(size >= 1 && size <= INT32_MAX)) {
        sc_checker_report(c, SC_ERROR("bad-primvar", "Give an elementSize of at least 1."),
                          sc_checker_blame(c, name), "its elementSize is not positive");
        return;
    }
    sc_token indices =
        built_in ? 0 : sc_token_join(c->context, sc_token_str(c->context, name), SC_STR(":indices"));
    const sc_token names[ATTRIBUTE_COUNT] = {name, indices, basis_of(prim, interpolation)};
    primvar_test p = {{test_primvar, names, ATTRIBUTE_COUNT, sc_map_key(interpolation, (uint32_t)size)},
                      interpolation,
                      (uint64_t)size};
    sc_checker_run(c, &p.test);
}

void sc_check_primvars(sc_checker *c)
{
    const sc_prim *prim = c->at.prim;
    if (!sc_prim_is_a(prim, SC_T_Gprim) && prim->type != SC_T_PointInstancer)
        return;
    for (uint32_t i = 0; i < prim->index.count; i++) {
        sc_spec_list specs = sc_spec_members(prim->index.opinions[i].spec, SC_PROPERTIES);
        for (uint32_t k = 0; k < specs.count; k++) {
            sc_token name = specs.items[k]->name;
            sc_str text = sc_token_str(c->context, name);
            bool built_in = name == SC_T_normals || name == SC_T_widths;
            if ((built_in ||
                 (sc_str_starts(text, SC_STR("primvars:")) && !sc_str_ends(text, SC_STR(":indices")))) &&
                sc_property_spec(prim, name) == specs.items[k])
                check_primvar(c, name, built_in);
        }
    }
}

/* What a prim says it is: its type, the types of its properties, and the variants that it selects. */
#include "check/checker.h"
#include "layer/type_names.h"

/* A type that is merely unknown may be a plug-in's, so only one that is near a standard type is a finding. */
static void check_type(sc_checker *c)
{
    sc_token type = c->at.prim->type;
    if (!type || sc_definitions_know(&c->stage->definitions, type))
        return;
    uint64_t *known = sc_checker_recall(c, SC_TOPIC_TYPE, type);
    if (known && !*known) {
        sc_guess guess = {.checker = c, .wrong = sc_token_str(c->context, type)};
        sc_spec_list schemas = sc_spec_members(&c->stage->definitions.layer->root, SC_CHILDREN);
        for (uint32_t i = 0; i < schemas.count; i++)
            if (sc_value_token(c->context, sc_spec_field(schemas.items[i], SC_T_typeName)) == SC_T_Concrete)
                sc_guess_consider(&guess, schemas.items[i]->name);
        *known = guess.best && guess.distance <= 1 ? guess.best : type;
    }
    if (!known || *known == type)
        return;
    const char *meant = sc_checker_text(c, (sc_token)*known);
    sc_finding *finding = sc_checker_report(c, SC_WARNING("unknown-type", NULL), sc_checker_blame(c, 0),
                                            "no standard schema is named %s", sc_checker_text(c, type));
    sc_checker_suggest(c, finding, "", meant, "");
}

static const char *type_of(const sc_checker *c, const sc_spec *property)
{
    return property->type == SC_SPEC_RELATIONSHIP
               ? "rel"
               : sc_value_str(c->context, sc_spec_field(property, SC_T_typeName)).data;
}

/* Roles may differ: float3 serves for point3f. */
static bool hold_the_same(const char *a, const char *b)
{
    sc_attribute_type x, y;
    return a == b || !*a ||
           (sc_type_from_name(sc_str_from(a), &x) == sc_type_from_name(sc_str_from(b), &y) &&
            x.type == y.type && x.array == y.array);
}

static void check_property(sc_checker *c, const sc_layer *layer, const sc_spec *spec)
{
    const sc_prim *prim = c->at.prim;
    const sc_spec *defined = sc_definition_property(prim->definition, spec->name);
    const sc_spec *strongest = prim->index.count > 1 ? sc_property_spec(prim, spec->name) : spec;
    bool conflicts = strongest->type != spec->type;
    if (!conflicts && (!defined || hold_the_same(type_of(c, spec), type_of(c, defined))))
        return;
    sc_blame blame = {layer, spec, sc_path_property(c->context, c->at.path, spec->name)};
    if (conflicts) {
        sc_checker_report(c,
                          SC_ERROR("property-conflict",
                                   "Make it an attribute in every layer, or a relationship in every layer."),
                          blame, "it is declared `%s` here, but `%s` by a stronger opinion", type_of(c, spec),
                          type_of(c, strongest));
    } else {
        sc_finding *finding = sc_checker_report(
            c, SC_WARNING("wrong-type", NULL), blame,
            "it is declared `%s`, which is not its schema's type, so some programs ignore it",
            type_of(c, spec));
        sc_checker_suggest(c, finding, "`", type_of(c, defined), "`");
    }
}

static sc_blame blame_selection(const sc_checker *c, const sc_variant_set *set)
{
    const sc_index *index = &c->at.prim->index;
    for (const sc_opinion *o = index->opinions; o < index->opinions + index->count; o++) {
        const sc_value *field =
            sc_spec_typed_field(o->spec, SC_T_variantSelection, SC_TYPE_VARIANT_SELECTIONS);
        for (uint32_t i = 0; field && i < field->count; i++)
            if (((const sc_variant_selection *)field->data)[i].set == set->name)
                return (sc_blame){sc_opinion_layer(index, o), o->spec, c->at.path};
    }
    return sc_checker_blame(c, 0);
}

static void check_selection(sc_checker *c, const sc_variant_set *set)
{
    if (!set->selection || !set->choices.count)
        return;
    for (uint32_t i = 0; i < set->choices.count; i++)
        if (set->choices.items[i].key == set->selection)
            return;
    sc_finding *finding =
        sc_checker_report(c, SC_WARNING("missing-variant", "Select one of the set's variants."),
                          blame_selection(c, set), "the variant set \"%s\" has no variant \"%s\"",
                          sc_checker_text(c, set->name), sc_checker_text(c, set->selection));
    sc_guess guess = {.checker = c, .wrong = sc_token_str(c->context, set->selection)};
    for (uint32_t i = 0; finding && i < set->choices.count; i++)
        sc_guess_consider(&guess, (sc_token)set->choices.items[i].key);
    sc_checker_suggest(c, finding, "\"", sc_checker_text(c, guess.best), "\"");
}

void sc_check_declarations(sc_checker *c)
{
    const sc_index *index = &c->at.prim->index;
    check_type(c);
    for (const sc_opinion *o = index->opinions; o < index->opinions + index->count; o++) {
        sc_spec_list specs = sc_spec_members(o->spec, SC_PROPERTIES);
        for (uint32_t i = 0; i < specs.count; i++)
            check_property(c, sc_opinion_layer(index, o), specs.items[i]);
    }
    const sc_variant_set *sets;
    size_t count =
        c->at.prim->flags & SC_PRIM_UNLOADED ? 0 : sc_prim_variant_sets(&c->reader, c->at.prim, &sets);
    for (size_t i = 0; i < count; i++)
        check_selection(c, &sets[i]);
}

/* Relationships and connections that lead nowhere. */
#include "check/checker.h"
#include "schema/program.h"

typedef enum use { RELATIONSHIP, CONNECTION, BINDING, PROTOTYPES } use;

/* The nearest prim at or above the path. */
static sc_prim_at nearest_prim(const sc_checker *c, sc_path path)
{
    sc_prim_at at = {0};
    for (; path && !at.prim; path = sc_path_parent(c->context, path))
        at = sc_stage_find(c->stage, path);
    return at;
}

static bool has_broken_arc(sc_checker *c, const sc_prim *prim)
{
    for (; prim; prim = prim->parent) {
        for (uint32_t i = 0; i < prim->index.count; i++) {
            const uint64_t *broken =
                sc_checker_recall(c, SC_TOPIC_BROKEN_ARC, (uintptr_t)prim->index.opinions[i].spec);
            if (broken && *broken)
                return true;
        }
    }
    return false;
}

bool sc_checker_leaves_out(sc_checker *c, sc_path prim)
{
    const sc_prim *nearest = nearest_prim(c, prim).prim;
    return nearest && ((nearest->flags & SC_PRIM_UNLOADED) ||
                       !sc_scope_includes(c->context, &c->stage->scope, prim) || has_broken_arc(c, nearest));
}

typedef enum flaw { SOUND, NO_PRIM, INACTIVE, NO_PROPERTY, NO_MATERIAL } flaw;

static flaw flaw_of(const sc_checker *c, sc_path target, use purpose)
{
    sc_path owner = sc_path_prim(c->context, target);
    sc_prim_at nearest = nearest_prim(c, owner);
    if (!nearest.prim)
        return SOUND;
    if (nearest.path != owner)
        return nearest.prim->flags & SC_PRIM_ACTIVE ? NO_PRIM : INACTIVE;
    if (target == owner)
        return purpose == BINDING && !sc_prim_is_a(nearest.prim, SC_T_Material) ? NO_MATERIAL : SOUND;
    bool exists = sc_prim_has_property(nearest.prim, sc_path_name(c->context, target)) ||
                  (purpose == CONNECTION && sc_has_builtin_port(&c->reader, nearest.prim, target));
    return exists || !sc_path_is(c->context, target, SC_PATH_PROPERTY) ? SOUND : NO_PROPERTY;
}

static bool lists_name(const sc_checker *c, const sc_value *targets, sc_token name)
{
    const sc_list_op *op = targets->data;
    for (size_t part = 0; part < SC_LIST_DELETED; part++)
        for (uint32_t i = 0; i < op->counts[part]; i++)
            if (sc_path_name(c->context, ((const sc_path *)op->items[part])[i]) == name)
                return true;
    return false;
}

/* Arcs change a target's prefix, so its last name tells which opinion it came from. */
static sc_blame blame_target(const sc_checker *c, sc_token property, sc_token field, sc_path target)
{
    const sc_index *index = &c->at.prim->index;
    sc_blame blame = sc_checker_blame(c, property);
    for (const sc_opinion *o = index->opinions; o < index->opinions + index->count; o++) {
        const sc_spec *spec = sc_opinion_property(index, o, property);
        const sc_value *targets = spec ? sc_spec_typed_field(spec, field, SC_TYPE_PATH_LIST_OP) : NULL;
        if (targets && lists_name(c, targets, sc_path_name(c->context, target)))
            return (sc_blame){sc_opinion_layer(index, o), spec, blame.path};
    }
    return blame;
}

/* A reader can do without a loose end, an output that is not declared, or a part that was switched off. */
static sc_fault fault_for(use purpose, flaw found)
{
    static const char *const codes[] = {"dangling-target", "dangling-connection", "dangling-binding",
                                        "dangling-target"};
    static const char *const mends[] = {
        [NO_PRIM] = "Correct the path, define the prim, or remove the target.",
        [INACTIVE] = "Activate the prim above the target, or remove the target.",
        [NO_PROPERTY] = "Declare the property on that prim, or correct its name.",
        [NO_MATERIAL] = "Bind a prim of type Material.",
    };
    bool harmless =
        purpose == RELATIONSHIP || found == INACTIVE || (purpose == CONNECTION && found == NO_PROPERTY);
    return (sc_fault){found == NO_MATERIAL ? "bad-binding" : codes[purpose],
                      harmless ? SCRIM_SEVERITY_WARNING : SCRIM_SEVERITY_ERROR, mends[found]};
}

static void report(sc_checker *c, sc_blame blame, use purpose, sc_path target, uint32_t faulty)
{
    static const char *const nouns[] = {"target", "source", "binding's target", "prototype"};
    static const char *const verdicts[] = {[NO_PRIM] = "does not exist",
                                           [INACTIVE] = "lies under an inactive prim",
                                           [NO_PROPERTY] = "is not a property of that prim",
                                           [NO_MATERIAL] = "is not a Material"};
    flaw found = flaw_of(c, target, purpose);
    sc_text more;
    sc_text_init(&more, c->context);
    if (faulty > 1)
        sc_text_format(&more, " (the first of %u faulty targets)", faulty);
    sc_finding *finding =
        sc_checker_report(c, fault_for(purpose, found), blame, "the %s <%s> %s%s", nouns[purpose],
                          sc_path_text(c->context, target), verdicts[found], sc_text_str(&more).data);
    sc_text_release(&more);
    if (finding && (found == NO_PRIM || found == NO_PROPERTY))
        sc_checker_suggest(c, finding, "<", sc_guess_stage_path(c, target), ">");
}

static bool has_api(const sc_prim *prim, sc_token schema)
{
    for (uint32_t i = 0; prim->definition && i < prim->definition->applied.count; i++)
        if (prim->definition->applied.items[i].key == schema)
            return true;
    return false;
}

static void check_binding(sc_checker *c, sc_token name, uint32_t targets)
{
    bool by_collection =
        sc_str_starts(sc_token_str(c->context, name), SC_STR("material:binding:collection:"));
    if (targets != (by_collection ? 2 : 1))
        sc_checker_report(c, SC_ERROR("bad-binding", NULL), sc_checker_blame(c, name),
                          "the binding has %u target%s, but needs %s", targets, targets == 1 ? "" : "s",
                          by_collection ? "a collection and a material" : "one");
    if (!has_api(c->at.prim, SC_T_MaterialBindingAPI) && !sc_checker_leaves_out(c, c->at.path))
        sc_checker_report(c,
                          SC_WARNING("missing-api-schema",
                                     "Add `prepend apiSchemas = [\"MaterialBindingAPI\"]` to the prim."),
                          sc_checker_blame(c, name),
                          "the prim lacks MaterialBindingAPI, so some programs ignore its binding");
}

static use use_of(const sc_checker *c, const sc_spec *property)
{
    if (property->type == SC_SPEC_ATTRIBUTE)
        return CONNECTION;
    if (property->name == SC_T_material_binding ||
        sc_str_starts(sc_token_str(c->context, property->name), SC_STR("material:binding:")))
        return BINDING;
    return property->name == SC_T_prototypes && c->at.prim->type == SC_T_PointInstancer ? PROTOTYPES
                                                                                        : RELATIONSHIP;
}

void sc_check_targets(sc_checker *c, const sc_spec *strongest)
{
    sc_token field = strongest->type == SC_SPEC_ATTRIBUTE ? SC_T_connectionPaths : SC_T_targetPaths;
    if (!sc_property_metadata(c->at.prim, strongest->name, field))
        return;
    use purpose = use_of(c, strongest);
    sc_list targets = sc_property_targets(&c->reader, c->at, strongest->name);
    if (purpose == BINDING && targets.count)
        check_binding(c, strongest->name, targets.count);
    sc_path first = 0;
    uint32_t faulty = 0;
    for (uint32_t i = 0; i < targets.count; i++) {
        sc_path target = (sc_path)targets.items[i].key;
        if (flaw_of(c, target, purpose) != SOUND &&
            !sc_checker_leaves_out(c, sc_path_prim(c->context, target)) && !faulty++)
            first = target;
    }
    if (!faulty)
        return;
    sc_blame blame = blame_target(c, strongest->name, field, first);
    if (sc_checker_is_new(c, SC_TOPIC_TARGETS, (uintptr_t)blame.spec))
        report(c, blame, purpose, first, faulty);
}

#include "schema/binding.h"

typedef struct binding {
    sc_path material, collection;
    bool preview, strong;
} binding;

struct sc_binding_scope {
    const sc_binding_scope *outer;
    uint32_t count;
    binding items[];
};

#define COLLECTION_PREFIX SC_STR("material:binding:collection:")

static void add_rel(const sc_reader *reader, const sc_prim *prim, sc_binding_rel rel, sc_binding_rels *rels)
{
    const sc_spec *spec = sc_property_spec(prim, rel.name);
    if (!spec || spec->type != SC_SPEC_RELATIONSHIP)
        return;
    const sc_value *strength = sc_property_metadata(prim, rel.name, SC_T_bindMaterialAs);
    rel.strong = sc_value_token(reader->stage->context, strength) == SC_T_strongerThanDescendants;
    rels->items[rels->count++] = rel;
}

/* Takes "material:binding:collection:NAME" and "material:binding:collection:preview:NAME". */
static void add_collection_rel(const sc_reader *reader, const sc_prim *prim, sc_token name,
                               sc_binding_rels *rels)
{
    sc_str text = sc_token_str(reader->stage->context, name), purpose = SC_STR("preview:");
    if (!sc_str_starts(text, COLLECTION_PREFIX))
        return;
    text = sc_str_slice(text, COLLECTION_PREFIX.size, text.size);
    bool preview = sc_str_starts(text, purpose);
    text = sc_str_slice(text, preview ? purpose.size : 0, text.size);
    if (!memchr(text.data, ':', text.size))
        add_rel(reader, prim, (sc_binding_rel){name, preview, .by_collection = true}, rels);
}

sc_binding_rels sc_binding_rels_read(const sc_reader *reader, const sc_prim *prim, sc_arena *arena)
{
    const scrim_context *context = reader->stage->context;
    if (!sc_has_property_in(context, prim, SC_STR("material:binding")))
        return (sc_binding_rels){0};
    sc_list names = sc_has_property_in(context, prim, COLLECTION_PREFIX) ? sc_prim_properties(reader, prim)
                                                                         : (sc_list){0};
    sc_binding_rels rels = {SC_ARRAY(arena, sc_binding_rel, (size_t)names.count + 2), 0};
    if (!rels.items)
        return rels;
    add_rel(reader, prim, (sc_binding_rel){.name = SC_T_material_binding_preview, .preview = true}, &rels);
    add_rel(reader, prim, (sc_binding_rel){.name = SC_T_material_binding}, &rels);
    for (uint32_t i = 0; i < names.count; i++)
        add_collection_rel(reader, prim, (sc_token)names.items[i].key, &rels);
    return rels;
}

/* Its material is 0 unless the relationship has the targets that its kind needs. */
static binding read_binding(const sc_reader *reader, sc_collections *collections, sc_prim_at at,
                            sc_binding_rel rel)
{
    const scrim_context *context = reader->stage->context;
    binding result = {.preview = rel.preview, .strong = rel.strong};
    sc_list targets = sc_forwarded_targets(reader, at, rel.name);
    if (targets.count == (rel.by_collection ? 2 : 1))
        for (uint32_t i = 0; i < targets.count; i++) {
            sc_path target = (sc_path)targets.items[i].key;
            *(sc_path_is(context, target, SC_PATH_PRIM) ? &result.material : &result.collection) = target;
        }
    if (rel.by_collection && !sc_collection_load(collections, reader, result.collection))
        result.material = 0;
    if (targets.count && !result.material)
        sc_warn(reader->diagnostics, "bad-binding", sc_place_at(at.path), "%s must name %s, so it is ignored",
                sc_token_text(context, rel.name),
                rel.by_collection ? "an applied collection and a material" : "one material");
    return result;
}

const sc_binding_scope *sc_binding_scope_enter(const sc_reader *reader, sc_collections *collections,
                                               const sc_binding_scope *outer, sc_prim_at at,
                                               sc_binding_rels rels, sc_arena *arena)
{
    sc_binding_scope *scope =
        rels.count ? sc_arena_alloc(arena, sizeof *scope + rels.count * sizeof(binding)) : NULL;
    if (!scope)
        return outer;
    scope->outer = outer;
    scope->count = 0;
    for (uint32_t i = 0; i < rels.count; i++) {
        binding item = read_binding(reader, collections, at, rels.items[i]);
        if (item.material)
            scope->items[scope->count++] = item;
    }
    return scope;
}

static sc_path bound_for_purpose(const scrim_context *context, const sc_collections *collections,
                                 const sc_binding_scope *scope, sc_path prim, bool preview)
{
    sc_path material = 0;
    for (; scope; scope = scope->outer) {
        /* Once this prim's direct binding has won, even its weak collection bindings beat that. */
        bool bound_below = material != 0;
        for (const binding *b = scope->items; b < scope->items + scope->count; b++) {
            if (b->preview != preview || (bound_below && !b->strong))
                continue;
            if (!b->collection) {
                material = b->material;
                bound_below = false;
            } else if (sc_collection_includes(context, collections, b->collection, prim)) {
                material = b->material;
                break;
            }
        }
    }
    return material;
}

sc_path sc_bound_material(const scrim_context *context, const sc_collections *collections,
                          const sc_binding_scope *scope, sc_path prim)
{
    sc_path material = bound_for_purpose(context, collections, scope, prim, true);
    return material ? material : bound_for_purpose(context, collections, scope, prim, false);
}

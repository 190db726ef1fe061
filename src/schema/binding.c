#include "schema/binding.h"

/* A prim with more bindings than this has its collections indexed. */
enum { FEW_BINDINGS = 8 };

typedef struct binding {
    sc_path material, collection;
    bool preview, strong;
} binding;

struct sc_binding_scope {
    const sc_binding_scope *outer;
    sc_path prim;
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
static void add_collection_rel(const sc_reader *reader, const sc_prim *prim, sc_token name, sc_str purpose,
                               sc_binding_rels *rels)
{
    sc_str text = sc_token_str(reader->stage->context, name);
    if (!sc_str_starts(text, COLLECTION_PREFIX))
        return;
    text = sc_str_slice(text, COLLECTION_PREFIX.size, text.size);
    bool preview = sc_str_starts(text, purpose) && text.data[purpose.size] == ':';
    text = sc_str_slice(text, preview ? purpose.size + 1 : 0, text.size);
    if (!memchr(text.data, ':', text.size))
        add_rel(reader, prim, (sc_binding_rel){name, preview, .by_collection = true}, rels);
}

sc_binding_rels sc_binding_rels_for(const sc_reader *reader, const sc_prim *prim, sc_token binding_name,
                                    sc_arena *arena)
{
    const scrim_context *context = reader->stage->context;
    if (!sc_has_property_in(context, prim, SC_STR("material:binding")))
        return (sc_binding_rels){0};
    sc_list names = sc_has_property_in(context, prim, COLLECTION_PREFIX) ? sc_prim_properties(reader, prim)
                                                                         : (sc_list){0};
    sc_binding_rels rels = {SC_ARRAY(arena, sc_binding_rel, (size_t)names.count + 2), 0};
    if (!rels.items)
        return rels;
    add_rel(reader, prim, (sc_binding_rel){.name = binding_name, .preview = true}, &rels);
    add_rel(reader, prim, (sc_binding_rel){.name = SC_T_material_binding}, &rels);
    sc_str purpose = sc_token_str(context, binding_name);
    purpose = sc_str_slice(purpose, SC_MIN(SC_STR("material:binding:").size, purpose.size), purpose.size);
    for (uint32_t i = 0; i < names.count; i++)
        add_collection_rel(reader, prim, (sc_token)names.items[i].key, purpose, &rels);
    return rels;
}

sc_binding_rels sc_binding_rels_read(const sc_reader *reader, const sc_prim *prim, sc_arena *arena)
{
    return sc_binding_rels_for(reader, prim, SC_T_material_binding_preview, arena);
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

/* Each list comes out in the order of the bindings. */
static void index_collections(scrim_context *context, sc_collections *collections,
                              const sc_binding_scope *scope)
{
    sc_map_value *indexed = sc_map_insert(context, &collections->lists, sc_map_key(scope->prim, 0));
    if (!indexed || indexed->number++)
        return;
    for (uint32_t i = scope->count; i-- > 0 && scope->items[i].collection;)
        sc_collection_file(context, collections, scope->prim, scope->items[i].collection, i);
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
    scope->prim = at.path;
    scope->count = 0;
    for (uint32_t i = 0; i < rels.count; i++) {
        binding item = read_binding(reader, collections, at, rels.items[i]);
        if (item.material)
            scope->items[scope->count++] = item;
    }
    if (scope->count > FEW_BINDINGS)
        index_collections(reader->stage->context, collections, scope);
    return scope;
}

typedef struct query {
    const sc_reader *reader;
    const sc_collections *collections;
    sc_path prim;
    bool preview;
    bool bound_below; /* so only a strong binding counts */
} query;

static bool applies(const query *q, const binding *b)
{
    return b->preview == q->preview && (b->strong || !q->bound_below) &&
           (!b->collection || sc_collection_includes(q->reader, q->collections, b->collection, q->prim));
}

/* The first collection binding that applies, from `first` on; the scope's count if none does. */
static uint32_t first_collection(const query *q, const sc_binding_scope *scope, uint32_t first)
{
    if (scope->count <= FEW_BINDINGS) {
        while (first < scope->count && !applies(q, &scope->items[first]))
            first++;
        return first;
    }
    uint32_t best = scope->count;
    for (sc_path path = q->prim; path; path = sc_path_parent(q->reader->stage->context, path))
        for (const sc_link *link = sc_collections_filed(q->collections, scope->prim, path);
             link && link->number < best; link = sc_collections_link(q->collections, link->next))
            if (applies(q, &scope->items[link->number]))
                best = link->number;
    return best;
}

static sc_path bound_for_purpose(query q, const sc_binding_scope *scope)
{
    sc_path material = 0;
    for (; scope; scope = scope->outer) {
        uint32_t i = 0;
        q.bound_below = material != 0;
        for (; i < scope->count && !scope->items[i].collection; i++)
            if (applies(&q, &scope->items[i])) {
                material = scope->items[i].material;
                q.bound_below = false; /* even a weak collection binding beats a direct one beside it */
            }
        i = first_collection(&q, scope, i);
        if (i < scope->count)
            material = scope->items[i].material;
    }
    return material;
}

sc_path sc_bound_material(const sc_reader *reader, const sc_collections *collections,
                          const sc_binding_scope *scope, sc_path prim)
{
    sc_path material = bound_for_purpose((query){reader, collections, prim, .preview = true}, scope);
    return material ? material
                    : bound_for_purpose((query){reader, collections, prim, .preview = false}, scope);
}

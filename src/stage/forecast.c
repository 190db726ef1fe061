#include "stage/forecast.h"

typedef struct forecast {
    sc_composer *composer;
    uint64_t most;
    uint64_t in_prototypes;
    sc_map descendants; /* how many, by the specs that give the children */
    sc_map prototypes;
    sc_arena arena;
} forecast;

static uint64_t family_key(const sc_index *index)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < index->count; i++)
        if (sc_spec_members(index->opinions[i].spec, SC_CHILDREN).count)
            hash = sc_hash_mix(hash, (uintptr_t)index->opinions[i].spec);
    return hash >> 1;
}

static bool add_arcs(sc_composer *composer, const sc_index *parent, sc_index *child)
{
    sc_payload_state payload;
    while (!child->graph && !sc_index_add_arcs(composer, parent, child, &payload)) {
        if (sc_composer_failed(composer))
            return false;
        composer->status = sc_layer_set_load(composer->layers, composer->error);
    }
    return true;
}

static uint64_t count_descendants(forecast *f, const sc_index *index);

static void count_prototype(forecast *f, const sc_index *instance, sc_digest key)
{
    sc_map_value *seen = sc_map_insert(f->composer->context, &f->prototypes, key.low >> 1);
    sc_index prototype;
    if (seen && !seen->number++ && sc_index_prototype(f->composer, instance, &prototype)) {
        uint64_t count = count_descendants(f, &prototype);
        f->in_prototypes += count;
    }
}

static uint64_t count_children(forecast *f, const sc_index *parent)
{
    sc_children children;
    if (!sc_index_children(f->composer, parent, &children))
        return 0;
    sc_index *items = sc_arena_copy(&f->arena, children.items, children.count, sizeof *items);
    uint64_t total = children.count;
    for (uint32_t i = 0; items && i < children.count && total + f->in_prototypes <= f->most; i++) {
        sc_digest key;
        if (!add_arcs(f->composer, parent, &items[i]))
            break;
        if (!sc_index_is_active(&items[i]))
            continue;
        if (sc_index_instance_key(f->composer, &items[i], &key))
            count_prototype(f, &items[i], key);
        else
            total += count_descendants(f, &items[i]);
    }
    return total;
}

static uint64_t count_descendants(forecast *f, const sc_index *index)
{
    scrim_context *context = f->composer->context;
    uint64_t key = family_key(index);
    const sc_map_value *known = sc_map_find(&f->descendants, key);
    if (known || !key || sc_path_depth(context, index->path) >= context->limits[SCRIM_LIMIT_NESTING])
        return known ? known->number : 0;
    uint64_t total = count_children(f, index);
    sc_map_value *place = sc_map_insert(context, &f->descendants, key);
    if (place)
        place->number = total;
    return total;
}

uint64_t sc_forecast_prims(sc_composer *composer, const sc_index *root, uint64_t most)
{
    forecast f = {.composer = composer, .most = most, .arena = SC_ARENA(composer->context)};
    uint64_t total = count_descendants(&f, root);
    sc_map_release(composer->context, &f.descendants);
    sc_map_release(composer->context, &f.prototypes);
    sc_arena_release(&f.arena);
    return total + f.in_prototypes;
}

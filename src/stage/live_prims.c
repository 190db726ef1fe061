#include "stage/live_prims.h"

static void start(sc_composition *made, sc_prim *prim, sc_index index)
{
    sc_composer *composer = &made->composer;
    if (index.graph) {
        sc_holding *before = sc_composer_hold(composer, &sc_live(prim)->holding);
        if (!(index.opinions =
                  sc_composer_keep_copy(composer, index.opinions, index.count, sizeof(sc_opinion))))
            index.count = 0;
        sc_composer_hold(composer, before);
    }
    *prim = (sc_prim){.parent = prim->parent,
                      .next_sibling = prim->next_sibling,
                      .index = index,
                      .name = sc_path_name(composer->context, index.path)};
    sc_live(prim)->pending = true;
}

sc_prim *sc_live_prim_create(sc_composition *made, sc_prim *parent, sc_index index)
{
    sc_live_prim *live = sc_alloc(made->composer.context, sizeof *live);
    if (!live)
        return NULL;
    *live = (sc_live_prim){.prim.parent = parent};
    start(made, &live->prim, index);
    return &live->prim;
}

void sc_live_prim_link(sc_prim *prim, sc_prim *after)
{
    sc_prim *first = prim->parent->first_child;
    sc_prim **link = after ? &after->next_sibling : &prim->parent->first_child;
    sc_live(prim)->previous = after ? after : first ? sc_live(first)->previous : prim;
    prim->next_sibling = *link;
    *link = prim;
    sc_live(prim->next_sibling ? prim->next_sibling : prim->parent->first_child)->previous = prim;
}

void sc_live_prim_append(sc_prim *prim)
{
    const sc_prim *first = prim->parent->first_child;
    sc_live_prim_link(prim, first ? sc_live(first)->previous : NULL);
}

void sc_live_prim_unlink(sc_prim *prim)
{
    sc_prim *previous = sc_live(prim)->previous, *next = prim->next_sibling;
    if (!previous)
        return;
    sc_prim *first = prim->parent->first_child;
    sc_live(next ? next : first)->previous = previous;
    *(prim == first ? &prim->parent->first_child : &previous->next_sibling) = next;
    sc_live(prim)->previous = prim->next_sibling = NULL;
}

void sc_live_prototype_join(sc_live_prototype *prototype, sc_prim *instance)
{
    sc_live_prim *live = sc_live(instance);
    live->prototype = prototype;
    if ((live->next_instance = prototype->instances))
        live->next_instance->previous_instance = live;
    prototype->instances = live;
}

uint64_t sc_live_family_hash(const sc_prim *parent)
{
    uint64_t hash = 0;
    for (const sc_prim *prim = parent->first_child; prim; prim = prim->next_sibling) {
        const sc_live_prototype *prototype = sc_live(prim)->prototype;
        hash =
            sc_hash_mix(hash + prim->name, prototype ? prototype->shared.key.low : sc_live_family_hash(prim));
        hash = sc_hash_mix(hash, sc_prim_opinions_hash(prim));
    }
    return hash;
}

static void orphan(sc_composition *made, sc_live_prototype *prototype)
{
    if (!prototype->listed)
        prototype->lost = sc_live_family_hash(&prototype->shared.prim);
    sc_live_prim_remove_children(made, &prototype->shared.prim);
    sc_holding_clear(&made->composer, &prototype->holding);
    prototype->shared.prim.index = (sc_index){0};
    prototype->shared.state = SC_PROTOTYPE_UNSEEN;
    prototype->source = NULL;
    if (!prototype->listed) {
        prototype->listed = true;
        prototype->next_orphan = made->orphans;
        made->orphans = prototype;
    }
}

static void leave_prototype(sc_composition *made, sc_live_prim *live)
{
    sc_live_prototype *prototype = live->prototype;
    if (live->next_instance)
        live->next_instance->previous_instance = live->previous_instance;
    *(live->previous_instance ? &live->previous_instance->next_instance : &prototype->instances) =
        live->next_instance;
    live->next_instance = live->previous_instance = NULL;
    live->prototype = NULL;
    if (prototype->source == live)
        orphan(made, prototype);
}

static void clear(sc_composition *made, sc_prim *prim)
{
    sc_live_prim_remove_children(made, prim);
    if (sc_live(prim)->prototype)
        leave_prototype(made, sc_live(prim));
    sc_holding_clear(&made->composer, &sc_live(prim)->holding);
}

void sc_live_prim_reset(sc_composition *made, sc_prim *prim, sc_index index)
{
    clear(made, prim);
    start(made, prim, index);
}

static void destroy(sc_composition *made, sc_prim *prim)
{
    clear(made, prim);
    if (sc_composed_at(made, prim->index.path) == prim) {
        made->by_path.data[prim->index.path] = NULL;
        made->prim_count--;
    }
    sc_free(made->composer.context, prim, sizeof(sc_live_prim));
}

void sc_live_prim_remove(sc_composition *made, sc_prim *prim)
{
    sc_live_prim_unlink(prim);
    destroy(made, prim);
}

void sc_live_prim_remove_children(sc_composition *made, sc_prim *prim)
{
    while (prim->first_child) {
        sc_prim *child = prim->first_child;
        prim->first_child = child->next_sibling;
        destroy(made, child);
    }
}

static void find_opinions(sc_composer *composer, sc_index *index, sc_holding *holding)
{
    const sc_opinion *old = index->opinions;
    sc_holding *before = sc_composer_hold(composer, holding);
    if (sc_index_find_opinions(composer, index))
        sc_holding_free(composer, holding, old);
    sc_composer_hold(composer, before);
}

void sc_live_prim_find_opinions(sc_composition *made, sc_prim *prim)
{
    sc_live_prim *live = sc_live(prim);
    find_opinions(&made->composer, &prim->index, &live->holding);
    if (live->prototype && live->prototype->source == live)
        find_opinions(&made->composer, &live->prototype->shared.prim.index, &live->prototype->holding);
}

static uint64_t hash_prototype(sc_map_value prototype)
{
    return ((const sc_stage_prototype *)prototype.pointer)->key.low;
}

sc_live_prototype *sc_live_next_orphan(sc_composition *made)
{
    scrim_context *context = made->composer.context;
    while (made->orphans) {
        sc_live_prototype *prototype = made->orphans;
        made->orphans = prototype->next_orphan;
        prototype->listed = false;
        if (prototype->instances)
            return prototype;
        sc_map_value filed = {0};
        filed.pointer = prototype;
        sc_map_remove_hashed(context, &made->prototypes, filed, hash_prototype);
        sc_free(context, prototype, sizeof *prototype);
    }
    return NULL;
}

sc_prim *sc_live_family(const sc_composition *made, sc_path path)
{
    sc_prim *prim = sc_composed_at(made, path);
    if (!prim || !(prim->flags & SC_PRIM_ACTIVE))
        return NULL;
    sc_live_prototype *prototype = sc_live(prim)->prototype;
    if (!prototype)
        return prim;
    return prototype->source == sc_live(prim) ? &prototype->shared.prim : NULL;
}

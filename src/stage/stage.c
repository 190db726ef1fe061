/* Finding prims on a composed stage, and what can be told of one without resolving a value. */
#include "stage/stage.h"

sc_stage *sc_stage_create(scrim_context *context)
{
    sc_stage *stage = sc_alloc(context, sizeof *stage);
    if (stage)
        *stage = (sc_stage){.context = context,
                            .layers = SC_LAYER_SET(context, NULL),
                            .diagnostics = SC_DIAGNOSTICS(context)};
    return stage;
}

void sc_stage_release(sc_stage *stage)
{
    if (!stage)
        return;
    scrim_context *context = stage->context;
    if (stage->updater)
        sc_updater_release(stage->updater);
    sc_composition_release(&stage->composed);
    sc_diagnostics_release(&stage->diagnostics);
    sc_definitions_release(&stage->definitions);
    sc_layer_release(stage->choices.layer);
    sc_clip_files_release(context, &stage->clip_files);
    sc_layer_set_release(&stage->layers);
    sc_assets_release(stage->assets);
    sc_scope_release(context, &stage->scope);
    sc_map_release(context, &stage->muted);
    SC_VEC_FREE(context, &stage->fallbacks);
    sc_free(context, stage, sizeof *stage);
}

sc_prim_at sc_stage_find(const sc_stage *stage, sc_path path)
{
    scrim_context *context = stage->context;
    /* Under an instance, carry on from the instance that its prototype was composed from. */
    for (sc_path sought = path; sc_path_is(context, sought, SC_PATH_PRIM) || sought == SC_PATH_ROOT;) {
        sc_path above = sought;
        while (above && !sc_composed_at(&stage->composed, above))
            above = sc_path_parent(context, above);
        const sc_prim *prim = sc_composed_at(&stage->composed, above);
        if (above == sought)
            return (sc_prim_at){prim, path};
        if (!prim || !prim->prototype || prim->prototype->index.path == above)
            break;
        sought = sc_path_replace_prefix(context, sought, above, prim->prototype->index.path);
    }
    return (sc_prim_at){0};
}

static sc_prim_at seen_under(const sc_stage *stage, sc_path parent, const sc_prim *prim)
{
    if (!prim)
        return (sc_prim_at){0};
    bool in_place = parent == prim->parent->index.path;
    return (sc_prim_at){prim,
                        in_place ? prim->index.path : sc_path_child(stage->context, parent, prim->name)};
}

sc_prim_at sc_stage_first_child(const sc_stage *stage, sc_prim_at at)
{
    return seen_under(stage, at.path, sc_prim_first_child(at.prim));
}

sc_prim_at sc_stage_next_sibling(const sc_stage *stage, sc_prim_at at)
{
    return seen_under(stage, sc_path_parent(stage->context, at.path), at.prim->next_sibling);
}

sc_prim_at sc_stage_next(const sc_stage *stage, sc_prim_at at, bool descend)
{
    if (descend && sc_prim_first_child(at.prim))
        return sc_stage_first_child(stage, at);
    while (at.prim && !at.prim->next_sibling)
        at = sc_stage_find(stage, sc_path_parent(stage->context, at.path));
    return at.prim ? sc_stage_next_sibling(stage, at) : at;
}

const sc_value *sc_stage_metadata(const sc_stage *stage, sc_token name)
{
    for (size_t i = 0; i < stage->session_count; i++) {
        const sc_value *value = sc_spec_field(&stage->session_layers[i]->layer->root, name);
        if (value)
            return value;
    }
    return sc_spec_field(&stage->root_layer->layer->root, name);
}

double sc_stage_time_codes_per_second(const sc_stage *stage)
{
    double rate = stage->composed.composer.root_stack->time_codes_per_second;
    return rate > 0 ? rate : 24;
}

bool sc_prim_is_a(const sc_prim *prim, sc_token schema)
{
    for (size_t i = 0; prim->definition && prim->definition->lineage[i]; i++)
        if (prim->definition->lineage[i] == schema)
            return true;
    return false;
}

uint64_t sc_prim_opinions_hash(const sc_prim *prim)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < prim->index.count; i++) {
        const sc_opinion *opinion = &prim->index.opinions[i];
        const sc_graph_node *node = &prim->index.graph->nodes[opinion->node];
        /* A crowd of references to one asset may differ only in their time offsets. */
        uint64_t time[2];
        memcpy(time, &node->time, sizeof time);
        hash = sc_hash_mix(hash + time[0] + 3 * time[1] + 5 * (uintptr_t)node->site.stack,
                           (uintptr_t)opinion->spec);
    }
    return hash;
}

uint64_t sc_prim_likeness(const sc_prim *prim)
{
    return sc_prim_opinions_hash(prim) +
           (prim->clips && prim->clips->count ? (uintptr_t)prim->clips->uses[0].set : 0);
}

/* For prims with equally many opinions. */
static bool clips_alike(const sc_prim *a, const sc_prim *b)
{
    uint32_t count = a->clips ? a->clips->count : 0;
    if (count != (b->clips ? b->clips->count : 0))
        return false;
    for (uint32_t i = 0, at = 0; i < count; i++) {
        const sc_clip_use *x = &a->clips->uses[i], *y = &b->clips->uses[i];
        if (x->set != y->set || sc_clip_use_path(x, &a->index) != sc_clip_use_path(y, &b->index))
            return false;
        for (; at < a->index.count; at++) {
            bool stronger = sc_clip_use_beats(x, &a->index.opinions[at]);
            if (stronger != sc_clip_use_beats(y, &b->index.opinions[at]))
                return false;
            if (stronger)
                break;
        }
    }
    return true;
}

bool sc_prims_alike(const sc_prim *a, const sc_prim *b)
{
    if (a->index.count != b->index.count || !clips_alike(a, b))
        return false;
    for (uint32_t i = 0; i < a->index.count; i++) {
        const sc_opinion *x = &a->index.opinions[i], *y = &b->index.opinions[i];
        const sc_graph_node *m = &a->index.graph->nodes[x->node], *n = &b->index.graph->nodes[y->node];
        if (x->spec != y->spec || x->layer != y->layer || m->site.stack != n->site.stack ||
            m->time.offset != n->time.offset || m->time.scale != n->time.scale)
            return false;
    }
    return true;
}

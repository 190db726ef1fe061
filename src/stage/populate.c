#include "stage/populate.h"

#include "stage/forecast.h"
#include "stage/live_prims.h"
#include "stage/resolve.h"

enum {
    MOST_WAITING = 256, /* prims put aside before their layers are read: enough to keep every core busy */
    PROGRESS_EVERY = 1 << 14, /* prims */
    FORECAST_FROM = 1 << 14,  /* prims */
    FORECAST_RATIO = 16       /* prims for each spec: below this, references are not multiplying */
};

static bool loads_payload(const void *user, sc_path prim)
{
    const sc_stage *stage = user;
    return sc_scope_loads(stage->context, &stage->scope, prim);
}

void sc_population_begin(sc_population *p, sc_stage *stage, sc_composition *made, scrim_error *error)
{
    p->stage = stage;
    p->made = made;
    p->scratch.context = stage->context;
    p->todo.count = p->waiting.count = 0;
    p->next_forecast = made->prim_count * 2;
    sc_stage_rules rules = {stage->scope.rules.count ? loads_payload : NULL, stage, stage->fallbacks.data,
                            stage->fallbacks.count, &stage->muted};
    sc_composer_begin(&made->composer, rules, error);
}

void sc_population_release(sc_population *p)
{
    SC_VEC_FREE(p->scratch.context, &p->todo);
    SC_VEC_FREE(p->scratch.context, &p->waiting);
    sc_arena_release(&p->scratch);
}

static void refuse(sc_population *p, scrim_limit limit, sc_path path, const char *what)
{
    sc_composer_refuse(&p->made->composer, limit, (sc_place){p->stage->root_layer->identifier, path}, what);
}

bool sc_population_enrol(sc_population *p, sc_prim *prim)
{
    sc_composition *made = p->made;
    size_t known = made->by_path.count, path = prim->index.path;
    if (path >= known) {
        if (!SC_RESERVE(p->stage->context, &made->by_path, path + 1 - known))
            return false;
        memset(made->by_path.data + known, 0, (path - known) * sizeof(sc_prim *));
        made->by_path.count = path + 1;
    }
    made->by_path.data[path] = prim;
    if (++made->prim_count % PROGRESS_EVERY == 0)
        sc_report_progress(p->stage->context, "composing", made->prim_count, 0);
    return true;
}

bool sc_population_admits(sc_population *p, const sc_prim *parent, size_t count)
{
    const scrim_context *context = p->stage->context;
    if (sc_path_depth(context, parent->index.path) >= context->limits[SCRIM_LIMIT_NESTING])
        refuse(p, SCRIM_LIMIT_NESTING, parent->index.path, "prims are nested too deeply");
    if (p->made->prim_count + count > context->limits[SCRIM_LIMIT_PRIMS] + 1)
        refuse(p, SCRIM_LIMIT_PRIMS, 0, "the stage has too many prims");
    return p->made->composer.status == SCRIM_OK;
}

static void add_live_children(sc_population *p, sc_prim *parent, sc_children children)
{
    for (uint32_t i = 0; i < children.count; i++) {
        if (sc_stage_masks(p->stage, children.items[i].path))
            continue;
        sc_prim *prim = sc_live_prim_create(p->made, parent, children.items[i]);
        if (prim)
            sc_live_prim_append(prim);
        if (!prim || !sc_population_enrol(p, prim))
            return;
    }
}

static void add_fixed_children(sc_population *p, sc_prim *parent, sc_children children)
{
    scrim_context *context = p->stage->context;
    sc_prim *prims = SC_ARRAY(&p->made->composer.storage, sc_prim, children.count),
            **link = &parent->first_child;
    for (uint32_t i = 0; prims && i < children.count; i++) {
        sc_index index = children.items[i];
        if (sc_stage_masks(p->stage, index.path))
            continue;
        prims[i] = (sc_prim){.parent = parent, .index = index, .name = sc_path_name(context, index.path)};
        if (!sc_population_enrol(p, &prims[i]))
            return;
        *link = &prims[i];
        link = &prims[i].next_sibling;
    }
}

void sc_population_add_children(sc_population *p, sc_prim *parent)
{
    sc_children children;
    if (!sc_index_children(&p->made->composer, &parent->index, &children) || !children.count ||
        !sc_population_admits(p, parent, children.count))
        return;
    if (p->made->composer.tracker)
        add_live_children(p, parent, children);
    else
        add_fixed_children(p, parent, children);
    if (parent->first_child)
        (void)SC_PUSH(p->stage->context, &p->todo, parent->first_child);
}

static bool is_directly_inherited(const sc_index *index, uint32_t node)
{
    const sc_graph *graph = index->graph;
    for (; node != 0 && graph->path == index->path; node = graph->nodes[node].parent)
        if (graph->nodes[node].site.arc == SC_ARC_INHERIT &&
            !(graph->nodes[node].site.flags & SC_SITE_ANCESTRAL))
            return true;
    return false;
}

/* The strongest that is not `over`; but inheriting from a class does not make a defined prim one. */
static sc_specifier compose_specifier(const sc_index *index)
{
    sc_specifier found = SC_SPECIFIER_OVER;
    for (uint32_t i = 0; i < index->count; i++) {
        const sc_value *field =
            sc_spec_typed_field(index->opinions[i].spec, SC_T_specifier, SC_TYPE_SPECIFIER);
        if (!field || field->u32 == SC_SPECIFIER_OVER)
            continue;
        if (field->u32 == SC_SPECIFIER_DEF)
            return SC_SPECIFIER_DEF;
        found = SC_SPECIFIER_CLASS;
        if (!is_directly_inherited(index, index->opinions[i].node))
            break;
    }
    return found;
}

static sc_token compose_type(const sc_index *index)
{
    for (uint32_t i = 0; i < index->count; i++) {
        const sc_value *field = sc_spec_typed_field(index->opinions[i].spec, SC_T_typeName, SC_TYPE_TOKEN);
        if (field && field->u32 && field->u32 != SC_T_any_type)
            return field->u32;
    }
    return 0;
}

/* A file may say which standard type to take for one that only its own tool knows. */
static sc_token known_type(const sc_stage *stage, sc_token type)
{
    const sc_value *table = sc_spec_field(&stage->root_layer->layer->root, SC_T_fallbackPrimTypes);
    const sc_value *others = sc_dictionary_find(stage->context, table, type);
    if (!others || others->type != SC_TYPE_TOKEN || others->flags != SC_VALUE_ARRAY ||
        sc_definitions_know(&stage->definitions, type))
        return type;
    for (uint32_t i = 0; i < others->count; i++)
        if (sc_definitions_know(&stage->definitions, ((const sc_token *)others->data)[i]))
            return ((const sc_token *)others->data)[i];
    return type;
}

static void describe(sc_population *p, sc_prim *prim)
{
    prim->specifier = (uint8_t)compose_specifier(&prim->index);
    prim->type = compose_type(&prim->index);
    if (sc_index_is_active(&prim->index))
        prim->flags |= SC_PRIM_ACTIVE;
    if (prim->specifier != SC_SPECIFIER_OVER)
        prim->flags |= prim->parent->flags & SC_PRIM_DEFINED;
    if (prim->specifier == SC_SPECIFIER_CLASS || (prim->parent->flags & SC_PRIM_ABSTRACT))
        prim->flags |= SC_PRIM_ABSTRACT;

    sc_list applied =
        sc_prim_list(&(sc_reader){.stage = p->stage, .arena = &p->scratch}, prim, SC_T_apiSchemas);
    if (prim->type || applied.count)
        prim->definition =
            sc_definitions_get(&p->stage->definitions, known_type(p->stage, prim->type), applied);
    if (applied.items)
        sc_arena_reset(&p->scratch);
}

/* As in OpenUSD, a prototype has no clips: those on and above an instance do not reach its descendants. */
static void add_clips(sc_population *p, sc_prim *prim)
{
    const sc_clips *above = prim->parent->clips;
    const sc_clip_scope *outer = above ? above->scope : NULL, *scope = outer;
    if (sc_prim_metadata(prim, SC_T_clips))
        scope = sc_clip_scope_compose(
            &(sc_clip_composer){&p->made->composer, &p->made->clip_sets, &p->stage->clip_files}, &prim->index,
            outer);
    if (scope == outer && (!outer || prim->index.graph == prim->parent->index.graph))
        prim->clips = above;
    else
        prim->clips = sc_clips_place(&p->made->composer, &prim->index, scope);
}

static bool has_key(sc_map_value prototype, const void *key)
{
    return memcmp(&((const sc_stage_prototype *)prototype.pointer)->key, key, sizeof(sc_digest)) == 0;
}

void sc_population_fill(sc_population *p, sc_stage_prototype *prototype, sc_prim *instance)
{
    sc_composer *composer = &p->made->composer;
    sc_live_prototype *live = composer->tracker ? (sc_live_prototype *)prototype : NULL;
    if (live)
        live->source = sc_live(instance);
    sc_holding *before = sc_composer_hold(composer, live ? &live->holding : NULL);
    if (sc_index_prototype(composer, &instance->index, &prototype->prim.index))
        sc_population_add_children(p, &prototype->prim);
    sc_composer_hold(composer, before);
}

static bool may_be_source(const sc_stage *stage, sc_path instance)
{
    const sc_prim *same = stage->model ? sc_composed_at(&stage->model->composed, instance) : NULL;
    return !same || !same->prototype || same->prototype->index.path == instance;
}

static void make_instance(sc_population *p, sc_prim *prim, sc_digest key)
{
    sc_composer *composer = &p->made->composer;
    scrim_context *context = composer->context;
    sc_scope_add_to_key(context, &p->stage->scope, prim->index.path, &key);
    sc_map_value *known = sc_map_insert_hashed(context, &p->made->prototypes, key.low, has_key, &key);
    if (known && !known->pointer)
        known->pointer = composer->tracker ? sc_alloc_zeroed(context, sizeof(sc_live_prototype))
                                           : SC_NEW(&composer->storage, sc_stage_prototype);
    sc_stage_prototype *prototype = known ? known->pointer : NULL;
    if (!prototype)
        return;
    prim->prototype = &prototype->prim;
    if (composer->tracker)
        sc_live_prototype_join((sc_live_prototype *)prototype, prim);
    prototype->key = key;
    if (prototype->prim.index.graph || !may_be_source(p->stage, prim->index.path))
        return;
    prototype->prim.flags = SC_PRIM_ACTIVE | SC_PRIM_DEFINED | SC_PRIM_PROTOTYPE;
    sc_population_fill(p, prototype, prim);
}

/* False if the prim must wait for a layer. */
static bool try_prim(sc_population *p, sc_prim *prim)
{
    sc_composer *composer = &p->made->composer;
    sc_payload_state payload = {0};
    if (!prim->index.graph && !sc_index_add_arcs(composer, &prim->parent->index, &prim->index, &payload))
        return !composer->waiting;
    prim->flags = (payload.present ? SC_PRIM_HAS_PAYLOAD : 0) | (payload.left_out ? SC_PRIM_UNLOADED : 0);
    describe(p, prim);
    add_clips(p, prim);
    if (!(prim->flags & SC_PRIM_ACTIVE) || sc_composer_failed(composer))
        return true;
    sc_digest key;
    if (sc_index_instance_key(composer, &prim->index, &key))
        make_instance(p, prim, key);
    else
        sc_population_add_children(p, prim);
    return true;
}

static bool try_live_prim(sc_population *p, sc_live_prim *live)
{
    sc_composer *composer = &p->made->composer;
    sc_composer_hold(composer, &live->holding);
    live->pending = !try_prim(p, &live->prim);
    sc_composer_hold(composer, NULL);
    if (live->pending)
        sc_holding_clear(composer, &live->holding);
    return !live->pending;
}

static void compose_prim(sc_population *p, sc_prim *prim)
{
    if (!(p->made->composer.tracker ? try_live_prim(p, sc_live(prim)) : try_prim(p, prim)))
        (void)SC_PUSH(p->stage->context, &p->waiting, prim);
}

/* A prim that waits again is pushed no further than the one being read, so one array serves. */
static void resume_waiting(sc_population *p)
{
    sc_composer *composer = &p->made->composer;
    if (composer->layers->queue.count)
        composer->status = sc_layer_set_load(composer->layers, composer->error);
    size_t count = p->waiting.count;
    p->waiting.count = 0;
    for (size_t i = 0; i < count && !sc_composer_failed(composer); i++)
        compose_prim(p, p->waiting.data[i]);
}

/* What a forecast composes belongs to no prim, so it has a composer of its own. */
static void forecast(sc_population *p)
{
    sc_composer *composer = &p->made->composer, own = sc_composer_make(composer->layers, NULL);
    sc_composer_begin(&own, composer->rules, composer->error);
    own.root_stack = composer->root_stack;
    own.variable_sets = composer->variable_sets;
    uint64_t most = composer->context->limits[SCRIM_LIMIT_PRIMS];
    bool too_many = sc_forecast_prims(&own, &p->made->root->index, most) > most;
    composer->status = own.status;
    sc_composer_release(&own);
    if (too_many)
        refuse(p, SCRIM_LIMIT_PRIMS, 0, "the stage's references multiply into too many prims");
}

static void forecast_if_multiplying(sc_population *p)
{
    const sc_stage *stage = p->stage;
    size_t specs = 0;
    for (size_t i = 0; i < stage->layers.needs.used.count; i++)
        specs += stage->layers.needs.used.data[i]->spec_count;
    p->next_forecast = p->made->prim_count * 2;
    if (p->made->prim_count / FORECAST_RATIO < specs || stage->scope.mask.count ||
        stage->scope.rules.count > 1 || sc_composer_failed(&p->made->composer))
        return;
    p->next_forecast = SIZE_MAX;
    forecast(p);
}

void sc_population_run(sc_population *p)
{
    while ((p->todo.count || p->waiting.count) && !sc_composer_failed(&p->made->composer)) {
        if (!p->todo.count || p->waiting.count >= MOST_WAITING) {
            resume_waiting(p);
            continue;
        }
        sc_prim **top = &p->todo.data[p->todo.count - 1], *prim = *top;
        if (!(*top = prim->next_sibling))
            p->todo.count--;
        compose_prim(p, prim);
        if (p->made->prim_count >= SC_MAX(p->next_forecast, FORECAST_FROM))
            forecast_if_multiplying(p);
    }
}

/* Composing a stage: growing the tree of prims from the root layer stack. */
#include "base/error.h"
#include "format/format.h"
#include "stage/forecast.h"
#include "stage/resolve.h"

enum {
    MOST_WAITING = 256, /* prims put aside before their layers are read: enough to keep every core busy */
    PROGRESS_EVERY = 1 << 14, /* prims */
    FORECAST_FROM = 1 << 14,  /* prims */
    FORECAST_RATIO = 16       /* prims for each spec: below this, references are not multiplying */
};

typedef struct population {
    sc_stage *stage;
    sc_composition made;
    sc_diagnostics diagnostics;
    sc_arena scratch;
    SC_VEC(sc_prim *) todo; /* each stands for its later siblings too */
    SC_VEC(sc_prim *) waiting;
    size_t next_forecast; /* the count of prims at which to consider one */
} population;

static bool loads_payload(const void *user, sc_path prim)
{
    const sc_stage *stage = user;
    return sc_scope_loads(stage->context, &stage->scope, prim);
}

static void refuse(population *p, scrim_limit limit, sc_path path, const char *what)
{
    sc_composer_refuse(&p->made.composer, limit, (sc_place){p->stage->root_layer->identifier, path}, what);
}

static bool enrol(population *p, sc_prim *prim)
{
    sc_composition *made = &p->made;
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

static void add_children(population *p, sc_prim *parent)
{
    scrim_context *context = p->stage->context;
    sc_children children;
    if (!sc_index_children(&p->made.composer, &parent->index, &children) || !children.count)
        return;
    if (sc_path_depth(context, parent->index.path) >= context->limits[SCRIM_LIMIT_NESTING])
        refuse(p, SCRIM_LIMIT_NESTING, parent->index.path, "prims are nested too deeply");
    if (p->made.prim_count + children.count > context->limits[SCRIM_LIMIT_PRIMS] + 1)
        refuse(p, SCRIM_LIMIT_PRIMS, 0, "the stage has too many prims");
    sc_prim *prims = SC_ARRAY(&p->made.composer.storage, sc_prim, children.count),
            **link = &parent->first_child;
    for (uint32_t i = 0; prims && i < children.count; i++) {
        sc_index index = children.items[i];
        if (p->stage->scope.mask.count && !sc_scope_includes(context, &p->stage->scope, index.path))
            continue;
        prims[i] = (sc_prim){.parent = parent, .index = index, .name = sc_path_name(context, index.path)};
        if (!enrol(p, &prims[i]))
            return;
        *link = &prims[i];
        link = &prims[i].next_sibling;
    }
    if (parent->first_child)
        (void)SC_PUSH(context, &p->todo, parent->first_child);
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

static void describe(population *p, sc_prim *prim)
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
static void add_clips(population *p, sc_prim *prim)
{
    const sc_clips *above = prim->parent->clips;
    const sc_clip_scope *outer = above ? above->scope : NULL, *scope = outer;
    if (sc_prim_metadata(prim, SC_T_clips))
        scope = sc_clip_scope_compose(
            &(sc_clip_composer){&p->made.composer, &p->made.clip_sets, &p->stage->clip_files}, &prim->index,
            outer);
    if (scope == outer && (!outer || prim->index.graph == prim->parent->index.graph))
        prim->clips = above;
    else
        prim->clips = sc_clips_place(&p->made.composer, &prim->index, scope);
}

static bool has_key(sc_map_value prototype, const void *key)
{
    return memcmp(&((const sc_stage_prototype *)prototype.pointer)->key, key, sizeof(sc_digest)) == 0;
}

static void make_instance(population *p, sc_prim *prim, sc_digest key)
{
    scrim_context *context = p->stage->context;
    sc_scope_add_to_key(context, &p->stage->scope, prim->index.path, &key);
    sc_map_value *known = sc_map_insert_hashed(context, &p->made.prototypes, key.low, has_key, &key);
    if (!known || (prim->prototype = known->pointer))
        return;
    sc_stage_prototype *made = SC_NEW(&p->made.composer.storage, sc_stage_prototype);
    if (!made || !sc_index_prototype(&p->made.composer, &prim->index, &made->prim.index))
        return;
    made->key = key;
    made->prim.flags = SC_PRIM_ACTIVE | SC_PRIM_DEFINED | SC_PRIM_PROTOTYPE;
    known->pointer = prim->prototype = &made->prim;
    add_children(p, prim->prototype);
}

static void compose_prim(population *p, sc_prim *prim)
{
    sc_composer *composer = &p->made.composer;
    sc_payload_state payload = {0};
    if (!prim->index.graph && !sc_index_add_arcs(composer, &prim->parent->index, &prim->index, &payload)) {
        if (composer->waiting)
            (void)SC_PUSH(composer->context, &p->waiting, prim);
        return;
    }
    prim->flags = (payload.present ? SC_PRIM_HAS_PAYLOAD : 0) | (payload.left_out ? SC_PRIM_UNLOADED : 0);
    describe(p, prim);
    add_clips(p, prim);
    if (!(prim->flags & SC_PRIM_ACTIVE))
        return;
    sc_digest key;
    if (sc_index_instance_key(composer, &prim->index, &key))
        make_instance(p, prim, key);
    else
        add_children(p, prim);
}

static void load_layers(population *p)
{
    sc_composer *composer = &p->made.composer;
    composer->status = sc_layer_set_load(composer->layers, composer->error);
}

/* A prim that waits again is pushed no further than the one being read, so one array serves. */
static void resume_waiting(population *p)
{
    load_layers(p);
    size_t count = p->waiting.count;
    p->waiting.count = 0;
    for (size_t i = 0; i < count && !sc_composer_failed(&p->made.composer); i++)
        compose_prim(p, p->waiting.data[i]);
}

static void forecast_if_multiplying(population *p, const sc_prim *root)
{
    const sc_stage *stage = p->stage;
    size_t specs = 0;
    for (size_t i = 0; i < stage->layers.needs.used.count; i++)
        specs += stage->layers.needs.used.data[i]->spec_count;
    p->next_forecast = p->made.prim_count * 2;
    if (p->made.prim_count / FORECAST_RATIO < specs || stage->scope.mask.count ||
        stage->scope.rules.count > 1)
        return;
    p->next_forecast = SIZE_MAX;
    uint64_t most = stage->context->limits[SCRIM_LIMIT_PRIMS];
    if (sc_forecast_prims(&p->made.composer, &root->index, most) > most)
        refuse(p, SCRIM_LIMIT_PRIMS, 0, "the stage's references multiply into too many prims");
}

static void compose_descendants(population *p, sc_prim *root)
{
    add_children(p, root);
    while ((p->todo.count || p->waiting.count) && !sc_composer_failed(&p->made.composer)) {
        if (!p->todo.count || p->waiting.count >= MOST_WAITING) {
            resume_waiting(p);
            continue;
        }
        sc_prim **top = &p->todo.data[p->todo.count - 1], *prim = *top;
        if (!(*top = prim->next_sibling))
            p->todo.count--;
        compose_prim(p, prim);
        if (p->made.prim_count >= SC_MAX(p->next_forecast, FORECAST_FROM))
            forecast_if_multiplying(p, root);
    }
}

static sc_prim *compose_root(population *p)
{
    sc_composer *composer = &p->made.composer;
    const sc_stage *stage = p->stage;
    for (;;) {
        sc_composer_set_root(composer, stage->root_layer, stage->session_layers, stage->session_count);
        if (!composer->waiting || sc_composer_failed(composer))
            break;
        load_layers(p);
    }
    sc_prim *root = sc_composer_failed(composer) ? NULL : SC_NEW(&composer->storage, sc_prim);
    if (!root || !sc_index_root(composer, &root->index) || !enrol(p, root))
        return NULL;
    root->flags = SC_PRIM_ACTIVE | SC_PRIM_DEFINED;
    return root;
}

void sc_composition_release(sc_composition *composition)
{
    scrim_context *context = composition->composer.context;
    if (!context)
        return;
    SC_VEC_FREE(context, &composition->by_path);
    sc_map_release(context, &composition->prototypes);
    sc_clip_sets_release(context, &composition->clip_sets);
    sc_composer_release(&composition->composer);
}

/* Exchanges the composition of the stage with that in `p`. */
static void swap(population *p, sc_prim *root)
{
    sc_stage *stage = p->stage;
    sc_composition old = stage->composed;
    sc_diagnostics old_diagnostics = stage->diagnostics;
    stage->composed = p->made;
    stage->diagnostics = p->diagnostics;
    stage->root = root;
    p->made = old;
    p->diagnostics = old_diagnostics;
}

static bool may_hold(const sc_stage *stage, sc_path path)
{
    sc_path above = path;
    const sc_prim *prim;
    while (!(prim = sc_stage_find(stage, above).prim) && above)
        above = sc_path_parent(stage->context, above);
    return above == path || (prim && prim->flags & SC_PRIM_UNLOADED);
}

/* Swaps the new composition in, and out again if it lacks the required prim. */
static scrim_status publish(population *p, sc_prim *root, sc_path required, scrim_error *error)
{
    sc_stage *stage = p->stage;
    sc_prim *old_root = stage->root;
    swap(p, root);
    for (size_t i = 0; i < stage->scope.mask.count; i++)
        if (!may_hold(stage, stage->scope.mask.data[i]))
            sc_warn(&stage->diagnostics, "unmatched-mask", (sc_place){0}, "the mask %s matches no prim",
                    sc_path_text(stage->context, stage->scope.mask.data[i]));
    scrim_status status = SCRIM_OK;
    if (!may_hold(stage, required))
        status = sc_fail(error, SCRIM_ERROR_NOT_FOUND, "there is no prim at %s",
                         sc_path_text(stage->context, required));
    status = sc_check(stage->context, stage->composed.composer.mark, status, error);
    if (status == SCRIM_OK)
        sc_composer_finish(&stage->composed.composer);
    else
        swap(p, old_root);
    return status;
}

scrim_status sc_stage_compose(sc_stage *stage, sc_path required, scrim_error *error)
{
    scrim_context *context = stage->context;
    population p = {.stage = stage, .diagnostics = SC_DIAGNOSTICS(context), .scratch = SC_ARENA(context)};
    sc_stage_rules rules = {stage->scope.rules.count ? loads_payload : NULL, stage, stage->fallbacks.data,
                            stage->fallbacks.count, &stage->muted};
    p.made.composer = sc_composer_make(&stage->layers, &p.diagnostics, rules, error);

    sc_layer_needs earlier = sc_layer_set_begin(&stage->layers);
    sc_prim *root = compose_root(&p);
    if (root)
        compose_descendants(&p, root);
    if (root && !sc_composer_failed(&p.made.composer))
        sc_composition_check_prototypes(&p.made, root);
    for (size_t i = 0; i < stage->layers.needs.used.count; i++)
        sc_layer_warn_of_rival(stage->layers.needs.used.data[i], &p.diagnostics);
    sc_stage_locate(stage, &p.diagnostics);
    scrim_status status = sc_check(context, p.made.composer.mark, p.made.composer.status, error);
    if (status == SCRIM_OK)
        status = publish(&p, root, required, error);
    sc_layer_needs_release(context, status == SCRIM_OK ? &earlier : &stage->layers.needs);
    if (status != SCRIM_OK)
        stage->layers.needs = earlier;

    sc_composition_release(&p.made);
    sc_diagnostics_release(&p.diagnostics);
    sc_arena_release(&p.scratch);
    SC_VEC_FREE(context, &p.todo);
    SC_VEC_FREE(context, &p.waiting);
    return status;
}

/* Layer stacks: a layer and its sublayers, with their times and expression variables. */
#include "compose/composer.h"

#include <math.h>

#include "compose/tracker.h"
#include "format/format.h"

/* 0 unless it is authored and usable. As in OpenUSD, one below zero reverses the time of other layers. */
static double authored_rate(const sc_layer *layer, sc_token field)
{
    double rate = sc_value_number(sc_spec_field(&layer->root, field), 0);
    return rate != 0 && isfinite(rate) && isfinite(1 / rate) ? rate : 0;
}

/* Any layer's `timeCodesPerSecond` beats any layer's `framesPerSecond`. */
static double strongest_rate(const sc_layer *const *layers, size_t count)
{
    static const sc_token fields[] = {SC_T_timeCodesPerSecond, SC_T_framesPerSecond};
    for (size_t f = 0; f < SC_COUNT(fields); f++)
        for (size_t i = 0; i < count; i++)
            if (authored_rate(layers[i], fields[f]) != 0)
                return authored_rate(layers[i], fields[f]);
    return 24;
}

double sc_layer_time_codes_per_second(const sc_layer *layer)
{
    return strongest_rate(&layer, 1);
}

typedef struct gathering {
    sc_composer *composer;
    const sc_variables *variables;
    SC_VEC(sc_stack_layer) layers;
} gathering;

/* A layer being gathered, and those that led to it. */
typedef struct lineage {
    const struct lineage *above;
    sc_layer_entry *entry;
    sc_time_map time;
    double rate;
    uint32_t depth;
} lineage;

static void gather(gathering *g, const lineage *here);

static void gather_sublayer(gathering *g, const lineage *here, sc_str authored, sc_time_map time)
{
    sc_composer *composer = g->composer;
    const sc_layer *layer = here->entry->layer;
    sc_place place = {layer->identifier, 0};
    sc_token name = sc_token_from(composer->context, authored);
    if (!sc_composer_evaluate(composer, g->variables, place, &name) || !name)
        return;
    sc_address *address = sc_layer_set_address(composer->layers, layer, name);
    sc_layer_entry *entry = address ? sc_composer_layer(composer, address, "sublayer", place) : NULL;
    if (!entry)
        return;
    for (const lineage *above = here; above; above = above->above) {
        if (above->entry == entry) {
            sc_report(composer->diagnostics, "cycle", place,
                      "the sublayer @%s@ is ignored: it includes this layer", authored.data);
            return;
        }
    }
    double rate = sc_layer_time_codes_per_second(entry->layer);
    time = sc_composer_check_offset(composer, time, place);
    if (rate != here->rate)
        time.scale = time.scale * here->rate / rate;
    gather(g, &(lineage){here, entry, sc_time_compose(here->time, time), rate, here->depth + 1});
}

static void gather(gathering *g, const lineage *here)
{
    sc_composer *composer = g->composer;
    const sc_layer *layer = here->entry->layer;
    sc_place place = {layer->identifier, 0};
    if (here->depth > composer->context->limits[SCRIM_LIMIT_ARC_DEPTH])
        sc_composer_refuse(composer, SCRIM_LIMIT_ARC_DEPTH, place, "sublayers are nested too deeply");
    if (g->layers.count >= composer->context->limits[SCRIM_LIMIT_ARCS])
        sc_composer_refuse(composer, SCRIM_LIMIT_ARCS, place, "a layer stack has too many layers");
    if (sc_composer_failed(composer) ||
        !SC_PUSH(composer->context, &g->layers, (sc_stack_layer){layer, here->time, here->entry}))
        return;
    sc_layer_set_use(composer->layers, here->entry);
    sc_layer_warn_of_rival(layer, composer->diagnostics);
    if (sc_spec_field(&layer->root, SC_T_timeCodesPerSecond) &&
        authored_rate(layer, SC_T_timeCodesPerSecond) <= 0)
        sc_report(composer->diagnostics, "bad-rate", place,
                  "timeCodesPerSecond must be above zero; playback uses 24");

    const sc_value *names = sc_spec_typed_field(&layer->root, SC_T_subLayers, SC_TYPE_STRING_VECTOR);
    const sc_value *times =
        sc_spec_typed_field(&layer->root, SC_T_subLayerOffsets, SC_TYPE_LAYER_OFFSET_VECTOR);
    for (uint32_t i = 0; names && i < names->count && !sc_composer_failed(composer); i++)
        gather_sublayer(g, here, ((const sc_str *)names->data)[i],
                        times && i < times->count ? ((const sc_time_map *)times->data)[i] : SC_TIME_IDENTITY);
}

/* A layer that adds no variable shares the set over it, and so do the stacks it refers to. */
static const sc_variables *add_variables(sc_composer *composer, const sc_variables *stronger,
                                         const sc_layer *layer)
{
    const sc_value *own = sc_spec_typed_field(&layer->root, SC_T_expressionVariables, SC_TYPE_DICTIONARY);
    for (uint32_t i = 0; own && i < own->count; i++) {
        if (!sc_variables_find(composer->context, stronger, ((const sc_field *)own->data)[i].name)) {
            /* The field itself moves when the layer's other metadata changes. */
            const sc_value *kept = sc_composer_keep_copy(composer, own, 1, sizeof *own);
            sc_variables variables = {stronger, kept, ++composer->variable_sets};
            return sc_composer_keep_copy(composer, &variables, 1, sizeof variables);
        }
    }
    return stronger;
}

static sc_stack *publish(gathering *g, const sc_layer *root, double rate)
{
    sc_composer *composer = g->composer;
    sc_stack made = {.count = (uint32_t)g->layers.count,
                     .root = root,
                     .time_codes_per_second = rate,
                     .variables = g->variables,
                     .next = composer->last_stack};
    made.layers = sc_composer_keep_copy(composer, g->layers.data, g->layers.count, sizeof(sc_stack_layer));
    sc_stack *stack = made.layers ? sc_composer_keep_copy(composer, &made, 1, sizeof made) : NULL;
    if (!stack)
        return NULL;
    if (!composer->tracker)
        composer->last_stack = stack;
    for (uint32_t i = 0; i < stack->count; i++)
        sc_relocates_add(&stack->relocates, stack->layers[i].layer, composer->diagnostics);
    sc_relocates_finish(composer->context, &stack->relocates, composer->diagnostics);
    return stack;
}

/* `tops` are the session layers and then the root layer. */
static sc_stack *assemble(sc_composer *composer, sc_layer_entry *const *tops, size_t count,
                          const sc_variables *stronger)
{
    const sc_layer **layers = SC_ARRAY(&composer->scratch, const sc_layer *, count);
    if (!layers)
        return NULL;
    gathering g = {composer, stronger, {0}};
    for (size_t i = 0; i < count; i++) {
        layers[i] = tops[i]->layer;
        g.variables = add_variables(composer, g.variables, layers[i]);
    }
    bool was_waiting = composer->waiting;
    composer->waiting = false;
    double rate = strongest_rate(layers, count);
    for (size_t i = 0; i < count; i++) {
        double own = sc_layer_time_codes_per_second(layers[i]);
        gather(&g, &(lineage){NULL, tops[i], {0, rate / own}, own, 0});
    }
    sc_stack *stack =
        composer->waiting || sc_composer_failed(composer) ? NULL : publish(&g, layers[count - 1], rate);
    composer->waiting |= was_waiting;
    SC_VEC_FREE(composer->context, &g.layers);
    return stack;
}

/* On a live stage a stack has its own holding, as it outlives the prim that first asks for it. */
static sc_stack *build(sc_composer *composer, sc_layer_entry *const *tops, size_t count,
                       const sc_variables *stronger, uint64_t key)
{
    if (!composer->tracker)
        return assemble(composer, tops, count, stronger);
    sc_tracked_stack *tracked = sc_alloc_zeroed(composer->context, sizeof *tracked);
    if (!tracked)
        return NULL;
    tracked->key = key;
    sc_holding *asker = sc_composer_hold(composer, &tracked->holding);
    sc_stack *stack = assemble(composer, tops, count, stronger);
    sc_composer_hold(composer, asker);
    return sc_tracker_add_stack(composer, stack, tracked);
}

/* The root stack is never shared with a reference to the same file, which sees no session layer. */
void sc_composer_set_root(sc_composer *composer, sc_layer_entry *root, sc_layer_entry *const *sessions,
                          size_t session_count)
{
    sc_layer_entry **tops = SC_ARRAY(&composer->scratch, sc_layer_entry *, session_count + 1);
    composer->waiting = false;
    if (!tops)
        return;
    for (size_t i = 0; i < session_count; i++)
        tops[i] = sessions[i];
    tops[session_count] = root;
    sc_layer_set_use(composer->layers, root);
    composer->root_stack = build(composer, tops, session_count + 1, NULL, 0);
}

const sc_stack *sc_composer_stack(sc_composer *composer, sc_layer_entry *root, const sc_variables *stronger)
{
    uint64_t key = sc_map_key(stronger ? stronger->id : 0, root->identifier);
    sc_map_value *known = sc_map_insert(composer->context, &composer->stacks, key);
    if (known && !known->pointer)
        known->pointer = build(composer, &root, 1, stronger, key);
    return known ? known->pointer : NULL;
}

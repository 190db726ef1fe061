/* Finding the lines of diagnostics. It is done afterwards, so that work which finds nothing wrong pays
 * nothing. */
#include "stage/resolve.h"

typedef struct locator {
    const sc_stage *stage;
    sc_map layers; /* by location, which for a package differs from its identifier */
    sc_map arcs;   /* by arc_key(), to a line; a layer's arcs are added when it is first needed */
} locator;

typedef enum arc_trait { INDEXED, ASSET_OF_OWNER, PRIM_OF_OWNER, ASSET_ANYWHERE } arc_trait;

static uint64_t arc_key(const sc_layer *layer, arc_trait trait, uint32_t owner_line, uint32_t name)
{
    return sc_hash_mix(sc_hash_mix(trait, (uintptr_t)layer), sc_map_key(owner_line, name)) >> 1;
}

/* False if the key has a line already. */
static bool note(locator *l, uint64_t key, uint32_t line)
{
    sc_map_value *entry = sc_map_insert(l->stage->context, &l->arcs, key);
    bool fresh = entry && !entry->number;
    if (fresh)
        entry->number = line;
    return fresh;
}

static void index_arcs(locator *l, const sc_layer *layer)
{
    if (!note(l, arc_key(layer, INDEXED, 0, 0), 1))
        return;
    for (size_t i = 0; i < layer->arc_lines.count; i++) {
        sc_arc_line arc = layer->arc_lines.data[i];
        note(l, arc_key(layer, ASSET_OF_OWNER, arc.owner_line, arc.asset), arc.line);
        note(l, arc_key(layer, PRIM_OF_OWNER, arc.owner_line, arc.prim), arc.line);
        note(l, arc_key(layer, ASSET_ANYWHERE, 0, arc.asset), arc.line);
    }
}

static uint32_t arc_line(const locator *l, uint64_t key)
{
    const sc_map_value *entry = sc_map_find(&l->arcs, key);
    return entry ? (uint32_t)entry->number : 0;
}

/* The line of the arc that the message quotes, or else the spec's own. */
static uint32_t line_in(locator *l, const sc_layer *layer, const sc_spec *spec, const scrim_diagnostic *item)
{
    scrim_context *context = l->stage->context;
    sc_token asset = sc_token_find(context, sc_quoted(item->message, '@', '@'));
    sc_path prim = sc_path_parse(context, sc_quoted(item->message, '<', '>'));
    uint32_t owner = spec ? spec->line : 0, line = 0;
    index_arcs(l, layer);
    if (prim)
        line = arc_line(l, arc_key(layer, PRIM_OF_OWNER, owner, prim));
    if (asset && !line)
        line = arc_line(l, arc_key(layer, ASSET_OF_OWNER, owner, asset));
    if (asset && !line && !spec)
        line = arc_line(l, arc_key(layer, ASSET_ANYWHERE, 0, asset));
    return line ? line : owner;
}

static const sc_layer *layer_named(locator *l, const char *file)
{
    const sc_layer_set *set = &l->stage->layers;
    scrim_context *context = l->stage->context;
    sc_token name = sc_token_find(context, sc_str_from(file));
    const sc_map_value *found = sc_map_find(&set->entries, name);
    if (found && found->pointer)
        return ((const sc_layer_entry *)found->pointer)->layer;
    for (size_t i = l->layers.count ? set->needs.used.count : 0; i < set->needs.used.count; i++) {
        sc_map_value *entry = sc_map_insert(context, &l->layers, set->needs.used.data[i]->location);
        if (entry)
            entry->pointer = (void *)set->needs.used.data[i];
    }
    found = sc_map_find(&l->layers, name);
    return found ? found->pointer : NULL;
}

sc_authored sc_strongest_spec(const sc_prim *prim, sc_token property)
{
    const sc_index *index = &prim->index;
    for (const sc_opinion *o = index->opinions; property && o < index->opinions + index->count; o++) {
        const sc_spec *spec = sc_opinion_property(index, o, property);
        if (spec)
            return (sc_authored){sc_opinion_layer(index, o), spec};
    }
    /* The opinion that gives the prim its type says more about it than an `over` does. */
    uint32_t typed = 0;
    while (typed < index->count && !sc_spec_field(index->opinions[typed].spec, SC_T_typeName))
        typed++;
    const sc_opinion *opinion = index->count ? &index->opinions[typed % index->count] : NULL;
    return opinion ? (sc_authored){sc_opinion_layer(index, opinion), opinion->spec} : (sc_authored){0};
}

/* The path is one in the layer, or else one on the stage that the layer has an opinion of. */
static const sc_spec *spec_for(const locator *l, const sc_layer *layer, sc_path path)
{
    const sc_spec *spec = sc_layer_find(layer, path);
    const sc_prim *prim = !spec && path && l->stage->root ? sc_stage_find(l->stage, path).prim : NULL;
    for (uint32_t i = 0; prim && !spec && i < prim->index.count; i++)
        if (sc_opinion_layer(&prim->index, &prim->index.opinions[i]) == layer)
            spec = prim->index.opinions[i].spec;
    return spec;
}

static void locate(locator *l, scrim_diagnostic *item)
{
    scrim_context *context = l->stage->context;
    sc_path path = sc_path_parse(context, sc_str_from(item->path));
    if (*item->file) {
        const sc_layer *layer = layer_named(l, item->file);
        if (layer && !item->line)
            item->line = line_in(l, layer, spec_for(l, layer, path), item);
        return;
    }
    sc_path owner = sc_path_prim(context, path);
    const sc_prim *prim = path && l->stage->root ? sc_stage_find(l->stage, owner).prim : NULL;
    sc_authored found =
        prim ? sc_strongest_spec(prim, owner == path ? 0 : sc_path_name(context, path)) : (sc_authored){0};
    if (found.spec) {
        item->file = sc_token_text(context, found.layer->identifier);
        item->line = found.spec->line;
    }
}

void sc_stage_locate(const sc_stage *stage, sc_diagnostics *diagnostics)
{
    locator l = {.stage = stage};
    for (size_t i = 0; i < diagnostics->items.count; i++)
        locate(&l, &diagnostics->items.data[i]);
    sc_map_release(stage->context, &l.layers);
    sc_map_release(stage->context, &l.arcs);
}

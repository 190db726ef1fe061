#include "stage/preload.h"

#include "layer/list_op.h"

sc_preload sc_preload_begin(sc_stage *stage)
{
    return (sc_preload){stage, SC_LAYER_SET(stage->context, sc_assets_retain(stage->assets)), 0};
}

static bool stage_has(const sc_stage *stage, sc_token identifier)
{
    const sc_map_value *known = sc_map_find(&stage->layers.entries, identifier);
    const sc_layer_entry *entry = known ? known->pointer : NULL;
    return entry && (entry->layer || entry->error);
}

static void want(sc_preload *preload, const sc_layer *author, sc_str asset)
{
    if (!asset.size || sc_is_expression(asset))
        return;
    sc_token identifier = sc_assets_resolve(preload->layers.assets, author->location, asset, NULL);
    if (!identifier || stage_has(preload->stage, identifier))
        return;
    preload->layers.supplier = preload->stage->layers.supplier;
    sc_layer_set_entry(&preload->layers, identifier);
}

void sc_preload_add(sc_preload *preload, const sc_layer *author, sc_token asset)
{
    want(preload, author, sc_token_str(author->context, asset));
}

static void want_arcs(sc_preload *preload, const sc_layer *layer, const sc_value *field)
{
    const sc_list_op *op = field ? field->data : NULL;
    for (int part = 0; op && part < SC_LIST_DELETED; part++)
        for (uint32_t i = 0; i < op->counts[part]; i++)
            sc_preload_add(preload, layer, ((const sc_reference *)op->items[part])[i].asset);
}

static void scan(sc_preload *preload, const sc_layer *layer, const sc_spec *spec)
{
    want_arcs(preload, layer, sc_spec_typed_field(spec, SC_T_references, SC_TYPE_REFERENCE_LIST_OP));
    want_arcs(preload, layer, sc_spec_typed_field(spec, SC_T_payload, SC_TYPE_PAYLOAD_LIST_OP));
    sc_spec_list sets = sc_spec_members(spec, SC_VARIANT_SETS), children = sc_spec_members(spec, SC_CHILDREN);
    for (uint32_t i = 0; i < sets.count; i++) {
        sc_token choice = 0;
        sc_spec_selection(layer->context, spec, sets.items[i]->name, &choice);
        const sc_spec *variant = sc_spec_find(layer, sets.items[i], SC_CHILDREN, choice);
        if (variant)
            scan(preload, layer, variant);
    }
    for (uint32_t i = 0; i < children.count; i++)
        scan(preload, layer, children.items[i]);
}

static void adopt(sc_preload *preload, const sc_layer_entry *entry)
{
    const sc_layer *layer = entry->layer;
    /* The supplier may have been given a layer while the file was being read. */
    sc_layer *supplied = sc_layer_set_supplied(&preload->stage->layers, entry->identifier);
    sc_layer_set_adopt(&preload->stage->layers, entry->identifier, supplied ? supplied : entry->layer);
    sc_layer_release(supplied);
    const sc_value *sublayers = sc_spec_typed_field(&layer->root, SC_T_subLayers, SC_TYPE_STRING_VECTOR);
    for (uint32_t i = 0; sublayers && i < sublayers->count; i++)
        want(preload, layer, ((const sc_str *)sublayers->data)[i]);
    scan(preload, layer, &layer->root);
}

size_t sc_preload_next(sc_preload *preload)
{
    const sc_layer_set *layers = &preload->layers;
    for (; preload->adopted < layers->all.count && !layers->all.data[preload->adopted]->queued;
         preload->adopted++)
        if (layers->all.data[preload->adopted]->layer)
            adopt(preload, layers->all.data[preload->adopted]);
    return layers->queue.count;
}

scrim_status sc_preload_read(sc_preload *preload, scrim_error *error)
{
    return sc_layer_set_load(&preload->layers, error);
}

void sc_preload_release(sc_preload *preload)
{
    sc_assets *assets = preload->layers.assets;
    sc_layer_set_release(&preload->layers);
    sc_assets_release(assets);
}

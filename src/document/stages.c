/* The documents' live stages. A stage that composes an open document's file shares its base layer, so an edit
 * reaches it as the same list of changes. */
#include "base/os_write.h"
#include "document/document.h"

uint64_t sc_document_stamp(const sc_document *document, sc_token identifier)
{
    const char *file = sc_token_text(document->context, sc_outer_file(document->context, identifier));
    return sc_registry_on_disk(document->registry) ? sc_os_stamp(file) : 0;
}

/* A file is stamped just before it is first read, so no change can slip in between unseen. */
static sc_layer *supply(void *user, sc_token identifier)
{
    sc_document *document = user;
    const sc_registry *registry = document->registry;
    for (size_t i = 0; i < registry->documents.count; i++) {
        sc_layer *base = registry->documents.data[i]->layers[SCRIM_LAYER_ROOT];
        if (base->identifier == identifier) {
            sc_map_remove(&document->stamps, identifier);
            return base;
        }
    }
    sc_map_value *stamp = sc_map_insert(document->context, &document->stamps, identifier);
    if (stamp && !stamp->number)
        stamp->number = sc_document_stamp(document, identifier);
    return NULL;
}

scrim_status sc_document_open_stage(sc_document *document, scrim_error *error)
{
    sc_layer **layers = document->layers;
    sc_live_options options = {.root = layers[SCRIM_LAYER_ROOT],
                               .overlays = {layers[SCRIM_LAYER_VIEW], layers[SCRIM_LAYER_RUNTIME]},
                               .supplier = {supply, document},
                               .stage = document->registry->options.stage};
    SC_TRY(sc_registry_assets(document->registry, options.root->identifier, &options.assets, error));
    scrim_status status = sc_stage_open_live(&options, &document->stage, error);
    sc_assets_release(options.assets);
    return status;
}

scrim_status sc_stages_update(sc_document *document, const sc_changes *changes, size_t seen,
                              scrim_error *error)
{
    const sc_registry *registry = document->registry;
    scrim_status status = sc_stage_update(document->stage, changes, seen, &document->notice, error);
    /* Every stage must see the changes before they are released, whatever becomes of the others. */
    for (size_t i = 0; i < registry->documents.count; i++) {
        sc_document *other = registry->documents.data[i];
        if (other == document)
            continue;
        bool counts = status == SCRIM_OK && !other->stage->composed.emptied;
        scrim_status followed =
            sc_stage_update(other->stage, changes, 0, &other->notice, counts ? error : NULL);
        status = counts ? followed : status;
    }
    return status;
}

static void refresh(sc_document *document, sc_token identifier)
{
    scrim_error cause;
    if (sc_stage_refresh(document->stage, identifier, &document->notice, &cause) != SCRIM_OK)
        sc_document_warn(document, &cause);
}

void sc_stages_refresh(sc_registry *registry, sc_token identifier)
{
    for (size_t i = 0; i < registry->documents.count; i++)
        refresh(registry->documents.data[i], identifier);
}

void sc_document_look_afresh(sc_document *document, bool compose)
{
    sc_stage *stage = document->stage;
    sc_assets *assets;
    scrim_error cause;
    scrim_status status =
        sc_registry_assets(document->registry, stage->root_layer->identifier, &assets, &cause);
    if (status == SCRIM_OK) {
        sc_assets_release(stage->assets);
        stage->layers.assets = stage->assets = assets;
    }
    if (status == SCRIM_OK && compose) {
        document->notice.everything = true;
        status = sc_stage_compose(stage, SC_PATH_ROOT, &cause);
    }
    if (status != SCRIM_OK)
        sc_document_warn(document, &cause);
}

void sc_stages_retry(sc_registry *registry)
{
    for (size_t i = 0; i < registry->documents.count; i++) {
        sc_document *document = registry->documents.data[i];
        sc_document_look_afresh(document, scrim_stage_missing_layer(document->stage, 0) != NULL);
    }
}

void sc_document_rename(sc_document *document, sc_token identifier)
{
    sc_layer_set *set = &document->stage->layers;
    sc_layer_entry *root = document->stage->root_layer;
    sc_token old = root->identifier;
    if (identifier == old)
        return;
    sc_map_value *slot = sc_map_insert(document->context, &set->entries, identifier);
    if (!slot)
        return;
    slot->pointer = root;
    sc_map_remove(&set->entries, old);
    sc_map_remove(&document->stamps, identifier);
    root->identifier = root->layer->identifier = identifier;
    /* What a package held is still only there. */
    for (int layer = SCRIM_LAYER_ROOT; layer < SC_EDIT_LAYERS; layer++)
        if (document->layers[layer]->location == old && sc_outer_file(document->context, old) == old)
            document->layers[layer]->location = identifier;
    sc_document_look_afresh(document, true);
    sc_stages_refresh(document->registry, old);
    sc_stages_refresh(document->registry, identifier);
}

void sc_document_follow_files(sc_document *document)
{
    SC_VEC(sc_token) changed = {0};
    for (size_t i = 0; i < document->stamps.capacity; i++) {
        const sc_map_entry *entry = &document->stamps.entries[i];
        sc_token identifier = (sc_token)(entry->key - 1);
        if (entry->key && sc_document_stamp(document, identifier) != entry->value.number)
            (void)SC_PUSH(document->context, &changed, identifier);
    }
    if (changed.count)
        sc_document_look_afresh(document, false);
    for (size_t i = 0; i < changed.count; i++) {
        sc_map_remove(&document->stamps, changed.data[i]);
        refresh(document, changed.data[i]);
    }
    SC_VEC_FREE(document->context, &changed);
}

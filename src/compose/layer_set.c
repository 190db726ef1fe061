#include "compose/layer_set.h"

#include "base/parallel.h"
#include "format/format.h"

void sc_layer_set_release(sc_layer_set *set)
{
    scrim_context *context = set->arena.context;
    for (size_t i = 0; i < set->all.count; i++) {
        sc_layer_release(set->all.data[i]->layer);
        sc_free(context, set->all.data[i]->error, sizeof(scrim_error));
    }
    SC_VEC_FREE(context, &set->all);
    SC_VEC_FREE(context, &set->used);
    SC_VEC_FREE(context, &set->missing);
    sc_map_release(context, &set->entries);
    sc_map_release(context, &set->addresses);
    sc_map_release(context, &set->missing_seen);
    sc_arena_release(&set->arena);
}

sc_layer_entry *sc_layer_set_entry(sc_layer_set *set, sc_token identifier)
{
    sc_map_value *known = sc_map_insert(set->arena.context, &set->entries, identifier);
    if (!known || known->pointer)
        return known ? known->pointer : NULL;
    sc_layer_entry *entry = SC_NEW(&set->arena, sc_layer_entry);
    if (!entry || !SC_PUSH(set->arena.context, &set->all, entry))
        return NULL;
    entry->identifier = identifier;
    entry->queued = true;
    return known->pointer = entry;
}

sc_address *sc_layer_set_address(sc_layer_set *set, const sc_layer *author, sc_token authored)
{
    scrim_context *context = set->arena.context;
    sc_map_value *known = sc_map_insert(context, &set->addresses, sc_map_key(author->location, authored));
    if (!known || known->pointer)
        return known ? known->pointer : NULL;
    sc_address address = {author->location, authored, 0, false, NULL};
    address.anchored = sc_assets_anchor(set->assets, author->location, sc_token_str(context, authored));
    return known->pointer = sc_arena_copy(&set->arena, &address, 1, sizeof address);
}

sc_layer_entry *sc_layer_set_seek(sc_layer_set *set, sc_address *address, sc_diagnostics *diagnostics)
{
    if (address->sought)
        return address->entry;
    scrim_context *context = set->arena.context;
    address->sought = true;
    sc_token identifier = sc_assets_resolve(set->assets, address->anchor,
                                            sc_token_str(context, address->authored), diagnostics);
    if (identifier)
        return address->entry = sc_layer_set_entry(set, identifier);
    sc_layer_set_note_missing(set, address->authored);
    return NULL;
}

void sc_layer_set_note_missing(sc_layer_set *set, sc_token authored)
{
    sc_map_value *seen = sc_map_insert(set->arena.context, &set->missing_seen, authored);
    if (seen && !seen->number++)
        (void)SC_PUSH(set->arena.context, &set->missing, authored);
}

void sc_layer_set_use(sc_layer_set *set, sc_layer_entry *entry)
{
    if (!entry->used)
        entry->used = SC_PUSH(set->arena.context, &set->used, entry->layer);
}

static void load_one(void *data, size_t index)
{
    const sc_layer_set *set = data;
    scrim_context *context = set->arena.context;
    sc_layer_entry *entry = set->all.data[set->loaded + index];
    scrim_error error;
    entry->queued = false;
    if (sc_layer_open(context, set->assets, entry->identifier, &entry->layer, &error) != SCRIM_OK &&
        (entry->error = sc_alloc(context, sizeof error)))
        *entry->error = error;
}

scrim_status sc_layer_set_load(sc_layer_set *set, scrim_error *error)
{
    scrim_context *context = set->arena.context;
    unsigned mark = sc_mark(context);
    size_t first = set->loaded;
    sc_report_progress(context, "reading layers", first, set->all.count);
    sc_parallel_for(context, sc_layer_set_queued(set), load_one, set);
    set->loaded = set->all.count;
    for (size_t i = first; i < set->loaded; i++) {
        const scrim_error *failure = set->all.data[i]->error;
        if (failure && failure->status == SCRIM_ERROR_LIMIT) {
            if (error)
                *error = *failure;
            return SCRIM_ERROR_LIMIT;
        }
    }
    return sc_check(context, mark, SCRIM_OK, error);
}

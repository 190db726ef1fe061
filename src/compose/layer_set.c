#include "compose/layer_set.h"

#include "base/parallel.h"
#include "format/format.h"

void sc_layer_needs_release(scrim_context *context, sc_layer_needs *needs)
{
    SC_VEC_FREE(context, &needs->used);
    SC_VEC_FREE(context, &needs->missing);
    sc_map_release(context, &needs->missing_seen);
}

void sc_layer_set_release(sc_layer_set *set)
{
    scrim_context *context = set->arena.context;
    for (size_t i = 0; i < set->all.count; i++) {
        sc_layer_release(set->all.data[i]->layer);
        sc_free(context, set->all.data[i]->error, sizeof(scrim_error));
    }
    SC_VEC_FREE(context, &set->all);
    SC_VEC_FREE(context, &set->queue);
    sc_layer_needs_release(context, &set->needs);
    sc_map_release(context, &set->entries);
    sc_map_release(context, &set->addresses);

    sc_arena_release(&set->arena);
}

static void empty_queue(sc_layer_set *set)
{
    while (set->queue.count)
        set->queue.data[--set->queue.count]->queued = false;
}

sc_layer_needs sc_layer_set_begin(sc_layer_set *set)
{
    sc_layer_needs earlier = set->needs;
    set->needs = (sc_layer_needs){0};
    set->pass++;
    empty_queue(set);
    return earlier;
}

static sc_layer_entry *entry_named(sc_layer_set *set, sc_token identifier)
{
    scrim_context *context = set->arena.context;
    sc_map_value *known = sc_map_insert(context, &set->entries, identifier);
    sc_layer_entry *entry = known ? known->pointer : NULL;
    if (known && !entry) {
        if (!(entry = SC_NEW(&set->arena, sc_layer_entry)) || !SC_PUSH(context, &set->all, entry))
            return NULL;
        entry->identifier = identifier;
        known->pointer = entry;
    }
    return entry;
}

sc_layer *sc_layer_set_supplied(const sc_layer_set *set, sc_token identifier)
{
    const sc_layer_supplier *supplier = &set->supplier;
    sc_layer *layer =
        supplier->find ? supplier->find(supplier->user, sc_assets_absolute(set->assets, identifier)) : NULL;
    return layer ? sc_layer_retain(layer) : NULL;
}

sc_layer_entry *sc_layer_set_entry(sc_layer_set *set, sc_token identifier)
{
    sc_layer_entry *entry = entry_named(set, identifier);
    if (entry && !entry->layer && !entry->error && !entry->queued &&
        !(entry->layer = sc_layer_set_supplied(set, identifier)))
        entry->queued = SC_PUSH(set->arena.context, &set->queue, entry);
    return entry;
}

sc_layer_entry *sc_layer_set_adopt(sc_layer_set *set, sc_token identifier, sc_layer *layer)
{
    sc_layer_entry *entry = entry_named(set, identifier);
    if (entry && !entry->layer && !entry->error && !entry->queued)
        entry->layer = sc_layer_retain(layer);
    return entry;
}

sc_address *sc_layer_set_address(sc_layer_set *set, const sc_layer *author, sc_token authored)
{
    scrim_context *context = set->arena.context;
    sc_map_value *known = sc_map_insert(context, &set->addresses, sc_map_key(author->location, authored));
    if (!known || known->pointer)
        return known ? known->pointer : NULL;
    sc_address address = {author->location, authored, 0, 0, NULL};
    address.anchored = sc_assets_anchor(set->assets, author->location, sc_token_str(context, authored));
    return known->pointer = sc_arena_copy(&set->arena, &address, 1, sizeof address);
}

sc_layer_entry *sc_layer_set_seek(sc_layer_set *set, sc_address *address, sc_diagnostics *diagnostics)
{
    if (address->sought_in == set->pass && !set->seeks_afresh)
        return address->entry;
    scrim_context *context = set->arena.context;
    address->sought_in = set->pass;
    sc_token identifier = sc_assets_resolve(set->assets, address->anchor,
                                            sc_token_str(context, address->authored), diagnostics);
    return address->entry = identifier ? sc_layer_set_entry(set, identifier) : NULL;
}

void sc_layer_set_note_missing(sc_layer_set *set, sc_token authored)
{
    sc_map_value *seen = sc_map_insert(set->arena.context, &set->needs.missing_seen, authored);
    if (seen && !seen->number++)
        (void)SC_PUSH(set->arena.context, &set->needs.missing, authored);
}

void sc_layer_set_use(sc_layer_set *set, sc_layer_entry *entry)
{
    if (!entry->unlisted && entry->used_in != set->pass &&
        SC_PUSH(set->arena.context, &set->needs.used, entry->layer))
        entry->used_in = set->pass;
}

void sc_layer_set_forget_used(sc_layer_set *set)
{
    set->needs.used.count = 0;
    for (size_t i = 0; i < set->all.count; i++)
        set->all.data[i]->used_in = 0;
}

static void load_one(void *data, size_t index)
{
    const sc_layer_set *set = data;
    scrim_context *context = set->arena.context;
    sc_layer_entry *entry = set->queue.data[index];
    scrim_error error;
    if (sc_layer_open(context, set->assets, entry->identifier, &entry->layer, &error) != SCRIM_OK &&
        (entry->error = sc_alloc(context, sizeof error)))
        *entry->error = error;
}

scrim_status sc_layer_set_load(sc_layer_set *set, scrim_error *error)
{
    scrim_context *context = set->arena.context;
    unsigned mark = sc_mark(context);
    sc_report_progress(context, "reading layers", set->all.count - set->queue.count, set->all.count);
    sc_parallel_for(context, set->queue.count, load_one, set);
    scrim_status status = sc_check(context, mark, SCRIM_OK, error);
    for (size_t i = 0; i < set->queue.count; i++) {
        sc_layer_entry *entry = set->queue.data[i];
        if (entry->error && entry->error->status == SCRIM_ERROR_LIMIT && status == SCRIM_OK) {
            status = SCRIM_ERROR_LIMIT;
            if (error)
                *error = *entry->error;
        }
        if (status != SCRIM_OK) {
            sc_free(context, entry->error, sizeof(scrim_error));
            entry->error = NULL;
        }
    }
    empty_queue(set);
    return status;
}

/* How a flattened layer borrows from other layers. */
#include "stage/flatten.h"

enum { WORTH_EVICTING = 1 << 20 }; /* bytes: each owner has to be asked */

typedef struct loan {
    const sc_layer *owner;
    uint64_t stored;
} loan;

typedef struct borrowing {
    sc_layer_store store; /* first, so that loading can find the rest */
    scrim_context *context;
    SC_VEC(loan) loans;
    SC_VEC(sc_layer *) owners;
} borrowing;

static scrim_status load(const sc_layer_store *store, uint64_t stored, sc_arena *arena, sc_value *value,
                         scrim_error *error)
{
    const loan *lent = &((const borrowing *)store)->loans.data[stored];
    return lent->owner->store->load(lent->owner->store, lent->stored, arena, value, error);
}

static void evict(void *source, scrim_bytes part)
{
    const borrowing *b = source;
    for (size_t i = 0; part.size >= WORTH_EVICTING && i < b->owners.count; i++)
        if (b->owners.data[i]->evict_source)
            b->owners.data[i]->evict_source(b->owners.data[i]->source, part);
}

static void release(void *source)
{
    borrowing *b = source;
    for (size_t i = 0; i < b->owners.count; i++)
        sc_layer_release(b->owners.data[i]);
    SC_VEC_FREE(b->context, &b->owners);
    SC_VEC_FREE(b->context, &b->loans);
}

bool sc_flat_borrow_begin(sc_layer *layer)
{
    borrowing *b = SC_NEW(&layer->arena, borrowing);
    if (!b)
        return false;
    *b = (borrowing){.store.load = load, .context = layer->context};
    layer->store = &b->store;
    layer->source = b;
    layer->evict_source = evict;
    layer->release_source = release;
    return true;
}

sc_value sc_flat_borrow_value(sc_layer *layer, const sc_layer *owner, sc_value value)
{
    borrowing *b = layer->source;
    if ((value.flags & SC_VALUE_STORED) && SC_PUSH(b->context, &b->loans, (loan){owner, value.stored}))
        value.stored = b->loans.count - 1;
    return value;
}

static void keep(borrowing *b, sc_layer *owner)
{
    if (owner && SC_PUSH(b->context, &b->owners, owner))
        sc_layer_retain(owner);
}

void sc_flat_borrow_layers(sc_layer *layer, const sc_stage *stage)
{
    borrowing *b = layer->source;
    keep(b, stage->definitions.layer);
    for (size_t i = 0; i < stage->layers.all.count; i++)
        keep(b, stage->layers.all.data[i]->layer);
    for (size_t i = 0; i < stage->clip_files.all.count; i++)
        if (atomic_load(&stage->clip_files.all.data[i]->read))
            keep(b, stage->clip_files.all.data[i]->layer);
}

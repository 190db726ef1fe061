/* Looking at the disk afresh, once files have changed. */
#include "asset/store.h"

bool sc_assets_lies_in(const sc_assets *assets, sc_token identifier, sc_token file)
{
    sc_str name = sc_token_str(assets->context, sc_assets_absolute(assets, identifier));
    sc_str outer = sc_token_str(assets->context, file);
    return sc_str_starts(name, outer) && (name.size == outer.size || name.data[outer.size] == '[');
}

/* Another thread may be reading a package, so one that is out of date is kept, under a key that no identifier
 * has. */
static bool retire_package(sc_assets *assets, sc_token file)
{
    for (size_t i = 0; i < assets->packages.capacity; i++) {
        sc_map_entry entry = assets->packages.entries[i];
        if (!entry.key || entry.key > UINT32_MAX ||
            !sc_assets_lies_in(assets, (sc_token)(entry.key - 1), file))
            continue;
        sc_map_remove(&assets->packages, entry.key - 1);
        uint64_t key = sc_map_key(1, 0) + assets->packages.count;
        while (sc_map_find(&assets->packages, key))
            key++;
        sc_map_value *kept = sc_map_insert(assets->context, &assets->packages, key);
        if (kept)
            *kept = entry.value;
        return true;
    }
    return false;
}

void sc_assets_forget(sc_assets *assets, sc_token file)
{
    if (!sc_assets_on_disk(assets))
        return;
    sc_lock_acquire(&assets->lock);
    sc_map_clear(assets->context, &assets->answers);
    while (retire_package(assets, file))
        continue;
    sc_lock_release(&assets->lock);
}

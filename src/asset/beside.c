/* The neighbours of a file that is missing, among which its author may have meant one. */
#include "asset/store.h"

static const sc_catalog *catalog_of(sc_assets *assets, sc_token identifier, sc_token in_package)
{
    sc_package *package;
    if (in_package)
        return sc_assets_package(assets, in_package, &package, NULL) == SCRIM_OK ? &package->zip.names : NULL;
    return sc_assets_on_disk(assets) ? sc_disk_list_beside(assets, identifier) : &assets->files;
}

void sc_assets_list_beside(sc_assets *assets, sc_token anchor, sc_str authored,
                           bool (*visit)(void *user, sc_token name), void *user)
{
    scrim_context *context = assets->context;
    sc_token identifier = sc_assets_anchor(assets, anchor, authored);
    if (!identifier || sc_address_scheme(authored).size)
        return;
    sc_address_parts address = sc_address_split(context, identifier);
    bool whole_paths = address.package || !sc_assets_on_disk(assets);
    sc_str folder = sc_address_folder(sc_token_str(context, address.path));
    sc_lock_acquire(&assets->lock);
    const sc_catalog *catalog = catalog_of(assets, identifier, address.package);
    for (size_t i = 0; catalog && i < catalog->paths.count; i++) {
        sc_str path = sc_token_str(context, catalog->paths.data[i]);
        bool beside = !whole_paths || sc_str_equal(sc_address_folder(path), folder);
        if (beside && !visit(user, sc_token_from(context, sc_address_name(path))))
            break;
    }
    sc_lock_release(&assets->lock);
}

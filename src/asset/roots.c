#include "asset/roots.h"

#include "asset/fold.h"
#include "asset/store.h"
#include "base/error.h"

void sc_assets_add_root(sc_assets *assets, sc_token prefix, sc_token folder, bool is_library)
{
    scrim_context *context = assets->context;
    char real[SC_OS_MAX_NAME];
    if (sc_assets_on_disk(assets)) {
        if (!sc_os_real_name(sc_token_text(context, folder), real))
            return;
        folder = sc_token_from(context, sc_str_from(real));
    }
    (void)SC_PUSH(context, &assets->roots, (sc_root){prefix, folder, is_library});
}

bool sc_is_root_relative(sc_str path)
{
    bool plain = !sc_address_is_absolute(path) && !memchr(path.data, '\\', path.size);
    for (size_t begin = 0, end = 0; plain && end <= path.size; end++) {
        if (end < path.size && path.data[end] != '/')
            continue;
        plain = !sc_str_starts(SC_STR(".."), sc_str_slice(path, begin, end));
        begin = end + 1;
    }
    return plain;
}

sc_token sc_assets_root_of(const sc_assets *assets, sc_str file)
{
    for (size_t i = 0; i < assets->roots.count; i++)
        if (sc_address_is_under(file, sc_token_str(assets->context, assets->roots.data[i].folder)))
            return assets->roots.data[i].folder;
    return 0;
}

/* The folder that an address with a scheme starts in, or 0; `path` becomes what follows. */
static sc_token folder_for(const sc_assets *assets, sc_str *path, bool *is_root)
{
    sc_str scheme = sc_address_scheme(*path);
    for (size_t i = 0; i < assets->roots.count; i++) {
        sc_str prefix = sc_token_str(assets->context, assets->roots.data[i].prefix);
        if ((*is_root = sc_str_starts(*path, prefix))) {
            *path = sc_str_slice(*path, prefix.size, path->size);
            return assets->roots.data[i].folder;
        }
    }
    for (size_t i = 0; i < assets->schemes.count; i++) {
        if (assets->schemes.data[i].name == sc_fold_hash(scheme)) {
            *path = sc_str_slice(*path, SC_MIN(scheme.size + strlen("://"), path->size), path->size);
            return assets->schemes.data[i].folder;
        }
    }
    return 0;
}

scrim_status sc_assets_place(const sc_assets *assets, const char *address, sc_token *identifier,
                             scrim_error *error)
{
    scrim_context *context = assets->context;
    sc_str path = sc_str_from(address), scheme = sc_address_scheme(path);
    sc_token folder = 0;
    bool is_root = false;
    if (sc_str_equal(scheme, SC_STR("file")))
        path = sc_token_str(context, sc_address_from_uri(context, path));
    else if (scheme.size && !(folder = folder_for(assets, &path, &is_root)))
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s: no library, open Twin or scheme has that name",
                       address);
    if (!path.size || (folder && !sc_is_root_relative(path)))
        return sc_fail(
            error, SCRIM_ERROR_ARGUMENT,
            "%s: the path must not be empty, and after a scheme must be relative, with no `.`, `..`, "
            "backslash or empty part",
            address);
    *identifier = sc_assets_name(assets, sc_token_str(context, folder), path);
    if (!sc_assets_permit(assets, *identifier) ||
        (is_root && !sc_assets_is_within(assets, folder, *identifier)))
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s: lies outside the root folder", address);
    return SCRIM_OK;
}

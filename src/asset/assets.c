/* Setting up an sc_assets from its options, and the identifiers and confinement that follow from them. */
#include "asset/fold.h"
#include "asset/store.h"
#include "base/error.h"

static sc_token absolute_name(const sc_assets *assets, sc_str path)
{
    return sc_address_join(assets->context, sc_token_str(assets->context, assets->working_folder), path);
}

sc_token sc_assets_name(const sc_assets *assets, sc_str folder, sc_str path)
{
    sc_str base = sc_token_str(assets->context, assets->working_folder);
    sc_text out;
    sc_text_init(&out, assets->context);
    sc_text_add(&out, base);
    sc_address_walk(&out, folder);
    sc_address_walk(&out, path);
    if (assets->short_names && out.size > base.size && sc_address_is_under(sc_text_str(&out), base)) {
        size_t cut = base.size + (out.data[base.size] == '/');
        out.size -= cut;
        memmove(out.data, out.data + cut, out.size);
    }
    return sc_text_finish_token(&out);
}

sc_token sc_assets_absolute(const sc_assets *assets, sc_token identifier)
{
    if (!assets->short_names || !identifier)
        return identifier;
    return absolute_name(assets, sc_token_str(assets->context, identifier));
}

bool sc_assets_permit(const sc_assets *assets, sc_token identifier)
{
    return sc_assets_is_within(assets, assets->fence, identifier);
}

bool sc_assets_is_within(const sc_assets *assets, sc_token folder, sc_token identifier)
{
    scrim_context *context = assets->context;
    if (!folder)
        return true;
    sc_str path = sc_token_str(context, sc_assets_absolute(assets, identifier));
    sc_str fence = sc_token_str(context, folder);
    if (!sc_assets_on_disk(assets))
        return sc_address_is_under(path, fence);
    char name[SC_OS_MAX_NAME], real[SC_OS_MAX_NAME];
    /* A missing file is judged by the nearest folder above it, so a layer cannot learn what exists outside.
     */
    for (; path.size && path.size < sizeof name; path = sc_address_folder(path)) {
        memcpy(name, path.data, path.size);
        name[path.size] = '\0';
        if (sc_os_real_name(name, real))
            return sc_address_is_under(sc_str_from(real), fence);
        /* A link that leads nowhere, or through a real name too long to spell, may lead outside. */
        if (sc_os_exists(name) || path.size == 1)
            break;
    }
    return false;
}

static sc_token tree_name(scrim_context *context, const char *name)
{
    sc_str path = sc_token_str(context, sc_address_forward(context, sc_str_from(name)));
    return sc_address_join(context, SC_STR(""), path);
}

static scrim_status add_file(sc_assets *assets, const scrim_file *file, scrim_error *error)
{
    scrim_context *context = assets->context;
    sc_token name = tree_name(context, file->name);
    sc_str path = sc_token_str(context, name);
    const char *fault = !name                                                     ? "has no name"
                        : sc_address_is_absolute(path) || sc_address_climbs(path) ? "lies outside the tree"
                        : !file->bytes.data && file->bytes.size                   ? "has no data"
                        : !sc_catalog_add(context, &assets->files, name)          ? "is given twice"
                                                                                  : NULL;
    if (fault)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "the file \"%s\" %s", sc_str_from(file->name).data,
                       fault);
    scrim_bytes bytes = file->bytes.size ? file->bytes : (scrim_bytes){"", 0};
    return SC_PUSH(context, &assets->contents, bytes) ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}

static sc_token folder_name(const sc_assets *assets, const char *folder)
{
    return sc_assets_on_disk(assets) ? absolute_name(assets, sc_str_from(folder))
                                     : tree_name(assets->context, folder);
}

static scrim_status confine(sc_assets *assets, const char *folder, scrim_error *error)
{
    assets->confined = true;
    assets->fence = folder_name(assets, folder);
    if (!sc_assets_on_disk(assets))
        return SCRIM_OK;
    char real[SC_OS_MAX_NAME];
    if (!sc_os_real_name(sc_token_text(assets->context, assets->fence), real))
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s: no such folder", folder);
    assets->fence = sc_token_from(assets->context, sc_str_from(real));
    return SCRIM_OK;
}

static scrim_status configure(sc_assets *assets, const scrim_asset_options *options, const char *root,
                              scrim_error *error)
{
    scrim_context *context = assets->context;
    if (!root || (options->file_count && !options->files) || (options->scheme_count && !options->schemes) ||
        (options->search_path_count && !options->search_paths))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "the file's name or an array of asset options is NULL");
    assets->name_fallback = !options->no_name_fallback;
    for (size_t i = 0; i < options->file_count; i++)
        SC_TRY(add_file(assets, &options->files[i], error));

    char working[SC_OS_MAX_NAME];
    if (sc_assets_on_disk(assets) && sc_os_working_directory(working, sizeof working)) {
        assets->working_folder = sc_token_from(context, sc_str_from(working));
        assets->short_names = !sc_address_is_absolute(sc_str_from(root));
    }
    (void)SC_PUSH(context, &assets->search_paths, 0); /* for the root's folder */
    for (size_t i = 0; i < options->search_path_count; i++)
        (void)SC_PUSH(context, &assets->search_paths, folder_name(assets, options->search_paths[i]));
    for (size_t i = 0; i < options->scheme_count; i++) {
        const scrim_scheme *scheme = &options->schemes[i];
        (void)SC_PUSH(
            context, &assets->schemes,
            (sc_scheme){sc_fold_hash(sc_str_from(scheme->name)), folder_name(assets, scheme->folder)});
    }
    return options->root_folder ? confine(assets, options->root_folder, error) : SCRIM_OK;
}

scrim_status sc_assets_create(scrim_context *context, const scrim_asset_options *options, const char *root,
                              sc_assets **assets, sc_token *identifier, scrim_error *error)
{
    unsigned mark = sc_mark(context);
    *assets = NULL;
    if (identifier)
        *identifier = 0;
    scrim_asset_options given;
    SC_TRY(SC_COPY_SIZED(scrim_asset_options, &given, options, error));
    sc_assets *made = sc_alloc_zeroed(context, sizeof *made);
    if (!made)
        return sc_check(context, mark, SCRIM_ERROR_MEMORY, error);
    made->context = context;
    atomic_init(&made->references, 1);
    made->arena = SC_ARENA(context);
    scrim_status status = sc_check(context, mark, configure(made, &given, root, error), error);
    if (status == SCRIM_OK && identifier)
        status = sc_assets_identify(made, root, &made->root, error);
    else if (status == SCRIM_OK)
        made->root = sc_assets_anchor(made, 0, sc_str_from(root));
    if (status == SCRIM_OK) {
        sc_str path = sc_token_str(context, sc_assets_absolute(made, made->root));
        (void)sc_address_take_inner(&path);
        made->search_paths.data[0] = sc_token_from(context, sc_address_folder(path));
    }
    status = sc_check(context, mark, status, error);
    if (status != SCRIM_OK) {
        sc_assets_release(made);
        return status;
    }
    *assets = made;
    if (identifier)
        *identifier = made->root;
    return SCRIM_OK;
}

sc_assets *sc_assets_retain(sc_assets *assets)
{
    atomic_fetch_add(&assets->references, 1);
    return assets;
}

void sc_assets_release(sc_assets *assets)
{
    if (!assets || atomic_fetch_sub(&assets->references, 1) != 1)
        return;
    scrim_context *context = assets->context;
    for (size_t i = 0; i < assets->packages.capacity; i++) {
        sc_package *package = assets->packages.entries[i].value.pointer;
        if (package) {
            sc_zip_release(&package->zip);
            SC_VEC_FREE(context, &package->candidates);
        }
    }
    if (sc_assets_on_disk(assets))
        sc_disk_release(assets);
    sc_map_release(context, &assets->packages);
    sc_map_release(context, &assets->answers);
    sc_catalog_release(context, &assets->files);
    SC_VEC_FREE(context, &assets->search_paths);
    SC_VEC_FREE(context, &assets->schemes);
    SC_VEC_FREE(context, &assets->roots);
    SC_VEC_FREE(context, &assets->contents);
    sc_arena_release(&assets->arena);
    sc_free(context, assets, sizeof *assets);
}

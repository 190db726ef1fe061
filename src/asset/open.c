/* From identifiers to bytes, through any nesting of packages. */
#include "asset/blob.h"
#include "asset/fold.h"
#include "asset/store.h"
#include "base/error.h"

static scrim_status open_file(const sc_assets *assets, sc_token identifier, sc_blob **blob,
                              scrim_error *error)
{
    scrim_context *context = assets->context;
    const char *name = sc_token_text(context, identifier);
    if (!sc_assets_permit(assets, identifier))
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s: lies outside the root folder", name);
    if (sc_assets_on_disk(assets)) {
        sc_os_file file;
        SC_TRY(sc_os_open(context, sc_token_text(context, sc_assets_absolute(assets, identifier)), &file,
                          error));
        *blob = sc_blob_own(context, file);
    } else {
        uint32_t index = sc_catalog_index(&assets->files, identifier);
        if (index == SC_NONE)
            return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s: no such file", name);
        *blob = sc_blob_borrow(context, NULL, assets->contents.data[index]);
    }
    return *blob ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}

static size_t count_of(sc_str text, char c)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == c;
    return count;
}

/* Whether a layer is named after its package or the folder that it is in. */
static bool is_namesake(const sc_zip *zip, sc_str layer)
{
    sc_str package = sc_token_str(zip->context, sc_address_split(zip->context, zip->identifier).path);
    uint64_t stem = sc_fold_hash(sc_address_stem(sc_address_name(layer)));
    return stem == sc_fold_hash(sc_address_stem(sc_address_name(package))) ||
           stem == sc_fold_hash(sc_address_name(sc_address_folder(layer)));
}

static void nominate(sc_package *package, sc_token member, bool leads)
{
    const sc_zip *zip = &package->zip;
    sc_str name = sc_token_str(zip->context, member);
    sc_token identifier = sc_address_member(zip->context, zip->identifier, name);
    (void)SC_PUSH(zip->context, &package->candidates,
                  (sc_candidate){identifier, leads, is_namesake(zip, name)});
    package->root = package->candidates.count == 1 ? member : 0;
}

/* In a proper package the root is stored first. In any other it may also be a layer nearest the top. */
static void find_candidates(sc_package *package)
{
    const sc_zip *zip = &package->zip;
    size_t top = SIZE_MAX, leader = SIZE_MAX;
    for (size_t i = 0; i < zip->entries.count; i++) {
        sc_str name = sc_token_str(zip->context, zip->names.paths.data[i]);
        if (!sc_address_is_layer(name))
            continue;
        if (zip->entries.data[i].header == 0 && zip->entries.data[i].method == 0)
            leader = i;
        top = SC_MIN(top, count_of(name, '/'));
    }
    if (leader != SIZE_MAX) {
        nominate(package, zip->names.paths.data[leader], true);
        if (sc_zip_is_strict(zip))
            return;
    }
    /* Namesakes go first, in case there is not room for all. */
    for (int namesakes = 1; namesakes >= 0; namesakes--) {
        for (size_t i = 0; i < zip->entries.count && package->candidates.count < SC_MAX_ROOT_CANDIDATES;
             i++) {
            sc_str name = sc_token_str(zip->context, zip->names.paths.data[i]);
            if (i != leader && sc_address_is_layer(name) && count_of(name, '/') == top &&
                is_namesake(zip, name) == namesakes)
                nominate(package, zip->names.paths.data[i], false);
        }
    }
}

static sc_package *known_package(const sc_assets *assets, sc_token identifier)
{
    const sc_map_value *known = sc_map_find(&assets->packages, identifier);
    return known ? known->pointer : NULL;
}

/* Takes over `blob`. Needs the lock. */
static scrim_status add_package(sc_assets *assets, sc_token identifier, sc_blob *blob, sc_package **package,
                                scrim_error *error)
{
    scrim_context *context = assets->context;
    unsigned mark = sc_mark(context);
    sc_package made = {.zip = {.context = context, .identifier = identifier, .blob = blob}};
    scrim_status status = sc_zip_read(&made.zip, error);
    if (status == SCRIM_OK) {
        find_candidates(&made);
        *package = sc_mark(context) == mark ? sc_arena_copy(&assets->arena, &made, 1, sizeof made) : NULL;
        sc_map_value *entry = *package ? sc_map_insert(context, &assets->packages, identifier) : NULL;
        if (entry) {
            entry->pointer = *package;
            return SCRIM_OK;
        }
        status = SCRIM_ERROR_MEMORY;
    }
    sc_zip_release(&made.zip);
    SC_VEC_FREE(context, &made.candidates);
    return status;
}

static scrim_status check_nesting(scrim_context *context, sc_token identifier, scrim_error *error)
{
    sc_str name = sc_token_str(context, identifier);
    if (count_of(name, ']') < context->limits[SCRIM_LIMIT_NESTING])
        return SCRIM_OK;
    (void)sc_address_take_inner(&name);
    return sc_fail_limit(context, error, SCRIM_LIMIT_NESTING, "%.*s: packages nest too deeply",
                         SC_STR_ARGS(name));
}

scrim_status sc_assets_package(sc_assets *assets, sc_token identifier, sc_package **package,
                               scrim_error *error)
{
    if ((*package = known_package(assets, identifier)))
        return SCRIM_OK;
    SC_TRY(check_nesting(assets->context, identifier, error));
    sc_address_parts address = sc_address_split(assets->context, identifier);
    sc_package *outer;
    sc_blob *blob = NULL;
    if (address.package) {
        SC_TRY(sc_assets_package(assets, address.package, &outer, error));
        SC_TRY(sc_zip_open(&outer->zip, address.path, &blob, error));
    } else {
        SC_TRY(open_file(assets, identifier, &blob, error));
    }
    return add_package(assets, identifier, blob, package, error);
}

static scrim_status open_any(sc_assets *assets, sc_token identifier, sc_blob **blob, scrim_error *error)
{
    sc_address_parts address = sc_address_split(assets->context, identifier);
    if (!address.package)
        return open_file(assets, identifier, blob, error);
    sc_package *package;
    sc_lock_acquire(&assets->lock);
    scrim_status status = sc_assets_package(assets, address.package, &package, error);
    sc_lock_release(&assets->lock);
    return status == SCRIM_OK ? sc_zip_open(&package->zip, address.path, blob, error) : status;
}

static scrim_status conclude(scrim_context *context, unsigned mark, scrim_status status, sc_blob **blob,
                             scrim_error *error)
{
    status = sc_check(context, mark, status, error);
    if (status != SCRIM_OK) {
        sc_blob_release(*blob);
        *blob = NULL;
    }
    return status;
}

scrim_status sc_assets_open(sc_assets *assets, sc_token identifier, sc_blob **blob, scrim_error *error)
{
    unsigned mark = sc_mark(assets->context);
    *blob = NULL;
    return conclude(assets->context, mark, open_any(assets, identifier, blob, error), blob, error);
}

/* Gives either the package that a file is, or else its bytes. */
static scrim_status open_or_index(sc_assets *assets, sc_token identifier, sc_package **package,
                                  sc_blob **blob, scrim_error *error)
{
    sc_lock_acquire(&assets->lock);
    *package = known_package(assets, identifier);
    sc_lock_release(&assets->lock);
    if (*package)
        return SCRIM_OK;
    SC_TRY(open_any(assets, identifier, blob, error));
    if (!sc_zip_sniff(sc_blob_bytes(*blob)))
        return SCRIM_OK;
    SC_TRY(check_nesting(assets->context, identifier, error));

    scrim_status status = SCRIM_OK;
    sc_lock_acquire(&assets->lock);
    if ((*package = known_package(assets, identifier))) /* another thread got there first */
        sc_blob_release(*blob);
    else
        status = add_package(assets, identifier, *blob, package, error);
    sc_lock_release(&assets->lock);
    *blob = NULL;
    return status;
}

scrim_status sc_assets_open_layer(sc_assets *assets, sc_token identifier, sc_blob **blob, sc_token *location,
                                  scrim_error *error)
{
    scrim_context *context = assets->context;
    unsigned mark = sc_mark(context);
    *blob = NULL;
    *location = identifier;
    sc_package *package;
    scrim_status status;
    while ((status = open_or_index(assets, *location, &package, blob, error)) == SCRIM_OK && package) {
        if (package->candidates.count > 1)
            break;
        if (!package->root) {
            status = sc_fail(error, SCRIM_ERROR_FORMAT, "%s: is a zip file with no USD layer in it%s",
                             sc_token_text(context, *location),
                             package->zip.looks_cut ? "; " SC_ZIP_LOOKS_CUT : "");
            break;
        }
        *location = sc_address_member(context, *location, sc_token_str(context, package->root));
    }
    return conclude(context, mark, status, blob, error);
}

const sc_candidate *sc_assets_root_candidates(sc_assets *assets, sc_token package, size_t *count)
{
    sc_lock_acquire(&assets->lock);
    const sc_package *known = known_package(assets, package);
    sc_lock_release(&assets->lock);
    *count = known->candidates.count;
    return known->candidates.data;
}

void sc_assets_set_root(sc_assets *assets, sc_token member)
{
    sc_address_parts address = sc_address_split(assets->context, member);
    sc_lock_acquire(&assets->lock);
    sc_package *package = known_package(assets, address.package);
    if (package && !package->root) {
        package->root = address.path;
        sc_map_release(assets->context, &assets->answers); /* paths are also looked for beside the root */
    }
    sc_lock_release(&assets->lock);
}

/* From an authored path to the identifier of a file: by OpenUSD's rules first, and then by repairs. */
#include "asset/asked.h"
#include "asset/fold.h"
#include "asset/store.h"
#include "base/error.h"

enum { LONGEST_PATH = 2 * SC_OS_MAX_NAME }; /* a longer one names no file */

/* How hard to look. Each step runs only if those before it found nothing. */
typedef enum effort { AS_WRITTEN, FORWARD_SLASHES, LOOSE_SPELLING, NAME_ALONE, EFFORTS } effort;

typedef enum refusal {
    ALLOWED,
    LEAVES_ROOT_FOLDER,
    LEAVES_PACKAGE,
    LEAVES_SCHEME,
    UNKNOWN_SCHEME,
    PACKAGE_CUT
} refusal;

typedef struct search {
    sc_assets *assets;
    scrim_context *context;
    sc_address_parts anchor;
    sc_token root; /* the folder that what is found must lie in, or 0 */
    effort effort;
    refusal refusal;
    scrim_error *error; /* hears why a package could not be opened */
    scrim_status status;
} search;

typedef struct answer {
    sc_token identifier;
    uint8_t effort, refusal;
} answer;

static_assert(sizeof(answer) <= sizeof(sc_map_value), "answers are kept in the map itself");

static sc_str text_of(const search *s, sc_token token)
{
    return sc_token_str(s->context, token);
}

static sc_token refuse(search *s, refusal why)
{
    if (s->refusal != PACKAGE_CUT) /* which is the likelier cause */
        s->refusal = why;
    return 0;
}

static sc_token if_readable(search *s, sc_token identifier)
{
    const sc_assets *assets = s->assets;
    if (!identifier)
        return 0;
    if (!sc_assets_on_disk(assets) && sc_catalog_index(&assets->files, identifier) == SC_NONE)
        return 0;
    if (!sc_assets_permit(assets, identifier))
        return refuse(s, LEAVES_ROOT_FOLDER);
    if (!sc_assets_is_within(assets, s->root, identifier))
        return refuse(s, LEAVES_SCHEME);
    if (sc_assets_on_disk(assets) && !sc_os_is_file(text_of(s, sc_assets_absolute(assets, identifier)).data))
        return 0;
    return identifier;
}

/* Outside any package. */
static sc_token find_file(search *s, sc_str folder, sc_str path)
{
    sc_assets *assets = s->assets;
#if !defined(_WIN32)
    if (sc_address_is_absolute(path) && path.data[0] != '/') /* a drive letter */
        return 0;
#endif
    sc_token name = sc_assets_name(assets, folder, path);
    if (s->effort >= LOOSE_SPELLING)
        name = sc_assets_on_disk(assets)
                   ? sc_disk_find_loosely(assets, name)
                   : sc_catalog_find_loosely(s->context, &assets->files, text_of(s, name));
    return if_readable(s, name);
}

static sc_package *open_package(search *s, sc_token identifier)
{
    sc_package *package;
    s->status = sc_assets_package(s->assets, identifier, &package, s->error);
    return s->status == SCRIM_OK ? package : NULL;
}

static sc_token find_member(search *s, sc_package *package, sc_str folder, sc_str path)
{
    sc_token name = sc_address_join(s->context, folder, path);
    if (sc_catalog_index(&package->zip.names, name) == SC_NONE)
        name = s->effort >= LOOSE_SPELLING
                   ? sc_catalog_find_loosely(s->context, &package->zip.names, text_of(s, name))
                   : 0;
    if (!name && package->zip.looks_cut)
        return refuse(s, PACKAGE_CUT);
    return name ? sc_address_member(s->context, package->zip.identifier, text_of(s, name)) : 0;
}

/* For an address in a root or, with no `address`, for a path in the library. Sets `*known` if it has one. */
static sc_token find_in_roots(search *s, sc_str address, sc_str path, bool *known)
{
    sc_token found = 0, own = s->root;
    for (size_t i = 0; !found && i < s->assets->roots.count; i++) {
        const sc_root *root = &s->assets->roots.data[i];
        sc_str prefix = text_of(s, root->prefix);
        if (address.size ? !sc_str_starts(address, prefix) : !root->is_library)
            continue;
        *known = true;
        s->root = root->folder;
        sc_str rest = address.size ? sc_str_slice(address, prefix.size, address.size) : path;
        found = sc_is_root_relative(rest) ? find_file(s, text_of(s, root->folder), rest)
                                          : refuse(s, LEAVES_SCHEME);
    }
    s->root = own;
    return found;
}

static sc_token find_by_scheme(search *s, sc_str scheme, sc_str path)
{
    bool has_root = false;
    s->root = 0;
    sc_token found = find_in_roots(s, path, path, &has_root);
    if (has_root)
        return found;
    size_t begin = scheme.size + strlen("://");
    while (begin < path.size && path.data[begin] == '/')
        begin++;
    sc_str rest = text_of(s, sc_address_join(s->context, SC_STR(""), sc_str_slice(path, begin, path.size)));
    for (size_t i = 0; i < s->assets->schemes.count; i++) {
        const sc_scheme *known = &s->assets->schemes.data[i];
        if (known->name == sc_fold_hash(scheme))
            return sc_address_climbs(rest) ? refuse(s, LEAVES_SCHEME)
                                           : find_file(s, text_of(s, known->folder), rest);
    }
    return refuse(s, UNKNOWN_SCHEME);
}

/* The file on disk or in memory that the anchor is, or is somewhere inside. */
static sc_str outermost(const search *s)
{
    sc_str path = text_of(s, s->anchor.package ? s->anchor.package : s->anchor.path);
    (void)sc_address_take_inner(&path);
    return path;
}

static bool is_anchored(sc_str path)
{
    return sc_str_starts(path, SC_STR("./")) || sc_str_starts(path, SC_STR("../"));
}

static sc_token find_by_rules(search *s, sc_str path)
{
    sc_str scheme = sc_address_scheme(path);
    bool is_relative = !scheme.size && !sc_address_is_absolute(path);
    sc_token found = 0;
    if (s->anchor.package) {
        sc_package *package = is_relative ? open_package(s, s->anchor.package) : NULL;
        if (package)
            found = find_member(s, package, sc_address_folder(text_of(s, s->anchor.path)), path);
        if (package && !found && !is_anchored(path))
            found = find_member(s, package, sc_address_folder(text_of(s, package->root)), path);
        if (found || is_anchored(path))
            return found;
        if (s->assets->confined)
            return refuse(s, LEAVES_PACKAGE);
    }
    if (scheme.size)
        return find_by_scheme(s, scheme, path);
    bool has_library = false;
    if ((s->root = sc_assets_root_of(s->assets, outermost(s))) && path.data[0] == '/')
        found = find_in_roots(s, SC_STR(""), sc_str_slice(path, 1, path.size), &has_library);
    if (!found)
        found = find_file(s, sc_address_folder(outermost(s)), path);
    for (size_t i = 0; !found && is_relative && !is_anchored(path) && i < s->assets->search_paths.count; i++)
        found = find_file(s, text_of(s, s->assets->search_paths.data[i]), path);
    return found;
}

/* A layer that names a namesake elsewhere never means itself, so the anchor is passed over like the root. */
static sc_token find_by_name(search *s, sc_str path)
{
    sc_assets *assets = s->assets;
    if (sc_address_scheme(path).size || s->refusal == LEAVES_SCHEME)
        return 0;
    if (s->anchor.package) {
        sc_package *package = open_package(s, s->anchor.package);
        sc_token name =
            package ? sc_catalog_find_name(s->context, &package->zip.names, path, package->root) : 0;
        if (name && name != s->anchor.path)
            return sc_address_member(s->context, s->anchor.package, text_of(s, name));
        if (assets->confined)
            return 0;
    }
    if (sc_assets_on_disk(assets)) {
        if (!sc_address_is_absolute(path))
            return 0;
        sc_disk_survey(assets);
    }
    sc_token found = sc_catalog_find_name(s->context, &assets->files, path, assets->root);
    return sc_str_equal(text_of(s, found), outermost(s)) ? 0 : if_readable(s, found);
}

/* The plain path that `authored` stands for. */
static sc_str plain_path(scrim_context *context, sc_str authored)
{
    sc_str path = sc_address_strip_arguments(authored);
    if (sc_str_equal(sc_address_scheme(path), SC_STR("file")))
        return sc_token_str(context, sc_address_from_uri(context, path));
    return path;
}

static sc_token find(search *s, sc_str path)
{
    if (s->effort >= FORWARD_SLASHES)
        path = text_of(s, sc_address_forward(s->context, path));
    sc_str inner = sc_address_take_inner(&path);
    if (!path.size || memchr(path.data, '\0', path.size))
        return 0;
    sc_token found = s->effort == NAME_ALONE ? find_by_name(s, path) : find_by_rules(s, path);
    while (found && inner.size) {
        path = inner;
        inner = sc_address_take_inner(&path);
        sc_package *package = open_package(s, found);
        found = package
                    ? find_member(s, package, SC_STR(""), text_of(s, sc_address_unescape(s->context, path)))
                    : 0;
    }
    return found;
}

static search start_search(sc_assets *assets, sc_token anchor)
{
    return (search){
        .assets = assets, .context = assets->context, .anchor = sc_address_split(assets->context, anchor)};
}

static answer find_hard(search *s, sc_str authored, effort most)
{
    sc_str path = plain_path(s->context, authored);
    for (s->effort = AS_WRITTEN; s->effort <= most; s->effort++) {
        if (s->effort == FORWARD_SLASHES && !memchr(path.data, '\\', path.size))
            continue;
        sc_token found = find(s, path);
        if (found)
            return (answer){found, (uint8_t)s->effort, ALLOWED};
    }
    return (answer){0, AS_WRITTEN, (uint8_t)s->refusal};
}

static void report(const sc_assets *assets, answer result, sc_token anchor, sc_str authored,
                   sc_diagnostics *diagnostics)
{
    static const char *const repairs[EFFORTS] = {
        [FORWARD_SLASHES] = "has backslashes for slashes",
        [LOOSE_SPELLING] = "differs from the file's name in letter case or Unicode form",
        [NAME_ALONE] = "is missing, but one other file has its name"};
    sc_place place = {.file = anchor};
    if (result.effort != AS_WRITTEN)
        sc_warn(diagnostics, result.effort == NAME_ALONE ? "asset-found-by-name" : "repaired-asset-path",
                place, "@%.*s@ %s; using %s", SC_STR_ARGS(authored), repairs[result.effort],
                sc_token_text(assets->context, result.identifier));
}

static answer look_up(sc_assets *assets, sc_token anchor, sc_str authored)
{
    scrim_context *context = assets->context;
    unsigned mark = sc_mark(context);
    sc_token path = authored.size <= LONGEST_PATH ? sc_token_from(context, authored) : 0;
    if (!path)
        return (answer){0};
    answer result;
    sc_lock_acquire(&assets->lock);
    sc_map_value *entry = sc_map_find(&assets->answers, sc_map_key(anchor, path));
    if (entry) {
        memcpy(&result, entry, sizeof result);
    } else {
        search s = start_search(assets, anchor);
        result = find_hard(&s, authored, assets->name_fallback ? NAME_ALONE : LOOSE_SPELLING);
        if (sc_stopped(context, mark)) /* names may have been lost on the way, so trust nothing */
            result = (answer){0};
        else if ((entry = sc_map_insert(context, &assets->answers, sc_map_key(anchor, path))))
            memcpy(entry, &result, sizeof result);
    }
    sc_lock_release(&assets->lock);
    return result;
}

sc_token sc_assets_resolve(sc_assets *assets, sc_token anchor, sc_str authored, sc_diagnostics *diagnostics)
{
    answer result = look_up(assets, anchor, authored);
    report(assets, result, anchor, authored, diagnostics);
    return result.identifier;
}

void sc_assets_list_asked(sc_assets *assets, sc_asked_visitor *visit, void *user)
{
    sc_lock_acquire(&assets->lock);
    for (size_t i = 0; i < assets->answers.capacity; i++) {
        const sc_map_entry *entry = &assets->answers.entries[i];
        if (!entry->key)
            continue;
        answer result;
        memcpy(&result, &entry->value, sizeof result);
        visit(user, (sc_token)((entry->key - 1) >> 32), (sc_token)(entry->key - 1), result.identifier);
    }
    sc_lock_release(&assets->lock);
}

sc_absence sc_assets_absence(sc_assets *assets, sc_token anchor, sc_str authored)
{
    static const char *const words[] = {
        [ALLOWED] = "was not found",
        [LEAVES_ROOT_FOLDER] = "is not read: it lies outside the root folder",
        [LEAVES_PACKAGE] =
            "is not read: it is not in the package, which under a root folder reads only itself",
        [LEAVES_SCHEME] = "is not read: it climbs out of its scheme's folder",
        [UNKNOWN_SCHEME] = "was not found: its scheme has no folder (--scheme name=DIR gives one)",
        [PACKAGE_CUT] = ("was not found: " SC_ZIP_LOOKS_CUT)};
    refusal why = (refusal)look_up(assets, anchor, authored).refusal;
    bool refused = why >= LEAVES_ROOT_FOLDER && why <= LEAVES_SCHEME;
    return (sc_absence){refused ? "refused-asset" : "missing-asset", words[why], refused};
}

/* Opening a file says best what is wrong with it, as when it is a folder. */
static scrim_status explain_absence(sc_assets *assets, const char *file, scrim_error *error)
{
    sc_blob *blob;
    sc_token name = sc_assets_name(assets, SC_STR(""), sc_str_from(file));
    scrim_status status = sc_assets_open(assets, name, &blob, error);
    sc_blob_release(blob);
    if (status != SCRIM_OK && status != SCRIM_ERROR_NOT_FOUND)
        return status;
    return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s: no such file", file);
}

scrim_status sc_assets_identify(sc_assets *assets, const char *file, sc_token *identifier, scrim_error *error)
{
    unsigned mark = sc_mark(assets->context);
    search s = start_search(assets, 0);
    s.error = error;
    sc_lock_acquire(&assets->lock);
    answer result = find_hard(&s, sc_str_from(file), LOOSE_SPELLING);
    sc_lock_release(&assets->lock);
    *identifier = result.identifier;
    if (result.identifier)
        s.status = SCRIM_OK;
    else if (result.refusal == LEAVES_ROOT_FOLDER)
        s.status = sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s: lies outside the root folder", file);
    else if (s.status == SCRIM_OK)
        s.status = explain_absence(assets, file, error);
    return sc_check(assets->context, mark, s.status, error);
}

sc_token sc_assets_anchor(sc_assets *assets, sc_token anchor, sc_str authored)
{
    scrim_context *context = assets->context;
    sc_str path = plain_path(context, authored);
    if (!path.size || authored.size > LONGEST_PATH || sc_address_scheme(path).size)
        return sc_token_from(context, authored);
    sc_address_parts from = sc_address_split(context, anchor);
    sc_str inner = sc_address_take_inner(&path), folder = sc_address_folder(sc_token_str(context, from.path));
    sc_token name = from.package && !sc_address_is_absolute(path)
                        ? sc_address_member(context, from.package,
                                            sc_token_str(context, sc_address_join(context, folder, path)))
                        : sc_assets_name(assets, folder, path);
    for (uint64_t depth = 0; inner.size && depth < context->limits[SCRIM_LIMIT_NESTING]; depth++) {
        path = inner;
        inner = sc_address_take_inner(&path);
        sc_str member = sc_token_str(context, sc_address_unescape(context, path));
        name = sc_address_member(context, name,
                                 sc_token_str(context, sc_address_join(context, SC_STR(""), member)));
    }
    sc_str arguments = sc_str_slice(authored, sc_address_strip_arguments(authored).size, authored.size);
    return arguments.size ? sc_token_join(context, sc_token_str(context, name), arguments) : name;
}

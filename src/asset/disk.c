/* Looking around on disk for a file that is not where it was said to be. Each folder is listed once. */
#include "asset/store.h"

enum { MAX_FOLDER_DEPTH = 128, SURVEY_ENTRIES = 20000, SURVEY_DEPTH = 8 };

typedef struct listing {
    sc_token path; /* absolute, as it is really spelt; 0 if there is no such folder */
    sc_catalog names;
} listing;

typedef struct lister {
    scrim_context *context;
    sc_token folder;
    sc_catalog *files, *folders;
    size_t room; /* entries it may yet take */
} lister;

static bool add_name(void *user, const char *name, bool is_folder)
{
    (void)is_folder;
    lister *l = user;
    (void)sc_catalog_add(l->context, l->files, sc_token_from(l->context, sc_str_from(name)));
    return true;
}

static bool list(sc_assets *assets, sc_token folder, bool (*visit)(void *, const char *, bool), lister *l)
{
    return folder && sc_assets_permit(assets, folder) &&
           sc_os_list_folder(sc_token_text(assets->context, folder), visit, l);
}

static sc_token find_in_folder(sc_assets *assets, sc_str path, unsigned depth);

static listing *find_folder(sc_assets *assets, sc_str path, unsigned depth)
{
    scrim_context *context = assets->context;
    sc_token key = sc_token_from(context, path);
    const sc_map_value *known = sc_map_find(&assets->folders, key);
    if (known)
        return known->pointer;
    listing *folder = SC_NEW(&assets->arena, listing);
    sc_map_value *entry = folder ? sc_map_insert(context, &assets->folders, key) : NULL;
    if (!entry)
        return NULL;
    entry->pointer = folder;
    lister l = {.context = context, .files = &folder->names};
    folder->path = key;
    if (!list(assets, key, add_name, &l)) {
        folder->path =
            path.size > 1 && depth < MAX_FOLDER_DEPTH ? find_in_folder(assets, path, depth + 1) : 0;
        (void)list(assets, folder->path, add_name, &l);
    }
    return folder;
}

/* The real spelling of an absolute path. A component that exists as it is spelt stays. */
static sc_token find_in_folder(sc_assets *assets, sc_str path, unsigned depth)
{
    scrim_context *context = assets->context;
    listing *folder = find_folder(assets, sc_address_folder(path), depth);
    if (!folder)
        return 0;
    sc_token name = sc_token_find(context, sc_address_name(path));
    if (sc_catalog_index(&folder->names, name) == SC_NONE)
        name = sc_catalog_find_loosely(context, &folder->names, sc_address_name(path));
    return name ? sc_address_join(context, sc_token_str(context, folder->path), sc_token_str(context, name))
                : 0;
}

sc_token sc_disk_find_loosely(sc_assets *assets, sc_token identifier)
{
    scrim_context *context = assets->context;
    sc_token found = find_in_folder(assets, sc_token_str(context, sc_assets_absolute(assets, identifier)), 0);
    return found ? sc_assets_name(assets, SC_STR(""), sc_token_str(context, found)) : 0;
}

const sc_catalog *sc_disk_list_beside(sc_assets *assets, sc_token identifier)
{
    sc_str path = sc_token_str(assets->context, sc_assets_absolute(assets, identifier));
    const listing *folder = find_folder(assets, sc_address_folder(path), 0);
    return folder ? &folder->names : NULL;
}

static bool survey_entry(void *user, const char *name, bool is_folder)
{
    lister *l = user;
    if (!l->room)
        return false;
    l->room--;
    sc_token path = sc_address_join(l->context, sc_token_str(l->context, l->folder), sc_str_from(name));
    if (!is_folder || name[0] != '.')
        (void)sc_catalog_add(l->context, is_folder ? l->folders : l->files, path);
    return true;
}

/* Level by level. A level that the budget cuts short is left out whole, since which of its entries were seen
 * depends on the order that the system lists them in. */
void sc_disk_survey(sc_assets *assets)
{
    scrim_context *context = assets->context;
    if (assets->surveyed)
        return;
    assets->surveyed = true;
    sc_catalog folders = {0}, files = {0};
    for (size_t i = 0; i < assets->search_paths.count; i++)
        (void)sc_catalog_add(context, &folders, assets->search_paths.data[i]);

    lister l = {.context = context, .files = &files, .folders = &folders, .room = SURVEY_ENTRIES};
    for (size_t depth = 0, next = 0, kept = 0; depth < SURVEY_DEPTH && l.room; depth++) {
        for (size_t level_end = folders.paths.count; next < level_end && l.room; next++) {
            l.folder = folders.paths.data[next];
            (void)list(assets, l.folder, survey_entry, &l);
        }
        for (; l.room && kept < files.paths.count; kept++) {
            sc_str path = sc_token_str(context, files.paths.data[kept]);
            (void)sc_catalog_add(context, &assets->files, sc_assets_name(assets, SC_STR(""), path));
        }
    }
    sc_catalog_release(context, &folders);
    sc_catalog_release(context, &files);
}

void sc_disk_release(sc_assets *assets)
{
    for (size_t i = 0; i < assets->folders.capacity; i++) {
        listing *folder = assets->folders.entries[i].value.pointer;
        if (folder)
            sc_catalog_release(assets->context, &folder->names);
    }
    sc_map_release(assets->context, &assets->folders);
}

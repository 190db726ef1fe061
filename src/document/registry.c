/* The registry: its options, the addresses that it resolves, requests to open, and watching the disk. */
#include "asset/address.h"
#include "asset/roots.h"
#include "base/error.h"
#include "base/os_write.h"
#include "document/document.h"

scrim_status sc_registry_enter(const sc_registry *registry, scrim_error *error)
{
    if (!registry)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "the call needs a registry");
    if (registry->busy)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "documents cannot be changed from within a callback");
    return SCRIM_OK;
}

static const char *keep_string(sc_registry *registry, const char *text)
{
    return text ? sc_arena_str(&registry->arena, sc_str_from(text)).data : NULL;
}

static void keep_assets(sc_registry *registry)
{
    scrim_asset_options *assets = &registry->assets;
    sc_arena *arena = &registry->arena;
    scrim_file *files = SC_ARRAY(arena, scrim_file, assets->file_count);
    for (size_t i = 0; files && i < assets->file_count; i++)
        files[i] = (scrim_file){keep_string(registry, assets->files[i].name), assets->files[i].bytes};
    const char **paths = SC_ARRAY(arena, const char *, assets->search_path_count);
    for (size_t i = 0; paths && i < assets->search_path_count; i++)
        paths[i] = keep_string(registry, assets->search_paths[i]);
    scrim_scheme *schemes = SC_ARRAY(arena, scrim_scheme, assets->scheme_count);
    for (size_t i = 0; schemes && i < assets->scheme_count; i++)
        schemes[i] = (scrim_scheme){keep_string(registry, assets->schemes[i].name),
                                    keep_string(registry, assets->schemes[i].folder)};
    assets->struct_size = sizeof *assets;
    assets->files = files;
    assets->search_paths = paths;
    assets->schemes = schemes;
    assets->root_folder = keep_string(registry, assets->root_folder);
}

static scrim_status configure(sc_registry *registry, const scrim_registry_options *given, scrim_error *error)
{
    scrim_context *context = registry->context;
    scrim_registry_options *options = &registry->options;
    SC_TRY(SC_COPY_SIZED(scrim_registry_options, options, given, error));
    sc_assets *trial;
    SC_TRY(sc_assets_create(context, options->assets, "/", &trial, NULL, error));
    sc_assets_release(trial);
    SC_TRY(SC_COPY_SIZED(scrim_asset_options, &registry->assets, options->assets, error));
    keep_assets(registry);
    options->assets = &registry->assets;
    options->library = keep_string(registry, options->library);
    options->library_cache = keep_string(registry, options->library_cache);
    options->undo_steps = options->undo_steps ? options->undo_steps : SC_UNDO_STEPS;
    if (!sc_registry_on_disk(registry))
        options->journal = NULL;
    registry->translate = sc_token_from(context, SC_STR("xformOp:translate"));
    registry->rotate = sc_token_from(context, SC_STR("xformOp:rotateXYZ"));
    registry->double3 = sc_token_from(context, SC_STR("double3"));
    registry->scratch = sc_layer_create(context, sc_token_from(context, SC_STR("value")));
    return SCRIM_OK;
}

scrim_status scrim_registry_create(scrim_context *context, const scrim_registry_options *options,
                                   scrim_registry **registry, scrim_error *error)
{
    if (registry)
        *registry = NULL;
    if (!context || !registry)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "scrim_registry_create needs a context and a result");
    unsigned mark = sc_mark(context);
    sc_registry *made = sc_alloc(context, sizeof *made);
    if (!made)
        return sc_check(context, mark, SCRIM_ERROR_MEMORY, error);
    *made = (sc_registry){.context = context, .arena = SC_ARENA(context)};
    scrim_status status = sc_check(context, mark, configure(made, options, error), error);
    if (status == SCRIM_OK)
        *registry = made;
    else
        scrim_registry_release(made);
    return status;
}

void scrim_registry_release(scrim_registry *registry)
{
    if (!registry)
        return;
    scrim_context *context = registry->context;
    /* Hidden from each other, so that none is composed again for the sake of one that goes before it. */
    size_t count = registry->documents.count;
    registry->documents.count = 0;
    while (count)
        sc_document_destroy(registry->documents.data[--count], false);
    SC_VEC_FREE(context, &registry->documents);
    SC_VEC_FREE(context, &registry->twins);
    SC_VEC_FREE(context, &registry->requests);
    SC_VEC_FREE(context, &registry->ops);
    SC_VEC_FREE(context, &registry->widened);
    sc_map_release(context, &registry->parsed_paths);
    sc_layer_release(registry->scratch);
    sc_arena_release(&registry->arena);
    sc_free(context, registry, sizeof *registry);
}

scrim_document *scrim_registry_document(const scrim_registry *registry, size_t index)
{
    return registry && index < registry->documents.count ? registry->documents.data[index] : NULL;
}

scrim_document *scrim_registry_find(const scrim_registry *registry, uint64_t id)
{
    sc_document *document;
    for (size_t i = 0; (document = scrim_registry_document(registry, i)); i++)
        if (document->id == id)
            break;
    return document;
}

sc_document *sc_registry_document_at(const sc_registry *registry, sc_token file)
{
    sc_document *document;
    for (size_t i = 0; (document = scrim_registry_document(registry, i)); i++)
        if (document->file == file)
            break;
    return document;
}

static void add_library(sc_assets *assets, scrim_context *context, const char *folder, const char *inside)
{
    if (folder)
        sc_assets_add_root(assets, sc_token_from(context, SC_STR("lunco://")),
                           sc_address_join(context, sc_str_from(folder), sc_str_from(inside)), true);
}

scrim_status sc_registry_assets(const sc_registry *registry, sc_token root, sc_assets **assets,
                                scrim_error *error)
{
    scrim_context *context = registry->context;
    unsigned mark = sc_mark(context);
    SC_TRY(sc_assets_create(context, &registry->assets, sc_token_text(context, root), assets, NULL, error));
    add_library(*assets, context, registry->options.library, "assets");
    add_library(*assets, context, registry->options.library, "assets/.cache");
    add_library(*assets, context, registry->options.library_cache, "");
    for (size_t i = 0; i < registry->twins.count; i++) {
        const scrim_twin *twin = registry->twins.data[i];
        sc_text prefix;
        sc_text_init(&prefix, context);
        sc_text_format(&prefix, "twin://%s/", twin->name);
        sc_assets_add_root(*assets, sc_text_finish_token(&prefix),
                           sc_token_from(context, sc_str_from(twin->folder)), false);
    }
    scrim_status status = sc_check(context, mark, SCRIM_OK, error);
    if (status != SCRIM_OK) {
        sc_assets_release(*assets);
        *assets = NULL;
    }
    return status;
}

static scrim_status follow_links(scrim_context *context, bool must_exist, sc_whereabouts *found,
                                 scrim_error *error)
{
    char real[SC_OS_MAX_NAME];
    sc_str whole = sc_token_str(context, found->identifier);
    sc_str path = sc_token_str(context, sc_outer_file(context, found->identifier));
    sc_str member = sc_str_slice(whole, path.size, whole.size);
    if (member.size && !must_exist)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "%s: a package's member cannot be written", whole.data);
    if (!sc_os_real_name(sc_token_text(context, sc_token_from(context, sc_address_folder(path))), real))
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s: its folder does not exist", path.data);
    found->file = found->identifier = sc_address_join(context, sc_str_from(real), sc_address_name(path));
    if (sc_os_real_name(path.data, real))
        found->file = sc_token_from(context, sc_str_from(real));
    if (member.size) {
        found->file = sc_token_join(context, sc_token_str(context, found->file), member);
        found->identifier = sc_token_join(context, sc_token_str(context, found->identifier), member);
    }
    return SCRIM_OK;
}

scrim_status sc_registry_locate(const sc_registry *registry, const char *address, bool must_exist,
                                sc_whereabouts *found, scrim_error *error)
{
    scrim_context *context = registry->context;
    unsigned mark = sc_mark(context);
    sc_assets *assets;
    SC_TRY(sc_registry_assets(registry, sc_token_from(context, SC_STR("/")), &assets, error));
    scrim_status status = sc_assets_place(assets, address, &found->identifier, error);
    if (status == SCRIM_OK && must_exist)
        status = sc_assets_identify(assets, address, &found->identifier, error);
    sc_assets_release(assets);
    found->file = found->identifier;
    if (status == SCRIM_OK && sc_registry_on_disk(registry))
        status = follow_links(context, must_exist, found, error);
    return sc_check(context, mark, status, error);
}

scrim_status scrim_registry_request(scrim_registry *registry, const char *address, scrim_error *error)
{
    sc_whereabouts at;
    SC_TRY(sc_registry_enter(registry, error));
    SC_TRY(sc_registry_locate(registry, address ? address : "", true, &at, error));
    sc_request request = {at.identifier, sc_twin_holding(registry, at.file)};
    for (size_t i = 0; i < registry->requests.count; i++)
        if (registry->requests.data[i].file == request.file &&
            registry->requests.data[i].owner == request.owner)
            return SCRIM_OK;
    unsigned mark = sc_mark(registry->context);
    if (SC_PUSH(registry->context, &registry->requests, request))
        return SCRIM_OK;
    return sc_check(registry->context, mark, SCRIM_ERROR_MEMORY, error);
}

/* A file that has gone, or does not parse, is marked once and then left until it changes again. */
static scrim_status follow_own_file(sc_document *document, scrim_error *error)
{
    scrim_context *context = document->context;
    if (!document->file || sc_document_stamp(document, document->file) == document->watermark.stamp)
        return SCRIM_OK;
    sc_watermark now;
    SC_TRY(sc_watermark_read(context, document->file, &now, error));
    document->watermark.stamp = now.stamp;
    document->changed_on_disk = !sc_digests_equal(now.digest, document->watermark.digest);
    if (!document->changed_on_disk || !now.stamp || sc_document_has_unsaved(document, SCRIM_LAYER_ROOT))
        return SCRIM_OK;
    return scrim_document_reload(document, 0, error);
}

scrim_status scrim_registry_poll(scrim_registry *registry, scrim_error *error)
{
    SC_TRY(sc_registry_enter(registry, error));
    scrim_status first = SCRIM_OK;
    for (size_t i = 0; i < registry->requests.count; i++) {
        sc_document *opened;
        const char *file = sc_token_text(registry->context, registry->requests.data[i].file);
        scrim_status status = scrim_document_open(registry, file, 0, &opened, first ? NULL : error);
        first = first ? first : status;
    }
    registry->requests.count = 0;
    for (size_t i = 0; sc_registry_on_disk(registry) && i < registry->documents.count; i++) {
        scrim_status status = follow_own_file(registry->documents.data[i], first ? NULL : error);
        first = first ? first : status;
        sc_document_follow_files(registry->documents.data[i]);
    }
    sc_registry_notify(registry, NULL, false);
    return first;
}

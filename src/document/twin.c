/* Twins: project folders that name their files and own their documents. */
#include "asset/address.h"
#include "asset/roots.h"
#include "base/error.h"
#include "document/document.h"
#include "document/manifest.h"

const scrim_twin *scrim_registry_twin(const scrim_registry *registry, size_t index)
{
    return registry && index < registry->twins.count ? registry->twins.data[index] : NULL;
}

static const scrim_twin *twin_named(const sc_registry *registry, const char *name)
{
    const scrim_twin *twin;
    for (size_t i = 0; (twin = scrim_registry_twin(registry, i)); i++)
        if (strcmp(twin->name, name) == 0)
            break;
    return twin;
}

const scrim_twin *sc_twin_holding(const sc_registry *registry, sc_token file)
{
    const scrim_twin *twin, *innermost = NULL;
    for (size_t i = 0; (twin = scrim_registry_twin(registry, i)); i++)
        if (sc_address_is_under(sc_token_str(registry->context, file), sc_str_from(twin->folder)) &&
            (!innermost || strlen(twin->folder) > strlen(innermost->folder)))
            innermost = twin;
    return innermost;
}

sc_token sc_twin_runtime_file(const sc_document *document)
{
    if (!document->owner || document->is_member)
        return 0;
    const char *folder = document->owner->folder, *own = document->registry->own_folder;
    if (own && !sc_address_is_under(sc_str_from(folder), sc_str_from(own)))
        return 0;
    const char *inside = sc_token_text(document->context, document->file) + strlen(folder);
    sc_text name;
    sc_text_init(&name, document->context);
    sc_text_format(&name, "%s/.lunco/runtime/%s", folder, inside + (*inside == '/'));
    return sc_text_finish_token(&name);
}

static const char *manifest_in(scrim_context *context, sc_str folder)
{
    return sc_token_text(context, sc_address_join(context, folder, SC_STR("twin.toml")));
}

static scrim_status read_manifest(scrim_context *context, sc_str folder, sc_manifest *manifest,
                                  scrim_error *error)
{
    const char *name = manifest_in(context, folder);
    sc_os_file file;
    *manifest = (sc_manifest){0};
    if (sc_os_exists(name)) {
        SC_TRY(sc_os_open(context, name, &file, error));
        scrim_status status =
            sc_manifest_read(context, name, (sc_str){file.bytes.data, file.bytes.size}, manifest, error);
        sc_os_close(context, &file);
        SC_TRY(status);
    }
    if (!manifest->name)
        manifest->name = sc_token_from(context, sc_address_name(folder));
    sc_str text = sc_token_str(context, manifest->name);
    if (!sc_is_root_relative(text) || strchr(text.data, '/') || strlen(text.data) != text.size)
        return sc_fail(error, SCRIM_ERROR_FORMAT, "%s: \"%s\" cannot be a Twin's name", name, text.data);
    text = sc_token_str(context, manifest->default_scene);
    if (text.size && !sc_is_root_relative(text))
        return sc_fail(error, SCRIM_ERROR_FORMAT,
                       "%s: the default_scene \"%s\" is no plain path within the Twin", name, text.data);
    return SCRIM_OK;
}

static scrim_status add_twin(sc_registry *registry, const char *folder, const scrim_twin **twin,
                             scrim_error *error)
{
    scrim_context *context = registry->context;
    unsigned mark = sc_mark(context);
    sc_manifest manifest;
    SC_TRY(sc_check(context, mark, read_manifest(context, sc_str_from(folder), &manifest, error), error));
    scrim_twin made = {sc_token_text(context, manifest.name),
                       sc_token_text(context, sc_token_from(context, sc_str_from(folder))), NULL};
    if ((*twin = twin_named(registry, made.name)))
        return strcmp((*twin)->folder, folder) == 0
                   ? SCRIM_OK
                   : sc_fail(error, SCRIM_ERROR_CONFLICT, "%s: a Twin named \"%s\" is open already, in %s",
                             folder, made.name, (*twin)->folder);
    if (manifest.default_scene) {
        sc_text address;
        sc_text_init(&address, context);
        sc_text_format(&address, "twin://%s/%s", made.name, sc_token_text(context, manifest.default_scene));
        made.default_scene = sc_token_text(context, sc_text_finish_token(&address));
    }
    scrim_twin *kept = sc_arena_copy(&registry->arena, &made, 1, sizeof made);
    (void)SC_RESERVE(context, &registry->twins, 1);
    SC_TRY(sc_check(context, mark, SCRIM_OK, error));
    *twin = registry->twins.data[registry->twins.count++] = kept;
    sc_stages_retry(registry);
    return SCRIM_OK;
}

static scrim_status open_twin(sc_registry *registry, const char *folder, const scrim_twin **twin,
                              scrim_error *error)
{
    char real[SC_OS_MAX_NAME];
    sc_whereabouts allowed;
    if (!folder || !sc_registry_on_disk(registry) || !sc_os_real_name(folder, real) || sc_os_is_file(real))
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s: no such folder", sc_str_from(folder).data);
    SC_TRY(sc_registry_locate(registry, manifest_in(registry->context, sc_str_from(real)), false, &allowed,
                              error));
    return add_twin(registry, real, twin, error);
}

scrim_status scrim_twin_open(scrim_registry *registry, const char *folder, const scrim_twin **twin,
                             scrim_error *error)
{
    const scrim_twin *opened = NULL;
    scrim_status status = sc_registry_enter(registry, error);
    if (status == SCRIM_OK)
        status = open_twin(registry, folder, &opened, error);
    if (status == SCRIM_OK)
        sc_registry_notify(registry, NULL, false);
    if (twin)
        *twin = status == SCRIM_OK ? opened : NULL;
    return status;
}

void sc_twin_discover(sc_registry *registry, sc_token file)
{
    scrim_context *context = registry->context;
    if (!sc_registry_on_disk(registry) || sc_twin_holding(registry, file))
        return;
    sc_str folder = sc_address_folder(sc_token_str(context, file));
    while (folder.size > 1 && !sc_os_is_file(manifest_in(context, folder)))
        folder = sc_address_folder(folder);
    const scrim_twin *twin;
    /* A Twin that will not open leaves its files ordinary ones. */
    if (folder.size > 1)
        (void)open_twin(registry, sc_token_text(context, sc_token_from(context, folder)), &twin, NULL);
}

scrim_status scrim_twin_close(scrim_registry *registry, const char *name, scrim_error *error)
{
    SC_TRY(sc_registry_enter(registry, error));
    const scrim_twin *twin = twin_named(registry, sc_str_from(name).data);
    if (!twin)
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "no open Twin is named \"%s\"", sc_str_from(name).data);
    for (size_t i = registry->documents.count; i--;) {
        sc_document *document = registry->documents.data[i];
        if (document->owner == twin && scrim_document_describe(document)->dirty)
            document->owner = NULL;
        else if (document->owner == twin)
            sc_document_destroy(document, false);
    }
    size_t requests = 0, twins = 0;
    for (size_t i = 0; i < registry->requests.count; i++)
        if (registry->requests.data[i].owner != twin)
            registry->requests.data[requests++] = registry->requests.data[i];
    for (size_t i = 0; i < registry->twins.count; i++)
        if (registry->twins.data[i] != twin)
            registry->twins.data[twins++] = registry->twins.data[i];
    registry->requests.count = requests;
    registry->twins.count = twins;
    /* Stages keep the layers that they have from it. */
    for (size_t i = 0; i < registry->documents.count; i++)
        sc_document_look_afresh(registry->documents.data[i], false);
    return SCRIM_OK;
}

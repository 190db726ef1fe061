/* Fetching each asset once, and what a failure costs. */
#include <stdio.h>

#include "grid/usd/importer.h"
#include "grid/usd/j2k.h"

void sc_grid_import_warn(const scrim_grid_importer *importer, const char *code, const sc_grid_entry *entry,
                         const char *format, ...)
{
    if (!importer->options.report)
        return;
    scrim_error text;
    va_list arguments;
    va_start(arguments, format);
    sc_vfail(&text, SCRIM_OK, format, arguments);
    va_end(arguments);
    scrim_diagnostic warning = {
        SCRIM_SEVERITY_WARNING, code, "", sc_path_text(importer->context, entry->wanted.path), text.message,
        sc_usual_mend(code),    0};
    importer->options.report(importer->options.user, &warning);
}

/* NULL if memory runs out. */
static sc_grid_asset *asset_for(scrim_grid_importer *importer, scrim_grid_asset_kind kind, scrim_uuid id)
{
    uint32_t *known = sc_table_slot(&importer->asset_table, &importer->arena, kind, &id, sizeof id);
    if (known && *known == SC_NONE) {
        sc_grid_asset *asset = SC_NEW(&importer->arena, sc_grid_asset);
        if (!asset || !SC_PUSH(importer->context, &importer->assets, asset))
            return NULL;
        asset->id = id;
        *known = (uint32_t)importer->assets.count - 1;
    }
    return known ? importer->assets.data[*known] : NULL;
}

const sc_grid_asset *sc_grid_have(scrim_grid_importer *importer, scrim_grid_asset_kind kind, scrim_uuid id)
{
    const sc_grid_asset *asset = asset_for(importer, kind, id);
    return asset && asset->ready ? asset : NULL;
}

static scrim_status take_material(scrim_grid_importer *importer, scrim_uuid id, scrim_bytes bytes,
                                  scrim_error *cause)
{
    scrim_grid_material material;
    SC_TRY(scrim_grid_material_read(importer->context, bytes, &material, cause));
    return scrim_grid_library_set(importer->library, id, &material, cause);
}

static scrim_status take_mesh(scrim_grid_importer *importer, sc_grid_asset *asset, scrim_bytes bytes,
                              const sc_grid_entry *user, scrim_error *cause)
{
    scrim_grid_mesh *mesh;
    SC_TRY(scrim_grid_mesh_read(importer->context, bytes, &mesh, cause));
    if (mesh->blocks[SCRIM_GRID_BLOCK_SKIN].value)
        sc_grid_import_warn(importer, "lost-from-grid", user, "the skin of mesh %s is left out",
                            SC_UUID_TEXT(asset->id));
    for (size_t level = SCRIM_GRID_BLOCK_HIGH; level <= SCRIM_GRID_BLOCK_LOWEST; level++) {
        for (uint32_t face = 0; face < mesh->blocks[level].face_count; face++) {
            if (mesh->blocks[level].faces[face].index_count) {
                asset->mesh = mesh;
                asset->level = mesh->blocks[level];
                return SCRIM_OK;
            }
        }
    }
    scrim_grid_mesh_release(mesh);
    return sc_fail(cause, SCRIM_ERROR_FORMAT, "it has no triangles");
}

static scrim_status take_texture(sc_arena *arena, scrim_bytes bytes, scrim_bytes *png, scrim_error *cause)
{
    sc_pixels pixels;
    SC_TRY(sc_j2k_decode(arena, bytes, &pixels, cause));
    return sc_png_encode(arena, &pixels, png) ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}

static scrim_status get(scrim_grid_importer *importer, scrim_grid_asset_kind kind, sc_grid_asset *asset,
                        const sc_grid_entry *user, sc_arena *scratch, scrim_error *error)
{
    const scrim_grid_importer_options *host = &importer->options;
    scrim_error cause = {.message = "it cannot be had"};
    scrim_bytes bytes, png = {0};
    scrim_status status = host->fetch(host->user, kind, asset->id, &bytes, &cause);
    const char *code = status == SCRIM_OK ? "bad-asset" : "missing-asset";
    if (status == SCRIM_OK)
        status = kind == SCRIM_GRID_ASSET_MATERIAL ? take_material(importer, asset->id, bytes, &cause)
                 : kind == SCRIM_GRID_ASSET_MESH   ? take_mesh(importer, asset, bytes, user, &cause)
                                                   : take_texture(scratch, bytes, &png, &cause);
    if (status == SCRIM_ERROR_MEMORY || status == SCRIM_ERROR_CANCELLED)
        return sc_fail(error, status, "%s", cause.message);
    if (status != SCRIM_OK) {
        /* The client's own messages start with the asset's name. */
        char name[64];
        snprintf(name, sizeof name, "%s %s: ", sc_grid_asset_types[kind].name, SC_UUID_TEXT(asset->id));
        sc_grid_import_warn(importer, code, user, "%s%s; it is left out",
                            sc_str_starts(sc_str_from(cause.message), sc_str_from(name)) ? "" : name,
                            cause.message);
        return SCRIM_OK;
    }
    if (png.data) {
        char name[SC_GRID_FILE_NAME_SIZE];
        snprintf(name, sizeof name, "%s.png", SC_UUID_TEXT(asset->id));
        SC_TRY(host->store(host->user, &(scrim_file){name, png}, error));
    }
    asset->ready = true;
    return SCRIM_OK;
}

scrim_status sc_grid_need(scrim_grid_importer *importer, scrim_grid_asset_kind kind, scrim_uuid id,
                          const sc_grid_entry *user, sc_grid_asset **asset, scrim_error *error)
{
    sc_grid_asset *found = *asset = asset_for(importer, kind, id);
    if (!found)
        return SCRIM_ERROR_MEMORY;
    if (found->ready || found->tried == importer->round)
        return SCRIM_OK;
    bool failed_before = found->tried;
    found->tried = importer->round;
    sc_arena scratch = SC_ARENA(importer->context);
    scrim_status status = SCRIM_OK;
    if (!sc_uuid_is_zero(id))
        status = get(importer, kind, found, user, &scratch, error);
    else if (!(found->ready = sc_grid_make_box(&importer->arena, &found->level)))
        status = SCRIM_ERROR_MEMORY;
    if (found->ready && kind == SCRIM_GRID_ASSET_MESH)
        sc_grid_measure_mesh(found);
    sc_arena_release(&scratch);
    importer->rescued |= failed_before && found->ready;
    return status;
}

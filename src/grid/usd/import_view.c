/* From what is known of each object to what the USD should hold for it. */
#include "grid/usd/importer.h"
#include "grid/usd/name.h"

bool sc_grid_face_material(scrim_grid_importer *importer, const sc_grid_entry *entry, uint32_t face,
                           scrim_grid_material *material)
{
    if (scrim_grid_object_face(entry->faces, face, NULL, material) != SCRIM_GRID_FACE_READY)
        return false;
    scrim_grid_material plain = scrim_grid_material_default();
    for (size_t slot = 0; slot < SCRIM_GRID_SLOTS; slot++) {
        scrim_uuid *texture = &material->textures[slot];
        bool named = !sc_uuid_is_zero(*texture);
        if (named && sc_grid_have(importer, SCRIM_GRID_ASSET_TEXTURE, *texture))
            continue;
        if (named && slot == SCRIM_GRID_SLOT_EMISSIVE) /* or the whole face would glow */
            memset(material->emissive, 0, sizeof material->emissive);
        *texture = plain.textures[slot];
        material->transforms[slot] = plain.transforms[slot];
    }
    return true;
}

static uint64_t look_of(scrim_grid_material material)
{
    material.double_sided = false; /* it belongs to the mesh */
    return sc_grid_material_digest(&material).low >> 2 | 1;
}

static scrim_status fetch_face(scrim_grid_importer *importer, const sc_grid_entry *entry, uint32_t face,
                               scrim_error *error)
{
    scrim_uuid id;
    sc_grid_asset *asset;
    scrim_grid_material material;
    if (scrim_grid_object_face(entry->faces, face, &id, NULL) == SCRIM_GRID_FACE_WAITING)
        SC_TRY(sc_grid_need(importer, SCRIM_GRID_ASSET_MATERIAL, id, entry, &asset, error));
    if (scrim_grid_object_face(entry->faces, face, NULL, &material) != SCRIM_GRID_FACE_READY)
        return SCRIM_OK;
    for (size_t slot = 0; slot < SCRIM_GRID_SLOTS; slot++)
        if (!sc_uuid_is_zero(material.textures[slot]))
            SC_TRY(sc_grid_need(importer, SCRIM_GRID_ASSET_TEXTURE, material.textures[slot], entry, &asset,
                                error));
    return SCRIM_OK;
}

static bool has_materials(const sc_grid_entry *entry)
{
    for (uint32_t face = 0; face < SCRIM_GRID_FACES; face++)
        if (scrim_grid_object_face(entry->faces, face, NULL, NULL) != SCRIM_GRID_FACE_CLASSIC)
            return true;
    return false;
}

static scrim_status dress(scrim_grid_importer *importer, sc_grid_entry *entry, scrim_error *error)
{
    sc_grid_view *view = &entry->wanted;
    sc_grid_asset *mesh = NULL;
    if (!sc_uuid_is_zero(entry->mesh) || has_materials(entry))
        SC_TRY(sc_grid_need(importer, SCRIM_GRID_ASSET_MESH, entry->mesh, entry, &mesh, error));
    view->mesh = mesh && mesh->ready ? mesh : NULL;
    memset(view->looks, 0, sizeof view->looks);
    bool sides[2] = {false, false};
    for (uint32_t face = 0; view->mesh && face < view->mesh->level.face_count; face++) {
        if (!view->mesh->level.faces[face].index_count)
            continue;
        SC_TRY(fetch_face(importer, entry, face, error));
        scrim_grid_material material;
        if (!sc_grid_face_material(importer, entry, face, &material))
            continue;
        sides[material.double_sided] = true;
        view->looks[face] = look_of(material);
    }
    view->double_sided = sides[true];
    if (sides[false] && sides[true])
        sc_grid_import_warn(importer, "lost-from-grid", entry,
                            "only some faces are double-sided, but in USD all must be");
    return SCRIM_OK;
}

/* Gives the object a path if it and all its ancestors are known. A loop of parents is a chain too long. */
static void place(scrim_grid_importer *importer, sc_grid_entry *entry, sc_path root)
{
    sc_grid_entry *chain[SC_GRID_DEEPEST];
    sc_grid_view *view = &entry->wanted;
    view->path = view->depth = 0;
    for (sc_grid_entry *link = entry; link && link->name; link = sc_grid_find_entry(importer, link->parent)) {
        if (view->depth == SC_GRID_DEEPEST) {
            if (entry->has_news)
                sc_grid_import_warn(importer, "lost-from-grid", entry,
                                    "object %u is left out, as its parents go %d deep", entry->local_id,
                                    SC_GRID_DEEPEST);
            return;
        }
        chain[view->depth++] = link;
        if (link->parent)
            continue;
        view->parent = view->depth > 1 ? chain[1] : NULL;
        view->path = root;
        for (uint32_t i = view->depth; i-- > 0;)
            view->path = sc_path_child(importer->context, view->path, chain[i]->name);
        return;
    }
}

/* Whether an asset that it lacked has since come for another object. */
static bool is_outdated(scrim_grid_importer *importer, const sc_grid_entry *entry)
{
    const sc_grid_view *view = &entry->wanted;
    if (!view->mesh)
        return !sc_uuid_is_zero(entry->mesh) && sc_grid_have(importer, SCRIM_GRID_ASSET_MESH, entry->mesh);
    for (uint32_t face = 0; face < view->mesh->level.face_count; face++) {
        scrim_grid_material material;
        if (view->mesh->level.faces[face].index_count &&
            sc_grid_face_material(importer, entry, face, &material) && view->looks[face] != look_of(material))
            return true;
    }
    return false;
}

scrim_status sc_grid_update_views(scrim_grid_importer *importer, scrim_error *error)
{
    unsigned mark = sc_mark(importer->context);
    sc_path root = sc_path_parse(importer->context, sc_str_from(importer->root));
    importer->round++;
    for (size_t i = 0; i < importer->entries.count; i++)
        place(importer, importer->entries.data[i], root);
    do {
        bool rescued = importer->rescued;
        importer->rescued = false;
        for (size_t i = 0; i < importer->entries.count; i++) {
            sc_grid_entry *entry = importer->entries.data[i];
            entry->has_news |= rescued && is_outdated(importer, entry);
            if (!entry->has_news || !entry->wanted.path)
                continue;
            scrim_status status = sc_check(importer->context, mark, dress(importer, entry, error), error);
            if (status != SCRIM_OK) {
                importer->rescued |= rescued;
                return status;
            }
            entry->has_news = false;
        }
    } while (importer->rescued);
    return sc_check(importer->context, mark, SCRIM_OK, error);
}

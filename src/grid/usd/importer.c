/* Taking note of news. */
#include "grid/usd/importer.h"

#include <stdio.h>

#include "grid/usd/name.h"
#include "schema/read.h"

static const char *keep_text(scrim_grid_importer *importer, const char *before, const char *text)
{
    sc_token token = sc_token_join(importer->context, sc_str_from(before), sc_str_from(text));
    return sc_token_text(importer->context, token);
}

scrim_status scrim_grid_importer_create(scrim_context *context, const scrim_grid_importer_options *options,
                                        scrim_grid_importer **importer, scrim_error *error)
{
    if (importer)
        *importer = NULL;
    scrim_grid_importer_options settings;
    SC_TRY(SC_COPY_SIZED(scrim_grid_importer_options, &settings, options, error));
    if (!context || !importer || !settings.fetch || !settings.store)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "an importer needs a context, `fetch`, `store` and a place for itself");
    const char *root = settings.root ? settings.root : "Grid";
    if (!sc_is_identifier(sc_str_from(root)))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "the root \"%s\" is not a prim's name", root);

    unsigned mark = sc_mark(context);
    scrim_grid_importer *made = sc_alloc(context, sizeof *made);
    if (!made)
        return sc_grid_no_memory(context, error);
    *made = (scrim_grid_importer){context, settings, SC_ARENA(context),
                                  .library = scrim_grid_library_create(context)};
    made->root = keep_text(made, "/", root);
    made->options.store_path = keep_text(made, "", settings.store_path ? settings.store_path : "./textures");
    scrim_status status = sc_check(context, mark, SCRIM_OK, error);
    if (status == SCRIM_OK)
        *importer = made;
    else
        scrim_grid_importer_release(made);
    return status;
}

void sc_grid_entry_release(scrim_context *context, sc_grid_entry *entry)
{
    scrim_grid_object_release(entry->faces);
    sc_free(context, entry, sizeof *entry);
}

void scrim_grid_importer_release(scrim_grid_importer *importer)
{
    if (!importer)
        return;
    scrim_context *context = importer->context;
    for (size_t i = 0; i < importer->entries.count; i++)
        sc_grid_entry_release(context, importer->entries.data[i]);
    for (size_t i = 0; i < importer->assets.count; i++)
        scrim_grid_mesh_release(importer->assets.data[i]->mesh);
    SC_VEC_FREE(context, &importer->entries);
    SC_VEC_FREE(context, &importer->assets);
    sc_map_release(context, &importer->by_id);
    sc_map_release(context, &importer->shown_looks);
    sc_table_release(context, &importer->asset_table);
    scrim_grid_library_release(importer->library);
    sc_arena_release(&importer->arena);
    sc_free(context, importer, sizeof *importer);
}

/* NULL if memory runs out. */
static sc_grid_entry *entry_for(scrim_grid_importer *importer, uint32_t local_id)
{
    scrim_context *context = importer->context;
    sc_map_value *known = sc_map_insert(context, &importer->by_id, local_id);
    if (!known || known->pointer || !SC_RESERVE(context, &importer->entries, 1))
        return known ? known->pointer : NULL;
    sc_grid_entry *entry = sc_alloc(context, sizeof *entry);
    if (!entry)
        return NULL;
    *entry = (sc_grid_entry){local_id, .faces = scrim_grid_object_create(importer->library)};
    if (!entry->faces) {
        sc_grid_entry_release(context, entry);
        return NULL;
    }
    importer->entries.data[importer->entries.count++] = entry;
    return known->pointer = entry;
}

static bool all_fit(const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!sc_fits_float(numbers[i]))
            return false;
    return true;
}

static void take_pose(sc_grid_view *view, const scrim_grid_update *update)
{
    const double *q = update->rotation;
    double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    for (size_t k = 0; k < 4; k++)
        view->rotation[k] = length > 0 ? q[k] / length : k == 3;
    memcpy(view->position, update->position, sizeof view->position);
    memcpy(view->scale, update->scale, sizeof view->scale);
}

scrim_status scrim_grid_importer_update(scrim_grid_importer *importer, const scrim_grid_update *update,
                                        scrim_error *error)
{
    scrim_grid_update news;
    SC_TRY(SC_COPY_SIZED(scrim_grid_update, &news, update, error));
    if (!news.local_id || !all_fit(news.position, 3) || !all_fit(news.rotation, 4) || !all_fit(news.scale, 3))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "an update needs a local id from 1, and numbers that fit floats");
    sc_token real_name = sc_grid_real_name(importer->context, news.name);
    if (!real_name && news.name && *news.name)
        return sc_grid_no_memory(importer->context, error);
    /* The id keeps namesakes apart. */
    char stem[SC_GRID_NAME_SIZE], suffix[16];
    sc_grid_plain_name(sc_token_text(importer->context, real_name), "Object", stem);
    snprintf(suffix, sizeof suffix, "_%u", news.local_id);
    sc_token name = sc_token_join(importer->context, sc_str_from(stem), sc_str_from(suffix));
    sc_grid_entry *entry = name ? entry_for(importer, news.local_id) : NULL;
    if (!entry)
        return sc_grid_no_memory(importer->context, error);
    if (news.extra) {
        SC_TRY(scrim_grid_object_set_extra(entry->faces, news.extra, error));
        entry->wanted.has_probe = news.extra->has_probe;
        entry->wanted.probe = news.extra->has_probe ? news.extra->probe : (scrim_grid_probe){0};
    }
    entry->has_news |= news.extra || !entry->name || !sc_uuid_equal(entry->mesh, news.mesh);
    entry->name = name;
    entry->wanted.real_name = real_name;
    entry->parent = news.parent;
    entry->mesh = news.mesh;
    take_pose(&entry->wanted, &news);
    return SCRIM_OK;
}

scrim_status scrim_grid_importer_override(scrim_grid_importer *importer,
                                          const scrim_grid_overrides *overrides, scrim_error *error)
{
    if (!overrides || !overrides->local_id)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "overrides need a local id from 1");
    sc_grid_entry *entry = entry_for(importer, overrides->local_id);
    if (!entry)
        return sc_grid_no_memory(importer->context, error);
    entry->has_news = true;
    return scrim_grid_object_set_overrides(entry->faces, overrides, error);
}

/* The entry stays until a writing has seen it go, and later news of that id starts another. */
void scrim_grid_importer_remove(scrim_grid_importer *importer, uint32_t local_id)
{
    sc_grid_entry *entry = sc_grid_find_entry(importer, local_id);
    if (!entry)
        return;
    entry->removed = true;
    entry->name = 0;
    sc_map_remove(&importer->by_id, local_id);
}

static scrim_status add_listed(scrim_grid_importer *importer, const sc_grid_prim *object, scrim_error *error)
{
    scrim_grid_extra extra;
    sc_grid_prim_extra(object, &extra);
    scrim_grid_update update = SCRIM_GRID_UPDATE(.local_id = object->local_id, .parent = object->parent,
                                                 .name = object->name, .mesh = object->mesh, .extra = &extra);
    memcpy(update.position, object->position, sizeof update.position);
    memcpy(update.rotation, object->rotation, sizeof update.rotation);
    memcpy(update.scale, object->scale, sizeof update.scale);
    SC_TRY(scrim_grid_importer_update(importer, &update, error));
    scrim_grid_overrides overrides;
    sc_grid_prim_overrides(&(sc_grid_manifest){0}, object, &overrides);
    return scrim_grid_importer_override(importer, &overrides, error);
}

scrim_status scrim_grid_importer_read_manifest(scrim_grid_importer *importer, scrim_bytes manifest,
                                               scrim_error *error)
{
    sc_arena arena = SC_ARENA(importer->context);
    sc_grid_manifest read = {0};
    scrim_status status = sc_grid_manifest_read(&arena, manifest, &read, error);
    for (size_t i = 0; status == SCRIM_OK && i < read.object_count; i++)
        status = add_listed(importer, &read.objects[i], error);
    sc_arena_release(&arena);
    return status;
}

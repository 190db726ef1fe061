/* Says how the wanted views differ from those that a layer or a document has.
 *
 * An object is an Xform with its position and rotation. Its scale is on its Mesh and its Probe, which keeps
 * it from the objects below. */
#include <inttypes.h>

#include "grid/usd/importer.h"
#include "grid/usd/probe.h"

typedef struct writing {
    scrim_grid_importer *importer;
    sc_grid_author author;
    const sc_map *old_looks;
    sc_map looks; /* that are in use */
    const char *materials;
} writing;

static const char *look_name(writing *w, uint64_t look)
{
    return sc_grid_print(&w->author, "Material_%016" PRIx64, look);
}

static const char *look_path(writing *w, uint64_t look)
{
    return sc_grid_print(&w->author, "%s/%s", w->materials, look_name(w, look));
}

static void add_looks(writing *w, const sc_grid_entry *entry)
{
    for (uint32_t face = 0; entry->wanted.path && face < SCRIM_GRID_MESH_FACES; face++) {
        uint64_t look = entry->wanted.looks[face];
        sc_map_value *uses = look ? sc_map_insert(w->importer->context, &w->looks, look) : NULL;
        scrim_grid_material material;
        if (uses && !uses->number++ && !sc_map_find(w->old_looks, look) &&
            sc_grid_face_material(w->importer, entry, face, &material))
            sc_grid_author_material(&w->author,
                                    sc_grid_define(&w->author, w->materials, look_name(w, look), "Material"),
                                    &material, w->importer->options.store_path);
    }
}

static sc_grid_author begin_layer(scrim_context *context, const char *root, const char *type,
                                  scrim_error *error)
{
    sc_grid_author author = {SC_ARENA(context), .units = {1, 1, true}, .error = error};
    if ((author.status = scrim_layer_create(context, NULL, &author.layer, error)) != SCRIM_OK)
        return author;
    sc_grid_define(&author, "/", root, type);
    sc_grid_set_field(&author, "/", "defaultPrim", SCRIM_TEXT(root));
    sc_grid_set_field(&author, "/", "metersPerUnit", SCRIM_NUMBER(1));
    sc_grid_set_field(&author, "/", "upAxis", SCRIM_TEXT("Z"));
    return author;
}

/* Ops cannot give a primvar its interpolation, and would put every vertex in the journal. */
static scrim_status store_mesh(writing *w, sc_grid_asset *mesh, const char *name)
{
    const scrim_grid_importer_options *host = &w->importer->options;
    sc_grid_author own = begin_layer(w->importer->context, "Mesh", "Mesh", w->author.error);
    sc_text text;
    sc_text_init(&text, w->importer->context);
    if (own.status == SCRIM_OK)
        sc_grid_author_mesh(&own, "/Mesh", mesh);
    if (own.status == SCRIM_OK)
        own.status = scrim_layer_write(own.layer, SCRIM_FORMAT_USDA, sc_text_writer(&text), own.error);
    if (own.status == SCRIM_OK)
        own.status = host->store(host->user, &(scrim_file){name, {text.data, text.size}}, own.error);
    mesh->stored = own.status == SCRIM_OK;
    sc_text_release(&text);
    scrim_layer_release(own.layer);
    sc_grid_author_release(&own);
    return own.status;
}

/* What objects refer to: a file beside a document, or in a layer a prim under a class. */
static const char *mesh_reference(writing *w, sc_grid_asset *mesh)
{
    sc_grid_author *author = &w->author;
    bool is_box = sc_uuid_is_zero(mesh->id);
    char id[SCRIM_UUID_TEXT_SIZE];
    scrim_uuid_format(mesh->id, id);
    if (!author->layer) {
        const char *name = sc_grid_print(author, "%s.usda", is_box ? "box" : id);
        if (!mesh->stored && author->status == SCRIM_OK)
            author->status = store_mesh(w, mesh, name);
        return sc_grid_print(author, "%s/%s", w->importer->options.store_path, name);
    }
    for (char *dash; (dash = strchr(id, '-'));)
        *dash = '_';
    const char *group = sc_grid_print(author, "%s/Meshes", w->importer->root),
               *name = is_box ? "Box" : sc_grid_print(author, "Mesh_%s", id);
    if (mesh->defined != w->importer->round && author->status == SCRIM_OK) {
        mesh->defined = w->importer->round;
        author->status =
            scrim_layer_define(author->layer, group, SCRIM_SPECIFIER_CLASS, "Scope", author->error);
        sc_grid_author_mesh(author, sc_grid_define(author, group, name, "Mesh"), mesh);
    }
    return sc_grid_print(author, "%s/%s", group, name);
}

static bool differ(const double *a, const double *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return true;
    return false;
}

static const char *part_path(writing *w, const sc_grid_view *view, const char *name)
{
    return sc_grid_print(&w->author, "%s/%s", sc_path_text(w->importer->context, view->path), name);
}

static void write_mesh(writing *w, const sc_grid_view *old, const sc_grid_view *view)
{
    sc_grid_author *author = &w->author;
    bool is_new = old->mesh != view->mesh;
    if (is_new && old->mesh)
        sc_grid_remove(author, part_path(w, view, "Mesh"));
    if (!view->mesh)
        return;
    if (is_new)
        sc_grid_refer(author, sc_path_text(w->importer->context, view->path), "Mesh", "Mesh",
                      mesh_reference(w, view->mesh));
    if (is_new || differ(old->scale, view->scale, 3)) {
        double scale[3];
        sc_grid_mesh_scale(view->mesh, view->scale, scale);
        sc_grid_set_scale(author, part_path(w, view, "Mesh"), scale);
    }
    if (view->double_sided != (!is_new && old->double_sided))
        sc_grid_set_bool(author, part_path(w, view, "Mesh"), "doubleSided", view->double_sided);
    for (uint32_t face = 0; face < SCRIM_GRID_MESH_FACES; face++) {
        uint64_t look = view->looks[face];
        if (look != (is_new ? 0 : old->looks[face]))
            sc_grid_bind(author, part_path(w, view, sc_grid_print(author, "Mesh/" SC_GRID_FACE_NAME, face)),
                         look ? look_path(w, look) : NULL);
    }
}

static void write_probe(writing *w, const sc_grid_view *old, const sc_grid_view *view)
{
    sc_grid_author *author = &w->author;
    const scrim_grid_probe *was = &old->probe, *probe = &view->probe;
    if (old->has_probe && !view->has_probe)
        sc_grid_remove(author, part_path(w, view, "Probe"));
    if (!view->has_probe ||
        (old->has_probe && was->ambiance == probe->ambiance && was->flags == probe->flags &&
         was->clip_distance == probe->clip_distance && !differ(old->scale, view->scale, 3)))
        return;
    if (!old->has_probe)
        sc_grid_define(author, sc_path_text(w->importer->context, view->path), "Probe", "Xform");
    const char *prim = part_path(w, view, "Probe");
    sc_grid_set_scale(author, prim, view->scale);
    sc_grid_set_floats(author, prim, "custom float", SC_GRID_PROBE_AMBIANCE, &probe->ambiance, 1);
    sc_grid_set_floats(author, prim, "custom float", SC_GRID_PROBE_CLIP_DISTANCE, &probe->clip_distance, 1);
    sc_grid_set_floats(author, prim, "custom int", SC_GRID_PROBE_FLAGS, &(float){probe->flags}, 1);
}

/* Whether its prim stays in the document. A removed ancestor takes it along, even if another has come under
 * the same name. */
static bool stays(const sc_grid_entry *entry)
{
    for (; entry; entry = entry->shown.parent)
        if (!entry->shown.path || entry->shown.path != entry->wanted.path)
            return false;
    return true;
}

static void write_object(writing *w, const sc_grid_entry *entry)
{
    static const sc_grid_view none;
    scrim_context *context = w->importer->context;
    const sc_grid_view *view = &entry->wanted,
                       *old = !w->author.layer && stays(entry) ? &entry->shown : &none;
    if (!old->path)
        sc_grid_define(&w->author, sc_path_text(context, sc_path_parent(context, view->path)),
                       sc_token_text(context, entry->name), "Xform");
    if (old->real_name != view->real_name)
        sc_grid_set_real_name(&w->author, sc_path_text(context, view->path),
                              sc_token_text(context, view->real_name));
    if (!old->path || differ(old->position, view->position, 3) || differ(old->rotation, view->rotation, 4))
        sc_grid_set_pose(&w->author, sc_path_text(context, view->path), view->position, view->rotation);
    write_mesh(w, old, view);
    write_probe(w, old, view);
}

static void write_all(writing *w)
{
    scrim_grid_importer *importer = w->importer;
    for (size_t i = 0; i < importer->entries.count; i++)
        add_looks(w, importer->entries.data[i]);
    for (uint32_t depth = 1, deepest = 1; depth <= deepest; depth++) {
        for (size_t i = 0; i < importer->entries.count; i++) {
            const sc_grid_entry *entry = importer->entries.data[i];
            if (entry->wanted.path)
                deepest = SC_MAX(deepest, entry->wanted.depth);
            if (entry->wanted.path && entry->wanted.depth == depth)
                write_object(w, entry);
        }
    }
}

/* Frees the removed objects that no document has. */
static void forget_removed(scrim_grid_importer *importer)
{
    size_t kept = 0;
    for (size_t i = 0; i < importer->entries.count; i++) {
        sc_grid_entry *entry = importer->entries.data[i];
        if (entry->removed && !entry->shown.path)
            sc_grid_entry_release(importer->context, entry);
        else
            importer->entries.data[kept++] = entry;
    }
    importer->entries.count = kept;
}

scrim_status scrim_grid_importer_layer(scrim_grid_importer *importer, scrim_layer **layer, scrim_error *error)
{
    scrim_context *context = importer->context;
    unsigned mark = sc_mark(context);
    *layer = NULL;
    SC_TRY(sc_grid_update_views(importer, error));
    writing w = {importer, begin_layer(context, importer->root + 1, "Xform", error),
                 .old_looks = &(sc_map){0}};
    if (w.author.status == SCRIM_OK) {
        w.materials = sc_grid_define(&w.author, importer->root, "Materials", "Scope");
        write_all(&w);
    }
    scrim_status status = sc_check(context, mark, w.author.status, error);
    if (status == SCRIM_OK)
        *layer = w.author.layer;
    else
        scrim_layer_release(w.author.layer);
    sc_map_release(context, &w.looks);
    sc_grid_author_release(&w.author);
    forget_removed(importer);
    return status;
}

/* What an earlier session left there, as a journal or a Twin may bring back, is replaced. */
static scrim_status add_root(writing *w, const scrim_document *document)
{
    const char *root = w->importer->root;
    scrim_edit_scope scope;
    SC_TRY(scrim_document_resolve(document, SCRIM_LAYER_RUNTIME, root, &scope, w->author.error));
    if (scope == SCRIM_SCOPE_OVERRIDE_ONLY)
        return sc_fail(w->author.error, SCRIM_ERROR_CONFLICT,
                       "the document has a %s of its own; give the importer another `root`", root);
    if (scope == SCRIM_SCOPE_LOCAL)
        sc_grid_remove(&w->author, root);
    sc_grid_set_frame(&w->author, sc_grid_define(&w->author, "/", root + 1, "Xform"));
    sc_grid_define(&w->author, root, "Materials", "Scope");
    return SCRIM_OK;
}

/* They are found through the objects, as the order of a map differs from run to run. */
static void remove_idle_looks(writing *w)
{
    scrim_grid_importer *importer = w->importer;
    sc_map gone = {0};
    for (size_t i = 0; i < importer->entries.count; i++) {
        const sc_grid_view *old = &importer->entries.data[i]->shown;
        for (uint32_t face = 0; old->path && face < SCRIM_GRID_MESH_FACES; face++) {
            uint64_t look = old->looks[face];
            sc_map_value *seen =
                look && !sc_map_find(&w->looks, look) ? sc_map_insert(importer->context, &gone, look) : NULL;
            if (seen && !seen->number++)
                sc_grid_remove(&w->author, look_path(w, look));
        }
    }
    sc_map_release(importer->context, &gone);
}

static scrim_status make_ops(writing *w, const scrim_document *document)
{
    scrim_grid_importer *importer = w->importer;
    SC_TRY(sc_stage_units(scrim_document_stage(document), &w->author.units, w->author.error));
    SC_TRY(sc_grid_update_views(importer, w->author.error));
    w->materials = sc_grid_print(&w->author, "%s/Materials", importer->root);
    if (!importer->document)
        SC_TRY(add_root(w, document));
    for (size_t i = 0; i < importer->entries.count; i++) {
        const sc_grid_entry *entry = importer->entries.data[i];
        if (entry->shown.path && !stays(entry) && stays(entry->shown.parent))
            sc_grid_remove(&w->author, sc_path_text(importer->context, entry->shown.path));
    }
    write_all(w);
    remove_idle_looks(w);
    return w->author.status;
}

scrim_status scrim_grid_importer_apply(scrim_grid_importer *importer, scrim_document *document,
                                       scrim_error *error)
{
    scrim_context *context = importer->context;
    unsigned mark = sc_mark(context);
    uint64_t id = document ? scrim_document_describe(document)->id : 0;
    if (!id || scrim_document_stage(document)->context != context ||
        (importer->document && importer->document != id))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "an importer serves one document, of its own context");
    writing w = {importer, {SC_ARENA(context), .error = error}, .old_looks = &importer->shown_looks};
    scrim_status status = sc_check(context, mark, make_ops(&w, document), error);
    if (status == SCRIM_OK && w.author.ops.count)
        status = scrim_document_apply(document,
                                      &SCRIM_BATCH(.layer = SCRIM_LAYER_RUNTIME, .ops = w.author.ops.data,
                                                   .op_count = w.author.ops.count,
                                                   .label = "Update from the grid"),
                                      error);
    if (status == SCRIM_OK) {
        sc_map old_looks = importer->shown_looks;
        importer->shown_looks = w.looks;
        w.looks = old_looks;
        importer->document = id;
        for (size_t i = 0; i < importer->entries.count; i++)
            importer->entries.data[i]->shown = importer->entries.data[i]->wanted;
        forget_removed(importer);
    }
    sc_map_release(context, &w.looks);
    sc_grid_author_release(&w.author);
    if (status == SCRIM_ERROR_NOT_FOUND)
        sc_grid_within(error, status,
                       "the document must find the stored files in %s, and only the importer may edit %s",
                       importer->options.store_path, importer->root);
    return status;
}

/* Sends prims through the extractor, and turns the scene that comes back into their entities' drawings. */
#include "extract/extract.h"
#include "world/world.h"

typedef SC_VEC(const void *) resource_list;

/* Each list holds a reference to what stands for the scene's items of one kind, by their indices. */
typedef struct harvest {
    sc_projection *p;
    sc_resources *store;
    sc_scene scene;
    resource_list images, meshes, sets, materials, shapes; /* the last is by model */
    SC_VEC(float) matrices;                                /* of the set that is arriving */
} harvest;

static scrim_status keep(harvest *h, resource_list *list, const void *resource)
{
    if (resource && SC_PUSH(h->store->context, list, resource))
        return SCRIM_OK;
    sc_resource_release(h->store, resource);
    return SCRIM_ERROR_MEMORY;
}

static scrim_status take_image(void *user, scrim_bytes file, scrim_error *error)
{
    harvest *h = user;
    (void)error;
    return keep(h, &h->images, sc_resource_image(h->store, file));
}

static scrim_status take_geometry(void *user, sc_triangles *triangles, scrim_error *error)
{
    harvest *h = user;
    (void)error;
    return keep(h, &h->meshes, sc_resource_mesh(h->store, triangles, &h->p->to_world));
}

static scrim_status take_instances(void *user, sc_instance_chunk *chunk, scrim_error *error)
{
    harvest *h = user;
    (void)error;
    if (!SC_RESERVE(h->store->context, &h->matrices, 16 * (chunk->count + 1)))
        return SCRIM_ERROR_MEMORY;
    for (size_t i = 0; i < chunk->count; i++) {
        sc_matrix m;
        for (size_t k = 0; k < 16; k++)
            m.m[k / 4][k % 4] = chunk->matrices[i][k / 4][k % 4];
        m = sc_in_world(h->p, &m);
        for (size_t k = 0; k < 16; k++)
            h->matrices.data[h->matrices.count++] = (float)m.m[k / 4][k % 4];
    }
    if (!chunk->last)
        return SCRIM_OK;
    size_t count = h->matrices.count / 16;
    h->matrices.count = 0;
    return keep(h, &h->sets, sc_resource_matrices(h->store, h->matrices.data, count));
}

/* Shapes take far longer to build than to look up, and a few serve a whole scene. */
static const scrim_world_mesh *shape_mesh(harvest *h, const sc_shape *shape)
{
    const scrim_world_mesh *mesh = sc_resource_find_shape(h->store, shape, &h->p->to_world);
    sc_arena *scratch = &h->p->world->scratch;
    sc_polygons polygons;
    sc_triangles triangles;
    if (!mesh && sc_shape_polygons(shape, scratch, &polygons, NULL) == SCRIM_OK &&
        sc_mesh_build(&polygons, 0, scratch, scratch, &triangles, NULL) == SCRIM_OK && triangles.range_count)
        mesh = sc_resource_shape(h->store, shape, &triangles, &h->p->to_world);
    sc_arena_reset(scratch);
    return mesh;
}

static void make_shared(harvest *h)
{
    const sc_scene *scene = &h->scene;
    scrim_context *context = scene->context;
    if (!SC_RESERVE(context, &h->materials, scene->materials.count) ||
        !SC_RESERVE(context, &h->shapes, scene->models.count))
        return;
    for (size_t i = 0; i < scene->materials.count; i++)
        h->materials.data[h->materials.count++] = sc_resource_material(
            h->store, scene, &scene->materials.data[i], (const scrim_world_image *const *)h->images.data);
    for (size_t i = 0; i < scene->models.count; i++)
        h->shapes.data[h->shapes.count++] =
            scene->models.data[i].geometry == SC_NONE ? shape_mesh(h, &scene->models.data[i].shape) : NULL;
}

static size_t drawing_size(const scrim_world_mesh *mesh)
{
    return sizeof(sc_drawing) + mesh->subset_count * sizeof(scrim_world_material *);
}

/* NULL on failure, and for a shape without area. */
static sc_drawing *make_drawing(harvest *h, uint32_t model_index)
{
    const sc_model *model = &h->scene.models.data[model_index];
    const scrim_world_mesh *mesh =
        model->geometry == SC_NONE ? h->shapes.data[model_index] : h->meshes.data[model->geometry];
    sc_drawing *d = mesh ? sc_alloc_zeroed(h->store->context, drawing_size(mesh)) : NULL;
    if (!d)
        return NULL;
    d->shown =
        (scrim_world_drawing){.mesh = mesh, .materials = d->materials, .double_sided = model->double_sided};
    sc_resource_retain(mesh);
    for (uint32_t i = 0; i < mesh->subset_count; i++)
        sc_resource_retain(d->materials[i] = h->materials.data[model->materials[i]]);
    if (model->skeleton != SC_NONE || mesh->morph_count)
        d->pose = sc_pose_create(h->p, &h->scene, model, d);
    return d;
}

static sc_drawing *draw_placement(harvest *h, const sc_placement *placement)
{
    sc_drawing *d = make_drawing(h, placement->model);
    if (d && d->shown.joint_count)
        d->shown.skeleton = sc_path_text(h->store->context, h->scene.nodes.data[placement->space].path);
    return d;
}

static sc_drawing *draw_batch(harvest *h, const sc_batch *batch)
{
    const sc_world_matrices *matrices = h->sets.data[batch->set];
    sc_drawing *d = matrices->count ? make_drawing(h, batch->model) : NULL;
    if (d) {
        sc_resource_retain(d->matrices = matrices);
        d->shown.instances = matrices->values;
        d->shown.instance_count = matrices->count;
    }
    return d;
}

static const scrim_world_drawing **append(const scrim_world_drawing **end, sc_drawing *drawing)
{
    *end = drawing ? &drawing->shown : NULL;
    return drawing ? &drawing->shown.next : end;
}

static void retire(sc_world *world, sc_drawing *first)
{
    for (sc_drawing *d = first, *next; d; d = next) {
        next = (sc_drawing *)d->shown.next;
        d->shown.next = (const scrim_world_drawing *)world->retired;
        world->retired = d;
    }
}

/* Placements and batches come in the order of their nodes, and those in the order of the prims. */
static void hand_out(harvest *h, const sc_prim_at *prims, size_t count)
{
    const sc_scene *s = &h->scene;
    size_t placement = 0, batch = 0;
    for (size_t i = 0; i < count; i++) {
        const scrim_world_drawing *first = NULL, **end = &first;
        while (placement < s->placements.count &&
               s->nodes.data[s->placements.data[placement].node].path == prims[i].path)
            end = append(end, draw_placement(h, &s->placements.data[placement++]));
        while (batch < s->batches.count && s->nodes.data[s->batches.data[batch].node].path == prims[i].path)
            end = append(end, draw_batch(h, &s->batches.data[batch++]));
        sc_entity *entity = sc_entity_at(h->p, prims[i].path);
        if (entity)
            sc_entity_set_drawings(entity, (sc_drawing *)first);
        else
            retire(h->p->world, (sc_drawing *)first);
    }
}

static void release_list(harvest *h, resource_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        sc_resource_release(h->store, list->data[i]);
    SC_VEC_FREE(h->store->context, list);
}

static int token_order(const void *a, const void *b, void *context)
{
    return sc_str_compare(sc_token_str(context, *(const sc_token *)a),
                          sc_token_str(context, *(const sc_token *)b));
}

static void note_missing(sc_projection *p, const sc_extract_notes *notes)
{
    scrim_context *context = p->world->context;
    for (size_t i = 0; i < notes->missing_assets.count; i++)
        (void)SC_PUSH(context, &p->missing_assets, notes->missing_assets.data[i]);
    if (notes->missing_assets.count)
        p->missing_assets.count = sc_sort_distinct(p->missing_assets.data, p->missing_assets.count,
                                                   sizeof(sc_token), token_order, context);
}

scrim_status sc_draw_prims(sc_projection *p, const sc_prim_at *prims, size_t count)
{
    scrim_context *context = p->world->context;
    unsigned mark = sc_mark(context);
    harvest h = {.p = p, .store = &p->world->resources, .scene = SC_SCENE(context)};
    sc_extract_notes notes = {.diagnostics = &p->diagnostics};
    scrim_extract_options options =
        SCRIM_EXTRACT_OPTIONS(.purposes = p->purposes, .subdivide = p->subdivide, .time = &p->info.time);
    sc_sink sink = {.image = take_image, .geometry = take_geometry, .instances = take_instances, .user = &h};
    scrim_status status = sc_extract_prims(p->stage, &options, (sc_prim_run){prims, count}, sink, &h.scene,
                                           &notes, &p->failure);
    if (status == SCRIM_OK)
        make_shared(&h);
    if (status == SCRIM_OK && !sc_stopped(context, mark))
        hand_out(&h, prims, count);
    resource_list *lists[] = {&h.materials, &h.images, &h.meshes, &h.sets, &h.shapes};
    for (size_t i = 0; i < SC_COUNT(lists); i++)
        release_list(&h, lists[i]);
    SC_VEC_FREE(context, &h.matrices);
    note_missing(p, &notes);
    SC_VEC_FREE(context, &notes.missing_assets);
    sc_scene_release(&h.scene);
    return status;
}

static uint32_t differences(const scrim_world_drawing *a, const scrim_world_drawing *b)
{
    uint32_t bits = 0;
    for (; a && b; a = a->next, b = b->next) {
        if (a->mesh != b->mesh || a->double_sided != b->double_sided || a->instances != b->instances ||
            a->skeleton != b->skeleton)
            bits |= SCRIM_COMPONENT_MESH;
        if (a->mesh->subset_count != b->mesh->subset_count ||
            memcmp(a->materials, b->materials, a->mesh->subset_count * sizeof *a->materials) != 0)
            bits |= SCRIM_COMPONENT_MATERIAL;
        if (((const sc_drawing *)a)->pose || ((const sc_drawing *)b)->pose)
            bits |= SCRIM_COMPONENT_ANIMATION;
    }
    return a || b ? bits | SCRIM_COMPONENT_MESH | SCRIM_COMPONENT_MATERIAL : bits;
}

void sc_entity_set_drawings(sc_entity *entity, sc_drawing *first)
{
    sc_drawing *old = (sc_drawing *)entity->shown.drawing;
    uint32_t bits = differences(entity->shown.drawing, (const scrim_world_drawing *)first);
    /* Where nothing changed, the host's pointers stay good. */
    retire(entity->shown.projection->world, bits ? old : first);
    if (!bits)
        return;
    entity->changed |= bits;
    entity->shown.drawing = (const scrim_world_drawing *)first;
    entity->tracked = false;
    for (const sc_drawing *d = first; d; d = (const sc_drawing *)d->shown.next)
        entity->tracked |= d->pose && sc_pose_has_tracks(d->pose);
}

void sc_world_free_retired(sc_world *world)
{
    while (world->retired) {
        sc_drawing *d = world->retired;
        const scrim_world_mesh *mesh = d->shown.mesh;
        world->retired = (sc_drawing *)d->shown.next;
        for (uint32_t i = 0; i < mesh->subset_count; i++)
            sc_resource_release(&world->resources, d->materials[i]);
        sc_resource_release(&world->resources, d->matrices);
        sc_pose_release(d->pose);
        sc_free(world->context, d, drawing_size(mesh));
        sc_resource_release(&world->resources, mesh);
    }
}

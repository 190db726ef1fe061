/* Each thing that is drawn becomes an object, or a linked set of them if it needs several mesh assets. */
#include <math.h>

#include "grid/usd/exporter.h"
#include "grid/usd/probe.h"
#include "schema/read.h"

#define LEAST_SIZE 0.01 /* of an object, in metres */
#define MOST_SIZE 64.0
enum { LEAST_OBJECT_BYTES = 256 }; /* of the manifest */

/* From a node's space to the grid's. */
static sc_matrix world_of(const sc_grid_exporter *x, uint32_t node)
{
    double unit = x->scene.meters_per_unit;
    sc_matrix world = sc_node_world(&x->scene, node), metres = sc_matrix_scale((double[]){unit, unit, unit}),
              upright = sc_matrix_rotation(SC_AXIS_X, x->scene.z_up ? 0 : 90);
    world = sc_matrix_multiply(&world, &metres);
    return sc_matrix_multiply(&world, &upright);
}

/* An object cannot mirror or shear. Returns that part of `world`, which goes into the mesh. */
static sc_matrix split_transform(const sc_matrix *world, sc_trs *trs)
{
    if (sc_trs_from_matrix(world, trs)) {
        double signs[3];
        for (size_t k = 0; k < 3; k++) {
            signs[k] = trs->scale[k] < 0 ? -1 : 1;
            trs->scale[k] *= signs[k];
        }
        return sc_matrix_scale(signs);
    }
    sc_matrix bake = sc_matrix_identity();
    for (size_t k = 0; k < 3; k++)
        memcpy(bake.m[k], world->m[k], sizeof(double[3]));
    *trs = (sc_trs){{world->m[3][0], world->m[3][1], world->m[3][2]}, {0, 0, 0, 1}, {1, 1, 1}};
    return bake;
}

static bool is_finite(const sc_matrix *world)
{
    for (size_t i = 0; i < 16; i++)
        if (!sc_fits_float(world->m[i / 4][i % 4]))
            return false;
    return true;
}

/* Its UUID comes from its path and its place in the list. NULL if memory runs out. */
static sc_grid_prim *add_object(sc_grid_exporter *x, sc_path path, sc_token name, const sc_trs *trs)
{
    sc_quat turn = trs->rotation;
    sc_grid_prim object = {.name = sc_token_text(x->context, name),
                           .local_id = (uint32_t)x->objects.count + 1,
                           .rotation = {turn.x, turn.y, turn.z, turn.w}};
    memcpy(object.position, trs->translation, sizeof object.position);
    memcpy(object.scale, trs->scale, sizeof object.scale);
    sc_text seed;
    sc_text_init(&seed, x->context);
    sc_path_write(&seed, path);
    sc_text_format(&seed, " %u", object.local_id);
    object.id = sc_grid_content_id((scrim_bytes){seed.data, seed.size});
    sc_text_release(&seed);
    return SC_PUSH(x->context, &x->objects, object) ? &x->objects.data[x->objects.count - 1] : NULL;
}

static uint32_t geometry_of(sc_grid_exporter *x, const sc_model *model)
{
    if (model->geometry != SC_NONE)
        return model->geometry;
    uint32_t *known = sc_grid_made(x, SC_GRID_MADE_SHAPE, &model->shape, sizeof model->shape);
    if (!known || *known != SC_NONE)
        return known ? *known : SC_NONE;
    sc_arena arena = SC_ARENA(x->context), scratch = SC_ARENA(x->context);
    sc_polygons polygons;
    sc_triangles mesh;
    if (sc_shape_polygons(&model->shape, &arena, &polygons, NULL) == SCRIM_OK &&
        sc_mesh_build(&polygons, 0, &arena, &scratch, &mesh, NULL) == SCRIM_OK &&
        sc_grid_keep_geometry(x, &mesh, NULL) == SCRIM_OK)
        *known = (uint32_t)x->geometries.count - 1;
    sc_arena_release(&scratch);
    sc_arena_release(&arena);
    return *known;
}

/* One model at one place. */
typedef struct drawing {
    const sc_model *model;
    sc_path path;
    sc_token name;
    uint32_t geometry;
} drawing;

static void add_faces(sc_grid_exporter *x, const drawing *d, const sc_grid_mesh_part *part,
                      sc_grid_prim *object)
{
    sc_grid_face *faces = sc_arena_zeroed(&x->arena, part->face_count, sizeof *faces);
    for (uint32_t i = 0; faces && i < part->face_count; i++) {
        faces[i].index = i;
        uint32_t look = sc_grid_look_of(x, d->model, d->geometry, part->ranges[i], d->path);
        (void)SC_PUSH(x->context, &x->bare_faces, (sc_grid_bare_face){&faces[i], look});
    }
    object->mesh = part->id;
    object->faces = faces;
    object->face_count = part->face_count;
}

static void set_size(sc_grid_exporter *x, const drawing *d, const sc_grid_mesh_part *part,
                     sc_grid_prim *object)
{
    bool fits = true;
    for (size_t k = 0; k < 3; k++) {
        double size = sc_nearest_float(object->scale[k] * part->size[k]);
        object->scale[k] = size = part->flat[k] ? SC_MAX(size, LEAST_SIZE) : size;
        fits &= size >= LEAST_SIZE * 0.999 && size <= MOST_SIZE;
    }
    if (!fits)
        sc_warn(&x->diagnostics, SC_GRID_LOST, sc_place_at(d->path),
                "it has a side under 1 cm or over 64 m, which a grid may change");
}

static scrim_status draw(sc_grid_exporter *x, drawing d, const sc_matrix *world)
{
    if (x->objects.count * LEAST_OBJECT_BYTES > x->context->limits[SCRIM_LIMIT_GRID_BYTES])
        return sc_fail_limit(x->context, x->error, SCRIM_LIMIT_GRID_BYTES, "the manifest is too large");
    if (!is_finite(world)) {
        sc_warn(&x->diagnostics, "bad-transform", sc_place_at(d.path), "it is too large, so it is left out");
        return SCRIM_OK;
    }
    if ((d.geometry = geometry_of(x, d.model)) == SC_NONE)
        return SCRIM_OK;
    sc_trs trs;
    sc_matrix bake = split_transform(world, &trs), place = sc_trs_matrix(&trs);
    const sc_grid_mesh_part *first;
    SC_TRY(sc_grid_within(x->error, sc_grid_split_mesh(x, d.geometry, &bake, &first), "%s",
                          sc_path_text(x->context, d.path)));
    uint32_t root = (uint32_t)x->objects.count + 1;
    for (const sc_grid_mesh_part *part = first; part; part = part->next) {
        sc_trs own = trs;
        if (part == first) {
            sc_matrix_transform_point(&place, part->centre, own.translation);
        } else {
            own.rotation = (sc_quat){0, 0, 0, 1};
            for (size_t k = 0; k < 3; k++)
                own.translation[k] = (part->centre[k] - first->centre[k]) * trs.scale[k];
        }
        sc_grid_prim *object = add_object(x, d.path, d.name, &own);
        if (!object)
            return SCRIM_ERROR_MEMORY;
        object->parent = part == first ? 0 : root;
        set_size(x, &d, part, object);
        add_faces(x, &d, part, object);
    }
    return sc_check(x->context, x->mark, SCRIM_OK, x->error);
}

/* A prim that is named only for its kind is known by its parent. A node's name is its displayName, if it has
 * one. */
static sc_token object_name(sc_grid_exporter *x, const sc_node *node, const char *kind)
{
    if (node->parent != SC_NONE && strcmp(sc_token_text(x->context, node->name), kind) == 0)
        node = &x->scene.nodes.data[node->parent];
    const sc_prim *prim = sc_stage_find(x->stage, node->path).prim;
    sc_reader reader = {x->stage, x->time, &x->arena, NULL};
    sc_token real =
        prim ? sc_read_token(&reader, prim, sc_token_from(x->context, SC_STR(SC_GRID_REAL_NAME))) : 0;
    return *sc_token_text(x->context, real) ? real : node->name;
}

static scrim_status add_placement(sc_grid_exporter *x, const sc_placement *placement)
{
    const sc_node *node = &x->scene.nodes.data[placement->node];
    const sc_model *model = &x->scene.models.data[placement->model];
    if (node->hidden)
        return SCRIM_OK;
    if (model->skeleton != SC_NONE ||
        (model->geometry != SC_NONE && x->scene.geometries.data[model->geometry].morph_count))
        sc_warn(&x->diagnostics, SC_GRID_LOST, sc_place_at(node->path),
                "skins, blend shapes and moving points are left out, so it has its rest shape");
    sc_matrix world = world_of(x, placement->space);
    return draw(x, (drawing){.model = model, .path = node->path, .name = object_name(x, node, "Mesh")},
                &world);
}

static scrim_status add_batch(sc_grid_exporter *x, const sc_batch *batch)
{
    if (x->scene.nodes.data[batch->node].hidden || !x->scene.instance_sets.data[batch->set].count)
        return SCRIM_OK;
    const sc_grid_instances *set = &x->sets.data[batch->set];
    drawing d = {.model = &x->scene.models.data[batch->model], .path = batch->path, .name = batch->name};
    sc_matrix above = world_of(x, batch->node), world;
    for (size_t at = 0; at < set->matrices.count; at += 16) {
        for (size_t i = 0; i < 16; i++)
            world.m[i / 4][i % 4] = set->matrices.data[at + i];
        world = sc_matrix_multiply(&world, &above);
        SC_TRY(draw(x, d, &world));
    }
    return SCRIM_OK;
}

static double read_amount(const sc_reader *reader, const sc_prim *prim, const char *name, double most)
{
    double amount = sc_read_number(reader, prim, sc_token_from(reader->stage->context, sc_str_from(name)), 0);
    return amount > 0 ? SC_MIN(amount, most) : 0;
}

static void add_probe(sc_grid_exporter *x, uint32_t index)
{
    const sc_node *node = &x->scene.nodes.data[index];
    const sc_prim *prim = node->hidden || node->extra ? NULL : sc_stage_find(x->stage, node->path).prim;
    if (!prim || !sc_has_property_in(x->context, prim, SC_STR(SC_GRID_PROBE_PREFIX)))
        return;
    sc_matrix world = world_of(x, index);
    sc_trs trs;
    split_transform(&world, &trs);
    scrim_grid_probe *probe = is_finite(&world) ? SC_NEW(&x->arena, scrim_grid_probe) : NULL;
    sc_grid_prim *object = probe ? add_object(x, node->path, object_name(x, node, "Probe"), &trs) : NULL;
    if (!object)
        return;
    sc_reader reader = {x->stage, x->time, &x->arena, NULL};
    *probe = (scrim_grid_probe){
        (float)read_amount(&reader, prim, SC_GRID_PROBE_AMBIANCE, SC_GRID_MOST_AMBIANCE),
        (float)read_amount(&reader, prim, SC_GRID_PROBE_CLIP_DISTANCE, SC_GRID_MOST_CLIP_DISTANCE),
        (uint8_t)read_amount(&reader, prim, SC_GRID_PROBE_FLAGS, UINT8_MAX)};
    object->probe = probe;
}

scrim_status sc_grid_add_objects(sc_grid_exporter *x)
{
    const sc_scene *scene = &x->scene;
    for (size_t i = 0; i < scene->placements.count; i++)
        SC_TRY(add_placement(x, &scene->placements.data[i]));
    for (size_t i = 0; i < scene->batches.count; i++)
        SC_TRY(add_batch(x, &scene->batches.data[i]));
    for (uint32_t i = 0; i < scene->nodes.count; i++)
        add_probe(x, i);
    return SCRIM_OK;
}

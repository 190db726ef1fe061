#include "scene/scene.h"

void sc_scene_release(sc_scene *scene)
{
    scrim_context *context = scene->context;
    SC_VEC_FREE(context, &scene->transforms);
    SC_VEC_FREE(context, &scene->nodes);
    SC_VEC_FREE(context, &scene->images);
    SC_VEC_FREE(context, &scene->textures);
    SC_VEC_FREE(context, &scene->materials);
    SC_VEC_FREE(context, &scene->geometries);
    SC_VEC_FREE(context, &scene->models);
    SC_VEC_FREE(context, &scene->placements);
    SC_VEC_FREE(context, &scene->instance_sets);
    SC_VEC_FREE(context, &scene->batches);
    SC_VEC_FREE(context, &scene->skeletons);
    SC_VEC_FREE(context, &scene->joints);
    SC_VEC_FREE(context, &scene->morphs);
    SC_VEC_FREE(context, &scene->tracks);
    sc_arena_release(&scene->arena);
}

sc_box sc_model_bounds(const sc_scene *scene, const sc_model *model)
{
    if (model->geometry != SC_NONE)
        return scene->geometries.data[model->geometry].posed;
    const sc_shape *shape = &model->shape;
    sc_box box;
    for (unsigned k = 0; k < 3; k++) {
        bool along = shape->kind == SC_SHAPE_CYLINDER && k == shape->axis;
        box.max[k] = shape->kind == SC_SHAPE_CUBE ? shape->size / 2
                     : along                      ? shape->height / 2
                                                  : shape->radius;
        box.min[k] = -box.max[k];
    }
    return box;
}

/* A node on the way down to the current one. */
typedef struct ancestor {
    uint32_t node;
    sc_matrix world;
} ancestor;

static void add_placed(sc_box *bounds, sc_box local, const sc_matrix *world)
{
    sc_box placed = sc_box_transform(&local, world);
    sc_box_add_box(bounds, &placed);
}

sc_matrix sc_node_world(const sc_scene *scene, uint32_t index)
{
    sc_matrix world = sc_matrix_identity();
    while (index != SC_NONE) {
        const sc_node *node = &scene->nodes.data[index];
        world = sc_matrix_multiply(&world, &scene->transforms.data[node->transform]);
        index = node->resets ? SC_NONE : node->parent;
    }
    return world;
}

sc_box sc_scene_bounds(const sc_scene *scene)
{
    sc_box bounds = sc_box_empty();
    SC_VEC(ancestor) line = {0};
    size_t placement = 0, batch = 0;
    for (uint32_t i = 0; i < scene->nodes.count && SC_RESERVE(scene->context, &line, 1); i++) {
        const sc_node *node = &scene->nodes.data[i];
        while (line.count && line.data[line.count - 1].node != node->parent)
            line.count--;
        const sc_matrix *local = &scene->transforms.data[node->transform];
        ancestor *here = &line.data[line.count];
        here->node = i;
        here->world = line.count && !node->resets ? sc_matrix_multiply(local, &here[-1].world) : *local;
        line.count++;
        for (; placement < scene->placements.count && scene->placements.data[placement].node == i;
             placement++) {
            const sc_model *model = &scene->models.data[scene->placements.data[placement].model];
            uint32_t space = scene->placements.data[placement].space;
            sc_matrix world = space == i ? here->world : sc_node_world(scene, space);
            add_placed(&bounds, sc_model_bounds(scene, model), &world);
        }
        for (; batch < scene->batches.count && scene->batches.data[batch].node == i; batch++)
            add_placed(&bounds, scene->instance_sets.data[scene->batches.data[batch].set].bounds,
                       &here->world);
    }
    SC_VEC_FREE(scene->context, &line);
    return bounds;
}

/* Methods that read entities. Lengths are in metres, with Y up. */
#include <stdlib.h>

#include "method.h"
#include "patch/records.h"

static void put_input(sc_json *json, const char *key, const scrim_world_input *input, size_t width)
{
    sc_json_begin_object(sc_json_key(json, key));
    if (input->image)
        edit_put_count(json, "image", input->image->id);
    else if (width == 1)
        sc_json_float(sc_json_key(json, "value"), input->value[0]);
    else
        sc_json_floats(sc_json_key(json, "value"), input->value, width);
    sc_json_end_object(json);
}

static void write_material(sc_json *json, const scrim_world_material *material)
{
    sc_json_begin_object(json);
    edit_put_count(json, "material", material->id);
    put_input(json, "base", material->base, 3);
    put_input(json, "opacity", material->opacity, 1);
    put_input(json, "normal", material->normal, 3);
    put_input(json, "metallic", material->metallic, 1);
    put_input(json, "roughness", material->roughness, 1);
    put_input(json, "occlusion", material->occlusion, 1);
    put_input(json, "emissive", material->emissive, 3);
    sc_json_float(sc_json_key(json, "cutoff"), material->cutoff);
    sc_json_end_object(json);
}

static void write_drawing(sc_json *json, const scrim_world_drawing *drawing)
{
    const scrim_world_mesh *mesh = drawing->mesh;
    sc_json_begin_object(json);
    edit_put_count(json, "mesh", mesh->id);
    edit_put_count(json, "vertices", mesh->vertex_count);
    edit_put_count(json, "triangles", mesh->index_count / 3);
    edit_put_numbers(json, "bounds_min", mesh->bounds_min, 3);
    edit_put_numbers(json, "bounds_max", mesh->bounds_max, 3);
    edit_put_bool(json, "double_sided", drawing->double_sided);
    edit_put_count(json, "instances", drawing->instances ? drawing->instance_count : 1);
    edit_put_string(json, "skeleton", drawing->skeleton);
    sc_json_floats(sc_json_key(json, "morph_weights"), drawing->morph_weights, mesh->morph_count);
    sc_json_begin_array(sc_json_key(json, "materials"));
    for (uint32_t i = 0; i < mesh->subset_count; i++)
        write_material(json, drawing->materials[i]);
    sc_json_end_array(json);
    sc_json_end_object(json);
}

static void put_outline(sc_json *json, const scrim_entity *entity, double world[16])
{
    scrim_entity_world_transform(entity, world);
    edit_put_count(json, "entity", entity->id);
    edit_put_string(json, "path", scrim_prim_path(entity->prim));
    if (entity->parent)
        edit_put_count(json, "parent", entity->parent->id);
    else
        sc_json_null(sc_json_key(json, "parent"));
    edit_put_components(json, entity->components);
    edit_put_bool(json, "visible", entity->visible);
    edit_put_numbers(json, "position", world + 12, 3);
}

/* With neither an id nor a path, it is the projection's root, which a failed one lacks. */
static scrim_status find_entity(edit_call *call, const scrim_entity **entity)
{
    const char *path = edit_string(call, "path");
    unsigned long long id = edit_count(call, "entity", 0);
    if (edit_has(call, "entity")) {
        *entity = scrim_world_entity(call->service->world, id);
        return *entity ? SCRIM_OK
                       : sc_fail(&call->error, SCRIM_ERROR_NOT_FOUND, "there is no entity %llu", id);
    }
    scrim_projection *projection;
    SC_TRY(edit_find_projection(call, &projection));
    *entity = path ? scrim_projection_find(projection, path) : scrim_projection_describe(projection)->root;
    return *entity || !path
               ? SCRIM_OK
               : sc_fail(&call->error, SCRIM_ERROR_NOT_FOUND, "there is no entity at \"%s\"", path);
}

static scrim_status get_entity(edit_call *call)
{
    sc_json *json = &call->result;
    if (edit_has(call, "entity") == edit_has(call, "path"))
        return sc_fail(&call->error, SCRIM_ERROR_ARGUMENT, "entity.get needs either `entity` or `path`");
    const scrim_entity *entity = NULL;
    scrim_status status = find_entity(call, &entity);
    if (!entity)
        return status;
    double world[16];
    put_outline(json, entity, world);
    edit_put_numbers(json, "transform", entity->transform, 16);
    edit_put_numbers(json, "world_transform", world, 16);
    edit_put_bool(json, "resets", entity->resets);
    if (entity->preview)
        edit_put_count(json, "preview", scrim_projection_describe(entity->projection)->id);
    sc_json_begin_array(sc_json_key(json, "drawings"));
    for (const scrim_world_drawing *drawing = entity->drawing; drawing; drawing = drawing->next)
        write_drawing(json, drawing);
    sc_json_end_array(json);
    if (entity->light)
        sc_world_light_write(sc_json_key(json, "light"), entity->light);
    if (entity->camera)
        sc_world_camera_write(sc_json_key(json, "camera"), entity->camera);
    return SCRIM_OK;
}

static const scrim_entity *next_below(const scrim_entity *entity, const scrim_entity *top)
{
    if (entity->first_child)
        return entity->first_child;
    while (entity != top && !entity->next_sibling)
        entity = entity->parent;
    return entity == top ? NULL : entity->next_sibling;
}

static int by_path(const void *a, const void *b)
{
    return strcmp(scrim_prim_path((*(const scrim_entity *const *)a)->prim),
                  scrim_prim_path((*(const scrim_entity *const *)b)->prim));
}

static scrim_status list_entities(edit_call *call)
{
    sc_json *json = &call->result;
    const scrim_entity *top = NULL;
    SC_TRY(find_entity(call, &top));
    size_t count = 0, most = top ? scrim_projection_describe(top->projection)->entity_count : 0;
    const scrim_entity **found = SC_ARRAY(&call->arena, const scrim_entity *, most);
    if (!found)
        return sc_fail(&call->error, SCRIM_ERROR_MEMORY, "out of memory");
    int component = edit_choice(call, "component");
    for (const scrim_entity *entity = top; entity && count < most; entity = next_below(entity, top))
        if (component < 0 || entity->components & 1U << component)
            found[count++] = entity;
    qsort((void *)found, count, sizeof *found, by_path);

    sc_json_begin_array(sc_json_key(json, "entities"));
    for (size_t i = 0; i < count; i++) {
        if (!edit_in_page(call, i))
            continue;
        sc_json_begin_object(json);
        put_outline(json, found[i], (double[16]){0});
        sc_json_end_object(json);
    }
    sc_json_end_array(json);
    edit_put_count(json, "total", count);
    return SCRIM_OK;
}

/* clang-format off */
const edit_method edit_entity_methods[] = {
    {"entity.get", get_entity, EDIT_READS, "Describes one entity, in metres with Y up.",
     "As an item of entity.list, with transform, world_transform, resets, drawings, and any light, camera "
     "or preview.",
     {EDIT_TAKES("path", STRING, "Its prim's path."), EDIT_TAKES("entity", COUNT, "Or else its id."),
      EDIT_PREVIEW}},
    {"entity.list", list_entities, EDIT_READS, "Lists an entity and all below it, sorted by path.",
     "entities, each with entity, path, parent, components, visible and position in the world; total.",
     {EDIT_TAKES("path", STRING, "Where to start. The default is the root."),
      {"component", EDIT_CHOICE, false, "Only those that have it.", edit_component_names}, EDIT_PREVIEW,
      EDIT_PAGE}},
    {0}};
/* clang-format on */

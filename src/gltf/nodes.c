/* The hierarchy. Geometry stays in the stage's units, under one root that scales to metres and turns Y up. */
#include <math.h>

#include "base/error.h"
#include "gltf/builder.h"

static sc_gltf_node blank_node(uint32_t parent, sc_str name)
{
    return (sc_gltf_node){parent,          SC_NONE, SC_NONE, SC_NONE, name,    0,
                          SC_GLTF_UNMOVED, SC_NONE, SC_NONE, SC_NONE, SC_NONE, SC_NONE};
}

uint32_t sc_gltf_add_node(sc_gltf_builder *b, uint32_t parent, sc_str name)
{
    b->too_many_nodes |= b->nodes.count > b->context->limits[SCRIM_LIMIT_PRIMS];
    if (b->too_many_nodes || !SC_PUSH(b->context, &b->nodes, blank_node(parent, name)))
        return SC_GLTF_TOP;
    uint32_t node = (uint32_t)b->nodes.count - 1;
    sc_gltf_node *above = &b->nodes.data[parent];
    *(above->last_child == SC_NONE ? &above->first_child : &b->nodes.data[above->last_child].next_sibling) =
        node;
    above->last_child = node;
    return node;
}

uint32_t sc_gltf_add_placed(sc_gltf_builder *b, uint32_t parent, sc_str name, const sc_matrix *matrix,
                            uint32_t motion)
{
    sc_matrix affine = *matrix;
    for (int row = 0; row < 4; row++)
        affine.m[row][3] = row == 3;
    sc_trs trs;
    bool shears = !sc_trs_from_matrix(&affine, &trs);
    if (motion)
        shears = b->scene->tracks.data[motion - 1].property == SC_PROPERTY_MATRIX;
    if (shears) {
        sc_gltf_split split = sc_gltf_split_matrix(&affine, (sc_quat){.w = 1});
        parent = sc_gltf_add_node(b, parent, SC_STR(""));
        b->nodes.data[parent].trs = split.trs;
        trs = SC_GLTF_UNMOVED;
        trs.rotation = split.turn;
    }
    uint32_t node = sc_gltf_add_node(b, parent, name);
    b->nodes.data[node].trs = trs;
    if (motion)
        sc_gltf_animate(b, node, motion - 1);
    return node;
}

static uint32_t add_root(sc_gltf_builder *b)
{
    const sc_scene *scene = b->scene;
    if (!scene->z_up && scene->meters_per_unit == 1)
        return SC_GLTF_TOP;
    uint32_t root = sc_gltf_add_node(b, SC_GLTF_TOP, SC_STR("Stage"));
    sc_trs *trs = &b->nodes.data[root].trs;
    trs->scale[0] = trs->scale[1] = trs->scale[2] = scene->meters_per_unit;
    if (scene->z_up)
        trs->rotation = (sc_quat){-sqrt(0.5), 0, 0, sqrt(0.5)};
    return root;
}

static void add_hierarchy(sc_gltf_builder *b)
{
    const sc_scene *scene = b->scene;
    uint32_t root = add_root(b);
    for (size_t i = 0; i < scene->nodes.count; i++) {
        const sc_node *node = &scene->nodes.data[i];
        uint32_t parent = node->parent == SC_NONE || node->resets ? root : b->placed[node->parent];
        b->placed[i] =
            sc_gltf_add_placed(b, parent, sc_gltf_text(b, node->name),
                               &scene->transforms.data[node->transform], b->tracks[SC_TARGET_NODE][i].motion);
        b->nodes.data[b->placed[i]].path = node->path;
    }
}

void sc_gltf_draw(sc_gltf_builder *b, uint32_t node, uint32_t model)
{
    uint32_t mesh = sc_gltf_mesh(b, model);
    b->nodes.data[node].mesh = mesh;
    sc_gltf_animate_weights(b, node, model);
}

static bool is_ever_shown(const sc_gltf_builder *b, uint32_t node)
{
    return !b->scene->nodes.data[node].hidden || b->switches[node] != SC_NONE;
}

/* A skin ignores its own node's transform, so it is hidden through its joints. */
static void add_placement(sc_gltf_builder *b, const sc_placement *placement)
{
    bool skinned = b->scene->models.data[placement->model].skeleton != SC_NONE;
    uint32_t node = b->placed[placement->node], skin = skinned ? sc_gltf_skin(b, placement) : SC_NONE;
    if (!skinned)
        node = sc_gltf_gate(b, node, placement->node);
    if (b->nodes.data[node].mesh != SC_NONE)
        node = sc_gltf_add_node(b, node, SC_STR(""));
    b->nodes.data[node].skin = skin;
    sc_gltf_draw(b, node, placement->model);
}

static bool has_stopped(const sc_gltf_builder *b)
{
    return b->too_many_nodes || sc_stopped(b->context, b->mark);
}

static void add_contents(sc_gltf_builder *b)
{
    const sc_scene *scene = b->scene;
    for (size_t i = 0; i < scene->placements.count && !has_stopped(b); i++)
        if (is_ever_shown(b, scene->placements.data[i].node))
            add_placement(b, &scene->placements.data[i]);
    uint32_t gate = SC_NONE;
    for (size_t i = 0; i < scene->batches.count && !has_stopped(b); i++) {
        const sc_batch *batch = &scene->batches.data[i];
        if (!is_ever_shown(b, batch->node))
            continue;
        if (i == 0 || batch[-1].node != batch->node)
            gate = sc_gltf_gate(b, b->placed[batch->node], batch->node);
        sc_gltf_add_batch(b, gate, batch);
    }
}

/* Only a translation can need more than a float's digits. */
static void write_transform(sc_json *json, const sc_trs *trs)
{
    const double *t = trs->translation;
    const sc_quat *q = &trs->rotation;
    const float rotation[4] = {(float)q->x, (float)q->y, (float)q->z, (float)q->w};
    const float scale[3] = {sc_nearest_float(trs->scale[0]), sc_nearest_float(trs->scale[1]),
                            sc_nearest_float(trs->scale[2])};
    if (t[0] != 0 || t[1] != 0 || t[2] != 0) {
        sc_json_begin_array(sc_json_key(json, "translation"));
        for (int k = 0; k < 3; k++)
            sc_json_double(json, t[k] + 0);
        sc_json_end_array(json);
    }
    if (rotation[0] != 0 || rotation[1] != 0 || rotation[2] != 0)
        sc_gltf_floats(json, "rotation", rotation, 4);
    if (scale[0] != 1 || scale[1] != 1 || scale[2] != 1)
        sc_gltf_floats(json, "scale", scale, 3);
}

static void write_children(const sc_gltf_builder *b, sc_json *json, const char *key, const sc_gltf_node *node)
{
    if (node->first_child == SC_NONE)
        return;
    sc_json_begin_array(sc_json_key(json, key));
    for (uint32_t child = node->first_child; child != SC_NONE; child = b->nodes.data[child].next_sibling)
        sc_json_uint(json, child - 1);
    sc_json_end_array(json);
}

static void write_extensions(const sc_gltf_builder *b, sc_json *json, const sc_gltf_node *node)
{
    static const char *const attributes[] = {"TRANSLATION", "ROTATION", "SCALE"};
    sc_json_begin_object(sc_json_key(json, "extensions"));
    if (node->light != SC_NONE) {
        sc_gltf_begin_extension(b->document, json, SC_GLTF_PUNCTUAL);
        sc_gltf_index(json, "light", node->light);
        sc_json_end_object(json);
    }
    if (node->instances != SC_NONE) {
        sc_gltf_begin_extension(b->document, json, SC_GLTF_INSTANCING);
        sc_json_begin_object(sc_json_key(json, "attributes"));
        for (uint32_t i = 0; i < SC_COUNT(attributes); i++)
            sc_gltf_index(json, attributes[i], node->instances + i);
        sc_json_end_object(json);
        sc_json_end_object(json);
    }
    sc_json_end_object(json);
}

static void write_node(const sc_gltf_builder *b, const sc_gltf_node *node)
{
    sc_json *json = sc_gltf_begin(b->document, SC_GLTF_NODES);
    sc_gltf_name(json, node->name);
    write_transform(json, &node->trs);
    sc_gltf_index(json, "mesh", node->mesh);
    sc_gltf_index(json, "skin", node->skin);
    sc_gltf_index(json, "camera", node->camera);
    write_children(b, json, "children", node);
    if (node->light != SC_NONE || node->instances != SC_NONE)
        write_extensions(b, json, node);
    if (b->node_paths && node->path) {
        sc_json_begin_object(sc_json_key(json, "extras"));
        sc_json_string(sc_json_key(json, "primPath"), sc_path_text(b->context, node->path));
        sc_json_end_object(json);
    }
    sc_gltf_end(b->document, SC_GLTF_NODES);
}

scrim_status sc_gltf_build(sc_gltf_builder *b, scrim_error *error)
{
    b->placed = SC_ARRAY(&b->arena, uint32_t, b->scene->nodes.count);
    if (!b->placed || !sc_gltf_index_tracks(b) ||
        !SC_PUSH(b->context, &b->nodes, blank_node(SC_GLTF_TOP, SC_STR(""))))
        return SCRIM_ERROR_MEMORY;
    add_hierarchy(b);
    add_contents(b);
    sc_gltf_add_fixtures(b);
    if (b->too_many_nodes)
        return sc_fail_limit(b->context, error, SCRIM_LIMIT_PRIMS, "the scene needs too many nodes in glTF");
    SC_TRY(sc_check(b->context, b->mark, SCRIM_OK, error));
    sc_gltf_add_images(b);
    for (size_t i = 1; i < b->nodes.count; i++)
        write_node(b, &b->nodes.data[i]);
    write_children(b, sc_gltf_begin(b->document, SC_GLTF_SCENES), "nodes", &b->nodes.data[SC_GLTF_TOP]);
    sc_gltf_end(b->document, SC_GLTF_SCENES);
    return sc_check(b->context, b->mark, SCRIM_OK, error);
}

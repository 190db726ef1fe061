#include "gltf/builder.h"

/* In the order of `attributes`. */
enum { POSITION, NORMAL, TANGENT, TEXCOORD_0, TEXCOORD_1, COLOR, JOINTS_0, WEIGHTS_0, JOINTS_1, WEIGHTS_1 };

static size_t index_size(const sc_triangles *mesh)
{
    return mesh->vertex_count <= UINT16_MAX ? 2 : 4;
}

static float *keep(sc_gltf_builder *b, const float *values, size_t count, size_t width)
{
    return values ? sc_arena_copy(&b->document->arena, values, count, width * sizeof *values) : NULL;
}

/* An image's origin is at its top. */
static float *keep_uvs(sc_gltf_builder *b, const float *uvs, size_t count)
{
    float *kept = keep(b, uvs, count, 2);
    for (size_t i = 0; kept && i < count; i++)
        kept[2 * i + 1] = 1 - kept[2 * i + 1];
    return kept;
}

static float *keep_colors(sc_gltf_builder *b, const float *colors, size_t count)
{
    float *kept = keep(b, colors, count, 4);
    for (size_t i = 0; kept && i < 4 * count; i++)
        kept[i] = kept[i] > 0 ? SC_MIN(kept[i], 1) : 0;
    return kept;
}

/* Front faces are counter-clockwise. */
static const char *keep_indices(sc_gltf_builder *b, sc_triangles *mesh)
{
    uint32_t *indices = mesh->indices;
    for (size_t i = 0; mesh->left_handed && i < mesh->index_count; i += 3) {
        uint32_t second = indices[i + 1];
        indices[i + 1] = indices[i + 2];
        indices[i + 2] = second;
    }
    if (index_size(mesh) == sizeof *indices)
        return sc_arena_copy(&b->document->arena, indices, mesh->index_count, sizeof *indices);
    uint16_t *narrow = SC_ARRAY(&b->document->arena, uint16_t, mesh->index_count);
    for (size_t i = 0; narrow && i < mesh->index_count; i++)
        narrow[i] = (uint16_t)indices[i];
    return (const char *)narrow;
}

/* glTF wants no joint twice, no negative weight, and a sum that is 1 to the last digit. */
static void settle_influences(sc_triangles *mesh, size_t vertex)
{
    size_t count = mesh->joints[1] ? 8 : 4, strongest = 0;
    uint16_t *joints[8];
    float *weights[8], sum = 0;
    for (size_t i = 0; i < count; i++) {
        joints[i] = &mesh->joints[i / 4][4 * vertex + i % 4];
        weights[i] = &mesh->weights[i / 4][4 * vertex + i % 4];
        float weight = SC_MAX(*weights[i], 0);
        size_t first = 0;
        while (*joints[first] != *joints[i])
            first++;
        *weights[i] = 0;
        *weights[first] += weight;
        sum += weight;
    }
    float rest = 1;
    for (size_t i = 0; i < count; i++) {
        rest -= *weights[i] = sum > 0 ? *weights[i] / sum : 0;
        *joints[i] = *weights[i] > 0 ? *joints[i] : 0;
        strongest = *weights[i] > *weights[strongest] ? i : strongest;
    }
    *weights[strongest] += rest;
}

static void keep_deformers(sc_gltf_builder *b, sc_triangles *mesh, sc_triangles *kept)
{
    size_t count = mesh->vertex_count;
    for (size_t i = 0; mesh->influences && i < count; i++)
        settle_influences(mesh, i);
    for (size_t set = 0; set < 2 && mesh->joints[set]; set++) {
        kept->joints[set] =
            sc_arena_copy(&b->document->arena, mesh->joints[set], count, 4 * sizeof(uint16_t));
        kept->weights[set] = keep(b, mesh->weights[set], count, 4);
    }
    kept->morphs = SC_ARRAY(&b->arena, sc_morph_target, mesh->morph_count);
    kept->morph_count = kept->morphs ? mesh->morph_count : 0;
    for (size_t i = 0; i < kept->morph_count; i++)
        kept->morphs[i] = (sc_morph_target){keep(b, mesh->morphs[i].positions, count, 3),
                                            keep(b, mesh->morphs[i].normals, count, 3)};
}

scrim_status sc_gltf_keep_geometry(void *builder, sc_triangles *mesh, scrim_error *error)
{
    sc_gltf_builder *b = builder;
    size_t count = mesh->vertex_count;
    sc_gltf_geometry kept = {.triangles = {.vertex_count = mesh->vertex_count,
                                           .positions = keep(b, mesh->positions, count, 3),
                                           .normals = keep(b, mesh->normals, count, 3),
                                           .tangents = keep(b, mesh->tangents, count, 4),
                                           .uvs = keep_uvs(b, mesh->uvs, count),
                                           .second_uvs = keep_uvs(b, mesh->second_uvs, count),
                                           .colors = keep_colors(b, mesh->colors, count),
                                           .ranges = sc_arena_copy(&b->arena, mesh->ranges, mesh->range_count,
                                                                   sizeof *mesh->ranges),
                                           .range_count = mesh->range_count},
                             .indices = keep_indices(b, mesh)};
    keep_deformers(b, mesh, &kept.triangles);
    (void)SC_PUSH(b->context, &b->geometries, kept);
    return sc_check(b->context, b->mark, SCRIM_OK, error);
}

static uint32_t tessellate(sc_gltf_builder *b, const sc_shape *shape)
{
    uint32_t *known = sc_gltf_made(b, SC_MADE_SHAPE, shape, sizeof *shape);
    if (!known || *known != SC_NONE)
        return known ? *known : SC_NONE;
    sc_arena scratch = SC_ARENA(b->context), results = SC_ARENA(b->context);
    sc_polygons polygons;
    sc_triangles mesh;
    if (sc_shape_polygons(shape, &results, &polygons, NULL) == SCRIM_OK &&
        sc_mesh_build(&polygons, 0, &results, &scratch, &mesh, NULL) == SCRIM_OK && mesh.range_count &&
        sc_gltf_keep_geometry(b, &mesh, NULL) == SCRIM_OK)
        *known = (uint32_t)b->geometries.count - 1;
    sc_arena_release(&scratch);
    sc_arena_release(&results);
    return *known;
}

static void add_ranges_and_targets(sc_gltf_builder *b, sc_gltf_geometry *geometry)
{
    const sc_triangles *mesh = &geometry->triangles;
    size_t size = index_size(mesh);
    geometry->first_range = b->document->lists[SC_GLTF_ACCESSORS].count + 1;
    for (const sc_index_range *range = mesh->ranges; range < mesh->ranges + mesh->range_count; range++)
        sc_gltf_add_accessor(b->document,
                             (sc_gltf_array){geometry->indices + range->first * size, range->count, 1,
                                             size == 2 ? SC_GLTF_U16 : SC_GLTF_U32, .use = SC_GLTF_INDICES});
    geometry->first_target = b->document->lists[SC_GLTF_ACCESSORS].count + 1;
    for (size_t i = 0; i < 2 * (size_t)mesh->morph_count; i++) {
        const sc_morph_target *target = &mesh->morphs[i / 2];
        sc_gltf_add_accessor(b->document,
                             (sc_gltf_array){i % 2 ? target->normals : target->positions, mesh->vertex_count,
                                             3, SC_GLTF_FLOAT, SC_GLTF_VERTICES, .bounded = i % 2 == 0,
                                             .sparse = true});
    }
}

static void write_attributes(sc_gltf_builder *b, sc_json *json, sc_gltf_geometry *geometry,
                             const sc_material *material)
{
    const sc_triangles *mesh = &geometry->triangles;
    const struct {
        const char *name;
        const void *data;
        unsigned width;
    } streams[SC_GLTF_MOST_ATTRIBUTES] = {
        {"POSITION", mesh->positions, 3},
        {"NORMAL", mesh->normals, 3},
        {"TANGENT", material->inputs[SC_SLOT_NORMAL].texture != SC_NONE ? mesh->tangents : NULL, 4},
        {"TEXCOORD_0", mesh->uvs, 2},
        {"TEXCOORD_1", mesh->second_uvs, 2},
        {"COLOR_0", mesh->colors, 4},
        {"JOINTS_0", mesh->joints[0], 4},
        {"WEIGHTS_0", mesh->weights[0], 4},
        {"JOINTS_1", mesh->joints[1], 4},
        {"WEIGHTS_1", mesh->weights[1], 4}};
    bool needed[SC_GLTF_MOST_ATTRIBUTES] = {0};
    for (size_t slot = 0; slot < SC_SLOT_COUNT; slot++)
        if (material->inputs[slot].texture != SC_NONE)
            needed[TEXCOORD_0 + b->scene->textures.data[material->inputs[slot].texture].uv_set] = true;
    needed[TEXCOORD_0] |= needed[TEXCOORD_1] || mesh->second_uvs;

    sc_json_begin_object(sc_json_key(json, "attributes"));
    for (size_t i = 0; i < SC_COUNT(streams); i++) {
        if (!streams[i].data && !needed[i])
            continue;
        sc_gltf_array array = {streams[i].data,  mesh->vertex_count,
                               streams[i].width, i == JOINTS_0 || i == JOINTS_1 ? SC_GLTF_U16 : SC_GLTF_FLOAT,
                               SC_GLTF_VERTICES, .bounded = i == POSITION};
        if (!geometry->attributes[i])
            geometry->attributes[i] = sc_gltf_add_accessor(b->document, array) + 1;
        sc_gltf_index(json, streams[i].name, geometry->attributes[i] - 1);
    }
    sc_json_end_object(json);
}

static void write_targets(sc_json *json, const sc_gltf_geometry *geometry)
{
    sc_json_begin_array(sc_json_key(json, "targets"));
    for (uint32_t i = 0; i < geometry->triangles.morph_count; i++) {
        sc_json_begin_object(json);
        sc_gltf_index(json, "POSITION", geometry->first_target - 1 + 2 * i);
        sc_gltf_index(json, "NORMAL", geometry->first_target + 2 * i);
        sc_json_end_object(json);
    }
    sc_json_end_array(json);
}

/* The names are where Blender, three.js and Babylon look for them. */
static void write_morphs(const sc_gltf_builder *b, sc_json *json, const sc_morph *morphs, uint32_t count)
{
    sc_json_begin_array(sc_json_key(json, "weights"));
    for (uint32_t i = 0; i < count; i++)
        sc_json_float(json, morphs[i].weight);
    sc_json_end_array(json);
    sc_json_begin_object(sc_json_key(json, "extras"));
    sc_json_begin_array(sc_json_key(json, "targetNames"));
    for (uint32_t i = 0; i < count; i++)
        sc_json_str(json, sc_gltf_text(b, morphs[i].name));
    sc_json_end_array(json);
    sc_json_end_object(json);
}

static uint32_t add_mesh(sc_gltf_builder *b, const sc_model *model, sc_gltf_geometry *geometry)
{
    const sc_triangles *mesh = &geometry->triangles;
    if (!geometry->first_range)
        add_ranges_and_targets(b, geometry);
    sc_json *json = sc_gltf_begin(b->document, SC_GLTF_MESHES);
    sc_json_begin_array(sc_json_key(json, "primitives"));
    for (uint32_t i = 0; i < mesh->range_count; i++) {
        sc_json_begin_object(json);
        write_attributes(b, json, geometry, &b->scene->materials.data[model->materials[i]]);
        sc_gltf_index(json, "indices", geometry->first_range - 1 + i);
        sc_gltf_index(json, "material", sc_gltf_material(b, model->materials[i], model->double_sided));
        if (mesh->morph_count)
            write_targets(json, geometry);
        sc_json_end_object(json);
    }
    sc_json_end_array(json);
    if (mesh->morph_count)
        write_morphs(b, json, &b->scene->morphs.data[model->first_morph], mesh->morph_count);
    return sc_gltf_end(b->document, SC_GLTF_MESHES);
}

uint32_t sc_gltf_mesh(sc_gltf_builder *b, uint32_t model)
{
    uint32_t *known = sc_gltf_made(b, SC_MADE_MESH, &model, sizeof model);
    if (!known || *known != SC_NONE)
        return known ? *known : SC_NONE;
    const sc_model *drawn = &b->scene->models.data[model];
    uint32_t geometry = drawn->geometry == SC_NONE ? tessellate(b, &drawn->shape) : drawn->geometry;
    if (geometry != SC_NONE)
        *known = add_mesh(b, drawn, &b->geometries.data[geometry]);
    return *known;
}

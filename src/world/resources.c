#include "world/resources.h"

#include "base/hash.h"

typedef enum kind { MESH, IMAGE, MATERIAL, MATRICES } kind;

/* It lies just before the public struct, whose first field is its id. */
typedef struct header {
    sc_digest content;
    size_t size, references;
    uint32_t kind;
    bool filed, seen;
} header;

enum { HEADER_SIZE = (sizeof(header) + 15) / 16 * 16 };

static header *header_of(const void *resource)
{
    return (header *)((char *)resource - HEADER_SIZE);
}

static uint64_t key_of(sc_digest content)
{
    return content.low >> 1;
}

static void *find(const sc_resources *store, kind what, sc_digest content)
{
    const sc_map_value *known = sc_map_find(&store->by_content, key_of(content));
    header *h = known ? header_of(known->pointer) : NULL;
    if (!h || h->kind != what || h->content.low != content.low || h->content.high != content.high)
        return NULL;
    h->references++;
    return known->pointer;
}

/* Zeroed, with its id set. One whose key is taken is simply not shared. */
static void *make(sc_resources *store, kind what, sc_digest content, size_t size)
{
    header *h = sc_alloc_zeroed(store->context, HEADER_SIZE + size);
    if (!h)
        return NULL;
    void *resource = (char *)h + HEADER_SIZE;
    sc_map_value *slot = sc_map_insert(store->context, &store->by_content, key_of(content));
    *h = (header){content, HEADER_SIZE + size, 1, what, slot && !slot->pointer, false};
    if (h->filed)
        slot->pointer = resource;
    *(uint64_t *)resource = ++store->last_id;
    return resource;
}

typedef struct stored_material {
    scrim_world_material material;
    scrim_world_input inputs[SC_SLOT_COUNT];
} stored_material;

void sc_resource_retain(const void *resource)
{
    if (resource) {
        header_of(resource)->references++;
        header_of(resource)->seen = true;
    }
}

void sc_resource_release(sc_resources *store, const void *resource)
{
    header *h = resource ? header_of(resource) : NULL;
    if (!h || --h->references)
        return;
    if (h->seen && h->kind != MATRICES && store->sink->release)
        store->sink->release(store->sink->user, *(const uint64_t *)resource);
    for (size_t slot = 0; h->kind == MATERIAL && slot < SC_SLOT_COUNT; slot++)
        sc_resource_release(store, ((const stored_material *)resource)->inputs[slot].image);
    if (h->filed)
        sc_map_remove(&store->by_content, key_of(h->content));
    sc_free(store->context, h, h->size);
}

/* Lays a mesh's arrays out in one block. Without a block it measures and digests them. */
typedef struct layout {
    char *block;
    size_t size;
    sc_digest content;
} layout;

static void *room(layout *l, size_t size)
{
    void *place = l->block ? l->block + l->size : NULL;
    l->size += (size + 7) / 8 * 8;
    return place;
}

static void *put(layout *l, const void *values, size_t size)
{
    size = values ? size : 0;
    if (!l->block) {
        sc_digest_add(&l->content, &size, sizeof size);
        if (size)
            sc_digest_add(&l->content, values, size);
    }
    void *place = size ? room(l, size) : NULL;
    return place ? memcpy(place, values, size) : NULL;
}

/* Only the first three of every `width` floats are a vector. */
static const float *put_vectors(layout *l, const float *values, size_t count, size_t width,
                                const sc_matrix *map)
{
    float *out = put(l, values, count * width * sizeof(float));
    for (size_t i = 0; out && i < count; i++) {
        float *v = out + i * width;
        double moved[3];
        sc_matrix_transform_point(map, (const double[]){v[0], v[1], v[2]}, moved);
        for (size_t k = 0; k < 3; k++)
            v[k] = (float)moved[k];
    }
    return out;
}

static sc_matrix turn_of(const sc_matrix *to_world)
{
    sc_matrix turn = *to_world;
    for (size_t i = 0; i < 9; i++)
        turn.m[i / 3][i % 3] /= to_world->m[0][0];
    return turn;
}

static void lay_out_morphs(layout *l, const sc_triangles *t, const sc_matrix *to_world,
                           scrim_world_mesh *mesh)
{
    sc_matrix turn = turn_of(to_world);
    const float **targets = t->morph_count ? room(l, 2 * sizeof(float *) * t->morph_count) : NULL;
    for (uint32_t i = 0; i < t->morph_count; i++) {
        const float *positions = put_vectors(l, t->morphs[i].positions, t->vertex_count, 3, to_world);
        const float *normals = put_vectors(l, t->morphs[i].normals, t->vertex_count, 3, &turn);
        if (targets) {
            targets[i] = positions;
            targets[t->morph_count + i] = normals;
        }
    }
    mesh->morph_count = t->morph_count;
    mesh->morph_positions = targets;
    mesh->morph_normals = targets ? targets + t->morph_count : NULL;
}

static void lay_out_subsets(layout *l, const sc_triangles *t, scrim_world_mesh *mesh)
{
    uint32_t *starts = room(l, (t->range_count + 1) * sizeof *starts);
    for (uint32_t i = 0; i <= t->range_count; i++) {
        uint32_t start = i < t->range_count ? t->ranges[i].first : t->index_count;
        if (starts)
            starts[i] = start;
        else
            sc_digest_add(&l->content, &start, sizeof start);
    }
    mesh->subset_count = t->range_count;
    mesh->subset_starts = starts;
}

static void lay_out(layout *l, const sc_triangles *t, const sc_matrix *to_world, scrim_world_mesh *mesh)
{
    size_t count = t->vertex_count;
    sc_matrix turn = turn_of(to_world);
    room(l, sizeof *mesh);
    mesh->positions = put_vectors(l, t->positions, count, 3, to_world);
    mesh->normals = put_vectors(l, t->normals, count, 3, &turn);
    mesh->tangents = put_vectors(l, t->tangents, count, 4, &turn);
    mesh->uvs = put(l, t->uvs, count * sizeof(float[2]));
    mesh->second_uvs = put(l, t->second_uvs, count * sizeof(float[2]));
    mesh->colors = put(l, t->colors, count * sizeof(float[4]));
    mesh->indices = put(l, t->indices, t->index_count * sizeof(uint32_t));
    for (size_t set = 0; set < 2; set++) {
        mesh->joints[set] = put(l, t->joints[set], count * sizeof(uint16_t[4]));
        mesh->weights[set] = put(l, t->weights[set], count * sizeof(float[4]));
    }
    lay_out_subsets(l, t, mesh);
    lay_out_morphs(l, t, to_world, mesh);
}

/* It is filed under its content unless it has a `name`. */
static const scrim_world_mesh *file_mesh(sc_resources *store, const sc_triangles *triangles,
                                         const sc_matrix *to_world, const sc_digest *name)
{
    layout measured = {0};
    sc_digest_add(&measured.content, to_world, sizeof *to_world);
    sc_digest_add(&measured.content, &triangles->left_handed, sizeof(bool));
    lay_out(&measured, triangles, to_world, &(scrim_world_mesh){0});
    if (name)
        measured.content = *name;
    scrim_world_mesh *mesh = find(store, MESH, measured.content);
    if (mesh || !(mesh = make(store, MESH, measured.content, measured.size)))
        return mesh;
    lay_out(&(layout){.block = (char *)mesh}, triangles, to_world, mesh);
    sc_box bounds = sc_box_transform(&triangles->bounds, to_world);
    memcpy(mesh->bounds_min, bounds.min, sizeof bounds.min);
    memcpy(mesh->bounds_max, bounds.max, sizeof bounds.max);
    mesh->vertex_count = triangles->vertex_count;
    mesh->index_count = triangles->index_count;
    mesh->left_handed = triangles->left_handed;
    return mesh;
}

const scrim_world_mesh *sc_resource_mesh(sc_resources *store, const sc_triangles *triangles,
                                         const sc_matrix *to_world)
{
    return file_mesh(store, triangles, to_world, NULL);
}

static sc_digest shape_name(const sc_shape *shape, const sc_matrix *to_world)
{
    sc_digest name = {0};
    sc_digest_add(&name, shape, sizeof *shape);
    sc_digest_add(&name, to_world, sizeof *to_world);
    return name;
}

const scrim_world_mesh *sc_resource_find_shape(sc_resources *store, const sc_shape *shape,
                                               const sc_matrix *to_world)
{
    return find(store, MESH, shape_name(shape, to_world));
}

const scrim_world_mesh *sc_resource_shape(sc_resources *store, const sc_shape *shape,
                                          const sc_triangles *triangles, const sc_matrix *to_world)
{
    sc_digest name = shape_name(shape, to_world);
    return file_mesh(store, triangles, to_world, &name);
}

const scrim_world_image *sc_resource_image(sc_resources *store, scrim_bytes file)
{
    sc_digest content = {0};
    sc_digest_add(&content, file.data, file.size);
    scrim_world_image *image = find(store, IMAGE, content);
    if (!image && (image = make(store, IMAGE, content, sizeof *image + file.size)))
        image->file = (scrim_bytes){memcpy(image + 1, file.data, file.size), file.size};
    return image;
}

const sc_world_matrices *sc_resource_matrices(sc_resources *store, const float *values, size_t count)
{
    size_t size = count * sizeof(float[16]);
    sc_digest content = {0};
    sc_digest_add(&content, values, size);
    sc_world_matrices *matrices = find(store, MATRICES, content);
    if (!matrices && (matrices = make(store, MATRICES, content, sizeof *matrices + size))) {
        matrices->count = count;
        memcpy(matrices->values, values, size);
    }
    return matrices;
}

/* `out` is zeroed, padding and all, so that it can be digested. */
static void convert_input(const sc_scene *scene, const sc_material_input *input,
                          const scrim_world_image *const *images, scrim_world_input *out)
{
    memcpy(out->value, input->value, sizeof out->value);
    if (input->texture == SC_NONE)
        return;
    const sc_texture *texture = &scene->textures.data[input->texture];
    out->image = images[texture->image];
    out->channel = input->channel == SC_CHANNEL_RGB ? 0 : input->channel;
    out->uv_set = texture->uv_set;
    out->srgb = texture->srgb;
    out->uv_radians = texture->uv.radians;
    for (size_t k = 0; k < 2; k++) {
        out->wrap[k] = (scrim_world_wrap)texture->wrap[k];
        out->uv_scale[k] = texture->uv.scale[k];
        out->uv_translation[k] = texture->uv.translation[k];
    }
    memcpy(out->scale, texture->scale, sizeof out->scale);
    memcpy(out->bias, texture->bias, sizeof out->bias);
}

const scrim_world_material *sc_resource_material(sc_resources *store, const sc_scene *scene,
                                                 const sc_material *material,
                                                 const scrim_world_image *const *images)
{
    stored_material wanted;
    memset(&wanted, 0, sizeof wanted);
    wanted.material.cutoff = material->cutoff;
    wanted.material.vertex_opacity = material->vertex_opacity;
    for (size_t slot = 0; slot < SC_SLOT_COUNT; slot++)
        convert_input(scene, &material->inputs[slot], images, &wanted.inputs[slot]);
    sc_digest content = {0};
    sc_digest_add(&content, &wanted, sizeof wanted);
    stored_material *made = find(store, MATERIAL, content);
    if (made || !(made = make(store, MATERIAL, content, sizeof *made)))
        return made ? &made->material : NULL;

    const scrim_world_input *in = memcpy(made->inputs, wanted.inputs, sizeof wanted.inputs);
    for (size_t slot = 0; slot < SC_SLOT_COUNT; slot++)
        sc_resource_retain(in[slot].image);
    made->material = (scrim_world_material){
        made->material.id,     &in[SC_SLOT_BASE],       &in[SC_SLOT_OPACITY],   &in[SC_SLOT_NORMAL],
        &in[SC_SLOT_METALLIC], &in[SC_SLOT_ROUGHNESS],  &in[SC_SLOT_OCCLUSION], &in[SC_SLOT_EMISSIVE],
        material->cutoff,      material->vertex_opacity};
    return &made->material;
}

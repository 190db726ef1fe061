/* The binary records. Numbers are copied as they lie in memory, which is little-endian wherever scrim builds.
 */
#include "patch/records.h"

static void put_bytes(sc_text *out, const void *data, size_t size)
{
    if (size)
        sc_text_add(out, (sc_str){data, size});
}

static void put_word(sc_text *out, size_t number)
{
    uint32_t word = (uint32_t)number;
    put_bytes(out, &word, sizeof word);
}

/* As a double, which JavaScript reads as it does JSON's. */
static void put_id(sc_text *out, uint64_t id)
{
    double number = (double)id;
    put_bytes(out, &number, sizeof number);
}

/* These two give a place for end_sized(). */
static size_t begin_sized(sc_text *out)
{
    put_word(out, 0);
    return out->size;
}

static size_t begin_record(sc_text *out, sc_feed_record kind)
{
    put_word(out, kind);
    return begin_sized(out);
}

/* The size leaves out the padding that follows. */
static void end_sized(sc_text *out, size_t start)
{
    uint32_t size = (uint32_t)(out->size - start);
    if (out->status == SCRIM_OK && size != out->size - start)
        out->status = SCRIM_ERROR_LIMIT;
    if (out->status == SCRIM_OK)
        memcpy(out->data + start - sizeof size, &size, sizeof size);
    put_bytes(out, "\0\0", (4 - size % 4) % 4);
}

/* An absent array is an empty one. */
static void put_block(sc_text *out, const void *data, size_t size)
{
    size_t start = begin_sized(out);
    put_bytes(out, data, data ? size : 0);
    end_sized(out, start);
}

static void put_floats(sc_text *out, const float *numbers, size_t count)
{
    put_block(out, numbers, count * sizeof *numbers);
}

static void put_string(sc_text *out, const char *text)
{
    put_block(out, text, sc_str_from(text).size);
}

static void put_path_record(sc_text *out, sc_feed_record kind, const char *path)
{
    size_t start = begin_record(out, kind);
    put_string(out, path);
    end_sized(out, start);
}

void sc_feed_put_removal(sc_text *out, const char *path)
{
    put_path_record(out, SC_FEED_REMOVE, path);
}

void sc_feed_put_release(sc_text *out, uint64_t id)
{
    size_t start = begin_record(out, SC_FEED_RELEASE);
    put_id(out, id);
    end_sized(out, start);
}

void sc_feed_put_image(sc_text *out, const scrim_world_image *image)
{
    size_t start = begin_record(out, SC_FEED_IMAGE);
    put_id(out, image->id);
    put_block(out, image->file.data, image->file.size);
    end_sized(out, start);
}

void sc_feed_put_mesh(sc_text *out, const scrim_world_mesh *mesh)
{
    size_t start = begin_record(out, SC_FEED_MESH), count = mesh->vertex_count;
    put_id(out, mesh->id);
    put_word(out, mesh->left_handed);
    put_bytes(out, mesh->bounds_min, sizeof mesh->bounds_min);
    put_bytes(out, mesh->bounds_max, sizeof mesh->bounds_max);
    put_block(out, mesh->indices, mesh->index_count * sizeof(uint32_t));
    put_block(out, mesh->subset_starts, (mesh->subset_count + 1) * sizeof(uint32_t));
    put_floats(out, mesh->positions, 3 * count);
    put_floats(out, mesh->normals, 3 * count);
    put_floats(out, mesh->tangents, 4 * count);
    put_floats(out, mesh->uvs, 2 * count);
    put_floats(out, mesh->second_uvs, 2 * count);
    put_floats(out, mesh->colors, 4 * count);
    for (size_t set = 0; set < 2; set++) {
        put_block(out, mesh->joints[set], 4 * count * sizeof(uint16_t));
        put_floats(out, mesh->weights[set], 4 * count);
    }
    put_word(out, mesh->morph_count);
    for (size_t i = 0; i < mesh->morph_count; i++) {
        put_floats(out, mesh->morph_positions[i], 3 * count);
        put_floats(out, mesh->morph_normals[i], 3 * count);
    }
    end_sized(out, start);
}

void sc_feed_put_material(sc_text *out, const scrim_world_material *material)
{
    size_t start = begin_record(out, SC_FEED_MATERIAL), text = begin_sized(out);
    sc_world_material_write(&SC_JSON(out), material);
    end_sized(out, text);
    end_sized(out, start);
}

static void put_transform(sc_text *out, const scrim_entity *entity)
{
    size_t start = begin_record(out, SC_FEED_TRANSFORM);
    bool identity = true;
    for (size_t i = 0; i < 16; i++)
        identity = identity && entity->transform[i] == (i % 5 == 0);
    put_word(out, (size_t)entity->visible | (size_t)entity->resets << 1);
    put_block(out, entity->transform, identity ? 0 : sizeof entity->transform);
    end_sized(out, start);
}

static void put_drawing(sc_text *out, const scrim_world_drawing *drawing)
{
    put_id(out, drawing->mesh->id);
    put_word(out, (size_t)drawing->double_sided | (drawing->instances ? 2U : 0U));
    put_string(out, drawing->skeleton);
    put_floats(out, drawing->instances, 16 * drawing->instance_count);
}

static void put_look(sc_text *out, const scrim_world_drawing *drawing)
{
    size_t start = begin_sized(out);
    for (size_t i = 0; i < drawing->mesh->subset_count; i++)
        put_id(out, drawing->materials[i]->id);
    end_sized(out, start);
}

static void put_pose(sc_text *out, const scrim_world_drawing *drawing)
{
    put_floats(out, drawing->joint_matrices, 16 * drawing->joint_count);
    put_floats(out, drawing->morph_weights, drawing->mesh->morph_count);
}

static void put_each(sc_text *out, sc_feed_record kind, const scrim_world_drawing *first,
                     void (*put)(sc_text *out, const scrim_world_drawing *drawing))
{
    size_t start = begin_record(out, kind), count = 0;
    for (const scrim_world_drawing *drawing = first; drawing; drawing = drawing->next)
        count++;
    put_word(out, count);
    for (const scrim_world_drawing *drawing = first; drawing; drawing = drawing->next)
        put(out, drawing);
    end_sized(out, start);
}

static void put_fixture(sc_text *out, sc_feed_record kind, const scrim_entity *entity)
{
    size_t start = begin_record(out, kind), text = begin_sized(out);
    if (kind == SC_FEED_LIGHT && entity->light)
        sc_world_light_write(&SC_JSON(out), entity->light);
    else if (kind == SC_FEED_CAMERA && entity->camera)
        sc_world_camera_write(&SC_JSON(out), entity->camera);
    else
        sc_json_null(&SC_JSON(out));
    end_sized(out, text);
    end_sized(out, start);
}

void sc_feed_put_entity(sc_text *out, const scrim_entity *entity, uint32_t components)
{
    bool posed = false;
    for (const scrim_world_drawing *drawing = entity->drawing; drawing; drawing = drawing->next)
        posed = posed || drawing->joint_count || drawing->mesh->morph_count;
    put_path_record(out, SC_FEED_ENTITY, scrim_prim_path(entity->prim));
    if (components & SCRIM_COMPONENT_TRANSFORM)
        put_transform(out, entity);
    if (components & SCRIM_COMPONENT_MESH)
        put_each(out, SC_FEED_DRAWINGS, entity->drawing, put_drawing);
    if (components & (SCRIM_COMPONENT_MESH | SCRIM_COMPONENT_MATERIAL))
        put_each(out, SC_FEED_LOOKS, entity->drawing, put_look);
    if (components & (SCRIM_COMPONENT_MESH | SCRIM_COMPONENT_ANIMATION) && posed)
        put_each(out, SC_FEED_POSES, entity->drawing, put_pose);
    if (components & SCRIM_COMPONENT_LIGHT)
        put_fixture(out, SC_FEED_LIGHT, entity);
    if (components & SCRIM_COMPONENT_CAMERA)
        put_fixture(out, SC_FEED_CAMERA, entity);
}

/* The command buffer. Babylon.js reads it in one pass, so each record comes after all that it names. */
#include "base/error.h"
#include "base/token.h"
#include "protocol/writing.h"

enum { TESSELLATION = 32 };

/* What a material needs of its base colour texture's alpha, which Babylon.js reads unasked in two ways. A
 * texture that gives one material its opacity is marked, and then cuts holes in every other that has it. And
 * a cutoff always tests the base colour's alpha. So a texture gets a record for each need. */
typedef enum alpha_need { ALPHA_IGNORED, ALPHA_AS_OPACITY, ALPHA_OF_ONE, ALPHA_NEEDS } alpha_need;

/* A Mesh or Analytic record. */
typedef struct source {
    uint32_t id, node, model;
    sc_token name;
    bool thin;
} source;

void sc_add_record(sc_writing *w, sc_opcode opcode, const void *payload, size_t size)
{
    uint32_t head[2] = {opcode, (uint32_t)size};
    char *room = sc_text_reserve(w->commands, sizeof head + size);
    if (!room)
        return;
    memcpy(room, head, sizeof head);
    memcpy(room + sizeof head, payload, size);
    w->commands->size += sizeof head + size;
    w->record_count++;
}

sc_span sc_put_name(sc_writing *w, sc_token name)
{
    sc_str text = sc_token_str(w->scene->context, name);
    sc_map_value *known = sc_map_insert(w->scene->context, &w->names, name);
    if (!known)
        return (sc_span){0};
    if (!known->number)
        known->number = (uint64_t)sc_packer_put(w->packer, text.data, text.size) + 1;
    return (sc_span){(uint32_t)(known->number - 1), (uint32_t)text.size};
}

static alpha_need alpha_need_of(const sc_scene *scene, const sc_material *material)
{
    const sc_material_input *base = &material->inputs[SC_SLOT_BASE],
                            *opacity = &material->inputs[SC_SLOT_OPACITY];
    if (base->texture == opacity->texture)
        return ALPHA_AS_OPACITY;
    const sc_texture *texture = &scene->textures.data[base->texture];
    bool solid =
        !scene->images.data[texture->image].info.has_alpha && texture->scale[3] + texture->bias[3] == 1;
    /* Any other channel is baked into a texture that replaces the alpha instead of multiplying it. */
    bool multiplied = opacity->texture == SC_NONE || opacity->channel == SC_CHANNEL_A;
    return material->cutoff > 0 && multiplied && !solid ? ALPHA_OF_ONE : ALPHA_IGNORED;
}

/* The texture's own record serves for its opacity too, if no material ignores that. */
static uint32_t texture_id(const sc_writing *w, uint32_t texture, alpha_need need)
{
    bool own = need == ALPHA_AS_OPACITY && !(w->alpha_needs[texture] & 1 << ALPHA_IGNORED);
    return own ? texture : (uint32_t)w->scene->textures.count * need + texture;
}

static uint32_t put_value_transform(sc_writing *w, const sc_texture *texture, alpha_need need)
{
    float values[2][4];
    memcpy(values[0], texture->scale, sizeof values[0]);
    memcpy(values[1], texture->bias, sizeof values[1]);
    if (need == ALPHA_OF_ONE) {
        values[0][3] = 0;
        values[1][3] = 1;
    }
    return sc_packer_put(w->packer, values, sizeof values);
}

static void write_texture(sc_writing *w, uint32_t id, sc_diagnostics *diagnostics)
{
    static const uint8_t wraps[] = {[SC_WRAP_REPEAT] = SC_RECORD_REPEAT,
                                    [SC_WRAP_MIRROR] = SC_RECORD_MIRROR,
                                    [SC_WRAP_CLAMP] = SC_RECORD_CLAMP,
                                    [SC_WRAP_BLACK] = SC_RECORD_CLAMP};
    static const uint8_t formats[] = {
        [SC_IMAGE_PNG] = 1, [SC_IMAGE_JPEG] = 2, [SC_IMAGE_BMP] = 3, [SC_IMAGE_WEBP] = 4};
    const sc_texture *texture = &w->scene->textures.data[id];
    const sc_image *image = &w->scene->images.data[texture->image];
    sc_texture_record record = {.format = formats[image->info.format],
                                .image = w->packer->images.data[texture->image],
                                .wrap = {wraps[texture->wrap[0]], wraps[texture->wrap[1]]},
                                .color_space = texture->srgb ? SC_RECORD_SRGB : SC_RECORD_RAW};
    record.name = sc_put_name(w, image->name);
    record.uv_transform_at = sc_packer_put(w->packer, &texture->uv, sizeof texture->uv);
    for (alpha_need need = 0; need < ALPHA_NEEDS; need++) {
        record.id = texture_id(w, id, need);
        if (need == ALPHA_IGNORED || (w->alpha_needs[id] & 1 << need && record.id != id)) {
            record.value_transform_at = put_value_transform(w, texture, need);
            SC_ADD_RECORD(w, SC_OP_TEXTURE, record);
        }
    }
    if (texture->uv_set)
        sc_warn(
            diagnostics, "approximate-texture", (sc_place){0},
            "Babylon takes one set of UVs, so @%s@ is placed by the first, or left out if it is occlusion",
            sc_token_text(w->scene->context, image->name));
    if (texture->wrap[0] == SC_WRAP_BLACK || texture->wrap[1] == SC_WRAP_BLACK)
        sc_warn(diagnostics, "approximate-texture", (sc_place){0},
                "Babylon has no black border, so @%s@ is clamped instead",
                sc_token_text(w->scene->context, image->name));
}

/* Babylon.js multiplies some textures by their slot's constant and Lite does not, so under a texture it is 1.
 */
static float constant(const sc_material *material, sc_slot slot, size_t component)
{
    return material->inputs[slot].texture == SC_NONE ? material->inputs[slot].value[component] : 1;
}

static void write_material(sc_writing *w, uint32_t id)
{
    const sc_material *material = &w->scene->materials.data[id];
    float base[4], emissive[3];
    for (size_t k = 0; k < 3; k++) {
        base[k] = constant(material, SC_SLOT_BASE, k);
        emissive[k] = constant(material, SC_SLOT_EMISSIVE, k);
    }
    base[3] = constant(material, SC_SLOT_OPACITY, 0);
    bool see_through =
        base[3] < 1 || material->inputs[SC_SLOT_OPACITY].texture != SC_NONE || material->vertex_opacity;
    sc_material_record record = {.id = id,
                                 .metallic = constant(material, SC_SLOT_METALLIC, 0),
                                 .roughness = constant(material, SC_SLOT_ROUGHNESS, 0),
                                 .normal_scale = 1,
                                 .cutoff = material->cutoff,
                                 .flags = see_through && material->cutoff == 0 ? SC_RECORD_ALPHA_BLEND : 0};
    record.name = sc_put_name(w, material->name);
    record.base_at = sc_packer_put(w->packer, base, sizeof base);
    record.emissive_at = sc_packer_put(w->packer, emissive, sizeof emissive);
    for (size_t slot = 0; slot < SC_SLOT_COUNT; slot++) {
        const sc_material_input *input = &material->inputs[slot];
        /* Baked shadows in the wrong place are worse than none. */
        bool misplaced = slot == SC_SLOT_OCCLUSION && input->texture != SC_NONE &&
                         w->scene->textures.data[input->texture].uv_set;
        record.textures[slot] = misplaced ? SC_NONE : input->texture;
        record.channels[slot] = record.textures[slot] == SC_NONE ? SC_NONE : input->channel;
    }
    if (record.textures[SC_SLOT_BASE] != SC_NONE) {
        alpha_need need = alpha_need_of(w->scene, material);
        record.textures[SC_SLOT_BASE] = texture_id(w, record.textures[SC_SLOT_BASE], need);
        if (need == ALPHA_AS_OPACITY)
            record.textures[SC_SLOT_OPACITY] = record.textures[SC_SLOT_BASE];
    }
    SC_ADD_RECORD(w, SC_OP_MATERIAL, record);
}

uint32_t sc_put_matrix(sc_writing *w, const sc_matrix *matrix)
{
    float floats[4][4];
    for (int row = 0; row < 4; row++)
        for (int k = 0; k < 4; k++)
            floats[row][k] = sc_nearest_float(matrix->m[row][k]);
    return sc_packer_put(w->packer, floats, sizeof floats);
}

static uint32_t put_submeshes(sc_writing *w, const sc_model *model, const sc_geometry *geometry)
{
    uint32_t first = 0;
    for (uint32_t i = 0; i < geometry->range_count; i++) {
        const sc_index_range *range = &geometry->ranges[i];
        sc_submesh submesh = {model->materials[i], range->first, range->count, 0, geometry->vertex_count};
        uint32_t at = sc_packer_put(w->packer, &submesh, sizeof submesh);
        first = i ? first : at;
    }
    return first;
}

static void write_mesh(sc_writing *w, source s)
{
    const sc_model *model = &w->scene->models.data[s.model];
    const sc_geometry *geometry = &w->scene->geometries.data[model->geometry];
    uint32_t *submeshes_at = &w->models[s.model].submeshes_at;
    if (*submeshes_at == SC_NONE)
        *submeshes_at = put_submeshes(w, model, geometry);
    sc_mesh_record record = {.id = s.id,
                             .node = s.node,
                             .geometry = model->geometry,
                             .material = geometry->range_count == 1 ? model->materials[0] : SC_NONE,
                             .name = sc_put_name(w, s.name),
                             .flags = (model->double_sided ? SC_RECORD_DOUBLE_SIDED : 0U) |
                                      (geometry->left_handed ? SC_RECORD_LEFT_HANDED : 0U),
                             .skeleton = model->skeleton,
                             .submeshes_at = *submeshes_at,
                             .submesh_count = geometry->range_count};
    SC_ADD_RECORD(w, SC_OP_MESH, record);
    w->statistics->meshes++;
    sc_write_morphs(w, s.id, model);
}

static void write_analytic(sc_writing *w, source s)
{
    const sc_model *model = &w->scene->models.data[s.model];
    const sc_shape *shape = &model->shape;
    sc_analytic_record record = {.id = s.id,
                                 .node = s.node,
                                 .shape = shape->kind == SC_SHAPE_CUBE     ? SC_RECORD_CUBE
                                          : shape->kind == SC_SHAPE_SPHERE ? SC_RECORD_SPHERE
                                          : shape->top_radius > 0          ? SC_RECORD_CYLINDER
                                                                           : SC_RECORD_CONE,
                                 .material = model->materials[0],
                                 .name = sc_put_name(w, s.name),
                                 .flags = model->double_sided ? SC_RECORD_DOUBLE_SIDED : 0,
                                 .axis = s.thin ? SC_AXIS_Y : shape->axis,
                                 .size = (float)(shape->kind == SC_SHAPE_CUBE ? shape->size : shape->radius),
                                 .height = (float)shape->height,
                                 .tessellation = TESSELLATION};
    SC_ADD_RECORD(w, SC_OP_ANALYTIC, record);
    w->statistics->analytic_primitives++;
}

/* A source takes one ThinInstances and then no Instance, so each half of each batch has its own. */
static uint32_t thin_source_id(const sc_writing *w, size_t batch, unsigned hand)
{
    return (uint32_t)(w->scene->models.count + SC_HANDS * batch + hand);
}

static void write_sources(sc_writing *w, bool shapes)
{
    const sc_scene *scene = w->scene;
    void (*write)(sc_writing *, source) = shapes ? write_analytic : write_mesh;
    for (uint32_t id = 0; id < scene->models.count; id++) {
        if (w->models[id].first == SC_NONE || (scene->models.data[id].geometry == SC_NONE) != shapes)
            continue;
        sc_placement first = scene->placements.data[w->models[id].first];
        write(w, (source){id, sc_holder_id(w, first.node, first.space), id,
                          scene->nodes.data[first.node].name, false});
    }
    for (size_t i = 0; i < scene->batches.count; i++) {
        const sc_batch *batch = &scene->batches.data[i];
        if ((scene->models.data[batch->model].geometry == SC_NONE) != shapes)
            continue;
        /* Babylon.js would draw the source of an empty batch. */
        for (unsigned hand = 0; hand < SC_HANDS; hand++)
            if (w->packer->sets.data[batch->set].count[hand])
                write(w, (source){thin_source_id(w, i, hand),
                                  hand == SC_MIRRORED ? sc_mirror_id(w, batch->node)
                                                      : sc_holder_id(w, batch->node, batch->node),
                                  batch->model, batch->name, true});
    }
}

static void write_instances(sc_writing *w)
{
    const sc_scene *scene = w->scene;
    for (size_t i = 0; i < scene->placements.count; i++) {
        sc_placement placement = scene->placements.data[i];
        if (i == w->models[placement.model].first)
            continue;
        sc_instance_record record = {placement.model, sc_holder_id(w, placement.node, placement.space),
                                     sc_put_name(w, scene->nodes.data[placement.node].name)};
        SC_ADD_RECORD(w, SC_OP_INSTANCE, record);
        w->statistics->instances++;
    }
    for (size_t i = 0; i < scene->batches.count; i++) {
        const sc_packed_set *set = &w->packer->sets.data[scene->batches.data[i].set];
        for (unsigned hand = 0; hand < SC_HANDS; hand++) {
            sc_thin_instances_record record = {thin_source_id(w, i, hand), set->at[hand], set->count[hand]};
            if (record.count)
                SC_ADD_RECORD(w, SC_OP_THIN_INSTANCES, record);
            w->statistics->instances += record.count;
        }
    }
}

static void write_records(sc_writing *w, sc_diagnostics *diagnostics)
{
    const sc_scene *scene = w->scene;
    sc_scene_record header = {scene->z_up, (float)scene->meters_per_unit,
                              (float)scene->time_codes_per_second};
    SC_ADD_RECORD(w, SC_OP_SCENE, header);
    for (uint32_t id = 0; id < scene->textures.count; id++)
        write_texture(w, id, diagnostics);
    for (uint32_t id = 0; id < scene->materials.count; id++)
        write_material(w, id);
    sc_write_nodes(w);
    sc_write_skeletons(w);
    for (size_t id = 0; id < scene->geometries.count; id++) {
        SC_ADD_RECORD(w, SC_OP_GEOMETRY, w->packer->geometries.data[id]);
        w->statistics->vertices += scene->geometries.data[id].vertex_count;
        w->statistics->triangles += scene->geometries.data[id].index_count / 3;
    }
    write_sources(w, false);
    write_sources(w, true);
    write_instances(w);
    sc_write_animations(w, diagnostics);
}

static void find_alpha_needs(sc_writing *w)
{
    memset(w->alpha_needs, 0, w->scene->textures.count);
    for (size_t i = 0; i < w->scene->materials.count; i++) {
        const sc_material *material = &w->scene->materials.data[i];
        uint32_t base = material->inputs[SC_SLOT_BASE].texture;
        if (base != SC_NONE)
            w->alpha_needs[base] |= (uint8_t)(1 << alpha_need_of(w->scene, material));
    }
}

static bool prepare(sc_writing *w)
{
    const sc_scene *scene = w->scene;
    w->matrix_at = SC_ARRAY(&w->arena, uint32_t, scene->transforms.count);
    w->models = SC_ARRAY(&w->arena, sc_model_state, scene->models.count);
    w->alpha_needs = SC_ARRAY(&w->arena, uint8_t, scene->textures.count);
    if (!w->matrix_at || !w->models || !w->alpha_needs || !sc_index_tracks(w))
        return false;
    find_alpha_needs(w);
    memset(w->matrix_at, 0xFF, scene->transforms.count * sizeof *w->matrix_at);
    memset(w->models, 0xFF, scene->models.count * sizeof *w->models);
    for (size_t i = scene->placements.count; i-- > 0;)
        w->models[scene->placements.data[i].model].first = (uint32_t)i;
    if (!sc_text_reserve(w->commands, sizeof(sc_protocol_header)))
        return false;
    w->commands->size = sizeof(sc_protocol_header);
    return true;
}

scrim_status sc_packer_finish(sc_packer *packer, const sc_scene *scene, sc_text *commands,
                              scrim_extract_statistics *statistics, sc_diagnostics *diagnostics,
                              scrim_error *error)
{
    sc_writing w = {packer,
                    scene,
                    commands,
                    .statistics = statistics,
                    .arena = SC_ARENA(scene->context),
                    .scratch = SC_ARENA(scene->context)};
    bool prepared = prepare(&w);
    if (prepared)
        write_records(&w, diagnostics);
    sc_map_release(scene->context, &w.names);
    sc_map_release(scene->context, &w.tracks_by_times);
    SC_VEC_FREE(scene->context, &w.tracks);
    sc_arena_release(&w.scratch);
    sc_arena_release(&w.arena);
    if (!prepared || commands->status != SCRIM_OK)
        return SCRIM_ERROR_MEMORY;
    if (commands->size > scene->context->limits[SCRIM_LIMIT_OUTPUT_BYTES])
        return sc_fail_limit(scene->context, error, SCRIM_LIMIT_OUTPUT_BYTES,
                             "the command buffer is too large");

    sc_protocol_header header = {SC_PROTOCOL_MAGIC, SC_PROTOCOL_VERSION, w.record_count, 0};
    memcpy(commands->data, &header, sizeof header);
    statistics->materials = scene->materials.count - 1; /* clients do not count the default one */
    statistics->textures = scene->textures.count;
    statistics->command_bytes = commands->size;
    statistics->data_bytes = packer->data->flushed + packer->data->size;
    return sc_text_flush(packer->data) == SCRIM_OK && !packer->overflowed ? SCRIM_OK
                                                                          : sc_packer_status(packer, error);
}

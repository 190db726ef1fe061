/* The envelope, the order in which records are read, and ids. */
#include <math.h>

#include "replay/reader.h"

typedef struct record_head {
    uint16_t opcode, flags;
    uint32_t size;
} record_head;

static const struct {
    const char *name;
    uint32_t size;
} kinds[SC_OPCODE_COUNT] = {[SC_OP_SCENE] = {"Scene", sizeof(sc_scene_record)},
                            [SC_OP_TEXTURE] = {"Texture", sizeof(sc_texture_record)},
                            [SC_OP_MATERIAL] = {"Material", sizeof(sc_material_record)},
                            [SC_OP_NODE] = {"Node", sizeof(sc_node_record)},
                            [SC_OP_SKELETON] = {"Skeleton", sizeof(sc_skeleton_record)},
                            [SC_OP_GEOMETRY] = {"Geometry", sizeof(sc_geometry_record)},
                            [SC_OP_MESH] = {"Mesh", sizeof(sc_mesh_record)},
                            [SC_OP_INSTANCE] = {"Instance", sizeof(sc_instance_record)},
                            [SC_OP_ANIMATION] = {"Animation", sizeof(sc_animation_record)},
                            [SC_OP_ANALYTIC] = {"Analytic", sizeof(sc_analytic_record)},
                            [SC_OP_THIN_INSTANCES] = {"ThinInstances", sizeof(sc_thin_instances_record)},
                            [SC_OP_MORPH_TARGET] = {"MorphTarget", sizeof(sc_morph_record)}};

static const char *const space_names[SC_IDS_COUNT] = {"node",     "bone",     "morph target", "texture",
                                                      "material", "skeleton", "geometry",     "mesh"};

static record_head head_at(const sc_replay_reader *reader, uint32_t at)
{
    record_head head;
    memcpy(&head, (const char *)reader->commands.data + at, sizeof head);
    return head;
}

void sc_replay_load(sc_replay_reader *reader, uint32_t at, void *payload, size_t size)
{
    reader->at = at;
    memcpy(payload, (const char *)reader->commands.data + at + sizeof(record_head), size);
}

scrim_status sc_replay_reject(sc_replay_reader *reader, const char *format, ...)
{
    scrim_error cause;
    va_list arguments;
    va_start(arguments, format);
    sc_vfail(&cause, SCRIM_ERROR_FORMAT, format, arguments);
    va_end(arguments);
    sc_fail(reader->error, SCRIM_ERROR_FORMAT, "%s: %s", kinds[head_at(reader, reader->at).opcode].name,
            cause.message);
    return SCRIM_ERROR_FORMAT;
}

scrim_status sc_replay_define(sc_replay_reader *reader, sc_id_space space, uint32_t id, uint32_t index)
{
    if (id == SC_NONE)
        return sc_replay_reject(reader, "the %s's id is NONE", space_names[space]);
    sc_map_value *entry = sc_map_insert(reader->context, &reader->ids[space], id);
    if (!entry)
        return SCRIM_ERROR_MEMORY;
    if (entry->number)
        return sc_replay_reject(reader, "%s %u is defined twice", space_names[space], id);
    entry->number = sc_map_key(reader->at, index);
    return SCRIM_OK;
}

uint32_t sc_replay_find(const sc_replay_reader *reader, sc_id_space space, uint32_t id)
{
    const sc_map_value *entry = sc_map_find(&reader->ids[space], id);
    return entry ? (uint32_t)entry->number : SC_NONE;
}

scrim_status sc_replay_refer(sc_replay_reader *reader, sc_id_space space, uint32_t id, uint32_t *index)
{
    const sc_map_value *entry = sc_map_find(&reader->ids[space], id);
    *index = entry ? (uint32_t)entry->number : SC_NONE;
    if (id == SC_NONE)
        return sc_replay_reject(reader, "it needs a %s, and has NONE", space_names[space]);
    if (!entry)
        return sc_replay_reject(reader, "there is no %s %u", space_names[space], id);
    if (entry->number >> 32 > reader->at)
        return sc_replay_reject(reader, "%s %u comes later", space_names[space], id);
    return SCRIM_OK;
}

scrim_status sc_replay_refer_if(sc_replay_reader *reader, sc_id_space space, uint32_t id, uint32_t *index)
{
    *index = SC_NONE;
    return id == SC_NONE ? SCRIM_OK : sc_replay_refer(reader, space, id, index);
}

static scrim_status note_record(sc_replay_reader *reader)
{
    size_t left = reader->commands.size - reader->at;
    if (left < sizeof(record_head))
        return sc_fail(reader->error, SCRIM_ERROR_FORMAT, "the buffer ends before its last record");
    record_head head = head_at(reader, reader->at);
    if (!head.opcode || head.opcode >= SC_OPCODE_COUNT)
        return sc_fail(reader->error, SCRIM_ERROR_FORMAT, "opcode %u is unknown", head.opcode);
    if (head.size != kinds[head.opcode].size)
        return sc_replay_reject(reader, "its length is %u, not %u", head.size, kinds[head.opcode].size);
    if (head.size > left - sizeof head)
        return sc_replay_reject(reader, "the buffer ends inside it");
    if ((head.opcode == SC_OP_SCENE) != (reader->at == sizeof(sc_protocol_header)))
        return sc_replay_reject(reader, "there must be one Scene, and it must come first");
    if (!SC_PUSH(reader->context, &reader->records[head.opcode], reader->at))
        return SCRIM_ERROR_MEMORY;
    reader->at += (uint32_t)sizeof head + head.size;
    return SCRIM_OK;
}

static scrim_status split(sc_replay_reader *reader)
{
    sc_protocol_header header = {0};
    if (reader->commands.size >= sizeof header)
        memcpy(&header, reader->commands.data, sizeof header);
    if (header.magic != SC_PROTOCOL_MAGIC)
        return sc_fail(reader->error, SCRIM_ERROR_FORMAT, "this is not a command buffer");
    if ((header.version & 0xFFFF) != SC_PROTOCOL_VERSION)
        return sc_fail(reader->error, SCRIM_ERROR_FORMAT, "the version is %u, not 5",
                       header.version & 0xFFFF);
    if (!header.record_count)
        return sc_fail(reader->error, SCRIM_ERROR_FORMAT, "there is no Scene");
    reader->at = sizeof header;
    for (uint32_t i = 0; i < header.record_count; i++)
        SC_TRY(note_record(reader));
    if (reader->at != reader->commands.size)
        return sc_fail(reader->error, SCRIM_ERROR_FORMAT, "bytes follow the last record");
    return SCRIM_OK;
}

static scrim_status read_scene(sc_replay_reader *reader, uint32_t at)
{
    sc_scene_record record;
    sc_replay_load(reader, at, &record, sizeof record);
    float rate = record.time_codes_per_second;
    if (record.z_up > 1)
        return sc_replay_reject(reader, "up axis %u is unknown", record.z_up);
    if (!isfinite(record.meters_per_unit) || record.meters_per_unit <= 0)
        return sc_replay_reject(reader, "metres per unit must be finite and above 0");
    if (!isfinite(rate) || rate < 0)
        return sc_replay_reject(reader, "time codes per second must be finite and not negative");
    reader->replay->summary = (scrim_replay_summary){.z_up = record.z_up,
                                                     .meters_per_unit = record.meters_per_unit,
                                                     .time_codes_per_second = rate > 0 ? rate : 24};
    return SCRIM_OK;
}

static scrim_status reserve(sc_replay_reader *reader)
{
    scrim_replay *replay = reader->replay;
    sc_arena *arena = &replay->arena;
    size_t count[SC_OPCODE_COUNT];
    for (size_t i = 0; i < SC_OPCODE_COUNT; i++)
        count[i] = reader->records[i].count;
    size_t meshes = count[SC_OP_MESH] + count[SC_OP_ANALYTIC];
    unsigned mark = sc_mark(reader->context);
    replay->textures = SC_ARRAY(arena, scrim_replay_texture, count[SC_OP_TEXTURE]);
    replay->materials = SC_ARRAY(arena, scrim_replay_material, count[SC_OP_MATERIAL]);
    replay->nodes = SC_ARRAY(arena, scrim_replay_node, count[SC_OP_NODE]);
    replay->subtree_ends = SC_ARRAY(arena, uint32_t, count[SC_OP_NODE]);
    replay->skeletons = SC_ARRAY(arena, scrim_replay_skeleton, count[SC_OP_SKELETON]);
    replay->geometries = SC_ARRAY(arena, scrim_replay_geometry, count[SC_OP_GEOMETRY]);
    replay->meshes = SC_ARRAY(arena, scrim_replay_mesh, meshes);
    replay->morphs = SC_ARRAY(arena, scrim_replay_morph, count[SC_OP_MORPH_TARGET]);
    replay->draws = SC_ARRAY(arena, scrim_replay_draw, meshes + count[SC_OP_INSTANCE]);
    replay->groups = SC_ARRAY(arena, scrim_replay_group, count[SC_OP_ANIMATION]);
    replay->tracks = SC_ARRAY(arena, sc_replay_track, count[SC_OP_ANIMATION]);
    reader->joints_needed = SC_ARRAY(&reader->scratch, uint32_t, count[SC_OP_GEOMETRY]);
    reader->uses = sc_arena_zeroed(&reader->scratch, meshes, sizeof *reader->uses);
    return sc_check(reader->context, mark, SCRIM_OK, NULL);
}

static scrim_status each(sc_replay_reader *reader, sc_opcode opcode,
                         scrim_status (*read)(sc_replay_reader *reader, uint32_t at))
{
    for (size_t i = 0; i < reader->records[opcode].count; i++)
        SC_TRY(read(reader, reader->records[opcode].data[i]));
    return SCRIM_OK;
}

static scrim_status read_all(sc_replay_reader *reader)
{
    SC_TRY(split(reader));
    SC_TRY(reserve(reader));
    SC_TRY(each(reader, SC_OP_SCENE, read_scene));
    SC_TRY(each(reader, SC_OP_TEXTURE, sc_replay_read_texture));
    SC_TRY(each(reader, SC_OP_MATERIAL, sc_replay_read_material));
    SC_TRY(sc_replay_read_nodes(reader));
    SC_TRY(each(reader, SC_OP_SKELETON, sc_replay_read_skeleton));
    SC_TRY(each(reader, SC_OP_GEOMETRY, sc_replay_read_geometry));
    SC_TRY(each(reader, SC_OP_MESH, sc_replay_read_mesh));
    SC_TRY(each(reader, SC_OP_ANALYTIC, sc_replay_read_analytic));
    SC_TRY(sc_replay_read_morphs(reader));
    SC_TRY(each(reader, SC_OP_INSTANCE, sc_replay_read_instance));
    SC_TRY(each(reader, SC_OP_THIN_INSTANCES, sc_replay_read_thin_instances));
    return sc_replay_read_tracks(reader);
}

static void release_reader(sc_replay_reader *reader)
{
    for (size_t i = 0; i < SC_OPCODE_COUNT; i++)
        SC_VEC_FREE(reader->context, &reader->records[i]);
    for (size_t i = 0; i < SC_IDS_COUNT; i++)
        sc_map_release(reader->context, &reader->ids[i]);
    for (size_t i = 0; i < SC_SCAN_COUNT; i++)
        sc_map_release(reader->context, &reader->scanned[i]);
    sc_map_release(reader->context, &reader->images);
    sc_map_release(reader->context, &reader->groups);
    sc_map_release(reader->context, &reader->keyed);
    sc_arena_release(&reader->scratch);
}

scrim_status scrim_replay_open(scrim_context *context, scrim_bytes commands, scrim_bytes data,
                               scrim_replay **replay, scrim_error *error)
{
    if (replay)
        *replay = NULL;
    if (!context || !replay || (commands.size && !commands.data) || (data.size && !data.data))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "scrim_replay_open needs a context, two buffers and a place for its result");
    if ((uintptr_t)data.data % sizeof(float))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "the data buffer must be aligned to 4 bytes");
    if (SC_MAX(commands.size, data.size) > context->limits[SCRIM_LIMIT_OUTPUT_BYTES])
        return sc_fail_limit(context, error, SCRIM_LIMIT_OUTPUT_BYTES, "a buffer is too large");

    unsigned mark = sc_mark(context);
    scrim_replay *made = sc_alloc(context, sizeof *made);
    if (!made)
        return sc_check(context, mark, SCRIM_ERROR_MEMORY, error);
    *made = (scrim_replay){.context = context, .arena = SC_ARENA(context)};
    sc_replay_reader reader = {context, made, error, commands, data, .scratch = SC_ARENA(context)};
    scrim_status status = sc_check(context, mark, read_all(&reader), error);
    if (status == SCRIM_ERROR_FORMAT)
        sc_error_at_byte(error, "commands", reader.at);
    release_reader(&reader);
    if (status != SCRIM_OK)
        scrim_replay_release(&made);
    *replay = made;
    return status;
}

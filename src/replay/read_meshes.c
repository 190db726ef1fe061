/* What is drawn: Geometry, Mesh, Analytic, MorphTarget, Instance and ThinInstances records. */
#include <math.h>

#include "geometry/shapes.h"
#include "replay/reader.h"

enum { MOST_INFLUENCES = 8 };

static scrim_status read_streams(sc_replay_reader *reader, const sc_geometry_record *record,
                                 scrim_replay_geometry *geometry)
{
    uint64_t count = record->vertex_count;
    SC_TRY(sc_replay_floats(reader, record->positions_at, 3 * count, "positions", &geometry->positions));
    if (record->flags & SC_RECORD_NORMALS)
        SC_TRY(sc_replay_floats(reader, record->normals_at, 3 * count, "normals", &geometry->normals));
    if (record->flags & SC_RECORD_TANGENTS)
        SC_TRY(sc_replay_floats(reader, record->tangents_at, 4 * count, "tangents", &geometry->tangents));
    if (record->flags & SC_RECORD_UVS)
        SC_TRY(sc_replay_floats(reader, record->uvs_at, 2 * count, "UVs", &geometry->uvs));
    if (record->flags & SC_RECORD_COLORS)
        SC_TRY(sc_replay_floats(reader, record->colors_at, 4 * count, "colours", &geometry->colors));
    return SCRIM_OK;
}

static scrim_status read_influences(sc_replay_reader *reader, const sc_geometry_record *record,
                                    scrim_replay_geometry *geometry, uint32_t *joints_needed)
{
    if (record->influences > MOST_INFLUENCES)
        return sc_replay_reject(reader, "it has %u influences, and the most is 8", record->influences);
    uint64_t count = 4 * (uint64_t)record->vertex_count;
    *joints_needed = 0;
    for (size_t i = 0; i < 2 && record->flags & (i ? SC_RECORD_SKIN1 : SC_RECORD_SKIN0); i++) {
        const void *joints, *weights;
        uint32_t greatest;
        SC_TRY(sc_replay_scan(reader, SC_SCAN_JOINTS, record->skin_at[2 * i], count, "joints", &joints,
                              &greatest));
        SC_TRY(sc_replay_scan(reader, SC_SCAN_WEIGHTS, record->skin_at[2 * i + 1], count, "weights", &weights,
                              NULL));
        geometry->joints[i] = joints;
        geometry->weights[i] = weights;
        *joints_needed = SC_MAX(*joints_needed, greatest + 1);
    }
    return SCRIM_OK;
}

scrim_status sc_replay_read_geometry(sc_replay_reader *reader, uint32_t at)
{
    sc_geometry_record record;
    sc_replay_load(reader, at, &record, sizeof record);
    uint32_t index = reader->geometry_count++, greatest;
    SC_TRY(sc_replay_define(reader, SC_IDS_GEOMETRY, record.id, index));
    if (!record.vertex_count || !record.index_count)
        return sc_replay_reject(reader, "it is empty");
    if (record.index_count % 3)
        return sc_replay_reject(reader, "%u indices are not whole triangles", record.index_count);
    const void *indices;
    SC_TRY(sc_replay_scan(reader, SC_SCAN_INDICES, record.indices_at, record.index_count, "indices", &indices,
                          &greatest));
    if (greatest >= record.vertex_count)
        return sc_replay_reject(reader, "index %u is past its %u vertices", greatest, record.vertex_count);

    scrim_replay_geometry *geometry = &reader->replay->geometries[index];
    *geometry = (scrim_replay_geometry){record.vertex_count, record.index_count, .indices = indices};
    SC_TRY(read_streams(reader, &record, geometry));
    return read_influences(reader, &record, geometry, &reader->joints_needed[index]);
}

/* Adds to the mesh that is being read. */
static scrim_status add_subset(sc_replay_reader *reader, uint32_t material, uint32_t first, uint32_t count)
{
    scrim_replay *replay = reader->replay;
    scrim_replay_subset subset = {replay->summary.mesh_count, .first_index = first, .index_count = count};
    SC_TRY(sc_replay_refer_if(reader, SC_IDS_MATERIAL, material, &subset.material));
    return SC_PUSH(reader->context, &replay->subsets, subset) ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}

/* Keeps `mesh` with the subsets added since the last one, and draws it under its own node. */
static scrim_status add_mesh(sc_replay_reader *reader, scrim_replay_mesh mesh, uint32_t id, uint32_t node,
                             sc_span name)
{
    scrim_replay *replay = reader->replay;
    scrim_replay_summary *summary = &replay->summary;
    scrim_replay_draw draw = {.mesh = summary->mesh_count, .instance_count = 1};
    SC_TRY(sc_replay_define(reader, SC_IDS_MESH, id, draw.mesh));
    SC_TRY(sc_replay_refer(reader, SC_IDS_NODE, node, &draw.node));
    SC_TRY(sc_replay_name(reader, name, &draw.name));
    mesh.name = draw.name;
    mesh.first_subset = summary->subset_count;
    summary->subset_count = (uint32_t)replay->subsets.count;
    mesh.subset_count = summary->subset_count - mesh.first_subset;
    replay->meshes[summary->mesh_count++] = mesh;
    replay->draws[summary->draw_count++] = draw;
    return SCRIM_OK;
}

static scrim_status read_submeshes(sc_replay_reader *reader, const sc_mesh_record *record,
                                   const scrim_replay_geometry *geometry)
{
    if (!record->submesh_count)
        return sc_replay_reject(reader, "it has no submesh");
    const void *span;
    SC_TRY(sc_replay_span(reader, record->submeshes_at, (uint64_t)record->submesh_count * sizeof(sc_submesh),
                          4, "submeshes", &span));
    for (uint32_t i = 0; i < record->submesh_count; i++) {
        const sc_submesh *part = (const sc_submesh *)span + i;
        if (!part->index_count)
            return sc_replay_reject(reader, "submesh %u is empty", i);
        if (part->first_index % 3 || part->index_count % 3)
            return sc_replay_reject(reader, "submesh %u is not whole triangles", i);
        if ((uint64_t)part->first_index + part->index_count > geometry->index_count ||
            (uint64_t)part->first_vertex + part->vertex_count > geometry->vertex_count)
            return sc_replay_reject(reader, "submesh %u is outside its geometry", i);
        uint32_t material = record->submesh_count == 1 ? record->material : part->material;
        SC_TRY(add_subset(reader, material, part->first_index, part->index_count));
    }
    return SCRIM_OK;
}

scrim_status sc_replay_read_mesh(sc_replay_reader *reader, uint32_t at)
{
    sc_mesh_record record;
    sc_replay_load(reader, at, &record, sizeof record);
    uint32_t geometry;
    SC_TRY(sc_replay_refer(reader, SC_IDS_GEOMETRY, record.geometry, &geometry));
    scrim_replay_mesh mesh = {.geometry = &reader->replay->geometries[geometry],
                              .double_sided = record.flags & SC_RECORD_DOUBLE_SIDED,
                              .left_handed = record.flags & SC_RECORD_LEFT_HANDED};
    SC_TRY(sc_replay_refer_if(reader, SC_IDS_SKELETON, record.skeleton, &mesh.skeleton));
    if (mesh.skeleton != SC_NONE) {
        uint32_t needed = reader->joints_needed[geometry];
        if (!needed)
            return sc_replay_reject(reader, "it has a skeleton, but its geometry has no joints");
        if (needed > reader->replay->skeletons[mesh.skeleton].joint_count)
            return sc_replay_reject(reader, "its skeleton has no joint %u", needed - 1);
    }
    SC_TRY(read_submeshes(reader, &record, mesh.geometry));
    return add_mesh(reader, mesh, record.id, record.node, record.name);
}

scrim_status sc_replay_read_analytic(sc_replay_reader *reader, uint32_t at)
{
    sc_analytic_record record;
    sc_replay_load(reader, at, &record, sizeof record);
    bool round = record.shape != SC_RECORD_CUBE, tall = record.shape >= SC_RECORD_CYLINDER;
    if (record.shape > SC_RECORD_CONE)
        return sc_replay_reject(reader, "shape %u is unknown", record.shape);
    if (record.axis > SC_AXIS_Z)
        return sc_replay_reject(reader, "axis %u is unknown", record.axis);
    if (!isfinite(record.size) || record.size <= 0)
        return sc_replay_reject(reader, "the size must be finite and above 0");
    if (tall && (!isfinite(record.height) || record.height <= 0))
        return sc_replay_reject(reader, "the height must be finite and above 0");
    if (round && (record.tessellation < SC_FEWEST_SEGMENTS || record.tessellation > SC_MOST_SEGMENTS))
        return sc_replay_reject(reader, "tessellation %u is outside 3 to 512", record.tessellation);

    SC_TRY(add_subset(reader, record.material, 0, 0));
    scrim_replay_mesh mesh = {.skeleton = SC_NONE,
                              .double_sided = record.flags & SC_RECORD_DOUBLE_SIDED,
                              .shape = (scrim_replay_shape)(SCRIM_REPLAY_SHAPE_CUBE + record.shape),
                              .axis = record.axis,
                              .size = record.size,
                              .height = tall ? record.height : 0,
                              .tessellation = round ? record.tessellation : 0};
    return add_mesh(reader, mesh, record.id, record.node, record.name);
}

static scrim_status load_morph(sc_replay_reader *reader, size_t position, sc_morph_record *record,
                               uint32_t *mesh)
{
    sc_replay_load(reader, reader->records[SC_OP_MORPH_TARGET].data[position], record, sizeof *record);
    return sc_replay_refer(reader, SC_IDS_MESH, record->mesh, mesh);
}

static scrim_status read_morph(sc_replay_reader *reader, size_t position)
{
    sc_morph_record record;
    scrim_replay_morph morph = {0};
    SC_TRY(load_morph(reader, position, &record, &morph.mesh));
    scrim_replay_mesh *mesh = &reader->replay->meshes[morph.mesh];
    uint32_t index = mesh->first_morph + mesh->morph_count++;
    SC_TRY(sc_replay_define(reader, SC_IDS_MORPH, record.id, index));
    if (!mesh->geometry)
        return sc_replay_reject(reader, "an Analytic cannot be morphed");
    if (record.vertex_count != mesh->geometry->vertex_count)
        return sc_replay_reject(reader, "it has %u vertices, and its mesh %u", record.vertex_count,
                                mesh->geometry->vertex_count);
    if (!isfinite(record.weight))
        return sc_replay_reject(reader, "the weight is not finite");
    uint64_t floats = 3 * (uint64_t)record.vertex_count;
    SC_TRY(sc_replay_name(reader, record.name, &morph.name));
    SC_TRY(sc_replay_floats(reader, record.positions_at, floats, "positions", &morph.positions));
    if (record.normals_at != SC_NONE)
        SC_TRY(sc_replay_floats(reader, record.normals_at, floats, "normals", &morph.normals));
    morph.weight = record.weight;
    reader->replay->morphs[index] = morph;
    return SCRIM_OK;
}

scrim_status sc_replay_read_morphs(sc_replay_reader *reader)
{
    scrim_replay *replay = reader->replay;
    size_t count = reader->records[SC_OP_MORPH_TARGET].count;
    for (size_t i = 0; i < count; i++) {
        sc_morph_record record;
        uint32_t mesh;
        SC_TRY(load_morph(reader, i, &record, &mesh));
        replay->meshes[mesh].morph_count++;
    }
    for (uint32_t i = 0; i < replay->summary.mesh_count; i++) {
        replay->meshes[i].first_morph = replay->summary.morph_count;
        replay->summary.morph_count += replay->meshes[i].morph_count;
        replay->meshes[i].morph_count = 0;
    }
    for (size_t i = 0; i < count; i++)
        SC_TRY(read_morph(reader, i));
    return SCRIM_OK;
}

scrim_status sc_replay_read_instance(sc_replay_reader *reader, uint32_t at)
{
    sc_instance_record record;
    sc_replay_load(reader, at, &record, sizeof record);
    scrim_replay_draw *draw = &reader->replay->draws[reader->replay->summary.draw_count++];
    *draw = (scrim_replay_draw){.instance_count = 1};
    SC_TRY(sc_replay_refer(reader, SC_IDS_MESH, record.source, &draw->mesh));
    SC_TRY(sc_replay_refer(reader, SC_IDS_NODE, record.node, &draw->node));
    reader->uses[draw->mesh] = SC_OP_INSTANCE;
    return sc_replay_name(reader, record.name, &draw->name);
}

scrim_status sc_replay_read_thin_instances(sc_replay_reader *reader, uint32_t at)
{
    sc_thin_instances_record record;
    sc_replay_load(reader, at, &record, sizeof record);
    uint32_t mesh;
    SC_TRY(sc_replay_refer(reader, SC_IDS_MESH, record.source, &mesh));
    if (reader->uses[mesh])
        return sc_replay_reject(reader, "mesh %u already has %s", record.source,
                                reader->uses[mesh] == SC_OP_INSTANCE ? "an Instance" : "ThinInstances");
    reader->uses[mesh] = SC_OP_THIN_INSTANCES;
    scrim_replay_draw *draw = &reader->replay->draws[mesh];
    draw->instance_count = record.count;
    return sc_replay_floats(reader, record.matrices_at, 16 * (uint64_t)record.count, "matrices",
                            &draw->instances);
}

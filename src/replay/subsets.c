/* Geometry that is made on request: a subset's own vertices, and shapes as triangles. */
#include "base/error.h"
#include "base/hash.h"
#include "geometry/shapes.h"
#include "replay/replay.h"

/* All that the result depends on. It has no padding, so its bytes can be compared. */
typedef struct request {
    uint32_t geometry, first_index, index_count;
    uint32_t shape, axis, tessellation;
    float size, height;
} request;

typedef struct built {
    request request;
    scrim_replay_geometry geometry;
} built;

static bool answers(sc_map_value value, const void *wanted)
{
    return memcmp(&((const built *)value.pointer)->request, wanted, sizeof(request)) == 0;
}

/* The values of `part`'s vertices in a stream of its source, which has `size` bytes for each. */
static void *gather(sc_arena *arena, const scrim_replay_geometry *part, const void *stream, size_t size)
{
    char *values = stream ? sc_arena_array(arena, part->vertex_count, size) : NULL;
    for (size_t i = 0; values && i < part->vertex_count; i++)
        memcpy(values + i * size, (const char *)stream + part->source_vertices[i] * size, size);
    return values;
}

/* Numbers the vertices in the order in which the indices first use them. */
static bool renumber(sc_arena *arena, sc_arena *scratch, const uint32_t *used, scrim_replay_geometry *part)
{
    uint32_t low = UINT32_MAX, high = 0;
    for (uint32_t i = 0; i < part->index_count; i++) {
        low = SC_MIN(low, used[i]);
        high = SC_MAX(high, used[i]);
    }
    uint32_t *numbers = sc_arena_zeroed(scratch, (size_t)(high - low) + 1, sizeof *numbers); /* from 1 */
    uint32_t *sources = SC_ARRAY(scratch, uint32_t, part->index_count);
    uint32_t *indices = SC_ARRAY(arena, uint32_t, part->index_count);
    if (!numbers || !sources || !indices)
        return false;
    for (uint32_t i = 0; i < part->index_count; i++) {
        uint32_t *number = &numbers[used[i] - low];
        if (!*number) {
            sources[part->vertex_count] = used[i];
            *number = ++part->vertex_count;
        }
        indices[i] = *number - 1;
    }
    part->indices = indices;
    part->source_vertices = sc_arena_copy(arena, sources, part->vertex_count, sizeof *sources);
    return part->source_vertices;
}

static scrim_status compact(scrim_replay *replay, sc_arena *scratch, const request *wanted,
                            scrim_replay_geometry *part)
{
    sc_arena *arena = &replay->arena;
    const scrim_replay_geometry *whole = &replay->geometries[wanted->geometry];
    *part = (scrim_replay_geometry){.index_count = wanted->index_count, .source = whole};
    if (!renumber(arena, scratch, whole->indices + wanted->first_index, part))
        return SCRIM_ERROR_MEMORY;
    part->positions = gather(arena, part, whole->positions, sizeof(float[3]));
    part->normals = gather(arena, part, whole->normals, sizeof(float[3]));
    part->tangents = gather(arena, part, whole->tangents, sizeof(float[4]));
    part->uvs = gather(arena, part, whole->uvs, sizeof(float[2]));
    part->colors = gather(arena, part, whole->colors, sizeof(float[4]));
    for (size_t i = 0; i < 2; i++) {
        part->joints[i] = gather(arena, part, whole->joints[i], sizeof(uint16_t[4]));
        part->weights[i] = gather(arena, part, whole->weights[i], sizeof(float[4]));
    }
    return SCRIM_OK;
}

static scrim_status tessellate(scrim_replay *replay, sc_arena *scratch, const request *wanted,
                               scrim_replay_geometry *geometry, scrim_error *error)
{
    sc_shape shape = {.kind = wanted->shape == SCRIM_REPLAY_SHAPE_CUBE     ? SC_SHAPE_CUBE
                              : wanted->shape == SCRIM_REPLAY_SHAPE_SPHERE ? SC_SHAPE_SPHERE
                                                                           : SC_SHAPE_CYLINDER,
                      .axis = (sc_axis)wanted->axis,
                      .size = wanted->size,
                      .radius = wanted->size,
                      .top_radius = wanted->shape == SCRIM_REPLAY_SHAPE_CONE ? 0 : wanted->size,
                      .height = wanted->height};
    sc_polygons polygons;
    sc_triangles made;
    SC_TRY(sc_shape_tessellate(&shape, (int)wanted->tessellation, scratch, &polygons, error));
    SC_TRY(sc_mesh_build(&polygons, SC_MESH_TANGENTS, &replay->arena, scratch, &made, error));
    for (size_t i = 0; i < made.vertex_count; i++)
        made.uvs[2 * i + 1] = 1 - made.uvs[2 * i + 1];
    *geometry = (scrim_replay_geometry){.vertex_count = made.vertex_count,
                                        .index_count = made.index_count,
                                        .indices = made.indices,
                                        .positions = made.positions,
                                        .normals = made.normals,
                                        .tangents = made.tangents,
                                        .uvs = made.uvs};
    return SCRIM_OK;
}

static scrim_status build(scrim_replay *replay, const request *wanted, const scrim_replay_geometry **geometry,
                          scrim_error *error)
{
    scrim_context *context = replay->context;
    unsigned mark = sc_mark(context);
    uint64_t hash = sc_hash_bytes(context->seed, wanted, sizeof *wanted);
    sc_map_value *known = sc_map_insert_hashed(context, &replay->built, hash, answers, wanted);
    if (!known)
        return sc_check(context, mark, SCRIM_ERROR_MEMORY, error);
    if (!known->pointer) {
        built made = {.request = *wanted};
        sc_arena scratch = SC_ARENA(context);
        scrim_status status = wanted->shape == SCRIM_REPLAY_SHAPE_TRIANGLES
                                  ? compact(replay, &scratch, wanted, &made.geometry)
                                  : tessellate(replay, &scratch, wanted, &made.geometry, error);
        sc_arena_release(&scratch);
        built *kept = sc_arena_copy(&replay->arena, &made, 1, sizeof made);
        SC_TRY(sc_check(context, mark, status, error));
        known->pointer = kept;
    }
    *geometry = &((const built *)known->pointer)->geometry;
    return SCRIM_OK;
}

scrim_status scrim_replay_build_subset(scrim_replay *replay, uint32_t subset,
                                       const scrim_replay_geometry **geometry, scrim_error *error)
{
    if (geometry)
        *geometry = NULL;
    if (!replay || !geometry || subset >= replay->summary.subset_count)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "scrim_replay_build_subset needs a subset of a replay, and a place for its result");
    const scrim_replay_subset *part = &replay->subsets.data[subset];
    const scrim_replay_mesh *mesh = &replay->meshes[part->mesh];
    if (mesh->geometry && part->index_count == mesh->geometry->index_count) {
        *geometry = mesh->geometry;
        return SCRIM_OK;
    }
    request wanted = {.geometry = mesh->geometry ? (uint32_t)(mesh->geometry - replay->geometries) : SC_NONE,
                      .first_index = part->first_index,
                      .index_count = part->index_count,
                      .shape = mesh->shape,
                      .axis = mesh->axis,
                      .tessellation = mesh->tessellation,
                      .size = mesh->size,
                      .height = mesh->height};
    return build(replay, &wanted, geometry, error);
}

/* The data buffer, and the bulk data that streams into it. */
#include "protocol/packer.h"

#include "base/error.h"

enum { MATRIX_FLOATS = 16, MATRIX_BYTES = MATRIX_FLOATS * sizeof(float) };

void sc_packer_release(sc_packer *packer)
{
    SC_VEC_FREE(packer->context, &packer->images);
    SC_VEC_FREE(packer->context, &packer->geometries);
    SC_VEC_FREE(packer->context, &packer->sets);
    SC_VEC_FREE(packer->context, &packer->mirrored);
}

uint32_t sc_packer_put(sc_packer *packer, const void *data, size_t size)
{
    uint64_t at = packer->data->flushed + packer->data->size;
    size_t padding = -size & 3;
    packer->overflowed |= at + size + padding > packer->context->limits[SCRIM_LIMIT_OUTPUT_BYTES];
    if (packer->overflowed)
        return 0;
    sc_text_add(packer->data, (sc_str){data, size});
    if (padding)
        sc_text_add(packer->data, (sc_str){"\0\0\0", padding});
    return (uint32_t)at;
}

scrim_status sc_packer_status(const sc_packer *packer, scrim_error *error)
{
    if (packer->overflowed)
        return sc_fail_limit(packer->context, error, SCRIM_LIMIT_OUTPUT_BYTES,
                             "the data buffer is too large");
    if (packer->data->status == SCRIM_ERROR_IO)
        return sc_fail(error, SCRIM_ERROR_IO, "the data buffer could not be written");
    return packer->data->status;
}

static scrim_status pack_image(void *user, scrim_bytes file, scrim_error *error)
{
    sc_packer *packer = user;
    sc_span span = {sc_packer_put(packer, file.data, file.size), (uint32_t)file.size};
    return SC_PUSH(packer->context, &packer->images, span) ? sc_packer_status(packer, error)
                                                           : SCRIM_ERROR_MEMORY;
}

static uint32_t put_stream(sc_packer *packer, const float *values, size_t vertex_count, size_t width)
{
    return values ? sc_packer_put(packer, values, vertex_count * width * sizeof(float)) : SC_NONE;
}

static void put_skin(sc_packer *packer, const sc_triangles *mesh, sc_geometry_record *record)
{
    record->influences = mesh->influences;
    for (size_t set = 0; 4 * set < mesh->influences; set++) {
        record->flags |= set ? SC_RECORD_SKIN1 : SC_RECORD_SKIN0;
        record->skin_at[2 * set] =
            sc_packer_put(packer, mesh->joints[set], 4 * sizeof(uint16_t) * mesh->vertex_count);
        record->skin_at[2 * set + 1] = put_stream(packer, mesh->weights[set], mesh->vertex_count, 4);
    }
}

/* Clients want where a morph target takes each vertex, not how far. */
static void put_moved(sc_packer *packer, const float *base, float *offsets, size_t vertex_count)
{
    for (size_t i = 0; i < 3 * vertex_count; i++)
        offsets[i] = sc_nearest_float((double)base[i] + (double)offsets[i]);
    put_stream(packer, offsets, vertex_count, 3);
}

static scrim_status pack_geometry(void *user, sc_triangles *mesh, scrim_error *error)
{
    sc_packer *packer = user;
    size_t count = mesh->vertex_count;
    /* Clients put an image's origin at its top. */
    for (size_t i = 0; mesh->uvs && i < count; i++)
        mesh->uvs[2 * i + 1] = 1 - mesh->uvs[2 * i + 1];
    sc_geometry_record record = {
        .id = (uint32_t)packer->geometries.count,
        .vertex_count = mesh->vertex_count,
        .index_count = mesh->index_count,
        .flags = SC_RECORD_NORMALS | (mesh->tangents ? SC_RECORD_TANGENTS : 0U) |
                 (mesh->uvs ? SC_RECORD_UVS : 0U) | (mesh->colors ? SC_RECORD_COLORS : 0U),
        .skin_at = {SC_NONE, SC_NONE, SC_NONE, SC_NONE},
    };
    record.positions_at = put_stream(packer, mesh->positions, count, 3);
    record.normals_at = put_stream(packer, mesh->normals, count, 3);
    record.tangents_at = put_stream(packer, mesh->tangents, count, 4);
    record.uvs_at = put_stream(packer, mesh->uvs, count, 2);
    record.colors_at = put_stream(packer, mesh->colors, count, 4);
    put_skin(packer, mesh, &record);
    record.indices_at = sc_packer_put(packer, mesh->indices, mesh->index_count * sizeof(uint32_t));
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        put_moved(packer, mesh->positions, mesh->morphs[i].positions, count);
        put_moved(packer, mesh->normals, mesh->morphs[i].normals, count);
    }
    return SC_PUSH(packer->context, &packer->geometries, record) ? sc_packer_status(packer, error)
                                                                 : SCRIM_ERROR_MEMORY;
}

/* Babylon.js turns a whole batch by its shape's axis, so such shapes are sent along Y and turned here. */
static void fold_axis(sc_instance_chunk *chunk)
{
    for (size_t i = 0; i < chunk->count; i++) {
        float rows[3][4];
        memcpy(rows, chunk->matrices[i], sizeof rows);
        for (unsigned k = 0; k < 3; k++)
            memcpy(chunk->matrices[i][(SC_AXIS_Y + k) % 3], rows[(chunk->axis + k) % 3], sizeof rows[0]);
    }
}

static bool set_mirrored_aside(sc_packer *packer, sc_instance_chunk *chunk)
{
    size_t kept = 0;
    for (size_t i = 0; i < chunk->count; i++) {
        if (!sc_mirrors(chunk->matrices[i])) {
            memmove(chunk->matrices[kept++], chunk->matrices[i], MATRIX_BYTES);
            continue;
        }
        if (!SC_RESERVE(packer->context, &packer->mirrored, MATRIX_FLOATS))
            return false;
        for (int row = 0; row < 4; row++)
            chunk->matrices[i][row][0] = 0 - chunk->matrices[i][row][0];
        memcpy(packer->mirrored.data + packer->mirrored.count, chunk->matrices[i], MATRIX_BYTES);
        packer->mirrored.count += MATRIX_FLOATS;
    }
    chunk->count = kept;
    return true;
}

static bool end_set(sc_packer *packer)
{
    sc_packed_set set = {.count = {packer->plain_count, (uint32_t)(packer->mirrored.count / MATRIX_FLOATS)}};
    set.at[SC_MIRRORED] =
        sc_packer_put(packer, packer->mirrored.data, packer->mirrored.count * sizeof(float));
    set.at[SC_PLAIN] = set.at[SC_MIRRORED] - packer->plain_count * MATRIX_BYTES;
    packer->plain_count = 0;
    packer->mirrored.count = 0;
    return SC_PUSH(packer->context, &packer->sets, set);
}

static scrim_status pack_instances(void *user, sc_instance_chunk *chunk, scrim_error *error)
{
    sc_packer *packer = user;
    if (chunk->axis != SC_AXIS_Y)
        fold_axis(chunk);
    if (chunk->mirrored && !set_mirrored_aside(packer, chunk))
        return SCRIM_ERROR_MEMORY;
    sc_packer_put(packer, chunk->matrices, chunk->count * MATRIX_BYTES);
    packer->plain_count += (uint32_t)chunk->count;
    return !chunk->last || end_set(packer) ? sc_packer_status(packer, error) : SCRIM_ERROR_MEMORY;
}

sc_sink sc_packer_sink(sc_packer *packer)
{
    return (sc_sink){pack_image, pack_geometry, pack_instances, packer};
}

/* Writing mesh assets: every number becomes 16 bits across its domain. */
#include <math.h>
#include <zlib.h>

#include "base/arena.h"
#include "grid/grid.h"
#include "scrim/grid_mesh.h"

enum { VERSION = 1, FACE_KEYS = 8 };

/* A range of numbers, and the LLSD that states it. It points into itself. */
typedef struct domain {
    uint32_t width;
    float low[3], high[3];
    scrim_llsd reals[2][3];
    scrim_llsd_member members[2];
} domain;

typedef struct face_map {
    domain uvs;
    scrim_llsd scale[3];
    scrim_llsd_member members[FACE_KEYS];
} face_map;

static domain empty_domain(uint32_t width)
{
    return (domain){
        .width = width, .low = {INFINITY, INFINITY, INFINITY}, .high = {-INFINITY, -INFINITY, -INFINITY}};
}

static void widen(domain *d, const float *numbers, uint32_t vertex_count)
{
    for (size_t i = 0; i < (size_t)vertex_count * d->width; i++) {
        d->low[i % d->width] = fminf(d->low[i % d->width], numbers[i]);
        d->high[i % d->width] = fmaxf(d->high[i % d->width], numbers[i]);
    }
}

static scrim_llsd state_domain(domain *d)
{
    d->members[0] = SC_LLSD_MEMBER("Max", sc_llsd_reals(d->reals[0], d->high, d->width));
    d->members[1] = SC_LLSD_MEMBER("Min", sc_llsd_reals(d->reals[1], d->low, d->width));
    return SC_LLSD_MAP_OF(d->members);
}

static void store_u16(char *bytes, size_t index, uint16_t number)
{
    bytes[2 * index] = (char)(number & 0xFF);
    bytes[2 * index + 1] = (char)(number >> 8);
}

static scrim_llsd quantize(sc_arena *arena, const domain *d, const float *numbers, uint32_t vertex_count)
{
    uint32_t count = vertex_count * d->width;
    char *bytes = sc_arena_array(arena, count, 2);
    for (uint32_t i = 0; bytes && i < count; i++) {
        double low = d->low[i % d->width], extent = d->high[i % d->width] - low;
        double share = extent > 0 ? fmax(0, fmin((numbers[i] - low) / extent, 1)) : 0;
        store_u16(bytes, i, (uint16_t)lround(share * UINT16_MAX));
    }
    return SC_LLSD(BINARY, .count = 2 * count, .text = bytes);
}

static scrim_llsd pack_indices(sc_arena *arena, const scrim_grid_mesh_face *face)
{
    char *bytes = sc_arena_array(arena, face->index_count, 2);
    for (uint32_t i = 0; bytes && i < face->index_count; i++)
        store_u16(bytes, i, face->indices[i]);
    return SC_LLSD(BINARY, .count = 2 * face->index_count, .text = bytes);
}

static bool all_finite(const float *numbers, size_t count)
{
    for (size_t i = 0; numbers && i < count; i++)
        if (!isfinite(numbers[i]))
            return false;
    return true;
}

static scrim_status check_face(const scrim_grid_mesh_face *face, scrim_error *error)
{
    size_t count = face->vertex_count;
    if (count > SCRIM_GRID_MESH_VERTICES)
        return sc_grid_too_many(error, "vertices in a face", count, SCRIM_GRID_MESH_VERTICES);
    if (face->index_count % 3 || face->index_count > INT32_MAX / 2 || face->weights.size > INT32_MAX ||
        !face->indices || !face->positions)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "a face needs positions and whole triangles");
    for (uint32_t i = 0; i < face->index_count; i++)
        if (face->indices[i] >= count)
            return sc_fail(error, SCRIM_ERROR_ARGUMENT, "a triangle names vertex %u of %zu", face->indices[i],
                           count);
    if (!all_finite(face->positions, 3 * count) || !all_finite(face->normals, 3 * count) ||
        !all_finite(face->uvs, 2 * count) || !all_finite(face->normalized_scale, 3))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "a face has a number that is not finite");
    return SCRIM_OK;
}

static scrim_llsd make_face(sc_arena *arena, const scrim_grid_mesh_face *face, domain *positions,
                            face_map *map)
{
    static const domain normals = {.width = 3, .low = {-1, -1, -1}, .high = {1, 1, 1}};
    scrim_llsd_member *next = map->members;
    if (!face->index_count) {
        *next = SC_LLSD_MEMBER("NoGeometry", SC_LLSD(BOOLEAN, .boolean = true));
        return SC_LLSD(MAP, .count = 1, .members = next);
    }
    if (face->normals)
        *next++ = SC_LLSD_MEMBER("Normal", quantize(arena, &normals, face->normals, face->vertex_count));
    if (face->normalized_scale[0] != 0 || face->normalized_scale[1] != 0 || face->normalized_scale[2] != 0)
        *next++ = SC_LLSD_MEMBER("NormalizedScale", sc_llsd_reals(map->scale, face->normalized_scale, 3));
    *next++ = SC_LLSD_MEMBER("Position", quantize(arena, positions, face->positions, face->vertex_count));
    *next++ = SC_LLSD_MEMBER("PositionDomain", state_domain(positions));
    if (face->uvs) {
        map->uvs = empty_domain(2);
        widen(&map->uvs, face->uvs, face->vertex_count);
        *next++ = SC_LLSD_MEMBER("TexCoord0", quantize(arena, &map->uvs, face->uvs, face->vertex_count));
        *next++ = SC_LLSD_MEMBER("TexCoord0Domain", state_domain(&map->uvs));
    }
    *next++ = SC_LLSD_MEMBER("TriangleList", pack_indices(arena, face));
    if (face->weights.size)
        *next++ = SC_LLSD_MEMBER(
            "Weights", SC_LLSD(BINARY, .count = (uint32_t)face->weights.size, .text = face->weights.data));
    return SC_LLSD(MAP, .count = (uint32_t)(next - map->members), .members = map->members);
}

static scrim_status add_compressed(sc_text *out, const scrim_llsd *value, scrim_error *error)
{
    sc_text plain;
    sc_text_init(&plain, out->context);
    scrim_status status =
        scrim_llsd_write(out->context, value, SCRIM_LLSD_AS_BINARY, false, sc_text_writer(&plain), error);
    if (status == SCRIM_OK && plain.size + out->size > out->context->limits[SCRIM_LIMIT_GRID_BYTES])
        status = sc_fail_limit(out->context, error, SCRIM_LIMIT_GRID_BYTES, "the mesh is too large");
    if (status == SCRIM_OK) {
        uLongf size = compressBound(plain.size);
        Bytef *room = (Bytef *)sc_text_reserve(out, size);
        if (room && compress(room, &size, (const Bytef *)plain.data, plain.size) == Z_OK)
            out->size += size;
        else
            status = SCRIM_ERROR_MEMORY;
    }
    sc_text_release(&plain);
    return status;
}

static scrim_status add_faces(sc_text *out, const scrim_grid_mesh_block *block, scrim_error *error)
{
    if (block->face_count > SCRIM_GRID_MESH_FACES)
        return sc_grid_too_many(error, "faces", block->face_count, SCRIM_GRID_MESH_FACES);
    domain positions = empty_domain(3);
    for (const scrim_grid_mesh_face *face = block->faces; face < block->faces + block->face_count; face++) {
        if (!face->index_count)
            continue;
        SC_TRY(check_face(face, error));
        widen(&positions, face->positions, face->vertex_count);
    }
    unsigned mark = sc_mark(out->context);
    sc_arena arena = SC_ARENA(out->context);
    face_map maps[SCRIM_GRID_MESH_FACES];
    scrim_llsd faces[SCRIM_GRID_MESH_FACES];
    for (uint32_t i = 0; i < block->face_count; i++)
        faces[i] = make_face(&arena, &block->faces[i], &positions, &maps[i]);
    scrim_status status = sc_check(out->context, mark, SCRIM_OK, error);
    if (status == SCRIM_OK)
        status = add_compressed(out, &SC_LLSD(ARRAY, .count = block->face_count, .items = faces), error);
    sc_arena_release(&arena);
    return status;
}

/* The blocks go to `body`, and the header to `out`. */
static scrim_status add_parts(sc_text *out, sc_text *body, const scrim_grid_mesh *mesh, scrim_error *error)
{
    scrim_llsd_member places[SCRIM_GRID_BLOCKS][2];
    scrim_llsd_member header[SCRIM_GRID_BLOCKS + 1] = {
        SC_LLSD_MEMBER("version", SC_LLSD(INTEGER, .integer = VERSION))};
    uint32_t count = 1;
    for (scrim_grid_block i = SCRIM_GRID_BLOCKS;
         i-- > 0;) { /* the coarse levels first, as a viewer wants them */
        const scrim_grid_mesh_block *block = &mesh->blocks[i];
        const char *name = scrim_grid_block_name(i);
        bool has_faces = i <= SCRIM_GRID_BLOCK_PHYSICS_MESH;
        size_t start = body->size;
        if (has_faces ? !block->face_count : !block->value)
            continue;
        SC_TRY(sc_grid_within(
            error, has_faces ? add_faces(body, block, error) : add_compressed(body, block->value, error),
            "%s", name));
        places[i][0] = SC_LLSD_MEMBER("offset", SC_LLSD(INTEGER, .integer = (int32_t)start));
        places[i][1] = SC_LLSD_MEMBER("size", SC_LLSD(INTEGER, .integer = (int32_t)(body->size - start)));
        header[count++] = (scrim_llsd_member){name, (uint32_t)strlen(name), SC_LLSD_MAP_OF(places[i])};
    }
    if (count == 1)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "a mesh needs a block");
    return scrim_llsd_write(out->context, &SC_LLSD(MAP, .count = count, .members = header),
                            SCRIM_LLSD_AS_BINARY, false, sc_text_writer(out), error);
}

scrim_status scrim_grid_mesh_write(scrim_context *context, const scrim_grid_mesh *mesh, scrim_writer writer,
                                   scrim_error *error)
{
    unsigned mark = sc_mark(context);
    sc_text out, body;
    sc_text_init(&out, context);
    sc_text_init(&body, context);
    scrim_status status = sc_check(context, mark, add_parts(&out, &body, mesh, error), error);
    sc_text_add(&out, sc_text_str(&body));
    sc_text_release(&body);
    return sc_grid_deliver(&out, status, writer, error);
}

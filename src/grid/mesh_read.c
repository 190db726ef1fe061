/* Mesh assets: a binary LLSD map of where the blocks are, then each block as binary LLSD under zlib. */
#define ZLIB_CONST
#include <inttypes.h>
#include <zlib.h>

#include "grid/llsd/reader.h"
#include "scrim/grid_mesh.h"

enum { LAST_VERSION = 999, ZLIB_OR_GZIP = MAX_WBITS + 32, INFLATE_STEP = 1 << 16 };

typedef struct owned_mesh {
    scrim_grid_mesh mesh; /* first, as it stands for the whole */
    sc_arena arena;
} owned_mesh;

const char *scrim_grid_block_name(scrim_grid_block block)
{
    static const char *const names[SCRIM_GRID_BLOCKS] = {
        "high_lod", "medium_lod", "low_lod", "lowest_lod", "physics_mesh", "physics_convex", "skin"};
    return (unsigned)block < SCRIM_GRID_BLOCKS ? names[block] : NULL;
}

static scrim_status read_places(const scrim_llsd *root, size_t end, scrim_grid_mesh_header *header,
                                scrim_error *error)
{
    const scrim_llsd *version = sc_llsd_get(root, "version", SCRIM_LLSD_INTEGER);
    scrim_grid_mesh_header read = {.version = version ? version->integer : 0};
    bool has_blocks = false;
    if (version && version->integer > LAST_VERSION)
        return sc_grid_malformed(error, version->offset, "the mesh's version, %d, is past %d", read.version,
                                 LAST_VERSION);
    for (scrim_grid_block block = 0; block < SCRIM_GRID_BLOCKS; block++) {
        const scrim_llsd *place = scrim_llsd_find(root, scrim_grid_block_name(block));
        const scrim_llsd *offset = sc_llsd_get(place, "offset", SCRIM_LLSD_INTEGER);
        const scrim_llsd *size = sc_llsd_get(place, "size", SCRIM_LLSD_INTEGER);
        if (!place || place->type == SCRIM_LLSD_UNDEF || (size && size->integer == 0))
            continue;
        if (!offset || !size || offset->integer < 0 || size->integer < 0)
            return sc_grid_malformed(error, place->offset, "%s has no sound offset and size",
                                     scrim_grid_block_name(block));
        read.blocks[block].offset = end + (uint64_t)offset->integer;
        read.blocks[block].size = (uint64_t)size->integer;
        has_blocks = true;
    }
    if (!has_blocks)
        return sc_grid_malformed(error, root->offset,
                                 "a mesh starts with a map of its blocks, such as high_lod");
    *header = read;
    return SCRIM_OK;
}

scrim_status scrim_grid_mesh_read_header(scrim_context *context, scrim_bytes prefix,
                                         scrim_grid_mesh_header *header, scrim_error *error)
{
    scrim_llsd *root;
    size_t end;
    prefix.size = SC_MIN(prefix.size, SCRIM_GRID_MESH_HEADER_SIZE);
    SC_TRY(scrim_llsd_read(context, prefix, SCRIM_LLSD_AS_BINARY, &root, &end, error));
    scrim_status status = read_places(root, end, header, error);
    scrim_llsd_release(root);
    return status;
}

static scrim_status expand(scrim_bytes packed, sc_text *out, scrim_error *error)
{
    uint64_t limit = out->context->limits[SCRIM_LIMIT_GRID_BYTES];
    z_stream stream = {.next_in = packed.data, .avail_in = (uInt)SC_MIN(packed.size, INT32_MAX)};
    int result = inflateInit2(&stream, ZLIB_OR_GZIP);
    while (result == Z_OK && out->size <= limit &&
           (stream.next_out = (Bytef *)sc_text_reserve(out, INFLATE_STEP))) {
        stream.avail_out = INFLATE_STEP;
        result = inflate(&stream, Z_NO_FLUSH);
        out->size += INFLATE_STEP - stream.avail_out;
    }
    inflateEnd(&stream);
    if (out->size > limit)
        return sc_fail_limit(out->context, error, SCRIM_LIMIT_GRID_BYTES, "the block expands too far");
    if (result == Z_MEM_ERROR || out->status != SCRIM_OK)
        return SCRIM_ERROR_MEMORY;
    if (result != Z_STREAM_END)
        return sc_fail(error, SCRIM_ERROR_FORMAT, "the zlib stream is %s",
                       result == Z_BUF_ERROR ? "truncated" : "corrupt");
    return SCRIM_OK;
}

static uint16_t load_u16(const scrim_llsd *bytes, size_t index)
{
    return (uint16_t)((uint8_t)bytes->text[2 * index] | (uint8_t)bytes->text[2 * index + 1] << 8);
}

typedef struct channel {
    const char *key, *domain_key;
    uint32_t width;
    float low, high; /* without a domain; equal if one is needed */
} channel;

static scrim_status read_channel(sc_arena *arena, const scrim_llsd *face, channel c, uint32_t vertex_count,
                                 const float **numbers, scrim_error *error)
{
    const scrim_llsd *bytes = sc_llsd_get(face, c.key, SCRIM_LLSD_BINARY);
    const scrim_llsd *domain = c.domain_key ? scrim_llsd_find(face, c.domain_key) : NULL;
    float low[3] = {c.low, c.low, c.low}, high[3] = {c.high, c.high, c.high};
    if (!bytes || !bytes->count)
        return SCRIM_OK;
    size_t count = (size_t)vertex_count * c.width;
    if (bytes->count != 2 * count)
        return sc_grid_malformed(error, bytes->offset, "%s has %u bytes for %u vertices", c.key, bytes->count,
                                 vertex_count);
    if ((domain || c.low == c.high) && !(sc_llsd_floats(scrim_llsd_find(domain, "Min"), low, c.width) &&
                                         sc_llsd_floats(scrim_llsd_find(domain, "Max"), high, c.width)))
        return sc_grid_malformed(error, (domain ? domain : face)->offset, "%s has no finite Min and Max",
                                 c.key);
    float *out = SC_ARRAY(arena, float, count);
    if (!out)
        return SCRIM_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        double share = load_u16(bytes, i) / (double)UINT16_MAX;
        out[i] = (float)((1 - share) * low[i % c.width] + share * high[i % c.width]);
    }
    *numbers = out;
    return SCRIM_OK;
}

/* As in the viewer, indices that make no whole triangle are left out. */
static scrim_status read_triangles(sc_arena *arena, const scrim_llsd *bytes, scrim_grid_mesh_face *face,
                                   scrim_error *error)
{
    face->index_count = bytes->count / 6 * 3;
    uint16_t *indices = SC_ARRAY(arena, uint16_t, face->index_count);
    if (!indices)
        return SCRIM_ERROR_MEMORY;
    for (uint32_t i = 0; i < face->index_count; i++)
        if ((indices[i] = load_u16(bytes, i)) >= face->vertex_count)
            return sc_grid_malformed(error, bytes->offset, "a triangle names vertex %u of %u", indices[i],
                                     face->vertex_count);
    face->indices = indices;
    return SCRIM_OK;
}

static scrim_status read_face(sc_arena *arena, const scrim_llsd *map, scrim_grid_mesh_face *face,
                              scrim_error *error)
{
    const scrim_llsd *positions = sc_llsd_get(map, "Position", SCRIM_LLSD_BINARY);
    const scrim_llsd *triangles = sc_llsd_get(map, "TriangleList", SCRIM_LLSD_BINARY);
    const scrim_llsd *weights = sc_llsd_get(map, "Weights", SCRIM_LLSD_BINARY);
    if (scrim_llsd_find(map, "NoGeometry"))
        return SCRIM_OK;
    if (!positions || !triangles)
        return sc_grid_malformed(error, map->offset, "a face lacks Position or TriangleList");
    uint32_t count = face->vertex_count = positions->count / 6;
    if (count > SCRIM_GRID_MESH_VERTICES + 1) /* 16 bits do reach one more than a writer should use */
        return sc_grid_too_many(error, "vertices in a face", count, SCRIM_GRID_MESH_VERTICES);
    SC_TRY(read_channel(arena, map, (channel){"Position", "PositionDomain", 3, -0.5F, 0.5F}, count,
                        &face->positions, error));
    SC_TRY(read_channel(arena, map, (channel){"Normal", NULL, 3, -1, 1}, count, &face->normals, error));
    SC_TRY(read_channel(arena, map, (channel){"TexCoord0", "TexCoord0Domain", 2, 0, 0}, count, &face->uvs,
                        error));
    if (!sc_llsd_floats(scrim_llsd_find(map, "NormalizedScale"), face->normalized_scale, 3))
        memset(face->normalized_scale, 0, sizeof face->normalized_scale);
    if (weights)
        face->weights = sc_llsd_bytes(weights);
    return read_triangles(arena, triangles, face, error);
}

static scrim_status read_faces(sc_arena *arena, const scrim_llsd *list, scrim_grid_mesh_block *block,
                               scrim_error *error)
{
    if (list->type != SCRIM_LLSD_ARRAY)
        return sc_grid_malformed(error, list->offset, "an array of faces is expected");
    if (list->count > SCRIM_GRID_MESH_FACES)
        return sc_grid_too_many(error, "faces", list->count, SCRIM_GRID_MESH_FACES);
    scrim_grid_mesh_face *faces = sc_arena_zeroed(arena, list->count, sizeof *faces);
    if (!faces)
        return SCRIM_ERROR_MEMORY;
    for (uint32_t i = 0; i < list->count; i++)
        SC_TRY(read_face(arena, &list->items[i], &faces[i], error));
    *block = (scrim_grid_mesh_block){.face_count = list->count, .faces = faces};
    return SCRIM_OK;
}

static scrim_status read_block(owned_mesh *made, scrim_grid_block block, scrim_bytes bytes, uint64_t offset,
                               scrim_error *error)
{
    scrim_llsd *value = SC_NEW(&made->arena, scrim_llsd);
    sc_text text;
    sc_text_init(&text, made->arena.context);
    scrim_status status = value ? expand(bytes, &text, error) : SCRIM_ERROR_MEMORY;
    if (status == SCRIM_OK) {
        status = sc_llsd_parse(&made->arena, (scrim_bytes){text.data, text.size}, SCRIM_LLSD_AS_BINARY, value,
                               NULL, error);
        if (status == SCRIM_OK && block <= SCRIM_GRID_BLOCK_PHYSICS_MESH)
            status = read_faces(&made->arena, value, &made->mesh.blocks[block], error);
        else
            made->mesh.blocks[block].value = value;
        sc_grid_within(error, status, "once expanded");
    }
    sc_text_release(&text);
    return sc_grid_within_part(error, status, offset, scrim_grid_block_name(block));
}

static scrim_status read_blocks(scrim_context *context, scrim_bytes asset,
                                const scrim_grid_mesh_header *header, scrim_grid_mesh **mesh,
                                scrim_error *error)
{
    unsigned mark = sc_mark(context);
    owned_mesh *made = sc_alloc(context, sizeof *made);
    if (!made)
        return sc_grid_no_memory(context, error);
    *made = (owned_mesh){.arena = SC_ARENA(context)};
    scrim_status status = SCRIM_OK;
    for (scrim_grid_block block = 0; block < SCRIM_GRID_BLOCKS && status == SCRIM_OK; block++) {
        uint64_t offset = header->blocks[block].offset, size = header->blocks[block].size;
        if (offset + size > asset.size)
            status = sc_grid_malformed(error, asset.size, "the mesh is truncated: %s ends at byte %" PRIu64,
                                       scrim_grid_block_name(block), offset + size);
        else if (size)
            status = read_block(made, block, (scrim_bytes){(const char *)asset.data + offset, (size_t)size},
                                offset, error);
    }
    status = sc_check(context, mark, status, error);
    if (status == SCRIM_OK)
        *mesh = &made->mesh;
    else
        scrim_grid_mesh_release(&made->mesh);
    return status;
}

scrim_status scrim_grid_mesh_read(scrim_context *context, scrim_bytes asset, scrim_grid_mesh **mesh,
                                  scrim_error *error)
{
    scrim_grid_mesh_header header = {0};
    *mesh = NULL;
    SC_TRY(scrim_grid_mesh_read_header(context, asset, &header, error));
    return read_blocks(context, asset, &header, mesh, error);
}

scrim_status scrim_grid_mesh_read_block(scrim_context *context, scrim_bytes bytes, scrim_grid_block block,
                                        scrim_grid_mesh **mesh, scrim_error *error)
{
    scrim_grid_mesh_header header = {0};
    *mesh = NULL;
    if (!scrim_grid_block_name(block))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "a mesh has no such block");
    if (!bytes.size)
        return sc_grid_malformed(error, 0, "%s is empty", scrim_grid_block_name(block));
    header.blocks[block].size = bytes.size;
    return read_blocks(context, bytes, &header, mesh, error);
}

void scrim_grid_mesh_release(scrim_grid_mesh *mesh)
{
    owned_mesh *made = (owned_mesh *)mesh;
    if (!made)
        return;
    sc_arena_release(&made->arena);
    sc_free(made->arena.context, made, sizeof *made);
}

/* A level of detail as one Mesh, with a GeomSubset for each face that has triangles. */
#include "grid/usd/importer.h"

enum { SIDES = 6 };

bool sc_grid_make_box(sc_arena *arena, scrim_grid_mesh_block *box)
{
    /* In a grid's order, each with the directions of its texture's right and top. */
    static const float frames[SIDES][3][3] = {
        {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}},  {{0, -1, 0}, {1, 0, 0}, {0, 0, 1}},  {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
        {{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}}, {{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}}, {{0, 0, -1}, {1, 0, 0}, {0, -1, 0}}};
    static const float uvs[] = {0, 0, 1, 0, 1, 1, 0, 1};
    static const uint16_t indices[] = {0, 1, 2, 0, 2, 3};
    struct {
        scrim_grid_mesh_face faces[SIDES];
        float positions[SIDES][12], normals[SIDES][12];
    } *made = sc_arena_alloc(arena, sizeof *made);
    for (size_t side = 0; made && side < SIDES; side++) {
        const float(*frame)[3] = frames[side];
        for (size_t i = 0; i < 12; i++) {
            const float *uv = uvs + i / 3 * 2;
            made->normals[side][i] = frame[0][i % 3];
            made->positions[side][i] = frame[0][i % 3] / 2 + (uv[0] - 0.5F) * frame[1][i % 3] + (uv[1] - 0.5F) * frame[2][i % 3];
        }
        made->faces[side] = (scrim_grid_mesh_face){4, 6, made->positions[side], made->normals[side], .uvs = uvs, .indices = indices};
    }
    *box = (scrim_grid_mesh_block){SIDES, made ? made->faces : NULL, NULL};
    return made;
}

/* All the faces, one after another. */
typedef struct joined {
    size_t vertex_count, triangle_count;
    float *points, *normals, *uvs;
    int32_t *corners, *sizes, *ordinals;
    float extent[2][3];
    bool lacks_normals;
} joined;

static void append_face(joined *j, const scrim_grid_mesh_face *face)
{
    size_t first = j->vertex_count, count = face->vertex_count;
    memcpy(j->points + 3 * first, face->positions, count * sizeof(float[3]));
    if (face->uvs)
        memcpy(j->uvs + 2 * first, face->uvs, count * sizeof(float[2]));
    j->lacks_normals |= !face->normals;
    for (size_t i = 0; i < 3 * count; i++) {
        const float *n = face->normals ? face->normals + i / 3 * 3 : (float[3]){0};
        float length = sqrtf(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
        j->normals[3 * first + i] = length > 0 ? n[i % 3] / length : 0;
        j->extent[0][i % 3] = fminf(j->extent[0][i % 3], face->positions[i]);
        j->extent[1][i % 3] = fmaxf(j->extent[1][i % 3], face->positions[i]);
    }
    for (size_t i = 0; i < face->index_count / 3; i++, j->triangle_count++) {
        for (size_t k = 0; k < 3; k++)
            j->corners[3 * j->triangle_count + k] = (int32_t)(first + face->indices[3 * i + k]);
        j->sizes[j->triangle_count] = 3;
        j->ordinals[j->triangle_count] = (int32_t)j->triangle_count;
    }
    j->vertex_count += count;
}

static bool join(sc_arena *arena, const scrim_grid_mesh_block *level, joined *j)
{
    size_t vertices = 0, triangles = 0;
    for (uint32_t i = 0; i < level->face_count; i++) {
        vertices += level->faces[i].vertex_count;
        triangles += level->faces[i].index_count / 3;
    }
    float *floats = sc_arena_zeroed(arena, vertices, sizeof(float[8]));
    int32_t *ints = sc_arena_array(arena, triangles, sizeof(int32_t[5]));
    if (!floats || !ints)
        return false;
    *j = (joined){.points = floats, .normals = floats + 3 * vertices, .uvs = floats + 6 * vertices, .corners = ints,
                  .sizes = ints + 3 * triangles, .ordinals = ints + 4 * triangles,
                  .extent = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}}};
    for (uint32_t i = 0; i < level->face_count; i++)
        if (level->faces[i].index_count)
            append_face(j, &level->faces[i]);
    return true;
}

static void add_subsets(sc_grid_author *author, const char *prim, const scrim_grid_mesh_block *level, const int32_t *ordinals)
{
    sc_grid_set_text(author, prim, "uniform token", "subsetFamily:materialBind:familyType", "partition");
    for (uint32_t i = 0; i < level->face_count; i++) {
        size_t count = level->faces[i].index_count / 3;
        if (!count)
            continue;
        const char *subset = sc_grid_define(author, prim, sc_grid_print(author, SC_GRID_FACE_NAME, i), "GeomSubset");
        sc_grid_set_text(author, subset, "uniform token", "elementType", "face");
        sc_grid_set_text(author, subset, "uniform token", "familyName", "materialBind");
        sc_grid_set_value(author, subset, "int[]", "indices", SCRIM_MANY(INT32, 1, ordinals, count));
        ordinals += count;
    }
}

void sc_grid_author_mesh(sc_grid_author *author, const char *prim, const scrim_grid_mesh_block *level)
{
    sc_arena arena = SC_ARENA(author->arena.context);
    joined j;
    if (join(&arena, level, &j)) {
        sc_grid_set_value(author, prim, "float3[]", "extent", SCRIM_MANY(FLOAT, 3, j.extent, 2));
        sc_grid_set_value(author, prim, "int[]", "faceVertexCounts", SCRIM_MANY(INT32, 1, j.sizes, j.triangle_count));
        sc_grid_set_value(author, prim, "int[]", "faceVertexIndices", SCRIM_MANY(INT32, 1, j.corners, 3 * j.triangle_count));
        sc_grid_set_value(author, prim, "point3f[]", "points", SCRIM_MANY(FLOAT, 3, j.points, j.vertex_count));
        if (!j.lacks_normals)
            sc_grid_set_value(author, prim, "normal3f[]", "normals", SCRIM_MANY(FLOAT, 3, j.normals, j.vertex_count));
        sc_grid_set_value(author, prim, "texCoord2f[]", "primvars:st", SCRIM_MANY(FLOAT, 2, j.uvs, j.vertex_count));
        sc_grid_set_field(author, sc_grid_print(author, "%s.primvars:st", prim), "interpolation", SCRIM_TEXT("vertex"));
        sc_grid_set_text(author, prim, "uniform token", "subdivisionScheme", "none");
        add_subsets(author, prim, level, j.ordinals);
    } else {
        author->status = SCRIM_ERROR_MEMORY;
    }
    sc_arena_release(&arena);
}

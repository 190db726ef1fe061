/* A level of detail as one Mesh, with a GeomSubset for each face that has triangles.
 *
 * An asset is squashed into a cube, and its object stretches it back. Renderers bend normal maps under such
 * a scale, so the mesh is authored in its own proportions where the asset records them. */
#include "grid/usd/importer.h"
#include "scene/motion.h"

enum { SIDES = 6 };

bool sc_grid_make_box(sc_arena *arena, scrim_grid_mesh_block *box)
{
    /* In a grid's order, each with the directions of its texture's right and top. */
    static const float frames[SIDES][3][3] = {
        {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}},   {{0, -1, 0}, {1, 0, 0}, {0, 0, 1}},
        {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},   {{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}},
        {{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}}, {{0, 0, -1}, {1, 0, 0}, {0, -1, 0}}};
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
            made->positions[side][i] =
                frame[0][i % 3] / 2 + (uv[0] - 0.5F) * frame[1][i % 3] + (uv[1] - 0.5F) * frame[2][i % 3];
        }
        made->faces[side] = (scrim_grid_mesh_face){
            4, 6, made->positions[side], made->normals[side], .uvs = uvs, .indices = indices};
    }
    *box = (scrim_grid_mesh_block){SIDES, made ? made->faces : NULL, NULL};
    return made;
}

void sc_grid_measure_mesh(sc_grid_asset *mesh)
{
    for (size_t k = 0; k < 3; k++) {
        float low = INFINITY, high = -INFINITY;
        mesh->size[k] = 1;
        for (const scrim_grid_mesh_face *face = mesh->level.faces;
             face < mesh->level.faces + mesh->level.face_count; face++) {
            if (face->normalized_scale[k] > 1e-9F && face->normalized_scale[k] < 1e9F)
                mesh->size[k] = face->normalized_scale[k];
            for (size_t i = 0; i < face->vertex_count; i++) {
                low = fminf(low, face->positions[3 * i + k]);
                high = fmaxf(high, face->positions[3 * i + k]);
            }
        }
        mesh->flat[k] = low > -1e-4F && high < 1e-4F;
    }
}

void sc_grid_mesh_scale(const sc_grid_asset *mesh, const double size[3], double scale[3])
{
    for (size_t k = 0; k < 3; k++)
        scale[k] = sc_nearest_float(size[k] / mesh->size[k]);
    /* Across a sheet any scale gives the same shape. */
    for (size_t k = 0; k < 3; k++)
        if (mesh->flat[k] && scale[k] > 0 && !mesh->flat[(k + 1) % 3] && !mesh->flat[(k + 2) % 3])
            scale[k] = sqrt(fabs(scale[(k + 1) % 3] * scale[(k + 2) % 3]));
}

/* All the faces, one after another. */
typedef struct joined {
    size_t vertex_count, triangle_count;
    float *points, *normals, *uvs;
    int32_t *corners, *sizes, *ordinals;
    float extent[2][3];
    bool lacks_normals;
} joined;

static void append_vertex(joined *j, const scrim_grid_mesh_face *face, size_t vertex, const double size[3])
{
    float *point = j->points + 3 * j->vertex_count;
    double normal[3], length = 0;
    for (size_t k = 0; k < 3; k++) {
        point[k] = sc_nearest_float((double)face->positions[3 * vertex + k] * size[k]);
        j->extent[0][k] = fminf(j->extent[0][k], point[k]);
        j->extent[1][k] = fmaxf(j->extent[1][k], point[k]);
        normal[k] = face->normals ? (double)face->normals[3 * vertex + k] / size[k] : 0;
        length = hypot(length, normal[k]);
    }
    for (size_t k = 0; k < 3; k++)
        j->normals[3 * j->vertex_count + k] = sc_nearest_float(normal[k] / length);
    if (face->uvs)
        memcpy(j->uvs + 2 * j->vertex_count, face->uvs + 2 * vertex, sizeof(float[2]));
    j->vertex_count++;
}

static void append_face(joined *j, const scrim_grid_mesh_face *face, const double size[3])
{
    size_t first = j->vertex_count;
    j->lacks_normals |= !face->normals;
    for (size_t i = 0; i < face->vertex_count; i++)
        append_vertex(j, face, i, size);
    for (size_t i = 0; i < face->index_count / 3; i++, j->triangle_count++) {
        for (size_t k = 0; k < 3; k++)
            j->corners[3 * j->triangle_count + k] = (int32_t)(first + face->indices[3 * i + k]);
        j->sizes[j->triangle_count] = 3;
        j->ordinals[j->triangle_count] = (int32_t)j->triangle_count;
    }
}

static bool join(sc_arena *arena, const scrim_grid_mesh_block *level, const double size[3], joined *j)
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
    *j = (joined){.points = floats,
                  .normals = floats + 3 * vertices,
                  .uvs = floats + 6 * vertices,
                  .corners = ints,
                  .sizes = ints + 3 * triangles,
                  .ordinals = ints + 4 * triangles,
                  .extent = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}}};
    for (uint32_t i = 0; i < level->face_count; i++)
        if (level->faces[i].index_count)
            append_face(j, &level->faces[i], size);
    return true;
}

static void add_subsets(sc_grid_author *author, const char *prim, const scrim_grid_mesh_block *level,
                        const int32_t *ordinals)
{
    sc_grid_set_text(author, prim, "uniform token", "subsetFamily:materialBind:familyType", "partition");
    for (uint32_t i = 0; i < level->face_count; i++) {
        size_t count = level->faces[i].index_count / 3;
        if (!count)
            continue;
        const char *subset =
            sc_grid_define(author, prim, sc_grid_print(author, SC_GRID_FACE_NAME, i), "GeomSubset");
        sc_grid_set_text(author, subset, "uniform token", "elementType", "face");
        sc_grid_set_text(author, subset, "uniform token", "familyName", "materialBind");
        sc_grid_set_value(author, subset, "int[]", "indices", SCRIM_MANY(INT32, 1, ordinals, count));
        ordinals += count;
    }
}

void sc_grid_author_mesh(sc_grid_author *author, const char *prim, const sc_grid_asset *mesh)
{
    sc_arena arena = SC_ARENA(author->arena.context);
    joined j;
    if (join(&arena, &mesh->level, mesh->size, &j)) {
        sc_grid_set_value(author, prim, "float3[]", "extent", SCRIM_MANY(FLOAT, 3, j.extent, 2));
        sc_grid_set_value(author, prim, "int[]", "faceVertexCounts",
                          SCRIM_MANY(INT32, 1, j.sizes, j.triangle_count));
        sc_grid_set_value(author, prim, "int[]", "faceVertexIndices",
                          SCRIM_MANY(INT32, 1, j.corners, 3 * j.triangle_count));
        sc_grid_set_value(author, prim, "point3f[]", "points",
                          SCRIM_MANY(FLOAT, 3, j.points, j.vertex_count));
        if (!j.lacks_normals)
            sc_grid_set_value(author, prim, "normal3f[]", "normals",
                              SCRIM_MANY(FLOAT, 3, j.normals, j.vertex_count));
        sc_grid_set_value(author, prim, "texCoord2f[]", "primvars:st",
                          SCRIM_MANY(FLOAT, 2, j.uvs, j.vertex_count));
        sc_grid_set_field(author, sc_grid_print(author, "%s.primvars:st", prim), "interpolation",
                          SCRIM_TEXT("vertex"));
        sc_grid_set_text(author, prim, "uniform token", "subdivisionScheme", "none");
        add_subsets(author, prim, &mesh->level, j.ordinals);
    } else {
        author->status = SCRIM_ERROR_MEMORY;
    }
    sc_arena_release(&arena);
}

/* Cuts a geometry into faces of 16-bit indices, and those into assets of eight that each fill the unit cube.
 */
#include <math.h>

#include "grid/usd/exporter.h"

/* Normals are stored for the fitted mesh, so a box much thinner than this share of its length would use up
 * their 16 bits. */
#define THINNEST 0.01
/* 21,845 triangles, which cannot have too many vertices however few they share. */
enum { MOST_INDICES = SCRIM_GRID_MESH_VERTICES / 3 * 3 };

typedef struct cutter {
    sc_grid_exporter *x;
    const sc_triangles *source;
    const sc_matrix *bake;
    sc_matrix unbake; /* its rows turn normals */
    bool reversed;
    uint32_t *numbers; /* of each of the source's vertices in the face being made, plus one */
    sc_arena arena;    /* for one asset */
    scrim_grid_mesh_face faces[SCRIM_GRID_MESH_FACES];
    uint32_t *vertices[SCRIM_GRID_MESH_FACES]; /* of each face, in the source */
} cutter;

static bool cut_face(cutter *c, uint32_t slot, const uint32_t *corners, uint32_t count)
{
    uint32_t *vertices = c->vertices[slot] = SC_ARRAY(&c->arena, uint32_t, count), used = 0;
    uint16_t *indices = SC_ARRAY(&c->arena, uint16_t, count);
    if (!vertices || !indices)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t vertex = corners[c->reversed ? i - i % 3 + (3 - i % 3) % 3 : i];
        if (!c->numbers[vertex]) {
            vertices[used++] = vertex;
            c->numbers[vertex] = used;
        }
        indices[i] = (uint16_t)(c->numbers[vertex] - 1);
    }
    for (uint32_t i = 0; i < used; i++)
        c->numbers[vertices[i]] = 0;
    c->faces[slot] = (scrim_grid_mesh_face){.vertex_count = used, .index_count = count, .indices = indices};
    return true;
}

static void position_of(const cutter *c, size_t vertex, double position[3])
{
    const float *p = c->source->positions + 3 * vertex;
    sc_matrix_transform_point(c->bake, (double[]){p[0], p[1], p[2]}, position);
}

static void measure(const cutter *c, sc_grid_mesh_part *part)
{
    sc_box box = sc_box_empty();
    double position[3], longest = 0;
    for (uint32_t face = 0; face < part->face_count; face++) {
        for (uint32_t i = 0; i < c->faces[face].vertex_count; i++) {
            position_of(c, c->vertices[face][i], position);
            sc_box_add_point(&box, position);
        }
    }
    for (size_t k = 0; k < 3; k++)
        longest = SC_MAX(longest, box.max[k] - box.min[k]);
    for (size_t k = 0; k < 3; k++) {
        double side = box.max[k] - box.min[k];
        part->centre[k] = (box.min[k] + box.max[k]) / 2;
        part->flat[k] = side <= longest * 1e-6;
        part->size[k] = longest > 0 ? SC_MAX(side, longest * THINNEST) : 1;
    }
}

static void fit_normal(const cutter *c, const sc_grid_mesh_part *part, size_t vertex, float out[3])
{
    const float *n = c->source->normals + 3 * vertex;
    double normal[3], length = 0;
    for (size_t k = 0; k < 3; k++) {
        const double *row = c->unbake.m[k];
        normal[k] = (row[0] * (double)n[0] + row[1] * (double)n[1] + row[2] * (double)n[2]) * part->size[k];
        length = hypot(length, normal[k]);
    }
    for (size_t k = 0; k < 3; k++)
        out[k] = sc_nearest_float(normal[k] / length);
}

static bool fit_face(cutter *c, const sc_grid_mesh_part *part, uint32_t slot)
{
    scrim_grid_mesh_face *face = &c->faces[slot];
    size_t count = face->vertex_count;
    float *positions = sc_arena_array(&c->arena, count, sizeof(float[8]));
    if (!positions)
        return false;
    float *normals = positions + 3 * count, *uvs = normals + 3 * count;
    for (size_t i = 0; i < count; i++) {
        size_t vertex = c->vertices[slot][i];
        double position[3];
        position_of(c, vertex, position);
        for (size_t k = 0; k < 3; k++)
            positions[3 * i + k] = sc_nearest_float((position[k] - part->centre[k]) / part->size[k]);
        fit_normal(c, part, vertex, normals + 3 * i);
        for (size_t k = 0; k < 2; k++)
            uvs[2 * i + k] = c->source->uvs ? c->source->uvs[2 * vertex + k] : 0;
    }
    face->positions = positions;
    face->normals = normals;
    face->uvs = uvs;
    for (size_t k = 0; k < 3; k++)
        face->normalized_scale[k] = sc_nearest_float(part->size[k]);
    return true;
}

/* A server wants a convex hull to collide with. This one is the cube. */
static scrim_status write_asset(cutter *c, sc_grid_mesh_part *part)
{
    measure(c, part);
    for (uint32_t slot = 0; slot < part->face_count; slot++)
        if (!fit_face(c, part, slot))
            return SCRIM_ERROR_MEMORY;
    uint16_t corners[8][3];
    for (size_t i = 0; i < 8; i++)
        for (size_t k = 0; k < 3; k++)
            corners[i][k] = i >> k & 1 ? UINT16_MAX : 0;
    scrim_llsd bounds[2][3];
    const scrim_llsd_member hull[] = {
        SC_LLSD_MEMBER("BoundingVerts", SC_LLSD(BINARY, .count = sizeof corners, .text = (char *)corners)),
        SC_LLSD_MEMBER("Max", sc_llsd_reals(bounds[0], (float[]){0.5F, 0.5F, 0.5F}, 3)),
        SC_LLSD_MEMBER("Min", sc_llsd_reals(bounds[1], (float[]){-0.5F, -0.5F, -0.5F}, 3))};
    scrim_grid_mesh mesh = {{[SCRIM_GRID_BLOCK_HIGH] = {part->face_count, c->faces, NULL},
                             [SCRIM_GRID_BLOCK_PHYSICS_CONVEX] = {.value = &SC_LLSD_MAP_OF(hull)}}};
    sc_text text;
    sc_text_init(&text, c->x->context);
    scrim_status status = scrim_grid_mesh_write(c->x->context, &mesh, sc_text_writer(&text), c->x->error);
    part->id = sc_grid_finish_asset(c->x, SCRIM_GRID_ASSET_MESH, &text);
    sc_arena_reset(&c->arena);
    return sc_check(c->x->context, c->x->mark, status, c->x->error);
}

static scrim_status cut_all(cutter *c, sc_grid_mesh_part **link)
{
    sc_grid_mesh_part *part = NULL;
    for (uint32_t r = 0; r < c->source->range_count; r++) {
        const sc_index_range *range = &c->source->ranges[r];
        for (uint32_t done = 0, count; done < range->count; done += count) {
            count = SC_MIN(range->count - done, MOST_INDICES);
            if (!part && !(part = *link = SC_NEW(&c->x->arena, sc_grid_mesh_part)))
                return SCRIM_ERROR_MEMORY;
            if (!cut_face(c, part->face_count, c->source->indices + range->first + done, count))
                return SCRIM_ERROR_MEMORY;
            part->ranges[part->face_count++] = r;
            if (part->face_count < SCRIM_GRID_MESH_FACES)
                continue;
            SC_TRY(write_asset(c, part));
            link = &part->next;
            part = NULL;
        }
    }
    return part ? write_asset(c, part) : SCRIM_OK;
}

scrim_status sc_grid_split_mesh(sc_grid_exporter *x, uint32_t geometry, const sc_matrix *bake,
                                const sc_grid_mesh_part **first)
{
    const struct {
        sc_matrix bake;
        uint64_t geometry;
    } key = {*bake, geometry};
    uint32_t *known = sc_grid_made(x, SC_GRID_MADE_MESH, &key, sizeof key);
    if (!known)
        return SCRIM_ERROR_MEMORY;
    if (*known == SC_NONE) {
        const sc_triangles *source = &x->geometries.data[geometry];
        cutter c = {x,
                    source,
                    bake,
                    sc_matrix_identity(),
                    source->left_handed != (sc_matrix_determinant3(bake) < 0),
                    .arena = SC_ARENA(x->context)};
        sc_matrix_invert(bake, &c.unbake);
        sc_arena numbers = SC_ARENA(x->context);
        sc_grid_mesh_part *made = NULL;
        c.numbers = sc_arena_zeroed(&numbers, source->vertex_count, sizeof *c.numbers);
        scrim_status status = c.numbers ? cut_all(&c, &made) : SCRIM_ERROR_MEMORY;
        sc_arena_release(&numbers);
        sc_arena_release(&c.arena);
        SC_TRY(status);
        if (!SC_PUSH(x->context, &x->meshes, made))
            return SCRIM_ERROR_MEMORY;
        *known = (uint32_t)x->meshes.count - 1;
    }
    *first = x->meshes.data[*known];
    return SCRIM_OK;
}

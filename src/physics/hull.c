/* Grows a tetrahedron by the point that lies farthest outside it, again and again. */
#include "physics/hull.h"

enum { MOST_FACES = 2 * SC_HULL_MOST_POINTS, MOST_EDGES = 3 * MOST_FACES };

typedef struct face {
    uint32_t corners[3];
    sc_vec3 normal;
    double offset;
    size_t farthest; /* of the given points */
    double height;
} face;

typedef struct hull {
    const sc_vec3 *given;
    size_t given_count;
    double tolerance;
    sc_vec3 points[SC_HULL_MOST_POINTS];
    face faces[MOST_FACES];
    uint32_t point_count, face_count;
} hull;

static double height_of(const face *f, sc_vec3 point)
{
    return sc_vec3_dot(f->normal, point) - f->offset;
}

static void add_face(hull *h, uint32_t a, uint32_t b, uint32_t c)
{
    sc_vec3 normal = sc_vec3_unit(
        sc_vec3_cross(sc_vec3_sub(h->points[b], h->points[a]), sc_vec3_sub(h->points[c], h->points[a])));
    face f = {{a, b, c}, normal, sc_vec3_dot(normal, h->points[a]), 0, 0};
    for (size_t i = 0; i < h->given_count; i++)
        if (height_of(&f, h->given[i]) > f.height) {
            f.height = height_of(&f, h->given[i]);
            f.farthest = i;
        }
    if (h->face_count < MOST_FACES)
        h->faces[h->face_count++] = f;
}

/* From the point, the line or the plane that the hull's points make so far. */
static double distance_from_start(const hull *h, sc_vec3 point)
{
    sc_vec3 offset = sc_vec3_sub(point, h->points[0]),
            line = sc_vec3_unit(sc_vec3_sub(h->points[1], h->points[0]));
    if (h->point_count < 3)
        return sc_vec3_length(h->point_count < 2 ? offset : sc_vec3_cross(offset, line));
    return fabs(
        sc_vec3_dot(offset, sc_vec3_unit(sc_vec3_cross(line, sc_vec3_sub(h->points[2], h->points[0])))));
}

static bool start(hull *h)
{
    h->points[0] = h->given[0];
    for (h->point_count = 0; h->point_count < 4; h->point_count++) {
        sc_vec3 best = h->given[0];
        double farthest = 0;
        for (size_t i = 0; i < h->given_count; i++)
            if (distance_from_start(h, h->given[i]) > farthest)
                farthest = distance_from_start(h, best = h->given[i]);
        if (farthest <= h->tolerance || !isfinite(farthest))
            return false;
        h->tolerance = fmax(h->tolerance, farthest * 1e-6);
        h->points[h->point_count] = best;
    }
    add_face(h, 0, 1, 2);
    uint32_t b = height_of(h->faces, h->points[3]) > 0 ? 2 : 1, c = 3 - b;
    h->face_count = 0;
    add_face(h, 0, b, c);
    add_face(h, b, 0, 3);
    add_face(h, c, b, 3);
    add_face(h, 0, c, 3);
    return true;
}

/* Takes away the faces that see the point, and joins it to the edges that only one of those had. */
static void add_point(hull *h, sc_vec3 point)
{
    uint32_t edges[MOST_EDGES][2], edge_count = 0, kept = 0;
    for (uint32_t i = 0; i < h->face_count; i++) {
        face f = h->faces[i];
        bool sees = height_of(&f, point) > h->tolerance * 1e-3;
        for (size_t k = 0; sees && k < 3; k++) {
            edges[edge_count][0] = f.corners[k];
            edges[edge_count++][1] = f.corners[(k + 1) % 3];
        }
        if (!sees)
            h->faces[kept++] = f;
    }
    h->face_count = kept;
    h->points[h->point_count++] = point;
    for (uint32_t i = 0; i < edge_count; i++) {
        bool shared = false;
        for (uint32_t k = 0; k < edge_count; k++)
            shared |= edges[k][0] == edges[i][1] && edges[k][1] == edges[i][0];
        if (!shared)
            add_face(h, edges[i][0], edges[i][1], h->point_count - 1);
    }
}

static bool publish(const hull *h, sc_arena *arena, scrim_physics_collider *collider)
{
    double *points = SC_ARRAY(arena, double, 3 * h->point_count);
    uint32_t *triangles = SC_ARRAY(arena, uint32_t, 3 * h->face_count);
    if (!points || !triangles)
        return false;
    for (size_t i = 0; i < h->point_count; i++)
        sc_vec3_put(h->points[i], points + 3 * i);
    for (size_t i = 0; i < h->face_count; i++)
        memcpy(triangles + 3 * i, h->faces[i].corners, sizeof h->faces[i].corners);
    collider->points = points;
    collider->triangles = triangles;
    collider->point_count = h->point_count;
    collider->triangle_count = h->face_count;
    return true;
}

bool sc_hull(const sc_vec3 *points, size_t count, sc_arena *arena, scrim_physics_collider *collider)
{
    hull h = {.given = points, .given_count = count};
    if (count < 4 || !start(&h))
        return false;
    while (h.point_count < SC_HULL_MOST_POINTS) {
        const face *best = h.faces;
        for (uint32_t i = 1; i < h.face_count; i++)
            best = h.faces[i].height > best->height ? &h.faces[i] : best;
        if (best->height <= h.tolerance)
            break;
        add_point(&h, points[best->farthest]);
    }
    return publish(&h, arena, collider);
}

#include "geometry/tets.h"

#include "base/hash.h"
#include "base/map.h"

/* Facing outwards, for either orientation. */
static const uint8_t sides[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};

/* A triangle, whichever way it is wound. */
typedef struct triangle {
    int32_t points[3];
    bool shared;
} triangle;

static triangle triangle_of(const int32_t *tet, const uint8_t side[3])
{
    int32_t a = tet[side[0]], b = tet[side[1]], c = tet[side[2]];
    int32_t low = SC_MIN(a, b), high = SC_MAX(a, b);
    return (triangle){{SC_MIN(low, c), SC_MAX(low, SC_MIN(high, c)), SC_MAX(high, c)}, false};
}

static bool is_same(sc_map_value known, const void *other)
{
    return memcmp(known.pointer, other, sizeof(int32_t[3])) == 0;
}

static bool mark_shared(sc_int_list tets, triangle *triangles, scrim_context *context)
{
    sc_map seen = {0};
    size_t i = 0;
    for (; i < tets.count; i++) {
        triangle *t = &triangles[i];
        *t = triangle_of(tets.data + i / 4 * 4, sides[i % 4]);
        uint64_t hash =
            sc_hash_mix(sc_hash_mix(0, sc_map_key((uint32_t)t->points[0], (uint32_t)t->points[1])),
                        (uint32_t)t->points[2]);
        sc_map_value *known = sc_map_insert_hashed(context, &seen, hash, is_same, t);
        if (!known)
            break;
        if (known->pointer)
            t->shared = ((triangle *)known->pointer)->shared = true;
        else
            known->pointer = t;
    }
    sc_map_release(context, &seen);
    return i == tets.count;
}

const int32_t *sc_tet_surface(sc_int_list tets, sc_arena *arena, sc_polygons *mesh)
{
    tets.count -= tets.count % 4;
    triangle *triangles = SC_ARRAY(arena, triangle, tets.count);
    int32_t *corners = sc_arena_array(arena, tets.count, 3 * sizeof *corners);
    int32_t *owners = SC_ARRAY(arena, int32_t, tets.count);
    if (!triangles || !corners || !owners || !mark_shared(tets, triangles, arena->context))
        return NULL;
    size_t count = 0;
    for (size_t i = 0; i < tets.count; i++) {
        if (triangles[i].shared)
            continue;
        for (size_t k = 0; k < 3; k++)
            corners[3 * count + k] = tets.data[i / 4 * 4 + sides[i % 4][k]];
        owners[count++] = (int32_t)(i / 4);
    }
    mesh->face_sizes = sc_repeated(3, count, arena);
    mesh->face_count = count;
    mesh->corners = corners;
    mesh->corner_count = 3 * count;
    return mesh->face_sizes ? owners : NULL;
}

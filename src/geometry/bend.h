/* How normals follow vertices that a morph target moves. */
#ifndef SC_BEND_H
#define SC_BEND_H

#include "base/vec3.h"
#include "geometry/mesh.h"

typedef struct sc_bender {
    const sc_triangles *triangles;
    uint32_t *leaders; /* the first vertex with the same point and normal, so that seams stay smooth */
    sc_vec3 *before, *after;
} sc_bender;

/* False on failure. */
bool sc_bender_start(sc_bender *bender, const sc_triangles *triangles, sc_arena *arena);

/* From the offsets of the positions to those of the normals. Each normal turns as the faces around it do, so
 * hard edges and authored normals keep their character. */
void sc_bend_normals(sc_bender *bender, const float *offsets, float *normal_offsets);

/* Moves the vertices themselves, and widens the bounds. */
void sc_bake_morph(sc_triangles *triangles, sc_morph_target target, double weight);

#endif

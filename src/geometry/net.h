/* One step of subdivision, after Catmull and Clark (1978) or Loop (1987), with the semi-sharp creases of
 * DeRose, Kass and Truong (1998). The points of a net are a mesh's own, or the distinct values of a
 * face-varying primvar, whose seams are then boundaries. */
#ifndef SC_NET_H
#define SC_NET_H

#include "geometry/stencils.h"

/* A sharpness that never wears off. */
#define SC_FOR_EVER 10.0F

/* Every face has three corners or more. */
typedef struct sc_net {
    uint32_t point_count, face_count, corner_count;
    uint32_t *starts;      /* each face's first corner, and then the number of corners */
    uint32_t *faces;       /* of each corner */
    uint32_t *corners;     /* the point of each */
    float *side_sharpness; /* of the edge that leaves each corner */
    float *point_sharpness;
    bool loop, linear;     /* faces split into triangles; points stay where they are */
    bool smooth_triangles; /* USD's `smooth` triangleSubdivisionRule */
} sc_net;

typedef struct sc_edge {
    uint32_t ends[2];
    uint32_t sides[2]; /* the corners that it leaves, in its first two faces */
    uint32_t face_count;
    float sharpness; /* for ever unless it joins two faces that are wound alike */
} sc_edge;

/* What meets what. */
typedef struct sc_joins {
    sc_edge *edges;
    uint32_t edge_count;
    uint32_t *corner_edges;
    uint32_t *fans, *fan_starts; /* the corners at point p are fans[fan_starts[p]] up to the next start */
} sc_joins;

static inline uint32_t sc_next_corner(const sc_net *net, uint32_t corner)
{
    uint32_t face = net->faces[corner];
    return corner + 1 < net->starts[face + 1] ? corner + 1 : net->starts[face];
}

static inline uint32_t sc_previous_corner(const sc_net *net, uint32_t corner)
{
    uint32_t face = net->faces[corner];
    return (corner > net->starts[face] ? corner : net->starts[face + 1]) - 1;
}

static inline uint32_t sc_fan_size(const sc_joins *joins, size_t point)
{
    return joins->fan_starts[point + 1] - joins->fan_starts[point];
}

/* These give false on failure. */

/* Allocates the arrays for the net's counts. Sharpnesses start at 0. */
bool sc_net_reserve(sc_net *net, sc_arena *arena);

bool sc_net_join(const sc_net *net, sc_arena *arena, sc_joins *joins);

/* Replaces the net with the next finer one, in `results`. A face's children follow each other, in the order
 * of the faces. The two maps, in `scratch`, give the new points when they are applied in turn. */
bool sc_net_refine(sc_net *net, sc_arena *results, sc_arena *scratch, sc_stencils maps[2]);

#endif

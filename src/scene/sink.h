/* Where a scene's bulk data goes as it is made, so that it need never be in memory all at once. */
#ifndef SC_SINK_H
#define SC_SINK_H

#include "scene/scene.h"

typedef struct sc_instance_chunk {
    sc_axis axis; /* the set's */
    float (*matrices)[4][4];
    size_t count;
    size_t mirrored; /* how many of them sc_mirrors() */
    bool last;       /* of its set */
} sc_instance_chunk;

/* Each function hears of the scene's items of its kind in order, one call at a time but on any thread. The
 * chunks of a set follow each other with no other call between. Arrays last for the call, which may change
 * them. */
typedef struct sc_sink {
    scrim_status (*image)(void *user, scrim_bytes file, scrim_error *error);
    scrim_status (*geometry)(void *user, sc_triangles *triangles, scrim_error *error);
    scrim_status (*instances)(void *user, sc_instance_chunk *chunk, scrim_error *error);
    void *user;
} sc_sink;

static inline bool sc_mirrors(float m[4][4])
{
    double a = m[1][0], b = m[1][1], c = m[1][2];
    return m[0][0] * (b * m[2][2] - c * m[2][1]) + m[0][1] * (c * m[2][0] - a * m[2][2]) +
               m[0][2] * (a * m[2][1] - b * m[2][0]) <
           0;
}

#endif

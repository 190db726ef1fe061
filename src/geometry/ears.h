/* Triangulates faces of any shape by clipping ears. */
#ifndef SC_EARS_H
#define SC_EARS_H

#include "base/arena.h"

/* Working memory, and an allowance of time, for all the faces of one mesh. */
typedef struct sc_clipper sc_clipper;

/* For faces of up to `largest` corners. NULL on failure. */
sc_clipper *sc_clipper_create(sc_arena *arena, uint32_t largest);

/* Writes exactly `size` - 2 triangles, wound as the face is, as positions in `corners`, which are indices of
 * finite `points`. They cover the face exactly unless its outline crosses itself. */
void sc_clip_ears(sc_clipper *clipper, const float *points, const uint32_t *corners, uint32_t size,
                  uint32_t *triangles);

#endif

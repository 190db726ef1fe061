/* Every limit: its name, its default, and the most it can be raised to. The ceilings keep recursion within a
 * 1 MiB stack and counts within 32 bits. */
#ifndef SC_LIMITS_H
#define SC_LIMITS_H

#include "scrim/context.h"

#define SC_GIB (UINT64_C(1) << 30)

#define SC_LIMITS(LIMIT)                                                         \
    LIMIT(SCRIM_LIMIT_NESTING, "nesting", 512, 1024)                             \
    LIMIT(SCRIM_LIMIT_ARC_DEPTH, "arc-depth", 256, 512)                          \
    LIMIT(SCRIM_LIMIT_ARCS, "arcs", 16384, INT32_MAX)                            \
    LIMIT(SCRIM_LIMIT_PRIMS, "prims", 20000000, INT32_MAX)                       \
    LIMIT(SCRIM_LIMIT_INSTANCES, "instances", 60000000, INT32_MAX)               \
    LIMIT(SCRIM_LIMIT_EXPANDED_BYTES, "expanded-bytes", 4 * SC_GIB, INT64_MAX)   \
    LIMIT(SCRIM_LIMIT_IMAGE_PIXELS, "image-pixels", SC_GIB, INT64_MAX)           \
    LIMIT(SCRIM_LIMIT_MEMORY, "memory", 16 * SC_GIB, INT64_MAX)                  \
    LIMIT(SCRIM_LIMIT_OUTPUT_BYTES, "output-bytes", UINT32_MAX, UINT32_MAX)      \
    LIMIT(SCRIM_LIMIT_CLIP_FRAMES, "clip-frames", 1000000, INT32_MAX)            \
    LIMIT(SCRIM_LIMIT_FACES, "faces", 2000000, 50000000)                         \
    LIMIT(SCRIM_LIMIT_ANIMATION_BYTES, "animation-bytes", SC_GIB / 4, INT32_MAX) \
    LIMIT(SCRIM_LIMIT_MOVING_INSTANCES, "moving-instances", 20000, INT32_MAX)    \
    LIMIT(SCRIM_LIMIT_GRID_BYTES, "grid-bytes", 64 << 20, INT32_MAX)             \
    LIMIT(SCRIM_LIMIT_MESSAGE_BYTES, "message-bytes", 32 << 20, INT32_MAX)       \
    LIMIT(SCRIM_LIMIT_SCRIPT_STEPS, "script-steps", 50000000, INT64_MAX / 2)     \
    LIMIT(SCRIM_LIMIT_SCRIPT_BYTES, "script-bytes", 64 << 20, INT64_MAX)

enum { SC_LIMIT_COUNT = SCRIM_LIMIT_SCRIPT_BYTES + 1 };

enum { SC_LLSD_MAX_DEPTH = 200 }; /* or the nesting limit, if that is lower */

#endif

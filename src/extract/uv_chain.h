/* Where a look's textures get their coordinates: a primvar, through any chain of UsdTransform2d shaders. */
#ifndef SC_UV_CHAIN_H
#define SC_UV_CHAIN_H

#include "extract/extractor.h"

/* Sets the look's `uv_` fields and its textures' primvars and transforms, given the shader of each textured
 * slot. Geometry has one set of UVs, which is the first such slot's. */
void sc_read_uv_chains(const sc_reader *reader, const sc_prim_at textures[SC_SLOT_COUNT], sc_look *look);

static inline void sc_uv_map_apply(const sc_uv_map *map, const float in[2], float out[2])
{
    float s = in[0], t = in[1];
    for (int k = 0; k < 2; k++)
        out[k] = s * map->m[0][k] + t * map->m[1][k] + map->m[2][k];
}

#endif

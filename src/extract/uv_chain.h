/* Where a look's textures get their coordinates: a primvar, through any chain of shaders that place them. */
#ifndef SC_UV_CHAIN_H
#define SC_UV_CHAIN_H

#include "extract/network.h"

/* The chain that feeds an input of a texture's shader, with any placement that the shader does itself. */
sc_uv_chain sc_read_uv_chain(const sc_shader *texture, const char *input);

/* A mesh's UV set of that number, as it is. */
sc_uv_chain sc_uv_set(scrim_context *context, float index);

/* Puts a transform before those that the chain has: scale, then turn counter-clockwise, then move. */
void sc_uv_chain_prepend(sc_uv_chain *chain, const float scale[2], float degrees, const float move[2]);

/* Sets the look's `uv_` fields and its textures' primvars and transforms, given the origin of each textured
 * slot. A mesh's first set of UVs is that of the first slot with UDIM tiles, or else of the first. */
void sc_place_textures(const sc_reader *reader, const sc_origin *const textures[SC_SLOT_COUNT],
                       sc_look *look);

static inline void sc_uv_map_apply(const sc_uv_map *map, const float in[2], float out[2])
{
    float s = in[0], t = in[1];
    for (int k = 0; k < 2; k++)
        out[k] = s * map->m[0][k] + t * map->m[1][k] + map->m[2][k];
}

#endif

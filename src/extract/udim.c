/* UDIM sets. Each tile gets a region and a material of its own, so its images pass through at full size. */
#include "extract/extractor.h"
#include "geometry/tiles.h"

/* The look on one tile, or SC_NONE if none of its sets has that tile. */
static uint32_t tile_look(sc_extractor *x, uint32_t whole, uint32_t tile)
{
    sc_look look = x->looks.data[whole];
    const uint32_t column = tile % SC_TILES_ACROSS, row = tile / SC_TILES_ACROSS;
    bool present = false;
    for (size_t slot = 0; slot < SC_SLOT_COUNT; slot++) {
        sc_texture *texture = &look.inputs[slot].texture;
        uint32_t request =
            look.tiled_slots >> slot & 1 ? x->image_requests.data[texture->image].tiles[tile] : SC_NONE;
        if (request == SC_NONE)
            continue;
        present = true;
        texture->image = request;
        texture->wrap[0] = texture->wrap[1] = SC_WRAP_CLAMP;
        texture->uv.translation[0] -= (float)column;
        texture->uv.translation[1] -= (float)row;
    }
    return present ? sc_add_look(x, &look) : SC_NONE;
}

void sc_add_tile_regions(sc_extractor *x, sc_subject *subject)
{
    SC_VEC(sc_region) tiles = {0};
    for (uint32_t i = 0; i < subject->region_count; i++) {
        uint32_t whole = subject->regions[i].look;
        for (uint32_t tile = 0; x->looks.data[whole].tiled_slots && tile < SC_TILE_COUNT; tile++) {
            uint32_t look = tile_look(x, whole, tile);
            if (look != SC_NONE)
                (void)SC_PUSH(x->context, &tiles,
                              (sc_region){.look = look, .tile = i * SC_TILE_COUNT + tile});
        }
    }
    sc_region *all = tiles.count ? SC_ARRAY(&x->arena, sc_region, subject->region_count + tiles.count) : NULL;
    if (all) {
        memcpy(all, subject->regions, subject->region_count * sizeof *all);
        memcpy(all + subject->region_count, tiles.data, tiles.count * sizeof *all);
        subject->regions = all;
        subject->region_count += (uint32_t)tiles.count;
    }
    SC_VEC_FREE(x->context, &tiles);
}

bool sc_cut_subject_tiles(const sc_subject *subject, sc_arena *results, sc_arena *scratch,
                          sc_triangles *triangles)
{
    uint32_t first = subject->region_count;
    while (first > 1 && !subject->regions[first - 1].subset)
        first--;
    if (first == subject->region_count || !triangles->uvs)
        return true;
    uint32_t **subsets = sc_arena_zeroed(scratch, subject->region_count, sizeof *subsets);
    for (uint32_t i = first; subsets && i < subject->region_count; i++) {
        uint32_t place = subject->regions[i].tile, **tiles = &subsets[place / SC_TILE_COUNT];
        if (!*tiles && !(*tiles = sc_arena_zeroed(scratch, SC_TILE_COUNT, sizeof **tiles)))
            return false;
        (*tiles)[place % SC_TILE_COUNT] = i;
    }
    return subsets && sc_cut_tiles(triangles, subsets, subject->region_count, results);
}

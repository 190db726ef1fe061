/* A scene's material in the layout of glTF's metallic-roughness model, which Second Life shares: a few images
 * with fixed channels and encodings, each multiplied by a factor.
 *
 * Planning decodes nothing. It says which files can be used as they are, and gives a recipe for the rest. */
#ifndef SC_REPACK_H
#define SC_REPACK_H

#include "image/pixels.h"
#include "scene/scene.h"

/* One channel of an image to be made: texel * scale + bias. */
typedef struct sc_repack_source {
    uint32_t image; /* in the scene; with SC_NONE the channel is 1 */
    uint32_t channel, srgb;
    float scale, bias;
    sc_uv_transform uv; /* from the made image's space to this one's */
    sc_wrap wrap[2];
} sc_repack_source;

/* Recipes with equal bytes make equal images. */
typedef struct sc_repack_recipe {
    uint32_t original; /* the scene's image, if its pixels will do as they are; else SC_NONE */
    uint32_t srgb;     /* 1 if the colour channels are encoded so */
    sc_repack_source sources[4];
} sc_repack_recipe;

/* KHR_texture_transform, for UVs whose origin is at the top. */
typedef struct sc_repack_transform {
    float offset[2], scale[2], radians;
} sc_repack_transform;

typedef struct sc_repack_map {
    uint32_t texture; /* the scene's, whose wrap modes and UV set apply; SC_NONE if there is no map */
    sc_repack_transform transform;
    sc_repack_recipe recipe;
} sc_repack_map;

typedef enum sc_map_kind {
    SC_MAP_BASE,      /* sRGB, with the opacity in alpha */
    SC_MAP_SURFACE,   /* roughness in green and metallic in blue */
    SC_MAP_OCCLUSION, /* in red; often the same image as the one above */
    SC_MAP_NORMAL,
    SC_MAP_EMISSIVE, /* sRGB */
    SC_MAP_COUNT
} sc_map_kind;

typedef enum sc_alpha_mode { SC_ALPHA_OPAQUE, SC_ALPHA_BLEND, SC_ALPHA_MASK } sc_alpha_mode;

/* Factors lie in [0, 1]. */
typedef struct sc_repacked {
    sc_repack_map maps[SC_MAP_COUNT];
    float base[4], metallic, roughness, emissive[3];
    float emissive_strength; /* at least 1 */
    float normal_scale;
    sc_alpha_mode alpha_mode;
    float cutoff;
    bool resampled; /* textures that lie differently share a map, which is right only for one set of UVs in
                       [0, 1] */
} sc_repacked;

/* Options. */
enum {
    SC_REPACK_ONE_ORM = 1,        /* occlusion always goes in the surface map, whose red is otherwise 1 */
    SC_REPACK_NO_NORMAL_SCALE = 2 /* it goes into the image */
};

sc_repacked sc_repack_material(const sc_scene *scene, const sc_material *material, uint32_t options);

/* Makes a recipe's image. `files` are those of the scene's images. One that cannot be decoded counts as
 * mid-grey; `*lost` is then its index and `cause` says why, and otherwise it is SC_NONE. False if memory runs
 * out. Many threads may call it. */
bool sc_repack_pixels(sc_arena *arena, const scrim_bytes *files, const sc_repack_recipe *recipe,
                      sc_pixels *pixels, uint32_t *lost, scrim_error *cause);

#endif

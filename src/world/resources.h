/* Meshes, materials, images and instance matrices: immutable, counted, and kept once for equal content. Each
 * is known by the address of its public struct. */
#ifndef SC_RESOURCES_H
#define SC_RESOURCES_H

#include "base/map.h"
#include "scene/scene.h"
#include "scrim/world.h"

/* Start it zeroed, but for `context` and `sink`. */
typedef struct sc_resources {
    scrim_context *context;
    const scrim_world_sink *sink;
    sc_map by_content;
    uint64_t last_id;
} sc_resources;

typedef struct sc_world_matrices {
    uint64_t id;
    size_t count;
    float values[];
} sc_world_matrices;

/* Each gives one reference, or NULL on failure. `to_world` is from sc_units_to_world(). */
const scrim_world_mesh *sc_resource_mesh(sc_resources *store, const sc_triangles *triangles,
                                         const sc_matrix *to_world);
const scrim_world_image *sc_resource_image(sc_resources *store, scrim_bytes file);
const sc_world_matrices *sc_resource_matrices(sc_resources *store, const float *values, size_t count);

/* A shape's mesh is filed under its dimensions. Finding gives NULL if it has yet to be built. */
const scrim_world_mesh *sc_resource_find_shape(sc_resources *store, const sc_shape *shape,
                                               const sc_matrix *to_world);
const scrim_world_mesh *sc_resource_shape(sc_resources *store, const sc_shape *shape,
                                          const sc_triangles *triangles, const sc_matrix *to_world);

/* `images` has one for each of the scene's. */
const scrim_world_material *sc_resource_material(sc_resources *store, const sc_scene *scene,
                                                 const sc_material *material,
                                                 const scrim_world_image *const *images);

/* Both accept NULL. Retaining says that the host will see it, and so must hear when it goes. */
void sc_resource_retain(const void *resource);
void sc_resource_release(sc_resources *store, const void *resource);

#endif

/* What a scene holds besides things to draw: cameras, lights, variant sets and physics, as they are at the
 * time of its pose. All of it lies in the scene's arena. */
#ifndef SC_DESCRIPTION_H
#define SC_DESCRIPTION_H

#include "scene/scene.h"
#include "schema/camera.h"
#include "schema/light.h"
#include "schema/physics.h"

typedef struct sc_scene_light {
    sc_light light;
    sc_token texture; /* the identifier of its image file; 0 if there is none */
} sc_scene_light;

typedef struct sc_scene_variants {
    const sc_variant_set *sets;
    size_t count;
} sc_scene_variants;

typedef struct sc_scene_collider {
    sc_collider collider;
    sc_path body, material; /* either may be 0 */
} sc_scene_collider;

typedef struct sc_scene_joint {
    sc_physics_joint joint;
    sc_path bodies[2]; /* that its targets mean; 0 for the world */
} sc_scene_joint;

typedef struct sc_scene_group {
    sc_collision_group group;
    sc_targets colliders;
} sc_scene_group;

typedef struct sc_feature {
    struct sc_feature *next; /* of its kind, in stage order */
    sc_path path;
    sc_token type;
    uint32_t node; /* SC_NONE if the prim has no transform */
    /* By kind: one of the structs above, or else what the schema's read gives. Alike prims may share it. An
     * articulation has none. */
    void *record;
} sc_feature;

typedef struct sc_description {
    sc_feature *first[SC_FEATURE_COUNT], *last[SC_FEATURE_COUNT];
    double kilograms_per_unit;
} sc_description;

#endif
